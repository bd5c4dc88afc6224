"""What Arista EOS needs beyond the neutral view: speed names, QoS profiles and routes behind the summaries."""

from __future__ import annotations

from collections.abc import Iterator
from functools import cache
from ipaddress import ip_interface
from itertools import groupby
from typing import NamedTuple

from fabricdesign.catalog import PortMode
from fabricdesign.catalog.port_names import switch_port_name
from fabricdesign.configs.platform import ConfigFile, Limit, Platform, SwitchRequirements
from fabricdesign.configs.views import PortView, SwitchView
from fabricdesign.model import Marking, QosPolicy

_GNMI_PORT = 6030
_HOST_VLAN = 10
_CONTROL_QUEUE = 7  # Strict by default, and not configurable on every chip.
_USUAL_MAX_PATHS = 128
_SHARED_BUFFER_CHIPS, _VOQ_CHIPS = ("Tomahawk", "Trident"), ("Jericho",)
# By Gb/s and lanes.
_SPEEDS = {
    (1, 1): "1g",
    (10, 1): "10g",
    (25, 1): "25g",
    (40, 4): "40g",
    (1600, 8): "1.6t-8",
    **{
        (gbps, lanes): f"{gbps}g-{lanes}"
        for gbps, counts in {50: (1, 2), 100: (1, 2, 4), 200: (1, 2, 4), 400: (2, 4, 8), 800: (4, 8)}.items()
        for lanes in counts
    },
}
_TWISTED_PAIR_SPEEDS = {1: "auto 1gfull", 10: "auto 10gfull"}


class PortSettings(NamedTuple):
    speed: str
    fec: str
    """`rs`, `none`, or empty on a port that has no such setting."""
    mtu: int
    vrf: str
    bridged: bool
    unnumbered: bool
    profile: str


class EosQosView(NamedTuple):
    dscps_by_class: tuple[tuple[int, str], ...]
    remapped_priorities: tuple[int, ...]
    """Those that EOS would otherwise pair with a traffic class of another number."""
    profiles: tuple[tuple[str, Marking], ...]
    queue_command: str
    sets_ecn_weight: bool
    strict_queues: tuple[int, ...]
    watchdog_poll_s: str
    watchdog_detect_s: str
    watchdog_restore_s: str


class EosView(NamedTuple):
    port_runs: list[tuple[PortSettings, list[tuple[str, str, str]]]]
    """Consecutive ports with the same settings: the name, description and address of each."""
    idle_ports: list[tuple[str, str]]
    """The name and speed of each unused port in a cage that is partly used."""
    neighbors: list[tuple[str, int, str]]
    """The address, AS and description of each underlay peer."""
    discarded: list[str]
    """The summaries that need a route to Null0, which is all but a management leaf's own subnet."""
    qos: EosQosView | None
    host_vlan: int = _HOST_VLAN
    gnmi_port: int = _GNMI_PORT


def _speed(mode: PortMode, negotiates: bool = False) -> str:
    """Empty if EOS has no such speed."""
    if mode.cage.form == "RJ45":
        return _TWISTED_PAIR_SPEEDS.get(mode.gbps, "")
    lanes = mode.cage.lanes // mode.ports
    # Below 400G, what fills an eight-lane cage alone is a four-lane module.
    speed = _SPEEDS.get((mode.gbps, min(lanes, 4) if mode.gbps < 400 else lanes), "")
    if not (speed and negotiates):
        return speed
    return f"auto {speed}" if "-" in speed else f"auto {speed}full"


def _profile_name(gbps: int) -> str:
    return f"ROCE-{gbps}G"


def _settings(port: PortView) -> tuple[PortMode, str, int, str, bool, bool, bool]:
    return port.place.mode, port.fec, port.mtu, port.vrf, port.bridged, port.negotiates, port.address != ""


def _port_runs(switch: SwitchView) -> Iterator[tuple[PortSettings, list[tuple[str, str, str]]]]:
    for (mode, fec, mtu, vrf, bridged, negotiates, numbered), ports in groupby(switch.ports, _settings):
        speed = _speed(mode, negotiates)
        fec = "" if mode.cage.form == "RJ45" else "none" if fec == "none" else "rs"
        yield (
            PortSettings(speed, fec, mtu, vrf, bridged, not (numbered or bridged), _profile_name(mode.gbps)),
            [(port.name, port.description, port.address) for port in ports],
        )


