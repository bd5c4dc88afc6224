"""The topology file.

EOS runs as cEOS. Every other switch is a Linux node with FRR, since containerlab's kinds for SONiC, Cumulus and Junos
have port names of their own, which the bundle's configs don't fit.
"""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np

from fabricdesign.configs import refusals
from fabricdesign.exports.cluster import Cluster, ExportFile, Node, Output, Refusal
from fabricdesign.exports.containerlab.configs import LabInterface, ends_by_node, host_commands, switch_files
from fabricdesign.exports.containerlab.ports import lab_ports
from fabricdesign.model.texts import cells, joined
from fabricdesign.resources import template_environment

MOST_CONFIGURED_LINKS = 4096
"""A larger lab would hardly boot, and its configs would double the time of a build."""


def _is_router(node: Node) -> bool:
    return node.is_switch and node.network.routing is not None


def _node_lines(node: Node, group: str, ends: dict[str, list[LabInterface]]) -> Iterator[str]:
    name = node.name
    yield f'    "{name}":\n      kind: {"arista_ceos" if group == "ceos" else "linux"}\n      group: {group}\n'
    if group == "ceos":
        yield f"      startup-config: ../../configs/{name}/startup-config\n"
        yield f'      binds: ["nodes/{name}/EosIntfMapping.json:/mnt/flash/EosIntfMapping.json:ro"]\n'
    elif ends and group == "frr":
        yield f'      binds: ["daemons:/etc/frr/daemons", "start.sh:/start.sh:ro", "nodes/{name}:/lab:ro"]\n'
        yield '      exec: ["sh /start.sh"]\n'
    elif name in ends:
        yield "      exec:\n"
        yield from (f"        - {command}\n" for command in host_commands(ends[name], node.loopback))


def containerlab_files(cluster: Cluster) -> Output:
    design, nodes = cluster.design, cluster.nodes
    yield from cluster.infiniband_refusals("containerlab has no InfiniBand")
    if not cluster.ethernet.any():
        return
    configured = bool(cluster.ethernet.sum() <= MOST_CONFIGURED_LINKS)
    ceos = {node.name for node in nodes if configured and _is_router(node) and node.device.nos == "eos"}
    if ceos:
        ceos -= {name for network in cluster.networks for name in refusals(design, network)}
    ports = lab_ports(cluster, np.array([node.name in ceos for node in nodes]))
    yield from ports.refusals
    ends = ends_by_node(cluster, ports) if configured else {}
    if configured:
        yield from switch_files(cluster, ends, ceos)
    else:
        reason = (
            f"left out above {MOST_CONFIGURED_LINKS:,} links; build the intent with fewer GPUs for a lab that routes"
        )
        yield Refusal("configs", reason)

    in_lab = [nodes[index] for index in np.flatnonzero(np.bincount(cluster.wires.node[cluster.ethernet].ravel()))]
    groups = ["ceos" if node.name in ceos else "frr" if _is_router(node) else "host" for node in in_lab]
    stood_in = {node.device.nos for node, group in zip(in_lab, groups, strict=True) if group == "frr"} - {"frr"}
    (a, b), (a_port, b_port) = cluster.end_names[ports.wired].T, ports.names[ports.wired].T
    head = template_environment().get_template("containerlab/head.yml.j2")
    text = [
        head.render(name=design.name, groups=set(groups), stood_in=sorted(stood_in), configured=configured),
        *(line for node, group in zip(in_lab, groups, strict=True) for line in _node_lines(node, group, ends)),
        "  links:\n",
        joined(cells('    - endpoints: ["', a, ":", a_port, '", "', b, ":", b_port, '"]\n')),
    ]
    yield ExportFile("topology.clab.yml", "".join(text))
