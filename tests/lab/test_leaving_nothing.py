"""However a lab ends, the machine is as it was."""

import os
import signal
import subprocess
import sys
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import pytest
from support import intent_file, run
from support.fabrics import generic
from support.labs import needs_lab

from fabricdesign.lab import ethernet
from fabricdesign.lab.sandbox import poll

SMALL = {"gpus": 8, "server": {"gpus": 1}, "switch": generic(4)}


class Process(NamedTuple):
    parent: int
    name: str
    pid_namespace: Path


def processes():
    """Describe every process that has not ended, by its id."""
    found = {}
    for folder in Path("/proc").glob("[0-9]*"):
        with suppress(OSError):
            head, _, tail = (folder / "stat").read_text().rpartition(") ")
            state, parent, *_ = tail.split()
            if state != "Z":
                found[int(folder.name)] = Process(int(parent), head.partition("(")[2], (folder / "ns/pid").readlink())
    return found


def descendants(ancestor):
    running = processes()
    family = {ancestor}
    while children := {pid for pid, process in running.items() if process.parent in family} - family:
        family |= children
    return {pid: running[pid] for pid in family if pid in running}


def bgpd_namespaces(family):
    return {process.pid_namespace for process in family.values() if process.name == "bgpd"}


def machine_network():
    commands = "ip -o link", "ip -o address", "ip route show table all", "ip rule", "ip netns", "hostname"
    forwarding = Path("/proc/sys/net/ipv4/ip_forward").read_text()
    return forwarding, *(subprocess.run(command.split(), capture_output=True).stdout for command in commands)


@pytest.mark.slow
@pytest.mark.parametrize(("ending", "status"), [(None, 0), (signal.SIGINT, 130), (signal.SIGKILL, -9)])
@pytest.mark.parametrize("_", [pytest.param(None, marks=needs_lab(ethernet.PROGRAMS), id="frr")])
def test_no_process_remains_and_the_network_is_untouched(tmp_path, ending, status, _):
    before = machine_network()
    command = [sys.executable, "-m", "fabricdesign", "lab", intent_file(tmp_path, **SMALL)]
    bystander = subprocess.Popen(["sleep", "600"])
    # A background job inherits Ctrl-C as ignored.
    lab = subprocess.Popen(command, start_new_session=True, preexec_fn=lambda: signal.signal(2, signal.SIG_DFL))
    try:
        family = poll(lambda: descendants(lab.pid), bgpd_namespaces, 120)
        (namespace,) = bgpd_namespaces(family)
        assert machine_network() == before
        if ending:
            os.killpg(lab.pid, ending)
        assert lab.wait() == status

        def left():
            return [
                pid
                for pid, process in processes().items()
                if process == family.get(pid) or (pid in family and process.pid_namespace == namespace)
            ]

        assert not poll(left, lambda pids: not pids, 60 if ending == signal.SIGKILL else 0)
        assert (machine_network(), bystander.poll()) == (before, None)
    finally:
        for process in (lab, bystander):
            process.kill()
            process.wait()


def test_without_root_or_programs_it_says_what_to_install(tmp_path, monkeypatch):
    monkeypatch.setenv("FABRICDESIGN_LAB_PATH", str(tmp_path))
    monkeypatch.setattr(os, "geteuid", lambda: 1000)
    for keys, package in (({}, " frr"), ({"transport": "infiniband"}, " ibsim-utils opensm")):
        result = run("lab", intent_file(tmp_path, **keys))
        assert result.exit_code == 2
        assert "run it with sudo" in result.stderr
        assert package in result.stderr.partition("apt-get install")[2]
