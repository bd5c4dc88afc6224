"""The renderer for Junos Evolved: frame sizes, BGP groups, forwarding classes and PFC profiles.

These differ on purpose from Juniper's validated design for the QFX5240:
- A pod's spines share an ASN, with no communities or `loops 2`, since the AS path stops loops on every OS.
- Only loopbacks and summaries are exported, which keeps tables small. The hold time is 9 s, since BFD may be off, and
  EVPN has `ttl 3`, which leaves a hop to spare.
- Each NIC has a routed IPv4 /31 and no IRB. A VRF has no loopback or `auto-export`, since tenants share no routes.
- The MTU and the queues are those of every other OS. QoS is set for each port, since headroom and ECN follow its length
  and speed.
- The flowset table may be smaller than 2,048, which leaves only 16 ECMP groups.
- `maximum-ecmp`, `hash-seed` and `hold-time` give wider ECMP, no polarization between tiers, and damping.
- The DDoS policer `resolve` stays on, since a /31 has one neighbor to resolve. A whole load leaves RSTP off.
- gNMI's private key is in the PKI, since no secret enters a bundle.

We have no source for any chip's ECMP limit, and allow 128. The model has no statement for hashing the queue pair, and
`flex-hashing` is documented only for MPLS. It also lacks the buffer statements, which follow the validated design.

Sources:
- github.com/Juniper/jvd at 005ab34: `aiml_multitenancy_backend` (ports, EVPN, QoS, buffers, DLB), `5stage_evpn_vxlan`
  (two strict queues, DHCP relay), `metro_ethernet_business_services` (`hold-time`), and the three-stage IPv6 guide
  (unnumbered BGP).
- github.com/Juniper/yang, 24.4R1-EVO.
- Juniper's documentation: BGP Link-Bandwidth Community, Dynamic Load Balancing, PFC Watchdog, Configure gRPC Services,
  Configure Flowset Table Size, Zero Touch Provisioning, Feature Explorer, and the references for `cable-length`,
  `circuit-id`, `fec`, `graceful-restart`, NTP's `server`, `shared-buffer` and `vxlan-disable-copy-tos-decap`. The
  circuit id's form is also that of Wikimedia's Junos OS switches.
- Moshiko Nayman, "BGP Link-Bandwidth with JunOS" (2024).
"""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from fabricdesign.catalog import PortMode
from fabricdesign.configs.platform import Platform, SwitchRequirements, gnmi_facts
from fabricdesign.configs.views import PortView, SwitchView, gateway_mtu, underlay_summaries, used_cages
from fabricdesign.enums import LoadBalancing, NetworkName
from fabricdesign.errors import Problem, any_of
from fabricdesign.intent.schema.services import is_host_name
from fabricdesign.model import QosPolicy
from fabricdesign.nos import load_nos

_NOS = "junos"
_ETHERNET_HEADER_BYTES = 14
_MAXIMUM_ECMP_VALUES = (16, *range(32, 513, 32))
_STOCK_CABLE_M = 100
_WATCHDOG_POLL_MS = 100
# The chip of Juniper's validated AI design. Its buffer split and its VXLAN are vouched for on no other.
_VALIDATED_ASIC = "Tomahawk 5"
# RS(544) has no keyword: PAM4 lanes can't run without it, and Junos picks it from the transceiver.
_FEC_KEYWORDS = {"none": "none", "rs528": "fec91"}
# DLB's groups share one table equally (Juniper: Configure Flowset Table Size in DLB Flowlet Mode).
_FLOWSET_TABLE_ENTRIES = 32_768
# From the size in Juniper's validated design down to the stock size.
_FLOWSET_SIZES = (2048, 1024, 512, 256)
_CLASS_NAMES = {0: "best-effort", 6: "CNP", 7: "network-control"}


class JunosCage(NamedTuple):
    """A cage in use, on which Junos sets the speed and the split of its ports."""

    name: str
    ports: int
    gbps: int
    blocked: str
    """The name of the next cage, where this one's mode leaves it unusable."""


class BgpGroup(NamedTuple):
    """Underlay sessions that share their policies."""

    name: str
    peers: list[PortView]
    senses_bandwidth: bool


class ForwardingClass(NamedTuple):
    """One queue, and the traffic that goes into it."""

    name: str
    queue: int
    code_points: str
    """Its DSCP values in binary, separated by spaces."""
    lossless: bool
    weight_percent: int | None
    """It is None for a strict class."""


class Cos(NamedTuple):
    """The lossless policy in the terms of Junos's `class-of-service`."""

    classes: list[ForwardingClass]
    dscp_bits: str
    priority_bits: str
    cable_lengths_m: list[int]
    """Each of these lengths gets a PFC profile."""
    ports: list[tuple[PortView, int]]
    """Each port, with the cable length of its PFC profile."""
    watchdog_poll_ms: int
    watchdog_polls: int
    tuned_buffers: bool


