"""How long `transports` takes on 8,192 GPUs, with the simulator's compilation. Run with `make bench`."""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from media import import_s

INTENT = Path(__file__).parents[2] / "designs" / "moe-8192.yaml"


def main():
    unit_s = min(import_s() for _ in range(3))
    intent = Path(sys.argv[1]) if sys.argv[1:] else INTENT
    with tempfile.TemporaryDirectory() as empty_cache:
        command = [sys.executable, "-m", "fabricdesign", "transports", intent]
        environment = os.environ | {"NUMBA_CACHE_DIR": empty_cache}
        start = time.perf_counter()
        before = os.times()
        subprocess.run(command, check=True, stdout=subprocess.DEVNULL, env=environment)
        seconds = time.perf_counter() - start
        after = os.times()
    cpu_s = after.children_user + after.children_system - before.children_user - before.children_system
    print("| Transports | Seconds | CPU seconds | Ratio to import |\n|---|---|---|---|")
    print(f"| {intent.name} | {seconds:.1f} | {cpu_s:.1f} | {seconds / unit_s:.1f} |")


if __name__ == "__main__":
    main()
