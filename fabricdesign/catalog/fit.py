"""Which parts work together. The solver picks from what passes here, and the review checks the result here.

Each `…_fault` returns what a technician would be told, or None where all is well. Equal total speed proves
nothing: plug, lanes, protocol, optical family, connector, reach and loss must each match.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass
from enum import StrEnum
from typing import TYPE_CHECKING

from fabricdesign.catalog.catalog import Catalog
from fabricdesign.catalog.parts import (
    Cable,
    Cage,
    DirectAttachCable,
    PatchCable,
    Plug,
    PortMode,
    Protocol,
    Switch,
    Transceiver,
)
from fabricdesign.units import speed_text

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

# A cage takes its own form, and older plugs of the QSFP family.
_ALSO_TAKES = {"QSFP-DD": ("QSFP112", "QSFP56", "QSFP28"), "QSFP112": ("QSFP56", "QSFP28"), "QSFP56": ("QSFP28",)}
_FIBER_DB_PER_KM = {"single-mode": 0.4, "multi-mode": 3.0}


class Failure(StrEnum):
    MECHANICAL = "mechanical"
    NO_LINK = "no_link"
    OUT_OF_SPEC = "out_of_spec"
    """It may link, but must be rejected."""
    UNSUPPORTED = "unsupported"
    NOT_ORDERABLE = "not_orderable"
    TOPOLOGY = "topology"
    CAPACITY = "capacity"


@dataclass(frozen=True)
class Mismatch:
    failure: Failure
    reason: str

    def __str__(self) -> str:
        return self.reason


@dataclass(frozen=True)
class LinkEnd:
    mode: PortMode
    module: Transceiver | None


def _plug_fault(name: str, plug: Plug, power_w: float, cage: Cage) -> Mismatch | None:
    shells = plug.heatsink, cage.heatsink
    if plug.form not in (cage.form, *_ALSO_TAKES.get(cage.form, ())) or shells == ("finned", "flat-top"):
        return Mismatch(Failure.MECHANICAL, f"{name} is {plug.shell} and does not fit a {cage.shell} cage")
    if shells == ("flat-top", "finned"):
        return Mismatch(Failure.UNSUPPORTED, f"{name} is flat-top, and a cage for finned plugs has no heat sink for it")
    if plug.lanes > cage.lanes or plug.lane_gbps > cage.lane_gbps:
        reason = f"{name} needs {plug.lanes} lanes of {plug.lane_gbps}G; the cage has {cage.lanes} of {cage.lane_gbps}G"
        return Mismatch(Failure.NO_LINK, reason)
    if cage.max_module_w and power_w > cage.max_module_w:
        return Mismatch(Failure.UNSUPPORTED, f"{name} draws {power_w:g} W; the cage allows {cage.max_module_w:g} W")
    return None


def _protocol_fault(part: Transceiver | DirectAttachCable, protocol: Protocol) -> Mismatch | None:
    if protocol in part.protocols:
        return None
    return Mismatch(Failure.UNSUPPORTED, f"{part.id} is listed for {' and '.join(part.protocols)} only")


def hosts_mismatch(a: Protocol, b: Protocol) -> Mismatch | None:
    return (
        None if a == b else Mismatch(Failure.NO_LINK, f"an {a} port does not link to an {b} one, whatever the optics")
    )


def mode_mismatch(host: str, mode: PortMode, offered: Iterable[PortMode]) -> Mismatch | None:
    if mode in (modes := list(offered)):
        return None
    return Mismatch(Failure.UNSUPPORTED, f"{host} has no {mode} mode; it runs as {', '.join(map(str, modes))}")


def cages_mismatch(switch: Switch, modes: Mapping[int, PortMode]) -> Mismatch | None:
    """Whether one switch can run these cages in these modes at once."""
    for cage, mode in modes.items():
        if mode.cages_taken > 1 and cage + 1 in modes:
            return Mismatch(Failure.CAPACITY, f"{mode} on cage {cage} disables cage {cage + 1}, which is in use")
    if shared := switch.pipelines:
        ports: Counter[tuple[int, int]] = Counter()
        for cage, mode in modes.items():
            ports[shared.of(cage)] += mode.ports
        for pipeline in (pipeline for pipeline, count in ports.items() if count > shared.max_ports):
            cages = " and ".join(str(cage) for cage in modes if shared.of(cage) == pipeline)
            return Mismatch(
                Failure.CAPACITY,
                f"cages {cages} share a pipeline of {shared.max_ports} ports, but have {ports[pipeline]}",
            )
    if switch.max_ports and sum(mode.ports for mode in modes.values()) > switch.max_ports:
        return Mismatch(Failure.CAPACITY, f"more than the {switch.max_ports} ports that the chip allows")
    return None


def transceiver_mismatch(module: Transceiver, mode: PortMode, protocol: Protocol) -> Mismatch | None:
    if mode.cage.optics and module.id != mode.cage.optics:
        return Mismatch(Failure.MECHANICAL, f"this port has {mode.cage.optics} built in, and takes no module")
    if fault := _plug_fault(module.id, module.plug, module.power_w, mode.cage) or _protocol_fault(module, protocol):
        return fault
    if module.linear and module.plug.lane_gbps != mode.cage.lane_gbps:
        return Mismatch(
            Failure.NO_LINK, f"{module.id} is linear, and can't convert the cage's {mode.cage.lane_gbps}G lanes"
        )
    capacity_gbps, used_gbps = module.connectors * module.connector_gbps, mode.ports * mode.gbps
    # Each port of a split cage owns a fixed share of the cage's lanes, so the module must reach them all.
    if used_gbps > capacity_gbps or (mode.ports > 1 and module.plug.lanes != mode.cage.lanes):
        return Mismatch(
            Failure.NO_LINK, f"{module.id} has too few lanes for a cage that runs as {mode}: a port stays dark"
        )
    # Half of a twin-port module's lanes lead to each connector, so its ports can't spread thinner than that.
    too_thin = 2 * used_gbps < capacity_gbps or (mode.ports > 1 and module.connectors > 1 and used_gbps < capacity_gbps)
    if mode.gbps not in module.link_gbps or too_thin:
        return Mismatch(Failure.NO_LINK, f"{module.id} does not run as {mode}")
    return None


def linear_mismatch(module: Transceiver | None, host: str, qualified: Collection[str]) -> Mismatch | None:
    if not module or not module.linear or host in qualified:
        return None
    return Mismatch(Failure.UNSUPPORTED, f"{module.id} is linear, and {host} is not listed in cabling.linear_optics")


def links_per_connector(module: Transceiver, mode: PortMode) -> int:
    return max(1, min(mode.ports, module.connector_gbps // mode.gbps))


def pair_mismatch(a: Transceiver, b: Transceiver) -> Mismatch | None:
    if a.family == b.family:
        return None
    return Mismatch(Failure.NO_LINK, f"{a.id} ({_optical_text(a)}) does not link to {b.id} ({_optical_text(b)})")


def _optical_text(module: Transceiver) -> str:
    return f"{module.optical_lanes} x {module.optical_lane_gbps}G {module.fiber} on {module.connector}"


def _plant_fault(cord: PatchCable) -> Mismatch | None:
    if cord.pinned and not cord.panel_connections:
        return Mismatch(
            Failure.MECHANICAL, f"{cord.id} has guide pins, as modules do: it needs a panel and cord at each end"
        )
    if cord.polarity.count("B") % 2 == 0:
        reason = (
            f"segments of polarity {', '.join(cord.polarity)} lead transmit to transmit: use one or three of type B"
        )
        return Mismatch(Failure.NO_LINK, reason)
    return None


def patch_cable_mismatch(cord: PatchCable, a: LinkEnd, b: LinkEnd) -> Mismatch | None:
    """Whether the cord suits the two modules, at any length."""
    assert a.module and b.module
    if cord.fiber != a.module.fiber:
        return Mismatch(Failure.NO_LINK, f"{cord.id} is {cord.fiber} fiber, but {a.module.id} is {a.module.fiber}")
    sharing = links_per_connector(a.module, a.mode), links_per_connector(b.module, b.mode)
    if cord.shuffle:
        return (
            None if max(sharing) > 1 else Mismatch(Failure.TOPOLOGY, f"{cord.id} is for connectors with several links")
        )
    head, leg = (a.module, b.module) if sharing[0] >= sharing[1] else (b.module, a.module)
    connectors = head.connector, leg.connector
    if connectors != (cord.head, cord.leg) and (cord.legs > 1 or connectors != (cord.leg, cord.head)):
        reason = f"{cord.id} has {cord.head} and {cord.leg} plugs; the modules take {connectors[0]} and {connectors[1]}"
        # Another polish goes in, but leaves an air gap and scratches both faces.
        same_shells = [name.split("/")[0] for name in connectors] == [
            str(n).split("/")[0] for n in (cord.head, cord.leg)
        ]
        return Mismatch(Failure.NO_LINK if same_shells else Failure.MECHANICAL, reason)
    if cord.legs != max(sharing) // min(sharing) or (cord.legs > 1 and min(sharing) > 1):
        reason = f"{cord.id} does not suit connectors that carry {sharing[0]} and {sharing[1]} links"
        return Mismatch(Failure.NO_LINK, reason)
    for module in (head, leg):
        if (needed := max(1, a.mode.gbps // module.connector_gbps)) != cord.cords:
            reason = f"one {speed_text(a.mode.gbps)} link on {module.id} takes {needed} connectors, not {cord.cords}"
            return Mismatch(Failure.NO_LINK, reason)
    return _plant_fault(cord)


def mates_mismatch(cord: PatchCable, mate: PatchCable) -> Mismatch | None:
    """Whether two cords may share a twin-port module. A shuffle is made to suit."""
    if cord.legs == mate.legs or cord.shuffle or mate.shuffle:
        return None
    return Mismatch(
        Failure.UNSUPPORTED, f"a module can't take {cord.id} beside {mate.id}: both its ports split, or neither"
    )


def _panel_db(cord: PatchCable) -> float:
    return cord.panel_connections * cord.connection_db


def reach_m(module: Transceiver, cord: PatchCable) -> float:
    """The longest that this cord may be ordered, by the module's rated reach and by its loss budget."""
    by_loss_m = 1000 * (module.loss_db.get(cord.grade, float("inf")) - _panel_db(cord)) / _FIBER_DB_PER_KM[cord.fiber]
    return round(min(module.reach_m.get(cord.grade, 0.0), by_loss_m) - cord.patch_m, 6)


