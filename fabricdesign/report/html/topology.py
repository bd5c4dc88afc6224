"""Draws a collapsed network as tiers of boxes, joined by a line for each bundle of links."""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import pairwise

import numpy as np

from fabricdesign.model import CORE, LEAF, ROLES, SERVER, SPINE, Bools, Fabric, Ints, Network
from fabricdesign.model.columns import distinct_values
from fabricdesign.records import dataclass
from fabricdesign.report.html.collapsed_network import CollapsedNetwork, LinkBundle, PlaneColumn, collapse
from fabricdesign.report.html.device_boxes import BOX_HEIGHT, BoxLayout, DeviceBox, DrawingLabel, Frame, pods_text
from fabricdesign.report.html.palette import NETWORK_NAMES, NO_RAIL, RAILS, SLATE, Swatch, rail_paint
from fabricdesign.report.size import devices_text
from fabricdesign.units import counted, speed_text

_TOP_MARGIN = 22
_TOP_MARGIN_WITH_PLANES = 34
_BOTTOM_MARGIN = 10
_BOTTOM_MARGIN_WITH_FRAMES = 36
_SWITCH_TIER_PITCH = 140
_HOST_TIER_PITCH = 104
_FIRST_LABEL_BASELINE = 14
_LABEL_LINE_HEIGHT = 15
_LONGEST_MODEL_NAME = 26

_MOST_LINE_SPACING = 8
_SHARE_OF_BOX_FOR_LINES = 0.85
_MOST_WIDTH_SHARE_OF_SPACING = 0.75
_WIDTH_PER_DOUBLING = 0.4
_MOST_LINES_IN_AN_UNCROWDED_TIER = 200
_LEAST_OVERLAP_FOR_A_VERTICAL = 3
_LINE_INSET = 2


@dataclass(frozen=True, kw_only=True)
class _LineStyle:
    """How the thinnest lines of a tier are drawn."""

    width: float
    opacity: float


_HOST_LINES = _LineStyle(width=3, opacity=1)
_SWITCH_LINES = _LineStyle(width=1.3, opacity=0.6)
_CROWDED_SWITCH_LINES = _LineStyle(width=0.7, opacity=0.45)


@dataclass(frozen=True, kw_only=True)
class BundleLine:
    """The line for one bundle of links."""

    path: str
    """Its course, as SVG path data."""
    color: str
    width: float
    opacity: float
    title: str
    links: int


@dataclass(frozen=True, eq=False, kw_only=True)
class TopologyDrawing:
    """What the section on one network's topology shows."""

    name: str
    height: int
    frames: list[Frame]
    lines: list[BundleLine]
    boxes: list[DeviceBox]
    labels: list[DrawingLabel]
    legend: list[Swatch]
    has_planes: bool
    collapsed_parts: list[str]
    """Phrases for the caption, which say what is not drawn switch by switch."""
    box_of_device: Ints
    """For each device, its index in `boxes`."""
    line_of_link: Ints
    """For each link, its index in `lines`."""


def topology_drawing(network: Network) -> TopologyDrawing:
    fabric = network.fabric
    collapsed = collapse(fabric)
    has_planes = len(collapsed.planes) > 1
    y_of_tier = _y_of_tier(int(fabric.tier.max()), _TOP_MARGIN_WITH_PLANES if has_planes else _TOP_MARGIN)
    layout = BoxLayout(network, collapsed, y_of_tier)
    bottom_margin = _BOTTOM_MARGIN_WITH_FRAMES if layout.frames and not has_planes else _BOTTOM_MARGIN
    box_of_first_device = np.zeros(len(fabric.devices), np.int64)
    box_of_first_device[list(layout.boxes)] = np.arange(len(layout.boxes))
    return TopologyDrawing(
        name=NETWORK_NAMES[network.name],
        height=y_of_tier[SERVER] + BOX_HEIGHT + bottom_margin,
        frames=layout.frames,
        lines=list(_bundle_lines(fabric, collapsed.bundles, layout)),
        boxes=list(layout.boxes.values()),
        labels=[*layout.frame_labels, *_device_labels(fabric, y_of_tier), *_link_labels(fabric, y_of_tier)],
        legend=_rail_legend(fabric, collapsed) if layout.shows_rails else [],
        has_planes=has_planes,
        collapsed_parts=list(_collapsed_parts(collapsed)),
        box_of_device=box_of_first_device[collapsed.first_of_node],
        line_of_link=collapsed.bundle_of_link,
    )


