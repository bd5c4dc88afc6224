"""Carries what packets showed on one call, perhaps a shortened one, over to calls of the real size.

The ends of a range are not bounds. On one rail of designs/moe-8192.yaml, a hashed combine under the NIC model `nvidia`
takes 1.88 times the flow model's time at its real size. A run at 10% of that size gives a range of 1.12 to 2.22, and
one at 35% gives 1.19 to 1.54. From runs at 5%, the same call under PFC alone gets 1.00 for a real 1.00, and a sprayed
dispatch gets 1.01 to 1.04 for a real 1.01.

Every call starts at line rate, where a real NIC keeps its rate from the last one. Unlike jobs that share an exchange
all get the slowdown of the one run.
"""

from __future__ import annotations

from fabricdesign.records import dataclass
from fabricdesign.simulate.packets.budget import USUAL_DURATION_NS
from fabricdesign.transports.result import Range

_LONGEST_TRANSIENT_S = USUAL_DURATION_NS / 1e9
"""In the reference runs, DCQCN's flows have the flow model's rates by then."""


@dataclass(frozen=True, kw_only=True)
class Slowdown:
    """The time of some messages as packets, beside that in the flow model."""

    packets_s: float
    flow_model_s: float
    round_trip_s: float
    size_share: float
    """The share of the real messages that these were."""
    has_dcqcn: bool

    def call_s(self, flow_model_s: float) -> Range:
        """Time a call that takes so long in the flow model. It is never taken to be faster than that."""
        if self.size_share == 1:
            call_s = flow_model_s * max(1, self.packets_s / self.flow_model_s)
            return Range(call_s, call_s)
        # Every call waits one round trip for its last acknowledgment, however long it is.
        base_s = flow_model_s + self.round_trip_s
        excess_s = max(0, self.packets_s - self.flow_model_s - self.round_trip_s)
        scale = flow_model_s / self.flow_model_s
        if self.has_dcqcn:
            # At best its start is paid for once. At worst it goes on as it began, until the rates have settled.
            longest_scale = min(scale, max(1, _LONGEST_TRANSIENT_S / self.flow_model_s))
            return Range(base_s + excess_s * min(1, scale), base_s + excess_s * longest_scale)
        # Without it a slowdown lasts, but for up to a round trip in which the first queues form and the last drain.
        start_s = min(excess_s, self.round_trip_s)
        return Range(base_s + start_s * min(1, scale) + (excess_s - start_s) * scale, base_s + excess_s * scale)
