"""Read BGP in one routing instance. A neighbor inherits from its group, and a group from the protocol."""

from __future__ import annotations

from typing import NamedTuple

from fabricdesign.running.model.routing import BgpNeighbor, BgpRouter, Family, RemoteAs
from fabricdesign.running.model.values import Value
from fabricdesign.running.readers.junos.names import port_of_unit
from fabricdesign.running.readers.junos.policies import exports_direct_routes
from fabricdesign.running.readers.junos.reading import Reading, parse_asn, whole_number
from fabricdesign.running.readers.junos.tree import Node

_FAMILIES: dict[tuple[str, str], Family] = {
    ("inet", "unicast"): "ipv4",
    ("inet", "any"): "ipv4",
    ("inet6", "unicast"): "ipv6",
    ("inet6", "any"): "ipv6",
    ("evpn", "signaling"): "evpn",
}


class _Session(NamedTuple):
    neighbor: BgpNeighbor
    is_internal: bool
    multipath: Node | None


class BgpReader:
    """Makes the model's router of one instance."""

    def __init__(self, reading: Reading, vrf: str, scope: Node, bgp: Node) -> None:
        self._reading = reading
        self._vrf = vrf
        self._scope = scope
        self._bgp = bgp
        self._loop_counts: dict[tuple[Node | None, Node | None], list[Node]] = {}
        self._stated_families: dict[Node, Value[frozenset[Family]]] = {}
        self._sources: dict[Node, Value[str] | None] = {}
        self._own_as = self._option("autonomous-system")
        self._asn = reading.asn(self._own_as, "routing-options autonomous-system")
        self._asn = self._asn or reading.asn(bgp.get("local-as"), "protocols bgp local-as")

    def read(self, balances_load: Value[bool] | None) -> BgpRouter:
        reading = self._reading
        sessions = []
        ranges = []
        listen_local_as = {}
        for name, group in self._bgp.entries("group").items():
            sessions += self._group_sessions(name, group)
            for node in group.values("allow") + group.find("dynamic-neighbor", "*", "allow", "*"):
                prefix = reading.prefix("0.0.0.0/0" if node.text == "all" else node.text, node)
                ranges.append(prefix)
                local_as = reading.asn(group.get("local-as") or self._bgp.get("local-as"), "protocols bgp local-as")
                if prefix and local_as:
                    listen_local_as[prefix.value] = local_as
        router_id = self._option("router-id")
        external = _underlay([session for session in sessions if not session.is_internal])
        internal = _underlay([session for session in sessions if session.is_internal])
        aggregates = self._scope.entries("routing-options", "aggregate", "route")
        networks = [reading.prefix(prefix, node) for prefix, node in aggregates.items()]
        for kind, chosen in (("external", external), ("internal", internal)):
            reading.names[f"{kind} groups {self._vrf}"] = "\n".join(dict.fromkeys(s.neighbor.group for s in chosen))
        return BgpRouter(
            place=reading.place(self._bgp),
            asn=self._asn,
            router_id=reading.address(router_id.text, router_id) if router_id else None,
            max_paths=self._max_paths(external, balances_load),
            max_ibgp_paths=self._max_paths(internal, balances_load),
            multipath_across_asns=self._multipath(external, across_asns=True),
            neighbors=tuple(session.neighbor for session in sessions),
            listen_ranges=tuple(prefix for prefix in ranges if prefix),
            listen_local_as=listen_local_as,
            networks=tuple(prefix for prefix in networks if prefix),
            # An instance may announce its subnets through EVPN, which has no policy here.
            redistributes_connected=None if self._vrf else exports_direct_routes(reading, self._bgp),
        )

    def _option(self, keyword: str) -> Node | None:
        return self._scope.get("routing-options", keyword) or self._reading.root.get("routing-options", keyword)

    def _group_sessions(self, name: str, group: Node) -> list[_Session]:
        sessions = []
        inherited = self._bgp.children | group.children
        self._reading.names[f"group settings {self._vrf} {name}"] = " ".join(group.entries())
        for text, node in group.entries("neighbor").items():
            address = self._reading.address(text, node)
            if address:
                sessions.append(self._session(name, node, inherited | node.children, address=address.value))
        for dynamic_name, dynamic in group.entries("dynamic-neighbor").items():
            for node in dynamic.values("peer-auto-discovery", "interface"):
                self._reading.names[f"dynamic-neighbor {self._vrf} {name}"] = dynamic_name
                sessions.append(self._session(name, node, inherited, port=port_of_unit(node.text)))
        return sessions

    def _session(
        self, name: str, node: Node, settings: dict[str, Node], *, address: str = "", port: str = ""
    ) -> _Session:
        reading = self._reading
        # A stand-in for the neighbor's block, with all that it inherits.
        block = Node(node.line)
        block.children = settings
        local_as = reading.asn(settings.get("local-as"), "protocols bgp local-as")
        speaks_as = local_as or self._asn
        if local_as and self._asn and local_as.value == self._asn.value:
            reading.names["repeats its AS as local-as"] = ""
        remote_as = self._remote_as(block)
        source = settings.get("local-address")
        if source and source not in self._sources:
            self._sources[source] = reading.address(source.text, source)
        keeps = block.get("multihop", "no-nexthop-change") or self._bgp.get(
            "group", name, "multihop", "no-nexthop-change"
        )
        off = settings.get("shutdown") or settings.get("disable")
        bfd = settings.get("bfd-liveness-detection")
        key = settings.get("authentication-key") or settings.get("authentication-key-chain")
        passive = settings.get("passive")
        multihop = settings.get("multihop")
        kind = settings.get("type")
        absent = reading.default(False, block)
        names_as = "peer-as" in settings or "peer-as-list" in settings
        # Only a whole config shows that nothing gives one.
        if address and remote_as is None and not names_as and reading.default(True, block):
            message = f"neighbor {address} has no peer-as, so Junos refuses the commit"
            reading.note_slip(node, message, "give it one", kind="other")
        neighbor = BgpNeighbor(
            place=reading.place(node),
            address=address,
            port=port,
            group=name,
            remote_as=remote_as,
            local_as=None if local_as and self._asn and local_as.value == self._asn.value else local_as,
            update_source=self._sources[source] if source else None,
            enabled=reading.stated(False, off) if off else reading.default(True, block),
            families=self._families(block, address),
            keeps_next_hop=reading.stated(True, keeps) if keeps else absent,
            accepts_own_as=self._accepts_own_as(block, absent),
            bfd=reading.stated(True, bfd) if bfd else absent,
            has_password=reading.stated(True, key) if key else absent,
            is_passive=reading.stated(True, passive) if passive else absent,
            is_multihop=reading.stated(True, multihop) if multihop else absent,
            stated_type=reading.stated(kind.text, kind) if kind else None,
        )
        reading.names[f"own settings {self._vrf} {address}"] = " ".join(node.entries())
        is_internal = remote_as is not None and remote_as.value in ("internal", speaks_as.value if speaks_as else None)
        return _Session(neighbor, is_internal, settings.get("multipath"))

    def _remote_as(self, block: Node) -> Value[RemoteAs] | None:
        reading = self._reading
        if "peer-as" in block.children:
            return reading.asn(block.children["peer-as"], "protocols bgp peer-as")
        remote_as: RemoteAs
        if use := block.get("peer-as-list"):
            members = reading.root.values("policy-options", "as-list", use.text, "members")
            asn = parse_asn(members[0].text) if len(members) == 1 else None
            if asn is not None:
                return reading.stated(asn, members[0])
            remote_as = "external"
            return reading.stated(remote_as, use) if members else None
        kind = block.get("type")
        if kind and kind.text == "internal":
            remote_as = "internal"
            return reading.stated(remote_as, kind)
        return None

    def _families(self, block: Node, address: str) -> Value[frozenset[Family]] | None:
        """Give the families of the innermost level that names any: levels don't add up."""
        node = block.children.get("family")
        if node is None:
            family: Family = "ipv6" if ":" in address else "ipv4"
            return self._reading.default(frozenset({family}), block) if address else None
        if node not in self._stated_families:
            named = [(name, kind) for name, entry in node.children.items() for kind in entry.children]
            families = frozenset(_FAMILIES[key] for key in named if key in _FAMILIES)
            self._stated_families[node] = self._reading.stated(families, node)
        return self._stated_families[node]

    def _accepts_own_as(self, block: Node, absent: Value[bool] | None) -> Value[bool] | None:
        # Sessions that inherit these two statements share their nodes.
        statements = (block.children.get("family"), block.children.get("local-as"))
        if statements not in self._loop_counts:
            counts = block.find("family", "*", "*", "loops") + block.find("local-as", "loops")
            self._loop_counts[statements] = counts + (self._own_as.find("loops") if self._own_as else [])
        counts = self._loop_counts[statements]
        for node in counts:
            if (whole_number(node.text) or 0) > 1:
                return self._reading.stated(True, node)
        # What `loops 1` allows depends on the statement that it is under.
        return None if counts else absent

    def _multipath(self, sessions: list[_Session], *, across_asns: bool) -> Value[bool] | None:
        """Say whether these sessions have multipath. It is unknown if only some have."""
        blocks = [session.multipath for session in sessions] or [self._bgp.get("multipath")]
        found: list[Node | None] = []
        for block in dict.fromkeys(blocks):
            if block is None:
                found.append(None)
            elif block.get("disable"):
                self._reading.names[f"multipath disabled {self._vrf}"] = ""
                found.append(None)
            else:
                found.append(block.get("multiple-as") if across_asns else block)
        stated = [node for node in found if node]
        if stated:
            return self._reading.stated(True, stated[0]) if len(stated) == len(found) else None
        group = self._bgp.get("group", sessions[0].neighbor.group) if sessions else None
        return self._reading.default(False, group or self._bgp, self._bgp)

    def _max_paths(self, sessions: list[_Session], balances_load: Value[bool] | None) -> Value[int] | None:
        needs = (self._multipath(sessions, across_asns=False), balances_load)
        for need in needs:
            if need and not need.value:
                return Value(1, need.file, need.line, need.is_default)
        root = self._reading.root
        width = root.get("chassis", "maximum-ecmp") or root.get("routing-options", "maximum-ecmp")
        return self._reading.number(width, "chassis maximum-ecmp") if all(needs) else None


def _underlay(sessions: list[_Session]) -> list[_Session]:
    """Give the sessions whose routes could share load: unicast ones, in groups of several if there are any."""
    groups: dict[str, list[_Session]] = {}
    for session in sessions:
        families = session.neighbor.families
        if families is None or not families.value.isdisjoint(("ipv4", "ipv6")):
            groups.setdefault(session.neighbor.group, []).append(session)
    larger = [group for group in groups.values() if len(group) > 1]
    return [session for group in larger or groups.values() for session in group]
