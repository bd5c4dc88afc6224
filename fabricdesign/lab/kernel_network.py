"""The kernel's side of an Ethernet lab: a namespace for each node, a veth pair for each link, VRFs and VXLAN."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Literal, NamedTuple

import numpy as np

from fabricdesign.configs.views import PortView
from fabricdesign.lab.nodes import LabHost, Router
from fabricdesign.lab.sandbox import Sandbox
from fabricdesign.model import SERVER, Fabric, TenantVrf
from fabricdesign.records import dataclass

_SYSCTLS = {
    "ipv4/ip_forward": 1,
    "ipv4/fib_multipath_hash_policy": 1,
    "ipv4/conf/all/rp_filter": 0,
    "ipv4/conf/default/rp_filter": 0,
}
_IPV6_SYSCTLS = {"ipv6/conf/all/forwarding": 1, "ipv6/conf/all/accept_dad": 0, "ipv6/conf/default/accept_dad": 0}
_VXLAN_UDP_PORT = 4789
# FRR reads the top byte of a metric as the administrative distance, so any route of its own beats this one.
_LAST_RESORT_METRIC = 255 << 24 | 8192


@dataclass(frozen=True, kw_only=True)
class Lab:
    """An Ethernet lab's nodes, and the sandbox that they run in."""

    box: Sandbox
    fabric: Fabric
    """The slice that is booted, with no link down."""
    routers: Mapping[str, Router]
    hosts: Sequence[LabHost]
    has_kernel_vrfs: bool
    """Whether the kernel has VRF devices. If not, each VRF is a namespace."""

    def vrf_namespace(self, router: Router, vrf: str) -> str:
        """Name the namespace that holds a VRF of a switch. The empty VRF is the underlay."""
        if vrf and not self.has_kernel_vrfs:
            return f"{router.namespace}-{vrf}"
        return router.namespace

    def tenant_vrfs(self) -> list[tuple[Router, TenantVrf]]:
        """List each tenant's VRF on each switch."""
        return [(router, tenant) for router in self.routers.values() for tenant in router.view.tenants]


class _IpCommand(NamedTuple):
    """A line for `ip -batch`, and the namespace to run it in."""

    namespace: str
    line: str


class _RouterPort(NamedTuple):
    """The end of a link that is on a switch."""

    router: Router
    port: PortView

    @property
    def device(self) -> str:
        return self.router.linux_names[self.port.name]


def kernel_has_vrfs(box: Sandbox) -> bool:
    results = box.run_each({"probe": "ip link add probe type vrf table 1; ip link del probe"})
    return results["probe"].status == 0


def wire(lab: Lab) -> None:
    """Make every namespace, link, VRF and tunnel, and bring them up."""
    _make_namespaces(lab)
    _run_ip(lab, [*_add_switch_links(lab), *_add_host_links(lab), *_add_tunnels(lab)])
    _run_ip(lab, [*_configure_routers(lab), *_configure_ports(lab), *_configure_hosts(lab)])


def set_links(lab: Lab, rows: Iterable[int], state: Literal["up", "down"]) -> None:
    """Bring links between switches up or down, at both ends."""
    ends = [end for row in rows for end in _link_ends(lab, row)]
    _run_ip(lab, [_IpCommand(end.router.namespace, f"link set dev {end.device} {state}") for end in ends])


def _make_namespaces(lab: Lab) -> None:
    names = [router.namespace for router in lab.routers.values()]
    names += [lab.vrf_namespace(router, tenant.vrf) for router, tenant in lab.tenant_vrfs()]
    names += [host.namespace for host in lab.hosts]
    namespaces = list(dict.fromkeys(names))
    lab.box.run("ip", "-batch", "-", stdin="".join(f"netns add {name}\n" for name in namespaces))

    sysctls = dict(_SYSCTLS)
    if any(router.view.unnumbered for router in lab.routers.values()):
        sysctls |= _IPV6_SYSCTLS
    set_sysctls = "; ".join(f"echo {value} >/proc/sys/net/{key}" for key, value in sysctls.items())
    scripts = {name: f"ip netns exec {name} sh -ec '{set_sysctls}; ip link set lo up'" for name in namespaces}
    lab.box.run_all(scripts, "setting up")


def _run_ip(lab: Lab, commands: Iterable[_IpCommand]) -> None:
    """Run commands with one `ip` for each namespace. They keep their order only within a namespace."""
    batches: defaultdict[str, str] = defaultdict(str)
    for command in commands:
        batches[command.namespace] += f"{command.line}\n"
    scripts = {name: f"ip -n {name} -batch - <<'END'\n{batch}END" for name, batch in batches.items()}
    lab.box.run_all(scripts, "wiring")


def _router_port(lab: Lab, switch: str, port: str) -> _RouterPort:
    router = lab.routers[switch]
    return _RouterPort(router, router.port(port))


