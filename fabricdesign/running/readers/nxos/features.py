"""Finds what a whole NX-OS config sets up, and does not turn on."""

from __future__ import annotations

from fabricdesign.running.model.routing import DEFAULT_VRF, BgpNeighbor, Routing
from fabricdesign.running.readers.blocks.fixes import block
from fabricdesign.running.readers.blocks.interfaces import Interface, Interfaces
from fabricdesign.running.readers.blocks.settings import Settings, value_of
from fabricdesign.running.readers.nxos.bgp import Bgp
from fabricdesign.running.readers.nxos.overlay import Overlay

_INDENT = "  "


def note_features_off(settings: Settings, interfaces: Interfaces, overlay: Overlay, routing: Routing) -> None:
    """Note the lines that NX-OS refuses for want of a feature. A file that names none may leave them to another."""
    if not any(key.startswith("feature ") for key in settings):
        return
    ports = interfaces.by_name.values()
    lines_by_feature = {
        "feature bgp": [router.place.line for router in routing.bgp.values()],
        "feature interface-vlan": [port.number for port in ports if port.kind == "vlan" and "address" in port.settings],
        "feature nv overlay": [port.number for port in ports if port.name == "nve1"],
        "feature vn-segment-vlan-based": [vni.line for vni in overlay.vni_by_vlan.values() if vni],
        "nv overlay evpn": [neighbor.place.line for neighbor in _evpn_neighbors(routing)],
    }
    for feature, lines in lines_by_feature.items():
        if lines and not value_of(settings, feature):
            message = f"there is no `{feature}`, so NX-OS refuses the lines that need it"
            fix = f"add `{feature}`, then enter those lines again"
            interfaces.notes.feature_off(min(lines), message, fix, [feature])


def note_overlay_off(bgp: Bgp, nve: Interface | None, routing: Routing) -> None:
    if nve is None:
        _note_dropped_routes(bgp, routing)
    if nve is None or not routing.evpn or nve.number in bgp.notes.slips:
        return
    enabled = nve.settings.get("enabled")
    if enabled is None or not enabled.value:
        message = "nve1 is shut down, so it carries none of its VNIs"
        commands = block(_INDENT, ["interface nve1"], ["no shutdown"])
        bgp.notes.feature_off(enabled.line if enabled else nve.number, message, "add `no shutdown` to it", commands)
    elif "vxlan source" not in nve.settings:
        message = "nve1 has no source interface, so it carries none of its VNIs"
        bgp.notes.feature_off(nve.number, message, "name its loopback in `source-interface`", [])
    elif "host reachability" not in nve.settings and _evpn_neighbors(routing):
        command = "host-reachability protocol bgp"
        message = f"nve1 lacks `{command}`, so it uses none of EVPN's routes"
        bgp.notes.feature_off(nve.number, message, "add it", block(_INDENT, ["interface nve1"], [command]))


def _evpn_neighbors(routing: Routing) -> list[BgpNeighbor]:
    router = routing.bgp.get(DEFAULT_VRF)
    neighbors = router.neighbors if router else ()
    return [neighbor for neighbor in neighbors if neighbor.families and "evpn" in neighbor.families.value]


def _note_dropped_routes(bgp: Bgp, routing: Routing) -> None:
    """Check a spine, which imports no route target. A route reflector keeps all routes unasked, and eBGP does not."""
    router = routing.bgp.get(DEFAULT_VRF)
    if bgp.retains_targets or routing.evpn or router is None or router.asn is None:
        return
    neighbors = _evpn_neighbors(routing)
    internal = ("internal", router.asn.value)
    if len(neighbors) > 1 and all(one.remote_as and one.remote_as.value not in internal for one in neighbors):
        command = "retain route-target all"
        message = f"it has no VNI and lacks `{command}`, so it passes on none of its eBGP neighbors' EVPN routes"
        commands = block(_INDENT, [f"router bgp {router.asn.value}", "address-family l2vpn evpn"], [command])
        bgp.notes.feature_off(router.place.line, message, "add it", commands)
