"""The kernel's side of an Ethernet lab: a namespace for each node, a veth pair for each link, VRFs and VXLAN."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from fabricdesign.configs.views import PortView
from fabricdesign.lab.batches import outputs, run_each
from fabricdesign.lab.nodes import LabHost, Router
from fabricdesign.lab.sandbox import Sandbox
from fabricdesign.model import SERVER, Fabric, TenantVrf

_SETTINGS = {
    "ipv4/ip_forward": 1,
    "ipv4/fib_multipath_hash_policy": 1,
    "ipv4/conf/all/rp_filter": 0,
    "ipv4/conf/default/rp_filter": 0,
}
_IPV6_SETTINGS = {"ipv6/conf/all/forwarding": 1, "ipv6/conf/all/accept_dad": 0, "ipv6/conf/default/accept_dad": 0}
_Command = tuple[str, str]
"""A namespace, and a line for `ip` there."""


def has_vrfs(box: Sandbox) -> bool:
    return not run_each(box, {"vrf": "ip link add probe type vrf table 1; ip link del probe"})["vrf"].status


@dataclass(frozen=True)
class Lab:
    box: Sandbox
    fabric: Fabric
    """The slice, intact."""
    routers: Mapping[str, Router]
    hosts: Sequence[LabHost]
    kernel_vrfs: bool
    """Otherwise each VRF is a namespace."""

    def vrf_namespace(self, router: Router, vrf: str) -> str:
        return f"{router.namespace}-{vrf}" if vrf and not self.kernel_vrfs else router.namespace


def wire(lab: Lab) -> None:
    routers = lab.routers.values()
    vrfs = [lab.vrf_namespace(router, tenant.vrf) for router in routers for tenant in router.view.tenants]
    names = dict.fromkeys([*(router.namespace for router in routers), *vrfs, *(host.namespace for host in lab.hosts)])
    lab.box.run("ip", "-batch", "-", stdin="".join(f"netns add {name}\n" for name in names))
    settings = _SETTINGS | (_IPV6_SETTINGS if any(router.view.unnumbered for router in routers) else {})
    script = "; ".join(f"echo {value} >/proc/sys/net/{key}" for key, value in settings.items())
    outputs(lab.box, {n: f"ip netns exec {n} sh -ec '{script}; ip link set lo up'" for n in names}, "setting up")
    _apply(lab, _devices(lab))
    _apply(lab, _settings(lab))


def set_links(lab: Lab, rows: Iterable[int], state: str) -> None:
    """`up` or `down`, at both ends."""
    ends = [end for row in rows for end in _ends(lab, row)]
    _apply(lab, ((router.namespace, f"link set dev {router.devices[port.name]} {state}") for router, port in ends))


def _apply(lab: Lab, commands: Iterable[_Command]) -> None:
    lines: dict[str, str] = {}
    for namespace, line in commands:
        lines[namespace] = f"{lines.get(namespace, '')}{line}\n"
    outputs(lab.box, {name: f"ip -n {name} -batch - <<'END'\n{text}END" for name, text in lines.items()}, "wiring")


def _port(lab: Lab, switch: str, name: str) -> tuple[Router, PortView]:
    router = lab.routers[switch]
    return router, next(port for port in router.view.ports if port.name == name)


def _ends(lab: Lab, row: int) -> list[tuple[Router, PortView]]:
    link = lab.fabric.link(row)
    return [_port(lab, link.a_device, link.a_port), _port(lab, link.b_device, link.b_port)]


def _switch_links(lab: Lab) -> list[list[tuple[Router, PortView]]]:
    return [_ends(lab, row) for row in np.flatnonzero(lab.fabric.link_tier != SERVER).tolist()]


def _devices(lab: Lab) -> Iterator[_Command]:
    for (lower, up), (upper, down) in _switch_links(lab):
        peer = f"peer name {upper.devices[down.name]} netns {upper.namespace}"
        yield lower.namespace, f"link add name {lower.devices[up.name]} type veth {peer}"
    for host in lab.hosts:
        leaf, port = _port(lab, host.leaf, host.leaf_port)
        peer = f"peer name {leaf.devices[port.name]} netns {lab.vrf_namespace(leaf, port.vrf)}"
        yield host.namespace, f"link add name eth0 type veth {peer}"
    for router in lab.routers.values():
        for tenant in router.view.tenants:
            # A switch chip never fragments what it has wrapped, so neither may the lab.
            tunnel = f"id {tenant.vni} local {router.view.loopback} dstport 4789 nolearning df set"
            yield router.namespace, f"link add name vni{tenant.vni} mtu {router.view.overlay_mtu} type vxlan {tunnel}"
            if not lab.kernel_vrfs:
                # Its socket stays behind, in the underlay.
                yield router.namespace, f"link set dev vni{tenant.vni} netns {lab.vrf_namespace(router, tenant.vrf)}"


def _settings(lab: Lab) -> Iterator[_Command]:
    for number, router in enumerate(lab.routers.values()):
        if not router.addresses_itself:
            yield router.namespace, f"address add {router.view.loopback}/32 dev lo"
        if router.view.tenants and lab.kernel_vrfs:
            # VRF tables go before the local one; otherwise a tenant reaches this switch's underlay addresses.
            yield router.namespace, "rule add pref 32765 table local"
            yield router.namespace, "rule del pref 0"
        for tenant in router.view.tenants:
            mac = f"02:00:{(number << 16 | tenant.vlan).to_bytes(4).hex(':')}"
            yield from ((lab.vrf_namespace(router, tenant.vrf), line) for line in _vrf(lab, router, tenant, mac))
    host_ports = [_port(lab, host.leaf, host.leaf_port) for host in lab.hosts]
    for router, port in [*(end for link in _switch_links(lab) for end in link), *host_ports]:
        namespace, device = lab.vrf_namespace(router, port.vrf), router.devices[port.name]
        master = f" master {port.vrf}" if port.vrf and lab.kernel_vrfs else ""
        yield namespace, f"link set dev {device} mtu {port.mtu}{master} up"
        if port.address and not router.addresses_itself:
            yield namespace, f"address add {port.address} dev {device}"
    for host in lab.hosts:
        yield host.namespace, f"link set dev eth0 mtu {host.mtu} up"
        yield host.namespace, f"address add {host.address}/31 dev eth0"
        # It sends everything, so that what does not arrive was stopped by the fabric.
        yield host.namespace, f"route add default via {host.gateway}"


def _vrf(lab: Lab, router: Router, tenant: TenantVrf, mac: str) -> Iterator[str]:
    bridge = f"br{tenant.vni}"
    yield f"link add name {bridge} address {mac} mtu {router.view.overlay_mtu} type bridge"
    if lab.kernel_vrfs:
        yield f"link add name {tenant.vrf} up type vrf table {tenant.vlan}"
        yield f"route add unreachable default metric 4278198272 table {tenant.vlan}"
        yield f"link set dev {bridge} master {tenant.vrf}"
    yield f"link set dev vni{tenant.vni} master {bridge} up"
    yield f"link set dev {bridge} up"
