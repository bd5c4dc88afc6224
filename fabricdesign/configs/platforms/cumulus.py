"""The renderer for Cumulus Linux: each release's keywords and limits, breakouts and QoS profiles.

These differ on purpose from NVIDIA's Enterprise Reference Architectures (github.com/NVIDIA/enterprise-ras at 6c19a59:
the core and out-of-band switches for 5.13, and the GPU leaf `gl-plane2-05` of 2-8-9-800 for 5.16):
- Each server port is a routed /31 and out-of-band switches route, with no stretched VLANs, VRR or multihoming, so that
  no broadcast domain spans leaves.
- `network` takes the place of `redistribute connected`, so that tables don't grow with the ports.
- Route targets are stated, since other systems derive other ones.
- EVPN shares each link's session where it can, which takes fewer sessions. BFD runs on links too, since a silently dead
  one must leave the ECMP group.
- `wait-for-install` is on, or a returning switch would drop what it can't yet forward.
- Speed, FEC, ECMP width (64 by default) and hash seed are stated, to match the design. So are the DSCPs, weights, cable
  lengths and ECN, where `qos.roce` alone has DSCP 24-31, equal weights and 100 m.
- The watchdog guards every port and not only those to servers, since a deadlock forms between switches.
- Unused ports are left out, since a replace leaves them unconfigured.
- eth0 is static where the design has its address, so that it stays reachable when DHCP is down.
- Passwords and LDAP would put a secret in the bundle. Banners, time zone, histograms and VRF leaking are the site's.

The source is NVIDIA's user guide, in github.com/CumulusNetworks/docs under `content/cumulus-linux-5*`:
- 5.14 to 5.18: Equal Cost Multipath Load Sharing.
- 5.15: What's New, EVPN Basic Configuration, Inter-subnet Routing, VLAN-aware Bridge Mode, gNMI Streaming, NVUE CLI,
  NTP, Using sudo.
- 5.16: Optional BGP Configuration, BGP Weighted Equal Cost Multipath, Static Routing, NVUE CLI, BFD, DHCP Relays.
- 5.18: What's New, Switch Port Attributes, Quality of Service, RDMA over Converged Ethernet, Zero Touch Provisioning,
  User Accounts, Interface Configuration and Management, Optional BGP Configuration.
- 5.9: Firewall Rules. An unidentified 5.x: VXLAN Tunnel DSCP Operations.
"""

from __future__ import annotations

import math
from collections.abc import Iterator
from typing import NamedTuple

from fabricdesign.catalog import PortMode, Switch
from fabricdesign.configs.platform import LOAD_BALANCING_KEY, Platform, SwitchRequirements, gnmi_facts
from fabricdesign.configs.views import (
    PortView,
    SwitchView,
    gateway_mtu,
    summaries_without_route,
    underlay_summaries,
    used_cages,
)
from fabricdesign.enums import LoadBalancing, NetworkName
from fabricdesign.errors import Problem, any_of
from fabricdesign.intent.schema.configs import Configs
from fabricdesign.intent.schema.services import SshKey
from fabricdesign.model import QosPolicy
from fabricdesign.units import speed_text

_NOS = "cumulus"
_OLD_RELEASE = "5.14"
_SPECTRUM_6_RELEASE = "5.18"
_RELEASE_KEY = ("configs", "cumulus_version")
_SPEEDS_GBPS = (1, 10, 25, 40, 50, 100, 200, 400, 800)
_PORTS_IN_A_CAGE = (1, 2, 4, 8)
_ADAPTIVE_ROUTING_GENERATION = 4
_ADAPTIVE_ROUTING_GBPS = (200, 400)
_HOSTS_VLAN = 10
# `qos.roce` gives this queue the lossless pool. NVIDIA's recipe for another priority maps that priority to it.
_ROCE_QUEUE = 3
_BEST_EFFORT_QUEUE = 0
_PRIORITIES = 8
_FIRST_USER = "cumulus"
_ADMINS_KEY = ("site", "admins")
# From the list in NVIDIA's User Accounts page, less the names that the intent refuses on every OS.
_SYSTEM_ACCOUNTS = frozenset(
    ("dnsmasq", "games", "gnats", "irc", "list", "lp", "man", "messagebus", "news", "proxy", "snmp", "uucp", "uuidd")
)
# NVUE's default on a link, and NVIDIA's reference architectures' between loopbacks.
_LINK_BFD_MS = 300
_LOOPBACK_BFD_MS = 1000


class Syntax(NamedTuple):
    """The keywords that release 5.15 renamed. `on` and `off` are quoted, since YAML 1.1 reads them as booleans."""

    old: bool
    enabled: str
    disabled: str
    on: str
    off: str
    ip: str


