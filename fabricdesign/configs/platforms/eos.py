"""The renderer for Arista EOS: speed names, QoS profiles and the routes behind the summaries.

These differ on purpose from AVD's defaults and its `single-dc-l3ls` example, from the 7388X5 config in AMD's ROCm
guide, and from the QoS profile of Arista's AI Network Fabric Deployment Guide:
- The underlay has BFD, since a silently dead link must leave ECMP, and no route limit, since reaching one shuts the
  session. Graceful restart is on, with AVD's 300 s, since jobs outlast a restart of BGP.
- BGP's timers and the traffic classes are those of every other OS. Nothing is remarked. ECN has Arista's values and not
  AMD's. The figures for link damping are ours.
- `network` takes the place of `redistribute connected`, so that only planned prefixes can be announced.
- Tunnels start at Loopback0, with no MLAG or anycast gateway, since no two leaves share a tunnel address or a VLAN.
- Internal VLANs keep EOS's range, since each routed port takes one and AVD's range has only 194. Spanning tree, which
  routed ports don't run, and `load-interval` keep their defaults too.
- A drain lengthens the AS path, since not every neighbor honors maintenance mode's GSHUT community.
- Copper has `speed auto` and no `phy link training`, since auto-negotiation trains the link.
- BGP passwords, eAPI and CloudVision's agent need secrets. Weighted ECMP, spraying and a hash seed have no commands in
  pyavd.

Sources:
- pyavd 6.4.0: commands, ranges, BFD timers, `update wait-install`, the TCAM profile and the 7010TX's MTU. It knows no
  platform or release, and passes port names, `qos map` lines and the peer filter through unchecked.
- github.com/aristanetworks/avd: MTU 9214 (the manual's limit is unconfirmed), EVPN and unnumbered BGP; issues 5386 and
  4925 for hashing the queue pair, and 3257 for a circuit id without a type.
- aristanetworks/openmgmt for gNMI, arista-eosplus/ztpserver for zero touch and FastCli, and pyeapi's pull request 227
  for `secret *`.
- Second-hand: ECN's thresholds, `uc-tx-queue`, `tx-queue` and the default class maps, from a public write-up of
  Arista's guide and manual; the default hash fields, replacing a config in a session and `zerotouch cancel`, from other
  tools' source and users' transcripts.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from functools import cache
from itertools import groupby
from typing import NamedTuple

from fabricdesign.catalog import PortMode
from fabricdesign.configs.platform import Platform, SwitchRequirements, gnmi_facts
from fabricdesign.configs.views import PortView, SwitchView, summaries_without_route, used_cages
from fabricdesign.enums import LoadBalancing
from fabricdesign.errors import Problem, any_of
from fabricdesign.model import Marking, QosPolicy
from fabricdesign.nos import switch_nos

_NOS = "eos"
_HOST_VLAN = 10
_CONTROL_QUEUE = 7  # It is strict by default, and not configurable on every chip.
_USUAL_MAX_PATHS = 128
_SHARED_BUFFER_CHIPS = ("Tomahawk", "Trident")
_VIRTUAL_OUTPUT_QUEUE_CHIPS = ("Jericho",)
_VXLAN_TCAM_PROFILE_CHIPS = ("Jericho 2",)  # AVD sets the profile on the R3 series.
_QUEUE_PAIR_HASH_CHIPS = ("Tomahawk", "Jericho")
_QUEUE_PAIR_HASH_KEY = ("routing", "hash_queue_pair")
_MAX_SSH_KEYS = 2  # A primary and a secondary.
# From pyavd's schema. Size 4 has 2,048 flows to a group, and each size below it half as many.
_ECMP_GROUPS_BY_FLOW_SET_SIZE = {1: 128, 2: 64, 3: 32, 4: 16}
_SPEED_BY_GBPS_AND_LANES = {
    (1, 1): "1g",
    (10, 1): "10g",
    (25, 1): "25g",
    (40, 4): "40g",
    (50, 1): "50g-1",
    (50, 2): "50g-2",
    (100, 1): "100g-1",
    (100, 2): "100g-2",
    (100, 4): "100g-4",
    (200, 1): "200g-1",
    (200, 2): "200g-2",
    (200, 4): "200g-4",
    (400, 2): "400g-2",
    (400, 4): "400g-4",
    (400, 8): "400g-8",
    (800, 4): "800g-4",
    (800, 8): "800g-8",
    (1600, 8): "1.6t-8",
}
_TWISTED_PAIR_SPEED_BY_GBPS = {1: "auto 1gfull", 10: "auto 10gfull"}


class PortSettings(NamedTuple):
    """The settings that a run of neighboring ports has in common."""

    speed: str
    fec: str
    """`rs`, `none`, or empty on a port that has no such setting."""
    mtu: int
    vrf: str
    bridged: bool
    unnumbered: bool
    profile: str
    to_switch: bool = False


_PortRun = tuple[PortSettings, list[tuple[str, str, str]]]


class EosQosView(NamedTuple):
    """The lossless policy in EOS's terms."""

    dscps_by_class: tuple[tuple[int, str], ...]
    """Each traffic class, with its code points separated by spaces."""
    remapped_priorities: tuple[int, ...]
    """The priorities that EOS would otherwise pair with a traffic class of another number."""
    profiles: tuple[tuple[str, Marking], ...]
    """The name and the ECN thresholds of the QoS profile for each port speed."""
    queue_command: str
    sets_ecn_weight: bool
    strict_queues: tuple[int, ...]
    watchdog_poll_s: str
    watchdog_detect_s: str
    watchdog_restore_s: str


