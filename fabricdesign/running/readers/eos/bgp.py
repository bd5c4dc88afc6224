"""EOS's `router bgp`: its peer groups, VRFs, VLANs and address families."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass, field

from fabricdesign.running.model.routing import DEFAULT_VRF, BgpNeighbor, BgpRouter
from fabricdesign.running.readers.blocks import words
from fabricdesign.running.readers.blocks.bgp import (
    DIRECTIONS,
    FAMILIES,
    BgpBlocks,
    Peer,
    Router,
    Targets,
    build_neighbor,
    build_router,
    family_name,
    multihop_meaning,
    refer_to_filters,
    update_source,
)
from fabricdesign.running.readers.blocks.interfaces import vrf_name
from fabricdesign.running.readers.blocks.settings import (
    Mark,
    Meaning,
    Settings,
    apply,
    switched_on,
    unless_negated,
    value_of,
)
from fabricdesign.running.readers.blocks.statements import Statement
from fabricdesign.running.readers.blocks.tree import Line
from fabricdesign.running.readers.eos import defaults
from fabricdesign.running.readers.eos.grammar import PORT_NAMES

_INHERITED = (*FAMILIES, "allowas-in", "next-hop-unchanged", "extended communities")
_NO_BEARING = re.compile(
    r"(bgp|default-metric|distance|domain|evpn|graceful-restart|host-flap|layer-2|monitoring|next-hop|rd|redistribute"
    r"|route|timers|ucmp|update)\b"
)
_PEER_NO_BEARING = re.compile(
    r"(additional-paths|auto-local-addr|default-originate|default-route|domain|encapsulation"
    r"|enforce-first-as|export-localpref|graceful-restart|idle-restart-timer|import-localpref|link-bandwidth|local-v"
    r"|maximum-|metric-out|missing-policy|monitoring|next-hop|out-delay|peer-tag|prefix-list|rcf"
    r"|remove-private-as|rib-in|route-|send-community|session|soft-reconfiguration|timers|transport|ttl|weight)"
)


@dataclass
class Bgp(BgpBlocks):
    """A switch's BGP."""

    groups: dict[str, Peer] = field(default_factory=dict)
    targets: dict[tuple[str, str], Targets] = field(default_factory=dict)
    """The route targets of each VRF and VLAN, by its kind and name."""
    runs_evpn: bool = False
    is_gateway: bool = False
    """Whether it joins EVPN domains, as several switches may with one VTEP address."""

    def _read_line(self, vrf: str, family: str, line: Line) -> None:
        router = self.routers[vrf]
        statement = line.statement
        refer_to_filters(line, self.notes)
        match statement.words:
            case ("neighbor", "interface", ports, *rest):
                self._read_port_neighbors(router, ports, rest, line)
            case ("neighbor", name, *rest):
                self._read_neighbor(router, family, name, rest, line)
            case ("network" | "aggregate-address", *_):
                router.read_network(line, self.notes)
            case ("redistribute", source, *_):
                router.read_redistribute(family, source, line, self.notes)
            case ("address-family", *_):
                self.runs_evpn |= family_name(line) == "evpn"
                self._read_lines(line, vrf, family_name(line))
            case ("vrf", name) if statement.is_negated and vrf_name(name) not in (vrf, DEFAULT_VRF):
                self.routers.pop(name, None)
            case ("vrf", name):
                self.routers.setdefault(vrf_name(name), Router(line.number))
                self._read_lines(line, vrf_name(name), "")
            case ("vlan" | "vlan-aware-bundle", _):
                self._read_vlans(line)
            case ("route-target", *_):
                self._read_target(self.targets.setdefault(("vrf", vrf or "default"), Targets(router.number)), line)
            case ("rd", *_):
                targets = self.targets.setdefault(("vrf", vrf or "default"), Targets(router.number))
                self._read_distinguisher(targets, line)
            case ("bgp", "listen", "range", text, *rest):
                prefix = words.prefix([text])
                router.listen_ranges[prefix] = self.notes.stated(prefix, line)
                if statement.is_negated:
                    del router.listen_ranges[prefix]
                elif group := words.word_after(rest, "peer-group"):
                    self.notes.refer("peer group", group, line.number)
                    router.listeners[prefix] = Peer(line.number, {"group": self.notes.stated(group, line)})
            case ("bgp", "next-hop-unchanged") if family in ("", "evpn"):
                apply(router.settings, {"next-hop-unchanged": switched_on(statement)}, line, self.notes)
            case ("maximum-paths", *_):
                router.settings["paths"] = None
                apply(router.settings, {"paths": _paths(statement)}, line, self.notes)
            case _:
                apply(router.settings, _router_meaning(statement), line, self.notes)

    def _read_neighbor(self, router: Router, family: str, name: str, rest: Sequence[str], line: Line) -> None:
        if name == "default":
            meaning = {family: switched_on(line.statement)} if "activate" in rest else {}
            apply(router.settings, meaning | _community_meaning(line.statement, rest), line, self.notes)
            return
        self.is_gateway |= rest == ["domain", "remote"]
        peers = self.groups
        if words.is_address(name):
            name = words.address(name)
            peers = router.peers
        elif rest in (["peer", "group"], ["peer-group"]):
            self.notes.define("peer group", name, line)
            self.groups.setdefault(name, Peer(line.number))
            return
        elif not line.statement.is_negated:
            # EOS makes a group of any name that is given a setting.
            self.notes.define("peer group", name, line)
        if line.statement.is_negated and not rest:
            peers.pop(name, None)
            return
        if name not in peers:
            peers[name] = Peer(line.number)
        settings = peers[name].settings
        if rest and rest[0] in ("remote-as", "local-as", "update-source"):
            # It stays unknown if the line can't be read.
            settings[rest[0]] = None
        apply(settings, _peer_meaning(line.statement, family, rest), line, self.notes)

    def _read_port_neighbors(self, router: Router, ports: str, rest: Sequence[str], line: Line) -> None:
        meaning: Meaning = {"group": words.word_after(rest, "peer-group")}
        if "remote-as" in rest:
            meaning["remote-as"] = words.asn(words.word_after(rest, "remote-as"))
        elif "peer-filter" in rest:
            meaning["remote-as"] = "any"
        for port in PORT_NAMES.expand(ports):
            if line.statement.is_negated:
                router.peers.pop(port, None)
            else:
                router.peers[port] = Peer(line.number, is_port=True)
                apply(router.peers[port].settings, meaning, line, self.notes)

    def _read_vlans(self, block: Line) -> None:
        """Read a `vlan` or a `vlan-aware-bundle`, whose VLANs share its route targets."""
        command, name = block.statement.words
        vlans = words.numbers([name], words.MAX_VLAN) if command == "vlan" else []
        key = ("vlan", str(vlans[0])) if vlans else ("bundle", name)
        targets = self.targets.setdefault(key, Targets(block.number))
        for line in block.children:
            match line.statement.words:
                case ("route-target", *_):
                    self._read_target(targets, line)
                case ("rd", *_):
                    self._read_distinguisher(targets, line)
                case ("redistribute", "learned"):
                    targets.exports_hosts = self.notes.stated(not line.statement.is_negated, line)
                case ("vlan", listed) | ("vlan", "add", listed):
                    vlans += words.numbers([listed], words.MAX_VLAN)
                case _:
                    self.notes.skip(line)
        self.targets |= {("vlan", str(vlan)): targets for vlan in vlans}

    def _read_distinguisher(self, targets: Targets, line: Line) -> None:
        if "remote" in line.statement.words:
            self.notes.skip(line)
        else:
            targets.distinguisher = "" if line.statement.is_negated else line.statement.words[-1]

    def _read_target(self, targets: Targets, line: Line) -> None:
        terms = line.statement.words[1:]
        directions = [word for word in terms if word in DIRECTIONS]
        try:
            match [word for word in terms if word not in (*DIRECTIONS, "evpn")]:
                case [target] | ["domain", "all", target] if directions:
                    targets.spans_domains |= "domain" in terms
                    for direction in directions:
                        targets.read(line, direction, words.route_target(target))
                case ["domain", "remote", *_] | ["vpn-ipv4" | "vpn-ipv6", *_]:
                    self.notes.skip(line)
                case _:
                    raise ValueError
        except ValueError:
            targets.is_understood = False
            self.notes.unread(line)

    def build(self, has_start: bool) -> dict[str, BgpRouter]:
        """Make each VRF's router. `has_start` tells that the file is a config from its top, though perhaps cut off."""
        return {vrf: self._build_router(vrf, router, has_start) for vrf, router in self.routers.items()}

    def _build_router(self, vrf: str, router: Router, has_start: bool) -> BgpRouter:
        main = self.routers[DEFAULT_VRF]
        settings: Settings = {}
        # EOS prints these settings ahead of the neighbors.
        if self.is_complete or (has_start and main.peers):
            settings["paths"] = self.notes.default(defaults.MAX_PATHS, router.number)
            settings["multipath-relax"] = self.notes.default(defaults.MULTIPATH_RELAX, router.number)
        settings["ipv4"] = self.notes.default(True, router.number)
        settings |= {key: value for key, value in main.settings.items() if key != "router-id"}
        settings |= router.settings
        settings["ibgp paths"] = settings.get("paths")
        if vrf:
            self.notes.refer("vrf", vrf, router.number)
        inherited = {key: setting for key, setting in settings.items() if key in _INHERITED}
        neighbors = [self._build_neighbor(vrf, name, peer, settings, inherited) for name, peer in router.peers.items()]
        listeners = [
            build_neighbor(prefix, peer, self._group_settings(peer), False, self.notes)
            for prefix, peer in router.listeners.items()
        ]
        return build_router(router, settings, neighbors, listeners, self.is_complete, self.notes)

    def _group_settings(self, peer: Peer) -> Settings:
        group = self.groups.get(value_of(peer.settings, "group", ""))
        return group.settings if group else {}

    def _build_neighbor(self, vrf: str, name: str, peer: Peer, of_router: Settings, inherited: Settings) -> BgpNeighbor:
        settings = inherited.copy()
        if ":" in name and not value_of(of_router, "ipv4 over ipv6"):
            del settings["ipv4"]
        is_complete = self.is_complete
        if group := peer.settings.get("group"):
            self.notes.refer("peer group", group.value, group.line)
            if group.value in self.groups:
                settings |= self.groups[group.value].settings
            else:
                is_complete = False
        settings |= peer.settings
        if vrf:
            settings.pop("evpn", None)
        if value_of(of_router, "enabled") is False:
            settings["enabled"] = of_router["enabled"]
        if is_complete:
            settings.setdefault("next-hop-unchanged", self.notes.default(False, peer.number))
        if is_complete and "remote-as" not in settings and "group" in settings:
            self.notes.slip(peer.number, f"neighbor {name} has no remote-as, so it never comes up", "give it one")
        return build_neighbor(name, peer, settings, is_complete, self.notes)


