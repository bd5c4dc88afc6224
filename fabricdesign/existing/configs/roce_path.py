"""Follows RoCE over every port of a fabric, and weighs each port that loses it."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import lru_cache

from fabricdesign.existing.configs.classification import (
    PacketMark,
    class_of,
    has_own_marking_class,
    keeps_lossless,
    settings_of,
)
from fabricdesign.existing.configs.port_faults import Defect, PortFault, Setting, far_ends
from fabricdesign.existing.configs.port_groups import PortGroup
from fabricdesign.existing.configs.roce_carriers import name_stem, names_side_network
from fabricdesign.existing.configs.roce_hop import Hop, ignores_pauses, lossy_class, other_priority, pfc_off, untrusted
from fabricdesign.existing.configs.roce_queues import wrong_queues
from fabricdesign.existing.configs.roce_traffic import RoceFabric, port_count, roce_traffic
from fabricdesign.existing.configs.rule import ConfigContext
from fabricdesign.model import LEAF, Severity
from fabricdesign.records import dataclass
from fabricdesign.running.model.qos import PortQos
from fabricdesign.running.model.switch import RunningPort
from fabricdesign.running.model.values import Value
from fabricdesign.running.network import RunningNetwork, share_a_vlan

HopCheck = Callable[[PortQos, Hop], Defect | None]
_LOSSLESS_CHECKS = (pfc_off, untrusted, lossy_class, other_priority, ignores_pauses)
_FASTEST_SERVICE_PORT_GBPS = 25


@dataclass(frozen=True, kw_only=True, eq=False)
class RocePath:
    """How a fabric's ports treat RoCE."""

    fabric: RoceFabric
    sound: tuple[PortGroup, ...]
    """The ports with no known fault in classifying, queuing or pausing it, which are all that later rules judge."""
    without_pfc: tuple[PortFault, ...] = ()
    inconsistent: tuple[PortFault, ...] = ()
    misqueued: tuple[PortFault, ...] = ()
    lossy_throughout: PortFault | None = None
    """One port's fault, which stands for all where the fabric as a whole is not lossless."""


@lru_cache(maxsize=1)
def roce_paths(context: ConfigContext) -> tuple[RocePath, ...]:
    """Follow RoCE through each fabric. Several rules ask, so the last answer is kept."""
    return tuple(_follow(context.network, fabric) for fabric in roce_traffic(context).fabrics)


def _follow(network: RunningNetwork, fabric: RoceFabric) -> RocePath:
    hop = Hop(fabric.mark, fabric.priority)
    by_qos = {qos: _first_defect(qos, hop) for qos in dict.fromkeys(group.qos for group in fabric.groups)}
    lossless = [group for group in fabric.groups if not by_qos[group.qos] and keeps_lossless(group.qos, fabric.mark)]
    defects = [(group, *found) for group in fabric.groups if (found := by_qos[group.qos])]
    sound = tuple(group for group in fabric.groups if not by_qos[group.qos])
    if defects and not (fabric.uses_pfc and sound):
        return _lossy_fabric(fabric, hop, [(group, defect) for group, _, defect in defects])

    scale = _Scale(network, lossless, [group for group, _, _ in defects])
    without_pfc: list[PortFault] = []
    inconsistent = list(_lossy_rewrites(network, fabric, sound))
    for group, check, defect in defects:
        ports = tuple(port for port in group.ports if not _is_excused(network, group, port, check, hop))
        if group.ports and not ports:
            continue
        severity = scale.severity(replace(group, ports=ports), check, fabric.mark)
        if severity is None:
            continue
        if fabric.basis != "stated" and scale.may_be_another_network(group):
            severity = Severity.WARNING
        if len(fabric.switches) == 2 and check is other_priority:
            defect = defect._replace(harm=f"{defect.harm}, and only the NICs' settings can tell which switch is wrong")
        fault = PortFault(fabric, replace(group, ports=ports), defect, severity)
        (without_pfc if check is pfc_off else inconsistent).append(fault)
    misqueued = tuple(wrong_queues(fabric, sound))
    faulted = {fault.group for fault in misqueued}
    return RocePath(
        fabric=fabric,
        sound=tuple(group for group in sound if group not in faulted),
        without_pfc=tuple(without_pfc),
        inconsistent=tuple(inconsistent),
        misqueued=misqueued,
    )


def _first_defect(qos: PortQos, hop: Hop) -> tuple[HopCheck, Defect] | None:
    for check in _LOSSLESS_CHECKS:
        if defect := check(qos, hop):
            return check, defect
    return None


