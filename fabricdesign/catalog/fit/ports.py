"""Checks one end of a link: whether the switch has the port mode, and whether the plug works in the cage."""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Iterable, Mapping
from enum import StrEnum

from fabricdesign.catalog.catalog import Catalog
from fabricdesign.catalog.parts import Cage, DirectAttachCable, Pipelines, Plug, PortMode, Protocol, Switch, Transceiver
from fabricdesign.records import dataclass

# A cage takes plugs of its form, and these older plugs of the QSFP family.
_OLDER_FORMS = {"QSFP-DD": ("QSFP112", "QSFP56", "QSFP28"), "QSFP112": ("QSFP56", "QSFP28"), "QSFP56": ("QSFP28",)}


class Failure(StrEnum):
    """What would happen if the parts were put together."""

    MECHANICAL = "mechanical"
    """The parts can't be plugged together."""
    NO_LINK = "no_link"
    """They plug in, but the link stays down."""
    OUT_OF_SPEC = "out_of_spec"
    """The link may come up, but it is beyond a rating and must be rejected."""
    UNSUPPORTED = "unsupported"
    """The vendor does not support the combination."""
    NOT_ORDERABLE = "not_orderable"
    """The part is not sold, or not in this length."""
    TOPOLOGY = "topology"
    """The cable can't reach all the places that its links join."""
    CAPACITY = "capacity"
    """The switch can't run so many ports."""


@dataclass(frozen=True, slots=True)
class Mismatch:
    """The reason why some parts do not work together."""

    failure: Failure
    reason: str
    is_wrong_connector: bool = False
    """Whether a patch cable's plugs are not those that the transceivers take."""
    cause: str = ""
    """Where the reason gives one cable's length or loss, this is equal for cables that fail alike at any length."""

    def __str__(self) -> str:
        return self.reason


@dataclass(frozen=True, slots=True)
class LinkEnd:
    """One end of a link: how its cage is configured, and the transceiver in it. A DAC or AOC needs none."""

    mode: PortMode
    transceiver: Transceiver | None


def mode_mismatch(host: str, mode: PortMode, supported: Iterable[PortMode]) -> Mismatch | None:
    """Check that a switch or NIC has this port mode."""
    modes = list(supported)
    if mode in modes:
        return None
    return Mismatch(Failure.UNSUPPORTED, f"{host} has no {mode} mode; it runs as {', '.join(map(str, modes))}")


def cages_mismatch(switch: Switch, modes: Mapping[int, PortMode]) -> Mismatch | None:
    """Check that one switch can run all these modes, which are given by cage, at once."""
    for cage, mode in modes.items():
        if mode.cages_taken > 1 and cage + 1 in modes:
            return Mismatch(Failure.CAPACITY, f"{mode} on cage {cage} disables cage {cage + 1}, which is in use")
    if switch.pipelines and (mismatch := _pipeline_mismatch(switch.pipelines, modes)):
        return mismatch
    if switch.max_ports and sum(mode.ports for mode in modes.values()) > switch.max_ports:
        return Mismatch(Failure.CAPACITY, f"more than the {switch.max_ports} ports that the chip allows")
    return None


def _pipeline_mismatch(pipelines: Pipelines, modes: Mapping[int, PortMode]) -> Mismatch | None:
    ports_by_pipeline: Counter[tuple[int, int]] = Counter()
    for cage, mode in modes.items():
        ports_by_pipeline[pipelines.of(cage)] += mode.ports
    for pipeline, ports in ports_by_pipeline.items():
        if ports > pipelines.max_ports:
            cages = " and ".join(str(cage) for cage in modes if pipelines.of(cage) == pipeline)
            reason = f"cages {cages} share a pipeline of {pipelines.max_ports} ports, but have {ports}"
            return Mismatch(Failure.CAPACITY, reason)
    return None


