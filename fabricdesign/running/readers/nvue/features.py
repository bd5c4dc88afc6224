"""Finds what a whole NVUE config sets up, and does not turn on."""

from __future__ import annotations

import shlex
from collections.abc import Iterator

from fabricdesign.running.model.switch import Slip
from fabricdesign.running.model.values import Place
from fabricdesign.running.readers.nvue.settings import OLD_SYNTAX
from fabricdesign.running.readers.nvue.tree import Section, Tree


def features_off(tree: Tree, syntax: str) -> Iterator[Slip]:
    root = tree.root
    enabled = "enable on" if syntax == OLD_SYNTAX else "state enabled"

    def slip(path: str, section: Section, harm: str, is_certain: bool = True) -> Slip:
        state = section.values.get("state")
        place = Place(tree.file, state.line if state else section.line)
        commands = (f"nv set {path} {enabled}", "nv config apply")
        return Slip(place, f"`{path}` is not on, so {harm}", "turn it on", is_certain, "feature-off", commands)

    vrfs = root.table("vrf")
    peering = {name: bgp for name, vrf in vrfs.items() if (bgp := vrf.feature("router bgp")) and bgp.table("neighbor")}
    everywhere = root.feature("router bgp")
    if peering and everywhere and not root.running("router bgp"):
        yield slip("router bgp", everywhere, "none of its BGP sessions runs")
    for name, bgp in peering.items():
        if bgp.stated("state") is False:
            yield slip(
                f"vrf {shlex.quote(name)} router bgp", bgp, "none of that VRF's sessions runs", name == "default"
            )

    routed = [evpn for vrf in vrfs.values() if (evpn := vrf.running("evpn")) and evpn.table("vni")]
    vlans = [vlan for bridge in root.table("bridge domain").values() for vlan in bridge.table("vlan").values()]
    carried = routed + [vlan for vlan in vlans if vlan.table("vni")]
    if not carried or tree.has_unknown_command:
        return
    if not root.running("nve vxlan"):
        vxlan = root.feature("nve vxlan")
        # NVUE may turn it on for a VNI by itself.
        yield slip("nve vxlan", vxlan or carried[0], "it carries none of its VNIs", is_certain=vxlan is not None)
    # VLANs alone may have static tunnels.
    if not root.running("evpn") and (routed or any(map(_has_evpn_session, peering.values()))):
        yield slip("evpn", root.feature("evpn") or carried[0], "BGP announces none of its VNIs")


def _has_evpn_session(bgp: Section) -> bool:
    peers = (*bgp.table("neighbor").values(), *bgp.table("peer-group").values())
    return any(peer.running("address-family l2vpn-evpn") for peer in peers)
