"""Places the boxes of a topology drawing, and chooses the text that fits in each."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from fabricdesign.enums import NetworkName
from fabricdesign.model import SERVER, SPINE, Device, Ints, Network
from fabricdesign.report.html.collapsed_network import CollapsedNetwork, PodColumn
from fabricdesign.report.html.palette import MIST, NO_RAIL, PAGE_WIDTH, Paint, rail_paint
from fabricdesign.report.size import devices_text, role_noun

BOX_HEIGHT = 34
_LEFT_MARGIN = 172
"""The room for the tiers' labels."""
_BLOCK_GAP = 8
_COLUMN_GAP = 22
_BOX_GAP = 5
_LEAST_BOX_SHARE_OF_PITCH = 0.8
_WIDEST_SWITCH_BOX = 90
_WIDEST_STACK_OF_SWITCHES = 135.0
_CHARACTER_WIDTH = 6.3
_TEXT_PADDING = 3
_FRAME_ABOVE = 18
_FRAME_BELOW = 30
_FRAME_BESIDE = 7
_POD_LABEL_RISE = 9

_Lines = tuple[str, ...]


@dataclass(frozen=True, kw_only=True)
class DeviceBox:
    """The box for one node: a device, or several drawn as one."""

    x: float
    y: float
    width: float
    paint: Paint
    lines: _Lines
    title: str
    devices: int
    is_stack: bool
    """Whether it stands for several switches, and so is drawn with a second box behind it."""


@dataclass(frozen=True, kw_only=True)
class DrawingLabel:
    """Text outside any box."""

    x: float
    y: float
    text: str
    css_classes: str = ""


@dataclass(frozen=True, kw_only=True)
class PodFrame:
    """The outline around a pod, or around several that are drawn as one."""

    x: float
    y: float
    width: float
    height: float


def pods_text(pods: list[int]) -> str:
    """Name a run of pods, numbering them from 1."""
    if len(pods) == 1:
        return f"pod {pods[0] + 1}"
    return f"pods {pods[0] + 1} to {pods[-1] + 1}"


