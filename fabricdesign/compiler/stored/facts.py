"""The contents of design.json: all that a stored design needs beside its manifest and its tables.

Devices and racks are listed by name, so that rows of the tables can be moved, added and deleted. The plain records
are typed dicts, which cost a build nothing to define.
"""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any, NotRequired

import numpy as np
from pydantic_core import to_json
from typing_extensions import TypedDict  # Before Python 3.12, pydantic validates no other.

from fabricdesign.catalog import Part, PortMode
from fabricdesign.catalog.catalog import KINDS
from fabricdesign.enums import NetworkName
from fabricdesign.intent.steering import Steering
from fabricdesign.model import SERVER, Design, Fabric, Growth, MediaChoice, Network, Shape, Sizing, TenantVrf
from fabricdesign.model.columns import distinct_rows
from fabricdesign.model.outside_links import KeptLink
from fabricdesign.model.panels import TrunkRun
from fabricdesign.model.phases import PhaseBill

PartsByKind = dict[str, list[dict[str, Any]]]
"""Parts as a catalog file lists them."""
Faceplate = dict[str, list[int]]
"""The cages of a switch that are in use, by the `mode_text` of the mode that they run in."""
_EMPTY_CAGE = -1


class SwitchFacts(TypedDict):
    """What devices.csv does not say of a switch."""

    position: int
    plane: int
    nos: str
    """devices.csv names the OS only where the switch has a config."""
    faceplate: int
    """An index into its network's `faceplates`."""
    max_paths: int


class SizingFacts(TypedDict):
    """A sizing that follows the formulas."""

    servers: int
    shape: Shape


class NetworkFacts(TypedDict):
    """What a network's tables do not hold."""

    sizing: SizingFacts | None
    """It is None for a fabric that no formula gave."""
    full_sizing: SizingFacts | None
    """The sizing for `grow_to`."""
    switches: dict[str, SwitchFacts]
    faceplates: list[Faceplate]
    summaries: dict[str, tuple[str, ...]]
    tenants: tuple[TenantVrf, ...]
    loopback_overlay: bool


class RackFacts(TypedDict):
    """A rack's coordinates, which hold as long as racks.csv has it in this hall, row and column."""

    hall: int
    row: int
    column: int
    x_m: float
    y_m: float


class FloorFacts(TypedDict):
    """What decides the length of a route."""

    racks_per_row: int
    tray_height_m: float
    least_slack_m: float
    slack_share: float
    racks: dict[str, RackFacts]


class CatalogFacts(TypedDict):
    """The parts as they were known when the bundle was built."""

    used: PartsByKind
    """The parts that the design is made of, generic ones included."""
    offered: PartsByKind
    """The catalog that the intent was resolved against, since its defaults and port modes follow from all of it."""
    defaults: dict[str, Any]


class DesignFacts(TypedDict):
    """The whole of design.json. A bundle of format 1 has none, and gives what it can."""

    gpus: int | None
    networks: dict[NetworkName, NetworkFacts]
    floor: FloorFacts | None
    media: MediaChoice | None
    growth: Growth | None
    phases: NotRequired[tuple[PhaseBill, ...]]
    """It is there only with a baseline or `grow_to`, and not in the bundles of earlier releases."""
    baseline_racks: NotRequired[tuple[str, ...]]
    """It is there only with a baseline and `site.racks`."""
    trunks: NotRequired[tuple[TrunkRun, ...]]
    """It is there only with structured cabling, and not in the bundles of earlier releases."""
    steering: NotRequired[Steering]
    """It is there only where `requirements.min_after_failure` could steer the design."""
    outside_links: NotRequired[tuple[KeptLink, ...]]
    """It is there only with a management network, and not in the bundles of earlier releases."""
    catalog: CatalogFacts | None


def facts_json(design: Design) -> bytes:
    """Write a design's design.json."""
    facts = DesignFacts(
        gpus=design.spec.gpus,
        networks={name: _network_facts(network) for name, network in design.networks.items()},
        floor=_floor_facts(design),
        media=design.media,
        growth=design.growth,
        catalog=_catalog_facts(design),
    )
    if design.phases:
        facts["phases"] = design.phases
    if design.baseline_racks and design.spec.site.racks:
        facts["baseline_racks"] = design.baseline_racks
    if design.trunks:
        facts["trunks"] = design.trunks
    if design.spec.steering:
        facts["steering"] = design.spec.steering
    if design.outside_links:
        facts["outside_links"] = design.outside_links.kept()
    return to_json(facts, indent=1, exclude={"steering": {"remedies"}}) + b"\n"


