"""Turns what is wrong on ports and sessions into few findings, and tells which of two ends is the wrong one."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from functools import lru_cache
from typing import NamedTuple

from fabricdesign.checks.rule import Subject, Violation
from fabricdesign.existing.configs.port_faults import shared_by
from fabricdesign.existing.configs.rule import blamed, commands
from fabricdesign.model import Severity
from fabricdesign.running.model.changes import ActivateFamily, Change, SessionChange, SetAsn, SetRemoteAs, SetRouterId
from fabricdesign.running.model.switch import RunningSwitch
from fabricdesign.running.model.values import Place, Value
from fabricdesign.running.network import RunningNetwork

UNLINKED = ""
"""The fabric of all switches that have no known link."""
_MOST_REPORTED_APART = 2
_WORST_FIRST = list(Severity)


class SwitchFault(NamedTuple):
    """Something wrong at one line of one switch."""

    switch: RunningSwitch
    place: Place
    cause: Hashable
    """Faults with the same cause are one mistake."""
    message: str
    fix: str
    severity: Severity
    part: str = ""
    """The port, neighbor or VRF concerned."""
    changes: tuple[Change, ...] = ()
    or_else: str = ""
    """The other switch, where nothing tells which of two is wrong."""
    lines: tuple[str, ...] = ()
    """The lines of a fix that the switch's reader has worded."""


def merged(faults: Iterable[SwitchFault]) -> Iterator[Violation]:
    """Report a cause once for each switch, or just once where many switches share it."""
    by_cause: dict[Hashable, dict[str, list[SwitchFault]]] = defaultdict(lambda: defaultdict(list))
    for fault in sorted(faults, key=lambda fault: _WORST_FIRST.index(fault.severity)):
        by_cause[fault.cause][fault.switch.name].append(fault)
    for by_switch in by_cause.values():
        if len(by_switch) <= _MOST_REPORTED_APART:
            yield from map(_violation, by_switch.values())
        else:
            yield shared_by(_violation(next(iter(by_switch.values()))), list(by_switch))


def _violation(faults: Sequence[SwitchFault]) -> Violation:
    first = faults[0]
    subject = blamed(first.switch, first.place, list(dict.fromkeys(fault.part for fault in faults if fault.part)))
    message = first.message
    fix = first.fix
    if first.or_else:
        subject = Subject(subject.text, devices=(first.switch.name, first.or_else), input_place=subject.input_place)
        message += "; nothing shows which of them is right"
        fix = f"find out which is right; then {fix}, or change {first.or_else}"
    changes = [change for fault in faults if not _may_spread_a_typo(fault) for change in fault.changes]
    lines = commands(first.switch, changes) or first.lines
    if lines:
        fix += _reset_warning(changes)
    return Violation(subject, message, fix, severity=first.severity, commands=lines)


def _may_spread_a_typo(fault: SwitchFault) -> bool:
    """Tell whether a fix follows a switch that is as likely to be the wrong one."""
    return bool(fault.or_else) and not all(isinstance(one, SetRouterId | ActivateFamily) for one in fault.changes)


def _reset_warning(changes: Sequence[Change]) -> str:
    if any(isinstance(change, SetAsn | SetRouterId) for change in changes):
        return "; the lines reset all of its BGP sessions"
    if any(isinstance(change, ActivateFamily | SetRemoteAs | SessionChange) for change in changes):
        return "; the lines may reset the sessions that they change"
    return ""


def has_feature_off(switch: RunningSwitch) -> bool:
    """Tell whether `feature-off` reports a switch, which explains what else it seems to lack."""
    return any(slip.kind == "feature-off" for slip in switch.slips)


def default_mark(value: Value[object]) -> str:
    """Give the words that follow a value which no line states."""
    return " (the platform's default)" if value.is_default else ""


@lru_cache(maxsize=1)
def fabrics_of(network: RunningNetwork) -> Mapping[str, str]:
    """Name each switch's fabric, such as its plane, by one of the switches that links join it with."""
    return {name: members[0] if len(members) > 1 else UNLINKED for members in network.components for name in members}


class Votes:
    """Counts the values at the ends of links or sessions, to tell which end is wrong where two differ."""

    def __init__(self) -> None:
        self._agreed: Counter[tuple[Hashable, str, str, Hashable]] = Counter()
        self._holders: dict[tuple[Hashable, Hashable], set[str]] = defaultdict(set)

    def agree(self, pool: Hashable, a: str, b: str, value: Hashable) -> None:
        """Count a value that two switches have at both ends."""
        self._agreed[pool, a, b, value] += 1

    def dispute(self, pool: Hashable, switch: str, value: Hashable) -> None:
        """Count a value that a switch has, and its far end has not."""
        self._holders[pool, value].add(switch)

    def support(self) -> Support:
        """Close the count."""
        agreed: Counter[tuple[Hashable, str | None, Hashable]] = Counter()
        if self._holders:
            for (pool, a, b, value), count in self._agreed.items():
                for switch in (a, b, None):
                    agreed[pool, switch, value] += count
        return Support(agreed, self._holders)


class Support(NamedTuple):
    """How common each value is."""

    agreed: Counter[tuple[Hashable, str | None, Hashable]]
    holders: Mapping[tuple[Hashable, Hashable], set[str]]

    def of(self, pool: Hashable, a: str, b: str, value: Value[Hashable]) -> tuple[int, ...]:
        """Rank a value by the two switches' other links, then by all links, then by the switches that have it."""
        nearby = self.agreed[pool, a, value.value] + self.agreed[pool, b, value.value]
        everywhere = self.agreed[pool, None, value.value]
        return nearby, everywhere, not value.is_default, len(self.holders[pool, value.value])
