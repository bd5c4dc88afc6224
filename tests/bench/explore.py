"""How long `explore` takes, from start to exit. Run with `make bench`."""

import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from media import import_s


def main():
    unit_s = min(import_s() for _ in range(3))
    gpus = int(sys.argv[1]) if sys.argv[1:] else 4096
    with tempfile.TemporaryDirectory() as folder:
        intent = Path(folder) / "intent.json"
        intent.write_text(json.dumps({"gpus": gpus, "oversubscription": "1:1", "link_speed": "400G"}))
        command = [sys.executable, "-m", "fabricdesign", "explore", intent, "--format", "json"]
        start = time.perf_counter()
        before = os.times()
        data = json.loads(subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout)
        seconds = time.perf_counter() - start
        after = os.times()
    cpu_s = after.children_user + after.children_system - before.children_user - before.children_system
    print("| Exploring, GPUs | Tried | Seconds | CPU seconds | Ratio to import |\n|---|---|---|---|---|")
    print(f"| {gpus:,} | {len(data['candidates'])} | {seconds:.1f} | {cpu_s:.1f} | {seconds / unit_s:.1f} |")


if __name__ == "__main__":
    main()
