"""How a NIC's DCQCN reacts to congestion notifications (CNPs), as data."""

from collections.abc import Mapping
from functools import cache

from pydantic import Field

from fabricdesign.catalog.catalog import read_shipped_data
from fabricdesign.catalog.parts.base import Text, Word
from fabricdesign.files import Section

DEFAULT_NIC_MODEL = "nvidia"


class NicModel(Section):
    """The parameters of DCQCN in a sending NIC. Each queue pair has its own rate, target rate and alpha."""

    id: Word
    description: Text = "Stated in the intent"
    sources: tuple[str, ...] = ()
    compared: bool = False
    """Whether it is among the models over which the review and the tuning give their ranges."""
    alpha_period_us: float = Field(ge=0.1, le=1e6)
    """This often, alpha moves toward 1 if a CNP came, and toward 0 if none did."""
    alpha_gain: float = Field(gt=0, lt=1)
    """The share of the way that it moves, which the papers call g."""
    decrease_period_us: float = Field(ge=0.1, le=1e6)
    """This often, if a CNP came, the rate loses alpha / 2 of itself."""
    increase_period_us: float = Field(ge=0.1, le=1e6)
    """This often, from the last cut, the rate goes half way to the target."""
    fast_recovery_steps: int = Field(ge=0, le=1000)
    """The target stays as it is for so many increases."""
    additive_increase_mbps: float = Field(ge=0, le=1e6)
    """The next increase adds this to the target."""
    hyper_increase_mbps: float = Field(ge=0, le=1e6)
    """Each later one adds this."""
    min_rate_mbps: float = Field(ge=1, le=1e5)
    clamps_target: bool = False
    """Whether every cut sets the target to the rate. If not, only the first cut after an increase does."""
    scales_window: bool = False
    """Whether bytes in flight are held to the largest bandwidth-delay product, times the rate over line rate."""


@cache
def builtin_nic_models() -> Mapping[str, NicModel]:
    """Load the NIC models that we ship, by id."""
    entries = read_shipped_data("nic_models")["nic_models"]
    return {entry["id"]: NicModel.model_validate(entry) for entry in entries}


def compared_nic_models(chosen: NicModel) -> tuple[NicModel, ...]:
    """List the models over which a range is given, with the chosen one first."""
    others = [model for model in builtin_nic_models().values() if model.compared and model.id != chosen.id]
    return (chosen, *others)
