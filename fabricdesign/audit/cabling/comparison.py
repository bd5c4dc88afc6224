"""Checks the observed links against the design. Every planned link ends up in exactly one state."""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Iterable
from enum import Enum, auto
from typing import NamedTuple

from fabricdesign.audit.cabling.observed_links import ObservedCabling, ResolvedLink, observed_cabling
from fabricdesign.audit.cabling.planned_links import CablingPlan, PlannedInterface, PlannedLink
from fabricdesign.audit.cabling.plug_moves import Rewiring, rewirings
from fabricdesign.enums import NetworkName
from fabricdesign.model import Design
from fabricdesign.model.discovered import DiscoveredTopology
from fabricdesign.records import dataclass


class LinkState(Enum):
    """What the files show of a planned link. The fields of `LinkStateCounts` explain each state."""

    CORRECT = auto()
    WRONG_SPEED = auto()
    MISCABLED = auto()
    MISSING = auto()
    UNIDENTIFIED = auto()
    UNCOLLECTED = auto()

    @property
    def is_checked(self) -> bool:
        return self not in (LinkState.UNIDENTIFIED, LinkState.UNCOLLECTED)


class MissingLink(NamedTuple):
    """A planned link that the files would show if it were there."""

    link: PlannedLink
    hint: str | None
    """Another explanation than a missing cable, where there is a likely one."""


class UnexpectedLink(NamedTuple):
    """An observed link that no move of a plug makes right."""

    link: ResolvedLink
    is_disputed: bool
    """Whether the files show another link on one of its ports."""


@dataclass(frozen=True, kw_only=True)
class CablingComparison:
    """How the observed links differ from the design's, in the networks that were chosen."""

    plan: CablingPlan
    networks: Collection[NetworkName]
    observed: ObservedCabling
    states: dict[PlannedLink, LinkState]
    rewirings: list[Rewiring]
    missing: list[MissingLink]
    unexpected: list[UnexpectedLink]
    wrong_speed: dict[PlannedLink, ResolvedLink]

    @property
    def checked_links(self) -> int:
        return sum(state.is_checked for state in self.states.values())

    @property
    def passed(self) -> bool:
        """Whether something was checked, and nothing is wrong."""
        has_work = self.rewirings or self.missing or self.unexpected or self.wrong_speed
        return self.checked_links > 0 and not has_work


def compare_cabling(
    design: Design, discovered: DiscoveredTopology, networks: Collection[NetworkName] = (), adapters: Iterable[str] = ()
) -> CablingComparison:
    """Compare these networks, or else all. `adapters` are the values of `--adapter`."""
    networks = networks or list(design.networks)
    plan = CablingPlan(design)
    observed = observed_cabling(plan, discovered, adapters)
    coverage = _Coverage(plan, discovered, observed)
    matches = _LinkMatches(plan, observed)

    states = {link: matches.state_of(link, coverage) for link in plan.links if link.network in networks}
    unexpected_ends = [end for unexpected in matches.unexpected for end in unexpected.link.ends]
    devices_with_unnamed_ports = {end.device for end in unexpected_ends if not end.port}
    missing = [
        MissingLink(link, coverage.hint_for_missing(link, devices_with_unnamed_ports))
        for link, state in states.items()
        if state == LinkState.MISSING
    ]

    def is_chosen(link: ResolvedLink) -> bool:
        """Tell whether a link touches a chosen network. One that touches no network at all concerns every audit."""
        touched = {plan.network_of(end) for end in link.ends} - {None}
        return not touched or not touched.isdisjoint(networks)

    return CablingComparison(
        plan=plan,
        networks=networks,
        observed=observed,
        states=states,
        rewirings=[found for found in matches.rewirings if any(is_chosen(move.observed) for move in found.moves)],
        missing=missing,
        unexpected=[unexpected for unexpected in matches.unexpected if is_chosen(unexpected.link)],
        wrong_speed={planned: link for planned, link in matches.wrong_speed.items() if planned.network in networks},
    )


