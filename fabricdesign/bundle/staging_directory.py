"""The hidden folder beside a bundle in which the next one is built, and the lock that gives it to one build."""

from __future__ import annotations

import json
import os
import re
import shutil
import sys
import tempfile
import time
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

_PATIENCE_S = 5.0
_POLL_S = 0.05


class BusyError(Exception):
    """Another build holds the lock."""


@dataclass(frozen=True)
class Workshop:
    folder: Path
    target: Path

    @property
    def staged(self) -> Path:
        """The new bundle, and after an exchange the old one."""
        return self.folder / "new"

    @property
    def aside(self) -> Path:
        """The old bundle, where the swap takes two renames."""
        return self.folder / "old"

    @property
    def ledger(self) -> Path:
        """Marks the folder as ours. It is empty until the swap is near."""
        return self.folder / "fabricdesign-ledger.json"

    def account_for(self, ours: Iterable[str], theirs: Iterable[str]) -> None:
        """From here on the folder may hold the old bundle, with anything that was saved in it at the last moment."""
        self.ledger.write_bytes(json.dumps([list(ours), list(theirs)]).encode())

    def clear(self) -> None:
        """At whatever point its build ended."""
        with suppress(OSError):
            if self.ledger.is_file():
                if self.aside.exists() and not self.target.exists():
                    self.aside.rename(self.target)
                self._empty()
                if list(self.folder.iterdir()) == [self.ledger]:
                    self.ledger.unlink()
            self.folder.rmdir()

    def _empty(self) -> None:
        try:
            ours, theirs = json.loads(self.ledger.read_bytes())
        except ValueError:
            _make_writable(self.staged)
            shutil.rmtree(self.staged, ignore_errors=True)
            return
        # A file of the user's goes only if the bundle's folder has it too.
        spare = {*ours, *(path for path in theirs if os.path.lexists(self.target / path))}
        for root in (self.staged, self.aside):
            if not root.is_symlink():
                _remove(root, spare)


def _make_writable(root: Path) -> None:
    """A read-only folder would keep its entries."""
    for parent, _, _ in os.walk(root):
        with suppress(OSError):
            Path(parent).chmod(0o700)


def _remove(root: Path, paths: set[str]) -> None:
    """Goes by what is there, so that no listed path can lead out of the folder."""
    _make_writable(root)
    for parent, folders, files in os.walk(root, topdown=False):
        here = Path(parent)
        above = f"{here.relative_to(root).as_posix()}/".removeprefix("./")
        for name in (*files, *folders):
            if above + name in paths:
                with suppress(OSError):
                    (here / name).unlink()
        with suppress(OSError):
            here.rmdir()


@contextmanager
def workshop_for(target: Path) -> Iterator[Workshop]:
    prefix = f".{target.name[:50]}.building-"
    with _lock(target.parent / f"{prefix}lock") as is_alone:
        for folder in _abandoned(target, prefix) if is_alone else ():
            Workshop(folder, target).clear()
        workshop = Workshop(Path(tempfile.mkdtemp(prefix=prefix + _tag(target), dir=target.parent)), target)
        try:
            workshop.ledger.touch()
            yield workshop
        finally:
            workshop.clear()


def _tag(target: Path) -> str:
    """Tells apart long names that start alike."""
    return f"{zlib.crc32(os.fsencode(target.name)):08x}"


def _abandoned(target: Path, prefix: str) -> list[Path]:
    pattern = re.compile(re.escape(prefix + _tag(target)) + r"\w+")
    return [path for path in target.parent.iterdir() if pattern.fullmatch(path.name) and not path.is_symlink()]


@contextmanager
def _lock(path: Path) -> Iterator[bool]:
    """Gives False where the file system has no locks. A lock ends with its process, however that ends."""
    if sys.platform == "win32":
        yield False
        return
    deadline = time.monotonic() + _PATIENCE_S
    while True:
        with _opened(path) as file:
            try:
                is_locked = _take(file)
            except BlockingIOError:
                if time.monotonic() >= deadline:
                    raise BusyError from None
                time.sleep(_POLL_S)
                continue
            # Its last holder removes the file, perhaps after we opened it.
            if os.fstat(file).st_nlink or not is_locked:
                try:
                    yield is_locked
                    return
                finally:
                    with suppress(OSError):
                        if not os.fstat(file).st_size:
                            path.unlink()


@contextmanager
def _opened(path: Path) -> Iterator[int]:
    try:
        file = os.open(path, os.O_RDWR | os.O_CREAT | os.O_NOFOLLOW, 0o666)
    except PermissionError:
        if not path.exists():
            raise
        file = os.open(path, os.O_RDONLY | os.O_NOFOLLOW)  # Another user's build made it.
    try:
        yield file
    finally:
        os.close(file)


def _take(file: int) -> bool:
    import fcntl

    try:
        fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        raise
    except OSError:
        return False
    return True
