"""Lists the media options of a link group, and what each would require to be bought.

Within one option the cages no longer depend on each other: each takes any transceiver of the option's family that
reaches as far as its own links. An option covers the whole group, and marks what it can't serve as `IMPOSSIBLE`.
"""

from __future__ import annotations

from collections.abc import Hashable, Iterator, Sequence
from dataclasses import field, replace
from functools import cache, partial
from itertools import product

import numpy as np

from fabricdesign.catalog import Cable, DirectAttachCable, PatchCable, Transceiver, fit
from fabricdesign.catalog.parts import Protocol
from fabricdesign.compiler.cabling.allowed_parts import AllowedParts, MediaRequirement, sold_length_m
from fabricdesign.compiler.cabling.link_groups import CageKind, LinkGroup, LinkGroupEnd
from fabricdesign.compiler.cabling.runs import (
    CableRuns,
    PatchCables,
    direct_attach_runs,
    direct_runs,
    links_per_connector,
    patch_cable_runs,
    true_throughout,
)
from fabricdesign.compiler.cabling.standing_media import NO_PART
from fabricdesign.model import Bools, Floats, Ints
from fabricdesign.model.columns import distinct_rows, distinct_values, greatest, marked, totals
from fabricdesign.records import dataclass

IMPOSSIBLE = -1
"""This is the number of the requirement that no SKU meets."""
_PARTS_OF_A_LINK = 3

_LinkEnds = list[tuple[fit.LinkEnd, fit.LinkEnd]]
"""The two ends of a link, with their transceivers, for each of a group's `mode_pairs`."""


class RequirementNumbers:
    """Numbers requirements in the order in which they are met, with one number for equal ones."""

    def __init__(self, met: Sequence[MediaRequirement] = ()) -> None:
        self._numbers = {requirement: number for number, requirement in enumerate(met)}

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
    keeps_standing_part: Bools = field(default_factory=lambda: np.zeros(0, bool))
    """Whether each link's item is the very one that stands there. It is empty in a group where nothing stands."""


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
    options = [*builder.direct_attach_options(), *builder.optical_options()]
    if group.standing and options:
        return _least_disturbing(group, options)
    return options


def _least_disturbing(group: LinkGroup, options: list[MediaOption]) -> list[MediaOption]:
    """Leave each cage set only the options that give the fewest of its standing links new media."""
    disturbance = np.array(
        [np.where(option.works_for(group), _disturbance(group, option), np.inf) for option in options]
    )
    narrowed = []
    for option, is_least in zip(options, disturbance == disturbance.min(axis=0), strict=True):
        requirement = np.where(is_least[option.cables.cage_set], option.cables.requirement, IMPOSSIBLE)
        narrowed.append(replace(option, cables=replace(option.cables, requirement=requirement)))
    return narrowed


def _disturbance(group: LinkGroup, option: MediaOption) -> Ints:
    """Rate each cage set by its standing links that an option gives new media, and then by their parts that change."""
    standing = group.standing
    assert standing
    changed_parts = (~option.cables.keeps_standing_part).astype(np.int64)
    for side, transceiver in enumerate((standing.a_transceiver, standing.b_transceiver)):
        if option.transceivers:
            changed_parts += ~option.transceivers[side].keeps_standing_part
        else:
            changed_parts += transceiver != NO_PART
    changed_parts[standing.cable == NO_PART] = 0
    links = totals(group.cage_set, changed_parts > 0, group.cage_set_count)
    parts = totals(group.cage_set, changed_parts, group.cage_set_count)
    return np.asarray(links * _PARTS_OF_A_LINK * len(changed_parts) + parts)


