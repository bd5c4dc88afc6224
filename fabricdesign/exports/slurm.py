"""Slurm's topology: for each tenant a tree of logical switches, and a block for each scale-up rack.

No job spans two tenants' trees, unless the site sets `TopologyParam=TopoOptional`.
"""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from itertools import groupby, pairwise
from typing import NamedTuple

from fabricdesign.exports.cluster import Cluster
from fabricdesign.exports.files import ExportFile, ExportItems, Refusal, slugs
from fabricdesign.exports.locality import ServerGroups

_NUMBERED_NAME = re.compile(r"(.*?\D)(\d{1,9})")
_RESERVED_NAMES = ("all", "default")
_LONGEST_TENANT_PREFIX = 48
"""With a group's name after it, this keeps a switch's name within Slurm's 64 characters."""


class _LogicalSwitch(NamedTuple):
    name: str
    is_leaf: bool
    children: str
    """A hostlist of its servers if it is a leaf, or else of the switches below it."""


class _Blocks(NamedTuple):
    nodes_by_rack: dict[str, str]
    """Each block's hostlist, in the order in which Slurm pairs them."""
    sizes: list[int]


class _Tenant(NamedTuple):
    """Servers that can reach each other."""

    name: str
    prefix: str
    """What starts the names of its switches and blocks. It is empty where there is no other tenant."""
    servers: list[int]


def slurm_files(cluster: Cluster) -> ExportItems:
    """Write the trees and blocks in both of Slurm's formats, and a partition for each tenant if there are several."""
    for node in cluster.servers:
        if node.name.lower() in _RESERVED_NAMES:
            yield Refusal(node.name, "left out: Slurm keeps that name for itself")
    design_name = cluster.design.name
    tenants = _tenants(cluster)
    switches = [switch for tenant in tenants for switch in _tree(cluster, tenant)]
    yield _tree_conf(design_name, switches, has_several_trees=len(tenants) > 1)

    blocks_by_topology = {}
    for tenant in tenants:
        racks, partial_racks = _full_racks(cluster, tenant)
        yield from partial_racks
        if racks:
            blocks_by_topology[f"{tenant.prefix}block"] = _blocks(cluster, racks)
    if len(tenants) > 1:
        yield _partitions_conf(cluster, tenants)
        if blocks_by_topology:
            reason = "left out: a job may take any two blocks of one topology, so topology.yaml has one for each tenant"
            yield Refusal("topology-block.conf", reason)
    elif blocks_by_topology:
        yield _block_conf(design_name, blocks_by_topology["block"])
    yield _topology_yaml(design_name, switches, blocks_by_topology)


def _tenants(cluster: Cluster) -> list[_Tenant]:
    servers_by_tenant: dict[str, list[int]] = {}
    for server, node in enumerate(cluster.servers):
        if node.name.lower() not in _RESERVED_NAMES:
            servers_by_tenant.setdefault(node.tenant, []).append(server)
    if len(servers_by_tenant) == 1:
        return [_Tenant(name, "", servers) for name, servers in servers_by_tenant.items()]
    prefixes = slugs(servers_by_tenant, longest=_LONGEST_TENANT_PREFIX)
    return [_Tenant(name, f"{prefixes[name]}-", servers) for name, servers in servers_by_tenant.items()]


def _tree(cluster: Cluster, tenant: _Tenant) -> Iterator[_LogicalSwitch]:
    """Yield a tenant's switches from the leaves up. No job spans switches that have no common ancestor."""
    child_of_server = {server: cluster.servers[server].name for server in tenant.servers}
    for tier, groups in enumerate(cluster.server_groups):
        children_by_switch: dict[str, list[str]] = {}
        for server in tenant.servers:
            switch = tenant.prefix + groups.names[groups.group_of_server[server]]
            children_by_switch.setdefault(switch, []).append(child_of_server[server])
            child_of_server[server] = switch
        for switch, children in children_by_switch.items():
            yield _LogicalSwitch(name=switch, is_leaf=tier == 0, children=hostlist(dict.fromkeys(children)))


def _full_racks(cluster: Cluster, tenant: _Tenant) -> tuple[dict[str, list[int]], list[Refusal]]:
    """Find the scale-up racks that a tenant has whole, and refuse those of which it has a part."""
    servers_by_rack: dict[str, list[int]] = {}
    for server in tenant.servers:
        node = cluster.servers[server]
        if node.factory_rack:
            servers_by_rack.setdefault(node.rack.name, []).append(server)
    owner = f"tenant {tenant.name}" if tenant.prefix else "it"
    full_racks = {}
    refusals = []
    for name, servers in servers_by_rack.items():
        factory_rack = cluster.servers[servers[0]].factory_rack
        assert factory_rack
        if len(servers) == factory_rack.servers:
            full_racks[name] = servers
        else:
            share = f"{len(servers)} of {factory_rack.servers} servers: {_server_hostlist(cluster, servers)}"
            refusals.append(Refusal(name, f"is no block, since {owner} has {share}"))
    return full_racks, refusals


def _blocks(cluster: Cluster, racks: dict[str, list[int]]) -> _Blocks:
    return _Blocks(
        nodes_by_rack={name: _server_hostlist(cluster, servers) for name, servers in racks.items()},
        sizes=_block_sizes(cluster, list(racks.values())),
    )


def _block_sizes(cluster: Cluster, blocks: list[list[int]]) -> list[int]:
    """List the block sizes in servers: one rack, and each tier's group where Slurm would form the same groups."""
    servers_per_rack = len(blocks[0])
    sizes = {servers_per_rack}
    for groups in cluster.server_groups:
        if racks := _racks_per_group(groups, blocks):
            sizes.add(racks * servers_per_rack)
    return sorted(sizes)