class BoxLayout:
    """The boxes of a collapsed network, with the frames and labels of its pods."""

    def __init__(self, network: Network, collapsed: CollapsedNetwork, y_of_tier: Mapping[int, int]) -> None:
        self._fabric = network.fabric
        self._planes = network.sizing.spec.planes
        self._device_rail = collapsed.device_rail
        self._y_of_tier = y_of_tier
        self.shows_rails = network.name == NetworkName.GPU
        self.boxes: dict[int, DeviceBox] = {}
        """Each node's box, under the node's first device, which is how bundles name it."""
        self.frames: list[PodFrame] = []
        self.pod_labels: list[DrawingLabel] = []

        self._place_columns(collapsed.columns)
        self._place_row(collapsed.cores, _LEFT_MARGIN, PAGE_WIDTH - _LEFT_MARGIN - _COLUMN_GAP / 2)

    def _place_columns(self, columns: list[PodColumn]) -> None:
        """Fill the page's width from left to right, giving each block room in proportion to its slots."""
        blocks = [block for column in columns for block in column.blocks]
        # Half a gap follows the last column.
        gaps = _BLOCK_GAP * (len(blocks) - len(columns)) + _COLUMN_GAP * (len(columns) - 0.5)
        slot_width = (PAGE_WIDTH - _LEFT_MARGIN - gaps) / sum(block.slots for block in blocks)
        x = float(_LEFT_MARGIN)
        for column in columns:
            column_left = x
            for block in column.blocks:
                block_width = block.slots * slot_width
                self._place_row(block.leaves, x, block_width)
                self._place_row(block.hosts, x, block_width)
                x += block_width + _BLOCK_GAP
            column_right = x - _BLOCK_GAP
            self._place_row(column.spines, column_left, column_right - column_left)
            if len(columns) > 1:
                self._frame(column, column_left, column_right)
            x = column_right + _COLUMN_GAP

    def _frame(self, column: PodColumn, left: float, right: float) -> None:
        top = self._y_of_tier[SPINE] - _FRAME_ABOVE
        bottom = self._y_of_tier[SERVER] + BOX_HEIGHT + _FRAME_BELOW
        width = right - left + 2 * _FRAME_BESIDE
        self.frames.append(
            PodFrame(x=round(left - _FRAME_BESIDE, 1), y=top, width=round(width, 1), height=bottom - top)
        )
        self.pod_labels.append(
            DrawingLabel(
                x=round((left + right) / 2, 1),
                y=bottom - _POD_LABEL_RISE,
                text=pods_text(column.pods),
                css_classes="middle strong",
            )
        )

    def _place_row(self, nodes: list[Ints], left: float, row_width: float) -> None:
        """Spread the nodes of one tier evenly over a stretch of the page."""
        if not nodes:
            return
        pitch = row_width / len(nodes)
        width = max(pitch - _BOX_GAP, pitch * _LEAST_BOX_SHARE_OF_PITCH)
        first_node = nodes[0]
        if self._fabric.tier[first_node[0]] != SERVER:
            widest = _WIDEST_SWITCH_BOX if len(first_node) == 1 else _WIDEST_STACK_OF_SWITCHES
            width = min(width, widest)
        for place, node in enumerate(nodes):
            middle = left + (place + 0.5) * pitch
            self.boxes[int(node[0])] = self._box(node, middle - width / 2, width)

    def _box(self, node: Ints, x: float, width: float) -> DeviceBox:
        first = self._fabric.devices[node[0]]
        is_host = first.tier == SERVER
        rail = self._rail(node)
        plane_number = None if is_host else self._plane_number(node)
        if is_host or len(node) > 1:
            wordings = _group_wordings(len(node), first.role, rail, plane_number)
        else:
            wordings = _switch_wordings(first, rail, plane_number)
        return DeviceBox(
            x=round(x, 1),
            y=self._y_of_tier[first.tier],
            width=round(width, 1),
            paint=MIST if is_host else rail_paint(rail),
            lines=_first_that_fits(wordings, width),
            title=self._title(node),
            devices=len(node),
            is_stack=len(node) > 1 and not is_host,
        )

    def _rail(self, node: Ints) -> int:
        """Find the rail that all of a node's devices carry, or return `NO_RAIL`."""
        rails = np.unique(self._device_rail[node])
        if self.shows_rails and len(rails) == 1:
            return int(rails[0])
        return NO_RAIL

    def _plane_number(self, node: Ints) -> int | None:
        """Find the plane, from 1, that all of a node's switches are in, if the fabric has several."""
        planes = np.unique(self._fabric.plane[node] % self._planes)
        if self._planes > 1 and len(planes) == 1:
            return int(planes[0]) + 1
        return None

    def _title(self, node: Ints) -> str:
        """Write the tooltip, which has room for full names."""
        first = self._fabric.devices[node[0]]
        if len(node) == 1:
            return f"{first.name} ({first.model.id})"
        names = self._fabric.names
        title = f"{devices_text(len(node), first.role)}: {names[node.min()]} … {names[node.max()]}"
        models = Counter(self._fabric.devices[device].model.id for device in node.tolist())
        if len(models) > 1:
            title += f" ({', '.join(f'{count:,} x {model}' for model, count in models.items())})"
        return title


def _group_wordings(count: int, role: str, rail: int, plane_number: int | None) -> list[_Lines]:
    """List ways to label a box of hosts or of several switches, from the fullest to the shortest."""
    return [
        (devices_text(count, role), *_rail_or_plane_lines(rail, plane_number)),
        (f"{count:,}", role_noun(count, role)),
        (f"\N{MULTIPLICATION SIGN}{count:,}", *_short_plane_lines(plane_number)),
    ]


def _switch_wordings(switch: Device, rail: int, plane_number: int | None) -> list[_Lines]:
    """List ways to label a single switch, from the fullest to the shortest."""
    fullest = (switch.name, *_rail_or_plane_lines(rail, plane_number))
    plane = _short_plane_lines(plane_number)
    if rail != NO_RAIL:
        return [fullest, (f"r{rail}", *plane), (str(rail),)]
    # The switch's own number is the longest in its name. A shorter one is its plane's or its pod's.
    longest_number = sorted(re.findall(r"\d+", switch.name), key=len)[-1:]
    by_number = (*longest_number, *plane) or (switch.role,)
    by_initial = (switch.role[0].upper(), *plane)
    return [fullest, by_number, by_initial]


def _rail_or_plane_lines(rail: int, plane_number: int | None) -> _Lines:
    """Give the line under a box's name, as in `rail 3 p1` or `plane 1`, or no line."""
    if rail != NO_RAIL:
        return (" ".join([f"rail {rail}", *_short_plane_lines(plane_number)]),)
    if plane_number:
        return (f"plane {plane_number}",)
    return ()


def _short_plane_lines(plane_number: int | None) -> _Lines:
    return (f"p{plane_number}",) if plane_number else ()


def _first_that_fits(wordings: list[_Lines], box_width: float) -> _Lines:
    for lines in wordings:
        longest_line = max(len(line) for line in lines)
        if _CHARACTER_WIDTH * longest_line + _TEXT_PADDING <= box_width:
            return lines
    return ()
