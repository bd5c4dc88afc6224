"""Rules on the switch, or the port, whose QoS or load balancing differs from its peers'."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from functools import partial
from typing import NamedTuple

from fabricdesign.checks.rule import Violation
from fabricdesign.existing.configs.bandwidth import roce_weight, sound_class_mtu
from fabricdesign.existing.configs.classification import (
    PacketMark,
    class_of,
    lossless_classes,
    settings_of,
    trusts_dscp,
)
from fabricdesign.existing.configs.cnps import has_cnp_defect
from fabricdesign.existing.configs.ecn import overrun_buffer_bytes, roce_ecn, sound_ecn
from fabricdesign.existing.configs.port_faults import (
    ANY_PORT,
    Defect,
    PortFault,
    Setting,
    group_name,
    shared_by,
    violations,
)
from fabricdesign.existing.configs.port_groups import PortGroup
from fabricdesign.existing.configs.roce_carriers import name_stem
from fabricdesign.existing.configs.roce_hop import priorities_text
from fabricdesign.existing.configs.roce_path import RocePath, roce_paths
from fabricdesign.existing.configs.roce_traffic import RoceFabric, port_count
from fabricdesign.existing.configs.rule import ConfigContext, blamed, config_rule
from fabricdesign.model import Severity
from fabricdesign.running.model.changes import MapDscp, SetEcn
from fabricdesign.running.model.qos import Ecn, PortQos
from fabricdesign.running.model.switch import RunningSwitch
from fabricdesign.running.model.values import Value
from fabricdesign.running.network import RunningNetwork
from fabricdesign.units import counted, some

_NO_MAJORITY = "and nothing shows which of them is right"
_FEW_PORTS_SHARE = 1 / 8
_MOST_DSCPS_NAMED = 6
_BALANCING_WORDS = {"ecmp": "plain ECMP", "weighted": "weighted ECMP", "flowlet": "flowlets", "spray": "packet spray"}


class _Odd(NamedTuple):
    """Ports that differ from their peers, and some that have what is usual."""

    group: PortGroup
    usual: PortGroup
    is_tie: bool
    severity: Severity


def system_of(switch: RunningSwitch) -> str:
    """Name a switch's OS. Each has its own units and defaults, so only switches of one OS are peers."""
    return switch.dialect.removesuffix("-set")


def rank_of(network: RunningNetwork, switch: RunningSwitch) -> int | str:
    """Give a switch's tier, or where the links don't show that, the stem of its name."""
    return network.tiers.get(switch.name) or name_stem(switch.name)


def _odd_groups(values: Mapping[PortGroup, Hashable], elsewhere: Mapping[Hashable, int]) -> Iterator[_Odd]:
    """Find the groups that lack the value of most switches. How common it is `elsewhere` settles a tie."""
    if len(set(values.values())) < 2:
        return
    ports: dict[str, Counter[Hashable]] = defaultdict(Counter)
    for group, value in values.items():
        ports[group.switch.name][value] += port_count([group])
    switches = Counter(counts.most_common(1)[0][0] for counts in ports.values())
    support = {value: (count, elsewhere.get(value, 0)) for value, count in switches.items()}
    usual_value = max(support, key=support.__getitem__)
    examples = {group.switch.name: group for group in reversed(list(values)) if values[group] == usual_value}
    first_example = next(group for group, value in values.items() if value == usual_value)
    for group, value in values.items():
        if value == usual_value:
            continue
        counts = ports[group.switch.name]
        # A switch that treats many of its ports otherwise has two kinds of them.
        is_second_kind = counts[usual_value] and counts[value] > max(1, _FEW_PORTS_SHARE * counts.total())
        yield _Odd(
            group=group,
            usual=examples.get(group.switch.name, first_example),
            is_tie=support.get(value) == support[usual_value],
            severity=Severity.NOTE if is_second_kind else Severity.WARNING,
        )


def _fault(fabric: RoceFabric, odd: _Odd, defect: Defect, usual: Setting) -> PortFault:
    witness = f"{group_name(odd.usual)} {usual} at {usual.value.place}"
    if odd.is_tie:
        witness += f", {_NO_MAJORITY}"
        defect = defect._replace(changes=())
    return PortFault(fabric, odd.group, defect, odd.severity, witness)


