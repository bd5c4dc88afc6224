"""Writes files into a new folder, and gives the SHA-256 of each. A large bundle is spread over the cores."""

from __future__ import annotations

import ctypes
import hashlib
import os
import pickle
import signal
import sys
import traceback
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from typing import NoReturn

from fabricdesign.errors import InputError

Files = Iterable[tuple[str, str | bytes]]
Hashes = dict[str, str]
_MOST_PROCESSES = 4
_PR_SET_PDEATHSIG = 1


@dataclass(frozen=True)
class FileBatches:
    """Up to 256 generators of files, which need nothing of each other. The first stays in this process."""

    parts: Sequence[Files]
    is_large: bool

    def __iter__(self) -> Iterator[tuple[str, str | bytes]]:
        return chain.from_iterable(self.parts)


def stage(folder: Path, files: Files) -> Hashes:
    # A fork shares the design without copying it, and is dependable only on Linux.
    if isinstance(files, FileBatches) and files.is_large and sys.platform == "linux":
        return _shared_out(folder, files.parts, min(len(os.sched_getaffinity(0)), _MOST_PROCESSES))
    return _written(folder, files)


def _written(folder: Path, files: Files) -> Hashes:
    hashes, made = {}, None
    for name, content in files:
        path, data = folder / name, content.encode() if isinstance(content, str) else content
        if (parent := name.rpartition("/")[0]) != made:
            path.parent.mkdir(parents=True, exist_ok=True)
            made = parent
        path.write_bytes(data)
        hashes[name] = hashlib.sha256(data).hexdigest()
    return hashes


def _taken(parts: Sequence[Files], queue: int) -> Iterator[tuple[str, str | bytes]]:
    """The queue is a pipe that holds a byte for each part, so that each goes to whoever is free."""
    while number := os.read(queue, 1):
        yield from parts[number[0]]


def _work(folder: Path, files: Files, parent: int, answer: int) -> NoReturn:
    try:
        # The kernel ends us with the parent, even in the middle of a file.
        ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, ctypes.c_ulong(signal.SIGKILL))
        if os.getppid() != parent:
            os._exit(1)
        result: Hashes | Exception
        try:
            result = _written(folder, files)
        except (OSError, InputError, MemoryError) as error:
            result = error
        except Exception:
            result = RuntimeError(traceback.format_exc())
        with os.fdopen(answer, "wb") as pipe:
            pickle.dump(result, pipe)
    finally:
        os._exit(0)


def _shared_out(folder: Path, parts: Sequence[Files], processes: int) -> Hashes:
    (queue, filling), parent, children = os.pipe(), os.getpid(), {}
    os.write(filling, bytes(range(1, len(parts))))
    os.close(filling)
    try:
        for _ in range(processes - 1):
            reading, answer = os.pipe()
            # Signals are for the parent to answer: a child that unwound would clear the parent's folder.
            mask = signal.pthread_sigmask(signal.SIG_BLOCK, (signal.SIGINT, signal.SIGTERM, signal.SIGHUP))
            try:
                if not (pid := os.fork()):
                    _work(folder, _taken(parts, queue), parent, answer)
                children[pid] = os.fdopen(reading, "rb")
            finally:
                signal.pthread_sigmask(signal.SIG_SETMASK, mask)
            os.close(answer)
        hashes = _written(folder, chain(parts[0], _taken(parts, queue)))
        for pipe in children.values():
            try:
                result = pickle.load(pipe)
            except (EOFError, pickle.UnpicklingError):
                raise OSError("a process that wrote part of it was killed") from None
            if isinstance(result, Exception):
                raise result
            hashes |= result
        return hashes
    finally:
        os.close(queue)
        for pid, pipe in children.items():
            os.kill(pid, signal.SIGKILL)
            os.waitpid(pid, 0)
            pipe.close()
