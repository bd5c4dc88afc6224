"""Finds the worst single failure of each kind of part.

The servers affected are counted for every part. The other figures take a full analysis, so only parts that look
different are tried, the likeliest first.
Looking alike proves nothing; what holds for all parts is the intact lower bound, less the most that one part carries.
What is proven of a switch or a rack also holds for those that are strictly interchangeable with it.
"""

from __future__ import annotations

from typing import Annotated

import numpy as np

from fabricdesign.analysis.bisection import bisection
from fabricdesign.analysis.failures import (
    AfterFailure,
    FailureDomains,
    after_failure,
    gpu_numbers,
    hashed,
    most_capacity_gbps,
    parts_by_tier,
    servers_affected_by,
)
from fabricdesign.analysis.interchangeable import interchangeable_parts
from fabricdesign.analysis.path_counts import limits_ecmp
from fabricdesign.model import SERVER, Fabric, Floor, Ints
from fabricdesign.model.columns import distinct_rows, greatest, totals
from fabricdesign.model.routing import Routers
from fabricdesign.output.json_text import Json
from fabricdesign.records import dataclass

_LINKS_ANALYZED = 200_000
"""The budget for each kind of part, as the fabric's links times the parts tried."""
_LEAST_TRIED = 3
"""This is enough to try the first part of each ranking."""
_MOST_TRIED = 16
_MOST_DOUBTFUL = 3
"""So few untried parts are tried too, where they alone would weaken the lower bound."""
_COLOR_ROUNDS = 3


@dataclass(frozen=True, kw_only=True)
class WorstFailure:
    """The worst that the failure of one part of a kind does. Its figures may come from different parts."""

    kind: str
    """The kind of part, such as `leaf-spine link` or `spine`."""
    parts: int
    """How many parts of this kind the fabric has."""
    tried: int
    """How many of them were failed and analyzed."""
    example: str
    """The worst part that was tried, as `--fail` takes it."""
    servers_affected: int
    """The most servers that lose at least one link, over all parts of this kind."""
    servers_example: str
    """A part that affects so many servers. It is `example`, if that does."""
    gpus_cut_off: int
    """The most GPUs that one of the parts tried cuts off from the rest."""
    bisection_lower_gbps: int
    """The bisection bandwidth that is proven to remain, whichever part of this kind fails."""
    bisection_upper_gbps: int
    """The lowest bisection bandwidth that was found after one of the parts tried had failed."""
    paths: int
    """The fewest paths left between two leaves."""
    category: Annotated[str, Json.HIDDEN]
    """The kind without its tier, as `requirements.failures` spells it."""
    example_devices: Annotated[tuple[str, ...], Json.HIDDEN]
    """The devices that go down with the example."""
    example_rows: Annotated[tuple[int, ...], Json.HIDDEN]
    """The rows of the links that go down with the example."""


def worst_failures(
    fabric: Fabric, floor: Floor | None, intact_lower_gbps: int, routers: Routers | None = None
) -> tuple[WorstFailure, ...]:
    """Find the worst failure of each kind. Racks are left out where there is no floor plan.

    With `routers`, only the paths that fit each switch's `max_paths` count.
    """
    if routers and not limits_ecmp(fabric, routers):
        routers = None  # A failure only takes links away, so there is no need to ask again after each.
    link_colors = _link_colors(fabric)
    kinds = (parts for parts in parts_by_tier(fabric, floor) if parts.count)
    return tuple(_worst_of_kind(fabric, parts, link_colors, intact_lower_gbps, routers) for parts in kinds)


def worst_failure_of(fabric: Fabric, parts: FailureDomains, intact_lower_gbps: int) -> WorstFailure:
    """Find the worst failure of one kind, with the same bisection bounds as `worst_failures` gives it."""
    return _worst_of_kind(fabric, parts, _link_colors(fabric), intact_lower_gbps, None)