class JunosView(NamedTuple):
    """What templates know as `junos`. Users' templates rely on the names and order of these records' fields."""

    management_port: str
    gnmi_port: int
    header_bytes: int
    """What Junos counts in an interface's MTU beyond the IP packet."""
    fec_keywords: dict[str, str]
    cages: list[JunosCage]
    gateway_mtu: int
    maximum_ecmp: int
    underlay_summaries: tuple[str, ...]
    groups: list[BgpGroup]
    sums_bandwidth: bool
    """Whether the switch announces the total link bandwidth of its paths, for weighted ECMP."""
    cos: Cos | None
    disabled_ports: list[str]
    """The ports of held cages, and unusable ports or their unused cages. Junos enables any other port."""
    flowset_entries: int = 0
    """The flowlets that each ECMP group tracks. It is 0 where DLB keeps its stock settings."""
    export_terms: tuple[str, ...] = ()
    """Each policy term that announces routes, as `POLICY term TERM`. A drain lengthens the AS path in them."""


def junos_view(switch: SwitchView) -> JunosView:
    """Work out what the Junos templates need beyond the neutral view."""
    return JunosView(
        management_port=load_nos(_NOS).management_port,
        gnmi_port=gnmi_facts(_NOS).port,
        header_bytes=_ETHERNET_HEADER_BYTES,
        fec_keywords=_FEC_KEYWORDS,
        cages=[_cage(number, mode) for number, mode in used_cages(switch).items()],
        gateway_mtu=gateway_mtu(switch),
        maximum_ecmp=_maximum_ecmp(switch.max_paths),
        underlay_summaries=underlay_summaries(switch),
        groups=_bgp_groups(switch),
        sums_bandwidth=switch.load_balancing == LoadBalancing.WEIGHTED and switch.role != "leaf",
        cos=_class_of_service(switch, switch.qos) if switch.qos else None,
        disabled_ports=_disabled_ports(switch),
        flowset_entries=_flowset_entries(switch),
        export_terms=tuple(_export_terms(switch)),
    )


def _export_terms(switch: SwitchView) -> Iterator[str]:
    if switch.peers:
        yield "UNDERLAY term OWN"
        yield "UNDERLAY term LEARNED"
    if switch.overlay_peers:
        yield "OVERLAY term ALL"
    if switch.border_peers:
        yield "BORDER term FABRIC"


def _disabled_ports(switch: SwitchView) -> list[str]:
    cages_in_use = {port.name.partition(":")[0] for port in switch.ports} if switch.unusable_ports else set()
    names = []
    for number, mode in switch.held_cages:
        cages_in_use.add(_cage_name(number, mode))
        names += [load_nos(_NOS).port_name(number, slot, mode) for slot in range(mode.ports)]
    for name in map(str.lower, switch.unusable_ports):
        cage = name.partition(":")[0]
        names.append(name if cage in cages_in_use else cage)
    return list(dict.fromkeys(names))


def _maximum_ecmp(paths: int) -> int:
    """Round a number of paths up to a value that `maximum-ecmp` takes."""
    for value in _MAXIMUM_ECMP_VALUES:
        if value >= paths:
            return value
    return _MAXIMUM_ECMP_VALUES[-1]


def _flowset_entries(switch: SwitchView) -> int:
    """Choose the largest flowset table that leaves room for all of a switch's ECMP groups."""
    if switch.load_balancing != LoadBalancing.FLOWLET or switch.model.asic != _VALIDATED_ASIC:
        return 0
    groups = _ecmp_groups(switch)
    for entries in _FLOWSET_SIZES:
        if entries * groups <= _FLOWSET_TABLE_ENTRIES:
            return entries
    return _FLOWSET_SIZES[-1]


def _ecmp_groups(switch: SwitchView) -> int:
    """Estimate the ECMP groups that a switch needs, with room for failed links.

    Groups are made of all uplinks, of the parallel links to each neighbor, and on a core of the links to each pod. A
    neighbor above that loses its way to some leaf makes another, of all uplinks but its own.
    """
    links_by_neighbor = Counter(_neighbor(peer) for peer in switch.peers)
    parallel_groups = sum(links > 1 for links in links_by_neighbor.values())
    neighbors_above = {_neighbor(peer) for peer in switch.peers if peer.uplink}
    pods = {peer.peer_asn for peer in switch.peers if switch.role == "core"}
    return 1 + parallel_groups + len(pods) + len(neighbors_above)


def _neighbor(port: PortView) -> str:
    return port.description.partition(":")[0]


@cache
def _cage(number: int, mode: PortMode) -> JunosCage:
    blocked = _cage_name(number + 1, mode) if mode.cages_taken == 2 else ""
    return JunosCage(name=_cage_name(number, mode), ports=mode.ports, gbps=mode.gbps, blocked=blocked)


