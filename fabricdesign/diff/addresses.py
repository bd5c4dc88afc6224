"""ASNs, loopbacks and port addresses that come, go or change."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from fabricdesign.diff.numbered_links import NumberedLinks, matching_rows
from fabricdesign.diff.result import AddressChange, AddressChangeKind, AddressKind
from fabricdesign.enums import NetworkName
from fabricdesign.model import Ints, ip_text
from fabricdesign.model.link_table import LinkTable


class _AddressHolder(NamedTuple):
    """What an address belongs to: a router, or for a link address one of its ports."""

    kind: AddressKind
    network: NetworkName
    device: str
    port: str | None = None


def address_changes(old: NumberedLinks, new: NumberedLinks) -> list[AddressChange]:
    """List the addresses that differ. Those that change come first, since they are the ones that interrupt traffic."""
    found = [*_router_changes(old.table, new.table), *_link_changes(old, new)]
    return [address for change in AddressChangeKind for address in found if address.change == change]


def _change(holder: _AddressHolder, *, old: str | int | None, new: str | int | None) -> AddressChange:
    if old is None:
        change = AddressChangeKind.ADDED
    elif new is None:
        change = AddressChangeKind.REMOVED
    else:
        change = AddressChangeKind.CHANGED
    return AddressChange(
        change=change,
        kind=holder.kind,
        network=holder.network,
        device=holder.device,
        port=holder.port,
        old=old,
        new=new,
    )


def _router_changes(old: LinkTable, new: LinkTable) -> Iterator[AddressChange]:
    old_values = _asns_and_loopbacks(old)
    new_values = _asns_and_loopbacks(new)
    for holder in new_values | old_values:
        before = old_values.get(holder)
        after = new_values.get(holder)
        if before != after:
            yield _change(holder, old=before, new=after)


def _asns_and_loopbacks(table: LinkTable) -> dict[_AddressHolder, str | int]:
    values: dict[_AddressHolder, str | int] = {}
    for network in table.networks:
        if not network.routing:
            continue
        asns = network.routing.routers.asn.tolist()
        loopbacks = network.routing.routers.loopback.tolist()
        for device, asn, loopback in zip(network.fabric.names, asns, loopbacks, strict=True):
            if asn:
                values[_AddressHolder(AddressKind.ASN, network.name, device)] = asn
            if loopback:
                values[_AddressHolder(AddressKind.LOOPBACK, network.name, device)] = ip_text(loopback)
    return values


def _link_changes(old: NumberedLinks, new: NumberedLinks) -> Iterator[AddressChange]:
    """Compare the addresses of link ends. An end is an index into a flattened column, so its link is `end // 2`."""
    old_ends = np.flatnonzero(old.table.ip)
    new_ends = np.flatnonzero(new.table.ip)
    shared_in_old, shared_in_new = matching_rows(old.end_id.ravel()[old_ends], new.end_id.ravel()[new_ends])

    old_shared = old_ends[shared_in_old]
    new_shared = new_ends[shared_in_new]
    differs = old.table.ip.ravel()[old_shared] != new.table.ip.ravel()[new_shared]
    differs |= old.table.prefix_length[old_shared // 2] != new.table.prefix_length[new_shared // 2]
    old_addresses = _port_addresses(old.table, old_shared[differs])
    new_addresses = _port_addresses(new.table, new_shared[differs])
    for (_, before), (holder, after) in zip(old_addresses, new_addresses, strict=True):
        yield _change(holder, old=before, new=after)

    for holder, address in _port_addresses(old.table, np.delete(old_ends, shared_in_old)):
        yield _change(holder, old=address, new=None)
    for holder, address in _port_addresses(new.table, np.delete(new_ends, shared_in_new)):
        yield _change(holder, old=None, new=address)


def _port_addresses(table: LinkTable, ends: Ints) -> Iterator[tuple[_AddressHolder, str]]:
    """Yield each of these ends' port, and its address with the prefix length."""
    links = ends // 2
    columns = (
        table.network_name[links],
        table.device_name.ravel()[ends],
        table.port_name.ravel()[ends],
        table.ip.ravel()[ends],
        table.prefix_length[links],
    )
    for network, device, port, ip, prefix_length in zip(*(column.tolist() for column in columns), strict=True):
        yield _AddressHolder(AddressKind.LINK, network, device, port), f"{ip_text(ip)}/{prefix_length}"
