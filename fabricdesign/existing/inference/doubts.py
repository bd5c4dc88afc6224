"""Says where an inferred fabric rests on a guess about what a device is."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from fabricdesign.existing.inference.graph import natural_order
from fabricdesign.existing.inference.inferred import InferredFabric
from fabricdesign.existing.inference.name_hints import (
    host_series,
    is_named_for_the_border,
    is_named_unlike_a_gpu_server,
    named_unlike_most,
    role_in_name,
    switch_series,
)
from fabricdesign.model import LEAF, ROLES, SPINE


class RoleDoubt(NamedTuple):
    """Some devices that may not be what they are taken for."""

    devices: list[str]
    message: str
    fix: str
    bears_on_figures: bool = True


def role_doubts(inferred: InferredFabric) -> Iterator[RoleDoubt]:
    for doubt in _all_doubts(inferred):
        if devices := set(doubt.devices) - inferred.stated_roles.keys():
            yield doubt._replace(devices=sorted(devices, key=natural_order))


def _doubtful_cores(inferred: InferredFabric) -> list[str]:
    """List the cores that nothing calls so, and that join no two pods or are named like routers."""
    pod_of = {spine.name: spine.pod for spine in inferred.fabric.spines}
    pods_below: defaultdict[str, set[int]] = defaultdict(set)
    for link in inferred.uplinks:
        if link.a.device in pod_of:
            pods_below[link.b.device].add(pod_of[link.a.device])
    doubtful = []
    for core, pods in pods_below.items():
        named_role = role_in_name(core)
        is_called_a_core = inferred.topology.roles.get(core) == "core" or named_role == "core" or "core" in core.lower()
        if not is_called_a_core and (len(pods) == 1 or named_role in ("outside", "border")):
            doubtful.append(core)
    return doubtful


def _oddly_named_servers(inferred: InferredFabric) -> list[str]:
    if inferred.are_hosts_stated:
        return []
    named = [server for server in inferred.servers.slots if server not in inferred.topology.unnamed]
    others = [server for server in named if is_named_unlike_a_gpu_server(server)]
    # A network that the user asks for may well be that of the storage.
    if len(others) == len(named) and inferred.is_requested:
        return []
    rest = [server for server in named if not is_named_unlike_a_gpu_server(server)]
    return others + named_unlike_most(rest, host_series)


def _oddly_named_switches(inferred: InferredFabric, tier: int) -> list[str]:
    """List the switches of a tier that nothing calls so, where others are called so or most are of another series."""
    topology = inferred.topology
    names = [one.name for one in inferred.fabric.switches if one.tier == tier and one.name not in topology.unnamed]
    unmarked = [name for name in names if ROLES[tier] not in (topology.roles.get(name), role_in_name(name))]
    if any(role_in_name(name) == ROLES[tier] for name in names):
        return unmarked
    return sorted(set(named_unlike_most(names, switch_series)).intersection(unmarked))


def _possible_border_leaves(inferred: InferredFabric) -> list[str]:
    """List the leaves that may serve no GPUs, where no visible server tells."""
    if inferred.has_servers:
        return []
    doubted = _oddly_named_switches(inferred, LEAF)
    leaves = {leaf.name for leaf in inferred.fabric.leaves}
    doubted += filter(is_named_for_the_border, leaves)
    for link in inferred.topology.links if inferred.outside else ():
        if link.a.device in inferred.outside or link.b.device in inferred.outside:
            doubted += leaves & {link.a.device, link.b.device}
    return [leaf for leaf in doubted if leaf not in inferred.guessed_leaves]


def _all_doubts(inferred: InferredFabric) -> Iterator[RoleDoubt]:
    yield RoleDoubt(
        list(inferred.guessed_leaves),
        "taken for leaves only by the shape of the cabling, since no host is visible",
        "say which are the leaves, as in --role 'tor*=leaf'",
    )
    yield RoleDoubt(
        list(inferred.guessed_hosts),
        "taken for hosts only by their names or number of links; nothing in the files tells them from switches",
        "say what they are, as in --role 'node*=host' or --role 'agg*=spine'",
    )
    yield RoleDoubt(
        [device for device in inferred.outside if inferred.topology.roles.get(device) != "outside"],
        "taken for devices outside the fabric, such as routers, so the figures leave out their links",
        "confirm it with --role NAME=outside, or give --role NAME=spine",
    )
    switches = inferred.fabric.switches
    unmarked = [switch for switch in switches if inferred.topology.roles.get(switch.name, "switch") == "switch"]
    yield RoleDoubt(
        [
            switch.name
            for switch in unmarked
            if (switch.tier, role_in_name(switch.name)) in ((LEAF, "spine"), (SPINE, "leaf"), (SPINE, "outside"))
        ],
        "their cabling puts them in another tier than their names suggest",
        "say what they are, as in --role 'agg*=spine'",
    )
    yield RoleDoubt(
        _doubtful_cores(inferred),
        "taken for cores only as they are linked to spines; they may be routers, which are no tier of the fabric",
        "say what they are, with --role NAME=outside or --role NAME=core",
    )
    yield RoleDoubt(
        [
            server
            for server in inferred.servers.slots
            if server not in inferred.topology.roles and role_in_name(server) in ("leaf", "spine", "core", "outside")
        ],
        "taken for GPU servers, though they are named like switches",
        "say what they are, as in --role 'node*=host' or --role 'agg*=spine'",
    )
    yield RoleDoubt(
        list(inferred.incidental_hosts),
        "too few to be the cluster, so they are taken for other hosts beside GPU servers that are not visible",
        "confirm it with --role NAME=outside, or name the GPU servers with --hosts",
    )
    yield RoleDoubt(
        _oddly_named_servers(inferred),
        "counted as GPU servers as they are cabled like them, but their names suggest other hosts, such as storage",
        "name the GPU servers, as in --hosts 'gpu*'",
    )
    yield RoleDoubt(
        _possible_border_leaves(inferred),
        "counted as leaves with servers, but by their names or their links they may be border leaves or routers",
        "say what they are, with --role NAME=outside or --role NAME=leaf",
    )
    yield RoleDoubt(
        _oddly_named_switches(inferred, SPINE),
        "taken for spines as they are linked to leaves, but named unlike the others; they may be routers or hosts",
        "say what they are, with --role NAME=spine, NAME=outside or NAME=host",
    )
    reviewed_links = inferred.chosen.whole.switch_links
    yield RoleDoubt(
        [
            network.name
            for network in inferred.networks
            if network is not inferred.chosen
            and not inferred.is_requested
            and not network.whole.host_links
            and not network.is_management
            and (inferred.chosen.is_for_access or not network.is_for_access)
            and network.whole.switch_links >= max(1, reviewed_links)
        ],
        "their networks show no hosts and are no smaller than this one, so they may be the main fabric or planes of it",
        "review each with --network NAME",
        bears_on_figures=False,
    )
