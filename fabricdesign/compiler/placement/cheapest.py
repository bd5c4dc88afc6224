"""The `cheapest` placement: moves switches to the rack slots where their links cost least, whatever a rack then holds.

Tier by tier, with the others held still, min-cost flow assigns switches to slots. Each step is optimal for its link
prices; the whole is not, and those prices ignore that links share cages. So the result is kept only if the real
choice of media is better for it.

The place of an emptied rack stays free, so rack names may skip a number. Since this is a local search, `resilient`
sometimes costs less.
"""

from __future__ import annotations

from collections.abc import Collection, Sequence
from dataclasses import replace
from typing import NamedTuple

from fabricdesign.compiler.cabling.allowed_parts import has_limits, objective_scale
from fabricdesign.compiler.cabling.candidates import CandidateFinder
from fabricdesign.compiler.floor import rack_pins
from fabricdesign.compiler.placement.score import floor_score
from fabricdesign.compiler.placement.slots import FreeSlots
from fabricdesign.compiler.placement.switch_moves import SwitchMover
from fabricdesign.compiler.topology import WiredNetwork
from fabricdesign.intent import Spec
from fabricdesign.model import Design, Floor

_ROUNDS = 4


class SwitchPlacement(NamedTuple):
    """The better of the floor as it was laid out and the floor with its switches moved."""

    floor: Floor
    saving: float = 0
    """What the moves save in watts or money, whichever is the objective. It is 0 where no saving can be claimed."""


def place_switches(
    spec: Spec, floor: Floor, networks: Sequence[WiredNetwork], finder: CandidateFinder, baseline: Design | None = None
) -> SwitchPlacement:
    """Move the switches that neither stand nor are pinned, and keep the moves if they give a better choice of media."""
    fixed = set(rack_pins(spec))
    if baseline:
        fixed.update(name.lower() for name in baseline.floor.places)
    movable = [each for each in networks if any(switch.name.lower() not in fixed for switch in each.fabric.switches)]
    if not movable:
        return SwitchPlacement(floor)
    allowed = finder.allowed
    moved = _with_switches_moved(spec, finder, floor, movable, fixed)
    if moved.places == floor.places:
        return SwitchPlacement(floor)
    before = floor_score(finder, floor, networks)
    after = floor_score(finder, moved, networks)
    if after >= before:
        return SwitchPlacement(floor)
    could_be_built_before = not before.uncabled_cage_sets and not before.breaks_limits
    # The management network is not there yet, and will take its share of any limit.
    totals_will_change = spec.management is not None and has_limits(allowed.policy)
    # Both floors were priced as if all media were new, but a baseline's are kept or reused.
    if not could_be_built_before or totals_will_change or baseline:
        return SwitchPlacement(moved)
    saving = (before.total.objective - after.total.objective) / objective_scale(allowed.policy)
    return SwitchPlacement(moved, saving)


def _with_switches_moved(
    spec: Spec, finder: CandidateFinder, floor: Floor, networks: Sequence[WiredNetwork], fixed: Collection[str]
) -> Floor:
    """Move each tier of each network in turn, for a few rounds or until a whole round moves nothing."""
    movers = [SwitchMover(spec, finder, floor, network, fixed) for network in networks]
    one_round = [(mover, tier) for mover in movers for tier in mover.tiers]
    free_slots = FreeSlots(spec, floor)
    places = dict(floor.places)
    steps_without_a_move = 0
    for mover, tier in one_round * _ROUNDS:
        moves = mover.best_moves(tier, places, free_slots)
        if moves:
            steps_without_a_move = 0
            places |= {move.switch: (move.target.rack, move.target.lowest_unit) for move in moves}
            free_slots.exchange(left=[move.origin for move in moves], taken=[move.target for move in moves])
        else:
            steps_without_a_move += 1
            if steps_without_a_move == len(one_round):
                break
    return replace(floor, racks=tuple(free_slots.racks), places=places)
