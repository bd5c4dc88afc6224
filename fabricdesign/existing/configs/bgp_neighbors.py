"""The rule on BGP sessions that have no working session at their far end."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from functools import lru_cache

from fabricdesign.checks.rule import Violation
from fabricdesign.existing.configs.addresses import address_faults
from fabricdesign.existing.configs.link_settings import link_severity
from fabricdesign.existing.configs.rule import ConfigContext, config_rule
from fabricdesign.existing.configs.session_fixes import SessionFixes
from fabricdesign.existing.configs.sessions import Session, bgp_sessions, listens_for
from fabricdesign.existing.configs.switch_faults import SwitchFault, has_feature_off, merged
from fabricdesign.model import Severity
from fabricdesign.running.model.changes import AddNeighbor, LeaveVrf, SetAddress, SetSessionOption
from fabricdesign.running.model.routing import BgpNeighbor, Family
from fabricdesign.running.model.values import Value
from fabricdesign.running.network import AddressOwner, RunningNetwork, SwitchPort, is_drained, is_shut
from fabricdesign.running.session_links import likeness
from fabricdesign.running.subnets import covers, far_address, host_of

_Far = SwitchPort | AddressOwner


def session_severity(network: RunningNetwork, session: Session) -> Severity:
    """Call a broken session an error, unless only descriptions show where it leads."""
    link = network.link_at(session.switch, session.neighbor.port)
    return link_severity(link) if link else Severity.ERROR


@lru_cache(maxsize=1)
def sound_sessions(network: RunningNetwork) -> Sequence[tuple[Session, _Far]]:
    """List the sessions in use whose far switch was read, but for those that a wrong address already explains."""
    misaddressed = {fault.switch.name for fault in address_faults(network)}
    sound = []
    for session in bgp_sessions(network):
        far = session.far
        if far is None or session.is_shut or is_shut(far.port) or (session.port and is_shut(session.port)):
            continue
        is_clear = session.switch.name not in misaddressed and far.switch.name not in misaddressed
        if is_clear or (session.answer and session.answer.answer is session and _has_source(network, session)):
            sound.append((session, far))
    return sound


@config_rule("bgp-neighbor", Severity.ERROR)
def bgp_neighbor(context: ConfigContext) -> Iterator[Violation]:
    """A BGP session has no counterpart, or a wrong source.

    A BGP session leads to a switch that has no session back and no listen range for it, or it speaks from an address
    that its switch lacks. It is a warning where one end is shut down, or states no source between loopbacks. Sessions
    to routers whose configs were not given are not judged.
    """
    network = context.network
    faults = []
    unanswered = []
    shut = {}
    for session, far in sound_sessions(network):
        answer = session.answer
        if not _has_source(network, session):
            faults.append(_missing_source(session, far))
        elif answer is None:
            if _must_answer(session, far) and not _is_spare(network, session, far):
                unanswered.append((session, far))
        elif answer.is_shut and answer.neighbor.enabled and not is_drained(far.switch):
            message = f"the session is shut down, but {session.switch.name} has it up at {session.neighbor.place}"
            fix = "enable it, or shut both ends if it is out of use"
            place = answer.neighbor.enabled.place
            shut[answer] = SwitchFault(far.switch, place, "shut", message, fix, Severity.WARNING, answer.name)
        elif _lacks_source(session, answer):
            message = f"states no source address, but {far.switch.name} expects its loopback at {answer.neighbor.place}"
            message += ", so only that end can open the session"
            fix = f"speak from {answer.name}"
            place = session.neighbor.place
            changes = _speaking_from(session, answer.name)
            faults.append(
                SwitchFault(session.switch, place, "no source", message, fix, Severity.WARNING, session.name, changes)
            )
    fixes = SessionFixes(network, "shutdown", shut)
    faults += [fault._replace(changes=fixes.removal(session)) for session, fault in shut.items()]
    yield from merged([*faults, *_unanswered_faults(network, unanswered)])


def _speaking_from(session: Session, source: str) -> tuple[SetSessionOption, ...]:
    return (SetSessionOption(vrf=session.vrf, neighbor=session.neighbor, option="update-source", value=source),)


def _lacks_source(session: Session, answer: Session) -> bool:
    """Tell whether a session between loopbacks is left to speak from its outgoing port's address."""
    if session.port or session.neighbor.port or session.neighbor.update_source or answer.far is None:
        return False
    return answer.far.port.kind == "loopback" and session.switch.is_whole and not session.switch.unread


