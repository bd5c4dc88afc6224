"""Decides whether an option of some BGP sessions is changed on each of them, or once on their group."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable
from operator import attrgetter

from fabricdesign.existing.configs.sessions import Session, bgp_sessions
from fabricdesign.running.model.changes import Change, RemoveSessionOption, SessionOption, SetSessionOption
from fabricdesign.running.model.values import Place, Value
from fabricdesign.running.network import RunningNetwork

_FIELDS: dict[SessionOption, str] = {
    "bfd": "bfd",
    "password": "has_password",
    "passive": "is_passive",
    "shutdown": "enabled",
    "local-as": "local_as",
    "update-source": "update_source",
    "next-hop-unchanged": "keeps_next_hop",
    "multihop": "is_multihop",
    "send-community": "sends_extended_communities",
    "type": "stated_type",
    "rewrite-evpn-rt-asn": "rewrites_targets",
}


class SessionFixes:
    """The changes to one option of some sessions. They leave all other sessions as they are."""

    def __init__(self, network: RunningNetwork, option: SessionOption, sessions: Iterable[Session]) -> None:
        self._option: SessionOption = option
        self._read = attrgetter(_FIELDS[option])
        changed = set(sessions)
        self._members: Counter[tuple[str, str]] = Counter()
        self._mixed_groups: set[tuple[str, str]] = set()
        self._users: Counter[Place] = Counter()
        for name in {session.switch.name for session in changed}:
            for session in bgp_sessions(network).by_switch[name]:
                self._members[_group_of(session)] += 1
                # A listen range may put sessions that are not listed in any group.
                if session not in changed or session.router.listen_ranges:
                    self._mixed_groups.add(_group_of(session))
                if place := self._stated_at(session):
                    self._users[place] += 1

    def setting(self, session: Session, value: str = "") -> tuple[Change, ...]:
        """Give a session the option. Sessions of one group must be given the same value."""
        on_group = self._is_whole_group(session) and (self._is_inherited(session) or not self._stated_at(session))
        change = SetSessionOption(
            vrf=session.vrf, neighbor=session.neighbor, option=self._option, value=value, on_group=on_group
        )
        return (change,)

    def removal(self, session: Session) -> tuple[Change, ...]:
        """Take the option from a session, unless it inherits it from a line that other sessions need."""
        if self._option == "shutdown" and session.router.is_shut:
            return ()
        if self._is_inherited(session):
            levels = [True] if self._is_whole_group(session) else []
        elif self._is_whole_group(session) and self._members[_group_of(session)] == 1:
            # The line may be the group's or its only member's.
            levels = [True, False]
        else:
            levels = [False]
        return tuple(
            RemoveSessionOption(vrf=session.vrf, neighbor=session.neighbor, option=self._option, on_group=on_group)
            for on_group in levels
        )

    def _stated_at(self, session: Session) -> Place | None:
        value: Value[object] | None = self._read(session.neighbor)
        return value.place if value and not value.is_default else None

    def _is_inherited(self, session: Session) -> bool:
        place = self._stated_at(session)
        return place is not None and self._users[place] > 1

    def _is_whole_group(self, session: Session) -> bool:
        return bool(session.neighbor.group) and _group_of(session) not in self._mixed_groups


def _group_of(session: Session) -> tuple[str, str]:
    return session.switch.name, session.neighbor.group