_OLD_SYNTAX = Syntax(old=True, enabled='enable: "on"', disabled='enable: "off"', on='"on"', off='"off"', ip="ip")
_NEW_SYNTAX = Syntax(
    old=False, enabled="state: enabled", disabled="state: disabled", on="enabled", off="disabled", ip="ipv4"
)


class CumulusBreakout(NamedTuple):
    """How one cage is split."""

    ports: int
    """It is 0 in a cage that its neighbor's mode makes unusable."""
    lanes_per_port: int


class CumulusPort(NamedTuple):
    """A port, with its settings in NVUE's words."""

    port: PortView
    fec: str
    """It is empty on RJ45, which has no FEC to set."""
    auto_negotiate: str
    cable_m: int
    adaptive: bool


class Sessions(NamedTuple):
    """The BGP sessions that share an outbound route map."""

    path: str
    """NVUE's words for their outbound policy."""
    route_map: str
    """The map that the config gives them, or empty."""


class CumulusView(NamedTuple):
    """What templates know as `cumulus`. Users' templates rely on the names and order of these records' fields."""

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
    """Each of these lengths gets a PFC profile."""
    roce_queue: int
    queue_by_priority: list[int]
    weights: list[tuple[int, int]]
    """Each weighted queue, with its percentage."""
    watchdog_polls: int
    sets_weights: bool
    """Whether the switch gives its routes a weight of one. The tiers above add up what their paths carry, unasked."""
    underlay_summaries: tuple[str, ...]
    blackholes: list[str]
    """`network` announces only a prefix that is in the routing table, so these summaries get a route of their own."""
    host_routes: dict[str, list[PortView]]
    """The ports that lead to each dual-homed host, by its address."""
    keys_by_user: dict[str, tuple[SshKey, ...]]
    services_vrf: str
    """The VRF from which the switch reaches the site's servers."""
    relay_upstreams: list[str]
    """The interfaces on which a DHCP server's answer may arrive."""
    bfd_by_group: dict[str, str]
    """The BFD timers of each peer group that has any, as NVUE's keys and values."""
    sessions: list[Sessions]
    """Everything to which the switch announces routes."""


def cumulus_view(switch: SwitchView) -> CumulusView:
    """Work out what the Cumulus Linux templates need beyond the neutral view."""
    syntax = _OLD_SYNTAX if switch.options.cumulus_version == _OLD_RELEASE else _NEW_SYNTAX
    sprays = switch.load_balancing == LoadBalancing.SPRAY
    rows = [_port_row(port, syntax, sprays) for port in switch.ports]

    queue_by_priority = []
    weights = []
    watchdog_polls = 0
    if switch.qos:
        queue_by_priority = _queue_by_priority(switch.qos)
        weights = [(queue_by_priority[priority], percent) for priority, percent in switch.qos.weights]
        watchdog_polls = math.ceil(switch.qos.watchdog_detect_ms / switch.qos.watchdog_poll_ms)

    host_routes: dict[str, list[PortView]] = {}
    for address, port in switch.host_routes:
        host_routes.setdefault(address, []).append(port)

    keys_by_user: dict[str, tuple[SshKey, ...]] = {_FIRST_USER: ()}
    for admin in switch.site.admins:
        keys_by_user[admin.name] = admin.ssh_keys

    sets_weights = switch.load_balancing == LoadBalancing.WEIGHTED and switch.role == "leaf"
    return CumulusView(
        syntax=syntax,
        hostname=nvue_hostname(switch.hostname),
        gnmi=_has_gnmi(switch.model),
        gnmi_address=switch.management.address.partition("/")[0] if switch.management else "",
        gnmi_port=gnmi_facts(_NOS).port,
        breakouts=_breakouts(switch),
        rows=rows,
        hosts_vlan=_HOSTS_VLAN,
        hosts_mtu=gateway_mtu(switch),
        cable_lengths_m=sorted({row.cable_m for row in rows}),
        roce_queue=_ROCE_QUEUE,
        queue_by_priority=queue_by_priority,
        weights=weights,
        watchdog_polls=watchdog_polls,
        sets_weights=sets_weights,
        underlay_summaries=underlay_summaries(switch),
        blackholes=summaries_without_route(switch),
        host_routes=host_routes,
        keys_by_user=keys_by_user,
        services_vrf="default" if switch.in_band else "mgmt",
        relay_upstreams=_relay_upstreams(switch),
        bfd_by_group=_bfd_by_group(switch),
        sessions=_sessions(switch, sets_weights),
    )


