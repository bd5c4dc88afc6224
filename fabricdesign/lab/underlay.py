"""Compares the BGP sessions and the kernels' next hops with the prediction."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from ipaddress import IPv4Network

from fabricdesign.enums import LoadBalancing
from fabricdesign.lab.frr import UNDERLAY_VRF, BgpQuery, FrrJson, KernelNextHop, SwitchVrf, ask_bgp, kernel_routes
from fabricdesign.lab.kernel_network import Lab
from fabricdesign.lab.nodes import Router
from fabricdesign.lab.prediction import Prediction
from fabricdesign.lab.result import LabCheck
from fabricdesign.records import dataclass
from fabricdesign.units import some

_MAX_PORTS_NAMED = 4
_WEIGHT_TOLERANCE = 0.02


@dataclass(frozen=True, kw_only=True)
class _SessionEnd:
    """A BGP session that should be up, as one of its two switches sees it."""

    switch: str
    neighbor: str
    """The neighbor as FRR lists it: an address, or the interface of an unnumbered session."""
    description: str


def session_checks(lab: Lab, predicted: Prediction) -> Iterator[LabCheck]:
    """Check from both ends that every underlay and EVPN session is up."""
    underlay, evpn = _expected_sessions(lab, predicted)
    answers = ask_bgp(lab, [BgpQuery(switch, "show bgp summary") for switch in lab.routers])
    summaries = {query.switch: answer for query, answer in answers.items()}
    for name, family, ends in (("BGP peerings", "ipv4Unicast", underlay), ("EVPN peerings", "l2VpnEvpn", evpn)):
        if ends:
            summary = f"{len(ends) // 2:,} sessions, at both ends"
            faults = tuple(_session_faults(ends, family, summaries))
            yield LabCheck(stage=predicted.stage, name=name, summary=summary, faults=faults)


def _expected_sessions(lab: Lab, predicted: Prediction) -> tuple[list[_SessionEnd], list[_SessionEnd]]:
    """List the sessions that should carry IPv4 routes, and those that should carry EVPN routes."""
    live_ports = set()
    for link in predicted.fabric.iter_links():
        live_ports.add((link.a_device, link.a_port))
        live_ports.add((link.b_device, link.b_port))

    underlay = []
    evpn = []
    for switch, router in lab.routers.items():
        view = router.view
        for port in view.peers:
            if (switch, port.name) not in live_ports:
                continue
            neighbor = port.peer_address or router.linux_names[port.name]
            end = _SessionEnd(switch=switch, neighbor=neighbor, description=port.description)
            underlay.append(end)
            if view.overlay and not view.overlay_peers:  # Without loopback sessions, EVPN rides on those of the links.
                evpn.append(end)
        for peer in view.overlay_peers:
            if peer.hostname in lab.routers and predicted.connects(switch, peer.hostname):
                evpn.append(_SessionEnd(switch=switch, neighbor=peer.loopback, description=peer.hostname))
    return underlay, evpn


def _session_faults(ends: Sequence[_SessionEnd], family: str, summaries: Mapping[str, FrrJson]) -> Iterator[str]:
    for end in ends:
        sessions = summaries[end.switch].get(family, {}).get("peers", {})
        session = sessions.get(end.neighbor, {})
        state = session.get("state", "not configured")
        subject = f"{end.switch}: the session with {end.description} ({end.neighbor})"
        if state != "Established":
            yield f"{subject} is {state}"
        elif session.get("pfxRcd") is None:
            yield f"{subject} does not carry this address family"


@dataclass(frozen=True, kw_only=True)
class _ComparedRoute:
    """One switch's route to a prefix of another, as predicted and as its kernel has it."""

    source: Router
    destination: Router
    prefix: str
    paths: Mapping[str, int]
    """The predicted number of paths through each port. It is empty where there should be no route."""
    weights: Mapping[str, int]
    """The kernel's weight on each port."""
    hop_count: int
    """How many next hops the kernel has, counting each of several on one port."""

    def __str__(self) -> str:
        return f"{self.source.name} to {self.destination.name} ({self.prefix})"

    @property
    def is_capped(self) -> bool:
        return len(self.paths) > self.source.view.max_paths

    @property
    def ecmp_width(self) -> int:
        """How many next hops the route should have."""
        return min(len(self.paths), self.source.view.max_paths)

    @property
    def has_predicted_hops(self) -> bool:
        has_enough = self.hop_count == len(self.weights) == self.ecmp_width
        return has_enough and self.weights.keys() <= self.paths.keys()

    @property
    def should_be_weighted(self) -> bool:
        """Whether the weights can be predicted, which takes a choice of next hops toward a leaf, all installed."""
        is_weighted = self.source.view.load_balancing == LoadBalancing.WEIGHTED
        return is_weighted and self.destination.view.role == "leaf" and len(self.paths) > 1 and not self.is_capped


