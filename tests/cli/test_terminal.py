import os
import pty
import re
import subprocess
import sys
import time
from contextlib import suppress

import pytest
from support import ROOT

from fabricdesign.analysis import WorstFailure
from fabricdesign.cli import progress
from fabricdesign.report.failures import FailureResult, worst_failure_text


def on_terminal(**environment):
    ours, theirs = pty.openpty()
    command = [sys.executable, "-m", "fabricdesign", "review", ROOT / "designs/h100-1024.yaml"]
    plain = {key: value for key, value in os.environ.items() if key not in ("NO_COLOR", "FORCE_COLOR")}
    environment = plain | {"TERM": "xterm", "COLUMNS": "120"} | environment
    with subprocess.Popen(command, stdout=theirs, stderr=subprocess.DEVNULL, env=environment):
        os.close(theirs)
        output = b""
        with suppress(OSError):
            while chunk := os.read(ours, 4096):
                output += chunk
    os.close(ours)
    return output.decode()


@pytest.mark.slow
def test_a_review_fits_a_screen_and_no_color_is_respected():
    colored = on_terminal()
    plain = on_terminal(NO_COLOR="1")
    assert len(colored.splitlines()) <= 25
    assert re.search(r"\x1b\[[\d;]*32m", colored)
    assert "\x1b" not in plain


def test_a_quick_step_is_not_announced(capsys):
    with progress.progress("designing"):
        pass
    assert capsys.readouterr() == ("", "")


@pytest.mark.parametrize("is_terminal", [False, True])
def test_a_slow_step_is_announced_on_standard_error(capsys, monkeypatch, is_terminal):
    monkeypatch.setattr(progress, "_QUIET_S", 0)
    monkeypatch.setattr(sys.stderr, "isatty", lambda: is_terminal)
    monkeypatch.setenv("TERM", "xterm")
    said = ""
    with progress.progress("designing") as step:
        step("reviewing")
        while "reviewing" not in (said := said + capsys.readouterr().err):
            time.sleep(0.01)
    out, rest = capsys.readouterr()
    assert (out, (said + rest).endswith("\r\x1b[K" if is_terminal else "reviewing...\n")) == ("", True)


def test_the_failure_line_has_the_most_gpus_cut_off_and_the_least_proven_bisection():
    def failure(kind, gpus_cut_off, lower_gbps, upper_gbps):
        worst = WorstFailure(
            kind=kind,
            parts=1,
            tried=1,
            category=kind,
            example=kind,
            example_devices=(),
            example_rows=(),
            servers_affected=gpus_cut_off // 2,
            servers_example=kind,
            gpus_cut_off=gpus_cut_off,
            bisection_lower_gbps=lower_gbps,
            bisection_upper_gbps=upper_gbps,
            paths=1,
        )
        return FailureResult.of(worst)

    failures = [failure("leaf", 40, 710, 900), failure("spine", 0, 824, 824), failure("rack", 80, 500, 500)]
    assert worst_failure_text(failures, intact_gbps=1000) == (
        "at worst, a switch affects 20 servers, cuts off 40 GPUs and leaves 71% or more of bisection; "
        "a rack affects 40 servers, cuts off 80 GPUs and leaves 50%"
    )
