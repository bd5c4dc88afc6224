"""Writes ports.tsv, from which nic-mode.sh and accept.sh learn what the design plans for a host."""

from __future__ import annotations

import numpy as np

from fabricdesign.configs.hosts.neighbors import port_ids, system_names
from fabricdesign.configs.hosts.nic_mode import nic_uses
from fabricdesign.configs.hosts.ports import host_links, host_networks
from fabricdesign.enums import NetworkName
from fabricdesign.model import Design, Ints, Network
from fabricdesign.model.columns import distinct_rows, ordinals
from fabricdesign.model.texts import Texts, address_texts, joined_lines, numerals, pick

COLUMNS = (
    *("host", "port", "network", "nic", "slot", "leaf", "leaf_port"),
    *("mtu", "address", "gateway", "peer", "loopback", "pkey"),
)
_NONE = "-"
"""The shell's `read` skips an empty field."""
_INFINIBAND_MTU = 4096
_FULL_MEMBER = 0x8000


def port_table(design: Design) -> str:
    """Write a line for each port of each server and storage node."""
    return "\t".join(COLUMNS) + "\n" + "".join(_lines(design, network) for network in host_networks(design))


def _lines(design: Design, network: Network) -> str:
    fabric = network.fabric
    rows = host_links(network)
    if not len(rows):
        return ""
    port = fabric.links.a_port[rows]
    nic_by_link = np.empty(len(fabric.links), object)
    for use in nic_uses(network):
        nic_by_link[use.rows] = use.key
    columns: dict[str, Texts | str] = {
        "host": pick(fabric.names, fabric.links.a[rows]),
        "port": pick([each.name for each in fabric.ports], port),
        "network": str(network.name),
        "nic": nic_by_link[rows],
        "slot": numerals(fabric.port_slot[port]),
        "leaf": system_names(fabric, rows),
        "leaf_port": port_ids(design, network, rows),
    }
    if network.routing:
        columns |= _ethernet_columns(network, rows)
    else:
        columns |= _infiniband_columns(design, rows)
    pieces: list[Texts | str] = []
    for name in COLUMNS:
        pieces += [columns.get(name, _NONE), "\t"]
    return joined_lines(*pieces[:-1], "\n")


def _ethernet_columns(network: Network, rows: Ints) -> dict[str, Texts | str]:
    assert network.routing
    links = network.routing.links
    return {
        "mtu": numerals(links.a_mtu[rows]),
        "address": address_texts(links.a_ip[rows]),
        "gateway": address_texts(links.b_ip[rows]),
        "peer": _optional_addresses(_peer_addresses(network, rows)),
        "loopback": _optional_addresses(network.routing.routers.loopback[network.fabric.links.a[rows]]),
    }


def _infiniband_columns(design: Design, rows: Ints) -> dict[str, Texts | str]:
    spec = design.spec
    keys = [f"{tenant.vni | _FULL_MEMBER:#06x}" for tenant in spec.tenants]
    server = design.fabric.position[design.fabric.links.a[rows]]
    return {"mtu": str(_INFINIBAND_MTU), "pkey": pick(keys, np.asarray(spec.tenant_by_server)[server])}


def _optional_addresses(addresses: Ints) -> Texts:
    texts = address_texts(addresses)
    texts[addresses == 0] = _NONE
    return texts


def _peer_addresses(network: Network, rows: Ints) -> Ints:
    """Choose for each port another host's that it may reach, or 0 if there is none.

    It is halfway round the ports of the same tenant, rail and plane, and so on another leaf wherever that can be.
    """
    assert network.routing
    fabric = network.fabric
    host = fabric.links.a[rows]
    alike = [network.routing.routers.tenant[host]]
    if network.name == NetworkName.GPU:
        endpoint = fabric.links.endpoint[rows]
        alike += [fabric.endpoints.rail[endpoint], fabric.endpoints.plane[endpoint]]
    _, group = distinct_rows(*alike)
    sizes = np.bincount(group)
    starts = np.cumsum(sizes) - sizes
    place = (ordinals(group) + sizes[group] // 2) % sizes[group]
    peer = np.argsort(group, kind="stable")[starts[group] + place]
    return np.where(host[peer] != host, network.routing.links.a_ip[rows][peer], 0)
