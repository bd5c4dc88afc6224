"""Says which links no media fit, and the smallest change to the intent that would work.

Each value that a fix names has been tried.
"""

from __future__ import annotations

import math
from bisect import bisect_left
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import combinations, product
from typing import NamedTuple

import numpy as np

from fabricdesign.catalog import fit
from fabricdesign.compiler.cabling.allowed_parts import AllowedParts, MediaRequirement
from fabricdesign.compiler.cabling.candidates import MediaCandidates
from fabricdesign.compiler.cabling.link_groups import LinkGroup, LinkGroupEnd, pinned_links
from fabricdesign.compiler.cabling.media_options import MediaOption, RequirementNumbers, media_options
from fabricdesign.compiler.topology import WiredNetwork
from fabricdesign.enums import NetworkName
from fabricdesign.errors import Conflict, Key, Problem
from fabricdesign.intent import FabricSpec, Spec
from fabricdesign.intent.schema import Cabling, Site
from fabricdesign.model import Bools, Fabric, Floor, Ints
from fabricdesign.records import dataclass
from fabricdesign.units import counted, speed_text

_LONGEST_REACH_M = 2000
_LEAST_SLACK_M = 1
_LEAST_SLACK_PERCENT = 5
_LOWEST_TRAY_M = 3
_HALL_MARGIN = 0.1
"""A proposed distance between halls must work with this much more, since switches then settle in other places."""
_FIX_BY_POLICY_KEY = {
    "pins": "change or remove cabling.pins",
    "excluded_parts": "take {parts} out of cabling.excluded_parts",
    "allowed_parts": "add {parts} to cabling.allowed_parts",
    "copper": "set cabling.copper: true",
    "fiber": "set cabling.fiber: any",
    "panel_loss_db": "use low-loss panels, and leave out cabling.panel_loss_db",
    "structured": "leave out cabling.structured",
}
"""The keys of `cabling` that can rule media out, from the least to the most drastic to give up."""


def pins_without_links(spec: Spec, networks: Sequence[WiredNetwork]) -> Iterator[Problem]:
    """Report each entry of `cabling.pins` that names an unknown device or applies to no link."""
    network_by_name: dict[str, WiredNetwork] = {network.name: network for network in networks}
    for index, pin in enumerate(spec.intent.cabling.pins):
        key = ("cabling", "pins", index)
        network = network_by_name.get(pin.network)
        if network and (unknown := [name for name in pin.devices if name not in network.fabric]):
            message = f"the {pin.network} network has no {unknown[0]}"
            yield Problem((*key, "devices"), message, "use the names of devices.csv")
        elif not network or not pinned_links(pin, network).any():
            yield Problem(key, "matches no link of this design", "correct it, or remove it")


def links_without_media(
    spec: Spec, floor: Floor, networks: Sequence[WiredNetwork], candidates: MediaCandidates
) -> Iterator[Problem]:
    """Report each link group in which some cage sets have no media option."""
    for network in networks:
        for group_candidates in candidates.by_network[network.name]:
            cage_sets = [each.cage_sets for each in group_candidates.classes if not each.can_be_cabled]
            if cage_sets:
                uncabled = _UncabledLinks(group_candidates.group, np.concatenate(cage_sets), candidates.allowed)
                yield _diagnose(spec, floor, network, uncabled)


