"""Reads BGP from CONFIG_DB, as bgpcfgd's templates or frrcfgd would hand it to FRR."""

from __future__ import annotations

from collections.abc import Iterator, Mapping

from fabricdesign.running.model.routing import DEFAULT_VRF, Family
from fabricdesign.running.model.switch import NameUse, RunningPort, Slip, UnreadLine
from fabricdesign.running.model.values import Place, Value
from fabricdesign.running.readers.frr import words
from fabricdesign.running.readers.frr.parser import vrf_name
from fabricdesign.running.readers.frr.stated import CONNECTED_SOURCES, FrrConfig, Peer, Router, Targets
from fabricdesign.running.readers.sonic import defaults
from fabricdesign.running.readers.sonic.database import Database, Entry
from fabricdesign.running.readers.sonic.ports import IS_UP

_FAMILIES: dict[str, Family] = {"ipv4_unicast": "ipv4", "ipv6_unicast": "ipv6", "l2vpn_evpn": "evpn"}
_NEIGHBOR_TABLES = ("BGP_NEIGHBOR", "BGP_INTERNAL_NEIGHBOR", "BGP_VOQ_CHASSIS_NEIGHBOR")
_MAX_PATHS = 65535


def add_bgp(database: Database, ports: Mapping[str, RunningPort], config: FrrConfig) -> None:
    """Add the routers that the tables describe."""
    if database.table("BGP_GLOBALS"):
        _FrrcfgdTables(database, config).read()
    elif words.asn(database.metadata.text("bgp_asn")) or database.table("BGP_NEIGHBOR"):
        _read_templated(database, ports, config)


def _peer(database: Database, router: Router, name: str, entry: Entry, is_group: bool = False) -> Peer:
    """Add a neighbor or a group, with the fields that both kinds of table share."""
    address = words.address(name)
    peer = Peer(entry.place, is_group=is_group, is_address=address is not None)
    peer.is_interface = not (is_group or address)
    peer.remote_as = database.read(entry, "asn" if "asn" in entry.fields else "peer_type", words.remote_as)
    peer.has_bad_remote_as = "asn" in entry.fields and peer.remote_as is None
    peer.enabled = database.read(entry, "admin_status", IS_UP.get)
    if address is None and words.looks_like_address(name):
        database.slips.append(
            Slip(entry.place, f"`{name}` is not an address", "write it like 10.0.0.1", kind="bad-prefix")
        )
    else:
        router.peers[address or name] = peer
    return peer


def _read_templated(database: Database, ports: Mapping[str, RunningPort], config: FrrConfig) -> None:
    metadata = database.metadata
    asn = database.read(metadata, "bgp_asn", words.asn)

    def router_of(key: str) -> Router:
        vrf = vrf_name(key.rpartition("|")[0])
        if vrf not in config.routers:
            place = metadata.place_of("bgp_asn")
            router = Router(place, asn, Targets(place), requires_policy=Value(False, *place, True))
            router.default_families["ipv4"] = Value(False, *place, True)
            if vrf == DEFAULT_VRF and database.is_whole:
                router.relaxes = Value(True, *place, True)
            config.routers[vrf] = router
        return config.routers[vrf]

    for table in ("BGP_NEIGHBOR_AF", "BGP_GLOBALS_AF", "BGP_PEER_GROUP"):
        if table in database.table_lines:
            database.unread.append(UnreadLine(Place(database.file, database.table_lines[table].start), table))
    _add_own_prefixes(database, ports, router_of(""))
    is_leaf_with_bbr = metadata.text("type") == "LeafRouter" and any(
        entry.text("status") == "enabled" for entry in database.table("BGP_BBR").values()
    )
    accepts_own_as = metadata.text("type") == defaults.TYPE_THAT_ACCEPTS_OWN_AS or is_leaf_with_bbr
    for table in _NEIGHBOR_TABLES:
        for key, entry in database.table(table).items():
            name = key.rpartition("|")[2]
            peer = _peer(database, router_of(key), name, entry)
            # Its templates decide which sessions are multihop.
            router_of(key).checks_connected = False
            families: list[Family] = ["ipv6"] if ":" in name else ["ipv4"]
            if peer.is_interface:
                families = ["ipv4", "ipv6"]
            for family in families:
                peer.active[family] = entry.default(True)
                if accepts_own_as or table != "BGP_NEIGHBOR":
                    peer.accepts_own_as[family] = entry.default(True)
            if "admin_status" not in entry.fields and metadata.text("default_bgp_status") == "down":
                peer.enabled = metadata.stated("default_bgp_status", False)
    for key, entry in database.table("BGP_PEER_RANGE").items():
        for prefix in filter(None, map(words.prefix, entry.text("ip_range").split(","))):
            router_of(key).listen_ranges[prefix] = entry.stated("ip_range", prefix)


