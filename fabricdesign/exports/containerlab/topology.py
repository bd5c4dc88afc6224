"""The lab's topology file.

EOS runs as cEOS. Every other switch is a Linux node with FRR, since containerlab's kinds for SONiC, Cumulus and Junos
have port names of their own, which the bundle's configs don't fit.
"""

from __future__ import annotations

from collections.abc import Iterator
from enum import StrEnum

import numpy as np

from fabricdesign.configs import refusals
from fabricdesign.exports.cluster import Cluster, Node
from fabricdesign.exports.containerlab.configs import InterfacesByNode, host_commands, interfaces_by_node, switch_files
from fabricdesign.exports.containerlab.ports import LabPorts, lab_ports
from fabricdesign.exports.files import ExportFile, ExportItems, Refusal
from fabricdesign.model.link_table import LinkTable
from fabricdesign.model.texts import joined_lines
from fabricdesign.resources import template_environment

MOST_CONFIGURED_LINKS = 4096
"""A larger lab would hardly boot, and its configs would double the time of a build."""


class _NodeGroup(StrEnum):
    """The groups of the topology file, each of which runs one image."""

    CEOS = "ceos"
    FRR = "frr"
    HOST = "host"


def containerlab_files(cluster: Cluster) -> ExportItems:
    """Write the topology of all Ethernet networks, and the nodes' configs unless the lab is too large."""
    links = cluster.links
    yield from cluster.infiniband_refusals("containerlab has no InfiniBand")
    if not links.is_ethernet.any():
        return
    is_configured = bool(links.is_ethernet.sum() <= MOST_CONFIGURED_LINKS)
    ceos_names = _ceos_names(cluster) if is_configured else set()
    ports = lab_ports(cluster, np.array([node.name in ceos_names for node in cluster.nodes]))
    yield from ports.refusals

    if is_configured:
        interfaces = interfaces_by_node(cluster, ports)
        yield from switch_files(cluster, interfaces, ceos_names)
    else:
        interfaces = {}
        advice = "build the intent with fewer GPUs for a lab that routes"
        yield Refusal("configs", f"left out above {MOST_CONFIGURED_LINKS:,} links; {advice}")

    ethernet_links_by_node = np.bincount(links.device[links.is_ethernet].ravel())
    nodes = [cluster.nodes[index] for index in np.flatnonzero(ethernet_links_by_node).tolist()]
    groups = {node.name: _group_of(node, ceos_names) for node in nodes}
    text = [_head(cluster.design.name, nodes, groups, is_configured)]
    for node in nodes:
        text += _node_lines(node, groups[node.name], interfaces)
    text.append(_links_section(links, ports))
    yield ExportFile("topology.clab.yml", "".join(text))


def _is_router(node: Node) -> bool:
    return node.is_switch and node.network.routing is not None


def _ceos_names(cluster: Cluster) -> set[str]:
    """Name the switches that run as cEOS: those on EOS for which the bundle has a config."""
    names = {node.name for node in cluster.nodes if _is_router(node) and node.nos.containerlab_node == "ceos"}
    if names:
        for network in cluster.networks:
            names.difference_update(refusals(cluster.design, network))
    return names


def _group_of(node: Node, ceos_names: set[str]) -> _NodeGroup:
    if node.name in ceos_names:
        return _NodeGroup.CEOS
    if _is_router(node):
        return _NodeGroup.FRR
    return _NodeGroup.HOST


def _head(design_name: str, nodes: list[Node], groups: dict[str, _NodeGroup], is_configured: bool) -> str:
    """Write all that comes before the first node."""
    systems_on_frr_nodes = {node.device.nos for node in nodes if groups[node.name] == _NodeGroup.FRR}
    template = template_environment().get_template("containerlab/head.yml.j2")
    return template.render(
        name=design_name,
        groups=set(groups.values()),
        replaced_by_frr=sorted(systems_on_frr_nodes - {_NodeGroup.FRR.value}),
        configured=is_configured,
    )


def _node_lines(node: Node, group: _NodeGroup, interfaces: InterfacesByNode) -> Iterator[str]:
    """Write a node's entry. `interfaces` is empty in a lab that has no configs."""
    name = node.name
    kind = "arista_ceos" if group == _NodeGroup.CEOS else "linux"
    yield f'    "{name}":\n      kind: {kind}\n      group: {group}\n'
    if not interfaces:
        return
    if group == _NodeGroup.CEOS:
        yield f"      startup-config: nodes/{name}/startup-config\n"
        yield f'      binds: ["nodes/{name}/EosIntfMapping.json:/mnt/flash/EosIntfMapping.json:ro"]\n'
    elif group == _NodeGroup.FRR:
        yield f'      binds: ["daemons:/etc/frr/daemons", "start.sh:/start.sh:ro", "nodes/{name}:/lab:ro"]\n'
        yield '      exec: ["sh /start.sh"]\n'
    elif name in interfaces:
        yield "      exec:\n"
        for command in host_commands(interfaces[name], node.loopback):
            yield f"        - {command}\n"


def _links_section(links: LinkTable, ports: LabPorts) -> str:
    a_device, b_device = links.device_name[ports.is_wired].T
    a_port, b_port = ports.names[ports.is_wired].T
    entry = ('    - endpoints: ["', a_device, ":", a_port, '", "', b_device, ":", b_port, '"]\n')
    return joined_lines(*entry, head="  links:\n")
