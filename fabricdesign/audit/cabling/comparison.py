"""Cabling as found, held against the design. Every planned link ends up in exactly one state."""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

from fabricdesign.audit.cabling.observed_links import Seen, Sightings, sightings
from fabricdesign.audit.cabling.planned_links import Plan, PlannedInterface, PlannedLink
from fabricdesign.audit.cabling.plug_moves import Fix, rewire
from fabricdesign.enums import NetworkName
from fabricdesign.model import Design
from fabricdesign.model.discovered import DiscoveredTopology

STATES = CORRECT, WRONG_SPEED, MISCABLED, MISSING, UNIDENTIFIED, UNCOLLECTED = (
    "correct",
    "wrong_speed",
    "miscabled",
    "missing",
    "unidentified",
    "uncollected",
)


class Missing(NamedTuple):
    link: PlannedLink
    hint: str


class Unexpected(NamedTuple):
    seen: Seen
    disputed: bool
    """Whether the files show another link on one of its ports."""


@dataclass(frozen=True)
class CablingAudit:
    plan: Plan
    networks: Collection[NetworkName]
    found: Sightings
    state: dict[PlannedLink, str]
    fixes: list[Fix]
    missing: list[Missing]
    unexpected: list[Unexpected]
    wrong_speed: list[tuple[PlannedLink, Seen]]

    @property
    def checked(self) -> int:
        return sum(state not in (UNIDENTIFIED, UNCOLLECTED) for state in self.state.values())

    @property
    def passed(self) -> bool:
        return bool(self.checked) and not (self.fixes or self.missing or self.unexpected or self.wrong_speed)


class _Coverage:
    """Whether a port's link would have been seen, had it been there."""

    def __init__(self, plan: Plan, survey: DiscoveredTopology, found: Sightings) -> None:
        self._plan = plan
        self._collected = {plan.device(name) for name in survey.collected}
        self.taken = {spot for link in (*found.links, *found.unidentified) for spot in (link.a, link.b)}
        self.heard = {spot.device for spot in self.taken}
        self._heard_in = {(spot.device, plan.network_of(spot)) for spot in self.taken}
        self._lldp = survey.protocol == "ethernet"

    def shows(self, spot: PlannedInterface) -> bool:
        plan, network = self._plan, self._plan.at[spot].network
        if spot.device not in self._collected:
            return False
        protocol = plan.design.networks[network].fabric.protocol
        if plan.switch_network.get(spot.device) == network:
            # An InfiniBand switch's LLDP table has only its management port.
            return protocol == "ethernet" or (spot.device, network) in self._heard_in
        # A host's table shows neither its BMC nor InfiniBand, and a cable list may cover one network alone.
        is_silent = spot.device not in self.heard and self._lldp and protocol == "ethernet"
        return network != NetworkName.MANAGEMENT and (is_silent or (spot.device, network) in self._heard_in)

    def hint(self, link: PlannedLink, vague: Collection[str]) -> str:
        for spot, other in ((link.a, link.b), (link.b, link.a)):
            if spot.device in vague:
                return f"an unexpected cable from an unnamed port of {spot.device} may be this one"
            if spot.device not in self.heard:
                return f"no link of {spot.device} was seen: it may be off, or not announce itself"
            if other in self.taken and spot not in self.taken and not self.shows(spot):
                return f"{spot.device} was not collected, so its cable may be in another port"
        return ""


def audit_cabling(
    design: Design, survey: DiscoveredTopology, networks: Collection[NetworkName] = (), adapters: Iterable[str] = ()
) -> CablingAudit:
    plan, networks = Plan(design), networks or list(design.networks)
    found = sightings(plan, survey, adapters)
    coverage = _Coverage(plan, survey, found)
    uses = Counter(spot for link in found.links for spot in (link.a, link.b) if spot.port)
    right, wrong, unexpected = {}, [], []
    for seen in found.links:
        disputed = uses[seen.a] > 1 or uses[seen.b] > 1
        if plan.peer(seen.a) == seen.b:
            right[plan.at[seen.a]] = seen
        elif disputed or not all(spot.port and spot.device in plan.devices for spot in (seen.a, seen.b)):
            unexpected.append(Unexpected(seen, disputed and seen.a != seen.b))
        else:
            wrong.append(seen)
    fixes, left = rewire(plan, wrong)
    unexpected += [Unexpected(seen, False) for seen in left]
    moved = {move.link: move.seen for fix in fixes for move in fix.moves}
    nameless = {plan.at[seen.a]: seen for seen in found.unidentified}
    slow = {
        link: seen
        for link, seen in (nameless | moved | right).items()
        if seen.speed_gbps not in (None, link.speed_gbps) and link.network in networks
    }

    def state(link: PlannedLink) -> str:
        if link in right:
            return WRONG_SPEED if link in slow else CORRECT
        if link in moved:
            return MISCABLED
        # The far port may be known to hold another cable, or none.
        if link in nameless and not (uses[link.a] or uses[link.b]):
            return UNIDENTIFIED
        return MISSING if any(uses[spot] or coverage.shows(spot) for spot in (link.a, link.b)) else UNCOLLECTED

    def concerns(seen: Seen) -> bool:
        own = {plan.network_of(seen.a), plan.network_of(seen.b)} - {None}
        return not own or any(name in networks for name in own)

    states = {link: state(link) for link in plan.links if link.network in networks}
    vague = set(_unnamed_ports(unexpected))
    return CablingAudit(
        plan,
        networks,
        found,
        states,
        [fix for fix in fixes if any(concerns(move.seen) for move in fix.moves)],
        [Missing(link, coverage.hint(link, vague)) for link, own in states.items() if own == MISSING],
        [own for own in unexpected if concerns(own.seen)],
        list(slow.items()),
    )


def _unnamed_ports(unexpected: Iterable[Unexpected]) -> Iterator[str]:
    return (spot.device for own in unexpected for spot in (own.seen.a, own.seen.b) if not spot.port)
