"""Lays a folded network out as tiers of boxes, joined by bundles of links."""

from __future__ import annotations

import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from fabricdesign.enums import NetworkName
from fabricdesign.model import CORE, LEAF, ROLES, SERVER, SPINE, Fabric, Ints, Network
from fabricdesign.report.html.collapsed_network import Bundle, Folded, fold
from fabricdesign.report.html.palette import MIST, NETWORK_NAMES, RAILS, SLATE, Paint, Swatch, rail_paint
from fabricdesign.units import counted, speed_text

_WIDTH, _GUTTER, _TOP = 1120, 172, 22
_BOX_HEIGHT, _TIER_PITCH, _HOST_PITCH = 34, 140, 104
_BLOCK_GAP, _COLUMN_GAP, _WIDEST_SLOT = 8, 22, 90
_NOUNS = {
    "leaf": ("leaf", "leaves"),
    "storage": ("storage node", "storage nodes"),
    "border": ("border router", "border routers"),
    "switch": ("switch", "switches"),
}


@dataclass(frozen=True)
class Box:
    x: float
    y: float
    width: float
    paint: Paint
    lines: tuple[str, ...]
    title: str
    devices: int
    stacked: bool


@dataclass(frozen=True)
class Strand:
    path: str
    color: str
    width: float
    opacity: float
    title: str
    links: int


@dataclass(frozen=True)
class Label:
    x: float
    y: float
    text: str
    style: str


@dataclass(frozen=True)
class Frame:
    x: float
    y: float
    width: float
    height: float


@dataclass(frozen=True)
class TopologyDrawing:
    name: str
    height: int
    frames: list[Frame]
    strands: list[Strand]
    boxes: list[Box]
    labels: list[Label]
    legend: list[Swatch]
    folds: list[str]


def topology(network: Network) -> TopologyDrawing:
    fabric, folded = network.fabric, fold(network.fabric)
    top = int(fabric.tier.max())
    y = {tier: _TOP + (top - tier) * _TIER_PITCH for tier in range(LEAF, top + 1)}
    y[SERVER] = y[LEAF] + _HOST_PITCH
    sheet = _Sheet(network, folded, y)
    sheet.place_columns()
    sheet.place_row(folded.cores, _GUTTER, _WIDTH - _GUTTER - _COLUMN_GAP / 2)
    return TopologyDrawing(
        NETWORK_NAMES[network.name],
        y[SERVER] + _BOX_HEIGHT + (36 if sheet.frames else 10),
        sheet.frames,
        list(_strands(fabric, folded.bundles, sheet.boxes, sheet.railed)),
        list(sheet.boxes.values()),
        [*sheet.labels, *_tier_labels(fabric, y)],
        _legend(fabric, folded) if sheet.railed else [],
        list(_folds(fabric, folded)),
    )


def _devices_text(count: int, role: str) -> str:
    return counted(count, *_NOUNS.get(role, (role,)))


def _pods_text(pods: list[int]) -> str:
    return f"pod {pods[0] + 1}" if len(pods) == 1 else f"pods {pods[0] + 1} to {pods[-1] + 1}"