def direct_attach_mismatch(
    assembly: DirectAttachCable, head: PortMode, leg: PortMode, protocol: Protocol
) -> Mismatch | None:
    fault = (
        _plug_fault(f"the head of {assembly.id}", assembly.head, assembly.power_w, head.cage)
        or _plug_fault(f"the far end of {assembly.id}", assembly.leg, assembly.power_w, leg.cage)
        or _protocol_fault(assembly, protocol)
    )
    if fault:
        return fault
    unreached = any(m.ports > 1 and p.lanes != m.cage.lanes for m, p in ((head, assembly.head), (leg, assembly.leg)))
    if (head.ports, head.gbps) not in assembly.modes or head.ports != leg.ports * assembly.legs or unreached:
        return Mismatch(
            Failure.NO_LINK, f"{assembly.id} does not join a cage that runs as {head} to one that runs as {leg}"
        )
    return None


def link_mismatch(a: LinkEnd, b: LinkEnd, cable: Cable, protocol: Protocol) -> Mismatch | None:
    """Whether one link lights up, length aside."""
    if isinstance(cable, DirectAttachCable):
        if a.module or b.module:
            return Mismatch(Failure.MECHANICAL, f"{cable.id} has its own plugs, and takes no module")
        # Either way round; where neither works, blame the one in which the head goes in.
        ways = [(direct_attach_mismatch(cable, h.mode, leg.mode, protocol), h.mode.cage) for h, leg in ((b, a), (a, b))]
        fault = min(ways, key=lambda way: (bool(way[0]), bool(_plug_fault("", cable.head, 0, way[1]))))[0]
    elif not (a.module and b.module):
        return Mismatch(Failure.MECHANICAL, f"{cable.id} needs a module at each end")
    else:
        fault = transceiver_mismatch(a.module, a.mode, protocol) or transceiver_mismatch(b.module, b.mode, protocol)
        fault = fault or pair_mismatch(a.module, b.module)
    if not fault and a.mode.gbps != b.mode.gbps:
        return Mismatch(
            Failure.NO_LINK, f"one end runs at {speed_text(a.mode.gbps)} and the other at {speed_text(b.mode.gbps)}"
        )
    return fault or (patch_cable_mismatch(cable, a, b) if isinstance(cable, PatchCable) else None)


