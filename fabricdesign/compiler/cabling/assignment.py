"""Runs the media choice over all networks at once, and hands the solver's counts back to single links."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

import numpy as np

from fabricdesign.compiler.cabling.allowed_parts import CENTS, DECIWATTS, AllowedParts, OwnedMedia
from fabricdesign.compiler.cabling.cable_table import NO_TRANSCEIVER, SiteParts, cable_table
from fabricdesign.compiler.cabling.candidates import CandidateFinder, LinkGroupCandidates, MediaCandidates
from fabricdesign.compiler.cabling.diagnosis import links_without_media, pins_without_links
from fabricdesign.compiler.cabling.link_groups import LinkGroup
from fabricdesign.compiler.cabling.media_options import MediaOption, OptionItems
from fabricdesign.compiler.cabling.standing_media import NO_PART, StandingMedia, take_inventory
from fabricdesign.compiler.topology import WiredNetwork
from fabricdesign.enums import NetworkName
from fabricdesign.errors import IntentError
from fabricdesign.intent import Spec
from fabricdesign.intent.schema import Cabling
from fabricdesign.model import Bools, Cables, Design, Fabric, Floor, Ints, MediaChoice, Network
from fabricdesign.model.columns import distinct_values, greatest


def choose_media(
    spec: Spec,
    floor: Floor,
    networks: Sequence[WiredNetwork],
    baseline: Design | None = None,
    finder: CandidateFinder | None = None,
) -> tuple[dict[NetworkName, Cables], MediaChoice]:
    """Choose each network's cables and transceivers, and say what they come to and how near the optimum that is.

    A baseline's media stay wherever they still work, and those that come free are used before any are bought.
    Raises `IntentError` if some link has no media that fit, or if no choice keeps to the cabling limits.
    Pass the `finder` that placement used, which may have priced this floor already.
    """
    finder = finder or CandidateFinder(AllowedParts.of(spec))
    allowed = finder.allowed
    parts = SiteParts.of(spec)
    inventory = None
    if baseline:
        parts = parts.with_parts_of(baseline)
        inventory = take_inventory(baseline, floor, networks, allowed, parts)
    candidates = finder.candidates(floor, networks, inventory)
    if problems := [*pins_without_links(spec, networks), *links_without_media(spec, floor, networks, candidates)]:
        raise IntentError(*problems)

    decisions: list[dict[int, int]] = []
    bought: list[list[int]] = []
    if baseline and not candidates.classes and _has_same_limits(allowed.policy, baseline.intent.cabling):
        choice = _settled_choice(allowed.policy, candidates.allowed.owned)
    else:
        from fabricdesign.compiler.cabling.media_choice import solve_media

        solution, choice = solve_media(candidates)
        decisions = solution.cage_sets_by_option
        bought = solution.bought
    purchase = _Purchase(candidates, parts, bought)
    # The solution lists the classes in the order in which they are met below.
    class_decisions = iter(decisions)
    cables = {}
    for network in networks:
        columns = _CableColumns(network.fabric, purchase)
        if baseline and inventory and network.name in baseline.networks:
            columns.start_from(baseline.networks[network.name], inventory.by_network[network.name])
        for group_candidates in candidates.by_network[network.name]:
            option_of_set = _option_of_each_cage_set(group_candidates, class_decisions)
            for option in distinct_values(option_of_set):
                columns.fill(group_candidates.group, group_candidates.options[option], option_of_set == option)
        cables[network.name] = columns.table(floor)
    return cables, choice


def _has_same_limits(policy: Cabling, other: Cabling) -> bool:
    return policy.max_part_numbers == other.max_part_numbers and policy.max_kw == other.max_kw


def _settled_choice(policy: Cabling, owned: OwnedMedia) -> MediaChoice:
    """Total a design in which every link keeps its media, so that there is nothing to choose."""
    cost = owned.settled_cents / CENTS
    power_w = owned.settled_deciwatts / DECIWATTS
    return MediaChoice(
        objective=policy.objective,
        cost=cost,
        bound=cost,
        power_w=power_w,
        bound_w=power_w if policy.objective == "power" else None,
        savings={"greedy": None, "single_mode": None},
    )


class _Purchase:
    """What the solver bought or took from stock, to be handed out. SKUs are numbered through all requirements."""

    def __init__(self, candidates: MediaCandidates, parts: SiteParts, bought: list[list[int]]) -> None:
        self.parts = parts
        skus = [sku for requirement in candidates.requirements for sku in requirement]
        self.part_of_sku = np.array([parts.index_by_id[sku.part] for sku in skus])
        """Each SKU's part, as an index into the cables or the transceivers of `parts`."""
        self.length_of_sku_m = np.array([sku.length_m for sku in skus])
        counts = np.array([count for sku_counts in bought for count in sku_counts], np.int64)
        self._sku_of_piece = np.repeat(np.arange(len(skus)), counts)
        self._next_piece_by_requirement = np.cumsum([0, *map(sum, bought)])

    def hand_out(self, items: OptionItems, cage_sets: Bools) -> Ints:
        """Give each item of these cage sets a piece, and return each link's SKU. Other links' entries mean nothing."""
        sku_of_item = np.zeros(len(items.requirement), np.int64)
        wanted = cage_sets[items.cage_set]
        for requirement in distinct_values(items.requirement[wanted]):
            takers = np.flatnonzero(wanted & (items.requirement == requirement))
            first_piece = self._next_piece_by_requirement[requirement]
            sku_of_item[takers] = self._sku_of_piece[first_piece : first_piece + len(takers)]
            self._next_piece_by_requirement[requirement] += len(takers)
        return sku_of_item[items.item_of_link]


