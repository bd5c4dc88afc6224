"""Latency as a result and in words, for `review` and `paths` alike."""

from __future__ import annotations

from fabricdesign.analysis.latency import Latency
from fabricdesign.records import dataclass
from fabricdesign.report.throughput import nine_figures


@dataclass(frozen=True, kw_only=True)
class LatencyResult:
    """An estimate of how long a small packet takes one way, over an idle fabric."""

    hosts_ns: float
    """The time spent in the NICs."""
    switches_ns: float
    """The time spent in switches."""
    fec_ns: float
    """The time spent on forward error correction."""
    cables_ns: float
    """The time spent in cables."""
    total_ns: float
    """The sum of the four."""

    @classmethod
    def of(cls, latency: Latency) -> LatencyResult:
        return cls(
            hosts_ns=nine_figures(latency.hosts_ns),
            switches_ns=nine_figures(latency.switches_ns),
            fec_ns=nine_figures(latency.fec_ns),
            cables_ns=nine_figures(latency.cables_ns),
            total_ns=nine_figures(latency.total_ns),
        )


def latency_text(latency: LatencyResult) -> str:
    """Give the total in microseconds, and each part that adds to it."""
    parts_ns = {
        "NICs": latency.hosts_ns,
        "switches": latency.switches_ns,
        "FEC": latency.fec_ns,
        "cable": latency.cables_ns,
    }
    parts = ", ".join(f"{label} {time_ns / 1000:.2f}" for label, time_ns in parts_ns.items() if time_ns)
    return f"{latency.total_ns / 1000:.2f} us one way ({parts}; an estimate)"
