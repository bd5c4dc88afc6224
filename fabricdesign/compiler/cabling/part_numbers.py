"""The part number and note under which a plug or cable is ordered, which depend on the hosts that take it."""

from __future__ import annotations

from typing import NamedTuple

from fabricdesign.catalog import Cable, DirectAttachCable, Part, Switch, Transceiver
from fabricdesign.model import Device

BY_SPECIFICATION = "order by specification"


class OrderedAs(NamedTuple):
    """What an order says for one part."""

    part_number: str
    """This is empty where the part is to be quoted from its specification."""
    note: str
    coded_for: str = ""
    """The vendors whose hosts a plug must be coded for, where no part number says so."""


def host_vendor(device: Device) -> str:
    """Name the vendor for which plugs in this device must be coded, or return an empty string if it is not known."""
    if isinstance(device.model, Switch):
        return device.model.vendor or ""
    if device.kind == "border" or device.nic is None:
        # A border router is the user's, so we don't know what it is.
        return ""
    return device.nic.vendor or ""


def part_number_caution(part: Part) -> str:
    """Give the note for a part whose number the catalog could not confirm."""
    return "part number unconfirmed" if "part_number" in part.unconfirmed else ""


def plug_ordering(part: Part, part_number: str | None, host_vendors: set[str]) -> OrderedAs:
    """Say how to order a transceiver, DAC or AOC.

    Hosts may turn away plugs that are coded for another vendor, so only the host vendor's own number is safe.
    """
    if part_number and host_vendors == {part.vendor}:
        return OrderedAs(part_number, part_number_caution(part))
    if isinstance(part, Transceiver):
        # A transceiver sits in one host, whose vendor may sell it under a number of its own.
        host_vendors_number = part.other_numbers.get(next(iter(host_vendors)))
        if host_vendors_number:
            return OrderedAs(host_vendors_number, "")
    if known_vendors := sorted(host_vendors - {""}):
        coded_for = " and ".join(known_vendors)
        return OrderedAs("", f"{BY_SPECIFICATION}, coded for {coded_for}", coded_for)
    return OrderedAs("", BY_SPECIFICATION)


def unconditional_ordering(part_number: str | None) -> OrderedAs:
    """Say how to order a part that suits any host, such as a patch cable or an adapter."""
    if part_number:
        return OrderedAs(part_number, "")
    return OrderedAs("", BY_SPECIFICATION)


def cable_ordering(part: Cable, length_m: float, host_vendors: set[str]) -> OrderedAs:
    """Say how to order a cable in one length."""
    if length_m not in part.lengths_m:
        return OrderedAs("", "made to length")
    part_number = part.part_numbers.get(length_m, part.part_number)
    if isinstance(part, DirectAttachCable) and part.kind != "twisted pair":
        ordering = plug_ordering(part, part_number, host_vendors)
    else:
        ordering = unconditional_ordering(part_number)
    if ordering.part_number and length_m not in part.part_numbers:
        return OrderedAs(ordering.part_number, "the part number is a family: order it in this length")
    return ordering