class _Sheet:
    """Boxes are kept by their first device, as bundles name them."""

    def __init__(self, network: Network, folded: Folded, y: dict[int, int]) -> None:
        self.fabric, self.folded, self.y = network.fabric, folded, y
        self.planes, self.railed = network.sizing.spec.planes, network.name == NetworkName.GPU
        self.boxes: dict[int, Box] = {}
        self.labels: list[Label] = []
        self.frames: list[Frame] = []

    def place_columns(self) -> None:
        columns = self.folded.columns
        blocks = [block for column in columns for block in column.blocks]
        gaps = _BLOCK_GAP * (len(blocks) - len(columns)) + _COLUMN_GAP * (len(columns) - 0.5)
        slot = (_WIDTH - _GUTTER - gaps) / sum(block.slots for block in blocks)
        x = float(_GUTTER)
        for column in columns:
            left = x
            for block in column.blocks:
                self.place_row(block.leaves, x, block.slots * slot)
                self.place_row(block.hosts, x, block.slots * slot)
                x += block.slots * slot + _BLOCK_GAP
            x -= _BLOCK_GAP
            self.place_row(column.spines, left, x - left)
            if len(columns) > 1:
                top, bottom = self.y[SPINE] - 18, self.y[SERVER] + _BOX_HEIGHT + 30
                self.frames.append(Frame(round(left - 7, 1), top, round(x - left + 14, 1), bottom - top))
                self.labels.append(
                    Label(round((left + x) / 2, 1), bottom - 9, _pods_text(column.pods), "middle strong")
                )
            x += _COLUMN_GAP

    def place_row(self, nodes: list[Ints], left: float, span: float) -> None:
        if not nodes:
            return
        pitch, tier = span / len(nodes), int(self.fabric.tier[nodes[0][0]])
        width = max(pitch - 5, pitch * 0.8)
        width = width if tier == SERVER else min(width, _WIDEST_SLOT * (1 if len(nodes[0]) == 1 else 1.5))
        for place, node in enumerate(nodes):
            self.boxes[int(node[0])] = self._box(node, left + (place + 0.5) * pitch - width / 2, width)

    def _plane(self, node: Ints) -> int:
        planes = np.unique(self.fabric.plane[node] % self.planes)
        return int(planes[0]) if len(planes) == 1 else -1

    def _box(self, node: Ints, x: float, width: float) -> Box:
        first, count, rails = self.fabric.devices[node[0]], len(node), np.unique(self.folded.rail[node])
        rail = int(rails[0]) if self.railed and len(rails) == 1 else -1
        paint = MIST if first.tier == SERVER else rail_paint(rail)
        words = _devices_text(count, first.role)
        names = f"{self.fabric.names[node.min()]} … {self.fabric.names[node.max()]}"
        title = f"{words}: {names}" if count > 1 else f"{first.name} ({first.model.id})"
        number = self._plane(node) + 1 if self.planes > 1 and first.tier != SERVER else 0
        plane, full_plane = ([f"p{number}"], [f"plane {number}"]) if number else ([], [])
        options: list[tuple[str, ...]]
        if count > 1 or first.tier == SERVER:
            amount, _, noun = words.partition(" ")
            within = [" ".join([f"rail {rail}", *plane])] if rail >= 0 else full_plane
            options = [(words, *within), (amount, noun), (f"\N{MULTIPLICATION SIGN}{amount}", *plane)]
        elif rail >= 0:
            options = [(first.name, " ".join([f"rail {rail}", *plane])), (f"r{rail}", *plane), (str(rail),)]
        else:
            # Its number is its name's longest: a shorter one is a plane's or a pod's.
            digits = sorted(re.findall(r"\d+", first.name), key=len)[-1:]
            options = [(first.name, *full_plane), (*digits, *plane) or (first.role,), (first.role[0].upper(), *plane)]
        lines = next((lines for lines in options if 6.3 * max(map(len, lines)) + 3 <= width), ())
        stacked = count > 1 and first.tier != SERVER
        return Box(round(x, 1), self.y[first.tier], round(width, 1), paint, lines, title, count, stacked)