def _paths(statement: Statement) -> int | Mark:
    match statement.words[1:]:
        case _ if statement.is_negated:
            return Mark.DEFAULT
        case (paths,):
            return words.number(paths)
        case (paths, "ecmp", next_hops):
            return min(words.number(paths), words.number(next_hops))
    raise ValueError


def _router_meaning(statement: Statement) -> Meaning:
    match statement.words:
        case ("router-id" | "local-as", *_) if statement.is_negated:
            return {"router-id": Mark.DEFAULT} if statement.words[0] == "router-id" else {}
        case ("router-id", address) | ("bgp", "router-id", address):
            return {"router-id": words.address(address)}
        case ("local-as", asn):
            return {"asn": words.asn(asn)}
        case ("shutdown",):
            return {"enabled": Mark.DEFAULT if statement.is_negated else False}
        case ("bgp", "default", "ipv4-unicast"):
            return {"ipv4": switched_on(statement)}
        case ("bgp", "default", "ipv6-unicast"):
            return {"ipv6": switched_on(statement)}
        case ("bgp", "default", "ipv4-unicast", "transport", "ipv6"):
            return {"ipv4 over ipv6": switched_on(statement)}
        case ("bgp", "bestpath", "as-path", "multipath-relax"):
            return {"multipath-relax": switched_on(statement)}
        case ("bgp", "allowas-in", *_):
            return {"allowas-in": switched_on(statement)}
    if _NO_BEARING.match(statement.text):
        return {}
    raise ValueError


