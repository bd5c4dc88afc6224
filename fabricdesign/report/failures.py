"""Failed parts and the worst single failures, as a result and in words."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Annotated

from fabricdesign.analysis import WorstFailure
from fabricdesign.analysis.failures import failure_kind_text
from fabricdesign.model.design import Failed
from fabricdesign.output.json_text import Json
from fabricdesign.report.bisection import CapacityBounds, capacity_text
from fabricdesign.units import counted

FAILURE_HEADER = ("Worst failure", "Example", "GPUs cut off", "Bisection left", "Paths left")
_KINDS_BY_GROUP = {"switch": ("leaf", "spine", "core"), "rack": ("rack",)}


@dataclass(frozen=True, kw_only=True)
class FailureResult:
    """The worst that the loss of one part of a kind does. Each figure is a worst case, and may be another part's."""

    kind: str
    """The kind of part, such as `leaf` or `rack`."""
    parts: int
    """How many parts of this kind there are."""
    tried: int
    """How many of them were failed in turn."""
    example: str
    """A part that does the worst."""
    gpus_cut_off: int
    """How many GPUs lose their way into the fabric."""
    bisection_lower_gbps: int | None
    """The bisection that is proven to be left; null unless every link has a speed."""
    bisection_upper_gbps: int | None
    """The smallest cut found after a failure; null unless every link has a speed."""
    bisection_lower_links: Annotated[int | None, Json.OPTIONAL]
    """The lower bound as a count of links, given only where speeds are not known."""
    bisection_upper_links: Annotated[int | None, Json.OPTIONAL]
    """The upper bound as a count of links, given only where speeds are not known."""
    paths: int
    """The fewest paths left between two leaves."""
    bisection: Annotated[CapacityBounds, Json.HIDDEN]

    @classmethod
    def of(cls, failure: WorstFailure, has_speeds: bool = True) -> FailureResult:
        bounds = CapacityBounds(
            lower=failure.bisection_lower_gbps, upper=failure.bisection_upper_gbps, in_links=not has_speeds
        )
        lower_gbps, upper_gbps = bounds.gbps
        lower_links, upper_links = bounds.links
        return cls(
            kind=failure.kind,
            parts=failure.parts,
            tried=failure.tried,
            example=failure.example,
            gpus_cut_off=failure.gpus_cut_off,
            bisection_lower_gbps=lower_gbps,
            bisection_upper_gbps=upper_gbps,
            bisection_lower_links=lower_links,
            bisection_upper_links=upper_links,
            paths=failure.paths,
            bisection=bounds,
        )


def failed_text(failed: Failed) -> str:
    """Say which parts `--fail` took out, and how many links went down with them."""
    return f"{', '.join(failed.parts)}: {counted(failed.links, 'link')} down"


def failure_rows(failures: Iterable[FailureResult]) -> list[list[str]]:
    """Make the rows of the table that goes under `FAILURE_HEADER`."""
    return [
        [
            failure_kind_text(failure.kind),
            failure.example,
            f"{failure.gpus_cut_off:,}",
            capacity_text(failure.bisection),
            f"{failure.paths:,}",
        ]
        for failure in failures
    ]


def percent_left(left_gbps: int, intact_gbps: int) -> float:
    """Give a share to a tenth of a percent, rounded down so that a loss never reads as 100%."""
    if not intact_gbps:
        return 0
    return 1000 * left_gbps // intact_gbps / 10


def worst_failure_text(failures: Sequence[FailureResult], intact_gbps: int) -> str:
    """Sum up the worst loss of a switch and of a rack in one line, with the share of bisection that is proven."""
    clauses = []
    for group, kinds in _KINDS_BY_GROUP.items():
        in_group = [failure for failure in failures if failure.kind in kinds]
        if in_group:
            clauses.append(f"a {group} {_damage_text(in_group, intact_gbps)}")
    if not clauses:
        return "nothing is left to fail"
    clauses[0] += " of bisection"
    return "at worst, " + "; ".join(clauses)


def _damage_text(failures: Sequence[FailureResult], intact_gbps: int) -> str:
    gpus_cut_off = max(failure.gpus_cut_off for failure in failures)
    lower_gbps = min(failure.bisection.lower for failure in failures)
    upper_gbps = min(failure.bisection.upper for failure in failures)
    text = f"cuts off {counted(gpus_cut_off, 'GPU')} and leaves {percent_left(lower_gbps, intact_gbps):g}%"
    if lower_gbps < upper_gbps:
        text += " or more"
    return text
