"""The `review` command for an intent, and the parts of its result that only a design has."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import replace
from typing import Annotated

from fabricdesign import analysis, checks, compiler
from fabricdesign.analysis.credits import CreditLimit
from fabricdesign.analysis.network_failures import NetworkFailure, network_failures
from fabricdesign.checks import Review
from fabricdesign.compiler.other_placement import OtherPlacement, under_other_placement
from fabricdesign.enums import LoadBalancing, NetworkName
from fabricdesign.intent import IntentInput
from fabricdesign.intent.assumptions import assumption_reasons
from fabricdesign.model import Design, Floor, Growth, Network
from fabricdesign.model.outside_links import OutsideLink
from fabricdesign.output.json_text import Json
from fabricdesign.records import dataclass
from fabricdesign.report.cabling import CablingResult
from fabricdesign.report.change import ChangeResult
from fabricdesign.report.latency import LatencyResult
from fabricdesign.report.not_included import Exclusion, exclusions
from fabricdesign.report.phases import PhaseResult, phase_results
from fabricdesign.report.placement import PlacementResult
from fabricdesign.report.power import PowerResult
from fabricdesign.report.result import EcmpSettings, PathSummary, ReviewResult, review_result
from fabricdesign.report.size import SizeResult
from fabricdesign.report.switch_resources import TierBuffers, TierRouteScale, buffers_by_tier, route_scale_by_tier
from fabricdesign.report.throughput import Throughput
from fabricdesign.report.totals import CostTotals
from fabricdesign.simulation import Simulation


@dataclass(frozen=True, kw_only=True)
class NetworkInventory:
    """What the front-end or management network holds today."""

    devices: dict[str, int]
    """The number of devices of each role."""
    links: int
    """The number of links."""

    @classmethod
    def of(cls, network: Network) -> NetworkInventory:
        by_role = Counter(device.role for device in network.fabric.devices)
        return cls(devices=dict(by_role), links=len(network.fabric.links))


@dataclass(frozen=True, kw_only=True)
class FabricManagerPort:
    """A leaf's port that is kept free for the InfiniBand fabric manager."""

    device: str
    """The leaf's name."""
    port: str
    """The port's name."""


@dataclass(frozen=True, kw_only=True)
class FloorCounts:
    """How much floor the design takes."""

    halls: int
    """The number of halls."""
    rows: int
    """The number of rows, over all halls."""
    racks: int
    """The number of racks."""

    @classmethod
    def of(cls, floor: Floor) -> FloorCounts:
        halls = {rack.hall for rack in floor.racks}
        rows = {rack.row for rack in floor.racks}
        return cls(halls=len(halls), rows=len(rows), racks=len(floor.racks))


@dataclass(frozen=True, kw_only=True)
class CreditLimitResult:
    """What InfiniBand's credits leave of links that are too long for them. The rates are estimates."""

    links: int
    """The number of links that can't keep up line rate."""
    slowest_gbps: int
    """What the one that loses most can carry."""
    bisection_upper_gbps: int
    """The most that bisection can be at these rates. The review's `bisection` counts line rates."""

    @classmethod
    def of(cls, limit: CreditLimit) -> CreditLimitResult:
        upper_gbps = limit.bisection.upper_gbps
        return cls(links=len(limit.rows), slowest_gbps=limit.slowest_gbps, bisection_upper_gbps=upper_gbps)


@dataclass(frozen=True, kw_only=True)
class HandoffResult:
    """A routed port of a management switch, whose far end is yours."""

    device: str
    """The switch's name."""
    port: str
    """The port's name."""
    speed_gbps: int
    """The port's speed."""
    address: str
    """The switch's address and prefix length."""
    far_address: str
    """The address to give the far end."""
    far_asn: int | None
    """The AS of the site's router, or null where the far end is the provisioning server."""

    @classmethod
    def of(cls, link: OutsideLink) -> HandoffResult:
        return cls(
            device=link.switch,
            port=link.port.name,
            speed_gbps=link.port.mode.gbps,
            address=link.prefix,
            far_address=link.far_address,
            far_asn=link.far_asn or None,
        )


@dataclass(frozen=True, kw_only=True)
class DesignOverview:
    """What a design is made of."""

    size: SizeResult
    """The counts of switches and links, as `size` gives them."""
    networks: dict[NetworkName, NetworkInventory]
    """The networks other than the GPU fabric."""
    growth: Growth | None
    """What laying out for `grow_to` adds to today's purchase, or null without that key."""
    manager_ports: tuple[FabricManagerPort, ...]
    """The ports that are kept free for the InfiniBand fabric manager."""
    change: Annotated[ChangeResult | None, Json.OPTIONAL] = None
    """How the design differs from its `baseline`, where it has one."""
    handoffs: Annotated[tuple[HandoffResult, ...] | None, Json.OPTIONAL] = None
    """The management network's ports for the site's routers and the provisioning server."""
    design: Annotated[Design, Json.HIDDEN]