class EosView(NamedTuple):
    """What templates know as `eos`. Users' templates rely on the names and order of these records' fields."""

    port_runs: list[_PortRun]
    """Each run of ports with the same settings: those settings, and the name, description and address of each port."""
    idle_ports: list[tuple[str, str]]
    """The name and speed of each unused port in a cage that is partly used."""
    neighbors: list[tuple[str, int, str]]
    """The address, AS and description of each underlay peer."""
    discarded: list[str]
    """The summaries that need a route to Null0."""
    qos: EosQosView | None
    host_vlan: int
    gnmi_port: int
    management_port: str
    flow_set_size: int = 1
    has_virtual_output_queues: bool = False
    needs_vxlan_tcam_profile: bool = False


def eos_view(switch: SwitchView) -> EosView:
    """Work out what the EOS templates need beyond the neutral view."""
    has_virtual_output_queues = switch.model.asic.startswith(_VIRTUAL_OUTPUT_QUEUE_CHIPS)
    qos = None
    if switch.qos:
        qos = _qos_view(switch.qos, has_virtual_output_queues)
    return EosView(
        port_runs=list(_port_runs(switch)),
        idle_ports=list(_idle_ports(switch)),
        neighbors=[(port.peer_address, port.peer_asn, port.description) for port in switch.peers],
        discarded=summaries_without_route(switch),
        qos=qos,
        host_vlan=_HOST_VLAN,
        gnmi_port=gnmi_facts(_NOS).port,
        management_port=switch_nos(switch.model, _NOS).management_port,
        flow_set_size=_flow_set_size(switch),
        has_virtual_output_queues=has_virtual_output_queues,
        needs_vxlan_tcam_profile=switch.model.asic.startswith(_VXLAN_TCAM_PROFILE_CHIPS),
    )


def _flow_set_size(switch: SwitchView) -> int:
    """Choose the largest flow table for each ECMP group that leaves room for all the switch's groups."""
    if switch.load_balancing != LoadBalancing.FLOWLET:
        return 1
    neighbors = [port.description.partition(":")[0] for port in switch.peers]
    port_by_neighbor = dict(zip(neighbors, switch.peers, strict=True))
    neighbors_by_asn = Counter(port.peer_asn for port in port_by_neighbor.values())
    parallel_link_groups = sum(links > 1 for links in Counter(neighbors).values())
    # A core reaches a pod through all its spines there, which share an AS.
    shared_as_groups = sum(count > 1 for count in neighbors_by_asn.values())
    # All uplinks make one group. A failure elsewhere takes one upper neighbor from some routes, which makes another.
    uplink_groups = 1 + sum(port.uplink for port in port_by_neighbor.values())
    groups = parallel_link_groups + shared_as_groups + uplink_groups
    return max((size for size, room in _ECMP_GROUPS_BY_FLOW_SET_SIZE.items() if groups <= room), default=1)