@config_rule("qos-differs", Severity.WARNING)
def qos_differs(context: ConfigContext) -> Iterator[Violation]:
    """A switch's or port's QoS differs from its peers'.

    A switch or a port differs from its peers in RoCE's ECN thresholds, pause threshold, scheduling, weight or class MTU
    (Junos's `mru`), or in the priorities that it pauses. Peers have the same tier, OS, model and port speed. It is a
    note where many of one switch's ports differ from its others.
    """
    faults: list[PortFault] = []
    for path in roce_paths(context):
        mark = path.fabric.mark
        for describe in (sound_ecn, _pause_threshold, _scheduling, roce_weight, sound_class_mtu, _paused_priorities):
            faults += _differing(context.network, path, partial(describe, mark=mark))
    yield from violations(context.network, faults)


def _pause_threshold(qos: PortQos, mark: PacketMark) -> Setting | None:
    pause = settings_of(qos, class_of(qos, mark)).pause_bytes
    return Setting(f"pauses RoCE at {pause.value:,} bytes", pause) if pause else None


def _scheduling(qos: PortQos, mark: PacketMark) -> Setting | None:
    strict = settings_of(qos, class_of(qos, mark)).strict
    return Setting(f"gives RoCE a {'strict' if strict.value else 'weighted'} queue", strict) if strict else None


def _paused_priorities(qos: PortQos, mark: PacketMark) -> Setting | None:
    """Say which priorities a port pauses, of those that any traffic has."""
    if qos.sends_pause is None:
        return None
    classes = qos.class_by_dscp if trusts_dscp(qos) else qos.class_by_cos
    used = {name.value for name in classes.values()}
    priorities = {priority for name, priority in lossless_classes(qos).items() if name in used}
    return Setting(f"pauses {priorities_text(priorities)}", qos.sends_pause) if priorities else None


def _differing(
    network: RunningNetwork, path: RocePath, describe: Callable[[PortQos], Setting | None]
) -> Iterator[PortFault]:
    settings = {qos: describe(qos) for qos in dict.fromkeys(group.qos for group in path.sound)}
    pools: dict[tuple[object, ...], dict[PortGroup, Hashable]] = defaultdict(dict)
    everywhere: Counter[Hashable] = Counter()
    for group in path.sound:
        setting = settings[group.qos]
        if setting and not overrun_buffer_bytes(group, path.fabric.mark):
            switch = group.switch
            pool = (rank_of(network, switch), system_of(switch), switch.model, group.speed_gbps, _faces_hosts(group))
            pools[pool][group] = setting.text
            everywhere[setting.text] += port_count([group])
    for values in pools.values():
        for odd in _odd_groups(values, everywhere):
            setting = settings[odd.group.qos]
            usual = settings[odd.usual.qos]
            if setting and usual and not _loses_ecn_by(odd.group.qos, path.fabric.mark, setting):
                name = class_of(odd.group.qos, path.fabric.mark)
                ecn = usual.value.value
                changes = (
                    (SetEcn(port=ANY_PORT, traffic_class=name.value, ecn=ecn),) if name and isinstance(ecn, Ecn) else ()
                )
                defect = Defect(setting, "unlike its peers", f"set it as on {group_name(odd.usual)}", changes)
                yield _fault(path.fabric, odd, defect, usual)


def _loses_ecn_by(qos: PortQos, mark: PacketMark, setting: Setting) -> bool:
    """Tell whether `ecn-missing` blames the same line, as it does where a port has the wrong policy."""
    ecn = roce_ecn(qos, mark)
    return ecn is not None and ecn.value is None and ecn.place == setting.value.place


def _faces_hosts(group: PortGroup) -> bool:
    return group.faces in ("host", "unknown")


@config_rule("dscp-map-differs", Severity.WARNING)
def dscp_map_differs(context: ConfigContext) -> Iterator[Violation]:
    """Switches sort the other DSCPs into classes differently.

    Switches of one OS in a RoCE fabric sort the other DSCPs into classes differently, so that traffic changes its class
    on the way. The classes' names don't matter.
    """
    yield from violations(context.network, (fault for path in roce_paths(context) for fault in _differing_maps(path)))


def _differing_maps(path: RocePath) -> Iterator[PortFault]:
    fabric = path.fabric
    groups = [group for group in path.sound if trusts_dscp(group.qos) and group.qos.class_by_dscp]
    maps = {
        qos: frozenset((dscp, name.value) for dscp, name in qos.class_by_dscp.items())
        for qos in dict.fromkeys(group.qos for group in groups)
    }
    # Equal maps become one object, which is quick to compare.
    distinct = {dscp_map: dscp_map for dscp_map in maps.values()}
    maps = {qos: distinct[dscp_map] for qos, dscp_map in maps.items()}
    pools: dict[tuple[str, bool], dict[PortGroup, Hashable]] = defaultdict(dict)
    everywhere: Counter[Hashable] = Counter()
    for group in groups:
        pools[system_of(group.switch), _faces_hosts(group)][group] = maps[group.qos]
        everywhere[maps[group.qos]] += port_count([group])
    for values in pools.values():
        for odd in _odd_groups(values, everywhere):
            if not has_cnp_defect(odd.group.qos, fabric) and (fault := _map_fault(fabric, odd)):
                yield fault


