"""How long the choice of media takes, and how near its bound it ends. Run with `make bench`.

Each time is also given as a ratio to importing the libraries in the same run, since machines differ.
"""

import subprocess
import sys
import time

from fabricdesign.compiler import load
from fabricdesign.compiler.cabling import choose_media
from fabricdesign.compiler.topology import WiredNetwork
from fabricdesign.intent import load_spec

LIBRARIES = "import jinja2, netaddr, networkx, numpy, pydantic, ruamel.yaml, typer, ortools.sat.python.cp_model"
# Linear optics cost more than multi-mode and draw less, so a power cap has something to trade.
INTENT = {"oversubscription": "1:1", "link_speed": "400G", "switch": "7060x6-64pe"}
LINEAR = {"linear_optics": ["7060x6-64pe"]}


def import_s():
    start = time.perf_counter()
    subprocess.run([sys.executable, "-c", LIBRARIES], check=True)
    return time.perf_counter() - start


def choose(design, gpus, **cabling):
    """On that design's floor."""
    spec = load_spec(INTENT | {"gpus": gpus, "cabling": LINEAR | cabling})
    start = time.perf_counter()
    by_network, choice = choose_media(spec, design.floor, [WiredNetwork(design.gpu_network.sizing, design.fabric)])
    (cables,) = by_network.values()
    modules = {*cables.a_transceiver.tolist(), *cables.b_transceiver.tolist()} - {-1}
    part_numbers = len(modules) + len(set(zip(cables.part.tolist(), cables.length_m.tolist(), strict=True)))
    return choice, part_numbers, time.perf_counter() - start


def main():
    unit_s = min(import_s() for _ in range(3))
    print(f"Importing the libraries: {unit_s:.2f} s\n")
    print("| GPUs | Limits | Status | Gap | Seconds | Ratio to import |\n|---|---|---|---|---|---|")
    for gpus in map(int, sys.argv[1:] or (1024, 8192, 131_072)):
        design = load(INTENT | {"gpus": gpus, "cabling": LINEAR})
        free = choose(design, gpus)
        fewer = {"max_part_numbers": max(6, free[1] // 2)}
        limited = choose(design, gpus, **fewer)
        # Halfway between what the cheapest choice draws and the least that any does, so that both limits bind.
        leanest = choose(design, gpus, objective="power", **fewer)
        cap = {"max_kw": round((limited[0].power_w + leanest[0].power_w) / 2000 + 0.005, 2)}
        both = choose(design, gpus, **fewer, **cap)
        parts = f"{fewer['max_part_numbers']} of {free[1]} part numbers"
        for limits, (choice, _, seconds) in (
            ("none", free),
            (parts, limited),
            (f"those, and {cap['max_kw']:,} kW", both),
        ):
            print(
                f"| {gpus:,} | {limits} | {choice.status} | {choice.gap:.2%} | {seconds:.2f} | {seconds / unit_s:.1f} |"
            )


if __name__ == "__main__":
    main()