def _racks_per_group(groups: ServerGroups, blocks: list[list[int]]) -> int | None:
    """Count the racks in each of a tier's groups, or return None if Slurm can't form those groups.

    Slurm pairs neighboring blocks, and then neighboring pairs. So each group must be one run of whole racks, and the
    runs must have one length, a power of two. Only the last may be shorter.
    """
    groups_by_block = [{groups.group_of_server[server] for server in block} for block in blocks]
    if any(len(block_groups) != 1 for block_groups in groups_by_block):
        return None
    run_lengths = [len(list(run)) for _, run in groupby(groups_by_block)]
    if len(run_lengths) != len(set().union(*groups_by_block)):
        return None
    racks = run_lengths[0]
    are_equal = all(length == racks for length in run_lengths[:-1]) and run_lengths[-1] <= racks
    if are_equal and racks.bit_count() == 1:
        return racks
    return None


def _tree_conf(design_name: str, switches: list[_LogicalSwitch], *, has_several_trees: bool) -> ExportFile:
    lines = [
        f"# {design_name}: for TopologyPlugin=topology/tree and SelectType=select/cons_tres (Slurm 22.05 or later).",
        "# Slurm ignores this file where it finds a topology.yaml.",
        "# Each switch is logical: it stands for all those that its servers share, over every rail and plane.",
    ]
    if has_several_trees:
        lines.append("# Each tenant has a tree, which no job leaves. So Slurm warns that no switch reaches all nodes.")
    for switch in switches:
        key = "Nodes" if switch.is_leaf else "Switches"
        lines.append(f"SwitchName={switch.name} {key}={switch.children}")
    return ExportFile.from_lines("topology.conf", lines)


def _block_conf(design_name: str, blocks: _Blocks) -> ExportFile:
    lines = [
        f"# {design_name}: install as topology.conf, for TopologyPlugin=topology/block (Slurm 24.05 or later).",
        "# Each block is one rack, and one scale-up domain. Their order matters.",
        *(f"BlockName={name} Nodes={nodes}" for name, nodes in blocks.nodes_by_rack.items()),
        f"BlockSizes={','.join(map(str, blocks.sizes))}",
    ]
    return ExportFile.from_lines("topology-block.conf", lines)


def _topology_yaml(
    design_name: str, switches: list[_LogicalSwitch], blocks_by_topology: dict[str, _Blocks]
) -> ExportFile:
    """Write every topology. The default is the trees, since only they have every server."""
    lines = [
        f"# {design_name}: for Slurm 25.05 or later, which then ignores topology.conf.",
        "# A partition uses the default, unless it names another with Topology=NAME.",
        "- topology: tree",
        "  cluster_default: true",
        "  tree:",
        "    switches:",
    ]
    for switch in switches:
        key = "nodes" if switch.is_leaf else "children"
        lines.append(f'      - switch: "{switch.name}"')
        lines.append(f'        {key}: "{switch.children}"')
    for name, blocks in blocks_by_topology.items():
        lines += [f'- topology: "{name}"', "  block:", f"    block_sizes: {blocks.sizes}", "    blocks:"]
        for rack, nodes in blocks.nodes_by_rack.items():
            lines.append(f'      - block: "{rack}"')
            lines.append(f'        nodes: "{nodes}"')
    return ExportFile.from_lines("topology.yaml", lines)


def _partitions_conf(cluster: Cluster, tenants: list[_Tenant]) -> ExportFile:
    lines = [f"# {cluster.design.name}: a partition for each tenant. Include it in slurm.conf, after the nodes."]
    # A partition named DEFAULT would set the others' defaults.
    names = slugs([tenant.name for tenant in tenants], taken=_RESERVED_NAMES)
    for tenant in tenants:
        lines.append(f"PartitionName={names[tenant.name]} Nodes={_server_hostlist(cluster, tenant.servers)}")
    return ExportFile.from_lines("partitions.conf", lines)


def _server_hostlist(cluster: Cluster, servers: list[int]) -> str:
    return hostlist(cluster.servers[server].name for server in servers)


class _NumberedName(NamedTuple):
    stem: str
    digits: str
    """The number at the name's end as it is written, or nothing."""


def hostlist(names: Iterable[str]) -> str:
    """Write names as a Slurm hostlist such as `gpu[01-03],spare`, in the order given."""
    words = []
    # Neighbors share brackets if they have the same stem and equally many digits.
    for (stem, width), alike in groupby(map(_split_name, names), lambda name: (name.stem, len(name.digits))):
        numbers = [name.digits for name in alike]
        if len(numbers) == 1 or not width:
            words += [stem + number for number in numbers]
        else:
            words.append(f"{stem}[{_number_ranges(numbers)}]")
    return ",".join(words)


def _split_name(name: str) -> _NumberedName:
    if match := _NUMBERED_NAME.fullmatch(name):
        return _NumberedName(stem=match[1], digits=match[2])
    return _NumberedName(stem=name, digits="")


def _number_ranges(numbers: list[str]) -> str:
    """Write each run of consecutive numbers as a range, as in `01-03,07`."""
    runs = [[numbers[0]]]
    for previous, number in pairwise(numbers):
        if int(number) == int(previous) + 1:
            runs[-1].append(number)
        else:
            runs.append([number])
    return ",".join(run[0] if len(run) == 1 else f"{run[0]}-{run[-1]}" for run in runs)