class _OptionBuilder:
    """Makes the media options of one link group."""

    def __init__(self, group: LinkGroup, allowed: AllowedParts, numbers: RequirementNumbers) -> None:
        self.group = group
        self.allowed = allowed
        self.numbers = numbers
        self._direct_runs = cache(partial(direct_runs, group))
        self._on_sale_by_kind: dict[CageKind, list[Transceiver]] = {}
        self._cage_set_of_cage = cache(lambda end: greatest(end.cage, group.cage_set, end.cage_count))
        self._ruled_out: dict[tuple[LinkGroupEnd, str], Bools] = {}
        self._transceiver_items_by_suits: dict[Hashable, OptionItems] = {}
        self._standing_parts: list[Cable | Transceiver] = []
        if standing := group.standing:
            owned = standing.parts_in(standing.cable_part, standing.a_transceiver, standing.b_transceiver)
            self._standing_parts = list({each.part.id: each.part for each in owned.values()}.values())
        # A new link beside a standing one goes on with its fiber, even where the policy now wants the other.
        self._optics = allowed
        if any(isinstance(part, Transceiver) and not allowed.allows_fiber(part.fiber) for part in self._standing_parts):
            self._optics = allowed.with_policy(fiber="any")

    def direct_attach_options(self) -> Iterator[MediaOption]:
        """Make an option of each cable with its own plugs that fits."""
        on_sale = self.allowed.direct_attach_cables
        standing = [
            part for part in self._standing_parts if isinstance(part, DirectAttachCable) and part not in on_sale
        ]
        for cable in (*self.allowed.direct_attach_cables_for(self.group.mode_pairs, self.group.protocol), *standing):
            if runs := direct_attach_runs(self.group, cable, may_be_bought=cable not in standing):
                yield MediaOption(medium=cable.kind, cables=self._cable_items(runs, transceivers=()))

    def optical_options(self) -> Iterator[MediaOption]:
        """Make an option of each pair of transceiver families that interoperate, with each choice of patch cables."""
        group = self.group
        for a_family, b_family in product(self._families(group.a), self._families(group.b)):
            if fit.pair_mismatch(a_family[0], b_family[0]):
                continue
            link_ends = [(fit.LinkEnd(a, a_family[0]), fit.LinkEnd(b, b_family[0])) for a, b in group.mode_pairs]
            suits = partial(self._suited_links, link_ends)
            fitting = self._optics.patch_cables_for(group.mode_pairs, a_family[0], b_family[0])
            standing = [
                part
                for part in self._standing_parts
                if isinstance(part, PatchCable) and any(_suited_ends(link_ends, part))
            ]
            if not fitting and not standing:
                continue
            direct = self._direct_runs(
                links_per_connector(group.a, a_family[0]), links_per_connector(group.b, b_family[0])
            )
            for patch_cables in self._patch_cable_choices(fitting):
                runs = patch_cable_runs(group, direct, patch_cables, suits)
                for a_transceivers, b_transceivers in self._by_least_reach((fitting + standing)[0], a_family, b_family):
                    yield MediaOption(
                        medium=a_transceivers[0].fiber,
                        cables=self._cable_items(runs, a_transceivers + b_transceivers),
                        transceivers=(
                            self._transceiver_items(group.a, a_transceivers, runs),
                            self._transceiver_items(group.b, b_transceivers, runs),
                        ),
                    )

    def _suited_links(self, link_ends: _LinkEnds, cable: Cable) -> Bools:
        """Mark the links whose connectors a cable fits."""
        return self.group.with_mode_pairs(_suited_ends(link_ends, cable))

    def _families(self, end: LinkGroupEnd) -> list[list[Transceiver]]:
        """Sort the transceivers that suit this end into families, whose members differ in reach, power and price."""
        parts = {part.id: part for kind in end.kinds for part in self._on_sale(kind)}
        parts |= {part.id: part for part in self._standing_transceivers(end).values()}
        families: dict[object, list[Transceiver]] = {}
        for part in parts.values():
            families.setdefault((part.family, part.connector, part.connector_gbps), []).append(part)
        return list(families.values())

    def _on_sale(self, kind: CageKind) -> list[Transceiver]:
        """List the transceivers that may be bought for a kind of cage."""
        if kind not in self._on_sale_by_kind:
            self._on_sale_by_kind[kind] = self._optics.transceivers(
                kind.host_model, kind.mode, self.group.protocol, kind.nic
            )
        return self._on_sale_by_kind[kind]

    def _standing_at(self, end: LinkGroupEnd) -> Ints:
        """Give each link the standing transceiver of its cage at this end."""
        assert self.group.standing
        return self.group.standing.a_transceiver if end is self.group.a else self.group.standing.b_transceiver

    def _standing_transceivers(self, end: LinkGroupEnd) -> dict[int, Transceiver]:
        """List the transceivers that stand at this end, by their index among the baseline's parts."""
        if not self.group.standing:
            return {}
        owned = self.group.standing.parts_in(self._standing_at(end))
        return {index: each.part for index, each in owned.items() if isinstance(each.part, Transceiver)}

    def _patch_cable_choices(self, fitting: list[PatchCable]) -> Iterator[PatchCables]:
        """List every way to take one direct cable, one shuffle and, if any link is structured, one trunk."""
        direct: list[PatchCable | None] = [part for part in fitting if not part.shuffle and not part.trunk]
        shuffles: list[PatchCable | None] = [part for part in fitting if part.shuffle]
        trunks: list[PatchCable | None] = []
        if self.group.structured.any():
            trunks = [part for part in fitting if part.trunk]
        for choice in product(direct or [None], shuffles or [None], trunks or [None]):
            yield PatchCables(*choice)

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

    def _cable_items(self, runs: CableRuns, transceivers: Sequence[Transceiver]) -> OptionItems:
        """Give each cable its requirement, which is worked out once for each part, length and pair of hosts."""
        group = self.group
        length_m = runs.length_m
        for pin in group.pins:
            # A pinned transceiver rules out DACs or AOCs, and a pinned cable all other cables.
            if not transceivers or pin.part not in self.allowed.catalog.modules:
                on_pinned_part = np.array([part is not None and part.id == pin.part for part in runs.parts])[runs.part]
                length_m = np.where(true_throughout(on_pinned_part | ~pin.links, runs.cable), length_m, np.inf)
        first_link, cable_of_link = distinct_rows(runs.cable)
        columns = [runs.part[first_link], _length_ranks(length_m[first_link])]
        columns += [end.kind[first_link] for end in (group.a, group.b) if len(end.kinds) > 1]
        examples, kind = distinct_rows(*columns)
        number_by_kind = []
        for link in first_link[examples].tolist():
            part = runs.parts[runs.part[link]]
            requirement = self._cable_requirement(part, float(length_m[link]), transceivers, group.host_vendors(link))
            number_by_kind.append(self.numbers.number(requirement))
        items = OptionItems(
            item_of_link=cable_of_link, cage_set=group.cage_set[first_link], requirement=np.array(number_by_kind)[kind]
        )
        if not group.standing or runs.kept_from is None:
            return items
        is_kept = runs.kept_from >= 0
        kept_part = np.where(is_kept, group.standing.cable_part[runs.kept_from], NO_PART)
        return self._keeping(items, kept_part, is_kept & (group.standing.cable[runs.kept_from] == group.standing.cable))

    def _keeping(self, items: OptionItems, kept_part: Ints, keeps_standing_part: Bools) -> OptionItems:
        """Let the items of the links that have a `kept_part` require that very part of the baseline's."""
        assert self.group.standing
        requirement = items.requirement.copy()
        for index, owned in self.group.standing.parts_in(kept_part).items():
            requirement[items.item_of_link[kept_part == index]] = self.numbers.number((owned.sku.from_stock(),))
        return replace(items, requirement=requirement, keeps_standing_part=keeps_standing_part)

    def _cable_requirement(
        self, part: Cable | None, length_m: float, transceivers: Sequence[Transceiver], host_vendors: set[str]
    ) -> MediaRequirement:
        if part is None or length_m == np.inf:
            return ()
        # A patch cable may be lengthened only as far as every transceiver that suits its needed length still reaches.
        longest_m = np.inf
        if isinstance(part, PatchCable) and (self.allowed.may_lengthen or self.allowed.owned.stock):
            reaches_m = (fit.reach_m(transceiver, part) for transceiver in transceivers)
            longest_m = min((reach_m for reach_m in reaches_m if reach_m >= length_m), default=np.inf)
        return self.allowed.cable_requirement(part, length_m, longest_m, host_vendors)

    def _transceiver_items(self, end: LinkGroupEnd, transceivers: list[Transceiver], runs: CableRuns) -> OptionItems:
        """Give each cage at this end its requirement: the transceivers that suit every one of its links."""
        items = self._transceivers_to_buy(end, transceivers, runs)
        if not self.group.standing:
            return items
        works = np.zeros(len(end.cage), bool)
        for index, part in self._standing_transceivers(end).items():
            if part in transceivers:
                fits = end.where(partial(self._takes, part))
                works |= (self._standing_at(end) == index) & fits & ~_out_of_reach(part, runs)
        is_kept = true_throughout(works, end.cage)
        return self._keeping(items, np.where(is_kept, self._standing_at(end), NO_PART), is_kept)

    def _transceivers_to_buy(self, end: LinkGroupEnd, transceivers: list[Transceiver], runs: CableRuns) -> OptionItems:
        suits_cage = []
        for transceiver in transceivers:
            unsuited_link = _out_of_reach(transceiver, runs) | self._links_ruled_out(end, transceiver)
            suits_cage.append(~marked(end.cage[unsuited_link], end.cage_count))
        # Options of one family differ in their patch cables, which seldom changes what the cages may take.
        key = (end, *(part.id for part in transceivers), *(suits.tobytes() for suits in suits_cage))
        if key not in self._transceiver_items_by_suits:
            cage_kind = end.kind_of_cage
            examples, kind = distinct_rows(*suits_cage, cage_kind)
            number_by_kind = []
            for cage in examples.tolist():
                suitable = [part for part, suits in zip(transceivers, suits_cage, strict=True) if suits[cage]]
                requirement = self.allowed.transceiver_requirement(suitable, end.kinds[cage_kind[cage]].vendor)
                number_by_kind.append(self.numbers.number(requirement))
            self._transceiver_items_by_suits[key] = OptionItems(
                item_of_link=end.cage, cage_set=self._cage_set_of_cage(end), requirement=np.array(number_by_kind)[kind]
            )
        return self._transceiver_items_by_suits[key]

    def _links_ruled_out(self, end: LinkGroupEnd, transceiver: Transceiver) -> Bools:
        """Mark the links for which this transceiver may not be bought at this end, whatever their cable."""
        key = (end, transceiver.id)
        if key not in self._ruled_out:
            links = end.where(lambda kind: transceiver not in self._on_sale(kind))
            links |= self._links_that_lack_a_pin(end, transceiver)
            for pinned in self._links_pinned_to_another(end, transceiver):
                links |= pinned
            self._ruled_out[key] = links
        return self._ruled_out[key]

    def _links_that_lack_a_pin(self, end: LinkGroupEnd, transceiver: Transceiver) -> Bools:
        """Mark the links whose cage would get this transceiver only by a pin, and has none for it."""

        def is_passed_over(kind: CageKind) -> bool:
            # The far end decides the lanes' rate, so optics of another rate are no alternative.
            rivals = [part for part in self._on_sale(kind) if part.optical_lane_gbps == transceiver.optical_lane_gbps]
            return transceiver not in self._optics.preferred(rivals, kind.nic)

        needs_pin = end.where(is_passed_over)
        for pin in self.group.pins:
            if pin.part == transceiver.id:
                needs_pin &= ~np.isin(end.cage, end.cage[pin.links])
        return needs_pin

    def _takes(self, transceiver: Transceiver, kind: CageKind) -> bool:
        """Tell whether a transceiver works in a kind of cage, whether or not it may still be bought."""
        if fit.linear_mismatch(transceiver, kind.host_model, self.allowed.policy.linear_optics):
            return False
        return not fit.transceiver_mismatch(transceiver, kind.mode, self.group.protocol)

    def _links_pinned_to_another(self, end: LinkGroupEnd, transceiver: Transceiver) -> Iterator[Bools]:
        """Give the links of each pin that rules out this transceiver at this end.

        A pinned transceiver holds at each end that it fits. If it fits neither, it rules out everything at both.
        """
        group = self.group
        far_end = group.b if end is group.a else group.a
        for pin in group.pins:
            pinned = self.allowed.catalog.modules.get(pin.part)
            if pinned is None or pinned.id == transceiver.id:
                continue
            fits = partial(_fits_mode, pinned, group.protocol)
            yield pin.links & (end.where(fits) | ~far_end.where(fits))


def _suited_ends(link_ends: _LinkEnds, cable: Cable) -> list[bool]:
    """Tell for each pair of ends whether a cable fits their connectors."""
    return [isinstance(cable, PatchCable) and not fit.patch_cable_mismatch(cable, a, b) for a, b in link_ends]


def _fits_mode(transceiver: Transceiver, protocol: Protocol, kind: CageKind) -> bool:
    return not fit.transceiver_mismatch(transceiver, kind.mode, protocol)


def _out_of_reach(transceiver: Transceiver, runs: CableRuns) -> Bools:
    """Mark the links whose patch cable is too long for this transceiver."""
    reach_by_part_m = [fit.reach_m(transceiver, part) if isinstance(part, PatchCable) else 0 for part in runs.parts]
    return np.asarray(runs.length_m > np.array(reach_by_part_m)[runs.part])


def _length_ranks(length_m: Floats) -> Ints:
    """Number lengths by their order. They are few and come in runs, so only the first of each run is sorted."""
    changes_m = length_m[1:].compress(length_m[1:] != length_m[:-1])
    return distinct_values(np.append(changes_m, length_m[0])).searchsorted(length_m)
