"""Adds up a quote's amounts from top to bottom, and checks its subtotals, its totals and its percentages.

A quote does not say which rows a subtotal covers, so any run that starts at a heading or after a total will do. An
error that is already reported may or may not be carried into the sums above it, and is not reported again.
"""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import combinations, pairwise

from fabricdesign.audit.quote.line_totals import HALF_CENT
from fabricdesign.audit.quote.money import money_text
from fabricdesign.audit.quote.result import AmountCheck, LineKind
from fabricdesign.records import dataclass
from fabricdesign.units import some

_MAX_STARTS = 40
_MAX_DOUBTS_COMBINED = 10
_MAX_KINDS_LEFT_OUT = 3
_LINES_SHOWN = 5
_ADJUSTMENTS = (LineKind.TAX, LineKind.DISCOUNT, LineKind.FREIGHT)
_NAMES_A_PART_OF_THE_WHOLE = re.compile(
    r"\b(ex|excl\w*|before|without|pre|net\w*|hardware|equipment|products?|goods|materials?|services?|software|"
    r"support|licen[sc]es?|recurring|one time|taxable)\b"
)


@dataclass(frozen=True)
class _Sum:
    """What some rows add up to, and each amount by which a sum of them may differ with no new error."""

    amount: float
    doubts: tuple[float, ...] = ()
    rounding: float = 0
    rows_text: str = ""

    def may_be(self, stated: float, factor: float = 1) -> bool:
        """Tell whether `factor` times this sum is the stated amount, with any of its doubts carried."""
        if len(self.doubts) > _MAX_DOUBTS_COMBINED:
            carried = [0, sum(self.doubts)]
        else:
            sizes = range(len(self.doubts) + 1)
            carried = [sum(chosen) for size in sizes for chosen in combinations(self.doubts, size)]
        return any(abs(factor * (self.amount + doubt) - stated) <= self.rounding for doubt in carried)


@dataclass(frozen=True)
class _Entry:
    line: int
    kind: LineKind
    amount: float
    doubt: float


