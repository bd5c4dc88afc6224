"""The worst single failure of each kind.

Every figure of a failure takes a full analysis, so only parts that look different are tried, the likeliest first.
Looking alike proves nothing; what holds for all parts is the intact lower bound, less the most that one carries.
"""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from fabricdesign.analysis.failures import FailureDomains, gpu_numbers, most_capacity_gbps, parts_by_tier, remains
from fabricdesign.model import SERVER, Fabric, Floor, Ints
from fabricdesign.model.columns import distinct_rows, totals

_LINKS_ANALYZED = 200_000
"""For each kind: the fabric's links, times the parts tried."""
_MOST_TRIED = 16
_MOST_DOUBTFUL = 3
"""So few untried parts are tried too, where they alone would weaken the lower bound."""


@dataclass(frozen=True)
class WorstFailure:
    """Each figure is the worst of the parts tried, and so they may come from different parts."""

    kind: str
    parts: int
    tried: int
    example: str
    gpus_cut_off: int
    bisection_lower_gbps: int
    """Proven for every part of the kind."""
    bisection_upper_gbps: int
    paths: int


def worst_failures(fabric: Fabric, floor: Floor | None, intact_lower_gbps: int) -> tuple[WorstFailure, ...]:
    colors = _link_colors(fabric)
    kinds = (parts for parts in parts_by_tier(fabric, floor) if parts.count)
    return tuple(_worst(fabric, parts, colors, intact_lower_gbps) for parts in kinds)


def _scattered(values: Ints) -> Ints:
    """A random 30-bit number for each distinct value, so that sums tell sets apart."""
    kinds, kind = np.unique(values, return_inverse=True)
    return np.random.default_rng(0).integers(2**30, size=len(kinds))[kind]


def _link_colors(fabric: Fabric) -> Ints:
    """Equal for links whose surroundings look the same, three links out."""
    links, color = fabric.links, fabric.tier
    pair = distinct_rows(links.a, links.b)[1]
    own = distinct_rows(links.speed_gbps, np.bincount(pair)[pair])[1]
    for _ in range(3):
        marks = _scattered(distinct_rows(own, color[links.a], color[links.b])[1])
        color = distinct_rows(color, totals(fabric.end_device, np.tile(marks, 2), len(color)))[1]
    return _scattered(distinct_rows(own, color[links.a], color[links.b])[1])


def _gpus_unlinked(fabric: Fabric, parts: FailureDomains) -> Ints:
    """For each part, the GPUs that have no link but those that go with it."""
    gpu_of, to_gpu = gpu_numbers(fabric), fabric.link_tier == SERVER
    links = np.bincount(gpu_of[fabric.links.endpoint[to_gpu]], minlength=len(gpu_of))
    part, gpu = parts.part[to_gpu[parts.row]], gpu_of[fabric.links.endpoint[parts.row[to_gpu[parts.row]]]]
    first, pair = distinct_rows(part, gpu)
    return totals(part[first], np.bincount(pair, minlength=len(first)) == links[gpu[first]], parts.count)


def _worst(fabric: Fabric, parts: FailureDomains, colors: Ints, intact_lower_gbps: int) -> WorstFailure:
    unlinked, carried_gbps = _gpus_unlinked(fabric, parts), most_capacity_gbps(fabric, parts)
    # The same links hurt more where they meet at a few switches.
    spread = [
        np.bincount(parts.part[distinct_rows(parts.part, end[parts.row])[0]])
        for end in (fabric.links.a, fabric.links.b)
    ]
    unlike = distinct_rows(totals(parts.part, colors[parts.row], parts.count), unlinked, *spread)[0]
    between_gbps = totals(parts.part, (fabric.links.speed_gbps * (fabric.link_tier != SERVER))[parts.row], parts.count)
    rankings = [unlike[np.argsort(-harm[unlike], kind="stable")] for harm in (unlinked, carried_gbps, between_gbps)]
    in_turn = list(dict.fromkeys(np.array(rankings).T.ravel().tolist()))
    tried = in_turn[: int(np.clip(_LINKS_ANALYZED // len(fabric.links), len(rankings), _MOST_TRIED))]
    left = {part: remains(fabric.without(parts.rows(part))) for part in tried}
    proven_gbps = np.maximum(0, intact_lower_gbps - carried_gbps)
    proven_gbps[tried] = np.maximum(proven_gbps[tried], [own.bisection_lower_gbps for own in left.values()])
    doubtful = np.flatnonzero(proven_gbps < proven_gbps[tried].min()).tolist()
    if len(doubtful) <= min(_MOST_DOUBTFUL, _LINKS_ANALYZED // len(fabric.links) - len(tried)):
        for part in doubtful:
            left[part] = remains(fabric.without(parts.rows(part)))
            proven_gbps[part] = max(proven_gbps[part], left[part].bisection_lower_gbps)
    example = min(left, key=lambda part: (-left[part].gpus_cut_off, left[part].bisection_upper_gbps, left[part].paths))
    return WorstFailure(
        parts.kind,
        parts.count,
        len(left),
        parts.name(example),
        left[example].gpus_cut_off,
        int(proven_gbps.min()),
        min(own.bisection_upper_gbps for own in left.values()),
        min(own.paths for own in left.values()),
    )
