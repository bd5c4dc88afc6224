"""Runs the lab's programs in private network, mount and process namespaces.

The namespaces' first process only reads a pipe from us. When we end, however that happens, the pipe closes and it
exits, and the kernel ends all else inside. Nothing is left to clean up: inner namespaces and files live on a private
/run.
"""

from __future__ import annotations

import os
import shutil
import subprocess
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NamedTuple, TypeVar

from fabricdesign.errors import InputError, Problem

T = TypeVar("T")
K = TypeVar("K")
FOLDER = "/run/lab"
"""The working folder, as programs inside the sandbox see it."""
_SYSTEM_PATH = "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin:/usr/lib/frr"
_SANDBOX_PROGRAMS = {"unshare": "util-linux", "nsenter": "util-linux", "mount": "mount"}
_NAMESPACES = ("--net", "--mount", "--uts", "--ipc")
# Inside its process namespace the shell's number is 1, but the machine's /proc still has the one that we need.
_FIRST_PROCESS = f"""set -e
read -r pid rest < /proc/self/stat
mount -t proc proc /proc
for folder in /run /var/tmp /var/cache /var/log; do mount -t tmpfs -o mode=1777 lab $folder; done
mkdir {FOLDER}
echo $pid
read -r never
"""
_TEARDOWN_S = 30
_POLL_INTERVAL_S = 0.25
_COMMAND_CHARACTERS_QUOTED = 200
_OUTPUT_CHARACTERS_QUOTED = 1000


class LabError(Exception):
    """A program in the lab failed."""


class ScriptResult(NamedTuple):
    """How a shell script ended."""

    status: int
    output: str
    """Its standard output and standard error together."""


def require(programs: Mapping[str, str]) -> None:
    """Raise an `InputError` unless we are root on Linux and have these programs, each given with its Debian package."""
    if not hasattr(os, "geteuid") or not Path("/proc/self/ns/net").exists():
        raise InputError.at((), "the lab needs Linux network namespaces", "run it on Linux, such as in a Debian VM")
    problems = []
    if os.geteuid() != 0:
        problems.append(Problem((), "the lab needs root, to make network namespaces", "run it with sudo"))
    package_of = {**_SANDBOX_PROGRAMS, **programs}
    missing = [program for program in package_of if not shutil.which(program, path=_search_path())]
    if missing:
        packages = dict.fromkeys(package_of[program] for program in missing)
        fix = f"apt-get install --no-install-recommends {' '.join(packages)}"
        problems.append(Problem((), f"the lab needs {', '.join(missing)}", fix))
    if problems:
        raise InputError(*problems)


def _search_path() -> str:
    return os.environ.get("FABRICDESIGN_LAB_PATH", f"{os.environ.get('PATH', '')}:{_SYSTEM_PATH}")


