"""The keys of the management network's way in, its provisioning server, and the user's list of serials and MACs."""

import re
from collections.abc import Mapping
from typing import Annotated, Any, Self

from pydantic import BeforeValidator, model_validator

from fabricdesign.errors import BadValueError
from fabricdesign.files import Section
from fabricdesign.intent.schema.hardware import Keys
from fabricdesign.intent.schema.services import parse_address, parse_host
from fabricdesign.intent.values import Asn, Name, ParsedBy, Prefix, as_items, one_line, parse_file_path
from fabricdesign.units import typed_text

_MAX_HANDOFFS = 8
_MAX_URL_LENGTH = 200
"""A DHCP option holds 255 bytes, and the script's path comes on top."""
_MAX_TCP_PORT = 65_535
_URL = re.compile(
    r"(?P<scheme>(?i:https?))://(?P<host>[A-Za-z0-9][A-Za-z0-9.-]*)(:(?P<port>[0-9]{1,5}))?(/[A-Za-z0-9._~-]+)*"
)
_MAC_SEPARATOR = re.compile(r" ?[:.\u2010-\u2015-] ?| ")
_MAC_OCTETS = 6
_SERIAL = re.compile(r"[A-Z0-9][A-Z0-9._/-]{4,63}")


def parse_mac(value: Any) -> str:
    """Read a MAC address in any usual spelling, and give it like `0c:42:a1:00:00:01`."""
    text = typed_text(value, "0c:42:a1:00:00:01")
    groups = _MAC_SEPARATOR.split(text.lower().removeprefix("0x"))
    if len(groups) == _MAC_OCTETS and all(groups):
        # BSD and macOS print an octet without its leading zero.
        groups = [group.zfill(2) for group in groups]
    digits = "".join(groups)
    if len(set(map(len, groups))) > 1 or not re.fullmatch(r"[0-9a-f]{12}", digits):
        fix = "give 12 hexadecimal digits, like 0c:42:a1:00:00:01; in a spreadsheet, format the column as text"
        raise BadValueError(f"{text!r:.80} is not a MAC address", fix)
    octets = bytes.fromhex(digits)
    is_multicast = octets[0] & 1
    if is_multicast or not any(octets):
        raise BadValueError(f"{text} is no port's own MAC address", "copy it from the device's label again")
    return octets.hex(":")


def parse_serial(value: Any) -> str:
    """Read a serial number, in capitals as devices send it."""
    text = typed_text(value, "MT2314X01234")
    if not text.isascii() or not _SERIAL.fullmatch(text.upper()):
        fix = "give 5 to 64 letters and digits as on the label; in a spreadsheet, format the column as text"
        raise BadValueError(f"{text!r:.80} is not a serial number", fix)
    return text.upper()


def _parse_url(value: Any) -> str:
    """Read a URL of which no sign means anything to a shell, a config or a DHCP server."""
    text = typed_text(value, "http://172.20.1.5/hall-a").rstrip("/")
    if "@" in text:
        raise BadValueError("holds a login, which DHCP would hand to every switch", "serve the files without one")
    url = _URL.fullmatch(text)
    if not url or len(text) > _MAX_URL_LENGTH or not 0 < int(url["port"] or 80) <= _MAX_TCP_PORT:
        fix = f"write it like http://172.20.1.5:8080/hall-a, in up to {_MAX_URL_LENGTH} letters, digits and . _ ~ - /"
        raise BadValueError(f"{text!r:.80} is not a plain HTTP or HTTPS URL", fix)
    parse_host(url["host"])
    return url["scheme"].lower() + text[url.end("scheme") :]


def _parse_switch_ports(value: Any) -> tuple[str, ...]:
    ports = tuple(typed_text(item, "oob-leaf001:swp52") for item in as_items(value))
    for port in ports:
        if not re.fullmatch(r"[\w.-]+:[\w./:-]+", port, re.ASCII):
            raise BadValueError(f"{port!r:.80} is not a switch's port", "write it like oob-leaf001:swp52")
    if len(ports) > _MAX_HANDOFFS:
        raise BadValueError(f"lists {len(ports):,} ports", f"list at most {_MAX_HANDOFFS}")
    return ports


def _parse_path(value: Any) -> str:
    return parse_file_path(value, "serials.csv")


class Handoff(Keys):
    ports: Annotated[tuple[str, ...], ParsedBy(_parse_switch_ports, {"type": ["string", "array"]}, list)] = ()
    """Free ports of management switches, like `oob-leaf001:swp52`. Default: a spare uplink on each of two leaves."""
    asn: Asn | None = None
    """Of the site's routers. Default: 65534."""
    addresses: Prefix | None = None
    """Pool for these links' /31s. Default: the end of `management.addressing.fabric_links`."""


class Provisioning(Keys):
    server: Annotated[str, ParsedBy(parse_address, {"type": "string"})] | None = None
    """The IPv4 address at the site to which DHCP is relayed. Our Kea config needs a Kea of its own there; for a DHCP
    server that you share, use `provisioning/reservations.csv`. Default: a server on a management leaf's free port."""
    url: Annotated[str, ParsedBy(_parse_url, {"type": "string"})] | None = None
    """Where the bundle's `configs/` and `provisioning/` are served. Default: `http://` and the server's address."""


class InventoryItem(Keys):
    device: Name
    """A switch or server."""
    port: Name | None = None
    """One of its management ports, such as `dpu1`. Default: the first."""
    mac: Annotated[str, ParsedBy(parse_mac, {"type": "string"})] | None = None
    """Of that port."""
    serial: Annotated[str, ParsedBy(parse_serial, {"type": ["string", "integer"]})] | None = None
    """Of a switch."""

    @model_validator(mode="after")
    def _has_an_identifier(self) -> Self:
        if not self.mac and not self.serial:
            raise BadValueError(f"{self.device} has neither a mac nor a serial", "give one, or leave the item out")
        return self


class Inventory(Keys):
    file: Annotated[str, ParsedBy(_parse_path, {"type": "string"})] | None = None
    """A CSV or xlsx file, relative to the intent."""
    sheet: Annotated[str, ParsedBy(lambda value: one_line(value, "Switches"), {"type": "string"})] | None = None
    """Default: the one sheet that has devices and their MACs or serials."""
    listed: tuple[InventoryItem, ...] = ()
    """The devices themselves in place of a file, as a manifest has them."""


def _section_path_or_list(value: Any) -> Any:
    """Read a path as short for `{file: ...}`, and a list as short for `{listed: ...}`."""
    if isinstance(value, Mapping | Section):
        return value
    if isinstance(value, list | tuple):
        return {"listed": value}
    return {"file": _parse_path(value)}


OptionalInventory = Annotated[
    Inventory | None,
    BeforeValidator(_section_path_or_list, json_schema_input_type=Inventory | tuple[InventoryItem, ...] | str),
]
