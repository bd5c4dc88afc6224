"""Sizes a network, or names the limit that binds and the nearest intent that works."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from fractions import Fraction

from fabricdesign.catalog import Catalog, PortMode
from fabricdesign.catalog.fit import can_join
from fabricdesign.errors import IntentError, Key
from fabricdesign.intent import FabricSpec
from fabricdesign.model import Sizing
from fabricdesign.topology.search import Search
from fabricdesign.units import counted, ratio_text, speed_text

_RATIOS_TO_TRY = (1, 2, 3, 4, 7, 15)


def size(spec: FabricSpec, catalog: Catalog) -> Sizing:
    if spec.servers * spec.rails_per_island < 2:
        raise IntentError.at(("gpus",), "one server leaves nothing to connect", f"use at least {2 * spec.rails} GPUs")
    search = Search(spec)
    if shape := search.best(spec.servers):
        return Sizing(spec, shape)
    key, limit = _binding_limit(spec, search)
    fixes = list(_nearest_intents(spec, catalog)) or ["use switches with more ports"]
    raise IntentError.at(
        key, f"no fabric of up to three tiers serves {spec.servers * spec.rails:,} GPUs: {limit}", "; or ".join(fixes)
    )


def _most_servers(spec: FabricSpec) -> int:
    search = Search(spec)
    return max(search.most_servers(tiers) for tiers in (1, 2, 3))


def _works(spec: FabricSpec) -> bool:
    return spec.servers * spec.rails_per_island > 1 and _most_servers(spec) >= spec.servers


def _binding_limit(spec: FabricSpec, search: Search) -> tuple[Key, str]:
    leaf, spine, core = spec.tiers
    leaf_ports = f"a {leaf.switch.id} leaf has {leaf.ports(leaf.up)} ports of {speed_text(leaf.up.gbps)}"
    if spec.min_spines > 1 and _works(replace(spec, min_spines=1)):
        return ("topology", "min_spines"), f"{leaf_ports}, too few for {spec.min_spines} spines and enough servers"
    if spec.needs_spines and _works(replace(spec, needs_spines=False)):
        return ("topology", "min_spines"), "they fit one switch, but these switches have too few ports to add spines"
    if not search.stripes:
        return ("switch",), f"{leaf_ports}, too few for a server and its uplinks at {ratio_text(leaf.ratio)}"
    if not search.most_servers(3):
        return ("switch",), (
            f"a {spine.switch.id} spine has {search.spine_ports} ports, too few for a unit of "
            f"{counted(search.stripes[0].leaves_per_unit, 'leaf', 'leaves')} and its uplinks to cores"
        )
    per_pod = search.most_servers(3) // search.core_ports * spec.rails
    return ("gpus",), (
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
    if (servers := _most_servers(spec)) * spec.rails_per_island > 1:
        yield f"set gpus: {servers * spec.rails}, the most that fit"
    for ratio in map(Fraction, _RATIOS_TO_TRY):
        if ratio > spec.leaf.ratio and _works(replace(spec, leaf=replace(spec.leaf, ratio=ratio))):
            spines = "" if spec.spine.ratio == 1 else ".leaf"
            yield f"set oversubscription{spines}: {ratio_text(ratio)}"
            break
    for style in ("tor", "rail-optimized", "rail-only"):
        if style != spec.style and _works(replace(spec, style=style)):
            yield f"set topology.style: {style}"
            break
    yield from _larger_switch(spec, catalog)


def _can_cable(spec: FabricSpec, catalog: Catalog, down: PortMode, up: PortMode) -> bool:
    return can_join(catalog, spec.host.mode, down, spec.protocol) and can_join(catalog, up, up, spec.protocol)


def _larger_switch(spec: FabricSpec, catalog: Catalog) -> Iterator[str]:
    """The cheapest that does, among those that run the leaf's OS and that some optics join to the servers."""
    for switch in sorted(catalog.switches.values(), key=lambda switch: switch.price_usd):
        down, up = switch.port_modes(spec.leaf.down.gbps), switch.port_modes(spec.leaf.up.gbps)
        runs = switch.protocol == spec.protocol and spec.leaf.nos in (*switch.nos, "frr")
        if runs and down and up and _can_cable(spec, catalog, down[0], up[0]):
            leaf = replace(spec.leaf, switch=switch, down=down[0], up=up[0])
            spine, core = (replace(tier, switch=switch, down=up[0], up=up[0]) for tier in (spec.spine, spec.core))
            if _works(replace(spec, leaf=leaf, spine=spine, core=core)):
                yield f"set switch: {switch.id}"
                return
