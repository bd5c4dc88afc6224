"""Words what steering changed; or, where nothing meets the requirement, what binds and which intents do work."""

from __future__ import annotations

import math
from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from fabricdesign.analysis.failures import failure_kind_text
from fabricdesign.compiler.steering.choice import can_meet, cheapest_margins
from fabricdesign.compiler.steering.racks import what_fixes_server_racks
from fabricdesign.compiler.steering.shapes import fewest_leaf_downlinks, sufficient_shapes
from fabricdesign.compiler.steering.trials import Goal, Trials, Weakness
from fabricdesign.compiler.topology.sizing import without_constraints
from fabricdesign.enums import Placement
from fabricdesign.errors import Edit, Edits
from fabricdesign.intent import Spec
from fabricdesign.intent.schema.requirements import Bandwidth
from fabricdesign.intent.steering import Margins, Steering
from fabricdesign.model import Design, Sizing
from fabricdesign.units import counted

_REQUIREMENT_KEY = ("requirements", "min_after_failure")


class _Fix(NamedTuple):
    text: str
    edits: Edits


def choose_steering(spec: Spec, baseline: Design | None) -> Steering:
    """Find the margins that meet the spec's requirement, or else the reason why none do."""
    trials = Trials(spec, baseline)
    if trials.sizing(trials.start) is None:
        return Steering(margins=trials.start)  # The stages will say why no fabric fits.
    goal = Goal.of(spec)
    margins = cheapest_margins(trials, goal)
    if margins is None:
        return _explain_shortfall(trials, goal)
    if margins == trials.start:
        return Steering(margins=margins)
    # The unsteered design has no cost where the intent names a switch that only steering adds.
    before = trials.cost(trials.start)
    after = trials.cost(margins)
    added_cost = None if before is None or after is None else round(after - before, 2)
    return Steering(margins=margins, changes=tuple(_describe_changes(trials, margins)), added_cost=added_cost)


def _describe_changes(trials: Trials, margins: Margins) -> Iterator[str]:
    """Say what the design has under these margins that it would not have had."""
    before = trials.sizing(trials.start)
    after = trials.sizing(margins)
    assert before
    assert after
    if after.switches_by_tier != before.switches_by_tier:
        yield f"{after.switches_text()} in place of {before.switches_text()}"
    for role, old, new in zip(("leaf", "spine"), before.ports_used()[:-1], after.ports_used(), strict=False):
        if new != old and (role == "leaf" or new.uplinks != old.uplinks):
            yield (
                f"{new.downlinks} links down and {new.uplinks} up on a {role} "
                f"in place of {old.downlinks} and {old.uplinks}"
            )
    if margins.servers_per_rack and margins.servers_per_rack != trials.start.servers_per_rack:
        fitting = trials.start.servers_per_rack or max(trials.spec.site.servers_per_rack_by_model.values())
        yield f"{counted(margins.servers_per_rack, 'server')} in a rack in place of {fitting}"
    if margins.rack_loss_gbps != trials.start.rack_loss_gbps:
        text = "its switches spread out"
        old_floor = trials.racked(trials.start)
        new_floor = trials.racked(margins)
        if old_floor and new_floor and len(old_floor.racks) != len(new_floor.racks):
            text += f", with {len(new_floor.racks):,} racks in all in place of {len(old_floor.racks):,}"
        yield text


def _explain_shortfall(trials: Trials, goal: Goal) -> Steering:
    """Leave the design unsteered, since a margin that falls short is not worth buying, and say what would work."""
    unsteered = trials.weakness(trials.start, goal)
    if unsteered is None:
        return Steering(margins=trials.start)  # The stages will say why it can't be racked.
    is_racks_alone = goal.counts_racks and next(sufficient_shapes(trials, goal), None) is not None
    obstacle = _rack_obstacle(trials, goal) if is_racks_alone else _wiring_obstacle(trials, goal)
    fixes = [*_lower_requirements(trials, goal, unsteered), *_keys_to_drop(trials, goal)]
    other_categories = tuple(category for category in goal.categories if category != "rack")
    if is_racks_alone and other_categories and can_meet(trials, replace(goal, categories=other_categories)):
        edit = Edit(("requirements", "failures"), ", ".join(other_categories))
        fixes.append(_Fix("leave rack out of requirements.failures", (edit,)))
    return Steering(
        margins=trials.start,
        obstacle=obstacle,
        fixes=tuple(fix.text for fix in fixes),
        remedies=tuple(fix.edits for fix in fixes),
    )