class Sandbox:
    """Runs commands inside the namespaces of one process. `sandbox()` makes one."""

    def __init__(self, pid: int, environment: Mapping[str, str]) -> None:
        self._pid = pid
        self._environment = environment
        self._daemons: list[subprocess.Popen[bytes]] = []

    def path(self, name: str = "") -> Path:
        """Return the path by which we reach the file that is at `FOLDER/name` inside."""
        return Path(f"/proc/{self._pid}/root{FOLDER}") / name

    def run(self, *command: str, stdin: str = "", check: bool = True, timeout_s: float = 300) -> str:
        """Run a command to its end, and return its standard output and standard error together."""
        quoted = " ".join(command)[:_COMMAND_CHARACTERS_QUOTED]
        try:
            result = subprocess.run(
                self._nsenter(command),
                input=stdin,
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT,
                encoding="utf-8",
                errors="replace",
                env=self._environment,
                timeout=timeout_s,
                start_new_session=True,
            )
        except subprocess.TimeoutExpired:
            raise LabError(f"{quoted} did not end in {timeout_s:g} s") from None
        if check and result.returncode:
            raise LabError(f"{quoted} exited {result.returncode}: {last_words(result.stdout)}")
        return result.stdout

    def run_each(self, scripts: Mapping[K, str], at_once: int = 8) -> dict[K, ScriptResult]:
        """Run many short shell scripts, several at a time. Each stops at its first error."""
        lines = ["rm -rf batch; mkdir batch"]
        for number, script in enumerate(scripts.values()):
            lines.append(f"( (set -e\n{script}\n) >batch/{number} 2>&1 </dev/null; echo $? >batch/{number}.status ) &")
            if (number + 1) % at_once == 0:
                lines.append("wait")
        lines.append("wait\n")
        self.run("sh", stdin="\n".join(lines))

        results = {}
        for number, key in enumerate(scripts):
            status = self.path(f"batch/{number}.status").read_text(encoding="utf-8")
            output = self.path(f"batch/{number}").read_text(encoding="utf-8", errors="replace")
            results[key] = ScriptResult(int(status), output)
        return results

    def run_all(self, scripts: Mapping[K, str], doing: str) -> dict[K, str]:
        """Run scripts that must all succeed, and return their outputs. `doing` names the work in an error."""
        results = self.run_each(scripts)
        for key, result in results.items():
            if result.status:
                # A named tuple's class and fields would mean nothing to the user.
                subject = tuple(key) if isinstance(key, tuple) else key
                raise LabError(f"{doing} failed on {subject}: {last_words(result.output)}")
        return {key: result.output for key, result in results.items()}

    def start(self, *command: str, log: str) -> subprocess.Popen[bytes]:
        """Start a daemon that runs until the sandbox closes, with its output in the file `log`."""
        with self.path(log).open("ab") as output:
            process = subprocess.Popen(
                self._nsenter(command),
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=output,
                env=self._environment,
                start_new_session=True,
            )
        self._daemons.append(process)
        return process

    def wait_for_daemons(self) -> None:
        for process in self._daemons:
            process.wait()

    def _nsenter(self, command: Sequence[str]) -> list[str]:
        return ["nsenter", f"--target={self._pid}", *_NAMESPACES, "--pid", f"--wd={self.path()}", *command]


@contextmanager
def sandbox() -> Iterator[Sandbox]:
    """Make new namespaces, and on leaving wait until every process in them has gone."""
    environment = {"PATH": _search_path(), "LC_ALL": "C.UTF-8", "HOME": FOLDER}
    command = ["unshare", *_NAMESPACES, "--pid", "--fork", "--propagation", "private", "sh", "-c", _FIRST_PROCESS]
    box = None
    with subprocess.Popen(
        command,
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        env=environment,
        start_new_session=True,
    ) as first_process:
        assert first_process.stdin and first_process.stdout and first_process.stderr
        try:
            pid = first_process.stdout.readline().strip()
            if not pid:
                reason = first_process.stderr.read().decode(errors="replace").strip()
                fix = "run it as root on a host or VM, or in a privileged container"
                raise InputError.at((), f"the lab can't make its namespaces: {reason}", fix)
            box = Sandbox(int(pid), environment)
            yield box
        finally:
            first_process.stdin.close()  # This ends it, and so everything else inside.
            if box:
                box.wait_for_daemons()
            # After Ctrl-C, `Popen` itself waits only a quarter of a second.
            with suppress(subprocess.TimeoutExpired):
                first_process.wait(_TEARDOWN_S)


def poll(observe: Callable[[], T], is_done: Callable[[T], object], timeout_s: float) -> T:
    """Observe again and again, and return the first observation that is done, or the last before the time is up."""
    deadline = time.monotonic() + timeout_s
    while True:
        observed = observe()
        if is_done(observed) or time.monotonic() >= deadline:
            return observed
        time.sleep(_POLL_INTERVAL_S)


def last_words(output: str, characters: int = _OUTPUT_CHARACTERS_QUOTED) -> str:
    """Return the end of a program's output, which is where it says why it failed."""
    return output.strip()[-characters:]
