"""Slurm's topology: a tree of logical switches, and a block for each scale-up rack."""

from __future__ import annotations

import re
from collections.abc import Iterable
from itertools import groupby

from fabricdesign.exports.cluster import Cluster, ExportFile, Output, Refusal

_NUMBERED = re.compile(r"(.*?\D)(\d{1,9})")
_RESERVED = ("all", "default")


def hostlist(names: Iterable[str]) -> str:
    """`gpu[01-03],spare`, in the order given."""

    def split(name: str) -> tuple[str, str]:
        match = _NUMBERED.fullmatch(name)
        return (match[1], match[2]) if match else (name, "")

    words = []
    for (stem, width), alike in groupby(map(split, names), lambda pair: (pair[0], len(pair[1]))):
        numbers = [digits for _, digits in alike]
        if len(numbers) == 1 or not width:
            words += [stem + number for number in numbers]
            continue
        runs = ([n for _, n in run] for _, run in groupby(enumerate(numbers), lambda pair: int(pair[1]) - pair[0]))
        words.append(f"{stem}[{','.join(run[0] if len(run) == 1 else f'{run[0]}-{run[-1]}' for run in runs)}]")
    return ",".join(words)


def _nodes(cluster: Cluster, servers: list[int]) -> list[str]:
    return [name for server in servers if (name := cluster.servers[server].name).lower() not in _RESERVED]


def _tenant_notes(cluster: Cluster) -> list[str]:
    """A tree for each tenant would say this itself, but Slurm warns where no switch reaches all nodes."""
    tenants: dict[str, list[int]] = {}
    for index, node in enumerate(cluster.servers):
        tenants.setdefault(node.tenant, []).append(index)
    lines = [f"#   PartitionName={name} Nodes={hostlist(_nodes(cluster, own))}" for name, own in tenants.items()]
    return ["# Tenants can't reach each other. Keep each job within one, in slurm.conf:", *lines] * (len(tenants) > 1)


def _tree(cluster: Cluster) -> str:
    lines = [
        f"# {cluster.design.name}: for TopologyPlugin=topology/tree and SelectType=select/cons_tres.",
        "# Each switch is logical: it stands for all those that its servers share, over every rail and plane.",
    ]
    lines += _tenant_notes(cluster)
    below = None
    for level in cluster.levels:
        for name, servers in zip(level.names, level.members(), strict=True):
            if below:
                groups = dict.fromkeys(below.group[server] for server in servers if _nodes(cluster, [server]))
                key, children = "Switches", [below.names[group] for group in groups]
            else:
                key, children = "Nodes", _nodes(cluster, servers)
            lines += [f"SwitchName={name} {key}={hostlist(children)}"] * bool(children)
        below = level
    return "\n".join([*lines, ""])


def _block_sizes(cluster: Cluster, blocks: list[list[int]]) -> list[int]:
    """Slurm pairs neighboring blocks, so a larger size is true only where such runs of racks are a tier's groups."""
    sizes = [len(blocks[0])]
    for level in cluster.levels:
        groups = [{level.group[server] for server in block} for block in blocks]
        *runs, last = [len(list(run)) for _, run in groupby(groups)]
        racks = runs[0] if runs else last
        in_runs = all(len(own) == 1 for own in groups) and len(runs) + 1 == len(level.names)
        if in_runs and set(runs) <= {racks} and last <= racks and racks.bit_count() == 1:
            sizes.append(racks * sizes[0])
    return sorted(set(sizes))


def _blocks(cluster: Cluster) -> Output:
    rack = cluster.design.spec.fabric.host.server.rack
    assert rack
    blocks = {}
    for name, servers in cluster.scale_up_racks.items():
        if len(nodes := _nodes(cluster, servers)) == rack.servers:
            blocks[name] = servers
        else:
            reason = f"is no block, since it has {len(nodes)} of {rack.servers} servers: {hostlist(nodes)}"
            yield Refusal(name, reason)
    if blocks:
        lines = [
            f"# {cluster.design.name}: install as topology.conf, for TopologyPlugin=topology/block (Slurm 23.11 on).",
            "# Each block is one rack, and one scale-up domain. Their order matters.",
            *_tenant_notes(cluster),
            *(f"BlockName={name} Nodes={hostlist(_nodes(cluster, servers))}" for name, servers in blocks.items()),
            f"BlockSizes={','.join(map(str, _block_sizes(cluster, list(blocks.values()))))}",
        ]
        yield ExportFile("topology-block.conf", "\n".join([*lines, ""]))


def slurm_files(cluster: Cluster) -> Output:
    for node in cluster.servers:
        if node.name.lower() in _RESERVED:
            yield Refusal(node.name, "left out: Slurm keeps that name for itself")
    yield ExportFile("topology.conf", _tree(cluster))
    if cluster.scale_up_racks:
        yield from _blocks(cluster)
