"""Says how to run packets, and takes whatever the user left out from the design."""

from __future__ import annotations

import math
from typing import Literal

from fabricdesign.analysis.hardware import nics_in
from fabricdesign.catalog.nic_models import NicModel, builtin_nic_models
from fabricdesign.enums import LoadBalancing
from fabricdesign.errors import InputError
from fabricdesign.model import Design
from fabricdesign.model.congestion import stated_nic_model
from fabricdesign.records import dataclass

PFC_ALONE = "none"
WindowSource = Literal["option", "intent", "traffic"]


@dataclass(frozen=True, kw_only=True)
class PacketOptions:
    """The options of `simulate --packets`. One that is None is taken from the design or the traffic."""

    duration_ns: int | None = None
    size_bytes: int | None = None
    """A collective's size as nccl-tests counts it; for other traffic, what each pair sends."""
    window: int | str | None = None
    """The most bytes that a queue pair keeps in flight, or `none`."""
    nic_model: str | None = None
    """The id of a NIC model, or `none` for PFC alone."""
    reorders: bool | None = None
    exchange: str | None = None
    """Which of a workload's exchanges to run."""
    packet_hops: int | None = None
    """What a workload's call is cut down to."""
    time_limit_s: float = 300
    """A run that is estimated to take longer is refused."""


@dataclass(frozen=True, kw_only=True)
class NicBehavior:
    """How the NICs send and receive in one run."""

    model: NicModel | None
    """None is PFC alone, or on InfiniBand credits alone."""
    window_bytes: float
    """The most that a queue pair keeps in flight, which is infinite for no limit."""
    window_source: WindowSource
    reorders: bool


def nic_behavior(design: Design, options: PacketOptions, mode: LoadBalancing, usual_window_bytes: float) -> NicBehavior:
    """Settle how the NICs behave. The usual window is that of the software that makes the traffic."""
    window = options.window or design.intent.lossless.window or usual_window_bytes
    reorders = options.reorders
    if reorders is None:
        # NICs that can take packets in any order are set to only where switches spray.
        can_reorder = _is_infiniband(design) or all(nic.reorders for nic, _ in nics_in(design.fabric))
        reorders = mode == LoadBalancing.SPRAY and can_reorder
    return NicBehavior(
        model=_nic_model(design, options.nic_model),
        window_bytes=math.inf if isinstance(window, str) else window,
        window_source=_window_source(design, options),
        reorders=reorders,
    )


def _window_source(design: Design, options: PacketOptions) -> WindowSource:
    if options.window:
        return "option"
    return "intent" if design.intent.lossless.window else "traffic"


def _is_infiniband(design: Design) -> bool:
    return design.fabric.protocol == "infiniband"


def _nic_model(design: Design, asked: str | None) -> NicModel | None:
    lossless = design.intent.lossless
    if asked == PFC_ALONE:
        return None
    if _is_infiniband(design):
        if asked:
            raise InputError.at(("--nic-model",), "is a model of DCQCN, which InfiniBand does not run", "leave it out")
        return None
    if lossless.congestion_control == PFC_ALONE:
        if asked:
            message = "has no effect, since no switch marks under `lossless.congestion_control: none`"
            raise InputError.at(("--nic-model",), message, "leave it out, or set that key to dcqcn")
        return None
    return builtin_nic_models()[asked] if asked else stated_nic_model(lossless)