def plugs_mismatch(cable: Cable, a_places: int, b_places: int) -> Mismatch | None:
    """Whether the cable has a plug for each of the cages, or connectors, in which its links end."""
    if min(a_places, b_places) <= 1 and max(a_places, b_places) <= cable.legs:
        return None
    plugs = "one plug at each end" if cable.legs == 1 else f"one head and {cable.legs} legs"
    return Mismatch(Failure.TOPOLOGY, f"{cable.id} has {plugs}, but its links join {a_places} and {b_places} places")


def legs_together(rows_apart: NDArray[np.int64], racks_apart: NDArray[np.int64]) -> NDArray[np.bool_]:
    """A breakout's legs part only near their ends: in one rack, or two adjacent ones."""
    return (rows_apart == 0) & (racks_apart <= 1)  # type: ignore[no-any-return]


def route_mismatch(cable: Cable, length_m: float, longest_route_m: float) -> Mismatch | None:
    if length_m >= longest_route_m:
        return None
    legs = ": all legs of a breakout have one length" * (cable.legs > 1)
    return Mismatch(Failure.OUT_OF_SPEC, f"{length_m:g} m of cable on a route of {longest_route_m:g} m{legs}")


def length_mismatch(a: LinkEnd, b: LinkEnd, cable: Cable, length_m: float) -> Mismatch | None:
    """Whether both modules reach this far, and the cable is sold in this length."""
    for module in (a.module, b.module):
        if module and isinstance(cable, PatchCable) and length_m > reach_m(module, cable):
            path_m, rated_m = length_m + cable.patch_m, module.reach_m.get(cable.grade, 0)
            if path_m > rated_m:
                patched = f" with {cable.patch_m:g} m of patch cords" * bool(cable.patch_m)
                reason = f"{length_m:g} m{patched} is past the {rated_m:g} m that {module.id} reaches on {cable.grade}"
            else:
                loss_db = path_m / 1000 * _FIBER_DB_PER_KM[cable.fiber] + _panel_db(cable)
                reason = (
                    f"{length_m:g} m and {cable.panel_connections} panel connections lose {loss_db:.2f} dB; "
                    f"{module.id} allows {module.loss_db[cable.grade]:g} dB"
                )
            return Mismatch(Failure.OUT_OF_SPEC, reason)
    if cable.discontinued:
        return Mismatch(Failure.NOT_ORDERABLE, f"{cable.id} is discontinued")
    if length_m not in cable.lengths_m and length_m > (cable.made_to_m or 0):
        longest_m = max([*cable.lengths_m, cable.made_to_m or 0])
        return Mismatch(
            Failure.NOT_ORDERABLE, f"{cable.id} is not sold in {length_m:g} m; the longest is {longest_m:g} m"
        )
    return None


