"""Works out the report's slowest figures on a second core, which would be idle during the design and its review."""

from __future__ import annotations

from concurrent.futures import BrokenExecutor, Future
from contextlib import ExitStack, suppress

from fabricdesign import checks
from fabricdesign.analysis import WorstFailure
from fabricdesign.checks.context import RuleContext
from fabricdesign.compiler.other_placement import PlacementTotals, under_other_placement
from fabricdesign.intent import Spec
from fabricdesign.model import Design
from fabricdesign.processes import can_fork_workers, process_pool

_GPUS_WORTH_A_PROCESS = 4096
_GPUS_WORTH_ONE_FOR_FAILURES = 16_384


class PlacementHeadStart:
    """Works out the other placement's totals ahead of the report. Its worker ends when `stack` is closed."""

    def __init__(self, stack: ExitStack) -> None:
        self._stack = stack
        self._future: Future[PlacementTotals | None] | None = None

    def start(self, spec: Spec) -> None:
        """Start a worker, if the design is large and the report will compare its placements."""
        is_compared = spec.baseline is None and not spec.intent.requirements.min_after_failure
        if is_compared and spec.gpus >= _GPUS_WORTH_A_PROCESS and can_fork_workers():
            pool = self._stack.enter_context(process_pool(1, spec, "fork"))
            self._future = pool.submit(under_other_placement)

    def totals(self, spec: Spec) -> PlacementTotals | None:
        """Give the worker's totals. Where there was none, or the system killed it for its memory, work them out."""
        if self._future:
            with suppress(BrokenExecutor):
                return self._future.result()
        return under_other_placement(spec)

    def wait(self) -> None:
        """Wait for the worker in a way that Ctrl-C can end at once, which closing its pool is not."""
        if self._future:
            self._future.exception()


def review_with_head_start(design: Design, *, strict: bool) -> checks.Review:
    """Review a design. If it is large, a worker finds the worst failures meanwhile."""
    rules_need_failures = bool(design.intent.requirements.min_after_failure)
    if rules_need_failures or design.spec.gpus < _GPUS_WORTH_ONE_FOR_FAILURES or not can_fork_workers():
        return checks.review(design, strict=strict)
    with process_pool(1, design, "fork") as pool:
        failures = pool.submit(_worst_failures)
        review = checks.review(design, strict=strict)
        # If the system killed the worker for its memory, the review finds the failures when it is asked for them.
        with suppress(BrokenExecutor):
            review.context.failures = failures.result()
    return review


def _worst_failures(design: Design) -> tuple[WorstFailure, ...]:
    return RuleContext(design, design.gpu_network).failures
