"""Which parts work together. The solver picks from what passes here, and the review checks the result here.

Each `…_fault` returns what a technician would be told, or None where all is well. Equal total speed proves
nothing: plug, lanes, protocol, optical family, connector, reach and loss must each match.
"""

from __future__ import annotations

from dataclasses import dataclass

from fabricdesign.catalog.loading import Catalog
from fabricdesign.catalog.parts import Assembly, Cable, Cage, Cord, Module, Plug, PortMode, Protocol
from fabricdesign.units import speed_text

# A cage takes its own form, and older plugs of the QSFP family.
_ALSO_TAKES = {"QSFP-DD": ("QSFP112", "QSFP56", "QSFP28"), "QSFP112": ("QSFP56", "QSFP28"), "QSFP56": ("QSFP28",)}
_FIBER_DB_PER_KM = {"single-mode": 0.4, "multi-mode": 3.0}
_PANEL_CONNECTION_DB = 0.35


@dataclass(frozen=True)
class End:
    mode: PortMode
    module: Module | None


def _plug_fault(name: str, plug: Plug, power_w: float, cage: Cage) -> str | None:
    if plug.form not in (cage.form, *_ALSO_TAKES.get(cage.form, ())) or (
        plug.heatsink and cage.heatsink and plug.heatsink != cage.heatsink
    ):
        return f"{name} is {plug.shell} and does not fit a {cage.shell} cage"
    if plug.lanes > cage.lanes or plug.lane_gbps > cage.lane_gbps:
        return f"{name} needs {plug.lanes} lanes of {plug.lane_gbps}G; the cage has {cage.lanes} of {cage.lane_gbps}G"
    if cage.max_module_w and power_w > cage.max_module_w:
        return f"{name} draws {power_w:g} W; the cage allows {cage.max_module_w:g} W"
    return None


def _protocol_fault(part: Module | Assembly, protocol: Protocol) -> str | None:
    return None if protocol in part.protocols else f"{part.id} is listed for {' and '.join(part.protocols)} only"


def module_fault(module: Module, mode: PortMode, protocol: Protocol) -> str | None:
    if mode.cage.optics and module.id != mode.cage.optics:
        return f"this port has {mode.cage.optics} built in, and takes no module"
    if fault := _plug_fault(module.id, module.plug, module.power_w, mode.cage) or _protocol_fault(module, protocol):
        return fault
    capacity_gbps, used_gbps = module.connectors * module.connector_gbps, mode.ports * mode.gbps
    # Each port of a split cage owns a fixed share of the cage's lanes, so the module must reach them all.
    if used_gbps > capacity_gbps or (mode.ports > 1 and module.plug.lanes != mode.cage.lanes):
        return f"{module.id} has too few lanes for a cage that runs as {mode}"
    if mode.gbps not in module.link_gbps or 2 * used_gbps < capacity_gbps:
        return f"{module.id} does not run as {mode}"
    # Half of a twin-port module's lanes lead to each connector, so its ports can't spread thinner than that.
    if mode.ports > 1 and used_gbps < capacity_gbps and module.connectors > 1:
        return f"{module.id} does not run as {mode}"
    return None


