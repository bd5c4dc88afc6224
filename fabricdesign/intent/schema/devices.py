"""The keys that make exceptions for single devices."""

from collections.abc import Mapping
from typing import Annotated, Any

from pydantic import BeforeValidator, Field

from fabricdesign.errors import BadValueError
from fabricdesign.intent.schema.hardware import Keys, Nos, SwitchChoice
from fabricdesign.intent.values import Flag, Name, ParsedBy, as_items, one_line, parse_name, whole_number

_MAX_DEVICES = 10_000


def _parse_port_names(value: Any) -> tuple[str, ...]:
    """Read a list of ports, or one text with commas between them. A port that is listed twice counts once."""
    name_by_lower_case: dict[str, str] = {}
    for item in as_items(value):
        for word in one_line(item, "[swp1s0, swp1s1]").split(","):
            if name := word.strip():
                name_by_lower_case.setdefault(name.lower(), name)
    return tuple(name_by_lower_case.values())


class DeviceKeys(Keys):
    switch: SwitchChoice | None = None
    """Another model for this switch."""
    nos: Nos | None = None
    """Another OS for it. Default: that of its tier, if its model runs it."""
    unusable_ports: Annotated[tuple[str, ...], ParsedBy(_parse_port_names, {"type": ["string", "array"]}, list)] = ()
    """Its dead or reserved ports, named as in `links.csv`. Their links move to free ones."""
    rack: Name | None = None
    """The rack that this switch or server must stand in."""
    rack_unit: Annotated[int, whole_number(1, 60)] | None = None
    """The lowest rack unit that it takes there, from 1."""
    retired: Flag | None = None
    """`true` takes a GPU server out of service. It keeps its number, and still counts in `gpus`."""


def _by_valid_name(value: Any) -> Any:
    """Check the devices' names, which keep their case and punctuation. A name with no keys counts as not written."""
    if not isinstance(value, Mapping):
        return value
    keys_by_name = {}
    lower_case_names = set()
    for typed, keys in value.items():
        try:
            name = parse_name(typed)
        except BadValueError:
            raise BadValueError("is no device's name", "name one device, as devices.csv does", (str(typed),)) from None
        if name.lower() in lower_case_names:
            raise BadValueError("is given twice", "keep one of the two", (name,))
        lower_case_names.add(name.lower())
        if keys is not None:
            keys_by_name[name] = keys
    return keys_by_name


Devices = Annotated[dict[str, DeviceKeys], Field(max_length=_MAX_DEVICES), BeforeValidator(_by_valid_name)]