def _worst_of_kind(
    fabric: Fabric, parts: FailureDomains, link_colors: Ints, intact_lower_gbps: int, routers: Routers | None
) -> WorstFailure:
    carried_gbps = most_capacity_gbps(fabric, parts)
    proven_gbps = np.maximum(0, intact_lower_gbps - carried_gbps)
    intact = bisection(fabric)
    servers = servers_affected_by(fabric, parts)
    impacts: dict[int, AfterFailure] = {}

    def try_part(part: int) -> None:
        impacts[part] = after_failure(fabric.without(parts.rows(part)), routers, intact)
        proven_gbps[part] = max(proven_gbps[part], impacts[part].bisection_lower_gbps)

    def worst_first(part: int) -> tuple[int, int, int]:
        impact = impacts[part]
        return -impact.gpus_cut_off, impact.bisection_upper_gbps, impact.paths

    affordable = _LINKS_ANALYZED // len(fabric.links)
    candidates = _likeliest_first(fabric, parts, link_colors, carried_gbps)
    tried = candidates[: int(np.clip(affordable, _LEAST_TRIED, _MOST_TRIED))]
    for part in tried:
        try_part(part)
    if proven_gbps.min() < proven_gbps[tried].min():
        part_set = interchangeable_parts(fabric, parts)
        proven_of_set = greatest(part_set, proven_gbps, parts.count)
        weak_parts = np.flatnonzero(proven_of_set[part_set] < proven_gbps[tried].min())
        doubtful = weak_parts[np.unique(part_set[weak_parts], return_index=True)[1]].tolist()
        if len(doubtful) <= min(_MOST_DOUBTFUL, affordable - len(tried)):
            for part in doubtful:
                try_part(part)
        proven_gbps = greatest(part_set, proven_gbps, parts.count)[part_set]

    worst_part = min(impacts, key=worst_first)
    widest_part = worst_part if servers[worst_part] == servers.max() else int(servers.argmax())
    return WorstFailure(
        kind=parts.kind,
        parts=parts.count,
        tried=len(impacts),
        example=parts.name(worst_part),
        servers_affected=int(servers[widest_part]),
        servers_example=parts.name(widest_part),
        gpus_cut_off=impacts[worst_part].gpus_cut_off,
        bisection_lower_gbps=int(proven_gbps.min()),
        bisection_upper_gbps=min(impact.bisection_upper_gbps for impact in impacts.values()),
        paths=min(impact.paths for impact in impacts.values()),
        category=parts.category,
        example_devices=tuple(fabric.names[device] for device in parts.devices(worst_part)),
        example_rows=tuple(parts.rows(worst_part).tolist()),
    )


def _likeliest_first(fabric: Fabric, parts: FailureDomains, link_colors: Ints, carried_gbps: Ints) -> list[int]:
    """Pick one of each set of parts that look alike, and order them by taking turns among three measures of harm."""
    gpus_unlinked = _gpus_unlinked(fabric, parts)
    color_sums = totals(parts.part, link_colors[parts.row], parts.count)
    # The same links hurt more where they meet at a few switches.
    lower_devices = _distinct_devices(parts, fabric.links.a)
    upper_devices = _distinct_devices(parts, fabric.links.b)
    samples = distinct_rows(color_sums, gpus_unlinked, lower_devices, upper_devices)[0]

    uplink_gbps = np.where(fabric.link_tier == SERVER, 0, fabric.links.speed_gbps)
    lost_uplink_gbps = totals(parts.part, uplink_gbps[parts.row], parts.count)
    rankings = [
        samples[np.argsort(-harm[samples], kind="stable")] for harm in (gpus_unlinked, carried_gbps, lost_uplink_gbps)
    ]
    taking_turns = np.column_stack(rankings).ravel()
    return list(dict.fromkeys(taking_turns.tolist()))


def _distinct_devices(parts: FailureDomains, device_of_link: Ints) -> Ints:
    """Count, for each part, the different devices at one end of its links."""
    if len(parts.part) == parts.count:  # Each part is one link.
        return np.ones(parts.count, np.int64)
    first = distinct_rows(parts.part, device_of_link[parts.row])[0]
    return np.bincount(parts.part[first])


def _gpus_unlinked(fabric: Fabric, parts: FailureDomains) -> Ints:
    """Count, for each part, the GPUs that lose all their links when it fails."""
    gpu_of_endpoint = gpu_numbers(fabric)
    is_server_link = fabric.link_tier == SERVER
    links_of_gpu = np.bincount(gpu_of_endpoint[fabric.links.endpoint[is_server_link]], minlength=len(gpu_of_endpoint))

    entries = is_server_link[parts.row]
    part = parts.part[entries]
    gpu = gpu_of_endpoint[fabric.links.endpoint[parts.row[entries]]]
    first, part_gpu_pair = distinct_rows(part, gpu)
    links_lost = np.bincount(part_gpu_pair, minlength=len(first))
    return totals(part[first], links_lost == links_of_gpu[gpu[first]], parts.count)


def _link_colors(fabric: Fabric) -> Ints:
    """Give equal numbers to links whose surroundings look the same, by a few rounds of color refinement."""
    links = fabric.links
    device_pair = distinct_rows(links.a, links.b)[1]
    parallel_count = np.bincount(device_pair)[device_pair]
    link_kind = distinct_rows(links.speed_gbps, parallel_count)[1]

    def colors_between(device_color: Ints) -> Ints:
        return hashed(distinct_rows(link_kind, device_color[links.a], device_color[links.b])[1])

    device_color = fabric.tier
    for _ in range(_COLOR_ROUNDS):
        end_color = np.tile(colors_between(device_color), 2)
        color_sum = totals(fabric.end_device, end_color, len(device_color))
        device_color = distinct_rows(device_color, color_sum)[1]
    return colors_between(device_color)
