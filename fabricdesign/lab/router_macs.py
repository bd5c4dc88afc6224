"""Puts back the kernel entries for a remote VTEP that FRR 8.4 loses when a type-5 route's best path changes.

The route stays, in BGP and in the kernel, but zebra forgets the VTEP's router MAC, and tenant traffic stops. Which
routes it hits varies from run to run, so left alone it would fail good designs at random.
See FRRouting/frr issue 12391.
"""

from __future__ import annotations

import json
import re
import shlex
from collections.abc import Mapping
from typing import NamedTuple

from fabricdesign.lab.frr import BgpQuery, FrrJson, SwitchVrf, ask_bgp, kernel_routes
from fabricdesign.lab.kernel_network import Lab


class RemoteVtep(NamedTuple):
    """A VTEP that one VRF of one switch sends traffic to."""

    switch: str
    vrf: str
    address: str


def restore_router_macs(lab: Lab) -> set[RemoteVtep]:
    """Give each VTEP that lacks a router MAC the one in the switch's BGP route to it, and return those VTEPs."""
    vnis = {SwitchVrf(router.name, tenant.vrf): tenant.vni for router, tenant in lab.tenant_vrfs()}
    queries = {
        vtep: BgpQuery(vtep.switch, f"show bgp vrf {vtep.vrf} ipv4 unicast {prefix}")
        for vtep, prefix in _vteps_without_mac(lab, vnis).items()
    }
    answers = ask_bgp(lab, queries.values())
    scripts = {}
    for vtep, query in queries.items():
        mac = _advertised_router_mac(answers[query], vtep.address)
        if not mac:
            continue
        table = SwitchVrf(vtep.switch, vtep.vrf)
        inside = _netns_exec(lab, table)
        scripts[vtep] = (
            f"{inside} bridge fdb replace {mac} dev vni{vnis[table]} dst {vtep.address} self dynamic extern_learn\n"
            f"{inside} ip neighbor replace {vtep.address} lladdr {mac} dev br{vnis[table]} nud noarp extern_learn"
        )
    lab.box.run_all(scripts, "restoring a router MAC")
    return set(scripts)


def _vteps_without_mac(lab: Lab, vnis: Mapping[SwitchVrf, int]) -> dict[RemoteVtep, str]:
    """Find the next hops that have no MAC in the kernel's neighbor table, each with a prefix that uses it."""
    scripts = {
        table: f"{_netns_exec(lab, table)} ip -j neighbor show dev br{vni} nud all" for table, vni in vnis.items()
    }
    neighbors = lab.box.run_all(scripts, "reading neighbors")
    prefixes = {}
    for table, routes in kernel_routes(lab, vnis).items():
        resolved = {entry["dst"] for entry in json.loads(neighbors[table]) if "lladdr" in entry}
        for prefix, hops in routes.items():
            for hop in hops:
                if hop.gateway and hop.gateway not in resolved:
                    prefixes[RemoteVtep(table.switch, table.vrf, hop.gateway)] = prefix
    return prefixes


def _advertised_router_mac(route: FrrJson, vtep_address: str) -> str | None:
    """Read the Router's MAC extended community (RFC 9135) from a route's path through this VTEP."""
    for path in route.get("paths", ()):
        if path["nexthops"][0].get("ip") != vtep_address:
            continue
        communities = path.get("extendedCommunity", {}).get("string", "")
        if match := re.search(r"Rmac:([0-9a-f:]{17})", communities):
            return match[1]
    return None


def _netns_exec(lab: Lab, table: SwitchVrf) -> str:
    namespace = lab.vrf_namespace(lab.routers[table.switch], table.vrf)
    return f"ip netns exec {shlex.quote(namespace)}"