def _y_of_tier(top_tier: int, top_margin: int) -> dict[int, int]:
    """Give the top edge of each tier's boxes, with the highest tier at the top of the drawing."""
    y_of_tier = {tier: top_margin + (top_tier - tier) * _SWITCH_TIER_PITCH for tier in range(LEAF, top_tier + 1)}
    y_of_tier[SERVER] = y_of_tier[LEAF] + _HOST_TIER_PITCH
    return y_of_tier


def _bundle_lines(fabric: Fabric, bundles: Sequence[LinkBundle], layout: BoxLayout) -> Iterator[BundleLine]:
    """Draw each bundle, thicker where it has more links than the smallest of its tier."""
    by_boxes: dict[tuple[int, int], list[LinkBundle]] = defaultdict(list)
    by_tier: dict[int, list[LinkBundle]] = defaultdict(list)
    for bundle in bundles:
        by_boxes[bundle.lower, bundle.upper].append(bundle)
        by_tier[int(fabric.tier[bundle.lower])].append(bundle)
    fewest_links = {tier: min(bundle.links for bundle in in_tier) for tier, in_tier in by_tier.items()}

    for bundle in bundles:
        tier = int(fabric.tier[bundle.lower])
        lower = layout.boxes[bundle.lower]
        upper = layout.boxes[bundle.upper]
        # Bundles between the same two boxes run side by side, centered on the boxes.
        parallel = by_boxes[bundle.lower, bundle.upper]
        spacing = min(_MOST_LINE_SPACING, _SHARE_OF_BOX_FOR_LINES * min(lower.width, upper.width) / len(parallel))
        offset = (parallel.index(bundle) - (len(parallel) - 1) / 2) * spacing

        style = _line_style(tier, len(by_tier[tier]))
        width = style.width + _WIDTH_PER_DOUBLING * math.log2(bundle.links / fewest_links[tier])
        rail = bundle.rail if layout.shows_rails else NO_RAIL
        if bundle.has_one_speed:
            title = f"{bundle.links:,} x {speed_text(bundle.total_gbps // bundle.links)}"
        else:
            title = f"{bundle.links:,} links of several speeds, {bundle.total_gbps:,} Gb/s in all"
        if rail != NO_RAIL:
            title += f", rail {rail}"
        yield BundleLine(
            path=_line_path(lower, upper, offset, from_host=tier == SERVER),
            color=rail_paint(rail).fill,
            width=round(min(width, _MOST_WIDTH_SHARE_OF_SPACING * spacing), 1),
            opacity=style.opacity,
            title=title,
            links=bundle.links,
        )


def _line_style(lower_tier: int, lines_in_tier: int) -> _LineStyle:
    if lower_tier == SERVER:
        return _HOST_LINES
    if lines_in_tier > _MOST_LINES_IN_AN_UNCROWDED_TIER:
        return _CROWDED_SWITCH_LINES
    return _SWITCH_LINES


def _line_path(lower: DeviceBox, upper: DeviceBox, offset: float, *, from_host: bool) -> str:
    """Run a line from the middle of one box to the middle of the other, or straight up from hosts under their leaf."""
    lower_x = lower.x + lower.width / 2 + offset
    upper_x = upper.x + upper.width / 2 + offset
    left = lower.x
    right = lower.x + lower.width
    upper_middle = upper_x - offset
    if from_host and left + _LEAST_OVERLAP_FOR_A_VERTICAL <= upper_middle <= right - _LEAST_OVERLAP_FOR_A_VERTICAL:
        lower_x = min(max(upper_x, left + _LINE_INSET), right - _LINE_INSET)
    return f"M{lower_x:.1f} {lower.y:g}L{upper_x:.1f} {upper.y + BOX_HEIGHT:g}"


def _device_labels(fabric: Fabric, y_of_tier: Mapping[int, int]) -> Iterator[DrawingLabel]:
    """Count each tier's devices in the left margin, and name their model or count their models."""
    for tier, top in y_of_tier.items():
        devices = [device for device in fabric.devices if device.tier == tier]
        roles = {device.role for device in devices}
        role = devices[0].role if len(roles) == 1 else "host"
        baseline = top + _FIRST_LABEL_BASELINE
        yield DrawingLabel(x=0, y=baseline, text=devices_text(len(devices), role), css_classes="strong")

        models = {device.model.id for device in devices}
        if len(models) == 1:
            model = devices[0].model.id
            if len(model) > _LONGEST_MODEL_NAME:
                model = model[: _LONGEST_MODEL_NAME - 1] + "…"
            yield DrawingLabel(x=0, y=baseline + _LABEL_LINE_HEIGHT, text=model)
        elif len(roles) == 1:
            yield DrawingLabel(x=0, y=baseline + _LABEL_LINE_HEIGHT, text=f"{len(models)} models")


