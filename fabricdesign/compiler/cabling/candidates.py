"""Gathers what the solver chooses among: every media option of every link group on a given floor.

Cage sets with equal requirements under every option are interchangeable, so the solver sees one equivalence class of
them, with a count. Even a very large fabric has few classes.
"""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from operator import attrgetter
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from fabricdesign.catalog.parts.media import THICK_COPPER
from fabricdesign.compiler.cabling.allowed_parts import AllowedParts, MediaRequirement
from fabricdesign.compiler.cabling.link_groups import LinkGroup, is_placed_alike, link_groups, on_floor
from fabricdesign.compiler.cabling.media_options import MediaOption, RequirementNumbers, media_options
from fabricdesign.compiler.cabling.standing_media import Inventory
from fabricdesign.compiler.topology import WiredNetwork
from fabricdesign.enums import NetworkName
from fabricdesign.model import Floor, Ints
from fabricdesign.model.columns import distinct_matrix_rows, rows_by
from fabricdesign.records import dataclass

_CHEAPEST_FIRST = attrgetter("cents", "deciwatts")
_LOWEST_POWER_FIRST = attrgetter("deciwatts", "cents")
_MOST_LINKS_TO_KEEP_ALL_FLOORS = 50_000
"""With more links, only the last floor's candidates are worth their memory."""

_GroupsByNetwork = Mapping[WiredNetwork, Sequence[LinkGroup]]

RequirementCounts = dict[int, int]
"""How many of each requirement one cage set has, by the requirement's number."""


@dataclass(frozen=True, eq=False, kw_only=True)
class CageSetClass:
    """The cage sets of one link group that have equal requirements under every media option."""

    cage_sets: Ints
    requirements_by_option: dict[int, RequirementCounts]
    """The requirements under each option that works, by the option's index in its link group."""
    medium_by_option: tuple[str, ...]

    @property
    def can_be_cabled(self) -> bool:
        return bool(self.requirements_by_option)

    def limited_to(self, *media: str) -> CageSetClass:
        """Keep only the options that use one of these media."""
        kept = {
            option: counts
            for option, counts in self.requirements_by_option.items()
            if self.medium_by_option[option] in media
        }
        return replace(self, requirements_by_option=kept)


@dataclass(frozen=True, eq=False, kw_only=True)
class LinkGroupCandidates:
    """One link group with its media options and its classes of cage sets."""

    group: LinkGroup
    options: list[MediaOption]
    classes: list[CageSetClass]


@dataclass(frozen=True, eq=False, kw_only=True)
class MediaCandidates:
    """The candidates of all networks, which share one list of requirements."""

    allowed: AllowedParts
    by_network: Mapping[NetworkName, list[LinkGroupCandidates]]
    requirements: list[MediaRequirement]

    @property
    def classes(self) -> list[CageSetClass]:
        """All classes, network by network and group by group. A solution lists them in this order too."""
        classes: list[CageSetClass] = []
        for groups in self.by_network.values():
            for candidates in groups:
                classes += candidates.classes
        return classes


class _Listing(NamedTuple):
    """The candidates on one floor, before copper is rationed."""

    by_network: dict[WiredNetwork, list[LinkGroupCandidates]]
    requirements: list[MediaRequirement]
    longest_route_m: float


