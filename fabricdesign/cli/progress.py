"""Says on standard error what a command is doing, once it has taken a second."""

from __future__ import annotations

import os
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

_QUIET_S = 1.0
_TICK_S = 0.5
_LONGEST_STEP_NAME = 64
"""A longer name might wrap, and only the last line of it could be erased."""
_ERASE_LINE = "\r\x1b[K"


@contextmanager
def progress(first_step: str) -> Iterator[Callable[[str], None]]:
    """Show progress while the block runs, and give it a function with which to name each further step."""
    display = _ProgressDisplay(first_step)
    thread = threading.Thread(target=display.run, daemon=True)
    thread.start()
    try:
        yield display.begin_step
    finally:
        display.finished.set()
        thread.join()


class _ProgressDisplay:
    """Shows the current step from a thread of its own, so that the command need never stop to do so."""

    def __init__(self, first_step: str) -> None:
        self.step = first_step
        self.finished = threading.Event()
        self._stream = sys.stderr
        self._is_terminal = self._stream.isatty() and os.environ.get("TERM") != "dumb"

    def begin_step(self, step: str) -> None:
        self.step = step

    def run(self) -> None:
        if self.finished.wait(_QUIET_S):
            return
        # A closed standard error is no reason to fail the command.
        with suppress(OSError, ValueError):
            if self._is_terminal:
                self._rewrite_one_line()
            else:
                self._log_each_step()

    def _rewrite_one_line(self) -> None:
        """Keep one line up to date with the step and the time taken, and erase it at the end."""
        elapsed_s = _QUIET_S
        while True:
            self._write(f"{_ERASE_LINE}{self.step[:_LONGEST_STEP_NAME]}... {elapsed_s:.0f} s")
            if self.finished.wait(_TICK_S):
                break
            elapsed_s += _TICK_S
        self._write(_ERASE_LINE)

    def _log_each_step(self) -> None:
        logged_step = ""
        while True:
            step = self.step
            if step != logged_step:
                self._write(f"{step}...\n")
                logged_step = step
            if self.finished.wait(_TICK_S):
                break

    def _write(self, text: str) -> None:
        print(text, end="", file=self._stream, flush=True)
