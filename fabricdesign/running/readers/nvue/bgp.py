"""Reads each VRF's BGP, with what its neighbors inherit from their groups."""

from __future__ import annotations

from typing import Any

from fabricdesign.running.model.routing import BgpNeighbor, BgpRouter, Family
from fabricdesign.running.model.values import Value
from fabricdesign.running.readers.nvue import defaults
from fabricdesign.running.readers.nvue.tree import Section, Tree
from fabricdesign.running.readers.nvue.words import AUTO, is_address

FAMILY_KEYS: dict[Family, str] = {
    "ipv4": "address-family ipv4-unicast",
    "ipv6": "address-family ipv6-unicast",
    "evpn": "address-family l2vpn-evpn",
}
_UNICAST = (FAMILY_KEYS["ipv4"], FAMILY_KEYS["ipv6"])
# An unknown key after these may have been meant to change a default.
_ROUTER_KEYS = frozenset(f"vrf router bgp {key}".strip() for key in ("", "address-family", *_UNICAST))
_PEER_KEYS = ("vrf router bgp neighbor", "vrf router bgp peer-group")


def running_bgp(tree: Tree) -> dict[str, Section]:
    """Find the BGP section of each VRF that runs it, by NVUE's name for the VRF."""
    if tree.root.feature("router bgp") and not tree.root.running("router bgp"):
        return {}
    return {name: bgp for name, vrf in tree.root.table("vrf").items() if (bgp := vrf.running("router bgp"))}


def asn_of(tree: Tree, bgp: Section | None) -> Value[int] | None:
    """Give a VRF's ASN. `leaf` and `spine` leave it to the switch, and so unknown."""
    asn = _own_or_global(tree, bgp, "autonomous-system")
    return asn if asn and isinstance(asn.value, int) else None


def read_router(tree: Tree, bgp: Section) -> BgpRouter:
    router_id = _own_or_global(tree, bgp, "router-id")
    # An IPv6 fabric sets its width under its own family.
    has_ipv4 = any(key.startswith(_UNICAST[0]) for key in (*bgp.values, *bgp.tables))
    has_ipv6_width = any(key.startswith(f"{_UNICAST[1]} multipaths") for key in bgp.values)
    family = _UNICAST[1] if has_ipv6_width and not has_ipv4 else _UNICAST[0]
    has_snippet = tree.has_snippet("frr.conf")
    is_doubtful = has_snippet or not _ROUTER_KEYS.isdisjoint(tree.unknown_keys)
    are_peers_doubtful = has_snippet or any(key.startswith(_PEER_KEYS) for key in tree.unknown_keys)
    peers = bgp.table("neighbor")

    def setting(key: str, default: Any) -> Value[Any] | None:
        return bgp.values.get(key) if is_doubtful else tree.setting(bgp, key, default)

    tables = [f"{unicast} {table}" for unicast in _UNICAST for table in ("network", "aggregate-route")]
    return BgpRouter(
        place=tree.place(bgp),
        asn=asn_of(tree, bgp),
        router_id=router_id if router_id and is_address(router_id.value) else None,
        max_paths=setting(f"{family} multipaths ebgp", defaults.MAX_PATHS),
        max_ibgp_paths=setting(f"{family} multipaths ibgp", defaults.MAX_PATHS),
        multipath_across_asns=setting("path-selection multipath aspath-ignore", defaults.MULTIPATH_ACROSS_ASNS),
        neighbors=tuple(_neighbor(tree, bgp, name, are_peers_doubtful) for name in peers),
        listen_ranges=tuple(tree.entries(bgp, "dynamic-neighbor listen-range")),
        listen_local_as=_listen_local_as(bgp),
        networks=tuple(network for table in tables for network in tree.entries(bgp, table)),
        redistributes_connected=_redistributes(tree, bgp, None if is_doubtful else tree.default(False, bgp)),
    )


def _listen_local_as(bgp: Section) -> dict[str, Value[int]]:
    found = {}
    for prefix, listener in bgp.table("dynamic-neighbor listen-range").items():
        group = bgp.table("peer-group").get(listener.stated("peer-group") or "")
        if group and (local_as := _local_as((group,))):
            found[prefix] = local_as
    return found


def _local_as(layers: tuple[Section, ...]) -> Value[int] | None:
    local_as = _feature(layers, "local-as")
    return local_as.values.get("asn") if local_as and local_as.stated("state") is not False else None


def _redistributes(tree: Tree, bgp: Section, default: Value[bool] | None) -> Value[bool] | None:
    for unicast in _UNICAST:
        for source in ("connected", "kernel"):
            if feature := bgp.running(f"{unicast} redistribute {source}"):
                return tree.state(feature)
    return default