def _strands(fabric: Fabric, bundles: list[Bundle], boxes: dict[int, Box], railed: bool) -> Iterator[Strand]:
    """A host's bundles leave it side by side, under their leaves; those between switches run from middle to middle."""
    beside: dict[tuple[int, int], list[Bundle]] = defaultdict(list)
    for bundle in bundles:
        beside[bundle.lower, bundle.upper].append(bundle)
    in_tier = Counter(int(fabric.tier[bundle.lower]) for bundle in bundles)
    fewest = {tier: min(b.links for b in bundles if fabric.tier[b.lower] == tier) for tier in in_tier}
    for bundle in bundles:
        lower, upper, tier = boxes[bundle.lower], boxes[bundle.upper], int(fabric.tier[bundle.lower])
        peers = beside[bundle.lower, bundle.upper]
        step = min(8, 0.85 * min(lower.width, upper.width) / len(peers))
        offset = (peers.index(bundle) - (len(peers) - 1) / 2) * step
        x1, x2 = lower.x + lower.width / 2 + offset, upper.x + upper.width / 2 + offset
        if tier == SERVER and lower.x + 3 <= x2 - offset <= lower.x + lower.width - 3:
            x1 = min(max(x2, lower.x + 2), lower.x + lower.width - 2)
        crowded = in_tier[tier] > 200
        thinnest = 3 if tier == SERVER else 0.7 if crowded else 1.3
        width = min(thinnest + 0.4 * math.log2(bundle.links / fewest[tier]), 0.75 * step)
        each = speed_text(bundle.gbps // bundle.links)
        yield Strand(
            f"M{x1:.1f} {lower.y:g}L{x2:.1f} {upper.y + _BOX_HEIGHT:g}",
            rail_paint(bundle.rail).fill if railed else SLATE.fill,
            round(width, 1),
            1 if tier == SERVER else 0.45 if crowded else 0.6,
            f"{bundle.links:,} x {each}" + f", rail {bundle.rail}" * (railed and bundle.rail >= 0),
            bundle.links,
        )


def _tier_labels(fabric: Fabric, y: dict[int, int]) -> Iterator[Label]:
    for tier, top in y.items():
        devices = [device for device in fabric.devices if device.tier == tier]
        roles, models = {device.role for device in devices}, {device.model.id for device in devices}
        yield Label(0, top + 14, _devices_text(len(devices), min(roles) if len(roles) == 1 else "host"), "strong")
        if len(models) == 1:
            model = min(models)
            yield Label(0, top + 29, model if len(model) <= 26 else f"{model[:25]}…", "")
    for lower, upper in pairwise(sorted(y)):
        rows = fabric.link_tier == lower
        if not rows.any():
            continue
        middle = (y[lower] + y[upper] + _BOX_HEIGHT) // 2
        speeds = "/".join(map(speed_text, np.unique(fabric.links.speed_gbps[rows]).tolist()))
        yield Label(0, middle - 2, f"{counted(int(rows.sum()), 'link')} of {speeds}", "links")
        if lower != SERVER:
            parallel = np.unique(fabric.links.a[rows] * len(fabric.devices) + fabric.links.b[rows], return_counts=True)[
                1
            ]
            each = f"{parallel.min()}" + f" to {parallel.max()}" * bool(np.ptp(parallel))
            yield Label(0, middle + 13, f"{each} per linked pair", "links")


def _legend(fabric: Fabric, folded: Folded) -> list[Swatch]:
    rails = [range(first, fabric.rails, len(RAILS)) for first in range(min(fabric.rails, len(RAILS)))]
    swatches = [Swatch(f"rail {', '.join(map(str, same))}", rail_paint(same[0]).fill) for same in rails]
    mixed = any(folded.rail[bundle.upper] < 0 or bundle.rail < 0 for bundle in folded.bundles)
    return swatches + [Swatch("several rails", SLATE.fill)] * mixed


def _folds(fabric: Fabric, folded: Folded) -> Iterator[str]:
    first, *others = folded.columns
    if others:
        yield f"{_pods_text([pod for column in others for pod in column.pods])}, to a box for each tier"
    if first.blocks[-1].folded:
        hidden = sum(map(len, first.blocks[-1].leaves))
        whole = _devices_text(sum(len(node) for block in first.blocks for node in block.leaves), "leaf")
        yield f"{hidden:,} of the {whole}" + f" of {_pods_text(first.pods)}" * bool(others)
    for tier, nodes in (SPINE, first.spines), (CORE, folded.cores):
        if (count := sum(map(len, nodes))) > len(nodes):
            where = f" of {_pods_text(first.pods)}" * (bool(others) and tier == SPINE)
            yield f"the {_devices_text(count, ROLES[tier])}{where}, to {counted(len(nodes), 'box', 'boxes')}"