def _has_source(network: RunningNetwork, session: Session) -> bool:
    """Tell whether a switch may have the address that a session speaks from. FRR's file need not hold addresses."""
    switch = session.switch
    if not (session.source and session.neighbor.update_source and switch.is_whole) or switch.dialect == "frr":
        return True
    return any(owner.switch is switch for owner in network.owners.get(session.source, ()))


def _missing_source(session: Session, far: _Far) -> SwitchFault:
    answer = session.answer
    if answer and far.port.kind == "loopback" and (fault := _wrong_loopback(session, session.source, answer)):
        return fault
    stated = session.neighbor.update_source or session.neighbor
    message = f"speaks to {far.switch.name} from {session.source}, which none of its interfaces has"
    changes: tuple[SetSessionOption, ...] = ()
    if session.port:
        message += f"; {session.port.name} leads to {far.switch.name}:{far.port.name} at {far.port.place}"
        if on_link := [one.value for one in session.port.addresses if covers(one.value, session.neighbor.address)]:
            changes = _speaking_from(session, host_of(on_link[0]))
    fix = "correct the session's source, or the interface's address"
    cause = (session.switch.name, "source")
    return SwitchFault(session.switch, stated.place, cause, message, fix, Severity.ERROR, session.name, changes)


def _wrong_loopback(session: Session, wanted: str, witness: Session) -> SwitchFault | None:
    """Blame the loopback whose address is most like the one that the neighbors expect."""
    ports = [port for port in session.switch.ports.values() if port.kind == "loopback" and port.vrf == session.vrf]
    held = [(port, one) for port in ports for one in port.addresses if (":" in one.value) == (":" in wanted)]
    if not held:
        return None
    port, address = max(
        held, key=lambda pair: (host_of(pair[1].value) == session.source, likeness(host_of(pair[1].value), wanted))
    )
    corrected = f"{wanted}/{address.value.partition('/')[2]}"
    return SwitchFault(
        switch=session.switch,
        place=address.place,
        cause=(session.switch.name, "loopback"),
        message=f"has {address.value}, but {witness.switch.name} peers with {wanted} at {witness.neighbor.place}",
        fix=f"use {corrected}",
        severity=Severity.ERROR,
        part=port.name,
        changes=(SetAddress(port=port.name, address=corrected, replaces=address.value),),
    )


def _must_answer(session: Session, far: _Far) -> bool:
    """Tell whether the far switch's config would show a session back, if it had one."""
    routers = far.switch.routing.bgp
    # SONiC may keep all of BGP in a file that was not given.
    if not far.switch.is_whole or (not routers and far.switch.dialect == "sonic"):
        return False
    if is_drained(far.switch) or any("neighbor" in line.keywords for line in far.switch.unread):
        return False
    if far.port.vrf not in routers and has_feature_off(far.switch):
        return False
    router = routers.get(far.port.vrf)
    return router is None or not listens_for(router, session)


def _is_spare(network: RunningNetwork, session: Session, far: _Far) -> bool:
    """Tell whether an unnumbered session, as a range of ports makes, is on a link that a numbered one serves."""
    if not session.neighbor.port:
        return False
    for other in bgp_sessions(network).by_switch[far.switch.name]:
        is_on_link = other.port is far.port and other.far is not None and other.far.port is session.port
        if is_on_link and not other.is_shut and (other.answer or listens_for(session.router, other)):
            return True
    # The far end may be the one that listens.
    router = far.switch.routing.bgp.get(far.port.vrf)
    numbered = (one for one in bgp_sessions(network).by_switch[session.switch.name] if one.source and not one.is_shut)
    return router is not None and any(one.port is session.port and listens_for(router, one) for one in numbered)


