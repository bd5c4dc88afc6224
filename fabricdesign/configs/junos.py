"""What Junos Evolved needs beyond the neutral view: frame sizes, BGP groups, forwarding classes and PFC profiles."""

from __future__ import annotations

import math
from collections.abc import Iterator
from typing import NamedTuple

from fabricdesign.catalog import PortMode
from fabricdesign.catalog.port_names import management_port_name, switch_port_name
from fabricdesign.configs.platform import ConfigFile, Limit, Platform, SwitchRequirements
from fabricdesign.configs.views import PortView, SwitchView
from fabricdesign.enums import NetworkName
from fabricdesign.model import QosPolicy

_HEADER_BYTES = 14
_ECMP_STEPS = (16, *range(32, 513, 32))
_GNMI_PORT = 32767
_STOCK_CABLE_M = 100
_WATCHDOG_POLL_MS = 100
# The chip of Juniper's validated AI design. Its buffer split and its VXLAN are vouched for on no other.
_VALIDATED_ASIC = "Tomahawk 5"
# RS(544) has no keyword: PAM4 lanes can't run without it, and Junos picks it from the optic.
_FEC_KEYWORDS = {"none": "none", "rs528": "fec91"}
_CLASS_NAMES = {0: "best-effort", 6: "CNP", 7: "network-control"}


class JunosCage(NamedTuple):
    name: str
    ports: int
    gbps: int
    blocked: str
    """The next cage, where this one's mode leaves it unusable."""


class BgpGroup(NamedTuple):
    """Underlay sessions that share their policies."""

    name: str
    peers: list[PortView]
    senses_bandwidth: bool


class ForwardingClass(NamedTuple):
    name: str
    queue: int
    code_points: str
    lossless: bool
    weight_percent: int | None
    """None for a strict class."""


class Cos(NamedTuple):
    classes: list[ForwardingClass]
    dscp_bits: str
    priority_bits: str
    cable_lengths_m: list[int]
    """One PFC profile for each."""
    ports: list[tuple[PortView, int]]
    """Each with its profile's cable length."""
    watchdog_poll_ms: int
    watchdog_polls: int
    tuned_buffers: bool


class JunosView(NamedTuple):
    management_port: str
    gnmi_port: int
    header_bytes: int
    fec_keywords: dict[str, str]
    cages: list[JunosCage]
    gateway_mtu: int
    maximum_ecmp: int
    underlay_summaries: tuple[str, ...]
    groups: list[BgpGroup]
    sums_bandwidth: bool
    cos: Cos | None


def junos_view(switch: SwitchView) -> JunosView:
    return JunosView(
        management_port=management_port_name("junos"),
        gnmi_port=_GNMI_PORT,
        header_bytes=_HEADER_BYTES,
        fec_keywords=_FEC_KEYWORDS,
        cages=list(_cages(switch)),
        gateway_mtu=min((port.mtu for port in switch.ports if port.bridged), default=0),
        maximum_ecmp=next((step for step in _ECMP_STEPS if step >= switch.max_paths), _ECMP_STEPS[-1]),
        underlay_summaries=() if switch.overlay else switch.summaries,
        groups=_groups(switch),
        sums_bandwidth=switch.load_balancing == "weighted" and switch.role != "leaf",
        cos=_cos(switch, switch.qos) if switch.qos else None,
    )


def _cage_name(cage: int, mode: PortMode) -> str:
    return switch_port_name("junos", cage, 0, mode).partition(":")[0]


def _cages(switch: SwitchView) -> Iterator[JunosCage]:
    for cage, mode in {port.place.cage: port.place.mode for port in switch.ports}.items():
        blocked = _cage_name(cage + 1, mode) if mode.cages_taken == 2 else ""
        yield JunosCage(_cage_name(cage, mode), mode.ports, mode.gbps, blocked)


