"""Real signals to real processes, at chosen moments."""

import os
import signal
import subprocess
import sys

import pytest

from fabricdesign.bundle import folder_lock, staging_directory, write_bundle
from fabricdesign.errors import InputError

HEAD = {"version": 1, "intent": {}}
pytestmark = pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")


def files(text):
    return [("links.csv", text), (f"configs/{text}/frr.conf", text)]


def tree(folder):
    return {path.relative_to(folder).as_posix(): path.read_text() for path in folder.rglob("*") if path.is_file()}


@pytest.fixture
def out(tmp_path):
    write_bundle(tmp_path / "out", HEAD, files("old"))
    (tmp_path / "out/notes.txt").write_text("mine")
    return tmp_path / "out"


def killed_at(step, out):
    """Builds in a child that dies at that call to the file system. False once the build gets through."""
    if not (pid := os.fork()):
        calls = iter(range(step))

        def hook(event, _):
            if event in ("open", "os.mkdir", "os.rename", "os.link", "os.remove", "os.rmdir"):
                next(calls, None) is None and os.kill(os.getpid(), signal.SIGKILL)

        sys.addaudithook(hook)
        try:
            write_bundle(out, HEAD, files("new"))
        finally:
            os._exit(0)
    return os.waitpid(pid, 0)[1] != 0


@pytest.mark.slow
@pytest.mark.parametrize("exchanges", [True, False])
def test_a_kill_at_every_step_leaves_a_whole_bundle_and_the_next_build_clears_up(out, monkeypatch, exchanges):
    if not exchanges:
        monkeypatch.setattr("fabricdesign.bundle.swap._exchange", lambda *_: False)
    old = tree(out)
    seen = []
    step = 0
    while killed_at(step := step + 1, out):
        seen.append(tree(out))
        write_bundle(out, HEAD, files("old"))
        assert (tree(out), list(out.parent.iterdir())) == (old, [out])
    # Between two renames there is no folder, until the next build puts the old one back.
    wholes = [old, tree(out)]
    if not exchanges:
        wholes.append({})
    assert all(state in wholes for state in seen) and all(state in seen for state in wholes)


def test_clearing_up_spares_what_is_not_ours(out):
    with staging_directory.staging_directory_for(out) as dead:
        dead.new_bundle.mkdir()
        for name in ("links.csv", "only-here.txt", "saved-late.txt"):
            (dead.new_bundle / name).write_text("x")
        dead.write_journal(["links.csv", "../../out/notes.txt"], ["only-here.txt"])
    (lookalike := dead.folder.with_name(f"{dead.folder.name}2") / "new").mkdir(parents=True)
    (lookalike / "mine.txt").write_text("mine")
    write_bundle(out, HEAD, files("new"))
    assert sorted(tree(dead.new_bundle)) == ["only-here.txt", "saved-late.txt"]
    assert (lookalike / "mine.txt").read_text() == (out / "notes.txt").read_text() == "mine"


def test_a_second_build_is_refused_and_leaves_the_first_alone(out, monkeypatch):
    def first():
        yield files("first")[0]
        with pytest.raises(InputError, match="another build is writing it"):
            write_bundle(out, HEAD, files("second"))
        write_bundle(out.with_name("other"), HEAD, files("other"))
        yield files("first")[1]

    monkeypatch.setattr(folder_lock, "_PATIENCE_S", 0)
    write_bundle(out, HEAD, first())
    assert tree(out).items() >= dict(files("first")).items()


BUILD = """
import os, signal, sys, time, typer
from pathlib import Path
from fabricdesign.bundle import write_bundle
from fabricdesign.bundle.file_writer import FileBatches
from fabricdesign.cli.exit_status import exit_status

def stuck(says):
    print(says, end="", flush=True)
    yield "never", str(time.sleep(100))

signal.signal(signal.SIGINT, signal.default_int_handler)
os.sched_getaffinity = lambda _: range(2)
try:
    with exit_status():
        write_bundle(Path(sys.argv[1]), {}, FileBatches([stuck(""), stuck("working\\n")], True))
except typer.Exit as end:
    sys.exit(end.exit_code)
"""
SPAWNED_POOL = """
import time
from fabricdesign.processes import process_pool

with process_pool(2, 100, "spawn") as pool:
    assert pool.submit(abs).result() == 100
    busy = pool.submit(time.sleep)
    print("working", flush=True)
    busy.result()
"""


def signaled(script, number, *arguments):
    """The pipes close only when every worker has ended too."""
    options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen([sys.executable, "-c", script, *arguments], **options) as process:
        assert process.stdout.readline() == "working\n", process.stderr.read()
        process.send_signal(number)
        said = process.communicate(timeout=60)[1]
    return process.returncode, said


@pytest.mark.slow
@pytest.mark.parametrize(("number", "status"), [(signal.SIGTERM, 143), (signal.SIGKILL, -9)])
def test_no_worker_outlives_a_build(out, number, status):
    before = tree(out)
    ended, said = signaled(BUILD, number, out)
    assert (ended, tree(out)) == (status, before)
    if number != signal.SIGKILL:
        assert said == f"Stopped by SIGTERM. {out}: nothing was written, and any earlier bundle is untouched.\n"
        assert list(out.parent.iterdir()) == [out]


def test_no_worker_outlives_the_parent_that_spawned_it():
    assert signaled(SPAWNED_POOL, signal.SIGKILL)[0] == -9


def test_an_interruption_after_the_swap_says_that_the_bundle_is_new(out, monkeypatch):
    def swap(*folders, real=sys.modules[write_bundle.__module__]._swap):
        real(*folders)
        raise KeyboardInterrupt

    monkeypatch.setattr("fabricdesign.bundle.swap._swap", swap)
    with pytest.raises(KeyboardInterrupt) as stop:
        write_bundle(out, HEAD, files("new"))
    assert (stop.value.__notes__, list(out.parent.iterdir())) == ([f"{out}: the new bundle is whole."], [out])