def _community_meaning(statement: Statement, rest: Sequence[str]) -> Meaning:
    """Interpret `send-community`, which sends all kinds unless it names some."""
    match rest:
        case ["send-community", *kinds] if not kinds or not set(kinds) <= {"standard", "large"}:
            return {"extended communities": switched_on(statement)}
    return {}


def _peer_meaning(statement: Statement, family: str, rest: Sequence[str]) -> Meaning:
    match rest:
        case ["description", *_]:
            return {}
        case ["remote-as" | "local-as" | "update-source" as key, *_] if statement.is_negated:
            return {key: Mark.DEFAULT}
        case ["peer", "group", group] | ["peer-group", group]:
            return {"group": unless_negated(statement, group)}
        case ["remote-as" | "local-as" as key, asn, *_]:
            return {key: words.asn(asn)}
        case ["update-source", *source]:
            return {"update-source": update_source("".join(source), PORT_NAMES)}
        case ["next-hop-unchanged"] if family in ("", "evpn"):
            return {"next-hop-unchanged": switched_on(statement)}
        case ["ebgp-multihop", *ttl]:
            return multihop_meaning(statement, ttl)
        case ["ttl", "maximum-hops", *_]:
            return {"unchecked hop": unless_negated(statement, True)}
        case ["send-community", *_]:
            return _community_meaning(statement, rest)
        case ["activate"]:
            return {family or "ipv4": switched_on(statement)}
        case ["shutdown", *_]:
            return {"enabled": Mark.DEFAULT if statement.is_reset else statement.is_negated}
        case ["bfd"] | ["fall-over", "bfd"]:
            return {"bfd": switched_on(statement)}
        case ["allowas-in" | "password" as key, *_]:
            return {key: switched_on(statement)}
        case ["passive"] | ["transport", "connection-mode", "passive"]:
            return {"passive": switched_on(statement)}
        case [command, *_] if command == "bfd" or _PEER_NO_BEARING.match(command):
            return {}
    raise ValueError
