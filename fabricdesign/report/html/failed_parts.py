"""Finds what `--fail` took out, among the boxes, lines and racks that the intact design is drawn with."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence

import numpy as np

from fabricdesign.model import Bools, Design, Fabric, Ints
from fabricdesign.records import dataclass
from fabricdesign.report.html.topology import TopologyDrawing
from fabricdesign.units import counted


@dataclass(frozen=True, eq=False, kw_only=True)
class FailedInNetwork:
    """What has failed in one network."""

    is_link_failed: Bools
    """It has an entry for each link of the intact network."""
    links_by_line: list[int]
    devices_by_box: list[int]
    summary: str
    """The devices and links, counted. It is empty where none has failed."""


@dataclass(frozen=True, kw_only=True)
class FailedParts:
    """What has failed in a design."""

    networks: list[FailedInNetwork]
    racks: dict[str, str]
    """The racks with a failed device, by name. One is `failed` if all its devices are, and otherwise `degraded`."""


def failed_parts(design: Design, drawings: Sequence[TopologyDrawing]) -> FailedParts:
    intact = design.intact or design
    networks = [
        _failed_in_network(network.fabric, design.networks[name].fabric, design.down_devices, drawing)
        for (name, network), drawing in zip(intact.networks.items(), drawings, strict=True)
    ]
    return FailedParts(networks=networks, racks=_racks_with_failures(design))


def _failed_in_network(
    intact: Fabric, damaged: Fabric, down_devices: frozenset[str], drawing: TopologyDrawing
) -> FailedInNetwork:
    is_link_failed = np.zeros(len(intact.links), bool)
    if len(damaged.links) < len(intact.links):
        is_link_failed = ~np.isin(_link_numbers(intact), _link_numbers(damaged))
    devices = [intact.index(name) for name in down_devices if name in intact]
    links = int(is_link_failed.sum())
    counts = [counted(count, noun) for count, noun in ((len(devices), "device"), (links, "link")) if count]
    return FailedInNetwork(
        is_link_failed=is_link_failed,
        links_by_line=np.bincount(drawing.line_of_link[is_link_failed], minlength=len(drawing.lines)).tolist(),
        devices_by_box=np.bincount(drawing.box_of_device[devices], minlength=len(drawing.boxes)).tolist(),
        summary=" and ".join(counts),
    )


def _link_numbers(fabric: Fabric) -> Ints:
    """Number each link by the port at its lower end, which stays the same when other links fail."""
    return fabric.links.a * len(fabric.ports) + fabric.links.a_port


def _racks_with_failures(design: Design) -> dict[str, str]:
    floor = design.floor
    failed_by_rack = Counter(floor.places[name][0] for name in design.down_devices)
    if not failed_by_rack:
        return {}
    all_by_rack = Counter(rack for rack, _ in floor.places.values())
    return {
        floor.racks[rack].name: "failed" if failed == all_by_rack[rack] else "degraded"
        for rack, failed in sorted(failed_by_rack.items())
    }
