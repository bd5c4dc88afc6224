"""Works out which switches carry RoCE, and with which DSCP and PFC priority, from their configs and the user's word."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence, Set
from dataclasses import replace
from functools import lru_cache
from typing import Literal

from fabricdesign.existing.configs.classification import (
    PacketMark,
    class_of,
    has_own_marking_class,
    keeps_lossless,
    lossless_classes,
    settings_of,
    trusts_dscp,
)
from fabricdesign.existing.configs.port_groups import PortGroup, has_pfc, port_groups
from fabricdesign.existing.configs.roce_carriers import BareSwitch, bare_switches, is_side_switch, name_stem
from fabricdesign.existing.configs.rule import ConfigContext
from fabricdesign.records import dataclass
from fabricdesign.running.model.qos import PortQos
from fabricdesign.running.network import RunningNetwork
from fabricdesign.units import counted

USUAL_ROCE_DSCP = 26
USUAL_CNP_DSCP = 48
_COMMON_ROCE_DSCPS = (USUAL_ROCE_DSCP, 24)
USUAL_CNP_QUEUE = 6

Basis = Literal["stated", "lossless", "marked", "assumed"]
_REASONS: Mapping[Basis, str] = {
    "stated": "as you stated",
    "lossless": "which the configs keep lossless",
    "marked": "which the configs give a class with ECN",
    "assumed": "assumed, since the configs show none",
}
Groups = Mapping[str, Sequence[PortGroup]]


@dataclass(frozen=True, kw_only=True, eq=False)
class RoceFabric:
    """Switches that carry RoCE between them. Those with no known link count as one fabric."""

    switches: tuple[str, ...]
    mark: PacketMark
    basis: Basis
    """Why that DSCP or CoS was taken."""
    priority: int | None
    """The PFC priority that most of the switches give it."""
    cnp_dscp: int | None
    """It is None where the fabric goes by CoS alone."""
    uses_pfc: bool
    groups: tuple[PortGroup, ...]
    """The ports that RoCE may cross, on the switches that are set up for it."""
    bare: Mapping[str, BareSwitch]
    """Those of `switches` that have no RoCE settings."""
    bare_groups: tuple[PortGroup, ...]

    def __str__(self) -> str:
        parts = [f"{self.mark} ({_REASONS[self.basis]})"]
        if self.priority is not None:
            parts.append(f"PFC priority {self.priority}")
        if self.cnp_dscp is not None:
            parts.append(f"CNPs taken as DSCP {self.cnp_dscp}")
        return f"{', '.join(parts)}, on {counted(len(self.switches), 'switch', 'switches')}"


@dataclass(frozen=True, kw_only=True, eq=False)
class RoceTraffic:
    """The RoCE that the rules follow. There are no fabrics in a network without RoCE."""

    fabrics: tuple[RoceFabric, ...]

    @property
    def switches(self) -> tuple[str, ...]:
        """The names of all the switches that carry RoCE."""
        return tuple(name for fabric in self.fabrics for name in fabric.switches)

    def lines(self) -> list[str]:
        """Say what was taken and why, once for all the fabrics that agree."""
        alike: dict[tuple[object, ...], RoceFabric] = {}
        for fabric in self.fabrics:
            key = (fabric.mark, fabric.basis, fabric.priority, fabric.cnp_dscp)
            earlier = alike[key].switches if key in alike else ()
            alike[key] = replace(fabric, switches=earlier + fabric.switches)
        return [str(fabric) for fabric in alike.values()] or ["none found: no switch is known to have PFC or its ECN"]


@lru_cache(maxsize=1)
def roce_traffic(context: ConfigContext) -> RoceTraffic:
    """Find the RoCE fabrics. Every QoS rule asks, so the last answer is kept."""
    network = context.network
    groups = {name: port_groups(network, switch) for name, switch in network.switches.items()}
    dscps = _COMMON_ROCE_DSCPS if context.roce_dscp is None else (context.roce_dscp, *_COMMON_ROCE_DSCPS)
    set_up = {name for name in groups if any(_is_set_up_for_roce(group.qos, dscps) for group in groups[name])}
    side = {name for name in groups if is_side_switch(name, groups[name])}
    if context.roce_dscp is not None and set_up <= side:
        # The user says that there is RoCE, though no config of the main network shows it.
        set_up |= {name for name in groups if groups[name] and name not in side}

    fabrics = []
    for members in _networks(network):
        carriers = [name for name in members if name in set_up]
        voters = [name for name in carriers if name not in side] or carriers
        if not voters:
            continue
        mark, basis = _roce_mark(context, {name: groups[name] for name in voters})
        if set_up - side:
            # Stock SONiC has PFC on every port, also where it serves as a management switch.
            stems = {name_stem(name) for name in carriers if name not in side or _carries(groups[name], mark, basis)}
            carriers = [name for name in carriers if name_stem(name) in stems]
        if carriers:
            bare = bare_switches(network, members, set(carriers), groups)
            # A switch whose QoS is unknown, as plain FRR's is, may carry RoCE too.
            unknown = {name for name in members if not groups[name] and name not in side}
            reached = {*carriers, *bare, *unknown}
            toward = {name: _toward(network, groups[name], reached) for name in (*carriers, *bare)}
            fabrics.append(_fabric(context, toward, bare, mark, basis))
    return RoceTraffic(fabrics=tuple(fabrics))


def _is_set_up_for_roce(qos: PortQos, dscps: Iterable[int]) -> bool:
    obeys_pauses = bool(qos.obeys_pause and qos.obeys_pause.value)
    return has_pfc(qos) or obeys_pauses or any(has_own_marking_class(qos, dscp) for dscp in dscps)


def _carries(groups: Sequence[PortGroup], mark: PacketMark, basis: Basis) -> bool:
    if is_stock_sonic(mark, basis):
        return False
    return any(keeps_lossless(group.qos, mark) for group in groups)


def is_stock_sonic(mark: PacketMark, basis: Basis) -> bool:
    """Tell whether the lossless DSCP is just the one that SONiC ships with."""
    return basis == "lossless" and mark.dscp in (3, 4)


def _networks(network: RunningNetwork) -> list[list[str]]:
    linked = [members for members in network.components if len(members) > 1]
    alone = [members[0] for members in network.components if len(members) == 1]
    return [*linked, alone]


def _distinct_qos(groups: Iterable[PortGroup]) -> Iterable[PortQos]:
    return dict.fromkeys(group.qos for group in groups)


def _roce_mark(context: ConfigContext, groups: Groups) -> tuple[PacketMark, Basis]:
    """Take the user's DSCP, or else the DSCP and CoS that most switches keep lossless."""
    if context.roce_dscp is not None:
        return PacketMark(context.roce_dscp), "stated"
    dscp_votes = [votes for switch_groups in groups.values() if (votes := _lossless_dscps(switch_groups))]
    cos_votes = [votes for switch_groups in groups.values() if (votes := _lossless_cos(switch_groups))]
    with_hosts = sum(any(_is_edge(group) for group in switch_groups) for switch_groups in groups.values())
    cos = _elected(cos_votes, (3,)) if 2 * len(cos_votes) > with_hosts else None
    if dscp_votes and (cos is None or 2 * len(dscp_votes) >= len(cos_votes)):
        return PacketMark(_elected(dscp_votes, (*_COMMON_ROCE_DSCPS, 3)), cos), "lossless"
    if cos is not None:
        return PacketMark(None, cos), "lossless"
    for dscp in _COMMON_ROCE_DSCPS:
        if any(has_own_marking_class(group.qos, dscp) for switch_groups in groups.values() for group in switch_groups):
            return PacketMark(dscp), "marked"
    return PacketMark(USUAL_ROCE_DSCP), "assumed"


