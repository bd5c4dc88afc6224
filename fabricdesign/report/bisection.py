"""Bisection bandwidth as a result and in words, and the minimum cut that backs it."""

from __future__ import annotations

from collections import Counter
from typing import Annotated

import numpy as np

from fabricdesign.checks import Review
from fabricdesign.checks.fabric_review import FabricReview
from fabricdesign.model import ROLES, take
from fabricdesign.output.json_text import Json
from fabricdesign.records import dataclass


@dataclass(frozen=True, kw_only=True)
class CapacityBounds:
    """A lower and an upper bound on bandwidth: in Gb/s, or in links where their speeds are not known."""

    lower: int
    upper: int
    in_links: bool = False

    @property
    def gbps(self) -> tuple[int, int] | tuple[None, None]:
        if self.in_links:
            return None, None
        return self.lower, self.upper

    @property
    def links(self) -> tuple[int, int] | tuple[None, None]:
        if self.in_links:
            return self.lower, self.upper
        return None, None


@dataclass(frozen=True, kw_only=True)
class BisectionResult:
    """Bounds on the least bandwidth between any two equal halves of the GPUs."""

    lower_gbps: int | None
    """What is proven for every way to halve the GPUs; null unless every link has a speed."""
    upper_gbps: int | None
    """The capacity of the smallest cut that was found; null unless every link has a speed."""
    lower_links: Annotated[int | None, Json.OPTIONAL]
    """The lower bound as a count of links, given only where speeds are not known."""
    upper_links: Annotated[int | None, Json.OPTIONAL]
    """The upper bound as a count of links, given only where speeds are not known."""
    exact: bool
    """Whether the two bounds meet."""
    cut_links: dict[str, int]
    """The links in the smallest cut, counted by the tiers that they join, such as `leaf_spine`."""
    bounds: Annotated[CapacityBounds, Json.HIDDEN]

    @classmethod
    def of(cls, review: FabricReview) -> BisectionResult:
        bisection = review.bisection
        bounds = CapacityBounds(lower=bisection.lower_gbps, upper=bisection.upper_gbps, in_links=not review.has_speeds)
        lower_gbps, upper_gbps = bounds.gbps
        lower_links, upper_links = bounds.links
        cut_by_tier = Counter(review.context.fabric.link_tier[bisection.cut].tolist())
        return cls(
            lower_gbps=lower_gbps,
            upper_gbps=upper_gbps,
            lower_links=lower_links,
            upper_links=upper_links,
            exact=bisection.exact,
            cut_links={f"{ROLES[tier]}_{ROLES[tier + 1]}": count for tier, count in sorted(cut_by_tier.items())},
            bounds=bounds,
        )


def capacity_text(bounds: CapacityBounds) -> str:
    """Write one figure where the bounds meet, and a range where they don't."""
    unit = "links' worth" if bounds.in_links else "Gb/s"
    if bounds.lower < bounds.upper:
        return f"{bounds.lower:,} to {bounds.upper:,} {unit}"
    if bounds.in_links and bounds.upper == 1:
        return "1 link's worth"
    return f"{bounds.upper:,} {unit}"


def bisection_text(bisection: BisectionResult) -> str:
    """Describe a design's bisection, and the links that its minimum cut crosses."""
    bounds = bisection.bounds
    if bisection.exact:
        text = f"{bounds.upper:,} Gb/s, exact"
    else:
        text = f"{bounds.upper:,} Gb/s at most, {bounds.lower:,} Gb/s at least"
    if bisection.cut_links:
        counts = [f"{count:,} {tiers.replace('_', '-')}" for tiers, count in bisection.cut_links.items()]
        text += f"; the minimum cut is {' and '.join(counts)} links"
    return text


def minimum_cut_data(review: Review) -> dict[str, object]:
    """Spell out the smallest cut found, so that anyone can check the upper bound: one half, and the links to cut.

    This is plain JSON data rather than a typed result, since a cut may hold tens of thousands of links.
    """
    return {"first_half": _first_half_ports(review), "cut": _cut_links(review)}


def _first_half_ports(review: Review) -> dict[str, list[str]]:
    """List the GPU ports on one side of the cut, by server."""
    fabric = review.design.fabric
    planes = review.design.spec.fabric.planes
    half = take(fabric.endpoints, np.flatnonzero(review.bisection.first_half))
    ports_by_server: dict[str, list[str]] = {}
    for server, rail, plane in zip(half.server.tolist(), half.rail.tolist(), half.plane.tolist(), strict=True):
        # A rail-only fabric numbers the planes of each rail network in turn.
        suffix = f"-p{plane % planes + 1}" if planes > 1 else ""
        ports = ports_by_server.setdefault(fabric.names[server], [])
        for gpu in range(rail * fabric.gpus_per_nic, (rail + 1) * fabric.gpus_per_nic):
            ports.append(f"gpu{gpu}{suffix}")
    return ports_by_server


def _cut_links(review: Review) -> list[dict[str, object]]:
    fabric = review.design.fabric
    links = take(fabric.links, review.bisection.cut)
    columns = [links.a, links.a_port, links.b, links.b_port, links.speed_gbps]
    rows = zip(*(column.tolist() for column in columns), strict=True)
    return [
        {
            "a_device": fabric.names[a_device],
            "a_port": fabric.ports[a_port].name,
            "b_device": fabric.names[b_device],
            "b_port": fabric.ports[b_port].name,
            "speed_gbps": speed_gbps,
        }
        for a_device, a_port, b_device, b_port, speed_gbps in rows
    ]