@dataclass(frozen=True)
class _UncabledLinks:
    """The cage sets of a link group that have no media option, on which changes can be tried."""

    group: LinkGroup
    cage_sets: Ints
    allowed: AllowedParts

    @property
    def links(self) -> Ints:
        """The links of those cage sets, as indexes into the group."""
        return np.flatnonzero(np.isin(self.group.cage_set, self.cage_sets))

    @property
    def stated_keys(self) -> list[str]:
        """The keys that can rule media out and that the intent sets."""
        return [key for key in _FIX_BY_POLICY_KEY if getattr(self.allowed.policy, key) != getattr(Cabling(), key)]

    def without_keys(self, keys: Sequence[str]) -> _UncabledLinks:
        """Return the same links under a policy in which these keys have their defaults."""
        group = self.group
        if "pins" in keys:
            group = replace(group, pins=())
        if "structured" in keys:
            group = replace(group, structured=np.zeros_like(group.structured))
        defaults = {key: getattr(Cabling(), key) for key in keys}
        return replace(self, group=group, allowed=self.allowed.with_policy(**defaults))

    def shortened_to(self, longest_m: float) -> _UncabledLinks:
        """Return the same links with no route longer than this."""
        return replace(self, group=replace(self.group, route_m=np.minimum(self.group.route_m, longest_m)))

    def can_be_cabled(self) -> bool:
        works = np.zeros(self.group.cage_set_count, bool)
        for option in media_options(self.group, self.allowed, RequirementNumbers()):
            works |= option.works_for(self.group)
        return bool(works[self.cage_sets].all())

    def cause(self) -> str:
        """Say why no optics join the two ends, as a clause to append. It is empty where some do."""
        for a, b in product(self.group.a.kinds, self.group.b.kinds):
            if mismatch := fit.ports_mismatch(self.allowed.catalog, a.mode, b.mode, self.group.protocol):
                return f"; {mismatch}"
        return ""

    def reach_m(self) -> int:
        """Search for the longest route, in whole meters, at which the links could be cabled; 0 if there is none."""
        works_m = 0
        too_long_m = min(_LONGEST_REACH_M, int(self.group.route_m.max())) + 1
        while too_long_m - works_m > 1:
            middle_m = (works_m + too_long_m) // 2
            if self.shortened_to(middle_m).can_be_cabled():
                works_m = middle_m
            else:
                too_long_m = middle_m
        return works_m

    def fewest_keys_to_give_up(self) -> tuple[str, ...]:
        """Find the smallest set of stated keys without which the links could be cabled; empty if there is none."""
        stated = self.stated_keys
        for count in range(1, len(stated) + 1):
            for keys in combinations(stated, count):
                if self.without_keys(keys).can_be_cabled():
                    return keys
        return ()

    def fix_by_giving_up(self, keys: Sequence[str]) -> str:
        parts = ""
        if "allowed_parts" in keys or "excluded_parts" in keys:
            parts = " and ".join(sorted(self._parts_to_allow(keys)))
        return ", and ".join(_FIX_BY_POLICY_KEY[key].format(parts=parts) for key in keys)

    def switches_to_qualify(self) -> list[str]:
        """List the switch models that only need to be qualified for a pinned linear transceiver, if that is all."""
        catalog = self.allowed.catalog
        qualified = self.allowed.policy.linear_optics
        pinned_transceivers = [catalog.modules[pin.part] for pin in self.group.pins if pin.part in catalog.modules]
        if not any(transceiver.linear for transceiver in pinned_transceivers):
            return []
        host_models = {kind.host_model for kind in (*self.group.a.kinds, *self.group.b.kinds)}
        unqualified = sorted(model for model in host_models if model in catalog.switches and model not in qualified)
        once_qualified = replace(self, allowed=self.allowed.with_policy(linear_optics=(*qualified, *unqualified)))
        return unqualified if once_qualified.can_be_cabled() else []

    def _parts_to_allow(self, keys: Sequence[str]) -> set[str]:
        """Find a few parts that the policy's lists shut out, and that are enough once these keys are given up.

        This is a greedy cover. Each round takes the option that serves most of the cage sets that are left, and of
        those the one that needs the fewest such parts.
        """
        freed = self.without_keys(keys)
        numbers = RequirementNumbers()
        options = media_options(freed.group, freed.allowed, numbers)
        requirements = numbers.in_order()
        left = np.isin(np.arange(self.group.cage_set_count), self.cage_sets)
        parts: set[str] = set()
        while left.any():
            covers = []
            for option in options:
                covered = option.works_for(freed.group) & left
                if covered.any():
                    covers.append(_Cover(covered, self._parts_shut_out(option, covered, requirements)))
            best = min(covers, key=lambda cover: (-cover.cage_sets.sum(), len(cover.parts_to_allow)))
            parts |= best.parts_to_allow
            left &= ~best.cage_sets
        return parts

    def _parts_shut_out(self, option: MediaOption, cage_sets: Bools, requirements: list[MediaRequirement]) -> set[str]:
        """Name one part for each requirement of these cage sets of which the policy's lists allow no SKU."""
        policy = self.allowed.policy
        shut_out = set()
        for items in option.items:
            for number in np.unique(items.requirement[cage_sets[items.cage_set]]).tolist():
                requirement = requirements[number]
                parts = {sku.part for sku in requirement}
                usable = parts - set(policy.excluded_parts)
                if policy.allowed_parts:
                    usable &= set(policy.allowed_parts)
                is_standing = all(sku.owned for sku in requirement)
                if requirement[0].stocked and not usable and not is_standing:
                    shut_out.add(min(parts))
        return shut_out


