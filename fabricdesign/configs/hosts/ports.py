"""Finds the hosts' links and interfaces in one network."""

from __future__ import annotations

from collections.abc import Collection

import numpy as np

from fabricdesign.model import SERVER, Fabric, Ints

_CONFIGURED_ROLES = ("server", "storage")
"""The hosts that get files. Border routers are left to the user."""


def host_links(fabric: Fabric, only: Collection[str] | None = None) -> Ints:
    """List the links of every host, or of `only` these, host by host and in the order of their ports."""
    links = fabric.links
    names = set(fabric.names if only is None else only)
    is_wanted = np.array([device.role in _CONFIGURED_ROLES and device.name in names for device in fabric.devices])
    rows = np.flatnonzero((fabric.link_tier == SERVER) & is_wanted[links.a])
    return rows[np.lexsort((links.a_port[rows], links.a[rows]))]


def links_by_role(fabric: Fabric) -> dict[str, Ints]:
    """List the links of the servers and those of the storage nodes, leaving out a role that has none."""
    device_roles = np.array([device.role for device in fabric.devices])
    links = {}
    for role in _CONFIGURED_ROLES:
        has_role = device_roles == role
        rows = np.flatnonzero(has_role[fabric.links.a])
        if len(rows) > 0:
            links[role] = rows
    return links


def interface_names(fabric: Fabric, rows: Ints) -> list[str]:
    """List the distinct names of the ports at the hosts' end of these links."""
    ports = np.unique(fabric.links.a_port[rows])
    return list(dict.fromkeys(fabric.ports[port].name for port in ports))


def server_interfaces(fabric: Fabric) -> list[str]:
    """List the names of the ports that GPU servers have in this network."""
    return interface_names(fabric, links_by_role(fabric)["server"])