def transceivers_for(catalog: Catalog, mode: PortMode, protocol: Protocol, linear: bool = False) -> list[Transceiver]:
    """Linear optics work only in hosts that are qualified for them, so they must be asked for."""
    return [
        m for m in catalog.modules.values() if (linear or not m.linear) and not transceiver_mismatch(m, mode, protocol)
    ]


def can_join(catalog: Catalog, a: PortMode, b: PortMode, protocol: Protocol) -> bool:
    """Whether any optics link two such ports."""
    return any(
        not link_mismatch(LinkEnd(a, near), LinkEnd(b, far), cord, protocol)
        for near in transceivers_for(catalog, a, protocol)
        for far in transceivers_for(catalog, b, protocol)
        if near.family == far.family
        for cord in catalog.cords.values()
    )


def fec(end: LinkEnd, cable: Cable, protocol: Protocol) -> str:
    """What the host must run, which follows from the rate of its lanes. InfiniBand negotiates its own."""
    if protocol == "infiniband":
        return "auto"
    if end.module:
        plug = end.module.plug
    else:
        assert isinstance(cable, DirectAttachCable)
        plug = cable.leg if cable.legs > 1 and end.mode.ports == 1 else cable.head
    if plug.lane_gbps < 25 or (end.module and end.module.own_fec):
        return "none"
    return "rs528" if plug.lane_gbps == 25 else "rs544"


def fec_mismatch(end: LinkEnd, cable: Cable, protocol: Protocol, configured: str) -> Mismatch | None:
    if configured == (needed := fec(end, cable, protocol)):
        return None
    return Mismatch(Failure.NO_LINK, f"FEC is {configured} at one end, but its lanes need {needed}")
