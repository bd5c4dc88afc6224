"""Works out which links of a group share a cable under one media option, and the part and length that it must have."""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from fabricdesign.catalog import Cable, DirectAttachCable, PatchCable, Transceiver, fit
from fabricdesign.compiler.cabling.allowed_parts import sold_length_m
from fabricdesign.compiler.cabling.link_groups import LinkGroup, LinkGroupEnd
from fabricdesign.compiler.cabling.standing_media import NO_PART
from fabricdesign.model import Bools, Floats, Ints
from fabricdesign.model.columns import distinct_rows, greatest


class CableRuns(NamedTuple):
    """Which cable each link runs on. Each array has an entry for every link."""

    parts: tuple[Cable | None, ...]
    cable: Ints
    """Links on one cable have the same number."""
    part: Ints
    """The cable's part, as an index into `parts`."""
    length_m: Floats
    """The length to order, or infinity where no cable will do."""
    kept_from: Ints | None = None
    """Where the cable stands already, this is a link of the group that has it in the baseline, and otherwise -1."""


class PatchCables(NamedTuple):
    """The patch cable that an optical option uses in each of three roles, where an allowed one fits."""

    direct: PatchCable | None
    shuffle: PatchCable | None
    trunk: PatchCable | None


# These are indexes into `PatchCables`.
_DIRECT, _SHUFFLE, _TRUNK = range(3)


class DirectRuns(NamedTuple):
    """How the links would run on plain patch cables or splitters. Each array has an entry for every link."""

    cable: Ints
    possible: Bools
    """Whether one cable can join the connectors and lanes of all the links that it would carry."""
    longest_route_m: Floats


def direct_attach_runs(group: LinkGroup, cable: DirectAttachCable, may_be_bought: bool) -> CableRuns | None:
    """Put each cage set on one such cable, with its head at the upper end if it can be. None if no port takes it."""
    fits_b_by_pair = [not fit.direct_attach_mismatch(cable, b, a, group.protocol) for a, b in group.mode_pairs]
    fits_a_by_pair = [not fit.direct_attach_mismatch(cable, a, b, group.protocol) for a, b in group.mode_pairs]
    if not any(fits_a_by_pair) and not any(fits_b_by_pair):
        return None
    head_fits_b = group.with_mode_pairs(fits_b_by_pair)
    head_fits_a = group.with_mode_pairs(fits_a_by_pair) & ~head_fits_b
    # A plug fills its cage, so one cable must carry a whole cage set.
    cage_set = group.cage_set
    fits = np.zeros(len(cage_set), bool)
    for head_fits, head, legs in ((head_fits_b, group.b, group.a), (head_fits_a, group.a, group.b)):
        if head_fits.any():
            fits |= true_throughout(head_fits, cage_set) & _has_plugs_for(cable, cage_set, head, legs)
    longest_route_m = _longest_route_m(group, cage_set)
    can_order = fits & may_be_bought
    if cable.kind != "twisted pair":
        # Nothing with its own plugs passes through a fiber panel.
        can_order &= true_throughout(~group.structured, cage_set)
    if cable.kind != "AOC" and group.needs_fiber is not None:
        can_order &= true_throughout(~group.needs_fiber, cage_set)
    length_m = np.where(can_order, sold_length_m(cable, longest_route_m), np.inf)
    runs = CableRuns(parts=(cable,), cable=cage_set, part=np.zeros_like(cage_set), length_m=length_m)
    if not group.standing:
        return runs
    works = _standing_cables_work(group, lambda part: fits & (part.id == cable.id), cage_set, longest_route_m)
    return _with_standing_cables(group, runs, works)


