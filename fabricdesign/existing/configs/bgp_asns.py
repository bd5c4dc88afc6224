"""Rules on AS numbers: those that neighbors expect of a switch, and those that leaves share."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence, Set
from functools import lru_cache

from fabricdesign.checks.rule import Violation, names_text
from fabricdesign.existing.configs.bgp_neighbors import session_severity, sound_sessions
from fabricdesign.existing.configs.rule import ConfigContext, commands, config_rule
from fabricdesign.existing.configs.session_fixes import SessionFixes
from fabricdesign.existing.configs.sessions import Session, bgp_sessions, listening_asn
from fabricdesign.existing.configs.switch_faults import UNLINKED, SwitchFault, fabrics_of, merged
from fabricdesign.model import LEAF, Severity
from fabricdesign.running.model.changes import Change, SetAsn, SetRemoteAs
from fabricdesign.running.model.routing import DEFAULT_VRF, RemoteAs
from fabricdesign.running.model.switch import RunningSwitch
from fabricdesign.running.model.values import Value
from fabricdesign.running.network import RunningNetwork

_Speaker = tuple[RunningSwitch, Value[int]]
"""A switch, and the AS that it speaks as."""


@config_rule("bgp-asn", Severity.ERROR)
def bgp_asn(context: ConfigContext) -> Iterator[Violation]:
    """A BGP session expects another AS than its neighbor's.

    A BGP session expects another AS than its neighbor speaks as, `local-as` included. The neighbor is blamed where most
    of the switches that peer with it expect another. A Junos group's `type` must fit its neighbors' AS.
    """
    yield from merged(_asn_faults(context.network))


@lru_cache(maxsize=1)
def _asn_faults(network: RunningNetwork) -> tuple[SwitchFault, ...]:
    accepting: dict[_Speaker, set[str]] = defaultdict(set)
    refusing: dict[_Speaker, list[Session]] = defaultdict(list)
    for session, far in sound_sessions(network):
        router = far.switch.routing.bgp.get(far.port.vrf)
        answer = session.answer
        if answer and answer.answer is session:
            asn = answer.asn
        elif router and router.listen_ranges and not answer:
            asn = listening_asn(router, session)
        else:
            continue
        if asn and session.expects(asn):
            accepting[far.switch, asn].add(session.switch.name)
        elif asn:
            refusing[far.switch, asn].append(session)

    faults = []
    for speaker, sessions in refusing.items():
        if _is_outvoted(speaker, sessions, accepting):
            faults.append(_own_asn_fault(network, speaker, sessions))
    renumbered = {fault.switch for fault in faults}
    for speaker, sessions in refusing.items():
        if speaker[0] in renumbered:
            continue
        for session in sessions:
            stated = session.neighbor.remote_as
            # `internal` and `external` go by the switch's own AS.
            if stated and (isinstance(stated.value, int) or session.switch not in renumbered):
                faults.append(_remote_as_fault(network, session, stated, speaker, is_tie=not accepting[speaker]))
    return (*faults, *_type_faults(network, {fault.switch for fault in faults}))


def _type_faults(network: RunningNetwork, explained: Set[RunningSwitch]) -> Iterator[SwitchFault]:
    """Find the Junos groups whose `type` contradicts their neighbors' AS."""
    found = []
    for name, sessions in bgp_sessions(network).by_switch.items():
        if not network.switches[name].dialect.startswith("junos") or network.switches[name] in explained:
            continue
        for session in sessions:
            stated = session.neighbor.stated_type
            remote_as = session.neighbor.remote_as
            if not (stated and remote_as and session.asn and isinstance(remote_as.value, int)):
                continue
            wanted = "internal" if remote_as.value == session.asn.value else "external"
            if {stated.value, wanted} == {"internal", "external"}:
                found.append((session, stated, wanted, remote_as, session.asn))
    fixes = SessionFixes(network, "type", (session for session, *_ in found))
    for session, stated, wanted, remote_as, asn in found:
        message = f"is of `type {stated.value}`, but speaks as AS {asn.value} and expects AS {remote_as.value} at "
        message += f"{remote_as.place}, so the session never comes up"
        fix = f"put it in a group of `type {wanted}`"
        changes = fixes.setting(session, wanted)
        cause = ("type", wanted)
        yield SwitchFault(session.switch, stated.place, cause, message, fix, Severity.ERROR, session.name, changes)


