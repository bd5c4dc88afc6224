"""An Ansible inventory of every device, in groups by role, OS, place and tenant."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np

from fabricdesign.enums import NetworkName
from fabricdesign.exports.cluster import Cluster, ExportFile, Node, Output, Refusal
from fabricdesign.exports.slugs import slugs
from fabricdesign.model import LEAF
from fabricdesign.model.columns import distinct_rows

_BUILT_IN_GROUPS = ("all", "ungrouped")
_HOST_GROUPS = {"server": "servers", "storage": "storage", "border": "border_routers"}
_NETWORK_OS = {"eos": "arista.eos.eos", "junos": "junipernetworks.junos.junos", "nxos": "cisco.nxos.nxos"}
"""Community SONiC, Cumulus and FRR are Linux over SSH, and need none."""


def _variables(node: Node) -> str:
    """All text is quoted: YAML would read a rack named `007` or `no` as something else."""
    device = node.device
    texts = {
        "ansible_host": node.login,
        "ansible_network_os": _NETWORK_OS.get(device.nos, ""),
        "fabric_role": device.role,
        "fabric_model": device.model.id,
        "fabric_nos": device.nos,
        "fabric_tenant": node.tenant,
        "fabric_loopback": node.loopback,
        "fabric_bmc": "" if node.is_switch else node.management,
        "fabric_rack": node.rack.name,
    }
    pairs = [f'{key}: "{text}"' for key, text in texts.items() if text]
    pairs.append(f"fabric_rack_unit: {node.unit}" + f", fabric_asn: {node.asn}" * bool(node.asn))
    return ", ".join(pairs)


def _groups_of(node: Node, planes: int) -> Iterator[str]:
    device, network = node.device, node.network.name
    if node.is_switch:
        yield from ("switches", f"{network} switches", f"{network} {device.role}", f"nos {device.nos}")
        if network == NetworkName.GPU and device.pod >= 0:
            yield f"pod {device.pod + 1}"
        if network == NetworkName.GPU and planes > 1:
            yield f"plane {device.plane * planes // node.network.sizing.spec.total_planes + 1}"
    else:
        yield _HOST_GROUPS[device.role]
    if node.tenant:
        yield f"tenant {node.tenant}"
    yield f"rack {node.rack.name}"


def _rail_groups(cluster: Cluster) -> Iterator[tuple[str, str]]:
    """Each rail with the leaves that serve it, unless every leaf serves all."""
    fabric = cluster.design.fabric
    rows = np.flatnonzero(fabric.links.endpoint >= 0)
    rail, leaf = fabric.endpoints.rail[fabric.links.endpoint[rows]], fabric.links.b[rows]
    first = distinct_rows(rail, leaf)[0]
    if len(first) < fabric.rails * (fabric.tier == LEAF).sum():
        yield from ((f"rail {rail[row]}", fabric.names[leaf[row]]) for row in first.tolist())


def ansible_files(cluster: Cluster) -> Output:
    groups: dict[str, list[str]] = {}
    lines = [f"# {cluster.design.name}: add your own user, connection and credentials.", "all:", "  hosts:"]
    for node in cluster.nodes:
        if node.name in _BUILT_IN_GROUPS:
            yield Refusal(node.name, "left out: Ansible has a group of that name")
            continue
        lines.append(f'    "{node.name}": {{{_variables(node)}}}')
        for group in _groups_of(node, cluster.design.spec.fabric.planes):
            groups.setdefault(group, []).append(node.name)
    for group, leaf in _rail_groups(cluster):
        groups.setdefault(group, []).extend([leaf] * (leaf not in _BUILT_IN_GROUPS))
    lines.append("  children:")
    # Ansible warns of a group with a hyphen, or with the name of a host.
    for group, name in slugs(groups, "_", 80, (node.name for node in cluster.nodes)).items():
        lines.append(f"    {name}:\n      hosts:" + "".join([f'\n        "{host}":' for host in groups[group]]))
    yield ExportFile("inventory.yaml", "\n".join([*lines, ""]))
