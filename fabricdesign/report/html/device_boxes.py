"""Places the boxes of a topology drawing, and chooses the text that fits in each."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Mapping

from fabricdesign.enums import NetworkName
from fabricdesign.model import LEAF, SERVER, SPINE, Device, Ints, Network
from fabricdesign.model.columns import distinct_values
from fabricdesign.records import dataclass
from fabricdesign.report.html.collapsed_network import CollapsedNetwork, PlaneColumn, PodColumn
from fabricdesign.report.html.palette import MIST, NO_RAIL, PAGE_WIDTH, Paint, rail_paint
from fabricdesign.report.size import devices_text, role_noun
from fabricdesign.units import ranges_text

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
_FRAME_BELOW_LEAVES = 8
_POD_LABEL_RISE = 9
_PLANE_FRAME_ABOVE = 12
_PLANE_FRAME_BELOW = 14
_PLANE_LABEL_RISE = 6
_SHARE_OF_PITCH_BETWEEN_PLANES = 0.07
_PLANE_PADDING_PER_GAP = 0.55
_STRONG_CHARACTER_WIDTH = 7.5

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
class Frame:
    """The outline around a pod or a plane, or around several that are drawn as one."""

    x: float
    y: float
    width: float
    height: float
    css_class: str = "pod"


def pods_text(pods: list[int]) -> str:
    """Name a run of pods, numbering them from 1."""
    if len(pods) == 1:
        return f"pod {pods[0] + 1}"
    return f"pods {pods[0] + 1} to {pods[-1] + 1}"


class BoxLayout:
    """The boxes of a collapsed network, with the frames and labels of its planes and pods."""

    def __init__(self, network: Network, collapsed: CollapsedNetwork, y_of_tier: Mapping[int, int]) -> None:
        self._fabric = network.fabric
        self._planes = network.sizing.spec.planes
        self._has_planes = len(collapsed.planes) > 1
        self._device_rail = collapsed.device_rail
        self._y_of_tier = y_of_tier
        self.shows_rails = network.name == NetworkName.GPU
        self.boxes: dict[int, DeviceBox] = {}
        """Each node's box, under the node's first device, which is how bundles name it."""
        self.frames: list[Frame] = []
        self.frame_labels: list[DrawingLabel] = []

        if self._has_planes:
            self._place_planes(collapsed.planes)
            self._place_row(collapsed.shared_hosts, _LEFT_MARGIN, PAGE_WIDTH - _LEFT_MARGIN)
        else:
            self._place_plane(collapsed.planes[0], _LEFT_MARGIN, PAGE_WIDTH - _LEFT_MARGIN - _COLUMN_GAP / 2)

    def _place_planes(self, planes: list[PlaneColumn]) -> None:
        """Stand the planes side by side, each in a frame with its name above it."""
        pitch = (PAGE_WIDTH - _LEFT_MARGIN) / len(planes)
        gap = min(_COLUMN_GAP, pitch * _SHARE_OF_PITCH_BETWEEN_PLANES)
        width = pitch - gap
        top = min(self._y_of_tier.values()) - _PLANE_FRAME_ABOVE
        height = self._y_of_tier[LEAF] + BOX_HEIGHT + _PLANE_FRAME_BELOW - top
        for place, plane in enumerate(planes):
            left = _LEFT_MARGIN + place * pitch + gap / 2
            self.frames.append(Frame(x=round(left, 1), y=top, width=round(width, 1), height=height, css_class="plane"))
            middle = round(left + width / 2, 1)
            name = self._plane_name(plane, width)
            self.frame_labels.append(
                DrawingLabel(x=middle, y=top - _PLANE_LABEL_RISE, text=name, css_classes="middle strong")
            )
            padding = gap * _PLANE_PADDING_PER_GAP
            self._place_plane(plane, left + padding, width - 2 * padding)

    def _plane_name(self, plane: PlaneColumn, width: float) -> str:
        """Name a plane, or in a rail-only fabric a rail's network, as fully as the width of its frame allows."""
        if len(plane.planes) > 1:
            return f"{len(plane.planes)} more"
        stated_plane = plane.planes[0] % self._planes
        if self._fabric.total_planes <= self._planes:
            return f"plane {stated_plane + 1}"
        rails = self._rails_of_plane(plane.planes[0])
        fullest = f"rail {rails}"
        shortest = f"r{rails}"
        if self._planes > 1:
            fullest += f", plane {stated_plane + 1}"
            shortest += f" p{stated_plane + 1}"
        return fullest if _STRONG_CHARACTER_WIDTH * len(fullest) <= width else shortest

    def _rails_of_plane(self, plane: int) -> str:
        endpoints = self._fabric.endpoints
        rails = endpoints.rail[endpoints.plane == plane]
        return ranges_text([(int(rails.min()), int(rails.max()))])

    def _place_plane(self, plane: PlaneColumn, left: float, width: float) -> None:
        """Fill a stretch of the page from left to right, giving each block room in proportion to its slots."""
        self._place_row(plane.cores, left, width)
        columns = plane.columns
        blocks = [block for column in columns for block in column.blocks]
        block_gap = _BLOCK_GAP / 2 if self._has_planes else _BLOCK_GAP
        gaps = block_gap * (len(blocks) - len(columns)) + _COLUMN_GAP * (len(columns) - 1)
        slot_width = (width - gaps) / sum(block.slots for block in blocks)
        x = left
        for column in columns:
            column_left = x
            for block in column.blocks:
                block_width = block.slots * slot_width
                self._place_row(block.leaves, x, block_width)
                self._place_row(block.hosts, x, block_width)
                x += block_width + block_gap
            column_right = x - block_gap
            self._place_row(column.spines, column_left, column_right - column_left)
            if len(columns) > 1:
                self._frame(column, column_left, column_right)
            x = column_right + _COLUMN_GAP

    def _frame(self, column: PodColumn, left: float, right: float) -> None:
        top = self._y_of_tier[SPINE] - _FRAME_ABOVE
        bottom = self._y_of_tier[SERVER] + BOX_HEIGHT + _FRAME_BELOW
        label_y = bottom - _POD_LABEL_RISE
        if self._has_planes:
            # The hosts are outside, and their lines would run through a label at the bottom.
            bottom = self._y_of_tier[LEAF] + BOX_HEIGHT + _FRAME_BELOW_LEAVES
            label_y = self._y_of_tier[SPINE] - _PLANE_LABEL_RISE
        width = right - left + 2 * _FRAME_BESIDE
        self.frames.append(Frame(x=round(left - _FRAME_BESIDE, 1), y=top, width=round(width, 1), height=bottom - top))
        self.frame_labels.append(
            DrawingLabel(
                x=round((left + right) / 2, 1),
                y=label_y,
                text=pods_text(column.pods),
                css_classes="middle strong halo" if self._has_planes else "middle strong",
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
        if is_host or len(node) > 1:
            wordings = _group_wordings(len(node), first.role, rail)
        else:
            wordings = _switch_wordings(first, rail)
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
        rails = distinct_values(self._device_rail[node])
        if self.shows_rails and len(rails) == 1:
            return int(rails[0])
        return NO_RAIL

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


def _group_wordings(count: int, role: str, rail: int) -> list[_Lines]:
    """List ways to label a box of hosts or of several switches, from the fullest to the shortest."""
    return [
        (devices_text(count, role), *_rail_lines(rail)),
        (f"{count:,}", role_noun(count, role)),
        (f"\N{MULTIPLICATION SIGN}{count:,}",),
    ]


def _switch_wordings(switch: Device, rail: int) -> list[_Lines]:
    """List ways to label a single switch, from the fullest to the shortest."""
    fullest = (switch.name, *_rail_lines(rail))
    if rail != NO_RAIL:
        return [fullest, (f"r{rail}",), (str(rail),)]
    # The switch's own number is the longest in its name. A shorter one is its plane's or its pod's.
    longest_number = sorted(re.findall(r"\d+", switch.name), key=len)[-1:]
    return [fullest, tuple(longest_number) or (switch.role,), (switch.role[0].upper(),)]


def _rail_lines(rail: int) -> _Lines:
    """Give the line under a box's name, as in `rail 3`, or no line."""
    return () if rail == NO_RAIL else (f"rail {rail}",)


def _first_that_fits(wordings: list[_Lines], box_width: float) -> _Lines:
    for lines in wordings:
        longest_line = max(len(line) for line in lines)
        if _CHARACTER_WIDTH * longest_line + _TEXT_PADDING <= box_width:
            return lines
    return ()
