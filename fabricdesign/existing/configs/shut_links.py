"""Finds the ports that their configs take out of use, and the leaves which that cuts off."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from functools import lru_cache
from typing import NamedTuple

from fabricdesign.checks.rule import Violation
from fabricdesign.existing.configs.link_settings import link_severity
from fabricdesign.existing.configs.rule import ConfigContext, blamed, commands, config_rule
from fabricdesign.existing.configs.session_fixes import SessionFixes
from fabricdesign.existing.configs.sessions import Session, bgp_sessions
from fabricdesign.model import LEAF, Severity
from fabricdesign.running.model.changes import Change, EnablePort
from fabricdesign.running.model.routing import DEFAULT_VRF
from fabricdesign.running.model.switch import RunningPort, RunningSwitch
from fabricdesign.running.model.values import Place
from fabricdesign.running.network import RunningLink, RunningNetwork, is_drained, is_shut
from fabricdesign.units import counted


class Shutdown(NamedTuple):
    """The line that takes a port out of use."""

    switch: RunningSwitch
    place: Place


@lru_cache(maxsize=1)
def shut_ports(network: RunningNetwork) -> Mapping[tuple[str, str], Shutdown]:
    """Find each port, by its switch's name and its own, that is shut or whose BGP sessions all are."""
    has_shut_sessions = any(map(_has_shut_session, network.switches.values()))
    found: dict[tuple[str, str], Shutdown] = {}
    for name, switch in network.switches.items():
        shut = {
            port.name: Shutdown(switch, port.enabled.place)
            for port in switch.ports.values()
            if port.enabled and not port.enabled.value
        }
        may_lose_sessions = has_shut_sessions or any(switch.ports[port].kind == "subinterface" for port in shut)
        # An IGP may route over a link that BGP does not use.
        if may_lose_sessions and not switch.routing.runs_igp:
            shut = _without_sessions(switch, bgp_sessions(network).by_switch[name], shut) | shut
        if shut:
            members = {port.name: shut[port.parent] for port in switch.ports.values() if port.parent in shut}
            found |= {(name, port): shutdown for port, shutdown in (members | shut).items()}
    return found


def _has_shut_session(switch: RunningSwitch) -> bool:
    routers = switch.routing.bgp.values()
    return any(one.enabled and not one.enabled.value for router in routers for one in router.neighbors)


def _without_sessions(
    switch: RunningSwitch, sessions: Sequence[Session], shut: Mapping[str, Shutdown]
) -> dict[str, Shutdown]:
    """Find the ports and LAGs that have sessions, of which none can come up."""
    if not shut and not any(one.is_shut or (one.answer and one.answer.is_shut) for one in sessions):
        return {}
    shutdowns: dict[str, list[Shutdown | None]] = defaultdict(list)
    for session in sessions:
        if session.port:
            shutdowns[_carrier(session.port)].append(_shutdown(session) or shut.get(session.port.name))
    return {port: found[0] for port, found in shutdowns.items() if found[0] and all(found)}


def _carrier(port: RunningPort) -> str:
    return port.parent if port.kind == "subinterface" else port.name


def _shutdown(session: Session) -> Shutdown | None:
    for end in (session, session.answer):
        if end and end.is_shut and end.neighbor.enabled:
            return Shutdown(end.switch, end.neighbor.enabled.place)
    return None


def _link_shutdown(network: RunningNetwork, link: RunningLink) -> Shutdown | None:
    shut = shut_ports(network)
    return shut.get((link.a.switch.name, link.a.port.name)) or shut.get((link.b.switch.name, link.b.port.name))


@lru_cache(maxsize=1)
def cut_off_leaves(network: RunningNetwork) -> Mapping[str, Sequence[RunningLink]]:
    """Find the leaves whose links to other switches are all out of use, with their uplinks."""
    if not shut_ports(network):
        return {}
    uplinks: dict[str, list[RunningLink]] = defaultdict(list)
    connected = set()
    for link in network.links:
        is_in_use = _link_shutdown(network, link) is None
        for near, far in ((link.a, link.b), (link.b, link.a)):
            name = near.switch.name
            if is_in_use:
                connected.add(name)
            elif network.tiers.get(name) == LEAF and network.tiers.get(far.switch.name, LEAF) > LEAF:
                uplinks[name].append(link)
    return {
        name: links
        for name, links in uplinks.items()
        if name not in connected and not _may_have_other_uplinks(network, network.switches[name])
    }


def _may_have_other_uplinks(network: RunningNetwork, leaf: RunningSwitch) -> bool:
    """Tell whether a leaf may reach a spine whose config was not given."""
    shut = shut_ports(network)
    sessions = [one for one in bgp_sessions(network).by_switch[leaf.name] if one.vrf == DEFAULT_VRF]
    if not sessions or not leaf.is_whole or leaf.routing.runs_igp:
        return True
    for session in sessions:
        port = session.port
        if session.is_shut or session.far:
            continue
        # A session between loopbacks needs an uplink, and is none.
        if port is None and session.neighbor.update_source:
            continue
        if port is None or ((leaf.name, port.name) not in shut and (leaf.name, port.name) not in network.host_ports):
            return True
    return False


@config_rule("leaf-cut-off", Severity.ERROR)
def leaf_cut_off(context: ConfigContext) -> Iterator[Violation]:
    """All uplinks or BGP sessions of a leaf are shut down.

    Every uplink of a leaf is shut down at either end, or has only BGP sessions that are. It is a note where the leaf is
    drained.
    """
    network = context.network
    for name, links in cut_off_leaves(network).items():
        leaf = network.switches[name]
        shutdowns = [shutdown for link in links if (shutdown := _link_shutdown(network, link))]
        first = next((shutdown for shutdown in shutdowns if shutdown.switch is leaf), shutdowns[0])
        message = f"its hosts reach no other leaf: on all of its {counted(len(links), 'uplink')}, "
        message += "the port or BGP is shut down"
        if first.switch is not leaf:
            message += f" at the far end, as on {first.switch.name}"
        severity = Severity.NOTE if is_drained(leaf) else link_severity(links[0], name not in network.doubtful_tiers)
        fix = "enable them, or leave its config out if it is out of use"
        lines = () if is_drained(leaf) else commands(leaf, _enabling(network, leaf, links))
        yield Violation(blamed(leaf, first.place), message, fix, severity=severity, commands=lines)


def _enabling(network: RunningNetwork, leaf: RunningSwitch, links: Sequence[RunningLink]) -> Iterator[Change]:
    """Enable what the leaf itself shuts down on its uplinks."""
    ends = [end.port for link in links for end in (link.a, link.b) if end.switch is leaf]
    names = {name for port in ends for name in (port.name, port.parent)}
    for port in leaf.ports.values():
        if port.name in names and is_shut(port):
            yield EnablePort(port=port.name)
    sessions = bgp_sessions(network).by_switch[leaf.name]
    shut = [one for one in sessions if one.is_shut and one.port and _carrier(one.port) in names]
    fixes = SessionFixes(network, "shutdown", shut)
    for session in shut:
        yield from fixes.removal(session)
