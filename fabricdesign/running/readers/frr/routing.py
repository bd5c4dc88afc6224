"""Applies peer groups and FRR's defaults to what a config states."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Literal, TypeVar

from fabricdesign.running.model.routing import DEFAULT_VRF, BgpNeighbor, BgpRouter, EvpnInstance, Family, Routing
from fabricdesign.running.model.switch import NameUse
from fabricdesign.running.model.values import Place, Value
from fabricdesign.running.readers.frr import defaults
from fabricdesign.running.readers.frr.stated import AUTOMATIC, FrrConfig, Peer, Router, Targets

T = TypeVar("T")
UNNAMED_VLAN = "vni"
"""Begins the name of a layer 2 VNI whose VLAN the config does not give."""


def routing_of(
    config: FrrConfig, is_whole: bool, vtep_source: Value[str] | None, vni_by_vlan: Mapping[str, Value[int]]
) -> Routing:
    """Work out a switch's routing. Its tunnel's source and its VLANs' VNIs are set outside FRR."""
    underlay = config.routers.get(DEFAULT_VRF)
    load_balancing: Value[Literal["ecmp", "weighted"]] | None = None
    is_drained = None
    if underlay:
        load_balancing = _default("ecmp", underlay.place, is_whole)
        is_drained = _default(False, underlay.place, is_whole)
    if config.weighted:
        load_balancing = Value("weighted", *config.weighted)
    if config.drained:
        is_drained = Value(True, *config.drained)
    return Routing(
        bgp={vrf: _router(router, is_whole) for vrf, router in config.routers.items()},
        runs_igp=config.runs_igp,
        static_routes=tuple(config.static_routes.values()),
        evpn=tuple(_evpn(config, is_whole, vni_by_vlan)),
        vtep_source=vtep_source,
        load_balancing=load_balancing,
        is_drained=is_drained,
    )


def undefined_names(config: FrrConfig) -> list[NameUse]:
    """List a whole config's references to what it does not define."""
    undefined = [use for use in config.uses if use.name and (use.kind, use.name) not in config.defined]
    for router in config.routers.values():
        for name, peer in router.peers.items():
            if peer.group and group_of(peer, router) is None:
                undefined.append(NameUse("peer-group", peer.group.value, peer.group.place))
            if not (peer.is_address or peer.is_interface or peer.is_group):
                undefined.append(NameUse("peer-group or interface neighbor", name, peer.place))
    return undefined


def group_of(peer: Peer, router: Router) -> Peer | None:
    group = router.peers.get(peer.group.value) if peer.group else None
    return group if group and group.is_group else None


def _default(value: T, place: Place, is_known: bool) -> Value[T] | None:
    return Value(value, place.file, place.line, True) if is_known else None


def _router(router: Router, is_whole: bool) -> BgpRouter:
    sessions = _Sessions(router, is_whole)
    neighbors = tuple(
        sessions.neighbor(name, peer) for name, peer in router.peers.items() if peer.is_address or peer.is_interface
    )
    families = {family for neighbor in neighbors if neighbor.families for family in neighbor.families.value}
    family: Family = "ipv6" if "ipv6" in families and "ipv4" not in families else "ipv4"
    is_narrow = len(neighbors) <= defaults.MAX_PATHS and not router.listen_ranges
    default_paths = _default(defaults.MAX_PATHS, router.place, is_whole and is_narrow)
    listening = {prefix: router.peers.get(group) for prefix, group in router.listen_groups.items()}
    return BgpRouter(
        place=router.place,
        asn=router.asn,
        router_id=router.router_id,
        max_paths=router.max_paths.get((family, False), default_paths),
        max_ibgp_paths=router.max_paths.get((family, True), default_paths),
        multipath_across_asns=router.relaxes or _default(False, router.place, is_whole),
        neighbors=neighbors,
        is_shut=router.shutdown is not None,
        listen_ranges=tuple(router.listen_ranges.values()),
        listen_local_as={prefix: group.local_as for prefix, group in listening.items() if group and group.local_as},
        networks=tuple(router.networks.values()),
        redistributes_connected=next(iter(router.redistributed.values()), _default(False, router.place, is_whole)),
    )