def _is_outvoted(speaker: _Speaker, refusing: Sequence[Session], accepting: Mapping[_Speaker, set[str]]) -> bool:
    """Tell whether a switch's own AS is wrong: its neighbors agree on another, or no other session has its local-as."""
    accepted_by = accepting.get(speaker, set())
    answers = [session.answer for session in refusing if session.answer]
    if not accepted_by and any(
        one.neighbor.local_as and one.answer and one.answer.expects(one.router.asn) for one in answers
    ):
        return True
    votes = Counter(
        expected
        for _, expected in {(one.switch, one.neighbor.remote_as.value) for one in refusing if one.neighbor.remote_as}
    )
    return max(votes.values()) > max(1, len(accepted_by))


def _expectation(remote_as: Value[RemoteAs]) -> str:
    return f"AS {remote_as.value}" if isinstance(remote_as.value, int) else f"an {remote_as.value} neighbor"


def _own_asn_fault(network: RunningNetwork, speaker: _Speaker, refusing: Sequence[Session]) -> SwitchFault:
    switch, asn = speaker
    witness, stated = next((one, one.neighbor.remote_as) for one in refusing if one.neighbor.remote_as)
    names = names_text(list(dict.fromkeys(one.switch.name for one in refusing)))
    message = f"speaks as AS {asn.value}, so its sessions with {names} stay down; "
    message += f"{witness.switch.name} expects {_expectation(stated)} at {stated.place}"
    fix = f"use AS {stated.value}" if isinstance(stated.value, int) else "give it the AS that was planned for it"
    answers = [one.answer for one in refusing if one.answer]
    expected = {one.neighbor.remote_as.value for one in refusing if one.neighbor.remote_as}
    changes: tuple[Change, ...] = ()
    if any(one.neighbor.local_as for one in answers):
        if all(one.answer and one.answer.expects(one.router.asn) for one in answers):
            fix = "remove its local-as"
            fixes = SessionFixes(network, "local-as", answers)
            changes = tuple(change for one in answers for change in fixes.removal(one))
    elif any(asn in router.listen_local_as.values() and asn != router.asn for router in switch.routing.bgp.values()):
        fix += " in the local-as of its listen range's group"
    elif isinstance(stated.value, int) and len(expected) == 1:
        changes = _renumbering(switch, asn, stated.value)
        if not commands(switch, changes):
            changes = _local_as_changes(network, speaker, answers, stated.value)
            fix += ", which takes entering its BGP anew"
            if commands(switch, changes):
                fix += "; until then, the lines have its sessions speak as that AS"
    severity = session_severity(network, witness)
    return SwitchFault(switch, asn.place, (switch.name, asn.value), message, fix, severity, changes=changes)


def _renumbering(switch: RunningSwitch, asn: Value[int], wanted: int) -> tuple[Change, ...]:
    """Change an AS on each line that states it."""
    vrf_by_line: dict[Value[int], str] = {}
    for vrf, router in sorted(switch.routing.bgp.items()):
        if router.asn and router.asn.value == asn.value:
            vrf_by_line.setdefault(router.asn, vrf)
    return tuple(SetAsn(vrf=vrf, asn=wanted) for vrf in vrf_by_line.values())


def _local_as_changes(
    network: RunningNetwork, speaker: _Speaker, sessions: Sequence[Session], wanted: int
) -> tuple[Change, ...]:
    """Have eBGP sessions speak as another AS, unless the router's own would still make it refuse a switch's routes."""
    switch, asn = speaker
    routers = [
        router for other in network.switches.values() if other is not switch for router in other.routing.bgp.values()
    ]
    if any(router.asn and router.asn.value == asn.value for router in routers):
        return ()
    if any(one.answer and one.answer.asn and one.answer.asn.value == wanted for one in sessions):
        return ()
    fixes = SessionFixes(network, "local-as", sessions)
    return tuple(change for one in sessions for change in fixes.setting(one, str(wanted)))


def _remote_as_fault(
    network: RunningNetwork, session: Session, stated: Value[RemoteAs], speaker: _Speaker, is_tie: bool
) -> SwitchFault:
    far, asn = speaker
    return SwitchFault(
        switch=session.switch,
        place=stated.place,
        cause=stated.value,
        message=f"expects {_expectation(stated)}, but {far.name} is AS {asn.value} at {asn.place}",
        fix=f"expect AS {asn.value}",
        severity=session_severity(network, session),
        part=session.name,
        changes=(SetRemoteAs(vrf=session.vrf, neighbor=session.neighbor, remote_as=asn.value),),
        or_else=far.name if is_tie else "",
    )


