"""Rules on what the two ends of a session must agree on: address families, BFD, a password, and who connects."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache
from operator import attrgetter
from typing import NamedTuple

from fabricdesign.checks.rule import Violation
from fabricdesign.existing.configs.bgp_neighbors import session_severity, sound_sessions
from fabricdesign.existing.configs.rule import ConfigContext, commands, config_rule
from fabricdesign.existing.configs.session_fixes import SessionFixes
from fabricdesign.existing.configs.sessions import Session, listens_for
from fabricdesign.existing.configs.switch_faults import SwitchFault, Votes, default_mark, fabrics_of, merged
from fabricdesign.model import LEAF, Severity
from fabricdesign.running.model.changes import PASSWORD_PLACEHOLDER, ActivateFamily
from fabricdesign.running.model.routing import BgpNeighbor, Family
from fabricdesign.running.model.switch import RunningSwitch
from fabricdesign.running.model.values import Value
from fabricdesign.running.network import RunningNetwork

_FAMILY_WORDS: dict[Family, str] = {"ipv4": "IPv4", "ipv6": "IPv6", "evpn": "EVPN"}


@lru_cache(maxsize=1)
def _pairs(network: RunningNetwork) -> Sequence[tuple[Session, Session]]:
    """List each session that is up at both ends, once from each end."""
    ends = ((session, session.answer) for session, _ in sound_sessions(network))
    return [(session, answer) for session, answer in ends if answer and answer.answer is session and not answer.is_shut]


def _all_agree(network: RunningNetwork, read: Callable[[BgpNeighbor], Value[object] | None]) -> bool:
    """Tell quickly that no session's ends differ, so that no votes need counting."""
    for session, answer in _pairs(network):
        near = read(session.neighbor)
        far = read(answer.neighbor)
        if near and far and near.value != far.value:
            return False
    return True


def _kind(session: Session) -> tuple[str, bool, bool]:
    return session.vrf, session.port is None, ":" in session.neighbor.address


@config_rule("bgp-family", Severity.ERROR)
def bgp_family(context: ConfigContext) -> Iterator[Violation]:
    """A BGP session lacks an address family.

    The ends of a BGP session have no address family in common, or one lacks a family that such sessions carry elsewhere
    in the fabric. The latter is a warning for IPv6.
    """
    network = context.network
    if _all_agree(network, attrgetter("families")):
        return
    fabrics = fabrics_of(network)
    agreed: Counter[tuple[object, frozenset[Family]]] = Counter()
    differing = []
    for session, answer in _pairs(network):
        has = session.neighbor.families
        wants = answer.neighbor.families
        if has and wants:
            pool = (fabrics[session.switch.name], _kind(session))
            if has.value == wants.value:
                agreed[pool, has.value] += 1
            else:
                differing.append((pool, session, has, answer, wants))
    faults = []
    for pool, session, has, answer, wants in differing:
        is_disjoint = has.value.isdisjoint(wants.value)
        is_usual = agreed[pool, wants.value] > agreed[pool, has.value]
        is_tie = bool(has.value) and agreed[pool, wants.value] == agreed[pool, has.value]
        missing = wants.value - has.value
        is_leaf = network.tiers.get(session.switch.name) == LEAF
        if is_leaf and not session.switch.routing.vtep_source and not is_disjoint:
            missing -= {"evpn"}
        if not is_tie:
            is_blamed = is_usual or not has.value
        elif is_disjoint:
            is_blamed = session.switch.name < answer.switch.name
        else:
            is_blamed = "evpn" in missing and bool(
                session.switch.routing.vtep_source or answer.switch.routing.vtep_source
            )
        if not missing or not is_blamed:
            continue
        words = " and ".join(_FAMILY_WORDS[family] for family in sorted(missing))
        is_certain = is_disjoint or (missing != {"ipv6"} and not is_tie)
        fault = SwitchFault(
            switch=session.switch,
            place=has.place,
            cause=missing,
            message=f"lacks {words}{default_mark(has)}, which {answer.switch.name} has at {wants.place}",
            fix=f"activate {words}",
            severity=session_severity(network, session) if is_certain else Severity.WARNING,
            part=session.name,
            changes=tuple(
                ActivateFamily(vrf=session.vrf, neighbor=session.neighbor, family=one) for one in sorted(missing)
            ),
            or_else=answer.switch.name if is_tie and is_disjoint else "",
        )
        faults.append(fault)
    yield from merged(faults)


def _lacks_all(session: Session, answer: Session) -> bool:
    has = session.neighbor.families
    wants = answer.neighbor.families
    return bool(has and wants and has.value.isdisjoint(wants.value))


class _OneSided(NamedTuple):
    """A session with a setting that is on at one end only."""

    lacking: Session
    off: Value[bool]
    having: Session
    on: Value[bool]
    is_usually_off: bool


