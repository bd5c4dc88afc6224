"""Finds the VNIs that a whole FRR config sets up, and does not give to EVPN."""

from __future__ import annotations

from collections.abc import Callable, Iterator

from fabricdesign.running.model.routing import DEFAULT_VRF, Routing
from fabricdesign.running.model.switch import Slip
from fabricdesign.running.readers.frr.stated import FrrConfig


def unadvertised_vnis(config: FrrConfig, routing: Routing, worded: Callable[[list[str]], list[str]]) -> Iterator[Slip]:
    """Note a missing `advertise-all-vni`. `worded` turns FRR's lines into those that the switch takes."""
    router = routing.bgp.get(DEFAULT_VRF)
    if not (routing.evpn and router and router.asn) or any(one.advertises_vnis for one in config.routers.values()):
        return
    if any(neighbor.families and "evpn" in neighbor.families.value for neighbor in router.neighbors):
        lines = [f"router bgp {router.asn.value}", " address-family l2vpn evpn", "  advertise-all-vni"]
        commands = worded([*lines, " exit-address-family", "exit"])
        message = "there is no `advertise-all-vni`, so EVPN carries none of its VNIs"
        yield Slip(router.place, message, "add it", kind="feature-off", commands=tuple(commands))
