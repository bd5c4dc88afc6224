"""Turns links that are not as planned into plugs to move.

Each port has at most one planned link and one observed link, so the two kinds alternate along chains. A closed chain
is a swap or a rotation; an open one starts or ends at a port that is empty, or that should be.
"""

from __future__ import annotations

from collections.abc import Hashable, Iterator, Mapping, Sequence
from typing import NamedTuple

from fabricdesign.audit.cabling.observed_links import ResolvedLink
from fabricdesign.audit.cabling.planned_links import CablingPlan, PlannedInterface, PlannedLink
from fabricdesign.audit.cabling.result import RewiringKind
from fabricdesign.records import dataclass

_LinkByEnd = Mapping[PlannedInterface, ResolvedLink]


@dataclass(frozen=True, kw_only=True)
class PlugMove:
    """The move of one end of an observed link that makes it a planned link."""

    fixed_end: PlannedInterface
    from_port: PlannedInterface
    to_port: PlannedInterface
    observed: ResolvedLink
    planned: PlannedLink

    def changes_rack(self, plan: CablingPlan) -> bool:
        return plan.rack(self.from_port.device) != plan.rack(self.to_port.device)

    def plug_key(self, plan: CablingPlan) -> Hashable:
        """Return a value that is equal for the links that move together, since one plug carries them."""
        from_cage = (self.from_port.device, plan.cage(self.from_port))
        to_cage = (self.to_port.device, plan.cage(self.to_port))
        if from_cage == to_cage:
            # Within one cage it is a single port's connector that moves.
            return self.planned.label, self.from_port, self.to_port
        return self.planned.label, from_cage, to_cage


class Rewiring(NamedTuple):
    """Moves that belong together."""

    kind: RewiringKind
    moves: tuple[PlugMove, ...]
    """In an open chain, each move frees the port for the next."""


def rewirings(plan: CablingPlan, miscabled: Sequence[ResolvedLink]) -> list[Rewiring]:
    """Find the moves that make planned links of as many of these as possible. No two of them may share a port."""
    link_at = {end: link for link in miscabled for end in link.ends}
    found = []
    for chain in _chains(plan, link_at):
        forward = _moves_along(plan, link_at, chain)
        backward = _moves_along(plan, link_at, chain[::-1])
        moves = min(forward, backward, key=lambda moves: _preference(plan, moves))
        if not moves:
            continue
        is_closed = plan.peer(chain[0]) == chain[-1]
        if not is_closed:
            kind = RewiringKind.MOVE
        elif len(moves) == 2:
            kind = RewiringKind.SWAP
        else:
            kind = RewiringKind.ROTATE
        found.append(Rewiring(kind, moves))
    return _merged_by_plug(plan, found)


def _chains(plan: CablingPlan, link_at: _LinkByEnd) -> Iterator[list[PlannedInterface]]:
    """Yield each chain as the ends of its observed links, two by two. Between two of those links lies a planned one."""
    visited: set[PlannedInterface] = set()

    def walk(end: PlannedInterface | None) -> list[PlannedInterface]:
        chain = []
        while end and end in link_at and end not in visited:
            link = link_at[end]
            far_end = link.b if link.a == end else link.a
            chain += [end, far_end]
            visited.update((end, far_end))
            end = plan.peer(far_end)
        return chain

    for start in link_at:
        if onward := walk(start):
            behind = walk(plan.peer(start))
            yield [*reversed(behind), *onward]


def _moves_along(plan: CablingPlan, link_at: _LinkByEnd, chain: list[PlannedInterface]) -> tuple[PlugMove, ...]:
    """Keep the first end of each link of a chain in place, and move the second to where the design wants it."""
    moves = []
    for fixed_end, from_port in zip(chain[::2], chain[1::2], strict=True):
        if to_port := plan.peer(fixed_end):
            move = PlugMove(
                fixed_end=fixed_end,
                from_port=from_port,
                to_port=to_port,
                observed=link_at[fixed_end],
                planned=plan.link_at[fixed_end],
            )
            moves.append(move)
    return tuple(moves)


def _preference(plan: CablingPlan, moves: Sequence[PlugMove]) -> tuple[int, ...]:
    """Rank one of the two ways to fix a chain, lowest first. The likelier slip is between ports that are close."""
    links_fixed = len(moves)
    labels_that_agree = sum(move.observed.label == move.planned.label for move in moves)
    device_changes = sum(move.from_port.device != move.to_port.device for move in moves)
    rack_changes = sum(move.changes_rack(plan) for move in moves)
    lower_ends_moved = sum(move.fixed_end != move.planned.a for move in moves)
    return -links_fixed, -labels_that_agree, device_changes, rack_changes, lower_ends_moved


def _merged_by_plug(plan: CablingPlan, found: Sequence[Rewiring]) -> list[Rewiring]:
    """Merge the rewirings that move the same plugs. Swapping a plug once for each of its links would undo the swap."""
    moves_by_plugs: dict[tuple[RewiringKind, frozenset[Hashable]], list[PlugMove]] = {}
    for rewiring in found:
        plugs = frozenset(move.plug_key(plan) for move in rewiring.moves)
        moves_by_plugs.setdefault((rewiring.kind, plugs), []).extend(rewiring.moves)
    return [Rewiring(kind, tuple(moves)) for (kind, _), moves in moves_by_plugs.items()]
