"""Sizes a network, or names the limit that binds and the nearest intent that works."""

from __future__ import annotations

from collections.abc import Collection, Iterator
from dataclasses import replace
from fractions import Fraction
from itertools import chain, combinations
from typing import Any

from fabricdesign.catalog import Catalog, PortMode
from fabricdesign.catalog.fit import can_join
from fabricdesign.compiler.topology.manager_ports import best_with_manager_ports
from fabricdesign.compiler.topology.search import Search
from fabricdesign.enums import NetworkName
from fabricdesign.errors import IntentError, Key, Problem
from fabricdesign.intent import FabricSpec
from fabricdesign.intent.gpu_fabric import default_min_spines
from fabricdesign.model import Sizing
from fabricdesign.units import counted, ratio_text, speed_text

MAX_SWITCH_PORTS = 2048
"""After splitting. The ways to stripe a leaf, and so the search, grow faster than its ports."""
_PORTS_WORTH_A_DIAGNOSIS = 512
_RATIOS_TO_TRY = (1, 2, 3, 4, 7, 15)


def size(spec: FabricSpec, catalog: Catalog) -> Sizing:
    if spec.servers * spec.rails_per_plane < 2:
        raise IntentError.at(("gpus",), "one server leaves nothing to connect", f"use at least {2 * spec.rails} GPUs")
    if (ports := _most_ports(spec)) > MAX_SWITCH_PORTS:
        key: Key = ("switch",) if spec.network == NetworkName.GPU else (spec.network, "switch")
        message = f"has {ports:,} ports once they are split, and the limit is {MAX_SWITCH_PORTS:,}"
        raise IntentError.at(key, message, "use a switch with fewer ports, or faster links")
    if sizing := best_with_manager_ports(spec):
        return sizing
    if spec.manager_ports and Search(spec).best(spec.servers):
        message = f"no fabric of this shape has {counted(spec.manager_ports, 'leaf port')} to spare"
        raise IntentError.at(("infiniband", "manager_ports"), message, "leave out a server, or a key under topology")
    if spec.network != NetworkName.GPU:
        message = f"no fabric of up to three tiers of these switches serves {spec.servers * spec.rails:,} host links"
        raise IntentError.at((spec.network, "switch"), message, "name switches with more ports")
    if problem := _fixed_count_problem(spec):
        raise IntentError(problem)
    key, limit = _binding_limit(unfixed(spec, spec.layout.keys))
    fixes = list(_nearest_intents(spec, catalog)) or ["use switches with more ports"]
    raise IntentError.at(
        key, f"no fabric of up to three tiers serves {spec.servers * spec.rails:,} GPUs: {limit}", "; or ".join(fixes)
    )


def _most_ports(spec: FabricSpec) -> int:
    return max(tier.ports(mode) for tier in spec.tiers for mode in (tier.down, tier.up))


def unfixed(spec: FabricSpec, fields: Collection[str]) -> FabricSpec:
    """As if the intent left out the keys that set these fields of the layout."""
    freed: dict[str, Any] = dict.fromkeys(fields)
    if "servers_per_leaf" in fields:
        rack = spec.host.server.rack
        freed |= {"shares_leaves": True, "server_step": rack.servers if rack else 1}
    layout = replace(spec.layout, **freed)
    return replace(spec, layout=layout, min_spines=spec.min_spines if spec.needs_spines else default_min_spines(layout))


def _fixed_count_problem(spec: FabricSpec) -> Problem | None:
    """Where the switches would do, but not as the intent fixes them."""
    keys = spec.layout.keys
    # Finding the fewest keys at fault takes a search for each set of them.
    fewest = 1 if _most_ports(spec) <= _PORTS_WORTH_A_DIAGNOSIS else max(1, len(keys))
    for fields in chain.from_iterable(combinations(keys, count) for count in range(fewest, len(keys) + 1)):
        if sizing := best_with_manager_ports(unfixed(spec, fields)):
            named, them = " and ".join(keys[field] for field in fields), "them" if fields[1:] else "it"
            return Problem(
                ("topology", keys[fields[0]]),
                f"the sizing rule finds no evenly striped fabric within the ratio that has the stated {named}",
                f"change {them}, or leave {them} out: that gives {sizing.switches_text()}",
            )
    return None


def _most_servers(spec: FabricSpec) -> int:
    search = Search(spec)
    return max(search.most_servers(tiers) for tiers in (1, 2, 3))