def nvue_hostname(name: str) -> str:
    """Spell a switch's name for NVUE, which takes no dot."""
    return name.replace(".", "-")


def _relay_upstreams(switch: SwitchView) -> list[str]:
    if not switch.dhcp_server:
        return []
    routed = [port.name for port in switch.ports if not port.bridged]
    # NVUE wants at least one. A leaf with no routed port can only have the server in its own subnet.
    return routed or [f"vlan{_HOSTS_VLAN}"]


def _bfd_by_group(switch: SwitchView) -> dict[str, str]:
    interval_ms_by_group = {}
    if switch.bfd and switch.peers:
        interval_ms_by_group["FABRIC"] = _LINK_BFD_MS
    if switch.bfd and switch.overlay_peers:
        interval_ms_by_group["OVERLAY"] = _LOOPBACK_BFD_MS
    return {
        group: f"detect-multiplier: 3, min-rx-interval: {interval_ms}, min-tx-interval: {interval_ms}"
        for group, interval_ms in interval_ms_by_group.items()
    }


def _sessions(switch: SwitchView, sets_weights: bool) -> list[Sessions]:
    def sessions(vrf: str, peers: str, family: str, route_map: str = "") -> Sessions:
        return Sessions(f"vrf {vrf} router bgp {peers} address-family {family} policy outbound", route_map)

    found = []
    if switch.peers:
        found.append(sessions("default", "peer-group FABRIC", "ipv4-unicast", "WEIGHTS" if sets_weights else ""))
    if switch.peers and switch.overlay:
        group = "OVERLAY" if switch.overlay_peers else "FABRIC"
        found.append(sessions("default", f"peer-group {group}", "l2vpn-evpn"))
    for tenant in switch.tenants:
        for peer in switch.border_peers:
            found.append(sessions(tenant.vrf, f"neighbor {peer.peer_address}", "ipv4-unicast"))
    return found


def _has_gnmi(model: Switch) -> bool:
    return model.spectrum_generation not in gnmi_facts(_NOS).not_on_spectrum


