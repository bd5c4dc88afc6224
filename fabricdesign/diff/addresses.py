"""ASNs, loopbacks and port addresses that come, go or change."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from fabricdesign.diff.link_table import Plant, joined
from fabricdesign.model import Design, Ints, ip_text

ADDRESS_KINDS = ("asn", "loopback", "link")


class AddressChange(NamedTuple):
    change: str
    kind: str
    network: str
    device: str
    port: str | None
    old: str | int | None
    new: str | int | None


def _routers(design: Design) -> dict[tuple[str, str, str], str | int]:
    found: dict[tuple[str, str, str], str | int] = {}
    for network in design.networks.values():
        if network.routing:
            routers = network.routing.routers
            for name, asn, ip in zip(
                network.fabric.names, routers.asn.tolist(), routers.loopback.tolist(), strict=True
            ):
                if asn:
                    found["asn", network.name, name] = asn
                if ip:
                    found["loopback", network.name, name] = ip_text(ip)
    return found


def _router_changes(old: Design, new: Design) -> Iterator[AddressChange]:
    before, after = _routers(old), _routers(new)
    for key in after | before:
        was, now = before.get(key), after.get(key)
        if was != now:
            yield AddressChange("changed" if was and now else "removed" if was else "added", *key, None, was, now)


def _ports(plant: Plant, ends: Ints) -> Iterator[tuple[str, str, str, str]]:
    """Network, device, port and address."""
    rows = ends // 2
    ips = zip(plant.ip.ravel()[ends].tolist(), plant.prefix_length[rows].tolist(), strict=True)
    texts = [f"{ip_text(ip)}/{length}" for ip, length in ips]
    return zip(plant.network[rows], plant.device.ravel()[ends], plant.port.ravel()[ends], texts, strict=True)


def _link_changes(old: Plant, new: Plant) -> Iterator[AddressChange]:
    had, has = np.flatnonzero(old.ip), np.flatnonzero(new.ip)
    in_old, in_new = joined(old.end.ravel()[had], new.end.ravel()[has])
    was, now = had[in_old], has[in_new]
    other = (old.ip.ravel()[was] != new.ip.ravel()[now]) | (old.prefix_length[was // 2] != new.prefix_length[now // 2])
    for before, after in zip(_ports(old, was[other]), _ports(new, now[other]), strict=True):
        yield AddressChange("changed", "link", *after[:3], before[3], after[3])
    for network, device, port, address in _ports(old, np.delete(had, in_old)):
        yield AddressChange("removed", "link", network, device, port, address, None)
    for network, device, port, address in _ports(new, np.delete(has, in_new)):
        yield AddressChange("added", "link", network, device, port, None, address)


def address_changes(old: Design, new: Design, old_plant: Plant, new_plant: Plant) -> list[AddressChange]:
    """Those that change come first: they are the ones that interrupt traffic."""
    found = [*_router_changes(old, new), *_link_changes(old_plant, new_plant)]
    return [own for change in ("changed", "removed", "added") for own in found if own.change == change]
