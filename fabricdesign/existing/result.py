"""The `review --cables` command, and the parts of its result that only a discovered fabric has."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from enum import StrEnum
from pathlib import Path
from statistics import fmean

import numpy as np

from fabricdesign.analysis.failures import gpus_cut_off
from fabricdesign.enums import LoadBalancing
from fabricdesign.errors import InputError, Problem
from fabricdesign.existing import rules
from fabricdesign.existing.inference import InferredFabric, StatedFacts, infer
from fabricdesign.existing.inference.graph import natural_order
from fabricdesign.existing.inference.inferred import BEYOND_THE_CORES
from fabricdesign.existing.inference.networks import FoundNetwork
from fabricdesign.existing.review import RULES_NEEDING_INTENT, DiscoveredReview, review_discovered
from fabricdesign.importers import ImportOptions, read_discovered_topology
from fabricdesign.model import CORE, LEAF, ROLES, SERVER, SPINE, Severity
from fabricdesign.model.columns import totals
from fabricdesign.model.discovered import LinkDoubt
from fabricdesign.records import dataclass
from fabricdesign.report.findings import FindingResult
from fabricdesign.report.result import ReviewResult, RuleCoverage, review_result
from fabricdesign.report.size import FabricCounts, FabricSize
from fabricdesign.report.throughput import Efficiency, Throughput, nine_figures

_MAX_NOTES_SHOWN = 10


@dataclass(frozen=True, kw_only=True)
class DiscoveredSize(FabricSize):
    """The size of a discovered GPU fabric, counting one GPU for each rail of a server."""

    rails: int
    """The number of rails."""


@dataclass(frozen=True, kw_only=True)
class LinkSpeeds:
    """The different speeds that the links of each tier have, in Gb/s."""

    host_links: list[int]
    """The speeds between servers and leaves."""
    leaf_spine_links: list[int]
    """The speeds between leaves and spines."""
    spine_core_links: list[int]
    """The speeds between spines and cores."""

    @property
    def by_tier(self) -> tuple[list[int], list[int], list[int]]:
        return self.host_links, self.leaf_spine_links, self.spine_core_links


@dataclass(frozen=True, kw_only=True)
class InferenceSummary:
    """What was inferred about the GPU fabric from its cabling."""

    why: str
    """Why this network was taken to be the GPU fabric."""
    protocol: str | None
    """`ethernet` or `infiniband`, or null where no file shows which."""
    style: str
    """How servers are attached to leaves, such as `rail-optimized`."""
    rails_per_leaf: int
    """The most rails that share a leaf."""
    server_ports: tuple[str, ...]
    """The names of a GPU server's ports in the fabric."""
    speeds_gbps: LinkSpeeds | None
    """The link speeds of each tier, or null unless every link has one."""
    peer_links: int
    """The number of links between the two leaves of a fabric with no spines."""
    bisection_over: str
    """What the bisection halves: `gpus`, or `leaves` where no server is visible."""
    oversubscription: dict[str, float]
    """The highest oversubscription of any leaf, and of any spine that has uplinks."""
    devices: dict[str, list[str]]
    """The names of the devices of each role."""
    other_hosts: list[str]
    """The hosts that are not cabled as GPU servers are, which the figures leave out."""
    not_collected: list[str]
    """The switches that are known only from their neighbors."""
    estimated: list[str]
    """What devices with no name leave unsettled, of `servers` and `switches`. No figure is then exact."""
    unidentified_links: int
    """The number of links to switches with no name that the figures leave out. No figure is then exact."""
    in_doubt: list[str]
    """What else a warning leaves open, of `roles`, `servers`, `switches` and `links`. No figure is then exact."""


class DiscoveredNetworkKind(StrEnum):
    """What cabling shows a network to be. It can't tell a front end from any other."""

    GPU = "gpu"
    MANAGEMENT = "management"
    OTHER = "other"