@config_rule("asn-plan", Severity.ERROR)
def asn_plan(context: ConfigContext) -> Iterator[Violation]:
    """Leaves share an AS, and so refuse each other's routes.

    Leaves of one fabric share an AS with no `allowas-in`, and so refuse each other's routes. Leaves that peer by iBGP,
    as an MLAG pair does, are not counted. It is a warning where most leaves share it, since a default route or
    `as-override` may be meant to serve them, and where no link shows that they are in one fabric.
    """
    network = context.network
    fabrics = fabrics_of(network)
    renumbered = {fault.switch for fault in _asn_faults(network)}
    leaves: dict[str, list[_Speaker]] = defaultdict(list)
    for name in sorted(network.switches, key=lambda name: (len(name), name)):
        switch = network.switches[name]
        is_leaf = network.tiers.get(name) == LEAF or switch.routing.vtep_source
        if is_leaf and switch not in renumbered and (asn := _uplink_asn(network, switch)):
            leaves[fabrics[name]].append((switch, asn))
    yield from merged(fault for fabric, found in leaves.items() for fault in _shared_asns(network, fabric, found))


def _external_sessions(network: RunningNetwork, switch: RunningSwitch) -> list[Session]:
    sessions = bgp_sessions(network).by_switch[switch.name]
    return [one for one in sessions if one.vrf == DEFAULT_VRF and not one.expects(one.asn)]


def _uplink_asn(network: RunningNetwork, switch: RunningSwitch) -> Value[int] | None:
    """Give the AS that a switch speaks as on its links, if it has just one."""
    asns = {one.asn.value: one.asn for one in _external_sessions(network, switch) if one.port and one.asn}
    return next(iter(asns.values())) if len(asns) == 1 else None


def _refuses_own_as(network: RunningNetwork, switch: RunningSwitch) -> bool:
    allowed = [one.neighbor.accepts_own_as for one in _external_sessions(network, switch) if one.port]
    return all(value is not None and not value.value for value in allowed)


def _are_one_site(network: RunningNetwork, a: RunningSwitch, b: RunningSwitch, count: int) -> bool:
    """Tell whether two leaves learn each other's routes in another way than through the spines."""
    if b.name in network.neighbors[a.name] or (a.mlag and b.mlag and a.mlag.value == b.mlag.value):
        return True
    internal = [
        one for one in bgp_sessions(network).by_switch[a.name] if one.neighbor.remote_as and one.expects(one.asn)
    ]
    return any(one.far.switch is b if one.far else count == 2 for one in internal)


def _shared_asns(network: RunningNetwork, fabric: str, leaves: Sequence[_Speaker]) -> Iterator[SwitchFault]:
    # Leaves are mostly numbered in the order of their names, which tells who had the AS first.
    offsets = {switch: asn.value - index for index, (switch, asn) in enumerate(leaves)}
    offset_counts = Counter(offsets.values())
    by_asn: dict[int, list[_Speaker]] = defaultdict(list)
    for switch, asn in leaves:
        by_asn[asn.value].append((switch, asn))
    for sharing in by_asn.values():
        keeper, kept = max(sharing, key=lambda speaker: offset_counts[offsets[speaker[0]]])
        is_certain = fabric != UNLINKED and (len(sharing) == 2 < len(leaves) or 2 * len(sharing) <= len(leaves))
        for switch, asn in sharing:
            if switch is keeper or _are_one_site(network, switch, keeper, len(sharing)):
                continue
            if _refuses_own_as(network, switch) and not switch.routing.runs_igp:
                yield SwitchFault(
                    switch=switch,
                    place=asn.place,
                    cause=asn.value,
                    message=f"is AS {asn.value}, as {keeper.name} is at {kept.place}, so it refuses that leaf's routes",
                    fix="give each leaf its own AS, or set allowas-in",
                    severity=Severity.ERROR if is_certain else Severity.WARNING,
                    or_else=keeper.name if offset_counts[offsets[switch]] == offset_counts[offsets[keeper]] else "",
                )