def _link_ends(lab: Lab, row: int) -> tuple[_RouterPort, _RouterPort]:
    """Return the lower and the upper end of a link between switches."""
    link = lab.fabric.link(row)
    return _router_port(lab, link.a_device, link.a_port), _router_port(lab, link.b_device, link.b_port)


def _switch_links(lab: Lab) -> list[tuple[_RouterPort, _RouterPort]]:
    return [_link_ends(lab, row) for row in np.flatnonzero(lab.fabric.link_tier != SERVER).tolist()]


def _add_switch_links(lab: Lab) -> Iterator[_IpCommand]:
    for lower, upper in _switch_links(lab):
        peer = f"peer name {upper.device} netns {upper.router.namespace}"
        yield _IpCommand(lower.router.namespace, f"link add name {lower.device} type veth {peer}")


def _add_host_links(lab: Lab) -> Iterator[_IpCommand]:
    for host in lab.hosts:
        leaf_end = _router_port(lab, host.leaf, host.leaf_port)
        peer = f"peer name {leaf_end.device} netns {lab.vrf_namespace(leaf_end.router, leaf_end.port.vrf)}"
        yield _IpCommand(host.namespace, f"link add name eth0 type veth {peer}")


def _add_tunnels(lab: Lab) -> Iterator[_IpCommand]:
    for router, tenant in lab.tenant_vrfs():
        device = f"vni{tenant.vni}"
        # A switch chip never fragments what it has wrapped, so neither may the lab.
        vxlan = f"vxlan id {tenant.vni} local {router.view.loopback} dstport {_VXLAN_UDP_PORT} nolearning df set"
        yield _IpCommand(router.namespace, f"link add name {device} mtu {router.view.overlay_mtu} type {vxlan}")
        if not lab.has_kernel_vrfs:
            # Its socket stays behind, in the underlay.
            yield _IpCommand(router.namespace, f"link set dev {device} netns {lab.vrf_namespace(router, tenant.vrf)}")


def _configure_routers(lab: Lab) -> Iterator[_IpCommand]:
    for number, router in enumerate(lab.routers.values()):
        if not router.config_sets_addresses:
            yield _IpCommand(router.namespace, f"address add {router.view.loopback}/32 dev lo")
        if router.view.tenants and lab.has_kernel_vrfs:
            # VRF tables go before the local one; otherwise a tenant reaches this switch's underlay addresses.
            yield _IpCommand(router.namespace, "rule add pref 32765 table local")
            yield _IpCommand(router.namespace, "rule del pref 0")
        for tenant in router.view.tenants:
            namespace = lab.vrf_namespace(router, tenant.vrf)
            for line in _vrf_lines(lab, router, tenant, _router_mac(number, tenant)):
                yield _IpCommand(namespace, line)


def _router_mac(router_number: int, tenant: TenantVrf) -> str:
    """Make a locally administered MAC address that no other switch or tenant in the lab has."""
    unique = router_number << 16 | tenant.vlan
    return f"02:00:{unique.to_bytes(4).hex(':')}"


def _vrf_lines(lab: Lab, router: Router, tenant: TenantVrf, router_mac: str) -> Iterator[str]:
    """Make a tenant's VRF, and the bridge that ties its VXLAN device to it."""
    bridge = f"br{tenant.vni}"
    yield f"link add name {bridge} address {router_mac} mtu {router.view.overlay_mtu} type bridge"
    if lab.has_kernel_vrfs:
        yield f"link add name {tenant.vrf} up type vrf table {tenant.vlan}"
        yield f"route add unreachable default metric {_LAST_RESORT_METRIC} table {tenant.vlan}"
        yield f"link set dev {bridge} master {tenant.vrf}"
    yield f"link set dev vni{tenant.vni} master {bridge} up"
    yield f"link set dev {bridge} up"


def _configure_ports(lab: Lab) -> Iterator[_IpCommand]:
    ends = [end for link in _switch_links(lab) for end in link]
    ends += [_router_port(lab, host.leaf, host.leaf_port) for host in lab.hosts]
    for end in ends:
        port = end.port
        namespace = lab.vrf_namespace(end.router, port.vrf)
        settings = f"mtu {port.mtu}"
        if port.vrf and lab.has_kernel_vrfs:
            settings += f" master {port.vrf}"
        yield _IpCommand(namespace, f"link set dev {end.device} {settings} up")
        if port.address and not end.router.config_sets_addresses:
            yield _IpCommand(namespace, f"address add {port.address} dev {end.device}")


def _configure_hosts(lab: Lab) -> Iterator[_IpCommand]:
    for host in lab.hosts:
        yield _IpCommand(host.namespace, f"link set dev eth0 mtu {host.mtu} up")
        yield _IpCommand(host.namespace, f"address add {host.address}/31 dev eth0")
        # A host sends everything, so that what does not arrive was stopped by the fabric.
        yield _IpCommand(host.namespace, f"route add default via {host.gateway}")
