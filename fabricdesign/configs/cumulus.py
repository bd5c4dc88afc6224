"""What Cumulus Linux needs beyond the neutral view: each release's words and limits, breakouts and QoS profiles."""

from __future__ import annotations

import math
from collections.abc import Iterator
from ipaddress import ip_interface
from typing import NamedTuple

from fabricdesign.catalog import PortMode, Switch
from fabricdesign.configs.platform import ConfigFile, Limit, Platform, SwitchRequirements
from fabricdesign.configs.views import PortView, SwitchView
from fabricdesign.enums import NetworkName
from fabricdesign.intent.schema.configs import Configs
from fabricdesign.model import QosPolicy
from fabricdesign.units import speed_text

_OLD_RELEASE, _SPECTRUM_6_RELEASE = "5.14", "5.18"
_VERSION, _BALANCING = ("configs", "cumulus_version"), ("routing", "load_balancing")
_SPEEDS_GBPS = (1, 10, 25, 40, 50, 100, 200, 400, 800)
_ADAPTIVE_GENERATION, _ADAPTIVE_GBPS = 4, (200, 400)
_GNMI_PORT = 9339
_HOSTS_VLAN = 10
# `qos.roce` gives this queue the lossless pool. NVIDIA's recipe for another priority maps that priority to it.
_ROCE_QUEUE = 3
_PRIORITIES = 8


class Syntax(NamedTuple):
    """What 5.15 renamed. `on` and `off` are quoted, since YAML 1.1 reads them as booleans."""

    old: bool
    enabled: str
    disabled: str
    on: str
    off: str
    ip: str


_OLD_SYNTAX = Syntax(True, 'enable: "on"', 'enable: "off"', '"on"', '"off"', "ip")
_NEW_SYNTAX = Syntax(False, "state: enabled", "state: disabled", "enabled", "disabled", "ipv4")


class CumulusBreakout(NamedTuple):
    ports: int
    """0 in a cage that its neighbor's mode makes unusable."""
    lanes_per_port: int


class CumulusPort(NamedTuple):
    port: PortView
    fec: str
    """Empty on RJ45, which has none to set."""
    auto_negotiate: str
    cable_m: int
    adaptive: bool


class CumulusView(NamedTuple):
    syntax: Syntax
    hostname: str
    gnmi: bool
    """Whether the chip has a gNMI server."""
    gnmi_address: str
    gnmi_port: int
    breakouts: dict[int, CumulusBreakout]
    rows: list[CumulusPort]
    hosts_vlan: int
    hosts_mtu: int
    cable_lengths_m: list[int]
    roce_queue: int
    queue_by_priority: list[int]
    weights: list[tuple[int, int]]
    """Each weighted queue, with its percentage."""
    watchdog_polls: int
    sets_weights: bool
    underlay_summaries: tuple[str, ...]
    blackholes: list[str]
    """`network` announces only a prefix that is in the routing table, so these summaries get a route of their own."""
    host_routes: dict[str, list[PortView]]


def _has_gnmi(model: Switch) -> bool:
    return model.spectrum_generation != 1


