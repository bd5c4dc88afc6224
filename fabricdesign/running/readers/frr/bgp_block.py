"""Reads the lines of a `router bgp` block."""

from __future__ import annotations

from fabricdesign.running.model.routing import Family
from fabricdesign.running.readers.frr import words
from fabricdesign.running.readers.frr.command import Command
from fabricdesign.running.readers.frr.stated import AUTOMATIC, CONNECTED_SOURCES, FrrConfig, Peer, Router, Targets

_MAX_PATHS = 65535
_FAMILIES: dict[str, Family] = {"ipv4": "ipv4", "ipv6": "ipv6", "l2vpn": "evpn", "evpn": "evpn"}
_DEFAULT_FAMILIES: dict[str, Family] = {"ipv4-unicast": "ipv4", "ipv6-unicast": "ipv6", "l2vpn-evpn": "evpn"}
_FILTERS = {
    "route-map": "route-map",
    "prefix-list": "prefix-list",
    "filter-list": "as-path access-list",
    "distribute-list": "access-list",
}
# These change nothing that the model holds.
_OTHER_PEER_OPTIONS = words.keywords(
    """description timers capability advertisement-interval soft-reconfiguration
    next-hop-self route-reflector-client route-server-client attribute-unchanged default-originate
    maximum-prefix maximum-prefix-out graceful-restart graceful-restart-helper graceful-restart-disable
    solo enforce-first-as remove-private-AS
    addpath-tx-all-paths tcp-mss addpath-tx-bestpath-per-AS disable-addpath-rx sender-as-path-loop-detection
    dont-capability-negotiate strict-capability-match override-capability extended-optional-parameters"""
)
_MULTIHOP_OPTIONS = words.keywords("""ebgp-multihop ttl-security disable-connected-check enforce-multihop""")
_UNREAD_PEER_OPTIONS = words.keywords("""as-override weight advertise-map unsuppress-map graceful-shutdown port""")
_PEER_OPTIONS = frozenset(
    {"remote-as", "peer-group", "interface", "local-as", "update-source", "shutdown", "bfd", "activate", "allowas-in"}
    | {
        "password",
        "passive",
        "send-community",
        *_MULTIHOP_OPTIONS,
        *_FILTERS,
        *_OTHER_PEER_OPTIONS,
        *_UNREAD_PEER_OPTIONS,
    }
)
_OTHER_BGP_OPTIONS = words.keywords(
    """log-neighbor-changes graceful-restart graceful-restart-disable long-lived-graceful-restart
    suppress-fib-pending network deterministic-med always-compare-med cluster-id client-to-client
    fast-external-failover fast-convergence hard-administrative-reset enforce-first-as route-map route-reflector
    suppress-duplicates reject-as-sets disable-ebgp-connected-route-check minimum-holdtime tcp-keepalive
    session-dscp update-delay"""
)
_BGP_OPTIONS = _OTHER_BGP_OPTIONS | words.keywords(
    """router-id bestpath default ebgp-requires-policy listen shutdown graceful-shutdown confederation max-med
    dampening"""
)
_OTHER_COMMANDS = words.keywords(
    """redistribute timers coalesce-time update-delay read-quanta write-quanta advertise advertise-svi-ip rd bmp
    advertise-default-gw advertise-pip advertise-subnet default-originate dup-addr-detection flooding"""
)
_UNREAD_COMMANDS = words.keywords("""import export rt label sid nexthop table-map distance autort""")
KEYWORDS = frozenset(
    {"neighbor", "bgp", "address-family", "exit-address-family", "network", "aggregate-address", "maximum-paths"}
    | {"route-target", "vni", "exit-vni", "advertise-all-vni", *_OTHER_COMMANDS, *_UNREAD_COMMANDS}
)


