"""Tells which two switches are an MLAG or vPC pair, and which of their LAGs are the halves of one bond."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from functools import lru_cache
from typing import NamedTuple, TypeVar

from fabricdesign.existing.configs.switch_faults import fabrics_of
from fabricdesign.running.model.routing import DEFAULT_VRF
from fabricdesign.running.model.switch import RunningSwitch
from fabricdesign.running.model.values import Value
from fabricdesign.running.network import RunningNetwork, SwitchPort, is_shut

T = TypeVar("T")
Pair = tuple[RunningSwitch, RunningSwitch]


class Bond(NamedTuple):
    """The two LAGs that lead to one device."""

    a: SwitchPort
    b: SwitchPort
    is_certain: bool
    """Whether their id or the cabling shows that, and not only their names."""


def shared_vtep(switch: RunningSwitch) -> Value[str] | None:
    """Give the VTEP address that a switch's MLAG peer must have too."""
    return switch.routing.mlag_vtep or switch.routing.vtep_source


def _twos(items: Iterable[T], key: Callable[[T], Hashable]) -> Iterator[tuple[T, T]]:
    """Yield the items of which exactly two have one key. None is no key."""
    by_key: dict[Hashable, list[T]] = defaultdict(list)
    for item in items:
        by_key[key(item)].append(item)
    return ((found[0], found[1]) for shared, found in by_key.items() if shared is not None and len(found) == 2)


@lru_cache(maxsize=1)
def mlag_pairs(network: RunningNetwork) -> Sequence[Pair]:
    """Pair whole configs. Many pairs may use one domain's name, so something else must agree too."""
    fabrics = fabrics_of(network)
    domains: dict[tuple[str, str], list[RunningSwitch]] = defaultdict(list)
    for name, switch in network.switches.items():
        if switch.mlag and switch.is_whole:
            domains[fabrics[name], switch.mlag.value].append(switch)
    return [pair for members in domains.values() for pair in _pairs_in_domain(network, members)]


def _pairs_in_domain(network: RunningNetwork, members: Sequence[RunningSwitch]) -> Iterator[Pair]:
    unpaired = {switch.name: switch for switch in members}

    def vtep(switch: RunningSwitch) -> Hashable:
        source = shared_vtep(switch)
        return source.value if source else None

    def link(switch: RunningSwitch) -> Hashable:
        tier = network.tiers.get(switch.name)
        linked = unpaired.keys() & network.neighbors[switch.name].keys()
        peers = [name for name in linked if network.tiers.get(name) == tier]
        return frozenset([switch.name, *peers])

    def asn(switch: RunningSwitch) -> Hashable:
        router = switch.routing.bgp.get(DEFAULT_VRF)
        return router.asn.value if router and router.asn else "no BGP"

    def domain(switch: RunningSwitch) -> Hashable:
        # These dialects' domains hold a MAC address or both switches' addresses.
        is_unique = switch.dialect not in ("eos", "nxos") and switch.mlag and not switch.mlag.is_default
        return True if is_unique else None

    for key in (vtep, link, asn, domain):
        for a, b in _twos(unpaired.values(), key):
            if _may_name(network, a, b) and _may_name(network, b, a):
                del unpaired[a.name]
                del unpaired[b.name]
                yield a, b


def _may_name(network: RunningNetwork, switch: RunningSwitch, peer: RunningSwitch) -> bool:
    return not switch.mlag_peer or any(owner.switch is peer for owner in network.owners.get(switch.mlag_peer, ()))


def bonds(network: RunningNetwork, pair: Pair) -> Iterator[Bond]:
    """Match a pair's LAGs by the device that is cabled to them, then by their MLAG ids, then by their names."""
    unmatched = {
        (switch.name, port.name): SwitchPort(switch, port)
        for switch in pair
        for port in switch.ports.values()
        if port.kind == "lag" and not is_shut(port) and port.name != switch.peer_link
    }
    devices = _cabled_devices(network, pair)

    def device(end: SwitchPort) -> Hashable:
        return devices.get((end.switch.name, end.port.name))

    def mlag_id(end: SwitchPort) -> Hashable:
        return end.port.mlag_id.value if end.port.mlag_id else None

    def name(end: SwitchPort) -> Hashable:
        return end.port.name

    for key in (device, mlag_id, name):
        for a, b in _twos(unmatched.values(), key):
            leads_apart = key is name and device(a) and device(b) and device(a) != device(b)
            if a.switch is not b.switch and (a.port.mlag_id or b.port.mlag_id) and not leads_apart:
                del unmatched[a.switch.name, a.port.name]
                del unmatched[b.switch.name, b.port.name]
                yield Bond(a, b, is_certain=key is not name)


def _cabled_devices(network: RunningNetwork, pair: Pair) -> Mapping[tuple[str, str], str]:
    return {
        (switch.name, port.parent): device
        for switch in pair
        for port in switch.ports.values()
        if port.parent and (device := network.cabled_devices.get((switch.name, port.name)))
    }