class CandidateFinder:
    """Lists a spec's candidates on one floor after another, and does no work twice.

    Placement tries a few floors, and the media are then chosen on one of those.
    """

    def __init__(self, allowed: AllowedParts) -> None:
        self.allowed = allowed
        self._groups: dict[WiredNetwork, list[LinkGroup]] = {}
        self._listings: list[_Listing] = []

    def link_groups(self, network: WiredNetwork, floor: Floor) -> list[LinkGroup]:
        """Group all links of a network, as if none had media."""
        policy = self.allowed.policy
        halls_hold = self.allowed.halls_hold
        if network in self._groups:
            return list(on_floor(self._groups[network], network.fabric, floor, policy, halls_hold=halls_hold))
        self._groups[network] = list(link_groups(network, floor, policy, halls_hold=halls_hold))
        return self._groups[network]

    def candidates(
        self, floor: Floor, networks: Sequence[WiredNetwork], inventory: Inventory | None = None
    ) -> MediaCandidates:
        """List and classify the media options of every link group of these networks, but for links that are settled."""
        allowed = self.allowed
        standing = inventory.by_network if inventory else {}
        groups_by_network = {}
        for network in networks:
            if network.name in standing:
                groups = link_groups(
                    network, floor, allowed.policy, standing[network.name], halls_hold=allowed.halls_hold
                )
                groups_by_network[network] = list(groups)
            else:
                groups_by_network[network] = self.link_groups(network, floor)
        if allowed.may_lengthen:
            routes_m = [float(group.route_m.max()) for groups in groups_by_network.values() for group in groups]
            allowed = replace(allowed, longest_route_m=max(routes_m, default=0))
        if inventory:
            allowed = replace(allowed, owned=inventory.owned)
            self._listings.clear()
            listing = _listing(allowed, groups_by_network, earlier=None)
        else:
            listing = self._remembered_listing(allowed, groups_by_network)
        by_network = {network.name: groups for network, groups in listing.by_network.items()}
        candidates = MediaCandidates(allowed=allowed, by_network=by_network, requirements=listing.requirements)
        if allowed.dacs_per_rack is None or not any(
            each.limited_to(*THICK_COPPER).can_be_cabled for each in candidates.classes
        ):
            return candidates
        from fabricdesign.compiler.cabling.copper_room import within_copper_room  # It builds on this module.

        return within_copper_room(candidates, networks, floor, standing)

    def _remembered_listing(self, allowed: AllowedParts, groups_by_network: _GroupsByNetwork) -> _Listing:
        earlier = next((each for each in self._listings if _is_start_of(each, allowed, groups_by_network)), None)
        if sum(len(network.fabric.links) for network in groups_by_network) > _MOST_LINKS_TO_KEEP_ALL_FLOORS:
            self._listings.clear()
        self._listings.append(_listing(allowed, groups_by_network, earlier))
        return self._listings[-1]


def _is_start_of(listing: _Listing, allowed: AllowedParts, groups_by_network: _GroupsByNetwork) -> bool:
    """Tell whether a listing holds for the first of these networks. The management network comes after placement."""
    networks = list(listing.by_network)
    if listing.longest_route_m != allowed.longest_route_m or networks != list(groups_by_network)[: len(networks)]:
        return False
    return all(
        is_placed_alike(listed.group, group)
        for network in networks
        for listed, group in zip(listing.by_network[network], groups_by_network[network], strict=True)
    )


def _listing(allowed: AllowedParts, groups_by_network: _GroupsByNetwork, earlier: _Listing | None) -> _Listing:
    """List the candidates of those networks that an earlier listing lacks, and add them to it."""
    numbers = RequirementNumbers(earlier.requirements if earlier else ())
    by_network = dict(earlier.by_network) if earlier else {}
    for network, groups in groups_by_network.items():
        if network not in by_network:
            by_network[network] = [link_group_candidates(group, allowed, numbers) for group in groups]
    return _Listing(by_network, numbers.in_order(), allowed.longest_route_m)


def link_group_candidates(group: LinkGroup, allowed: AllowedParts, numbers: RequirementNumbers) -> LinkGroupCandidates:
    """List and classify the media options of one link group, adding their requirements to `numbers`."""
    options = media_options(group, allowed, numbers)
    return LinkGroupCandidates(group=group, options=options, classes=_equivalence_classes(group, options))


class _OptionRequirements(NamedTuple):
    """What each cage set requires under one option."""

    numbers: list[int]
    """The requirements that occur, in ascending order."""
    counts: NDArray[np.unsignedinteger]
    """A row for each cage set, and a column for each of those. A row is all zeros where the option does not work."""