@dataclass(frozen=True, kw_only=True)
class DesignDetails:
    """The figures that need routes, hardware, a floor plan or prices, which only a design has."""

    network_failures: tuple[NetworkFailure, ...]
    """The worst single failures of the front end and management, and of a rack over all networks at once."""
    deadlock_cycle: tuple[str, ...]
    """The switches of a PFC deadlock cycle; empty where it is proven that there is none."""
    route_scale: tuple[TierRouteScale, ...]
    """The routing table sizes of each tier."""
    lossless: tuple[TierBuffers, ...]
    """The buffer use of each tier."""
    cabling: CablingResult
    """The choice of transceivers and cables, and how near to optimal it is."""
    floor: FloorCounts
    """The numbers of halls, rows and racks."""
    placement: PlacementResult
    """What decided where switches stand, and what resilience costs."""
    power: PowerResult
    """The power drawn, and what it costs in a year."""
    totals: CostTotals
    """The totals of the bill of materials."""
    phases: tuple[PhaseResult, ...]
    """The cost by network of what stands of a baseline, of what is bought now, and of each later phase of growth."""
    not_included: tuple[Exclusion, ...]
    """What the cluster needs besides, and no cost here includes."""
    credit_limit: Annotated[CreditLimitResult | None, Json.OPTIONAL] = None
    """What credits leave of long InfiniBand links, where any is too long for line rate."""
    simulation: Annotated[Simulation | None, Json.HIDDEN]
    """The run behind the throughput figure, which the HTML page repeats under other load-balancing modes."""


DesignReviewResult = ReviewResult[DesignOverview, DesignDetails]


def review_intent(
    intent: IntentInput,
    *,
    fail: Iterable[str] = (),
    strict: bool = False,
    on_step: Callable[[str], None] = lambda _: None,
) -> DesignReviewResult:
    """Design the fabric, take out the parts that `fail` names, and review what is left."""
    design = analysis.with_failures(compiler.load(intent), fail)
    on_step("reviewing")
    return design_review_result(checks.review(design, strict=strict))


def design_review_result(review: Review, other_placement: OtherPlacement = under_other_placement) -> DesignReviewResult:
    """Work out every figure of a design's review."""
    result = review_result(review, _overview(review.design), _details(review, other_placement))
    return replace(
        result,
        paths=PathSummary.of(review, _ecmp_settings(review.design.gpu_network)),
        delivered=Throughput.of(review.delivered) if review.delivered else None,
        latency=LatencyResult.of(review.latency),
        assumed=review.design.spec.assumed,
        assumed_because=assumption_reasons(review.design.spec) or None,
    )


def _overview(design: Design) -> DesignOverview:
    sizings = {name: network.sizing for name, network in design.networks.items()}
    other_networks = {name: network for name, network in design.networks.items() if name != NetworkName.GPU}
    manager_ports = design.gpu_network.manager_ports
    return DesignOverview(
        size=SizeResult.of(design.spec, sizings),
        networks={name: NetworkInventory.of(network) for name, network in other_networks.items()},
        growth=design.growth,
        manager_ports=tuple(FabricManagerPort(device=leaf, port=port.name) for leaf, port in manager_ports),
        change=ChangeResult.of(design),
        handoffs=tuple(map(HandoffResult.of, design.outside_links or ())) or None,
        design=design,
    )


def _details(review: Review, other_placement: OtherPlacement) -> DesignDetails:
    design = review.design
    # What has failed was still bought, and the site must still be able to power it.
    intact = design.intact or design
    power = PowerResult.of(intact)
    credit_limit = review.context.credit_limit
    return DesignDetails(
        network_failures=network_failures(design),
        deadlock_cycle=review.deadlock_cycle,
        route_scale=route_scale_by_tier(review),
        lossless=buffers_by_tier(review),
        cabling=CablingResult.of(intact),
        floor=FloorCounts.of(design.floor),
        placement=PlacementResult.of(intact, other_placement),
        power=power,
        totals=CostTotals.of(intact),
        phases=phase_results(intact, power),
        not_included=exclusions(intact),
        credit_limit=CreditLimitResult.of(credit_limit) if credit_limit else None,
        simulation=review.delivered,
    )


def _ecmp_settings(network: Network) -> EcmpSettings:
    routing = network.routing
    if routing is None:
        return EcmpSettings(load_balancing=None, max_paths=None)
    return EcmpSettings(
        load_balancing=LoadBalancing(routing.load_balancing), max_paths=int(routing.routers.max_paths.max())
    )