def _cage_name(number: int, mode: PortMode) -> str:
    first_port = load_nos(_NOS).port_name(number, 0, mode)
    return first_port.partition(":")[0]


def _bgp_groups(switch: SwitchView) -> list[BgpGroup]:
    """Group the underlay sessions by direction, and on unnumbered links by the neighbor's AS too."""
    peers_by_group: dict[str, list[PortView]] = {}
    for peer in switch.peers:
        name = "UPLINKS" if peer.uplink else "DOWNLINKS"
        if switch.unnumbered:
            # A discovered neighbor has no statement, so only a group for each AS can insist on the right one.
            name += f"-{peer.peer_asn}"
        peers_by_group.setdefault(name, []).append(peer)

    # Bandwidth is measured only on the last hop to a leaf: doing so further on would overwrite the sum that came in.
    is_weighted_spine = switch.load_balancing == LoadBalancing.WEIGHTED and switch.role == "spine"
    return [
        BgpGroup(name=name, peers=peers, senses_bandwidth=is_weighted_spine and not peers[0].uplink)
        for name, peers in peers_by_group.items()
    ]


def _class_of_service(switch: SwitchView, qos: QosPolicy) -> Cos:
    # Lengths are rounded up to whole multiples of the stock length, so that few profiles are needed.
    lengths_m = [_STOCK_CABLE_M * max(1, math.ceil(port.length_m / _STOCK_CABLE_M)) for port in switch.ports]
    return Cos(
        classes=list(_forwarding_classes(qos)),
        dscp_bits=f"{qos.dscp:06b}",
        priority_bits=f"{qos.priority:03b}",
        cable_lengths_m=sorted(set(lengths_m)),
        ports=list(zip(switch.ports, lengths_m, strict=True)),
        watchdog_poll_ms=_WATCHDOG_POLL_MS,
        watchdog_polls=math.ceil(qos.watchdog_detect_ms / _WATCHDOG_POLL_MS),
        tuned_buffers=switch.model.asic == _VALIDATED_ASIC,
    )


def _forwarding_classes(qos: QosPolicy) -> Iterator[ForwardingClass]:
    weights = dict(qos.weights)
    names = _CLASS_NAMES | {qos.priority: "ROCE"}
    for queue in sorted({*weights, *qos.strict_classes}):
        dscps = [dscp for dscp, traffic_class in enumerate(qos.class_by_dscp) if traffic_class == queue]
        yield ForwardingClass(
            name=names[queue],
            queue=queue,
            code_points=" ".join(f"{dscp:06b}" for dscp in dscps),
            lossless=queue == qos.priority,
            weight_percent=weights.get(queue),
        )


def _refusals(requirements: SwitchRequirements) -> Iterator[Problem]:
    for server in filter(is_host_name, requirements.site.ntp):
        yield Problem(
            key=("site", "ntp"),
            message=f"junos takes an NTP server only by its address, and {server} is a name",
            fix="give its IPv4 address in site.ntp",
        )


def _caveats(requirements: SwitchRequirements) -> Iterator[Problem]:
    model = requirements.model.id
    is_validated_chip = requirements.model.asic == _VALIDATED_ASIC
    is_vtep = requirements.overlay and requirements.role == "leaf"
    if requirements.qos and not is_validated_chip:
        yield Problem(
            key=(),
            message=f"{model} keeps the stock buffer split, "
            f"as we have Juniper's split for RoCE only for {_VALIDATED_ASIC}",
            fix="add Juniper's class-of-service shared-buffer lines for this switch in junos/extra.j2",
        )
    if any(port.copper for port in requirements.ports):
        yield Problem(
            key=(),
            message=f"copper links auto-negotiate, and it is not confirmed that {model} does so at every speed",
            fix="bring one link of each kind up before you order, or set cabling.copper: false",
            remedies=any_of(("cabling", "copper"), "false"),
        )
    if is_vtep and not is_validated_chip:
        yield Problem(
            key=(),
            message=f"we know of no validated design in which {model} ends EVPN type-5 tunnels",
            fix="confirm in Juniper's Feature Explorer that your release does, "
            "and that it carries DSCP and ECN through",
        )
    if is_vtep and requirements.load_balancing == LoadBalancing.WEIGHTED:
        yield Problem(
            key=(),
            message="it is not confirmed that junos applies the underlay's weights to VXLAN traffic",
            fix="check it on one leaf with a spine's link down, or set routing.overlay to none",
            remedies=any_of(("routing", "overlay"), "none"),
        )
    if requirements.network == NetworkName.FRONTEND and requirements.role == "leaf":
        yield Problem(
            key=(),
            message="the design has no ASN for border routers, so junos leaves accept any and wait for them to connect",
            fix="do not make a border router's sessions passive",
        )


PLATFORM = Platform(refusals=_refusals, caveats=_caveats, view=junos_view)
