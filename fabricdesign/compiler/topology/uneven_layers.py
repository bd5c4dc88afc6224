"""Shares out uplinks among as few upper switches as their ports allow, and says who is linked to whom.

Counts are worked out in steps. A step is the links that go to one neighbor together: a whole cage, or a part of one.

Steps are whole cages where that costs no switch. The surplus rotates so that spines fill alike, and the leaves of one
rail get nearly the same spines, which favors collectives over the bisection.
"""

from __future__ import annotations

from bisect import bisect_right

import numpy as np

from fabricdesign.model import Ints
from fabricdesign.model.uneven_shape import UnevenLayer
from fabricdesign.records import dataclass
from fabricdesign.units import ceil_div


@dataclass(frozen=True, kw_only=True)
class LayerDemand:
    """What the members of a layer's lower side need, and what an upper switch offers."""

    full_members: int
    uplinks: int
    short_members: int
    short_uplinks: int
    upper_ports: int
    shared_switches: int
    """Any two members must have this many upper switches in common."""
    stated_switches: int | None = None
    switch_step: int = 1
    """The upper switches come in multiples of this."""
    full_reach_all: bool = False
    """Whether every full member must have a link to every upper switch."""
    short_reach_all: bool = False


def smallest_layer(demand: LayerDemand, links_per_step: int) -> UnevenLayer | None:
    """Find the layer with the fewest upper switches for steps of this size, or None if there is none."""
    steps = ceil_div(demand.uplinks, links_per_step)
    all_links = demand.full_members * demand.uplinks + demand.short_members * demand.short_uplinks
    fewest = max(demand.shared_switches, ceil_div(all_links, demand.upper_ports))
    # Up to 4/3, two members match at least two thirds of their uplinks, and smaller steps would match no more of
    # those that miss a switch.
    most = steps if demand.full_reach_all else min(4 * steps // 3, 2 * steps - demand.shared_switches)
    for switches in range(fewest, most + 1):
        spoils_an_even_stripe = demand.uplinks % switches == 0 and steps % switches != 0
        if demand.stated_switches not in (None, switches) or switches % demand.switch_step or spoils_an_even_stripe:
            continue
        layer = _layer(demand, links_per_step, switches)
        if min(layer.downlinks) > 0 and max(layer.downlinks) <= demand.upper_ports:
            return layer
    return None


def _layer(demand: LayerDemand, links_per_step: int, switches: int) -> UnevenLayer:
    """Place the short members' links, and then level the upper switches with the full members' surplus."""
    steps = ceil_div(demand.uplinks, links_per_step)
    short_steps = _short_steps(demand, links_per_step, switches)
    if short_steps < switches:
        # They reach only some switches, so they take the same ones, and can reach each other at their full rate.
        short_loads = [demand.short_members] * short_steps + [0] * (switches - short_steps)
    else:
        short_loads = _leveled([0] * switches, demand.short_members, short_steps)
    loads = _leveled(short_loads, demand.full_members, steps)
    return UnevenLayer(
        full_members=demand.full_members,
        uplinks=steps * links_per_step,
        short_members=demand.short_members,
        short_uplinks=short_steps * links_per_step,
        links_per_step=links_per_step,
        downlinks=tuple(load * links_per_step for load in loads),
        short_downlinks=tuple(load * links_per_step for load in short_loads),
    )


def _short_steps(demand: LayerDemand, links_per_step: int, switches: int) -> int:
    """Count a short member's steps: what it asks for, or more if it could otherwise miss a full member."""
    if not demand.short_members:
        return 0
    asked = ceil_div(demand.short_uplinks, links_per_step)
    if demand.short_reach_all:
        return max(asked, switches)
    missed_by_a_full_member = max(0, switches - ceil_div(demand.uplinks, links_per_step))
    return max(asked, missed_by_a_full_member + demand.shared_switches)


def _leveled(loads: list[int], members: int, steps: int) -> list[int]:
    """Add the members' steps to the switches' loads: equally many to each, and the surplus to the emptiest.

    A switch takes at most one surplus step from each member, so that a member's counts differ by at most one step.
    """
    steps_to_each, surplus_steps = divmod(steps, len(loads))
    surplus = members * surplus_steps

    def filled_to(level: int) -> list[int]:
        return [min(members, max(0, level - load)) for load in loads]

    levels = range(max(loads) + members + 1)
    level = bisect_right(levels, surplus, key=lambda level: sum(filled_to(level))) - 1
    added = filled_to(level)
    has_room = [switch for switch, more in enumerate(filled_to(level + 1)) if more > added[switch]]
    for switch in has_room[: surplus - sum(added)]:
        added[switch] += 1
    return [load + members * steps_to_each + more for load, more in zip(loads, added, strict=True)]


def link_counts(layer: UnevenLayer) -> Ints:
    """Count the links between each member, as a row, and each upper switch, as a column."""
    short_loads = np.array(layer.short_downlinks) // layer.links_per_step
    full_loads = np.array(layer.downlinks) // layer.links_per_step - short_loads
    steps = [_dealt(full_loads, layer.full_members)]
    if layer.short_members:
        steps.append(_dealt(short_loads, layer.short_members))
    return np.concatenate(steps) * layer.links_per_step


def _dealt(loads: Ints, members: int) -> Ints:
    """Deal the switches' steps to the members in rotation, each switch going on where the one before it stopped."""
    member = np.arange(members)[:, np.newaxis]
    dealt_so_far = (np.cumsum(loads) - member + members - 1) // members
    return np.asarray(np.diff(dealt_so_far, prepend=0))
