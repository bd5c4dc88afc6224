"""All that it takes to turn one design into another."""

from __future__ import annotations

from dataclasses import dataclass

from fabricdesign.diff.addresses import AddressChange, address_changes
from fabricdesign.diff.cable_work import CableWork, cable_work
from fabricdesign.diff.devices import DeviceChange, device_changes
from fabricdesign.diff.link_table import plants
from fabricdesign.diff.parts import PartChange, part_changes
from fabricdesign.model import Design


@dataclass(frozen=True, eq=False, repr=False)
class Difference:
    parts: list[PartChange]
    devices: list[DeviceChange]
    cables: CableWork
    addresses: list[AddressChange]


def difference(old: Design, new: Design) -> Difference:
    """Over all networks. Files are compared apart, since rendering them takes longer than all of this."""
    before, after = plants(old, new)
    return Difference(
        part_changes(old, new),
        device_changes(old, new),
        cable_work(before, after),
        address_changes(old, new, before, after),
    )
