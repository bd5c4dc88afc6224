"""Pairs the links of two designs, and names the work on each that differs."""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import NDArray

from fabricdesign.diff.numbered_links import NumberedLinks, matching_rows
from fabricdesign.diff.reuse import IndexPairs, Reuse, reuse
from fabricdesign.diff.work_row import CableAction
from fabricdesign.model import Bools, Ints
from fabricdesign.model.columns import distinct_rows
from fabricdesign.model.link_table import A_END, B_END
from fabricdesign.model.texts import Texts
from fabricdesign.records import dataclass

NO_LINK = -1
"""The old row of a link that is added, and the new row of one that is removed."""


@dataclass(frozen=True, eq=False, kw_only=True)
class CableWork:
    """What must be done to which links, and which cables and transceivers serve again."""

    old: NumberedLinks
    new: NumberedLinks
    links_by_action: dict[CableAction, IndexPairs]
    """The rows of the links that differ, for every action in its order."""
    untouched_links: int
    cables: Reuse
    """Its items are the cables as `old.cable` and `new.cable` count them."""
    transceivers: Reuse
    """Its items are the cages as `old_cage` and `new_cage` count them."""
    old_cage: Ints
    """The cage of each of the old links' two ends, counted from 0 through the design."""
    new_cage: Ints

    @property
    def is_empty(self) -> bool:
        return not any(len(links.old) for links in self.links_by_action.values())


def cable_work(old: NumberedLinks, new: NumberedLinks) -> CableWork:
    """Work out how to get from the old links to the new ones."""
    pairs = _links_that_share_an_end(old, new)
    is_moved = _differs(pairs, old.end_id, new.end_id)
    cables = _cable_reuse(old, new, pairs, is_moved)
    old_cage = _cage_numbers(old)
    new_cage = _cage_numbers(new)

    removed = _other_rows(old, pairs.old)
    links_by_action = {CableAction.REMOVE: IndexPairs(old=removed, new=np.full(len(removed), NO_LINK))}
    # Each pair gets the first action that it calls for.
    is_untouched = np.ones(len(pairs.old), bool)
    for action, calls_for_it in _actions_called_for(old, new, pairs, is_moved, cables).items():
        chosen = np.flatnonzero(calls_for_it & is_untouched)
        chosen = chosen[np.argsort(pairs.old[chosen])]
        links_by_action[action] = IndexPairs(old=pairs.old[chosen], new=pairs.new[chosen])
        is_untouched[chosen] = False
    added = _other_rows(new, pairs.new)
    links_by_action[CableAction.ADD] = IndexPairs(old=np.full(len(added), NO_LINK), new=added)

    ends_of_one_link = IndexPairs(old=old_cage[pairs.old].ravel(), new=new_cage[pairs.new].ravel())
    return CableWork(
        old=old,
        new=new,
        links_by_action=links_by_action,
        untouched_links=int(is_untouched.sum()),
        cables=cables,
        transceivers=_transceiver_reuse(old, new, ends_of_one_link),
        old_cage=old_cage,
        new_cage=new_cage,
    )


def _links_that_share_an_end(old: NumberedLinks, new: NumberedLinks) -> IndexPairs:
    """Pair links by their lower end, since the label is named for it, and those that are left by their upper end."""
    old_by_lower, new_by_lower = matching_rows(old.end_id[:, A_END], new.end_id[:, A_END])
    old_rest = _other_rows(old, old_by_lower)
    new_rest = _other_rows(new, new_by_lower)
    old_by_upper, new_by_upper = matching_rows(old.end_id[old_rest, B_END], new.end_id[new_rest, B_END])
    return IndexPairs(
        old=np.concatenate([old_by_lower, old_rest[old_by_upper]]),
        new=np.concatenate([new_by_lower, new_rest[new_by_upper]]),
    )


def _other_rows(links: NumberedLinks, rows: Ints) -> Ints:
    return np.setdiff1d(np.arange(len(links)), rows)


