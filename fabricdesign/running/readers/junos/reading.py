"""One config while it is read: its tree, how to make values of it, and what went wrong."""

from __future__ import annotations

import ipaddress
import re
from dataclasses import dataclass, field
from functools import lru_cache
from typing import TypeVar

from fabricdesign.errors import InputError, Position, Problem
from fabricdesign.running.model.switch import NameUse, Slip, SlipKind, UnreadLine
from fabricdesign.running.model.values import Place, Value
from fabricdesign.running.readers.junos.tree import UNREAD, Node

T = TypeVar("T")
_OCTET = r"(?:25[0-5]|2[0-4][0-9]|1[0-9][0-9]|[1-9]?[0-9])"
_IPV4 = re.compile(rf"{_OCTET}(?:\.{_OCTET}){{3}}")
_IPV4_PREFIX = re.compile(rf"{_IPV4.pattern}/(?:3[0-2]|[12]?[0-9])")
_ASN = re.compile(r"(?:([0-9]{1,5})\.)?([0-9]{1,10})L?")


def whole_number(text: str) -> int | None:
    if text.isascii() and text.isdigit() and len(text) <= 10:
        return int(text)
    return None


@lru_cache(maxsize=1024)
def parse_asn(text: str) -> int | None:
    """Read a plain or a dotted AS number."""
    match = _ASN.fullmatch(text)
    if not match:
        return None
    asn = (int(match[1] or 0) << 16) + int(match[2])
    return asn if asn < 2**32 else None


@dataclass(kw_only=True)
class Reading:
    """A config's tree, with what has been noted about it so far."""

    file: str
    root: Node
    is_whole: bool = False
    group_names: set[str] = field(default_factory=set)
    """The groups that may be applied, inactive ones included."""
    missing_groups: dict[str, NameUse] = field(default_factory=dict)
    slips: dict[int, Slip] = field(default_factory=dict)
    unread: dict[int, UnreadLine] = field(default_factory=dict)
    names: dict[str, str] = field(default_factory=dict)

    def place(self, node: Node) -> Place:
        return Place(self.file, node.line)

    def error(self, node: Node, message: str, fix: str) -> InputError:
        return InputError(Problem((), message, fix, self.file, Position(node.line, 1)))

    def stated(self, value: T, node: Node) -> Value[T]:
        return Value(value, self.file, node.line)

    def default(self, value: T, block: Node, *others: Node | None) -> Value[T] | None:
        """Give a default, unless a line that we lack or did not understand, in any of these blocks, may overrule it."""
        if not self.is_whole or UNREAD in block.children:
            return None
        for other in others:
            if other and UNREAD in other.children:
                return None
        return Value(value, self.file, block.line, True)

    def note_unread(self, node: Node, keywords: str) -> None:
        self.unread[node.line] = UnreadLine(self.place(node), keywords)

    def note_slip(self, node: Node, message: str, fix: str, kind: SlipKind = "bad-prefix") -> None:
        self.slips[node.line] = Slip(self.place(node), message, fix, kind=kind)

    def number(self, node: Node | None, keywords: str) -> Value[int] | None:
        if node is None:
            return None
        number = whole_number(node.text)
        if number is None:
            self.note_unread(node, keywords)
            return None
        return Value(number, self.file, node.line)

    def asn(self, node: Node | None, keywords: str) -> Value[int] | None:
        if node is None or not node.text:
            return None
        asn = parse_asn(node.text)
        if asn is None:
            self.note_unread(node, keywords)
            return None
        return Value(asn, self.file, node.line)

    def address(self, text: str, node: Node) -> Value[str] | None:
        """Read an address that has no prefix length."""
        if _IPV4.fullmatch(text):
            return Value(text, self.file, node.line)
        try:
            return self.stated(str(ipaddress.ip_address(text)), node)
        except ValueError:
            self.note_slip(node, "this is not an IP address", "correct the address")
            return None

    def prefix(self, text: str, node: Node) -> Value[str] | None:
        """Read an address with its prefix length, which is a host's where none is given."""
        if _IPV4_PREFIX.fullmatch(text):
            return Value(text, self.file, node.line)
        address, slash, length = text.partition("/")
        # Junos fills in the zeros of `0/0` and `10.1/16`.
        if slash and ":" not in address:
            address += ".0" * (3 - address.count("."))
        try:
            return self.stated(str(ipaddress.ip_interface(address + slash + length)), node)
        except ValueError:
            self.note_slip(node, "this is not an IP address with a prefix length", "correct the address")
            return None
