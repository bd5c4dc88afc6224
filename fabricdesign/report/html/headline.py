"""The tiles on the GPU fabric, each with one figure in large type."""

from __future__ import annotations

from fabricdesign.analysis.hardware import server_models
from fabricdesign.records import dataclass
from fabricdesign.report.bisection import BisectionResult
from fabricdesign.report.design_result import CreditLimitResult, DesignOverview, DesignReviewResult
from fabricdesign.report.figures import throughput_is_upper_bound
from fabricdesign.report.size import SWITCH_ROLES, tier_texts
from fabricdesign.report.throughput import Throughput, load_balancing_text, share_text
from fabricdesign.units import counted


@dataclass(frozen=True, kw_only=True)
class Tile:
    """One headline figure."""

    label: str
    value: str
    is_rounded: bool = False
    """Whether the word `about` goes before it."""
    unit: str = ""
    detail: str
    section: str
    """The id of the section that the tile links to."""
    tag: str = ""
    """A warning that the figure is neither counted nor proven, such as `estimate`."""


def headline_tiles(result: DesignReviewResult) -> list[Tile]:
    return [
        _gpus_tile(result),
        _switches_tile(result.overview),
        _bisection_tile(result.bisection, result.details.credit_limit),
        _throughput_tile(result.delivered, throughput_is_upper_bound(result)),
    ]


def _gpus_tile(result: DesignReviewResult) -> Tile:
    design = result.overview.design
    comes_in_racks = all(model.rack for model in server_models(design.fabric.servers))
    servers = counted(len(design.fabric.gpu_servers), "tray" if comes_in_racks else "server")
    racks = counted(result.details.floor.racks, "rack")
    return Tile(label="GPUs", value=f"{design.gpus:,}", detail=f"{servers}; {racks} in all", section="floor")


def _switches_tile(overview: DesignOverview) -> Tile:
    counts = overview.size.counts
    detail = ", ".join(tier_texts(counts))
    other_switches = 0
    for network in overview.networks.values():
        other_switches += sum(network.devices.get(role, 0) for role in SWITCH_ROLES)
    if other_switches:
        detail += f"; {other_switches:,} more in other networks"
    return Tile(label="Switches", value=f"{sum(counts.switches_by_tier):,}", detail=detail, section="topology")


def _bisection_tile(bisection: BisectionResult, credit_limit: CreditLimitResult | None) -> Tile:
    if credit_limit:
        return Tile(
            label="Bisection",
            value=_tbps_text(credit_limit.bisection_upper_gbps),
            unit="Tb/s",
            detail=f"as the credits of long links allow; {_tbps_text(bisection.bounds.upper)} Tb/s at line rate",
            section="figures",
            tag="estimate",
        )
    proof = "exact" if bisection.exact else f"at least; at most {_tbps_text(bisection.bounds.upper)} Tb/s"
    return Tile(
        label="Bisection",
        value=_tbps_text(bisection.bounds.lower),
        unit="Tb/s",
        detail=f"{proof}, at the minimum cut",
        section="figures",
    )


def _throughput_tile(throughput: Throughput | None, is_upper_bound: bool) -> Tile:
    if throughput is None:
        return Tile(label="Throughput", value="n/a", detail="no job crosses the network", section="bandwidth")
    return Tile(
        label="Throughput",
        value=share_text(throughput.efficiency.mean),
        unit="of line rate",
        detail=f"slowest flow {share_text(throughput.efficiency.slowest)}; {load_balancing_text(throughput)}",
        section="bandwidth",
        tag="upper bound" if is_upper_bound else "simulated",
    )


def _tbps_text(gbps: int) -> str:
    """Write Gb/s as Tb/s, exactly and with no trailing zeros."""
    return f"{gbps / 1000:,.3f}".rstrip("0").rstrip(".")