def _works(spec: FabricSpec) -> bool:
    return spec.servers * spec.rails_per_plane > 1 and best_with_manager_ports(spec) is not None


def _binding_limit(spec: FabricSpec) -> tuple[Key, str]:
    (leaf, spine, core), search = spec.tiers, Search(spec)
    leaf_ports = f"a {leaf.switch.id} leaf has {leaf.ports(leaf.up)} ports of {speed_text(leaf.up.gbps)}"
    if spec.min_spines > 1 and _works(replace(spec, min_spines=1)):
        return ("topology", "min_spines"), f"{leaf_ports}, too few for {spec.min_spines} spines and enough servers"
    if spec.needs_spines and _works(replace(spec, needs_spines=False)):
        return ("topology", "min_spines"), "they fit one switch, but these switches have too few ports to add spines"
    if not search.stripes:
        return (
            ("switch",),
            f"{leaf_ports}, too few for a {'rack' if spec.layout.server_step > 1 else 'server'} "
            f"and its uplinks at {ratio_text(leaf.ratio)}",
        )
    if not search.most_servers(3):
        return ("switch",), (
            f"a {spine.switch.id} spine has {search.spine_ports} ports, too few for a unit of "
            f"{counted(search.stripes[0].leaves_per_rail_group, 'leaf', 'leaves')} and its uplinks to cores"
        )
    per_pod = search.most_servers(3) // search.core_ports * spec.rails
    return ("topology", "grow_to") if spec.grows else ("gpus",), (
        f"a {core.switch.id} core has {search.core_ports} ports, so it joins at most {search.core_ports} pods, "
        f"and a pod holds at most {per_pod:,} GPUs"
    )


def _nearest_intents(spec: FabricSpec, catalog: Catalog) -> Iterator[str]:
    """Single changes, each of them tried."""
    if spec.min_spines > 1 and _works(replace(spec, min_spines=1)):
        fits, too_many = 1, spec.min_spines
        while too_many - fits > 1:
            middle = (fits + too_many) // 2
            fits, too_many = (middle, too_many) if _works(replace(spec, min_spines=middle)) else (fits, middle)
        yield f"set topology.min_spines: {fits}"
    elif spec.needs_spines and _works(replace(spec, needs_spines=False)):
        yield "leave out topology.min_spines"
    if (servers := _most_servers(spec)) and _works(replace(spec, servers=servers)):
        yield f"set {'topology.grow_to' if spec.grows else 'gpus'}: {servers * spec.rails}, the most that fit"
    for ratio in map(Fraction, _RATIOS_TO_TRY):
        if ratio > spec.leaf.ratio and _works(replace(spec, leaf=replace(spec.leaf, ratio=ratio))):
            spines = "" if spec.spine.ratio == 1 else ".leaf"
            yield f"set oversubscription{spines}: {ratio_text(ratio)}"
            break
    counts_fixed = spec.layout.leaves or spec.layout.spines or spec.layout.cores
    for style in ("tor", "rail-optimized", "rail-only"):
        # Fixed counts are held for one island, and would mean something else with another number of islands.
        other = replace(spec, style=style)
        same_keys = not (spec.layout.rail_pods or (counts_fixed and other.total_planes != spec.total_planes))
        if style != spec.style and same_keys and _works(other):
            yield f"set topology.style: {style}"
            break
    yield from _larger_switch(spec, catalog)


def _can_cable(spec: FabricSpec, catalog: Catalog, down: PortMode, up: PortMode) -> bool:
    return can_join(catalog, spec.host.mode, down, spec.protocol) and can_join(catalog, up, up, spec.protocol)


def _larger_switch(spec: FabricSpec, catalog: Catalog) -> Iterator[str]:
    """The cheapest that does, among those that run the leaf's OS and that some optics join to the servers."""
    for switch in sorted(catalog.switches.values(), key=lambda switch: switch.price_usd):
        down, up = switch.port_modes(spec.leaf.down.gbps), switch.port_modes(spec.leaf.up.gbps)
        runs = switch.protocol == spec.protocol and (
            spec.protocol == "infiniband" or spec.leaf.nos in (*switch.nos, "frr")
        )
        if runs and down and up and _can_cable(spec, catalog, down[0], up[0]):
            leaf = replace(spec.leaf, switch=switch, down=down[0], up=up[0])
            spine, core = (replace(tier, switch=switch, down=up[0], up=up[0]) for tier in (spec.spine, spec.core))
            if _works(replace(spec, leaf=leaf, spine=spine, core=core)):
                yield f"set switch: {switch.id}"
                return
