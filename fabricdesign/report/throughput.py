"""Simulated throughput as a result and in words, for `review` and `simulate` alike."""

from __future__ import annotations

from typing import TYPE_CHECKING, Annotated

from fabricdesign.enums import LoadBalancing
from fabricdesign.output.json_text import Json, json_data
from fabricdesign.records import dataclass
from fabricdesign.units import counted

if TYPE_CHECKING:
    from fabricdesign.simulation import Simulation

LOAD_BALANCING_NAMES = {
    LoadBalancing.ECMP: "hashed ECMP",
    LoadBalancing.WEIGHTED: "weighted ECMP",
    LoadBalancing.FLOWLET: "adaptive by flowlet",
    LoadBalancing.SPRAY: "adaptive by packet",
    LoadBalancing.DESTINATION: "by destination",
}
_UNAFFECTED_BY_QUEUE_PAIRS = (LoadBalancing.SPRAY, LoadBalancing.DESTINATION)


def nine_figures(value: float) -> float:
    """Drop a sum's last bits, which may differ between machines, so that text rounds the same way on all of them."""
    rounded: float = json_data(value, rounded=True)
    return rounded


@dataclass(frozen=True, kw_only=True)
class Efficiency:
    """What the flows get, as shares of the ideal rate from 0 to 1."""

    mean: float
    """The mean over all flows, averaged over the trials."""
    median: float
    """The median flow's share, averaged over the trials."""
    slowest: float
    """The slowest flow's share, averaged over the trials."""
    least_mean: Annotated[float | None, Json.OPTIONAL] = None
    """The mean in the worst trial; `review --cables` leaves it out."""
    greatest_mean: Annotated[float | None, Json.OPTIONAL] = None
    """The mean in the best trial; `review --cables` leaves it out."""

    @classmethod
    def of(cls, simulation: Simulation) -> Efficiency:
        least_mean, greatest_mean = simulation.mean_range
        return cls(
            mean=nine_figures(simulation.mean),
            median=nine_figures(simulation.median),
            slowest=nine_figures(simulation.slowest),
            least_mean=nine_figures(least_mean),
            greatest_mean=nine_figures(greatest_mean),
        )


@dataclass(frozen=True, kw_only=True)
class Throughput:
    """What one traffic pattern gets from the fabric under one load-balancing mode."""

    traffic: str
    """The traffic pattern that was simulated."""
    load_balancing: LoadBalancing
    """How the switches spread flows over equal-cost paths."""
    queue_pairs: int
    """How many queue pairs each pair of GPUs uses."""
    trials: int
    """How many random trials the figures are averaged over."""
    efficiency: Annotated[Efficiency, Json.ROUNDED]
    """The flows' shares of the ideal rate."""

    @classmethod
    def of(cls, simulation: Simulation) -> Throughput:
        return cls(
            traffic=simulation.scenario.traffic,
            load_balancing=LoadBalancing(simulation.load_balancer.mode),
            queue_pairs=simulation.load_balancer.queue_pairs,
            trials=simulation.trials,
            efficiency=Efficiency.of(simulation),
        )


def load_balancing_text(throughput: Throughput) -> str:
    """Name the load-balancing mode, and the number of queue pairs where that makes a difference."""
    name = LOAD_BALANCING_NAMES[throughput.load_balancing]
    if throughput.load_balancing in _UNAFFECTED_BY_QUEUE_PAIRS:
        return name
    return f"{name}, {counted(throughput.queue_pairs, 'queue pair')}"


def efficiency_text(efficiency: Efficiency) -> str:
    return f"{efficiency.mean:.1%} of ideal; median flow {efficiency.median:.1%}, slowest {efficiency.slowest:.1%}"


def share_text(share: float) -> str:
    """Write a share in whole percent, so that a loss never reads as 100%."""
    if share < 1:
        share = min(share, 0.99)
    return f"{share:.0%}"


def permutation_text(throughput: Throughput) -> str:
    """Give a review's throughput as shares of line rate, which is the ideal in a permutation."""
    efficiency = throughput.efficiency
    mean = share_text(efficiency.mean)
    return f"{mean} of line rate, slowest flow {share_text(efficiency.slowest)}, in a simulated permutation"
