"""What rules are given where there is cabling but no intent."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property

import numpy as np

from fabricdesign.checks.rule import FabricContext
from fabricdesign.errors import Key
from fabricdesign.existing.inference import Inferred
from fabricdesign.existing.inference.gaps import ServerGap, UplinkGap, server_gaps, uplink_gaps
from fabricdesign.model import Fabric, Ints
from fabricdesign.units import counted


class DiscoveredContext(FabricContext):
    def __init__(self, inferred: Inferred, fabric: Fabric) -> None:
        """`fabric` is the inferred one, less what `--fail` names."""
        super().__init__(fabric, "gpu")
        self.inferred = inferred

    @property
    def rail_sets(self) -> Ints:
        return np.tile(self.inferred.rails.group, len(self.inferred.servers.slots))

    def key(self, *gpu_key: str | int) -> Key:
        return ()

    def fix(self, in_intent: str, in_cabling: str) -> str:
        return in_cabling

    def capacity_text(self, least_gbps: int, most_gbps: int) -> str:
        if self.inferred.has_speeds:
            return super().capacity_text(least_gbps, most_gbps)
        return f"from {least_gbps:,} to {counted(most_gbps, 'link')}"

    @cached_property
    def unlike_ports(self) -> tuple[str, str] | None:
        """A leaf's port to a server and its uplink, where no speeds are known and just one is part of a split cage."""
        inferred = self.inferred
        down = [link.b for own in inferred.servers.slots.values() for link in own if link]
        leaves = {end.device for end in down}
        up = [link.a for link in inferred.uplinks if link.a.device in leaves]
        if inferred.has_speeds or not up:
            return None
        below, above = ({len(re.findall(r"\d+", end.port)) for end in ends} for ends in (down, up))
        return None if below & above or 0 in below | above else (down[0].port, up[0].port)

    def moves(self, rows: Ints) -> Iterator[tuple[str, str]]:
        """A server at a time, since each is a visit to a rack."""
        fabric, rails, by_server = self.fabric, self.inferred.rails, defaultdict(list)
        for row in rows.tolist():
            by_server[fabric.link(row).a_device].append(row)
        for server, own in by_server.items():
            links = [fabric.link(row) for row in own]
            homes = [rails.homes[server][fabric.links.endpoint[row] % len(rails.rail)] for row in own]
            if len(links) == 2 and homes == [links[1].b_device, links[0].b_device]:
                fix = f"swap the cables in {links[0].a_port} and {links[1].a_port} of {server}"
            else:
                goals = (
                    home if home not in ("", link.b_device) else "a leaf of its rail"
                    for link, home in zip(links, homes, strict=True)
                )
                fix = "move " + ", ".join(f"{link.a_port} to {goal}" for link, goal in zip(links, goals, strict=True))
            yield ", ".join(map(str, links)), fix

    @cached_property
    def uplink_gaps(self) -> list[UplinkGap]:
        return uplink_gaps(self.inferred)

    @cached_property
    def server_gaps(self) -> list[ServerGap]:
        return server_gaps(self.inferred)

    @cached_property
    def not_collected(self) -> list[str]:
        return [switch.name for switch in self.fabric.switches if switch.name not in self.inferred.survey.collected]

    @cached_property
    def has_blind_spots(self) -> bool:
        """Whether some link that seems absent may only be unseen."""
        return not (all(gap.sure for gap in self.uplink_gaps) and all(gap.sure for gap in self.server_gaps))