@dataclass(frozen=True, kw_only=True)
class DiscoveredNetworkSummary:
    """One of the separate networks that the cabling holds."""

    name: str
    """The name of one of its switches, which `--network` takes."""
    label: str
    """What the files call it, if anything."""
    kind: DiscoveredNetworkKind
    """Its use; the one that is reviewed is `gpu`."""
    switches: list[str]
    """The names of its switches."""
    hosts: int
    """The number of its hosts."""
    host_links: int
    """The number of links to those hosts."""
    speed_gbps: int | None
    """The commonest speed of those links, or null where it is not known."""


@dataclass(frozen=True, kw_only=True)
class MissingUplinks:
    """Two switches that have fewer links between them than is usual."""

    lower: str
    """The switch of the lower tier."""
    upper: str | None
    """The switch of the upper tier, or null where only the lower switch's total can be compared."""
    missing: int
    """How many links are missing."""
    usual: int
    """How many links such switches usually have."""


@dataclass(frozen=True, kw_only=True)
class UntieredLinkEnd:
    """One end of a link that the figures leave out."""

    device: str
    """The device's name."""
    port: str
    """The port's name, or empty where the file gives none."""


@dataclass(frozen=True, kw_only=True)
class UntieredLink:
    """A link that has no place in a fabric of up to three tiers, and that the figures leave out."""

    a: UntieredLinkEnd
    """One end."""
    b: UntieredLinkEnd
    """The other end."""
    why: str
    """What the link does, as in `joins two leaves`."""
    place: str
    """Where it was read, as `file:line`."""


@dataclass(frozen=True, kw_only=True)
class DiscoveredOverview:
    """What a discovered fabric is made of."""

    size: DiscoveredSize
    """The counts of GPUs, switches and links."""
    inferred: InferenceSummary
    """What was inferred about the GPU fabric."""
    networks: tuple[DiscoveredNetworkSummary, ...]
    """Every network in the cabling, the GPU fabric among them."""


@dataclass(frozen=True, kw_only=True)
class DiscoveredDetails:
    """Where the cabling departs from a regular fabric."""

    missing_uplinks: tuple[MissingUplinks, ...]
    """The links between switches that are surely missing."""
    untiered_links: tuple[UntieredLink, ...]
    """The links that the figures leave out."""


DiscoveredReviewResult = ReviewResult[DiscoveredOverview, DiscoveredDetails]


def review_cables(
    files: Sequence[Path],
    options: ImportOptions,
    *,
    network: str | None = None,
    host_patterns: Sequence[str] = (),
    roles: Iterable[str] = (),
    speeds: Iterable[str] = (),
    fail: Iterable[str] = (),
    strict: bool = False,
    on_step: Callable[[str], None] = lambda _: None,
) -> DiscoveredReviewResult:
    """Read cabling, infer its GPU fabric, and review that. `network` is any switch of the network to review."""
    stated = StatedFacts.parse(roles, speeds)
    topology = read_discovered_topology(files, options)
    if not topology.links:
        nothing = Problem(("--cables",), "the files list no link", "collect them again")
        raise InputError(nothing, *topology.notes[:_MAX_NOTES_SHOWN])
    inferred = infer(topology, network, host_patterns, stated)
    on_step("reviewing")
    return discovered_review_result(review_discovered(inferred, fail, files=files, strict=strict))


def discovered_review_result(review: DiscoveredReview) -> DiscoveredReviewResult:
    """Work out every figure of a discovered fabric's review."""
    inferred = review.inferred
    overview = DiscoveredOverview(
        size=_size(inferred),
        inferred=_inference_summary(review),
        networks=tuple(_network_summary(network, inferred) for network in inferred.networks),
    )
    details = DiscoveredDetails(missing_uplinks=_missing_uplinks(review), untiered_links=_untiered_links(inferred))
    result = review_result(review, overview, details)
    is_settled = not overview.inferred.estimated and not overview.inferred.in_doubt
    return replace(
        result,
        bisection=replace(result.bisection, exact=result.bisection.exact and is_settled),
        gpus_cut_off=gpus_cut_off(review.context.fabric) if inferred.has_servers else 0,
        delivered=_throughput(review),
        findings=tuple(FindingResult.of(finding, review.place(finding)) for finding in review.findings),
        rules=RuleCoverage(run=tuple(review.rules), need_intent=RULES_NEEDING_INTENT),
    )