def _differs(pairs: IndexPairs, old_column: NDArray[Any], new_column: NDArray[Any]) -> Bools:
    """Mark the pairs of links that differ in a column, at either end if it is one of the ends'."""
    is_unequal = old_column[pairs.old] != new_column[pairs.new]
    if is_unequal.ndim > 1:
        is_unequal = is_unequal.any(axis=1)
    return np.asarray(is_unequal)


def _actions_called_for(
    old: NumberedLinks, new: NumberedLinks, pairs: IndexPairs, is_moved: Bools, cables: Reuse
) -> dict[CableAction, Bools]:
    """Mark the pairs of links that call for each action, from the most work to the least."""
    has_other_cable = cables.source[new.cable[pairs.new]] != old.cable[pairs.old]
    has_other_transceiver = _differs(pairs, old.transceiver_sku_id, new.transceiver_sku_id)
    reads_differently = (
        _differs(pairs, old.table.port_name, new.table.port_name)
        | _differs(pairs, old.table.label, new.table.label)
        | _differs(pairs, old.table.faceplate_number, new.table.faceplate_number)
        | _differs(pairs, old.table.speed_gbps, new.table.speed_gbps)
    )
    return {
        CableAction.MOVE: is_moved,
        CableAction.REROUTE: _differs(pairs, old.location_id, new.location_id) | _changes_panel_port(old, new, pairs),
        CableAction.REPLACE: has_other_cable | has_other_transceiver,
        CableAction.REPLUG: _differs(pairs, old.hardware_id, new.hardware_id),
        CableAction.RELABEL: reads_differently,
    }


def _changes_panel_port(old: NumberedLinks, new: NumberedLinks, pairs: IndexPairs) -> Bools:
    """Mark the pairs of links with an end that both designs put on a patch panel, but not on the same port."""
    if not all(any(network.cables.panels for network in links.table.networks) for links in (old, new)):
        return np.zeros(len(pairs.old), bool)
    return np.asarray(
        is_other_panel_port(old.table.panel_place[pairs.old], new.table.panel_place[pairs.new]).any(axis=1)
    )


def is_other_panel_port(old_place: Texts, new_place: Texts) -> Bools:
    """Mark the link ends whose panel port changes. One that a design does not record is taken to stay."""
    return np.asarray((old_place != new_place) & (old_place != "") & (new_place != ""))


def _cable_reuse(old: NumberedLinks, new: NumberedLinks, pairs: IndexPairs, is_moved: Bools) -> Reuse:
    """Keep a cable with its link if it can. Where the links of one cable part ways, it stays with one that stays."""
    unmoved_first = np.argsort(is_moved, kind="stable")
    cables_of_one_link = IndexPairs(old=old.cable[pairs.old[unmoved_first]], new=new.cable[pairs.new[unmoved_first]])
    old_first_links, _ = distinct_rows(old.cable)
    new_first_links, _ = distinct_rows(new.cable)
    return reuse(old.cable_sku_id[old_first_links], new.cable_sku_id[new_first_links], in_place=cables_of_one_link)


def _cage_numbers(links: NumberedLinks) -> Ints:
    """Count the cages that the links' ends are in from 0, in the order of their ids."""
    _, cage = distinct_rows(links.cage_id.ravel())
    return cage.reshape(-1, 2)


def _transceiver_reuse(old: NumberedLinks, new: NumberedLinks, ends_of_one_link: IndexPairs) -> Reuse:
    """Keep a transceiver in its cage if it can stay there, and otherwise let it follow its link."""
    old_first_ends, _ = distinct_rows(old.cage_id.ravel())
    new_first_ends, _ = distinct_rows(new.cage_id.ravel())
    old_cages, new_cages = matching_rows(old.cage_id.ravel()[old_first_ends], new.cage_id.ravel()[new_first_ends])
    return reuse(
        old.transceiver_sku_id.ravel()[old_first_ends],
        new.transceiver_sku_id.ravel()[new_first_ends],
        in_place=IndexPairs(old=old_cages, new=new_cages),
        nearby=ends_of_one_link,
    )