class _CableColumns:
    """One network's table of cables while it is filled in, link group by link group and option by option."""

    def __init__(self, fabric: Fabric, purchase: _Purchase) -> None:
        self._fabric = fabric
        self._purchase = purchase
        self._cable = np.full(len(fabric.links), NO_PART)
        self._part = np.full(len(fabric.links), NO_PART)
        self._length_m = np.zeros(len(fabric.links))
        self._a_transceiver = np.full(len(fabric.links), NO_TRANSCEIVER)
        self._b_transceiver = np.full(len(fabric.links), NO_TRANSCEIVER)
        self._next_cable = 0
        self._standing_labels: list[str] = []
        """The baseline's labels by the numbers of their cables, which the cables that stay keep."""

    def start_from(self, baseline: Network, standing: StandingMedia) -> None:
        """Give the settled links their media, and set aside the numbers and labels of all the baseline's cables."""
        self._next_cable = int(baseline.cables.cable.max(initial=-1)) + 1
        labels = np.full(self._next_cable, "", object)
        labels[baseline.cables.cable] = baseline.cable_labels()
        self._standing_labels = labels.tolist()

        index_by_id = self._purchase.parts.index_by_id
        # The last entry is for `NO_PART`.
        part_index = np.array([*(index_by_id[owned.part.id] for owned in standing.parts), NO_TRANSCEIVER])
        settled = standing.is_settled
        self._cable[settled] = standing.cable[settled]
        self._part[settled] = part_index[standing.cable_part[settled]]
        self._length_m[settled] = baseline.cables.length_m[standing.baseline_row[settled]]
        self._a_transceiver[settled] = part_index[standing.a_transceiver[settled]]
        self._b_transceiver[settled] = part_index[standing.b_transceiver[settled]]

    def fill(self, group: LinkGroup, option: MediaOption, cage_sets: Bools) -> None:
        """Cable the marked cage sets of a group by one option."""
        purchase = self._purchase
        links = cage_sets[group.cage_set]
        rows = group.rows[links]
        self._cable[rows] = self._cable_numbers(group, option.cables)[links]
        self._next_cable = max(self._next_cable, int(self._cable[rows].max()) + 1)
        cable_sku = purchase.hand_out(option.cables, cage_sets)[links]
        self._part[rows] = purchase.part_of_sku[cable_sku]
        self._length_m[rows] = purchase.length_of_sku_m[cable_sku]
        if option.transceivers:
            a_items, b_items = option.transceivers
            self._a_transceiver[rows] = purchase.part_of_sku[purchase.hand_out(a_items, cage_sets)[links]]
            self._b_transceiver[rows] = purchase.part_of_sku[purchase.hand_out(b_items, cage_sets)[links]]

    def _cable_numbers(self, group: LinkGroup, cables: OptionItems) -> Ints:
        """Give each link of a group the number of the standing cable that it is on, or else a new one."""
        new_numbers = self._next_cable + cables.item_of_link
        if not group.standing:
            return new_numbers
        kept = np.where(cables.keeps_standing_part, group.standing.cable, NO_PART)
        kept = greatest(cables.item_of_link, kept, len(cables.requirement), initial=NO_PART)[cables.item_of_link]
        return np.where(kept == NO_PART, new_numbers, kept)

    def table(self, floor: Floor) -> Cables:
        label = None
        if self._standing_labels:
            # A cable with a number past the baseline's has no label yet.
            label = np.array([*self._standing_labels, ""], object).take(self._cable, mode="clip")
        return cable_table(
            self._fabric,
            self._purchase.parts,
            cable=self._cable,
            part=self._part,
            route_m=floor.routes_m(self._fabric),
            length_m=self._length_m,
            a_transceiver=self._a_transceiver,
            b_transceiver=self._b_transceiver,
            label=label,
        )


def _option_of_each_cage_set(candidates: LinkGroupCandidates, class_decisions: Iterator[dict[int, int]]) -> Ints:
    """Share each class's cage sets out among its options, in order, as its next decision counts them."""
    option_of_set = np.zeros(candidates.group.cage_set_count, np.int64)
    for cage_set_class in candidates.classes:
        count_by_option = next(class_decisions)
        option_of_set[cage_set_class.cage_sets] = np.repeat(list(count_by_option), list(count_by_option.values()))
    return option_of_set