def _size(inferred: InferredFabric) -> DiscoveredSize:
    fabric = inferred.fabric
    devices_by_tier = np.bincount(fabric.tier, minlength=CORE + 1).tolist()
    links_by_lower_tier = np.bincount(fabric.link_tier[~fabric.is_peer_link], minlength=CORE).tolist()
    servers = len(inferred.servers.slots)
    rails = fabric.rails if servers else 0
    counts = FabricCounts(
        leaves=devices_by_tier[LEAF],
        spines=devices_by_tier[SPINE],
        cores=devices_by_tier[CORE],
        host_links=links_by_lower_tier[SERVER] if servers else 0,
        leaf_spine_links=links_by_lower_tier[LEAF],
        spine_core_links=links_by_lower_tier[SPINE],
    )
    return DiscoveredSize(
        gpus=servers * rails,
        servers=servers,
        tiers=int(fabric.tier.max()),
        planes=inferred.rails.planes,
        counts=counts,
        pods=max((spine.pod + 1 for spine in fabric.spines), default=1),
        rails=rails,
    )


def _inference_summary(review: DiscoveredReview) -> InferenceSummary:
    inferred = review.inferred
    fabric = inferred.fabric
    rails_by_leaf_group = Counter(inferred.rails.group)
    devices = fabric.devices if inferred.has_servers else fabric.switches
    return InferenceSummary(
        why=inferred.why,
        protocol=inferred.topology.protocol or None,
        style=_style(inferred),
        rails_per_leaf=max(rails_by_leaf_group.values(), default=0),
        server_ports=tuple(inferred.servers.port_names),
        speeds_gbps=_link_speeds(inferred) if inferred.has_speeds else None,
        peer_links=int(fabric.is_peer_link.sum()),
        bisection_over="gpus" if inferred.has_servers else "leaves",
        oversubscription=_highest_oversubscription(inferred),
        devices={role: [device.name for device in devices if device.role == role] for role in ROLES},
        other_hosts=sorted({link.a.device for link in inferred.other_hosts}, key=natural_order),
        not_collected=review.context.not_collected,
        estimated=_estimated(inferred),
        unidentified_links=len(inferred.unidentified_links),
        in_doubt=_in_doubt(review),
    )


def _style(inferred: InferredFabric) -> str:
    # The links that are left out may be what joins the rails.
    if inferred.rails.style == "rail-only" and inferred.unidentified_links:
        return "rail-optimized"
    return inferred.rails.style


def _estimated(inferred: InferredFabric) -> list[str]:
    estimated = []
    if inferred.servers_are_estimated:
        estimated.append("servers")
    if inferred.switches_are_estimated or inferred.unidentified_links:
        estimated.append("switches")
    return estimated


def _in_doubt(review: DiscoveredReview) -> list[str]:
    context = review.context
    warned = {finding.rule for finding in review.findings if finding.severity is not Severity.NOTE}
    has_untiered_switches = any(link.why == BEYOND_THE_CORES for link in review.inferred.left_out_links)
    has_unread_leaves = not {leaf.name for leaf in review.inferred.fabric.leaves}.isdisjoint(context.not_collected)
    may_lack_servers = bool(context.unseen_servers) or has_unread_leaves or rules.other_hosts.name in warned
    is_in_doubt = {
        "roles": has_untiered_switches or any(doubt.bears_on_figures for doubt in context.role_doubts),
        "servers": review.inferred.has_servers and may_lack_servers,
        "switches": bool(context.not_collected) or rules.separate_fabric.name in warned,
        "links": any(isinstance(note, LinkDoubt) for note in review.inferred.topology.notes),
    }
    return [topic for topic, is_open in is_in_doubt.items() if is_open]