def _one_sided(network: RunningNetwork, read: Callable[[BgpNeighbor], Value[bool] | None]) -> Iterator[_OneSided]:
    if _all_agree(network, read):
        return
    fabrics = fabrics_of(network)
    votes = Votes()
    differing = []
    for session, answer in _pairs(network):
        off = read(session.neighbor)
        on = read(answer.neighbor)
        if off is None or on is None or off.value > on.value:
            continue
        # A session that has fallen out of its group has lost its families too, and is reported for that.
        if on.value != off.value and _lacks_all(session, answer):
            continue
        pool = (fabrics[session.switch.name], session.port is None)
        if off.value == on.value:
            votes.agree(pool, session.switch.name, answer.switch.name, on.value)
        else:
            votes.dispute(pool, session.switch.name, False)
            votes.dispute(pool, answer.switch.name, True)
            differing.append((pool, session, off, answer, on))
    support = votes.support()
    for pool, session, off, answer, on in differing:
        names = (session.switch.name, answer.switch.name)
        yield _OneSided(session, off, answer, on, support.of(pool, *names, off) > support.of(pool, *names, on))


@config_rule("bfd-mismatch", Severity.WARNING)
def bfd_mismatch(context: ConfigContext) -> Iterator[Violation]:
    """A BGP session has BFD at one end only.

    A BGP session has BFD at one end only, so a failure that leaves the link up is found only by the hold timer.
    """
    found = list(_one_sided(context.network, attrgetter("bfd")))
    removals = SessionFixes(context.network, "bfd", (one.having for one in found if one.is_usually_off))
    additions = SessionFixes(context.network, "bfd", (one.lacking for one in found if not one.is_usually_off))
    faults = []
    for session, off, answer, on, is_usually_off in found:
        if is_usually_off:
            message = f"has BFD, but its neighbor {session.switch.name} has none at {off.place}, like most sessions"
            fix = "remove BFD, or enable it at both ends"
            changes = removals.removal(answer)
            faults.append(
                SwitchFault(answer.switch, on.place, True, message, fix, Severity.WARNING, answer.name, changes)
            )
        else:
            message = f"has no BFD{default_mark(off)}, but its neighbor {answer.switch.name} has at {on.place}"
            changes = additions.setting(session)
            faults.append(
                SwitchFault(
                    session.switch, off.place, False, message, "enable BFD", Severity.WARNING, session.name, changes
                )
            )
    yield from merged(faults)


@config_rule("bgp-password", Severity.ERROR)
def bgp_password(context: ConfigContext) -> Iterator[Violation]:
    """A BGP session has a password at one end only.

    A BGP session has a password at one end only, so it never comes up. Passwords themselves are not compared, and a
    session to a listen range is not judged.
    """
    found = list(_one_sided(context.network, attrgetter("has_password")))
    removals = SessionFixes(context.network, "password", (one.having for one in found if one.is_usually_off))
    additions = SessionFixes(context.network, "password", (one.lacking for one in found if not one.is_usually_off))
    faults = []
    for session, off, answer, on, is_usually_off in found:
        severity = session_severity(context.network, session)
        if is_usually_off:
            message = f"has a BGP password, but its neighbor {session.switch.name} has none at {off.place}"
            message += ", like most sessions, so the session never comes up"
            fix = "remove the password, or set it at both ends"
            changes = removals.removal(answer)
            faults.append(SwitchFault(answer.switch, on.place, True, message, fix, severity, answer.name, changes))
        else:
            message = f"has no BGP password, but its neighbor {answer.switch.name} has one at {on.place}"
            message += ", so the session never comes up"
            fix = f"set the password that {answer.switch.name} has"
            changes = additions.setting(session)
            if commands(session.switch, changes):
                fix += f", in place of {PASSWORD_PLACEHOLDER}"
            faults.append(SwitchFault(session.switch, off.place, False, message, fix, severity, session.name, changes))
    yield from merged(faults)


@config_rule("bgp-passive", Severity.ERROR)
def bgp_passive(context: ConfigContext) -> Iterator[Violation]:
    """Neither end of a BGP session connects.

    Both ends of a BGP session are passive, or one is passive and the other only listens, so neither connects.
    """
    network = context.network
    passive = [(session, far, flag) for session, far in sound_sessions(network) if (flag := _passive_flag(session))]
    # Where spines wait by design, the switch to blame is the one with the fewest sessions that work that way.
    working = Counter(one.switch for one, _, _ in passive if one.answer and not _passive_flag(one.answer))

    def standing(switch: RunningSwitch) -> tuple[int, int, str]:
        return working[switch], network.tiers.get(switch.name, 0), switch.name

    faults = {}
    for session, far, flag in passive:
        answer = session.answer
        if answer is None:
            router = far.switch.routing.bgp.get(far.port.vrf)
            if not (router and session.source and far.switch.is_whole and listens_for(router, session)):
                continue
            message = f"is passive, and {far.switch.name} only listens at {router.listen_ranges[0].place}"
        else:
            far_flag = _passive_flag(answer)
            if far_flag is None or answer.is_shut or standing(session.switch) > standing(far.switch):
                continue
            message = f"is passive, and so is its neighbor {far.switch.name} at {far_flag.place}"
        message += ", so neither opens the session"
        severity = session_severity(network, session)
        fix = "remove the passive setting at this end"
        faults[session] = SwitchFault(session.switch, flag.place, answer is None, message, fix, severity, session.name)
    fixes = SessionFixes(network, "passive", faults)
    yield from merged(fault._replace(changes=fixes.removal(session)) for session, fault in faults.items())


def _passive_flag(session: Session) -> Value[bool] | None:
    """Give the setting that makes a session passive, if it is."""
    flag = session.neighbor.is_passive
    return flag if flag and flag.value else None
