"""The cable work in `diff`'s summary: each action's totals, and its first links in a line each."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from fabricdesign.diff.result import ActionTotals, CableChanges, ReuseCounts
from fabricdesign.diff.work_row import CableAction, CableWorkRow
from fabricdesign.enums import NetworkName
from fabricdesign.units import counted

LabeledRows = Iterator[tuple[str, str]]
"""Rows of the summary, each a label and a text. A row with no label continues the one above."""


def tally(counts: Mapping[str, int | None]) -> str:
    """Write counts with their words, as in `2 added, 1 removed`, and leave out those of nothing."""
    return ", ".join(f"{count:,} {word}" for word, count in counts.items() if count)


def cable_rows(cables: CableChanges) -> LabeledRows:
    totals_by_action = {action: totals for action, totals in cables.totals.items() if totals.links}
    headline = f"{counted(cables.untouched_links, 'link')} untouched"
    if totals_by_action.keys() <= {CableAction.ADD}:
        headline += "; none moves"
    yield "Cables", headline
    for action, totals in totals_by_action.items():
        yield f"  {action}", _totals_text(totals)
        for row in cables.rows:
            if row.action == action:
                yield "", _link_text(row)


def _totals_text(totals: ActionTotals) -> str:
    """Count an action's links, by tiers in the GPU fabric and by network elsewhere, and then its parts."""
    links: Counter[str] = Counter()
    for group in totals.by_tiers:
        name = group.tiers if group.network == NetworkName.GPU else group.network
        links[name] += group.links
    noun = "link" if totals.links == 1 else "links"
    clauses = [f"{tally(links)} {noun}"]
    if cables := _reuse_text(totals.cables):
        clauses.append(f"cables {cables}")
    if transceivers := _reuse_text(totals.transceivers):
        clauses.append(f"transceivers {transceivers}")
    return "; ".join(clauses)


def _reuse_text(counts: ReuseCounts) -> str:
    return tally(
        {"kept": counts.keep, "recovered": counts.recover, "bought": counts.buy, "left over": counts.left_over}
    )


class _LinkWords(NamedTuple):
    """A link of one design, in the words of the summary."""

    label: str | None
    a_end: str
    b_end: str
    cable: str

    def __str__(self) -> str:
        return f"{self.label}: {self.a_end} to {self.b_end}, {self.cable}"


def _old_link(row: CableWorkRow) -> _LinkWords:
    return _LinkWords(
        label=row.old_cable,
        a_end=f"{row.old_a_rack} U{row.old_a_unit} {row.old_a_device}:{row.old_a_port}",
        b_end=f"{row.old_b_rack} U{row.old_b_unit} {row.old_b_device}:{row.old_b_port}",
        cable=f"{row.old_cable_part} {row.old_length_m:g} m",
    )


def _new_link(row: CableWorkRow) -> _LinkWords:
    return _LinkWords(
        label=row.new_cable,
        a_end=f"{row.new_a_rack} U{row.new_a_unit} {row.new_a_device}:{row.new_a_port}",
        b_end=f"{row.new_b_rack} U{row.new_b_unit} {row.new_b_device}:{row.new_b_port}",
        cable=f"{row.new_cable_part} {row.new_length_m:g} m",
    )


def _link_text(row: CableWorkRow) -> str:
    """Describe a link that comes or goes in full, and any other by what changes."""
    if row.action == CableAction.ADD:
        return str(_new_link(row))
    if row.action == CableAction.REMOVE:
        return str(_old_link(row))
    old = _old_link(row)
    new = _new_link(row)

    # There is room for one end: the first that differs, with a moved link's loose end first.
    ends = [(old.a_end, new.a_end), (old.b_end, new.b_end)]
    if row.kept_end == "a":
        ends.reverse()
    changed_ends = [_before_and_after(before, after) for before, after in ends if before != after]
    details = [*changed_ends[:1], _before_and_after(old.cable, new.cable)]
    if row.action == CableAction.REPLACE:
        transceivers = dict.fromkeys([(row.old_a_module, row.new_a_module), (row.old_b_module, row.new_b_module)])
        details += [_before_and_after(before, after) for before, after in transceivers if before != after]
    return f"{_before_and_after(old.label, new.label)}: {', '.join(details)}"


def _before_and_after(before: str | None, after: str | None) -> str:
    if before == after:
        return f"{before}"
    return f"{before or 'none'} -> {after or 'none'}"