def plug_mismatch(name: str, plug: Plug, power_w: float, cage: Cage) -> Mismatch | None:
    """Check a plug's shape, lanes and power against its cage. The reason calls the plug by `name`."""
    form_fits = plug.form == cage.form or plug.form in _OLDER_FORMS.get(cage.form, ())
    too_tall = plug.heatsink == "finned" and cage.heatsink == "flat-top"
    if too_tall or not form_fits:
        return Mismatch(Failure.MECHANICAL, f"{name} is {plug.shell} and does not fit a {cage.shell} cage")
    if plug.heatsink == "flat-top" and cage.heatsink == "finned":
        return Mismatch(Failure.UNSUPPORTED, f"{name} is flat-top, and a cage for finned plugs has no heat sink for it")
    if plug.lanes > cage.lanes or plug.lane_gbps > cage.lane_gbps:
        reason = f"{name} needs {plug.lanes} lanes of {plug.lane_gbps}G; the cage has {cage.lanes} of {cage.lane_gbps}G"
        return Mismatch(Failure.NO_LINK, reason)
    if cage.max_module_w and power_w > cage.max_module_w:
        return Mismatch(Failure.UNSUPPORTED, f"{name} draws {power_w:g} W; the cage allows {cage.max_module_w:g} W")
    return None


def protocol_mismatch(part: Transceiver | DirectAttachCable, protocol: Protocol) -> Mismatch | None:
    """Check that the vendor lists a transceiver, DAC or AOC for this protocol."""
    if protocol in part.protocols:
        return None
    return Mismatch(Failure.UNSUPPORTED, f"{part.id} is listed for {' and '.join(part.protocols)} only")


def leaves_a_port_dark(plug: Plug, mode: PortMode) -> bool:
    """Tell whether a plug misses some port of a split cage, in which each port has a fixed share of the lanes."""
    return mode.ports > 1 and plug.lanes != mode.cage.lanes


def transceiver_mismatch(transceiver: Transceiver, mode: PortMode, protocol: Protocol) -> Mismatch | None:
    """Check that a transceiver works in a cage that runs in this mode."""
    cage = mode.cage
    if cage.optics and transceiver.id != cage.optics:
        return Mismatch(Failure.MECHANICAL, f"this port has {cage.optics} built in, and takes no transceiver")
    if mismatch := plug_mismatch(transceiver.id, transceiver.plug, transceiver.power_w, cage):
        return mismatch
    if mismatch := protocol_mismatch(transceiver, protocol):
        return mismatch
    if transceiver.linear and transceiver.plug.lane_gbps != cage.lane_gbps:
        reason = f"{transceiver.id} is linear, and can't convert the cage's {cage.lane_gbps}G lanes"
        return Mismatch(Failure.NO_LINK, reason)
    return _speed_mismatch(transceiver, mode)


def _speed_mismatch(transceiver: Transceiver, mode: PortMode) -> Mismatch | None:
    """Check that a transceiver carries the mode's ports at their speed."""
    capacity_gbps = transceiver.connectors * transceiver.connector_gbps
    used_gbps = mode.ports * mode.gbps
    if used_gbps > capacity_gbps or leaves_a_port_dark(transceiver.plug, mode):
        reason = f"{transceiver.id} has too few lanes for a cage that runs as {mode}: a port stays dark"
        return Mismatch(Failure.NO_LINK, reason)
    # Half of a twin-port transceiver's lanes lead to each connector, so its ports can't spread thinner than that.
    under_half_used = 2 * used_gbps < capacity_gbps
    split_and_partly_used = mode.ports > 1 and transceiver.connectors > 1 and used_gbps < capacity_gbps
    if mode.gbps not in transceiver.link_gbps or under_half_used or split_and_partly_used:
        return Mismatch(Failure.NO_LINK, f"{transceiver.id} does not run as {mode}")
    return None


def linear_mismatch(transceiver: Transceiver | None, host: str, qualified: Collection[str]) -> Mismatch | None:
    """Check that linear optics are used only in a host that is among the qualified ones."""
    if not transceiver or not transceiver.linear or host in qualified:
        return None
    reason = f"{transceiver.id} is linear, and {host} is not listed in cabling.linear_optics"
    return Mismatch(Failure.UNSUPPORTED, reason)


def transceivers_for(catalog: Catalog, mode: PortMode, protocol: Protocol, linear: bool = False) -> list[Transceiver]:
    """List the transceivers that work in this mode. Linear optics are among them only if `linear` is set."""
    allowed = (transceiver for transceiver in catalog.modules.values() if linear or not transceiver.linear)
    return [transceiver for transceiver in allowed if not transceiver_mismatch(transceiver, mode, protocol)]
