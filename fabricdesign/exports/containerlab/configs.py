"""The files with which each node of a lab starts."""

from __future__ import annotations

import json
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from fabricdesign.configs.lab_frr import lab_frr_files
from fabricdesign.configs.views import switch_views
from fabricdesign.enums import NetworkName
from fabricdesign.exports.cluster import Cluster, ExportFile
from fabricdesign.exports.containerlab.ports import LabPorts
from fabricdesign.model import ip_text
from fabricdesign.resources import template_environment

_FIRST_TABLE = 1001


class LabInterface(NamedTuple):
    port: str
    lab_port: str
    address: str
    prefix_length: int
    far_address: str
    mtu: int
    network: str


def ends_by_node(cluster: Cluster, ports: LabPorts) -> dict[str, list[LabInterface]]:
    wires, networks = cluster.wires, list(cluster.design.networks)
    ends: dict[str, list[LabInterface]] = {}
    for link in np.flatnonzero(ports.wired).tolist():
        ips, mtus = [ip_text(ip) for ip in wires.ip[link].tolist()], wires.mtu[link].tolist()
        length, network = int(wires.prefix_length[link]), networks[wires.network[link]]
        for side in (0, 1):
            port, lab_port = cluster.end_ports[link, side], ports.names[link, side]
            end = LabInterface(port, lab_port, ips[side], length, ips[1 - side], mtus[side], network)
            ends.setdefault(cluster.end_names[link, side], []).append(end)
    return ends


def host_commands(ends: list[LabInterface], own_address: str) -> Iterator[str]:
    """Each address has a table of its own, so that a packet leaves by the port that has its source."""
    for table, end in enumerate(ends, _FIRST_TABLE):
        yield f"ip link set {end.lab_port} mtu {end.mtu} up"
        yield f"ip address add {end.address}/{end.prefix_length} dev {end.lab_port}"
        yield f"ip route add default via {end.far_address} dev {end.lab_port} table {table}"
        yield f"ip rule add from {end.address} table {table}"
    hops = " ".join(
        f"nexthop via {end.far_address} dev {end.lab_port}" for end in ends if end.network == NetworkName.FRONTEND
    )
    if own_address and hops:
        yield f"ip address add {own_address}/32 dev lo"
        yield f"ip route add default src {own_address} {hops}"


def switch_files(cluster: Cluster, ends: dict[str, list[LabInterface]], ceos: set[str]) -> Iterator[ExportFile]:
    views = [view for network in cluster.networks for view in switch_views(cluster.design, network)]
    for view in views:
        names = {end.port: end.lab_port for end in ends.get(view.hostname, ())}
        if view.hostname in ceos:
            data = {"ManagementIntf": {"eth0": "Management1"}, "EthernetIntf": {v: k for k, v in names.items()}}
            files = {"EosIntfMapping.json": json.dumps(data, indent=2) + "\n"}
        else:
            files = lab_frr_files(view, names)
        yield from (ExportFile(f"nodes/{view.hostname}/{name}", text) for name, text in files.items())
    if len(views) > len(ceos):
        for name in ("daemons", "start.sh"):
            yield ExportFile(name, template_environment().get_template(f"containerlab/{name}.j2").render())
