"""The `paths` command: the equal-cost paths between two GPUs or switches, their latency and their first hops."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from pathlib import Path

from fabricdesign import analysis, compiler
from fabricdesign.analysis.latency import path_latencies
from fabricdesign.analysis.paths import NextHop, Paths
from fabricdesign.model import Failed, Network, ip_text
from fabricdesign.output.terminal import Printer
from fabricdesign.records import dataclass
from fabricdesign.report.failures import failed_text
from fabricdesign.report.latency import LatencyResult, latency_text
from fabricdesign.units import counted

_MOST_NEXT_HOPS_ON_A_TERMINAL = 16


@dataclass(frozen=True, kw_only=True)
class LatencyRange:
    """The latency over the quickest of the paths, and over the slowest."""

    least: LatencyResult
    """The latency over the quickest path."""
    most: LatencyResult
    """The latency over the slowest path."""


@dataclass(frozen=True, kw_only=True)
class NextHopResult:
    """One link out of the first switch on the way."""

    device: str
    """The switch that forwards."""
    port: str
    """The port that it sends on."""
    neighbor: str
    """The device at the other end."""
    neighbor_port: str
    """The port at the other end."""
    address: str | None
    """The next hop's IP address, or null where the link has none."""
    paths: int
    """How many of the paths take this link."""


@dataclass(frozen=True, kw_only=True)
class PathsResult:
    """The equal-cost paths between two GPUs or switches."""

    source: str
    """The GPU or switch where the paths start."""
    destination: str
    """The GPU or switch where the paths end."""
    paths: int
    """The number of paths, over all planes."""
    hops: int | None
    """The number of links on the shortest path, or null where there is no path."""
    same_server: bool
    """Whether the two GPUs share a server, and would use its scale-up links instead."""
    failed: Failed | None
    """The parts that `--fail` took out, and the number of links that went down with them."""
    latency: LatencyRange | None
    """The estimated latency one way, or null where there is no path."""
    examples: tuple[tuple[str, ...], ...]
    """The devices along one path in each plane."""
    next_hops: tuple[NextHopResult, ...]
    """The links out of the first switch that some path takes."""


def find_paths(intent: Path, source: str, destination: str, *, fail: Iterable[str] = ()) -> PathsResult:
    """Design the fabric, take out the parts that `fail` names, and find the paths that are left."""
    design = analysis.with_failures(compiler.load(intent), fail)
    network = design.gpu_network
    routers = network.routing.routers if network.routing else None
    paths = analysis.paths_between(design.fabric, source, destination, routers)
    return PathsResult(
        source=paths.source,
        destination=paths.destination,
        paths=paths.count,
        hops=min((plane.hops for plane in paths.planes), default=None),
        same_server=paths.same_server,
        failed=design.failed,
        latency=_latency_range(network, paths),
        examples=tuple(plane.example for plane in paths.planes),
        next_hops=tuple(_next_hop(network, hop) for plane in paths.planes for hop in plane.next_hops),
    )


def _latency_range(network: Network, paths: Paths) -> LatencyRange | None:
    latencies = [latency for plane in paths.planes for latency in path_latencies(network, plane)]
    if not latencies:
        return None
    latencies.sort(key=lambda latency: latency.total_ns)
    return LatencyRange(least=LatencyResult.of(latencies[0]), most=LatencyResult.of(latencies[-1]))


def _next_hop(network: Network, hop: NextHop) -> NextHopResult:
    link = network.fabric.link(hop.row)
    lower_end = (link.a_device, link.a_port)
    upper_end = (link.b_device, link.b_port)
    if hop.upward:
        device, port = lower_end
        neighbor, neighbor_port = upper_end
    else:
        device, port = upper_end
        neighbor, neighbor_port = lower_end
    return NextHopResult(
        device=device,
        port=port,
        neighbor=neighbor,
        neighbor_port=neighbor_port,
        address=_neighbor_address(network, hop),
        paths=hop.paths,
    )


def _neighbor_address(network: Network, hop: NextHop) -> str | None:
    """Find the address at a hop's far end. InfiniBand links and unnumbered links have none."""
    if network.routing is None:
        return None
    addresses = network.routing.links
    far_ends = addresses.b_ip if hop.upward else addresses.a_ip
    address = int(far_ends[hop.row])
    return ip_text(address) if address else None


def print_paths(result: PathsResult) -> None:
    out = Printer()
    _print_heading(out, result)
    if result.failed:
        out.line(f"Failed {failed_text(result.failed)}")
    if result.same_server:
        out.line("The two share a server, so they would use its own scale-up links instead.")
    if result.latency:
        examples = [("such as", " > ".join(devices)) for devices in result.examples]
        out.rows([*examples, *_latency_rows(result.latency)])
        _print_next_hops(out, result.next_hops)


def _print_heading(out: Printer, result: PathsResult) -> None:
    ends = f"{result.source} to {result.destination}"
    if result.hops is not None:
        out.line(f"{ends}: {counted(result.paths, 'path')} of {counted(result.hops, 'hop')}", "bold")
    elif result.failed:
        out.line(f"{ends}: no path.")
    else:
        out.line(f"{ends}: no path. They are in different planes or rail networks; GPUs change rails inside a server.")


def _latency_rows(latency: LatencyRange) -> list[tuple[str, str]]:
    quickest = latency_text(latency.least)
    slowest = latency_text(latency.most)
    if quickest == slowest:
        return [("latency", slowest)]
    return [("quickest", quickest), ("slowest", slowest)]


def _print_next_hops(out: Printer, next_hops: Sequence[NextHopResult]) -> None:
    """Print the first few next hops on a terminal, and all of them in a pipe."""
    shown = next_hops
    if out.console.is_terminal:
        shown = next_hops[:_MOST_NEXT_HOPS_ON_A_TERMINAL]
    rows = [
        [f"{hop.device}:{hop.port}", f"{hop.neighbor}:{hop.neighbor_port}", hop.address or "", f"{hop.paths:,}"]
        for hop in shown
    ]
    out.line(f"\n{counted(len(next_hops), 'next hop')}", "bold")
    out.rows(rows, header=("From", "To", "Address", "Paths"))
    if len(next_hops) > len(shown):
        out.line(f"  and {len(next_hops) - len(shown)} more; --format json lists them all")
