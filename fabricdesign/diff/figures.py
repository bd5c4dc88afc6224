"""The main figures of two designs' reviews, side by side."""

from __future__ import annotations

from fabricdesign.output.json_text import json_data
from fabricdesign.records import dataclass
from fabricdesign.report.design_result import DesignReviewResult

_SWITCH_ROLES = ("leaf", "spine", "core")
_CHANGE_DECIMALS = 6


@dataclass(frozen=True, kw_only=True)
class FigureChange:
    """One figure in both designs."""

    old: float | None
    """Its value in the old design, or null where that has none."""
    new: float | None
    """Its value in the new design, or null where that has none."""
    change: float | None
    """The new value less the old one, or null where one is lacking or their currencies differ."""


@dataclass(frozen=True, kw_only=True)
class FigureChanges:
    """The figures that are compared. Those from `racks` on cover all networks, and the others the GPU fabric."""

    gpus: FigureChange
    """The number of GPUs."""
    servers: FigureChange
    """The number of GPU servers."""
    tiers: FigureChange
    """The number of switch tiers."""
    planes: FigureChange
    """The number of planes."""
    leaves: FigureChange
    """The number of leaves."""
    spines: FigureChange
    """The number of spines."""
    cores: FigureChange
    """The number of cores."""
    links: FigureChange
    """The number of links."""
    bisection_gbps: FigureChange
    """The lower bound on the bisection bandwidth."""
    bisection_after_switch_failure_gbps: FigureChange
    """The lower bound on the bisection bandwidth after the worst failure of one switch."""
    least_paths: FigureChange
    """The fewest equal-cost paths between two leaves."""
    most_hops: FigureChange
    """The length of the longest path, in hops."""
    delivered_share: FigureChange
    """The simulated mean throughput, as a share of line rate."""
    latency_ns: FigureChange
    """The estimated latency."""
    racks: FigureChange
    """The number of racks."""
    cost: FigureChange
    """What the installed parts cost, spares apart."""
    cost_per_gpu: FigureChange
    """The cost divided by the number of GPUs."""
    spares_cost: FigureChange
    """What the spares cost."""
    network_kw: FigureChange
    """What the networks draw."""
    facility_kw: FigureChange
    """What the facility draws for servers and networks, cooling included."""


def figure_changes(old: DesignReviewResult, new: DesignReviewResult) -> FigureChanges:
    """Compare two reviews. Costs in two currencies are not subtracted."""
    old_size = old.overview.size
    new_size = new.overview.size
    old_costs = old.details.totals
    new_costs = new.details.totals
    compare_money = _compare if old_costs.currency == new_costs.currency else _without_change
    return FigureChanges(
        gpus=_compare(old_size.gpus, new_size.gpus),
        servers=_compare(old_size.servers, new_size.servers),
        tiers=_compare(old_size.tiers, new_size.tiers),
        planes=_compare(old_size.planes, new_size.planes),
        leaves=_compare(old_size.counts.leaves, new_size.counts.leaves),
        spines=_compare(old_size.counts.spines, new_size.counts.spines),
        cores=_compare(old_size.counts.cores, new_size.counts.cores),
        links=_compare(_link_count(old), _link_count(new)),
        bisection_gbps=_compare(old.bisection.lower_gbps, new.bisection.lower_gbps),
        bisection_after_switch_failure_gbps=_compare(_degraded_bisection_gbps(old), _degraded_bisection_gbps(new)),
        least_paths=_compare(old.paths.least, new.paths.least),
        most_hops=_compare(old.paths.most_hops, new.paths.most_hops),
        delivered_share=_compare(_throughput_share(old), _throughput_share(new)),
        latency_ns=_compare(_latency_ns(old), _latency_ns(new)),
        racks=_compare(old.details.floor.racks, new.details.floor.racks),
        cost=compare_money(old_costs.cost, new_costs.cost),
        cost_per_gpu=compare_money(old_costs.cost_per_gpu, new_costs.cost_per_gpu),
        spares_cost=compare_money(old_costs.spares_cost, new_costs.spares_cost),
        network_kw=_compare(old.details.power.network_kw, new.details.power.network_kw),
        facility_kw=_compare(old.details.power.facility_kw, new.details.power.facility_kw),
    )


def _compare(old: float | None, new: float | None) -> FigureChange:
    if old is None or new is None:
        return _without_change(old, new)
    return FigureChange(old=old, new=new, change=round(new - old, _CHANGE_DECIMALS))


def _without_change(old: float | None, new: float | None) -> FigureChange:
    return FigureChange(old=old, new=new, change=None)


def _link_count(review: DesignReviewResult) -> int:
    size = review.overview.size.counts
    return size.host_links + size.leaf_spine_links + size.spine_core_links


def _degraded_bisection_gbps(review: DesignReviewResult) -> int | None:
    """Find the least bisection bandwidth that the failure of one switch leaves."""
    bounds_gbps = [failure.bisection_lower_gbps for failure in review.failures if failure.kind in _SWITCH_ROLES]
    return min((gbps for gbps in bounds_gbps if gbps is not None), default=None)


def _throughput_share(review: DesignReviewResult) -> float | None:
    if not review.delivered:
        return None
    return _as_in_review_json(review.delivered.efficiency.mean)


def _latency_ns(review: DesignReviewResult) -> float | None:
    if not review.latency:
        return None
    return _as_in_review_json(review.latency.total_ns)


def _as_in_review_json(value: float) -> float:
    """Round a sum as the review's JSON does, so that neither it nor its change differs between machines."""
    rounded: float = json_data(value, rounded=True)
    return rounded