def _lossy_fabric(fabric: RoceFabric, hop: Hop, defects: Sequence[tuple[PortGroup, Defect]]) -> RocePath:
    """Report a fabric that has no lossless path once. One that relies on ECN must still classify RoCE."""
    most_common, _ = Counter(defect.setting.text for _, defect in defects).most_common(1)[0]
    group, defect = next(found for found in defects if found[1].setting.text == most_common)
    whole = PortFault(fabric, group, defect, Severity.ERROR)
    dscp = fabric.mark.dscp
    if fabric.uses_pfc or dscp is None or not any(has_own_marking_class(group.qos, dscp) for group in fabric.groups):
        return RocePath(fabric=fabric, sound=(), lossy_throughout=whole)
    by_group = {group: untrusted(group.qos, hop) for group in fabric.groups}
    sound = tuple(group for group, found in by_group.items() if found is None)
    inconsistent = tuple(
        PortFault(fabric, group, found, Severity.WARNING)
        for group, found in by_group.items()
        if found and group.faces == "switch"
    )
    return RocePath(fabric=fabric, sound=sound, inconsistent=inconsistent, lossy_throughout=whole)


def _is_excused(network: RunningNetwork, group: PortGroup, port: str, check: HopCheck, hop: Hop) -> bool:
    """Tell whether a port is described as out-of-band, or its link's ends agree on another priority or DSCP."""
    far = network.far_end(group.switch, port)
    if far is None and check is pfc_off:
        return names_side_network(group.switch.ports[port].description) and not names_side_network(group.switch.name)
    if far is None or far.port.qos is None:
        return False
    far_class = settings_of(far.port.qos, class_of(far.port.qos, hop.mark))
    if check is other_priority:
        priority = settings_of(group.qos, class_of(group.qos, hop.mark)).priority
        return bool(priority and far_class.priority and priority.value == far_class.priority.value)
    written = far_class.rewrites_dscp
    return bool(check is lossy_class and written and keeps_lossless(group.qos, PacketMark(written.value)))


class _Scale:
    """Weighs a lossy port by the ports like it: among lossless ones it is a slip, and among lossy ones maybe meant."""

    def __init__(self, network: RunningNetwork, lossless: Sequence[PortGroup], lossy: Sequence[PortGroup]) -> None:
        self._network = network
        self._lossless_qos = {group.qos for group in lossless}
        self._lossless_faces = {(group.switch.name, group.faces) for group in lossless}
        self._lossless_stems = {name_stem(name) for name, _ in self._lossless_faces}
        self._slowest_gbps = min((group.speed_gbps or 0 for group in lossless), default=0)
        self._lossless = self._ports_by_switch(lossless)
        self._lossy = self._ports_by_switch(lossy)
        self._lossless_groups: dict[tuple[object, ...], list[PortGroup]] = defaultdict(list)
        for group in lossless:
            self._lossless_groups[self._kind(group)].append(group)

    def _kind(self, group: PortGroup) -> tuple[object, ...]:
        faces = "host" if group.faces == "unknown" else group.faces
        return self._network.tiers.get(group.switch.name), faces, group.speed_gbps

    def _ports_by_switch(self, groups: Sequence[PortGroup]) -> dict[tuple[object, ...], Counter[str]]:
        counts: dict[tuple[object, ...], Counter[str]] = defaultdict(Counter)
        for group in groups:
            counts[self._kind(group)][group.switch.name] += port_count([group])
        return counts

    def severity(self, group: PortGroup, check: HopCheck, mark: PacketMark) -> Severity | None:
        """Give an error where RoCE surely crosses the ports, and None where it is not meant to."""
        if check is pfc_off and self._is_for_other_traffic(group):
            return None
        may_go_by_cos = mark.dscp is None or not group.is_routed
        may_be_meant = check in (pfc_off, other_priority) or (check is untrusted and may_go_by_cos)
        if not may_be_meant or self._faces_lossless_port(group):
            return Severity.ERROR
        if self._is_exception(group) and not group.qos.may_negotiate_pfc:
            return Severity.ERROR
        return Severity.WARNING

    def may_be_another_network(self, group: PortGroup) -> bool:
        """Tell whether neither a link nor its name ties a switch to any that is lossless."""
        name = group.switch.name
        return not self._network.neighbors[name] and name_stem(name) not in self._lossless_stems

    def _is_for_other_traffic(self, group: PortGroup) -> bool:
        """Tell whether ports lead to a border router, or to hosts far slower than any that use RoCE."""
        name = group.switch.name
        if group.faces == "router":
            return (name, "switch") in self._lossless_faces and (name, "router") not in self._lossless_faces
        speed_gbps = group.speed_gbps
        if group.faces == "switch" or speed_gbps is None:
            return False
        return speed_gbps <= _FASTEST_SERVICE_PORT_GBPS and speed_gbps < self._slowest_gbps

    def _faces_lossless_port(self, group: PortGroup) -> bool:
        for port in group.ports:
            link = self._network.link_at(group.switch, port)
            if link and link.basis != "descriptions" and {link.a.port.qos, link.b.port.qos} & self._lossless_qos:
                return True
        return False

    def _is_exception(self, group: PortGroup) -> bool:
        """Tell whether most such ports are lossless, and the tier's other switches don't repeat the pattern."""
        lossless = self._lossless[self._kind(group)]
        lossy = self._lossy[self._kind(group)]
        if len(lossy) > 1 and 2 * len(lossy) > len(lossless.keys() | lossy.keys()):
            return False
        return lossless.total() >= lossy.total() and self._has_lossless_twin(group)

    def _has_lossless_twin(self, group: PortGroup) -> bool:
        """Tell whether a port with the same use is lossless: on this switch, or in the same place on a peer."""
        ports = {name: group.switch.ports[name] for name in group.ports}
        wanted = {_use(port) for port in ports.values()}
        uses_and_vlans = {_use_and_vlan(port) for port in ports.values()}
        for other in self._lossless_groups[self._kind(group)]:
            if other.switch is group.switch:
                if any(_use_and_vlan(other.switch.ports[name]) in uses_and_vlans for name in other.ports):
                    return True
                continue
            for name in ports.keys() & other.ports:
                twin = other.switch.ports[name]
                if _use(twin) in wanted or (not twin.description and share_a_vlan(twin, ports[name])):
                    return True
        return False