def _link_speeds(inferred: InferredFabric) -> LinkSpeeds:
    fabric = inferred.fabric

    def speeds_above(tier: int) -> list[int]:
        return [int(speed) for speed in np.unique(fabric.links.speed_gbps[fabric.link_tier == tier])]

    return LinkSpeeds(
        host_links=speeds_above(SERVER) if inferred.has_servers else [],
        leaf_spine_links=speeds_above(LEAF),
        spine_core_links=speeds_above(SPINE),
    )


def _highest_oversubscription(inferred: InferredFabric) -> dict[str, float]:
    """Find the highest ratio of downlink to uplink capacity among the leaves, and among the spines."""
    fabric = inferred.fabric
    links = fabric.links
    # A peer link is an uplink of both its leaves.
    peer_gbps = totals(links.b, links.speed_gbps * fabric.is_peer_link, len(fabric.devices))
    downlink_gbps = totals(links.b, links.speed_gbps, len(fabric.devices)) - peer_gbps
    uplink_gbps = totals(links.a, links.speed_gbps, len(fabric.devices)) + peer_gbps
    ratios = {}
    for tier in (LEAF, SPINE) if inferred.has_servers else (SPINE,):
        with_uplinks = (fabric.tier == tier) & (uplink_gbps > 0)
        if with_uplinks.any():
            highest = (downlink_gbps[with_uplinks] / uplink_gbps[with_uplinks]).max()
            ratios[ROLES[tier]] = round(float(highest), 3)
    return ratios


def _network_summary(network: FoundNetwork, inferred: InferredFabric) -> DiscoveredNetworkSummary:
    if network is inferred.chosen:
        kind = DiscoveredNetworkKind.GPU
    elif network.is_management:
        kind = DiscoveredNetworkKind.MANAGEMENT
    else:
        kind = DiscoveredNetworkKind.OTHER
    all_planes = network.whole
    return DiscoveredNetworkSummary(
        name=network.name,
        label=network.label,
        kind=kind,
        switches=all_planes.switches,
        hosts=len(all_planes.hosts),
        host_links=len(all_planes.host_links),
        speed_gbps=all_planes.gbps or None,
    )


def _missing_uplinks(review: DiscoveredReview) -> tuple[MissingUplinks, ...]:
    return tuple(
        MissingUplinks(lower=gap.lower, upper=gap.upper or None, missing=gap.usual - gap.found, usual=gap.usual)
        for gap in review.context.uplink_gaps
        if gap.sure and gap.found < gap.usual
    )


def _untiered_links(inferred: InferredFabric) -> tuple[UntieredLink, ...]:
    return tuple(
        UntieredLink(
            a=UntieredLinkEnd(device=left_out.link.a.device, port=left_out.link.a.port),
            b=UntieredLinkEnd(device=left_out.link.b.device, port=left_out.link.b.port),
            why=left_out.why,
            place=left_out.link.place,
        )
        for left_out in inferred.left_out_links
    )


def _throughput(review: DiscoveredReview) -> Throughput | None:
    trials = review.trials
    if not trials:
        return None
    efficiency = Efficiency(
        mean=nine_figures(fmean(trial.mean for trial in trials)),
        median=nine_figures(fmean(trial.median for trial in trials)),
        slowest=nine_figures(fmean(trial.slowest for trial in trials)),
    )
    return Throughput(
        traffic="permutation",
        load_balancing=LoadBalancing(review.load_balancer.mode),
        queue_pairs=review.load_balancer.queue_pairs,
        trials=len(trials),
        efficiency=efficiency,
    )
