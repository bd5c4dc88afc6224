"""The lock that lets one build at a time write a bundle's folder."""

from __future__ import annotations

import os
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

_PATIENCE_S = 5.0
_POLL_S = 0.05


class BusyError(Exception):
    """Another build holds the lock."""


@contextmanager
def exclusive_lock(path: Path) -> Iterator[bool]:
    """Hold a lock on this file, waiting a few seconds for another build to let go of it.

    Gives False where the file system has no locks. A lock ends with its process, however that ends.
    """
    if sys.platform == "win32":
        yield False
        return
    deadline = time.monotonic() + _PATIENCE_S
    while True:
        with _open_lock_file(path) as descriptor:
            try:
                is_locked = _try_to_lock(descriptor)
            except BlockingIOError:
                if time.monotonic() >= deadline:
                    raise BusyError from None
                time.sleep(_POLL_S)
                continue
            # The last holder removes the file, perhaps after we opened it. A lock on that file would guard nothing.
            if is_locked and os.fstat(descriptor).st_nlink == 0:
                continue
            try:
                yield is_locked
                return
            finally:
                _remove_if_empty(path, descriptor)


@contextmanager
def _open_lock_file(path: Path) -> Iterator[int]:
    try:
        descriptor = os.open(path, os.O_RDWR | os.O_CREAT | os.O_NOFOLLOW, 0o666)
    except PermissionError:
        if not path.exists():
            raise
        descriptor = os.open(path, os.O_RDONLY | os.O_NOFOLLOW)  # Another user's build made it.
    try:
        yield descriptor
    finally:
        os.close(descriptor)


def _try_to_lock(descriptor: int) -> bool:
    """Take the lock, or give False where the file system has none. Raises `BlockingIOError` if another holds it."""
    import fcntl

    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        raise
    except OSError:
        return False
    return True


def _remove_if_empty(path: Path, descriptor: int) -> None:
    """Remove the lock file. One with content is not ours, but a user's file of the same name."""
    with suppress(OSError):
        if os.fstat(descriptor).st_size == 0:
            path.unlink()
