"""One row of the cable work, in `diff`'s JSON and in its CSV file."""

from __future__ import annotations

from enum import StrEnum

from fabricdesign.enums import NetworkName
from fabricdesign.records import dataclass


class CableAction(StrEnum):
    """The work on a link that differs. A link gets the first action that fits."""

    REMOVE = "remove"
    """It shares no end with a link of the new design."""
    MOVE = "move"
    """One end stays in its port, and the other goes to another."""
    REROUTE = "reroute"
    """It has the same ports, but a device is moved or shifted, or a patch panel's port is another."""
    REPLACE = "replace"
    """It has the same ports and places, with another cable or transceiver."""
    REPLUG = "replug"
    """It has the same parts, in a replaced device."""
    RELABEL = "relabel"
    """Only a port's name, the label or the speed differs."""
    RECONFIGURE = "reconfigure"
    """Only in a step: its cable stays, but it goes down while its addresses or a device at its ends change."""
    ADD = "add"
    """It shares no end with a link of the old design."""


@dataclass(frozen=True)
class CableWorkRow:
    """One link that differs. A field that does not apply is null, as all `old_` fields are for an added link.

    Links that share a cable or a transceiver repeat it, so parts are to be ordered from `buy` and not by counting rows.
    """

    action: CableAction
    """What to do."""
    network: NetworkName
    """The network that the link belongs to."""
    tiers: str
    """The roles of the link's ends, as in `leaf-spine`."""
    kept_end: str | None
    """The end of a moved link that stays in its port: `a`, on the lower tier, or `b`."""

    old_cable: str | None
    """The old cable's label."""
    old_cable_part: str | None
    """The old cable's id in the catalog."""
    old_length_m: float | None
    """The old cable's length."""
    old_speed_gbps: int | None
    """The old link's speed."""
    old_a_rack: str | None
    """The rack of the old link's lower end."""
    old_a_unit: int | None
    """The lowest rack unit of the device at the old link's lower end."""
    old_a_device: str | None
    """The device at the old link's lower end."""
    old_a_cage: int | None
    """The cage at the old link's lower end, as the faceplate numbers it."""
    old_a_port: str | None
    """The port at the old link's lower end."""
    old_a_module: str | None
    """The transceiver at the old link's lower end."""
    old_b_rack: str | None
    """The rack of the old link's upper end."""
    old_b_unit: int | None
    """The lowest rack unit of the device at the old link's upper end."""
    old_b_device: str | None
    """The device at the old link's upper end."""
    old_b_cage: int | None
    """The cage at the old link's upper end, as the faceplate numbers it."""
    old_b_port: str | None
    """The port at the old link's upper end."""
    old_b_module: str | None
    """The transceiver at the old link's upper end."""
    old_cable_fate: str | None
    """What becomes of the old cable: `keep`, `recover` or `left over`."""
    old_a_module_fate: str | None
    """What becomes of the old transceiver at the lower end: `keep`, `recover` or `left over`."""
    old_b_module_fate: str | None
    """What becomes of the old transceiver at the upper end: `keep`, `recover` or `left over`."""

    new_cable: str | None
    """The new cable's label."""
    new_cable_part: str | None
    """The new cable's id in the catalog."""
    new_length_m: float | None
    """The new cable's length."""
    new_speed_gbps: int | None
    """The new link's speed."""
    new_a_rack: str | None
    """The rack of the new link's lower end."""
    new_a_unit: int | None
    """The lowest rack unit of the device at the new link's lower end."""
    new_a_device: str | None
    """The device at the new link's lower end."""
    new_a_cage: int | None
    """The cage at the new link's lower end, as the faceplate numbers it."""
    new_a_port: str | None
    """The port at the new link's lower end."""
    new_a_module: str | None
    """The transceiver at the new link's lower end."""
    new_b_rack: str | None
    """The rack of the new link's upper end."""
    new_b_unit: int | None
    """The lowest rack unit of the device at the new link's upper end."""
    new_b_device: str | None
    """The device at the new link's upper end."""
    new_b_cage: int | None
    """The cage at the new link's upper end, as the faceplate numbers it."""
    new_b_port: str | None
    """The port at the new link's upper end."""
    new_b_module: str | None
    """The transceiver at the new link's upper end."""
    new_cable_source: str | None
    """Where the new cable comes from: `keep`, `recover` or `buy`."""
    new_cable_from: str | None
    """The label of the old cable that serves as the new one."""
    new_a_module_source: str | None
    """Where the new transceiver at the lower end comes from: `keep`, `recover` or `buy`."""
    new_a_module_from: str | None
    """The `device:cageN` from which the transceiver at the lower end is recovered."""
    new_b_module_source: str | None
    """Where the new transceiver at the upper end comes from: `keep`, `recover` or `buy`."""
    new_b_module_from: str | None
    """The `device:cageN` from which the transceiver at the upper end is recovered."""
