"""Writes files into a new folder, and gives the SHA-256 of each. A large bundle is spread over the cores."""

from __future__ import annotations

import hashlib
import multiprocessing
import os
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from multiprocessing.sharedctypes import Synchronized
from pathlib import Path

from fabricdesign.processes import WorkerKilledError, can_fork_workers, process_pool, usable_cores
from fabricdesign.records import dataclass

Files = Iterable[tuple[str, str | bytes]]
"""Each file's relative path and content."""
Hashes = dict[str, str]
"""The SHA-256 of each file, by its relative path."""
_MOST_PROCESSES = 4
_CHARACTERS_AT_ONCE = 2**18
_NEW_FILE = os.O_WRONLY | os.O_CREAT | os.O_TRUNC | getattr(os, "O_BINARY", 0)


@dataclass(frozen=True)
class FileBatches:
    """Generators of files that need nothing of each other, so that any process may render any of them."""

    batches: Sequence[Files]
    """The first is always rendered in the calling process."""
    is_large: bool
    """Whether rendering takes long enough to pay for starting other processes."""

    def __iter__(self) -> Iterator[tuple[str, str | bytes]]:
        return chain.from_iterable(self.batches)


@dataclass(frozen=True)
class _BatchQueue:
    """Hands each batch to whichever process is free first."""

    batches: Sequence[Files]
    next_batch: Synchronized[int]

    def unclaimed_files(self) -> Iterator[tuple[str, str | bytes]]:
        while True:
            with self.next_batch.get_lock():
                claimed = self.next_batch.value
                self.next_batch.value += 1
            if claimed >= len(self.batches):
                return
            yield from self.batches[claimed]


def write_files(folder: Path, files: Files) -> Hashes:
    """Write the files below `folder`, on several cores where that pays."""
    if isinstance(files, FileBatches) and files.is_large and can_fork_workers():
        return _write_in_parallel(folder, files.batches, min(usable_cores(), _MOST_PROCESSES))
    return _write_in_order(folder, files)


def _write_in_order(folder: Path, files: Files) -> Hashes:
    hashes = {}
    made_folders = set()
    for name, content in files:
        # `pathlib` would take as long over each path as the system takes to write a small file.
        subfolder = name.rpartition("/")[0]
        if subfolder not in made_folders:
            os.makedirs(f"{folder}/{subfolder}", exist_ok=True)  # noqa: PTH103
            made_folders.add(subfolder)
        hashes[name] = _write_file(f"{folder}/{name}", content)
    return hashes


def _write_file(path: str, content: str | bytes) -> str:
    """Write a file a stretch at a time, which then stays in the processor's cache, and give its SHA-256."""
    digest = hashlib.sha256()
    # Most files are small, and `open` would make each take half as long again.
    descriptor = os.open(path, _NEW_FILE, 0o666)
    try:
        for start in range(0, len(content), _CHARACTERS_AT_ONCE):
            stretch = content[start : start + _CHARACTERS_AT_ONCE]
            unwritten = stretch.encode() if isinstance(stretch, str) else stretch
            digest.update(unwritten)
            while unwritten:
                unwritten = unwritten[os.write(descriptor, unwritten) :]
    finally:
        os.close(descriptor)
    return digest.hexdigest()


def _write_unclaimed(queue: _BatchQueue, folder: Path) -> Hashes:
    return _write_in_order(folder, queue.unclaimed_files())


def _write_in_parallel(folder: Path, batches: Sequence[Files], processes: int) -> Hashes:
    """Share the batches between this process and forked workers, which see the design without a copy."""
    queue = _BatchQueue(batches, next_batch=multiprocessing.get_context("fork").Value("i", 1))
    workers = processes - 1
    try:
        with process_pool(workers, queue, "fork") as pool:
            futures = [pool.submit(_write_unclaimed, folder) for _ in range(workers)]
            hashes = _write_in_order(folder, chain(batches[0], queue.unclaimed_files()))
            for future in futures:
                hashes |= future.result()
    except WorkerKilledError:
        raise OSError("a process that wrote part of it was killed") from None
    return hashes
