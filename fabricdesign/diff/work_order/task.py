"""One line of a work order, which the page and the CSV file both show."""

from __future__ import annotations

from enum import StrEnum

from fabricdesign.records import dataclass


class TaskKind(StrEnum):
    """What a line asks for. Within a step, the kinds are done in this order."""

    OUTAGE = "outage"
    PROVISION = "provision"
    INSTALL = "install"
    CONFIGURE = "configure"
    HOST_FILES = "host files"
    STOP_JOBS = "stop jobs"
    PREPARE = "prepare"
    DRAIN = "drain"
    DRAIN_LINKS = "drain links"
    SHUT = "shut"
    UNPLUG_OUTSIDE = "unplug outside"
    UNPLUG = "unplug"
    TAKE_OUT = "take out"
    PUT_IN = "put in"
    SET_UP = "set up"
    START_DRAINED = "start drained"
    PLUG_OUTSIDE = "plug outside"
    PLUG = "plug"
    RELABEL = "relabel"
    BREAKOUT = "breakout"
    LIVE_PORT = "live port"
    LOAD = "load"
    DRAIN_AGAIN = "drain again"
    MANAGER = "subnet manager"
    VERIFY = "verify"
    UNDRAIN_LINKS = "undrain links"
    UNDRAIN = "undrain"
    TOOLS = "update tools"


@dataclass(frozen=True, kw_only=True)
class CrewTask:
    """One thing to do and tick off."""

    kind: TaskKind
    subject: str
    """The device's name, the cable's label, the network's name, or the step's links."""
    instruction: str = ""
    place: tuple[str, ...] = ()
    """Where the device stands, or each plug at the cable's lower end."""
    far_place: tuple[str, ...] = ()
    """Each plug at the cable's upper end."""
