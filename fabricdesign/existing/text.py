"""The review of a discovered fabric, in words."""

from __future__ import annotations

from collections.abc import Iterator

from rich.text import Text

from fabricdesign.enums import LoadBalancing
from fabricdesign.existing.result import (
    DiscoveredNetworkKind,
    DiscoveredNetworkSummary,
    DiscoveredOverview,
    DiscoveredReviewResult,
    InferenceSummary,
)
from fabricdesign.output.terminal import Printer
from fabricdesign.report.bisection import BisectionResult, capacity_text
from fabricdesign.report.failures import failed_text
from fabricdesign.report.result import FigureRow, path_count_text
from fabricdesign.report.size import LINK_TIER_LABELS, tier_texts
from fabricdesign.report.terminal import print_review
from fabricdesign.report.throughput import Throughput, load_balancing_text, permutation_text
from fabricdesign.units import counted, speed_text

_DOUBT_TEXTS = {
    "roles": "some roles are guessed",
    "servers": "some servers may not be visible",
    "switches": "some switches are not collected or not linked",
    "links": "the files leave some links open",
}


def print_discovered_review(result: DiscoveredReviewResult, verbose: bool = False) -> None:
    """Print the review. If `verbose`, also print each device's inferred role and the rules that could not be run."""
    out = Printer()
    print_review(out, result, discovered_figures(result), failure_table=bool(result.overview.size.servers))
    if verbose:
        inferred = result.overview.inferred
        names_by_role = inferred.devices | {"other host": inferred.other_hosts}
        out.line("\nInferred roles", "bold")
        out.labeled((role, ", ".join(names)) for role, names in names_by_role.items() if names)
    if result.rules and verbose:
        out.line("\nNot run without an intent", "bold")
        out.rows([[Text(", ".join(result.rules.need_intent), "dim")]])
    elif result.rules:
        out.line(f"\nNot run without an intent: {len(result.rules.need_intent)} rules; --verbose lists them", "dim")


def discovered_figures(result: DiscoveredReviewResult) -> Iterator[FigureRow]:
    """List the figures as labeled lines of text, for the terminal and Markdown alike."""
    overview = result.overview
    size = overview.size
    if result.failed:
        yield "Failed", failed_text(result.failed)
    yield from _network_rows(overview)
    if in_doubt := overview.inferred.in_doubt:
        reasons = "; ".join(_DOUBT_TEXTS[topic] for topic in in_doubt)
        yield "In doubt", f"{reasons}. The figures may not be those of the whole fabric"
    yield "Cluster", _cluster_text(overview)
    yield "Switches", _switches_text(overview)
    yield "Links", _links_text(overview)
    if overview.inferred.oversubscription:
        yield "Oversubscription", _oversubscription_text(overview.inferred)
    yield "Bisection", _bisection_text(result.bisection, overview.inferred)
    if size.counts.leaves > 1:
        paths = f"{path_count_text(result.paths)} between leaves, at most {result.paths.most_hops} hops"
        yield "Paths", f"{paths}; deadlock is not checked"
    if result.gpus_cut_off:
        yield "Cut off", f"{counted(result.gpus_cut_off, 'GPU')} already, counted in every figure and failure"
    if result.delivered:
        yield "Throughput", _throughput_text(result.delivered)


def _network_rows(overview: DiscoveredOverview) -> Iterator[FigureRow]:
    """Describe the GPU fabric and why it was chosen, and then each network that was not reviewed."""
    for network in overview.networks:
        if network.kind is DiscoveredNetworkKind.GPU:
            yield "GPU fabric", f"{_network_text(network)}; chosen as {overview.inferred.why}"
    for network in overview.networks:
        if network.kind is not DiscoveredNetworkKind.GPU:
            label = "Management" if network.kind is DiscoveredNetworkKind.MANAGEMENT else "Other network"
            yield label, f"{_network_text(network)}; not reviewed without --network {network.name}"


def _network_text(network: DiscoveredNetworkSummary) -> str:
    name = f"{network.name}'s"
    if network.label:
        name += f" ({network.label})"
    links = counted(network.host_links, "link")
    if network.speed_gbps:
        links += f" of {speed_text(network.speed_gbps)}"
    switches = counted(len(network.switches), "switch", "switches")
    if not network.hosts:
        return f"{name}: {switches}, no hosts"
    return f"{name}: {switches}, {counted(network.hosts, 'host')} on {links}"


def _cluster_text(overview: DiscoveredOverview) -> str:
    size = overview.size
    inferred = overview.inferred
    if not size.servers:
        return "no server is visible"
    servers = f"{counted(size.servers, 'server')} with {counted(size.rails, 'rail')} in {counted(size.planes, 'plane')}"
    attachment = f"{inferred.style}, {counted(inferred.rails_per_leaf, 'rail')} a leaf"
    text = f"{servers}, {attachment}; {counted(size.gpus, 'GPU')}, at one a rail"
    if "servers" in inferred.estimated:
        return f"estimated, as hosts send no name: {text}"
    if "servers" in inferred.in_doubt:
        return f"as far as seen: {text}"
    return text


def _switches_text(overview: DiscoveredOverview) -> str:
    size = overview.size
    switches = " + ".join(tier_texts(size.counts))
    if links := overview.inferred.unidentified_links:
        return f"{switches}, and an unknown number with no name, whose {counted(links, 'link')} the figures leave out"
    text = f"{switches}; {counted(size.tiers, 'tier')}, {counted(size.pods, 'pod')}"
    if "switches" in overview.inferred.estimated:
        return f"estimated, as some send no name: {text}"
    return text


def _links_text(overview: DiscoveredOverview) -> str:
    speeds = overview.inferred.speeds_gbps
    tiers = []
    for tier, count in enumerate(overview.size.counts.links_by_tier):
        if not count:
            continue
        links = f"{count:,}"
        if speeds:
            links += " x " + "/".join(speed_text(gbps) for gbps in speeds.by_tier[tier])
        tiers.append(f"{links} {LINK_TIER_LABELS[tier]}")

    if overview.inferred.peer_links:
        tiers.append(f"{overview.inferred.peer_links:,} between the two leaves")
    text = ", ".join(tiers) or "none"
    if not speeds:
        text += "; speeds not known"
    return text


def _oversubscription_text(inferred: InferenceSummary) -> str:
    text = ", ".join(f"up to {ratio:g}:1 at the {role}" for role, ratio in inferred.oversubscription.items())
    if not inferred.speeds_gbps:
        text += ", by count of links"
    return text


def _bisection_text(bisection: BisectionResult, inferred: InferenceSummary) -> str:
    text = capacity_text(bisection.bounds)
    if bisection.exact:
        text += ", exact"
    elif inferred.estimated:
        text += ", estimated"
    elif inferred.in_doubt:
        text += ", in doubt"
    if inferred.bisection_over == "leaves":
        text += "; between halves of the leaves, not of the servers"
    return text


def _throughput_text(throughput: Throughput) -> str:
    text = f"{permutation_text(throughput)}, assuming {load_balancing_text(throughput)}"
    if throughput.load_balancing == LoadBalancing.SPRAY:
        text += " (an upper bound where links are missing)"
    return text
