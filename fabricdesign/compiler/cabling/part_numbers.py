"""The part number and note under which a plug or cable is ordered, which depend on the hosts that take it."""

from __future__ import annotations

from fabricdesign.catalog import Cable, DirectAttachCable, Part, Switch, Transceiver
from fabricdesign.model import Device, Sizing

BY_SPECIFICATION = "order by specification"


def host_vendor(device: Device, sizing: Sizing) -> str:
    if isinstance(device.model, Switch):
        return device.model.vendor or ""
    # A border router is the user's, so we don't know what its modules must be coded for.
    return "" if device.kind == "border" else sizing.spec.host.nic.vendor or ""


def caution(part: Part) -> str:
    return "part number unconfirmed" if "part_number" in part.unconfirmed else ""


def plug_ordering(part: Part, part_number: str | None, hosts: set[str]) -> tuple[str, str]:
    """Hosts may turn away plugs that are coded for another maker, so only the host maker's number is safe."""
    if part_number and hosts == {part.vendor}:
        return part_number, caution(part)
    if isinstance(part, Transceiver) and (number := part.other_numbers.get(next(iter(hosts)))):
        return number, ""
    named = " and ".join(sorted(hosts - {""}))
    return "", BY_SPECIFICATION + (f", coded for {named}" if named else "")


def cable_ordering(part: Cable, length_m: float, hosts: set[str]) -> tuple[str, str]:
    if length_m not in part.lengths_m:
        return "", "made to length"
    part_number = part.part_numbers.get(length_m, part.part_number)
    if isinstance(part, DirectAttachCable) and part.kind != "twisted pair":
        part_number, note = plug_ordering(part, part_number, hosts)
    else:
        note = "" if part_number else BY_SPECIFICATION
    if part_number and length_m not in part.part_numbers:
        note = "the part number is a family: order it in this length"
    return part_number or "", note
