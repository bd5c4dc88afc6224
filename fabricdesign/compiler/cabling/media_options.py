"""Lists the media options of a link group, and what each would require to be bought.

Within one option the cages no longer depend on each other: each takes any transceiver of the option's family that
reaches as far as its own links. An option covers the whole group, and marks what it can't serve as `IMPOSSIBLE`.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache, partial
from itertools import product
from typing import NamedTuple

import numpy as np

from fabricdesign.catalog import Cable, DirectAttachCable, PatchCable, Transceiver, fit
from fabricdesign.compiler.cabling.allowed_parts import AllowedParts, MediaRequirement, sold_length_m
from fabricdesign.compiler.cabling.link_groups import LinkGroup, LinkGroupEnd
from fabricdesign.model import Bools, Floats, Ints
from fabricdesign.model.columns import distinct_rows, greatest

IMPOSSIBLE = -1
"""This is the number of the requirement that no SKU meets."""


class RequirementNumbers:
    """Numbers requirements in the order in which they are met, with one number for equal ones."""

    def __init__(self) -> None:
        self._numbers: dict[MediaRequirement, int] = {}

    def number(self, requirement: MediaRequirement) -> int:
        if not requirement:
            return IMPOSSIBLE
        return self._numbers.setdefault(requirement, len(self._numbers))

    def in_order(self) -> list[MediaRequirement]:
        """List the requirements so far, so that a number is an index."""
        return list(self._numbers)


@dataclass(frozen=True, eq=False, kw_only=True)
class OptionItems:
    """The cables of a media option, or its transceivers at one end."""

    item_of_link: Ints
    """Each link's item, as an index into the other two arrays."""
    cage_set: Ints
    """The cage set that each item belongs to."""
    requirement: Ints
    """The number of each item's requirement."""


@dataclass(frozen=True, eq=False, kw_only=True)
class MediaOption:
    """One way to cable a link group: with one DAC or AOC, or with one family of optics and its patch cables."""

    medium: str
    """This is a kind of direct-attach cable, such as `DAC`, or a kind of fiber, such as `single-mode`."""
    cables: OptionItems
    transceivers: tuple[OptionItems, ...] = ()
    """Those at the `a` end and those at the `b` end, or none where the cable has its own plugs."""

    @property
    def items(self) -> tuple[OptionItems, ...]:
        return (self.cables, *self.transceivers)

    def works_for(self, group: LinkGroup) -> Bools:
        """Tell, for each cage set of the group, whether all of its requirements can be met."""
        works = np.ones(group.cage_set_count, bool)
        for items in self.items:
            works[items.cage_set[items.requirement == IMPOSSIBLE]] = False
        return works


def media_options(group: LinkGroup, allowed: AllowedParts, numbers: RequirementNumbers) -> list[MediaOption]:
    """List every option whose parts fit the group's ports, adding their requirements to `numbers`."""
    builder = _OptionBuilder(group, allowed, numbers)
    return [*builder.direct_attach_options(), *builder.optical_options()]


class _PatchCables(NamedTuple):
    """The patch cable that an optical option uses in each of three roles, where an allowed one fits."""

    direct: PatchCable | None
    shuffle: PatchCable | None
    trunk: PatchCable | None


# These are indexes into `_PatchCables`.
_DIRECT, _SHUFFLE, _TRUNK = range(3)


class _DirectRuns(NamedTuple):
    """How the links would run on plain patch cables or splitters. Each array has an entry for every link."""

    cable: Ints
    possible: Bools
    """Whether one cable can join the connectors and lanes of all the links that it would carry."""
    longest_route_m: Floats


class _CableRuns(NamedTuple):
    """Which cable each link runs on. Each array has an entry for every link."""

    cable: Ints
    """Links on one cable have the same number."""
    part: Ints
    """The cable's part, as an index into those that the option uses."""
    length_m: Floats
    """The length to order, or infinity where no cable will do."""


