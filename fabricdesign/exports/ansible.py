"""An Ansible inventory of every device, in groups by role, OS, place and tenant."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np

from fabricdesign.enums import NetworkName
from fabricdesign.exports.cluster import Cluster, Node
from fabricdesign.exports.files import ExportFile, ExportItems, Refusal, slugs
from fabricdesign.model import LEAF, Fabric
from fabricdesign.model.columns import distinct_rows

_BUILT_IN_GROUPS = ("all", "ungrouped")
_GROUP_BY_HOST_ROLE = {"server": "servers", "storage": "storage", "border": "border_routers"}
_LONGEST_GROUP_NAME = 80


def ansible_files(cluster: Cluster) -> ExportItems:
    """Write the inventory: every host with its variables, and then the groups."""
    nodes = []
    for node in cluster.nodes:
        if node.name in _BUILT_IN_GROUPS:
            yield Refusal(node.name, "left out: Ansible has a group of that name")
        else:
            nodes.append(node)

    lines = [f"# {cluster.design.name}: add your own user, connection and credentials.", "all:", "  hosts:"]
    lines += [f'    "{node.name}": {{{_host_variables(node)}}}' for node in nodes]
    lines.append("  children:")
    hosts_by_group = _hosts_by_group(cluster, nodes)
    # Ansible warns of a group with a hyphen, or with the name of a host.
    host_names = [node.name for node in cluster.nodes]
    for group, slug in slugs(hosts_by_group, joiner="_", longest=_LONGEST_GROUP_NAME, taken=host_names).items():
        lines += [f"    {slug}:", "      hosts:"]
        lines += [f'        "{host}":' for host in hosts_by_group[group]]
    yield ExportFile.from_lines("inventory.yaml", lines)


def _host_variables(node: Node) -> str:
    """Write a host's variables as the inside of a YAML flow mapping."""
    device = node.device
    texts = {
        "ansible_host": node.login_address,
        "ansible_network_os": node.nos.ansible_network_os if node.is_switch else None,
        "fabric_role": device.role,
        "fabric_model": device.model.id,
        "fabric_nos": device.nos,
        "fabric_tenant": node.tenant,
        "fabric_loopback": node.loopback,
        "fabric_bmc": None if node.is_switch else node.management_address,
        "fabric_rack": node.rack.name,
    }
    # All text is quoted, since YAML would read a rack named `007` or `no` as something else.
    pairs = [f'{key}: "{text}"' for key, text in texts.items() if text]
    pairs.append(f"fabric_rack_unit: {node.rack_unit}")
    if node.asn:
        pairs.append(f"fabric_asn: {node.asn}")
    return ", ".join(pairs)


def _hosts_by_group(cluster: Cluster, nodes: list[Node]) -> dict[str, list[str]]:
    hosts_by_group: dict[str, list[str]] = {}
    for node in nodes:
        for group in _groups_of(node, cluster.design.spec.fabric.planes):
            hosts_by_group.setdefault(group, []).append(node.name)
    for rail, leaf in _rails_and_their_leaves(cluster.design.fabric):
        hosts = hosts_by_group.setdefault(f"rail {rail}", [])
        if leaf not in _BUILT_IN_GROUPS:
            hosts.append(leaf)
    return hosts_by_group


def _groups_of(node: Node, planes: int) -> Iterator[str]:
    """Name the groups of a node, other than its rails. `planes` is the intent's count."""
    device = node.device
    network = node.network.name
    if node.is_switch:
        yield "switches"
        yield f"{network} switches"
        yield f"{network} {device.role}"
        yield f"nos {device.nos}"
        if network == NetworkName.GPU and device.pod >= 0:
            yield f"pod {device.pod + 1}"
        if network == NetworkName.GPU and planes > 1:
            # In a rail-only fabric, several rail networks make up one of the intent's planes.
            plane = device.plane * planes // node.network.sizing.spec.total_planes
            yield f"plane {plane + 1}"
    else:
        yield _GROUP_BY_HOST_ROLE[device.role]
    if node.tenant:
        yield f"tenant {node.tenant}"
    yield f"rack {node.rack.name}"


def _rails_and_their_leaves(fabric: Fabric) -> list[tuple[int, str]]:
    """Pair each rail with each leaf that serves it. There are no pairs if every leaf serves every rail."""
    gpu_links = np.flatnonzero(fabric.links.endpoint >= 0)
    rail = fabric.endpoints.rail[fabric.links.endpoint[gpu_links]]
    leaf = fabric.links.b[gpu_links]
    pairs, _ = distinct_rows(rail, leaf)
    leaf_count = (fabric.tier == LEAF).sum()
    if len(pairs) >= fabric.rails * leaf_count:
        return []
    return [(int(rail[row]), fabric.names[leaf[row]]) for row in pairs.tolist()]