def _has_plugs_for(cable: DirectAttachCable, cage_set: Ints, head: LinkGroupEnd, legs: LinkGroupEnd) -> Bools:
    """Tell, for each link, whether the cable's head and legs can join all cages of its cage set."""
    fits = _same_throughout(head.cage, cage_set)
    if cable.legs == 1:
        return fits & _same_throughout(legs.cage, cage_set) & true_throughout(head.slot == legs.slot, cage_set)
    has_cage_to_itself = true_throughout(legs.where(lambda kind: kind.mode.ports == 1), cage_set)
    return fits & legs.legs_reach(cage_set)[cage_set] & has_cage_to_itself


def links_per_connector(end: LinkGroupEnd, transceiver: Transceiver) -> tuple[int, ...]:
    """Count the links that share one of this transceiver's connectors, in each kind of cage at this end."""
    return tuple(fit.links_per_connector(transceiver, kind.mode) for kind in end.kinds)


def direct_runs(group: LinkGroup, a_links_by_kind: tuple[int, ...], b_links_by_kind: tuple[int, ...]) -> DirectRuns:
    """Join optical connectors directly: one to one if they carry equally many links, or else with splitters."""
    a_links = np.array(a_links_by_kind)[group.a.kind]
    b_links = np.array(b_links_by_kind)[group.b.kind]
    a_connector = group.a.connectors(a_links_by_kind)
    b_connector = group.b.connectors(b_links_by_kind)
    is_straight = a_links == b_links
    splits_a = a_links > b_links
    splits_b = a_links < b_links
    cable = a_connector
    if splits_b.any():
        _, cable = distinct_rows(splits_b, np.where(splits_b, b_connector, a_connector))
    possible = np.zeros(len(cable), bool)
    if is_straight.any():
        one_to_one = _same_throughout(b_connector, a_connector) & _same_throughout(a_connector, b_connector)
        possible |= is_straight & one_to_one & (group.a.slot % a_links == group.b.slot % b_links)
    if splits_a.any():
        possible |= splits_a & group.b.legs_reach(cable)[cable] & _same_throughout(cable, a_connector)
    if splits_b.any():
        possible |= splits_b & group.a.legs_reach(cable)[cable] & _same_throughout(cable, b_connector)
    return DirectRuns(
        cable=cable, possible=true_throughout(possible, cable), longest_route_m=_longest_route_m(group, cable)
    )


def patch_cable_runs(
    group: LinkGroup, direct: DirectRuns, patch_cables: PatchCables, suits: Callable[[Cable], Bools]
) -> CableRuns:
    """Put each link on the trunk if it is structured, or else on the direct cable; failing that, on the shuffle.

    `suits` marks the links whose connectors a part fits. A standing cable that still works comes before all three.
    """
    link = np.arange(len(direct.cable))

    def length_m(part: PatchCable | None, cable: Ints, route_m: Floats) -> Floats:
        if part is None:
            return np.full(len(link), np.inf)
        return np.where(true_throughout(suits(part), cable), sold_length_m(part, route_m), np.inf)

    role = np.full(len(link), _DIRECT)
    unshuffled_m = length_m(patch_cables.direct, direct.cable, direct.longest_route_m)
    if group.structured.any():
        role[~true_throughout(~group.structured, direct.cable)] = _TRUNK
        trunk_m = length_m(patch_cables.trunk, direct.cable, direct.longest_route_m)
        unshuffled_m = np.where(role == _TRUNK, trunk_m, unshuffled_m)
    # A splitter has no trunk form, so a structured link that needs one goes through a shuffle panel too.
    shuffled = ~direct.possible | np.isinf(unshuffled_m)
    for pin in group.pins:
        if patch_cables.shuffle and patch_cables.shuffle.id == pin.part:
            shuffled |= ~true_throughout(~pin.links, direct.cable)
    standing = _standing_patch_cables(group, direct, suits) if group.standing else None
    if standing:
        shuffled &= true_throughout(~standing.direct_works, direct.cable)
        shuffled |= ~true_throughout(~standing.shuffle_works, direct.cable)
    runs = CableRuns(parts=patch_cables, cable=direct.cable, part=role, length_m=unshuffled_m)
    if shuffled.any():
        runs = CableRuns(
            parts=patch_cables,
            # Each shuffled link has a cable to itself, with a number past those of the direct cables.
            cable=np.where(shuffled, len(link) + link, direct.cable),
            part=np.where(shuffled, _SHUFFLE, role),
            length_m=np.where(shuffled, length_m(patch_cables.shuffle, link, group.route_m), unshuffled_m),
        )
    if not standing:
        return runs
    return _with_standing_cables(group, runs, np.where(shuffled, standing.shuffle_works, standing.direct_works))


