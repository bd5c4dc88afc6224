"""How long one simulated trial takes once the design is built. Run with `make bench`."""

import sys
import time

from media import INTENT, import_s

from fabricdesign.compiler import load
from fabricdesign.simulation import Experiment, Scenario


def main():
    import_time_s = min(import_s() for _ in range(3))
    gpus = int(sys.argv[1]) if sys.argv[1:] else 131_072
    design = load(INTENT | {"gpus": gpus})
    print(f"| One trial at {gpus:,} GPUs, 4 queue pairs | Seconds | Ratio to import |\n|---|---|---|")
    for traffic in ("permutation", "all-to-all"):
        start = time.perf_counter()
        Experiment(design, Scenario(traffic=traffic, queue_pairs=4, trials=1)).run()
        seconds = time.perf_counter() - start
        print(f"| {traffic} | {seconds:.2f} | {seconds / import_time_s:.1f} |")


if __name__ == "__main__":
    main()
