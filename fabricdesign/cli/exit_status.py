"""Turns however a command ends into a message and an exit status."""

from __future__ import annotations

import errno
import os
import signal
import sys
import threading
import traceback
from collections.abc import Iterable, Iterator
from contextlib import contextmanager

import typer

from fabricdesign.cli.options import print_json
from fabricdesign.errors import InputError, Problem
from fabricdesign.memory import OUT_OF_MEMORY, OUT_OF_MEMORY_FIX, is_out_of_memory

CLEAN = 0
FINDINGS = 1
BAD_INPUT = 2
BUG = 3
_SIGNAL_BASE = 128
"""Shells report a program that a signal ended as this plus the signal's number."""
_BROKEN_PIPE = 141

# Windows has no SIGHUP.
_STOP_SIGNALS = [getattr(signal, name) for name in ("SIGTERM", "SIGHUP") if hasattr(signal, name)]
_DISK_FULL = (errno.ENOSPC, errno.EDQUOT)


class _StoppedBySignal(KeyboardInterrupt):
    """SIGTERM or SIGHUP arrived. Being a `KeyboardInterrupt`, it is cleaned up after just as Ctrl-C is."""


@contextmanager
def exit_status(as_json: bool = False) -> Iterator[None]:
    """Run a command's body, and report whatever stops it. With `as_json`, errors go to standard output as JSON too."""
    try:
        with _surfacing_hidden_failures():
            yield
    except typer.Exit:
        raise
    except InputError as error:
        print(error, file=sys.stderr)
        if as_json:
            _print_errors_as_json(error.problems)
        raise typer.Exit(BAD_INPUT) from None
    except KeyboardInterrupt as interrupt:
        raise typer.Exit(_report_interrupt(interrupt)) from None
    except BrokenPipeError:
        # The reader has had enough, as with `| head`.
        _discard_output()
        raise typer.Exit(_BROKEN_PIPE) from None
    except Exception as error:
        if isinstance(error, OSError) and error.errno in _DISK_FULL:
            _discard_output()
            print(f"the output can't be written: {error.strerror}\n  fix: free some space", file=sys.stderr)
            raise typer.Exit(BAD_INPUT) from None
        _report_bug(error, as_json)
        raise typer.Exit(BUG) from None


@contextmanager
def _surfacing_hidden_failures() -> Iterator[None]:
    """Turn a stop signal, a lack of memory and a failure to write buffered output into exceptions that we report."""
    try:
        with _raising_on_stop_signals():
            yield
    except InputError:
        raise  # It may name what took the memory.
    except Exception as error:
        if is_out_of_memory(error):
            raise InputError.at((), OUT_OF_MEMORY, OUT_OF_MEMORY_FIX) from None
        raise
    finally:
        # A closed pipe or a full disk shows only when the buffer is written.
        sys.stdout.flush()


@contextmanager
def _raising_on_stop_signals() -> Iterator[None]:
    """Raise `_StoppedBySignal` on SIGTERM and SIGHUP. A signal that is ignored, as under nohup, stays ignored."""
    handled = []
    # Python lets only the main thread set a handler.
    if threading.current_thread() is threading.main_thread():
        handled = [number for number in _STOP_SIGNALS if signal.getsignal(number) == signal.SIG_DFL]
    for number in handled:
        signal.signal(number, _raise_stopped)
    try:
        yield
    finally:
        for number in handled:
            signal.signal(number, signal.SIG_DFL)


def _raise_stopped(number: int, _frame: object) -> None:
    raise _StoppedBySignal(signal.Signals(number))


def _report_interrupt(interrupt: KeyboardInterrupt) -> int:
    """Say what stopped the command, with any notes on what it left behind, and return the exit status."""
    if isinstance(interrupt, _StoppedBySignal):
        cause: signal.Signals = interrupt.args[0]
        message = f"Stopped by {cause.name}."
    else:
        cause = signal.SIGINT
        message = "Interrupted."
    notes = getattr(interrupt, "__notes__", ())
    print(message, *notes, file=sys.stderr)
    return _SIGNAL_BASE + cause


def _report_bug(error: Exception, as_json: bool) -> None:
    traceback.print_exc()
    print("This is a bug in fabricdesign, not in your input. Please report it with the intent.", file=sys.stderr)
    if as_json:
        _print_errors_as_json([Problem(key=(), message=f"a bug in fabricdesign: {error!r}", fix="report it")])


def _print_errors_as_json(problems: Iterable[Problem]) -> None:
    from fabricdesign.output.error_result import ErrorResult

    print_json(ErrorResult.of(problems))


def _discard_output() -> None:
    """Point standard output at the null device, or Python would complain again when it flushes at exit."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