def _stray(session: Session, far: _Far, candidates: Sequence[Session]) -> Session | None:
    """Find the far switch's session that was meant to answer this one, but has a wrong address."""
    strays = [
        other
        for other in candidates
        if other.vrf == far.port.vrf
        and other.neighbor.address
        and (":" in other.name) == (":" in session.source)
        and other.expects(session.asn)
    ]
    scored = []
    for other in strays:
        score = likeness(other.name, session.source)
        has_its_asn = bool(other.neighbor.remote_as and isinstance(other.neighbor.remote_as.value, int))
        if score > 1 or other.source == session.neighbor.address or (has_its_asn and not other.port):
            scored.append((other.source == session.neighbor.address, score, other))
    return max(scored, key=lambda entry: entry[:2])[2] if scored else None


def _unanswered_faults(network: RunningNetwork, unanswered: Sequence[tuple[Session, _Far]]) -> Iterator[SwitchFault]:
    sessions = bgp_sessions(network).by_switch
    loose: dict[str, list[Session]] = {}
    for name in {far.switch.name for _, far in unanswered}:
        loose[name] = [one for one in sessions[name] if one.answer is None or one.answer.answer is not one]
    strays = {session: _stray(session, far, loose[far.switch.name]) for session, far in unanswered if session.source}
    expecting: dict[tuple[str, str], set[str]] = defaultdict(set)
    for session, stray in strays.items():
        if stray:
            expecting[session.switch.name, stray.name].add(stray.switch.name)
    explained = set(strays.values())
    for session, far in unanswered:
        stray = strays.get(session)
        if stray is None and (session in explained or _is_in_wrong_vrf(network, session, far)):
            continue
        if fault := _port_in_wrong_vrf(network, session, far) or _own_fault(session, far, stray, expecting):
            yield fault
        else:
            yield _missing_session(network, session, far, stray)


def _is_in_wrong_vrf(network: RunningNetwork, session: Session, far: _Far) -> bool:
    """Tell whether a session's link ends in another VRF than its own, which is reported from the far end."""
    near = network.far_end(far.switch, far.port.name)
    return bool(near and near.switch is session.switch and near.port.addresses and near.port.vrf != session.vrf)


def _port_in_wrong_vrf(network: RunningNetwork, session: Session, far: _Far) -> SwitchFault | None:
    """Blame the far port's VRF, where its switch has the session back in another one."""
    name = far.port.name if session.neighbor.port else session.source
    for back in bgp_sessions(network).by_switch[far.switch.name]:
        is_adrift = back.port is None or back.port is far.port
        if back.name != name or back.vrf == far.port.vrf or not is_adrift:
            continue
        message = f"is in {_vrf_text(far.port.vrf)}, but its session with {session.switch.name} is in "
        message += f"{_vrf_text(back.vrf)} at {back.neighbor.place}; "
        message += f"{session.switch.name} peers with it at {session.neighbor.place}"
        return SwitchFault(
            switch=far.switch,
            place=far.port.place,
            cause=(far.port.vrf, back.vrf),
            message=message,
            fix=f"move it to {_vrf_text(back.vrf)}" if back.vrf else f"take it out of {_vrf_text(far.port.vrf)}",
            severity=session_severity(network, session),
            part=far.port.name,
            changes=() if back.vrf or far.port.kind == "loopback" else (LeaveVrf(port=far.port.name),),
        )
    return None


def _vrf_text(vrf: str) -> str:
    return f"VRF {vrf}" if vrf else "the default VRF"