def _lower_requirements(trials: Trials, goal: Goal, unsteered: Weakness) -> Iterator[_Fix]:
    """Search the whole percents for the highest requirement that steering meets, and give the one that needs none."""

    def bandwidth(percent: float) -> Bandwidth:
        if goal.required.unit == "%":
            return Bandwidth(percent, "%")
        return Bandwidth(math.floor(percent * unsteered.full_gbps / 100), "G")

    standing_percent = math.floor(1000 * unsteered.left_gbps / unsteered.full_gbps) / 10
    works = math.floor(standing_percent)
    fails = min(100, math.ceil(100 * goal.required.gbps(unsteered.full_gbps) / unsteered.full_gbps))
    while fails - works > 1:
        middle = (works + fails) // 2
        if can_meet(trials, replace(goal, required=bandwidth(middle))):
            works = middle
        else:
            fails = middle
    if works > standing_percent and (best := cheapest_margins(trials, replace(goal, required=bandwidth(works)))):
        main_change = next(_describe_changes(trials, best), "other links")
        edit = Edit(_REQUIREMENT_KEY, str(bandwidth(works)))
        yield _Fix(f"set it to {edit.value}, for which the design gets {main_change}", (edit,))
    standing = replace(goal, required=bandwidth(standing_percent))
    if standing_percent and cheapest_margins(trials, standing) == trials.start:
        edit = Edit(_REQUIREMENT_KEY, str(standing.required))
        yield _Fix(f"set it to {edit.value}, which this design meets", (edit,))


def _keys_to_drop(trials: Trials, goal: Goal) -> Iterator[_Fix]:
    """Try the requirement without each kind of key that ties steering's hands."""
    for fix, spec in _freer_specs(trials.spec):
        freer = Trials(spec, trials.baseline)
        if freer.sizing(freer.start) and can_meet(freer, goal):
            yield fix


def _freer_specs(spec: Spec) -> Iterator[tuple[_Fix, Spec]]:
    site = spec.intent.site
    layout = spec.fabric.layout
    if spec.placement == Placement.CHEAPEST:
        resilient = site.model_copy(update={"placement": Placement.RESILIENT})
        edit = Edit(("site", "placement"), Placement.RESILIENT.value)
        yield _Fix(str(edit), (edit,)), replace(spec, intent=spec.intent.model_copy(update={"site": resilient}))
    if layout.keys and not layout.spines_keep_uplinks and not spec.baseline:
        keys = " and ".join(f"topology.{key}" for key in layout.keys.values())
        removals = tuple(Edit(("topology", key), None) for key in layout.keys.values())
        yield _Fix(f"leave out {keys}", removals), replace(spec, fabric=without_constraints(spec.fabric, layout.keys))


def _rack_obstacle(trials: Trials, goal: Goal) -> str:
    """Say why no layout does, although some wiring would."""
    spec = trials.spec
    if spec.placement == Placement.CHEAPEST and trials.baseline:
        return "what stands in the baseline keeps its rack, and site.placement: cheapest spreads no new switch"
    if spec.placement == Placement.CHEAPEST:
        return "site.placement: cheapest keeps switches from being spread"
    fabric = spec.fabric
    rack_gbps = spec.site.servers_per_rack * fabric.rails * fabric.planes * fabric.host.mode.gbps
    allowed_gbps = trials.allowed_loss_gbps(next(sufficient_shapes(trials, goal)), goal)
    if rack_gbps > allowed_gbps and (reason := what_fixes_server_racks(spec)):
        return f"the servers of one rack alone carry {rack_gbps:,} Gb/s, and {reason}"
    if rack_gbps / spec.site.servers_per_rack > allowed_gbps:
        return f"one server alone carries {rack_gbps // spec.site.servers_per_rack:,} Gb/s"
    if trials.baseline:
        return "what stands in the baseline keeps its rack"
    if spec.site.racks or any(exception.rack for exception in spec.devices.values()):
        return "the intent's racks and pins keep these devices together"
    return trials.refusal or "no layout that was tried spreads them enough"


def _wiring_obstacle(trials: Trials, goal: Goal) -> str:
    """Say why no wiring does, whatever the racks."""
    spec = trials.spec
    sizing = trials.sizing(trials.start)
    weakness = trials.wiring_weakness(trials.start, goal)
    assert sizing
    assert weakness
    allowed_gbps = weakness.full_gbps - goal.required.gbps(weakness.full_gbps)
    link_gbps = spec.fabric.leaf.down.gbps
    if allowed_gbps < link_gbps:
        return f"the servers' links carry {weakness.full_gbps:,.0f} Gb/s in all, and any failure among them takes some"
    if trials.baseline:
        return f"what stands in the baseline stays, and no switches added to it make up for a {_kind_text(weakness)}"
    if keys := list(spec.fabric.layout.keys.values()):
        return f"no shape with the stated {' and '.join(keys)} keeps enough"
    if "switch" in goal.wiring_categories and allowed_gbps < _emptiest_leaf_downlinks(sizing) * link_gbps:
        return (
            f"a leaf takes its servers' links with it, and could have {int(allowed_gbps // link_gbps)} at most; "
            f"steering keeps {_emptiest_leaf_downlinks(sizing)} or more on it"
        )
    tiers = max(2, sizing.shape.tiers)
    return trials.refusal or f"no shape of these switches in {tiers} tiers that was tried keeps enough"


def _emptiest_leaf_downlinks(sizing: Sizing) -> int:
    return max(fewest_leaf_downlinks(sizing), sizing.spec.layout.server_step)


def _kind_text(weakness: Weakness) -> str:
    return failure_kind_text(weakness.kind)