def _link_labels(fabric: Fabric, y_of_tier: Mapping[int, int]) -> Iterator[DrawingLabel]:
    """Count the links between each two tiers in the left margin, halfway between them."""
    for lower, upper in pairwise(sorted(y_of_tier)):
        in_tier = fabric.link_tier == lower
        if not in_tier.any():
            continue
        middle = (y_of_tier[lower] + y_of_tier[upper] + BOX_HEIGHT) // 2
        baseline = middle - 2
        speeds = "/".join(speed_text(int(gbps)) for gbps in distinct_values(fabric.links.speed_gbps[in_tier]))
        text = f"{counted(int(in_tier.sum()), 'link')} of {speeds}"
        yield DrawingLabel(x=0, y=baseline, text=text, css_classes="links")
        if lower != SERVER:
            text = _parallel_links_text(fabric, in_tier)
            yield DrawingLabel(x=0, y=baseline + _LABEL_LINE_HEIGHT, text=text, css_classes="links")


def _parallel_links_text(fabric: Fabric, links: Bools) -> str:
    """Say how many of these links join each pair of switches that has any."""
    pair_of_link = fabric.links.a[links] * len(fabric.devices) + fabric.links.b[links]
    _, links_per_pair = np.unique(pair_of_link, return_counts=True)
    fewest = links_per_pair.min()
    most = links_per_pair.max()
    if fewest == most:
        return f"{fewest} per linked pair"
    return f"{fewest} to {most} per linked pair"


def _rail_legend(fabric: Fabric, collapsed: CollapsedNetwork) -> list[Swatch]:
    legend = []
    for first_rail in range(min(fabric.rails, len(RAILS))):
        rails_of_this_color = ", ".join(str(rail) for rail in range(first_rail, fabric.rails, len(RAILS)))
        legend.append(Swatch(f"rail {rails_of_this_color}", rail_paint(first_rail).fill))
    if any(NO_RAIL in (bundle.rail, collapsed.device_rail[bundle.upper]) for bundle in collapsed.bundles):
        legend.append(Swatch("several rails", SLATE.fill))
    return legend


def _collapsed_parts(collapsed: CollapsedNetwork) -> Iterator[str]:
    """Say what shares boxes. Where there are several planes, the first is described."""
    in_first_plane = "; ".join(_collapsed_parts_of_plane(collapsed.planes[0]))
    if in_first_plane:
        yield f"in the first frame, {in_first_plane}" if len(collapsed.planes) > 1 else in_first_plane
    last_planes = collapsed.planes[-1].planes
    if len(last_planes) > 1:
        yield f"the last {len(last_planes)} networks, to a box for each tier"


def _collapsed_parts_of_plane(plane: PlaneColumn) -> Iterator[str]:
    """Say which pods, leaves, spines and cores share boxes."""
    first, *others = plane.columns
    of_first_pod = f" of {pods_text(first.pods)}" if others or len(first.pods) > 1 else ""
    if others:
        other_pods = [pod for column in others for pod in column.pods]
        yield f"{pods_text(other_pods)}, to a box for each tier"

    last_block = first.blocks[-1]
    if last_block.is_collapsed and any(len(node) > 1 for node in last_block.leaves):
        collapsed_leaves = sum(len(node) for node in last_block.leaves)
        all_leaves = sum(len(node) for block in first.blocks for node in block.leaves)
        share = f"{collapsed_leaves:,} of " if collapsed_leaves < all_leaves else ""
        yield f"{share}the {devices_text(all_leaves, 'leaf')}{of_first_pod}"

    for tier, nodes, where in ((SPINE, first.spines, of_first_pod), (CORE, plane.cores, "")):
        switches = sum(len(node) for node in nodes)
        if switches > len(nodes):
            yield f"the {devices_text(switches, ROLES[tier])}{where}, to {counted(len(nodes), 'box', 'boxes')}"
