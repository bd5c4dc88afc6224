"""What a reseller must know to quote a part for which we have no ordering number."""

from __future__ import annotations

from fabricdesign.catalog import DirectAttachCable, Part, PatchCable, Switch, Transceiver
from fabricdesign.catalog.parts import Plug, Protocol, Split
from fabricdesign.units import speed_text

_PROTOCOL_NAMES = {"ethernet": "Ethernet", "infiniband": "InfiniBand"}


def specification(part: Part) -> str:
    """Describe a part by its figures. A cable's length is left out, since it has a column of its own."""
    if isinstance(part, Switch):
        return ", ".join(_switch_terms(part))
    if isinstance(part, Transceiver):
        return ", ".join(_transceiver_terms(part))
    if isinstance(part, DirectAttachCable):
        return ", ".join(_direct_attach_terms(part))
    if isinstance(part, PatchCable):
        return ", ".join(_patch_cable_terms(part))
    return part.description


def _switch_terms(switch: Switch) -> list[str]:
    terms = [f"{switch.cages} x {_plug_text(switch.cage)}", _modes_text(switch.modes)]
    if switch.uplinks:
        terms.append(f"{switch.uplinks.cages} x {_plug_text(switch.uplinks.cage)}")
    return [*terms, _protocols_text((switch.protocol,)), f"{switch.asic} ASIC", f"{switch.rack_units}U"]


def _transceiver_terms(part: Transceiver) -> list[str]:
    reach = " or ".join(f"{reach_m:g} m on {grade}" for grade, reach_m in part.reach_m.items())
    terms = [
        _plug_text(part.plug),
        f"{part.connectors} x {speed_text(part.connector_gbps)} on {part.connector}",
        f"optical lanes of {part.optical_lane_gbps}G",
        part.fiber,
        f"reach {reach}",
        _protocols_text(part.protocols),
    ]
    if part.linear:
        terms.append("linear (LPO)")
    return terms


def _direct_attach_terms(cable: DirectAttachCable) -> list[str]:
    if cable.kind == "twisted pair":
        return [cable.description, _modes_text(cable.modes)]
    legs = _plug_text(cable.leg)
    if cable.legs > 1:
        legs = f"{cable.legs} x {legs}"
    ends = f"{_plug_text(cable.head)} to {legs}"
    return [cable.kind, ends, _modes_text(cable.modes), _protocols_text(cable.protocols)]


def _patch_cable_terms(cable: PatchCable) -> list[str]:
    fiber = f"{cable.fiber} {cable.grade}"
    if cable.shuffle:
        return [fiber, "for the connectors and ports on the pull sheets; have the maker draw its fiber map"]
    legs = f"{cable.legs} x {cable.leg}" if cable.legs > 1 else cable.leg
    terms = [fiber, f"{cable.head} to {legs}"]
    if str(cable.head).startswith("MPO"):
        # A trunk's own segment lies between its two patch cables.
        terms.append(f"polarity type {cable.polarity[len(cable.polarity) // 2]}")
        terms.append("pinned" if cable.pinned else "unpinned")
    return terms


def _plug_text(plug: Plug) -> str:
    if plug.lanes == 1:
        return f"{plug.shell} ({plug.lane_gbps}G)"
    return f"{plug.shell} ({plug.lanes} lanes of {plug.lane_gbps}G)"


def _modes_text(modes: tuple[Split, ...]) -> str:
    return "runs as " + " or ".join(f"{ports}x{speed_text(gbps)}" for ports, gbps in modes)


def _protocols_text(protocols: tuple[Protocol, ...]) -> str:
    return " and ".join(_PROTOCOL_NAMES[protocol] for protocol in protocols)