class _StandingPatchCables(NamedTuple):
    """The links whose standing patch cable still works, by its role."""

    direct_works: Bools
    shuffle_works: Bools


def _standing_patch_cables(
    group: LinkGroup, direct: DirectRuns, suits: Callable[[Cable], Bools]
) -> _StandingPatchCables:
    def fits_directly(part: Cable) -> Bools:
        return true_throughout(suits(part), direct.cable) & direct.possible & (not _is_shuffle(part))

    def fits_as_shuffle(part: Cable) -> Bools:
        return suits(part) & _is_shuffle(part)

    return _StandingPatchCables(
        direct_works=_standing_cables_work(group, fits_directly, direct.cable, direct.longest_route_m),
        shuffle_works=_standing_cables_work(group, fits_as_shuffle, np.arange(len(direct.cable)), group.route_m),
    )


def _is_shuffle(part: Cable) -> bool:
    return isinstance(part, PatchCable) and part.shuffle


def _standing_cables_work(group: LinkGroup, fits: Callable[[Cable], Bools], cable: Ints, route_m: Floats) -> Bools:
    """Mark the links whose standing cable fits, is long enough, and can serve as just one of these cables."""
    standing = group.standing
    assert standing
    works = np.zeros(len(cable), bool)
    for index, owned in standing.parts_in(standing.cable_part).items():
        assert isinstance(owned.part, Cable)
        works |= (standing.cable_part == index) & fits(owned.part) & (route_m <= owned.sku.length_m)
    _, standing_cable = distinct_rows(standing.cable)
    return works & _same_throughout(cable, standing_cable)


def _with_standing_cables(group: LinkGroup, runs: CableRuns, works: Bools) -> CableRuns:
    """Let each standing cable that works serve its run, with any new links that are on it."""
    standing = group.standing
    assert standing
    links_that_work = np.where(works, np.arange(len(works)), -1)
    kept_from = greatest(runs.cable, links_that_work, int(runs.cable.max()) + 1, initial=-1)[runs.cable]
    kept_part = np.where(kept_from >= 0, standing.cable_part[kept_from], NO_PART)
    parts = list(runs.parts)
    part = runs.part.copy()
    length_m = runs.length_m.copy()
    for index, owned in standing.parts_in(kept_part).items():
        assert isinstance(owned.part, Cable)
        part[kept_part == index] = len(parts)
        length_m[kept_part == index] = owned.sku.length_m
        parts.append(owned.part)
    return CableRuns(parts=tuple(parts), cable=runs.cable, part=part, length_m=length_m, kept_from=kept_from)


def _longest_route_m(group: LinkGroup, cable: Ints) -> Floats:
    """Give each link the longest route on its cable, since all legs of a cable have one length."""
    return greatest(cable, group.route_m, int(cable.max()) + 1)[cable]


def true_throughout(holds: Bools, within: Ints) -> Bools:
    """Tell, for each link, whether something holds for all links that have the same number in `within`."""
    if holds.all():
        return holds.copy()
    exceptions = np.bincount(within, ~holds)
    return np.asarray(exceptions[within] == 0)


def _same_throughout(value: Ints, within: Ints) -> Bools:
    """Tell, for each link, whether all links that have the same number in `within` have one value."""
    return true_throughout(value == greatest(within, value, int(within.max()) + 1)[within], within)
