"""Reads a switch's routing: BGP and EVPN, static routes, load balancing, and whether it is drained."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Literal

from fabricdesign.running.model.routing import VXLAN_UDP_PORT, Routing, StaticRoute
from fabricdesign.running.model.values import Value
from fabricdesign.running.readers.nvue.bgp import read_router, running_bgp
from fabricdesign.running.readers.nvue.evpn import read_instances, vtep_source
from fabricdesign.running.readers.nvue.ports import model_vrf, vrf_of
from fabricdesign.running.readers.nvue.tree import Section, Tree

_Balancing = Literal["ecmp", "weighted", "flowlet", "spray"]
_IGPS = ("router ospf", "router ospf6")
_GATEWAYS = ("ip gateway", "ipv4 gateway", "ipv6 gateway")
_DRAIN_MAP = "DRAIN"
"""The route map that templates/cumulus/drain.sh.j2 defines."""


def read_routing(tree: Tree) -> Routing:
    routers = running_bgp(tree)
    vxlan = tree.root.running("nve vxlan")
    sections = (*tree.root.table("vrf").values(), *tree.root.table("interface").values())
    return Routing(
        bgp={model_vrf(name): read_router(tree, bgp) for name, bgp in routers.items()},
        runs_igp=any(key in section.tables and section.running(key) for section in sections for key in _IGPS),
        static_routes=(*_static_routes(tree), *_gateways(tree)),
        evpn=read_instances(tree),
        vtep_source=vtep_source(tree),
        vxlan_udp_port=tree.setting(vxlan, "port", VXLAN_UDP_PORT) if vxlan else None,
        load_balancing=_load_balancing(tree, routers),
        is_drained=_is_drained(tree),
    )


def _static_routes(tree: Tree) -> Iterator[StaticRoute]:
    for name, vrf in tree.root.table("vrf").items():
        for prefix, route in vrf.table("router static").items():
            for paths in (route, *route.table("distance").values()):
                for via in tree.entries(paths, "via"):
                    next_hop = "discard" if via.value in ("blackhole", "reject") else via.value
                    yield StaticRoute(model_vrf(name), prefix, next_hop, via.place)


def _gateways(tree: Tree) -> Iterator[StaticRoute]:
    for name, interface in tree.root.table("interface").items():
        for key in _GATEWAYS:
            for gateway in tree.entries(interface, key) if key in interface.tables else ():
                prefix = "::/0" if ":" in gateway.value else "0.0.0.0/0"
                yield StaticRoute(model_vrf(vrf_of(name, interface)), prefix, gateway.value, gateway.place)


def _outbound_rules(tree: Tree) -> Iterator[Section]:
    """List the rules of the route maps that are applied to what a neighbor is sent."""
    key = "policy outbound route-map"
    used = {use.section.stated(key) for use in tree.uses if use.setting.key == key}
    for name, route_map in tree.root.table("router policy route-map").items():
        if name in used:
            yield from route_map.table("rule").values()


def _load_balancing(tree: Tree, routers: dict[str, Section]) -> Value[_Balancing] | None:
    if adaptive := tree.root.running("router adaptive-routing"):
        state = tree.state(adaptive)
        return Value("spray", tree.file, state.line) if state else None
    weights = [bgp.values.get("path-selection multipath bandwidth") for bgp in routers.values()]
    weights += [rule.values.get("set ext-community-bw") for rule in _outbound_rules(tree)]
    for weight in weights:
        if weight:
            return Value("ecmp" if weight.value == "ignore" else "weighted", tree.file, weight.line)
    return tree.default("ecmp", routers["default"]) if "default" in routers else None


def _is_drained(tree: Tree) -> Value[bool] | None:
    bgp = tree.root.feature("router bgp")
    switches = [unit.values.get("mode") for unit in tree.root.table("maintenance unit").values()]
    if bgp:
        switches.append(bgp.values.get("graceful-shutdown"))
    for switch in switches:
        if switch and switch.value:
            return switch
    if _DRAIN_MAP in tree.root.table("router policy route-map"):
        for rule in _outbound_rules(tree):
            if prepend := rule.feature("set as-path-prepend"):
                return Value(True, tree.file, prepend.line)
    return tree.default(False, bgp or tree.root)
