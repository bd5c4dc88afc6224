"""Runs the media choice over all networks at once, and hands the solver's counts back to single links."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

import numpy as np
from numpy.typing import NDArray

from fabricdesign.catalog import Cable, fit
from fabricdesign.compiler.cabling.allowed_parts import AllowedParts
from fabricdesign.compiler.cabling.candidates import LinkGroupCandidates, MediaCandidates, media_candidates
from fabricdesign.compiler.cabling.diagnosis import links_without_media, pins_without_links
from fabricdesign.compiler.cabling.media_options import OptionItems
from fabricdesign.compiler.topology import WiredNetwork
from fabricdesign.enums import NetworkName
from fabricdesign.errors import IntentError
from fabricdesign.intent import Spec
from fabricdesign.model import Bools, Cables, Design, Fabric, Floor, Ints, MediaChoice
from fabricdesign.model.columns import distinct_rows

_NONE = -1


def choose_media(
    spec: Spec, floor: Floor, networks: Sequence[WiredNetwork], baseline: Design | None = None
) -> tuple[dict[NetworkName, Cables], MediaChoice]:
    """Choose each network's cables and transceivers, and say what they come to and how near the optimum that is.

    Raises `IntentError` if some link has no media that fit, or if no choice keeps to the cabling limits.
    """
    from fabricdesign.compiler.cabling.media_choice import solve_media

    candidates = media_candidates(AllowedParts.of(spec), floor, networks)
    if problems := [*pins_without_links(spec, networks), *links_without_media(spec, floor, networks, candidates)]:
        raise IntentError(*problems)
    solution, choice = solve_media(candidates)
    purchase = _Purchase(candidates, solution.bought)
    # The solution lists the classes in the order in which they are met below.
    class_decisions = iter(solution.cage_sets_by_option)
    cables = {}
    for network in networks:
        groups = candidates.by_network[network.name]
        cables[network.name] = _assign_network(network.fabric, groups, class_decisions, purchase)
    return cables, choice


class _Purchase:
    """What the solver bought, to be handed out piece by piece. SKUs are numbered through all requirements."""

    def __init__(self, candidates: MediaCandidates, bought: list[list[int]]) -> None:
        catalog = candidates.allowed.catalog
        cable_by_id: dict[str, Cable] = {**catalog.assemblies, **catalog.cords}
        # The allowed patch cables have the site's own panel loss.
        cable_by_id |= {cable.id: cable for cable in candidates.allowed.patch_cables}
        self.cable_parts = tuple(cable_by_id.values())
        self.transceivers = tuple(catalog.modules.values())
        index_by_id = {part.id: index for index, part in enumerate(self.cable_parts)}
        index_by_id |= {part.id: index for index, part in enumerate(self.transceivers)}

        skus = [sku for requirement in candidates.requirements for sku in requirement]
        self.part_of_sku = np.array([index_by_id[sku.part] for sku in skus])
        """Each SKU's part, as an index into `cable_parts` or `transceivers`."""
        self.length_of_sku_m = np.array([sku.length_m for sku in skus])
        self._sku_of_piece = np.repeat(np.arange(len(skus)), [count for counts in bought for count in counts])
        self._next_piece_by_requirement = np.cumsum([0, *map(sum, bought)])

    def hand_out(self, items: OptionItems, cage_sets: Bools) -> Ints:
        """Give each item of these cage sets a piece, and return each link's SKU. Other links' entries mean nothing."""
        sku_of_item = np.zeros(len(items.requirement), np.int64)
        wanted = cage_sets[items.cage_set]
        for requirement in np.unique(items.requirement[wanted]):
            takers = np.flatnonzero(wanted & (items.requirement == requirement))
            first_piece = self._next_piece_by_requirement[requirement]
            sku_of_item[takers] = self._sku_of_piece[first_piece : first_piece + len(takers)]
            self._next_piece_by_requirement[requirement] += len(takers)
        return sku_of_item[items.item_of_link]


def _assign_network(
    fabric: Fabric, groups: list[LinkGroupCandidates], class_decisions: Iterator[dict[int, int]], purchase: _Purchase
) -> Cables:
    """Fill in one network's table of cables, link group by link group and option by option."""
    cable, cable_sku, a_transceiver, b_transceiver = np.full((4, len(fabric.links)), _NONE)
    route_m = np.zeros(len(fabric.links))
    for candidates in groups:
        group = candidates.group
        route_m[group.rows] = group.route_m
        option_of_set = _option_of_each_cage_set(candidates, class_decisions)
        for option_index in np.unique(option_of_set):
            option = candidates.options[option_index]
            cage_sets = option_of_set == option_index
            links = cage_sets[group.cage_set]
            rows = group.rows[links]
            first_cable_number = cable.max() + 1
            cable[rows] = first_cable_number + option.cables.item_of_link[links]
            cable_sku[rows] = purchase.hand_out(option.cables, cage_sets)[links]
            if option.transceivers:
                a_items, b_items = option.transceivers
                a_transceiver[rows] = purchase.part_of_sku[purchase.hand_out(a_items, cage_sets)[links]]
                b_transceiver[rows] = purchase.part_of_sku[purchase.hand_out(b_items, cage_sets)[links]]
    cable_part = purchase.part_of_sku[cable_sku]
    return Cables(
        cable_parts=purchase.cable_parts,
        transceivers=purchase.transceivers,
        cable=cable,
        part=cable_part,
        route_m=route_m,
        length_m=purchase.length_of_sku_m[cable_sku],
        a_transceiver=a_transceiver,
        b_transceiver=b_transceiver,
        fec=_fec_modes(fabric, purchase, cable_part, np.concatenate([a_transceiver, b_transceiver])),
    )


def _option_of_each_cage_set(candidates: LinkGroupCandidates, class_decisions: Iterator[dict[int, int]]) -> Ints:
    """Share each class's cage sets out among its options, in order, as its next decision counts them."""
    option_of_set = np.zeros(candidates.group.cage_set_count, np.int64)
    for cage_set_class in candidates.classes:
        count_by_option = next(class_decisions)
        option_of_set[cage_set_class.cage_sets] = np.repeat(list(count_by_option), list(count_by_option.values()))
    return option_of_set


def _fec_modes(fabric: Fabric, purchase: _Purchase, cable_part: Ints, end_transceiver: Ints) -> NDArray[np.object_]:
    """Name the FEC mode at the `a` and `b` end of each link. Ends alike in mode and media are looked up once."""
    end_cable_part = np.tile(cable_part, 2)
    examples, kind = distinct_rows(fabric.port_mode[fabric.end_port], end_transceiver, end_cable_part)
    fec_by_kind = []
    for end in examples:
        transceiver = None
        if end_transceiver[end] != _NONE:
            transceiver = purchase.transceivers[end_transceiver[end]]
        link_end = fit.LinkEnd(fabric.ports[fabric.end_port[end]].mode, transceiver)
        fec_by_kind.append(fit.fec(link_end, purchase.cable_parts[end_cable_part[end]], fabric.protocol))
    return np.array(fec_by_kind, object)[kind].reshape(2, -1).T
