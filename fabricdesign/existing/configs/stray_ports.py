"""Finds the host port that is in another tenant's VRF than the ports around it show."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import NamedTuple

from fabricdesign.running.model.switch import RunningPort, RunningSwitch
from fabricdesign.running.network import SwitchPort

_SERVER_NAME = re.compile(r"[A-Za-z][\w.-]*\d[\w.-]*", re.ASCII)
_LONGEST_DESCRIPTION = 100

HostPorts = Mapping[RunningSwitch, Sequence[RunningPort]]


class Stray(NamedTuple):
    """A port, and one that is in the VRF where it seems to belong."""

    end: SwitchPort
    witness: SwitchPort
    others: str
    """The ports that it differs from."""


def stray_ports(by_switch: HostPorts) -> list[Stray]:
    """Compare routed host ports of one speed, on the switches of one tier."""
    if len({port.vrf for ports in by_switch.values() for port in ports}) < 2:
        return []
    ends = [SwitchPort(switch, port) for switch, ports in by_switch.items() for port in ports]
    servers = _grouped(ends, _server_of)
    strays: dict[int, Stray] = {}
    for stray in (*_by_server(servers), *_by_block(ends)):
        strays.setdefault(id(stray.end.port), stray)
    for stray in _by_position(by_switch):
        # A server whose other ports are in the same VRF is meant to be there.
        port = stray.end.port
        siblings = [end.port for end in servers.get(_server_of(port), ()) if end.port is not port]
        if not siblings or any(sibling.vrf != port.vrf for sibling in siblings):
            strays.setdefault(id(port), stray)
    return list(strays.values())


def _grouped(ends: Sequence[SwitchPort], key_of: Callable[[RunningPort], str]) -> dict[str, list[SwitchPort]]:
    groups = defaultdict(list)
    for end in ends:
        if key := key_of(end.port):
            groups[key].append(end)
    return groups


def _server_of(port: RunningPort) -> str:
    name = _SERVER_NAME.search(port.description[:_LONGEST_DESCRIPTION])
    return name[0] if name else ""


def _block_of(port: RunningPort) -> str:
    """Name the /24 of a port's IPv4 address."""
    return port.addresses[0].value.rpartition(".")[0]


def _odd_one(group: Sequence[SwitchPort]) -> tuple[SwitchPort, SwitchPort] | None:
    """Find the only port of three or more that is outside the others' VRF, with one of those."""
    vrfs = [end.port.vrf for end in group]
    distinct = set(vrfs)
    if len(group) < 3 or len(distinct) != 2:
        return None
    rare, usual = sorted(distinct, key=vrfs.count)
    return (group[vrfs.index(rare)], group[vrfs.index(usual)]) if vrfs.count(rare) == 1 else None


def _by_server(servers: Mapping[str, Sequence[SwitchPort]]) -> Iterator[Stray]:
    found = [(group, pair) for group in servers.values() if (pair := _odd_one(group))]
    # Where most servers have one such port, that is the plan.
    if 2 * len(found) <= len(servers):
        for group, pair in found:
            yield Stray(*pair, f"the {len(group) - 1} other ports whose descriptions name its server")


def _by_block(ends: Sequence[SwitchPort]) -> Iterator[Stray]:
    """Find the ports in a /24 of another VRF, where their own VRF's other addresses are in /24s of its own."""
    blocks = _grouped(ends, _block_of)
    alone: Counter[str] = Counter()
    mixed: Counter[str] = Counter()
    for group in blocks.values():
        vrfs = {end.port.vrf for end in group}
        if len(vrfs) > 1:
            mixed.update(vrfs)
        elif len(group) > 1:
            alone.update(vrfs)
    for group in blocks.values():
        pair = _odd_one(group)
        if pair and alone[pair[0].port.vrf] and mixed[pair[0].port.vrf] == 1:
            yield Stray(*pair, f"the {len(group) - 1} other ports of its /24")


def _by_position(by_switch: HostPorts) -> Iterator[Stray]:
    """Find a switch that differs by one port from two or more that are alike, as the leaves of a rail group are."""
    alike: dict[frozenset[tuple[str, str]], list[RunningSwitch]] = defaultdict(list)
    for switch, ports in by_switch.items():
        alike[frozenset((port.name, port.vrf) for port in ports)].append(switch)
    common = {layout: switches for layout, switches in alike.items() if len(switches) > 1}
    for layout, (switch, *others) in alike.items():
        # Where each leaf has its own layout, one that is nearly another's shows nothing.
        if others or 2 * sum(map(len, common.values())) <= len(by_switch):
            continue
        for usual, peers in common.items():
            if len(usual) != len(layout) or len(extra := layout - usual) != 1:
                continue
            ((name, vrf),) = extra
            witness = next((port for port in by_switch[peers[0]] if port.name == name), None)
            # A tenant that only this port has was set up for it.
            if witness and any(vrf == other for _, other in usual):
                end = SwitchPort(switch, switch.ports[name])
                yield Stray(
                    end, SwitchPort(peers[0], witness), f"that port of {len(peers)} switches that are otherwise alike"
                )
                break
