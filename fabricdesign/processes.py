"""The one process pool, and single workers. All leave signals to their parent, and never outlive it."""

from __future__ import annotations

import multiprocessing
import os
import signal
import sys
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import BrokenExecutor, Future, ProcessPoolExecutor
from contextlib import contextmanager, suppress
from multiprocessing.process import BaseProcess
from typing import Any, Generic, Literal, TypeVar, cast

from fabricdesign.errors import InputError
from fabricdesign.memory import is_out_of_memory

Shared = TypeVar("Shared")
Result = TypeVar("Result")

_shared_in_worker: Any = None
"""In a worker process, the value that its pool hands to every job."""


class WorkerKilledError(Exception):
    """A worker ended in the middle of a job, most often because the system ran out of memory."""


class ProcessPool(Generic[Shared]):
    """Runs jobs in worker processes. A job is a module-level function that takes the shared value first."""

    def __init__(self, executor: ProcessPoolExecutor) -> None:
        self._executor = executor

    def submit(self, job: Callable[..., Result], *arguments: object) -> Future[Result]:
        # Workers start here, and keep the blocked signals for life.
        with _stop_signals_blocked():
            return self._executor.submit(_run_job, job, *arguments)


def usable_cores() -> int:
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


def can_fork_workers() -> bool:
    """Tell whether there is a core to spare, on a system where forking is dependable."""
    return sys.platform == "linux" and usable_cores() > 1


@contextmanager
def process_pool(workers: int, shared: Shared, start_method: Literal["fork", "spawn"]) -> Iterator[ProcessPool[Shared]]:
    """Open a pool whose jobs all receive `shared`.

    A forked worker sees `shared` without a copy, which suits a large design, but forking is dependable only on Linux.
    A spawned worker gets a pickled copy, and takes a second or two to start.
    """
    earlier_children = set(multiprocessing.active_children())
    executor = ProcessPoolExecutor(
        max_workers=workers,
        mp_context=multiprocessing.get_context(start_method),
        initializer=_start_worker,
        initargs=(shared,),
    )
    try:
        yield ProcessPool(executor)
    except BaseException as error:
        # A job may take minutes, and its result is no longer wanted.
        for worker in set(multiprocessing.active_children()) - earlier_children:
            worker.kill()
        if isinstance(error, BrokenExecutor):
            raise WorkerKilledError from None
        raise
    finally:
        executor.shutdown(cancel_futures=True)


def start_process(work: Callable[..., None], *arguments: object) -> BaseProcess:
    """Spawn one worker outside any pool, for a caller that must be able to kill it and go on."""
    process = multiprocessing.get_context("spawn").Process(target=_work_alone, args=(work, *arguments))
    with _stop_signals_blocked():
        process.start()
    return process


@contextmanager
def job_in_background(job: Callable[[], Result]) -> Iterator[Callable[[], Result]]:
    """Fork a worker for one job, and give a function that waits for its result. Call that once at most.

    Unlike a pool, this leaves no thread in the parent, which may go on to fork others. If the worker fails, or is
    killed for its memory, the function does the job itself.
    """
    context = multiprocessing.get_context("fork")
    receiver, sender = context.Pipe(duplex=False)

    def send_result() -> None:
        with suppress(Exception):
            sender.send(job())

    def result() -> Result:
        with suppress(EOFError, OSError):
            return cast(Result, receiver.recv())
        return job()

    process = context.Process(target=_work_alone, args=(send_result,))
    try:
        with sender, _stop_signals_blocked():
            process.start()
        yield result
    finally:
        if process.is_alive():
            process.kill()
            process.join()
        receiver.close()


def _work_alone(work: Callable[..., None], *arguments: object) -> None:
    _start_worker(None)
    work(*arguments)


@contextmanager
def _stop_signals_blocked() -> Iterator[None]:
    """Hold back Ctrl-C and its kin. Only the parent answers them, so that there is one message and one clean-up."""
    if not hasattr(signal, "pthread_sigmask"):
        yield
        return
    earlier_mask = signal.pthread_sigmask(signal.SIG_BLOCK, (signal.SIGINT, signal.SIGTERM, signal.SIGHUP))
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, earlier_mask)


def _start_worker(shared: object) -> None:
    global _shared_in_worker
    _shared_in_worker = shared
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Windows has no signal mask.
    threading.Thread(target=_end_with_parent, daemon=True).start()


def _end_with_parent() -> None:
    """End this worker when its parent is killed; it would otherwise wait for jobs for ever."""
    parent = multiprocessing.parent_process()
    if parent:
        parent.join()
        os._exit(1)


def _run_job(job: Callable[..., Result], *arguments: object) -> Result:
    try:
        return job(_shared_in_worker, *arguments)
    except InputError:
        raise
    except Exception as error:
        # Only the last error of a chain reaches the parent.
        if is_out_of_memory(error):
            raise MemoryError from error
        raise