class _Sessions:
    """Gives each of a router's neighbors what it inherits."""

    def __init__(self, router: Router, is_whole: bool) -> None:
        self.router = router
        self.is_whole = is_whole
        self.no_group = Peer(router.place)
        self.families_by_group: dict[str, Value[frozenset[Family]] | None] = {}

    def neighbor(self, name: str, peer: Peer) -> BgpNeighbor:
        group_name = peer.group.value if peer.group else ""
        group = group_of(peer, self.router)
        is_known = self.is_whole and (group is not None or not group_name)
        group = group or self.no_group
        off = _default(False, peer.place, is_known)
        enabled = peer.enabled or group.enabled or _default(True, peer.place, is_known)
        if self.router.shutdown:
            enabled = Value(False, *self.router.shutdown.place)
        return BgpNeighbor(
            place=peer.place,
            address=name if peer.is_address else "",
            port="" if peer.is_address else name,
            group=group_name,
            remote_as=None if peer.has_bad_remote_as else peer.remote_as or group.remote_as,
            local_as=peer.local_as or group.local_as,
            update_source=peer.update_source or group.update_source,
            enabled=enabled,
            families=self._families(peer, group, group_name) if is_known else None,
            accepts_own_as=self._accepts_own_as(peer, group) or off,
            bfd=peer.bfd or group.bfd or off,
            has_password=peer.has_password or group.has_password or off,
            is_passive=peer.is_passive or group.is_passive or off,
            is_multihop=peer.is_multihop or group.is_multihop or (off if self.router.checks_connected else None),
            sends_extended_communities=peer.sends_extended_communities or group.sends_extended_communities,
        )

    def _families(self, peer: Peer, group: Peer, group_name: str) -> Value[frozenset[Family]] | None:
        is_as_group = bool(group_name) and not peer.active
        if is_as_group and group_name in self.families_by_group:
            return self.families_by_group[group_name]
        stated = self.router.default_families | group.active | peer.active
        active = {family for family in defaults.FAMILIES if family not in stated}
        active.update(family for family, is_active in stated.items() if is_active.value)
        lines = [is_active for is_active in stated.values() if is_active.value] or list(stated.values())
        if lines:
            families = Value(frozenset(active), lines[0].file, lines[0].line, lines[0].is_default)
        else:
            families = Value(frozenset(active), *self.router.place, True)
        if is_as_group:
            self.families_by_group[group_name] = families
        return families

    @staticmethod
    def _accepts_own_as(peer: Peer, group: Peer) -> Value[bool] | None:
        if not (peer.accepts_own_as or group.accepts_own_as):
            return None
        stated = group.accepts_own_as | peer.accepts_own_as
        return max(stated.values(), key=lambda accepts: accepts.value)


def _evpn(config: FrrConfig, is_whole: bool, vni_by_vlan: Mapping[str, Value[int]]) -> Iterator[EvpnInstance]:
    underlay = config.routers.get(DEFAULT_VRF)
    derives = is_whole and all(router.derives_plain_targets for router in config.routers.values())
    for vrf, vni in config.vni_by_vrf.items():
        # FRR makes a router for a VRF that has none, with the underlay's AS.
        router = config.routers.get(vrf)
        speaker = router or underlay
        targets = router.targets if router else Targets(vni.place)
        instance = _instance("vrf", vrf or "default", vni, targets, speaker.asn if speaker and derives else None)
        exported = router.exported_families if router else {}
        place = min(exported.values(), default=router.place if router else vni.place)
        families = Value(frozenset(exported), *place, is_default=not exported)
        yield replace(instance, exported_families=families if is_whole else None)
    stated = underlay.targets_by_vni if underlay else {}
    asn = underlay.asn if underlay and underlay.advertises_vnis and derives else None
    for vlan, vni in vni_by_vlan.items():
        yield _instance("vlan", vlan, vni, stated.get(vni.value) or Targets(vni.place), asn)
    named = {vni.value for vni in (*vni_by_vlan.values(), *config.vni_by_vrf.values())}
    for number, targets in stated.items():
        if number not in named:
            yield _instance("vlan", f"{UNNAMED_VLAN}{number}", Value(number, *targets.place), targets, asn)


def _instance(
    kind: Literal["vrf", "vlan"], name: str, vni: Value[int], targets: Targets, asn: Value[int] | None
) -> EvpnInstance:
    return EvpnInstance(
        place=vni.place,
        kind=kind,
        name=name,
        vni=vni,
        imports=_route_targets(targets, "import", vni, asn),
        exports=_route_targets(targets, "export", vni, asn),
    )


def _route_targets(
    targets: Targets, direction: str, vni: Value[int], asn: Value[int] | None
) -> Value[frozenset[str]] | None:
    """Give one direction's route targets. With no AS, the automatic one is unknown."""
    if not targets.is_known:
        return None
    stated = targets.by_direction[direction]
    found = set(stated) - {AUTOMATIC}
    if not stated or AUTOMATIC in stated:
        if asn is None:
            return None
        found.add(defaults.automatic_target(direction, asn.value, vni.value))
    if not stated:
        return Value(frozenset(found), vni.file, vni.line, True)
    return Value(frozenset(found), targets.place.file, min(stated.values()))