def _speed(mode: PortMode, negotiates: bool = False) -> str:
    """Spell the argument of the `speed` command. It is empty if EOS has no such speed."""
    if mode.cage.form == "RJ45":
        return _TWISTED_PAIR_SPEED_BY_GBPS.get(mode.gbps, "")
    lanes = mode.cage.lanes // mode.ports
    if mode.gbps < 400:
        # Below 400G, what fills an eight-lane cage alone is a four-lane transceiver.
        lanes = min(lanes, 4)
    speed = _SPEED_BY_GBPS_AND_LANES.get((mode.gbps, lanes), "")
    if not speed or not negotiates:
        return speed
    if "-" in speed:
        return f"auto {speed}"
    return f"auto {speed}full"


def _profile_name(gbps: int) -> str:
    return f"ROCE-{gbps}G"


def _port_runs(switch: SwitchView) -> Iterator[_PortRun]:
    """Group neighboring ports that have the same settings, so that the template words those only once."""

    def what_settings_depend_on(port: PortView) -> tuple[object, ...]:
        is_numbered = port.address != ""
        to_switch = port.peer_asn != 0
        return port.place.mode, port.fec, port.mtu, port.vrf, port.bridged, port.negotiates, is_numbered, to_switch

    for _, run in groupby(switch.ports, what_settings_depend_on):
        ports = list(run)
        yield _port_settings(ports[0]), [(port.name, port.description, port.address) for port in ports]


def _port_settings(port: PortView) -> PortSettings:
    mode = port.place.mode
    if mode.cage.form == "RJ45":
        fec = ""
    elif port.fec == "none":
        fec = "none"
    else:
        fec = "rs"
    return PortSettings(
        speed=_speed(mode, port.negotiates),
        fec=fec,
        mtu=port.mtu,
        vrf=port.vrf,
        bridged=port.bridged,
        unnumbered=not port.address and not port.bridged,
        profile=_profile_name(mode.gbps),
        to_switch=port.peer_asn != 0,
    )


def _idle_ports(switch: SwitchView) -> Iterator[tuple[str, str]]:
    cages = used_cages(switch)
    if sum(mode.ports for mode in cages.values()) == len(switch.ports):
        return
    used = {(port.place.cage, port.place.slot) for port in switch.ports}
    for cage, mode in cages.items():
        for slot in range(mode.ports):
            if (cage, slot) not in used:
                yield switch_nos(switch.model, _NOS).port_name(cage, slot, mode), _speed(mode)


@cache
def _qos_view(qos: QosPolicy, has_virtual_output_queues: bool) -> EosQosView:
    dscps_by_class: dict[int, list[str]] = {}
    for dscp, traffic_class in enumerate(qos.class_by_dscp):
        dscps_by_class.setdefault(traffic_class, []).append(str(dscp))
    return EosQosView(
        dscps_by_class=tuple((number, " ".join(dscps)) for number, dscps in sorted(dscps_by_class.items())),
        # EOS swaps 0 and 1, so a pause for priority 1 would stop best effort and let RoCE run.
        remapped_priorities=(0, 1) if qos.priority == 1 else (),
        profiles=tuple((_profile_name(marking.gbps), marking) for marking in qos.markings),
        queue_command="tx-queue" if has_virtual_output_queues else "uc-tx-queue",
        sets_ecn_weight=not has_virtual_output_queues,
        strict_queues=tuple(number for number in qos.strict_classes if number != _CONTROL_QUEUE),
        watchdog_poll_s=f"{qos.watchdog_poll_ms / 1000:.3f}",
        watchdog_detect_s=f"{qos.watchdog_detect_ms / 1000:.2f}",
        watchdog_restore_s=f"{qos.watchdog_restore_ms / 1000:.2f}",
    )


