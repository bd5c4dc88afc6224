"""The steps of the work order, as `diff --format json` gives them."""

from __future__ import annotations

from fabricdesign.diff.work_row import CableWorkRow
from fabricdesign.enums import NetworkName
from fabricdesign.records import dataclass


@dataclass(frozen=True, kw_only=True)
class BisectionFloor:
    """The bisection that the steps are to keep in the GPU fabric, over the GPUs that stay."""

    min_share: float
    """The share of `intact_gbps` that `--min-bisection` asks for, from 0 to 1."""
    intact_gbps: int
    """The bisection with nothing drained."""
    required_gbps: int
    """The least that a step is to keep."""


@dataclass(frozen=True, kw_only=True)
class SwitchOutage:
    """A switch that carries traffic, and can't take a step's config without losing some."""

    step: int
    """The step's number."""
    switch: str
    """The switch's name."""
    reason: str
    """What stops, and why."""


@dataclass(frozen=True, kw_only=True)
class StepDevice:
    """A device that a step takes out or puts in."""

    name: str
    """The device's name."""
    model: str
    """Its model's id in the catalog."""
    rack: str
    """The rack that it leaves or enters."""
    unit: int
    """Its lowest rack unit there."""


@dataclass(frozen=True, kw_only=True)
class WorkStep:
    """One step: drain, unplug the old side of every row, change devices, plug in the new sides, verify and undrain."""

    number: int
    """Its place in the order, from 1."""
    drain: tuple[str, ...]
    """The switches to take out of routing. It is empty where only the ports of the step's links are shut."""
    links: int
    """How many links it touches."""
    bisection_lower_gbps: int
    """The GPU fabric's proven bisection while the step lasts, over the GPUs that stay."""
    networks_below_floor: tuple[NetworkName, ...]
    """The networks that keep less than `--min-bisection` while it lasts."""
    hosts_cut_off: tuple[str, ...]
    """The hosts that stay, and lose at least one link while it lasts."""
    taken_out: tuple[StepDevice, ...]
    """The devices that go, move, are replaced or lose their OS, with their old places."""
    put_in: tuple[StepDevice, ...]
    """The devices that come, have moved, replace another or get another OS, with their new places."""
    correct_links: dict[NetworkName, int]
    """For each network of the new design, the links that `audit` against it counts as correct after the step."""
    rows: tuple[CableWorkRow, ...]
    """Its links. One that is unplugged in one step and plugged in later is a `remove` there and an `add` here."""