def _equivalence_classes(group: LinkGroup, options: list[MediaOption]) -> list[CageSetClass]:
    by_option = [_option_requirements(group, option) for option in options]
    # The column of zeros makes one class of a group that has no options.
    no_options = np.zeros((group.cage_set_count, 1), np.uint8)
    examples, class_of_set = distinct_matrix_rows(np.hstack([no_options, *(each.counts for each in by_option)]))
    working_by_class: list[dict[int, RequirementCounts]] = [{} for _ in examples]
    for option, (numbers, counts) in enumerate(by_option):
        counts_by_class = counts[examples]
        rows, columns = counts_by_class.nonzero()
        for row, column, count in np.column_stack([rows, columns, counts_by_class[rows, columns]]).tolist():
            working_by_class[row].setdefault(option, {})[numbers[column]] = count
    medium_by_option = tuple(option.medium for option in options)
    return [
        CageSetClass(cage_sets=cage_sets, requirements_by_option=working, medium_by_option=medium_by_option)
        for cage_sets, working in zip(rows_by(class_of_set, len(examples)), working_by_class, strict=True)
    ]


def _option_requirements(group: LinkGroup, option: MediaOption) -> _OptionRequirements:
    works = option.works_for(group)
    # The cage set and requirement of every cable and transceiver, in the sets for which the option works.
    cage_set = np.concatenate([items.cage_set for items in option.items])
    requirement = np.concatenate([items.requirement for items in option.items])
    if not works.all():
        in_working_set = works[cage_set]
        cage_set = cage_set[in_working_set]
        requirement = requirement[in_working_set]
    occurs = np.bincount(requirement) > 0
    numbers = occurs.nonzero()[0].tolist()
    column = (occurs.cumsum() - 1)[requirement]
    counts = np.bincount(cage_set * len(numbers) + column, minlength=group.cage_set_count * len(numbers))
    narrow_counts = counts.astype(np.min_scalar_type(counts.max(initial=0)))
    return _OptionRequirements(numbers, narrow_counts.reshape(group.cage_set_count, len(numbers)))


class CostAndPower(NamedTuple):
    """Cents and deciwatts, with the objective's amount first, so that the lesser of two is the better choice."""

    objective: int
    tie_break: int

    @classmethod
    def of(cls, cents: int, deciwatts: int, objective: str) -> CostAndPower:
        if objective == "power":
            return cls(deciwatts, cents)
        return cls(cents, deciwatts)


def option_total(counts: RequirementCounts, requirements: Sequence[MediaRequirement], objective: str) -> CostAndPower:
    """Total one cage set under one option, with the best SKU for each requirement."""
    cents = 0
    deciwatts = 0
    preference = _LOWEST_POWER_FIRST if objective == "power" else _CHEAPEST_FIRST
    for number, count in counts.items():
        skus = requirements[number]
        best = skus[0] if len(skus) == 1 else min(skus, key=preference)
        cents += count * best.cents
        deciwatts += count * best.deciwatts
    return CostAndPower.of(cents, deciwatts, objective)


def best_option_total(
    cage_set_class: CageSetClass, requirements: Sequence[MediaRequirement], objective: str
) -> CostAndPower:
    """Total one cage set of a class that can be cabled, under its best option."""
    options = cage_set_class.requirements_by_option.values()
    return min(option_total(counts, requirements, objective) for counts in options)


def total_without_limits(
    classes: Iterable[CageSetClass], requirements: Sequence[MediaRequirement], objective: str
) -> CostAndPower:
    """Total the classes that can be cabled, each under its best option. With no limit to join them, that is optimal."""
    objective_total = 0
    tie_break_total = 0
    for cage_set_class in classes:
        if cage_set_class.can_be_cabled:
            best = best_option_total(cage_set_class, requirements, objective)
            objective_total += len(cage_set_class.cage_sets) * best.objective
            tie_break_total += len(cage_set_class.cage_sets) * best.tie_break
    return CostAndPower(objective_total, tie_break_total)
