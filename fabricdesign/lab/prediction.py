"""What the analysis says of a slice, some of whose links may have failed."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from itertools import permutations

from fabricdesign.analysis import paths_between
from fabricdesign.model import Fabric


@dataclass(frozen=True)
class Prediction:
    stage: str
    fabric: Fabric

    @cached_property
    def next_hops(self) -> dict[tuple[str, str], dict[str, int]]:
        """From each switch to each other: the ports that lead there, each with its number of paths."""
        fabric, found = self.fabric, {}
        for source, destination in permutations((switch.name for switch in fabric.switches), 2):
            hops = [hop for island in paths_between(fabric, source, destination).planes for hop in island.next_hops]
            found[source, destination] = {
                fabric.link(hop.row).a_port if hop.upward else fabric.link(hop.row).b_port: hop.paths for hop in hops
            }
        return found

    def joins(self, switch: str, other: str) -> bool:
        return switch == other or bool(self.next_hops[switch, other] and self.next_hops[other, switch])
