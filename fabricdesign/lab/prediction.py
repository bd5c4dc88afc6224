"""What the path analysis predicts of the booted switches, some of whose links may be down."""

from __future__ import annotations

from functools import cached_property
from itertools import permutations

from fabricdesign.analysis import paths_between
from fabricdesign.model import Fabric
from fabricdesign.records import dataclass


@dataclass(frozen=True)
class Prediction:
    """The routes that should exist at one stage of the lab."""

    stage: str
    fabric: Fabric
    """The slice, without the links that are down at this stage."""

    @cached_property
    def next_hops(self) -> dict[tuple[str, str], dict[str, int]]:
        """For each source and destination switch, the source's ports that lead there, with their numbers of paths."""
        switches = [switch.name for switch in self.fabric.switches]
        return {pair: self._paths_by_port(*pair) for pair in permutations(switches, 2)}

    def connects(self, switch: str, other: str) -> bool:
        """Tell whether two switches reach each other in both directions."""
        if switch == other:
            return True
        return bool(self.next_hops[switch, other] and self.next_hops[other, switch])

    def _paths_by_port(self, source: str, destination: str) -> dict[str, int]:
        paths_by_port = {}
        for plane in paths_between(self.fabric, source, destination).planes:
            for hop in plane.next_hops:
                link = self.fabric.link(hop.row)
                port = link.a_port if hop.upward else link.b_port
                paths_by_port[port] = hop.paths
        return paths_by_port
