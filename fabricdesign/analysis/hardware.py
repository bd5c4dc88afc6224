"""The different NICs and server models in a fabric, which may mix generations."""

from __future__ import annotations

from collections.abc import Iterable
from typing import NamedTuple

from fabricdesign.catalog import Nic, Server
from fabricdesign.model import Device, Fabric


class NicUse(NamedTuple):
    """One model of NIC, and the names of the hosts that have it."""

    nic: Nic
    hosts: list[str]


def nics_in(fabric: Fabric) -> list[NicUse]:
    """List each model of NIC, in the order of the hosts."""
    uses: dict[str, NicUse] = {}
    for host in fabric.servers:
        if host.nic:
            uses.setdefault(host.nic.id, NicUse(host.nic, [])).hosts.append(host.name)
    return list(uses.values())


def server_models(devices: Iterable[Device]) -> list[Server]:
    """List each model of server among these devices, in their order."""
    return list({device.model.id: device.model for device in devices if isinstance(device.model, Server)}.values())
