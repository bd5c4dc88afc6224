"""The keys that say how the NICs' DCQCN reacts."""

from typing import Annotated

from pydantic import Discriminator, Tag

from fabricdesign.intent.schema.hardware import Keys, value_or_keys
from fabricdesign.intent.values import Flag, Gain, choice, quantity, whole_number

NIC_MODELS = ("nvidia", "nvidiamin1", "nvidiaclamp", "hpcc400", "hpcc400win", "paper")
"""The ids in the catalog's nic_models.yaml, with the default first."""

_Period = Annotated[float, quantity("us", 0.1, 1_000_000)]
_RateStep = Annotated[float, quantity("Mbps", 0, 1_000_000)]


class NicParameters(Keys):
    alpha_period_us: _Period | None = None
    """How often alpha is updated: NVIDIA's `dce_tcp_rtt`. Default: 1."""
    alpha_gain: Gain | None = None
    """The papers' g, as `1/256`: 1 - `dce_tcp_g` / 1024. Default: 5/1024."""
    decrease_period_us: _Period | None = None
    """The least time between two cuts of the rate: `rate_reduce_monitor_period`. Default: 4."""
    increase_period_us: _Period | None = None
    """The time between two increases: `rpg_time_reset`. Default: 300."""
    fast_recovery_steps: Annotated[int, whole_number(0, 1000)] | None = None
    """Increases before the target rate grows: `rpg_threshold`. Default: 1."""
    additive_increase_mbps: _RateStep | None = None
    """What the next increase adds to the target: `rpg_ai_rate`. Default: 5."""
    hyper_increase_mbps: _RateStep | None = None
    """What each later one adds: `rpg_hai_rate`. Default: 50."""
    min_rate_mbps: Annotated[float, quantity("Mbps", 1, 100_000)] | None = None
    """A queue pair's least rate: `rpg_min_rate`. Default: 100."""
    clamps_target: Flag | None = None
    """Whether every cut also lowers the target: `clamp_tgt_rate`. Default: `false`."""
    scales_window: Flag | None = None
    """Whether the bytes in flight shrink with the rate. Default: `false`."""


NicModelChoice = Annotated[
    Annotated[str, choice(*NIC_MODELS), Tag("~value")] | Annotated[NicParameters, Tag("~keys")],
    Discriminator(value_or_keys),
]
