"""Turns links that are not as planned into plugs to move.

Each port has at most one planned link and one seen link, so the two kinds alternate along chains. A closed chain is a
swap or a rotation; an open one starts or ends at a port that is empty, or that should be.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from fabricdesign.audit.cabling.observed_links import Seen
from fabricdesign.audit.cabling.planned_links import Plan, PlannedInterface, PlannedLink

SWAP, ROTATE, MOVE = "swap", "rotate", "move"


class Move(NamedTuple):
    fixed: PlannedInterface
    now: PlannedInterface
    to: PlannedInterface
    link: PlannedLink
    """What the move makes."""
    seen: Seen


class Fix(NamedTuple):
    kind: str
    moves: tuple[Move, ...]
    """In an open chain, each frees the port for the next."""


def _chains(plan: Plan, far: dict[PlannedInterface, PlannedInterface]) -> Iterator[list[PlannedInterface]]:
    """The ends of seen links, two by two; between two links lies a planned one."""
    visited: set[PlannedInterface] = set()

    def walk(start: PlannedInterface | None) -> list[PlannedInterface]:
        chain = []
        while start and start in far and start not in visited:
            chain += [start, far[start]]
            visited.update(chain[-2:])
            start = plan.peer(chain[-1])
        return chain

    for spot in far:
        if onward := walk(spot):
            yield [*reversed(walk(plan.peer(spot))), *onward]


def _effort(plan: Plan, moves: Sequence[Move]) -> tuple[int, ...]:
    """Either end of the cables could be moved. The likelier slip is the one between ports that are close."""
    return (
        -len(moves),
        -sum(move.seen.label == move.link.label for move in moves),
        sum(move.now.device != move.to.device for move in moves),
        sum(plan.rack(move.now.device) != plan.rack(move.to.device) for move in moves),
        sum(move.fixed != move.link.a for move in moves),
    )


def _merged(plan: Plan, fixes: Sequence[Fix]) -> list[Fix]:
    """One plug may carry several links. Swapping it once for each would undo the swap."""
    merged: dict[object, Fix] = {}
    for fix in fixes:
        key = fix.kind, frozenset(plug_move(plan, move) for move in fix.moves)
        merged[key] = Fix(fix.kind, (*merged[key].moves, *fix.moves)) if key in merged else fix
    return list(merged.values())


def plug_move(plan: Plan, move: Move) -> tuple[object, ...]:
    """Equal for links that move with one plug."""
    cages = [(spot.device, plan.cage(spot)) for spot in (move.now, move.to)]
    return move.link.label, *(cages if cages[0] != cages[1] else (move.now, move.to))


def rewire(plan: Plan, wrong: Sequence[Seen]) -> tuple[list[Fix], list[Seen]]:
    """The fixes, and the links that no move makes right. No two of `wrong` may share a port."""
    seen = {spot: link for link in wrong for spot in (link.a, link.b)}
    far = {spot: link.b if link.a == spot else link.a for spot, link in seen.items()}

    def moves(chain: list[PlannedInterface]) -> list[Move]:
        pairs = zip(chain[::2], chain[1::2], strict=True)
        return [Move(a, b, to, plan.at[a], seen[a]) for a, b in pairs if (to := plan.peer(a))]

    fixes, used = [], set()
    for chain in _chains(plan, far):
        if best := min(moves(chain), moves(chain[::-1]), key=lambda own: _effort(plan, own)):
            is_closed = plan.peer(chain[0]) == chain[-1]
            fixes.append(Fix(MOVE if not is_closed else SWAP if len(best) == 2 else ROTATE, tuple(best)))
            used |= {move.seen for move in best}
    return _merged(plan, fixes), [link for link in wrong if link not in used]