class BgpBlock:
    """An open `router bgp`, with the address family and the VNI that are open in it."""

    def __init__(self, config: FrrConfig, router: Router) -> None:
        self.config = config
        self.router = router
        self.is_in_family = False
        # Outside any address family, FRR takes a line to be about IPv4. None is a family that we don't model.
        self.family: Family | None = "ipv4"
        self.vni_targets: Targets | None = None

    def close_inner(self) -> bool:
        """Leave the VNI, or else the address family, and say whether either was open."""
        if self.vni_targets:
            self.vni_targets = None
            return True
        was_in_family = self.is_in_family
        self._close_family()
        return was_in_family

    def _close_family(self) -> None:
        self.is_in_family = False
        self.family = "ipv4"
        self.vni_targets = None

    def read(self, keyword: str, command: Command) -> None:
        if keyword == "neighbor":
            self._neighbor(command)
            return
        self._note_route_map(command)
        if keyword == "bgp":
            self._bgp_option(command)
        elif keyword == "address-family":
            self._open_family(command)
        elif keyword == "exit-address-family":
            self._close_family()
        elif keyword == "exit-vni":
            self.vni_targets = None
        elif keyword == "advertise":
            self._advertise(command)
        elif keyword in _UNREAD_COMMANDS:
            self._unread(keyword, command)
        elif keyword == "redistribute" and self.family:
            self._redistribute(self.family, command)
        elif keyword in _OTHER_COMMANDS or self.family is None:
            return
        elif keyword in ("network", "aggregate-address"):
            self._network(command)
        elif keyword == "maximum-paths":
            self._maximum_paths(self.family, command)
        elif keyword == "route-target":
            self._route_target(command)
        elif keyword == "vni":
            self._open_vni(command)
        elif keyword == "advertise-all-vni":
            self.router.advertises_vnis = command.is_on

    def _advertise(self, command: Command) -> None:
        family = _FAMILIES.get(words.in_full(command.word(1), _FAMILIES))
        if family and command.is_on:
            self.router.exported_families[family] = command.place
        elif family and not command.after("route-map"):
            self.router.exported_families.pop(family, None)

    def _unread(self, keyword: str, command: Command) -> None:
        self.config.unread.append(command.unread(keyword))
        if keyword == "table-map" and command.is_on:
            self.config.uses.append(command.use("route-map", command.word(1)))
        if keyword == "autort":
            self.router.derives_plain_targets = False

    def _note_route_map(self, command: Command) -> None:
        name = command.after("route-map")
        if name and name != "delay-timer" and command.is_on:
            self.config.uses.append(command.use("route-map", name))

    def _open_family(self, command: Command) -> None:
        self._close_family()
        self.is_in_family = True
        self.family = _FAMILIES.get(words.in_full(command.word(1), _FAMILIES))
        if words.in_full(command.word(2), ("unicast", "evpn")) not in ("", "unicast", "evpn"):
            self.family = None
        if self.family is None:
            self.config.unread.append(command.unread("address-family"))

    def _open_vni(self, command: Command) -> None:
        vni = words.number(command.word(1), words.MAX_VNI, 1)
        self.vni_targets = Targets(command.place)
        if vni is None:
            self.config.slips.append(command.refused("", "a VNI", "vni 10001"))
        elif command.is_on:
            self.vni_targets = self.router.targets_by_vni.setdefault(vni, self.vni_targets)
        else:
            self.router.targets_by_vni.pop(vni, None)
            self.vni_targets = None

    def _route_target(self, command: Command) -> None:
        targets = self.vni_targets or self.router.targets
        direction = words.in_full(command.word(1), ("import", "export", "both"))
        directions = ["import", "export"] if direction == "both" else [direction]
        named = [word if word == AUTOMATIC else words.route_target(word) for word in command.words[2:]]
        if direction not in ("import", "export", "both") or None in named or not named:
            targets.is_known = False
            self.config.unread.append(command.unread("route-target"))
            return
        for each_direction in directions:
            for target in filter(None, named):
                if command.is_on:
                    targets.by_direction[each_direction].setdefault(target, command.line)
                else:
                    targets.by_direction[each_direction].pop(target, None)

    def _redistribute(self, family: Family, command: Command) -> None:
        source = words.in_full(command.word(1), CONNECTED_SOURCES)
        if not command.is_on:
            self.router.redistributed.pop((family, source), None)
        elif source in CONNECTED_SOURCES:
            self.router.redistributed[family, source] = command.value(True)

    def _network(self, command: Command) -> None:
        typed = command.word(1)
        mask = command.after("mask") or command.word(2)
        if "/" not in typed and words.address(mask):
            typed = f"{typed}/{mask}"
        prefix = words.prefix(typed)
        if prefix is None:
            self.config.slips.append(command.refused(typed, "a prefix", "10.0.0.0/24"))
        elif "/" not in typed:
            self.config.unread.append(command.unread("network"))
        elif command.is_on:
            self.router.networks[prefix] = command.value(prefix)
        else:
            self.router.networks.pop(prefix, None)

    def _maximum_paths(self, family: Family, command: Command) -> None:
        is_ibgp = command.word(1) == "ibgp"
        if not command.is_on:
            self.router.max_paths.pop((family, is_ibgp), None)
            return
        paths = words.number(command.word(2 if is_ibgp else 1), _MAX_PATHS, 1)
        self.router.max_paths[family, is_ibgp] = command.setting(paths)
        if paths is None:
            self.config.unread.append(command.unread("maximum-paths"))

    def _bgp_option(self, command: Command) -> None:
        router = self.router
        option = words.in_full(command.word(1), _BGP_OPTIONS)
        if option == "router-id":
            router.router_id = command.setting(words.address(command.word(2)))
            if command.is_on and not router.router_id:
                self.config.slips.append(command.refused(command.word(2), "a router ID", "10.0.0.1"))
        elif option == "bestpath":
            self._bestpath(command)
        elif option == "default":
            if command.word(2) in _DEFAULT_FAMILIES:
                router.default_families[_DEFAULT_FAMILIES[command.word(2)]] = command.value(command.is_on)
        elif option == "ebgp-requires-policy":
            router.requires_policy = command.value(command.is_on)
        elif option == "disable-ebgp-connected-route-check":
            router.checks_connected = not command.is_on
        elif option == "listen":
            self._listen(command)
        elif option == "shutdown":
            router.shutdown = command.setting(True)
        elif option == "graceful-shutdown":
            self.config.drained = command.place if command.is_on else None
        elif option not in _OTHER_BGP_OPTIONS:
            self.config.unread.append(command.unread(f"bgp {option}" if option in _BGP_OPTIONS else "bgp"))

    def _bestpath(self, command: Command) -> None:
        if words.in_full(command.word(3), ("multipath-relax",)) == "multipath-relax":
            self.router.relaxes = command.value(command.is_on)
        elif command.word(2) not in ("compare-routerid", "med", "bandwidth"):
            self.config.unread.append(command.unread("bgp bestpath"))

    def _listen(self, command: Command) -> None:
        if command.word(2) != "range":
            return
        prefix = words.prefix(command.word(3))
        if prefix is None:
            self.config.slips.append(command.refused(command.word(3), "a prefix", "10.0.0.0/24"))
        elif command.is_on:
            self.router.listen_ranges[prefix] = command.value(prefix)
            self.router.listen_groups[prefix] = command.after("peer-group")
            self.config.uses.append(command.use("peer-group", command.after("peer-group")))
        else:
            self.router.listen_ranges.pop(prefix, None)

    def _neighbor(self, command: Command) -> None:
        option = words.in_full(command.word(2), _PEER_OPTIONS)
        if option == "description":
            return
        name = command.word(1)
        peer = self.router.peers.get(name)
        if peer is None:
            address = words.address(name)
            if address is None and words.looks_like_address(name):
                if option in ("remote-as", "peer-group"):
                    self.config.slips.append(command.refused(name, "an address", "10.0.0.1"))
                return
            if option not in _PEER_OPTIONS and command.is_on:
                self.config.unread.append(command.unread("neighbor"))
                return
            name = address or name
            peer = self.router.peers.setdefault(name, Peer(command.place, is_address=address is not None))
        if self._removes(peer, option, command):
            del self.router.peers[name]
        else:
            self._peer_option(peer, option, command)

    @staticmethod
    def _removes(peer: Peer, option: str, command: Command) -> bool:
        if command.is_on:
            return False
        return option in ("", "interface", "peer-group") or (option == "remote-as" and peer.is_address)

    def _peer_option(self, peer: Peer, option: str, command: Command) -> None:
        argument = command.word(3)
        if option == "remote-as":
            self._remote_as(peer, argument, command)
        elif option == "peer-group" and argument:
            peer.group = command.value(argument)
        elif option == "peer-group":
            peer.is_group = True
            self.config.defined.add(("peer-group", command.word(1)))
        elif option == "interface":
            self._interface(peer, command)
        elif option == "local-as":
            peer.local_as = command.setting(words.asn(argument))
        elif option == "update-source":
            peer.update_source = command.setting(words.address(argument) or argument or None)
        elif option == "shutdown":
            # With `rtt` it only shuts a session that is slow.
            if argument != "rtt":
                peer.enabled = command.setting(False)
        elif option == "bfd":
            self._bfd(peer, command)
        elif option == "password":
            peer.has_password = command.setting(True)
        elif option == "passive":
            peer.is_passive = command.value(command.is_on)
        elif option in _MULTIHOP_OPTIONS:
            peer.is_multihop = command.setting(True)
        elif option == "send-community":
            if self.family == "evpn" and argument not in ("standard", "large"):
                peer.sends_extended_communities = command.value(command.is_on)
        elif option in _OTHER_PEER_OPTIONS:
            self._note_route_map(command)
        elif option not in _PEER_OPTIONS:
            self.config.unread.append(command.unread("neighbor"))
        elif option in _UNREAD_PEER_OPTIONS:
            self.config.unread.append(command.unread(f"neighbor {option}"))
        elif self.family:
            self._family_option(peer, self.family, option, command)

    def _remote_as(self, peer: Peer, word: str, command: Command) -> None:
        peer.remote_as = command.setting(words.remote_as(word))
        peer.has_bad_remote_as = command.is_on and peer.remote_as is None
        if peer.has_bad_remote_as:
            self.config.slips.append(command.refused("", "an AS number", "remote-as 65001"))

    def _interface(self, peer: Peer, command: Command) -> None:
        if peer.is_address:
            return
        peer.is_interface = True
        if group := command.after("peer-group"):
            peer.group = command.value(group)
        if "remote-as" in command.words:
            self._remote_as(peer, command.after("remote-as"), command)

    def _bfd(self, peer: Peer, command: Command) -> None:
        if command.is_on or not command.word(3):
            peer.bfd = command.value(command.is_on)
        if command.is_on and command.word(3) == "profile":
            self.config.uses.append(command.use("bfd profile", command.word(4)))

    def _family_option(self, peer: Peer, family: Family, option: str, command: Command) -> None:
        if option == "activate":
            peer.active[family] = command.value(command.is_on)
        elif option == "allowas-in":
            peer.accepts_own_as[family] = command.value(command.is_on)
        elif command.is_on:
            peer.policies.add((family, command.word(4)))
            kind = _FILTERS[option]
            if option == "prefix-list":
                kind = "ipv6 prefix-list" if family == "ipv6" else "ip prefix-list"
            self.config.uses.append(command.use(kind, command.word(3)))
        else:
            peer.policies.discard((family, command.word(4)))