class _OptionBuilder:
    """Makes the media options of one link group."""

    def __init__(self, group: LinkGroup, allowed: AllowedParts, numbers: RequirementNumbers) -> None:
        self.group = group
        self.allowed = allowed
        self.numbers = numbers
        self._direct_runs = cache(partial(_direct_runs, group))

    def direct_attach_options(self) -> Iterator[MediaOption]:
        """Make an option of each cable with its own plugs that fits, with its head at the upper end if it can be."""
        group = self.group
        for cable in self.allowed.direct_attach_cables:
            for head, legs in ((group.b, group.a), (group.a, group.b)):
                if not fit.direct_attach_mismatch(cable, head.mode, legs.mode, group.protocol):
                    yield self._direct_attach_option(cable, head, legs)
                    break

    def _direct_attach_option(self, cable: DirectAttachCable, head: LinkGroupEnd, legs: LinkGroupEnd) -> MediaOption:
        # A plug fills its cage, so one cable must carry a whole cage set.
        cage_set = self.group.cage_set
        fits = _same_throughout(head.cage, cage_set)
        if cable.legs == 1:
            fits &= _same_throughout(legs.cage, cage_set) & _true_throughout(head.slot == legs.slot, cage_set)
        else:
            fits &= legs.legs_reach(cage_set)[cage_set] & (legs.mode.ports == 1)
        if cable.kind != "twisted pair":
            # Nothing with its own plugs passes through a fiber panel.
            fits &= _true_throughout(~self.group.structured, cage_set)
        length_m = np.where(fits, sold_length_m(cable, _longest_route_m(self.group, cage_set)), np.inf)
        runs = _CableRuns(cable=cage_set, part=np.zeros_like(cage_set), length_m=length_m)
        return MediaOption(medium=cable.kind, cables=self._cable_items(runs, parts=(cable,), transceivers=()))

    def optical_options(self) -> Iterator[MediaOption]:
        """Make an option of each pair of transceiver families that interoperate, with each choice of patch cables."""
        group = self.group
        for a_family, b_family in product(self._families(group.a), self._families(group.b)):
            if fit.pair_mismatch(a_family[0], b_family[0]):
                continue
            a_end = fit.LinkEnd(group.a.mode, a_family[0])
            b_end = fit.LinkEnd(group.b.mode, b_family[0])
            fitting = [part for part in self.allowed.patch_cables if not fit.patch_cable_mismatch(part, a_end, b_end)]
            if not fitting:
                continue
            for patch_cables in self._patch_cable_choices(fitting):
                for a_transceivers, b_transceivers in self._by_least_reach(fitting[0], a_family, b_family):
                    yield self._optical_option(a_transceivers, b_transceivers, patch_cables)

    def _families(self, end: LinkGroupEnd) -> list[list[Transceiver]]:
        """Sort the transceivers that suit this end into families, whose members differ in reach, power and price."""
        families: dict[object, list[Transceiver]] = {}
        for part in self.allowed.transceivers(end.host_model, end.mode, self.group.protocol):
            families.setdefault((part.family, part.connector, part.connector_gbps), []).append(part)
        return list(families.values())

    def _patch_cable_choices(self, fitting: list[PatchCable]) -> Iterator[_PatchCables]:
        """List every way to take one direct cable, one shuffle and, if any link is structured, one trunk."""
        direct: list[PatchCable | None] = [part for part in fitting if not part.shuffle and not part.trunk]
        shuffles: list[PatchCable | None] = [part for part in fitting if part.shuffle]
        trunks: list[PatchCable | None] = []
        if self.group.structured.any():
            trunks = [part for part in fitting if part.trunk]
        for choice in product(direct or [None], shuffles or [None], trunks or [None]):
            yield _PatchCables(*choice)

    def _by_least_reach(
        self, patch_cable: PatchCable, a_family: list[Transceiver], b_family: list[Transceiver]
    ) -> Iterator[tuple[list[Transceiver], list[Transceiver]]]:
        """Give the two whole families, and under a limit on part numbers also their longer-reaching members alone.

        A longer patch cable than needed may save a part number, but it must suit every transceiver of its option. So
        there is also an option without the transceivers of the shortest reach, and so on.
        """
        yield a_family, b_family
        if not self.allowed.policy.max_part_numbers:
            return
        reaches_m = sorted({fit.reach_m(part, patch_cable) for part in (*a_family, *b_family)})
        longest_cable_m = sold_length_m(patch_cable, np.array([self.allowed.longest_route_m]))[0]
        for dropped_m in reaches_m:
            if dropped_m >= longest_cable_m:
                # These transceivers already reach as far as any patch cable would be lengthened.
                return
            a_transceivers = [part for part in a_family if fit.reach_m(part, patch_cable) > dropped_m]
            b_transceivers = [part for part in b_family if fit.reach_m(part, patch_cable) > dropped_m]
            if a_transceivers and b_transceivers:
                yield a_transceivers, b_transceivers

    def _optical_option(
        self, a_transceivers: list[Transceiver], b_transceivers: list[Transceiver], patch_cables: _PatchCables
    ) -> MediaOption:
        group = self.group
        direct_runs = self._direct_runs(
            fit.links_per_connector(a_transceivers[0], group.a.mode),
            fit.links_per_connector(b_transceivers[0], group.b.mode),
        )
        runs = self._patch_cable_runs(direct_runs, patch_cables)
        return MediaOption(
            medium=a_transceivers[0].fiber,
            cables=self._cable_items(runs, parts=patch_cables, transceivers=a_transceivers + b_transceivers),
            transceivers=(
                self._transceiver_items(group.a, a_transceivers, runs, patch_cables),
                self._transceiver_items(group.b, b_transceivers, runs, patch_cables),
            ),
        )

    def _patch_cable_runs(self, direct: _DirectRuns, patch_cables: _PatchCables) -> _CableRuns:
        """Put each link on the trunk if it is structured, or else on the direct cable; failing that, on the shuffle."""
        group = self.group
        link = np.arange(len(direct.cable))
        length_by_role_m = np.array(
            [
                _sold_length_or_infinity_m(patch_cables.direct, direct.longest_route_m),
                _sold_length_or_infinity_m(patch_cables.shuffle, group.route_m),
                _sold_length_or_infinity_m(patch_cables.trunk, direct.longest_route_m),
            ]
        )
        role = np.where(_true_throughout(~group.structured, direct.cable), _DIRECT, _TRUNK)
        # A splitter has no trunk form, so a structured link that needs one goes through a shuffle panel too.
        shuffled = ~direct.possible | np.isinf(length_by_role_m[role, link])
        for pin in group.pins:
            if patch_cables.shuffle and patch_cables.shuffle.id == pin.part:
                shuffled |= ~_true_throughout(~pin.links, direct.cable)
        role = np.where(shuffled, _SHUFFLE, role)
        # Each shuffled link has a cable to itself, with a number past those of the direct cables.
        cable = np.where(shuffled, len(link) + link, direct.cable)
        return _CableRuns(cable=cable, part=role, length_m=length_by_role_m[role, link])

    def _cable_items(
        self, runs: _CableRuns, parts: Sequence[Cable | None], transceivers: Sequence[Transceiver]
    ) -> OptionItems:
        """Give each cable its requirement, which is worked out once for each part and length."""
        length_m = runs.length_m
        for pin in self.group.pins:
            # A pinned transceiver rules out DACs or AOCs, and a pinned cable all other cables.
            if not transceivers or pin.part not in self.allowed.catalog.modules:
                on_pinned_part = np.array([part is not None and part.id == pin.part for part in parts])[runs.part]
                length_m = np.where(_true_throughout(on_pinned_part | ~pin.links, runs.cable), length_m, np.inf)
        first_link, cable_of_link = distinct_rows(runs.cable)
        examples, kind = distinct_rows(runs.part[first_link], _length_ranks(length_m[first_link]))
        number_by_kind = []
        for link in first_link[examples]:
            requirement = self._cable_requirement(parts[runs.part[link]], float(length_m[link]), transceivers)
            number_by_kind.append(self.numbers.number(requirement))
        return OptionItems(
            item_of_link=cable_of_link,
            cage_set=self.group.cage_set[first_link],
            requirement=np.array(number_by_kind)[kind],
        )

    def _cable_requirement(
        self, part: Cable | None, length_m: float, transceivers: Sequence[Transceiver]
    ) -> MediaRequirement:
        if part is None or length_m == np.inf:
            return ()
        # A patch cable may be lengthened only as far as every transceiver that suits its needed length still reaches.
        longest_m = np.inf
        if isinstance(part, PatchCable):
            reaches_m = (fit.reach_m(transceiver, part) for transceiver in transceivers)
            longest_m = min((reach_m for reach_m in reaches_m if reach_m >= length_m), default=np.inf)
        return self.allowed.cable_requirement(part, length_m, longest_m, {self.group.a.vendor, self.group.b.vendor})

    def _transceiver_items(
        self, end: LinkGroupEnd, transceivers: list[Transceiver], runs: _CableRuns, patch_cables: _PatchCables
    ) -> OptionItems:
        """Give each cage at this end its requirement: the transceivers that suit every one of its links."""
        cages = int(end.cage.max()) + 1
        suits_cage = []
        for transceiver in transceivers:
            reach_by_role_m = np.array([fit.reach_m(transceiver, part) if part else 0 for part in patch_cables])
            unsuited_link = runs.length_m > reach_by_role_m[runs.part]
            for links in self._links_pinned_to_another(end, transceiver):
                unsuited_link |= links
            suits_cage.append(np.bincount(end.cage, unsuited_link, cages) == 0)
        skus = [self.allowed.transceiver_sku(transceiver, end.vendor) for transceiver in transceivers]
        examples, kind = distinct_rows(*suits_cage)
        number_by_kind = []
        for cage in examples:
            requirement = tuple(sku for sku, suits in zip(skus, suits_cage, strict=True) if suits[cage])
            number_by_kind.append(self.numbers.number(requirement))
        return OptionItems(
            item_of_link=end.cage,
            cage_set=greatest(end.cage, self.group.cage_set, cages),
            requirement=np.array(number_by_kind)[kind],
        )

    def _links_pinned_to_another(self, end: LinkGroupEnd, transceiver: Transceiver) -> Iterator[Bools]:
        """Give the links of each pin that rules out this transceiver at this end.

        A pinned transceiver holds at each end that it fits. If it fits neither, it rules out everything at both.
        """
        group = self.group
        for pin in group.pins:
            pinned = self.allowed.catalog.modules.get(pin.part)
            if pinned is None or pinned.id == transceiver.id:
                continue
            ends = (group.a, group.b)
            fitting_ends = [each for each in ends if not fit.transceiver_mismatch(pinned, each.mode, group.protocol)]
            if end in fitting_ends or not fitting_ends:
                yield pin.links


