"""What rules are given where there is discovered cabling, but no intent."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import NamedTuple

import numpy as np

from fabricdesign.checks.context import FabricContext, LinkMove
from fabricdesign.checks.subject import Subject
from fabricdesign.enums import NetworkName
from fabricdesign.errors import Key
from fabricdesign.existing.inference import InferredFabric
from fabricdesign.existing.inference.doubts import RoleDoubt, role_doubts
from fabricdesign.existing.inference.gaps import ServerGap, UplinkGap, server_gaps, uplink_gaps
from fabricdesign.existing.inference.unseen import UnseenServers, cut_off_switches, unseen_servers
from fabricdesign.model import Fabric, Ints, Link
from fabricdesign.model.discovered import Interface
from fabricdesign.units import counted


class LeafPortNames(NamedTuple):
    """An example of each of the two kinds of port on the leaves."""

    to_server: str
    uplink: str


class DiscoveredContext(FabricContext):
    """A GPU network that was inferred from its cabling. `fabric` is the inferred one, less what `--fail` names."""

    def __init__(self, inferred: InferredFabric, fabric: Fabric) -> None:
        super().__init__(fabric, NetworkName.GPU)
        self.inferred = inferred

    @property
    def rail_sets(self) -> Ints:
        if not self.inferred.has_servers:
            return self.fabric.endpoints.rail
        return np.tile(self.inferred.rails.group, len(self.inferred.servers.slots))

    def key(self, *gpu_key: str | int) -> Key:
        return ()

    def fix(self, in_intent: str, in_cabling: str) -> str:
        return in_cabling

    def capacity_text(self, least_gbps: int, most_gbps: int) -> str:
        if self.inferred.has_speeds:
            return super().capacity_text(least_gbps, most_gbps)
        # Without speeds, each link counts as 1 Gb/s.
        return f"from {least_gbps:,} to {counted(most_gbps, 'link')}"

    def moves(self, rows: Ints) -> Iterator[LinkMove]:
        """Say how to move these server links a server at a time, since each server is a visit to a rack."""
        fabric = self.fabric
        rails = self.inferred.rails
        rows_by_server: dict[str, list[int]] = {}
        for row in rows.tolist():
            rows_by_server.setdefault(fabric.names[fabric.links.a[row]], []).append(row)
        for server, server_rows in rows_by_server.items():
            links = [fabric.link(row) for row in server_rows]
            slots = fabric.links.endpoint[server_rows] % len(rails.rail)
            expected_leaves = [rails.intended_leaves[server][slot] for slot in slots]
            subject = Subject(", ".join(map(str, links)), links=links)
            yield LinkMove(subject, _recabling_fix(links, expected_leaves))

    @cached_property
    def unlike_ports(self) -> LeafPortNames | None:
        """Two port names that hint at unequal speeds where none are given: just one of them is part of a breakout."""
        inferred = self.inferred
        if inferred.has_speeds:
            return None
        server_ports = [link.b for links in inferred.servers.slots.values() for link in links if link]
        leaves = {port.device for port in server_ports}
        uplink_ports = [link.a for link in inferred.uplinks if link.a.device in leaves]
        if not uplink_ports:
            return None
        server_depths = _name_depths(server_ports)
        uplink_depths = _name_depths(uplink_ports)
        some_name_has_no_number = 0 in server_depths | uplink_depths
        if some_name_has_no_number or server_depths & uplink_depths:
            return None
        return LeafPortNames(to_server=server_ports[0].port, uplink=uplink_ports[0].port)

    @cached_property
    def uplink_gaps(self) -> list[UplinkGap]:
        return uplink_gaps(self.inferred)

    @cached_property
    def server_gaps(self) -> list[ServerGap]:
        return server_gaps(self.inferred)

    @cached_property
    def role_doubts(self) -> list[RoleDoubt]:
        return list(role_doubts(self.inferred))

    @cached_property
    def unseen_servers(self) -> list[UnseenServers]:
        return list(unseen_servers(self.inferred, self.server_gaps))

    @cached_property
    def cut_off_switches(self) -> list[str]:
        return cut_off_switches(self.inferred)

    @cached_property
    def not_collected(self) -> list[str]:
        """The switches that are known only as the neighbors of others."""
        return [switch.name for switch in self.fabric.switches if switch.name not in self.inferred.topology.collected]

    @cached_property
    def guessed_devices(self) -> set[str]:
        """The devices that were put together from nameless neighbors, or that may own a nameless link."""
        inferred = self.inferred
        guessed = set(inferred.nameless.joined.values())
        if inferred.loose_links:
            guessed.update(gap.server for gap in self.server_gaps)
        return guessed

    @cached_property
    def has_blind_spots(self) -> bool:
        """Whether some link that seems absent may only have gone unobserved."""
        return any(not gap.sure for gap in self.uplink_gaps) or any(not gap.sure for gap in self.server_gaps)


def _name_depths(interfaces: Iterable[Interface]) -> set[int]:
    """Count the numbers in these ports' names. A breakout adds one, as `swp1s0` does to `swp1`."""
    return {len(re.findall(r"\d+", interface.port)) for interface in interfaces}


def _recabling_fix(links: list[Link], expected_leaves: list[str]) -> str:
    """Say where one server's misplaced links belong. An expected leaf is empty where it is not known."""
    if len(links) == 2:
        first, second = links
        if expected_leaves == [second.b_device, first.b_device]:
            return f"swap the cables in {first.a_port} and {second.a_port} of {first.a_device}"
    moves = []
    for link, leaf in zip(links, expected_leaves, strict=True):
        if leaf and leaf != link.b_device:
            moves.append(f"{link.a_port} to {leaf}")
        else:
            moves.append(f"{link.a_port} to a leaf of its rail")
    return f"move {', '.join(moves)}"
