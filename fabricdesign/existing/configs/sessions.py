"""Follows each BGP session to the switch at its far end, and to the session that answers it."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import field
from functools import lru_cache
from ipaddress import IPv4Interface, IPv6Interface, ip_address, ip_interface
from itertools import chain

from fabricdesign.existing.configs.switch_faults import UNLINKED, fabrics_of
from fabricdesign.records import dataclass
from fabricdesign.running.model.routing import BgpNeighbor, BgpRouter
from fabricdesign.running.model.switch import RunningPort, RunningSwitch
from fabricdesign.running.model.values import Value
from fabricdesign.running.network import AddressOwner, RunningNetwork, SwitchPort
from fabricdesign.running.subnets import covers, far_address, host_of

_ADDRESS = re.compile(r"[\d.]{7,}|[\da-f]*:[\da-f:.]+")


@dataclass(slots=True, eq=False)
class Session:
    """One end of a BGP session. Only this module changes it."""

    switch: RunningSwitch
    vrf: str
    router: BgpRouter
    neighbor: BgpNeighbor
    port: RunningPort | None
    """The interface on the neighbor's subnet. A session between loopbacks has none."""
    source: str
    """The address that it speaks from, where that is known."""
    far: SwitchPort | AddressOwner | None = None
    """The interface that it speaks to, if that switch was read."""
    answer: Session | None = None
    name: str = field(init=False)
    asn: Value[int] | None = field(init=False)
    """The AS that it speaks as."""
    is_shut: bool = field(init=False)
    """Whether it is shut down itself, as its port may also be."""

    def __post_init__(self) -> None:
        # Properties would cost much of a large fabric's review.
        neighbor = self.neighbor
        self.name = neighbor.address or neighbor.port
        self.asn = neighbor.local_as or self.router.asn
        self.is_shut = neighbor.enabled is not None and not neighbor.enabled.value

    def expects(self, asn: Value[int] | None) -> bool:
        """Tell whether it may accept a neighbor of an AS. What is unknown may."""
        remote_as = self.neighbor.remote_as
        if remote_as is None or asn is None or remote_as.value in (asn.value, "any"):
            return True
        if isinstance(remote_as.value, int):
            return False
        return self.asn is None or (self.asn.value == asn.value) == (remote_as.value == "internal")


@dataclass(frozen=True, eq=False)
class Sessions:
    """Every session of a network."""

    by_switch: Mapping[str, Sequence[Session]]

    def __iter__(self) -> Iterator[Session]:
        return chain.from_iterable(self.by_switch.values())


@lru_cache(maxsize=1)
def bgp_sessions(network: RunningNetwork) -> Sessions:
    """Pair the sessions of all switches. Several rules ask, so the last answer is kept."""
    sessions = Sessions({name: list(_sessions_of(switch)) for name, switch in network.switches.items()})
    by_name = {name: {(one.vrf, one.name): one for one in found} for name, found in sessions.by_switch.items()}
    fabrics = fabrics_of(network)
    for session in sessions:
        far = _far_end(network, fabrics, session)
        if far is None:
            continue
        session.far = far
        far_sessions = by_name[far.switch.name]
        if session.neighbor.port:
            session.answer = far_sessions.get((far.port.vrf, far.port.name))
        elif session.source:
            session.answer = far_sessions.get((far.port.vrf, session.source))
        else:
            session.answer = _answer_to_any_address(network, session, sessions.by_switch[far.switch.name])
    return sessions


def _sessions_of(switch: RunningSwitch) -> Iterator[Session]:
    if not switch.routing.bgp:
        return
    across_link: dict[tuple[str, str], tuple[RunningPort, str]] = {}
    on_subnets = []
    for port in switch.ports.values():
        for address in port.addresses:
            if far := far_address(address.value):
                across_link[port.vrf, far] = (port, host_of(address.value))
            elif port.kind not in ("loopback", "management"):
                on_subnets.append((port, ip_interface(address.value)))
    for vrf, router in switch.routing.bgp.items():
        sources: dict[tuple[str, bool], str] = {}
        subnets = [(port, address) for port, address in on_subnets if port.vrf == vrf]
        for neighbor in router.neighbors:
            if neighbor.port:
                yield Session(switch, vrf, router, neighbor, switch.ports.get(neighbor.port), "")
                continue
            connected, source = across_link.get((vrf, neighbor.address)) or _on_subnet(subnets, neighbor.address)
            if neighbor.update_source:
                key = (neighbor.update_source.value, ":" in neighbor.address)
                if key not in sources:
                    sources[key] = _stated_source(switch, *key)
                source = sources[key]
            yield Session(switch, vrf, router, neighbor, connected, source)