def _use(port: RunningPort) -> tuple[str, bool, bool]:
    """Sum up what a port is for: its description without numbers, and whether it is in a LAG or bridged."""
    return name_stem(port.description), bool(port.parent), port.is_bridged


def _use_and_vlan(port: RunningPort) -> tuple[object, ...]:
    """Tell a switch's undescribed ports apart by their VLAN."""
    vlan = port.access_vlan.value if port.access_vlan and not port.description else None
    return _use(port), vlan


def _lossy_rewrites(network: RunningNetwork, fabric: RoceFabric, sound: Sequence[PortGroup]) -> Iterator[PortFault]:
    """Find the ports that give RoCE another DSCP, which a switch further on does not keep lossless."""
    links_by_switch: dict[str, list[PortGroup]] = defaultdict(list)
    for group in sound:
        if group.faces == "switch":
            links_by_switch[group.switch.name].append(group)
    harmless: set[tuple[str, int]] = set()

    def written_by(group: PortGroup, mark: PacketMark) -> Value[int] | None:
        written = settings_of(group.qos, class_of(group.qos, mark)).rewrites_dscp
        return written if written and written.value != mark.dscp else None

    def first_lossy_hop(first: PortGroup, mark: PacketMark, dscp: int) -> str:
        reached = {first.switch.name}
        queue = [first]
        for group in queue:
            for far in far_ends(network, group):
                qos = far.port.qos
                name = class_of(qos, mark) if qos else None
                if qos and name and keeps_lossless(qos, mark) is False and keeps_lossless(qos, fabric.mark):
                    return f"{far} puts DSCP {dscp} in the lossy class {name.value} at {name.place}"
                onward = far.switch.name
                if onward not in reached and (onward, dscp) not in harmless and network.tiers.get(onward) != LEAF:
                    reached.add(onward)
                    queue += [out for out in links_by_switch.get(onward, ()) if not written_by(out, mark)]
        harmless.update((name, dscp) for name in reached - {first.switch.name})
        return ""

    for groups in links_by_switch.values():
        for group in groups:
            written = written_by(group, fabric.mark)
            if written and (witness := first_lossy_hop(group, PacketMark(written.value), written.value)):
                setting = Setting(f"rewrites {fabric.mark} to DSCP {written.value}", written)
                fix = f"remove the rewrite, or keep DSCP {written.value} lossless on every switch"
                defect = Defect(setting, "so RoCE is lossy further on", fix)
                yield PortFault(fabric, group, defect, Severity.ERROR, witness)
