"""The rule on ECMP that is narrower than a switch's equal paths."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator, Mapping, Sequence, Set
from functools import lru_cache
from typing import NamedTuple

from fabricdesign.checks.rule import Violation
from fabricdesign.existing.configs.peers import rank_of, system_of
from fabricdesign.existing.configs.rule import ConfigContext, config_rule
from fabricdesign.existing.configs.sessions import Session, bgp_sessions
from fabricdesign.existing.configs.switch_faults import SwitchFault, default_mark, fabrics_of, merged
from fabricdesign.model import CORE, Severity
from fabricdesign.running.model.changes import WidenEcmp
from fabricdesign.running.model.routing import DEFAULT_VRF
from fabricdesign.running.model.switch import RunningSwitch
from fabricdesign.running.model.values import Value
from fabricdesign.running.network import RunningNetwork, is_shut
from fabricdesign.running.tiers import border_routers, is_named_as_leaf


class EqualPaths(NamedTuple):
    """The most sessions of a switch, one to a link, that offer equal paths."""

    sessions: Sequence[Session]
    words: str
    is_certain: bool


@lru_cache(maxsize=1)
def equal_paths(network: RunningNetwork) -> Mapping[str, EqualPaths]:
    """Find the widest set of equal paths of each switch that has several."""
    borders = border_routers(network)
    found = {name: _equal_paths(network, switch, borders) for name, switch in network.switches.items()}
    return {name: paths for name, paths in found.items() if paths}


def _remote_asn(session: Session) -> int | None:
    if session.answer and session.answer.asn:
        return session.answer.asn.value
    remote_as = session.neighbor.remote_as
    return remote_as.value if remote_as and isinstance(remote_as.value, int) else None


def _equal_paths(network: RunningNetwork, switch: RunningSwitch, borders: Set[str]) -> EqualPaths | None:
    tier = network.tiers.get(switch.name)
    is_leaf = bool(switch.routing.vtep_source) or is_named_as_leaf(switch.name)
    uplinks: dict[str, Session] = {}
    downlinks: dict[Hashable, dict[str, Session]] = defaultdict(dict)
    unknown: dict[Hashable, dict[str, Session]] = defaultdict(dict)
    for session in bgp_sessions(network).by_switch[switch.name]:
        port = session.port
        if session.vrf != DEFAULT_VRF or port is None or port.kind not in ("physical", "lag"):
            continue
        if session.is_shut or is_shut(port):
            continue
        if session.far is None:
            unknown[session.neighbor.group if is_leaf else _remote_asn(session)][port.name] = session
            continue
        far_name = session.far.switch.name
        far_tier = network.tiers.get(far_name)
        if tier and far_tier and far_tier > tier and far_name not in borders:
            uplinks[port.name] = session
        else:
            # A core reaches a pod through all of its spines, which share an AS.
            downlinks[(tier == CORE and _remote_asn(session)) or far_name][port.name] = session
    candidates = [EqualPaths(list(uplinks.values()), "uplinks", switch.name not in network.doubtful_tiers)]
    candidates += [EqualPaths(list(one.values()), "links toward one neighbor", True) for one in downlinks.values()]
    # Of the sessions that leave the set, the fewest are taken, since the others may lead to hosts.
    outside = [one for key, one in unknown.items() if key is not None and len(one) > 1]
    if outside and not uplinks and not downlinks:
        candidates.append(EqualPaths(list(min(outside, key=len).values()), "like sessions on its links", False))
    widest = max(candidates, key=lambda paths: len(paths.sessions))
    return widest if len(widest.sessions) > 1 else None


@config_rule("ecmp-width", Severity.ERROR)
def ecmp_width(context: ConfigContext) -> Iterator[Violation]:
    """ECMP is too narrow to use every link.

    A switch installs fewer equal-cost paths than it has uplinks, or parallel links down, so some of them carry nothing.
    Defaults count, and so does multipath that stops at neighbors of different ASNs. It is a warning where the
    neighbors' configs were not given, or the tiers are in doubt, which `--role` settles.
    """
    yield from merged(ecmp_faults(context.network))


def ecmp_faults(network: RunningNetwork) -> Iterator[SwitchFault]:
    """Find the switches whose ECMP is too narrow."""
    for name, paths in equal_paths(network).items():
        switch = network.switches[name]
        router = switch.routing.bgp[DEFAULT_VRF]
        internal = {one.expects(one.asn) for one in paths.sessions}
        if len(internal) > 1 or switch.routing.runs_igp or not all(one.neighbor.remote_as for one in paths.sessions):
            continue
        is_ibgp = internal.pop()
        width = router.max_ibgp_paths if is_ibgp else router.max_paths
        needed = len(paths.sessions)
        remote_asns = {_remote_asn(one) for one in paths.sessions}
        asns = remote_asns - {None}
        relaxed = router.multipath_across_asns
        offered = width.value if width else needed
        if width and width.value < needed:
            value: Value[object] = width
            message = f"has {width.value}-way ECMP{default_mark(width)} for {needed} {paths.words}"
            offered = _peers_width(network, switch, needed, is_ibgp) or needed
            fix = f"allow {offered} paths, as its peers do" if offered > needed else f"allow at least {needed} paths"
        elif relaxed and not relaxed.value and len(asns) > 1 and _are_met(paths.sessions):
            value = relaxed
            message = f"shares traffic only among neighbors of one AS{default_mark(relaxed)}, "
            message += f"but its {needed} {paths.words} lead to {len(asns)} ASNs"
            fix = "allow multipath across ASNs"
        else:
            continue
        across_asns = len(asns) > 1 or None in remote_asns
        yield SwitchFault(
            switch=switch,
            place=value.place,
            cause=(fix, value.value),
            message=f"{message}, so some carry nothing{_witness(network, switch, needed, value is width)}",
            fix=fix,
            severity=Severity.ERROR if paths.is_certain else Severity.WARNING,
            changes=(WidenEcmp(vrf=DEFAULT_VRF, paths=offered, is_ibgp=is_ibgp, across_asns=across_asns),),
        )


def _peer_key(network: RunningNetwork, switch: RunningSwitch) -> Hashable:
    return fabrics_of(network)[switch.name], rank_of(network, switch), system_of(switch), switch.model


@lru_cache(maxsize=1)
def _widths(network: RunningNetwork) -> Mapping[Hashable, Counter[int]]:
    """Count the ECMP widths of like switches with as many equal paths, for eBGP and for iBGP."""
    widths: dict[Hashable, Counter[int]] = defaultdict(Counter)
    for name, paths in equal_paths(network).items():
        switch = network.switches[name]
        router = switch.routing.bgp[DEFAULT_VRF]
        for is_ibgp, width in ((False, router.max_paths), (True, router.max_ibgp_paths)):
            if width:
                widths[_peer_key(network, switch), len(paths.sessions), is_ibgp][width.value] += 1
    return dict(widths)


def _peers_width(network: RunningNetwork, switch: RunningSwitch, needed: int, is_ibgp: bool) -> int | None:
    """Find the commonest width that is enough among a switch's peers."""
    counts = _widths(network)[_peer_key(network, switch), needed, is_ibgp]
    return next((width for width, _ in counts.most_common() if width >= needed), None)


def _are_met(sessions: Sequence[Session]) -> bool:
    """Tell whether the sessions agree with their neighbors on the AS, as a mistyped one has its own rule."""
    return all(one.answer is None or one.expects(one.answer.asn) for one in sessions)


def _witness(network: RunningNetwork, switch: RunningSwitch, needed: int, is_about_width: bool) -> str:
    """Say what a switch of the same tier has, if it is right."""
    for name, peer in network.switches.items():
        router = peer.routing.bgp.get(DEFAULT_VRF)
        if router is None or network.tiers.get(name) != network.tiers.get(switch.name):
            continue
        if is_about_width and router.max_paths and router.max_paths.value >= needed:
            return f"; {name} has {router.max_paths.value}-way at {router.max_paths.place}"
        relaxed = router.multipath_across_asns
        # Junos need not state a width.
        if relaxed and relaxed.value and (not is_about_width or router.max_paths is None):
            return f"; {name} has multipath across ASNs at {relaxed.place}"
    return ""