def mode_text(mode: PortMode) -> str:
    """Tell a mode from a switch's others, as in `2x400G in OSFP 8x100G`. A generic switch has two kinds of cage."""
    cage = mode.cage
    return f"{mode} in {cage.form} {cage.lanes}x{cage.lane_gbps}G"


def _network_facts(network: Network) -> NetworkFacts:
    fabric = network.fabric
    routing = network.routing
    faceplates, faceplate_by_switch = _faceplates(fabric)
    switches = {}
    for index, faceplate in faceplate_by_switch.items():
        switch = fabric.devices[index]
        switches[switch.name] = SwitchFacts(
            position=int(switch.position),
            plane=int(switch.plane),
            nos=switch.nos,
            faceplate=faceplate,
            max_paths=int(routing.routers.max_paths[index]) if routing else 0,
        )
    return NetworkFacts(
        sizing=_sizing_facts(network.sizing),
        full_sizing=_sizing_facts(network.sizing.full),
        switches=switches,
        faceplates=faceplates,
        summaries=dict(routing.summaries) if routing else {},
        tenants=routing.tenants if routing else (),
        loopback_overlay=routing.loopback_overlay if routing else False,
    )


def _sizing_facts(sizing: Sizing | None) -> SizingFacts | None:
    if sizing is None or sizing.counted:
        return None
    return SizingFacts(servers=sizing.spec.servers, shape=sizing.shape)


def _faceplates(fabric: Fabric) -> tuple[list[Faceplate], dict[int, int]]:
    """List the few ways in which a fabric's switches use their cages, and give each switch's, by its device index."""
    switches = np.flatnonzero(fabric.tier != SERVER)
    ends = np.flatnonzero(fabric.tier[fabric.end_device] != SERVER)
    ports = fabric.end_port[ends]
    mode_by_cage = np.full((len(switches), int(fabric.port_cage.max()) + 1), _EMPTY_CAGE)
    mode_by_cage[np.searchsorted(switches, fabric.end_device[ends]), fabric.port_cage[ports]] = fabric.port_mode[ports]
    mode_texts = [mode_text(fabric.ports[port].mode) for port in distinct_rows(fabric.port_mode)[0]]

    faceplates: list[Faceplate] = []
    number_by_modes: dict[bytes, int] = {}
    faceplate_by_switch = {}
    for switch, modes in zip(switches.tolist(), mode_by_cage, strict=True):
        if modes.tobytes() not in number_by_modes:
            number_by_modes[modes.tobytes()] = len(faceplates)
            faceplate: Faceplate = {}
            for cage in np.flatnonzero(modes != _EMPTY_CAGE).tolist():
                faceplate.setdefault(mode_texts[modes[cage]], []).append(cage)
            faceplates.append(faceplate)
        faceplate_by_switch[switch] = number_by_modes[modes.tobytes()]
    return faceplates, faceplate_by_switch


def _floor_facts(design: Design) -> FloorFacts:
    floor = design.floor
    return FloorFacts(
        racks_per_row=floor.racks_per_row,
        tray_height_m=floor.tray_height_m,
        least_slack_m=floor.least_slack_m,
        slack_share=floor.slack_share,
        racks={
            rack.name: RackFacts(hall=rack.hall, row=rack.row, column=rack.column, x_m=rack.x_m, y_m=rack.y_m)
            for rack in floor.racks
        },
    )


def _catalog_facts(design: Design) -> CatalogFacts:
    catalog = design.spec.catalog
    used = {part.id: part for part in _used_parts(design)}
    return CatalogFacts(
        used={
            kind: [_part_data(used[id_]) for id_ in sorted(used) if isinstance(used[id_], model)]
            for kind, model in KINDS.items()
        },
        offered={kind: [_part_data(part) for part in catalog.parts(kind).values()] for kind in KINDS},
        defaults=catalog.defaults.model_dump(mode="json"),
    )


def _used_parts(design: Design) -> Iterator[Part]:
    for network in design.networks.values():
        for device in network.fabric.devices:
            # The other kinds of host are made up from the intent, or stand for a switch.
            if not device.kind:
                yield device.model
            if device.nic:
                yield device.nic
        cables = network.cables
        for part in np.flatnonzero(np.bincount(cables.part)):
            yield cables.cable_parts[part]
        transceivers = cables.end_transceiver
        for transceiver in np.flatnonzero(np.bincount(transceivers[transceivers >= 0])):
            yield cables.transceivers[transceiver]
    accessories = design.spec.catalog.accessories
    yield from (accessories[line.part] for line in design.bom if line.part in accessories)


def _part_data(part: Part) -> dict[str, Any]:
    return part.model_dump(mode="json", exclude_unset=True)