def _groups(switch: SwitchView) -> list[BgpGroup]:
    """A discovered neighbor has no statement of its own, so only a group for each ASN can insist on the right one."""
    members: dict[str, list[PortView]] = {}
    for peer in switch.peers:
        direction = "UPLINKS" if peer.uplink else "DOWNLINKS"
        members.setdefault(f"{direction}-{peer.peer_asn}" if switch.unnumbered else direction, []).append(peer)
    # Bandwidth is measured only on the last hop to a leaf: doing so further on would overwrite the sum that came in.
    last_hop = switch.load_balancing == "weighted" and switch.role == "spine"
    return [BgpGroup(name, peers, last_hop and not peers[0].uplink) for name, peers in members.items()]


def _cos(switch: SwitchView, qos: QosPolicy) -> Cos:
    weights, names = dict(qos.weights), _CLASS_NAMES | {qos.priority: "ROCE"}
    lengths_m = [_STOCK_CABLE_M * max(1, math.ceil(port.length_m / _STOCK_CABLE_M)) for port in switch.ports]
    return Cos(
        classes=[
            ForwardingClass(
                names[queue],
                queue,
                " ".join(f"{dscp:06b}" for dscp, own in enumerate(qos.class_by_dscp) if own == queue),
                queue == qos.priority,
                weights.get(queue),
            )
            for queue in sorted({*weights, *qos.strict_classes})
        ],
        dscp_bits=f"{qos.dscp:06b}",
        priority_bits=f"{qos.priority:03b}",
        cable_lengths_m=sorted(set(lengths_m)),
        ports=list(zip(switch.ports, lengths_m, strict=True)),
        watchdog_poll_ms=_WATCHDOG_POLL_MS,
        watchdog_polls=math.ceil(qos.watchdog_detect_ms / _WATCHDOG_POLL_MS),
        tuned_buffers=switch.model.asic == _VALIDATED_ASIC,
    )


def _caveats(needs: SwitchRequirements) -> Iterator[Limit]:
    model, validated = needs.model.id, needs.model.asic == _VALIDATED_ASIC
    is_vtep = needs.overlay and needs.role == "leaf"
    if needs.qos and not validated:
        yield Limit(
            f"{model} keeps the stock buffer split, as we have Juniper's split for RoCE only for {_VALIDATED_ASIC}",
            "add Juniper's class-of-service shared-buffer lines for this switch in junos/extra.j2",
        )
    if any(port.copper for port in needs.ports):
        yield Limit(
            f"copper links auto-negotiate, and it is not confirmed that {model} does so at every speed",
            "bring one link of each kind up before you order, or set cabling.copper: false",
        )
    if is_vtep and not validated:
        yield Limit(
            f"we know of no validated design in which {model} ends EVPN type-5 tunnels",
            "confirm in Juniper's Feature Explorer that your release does, and that it carries DSCP and ECN through",
        )
    if is_vtep and needs.load_balancing == "weighted":
        yield Limit(
            "it is not confirmed that junos applies the underlay's weights to VXLAN traffic",
            "check it on one leaf with a spine's link down, or set routing.overlay to none",
        )
    if needs.network == NetworkName.FRONTEND and needs.role == "leaf":
        yield Limit(
            "the design has no ASN for border routers, so junos leaves accept any and wait for them to connect",
            "do not make a border router's sessions passive",
        )


PLATFORM = Platform(
    "Junos Evolved",
    {"junos.set": ConfigFile("junos/junos.set.j2", extra="junos/extra.j2")},
    max_paths=128,
    load_balancing=("ecmp", "weighted", "flowlet", "spray"),
    weights_from="junos",
    gnmi_port=_GNMI_PORT,
    features={
        "Breakout, FEC": "Yes; PAM4 lanes get their FEC from the optic",
        "Hashing": "Addresses and ports, seed by tier; no queue pair",
        "DSCP and ECN through VXLAN": "Copied by default",
        "Headroom": "The switch's own, from cable length",
        "ECN unit": "Percent of the queue",
        "Telemetry": "gNMI over TLS, with your certificate",
        "Checked by": "Juniper's YANG, 24.4R1-EVO",
    },
    caveats=_caveats,
    view=junos_view,
)