class RunningSums:
    """The amounts of one column so far. Each is entered at its right value."""

    def __init__(self, rounding: float) -> None:
        self._rounding = rounding
        self._entries: list[_Entry] = []
        self._running = [0.0]
        self._doubtful: list[int] = []
        self._starts = [0]
        self._after_last_total = 0
        self._totals: list[_Sum] = []
        self._by_kind: dict[LineKind, float] = defaultdict(float)
        self._options: list[tuple[int, float]] = []
        self._withdrawn: list[tuple[int, int, float]] = []

    def start_section(self) -> None:
        if self._starts[-1] != len(self._entries):
            self._starts.append(len(self._entries))

    def add(self, line: int, kind: LineKind, amount: float, or_else: float | None = None) -> None:
        """Enter an amount. `or_else` is another that the quote's sums may have for it, such as a wrong line total."""
        doubt = 0 if or_else is None else or_else - amount
        if kind is LineKind.OPTION:
            # A total may have all of the options or none.
            self._options.append((len(self._entries), amount))
            amount = 0
        elif kind is LineKind.WITHDRAWN:
            self._withdrawn.append((len(self._entries), line, amount))
            amount = 0
        if doubt:
            self._doubtful.append(len(self._entries))
        self._entries.append(_Entry(line, kind, amount, doubt))
        self._running.append(self._running[-1] + amount)
        self._by_kind[kind] += amount

    def has(self, kind: LineKind) -> bool:
        return kind in self._by_kind

    @property
    def is_empty(self) -> bool:
        return not self._entries

    def repeats_a_sum(self, stated: float) -> bool:
        """Tell whether an amount is that of an earlier total or section, as in a summary at a quote's end."""
        return any(earlier.may_be(stated) for earlier in (*self._totals[-_MAX_STARTS:], *self._sections()))

    def ends_a_run(self, stated: float) -> bool:
        """Tell whether an amount is the sum of the two or more rows since a heading or total."""
        starts = [start for start in (0, self._starts[-1]) if start + 1 < len(self._entries)]
        return any(self._run(start).may_be(stated) for start in starts)

    def check_total(self, line: int, label: str, stated: float, is_grand: bool) -> AmountCheck:
        """Check a total. The grand total covers every row, unless its label leaves some out."""
        start = 0 if is_grand else self._likeliest_start()
        likeliest = self._run(start)
        candidates = [likeliest]
        if not is_grand:
            candidates += [*self._runs(), *self._summarized()]
        if _NAMES_A_PART_OF_THE_WHOLE.search(label):
            candidates += self._sums_of_kinds()
        matched = next((candidate for candidate in candidates if candidate.may_be(stated)), None)
        if matched:
            check = AmountCheck(stated=stated, expected=stated)
            self._totals.append(matched)
        else:
            check = AmountCheck(stated=stated, expected=round(likeliest.amount, 2), fault=self._fault(start, stated))
            self._totals.append(_Sum(stated, rounding=self._rounding))
            self._totals.append(likeliest)
            # Only what is new in this error may be carried further.
            carried = sum(likeliest.doubts)
            self.add(line, LineKind.TOTAL, 0, or_else=stated - likeliest.amount - carried)
        self._after_last_total = len(self._entries)
        self.start_section()
        return check

    def add_percentage(self, line: int, kind: LineKind, stated: float, percent: float) -> AmountCheck:
        """Check and enter a discount or tax that gives its rate. Its base may be any sum that stands above it."""
        factor = percent / 100 if stated >= 0 else -percent / 100
        is_in_section = kind is LineKind.DISCOUNT and self._after_last_total < len(self._entries)
        likeliest = self._run(self._likeliest_start() if is_in_section else 0)
        rows = [_Sum(entry.amount, (entry.doubt,), likeliest.rounding) for entry in self._entries[-_MAX_STARTS:]]
        bases = [likeliest, *self._runs(), *self._totals[-_MAX_STARTS:], *self._sections(), *rows]
        base = next((base for base in (*bases, *self._sums_of_kinds()) if base.may_be(stated, factor)), None)
        if base:
            self.add(line, kind, factor * base.amount if any(base.doubts) else stated, or_else=stated)
            return AmountCheck(stated=stated, expected=stated)
        if kind is LineKind.TAX and likeliest.may_be(stated, factor / (1 + factor)):
            return AmountCheck(stated=stated, expected=stated)  # The prices include this tax.
        expected = round(factor * likeliest.amount, 2)
        self.add(line, kind, expected, or_else=stated)
        fault = f"{percent:g}% of {money_text(likeliest.amount)} is {money_text(abs(expected))}"
        return AmountCheck(stated=stated, expected=expected, fault=fault)

    def _likeliest_start(self) -> int:
        """Start after the last total, unless only tax, discounts or freight have come since."""
        since = self._entries[self._after_last_total :]
        has_own_heading = self._starts[-1] > self._after_last_total
        if has_own_heading or any(entry.kind not in _ADJUSTMENTS for entry in since):
            return self._after_last_total
        return 0

    def _run(self, start: int, end: int | None = None) -> _Sum:
        end = len(self._entries) if end is None else end
        doubts = [self._entries[index].doubt for index in self._doubtful if start <= index < end]
        if options := sum(amount for index, amount in self._options if start <= index < end):
            doubts.append(options)
        # Each amount may be shown rounded, and summed unrounded. Such errors grow as the root of their number.
        rounding = self._rounding * min(end - start + 1, 1 + 2 * (end - start) ** 0.5) + HALF_CENT / 10
        rows_text = f"lines {self._entries[start].line} to {self._entries[end - 1].line}" if start < end else ""
        return _Sum(self._running[end] - self._running[start], tuple(doubts), rounding, rows_text)

    def _runs(self) -> list[_Sum]:
        starts = [*reversed(self._starts[-_MAX_STARTS:]), 0]
        return [self._run(start) for start in starts if start < len(self._entries)]

    def _sections(self) -> list[_Sum]:
        return [self._run(start, end) for start, end in pairwise(self._starts[-_MAX_STARTS:])]

    def _summarized(self) -> list[_Sum]:
        """List the sums that a total may repeat, where it has no rows of its own."""
        if self._totals and self._after_last_total < len(self._entries):
            return []
        return [*self._totals[-_MAX_STARTS:], *self._sections()]

    def _sums_of_kinds(self) -> Iterator[_Sum]:
        """Yield the sums of a few kinds of row, and of all but those, as in `Total hardware` or `Total before tax`."""
        whole = self._run(0)
        for size in range(1, _MAX_KINDS_LEFT_OUT + 1):
            for amounts in combinations(self._by_kind.values(), size):
                yield _Sum(sum(amounts), whole.doubts, whole.rounding)
                yield _Sum(whole.amount - sum(amounts), whole.doubts, whole.rounding)

    def _fault(self, start: int, stated: float) -> str:
        run = self._run(start)
        fault = f"{run.rows_text} add up to {money_text(run.amount)}"
        withdrawn = {line: amount for index, line, amount in self._withdrawn if index >= start and amount}
        if withdrawn and run.may_be(stated - sum(withdrawn.values())):
            lines = some([f"line {line}" for line in withdrawn], _LINES_SHOWN)
            return f"{fault}; it still charges for what is cancelled or hidden: {lines}"
        for entry in self._entries[start:]:
            if entry.amount and abs(run.amount - entry.amount - stated) <= run.rounding:
                return f"{fault}; the difference is the amount of line {entry.line}"
        return fault
