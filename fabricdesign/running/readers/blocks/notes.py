"""What a reader notes beside the values: lines that it skipped or could not read, slips, and names."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from itertools import takewhile
from typing import TypeVar

from fabricdesign.running.model.switch import NameUse, Slip, SlipKind, UnreadLine
from fabricdesign.running.model.values import Place, Value
from fabricdesign.running.readers.blocks.tree import Line
from fabricdesign.running.readers.blocks.words import MistypedError

T = TypeVar("T")

_KEYWORD_TEXT = """
    access-group access-list address address-family bandwidth bfd bgp breakout buffer channel-group class class-map
    congestion-control cos dcbx drop dscp dynamic ecn encapsulation error-correction evpn fec fib flowcontrol hardware
    input interface ip ipv4 ipv6 l2 load-balance mac map match maximum-paths member mlag mmu mpls mru mtu nat neighbor
    network network-qos output pause pbr platform police policy policy-map priority priority-flow-control profile qos
    qos-group queue queue-limit queuing random-detect rate receive remote-as rewrite route route-map route-target router
    send service-policy service-profile set shape speed system traffic-class traffic-policies traffic-policy trident
    trust tx-queue type uc-tx-queue unnumbered vlan vni vrf vxlan
"""
_KEYWORDS = frozenset(_KEYWORD_TEXT.split())
"""Only these words of an unread line are shown, since any other may be a secret."""


@dataclass
class Notes:
    """The notes on one file."""

    file: str
    unread_lines: dict[int, UnreadLine] = field(default_factory=dict)
    skipped_lines: set[int] = field(default_factory=set)
    slips: dict[int, Slip] = field(default_factory=dict)
    definitions: dict[tuple[str, str], int] = field(default_factory=dict)
    """The line that first defines each kind and name."""
    references: dict[tuple[str, str], int] = field(default_factory=dict)

    def place(self, number: int) -> Place:
        return Place(self.file, number)

    def stated(self, value: T, line: Line) -> Value[T]:
        return Value(value, self.file, line.number)

    def default(self, value: T, number: int) -> Value[T]:
        return Value(value, self.file, number, True)

    def skip(self, line: Line) -> None:
        self.skipped_lines.add(line.number)
        if line.children:
            self.skipped_lines.update(child.number for child in line.descendants())

    def unread(self, line: Line) -> None:
        keywords = " ".join(takewhile(_KEYWORDS.__contains__, line.statement.words[:4]))
        self.unread_lines[line.number] = UnreadLine(self.place(line.number), keywords or "an unknown command")

    def slip(self, number: int, message: str, fix: str, is_certain: bool = True, kind: SlipKind = "other") -> None:
        self.slips[number] = Slip(self.place(number), message, fix, is_certain, kind)

    def feature_off(self, number: int, message: str, fix: str, commands: Iterable[str]) -> None:
        """Note that what a line sets up is not turned on."""
        self.slips[number] = Slip(self.place(number), message, fix, kind="feature-off", commands=tuple(commands))

    def failed(self, line: Line, error: ValueError) -> None:
        """Note a line whose words are not what its command takes."""
        if isinstance(error, MistypedError):
            self.slip(line.number, error.message, error.fix, kind="bad-prefix")
        else:
            self.unread(line)

    def read_each(self, lines: Iterable[Line], read: Callable[[Line], None]) -> None:
        """Read lines, and note those for which `read` raises a ValueError."""
        for line in lines:
            try:
                read(line)
            except ValueError as error:
                self.failed(line, error)

    def define(self, kind: str, name: str, line: Line) -> None:
        if line.statement.is_negated:
            self.definitions.pop((kind, name), None)
        else:
            self.definitions.setdefault((kind, name), line.number)

    def refer(self, kind: str, name: str, number: int) -> None:
        self.references.setdefault((kind, name), number)

    def undefined(self) -> tuple[NameUse, ...]:
        missing = [(number, key) for key, number in self.references.items() if key not in self.definitions]
        return tuple(NameUse(*key, self.place(number)) for number, key in sorted(missing))

    def unused(self, *kinds: str) -> tuple[NameUse, ...]:
        return tuple(
            NameUse(kind, name, self.place(number))
            for (kind, name), number in self.definitions.items()
            if kind in kinds and (kind, name) not in self.references
        )