def _is_edge(group: PortGroup) -> bool:
    return group.faces in ("host", "unknown") and has_pfc(group.qos)


def _lossless_dscps(groups: Sequence[PortGroup]) -> set[int]:
    dscps: set[int] = set()
    for qos in _distinct_qos(groups):
        if trusts_dscp(qos):
            classes = lossless_classes(qos)
            dscps.update(dscp for dscp, name in qos.class_by_dscp.items() if name.value in classes)
    return dscps


def _lossless_cos(groups: Sequence[PortGroup]) -> set[int]:
    """Give the CoS values that a switch keeps lossless, if most of its hosts' ports go by CoS."""
    edge = [group for group in groups if _is_edge(group)]
    by_cos = [group for group in edge if not group.is_routed and group.qos.trust and group.qos.trust.value == "cos"]
    if 2 * port_count(by_cos) <= port_count(edge):
        return set()
    return {
        cos for qos in _distinct_qos(by_cos) for cos in qos.class_by_cos if keeps_lossless(qos, PacketMark(None, cos))
    }


def port_count(groups: Iterable[PortGroup]) -> int:
    """Count some groups' ports. A profile that is bound to none counts as one."""
    return sum(len(group.ports) or 1 for group in groups)


def _elected(votes: Sequence[set[int]], usual: Sequence[int]) -> int:
    """Take a usual value that half the switches have, since maps often keep a whole range; or else the most common."""
    counts = Counter(value for values in votes for value in values)
    for value in usual:
        if 2 * counts[value] >= len(votes):
            return value
    return max(sorted(counts), key=counts.__getitem__)