def _breakouts(ports: list[PortView]) -> Iterator[tuple[int, CumulusBreakout]]:
    for cage, mode in {port.place.cage: port.place.mode for port in ports}.items():
        if mode.ports > 1:
            yield cage, CumulusBreakout(mode.ports, mode.cage.lanes // mode.ports)
        if mode.cages_taken == 2:
            yield cage + 1, CumulusBreakout(0, 0)


def _row(switch: SwitchView, syntax: Syntax, port: PortView) -> CumulusPort:
    return CumulusPort(
        port,
        "" if port.place.mode.cage.form == "RJ45" else '"off"' if port.fec == "none" else "rs",
        syntax.on if port.negotiates else syntax.off,
        max(1, math.ceil(port.length_m)),
        switch.load_balancing == "spray" and bool(port.peer_asn),
    )


def _queues(qos: QosPolicy) -> list[int]:
    queues = {strict: strict for strict in qos.strict_classes} | {qos.priority: _ROCE_QUEUE}
    return [queues.get(priority, 0) for priority in range(_PRIORITIES)]


def cumulus_view(switch: SwitchView) -> CumulusView:
    syntax, qos = _OLD_SYNTAX if switch.options.cumulus_version == _OLD_RELEASE else _NEW_SYNTAX, switch.qos
    rows = [_row(switch, syntax, port) for port in switch.ports]
    queues = _queues(qos) if qos else []
    own_subnet = str(ip_interface(switch.gateway).network) if switch.gateway else ""
    host_routes: dict[str, list[PortView]] = {}
    for address, port in switch.host_routes:
        host_routes.setdefault(address, []).append(port)
    return CumulusView(
        syntax=syntax,
        hostname=switch.hostname.replace(".", "-"),  # NVUE takes no dot.
        gnmi=_has_gnmi(switch.model),
        gnmi_address=switch.management.address.partition("/")[0] if switch.management else "",
        gnmi_port=_GNMI_PORT,
        breakouts=dict(_breakouts(switch.ports)),
        rows=rows,
        hosts_vlan=_HOSTS_VLAN,
        hosts_mtu=min((port.mtu for port in switch.ports if port.bridged), default=0),
        cable_lengths_m=sorted({row.cable_m for row in rows}),
        roce_queue=_ROCE_QUEUE,
        queue_by_priority=queues,
        weights=[(queues[traffic_class], percent) for traffic_class, percent in qos.weights] if qos else [],
        watchdog_polls=math.ceil(qos.watchdog_detect_ms / qos.watchdog_poll_ms) if qos else 0,
        # A leaf gives its own routes a weight of one; the tiers above add up what their paths carry, unasked.
        sets_weights=switch.load_balancing == "weighted" and switch.role == "leaf",
        underlay_summaries=() if switch.overlay else switch.summaries,
        blackholes=[prefix for prefix in switch.summaries if prefix != own_subnet],
        host_routes=host_routes,
    )


def _widest_ecmp(generation: int, version: str) -> int:
    if generation == 1:
        return 64
    return 256 if generation >= 4 and version != _OLD_RELEASE else 128


def _platform_refusals(needs: SwitchRequirements, generation: int) -> Iterator[Limit]:
    model, version = needs.model, needs.options.cumulus_version
    if model.cage.form == "CPO":
        yield Limit(f"Cumulus Linux's documentation has no port names or breakouts for the optics of {model.id}")
    elif generation >= 6 and version != _SPECTRUM_6_RELEASE:
        # The default release is our choice, so it is no fault of the intent.
        stated = version != Configs().cumulus_version
        yield Limit(
            f"{model.id} needs Cumulus Linux {_SPECTRUM_6_RELEASE}, not {version}",
            f"set configs.cumulus_version: {_SPECTRUM_6_RELEASE}",
            _VERSION if stated else (),
        )


def _has_mode(generation: int, mode: PortMode) -> bool:
    unsplit_spectrum_6 = generation >= 6 and mode.ports == 1 and mode.cage.lanes == 8
    return mode.gbps in _SPEEDS_GBPS and mode.ports in (1, 2, 4, 8) and not unsplit_spectrum_6


def _width_refusals(needs: SwitchRequirements, generation: int) -> Iterator[Limit]:
    version = needs.options.cumulus_version
    limit = _widest_ecmp(generation, version)
    if needs.max_paths <= limit:
        return
    reason = f"ECMP is {needs.max_paths} wide; Cumulus Linux {version} allows {limit} on {needs.model.id}"
    if needs.max_paths <= _widest_ecmp(generation, _SPECTRUM_6_RELEASE):
        yield Limit(reason, "set configs.cumulus_version to 5.15 or later", _VERSION)
    else:
        yield Limit(
            reason, f"use fewer, faster uplinks, and routing.max_paths of {limit} or less", ("routing", "max_paths")
        )


def _spray_refusals(needs: SwitchRequirements, generation: int) -> Iterator[Limit]:
    fix = "set routing.load_balancing to ecmp or weighted"
    if generation != _ADAPTIVE_GENERATION:
        reason = f"Cumulus Linux documents adaptive routing for Spectrum-4 only, and {needs.model.id} has another chip"
        yield Limit(reason, fix, _BALANCING)
        return
    for port in needs.ports:
        if port.to_switch and port.mode.gbps not in _ADAPTIVE_GBPS:
            reason = f"Cumulus Linux has no adaptive routing on {speed_text(port.mode.gbps)} links"
            yield Limit(reason, f"use 200G or 400G between switches, or {fix}", _BALANCING)


def _refusals(needs: SwitchRequirements) -> Iterator[Limit]:
    if not (generation := needs.model.spectrum_generation):
        yield Limit(f"Cumulus Linux configs are for Spectrum chips, and the catalog gives {needs.model.id} none")
        return
    yield from _platform_refusals(needs, generation)
    for port in needs.ports:
        if not _has_mode(generation, port.mode):
            yield Limit(f"Cumulus Linux has no {port.mode} mode on {needs.model.id}")
    yield from _width_refusals(needs, generation)
    if needs.load_balancing == "spray" and "spray" in needs.model.adaptive:
        yield from _spray_refusals(needs, generation)


def _caveats(needs: SwitchRequirements) -> Iterator[Limit]:
    if not _has_gnmi(needs.model):
        yield Limit(f"Cumulus Linux has no gNMI server on {needs.model.id}", "monitor these switches another way")
    elif not needs.managed:
        yield Limit(
            "gNMI is off, as Cumulus Linux must be told its own address and the management port asks DHCP",
            "turn it on as startup.yaml's comment shows"
            + ", or set management: true" * (needs.network != NetworkName.MANAGEMENT),
        )
    if needs.load_balancing == "spray":
        yield Limit(
            "NVIDIA supports adaptive routing as part of Spectrum-X, whose NIC settings are not in these configs",
            "set the NICs up from NVIDIA's Spectrum-X deployment guide",
            _BALANCING,
        )


PLATFORM = Platform(
    "Cumulus Linux",
    {"startup.yaml": ConfigFile("cumulus/startup.yaml.j2", "yaml", "cumulus/extra.j2")},
    max_paths=256,
    load_balancing=("ecmp", "weighted", "spray"),
    weights_from="frr",
    gnmi_port=_GNMI_PORT,
    features={
        "Breakout, FEC": "Yes",
        "Hashing": "Addresses and ports, with a seed",
        "DSCP and ECN through VXLAN": "Yes",
        "Headroom": "The switch's own, from each cable's length",
        "ECN unit": "Bytes",
        "Telemetry": "gNMI, given a management address; not on Spectrum-1",
        "Checked by": "Each release's NVUE schema",
    },
    refusals=_refusals,
    caveats=_caveats,
    view=cumulus_view,
)