class _Cover(NamedTuple):
    """The cage sets that one option would serve, and the parts that would have to be allowed for it."""

    cage_sets: Bools
    parts_to_allow: set[str]


def _diagnose(spec: Spec, floor: Floor, network: WiredNetwork, uncabled: _UncabledLinks) -> Problem:
    """Blame the first that explains it: unqualified linear optics, the cabling policy, length, or the ports."""
    group = uncabled.group
    links = _links_text(network.fabric, uncabled)
    if switches := uncabled.switches_to_qualify():
        return Problem(
            ("cabling", "pins"),
            f"the pinned optics are linear, and not all hosts are qualified for them on {links}",
            f"add {' and '.join(switches)} to cabling.linear_optics once the vendor qualifies it, or change the pin",
        )
    reach_m = uncabled.reach_m()
    if keys := uncabled.fewest_keys_to_give_up():
        message = f"no {_allowed_media_text(spec.intent.cabling, keys)} fit {links}"
        if reach_m:
            message += f"; they reach {reach_m} m here"
        return Problem(("cabling", keys[0]), message, uncabled.fix_by_giving_up(keys))
    # Length may be only one of two obstacles.
    reach_m = reach_m or uncabled.without_keys(uncabled.stated_keys).reach_m()
    if reach_m:
        fixes = _fixes_by_shorter_routes(spec.intent.site, floor, network.fabric, group.rows[uncabled.links], reach_m)
        shortened = uncabled.shortened_to(reach_m)
        if not shortened.can_be_cabled():
            policy_fix = shortened.fix_by_giving_up(shortened.fewest_keys_to_give_up())
            fixes = [f"{fix}, and {policy_fix}" for fix in fixes]
        message = f"no media reach far enough for {links}; the longest that fit these ports reach {reach_m} m"
        return Problem(("site",), message, "; or ".join(fixes))
    titles = _titles_of_defaults(spec, network.sizing.spec)
    ends = f"{_end_text(group.a, titles)} to {_end_text(group.b, titles)}"
    return Conflict(
        network.sizing.spec.key("switch"),
        f"no media in the catalog join {ends}: {links}{uncabled.cause()}",
        f"choose parts that both run {speed_text(group.a.kinds[0].mode.gbps)} over the same lanes and kind of optics",
        suspects=media_suspects(network.sizing.spec),
    )


def media_suspects(network: FabricSpec) -> tuple[Key, ...]:
    """List the keys that decide which ports of a network must be joined."""
    if network.network == NetworkName.MANAGEMENT:
        return (("management", "switch"),)
    if network.network == NetworkName.FRONTEND:
        return tuple(("frontend", name) for name in ("switch", "link_speed", "uplink_speed", "nic"))
    return ("switch",), ("link_speed",), ("topology", "uplink_speed"), ("topology", "planes"), ("nic",)