def _fabric(
    context: ConfigContext, groups: Groups, bare: Mapping[str, BareSwitch], mark: PacketMark, basis: Basis
) -> RoceFabric:
    set_up = {name: groups[name] for name in groups if name not in bare}
    with_pfc = sum(any(has_pfc(group.qos) for group in switch_groups) for switch_groups in set_up.values())
    cnp_dscp = context.cnp_dscp
    if cnp_dscp is None and mark.dscp is not None:
        cnp_dscp = _cnp_dscp(set_up)
    return RoceFabric(
        switches=tuple(groups),
        mark=mark,
        basis=basis,
        priority=_priority(set_up, mark),
        cnp_dscp=cnp_dscp,
        uses_pfc=2 * with_pfc >= len(set_up),
        groups=tuple(group for switch_groups in set_up.values() for group in switch_groups),
        bare=bare,
        bare_groups=tuple(group for name in bare for group in groups[name]),
    )


def _toward(network: RunningNetwork, groups: Sequence[PortGroup], carriers: Set[str]) -> list[PortGroup]:
    """Leave out the ports that lead to switches with no RoCE."""
    kept = []
    for group in groups:
        if group.faces != "switch" or network.neighbors[group.switch.name].keys() <= carriers:
            kept.append(group)
            continue
        far_ends = {port: network.far_end(group.switch, port) for port in group.ports}
        if ports := tuple(port for port, far in far_ends.items() if far and far.switch.name in carriers):
            kept.append(replace(group, ports=ports))
    return kept


def _priority(groups: Groups, mark: PacketMark) -> int | None:
    """Give the priority on which most switches, and then most ports, pause RoCE; or else pause anything."""
    switches: Counter[int] = Counter()
    ports: Counter[int] = Counter()
    paused: Counter[int] = Counter()
    for switch_groups in groups.values():
        on_switch: Counter[int] = Counter()
        for group in switch_groups:
            priority = settings_of(group.qos, class_of(group.qos, mark)).priority
            if priority and keeps_lossless(group.qos, mark):
                on_switch[priority.value] += port_count([group])
            if group.qos.sends_pause:
                paused.update(sorted(group.qos.sends_pause.value))
        switches.update(priority for priority, _ in on_switch.most_common(1))
        ports.update(on_switch)
    if switches:
        # NICs take the priority from the DSCP's top three bits unless told otherwise, which settles a tie.
        nic_default = mark.cos if mark.dscp is None else mark.dscp >> 3
        return max(switches, key=lambda priority: (switches[priority], priority == nic_default, ports[priority]))
    return max(paused, key=paused.__getitem__, default=None)


def _cnp_dscp(groups: Groups) -> int:
    """Give the DSCP that most switches put in a class named for CNPs, or in the strict queue that is usual for them."""
    votes = []
    for switch_groups in groups.values():
        qos = next((group.qos for group in switch_groups if trusts_dscp(group.qos)), None)
        if qos is None:
            continue
        names = {name for name in qos.classes if "cnp" in name.lower()} or {
            name
            for name, settings in qos.classes.items()
            if settings.strict and settings.strict.value and settings.queue and settings.queue.value == USUAL_CNP_QUEUE
        }
        dscps = {dscp for dscp, name in qos.class_by_dscp.items() if name.value in names}
        votes.append(dscps if len(dscps) == 1 else {USUAL_CNP_DSCP})
    return _elected(votes, (USUAL_CNP_DSCP,))