class _LinkMatches:
    """Pairs each observed link, in all networks, with the planned link that it is or should become."""

    def __init__(self, plan: CablingPlan, observed: ObservedCabling) -> None:
        self._links_on_port = Counter(end for link in observed.links for end in link.ends if end.port)
        self._as_planned: dict[PlannedLink, ResolvedLink] = {}
        self.unexpected: list[UnexpectedLink] = []
        movable = []
        for link in observed.links:
            shares_a_port = any(self._links_on_port[end] > 1 for end in link.ends)
            has_known_ends = link.names_both_ports and all(end.device in plan.devices for end in link.ends)
            if plan.peer(link.a) == link.b:
                self._as_planned[plan.link_at[link.a]] = link
            elif has_known_ends and not shares_a_port:
                movable.append(link)
            else:
                # A port that is looped back to itself counts twice, without any file disagreeing.
                self.unexpected.append(UnexpectedLink(link, is_disputed=shares_a_port and link.a != link.b))

        self.rewirings = rewirings(plan, movable)
        moves = [move for rewiring in self.rewirings for move in rewiring.moves]
        moved_links = {move.observed for move in moves}
        self.unexpected += [UnexpectedLink(link, is_disputed=False) for link in movable if link not in moved_links]
        self._miscabled = {move.planned: move.observed for move in moves}
        self._unidentified = {plan.link_at[link.a]: link for link in observed.unidentified}
        self.wrong_speed = {
            planned: link
            for planned, link in (self._unidentified | self._miscabled | self._as_planned).items()
            if link.speed_gbps not in (None, planned.speed_gbps)
        }

    def state_of(self, link: PlannedLink, coverage: _Coverage) -> LinkState:
        if link in self._as_planned:
            return LinkState.WRONG_SPEED if link in self.wrong_speed else LinkState.CORRECT
        if link in self._miscabled:
            return LinkState.MISCABLED
        holds_another_cable = any(self._links_on_port[end] for end in link.ends)
        if holds_another_cable:
            return LinkState.MISSING
        if link in self._unidentified:
            return LinkState.UNIDENTIFIED
        if any(coverage.would_show(end) for end in link.ends):
            return LinkState.MISSING
        return LinkState.UNCOLLECTED


class _Coverage:
    """Knows which parts of the cluster the files speak for, and so whether a link's absence means anything."""

    def __init__(self, plan: CablingPlan, discovered: DiscoveredTopology, observed: ObservedCabling) -> None:
        self._plan = plan
        self._is_from_lldp = discovered.protocol == "ethernet"
        self._collected_devices = {plan.find_device(name) for name in discovered.collected}
        self._observed_ports = {end for link in (*observed.links, *observed.unidentified) for end in link.ends}
        self._observed_devices = {end.device for end in self._observed_ports}
        self._observed_device_networks = {(end.device, plan.network_of(end)) for end in self._observed_ports}

    def would_show(self, interface: PlannedInterface) -> bool:
        """Tell whether the files would show this planned interface's link, had it been there."""
        plan = self._plan
        device = interface.device
        if device not in self._collected_devices:
            return False
        network = plan.link_at[interface].network
        is_ethernet = plan.design.networks[network].fabric.protocol == "ethernet"
        is_observed_in_network = (device, network) in self._observed_device_networks
        if plan.switch_network.get(device) == network:
            # An InfiniBand switch's LLDP table has only its management port.
            return is_ethernet or is_observed_in_network
        # A host's table shows neither its BMC nor InfiniBand, and a cable list may cover one network alone.
        if network == NetworkName.MANAGEMENT:
            return False
        has_empty_lldp_table = self._is_from_lldp and device not in self._observed_devices
        return is_observed_in_network or (is_ethernet and has_empty_lldp_table)

    def hint_for_missing(self, link: PlannedLink, devices_with_unnamed_ports: Collection[str]) -> str | None:
        """Suggest why a link may seem to be missing when its cable is there."""
        for end, far_end in ((link.a, link.b), (link.b, link.a)):
            if end.device in devices_with_unnamed_ports:
                return f"an unexpected cable from an unnamed port of {end.device} may be this one"
            if end.device not in self._observed_devices:
                return f"no link of {end.device} was observed: it may be off, or not announce itself"
            if far_end in self._observed_ports and end not in self._observed_ports and not self.would_show(end):
                return f"{end.device} was not collected, so its cable may be in another port"
        return None
