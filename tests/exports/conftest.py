"""ibsim, in a network namespace of its own because its sockets have fixed names."""

import os
import re
import subprocess
import time
from pathlib import Path

import pytest
from support import program


class Simulator:
    def __init__(self, topology, folder):
        self.folder = folder
        # The command in the file's header, so that the header is tested too.
        command = re.search(r"^# (ibsim .*) topology.net$", topology.read_text(), re.M)[1].split()
        with (folder / "ibsim.log").open("w") as log:
            self.process = subprocess.Popen(
                ["unshare", "--net", *command, topology], stdin=subprocess.DEVNULL, stdout=log, stderr=log
            )

    def wait_until_listening(self):
        here = Path(f"/proc/{self.process.pid}")
        while True:
            assert self.process.poll() is None, (self.folder / "ibsim.log").read_text()[-1000:]
            apart = (here / "ns/net").readlink() != Path("/proc/self/ns/net").readlink()
            if apart and "@sim:ctl" in (here / "net/unix").read_text():
                return
            time.sleep(0.01)

    def run(self, *command, host=None, check=True):
        """From the node `host`, or else the first switch."""
        places = {"OSM_CACHE_DIR": str(self.folder), "OSM_TMP_DIR": str(self.folder)}
        result = subprocess.run(
            ["nsenter", f"--net=/proc/{self.process.pid}/ns/net", "ibsim-run", *map(str, command)],
            cwd=self.folder,
            env=os.environ | places | ({"SIM_HOST": host} if host else {}),
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            timeout=120,
        )
        assert result.returncode == 0 or not check, result.stdout + result.stderr
        return result.stdout

    def opensm(self, settings, **options):
        """One sweep's log."""
        log = self.folder / "opensm.log"
        dumps = ("-D", "0x43", "--dump_files_dir", self.folder)
        self.run("opensm", "-F", settings, "-o", "-e", "-f", log, *dumps, **options)
        return log.read_text()


@pytest.fixture
def simulate(tmp_path):
    for name, package in (("ibsim", "ibsim-utils"), ("opensm", "opensm"), ("ibnetdiscover", "infiniband-diags")):
        program(name, package)
    if subprocess.run([program("unshare", "util-linux"), "--net", "true"], capture_output=True).returncode:
        pytest.skip("a network namespace needs root")
    started = []

    def start(topology):
        folder = tmp_path / f"simulator{len(started)}"
        folder.mkdir()
        started.append(Simulator(topology, folder))
        started[-1].wait_until_listening()
        return started[-1]

    yield start
    for simulator in started:
        simulator.process.kill()
        simulator.process.wait()
