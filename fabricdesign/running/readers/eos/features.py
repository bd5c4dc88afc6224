"""Finds what a whole EOS config sets up, and does not turn on."""

from __future__ import annotations

from itertools import count

from fabricdesign.running.model.routing import DEFAULT_VRF, Routing
from fabricdesign.running.readers.blocks.fixes import block
from fabricdesign.running.readers.blocks.interfaces import Interface
from fabricdesign.running.readers.blocks.settings import Settings, value_of
from fabricdesign.running.readers.eos.bgp import Bgp

_INDENT = "   "
_MAX_RD_NUMBER = 65535
"""RFC 4364 leaves two bytes after an address."""


def note_routing_off(bgp: Bgp, settings: Settings, routing: Routing) -> None:
    carried = {instance.name for instance in routing.evpn if instance.kind == "vrf"}
    for vrf, router in bgp.routers.items():
        is_on = any(value_of(settings, f"{family} routing {vrf}") for family in ("ip", "ipv6"))
        if not is_on and (router.peers or router.networks or vrf in carried):
            command = f"ip routing vrf {vrf}" if vrf else "ip routing"
            message = f"BGP is set up, but there is no `{command}`, so the switch forwards by none of its routes"
            bgp.notes.feature_off(router.number, message, f"add `{command}`", [command])


def note_overlay_off(bgp: Bgp, vxlan: Interface | None, routing: Routing) -> None:
    if vxlan is None or not routing.evpn:
        return
    enabled = vxlan.settings.get("enabled")
    if enabled and not enabled.value:
        message = "Vxlan1 is shut down, so it carries none of its VNIs"
        bgp.notes.feature_off(enabled.line, message, "enable it", block(_INDENT, ["interface Vxlan1"], ["no shutdown"]))
    if "vxlan source" not in vxlan.settings:
        message = "Vxlan1 has no source interface, so it carries none of its VNIs"
        bgp.notes.feature_off(vxlan.number, message, "name its loopback in `vxlan source-interface`", [])
    if bgp.runs_evpn:
        _note_missing_distinguishers(bgp, routing)


def _note_missing_distinguishers(bgp: Bgp, routing: Routing) -> None:
    taken = {targets.distinguisher for targets in bgp.targets.values()}
    own = bgp.targets.get(("vrf", "default"))
    if own and own.distinguisher == "auto":
        return
    router = routing.bgp[DEFAULT_VRF]
    bundles = {targets.number: name for (kind, name), targets in bgp.targets.items() if kind == "bundle"}
    for instance in routing.evpn:
        targets = bgp.targets.get((instance.kind, instance.name))
        if targets is None or targets.distinguisher or instance.name == "default" or targets.number in bgp.notes.slips:
            continue
        opener = f"{instance.kind} {instance.name}"
        if targets.number in bundles:
            opener = f"vlan-aware-bundle {bundles[targets.number]}"
        commands = []
        if router.asn and router.router_id and instance.vni:
            numbers = count(instance.vni.value if instance.vni.value <= _MAX_RD_NUMBER else 1)
            distinguisher = next(rd for number in numbers if (rd := f"{router.router_id.value}:{number}") not in taken)
            taken.add(distinguisher)
            commands = block(_INDENT, [f"router bgp {router.asn.value}", opener], [f"rd {distinguisher}"])
        message = f"`{opener}` has no route distinguisher, so EVPN carries none of its routes"
        bgp.notes.feature_off(targets.number, message, "give it an `rd`", commands)