def _own_fault(
    session: Session,
    far: _Far,
    stray: Session | None,
    expecting: Mapping[tuple[str, str], set[str]],
) -> SwitchFault | None:
    """Blame an unanswered session's own switch, where the far one has the session that it should."""
    switch = session.switch
    if isinstance(far, AddressOwner) and not session.source and (wanted := far_address(far.address.value)):
        message = f"peers with {far.switch.name}:{far.port.name}, which has {far.address.value} at {far.address.place}"
        message += ", but has no interface on that subnet in the session's VRF"
        severity = Severity.ERROR if switch.is_whole and switch.dialect != "frr" else Severity.NOTE
        fix = f"give {wanted} to the port that leads there"
        return SwitchFault(switch, session.neighbor.place, "no subnet", message, fix, severity, session.name)
    if stray is None:
        return None
    stated = session.neighbor.update_source
    if stated and stray.far and stray.far.switch is switch and stray.answer is session:
        message = f"speaks from {session.source}, but {far.switch.name} expects {stray.name} at {stray.neighbor.place}"
        changes = _speaking_from(session, stray.name)
        return SwitchFault(
            switch, stated.place, "source", message, f"speak from {stray.name}", Severity.ERROR, session.name, changes
        )
    is_router_id = session.router.router_id is not None and session.router.router_id.value == stray.name
    if far.port.kind == "loopback" and (is_router_id or len(expecting[switch.name, stray.name]) > 1):
        return _wrong_loopback(session, stray.name, stray)
    return None


def _missing_session(network: RunningNetwork, session: Session, far: _Far, stray: Session | None) -> SwitchFault:
    router = far.switch.routing.bgp.get(far.port.vrf)
    wanted = session.source or far.port.name
    witness = f"{session.switch.name}, which peers with it at {session.neighbor.place}"
    place = router.place if router else far.port.place
    message = f"has no session with {witness}"
    fix = f"add a neighbor for {session.source or session.switch.name}, or remove the session on {session.switch.name}"
    if far.port.vrf != session.vrf:
        message += f"; {far.port.name} is in {_vrf_text(far.port.vrf)}"
    if stray:
        place = stray.neighbor.place
        message = f"peers with {stray.name}, but {session.source} is the address of {witness}"
        fix = f"peer with {session.source}"
    elif router and router.listen_ranges:
        place = router.listen_ranges[0].place
        message += f", and no listen range holds {session.source}"
    changes = []
    if router and session.asn and (session.source or session.neighbor.port):
        change = AddNeighbor(
            vrf=far.port.vrf,
            address=session.source,
            port=far.port.name if session.neighbor.port else "",
            remote_as=session.asn.value,
            like=stray.neighbor if stray else _like(network, session, far) or _mirrored(session, far),
            replaces=stray.neighbor if stray else None,
        )
        changes.append(change)
    cause = (far.switch.name, stray is None)
    return SwitchFault(
        far.switch, place, cause, message, fix, session_severity(network, session), wanted, tuple(changes)
    )


def _like(network: RunningNetwork, session: Session, far: _Far) -> BgpNeighbor | None:
    """Find a working session of the far switch that is of the same kind, and to the same tier."""
    tier = network.tiers.get(session.switch.name)
    for other in bgp_sessions(network).by_switch[far.switch.name]:
        is_same_kind = (other.port is None) == (session.port is None) and (":" in other.source) == (
            ":" in session.source
        )
        if session.port is None and _families(other) != _families(session):
            continue
        if (
            other.vrf == far.port.vrf
            and other.far
            and is_same_kind
            and network.tiers.get(other.far.switch.name) == tier
        ):
            return other.neighbor
    return None


def _families(session: Session) -> frozenset[Family] | None:
    return session.neighbor.families.value if session.neighbor.families else None


def _mirrored(session: Session, far: _Far) -> BgpNeighbor | None:
    """Model the answer to a session between loopbacks on that session."""
    if far.port.kind != "loopback":
        return None
    place = far.port.place
    is_external = not session.expects(session.asn)
    return BgpNeighbor(
        place=place,
        update_source=Value(far.port.name, *place),
        families=session.neighbor.families,
        is_multihop=Value(is_external, *place),
    )
