"""Slurm's topology: a tree of logical switches, and a block for each scale-up rack."""

from __future__ import annotations

import re
from collections.abc import Iterable
from itertools import groupby, pairwise
from typing import NamedTuple

from fabricdesign.exports.cluster import Cluster
from fabricdesign.exports.files import ExportFile, ExportItems, Refusal
from fabricdesign.exports.locality import ServerGroups

_NUMBERED_NAME = re.compile(r"(.*?\D)(\d{1,9})")
_RESERVED_NAMES = ("all", "default")


def slurm_files(cluster: Cluster) -> ExportItems:
    """Write `topology.conf` for the tree plugin, and for the block plugin where racks are scale-up domains."""
    for node in cluster.servers:
        if node.name.lower() in _RESERVED_NAMES:
            yield Refusal(node.name, "left out: Slurm keeps that name for itself")
    yield _tree_topology(cluster)
    if cluster.scale_up_racks:
        yield from _block_topology(cluster)


def _tree_topology(cluster: Cluster) -> ExportFile:
    lines = [
        f"# {cluster.design.name}: for TopologyPlugin=topology/tree and SelectType=select/cons_tres.",
        "# Each switch is logical: it stands for all those that its servers share, over every rail and plane.",
        *_tenant_comments(cluster),
    ]
    leaf_groups = cluster.server_groups[0]
    for name, servers in zip(leaf_groups.names, leaf_groups.members(), strict=True):
        if nodes := _node_names(cluster, servers):
            lines.append(f"SwitchName={name} Nodes={hostlist(nodes)}")
    for lower, upper in pairwise(cluster.server_groups):
        for name, servers in zip(upper.names, upper.members(), strict=True):
            listed_servers = [server for server in servers if _is_listed(cluster, server)]
            children = dict.fromkeys(lower.names[lower.group_of_server[server]] for server in listed_servers)
            if children:
                lines.append(f"SwitchName={name} Switches={hostlist(children)}")
    return ExportFile.from_lines("topology.conf", lines)


def _block_topology(cluster: Cluster) -> ExportItems:
    """Write a block for each full rack, and refuse the other racks."""
    factory_rack = cluster.servers[0].factory_rack
    assert factory_rack
    blocks = {}
    for name, servers in cluster.scale_up_racks.items():
        nodes = _node_names(cluster, servers)
        if len(nodes) == factory_rack.servers:
            blocks[name] = servers
        else:
            reason = f"is no block, since it has {len(nodes)} of {factory_rack.servers} servers: {hostlist(nodes)}"
            yield Refusal(name, reason)
    if not blocks:
        return
    sizes = _block_sizes(cluster, list(blocks.values()))
    lines = [
        f"# {cluster.design.name}: install as topology.conf, for TopologyPlugin=topology/block (Slurm 23.11 on).",
        "# Each block is one rack, and one scale-up domain. Their order matters.",
        *_tenant_comments(cluster),
        *(f"BlockName={name} Nodes={hostlist(_node_names(cluster, servers))}" for name, servers in blocks.items()),
        f"BlockSizes={','.join(map(str, sizes))}",
    ]
    yield ExportFile.from_lines("topology-block.conf", lines)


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
    if len(run_lengths) != len(groups.names):
        return None
    racks = run_lengths[0]
    are_equal = all(length == racks for length in run_lengths[:-1]) and run_lengths[-1] <= racks
    if are_equal and racks.bit_count() == 1:
        return racks
    return None


def _tenant_comments(cluster: Cluster) -> list[str]:
    """Advise a partition for each tenant, where there are several.

    A tree for each tenant would keep jobs apart by itself, but Slurm warns where no switch reaches all nodes.
    """
    servers_by_tenant: dict[str, list[int]] = {}
    for server, node in enumerate(cluster.servers):
        servers_by_tenant.setdefault(node.tenant, []).append(server)
    if len(servers_by_tenant) <= 1:
        return []
    lines = ["# Tenants can't reach each other. Keep each job within one, in slurm.conf:"]
    for tenant, servers in servers_by_tenant.items():
        lines.append(f"#   PartitionName={tenant} Nodes={hostlist(_node_names(cluster, servers))}")
    return lines


def _is_listed(cluster: Cluster, server: int) -> bool:
    return cluster.servers[server].name.lower() not in _RESERVED_NAMES


def _node_names(cluster: Cluster, servers: list[int]) -> list[str]:
    """Name these servers, without those whose names Slurm reserves."""
    return [cluster.servers[server].name for server in servers if _is_listed(cluster, server)]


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
