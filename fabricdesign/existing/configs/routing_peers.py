"""The rule on the one switch whose host MTU, ECMP width or BFD differs from its peers'."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator
from typing import Any, NamedTuple

from fabricdesign.checks.rule import Violation
from fabricdesign.existing.configs.ecmp import ecmp_faults, equal_paths
from fabricdesign.existing.configs.host_ports import host_ports
from fabricdesign.existing.configs.host_vlans import small_bridged_ports
from fabricdesign.existing.configs.peers import rank_of, system_of
from fabricdesign.existing.configs.rule import ConfigContext, config_rule
from fabricdesign.existing.configs.session_fixes import SessionFixes
from fabricdesign.existing.configs.sessions import Session, bgp_sessions
from fabricdesign.existing.configs.switch_faults import SwitchFault, default_mark, fabrics_of, merged
from fabricdesign.model import Severity
from fabricdesign.running.model.changes import Change, SetMtu, WidenEcmp
from fabricdesign.running.model.routing import DEFAULT_VRF
from fabricdesign.running.model.switch import RunningSwitch
from fabricdesign.running.model.values import Value
from fabricdesign.running.network import RunningNetwork
from fabricdesign.units import counted


class _Setting(NamedTuple):
    """A value of a switch, or of a part of it. Only those of one kind are compared."""

    switch: RunningSwitch
    kind: Hashable
    part: str
    value: Value[Any]
    session: Session | None = None


def _odd_ones(network: RunningNetwork, settings: Iterable[_Setting]) -> Iterator[tuple[_Setting, _Setting, int]]:
    """Yield the settings that one switch alone has, each with the one of its peers, and how many peers have that."""
    fabrics = fabrics_of(network)
    peer_keys = {name: (fabrics[name], rank_of(network, one), system_of(one)) for name, one in network.switches.items()}
    pools: dict[Hashable, dict[Hashable, list[_Setting]]] = defaultdict(lambda: defaultdict(list))
    for setting in settings:
        pools[peer_keys[setting.switch.name], setting.kind][setting.value.value].append(setting)
    for by_value in pools.values():
        if len(by_value) < 2:
            continue
        holders = {value: {one.switch for one in found} for value, found in by_value.items()}
        usual = max(holders, key=lambda value: len(holders[value]))
        for value, found in by_value.items():
            peers = holders[usual] - holders[value]
            if len(holders[value]) == 1 and len(holders[usual]) > 1:
                example = next(one for one in by_value[usual] if one.switch in peers)
                yield from ((one, example, len(peers)) for one in found)


def _fault(odd: _Setting, usual: _Setting, peers: int, has: str, wants: str, *changes: Change) -> SwitchFault:
    message = f"has {has}{default_mark(odd.value)}, unlike {counted(peers, 'peer')}; "
    message += f"{usual.switch.name} has {wants} at {usual.value.place}"
    fix = f"set it as on {usual.switch.name}"
    return SwitchFault(odd.switch, odd.value.place, has, message, fix, Severity.WARNING, odd.part, changes)


@config_rule("setting-differs", Severity.WARNING)
def setting_differs(context: ConfigContext) -> Iterator[Violation]:
    """One switch's host MTU, ECMP or BFD differs from its peers'.

    One switch differs from all the others of its fabric, tier and OS in the MTU toward hosts, in the width of ECMP, or
    in BFD toward neighbors whose configs were not given.
    """
    network = context.network
    faults = []
    for odd, usual, peers in _odd_ones(network, _host_mtus(network)):
        change = SetMtu(port=odd.part, ip_mtu=usual.value.value)
        faults.append(
            _fault(odd, usual, peers, f"IP MTU {odd.value.value} toward hosts", f"{usual.value.value}", change)
        )
    for odd, usual, peers in _odd_ones(network, _ecmp_widths(network)):
        widen = [WidenEcmp(vrf=DEFAULT_VRF, paths=usual.value.value)] if odd.value.value < usual.value.value else []
        faults.append(_fault(odd, usual, peers, f"{odd.value.value}-way ECMP", f"{usual.value.value}-way", *widen))
    yield from merged([*faults, *_bfd_faults(network)])


def _bfd_faults(network: RunningNetwork) -> Iterator[SwitchFault]:
    found = [
        (odd.session, odd, usual, peers)
        for odd, usual, peers in _odd_ones(network, _bfd_settings(network))
        if odd.session
    ]
    fixes = SessionFixes(network, "bfd", (session for session, *_ in found))
    for session, odd, usual, peers in found:
        if odd.value.value:
            yield _fault(odd, usual, peers, "BFD", "none", *fixes.removal(session))
        else:
            yield _fault(odd, usual, peers, "no BFD", "it", *fixes.setting(session))


def _host_mtus(network: RunningNetwork) -> Iterator[_Setting]:
    faulted = {(fault.switch.name, fault.part) for fault in small_bridged_ports(network)}
    for name, ports in host_ports(network).items():
        switch = network.switches[name]
        for port in ports:
            if port.ip_mtu and not (port.kind == "physical" and port.parent) and (name, port.name) not in faulted:
                speed_gbps = port.speed_gbps.value if port.speed_gbps else None
                vlan = port.access_vlan.value if port.access_vlan and not port.description else None
                yield _Setting(switch, (port.kind, port.is_bridged, vlan, speed_gbps), port.name, port.ip_mtu)


def _ecmp_widths(network: RunningNetwork) -> Iterator[_Setting]:
    too_narrow = {fault.switch.name for fault in ecmp_faults(network)}
    for name, paths in equal_paths(network).items():
        switch = network.switches[name]
        width = switch.routing.bgp[DEFAULT_VRF].max_paths
        if width and name not in too_narrow:
            yield _Setting(switch, (switch.model, len(paths.sessions)), "", width)


def _bfd_settings(network: RunningNetwork) -> Iterator[_Setting]:
    for session in bgp_sessions(network):
        neighbor = session.neighbor
        if session.answer is None and session.far is None and neighbor.bfd and neighbor.group:
            yield _Setting(session.switch, (session.vrf, neighbor.group), session.name, neighbor.bfd, session)
