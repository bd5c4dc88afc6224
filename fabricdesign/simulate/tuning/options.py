"""Says what `tune` is to try."""

from __future__ import annotations

from fabricdesign.intent.schema.fabric import Ecn
from fabricdesign.records import dataclass

USUAL_QUEUE_PAIRS = (1, 4, 8, 16)
USUAL_TRIALS = 5


@dataclass(frozen=True, kw_only=True)
class TuneOptions:
    """The options of `tune`. The design's own setting is always tried, and an empty list stands for the usual one."""

    thresholds: tuple[tuple[str, Ecn | None], ...] = ()
    """Each has a name. None is PFC alone."""
    queue_pairs: tuple[int, ...] = ()
    nic_models: tuple[str, ...] = ()
    is_traffic_stated: bool = True
    """If not, `tune` chooses the traffic, and the scenario only places it."""
    pick: int | None = None
    """The row whose intent lines are wanted."""