def links_per_connector(module: Module, mode: PortMode) -> int:
    return max(1, min(mode.ports, module.connector_gbps // mode.gbps))


def pair_fault(a: Module, b: Module) -> str | None:
    if a.family == b.family:
        return None
    return f"{a.id} ({_optical_text(a)}) does not link to {b.id} ({_optical_text(b)})"


def _optical_text(module: Module) -> str:
    return f"{module.optical_lanes} x {module.optical_lane_gbps}G {module.fiber} on {module.connector}"


def cord_fault(cord: Cord, a: End, b: End) -> str | None:
    """Whether the cord suits the two modules, at any length."""
    assert a.module and b.module
    if cord.fiber != a.module.fiber:
        return f"{cord.id} is {cord.fiber} fiber, but {a.module.id} is {a.module.fiber}"
    sharing = links_per_connector(a.module, a.mode), links_per_connector(b.module, b.mode)
    if cord.shuffle:
        return None if max(sharing) > 1 else f"{cord.id} is for connectors that carry several links"
    head, leg = (a.module, b.module) if sharing[0] >= sharing[1] else (b.module, a.module)
    connectors = head.connector, leg.connector
    if connectors != (cord.head, cord.leg) and (cord.legs > 1 or connectors != (cord.leg, cord.head)):
        return f"{cord.id} has {cord.head} and {cord.leg} plugs; the modules take {connectors[0]} and {connectors[1]}"
    if cord.legs != max(sharing) // min(sharing) or (cord.legs > 1 and min(sharing) > 1):
        return f"{cord.id} does not suit connectors that carry {sharing[0]} and {sharing[1]} links"
    for module in (head, leg):
        if (needed := max(1, a.mode.gbps // module.connector_gbps)) != cord.cords:
            return (
                f"one {speed_text(a.mode.gbps)} link on {module.id} takes {needed} of its connectors, not {cord.cords}"
            )
    return None


def reach_m(module: Module, cord: Cord) -> float:
    """The longest run of this cord that the module allows, by its rated reach and by its loss budget."""
    rated_m = module.reach_m.get(cord.grade, 0.0)
    if cord.grade not in module.loss_db:
        return rated_m
    fiber_db = module.loss_db[cord.grade] - cord.panel_connections * _PANEL_CONNECTION_DB
    return min(rated_m, 1000 * fiber_db / _FIBER_DB_PER_KM[cord.fiber])


def assembly_fault(assembly: Assembly, head: PortMode, leg: PortMode, protocol: Protocol) -> str | None:
    fault = (
        _plug_fault(f"the head of {assembly.id}", assembly.head, assembly.power_w, head.cage)
        or _plug_fault(f"the far end of {assembly.id}", assembly.leg, assembly.power_w, leg.cage)
        or _protocol_fault(assembly, protocol)
    )
    if fault:
        return fault
    lanes_unreached = any(
        m.ports > 1 and p.lanes != m.cage.lanes for m, p in ((head, assembly.head), (leg, assembly.leg))
    )
    if (head.ports, head.gbps) not in assembly.modes or head.ports != leg.ports * assembly.legs or lanes_unreached:
        return f"{assembly.id} does not join a cage that runs as {head} to one that runs as {leg}"
    return None


def link_fault(a: End, b: End, cable: Cable, protocol: Protocol) -> str | None:
    """Whether one link lights up, length aside."""
    if a.mode.gbps != b.mode.gbps:
        return f"one end runs at {speed_text(a.mode.gbps)} and the other at {speed_text(b.mode.gbps)}"
    if isinstance(cable, Assembly):
        if a.module or b.module:
            return f"{cable.id} has its own plugs, and takes no module"
        faults = assembly_fault(cable, b.mode, a.mode, protocol), assembly_fault(cable, a.mode, b.mode, protocol)
        return faults[0] if all(faults) else None
    assert isinstance(cable, Cord)
    if not (a.module and b.module):
        return f"{cable.id} needs a module at each end"
    return (
        module_fault(a.module, a.mode, protocol)
        or module_fault(b.module, b.mode, protocol)
        or pair_fault(a.module, b.module)
        or cord_fault(cable, a, b)
    )


def length_fault(a: End, b: End, cable: Cable, length_m: float) -> str | None:
    """Whether the cable is sold in this length, and both modules reach that far."""
    for module in (a.module, b.module):
        if module and isinstance(cable, Cord) and length_m > reach_m(module, cable):
            return f"{length_m:g} m is past the {reach_m(module, cable):g} m that {module.id} reaches on {cable.grade}"
    if cable.discontinued:
        return f"{cable.id} is discontinued"
    if length_m not in cable.lengths_m and length_m > (cable.made_to_m or 0):
        return f"{cable.id} is not sold in {length_m:g} m"
    return None


def modules_for(catalog: Catalog, mode: PortMode, protocol: Protocol) -> list[Module]:
    """Linear optics are left out: they work only in hosts that are qualified for them."""
    return [m for m in catalog.modules.values() if not m.linear and not module_fault(m, mode, protocol)]


def can_join(catalog: Catalog, a: PortMode, b: PortMode, protocol: Protocol) -> bool:
    """Whether any optics link two such ports."""
    return any(
        not link_fault(End(a, near), End(b, far), cord, protocol)
        for near in modules_for(catalog, a, protocol)
        for far in modules_for(catalog, b, protocol)
        if near.family == far.family
        for cord in catalog.cords.values()
    )


def fec(end: End, cable: Cable, protocol: Protocol) -> str:
    """What the host must run, which follows from the rate of its lanes. InfiniBand negotiates its own."""
    if protocol == "infiniband":
        return "auto"
    if end.module:
        plug = end.module.plug
    else:
        assert isinstance(cable, Assembly)
        plug = cable.leg if cable.legs > 1 and end.mode.ports == 1 else cable.head
    if plug.lane_gbps < 25 or (end.module and end.module.own_fec):
        return "none"
    return "rs528" if plug.lane_gbps == 25 else "rs544"
