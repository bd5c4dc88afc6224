"""BGP routers and EVPN instances as they are read, and the model's values that they become."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import lru_cache, partial

from fabricdesign.running.model.routing import DEFAULT_VRF, BgpNeighbor, BgpRouter, Family
from fabricdesign.running.model.values import Value
from fabricdesign.running.readers.blocks import words
from fabricdesign.running.readers.blocks.notes import Notes
from fabricdesign.running.readers.blocks.port_names import PortNames
from fabricdesign.running.readers.blocks.settings import Mark, Meaning, Settings, value_of
from fabricdesign.running.readers.blocks.statements import Statement
from fabricdesign.running.readers.blocks.tree import Line

FAMILIES: tuple[Family, ...] = ("ipv4", "ipv6", "evpn")
OTHER_FAMILY = "other"
DIRECTIONS = ("import", "export", "both")
_CONNECTED_SOURCES = frozenset({"connected", "attached-host", "direct", "hmm", "am"})
_FILTERS = frozenset({"route-map", "prefix-list", "peer-filter"})


@dataclass(slots=True)
class Peer:
    """A neighbor, a peer group or a template."""

    number: int
    settings: Settings = field(default_factory=dict)
    is_port: bool = False


@dataclass
class Router:
    """BGP in one VRF."""

    number: int
    settings: Settings = field(default_factory=dict)
    peers: dict[str, Peer] = field(default_factory=dict)
    """Its neighbors, by address or by port."""
    listen_ranges: dict[str, Value[str]] = field(default_factory=dict)
    listeners: dict[str, Peer] = field(default_factory=dict)
    """What the sessions from each of those prefixes are given."""
    networks: dict[str, Value[str]] = field(default_factory=dict)
    redistributed: dict[tuple[str, str], Value[bool]] = field(default_factory=dict)
    """The sources of connected routes that it redistributes, by family and source."""

    def read_redistribute(self, family: str, source: str, line: Line, notes: Notes) -> None:
        if source not in _CONNECTED_SOURCES:
            notes.skip(line)
        elif line.statement.is_negated:
            self.redistributed.pop((family, source), None)
        else:
            self.redistributed[family, source] = notes.stated(True, line)

    def read_network(self, line: Line, notes: Notes) -> None:
        """Read a `network` or an `aggregate-address`."""
        prefix = words.prefix(line.statement.words[1:])
        if line.statement.is_negated:
            self.networks.pop(prefix, None)
        else:
            self.networks[prefix] = notes.stated(prefix, line)


@dataclass
class Targets:
    """The route targets of a VRF or a VLAN."""

    number: int
    imports: dict[str, int] = field(default_factory=dict)
    """The line of each."""
    exports: dict[str, int] = field(default_factory=dict)
    is_understood: bool = True
    spans_domains: bool = False
    """Whether EOS has one of them for remote EVPN domains too."""
    distinguisher: str = ""
    """EOS's `rd`."""
    exports_hosts: Value[bool] | None = None
    """EOS's `redistribute learned`."""

    def read(self, line: Line, direction: str, target: str) -> None:
        if direction not in DIRECTIONS:
            raise ValueError
        for name, targets in (("import", self.imports), ("export", self.exports)):
            if direction not in (name, "both"):
                continue
            if line.statement.is_negated:
                targets.pop(target, None)
            else:
                targets[target] = line.number

    def value(self, targets: dict[str, int], is_complete: bool, notes: Notes) -> Value[frozenset[str]] | None:
        if not self.is_understood:
            return None
        if targets:
            return Value(frozenset(targets), notes.file, min(targets.values()))
        return notes.default(frozenset[str](), self.number) if is_complete else None


@dataclass
class BgpBlocks(ABC):
    """A switch's `router bgp` blocks, whose lines each dialect reads in its own way."""

    notes: Notes
    routers: dict[str, Router] = field(default_factory=dict)
    is_complete: bool = True

    def read_block(self, line: Line, asn: str, is_complete: bool) -> None:
        if line.statement.is_negated:
            self.routers.clear()
            return
        router = self.routers.setdefault(DEFAULT_VRF, Router(line.number))
        self.is_complete = is_complete
        self._read_lines(line, DEFAULT_VRF, "")
        router.settings.setdefault("asn", self.notes.stated(words.asn(asn), line))

    def _read_lines(self, block: Line, vrf: str, family: str) -> None:
        self.notes.read_each(block.children, partial(self._read_line, vrf, family))

    @abstractmethod
    def _read_line(self, vrf: str, family: str, line: Line) -> None: ...


