"""Judges a floor by the best media that its links can have."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple

from fabricdesign.compiler.cabling.allowed_parts import has_limits
from fabricdesign.compiler.cabling.candidates import CandidateFinder, CostAndPower, total_without_limits
from fabricdesign.compiler.topology import WiredNetwork
from fabricdesign.errors import IntentError
from fabricdesign.model import Floor


class FloorScore(NamedTuple):
    """How good the best media on a floor are. Less is better, field by field."""

    uncabled_cage_sets: int
    breaks_limits: bool
    total: CostAndPower


def floor_score(finder: CandidateFinder, floor: Floor, networks: Sequence[WiredNetwork]) -> FloorScore:
    allowed = finder.allowed
    candidates = finder.candidates(floor, networks)
    objective = allowed.policy.objective
    is_limited = has_limits(allowed.policy)
    uncabled = sum(len(each.cage_sets) for each in candidates.classes if not each.can_be_cabled)
    if is_limited and not uncabled:
        from fabricdesign.compiler.cabling.media_choice import solve_media

        # A move that brings copper within reach also brings a part number, which a limit may not have room for.
        with suppress(IntentError):
            solution, _ = solve_media(candidates)
            total = CostAndPower.of(solution.cents, solution.deciwatts, objective)
            return FloorScore(uncabled_cage_sets=0, breaks_limits=False, total=total)
    total = total_without_limits(candidates.classes, candidates.requirements, objective)
    return FloorScore(uncabled_cage_sets=uncabled, breaks_limits=is_limited, total=total)