def _idle_ports(ports: list[PortView]) -> Iterator[tuple[str, str]]:
    places = [port.place for port in ports]
    modes = {place.cage: place.mode for place in places}
    if sum(mode.ports for mode in modes.values()) == len(places):
        return
    used = {(place.cage, place.slot) for place in places}
    for cage, mode in modes.items():
        for slot in range(mode.ports):
            if (cage, slot) not in used:
                yield switch_port_name("eos", cage, slot, mode), _speed(mode)


@cache
def _qos_view(qos: QosPolicy, has_voq: bool) -> EosQosView:
    return EosQosView(
        dscps_by_class=tuple(
            (number, " ".join(str(dscp) for dscp, own in enumerate(qos.class_by_dscp) if own == number))
            for number in sorted(set(qos.class_by_dscp))
        ),
        # EOS swaps 0 and 1, so a pause for priority 1 would stop best effort and let RoCE run.
        remapped_priorities=(0, 1) if qos.priority == 1 else (),
        profiles=tuple((_profile_name(marking.gbps), marking) for marking in qos.markings),
        queue_command="tx-queue" if has_voq else "uc-tx-queue",
        sets_ecn_weight=not has_voq,
        strict_queues=tuple(number for number in qos.strict_classes if number != _CONTROL_QUEUE),
        watchdog_poll_s=f"{qos.watchdog_poll_ms / 1000:.3f}",
        watchdog_detect_s=f"{qos.watchdog_detect_ms / 1000:.2f}",
        watchdog_restore_s=f"{qos.watchdog_restore_ms / 1000:.2f}",
    )


def eos_view(switch: SwitchView) -> EosView:
    own_subnet = str(ip_interface(switch.gateway).network) if switch.gateway else ""
    return EosView(
        port_runs=list(_port_runs(switch)),
        idle_ports=list(_idle_ports(switch.ports)),
        neighbors=[(port.peer_address, port.peer_asn, port.description) for port in switch.peers],
        discarded=[prefix for prefix in switch.summaries if prefix != own_subnet],
        qos=_qos_view(switch.qos, switch.model.asic.startswith(_VOQ_CHIPS)) if switch.qos else None,
    )


def _refusals(needs: SwitchRequirements) -> Iterator[Limit]:
    for port in needs.ports:
        if not _speed(port.mode):
            yield Limit(f"eos has no speed setting for {port.mode} in a cage of {port.mode.cage.lanes} lanes")


def _caveats(needs: SwitchRequirements) -> Iterator[Limit]:
    model = needs.model
    if needs.qos and not model.asic.startswith(_SHARED_BUFFER_CHIPS + _VOQ_CHIPS):
        yield Limit(
            f"eos queue commands depend on the chip, and those for {model.id} assume a Tomahawk",
            "give the switch's asic in the catalog, or check that it takes uc-tx-queue",
        )
    if needs.load_balancing == "flowlet" and needs.overlay and needs.role == "leaf":
        yield Limit(
            "it is unconfirmed that eos balances by load the packets that a leaf itself puts into VXLAN",
            "check it on one leaf, or set routing.overlay to none",
        )
    if not model.max_ecmp and needs.max_paths > _USUAL_MAX_PATHS:
        yield Limit(
            f"it is unconfirmed that eos on {model.id} spreads a route over {needs.max_paths} paths",
            "ask Arista, and give the switch's max_ecmp in the catalog",
        )
    for port in needs.ports:
        if port.mode.cages_taken > 1:
            yield Limit(
                f"eos configs leave the cage after each {port.mode} one shut down, which may not free its ports",
                f"check on one {model.id} that all {port.mode.ports} ports of a cage become active",
            )


PLATFORM = Platform(
    "Arista EOS",
    {"startup-config": ConfigFile("eos/startup-config.j2", extra="eos/extra.j2", last_line="end")},
    max_paths=600,
    load_balancing=("ecmp", "flowlet"),
    weights_from="eos",
    gnmi_port=_GNMI_PORT,
    features={
        "Breakout, FEC": "Yes",
        "Hashing": "EOS's default: addresses, ports and ingress port; no seed or queue pair",
        "DSCP and ECN through VXLAN": "Yes, where the platform has it",
        "Headroom": "EOS's own",
        "ECN unit": "Bytes",
        "Telemetry": "gNMI",
        "Checked by": "Arista's pyavd",
    },
    refusals=_refusals,
    caveats=_caveats,
    view=eos_view,
)