def _own_or_global(tree: Tree, bgp: Section | None, key: str) -> Value[Any] | None:
    if bgp and key in bgp.values and bgp.stated(key) != AUTO:
        return bgp.values[key]
    everywhere = tree.root.feature("router bgp")
    return everywhere.values.get(key) if everywhere else None


def _neighbor(tree: Tree, bgp: Section, name: str, is_doubtful: bool) -> BgpNeighbor:
    peer = bgp.table("neighbor")[name]
    group_name = peer.stated("peer-group") or ""
    if group_name == "none":
        group_name = ""
    group = bgp.table("peer-group").get(group_name)
    layers = (peer, group) if group else (peer,)
    is_group_known = group is not None or not (group_name or peer.is_garbled("peer-group"))
    has_defaults = tree.is_whole and is_group_known and not is_doubtful
    off = tree.default(False, peer) if has_defaults else None
    bfd = _feature(layers, "bfd")
    is_numbered = is_address(name)
    return BgpNeighbor(
        place=tree.place(peer),
        address=name if is_numbered else "",
        port="" if is_numbered else name,
        group=group_name,
        remote_as=_inherited(layers, "remote-as"),
        local_as=_local_as(layers),
        update_source=_inherited(layers, "update-source"),
        enabled=_is_enabled(layers, tree.default(True, peer) if has_defaults else None),
        families=_families(tree, layers) if has_defaults else None,
        accepts_own_as=_accepts_own_as(tree, layers, off),
        bfd=_has_bfd(tree, bfd) if bfd else off,
        has_password=_flag(layers, "password", off),
        is_passive=_flag(layers, "passive-mode", off),
        is_multihop=_is_multihop(tree, layers, off) if is_numbered else off,
    )


def _is_multihop(tree: Tree, layers: tuple[Section, ...], default: Value[bool] | None) -> Value[bool] | None:
    if ttl := _inherited(layers, "multihop-ttl"):
        return Value(ttl.value > 1, tree.file, ttl.line)
    check = _inherited(layers, "nexthop-connected-check")
    if check and not check.value:
        return Value(True, tree.file, check.line)
    security = _feature(layers, "ttl-security")
    if security and security.stated("state") is not False:
        return tree.state(security)
    return None if any(layer.is_garbled("multihop-ttl") for layer in layers) else default


def _flag(layers: tuple[Section, ...], key: str, default: Value[bool] | None) -> Value[bool] | None:
    """Give a setting that is on where the neighbor or its group turns it on."""
    stated = None
    for layer in layers:
        if key in layer.values:
            setting = layer.values[key]
            if setting is None or setting.value:
                return setting
            stated = stated or setting
    return stated or default


def _inherited(layers: tuple[Section, ...], key: str) -> Value[Any] | None:
    for layer in layers:
        if key in layer.values and layer.stated(key) != AUTO:
            return layer.values[key]
    return None


def _feature(layers: tuple[Section, ...], key: str) -> Section | None:
    for layer in layers:
        if key in layer.tables and (feature := layer.feature(key)):
            return feature
    return None


def _has_bfd(tree: Tree, bfd: Section) -> Value[bool] | None:
    profile = bfd.values.get("profile")
    return Value(False, tree.file, profile.line) if profile and profile.value == "none" else tree.state(bfd)


def _is_enabled(layers: tuple[Section, ...], default: Value[bool] | None) -> Value[bool] | None:
    enabled = default
    for layer in reversed(layers):
        for key, value_when_up in (("shutdown", False), ("state", True)):
            if key not in layer.values:
                continue
            setting = layer.values[key]
            if setting is None:
                return None
            enabled = setting._replace(value=setting.value == value_when_up)
            if not enabled.value:
                return enabled
    return enabled


def _families(tree: Tree, layers: tuple[Section, ...]) -> Value[frozenset[Family]] | None:
    """Only IPv4 is on by default."""
    active: set[Family] = set()
    line = 0
    for family, key in FAMILY_KEYS.items():
        features = [feature for layer in layers if key in layer.tables and (feature := layer.feature(key))]
        if not features:
            if family == "ipv4":
                active.add(family)
            continue
        state = tree.state(next((feature for feature in features if "state" in feature.values), features[0]))
        if state is None:
            return None
        line = state.line
        if state.value:
            active.add(family)
    return Value(frozenset(active), tree.file, line or layers[0].line, not line)


def _accepts_own_as(tree: Tree, layers: tuple[Section, ...], default: Value[bool] | None) -> Value[bool] | None:
    accepts = default
    for key in FAMILY_KEYS.values():
        for layer in layers:
            family = layer.feature(key) if key in layer.tables else None
            if family and (allowance := family.feature("aspath allow-my-asn")):
                accepts = tree.state(allowance)
                if accepts is None or accepts.value:
                    return accepts
                break
    return accepts