def _direct_runs(group: LinkGroup, a_links_per_connector: int, b_links_per_connector: int) -> _DirectRuns:
    """Join optical connectors directly: one to one if they carry equally many links, or else with splitters."""
    _, a_connector = distinct_rows(group.a.cage, group.a.slot // a_links_per_connector)
    _, b_connector = distinct_rows(group.b.cage, group.b.slot // b_links_per_connector)
    if a_links_per_connector == b_links_per_connector:
        cable = a_connector
        one_to_one = _same_throughout(b_connector, a_connector) & _same_throughout(a_connector, b_connector)
        same_lanes = group.a.slot % a_links_per_connector == group.b.slot % b_links_per_connector
        possible = _true_throughout(one_to_one & same_lanes, cable)
    elif a_links_per_connector > b_links_per_connector:
        cable = a_connector
        possible = group.b.legs_reach(cable)[cable]
    else:
        cable = b_connector
        possible = group.a.legs_reach(cable)[cable]
    return _DirectRuns(cable=cable, possible=possible, longest_route_m=_longest_route_m(group, cable))


def _sold_length_or_infinity_m(patch_cable: PatchCable | None, route_m: Floats) -> Floats:
    if patch_cable is None:
        return np.full(len(route_m), np.inf)
    return sold_length_m(patch_cable, route_m)


def _longest_route_m(group: LinkGroup, cable: Ints) -> Floats:
    """Give each link the longest route on its cable, since all legs of a cable have one length."""
    return greatest(cable, group.route_m, int(cable.max()) + 1)[cable]


def _length_ranks(length_m: Floats) -> Ints:
    """Number lengths by their order. They are few and come in runs, so only the first of each run is sorted."""
    starts_run = np.append(True, length_m[1:] != length_m[:-1])
    return np.searchsorted(np.unique(length_m[starts_run]), length_m)


def _true_throughout(holds: Bools, within: Ints) -> Bools:
    """Tell, for each link, whether something holds for all links that have the same number in `within`."""
    if holds.all():
        return holds.copy()
    exceptions = np.bincount(within, ~holds)
    return np.asarray(exceptions[within] == 0)


def _same_throughout(value: Ints, within: Ints) -> Bools:
    """Tell, for each link, whether all links that have the same number in `within` have one value."""
    return _true_throughout(value == greatest(within, value, int(within.max()) + 1)[within], within)
