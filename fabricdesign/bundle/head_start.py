"""Works out the report's slowest figures on a second core, which would be idle during the design and its review."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import ExitStack
from functools import partial

from fabricdesign.analysis import WorstFailure
from fabricdesign.checks import Review
from fabricdesign.checks.context import RuleContext
from fabricdesign.compiler.other_placement import PlacementTotals, under_other_placement
from fabricdesign.intent import Spec
from fabricdesign.model import Design
from fabricdesign.processes import can_fork_workers, job_in_background
from fabricdesign.report.design_result import DesignReviewResult, design_review_result

_GPUS_WORTH_A_PROCESS = 4096
_GPUS_WORTH_ONE_FOR_FAILURES = 16_384


class HeadStart:
    """Starts workers for a large design. Nothing waits for them but the report, and they end when `stack` is closed."""

    def __init__(self, stack: ExitStack) -> None:
        self._stack = stack
        self._other_totals: Callable[[], PlacementTotals | None] | None = None
        self._failures: Callable[[], tuple[WorstFailure, ...]] | None = None

    def on_other_placement(self, spec: Spec) -> None:
        is_compared = spec.baseline is None and not spec.intent.requirements.min_after_failure
        if is_compared and spec.gpus >= _GPUS_WORTH_A_PROCESS and can_fork_workers():
            self._other_totals = self._stack.enter_context(job_in_background(partial(under_other_placement, spec)))

    def on_worst_failures(self, design: Design) -> None:
        rules_need_them = bool(design.intent.requirements.min_after_failure)
        if not rules_need_them and design.spec.gpus >= _GPUS_WORTH_ONE_FOR_FAILURES and can_fork_workers():
            context = RuleContext(design, design.gpu_network)
            self._failures = self._stack.enter_context(job_in_background(lambda: context.failures))

    def review_result(self, review: Review) -> DesignReviewResult:
        """Work out every figure of the review, with what the workers have found."""
        if self._failures:
            review.context.failures = self._failures()
        return design_review_result(review, self._other_placement)

    def _other_placement(self, spec: Spec) -> PlacementTotals | None:
        if self._other_totals:
            return self._other_totals()
        return under_other_placement(spec)
