"""Finds the routers and firewalls that hang off a fabric, which by their distance alone would be spines or cores."""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Mapping

from fabricdesign.existing.inference.graph import Neighbors, commonest
from fabricdesign.existing.inference.name_hints import named_unlike_most, role_in_name, switch_series
from fabricdesign.existing.inference.tiers import Tiers
from fabricdesign.model import CORE, LEAF, SPINE

_ROLES_OF_UPPER_TIERS = ("spine", "core")


class FabricEdge:
    """Tells what stands at the edge of a fabric, given the tiers that distance gives."""

    def __init__(self, neighbors: Neighbors, tiers: Tiers, host_links: Counter[str], roles: Mapping[str, str]) -> None:
        self._neighbors = neighbors
        self._tier = tiers.tier
        self._pod = tiers.pod
        self._host_links = host_links
        self._roles = roles
        self._leaves_of = {switch: self._in_tier(switch, LEAF) for switch in neighbors}

    def border_leaves(self) -> set[str]:
        """Find the seeming cores that join no two pods, and are called leaves or borders."""
        return {
            switch
            for switch in self._neighbors
            if self._tier[switch] == CORE and self._role(switch) in ("leaf", "border") and not self._joins_pods(switch)
        }

    def outside_devices(self, placed: Collection[str]) -> set[str]:
        """Find the devices that are no part of the fabric, among those that the user has not `placed`."""
        return {switch for switch in self._neighbors if switch not in placed and self._is_outside(switch)}

    def _role(self, switch: str) -> str:
        role = self._roles.get(switch, "switch")
        return role_in_name(switch) if role == "switch" else role

    def _in_tier(self, switch: str, tier: int) -> list[str]:
        return [neighbor for neighbor in self._neighbors[switch] if self._tier[neighbor] == tier]

    def _joins_pods(self, switch: str) -> bool:
        return len({self._pod[spine] for spine in self._in_tier(switch, SPINE)}) > 1

    def _is_outside(self, switch: str) -> bool:
        role = self._role(switch)
        if role in _ROLES_OF_UPPER_TIERS:
            return False
        if hosts := self._host_links[switch]:
            return role == "outside" and any(2 * hosts < self._host_links[other] for other in self._neighbors[switch])
        if self._tier[switch] != SPINE:
            if role != "outside":
                return self._is_behind_leaves(switch) or self._is_unlike_the_leaves(switch)
            # It may have passed for a leaf with no hosts.
            return bool(self._neighbors[switch]) and not self._joins_pods(switch)

        leaves = self._leaves_of[switch]
        beside = self._in_tier(min(leaves), SPINE) if leaves else []
        spines = {spine for spine in beside if spine != switch and self._role(spine) != "outside"}
        if not spines:
            # With no other spine it is one, unless a file says otherwise or the leaves are linked without it.
            are_leaves_linked = any(
                self._role(peer) != "outside" for leaf in leaves for peer in self._in_tier(leaf, LEAF)
            )
            return role == "outside" and (self._roles.get(switch) == "outside" or are_leaves_linked)
        if role == "outside":
            return all(self._neighbors[switch] != self._neighbors[spine] for spine in spines)

        # A spine that has lost most of its links reaches few leaves too, so it takes a second sign.
        widest = max(sorted(spines), key=lambda spine: len(self._leaves_of[spine]))
        pod_leaves = self._leaves_of[widest]
        if self._is_unlike_the_spines(switch, widest, spines):
            return True
        if 2 * len(leaves) > len(pod_leaves) or not set(pod_leaves).issuperset(leaves):
            return False
        most_hosts = max(self._host_links[leaf] for leaf in pod_leaves)
        is_on_border_leaves = all(
            2 * self._host_links[leaf] < most_hosts or role_in_name(leaf) == "border" for leaf in leaves
        )
        is_called_otherwise = role in ("leaf", "border") and self._role(widest) == "spine"
        return is_on_border_leaves or is_called_otherwise

    def _is_behind_leaves(self, switch: str) -> bool:
        """Tell whether a device seems to be in a fourth tier only because it hangs off leaves that have no hosts."""
        if self._tier[switch] <= CORE or self._role(switch) == "leaf":
            return False
        return len(self._leaves_of[switch]) == len(self._neighbors[switch])

    def _is_unlike_the_leaves(self, switch: str) -> bool:
        """Tell whether a seeming leaf with no hosts is both named and cabled unlike the others on its spines."""
        spines = self._in_tier(switch, SPINE)
        if self._tier[switch] != LEAF or not spines or self._role(switch) in ("leaf", "border"):
            return False
        leaves = self._leaves_of[min(spines)]
        odd = named_unlike_most(leaves, switch_series)
        if switch not in odd:
            return False
        usual_links = commonest(self._neighbors[leaf].total() for leaf in leaves if leaf not in odd)
        leads_elsewhere = any(self._tier[other] > SPINE for other in self._neighbors[switch])
        return leads_elsewhere or 2 * self._neighbors[switch].total() <= usual_links

    def _is_unlike_the_spines(self, switch: str, widest: str, spines: Collection[str]) -> bool:
        """Tell whether a seeming spine has at most half the links of the spines, and is not of their series."""
        series = switch_series(widest)
        if not switch_series(switch) or switch_series(switch) == series:
            return False
        is_a_series = self._role(widest) == "spine" or sum(switch_series(spine) == series for spine in spines) > 1
        return is_a_series and 2 * self._neighbors[switch].total() <= self._neighbors[widest].total()
