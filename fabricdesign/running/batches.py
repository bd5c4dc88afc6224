"""Shares the work on many switches between cores, where that pays."""

from __future__ import annotations

import copyreg
import operator
import sys
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future
from contextlib import contextmanager
from functools import partial
from typing import Any, TypeVar

from fabricdesign.errors import InputError
from fabricdesign.processes import ProcessPool, WorkerKilledError, process_pool, usable_cores
from fabricdesign.running.model.qos import TrafficClass
from fabricdesign.running.model.routing import BgpNeighbor
from fabricdesign.running.model.switch import RunningPort, RunningSwitch
from fabricdesign.running.model.values import Place, Value

Reading = Callable[[], RunningSwitch]
"""It reads one switch."""
Shared = TypeVar("Shared")
Result = TypeVar("Result")

BATCH_SWITCHES = 8
FEWEST_FOR_WORKERS = 128
"""Each worker imports its readers and fills their caches anew, which fewer switches don't repay."""
_MOST_PROCESSES = 8
"""The parent can't take in results faster than about this many processes make them."""
_BATCHES_AHEAD = 3
"""How many batches each worker is given at a time, so that it has work while the parent is busy."""


def read_all(readings: Sequence[Reading]) -> list[RunningSwitch | InputError]:
    """Give each reading's switch, or the error that it raised, in their order."""
    return run_all([partial(_outcome, reading) for reading in readings])


def run_all(jobs: Sequence[Callable[[], Result]]) -> list[Result]:
    """Give the result of each job, which is the work on one switch, in their order."""
    workers = _workers_for(len(jobs))
    if not workers:
        return [job() for job in jobs]
    starts = deque(range(0, len(jobs), BATCH_SWITCHES))
    sent: list[Future[list[Result]]] = []
    done_here: list[Result] = []
    # Workers take batches from the front. This process takes them from the back, and its results need no pickling.
    with _forked_pool(workers, jobs) as pool:
        while starts:
            if sum(not batch.done() for batch in sent) < _BATCHES_AHEAD * workers:
                sent.append(pool.submit(_run_batch, starts.popleft()))
            else:
                done_here[:0] = _run_batch(jobs, starts.pop())
        return [result for batch in sent for result in batch.result()] + done_here


@contextmanager
def alongside(job: Callable[[], Result], switch_count: int) -> Iterator[Callable[[], Result]]:
    """Run a job on another core, if there are enough switches. The block gets a function that gives its result."""
    if _workers_for(switch_count):
        with _forked_pool(1, job) as pool:
            yield pool.submit(operator.call).result
    else:
        yield job


def _workers_for(switch_count: int) -> int:
    """Count the processes to start beside this one."""
    if switch_count < FEWEST_FOR_WORKERS or sys.platform != "linux":
        return 0
    return min(usable_cores(), _MOST_PROCESSES) - 1


@contextmanager
def _forked_pool(workers: int, shared: Shared) -> Iterator[ProcessPool[Shared]]:
    try:
        with process_pool(workers, shared, "fork") as pool:
            yield pool
    except WorkerKilledError:
        message = "a process that worked on the configs was killed, perhaps for lack of memory"
        raise InputError.at((), message, "free some memory, or give fewer configs") from None


def _run_batch(jobs: Sequence[Callable[[], Result]], start: int) -> list[Result]:
    return [job() for job in jobs[start : start + BATCH_SWITCHES]]


def _outcome(reading: Reading) -> RunningSwitch | InputError:
    try:
        return reading()
    except InputError as error:
        return error


def _as_call(record: tuple[Any, ...]) -> tuple[type, tuple[Any, ...]]:
    return type(record), record[:]


# A switch has thousands of these, and pickle's own way with a named tuple takes twice as long.
for _record_type in (Value, Place, RunningPort, BgpNeighbor, TrafficClass):
    copyreg.pickle(_record_type, _as_call)