def family_name(line: Line) -> str:
    """Give the model's name for the family that an `address-family` line opens."""
    match line.statement.words[1:]:
        case ("ipv4" | "ipv6" as name,) | ("ipv4" | "ipv6" as name, "unicast"):
            return name
        case ("evpn",) | ("l2vpn", "evpn"):
            return "evpn"
    return OTHER_FAMILY


def update_source(text: str, names: PortNames) -> str:
    return words.address(text) if words.is_address(text) else names.one(text)


def multihop_meaning(statement: Statement, ttl: Sequence[str]) -> Meaning:
    """Interpret `ebgp-multihop`, whose TTL of 1 is the same as none."""
    return {"multihop": Mark.DEFAULT if statement.is_negated or list(ttl) == ["1"] else True}


def refer_to_filters(line: Line, notes: Notes) -> None:
    """Note the route maps, prefix lists and peer filters that a line names."""
    statement = line.statement
    if _FILTERS.isdisjoint(statement.words):
        return
    if statement.is_negated or "description" in statement.words or "password" in statement.words:
        return
    for kind in _FILTERS.intersection(statement.words):
        if name := words.word_after(statement.words, kind):
            notes.refer(kind, name, line.number)


def build_neighbor(name: str, peer: Peer, settings: Settings, is_complete: bool, notes: Notes) -> BgpNeighbor:
    """Make a session from its settings, the inherited ones among them."""
    families = None
    if is_complete:
        active, line = _active_families(tuple(map(settings.get, FAMILIES)))
        families = Value(active, notes.file, line) if line else notes.default(active, peer.number)
    off = notes.default(False, peer.number) if is_complete else None
    source = settings.get("update-source")
    if source and not words.is_address(source.value):
        notes.refer("interface", source.value, source.line)
    return BgpNeighbor(
        place=notes.place(peer.number),
        address="" if peer.is_port else name,
        port=name if peer.is_port else "",
        group=value_of(settings, "group", ""),
        remote_as=settings.get("remote-as"),
        local_as=settings.get("local-as"),
        update_source=source,
        enabled=settings.get("enabled", notes.default(True, peer.number) if is_complete else None),
        families=families,
        keeps_next_hop=settings.get("next-hop-unchanged"),
        accepts_own_as=settings.get("allowas-in", off),
        bfd=settings.get("bfd", off),
        has_password=settings.get("password", off),
        is_passive=settings.get("passive", off),
        is_multihop=settings.get("multihop") or settings.get("unchecked hop", off),
        sends_extended_communities=settings.get("extended communities", off),
        rewrites_targets=settings.get("rewrites targets"),
    )


@lru_cache(maxsize=16)
def _active_families(settings: tuple[Value[bool] | None, ...]) -> tuple[frozenset[Family], int | None]:
    """Give the families that are on, and the line of the first that is stated. A group's sessions share the answer."""
    active = {family: setting for family, setting in zip(FAMILIES, settings, strict=True) if setting and setting.value}
    return frozenset(active), next((setting.line for setting in active.values() if not setting.is_default), None)


def build_router(
    router: Router,
    settings: Settings,
    neighbors: list[BgpNeighbor],
    listeners: list[BgpNeighbor],
    is_complete: bool,
    notes: Notes,
) -> BgpRouter:
    off = notes.default(False, router.number) if is_complete else None
    return BgpRouter(
        place=notes.place(router.number),
        asn=settings.get("asn"),
        router_id=settings.get("router-id"),
        max_paths=settings.get("paths"),
        max_ibgp_paths=settings.get("ibgp paths"),
        multipath_across_asns=settings.get("multipath-relax"),
        neighbors=tuple(neighbors),
        is_shut=value_of(settings, "enabled") is False,
        listen_ranges=tuple(router.listen_ranges.values()),
        listen_local_as={one.address: one.local_as for one in listeners if one.local_as},
        networks=tuple(router.networks.values()),
        redistributes_connected=next(iter(router.redistributed.values()), off),
    )
