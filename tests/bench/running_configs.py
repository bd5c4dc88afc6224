"""`review --configs` on 1,000 switches of each OS, as a ratio to importing the libraries. Run with `make bench`."""

import compileall
import sys
import tempfile
from itertools import product
from pathlib import Path

from commands import ROOT, measured
from media import LIBRARIES

import fabricdesign
from fabricdesign.configs import render_configs

INTENT = {"oversubscription": "1:1", "link_speed": "400G", "site": {"placement": "cheapest"}}
# By a switch's ports of 400G. These take three tiers, and 1,000 switches or a few more.
GPUS = {64: 12_800, 128: 24_576}
SWITCHES = {
    "sonic": {64: "sn5400", 128: "sn5600"},
    "cumulus": {64: "sn5400", 128: "sn5600"},
    "eos": {64: "7060dx5-64s", 128: "7060x6-64pe"},
    "junos": {64: "qfx5230-64cd", 128: "qfx5240-64od"},
}


def saved_configs(nos, ports, folder):
    design = fabricdesign.load(INTENT | {"gpus": GPUS[ports], "nos": nos, "switch": SWITCHES[nos][ports]})
    size_bytes = 0
    for switch, name, text in render_configs(design):
        (folder / switch).mkdir(exist_ok=True)
        size_bytes += (folder / switch / name).write_text(text)
    return len(design.fabric.switches), size_bytes


def main(systems):
    compileall.compile_dir(ROOT / "fabricdesign", quiet=1)
    print("| OS | Ports | Switches | MB | Seconds | CPU seconds | Peak MB | Ratio to importing; the goal is under 15 |")
    print("|---|---|---|---|---|---|---|---|")
    for ports, nos in product(GPUS, systems):
        with tempfile.TemporaryDirectory() as folder:
            switches, size_bytes = saved_configs(nos, ports, Path(folder))
            importing = min(measured("-c", LIBRARIES) for _ in range(3))
            review = min(measured("-m", "fabricdesign", "review", "--configs", folder) for _ in range(2))
        costs = f"{review.wall_s:.1f} | {review.cpu_s:.1f} | {review.peak_mb:,.0f}"
        size = f"{ports} | {switches:,} | {size_bytes / 1e6:.0f}"
        print(f"| {nos} | {size} | {costs} | {review.wall_s / importing.wall_s:.1f} |")


if __name__ == "__main__":
    main(sys.argv[1:] or SWITCHES)