def _map_fault(fabric: RoceFabric, odd: _Odd) -> PortFault | None:
    classes = odd.group.qos.class_by_dscp
    usual_classes = odd.usual.qos.class_by_dscp
    pairs = {dscp: (classes[dscp].value, usual_classes[dscp].value) for dscp in classes.keys() & usual_classes.keys()}
    counterparts = _counterparts(list(pairs.values()))
    moved = sorted(dscp for dscp, (name, usual_name) in pairs.items() if counterparts.get(usual_name) != name)
    if not moved:
        return None
    changes = []
    for dscp in moved:
        usual_name = pairs[dscp][1]
        target = counterparts.get(usual_name, usual_name)
        if target in odd.group.qos.classes:
            changes.append(MapDscp(port=ANY_PORT, dscp=dscp, traffic_class=target))
    fix = f"map DSCP {some(moved, _MOST_DSCPS_NAMED)} as on {odd.usual.switch.name}"
    defect = Defect(_mapping(classes, moved), "unlike its peers", fix, tuple(changes))
    return _fault(fabric, odd, defect, _mapping(usual_classes, moved))


def _counterparts(pairs: Sequence[tuple[str, str]]) -> dict[str, str]:
    """Match each usual class with one of the other switch's: its namesake, or else the one with most of its DSCPs."""
    counts = Counter(sorted(pairs))
    counterparts: dict[str, str] = {}
    for name, usual_name in sorted(counts, key=lambda pair: (pair[0] != pair[1], -counts[pair])):
        if usual_name not in counterparts and name not in counterparts.values():
            counterparts[usual_name] = name
    return counterparts


def _mapping(classes: Mapping[int, Value[str]], dscps: Sequence[int]) -> Setting:
    names = list(dict.fromkeys(classes[dscp].value for dscp in dscps))
    noun = "class" if len(names) == 1 else "classes"
    text = f"puts DSCP {some(dscps, _MOST_DSCPS_NAMED)} in {noun} {some(names, _MOST_DSCPS_NAMED)}"
    return Setting(text, classes[dscps[0]])


@config_rule("load-balancing-differs", Severity.WARNING)
def load_balancing_differs(context: ConfigContext) -> Iterator[Violation]:
    """A switch balances load differently from its peers.

    A switch spreads traffic over its equal paths in another way than the other switches of its tier and OS.
    """
    network = context.network
    with_roce = {group.switch.name for path in roce_paths(context) for group in path.fabric.groups}
    pools: dict[tuple[object, ...], list[tuple[RunningSwitch, Value[str]]]] = defaultdict(list)
    for members in network.components:
        for name in members:
            switch = network.switches[name]
            if mode := switch.routing.load_balancing:
                fabric = members[0] if len(members) > 1 else None
                pool = (fabric, system_of(switch), rank_of(network, switch), switch.model, name in with_roce)
                pools[pool].append((switch, mode))
    in_fabric = Counter((*key[:2], mode.value) for key, peers in pools.items() for _, mode in peers)
    for key, peers in pools.items():
        counts = Counter(mode.value for _, mode in peers)
        support = {mode: (count, in_fabric[*key[:2], mode]) for mode, count in counts.items()}
        usual = max(support, key=support.__getitem__)
        example, usual_mode = next(peer for peer in peers if peer[1].value == usual)
        for odd in sorted(counts.keys() - {usual}):
            odd_peers = [peer for peer in peers if peer[1].value == odd]
            switch, odd_mode = odd_peers[0]
            setting = Setting(f"balances by {_BALANCING_WORDS[odd]}", odd_mode)
            usual_setting = Setting(f"by {_BALANCING_WORDS[usual]}", usual_mode)
            message = f"{setting}, unlike {counted(counts[usual], 'peer')}; "
            message += f"{example.name} does so {usual_setting} at {usual_mode.place}"
            if support[odd] == support[usual]:
                message += f", {_NO_MAJORITY}"
            violation = Violation(blamed(switch, odd_mode.place), message, f"set load balancing as on {example.name}")
            yield shared_by(violation, [peer.name for peer, _ in odd_peers])