def _refusals(requirements: SwitchRequirements) -> Iterator[Problem]:
    for port in requirements.ports:
        if not _speed(port.mode):
            message = f"eos has no speed setting for {port.mode} in a cage of {port.mode.cage.lanes} lanes"
            yield Problem(key=(), message=message, fix="")
    if requirements.hash_queue_pair and not requirements.model.asic.startswith(_QUEUE_PAIR_HASH_CHIPS):
        yield Problem(
            key=_QUEUE_PAIR_HASH_KEY,
            message=f"hashing on the RoCE queue pair is not supported by eos on {requirements.model.id}",
            fix="leave routing.hash_queue_pair out, or use a switch whose asic is a Tomahawk or a Jericho",
            remedies=any_of(_QUEUE_PAIR_HASH_KEY, None),
        )
    for index, admin in enumerate(requirements.site.admins):
        if len(admin.ssh_keys) > _MAX_SSH_KEYS:
            yield Problem(
                key=("site", "admins", index, "ssh_keys"),
                message=f"eos holds {_MAX_SSH_KEYS} SSH keys for a user, and {admin.name} has {len(admin.ssh_keys)}",
                fix="give the other keys to an admin of another name",
            )


def _caveats(requirements: SwitchRequirements) -> Iterator[Problem]:
    model = requirements.model
    is_known_chip = model.asic.startswith(_SHARED_BUFFER_CHIPS + _VIRTUAL_OUTPUT_QUEUE_CHIPS)
    is_vtep = requirements.overlay and requirements.role == "leaf"
    if requirements.qos and not is_known_chip:
        yield Problem(
            key=(),
            message=f"eos queue commands depend on the chip, and those for {model.id} assume a Tomahawk",
            fix="give the switch's asic in the catalog, or check that it takes uc-tx-queue",
        )
    if is_vtep and requirements.load_balancing == LoadBalancing.FLOWLET:
        yield Problem(
            key=(),
            message="it is unconfirmed that eos balances by load the packets that a leaf itself puts into VXLAN",
            fix="check it on one leaf, or set routing.overlay to none",
            remedies=any_of(("routing", "overlay"), "none"),
        )
    if requirements.hash_queue_pair and is_vtep:
        yield Problem(
            key=(),
            message="with VXLAN only the first leaf hashes the queue pair; "
            "it is unconfirmed that eos passes it on in the tunnel's source port",
            fix="check that the spines' links carry even shares, or set routing.overlay to none",
            remedies=any_of(("routing", "overlay"), "none"),
        )
    if requirements.hash_queue_pair and model.asic.startswith(_VIRTUAL_OUTPUT_QUEUE_CHIPS):
        yield Problem(
            key=(),
            message=f"hashing on the RoCE queue pair needs EOS 4.33.1F or later on {model.id}",
            fix="upgrade before you load the configs",
        )
    if any(admin.name == "admin" for admin in requirements.site.admins):
        yield Problem(
            key=(),
            message="eos configs give admin keys and no password, so nobody can log in at the console",
            fix="use another name in site.admins, or add a user with a password in eos/extra.j2",
        )
    if not model.max_ecmp and requirements.max_paths > _USUAL_MAX_PATHS:
        yield Problem(
            key=(),
            message=f"it is unconfirmed that eos on {model.id} spreads a route over {requirements.max_paths} paths",
            fix="ask Arista, and give the switch's max_ecmp in the catalog",
        )
    for port in requirements.ports:
        if port.mode.cages_taken > 1:
            yield Problem(
                key=(),
                message=f"eos configs leave the cage after each {port.mode} one shut down, "
                "which may not free its ports",
                fix=f"check on one {model.id} that all {port.mode.ports} ports of a cage become active",
            )


PLATFORM = Platform(refusals=_refusals, caveats=_caveats, view=eos_view)
