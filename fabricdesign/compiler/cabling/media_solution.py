"""A choice of media as counts, and the best one where it takes no solver to find."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping, Sequence

from fabricdesign.compiler.cabling.allowed_parts import MediaRequirement, OwnedMedia, PartNumber, has_limits
from fabricdesign.compiler.cabling.candidates import CostAndPower, MediaCandidates, option_total
from fabricdesign.records import dataclass


@dataclass(frozen=True, kw_only=True)
class MediaSolution:
    """One choice of media, as counts."""

    cage_sets_by_option: list[dict[int, int]]
    """For each class, how many of its cage sets take each option."""
    bought: list[list[int]]
    """For each requirement, how many are bought of each of its SKUs."""
    cents: int
    """What is spent. Pieces from stock cost nothing."""
    deciwatts: int
    """The power of what is chosen, without the settled links'."""
    part_numbers: int
    """The part numbers in use, the settled links' included."""


def part_numbers_in(
    bought: list[list[int]], requirements: Sequence[MediaRequirement], owned: OwnedMedia
) -> set[PartNumber]:
    """Find the part numbers of what is bought, and of the settled links."""
    part_numbers = set(owned.settled_part_numbers)
    for requirement, sku_counts in zip(requirements, bought, strict=True):
        for sku, count in zip(requirement, sku_counts, strict=True):
            if count and sku.stocked:
                part_numbers.add(sku.part_number)
    return part_numbers


def sole_optimum(candidates: MediaCandidates) -> MediaSolution | None:
    """Give each class its best option and each requirement its best SKU, if every other choice is worse.

    That holds where no limit and no stock joins the classes, and nothing ties for best. None leaves the choice to the
    solver, ties included, so that an intent keeps the parts that the solver has always given it.
    """
    allowed = candidates.allowed
    if has_limits(allowed.policy) or allowed.owned.stock:
        return None
    objective = allowed.policy.objective
    requirements = candidates.requirements

    cage_sets_by_option = []
    required: Counter[int] = Counter()
    for cage_set_class in candidates.classes:
        options = cage_set_class.requirements_by_option
        totals = {option: option_total(counts, requirements, objective) for option, counts in options.items()}
        best_option = _sole_best(totals, objective)
        if best_option is None:
            return None
        cage_sets = len(cage_set_class.cage_sets)
        cage_sets_by_option.append(dict.fromkeys(options, 0) | {best_option: cage_sets})
        for number, per_cage_set in options[best_option].items():
            required[number] += per_cage_set * cage_sets

    bought = [[0] * len(requirement) for requirement in requirements]
    cents = 0
    deciwatts = 0
    for number, count in required.items():
        skus = requirements[number]
        totals = {index: CostAndPower.of(sku.cents, sku.deciwatts, objective) for index, sku in enumerate(skus)}
        best_sku = _sole_best(totals, objective)
        if best_sku is None:
            return None
        bought[number][best_sku] = count
        cents += count * skus[best_sku].cents
        deciwatts += count * skus[best_sku].deciwatts

    return MediaSolution(
        cage_sets_by_option=cage_sets_by_option,
        bought=bought,
        cents=cents,
        deciwatts=deciwatts,
        part_numbers=len(part_numbers_in(bought, requirements, allowed.owned)),
    )


def _sole_best(totals: Mapping[int, CostAndPower], objective: str) -> int | None:
    """Find the key of the best total, unless two tie. As in the solver, only a tie in power is broken, by cost."""
    if not totals:
        return None
    least = min(totals.values())
    if objective == "power":
        best = [key for key, total in totals.items() if total == least]
    else:
        best = [key for key, total in totals.items() if total.objective == least.objective]
    return best[0] if len(best) == 1 else None
