"""Runs one job at a time in another process, which stays loaded between jobs and is ended if a long one is unwanted."""

from __future__ import annotations

import asyncio
import gc
import threading
import time
import traceback
from collections.abc import AsyncGenerator, Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from multiprocessing import Pipe
from multiprocessing.connection import Connection

from fabricdesign.errors import Problem
from fabricdesign.memory import OUT_OF_MEMORY, OUT_OF_MEMORY_FIX, is_out_of_memory
from fabricdesign.processes import start_process
from fabricdesign.records import dataclass

Job = Callable[..., object]
"""A function that can be pickled, and takes `on_step` alone."""

_GRACE_S = 0.7
"""An unwanted job may run this long to reach its next step, which is quicker than loading a new process."""
_POLL_S = 0.02
_HEARTBEAT_S = 0.5
_CANCEL = "cancel"
_OUT_OF_MEMORY = Problem((), OUT_OF_MEMORY, OUT_OF_MEMORY_FIX)


@dataclass(frozen=True)
class Step:
    """What a job is doing."""

    name: str


@dataclass(frozen=True)
class Outcome:
    """How a job ended. A cancelled one has neither a result nor a problem."""

    result: object = None
    problem: Problem | None = None


class JobRunner:
    """Takes jobs from the web server's event loop, in the order in which they come."""

    def __init__(self, warm_up: Callable[[], None] | None = None) -> None:
        self._warm_up = warm_up
        self._worker = _Worker(warm_up)
        self._spare: _Worker | None = None
        self._thread = ThreadPoolExecutor(max_workers=1)
        self._closed = threading.Event()

    async def run(self, job: Job) -> AsyncGenerator[Step | Outcome]:
        """Yield the job's step, at least twice a second, and then its outcome. To stop listening cancels it."""
        loop = asyncio.get_running_loop()
        messages: asyncio.Queue[Step | Outcome] = asyncio.Queue()
        unwanted = threading.Event()

        def pass_on(message: Step | Outcome) -> None:
            if not unwanted.is_set():
                loop.call_soon_threadsafe(messages.put_nowait, message)

        self._thread.submit(self._attend, job, pass_on, unwanted)
        message: Step | Outcome = Step("starting")
        try:
            while isinstance(message, Step):
                with suppress(TimeoutError):
                    async with asyncio.timeout(_HEARTBEAT_S):
                        message = await messages.get()
                yield message
        finally:
            unwanted.set()

    def close(self) -> None:
        self._closed.set()
        self._thread.shutdown()
        self._worker.end()
        if self._spare:
            self._spare.end()

    def _attend(self, job: Job, pass_on: Callable[[Step | Outcome], None], unwanted: threading.Event) -> None:
        try:
            outcome = self._outcome(job, pass_on, unwanted)
        except (EOFError, OSError):  # The system ended the worker.
            self._replace_worker()
            outcome = Outcome(problem=_OUT_OF_MEMORY)
        pass_on(outcome)

    def _outcome(self, job: Job, on_step: Callable[[Step], None], unwanted: threading.Event) -> Outcome:
        while not self._worker.is_ready():
            if self._closed.is_set():
                return Outcome()
        if unwanted.is_set():
            return Outcome()
        connection = self._worker.connection
        connection.send(job)
        started = time.monotonic()
        was_told = False
        while not self._closed.is_set():
            if connection.poll(_POLL_S):
                message: Step | Outcome = connection.recv()
                if isinstance(message, Outcome):
                    return message
                on_step(message)
            is_long = time.monotonic() - started > _GRACE_S
            if is_long and self._warm_up and not self._spare:
                self._spare = _Worker(self._warm_up)
            if unwanted.is_set() and is_long:
                self._replace_worker()
                break
            if unwanted.is_set() and not was_told:
                connection.send(_CANCEL)
                was_told = True
        return Outcome()

    def _replace_worker(self) -> None:
        self._worker.end()
        self._worker = self._spare or _Worker(self._warm_up)
        self._spare = None


class _Worker:
    """A process, and the pipe to it."""

    def __init__(self, warm_up: Callable[[], None] | None) -> None:
        self.connection, far_end = Pipe()
        self._process = start_process(_work, far_end, warm_up)
        far_end.close()
        self._is_ready = False

    def is_ready(self) -> bool:
        """Wait a moment for the process to load, and tell whether it has."""
        if not self._is_ready and self.connection.poll(_POLL_S):
            self._is_ready = self.connection.recv()
        return self._is_ready

    def end(self) -> None:
        self._process.kill()
        self._process.join()
        self.connection.close()


class _Cancelled(BaseException):
    """The job is no longer wanted. It is no `Exception`, so that nothing on the way takes it for a failure."""


def _work(connection: Connection, warm_up: Callable[[], None] | None) -> None:
    """Do the jobs that come down the pipe, until the server goes."""
    # Garbage is collected between jobs, when nobody waits.
    gc.set_threshold(1_000_000, 50, 100)
    if warm_up:
        warm_up()
    gc.freeze()

    def on_step(name: str) -> None:
        if connection.poll():
            raise _Cancelled
        connection.send(Step(name))

    with suppress(EOFError, OSError):
        connection.send(True)
        while True:
            job = connection.recv()
            if job != _CANCEL:
                connection.send(_attempt(job, on_step))
                gc.collect()


def _attempt(job: Job, on_step: Callable[[str], None]) -> Outcome:
    try:
        return Outcome(result=job(on_step=on_step))
    except _Cancelled:
        return Outcome()
    except Exception as error:
        if is_out_of_memory(error):
            return Outcome(problem=_OUT_OF_MEMORY)
        traceback.print_exc()
        fix = "report it with the intent, and with what the terminal shows"
        return Outcome(problem=Problem((), f"a bug in fabricdesign, not in your input: {error!r}", fix))
