"""NX-OS's `router bgp`: its templates, VRFs and address families."""

from __future__ import annotations

import re
from dataclasses import dataclass, field
from functools import partial

from fabricdesign.running.model.routing import DEFAULT_VRF, BgpNeighbor, BgpRouter
from fabricdesign.running.readers.blocks import words
from fabricdesign.running.readers.blocks.bgp import (
    BgpBlocks,
    Peer,
    Router,
    build_neighbor,
    build_router,
    family_name,
    multihop_meaning,
    refer_to_filters,
    update_source,
)
from fabricdesign.running.readers.blocks.interfaces import vrf_name
from fabricdesign.running.readers.blocks.settings import Mark, Meaning, Settings, apply, unless_negated, value_of
from fabricdesign.running.readers.blocks.statements import Statement
from fabricdesign.running.readers.blocks.tree import Line
from fabricdesign.running.readers.nxos import defaults
from fabricdesign.running.readers.nxos.grammar import PORT_NAMES

_TEMPLATE_TYPES = ("peer", "peer-session", "peer-policy")
_NO_BEARING = re.compile(
    r"(additional-paths|advertise|allow-vni-in-ethertag|bestpath|client-to-client|cluster-id|dampening|default-"
    r"|distance|enforce-first-as|event-history|fast-external-fallover|graceful-restart|log-neighbor-changes|maxas-limit"
    r"|nexthop|reconnect-interval|redistribute|retain|suppress-|timers|wait-igp-convergence)"
)
_PEER_NO_BEARING = re.compile(
    r"(advertise|as-override|capability|default-originate|description|disable-|dont-capability|dynamic-capability"
    r"|filter-list|log-neighbor-changes|low-memory|maximum-|next-hop|peer-type|prefix-list"
    r"|remove-private-as|route-|send-community|soft-reconfiguration|soo|suppress-inactive|timers|transport|ttl-security"
    r"|unsuppress-map|weight)"
)


@dataclass
class Bgp(BgpBlocks):
    """A switch's BGP."""

    templates: dict[tuple[str, str], Peer] = field(default_factory=dict)
    """By their type and name."""
    rewrites_targets: bool = False
    """Whether it puts its own AS into the route targets that it receives."""
    retains_targets: bool = False
    """Whether it keeps EVPN routes that none of its own VRFs and VLANs import."""

    def _read_line(self, vrf: str, family: str, line: Line) -> None:
        router = self.routers[vrf]
        refer_to_filters(line, self.notes)
        match line.statement.words:
            case ("neighbor", name, *rest):
                self._read_neighbor(router, name, rest, line)
            case ("template", template_type, name) if template_type in _TEMPLATE_TYPES:
                self.notes.define(f"template {template_type}", name, line)
                self._read_peer(self.templates.setdefault((template_type, name), Peer(line.number)), line)
            case ("network" | "aggregate-address", *_):
                router.read_network(line, self.notes)
            case ("redistribute", source, *_):
                router.read_redistribute(family, source, line, self.notes)
            case ("address-family", *_):
                self._read_lines(line, vrf, family_name(line))
            case ("vrf", name):
                self.routers.setdefault(vrf_name(name), Router(line.number))
                self._read_lines(line, vrf_name(name), "")
            case ("retain", "route-target", *_) if family == "evpn":
                self.retains_targets = not line.statement.is_negated
            case ("maximum-paths", *terms):
                for key in _paths_keys(terms):
                    # It stays unknown if the line can't be read.
                    router.settings[f"{family} {key}"] = None
                    count = " ".join(term for term in terms if term not in ("ibgp", "eibgp", "mixed", "local"))
                    paths = Mark.DEFAULT if line.statement.is_negated else words.number(count)
                    apply(router.settings, {f"{family} {key}": paths}, line, self.notes)
            case _:
                apply(router.settings, _router_meaning(line.statement), line, self.notes)

    def _read_neighbor(self, router: Router, name: str, rest: list[str], line: Line) -> None:
        is_port = name[0].isalpha() and ":" not in name
        if "/" in name and not is_port:
            prefix = words.prefix([name])
            router.listen_ranges[prefix] = self.notes.stated(prefix, line)
            self._read_peer(router.listeners.setdefault(prefix, Peer(line.number)), line)
            return
        if is_port and name.isalpha() and rest:
            name += rest.pop(0)
        name = PORT_NAMES.one(name) if is_port else words.address(name)
        if line.statement.is_negated and not rest:
            router.peers.pop(name, None)
            return
        peer = router.peers.setdefault(name, Peer(line.number, is_port=is_port))
        self._read_peer(peer, line)
        if rest:
            apply(peer.settings, _peer_meaning(line.statement, tuple(rest)), line, self.notes)

    def _read_peer(self, peer: Peer, block: Line, family: str = "") -> None:
        self.notes.read_each(block.children, partial(self._read_peer_line, peer, family))

    def _read_peer_line(self, peer: Peer, family: str, line: Line) -> None:
        statement = line.statement
        refer_to_filters(line, self.notes)
        match statement.words:
            case ("address-family", *_):
                apply(peer.settings, {family_name(line): unless_negated(statement, True)}, line, self.notes)
                self._read_peer(peer, line, family_name(line))
            case ("send-community", "extended" | "both") if family in ("", "evpn"):
                apply(peer.settings, {"extended communities": not statement.is_negated}, line, self.notes)
            case ("inherit", template_type, name, *_) if template_type in _TEMPLATE_TYPES:
                apply(peer.settings, {template_type: unless_negated(statement, name)}, line, self.notes)
                if not statement.is_negated:
                    self.notes.refer(f"template {template_type}", name, line.number)
            case ("rewrite-evpn-rt-asn",):
                self.rewrites_targets = not statement.is_negated
                apply(peer.settings, {"rewrites targets": not statement.is_negated}, line, self.notes)
            case (command, *_):
                if command in ("remote-as", "local-as", "update-source"):
                    peer.settings[command] = None
                apply(peer.settings, _peer_meaning(statement, statement.words), line, self.notes)

    def build(self) -> dict[str, BgpRouter]:
        return {vrf: self._build_router(vrf, router) for vrf, router in self.routers.items()}

    def _build_router(self, vrf: str, router: Router) -> BgpRouter:
        main = self.routers[DEFAULT_VRF]
        neighbors = [self._build_neighbor(name, peer, router) for name, peer in router.peers.items()]
        settings: Settings = {"asn": main.settings.get("asn")}
        # NX-OS prints these settings ahead of the neighbors.
        is_complete = self.is_complete or bool(router.peers)
        if is_complete:
            settings["multipath-relax"] = self.notes.default(defaults.MULTIPATH_RELAX, router.number)
        families = [neighbor.families.value for neighbor in neighbors if neighbor.families]
        is_ipv6_only = any("ipv6" in active for active in families) and not any("ipv4" in active for active in families)
        one_path = self.notes.default(defaults.MAX_PATHS, router.number) if is_complete else None
        for key in ("paths", "ibgp paths"):
            settings[key] = router.settings.get(f"{'ipv6' if is_ipv6_only else 'ipv4'} {key}", one_path)
        if vrf:
            self.notes.refer("vrf", vrf, router.number)
        listeners = [self._build_neighbor(prefix, peer, router) for prefix, peer in router.listeners.items()]
        return build_router(router, settings | router.settings, neighbors, listeners, self.is_complete, self.notes)

    def _build_neighbor(self, name: str, peer: Peer, router: Router) -> BgpNeighbor:
        settings = dict(peer.settings)
        is_complete = self.is_complete
        for template_type in _TEMPLATE_TYPES:
            seen = set()
            inherited = value_of(settings, template_type)
            while inherited and inherited not in seen:
                seen.add(inherited)
                template = self.templates.get((template_type, inherited))
                if template is None:
                    is_complete = False
                    break
                settings = template.settings | settings
                inherited = value_of(template.settings, template_type)
        if "peer-policy" in settings:
            # A session may inherit several policies, of which only the last is followed.
            settings.setdefault("extended communities", None)
        elif is_complete:
            settings.setdefault("rewrites targets", self.notes.default(False, peer.number))
        settings["group"] = settings.get("peer")
        if value_of(router.settings, "enabled") is False:
            settings["enabled"] = router.settings["enabled"]
        return build_neighbor(name, peer, settings, is_complete, self.notes)


