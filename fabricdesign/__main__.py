"""Starts the program. Nothing large loads before `main` runs, so that it can report a lack of memory."""

import atexit
import os
import sys
import threading
from contextlib import suppress

from fabricdesign.memory import (
    LIBRARIES_FIX,
    OUT_OF_MEMORY,
    OUT_OF_MEMORY_FIX,
    has_room_for_libraries,
    is_out_of_memory,
)

_BAD_INPUT = 2
"""The exit status of `cli.exit_status`, which can't be loaded without the libraries."""


def main() -> None:
    # Left to find out for themselves, OpenBLAS would exit as if there were findings, and pydantic would abort.
    if not has_room_for_libraries():
        _exit_for_lack_of_memory(LIBRARIES_FIX)
    try:
        from fabricdesign import cli

        cli.main()
    except SystemExit as stop:
        if isinstance(stop.code, int) and threading.active_count() == 1:
            _exit_without_teardown(stop.code)
        raise
    except Exception as error:
        if is_out_of_memory(error):
            _exit_for_lack_of_memory(OUT_OF_MEMORY_FIX)
        raise


def _exit_without_teardown(status: int) -> None:
    """Leave the freeing of every module and array to the system, which is quicker at it than Python."""
    atexit._run_exitfuncs()
    # Output that can't be written is left for the usual exit to report.
    with suppress(OSError, ValueError, AttributeError):
        sys.stdout.flush()
        sys.stderr.flush()
        os._exit(status)


def _exit_for_lack_of_memory(fix: str) -> None:
    print(f"{OUT_OF_MEMORY}\n  fix: {fix}", file=sys.stderr)
    sys.exit(_BAD_INPUT)


if __name__ == "__main__":
    main()
