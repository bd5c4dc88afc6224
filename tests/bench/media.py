"""Measures how long the choice of media takes, and how near its bound it ends. Run it with `make bench`.

Each time is also given as a ratio to importing the libraries in the same run, since machines differ.
"""

import subprocess
import sys
import time
from typing import NamedTuple

from fabricdesign.compiler import load
from fabricdesign.compiler.cabling import choose_media
from fabricdesign.compiler.topology import WiredNetwork
from fabricdesign.intent import load_spec
from fabricdesign.model import MediaChoice

LIBRARIES = "import jinja2, netaddr, networkx, numpy, pydantic, ruamel.yaml, typer, ortools.sat.python.cp_model"
INTENT = {"oversubscription": "1:1", "link_speed": "400G", "switch": "7060x6-64pe"}
# Linear optics cost more than multi-mode and draw less, so a power cap has something to trade.
LINEAR = {"linear_optics": ["7060x6-64pe"]}


class TimedChoice(NamedTuple):
    """One run of the media choice."""

    choice: MediaChoice
    part_numbers: int
    seconds: float


def import_s():
    """Time importing the libraries in a new process."""
    start = time.perf_counter()
    subprocess.run([sys.executable, "-c", LIBRARIES], check=True)
    return time.perf_counter() - start


def choose(design, gpus, **cabling):
    """Choose media again for a design's fabric and floor, under these cabling keys."""
    spec = load_spec(INTENT | {"gpus": gpus, "cabling": LINEAR | cabling})
    network = WiredNetwork(design.gpu_network.sizing, design.fabric)
    start = time.perf_counter()
    cables_by_network, choice = choose_media(spec, design.floor, [network])
    cables = cables_by_network[network.name]
    transceivers = {*cables.a_transceiver.tolist(), *cables.b_transceiver.tolist()} - {-1}
    cable_skus = set(zip(cables.part.tolist(), cables.length_m.tolist(), strict=True))
    return TimedChoice(choice, len(transceivers) + len(cable_skus), time.perf_counter() - start)


def runs_by_limits(gpus):
    """Run the choice with no limit, with a limit on part numbers, and with a power cap too."""
    design = load(INTENT | {"gpus": gpus, "cabling": LINEAR})
    unlimited = choose(design, gpus)
    max_part_numbers = max(6, unlimited.part_numbers // 2)
    cheapest = choose(design, gpus, max_part_numbers=max_part_numbers)
    lowest_power = choose(design, gpus, max_part_numbers=max_part_numbers, objective="power")
    # The cap is halfway between what those two draw, so that both limits bind.
    max_kw = round((cheapest.choice.power_w + lowest_power.choice.power_w) / 2000 + 0.005, 2)
    return {
        "none": unlimited,
        f"{max_part_numbers} of {unlimited.part_numbers} part numbers": cheapest,
        f"those, and {max_kw:,} kW": choose(design, gpus, max_part_numbers=max_part_numbers, max_kw=max_kw),
    }


def main():
    libraries_s = min(import_s() for _ in range(3))
    print(f"Importing the libraries: {libraries_s:.2f} s\n")
    print("| GPUs | Limits | Status | Gap | Seconds | Ratio to import |\n|---|---|---|---|---|---|")
    for gpus in map(int, sys.argv[1:] or (1024, 8192, 131_072)):
        for limits, (choice, _, seconds) in runs_by_limits(gpus).items():
            ratio = seconds / libraries_s
            print(f"| {gpus:,} | {limits} | {choice.status} | {choice.gap:.2%} | {seconds:.2f} | {ratio:.1f} |")


if __name__ == "__main__":
    main()