def _paths_keys(terms: list[str]) -> tuple[str, ...]:
    match terms:
        case ["ibgp", *_]:
            return ("ibgp paths",)
        case ["mixed" | "eibgp", *_]:
            return ("paths", "ibgp paths")
        case ["local", *_]:
            return ("local paths",)
    return ("paths",)


def _router_meaning(statement: Statement) -> Meaning:
    match statement.words:
        case ("router-id", address):
            return {"router-id": unless_negated(statement, words.address(address))}
        case ("local-as", asn, *_):
            return {"asn": words.asn(asn)}
        case ("bestpath", "as-path", "multipath-relax"):
            return {"multipath-relax": unless_negated(statement, True)}
        case ("shutdown",):
            return {"enabled": unless_negated(statement, False)}
        case ("isolate", *_) | ("graceful-shutdown", "activate", *_):
            return {"drained": unless_negated(statement, True)}
    if _NO_BEARING.match(statement.text):
        return {}
    raise ValueError


def _peer_meaning(statement: Statement, terms: tuple[str, ...]) -> Meaning:
    match terms:
        case ("remote-as" | "local-as" | "update-source" as key, *_) if statement.is_negated:
            return {key: Mark.DEFAULT}
        case ("remote-as", "external" | "internal" as relation):
            return {"remote-as": relation}
        case ("remote-as", "route-map", _):
            return {"remote-as": "any"}
        case ("remote-as" | "local-as" as key, asn, *_):
            return {key: words.asn(asn)}
        case ("update-source", *source):
            return {"update-source": update_source("".join(source), PORT_NAMES)}
        case ("shutdown",):
            return {"enabled": statement.is_negated}
        case ("ebgp-multihop", *ttl):
            return multihop_meaning(statement, ttl)
        case ("disable-connected-check" | "ttl-security", *_):
            return {"unchecked hop": unless_negated(statement, True)}
        case ("bfd" | "allowas-in" as key, *_):
            return {key: not statement.is_negated}
        case ("password" | "ao", *_):
            return {"password": unless_negated(statement, True)}
        case ("transport", "connection-mode", "passive"):
            return {"passive": unless_negated(statement, True)}
    if _PEER_NO_BEARING.match(terms[0]):
        return {}
    raise ValueError
