"""Exit status: 0 clean, 1 error findings, 2 bad or impossible input, 3 our bug."""

from __future__ import annotations

import errno
import json
import os
import signal
import sys
import threading
import traceback
from collections.abc import Iterator
from contextlib import contextmanager

import typer

from fabricdesign.errors import InputError

FINDINGS, BAD_INPUT, BUG = 1, 2, 3
_SIGNALED, _BROKEN_PIPE = 128, 141
_STOPS = [getattr(signal, name) for name in ("SIGTERM", "SIGHUP") if hasattr(signal, name)]


class _Stopped(KeyboardInterrupt):
    """By a signal, which is cleaned up after like Ctrl-C."""


def _stop(number: int, _: object) -> None:
    raise _Stopped(signal.Signals(number))


@contextmanager
def _stoppable() -> Iterator[None]:
    """A signal that is ignored, as under nohup, stays so."""
    is_main = threading.current_thread() is threading.main_thread()
    numbers = [number for number in _STOPS if is_main and signal.getsignal(number) == signal.SIG_DFL]
    for number in numbers:
        signal.signal(number, _stop)
    try:
        yield
    finally:
        for number in numbers:
            signal.signal(number, signal.SIG_DFL)


def _drop_output() -> None:
    """Python would complain again when it flushes at exit."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


@contextmanager
def exit_status(as_json: bool = False) -> Iterator[None]:
    try:
        try:
            with _stoppable():
                yield
        except MemoryError:
            raise InputError.at((), "ran out of memory", "use a smaller design, or a larger machine") from None
        finally:
            # A closed pipe shows only when the buffer is written.
            sys.stdout.flush()
    except typer.Exit:
        raise
    except InputError as error:
        print(error, file=sys.stderr)
        if as_json:
            from fabricdesign.output.json_text import json_text
            from fabricdesign.report.data import error_data

            sys.stdout.write(json_text(error_data(error)))
        raise typer.Exit(BAD_INPUT) from None
    except KeyboardInterrupt as stop:
        number = stop.args[0] if isinstance(stop, _Stopped) else signal.SIGINT
        said = f"Stopped by {number.name}." if isinstance(stop, _Stopped) else "Interrupted."
        print(said, *getattr(stop, "__notes__", ()), file=sys.stderr)
        raise typer.Exit(_SIGNALED + number) from None
    except BrokenPipeError:
        # The reader has had enough, as with `| head`.
        _drop_output()
        raise typer.Exit(_BROKEN_PIPE) from None
    except Exception as error:
        if isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT):
            _drop_output()
            print(f"the output can't be written: {error.strerror}\n  fix: free some space", file=sys.stderr)
            raise typer.Exit(BAD_INPUT) from None
        traceback.print_exc()
        print("This is a bug in fabricdesign, not in your input. Please report it with the intent.", file=sys.stderr)
        if as_json:
            problem = {"file": "", "key": "", "message": f"a bug in fabricdesign: {error!r}", "fix": "report it"}
            print(json.dumps({"errors": [problem]}, indent=2))
        raise typer.Exit(BUG) from None