def next_hop_checks(lab: Lab, predicted: Prediction, host_pool: IPv4Network) -> Iterator[LabCheck]:
    """Check the next hops toward every loopback and, without an overlay, toward every leaf's hosts.

    Where the analysis finds no path, there must be no route.
    """
    tables = kernel_routes(lab, [SwitchVrf(switch, UNDERLAY_VRF) for switch in lab.routers])
    routes = []
    for (source, destination), paths in predicted.next_hops.items():
        table = tables[SwitchVrf(source, UNDERLAY_VRF)]
        for prefix in underlay_prefixes(lab.routers[destination]):
            hops = table.pop(prefix, [])
            route = _ComparedRoute(
                source=lab.routers[source],
                destination=lab.routers[destination],
                prefix=prefix,
                paths=paths,
                weights=_weights_by_port(lab.routers[source], hops),
                hop_count=len(hops),
            )
            routes.append(route)

    faults = [_next_hop_fault(route) for route in routes if not route.has_predicted_hops]
    # What is still in the tables was not predicted.
    for (switch, _), unpredicted in tables.items():
        for prefix in unpredicted:
            if IPv4Network(prefix).subnet_of(host_pool):
                faults.append(f"{switch}: the underlay has a route to {prefix}, which is not in the design")
    if faults or any(route.paths for route in routes):
        summary = _next_hop_summary(routes)
        yield LabCheck(stage=predicted.stage, name="next hops", summary=summary, faults=tuple(faults))

    weighted = [route for route in routes if route.has_predicted_hops and route.should_be_weighted]
    if weighted:
        yield _weight_check(predicted.stage, weighted)


def underlay_prefixes(router: Router) -> list[str]:
    """List the prefixes that a switch announces in the underlay."""
    prefixes = [f"{router.view.loopback}/32"]
    if not router.view.overlay:
        prefixes += router.view.summaries
    return prefixes


def _weights_by_port(router: Router, hops: Sequence[KernelNextHop]) -> dict[str, int]:
    """Put the weight of each next hop under its port's name in the design, or under its device's if it is no port."""
    port_names = {device: port for port, device in router.linux_names.items()}
    weights = {}
    for hop in hops:
        device = str(hop.device)
        weights[port_names.get(device, device)] = hop.weight
    return weights


def _next_hop_fault(route: _ComparedRoute) -> str:
    text = f"{route}: the kernel has {len(route.weights)} next hops, and {route.ecmp_width} are predicted"
    if missing := [port for port in route.paths if port not in route.weights]:
        text += f"; missing: {some(missing, _MAX_PORTS_NAMED)}"
    if unexpected := [port for port in route.weights if port not in route.paths]:
        text += f"; unexpected: {some(unexpected, _MAX_PORTS_NAMED)}"
    return text


def _next_hop_summary(routes: Sequence[_ComparedRoute]) -> str:
    present = sum(1 for route in routes if route.paths)
    widest = max((route.ecmp_width for route in routes), default=0)
    summary = f"{present:,} kernel routes, up to {widest}-way ECMP, and {len(routes) - present:,} that must be absent"
    if capped := sum(route.is_capped for route in routes):
        summary += f"; {capped:,} are cut to max_paths, and may use any of their paths"
    return summary


def _weight_check(stage: str, routes: Sequence[_ComparedRoute]) -> LabCheck:
    faults = tuple(_weight_fault(route) for route in routes if not weights_match(route.weights, route.paths))
    uneven = [route for route in routes if len(set(route.paths.values())) > 1]
    flattened = [route for route in uneven if len(set(route.weights.values())) == 1]
    summary = f"{len(routes):,} kernel routes, {len(uneven):,} of them with unequal path counts"
    if flattened and not faults:
        summary += f"; FRR's rounding to whole percents gives {len(flattened):,} of those equal weights anyway"
    return LabCheck(stage=stage, name="weights", summary=summary, faults=faults)


def _weight_fault(route: _ComparedRoute) -> str:
    distinct = sorted({(paths, route.weights[port]) for port, paths in route.paths.items()})
    return f"{route}: " + ", ".join(f"weight {weight} for {paths} paths" for paths, weight in distinct)


def weights_match(weights: Mapping[str, int], paths: Mapping[str, int]) -> bool:
    """Tell whether each port's weight is in proportion to its paths, exactly or as FRR 8 rounds it."""
    total_paths = sum(paths.values())
    # FRR 8 rounds down to a whole percent of the total, but to no less than 1.
    if all(weights[port] == max(1, 100 * count // total_paths) for port, count in paths.items()):
        return True
    weights_per_path = [weights[port] / count for port, count in paths.items()]
    return max(weights_per_path) <= min(weights_per_path) * (1 + _WEIGHT_TOLERANCE)