def _on_subnet(
    subnets: Sequence[tuple[RunningPort, IPv4Interface | IPv6Interface]], address: str
) -> tuple[RunningPort | None, str]:
    if subnets:
        host = ip_address(address)
        for port, interface in subnets:
            if host in interface.network:
                return port, str(interface.ip)
    return None, ""


def _stated_source(switch: RunningSwitch, source: str, is_ipv6: bool) -> str:
    port = switch.ports.get(source)
    if port is None:
        return source if _ADDRESS.fullmatch(source) else ""
    hosts = [host_of(address.value) for address in port.addresses if (":" in address.value) == is_ipv6]
    return hosts[0] if len(hosts) == 1 else ""


def _far_end(network: RunningNetwork, fabrics: Mapping[str, str], session: Session) -> SwitchPort | AddressOwner | None:
    switch = session.switch
    if session.neighbor.port:
        return network.far_end(switch, session.neighbor.port)
    fabric = fabrics[switch.name]
    owners = [
        owner
        for owner in network.owners.get(session.neighbor.address, ())
        if owner.switch is not switch
        and not owner.is_shared
        and owner.port.kind != "management"
        and (fabrics[owner.switch.name] == fabric or UNLINKED in (fabric, fabrics[owner.switch.name]))
    ]
    if len(owners) > 1:
        owners = _likeliest(network, session, owners)
    if len(owners) != 1:
        return None
    # VRFs may reuse addresses, so one in another VRF is the neighbor only across a link.
    owner = owners[0]
    return owner if owner.port.vrf == session.vrf or owner.switch.name in network.neighbors[switch.name] else None


def _likeliest(network: RunningNetwork, session: Session, owners: Sequence[AddressOwner]) -> list[AddressOwner]:
    """Choose among interfaces with one address, as different VRFs, planes and MLAG pairs have."""
    linked = network.far_end(session.switch, session.port.name) if session.port else None

    def rank(owner: AddressOwner) -> tuple[bool, ...]:
        router = owner.switch.routing.bgp.get(owner.port.vrf)
        return (
            linked is not None and linked.port is owner.port,
            owner.port.vrf == session.vrf,
            router is not None and session.expects(router.asn),
        )

    best = max(map(rank, owners))
    return [owner for owner in owners if rank(owner) == best]


def _answer_to_any_address(
    network: RunningNetwork, session: Session, far_sessions: Sequence[Session]
) -> Session | None:
    """Find the session that speaks back to this switch from the address that this one speaks to."""
    for other in far_sessions:
        if other.source == session.neighbor.address or not (other.source or other.port):
            owners = network.owners.get(other.neighbor.address, ())
            if any(owner.switch is session.switch and owner.port.vrf == session.vrf for owner in owners):
                return other
    return None


def listens_for(router: BgpRouter, session: Session) -> bool:
    """Tell whether a router may accept a session that it does not list."""
    if not session.source:
        return bool(router.listen_ranges)
    return any(covers(prefix.value, session.source) for prefix in router.listen_ranges)


def listening_asn(router: BgpRouter, session: Session) -> Value[int] | None:
    """Give the AS that a router speaks as to a session from its listen ranges, unless those that may hold it differ."""
    prefixes = [prefix.value for prefix in router.listen_ranges]
    holding = [prefix for prefix in prefixes if covers(prefix, session.source)]
    asns = [router.listen_local_as.get(prefix, router.asn) for prefix in holding or prefixes]
    return asns[0] if len({asn.value if asn else None for asn in asns}) == 1 else None
