"""Rules on subnets that are in the wrong place: on another port than was planned, or on two leaves."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from ipaddress import IPv4Interface, IPv6Interface, ip_interface
from typing import NamedTuple

from fabricdesign.checks.rule import Violation
from fabricdesign.existing.configs.addresses import address_faults
from fabricdesign.existing.configs.host_ports import host_ports
from fabricdesign.existing.configs.rule import ConfigContext, config_rule
from fabricdesign.existing.configs.switch_faults import SwitchFault, fabrics_of, merged
from fabricdesign.model import LEAF, Severity
from fabricdesign.running.links import PortFinder, described_end
from fabricdesign.running.model.changes import Change, RemoveAddress, SetAddress
from fabricdesign.running.model.switch import RunningPort, RunningSwitch
from fabricdesign.running.model.values import Value
from fabricdesign.running.network import RunningNetwork, SwitchPort

_SMALLEST_SUBNETS = ("/30", "/31", "/32", "/126", "/127", "/128")


@config_rule("address-swapped", Severity.WARNING)
def address_swapped(context: ConfigContext) -> Iterator[Violation]:
    """Ports of a switch have each other's addresses.

    Ports of a switch have each other's addresses, if the descriptions at both ends of their links are right. With
    `--cables`, `address-unique` tells for certain.
    """
    network = context.network
    ports = PortFinder(network.switches.values())
    wanted: dict[RunningSwitch, dict[str, tuple[SwitchPort, RunningPort]]] = defaultdict(dict)
    for link in network.links:
        if link.basis != "addresses" or _names(link.a.port, link.b) or _names(link.b.port, link.a):
            continue
        for near in (link.a, link.b):
            far = described_end(near.port, ports)
            if far is None or far.port is link.a.port or far.port is link.b.port:
                break
            back = described_end(far.port, ports)
            if back is None or back.port is not near.port:
                continue
            holder = network.far_end(far.switch, far.port.name)
            if holder and holder.switch is near.switch and holder.port is not near.port and holder.port.addresses:
                wanted[near.switch][near.port.name] = (far, holder.port)
    faults: list[SwitchFault] = []
    for switch, swaps in wanted.items():
        if {holder.name for _, holder in swaps.values()} != swaps.keys():
            continue
        far, _ = next(iter(swaps.values()))
        # Over parallel links, either switch may be the one.
        is_tie = far.port.name in wanted.get(far.switch, ())
        if not is_tie or switch.name < far.switch.name:
            faults += _swap_faults(switch, swaps, far.switch.name if is_tie else "")
    yield from merged(faults)


def _names(port: RunningPort, far: SwitchPort) -> bool:
    """Tell quickly that a description can't speak against a link, as nearly all can't."""
    text = port.description
    return not text or (text.endswith(far.port.name) and text[: -len(far.port.name) - 1].endswith(far.switch.name))


def _swap_faults(
    switch: RunningSwitch, swaps: Mapping[str, tuple[SwitchPort, RunningPort]], or_else: str
) -> Iterator[SwitchFault]:
    # A switch refuses an address that another of its ports still has.
    changes: list[Change] = [
        RemoveAddress(port=name, address=address.value) for name in swaps for address in switch.ports[name].addresses
    ]
    for name, (_, holder) in swaps.items():
        changes += [SetAddress(port=name, address=address.value) for address in holder.addresses]
    if any(sum(":" not in address.value for address in holder.addresses) > 1 for _, holder in swaps.values()):
        changes = []
    for name, (far, holder) in swaps.items():
        has = switch.ports[name].addresses[0]
        message = f"has {has.value}, but its description and that of {far} at {far.port.place} name each other, "
        message += f"and the address of that link is on {holder.name}"
        fix = "swap the addresses, or correct the descriptions if the cables were moved"
        yield SwitchFault(switch, has.place, switch.name, message, fix, Severity.WARNING, name, (*changes,), or_else)
        changes = []


class _Gateway(NamedTuple):
    """A leaf's address on a subnet of hosts."""

    switch: RunningSwitch
    port: RunningPort
    address: Value[str]
    interface: IPv4Interface | IPv6Interface

    @property
    def position(self) -> int:
        return int(self.interface.ip) - int(self.interface.network.network_address)


@config_rule("subnet-unique", Severity.WARNING)
def subnet_unique(context: ConfigContext) -> Iterator[Violation]:
    """Two unbridged leaves route for the same host subnet.

    Two leaves route for one subnet of hosts, or for two that overlap, though nothing bridges them: no MLAG, VXLAN,
    shared gateway or link. It is judged only where most such subnets of the VRF are on one leaf.
    """
    network = context.network
    fabrics = fabrics_of(network)
    misaddressed = {fault.switch.name for fault in address_faults(network)}
    pools: dict[tuple[str, str, int], list[_Gateway]] = defaultdict(list)
    for name, ports in host_ports(network).items():
        switch = network.switches[name]
        if network.tiers.get(name) != LEAF or not switch.is_whole or name in misaddressed:
            continue
        for port in ports:
            for address in port.addresses:
                if address.value.endswith(_SMALLEST_SUBNETS) or _may_be_stretched(switch, port):
                    continue
                gateway = _Gateway(switch, port, address, ip_interface(address.value))
                if not gateway.interface.is_link_local:
                    pools[fabrics[name], port.vrf, gateway.interface.version].append(gateway)
    yield from merged(fault for pool in pools.values() for fault in _overlaps(network, pool))


def _may_be_stretched(switch: RunningSwitch, port: RunningPort) -> bool:
    if port.shared_addresses:
        return True
    return port.kind == "vlan" and bool(switch.mlag or any(one.kind == "vlan" for one in switch.routing.evpn))


def _overlaps(network: RunningNetwork, gateways: Sequence[_Gateway]) -> Iterator[SwitchFault]:
    groups: list[list[_Gateway]] = []
    for gateway in sorted(gateways, key=lambda one: one.interface.network):
        if groups and gateway.interface.ip in groups[-1][0].interface.network:
            groups[-1].append(gateway)
        else:
            groups.append([gateway])
    shared = [group for group in groups if len({one.switch for one in group}) > 1]
    is_one_too_wide = len(shared) == 1 and len({one.interface.network for one in shared[0]}) > 1
    if 2 * len(shared) > len(groups) and not is_one_too_wide:
        return
    lengths = Counter(one.interface.network.prefixlen for one in gateways)
    positions = Counter(one.position for one in gateways)

    def claim(gateway: _Gateway) -> tuple[int, int]:
        return lengths[gateway.interface.network.prefixlen], positions[gateway.position]

    for group in shared:
        # A subnet that many leaves are on is a network of its own, such as one for management.
        if len(group) > 2 and len({one.interface.network for one in group}) == 1:
            continue
        odd = min(group, key=claim)
        overlapping = (
            one
            for one in group
            if one.interface.ip in odd.interface.network or odd.interface.ip in one.interface.network
        )
        keeper = max((one for one in overlapping if one.switch is not odd.switch), key=claim, default=None)
        if keeper is None or keeper.switch.name in network.neighbors[odd.switch.name]:
            continue
        message = f"has {odd.address.value}, and {keeper.switch.name}:{keeper.port.name} has {keeper.address.value} at "
        message += f"{keeper.address.place}; nothing bridges them, so traffic for those hosts may reach the wrong leaf"
        fix = "give each leaf a subnet of its own"
        or_else = keeper.switch.name if claim(keeper) == claim(odd) else ""
        yield SwitchFault(
            odd.switch, odd.address.place, odd.switch.name, message, fix, Severity.WARNING, odd.port.name, (), or_else
        )
