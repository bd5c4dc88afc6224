"""Whole commands, byte-compiled, as ratios within one run. Run with `make bench`; `--largest` adds 524,288 GPUs."""

import compileall
import json
import os
import re
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path
from typing import NamedTuple

from media import INTENT, LIBRARIES

ROOT = Path(__file__).parents[2]
BASELINE = ROOT / "tests/tools/avd_baseline.py"


class Cost(NamedTuple):
    wall_s: float
    cpu_s: float
    peak_mb: float
    """Of the largest process."""


def measured(*arguments):
    start = time.perf_counter()
    with tempfile.TemporaryFile() as log:
        process = subprocess.Popen([sys.executable, *map(str, arguments)], stdout=log, stderr=log)
        _, status, usage = os.wait4(process.pid, 0)
        process.returncode = status
        wall_s = time.perf_counter() - start
        if status:
            log.seek(0)
            sys.exit(f"{arguments} failed:\n{log.read().decode()[-2000:]}")
    return Cost(wall_s, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1000)


def command(name, keys, folder, *options):
    (folder / "intent.json").write_text(json.dumps(INTENT | keys))
    os.sync()  # What earlier runs wrote is not this one's work.
    return measured("-m", "fabricdesign", name, folder / "intent.json", *options)


def build(gpus, folder):
    cost = command("build", {"gpus": gpus, "nos": "eos"}, folder, "-o", folder / "bundle")
    shutil.rmtree(folder / "bundle")
    return cost


def growth(folder):
    """Build 16,384 GPUs from a bundle of 8,192."""
    command("build", {"gpus": 8192, "nos": "eos"}, folder, "-o", folder / "standing")
    return command("build", {"gpus": 16_384, "baseline": "standing"}, folder, "-o", folder / "grown")


def mean(costs):
    """Average some runs. A shared machine's speed drifts, so one run, or the best, says little beside another."""
    return Cost(*map(statistics.fmean, zip(*costs, strict=True)))


def share_of_memory_kb(process_id):
    # A process that has ended has none.
    with suppress(OSError):
        usage = Path(f"/proc/{process_id}/smaps_rollup").read_text()
        return sum(map(int, re.findall(r"^Pss: +(\d+)", usage, re.MULTILINE)))
    return 0


def memory_of_all_processes_mb(gpus, folder):
    """Sample a build's processes on Linux, counting the pages that they share once."""
    (folder / "intent.json").write_text(json.dumps(INTENT | {"gpus": gpus, "nos": "eos"}))
    arguments = [sys.executable, "-m", "fabricdesign", "build", folder / "intent.json", "-o", folder / "bundle"]
    peak_kb = 0
    with subprocess.Popen(arguments, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as parent:
        while parent.poll() is None:
            workers = Path(f"/proc/{parent.pid}/task/{parent.pid}/children").read_text().split()
            peak_kb = max(peak_kb, sum(map(share_of_memory_kb, (parent.pid, *workers))))
            time.sleep(0.1)
    shutil.rmtree(folder / "bundle")
    return peak_kb / 1000


def show(label, cost):
    print(f"| {label} | {cost.wall_s:.2f} | {cost.cpu_s:.2f} | {cost.peak_mb:,.0f} |", flush=True)
    return cost


def ratio(label, over, under):
    print(f"| {label} | {' | '.join(f'{a / b:.2f}' for a, b in zip(over, under, strict=True))} |")


def main(folder):
    for package in ("fabricdesign", "pyavd"):
        compileall.compile_dir(Path(find_spec(package).origin).parent, quiet=2)
    print("| Command | Seconds | CPU seconds | Peak MB |\n|---|---|---|---|")
    demo = "-m", "fabricdesign", "review", ROOT / "designs/h100-1024.yaml"
    imports, reviews = zip(*((measured("-c", LIBRARIES), measured(*demo)) for _ in range(20)), strict=True)
    libraries = show("Importing the libraries", mean(imports))
    review = show("`review`, 1,024 GPUs", mean(reviews))

    # The builds run on both sides of their baseline.
    sizes = (8192, 8192, 131_072, 8192)
    builds = [(gpus, build(gpus, folder)) for gpus in sizes]
    baseline = show("pyavd, 8,192 GPUs", measured(BASELINE, 128, 64, 1, 64))
    builds += [(gpus, build(gpus, folder)) for gpus in sizes]
    small = show("`build`, 8,192 GPUs", mean(cost for gpus, cost in builds if gpus == 8192))
    large = show("`build`, 131,072 GPUs", mean(cost for gpus, cost in builds if gpus == 131_072))
    if sys.platform == "linux":
        print(f"| The same, all processes together | | | {memory_of_all_processes_mb(131_072, folder):,.0f} |")
    tenth = show("`build`, 13,104 GPUs", build(13_104, folder))
    afresh = show("`build`, 16,384 GPUs", build(16_384, folder))
    grown = show("`build`, 16,384 GPUs from a baseline of 8,192", growth(folder))
    if "--largest" in sys.argv:
        show("`review`, 524,288 GPUs", command("review", {"gpus": 524_288}, folder))
    print("\n| Ratio | Time | CPU time | Memory |\n|---|---|---|---|")
    ratio("`review` of the demo to importing", review, libraries)
    ratio("`build` of 131,072 to 13,104", large, tenth)
    ratio("Growing to 16,384 to building it afresh", grown, afresh)
    ratio("pyavd to `build` of 8,192", baseline, small)
    ratio("`build` of 131,072 to pyavd", large, baseline)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as name:
        main(Path(name))