def _breakouts(switch: SwitchView) -> dict[int, CumulusBreakout]:
    """Find the cages that are split, and those that a split neighbor disables."""
    breakouts = {}
    for cage, mode in used_cages(switch).items():
        if mode.ports > 1:
            breakouts[cage] = CumulusBreakout(ports=mode.ports, lanes_per_port=mode.cage.lanes // mode.ports)
        if mode.cages_taken == 2:
            breakouts[cage + 1] = CumulusBreakout(ports=0, lanes_per_port=0)
    return breakouts


def _port_row(port: PortView, syntax: Syntax, sprays: bool) -> CumulusPort:
    if port.place.mode.cage.form == "RJ45":
        fec = ""
    elif port.fec == "none":
        fec = '"off"'
    else:
        fec = "rs"
    auto_negotiate = syntax.on if port.negotiates else syntax.off
    cable_m = max(1, math.ceil(port.length_m))
    adaptive = sprays and port.peer_asn != 0
    return CumulusPort(port, fec, auto_negotiate, cable_m, adaptive)


def _queue_by_priority(qos: QosPolicy) -> list[int]:
    queues = [_BEST_EFFORT_QUEUE] * _PRIORITIES
    for priority in qos.strict_classes:
        queues[priority] = priority
    queues[qos.priority] = _ROCE_QUEUE
    return queues


def _refusals(requirements: SwitchRequirements) -> Iterator[Problem]:
    model = requirements.model
    generation = model.spectrum_generation
    if not generation:
        message = f"Cumulus Linux configs are for Spectrum chips, and the catalog gives {model.id} none"
        yield Problem(key=(), message=message, fix="")
        return
    yield from _model_refusals(requirements, generation)
    for port in requirements.ports:
        if not _has_mode(generation, port.mode):
            yield Problem(key=(), message=f"Cumulus Linux has no {port.mode} mode on {model.id}", fix="")
    yield from _ecmp_width_refusals(requirements, generation)
    yield from _admin_refusals(requirements)
    if requirements.load_balancing == LoadBalancing.SPRAY and LoadBalancing.SPRAY in model.adaptive:
        yield from _spray_refusals(requirements, generation)


def _model_refusals(requirements: SwitchRequirements, generation: int) -> Iterator[Problem]:
    """Refuse a switch that the chosen release does not run on, or that its documentation does not cover."""
    model = requirements.model
    release = requirements.options.cumulus_version
    if model.cage.form == "CPO":
        message = f"Cumulus Linux's documentation has no port names or breakouts for the optics of {model.id}"
        yield Problem(key=(), message=message, fix="")
    elif generation >= 6 and release != _SPECTRUM_6_RELEASE:
        # The default release is our choice, so it is no error in the intent.
        is_default = release == Configs().cumulus_version
        yield Problem(
            key=() if is_default else _RELEASE_KEY,
            message=f"{model.id} needs Cumulus Linux {_SPECTRUM_6_RELEASE}, not {release}",
            fix=f"set configs.cumulus_version: {_SPECTRUM_6_RELEASE}",
            remedies=any_of(_RELEASE_KEY, _SPECTRUM_6_RELEASE),
        )


def _admin_refusals(requirements: SwitchRequirements) -> Iterator[Problem]:
    for position, admin in enumerate(requirements.site.admins):
        key = (*_ADMINS_KEY, position, "name")
        if "." in admin.name:
            message = f"Cumulus Linux takes no dot in a user's name, such as {admin.name}"
            yield Problem(key=key, message=message, fix=f"write {admin.name.replace('.', '-')}")
        elif admin.name in _SYSTEM_ACCOUNTS or admin.name.startswith("systemd-"):
            message = f"{admin.name} is an account of Cumulus Linux's own"
            yield Problem(key=key, message=message, fix="use another name, such as netops")


def _has_mode(generation: int, mode: PortMode) -> bool:
    if generation >= 6 and mode.ports == 1 and mode.cage.lanes == 8:
        return False  # Spectrum-6 can't give all eight lanes to one port.
    return mode.gbps in _SPEEDS_GBPS and mode.ports in _PORTS_IN_A_CAGE


def _widest_ecmp(generation: int, release: str) -> int:
    if generation == 1:
        return 64
    if generation < 4 or release == _OLD_RELEASE:
        return 128
    return 256


def _ecmp_width_refusals(requirements: SwitchRequirements, generation: int) -> Iterator[Problem]:
    release = requirements.options.cumulus_version
    width = requirements.max_paths
    limit = _widest_ecmp(generation, release)
    if width <= limit:
        return
    message = f"needs {width}-way ECMP; Cumulus Linux {release} allows {limit} on {requirements.model.id}"
    if width <= _widest_ecmp(generation, _SPECTRUM_6_RELEASE):
        fix = "set configs.cumulus_version to 5.15 or later"
        yield Problem(key=_RELEASE_KEY, message=message, fix=fix, remedies=any_of(_RELEASE_KEY, "5.15"))
    else:
        fix = f"use fewer, faster uplinks, and routing.max_paths of {limit} or less"
        yield Problem(key=("routing", "max_paths"), message=message, fix=fix)


def _spray_refusals(requirements: SwitchRequirements, generation: int) -> Iterator[Problem]:
    fix = "set routing.load_balancing to ecmp or weighted"
    remedies = any_of(LOAD_BALANCING_KEY, "ecmp", "weighted")
    if generation != _ADAPTIVE_ROUTING_GENERATION:
        model = requirements.model.id
        message = f"Cumulus Linux documents adaptive routing for Spectrum-4 only, and {model} has another chip"
        yield Problem(key=LOAD_BALANCING_KEY, message=message, fix=fix, remedies=remedies)
        return
    for port in requirements.ports:
        if port.to_switch and port.mode.gbps not in _ADAPTIVE_ROUTING_GBPS:
            yield Problem(
                key=LOAD_BALANCING_KEY,
                message=f"Cumulus Linux has no adaptive routing on {speed_text(port.mode.gbps)} links",
                fix=f"use 200G or 400G between switches, or {fix}",
                remedies=remedies,
            )


def _caveats(requirements: SwitchRequirements) -> Iterator[Problem]:
    if not _has_gnmi(requirements.model):
        yield Problem(
            key=(),
            message=f"Cumulus Linux has no gNMI server on {requirements.model.id}",
            fix="monitor these switches another way",
        )
    elif not requirements.has_management_address:
        fix = "turn it on as startup.yaml's comment shows"
        if requirements.network != NetworkName.MANAGEMENT:
            fix += ", or set management: true"
        yield Problem(
            key=(),
            message="gNMI is off, as Cumulus Linux must be told its own address and the management port asks DHCP",
            fix=fix,
        )
    if requirements.load_balancing == LoadBalancing.SPRAY:
        yield Problem(
            key=LOAD_BALANCING_KEY,
            message="NVIDIA supports adaptive routing as part of Spectrum-X, "
            "whose NIC settings are not in these configs",
            fix="set the NICs up from NVIDIA's Spectrum-X deployment guide",
        )


PLATFORM = Platform(refusals=_refusals, caveats=_caveats, view=cumulus_view)