def _add_own_prefixes(database: Database, ports: Mapping[str, RunningPort], router: Router) -> None:
    """Announce the loopback and the VLANs, and take the router ID from the loopback."""
    router.router_id = database.read(database.metadata, "bgp_router_id", words.address)
    is_one_router = not (database.metadata.text("sub_role") or database.metadata.text("switch_type") == "voq")
    for port in ports.values():
        for address in (*port.addresses, *port.shared_addresses):
            host = address.value.partition("/")[0]
            prefix = words.prefix(address.value) if port.kind == "vlan" and not port.vrf else None
            if port.name == defaults.ROUTER_ID_PORT and ":" not in host:
                prefix = f"{host}/32"
                if router.router_id is None and is_one_router:
                    router.router_id = Value(host, *address.place, True)
            if prefix:
                router.networks[prefix] = Value(prefix, *address.place, True)


class _FrrcfgdTables:
    """The tables of `frr_mgmt_framework_config`, whose keys begin with a VRF."""

    def __init__(self, database: Database, config: FrrConfig) -> None:
        self.database = database
        self.config = config

    def _rows(self, table: str, length: int) -> Iterator[tuple[Router, list[str], Entry]]:
        """Give each entry's router and the `length` further parts of its key."""
        for key, entry in self.database.table(table).items():
            parts = key.split("|")
            if len(parts) == length:
                parts.insert(0, "default")
            router = self.config.routers.get(vrf_name(parts[0]))
            if router and len(parts) == length + 1:
                yield router, parts[1:], entry
            else:
                self.database.unread.append(UnreadLine(entry.place, table))

    def read(self) -> None:
        database = self.database
        for vrf, entry in database.table("BGP_GLOBALS").items():
            self.config.routers[vrf_name(vrf)] = self._router(entry)
        for router, (family_name,), entry in self._rows("BGP_GLOBALS_AF", 1):
            self._family(router, _FAMILIES.get(family_name.lower()), entry)
        for table in ("BGP_GLOBALS_AF_NETWORK", "BGP_GLOBALS_AF_AGGREGATE_ADDR"):
            for router, (_, typed), entry in self._rows(table, 2):
                self._add_prefix(router.networks, typed, entry)
        for router, (typed,), entry in self._rows("BGP_GLOBALS_LISTEN_PREFIX", 1):
            self._add_prefix(router.listen_ranges, typed, entry)
            router.listen_groups[words.prefix(typed) or typed] = entry.text("peer_group")
        for table in ("BGP_PEER_GROUP", "BGP_NEIGHBOR"):
            for router, (name,), entry in self._rows(table, 1):
                self._peer_options(_peer(database, router, name, entry, table == "BGP_PEER_GROUP"), entry)
            for router, (name, family_name), entry in self._rows(f"{table}_AF", 2):
                peer = router.peers.get(words.address(name) or name)
                family = _FAMILIES.get(family_name.lower())
                if peer and family:
                    self._peer_family(peer, family, entry)
        for router, (source, _, family_name), entry in self._rows("ROUTE_REDISTRIBUTE", 3):
            if source in CONNECTED_SOURCES:
                router.redistributed["ipv6" if family_name == "ipv6" else "ipv4", source] = Value(True, *entry.place)
        self._route_targets()
        for table in ("ROUTE_MAP", "ROUTE_MAP_SET"):
            self.config.defined.update(("ROUTE_MAP", key.partition("|")[0]) for key in database.table(table))
        self.config.defined.update(("PREFIX_SET", name) for name in database.table("PREFIX_SET"))
        for entry in database.table("ROUTE_MAP").values():
            self._use("PREFIX_SET", entry, "match_prefix_set")

    def _use(self, kind: str, entry: Entry, field: str) -> None:
        for name in filter(None, entry.text(field).split(",")):
            self.config.uses.append(NameUse(kind, name, entry.place_of(field)))

    def _router(self, entry: Entry) -> Router:
        read = self.database.read
        router = Router(entry.place, read(entry, "local_asn", words.asn), Targets(entry.place))
        router.router_id = read(entry, "router_id", words.address)
        router.relaxes = read(entry, "load_balance_mp_relax", IS_UP.get)
        router.checks_connected = entry.text("disable_ebgp_connected_rt_check") != "true"
        # frrcfgd opens every router with `no bgp default ipv4-unicast`.
        router.default_families["ipv4"] = read(entry, "default_ipv4_unicast", IS_UP.get) or entry.default(False)
        if entry.text("graceful_shutdown") == "true":
            self.config.drained = entry.place_of("graceful_shutdown")
        return router

    def _family(self, router: Router, family: Family | None, entry: Entry) -> None:
        if family is None:
            self.database.unread.append(UnreadLine(entry.place, "BGP_GLOBALS_AF"))
            return
        for field, is_ibgp in (("max_ebgp_paths", False), ("max_ibgp_paths", True)):
            if field in entry.fields:
                paths = self.database.read(entry, field, lambda text: words.number(text, _MAX_PATHS, 1))
                router.max_paths[family, is_ibgp] = paths
        if family == "evpn":
            router.advertises_vnis = entry.text("advertise-all-vni") == "true"
            for exported in ("ipv4", "ipv6"):
                if entry.text(f"advertise-{exported}-unicast") == "true":
                    router.exported_families[exported] = entry.place
            router.derives_plain_targets = "autort" not in entry.fields
            self._listed_targets(router.targets, entry)
        if "import_vrf" in entry.fields:
            self.database.unread.append(UnreadLine(entry.place_of("import_vrf"), "import_vrf"))

    def _add_prefix(self, prefixes: dict[str, Value[str]], typed: str, entry: Entry) -> None:
        prefix = words.prefix(typed)
        if prefix:
            prefixes[prefix] = Value(prefix, *entry.place)
        else:
            message = f"{words.shown(typed)} is not a prefix"
            self.database.slips.append(Slip(entry.place, message, "write it like 10.0.0.0/24", kind="bad-prefix"))

    def _peer_options(self, peer: Peer, entry: Entry) -> None:
        read = self.database.read
        peer.group = read(entry, "peer_group_name", lambda name: name or None)
        peer.local_as = read(entry, "local_asn", words.asn)
        peer.update_source = read(entry, "local_addr", lambda source: words.address(source) or source or None)
        peer.bfd = read(entry, "bfd", IS_UP.get)
        peer.has_password = entry.stated("auth_password", True) if entry.text("auth_password") else None
        peer.is_passive = read(entry, "passive_mode", IS_UP.get)
        for field in ("ebgp_multihop", "ebgp_multihop_ttl", "ttl_security_hops", "disable_ebgp_connected_route_check"):
            if entry.text(field) not in ("", "false"):
                peer.is_multihop = entry.stated(field, True)
        # A member that is up is still shut by its group.
        if peer.enabled and peer.enabled.value:
            peer.enabled = None

    def _peer_family(self, peer: Peer, family: Family, entry: Entry) -> None:
        if active := self.database.read(entry, "admin_status", IS_UP.get):
            peer.active[family] = active
        if accepts := self.database.read(entry, "allow_as_in", IS_UP.get):
            peer.accepts_own_as[family] = accepts
        for direction in ("in", "out"):
            self._use("ROUTE_MAP", entry, f"route_map_{direction}")
            self._use("PREFIX_SET", entry, f"prefix_list_{direction}")

    def _route_targets(self) -> None:
        for router, (_, target), entry in self._rows("BGP_GLOBALS_EVPN_RT", 2):
            self._keyed_target(router.targets, target, entry)
        for router, (_, vni), entry in self._rows("BGP_GLOBALS_EVPN_VNI", 2):
            self._listed_targets(self._vni_targets(router, vni, entry), entry)
        for router, (_, vni, target), entry in self._rows("BGP_GLOBALS_EVPN_VNI_RT", 3):
            self._keyed_target(self._vni_targets(router, vni, entry), target, entry)

    @staticmethod
    def _vni_targets(router: Router, typed: str, entry: Entry) -> Targets:
        vni = words.number(typed, words.MAX_VNI, 1)
        targets = Targets(entry.place)
        return router.targets_by_vni.setdefault(vni, targets) if vni else targets

    def _listed_targets(self, targets: Targets, entry: Entry) -> None:
        for direction in ("import", "export"):
            for typed in filter(None, entry.text(f"{direction}-rts").split(",")):
                self._add_target(targets, direction, typed, entry.line_of(f"{direction}-rts"))

    def _keyed_target(self, targets: Targets, typed: str, entry: Entry) -> None:
        if entry.text("route-target-type") not in ("import", "export", "both"):
            targets.is_known = False
            self.database.unread.append(UnreadLine(entry.place, "a route target"))
        for direction in ("import", "export"):
            if entry.text("route-target-type") in (direction, "both"):
                self._add_target(targets, direction, typed, entry.line)

    def _add_target(self, targets: Targets, direction: str, typed: str, line: int) -> None:
        if target := words.route_target(typed):
            targets.by_direction[direction][target] = line
        else:
            targets.is_known = False
            self.database.unread.append(UnreadLine(targets.place._replace(line=line), "a route target"))