def _titles_of_defaults(spec: Spec, network: FabricSpec) -> dict[str, str]:
    """Give the words for the models that the user did not ask for, by their ids."""
    titles = {tier.switch.id: "the default switch" for tier in network.tiers if tier.is_default}
    if "server" in spec.assumed:
        titles[network.host.server.id] = "the default server"
    return titles


def _links_text(fabric: Fabric, uncabled: _UncabledLinks) -> str:
    """Count the links, and name the longest."""
    group = uncabled.group
    links = uncabled.links
    longest = links[np.argmax(group.route_m[links])]
    example = fabric.link(int(group.rows[longest]))
    return f"{counted(len(links), 'link')}, such as {example} ({group.route_m[longest]:g} m)"


def _allowed_media_text(policy: Cabling, blamed_keys: tuple[str, ...]) -> str:
    if blamed_keys != ("fiber",):
        return f"media allowed by {' and '.join(blamed_keys)}"
    if policy.copper:
        return f"{policy.fiber} or copper media"
    return f"{policy.fiber} media"


def _end_text(end: LinkGroupEnd, titles: Mapping[str, str]) -> str:
    """Describe the cages at this end, by one host for each of their modes."""
    host_by_mode = {kind.mode: kind.host_model for kind in reversed(end.kinds)}
    return " and ".join(
        f"{titles.get(host, host)} ({mode.cage.shell} as {mode}, lanes up to {mode.cage.lane_gbps}G)"
        for mode, host in host_by_mode.items()
    )


def _fixes_by_shorter_routes(site: Site, floor: Floor, fabric: Fabric, rows: Ints, reach_m: float) -> list[str]:
    """List the keys of `site` that bring these links within reach, each with the largest whole value that does.

    Values are tried on this floor. A new arrangement of the racks can only be suggested.
    """

    def longest_route_m(changed_floor: Floor) -> float:
        return float(changed_floor.routes_m(fabric)[rows].max())

    def largest_that_works(least: int, now: float, floor_with: Callable[[int], Floor]) -> int | None:
        values = range(least, math.ceil(now))
        first_too_long = bisect_left(values, True, key=lambda value: longest_route_m(floor_with(value)) > reach_m)
        return values[first_too_long - 1] if first_too_long else None

    value_by_key = {
        "hall_distance_m": largest_that_works(
            0, site.hall_distance_m, lambda distance_m: _with_hall_distance(site, floor, distance_m)
        ),
        "slack_m": largest_that_works(
            _LEAST_SLACK_M, site.slack_m, lambda slack_m: replace(floor, least_slack_m=slack_m)
        ),
        "slack_percent": largest_that_works(
            _LEAST_SLACK_PERCENT, site.slack_percent, lambda percent: replace(floor, slack_share=percent / 100)
        ),
        "tray_height_m": largest_that_works(
            _LOWEST_TRAY_M, floor.tray_height_m, lambda height_m: replace(floor, tray_height_m=height_m)
        ),
    }
    if fixes := [f"set site.{key}: {value}" for key, value in value_by_key.items() if value is not None]:
        return fixes
    keys = "site.racks_per_row or site.rack_kw"
    if site.halls > 1:
        keys = f"site.halls, {keys}"
    return [f"shorten those routes by {longest_route_m(floor) - reach_m:.1f} m, through {keys}"]


def _with_hall_distance(site: Site, floor: Floor, distance_m: int) -> Floor:
    """Move the halls of a floor together until they are this far apart, plus the margin."""
    nearer_m = site.hall_distance_m - distance_m * (1 + _HALL_MARGIN)
    return replace(floor, racks=tuple(replace(rack, y_m=rack.y_m - rack.hall * nearer_m) for rack in floor.racks))
