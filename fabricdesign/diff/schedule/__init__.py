"""Puts the work of a change in order, so that the fabric keeps carrying traffic.

`jobs.py` finds what is done together, and `separate_jobs.py` splits that by device where the floor needs it.
`search.py` gives each job a step, `timeline.py` derives when every new link goes in,
with the parts that `parts.py` hands out, and `traffic.py` proves the bisection of each step.
"""

from __future__ import annotations

import numpy as np

from fabricdesign.diff.cable_work import CableWork
from fabricdesign.diff.schedule.jobs import FIRST_STEP, UNTOUCHED, Jobs, jobs_of
from fabricdesign.diff.schedule.search import StepSearch
from fabricdesign.diff.schedule.separate_jobs import separate_jobs
from fabricdesign.diff.schedule.timeline import Timeline
from fabricdesign.diff.schedule.traffic import NetworkInTransition
from fabricdesign.enums import NetworkName
from fabricdesign.model import SERVER, Design, Ints
from fabricdesign.model.link_table import A_END
from fabricdesign.records import dataclass

__all__ = ["UNTOUCHED", "Schedule", "ScheduledStep", "schedule_work"]


@dataclass(frozen=True, kw_only=True)
class ScheduledStep:
    """What one step takes out of service."""

    drain: tuple[str, ...]
    """The switches that carry no traffic in it. Where there are none, only the touched ports are shut."""
    bisection_lower_gbps: int
    """The GPU fabric's proven bisection while it lasts, over the GPUs that are in service before and after."""
    networks_below_floor: tuple[NetworkName, ...]
    hosts_cut_off: tuple[str, ...]
    """The hosts that stay, and lose a link in it."""


@dataclass(frozen=True, eq=False, kw_only=True)
class Schedule:
    """When each link and device is worked on. Steps count from 1, and in each the unplugging comes first."""

    work: CableWork
    """The cable work, with no recovered part needed before it is freed."""
    unplug_step: Ints
    """The step of each old link, or `UNTOUCHED`."""
    plug_step: Ints
    """The step of each new link, or `UNTOUCHED`."""
    take_out_step: dict[str, int]
    """The step of each device that goes, or goes down to be moved, replaced, reinstalled or renumbered."""
    put_in_step: dict[str, int]
    """The step of each device that comes, or comes back."""
    steps: tuple[ScheduledStep, ...]
    intact_gbps: int
    """The GPU fabric's proven bisection before any work, over the GPUs that stay."""
    required_gbps: int


def schedule_work(old: Design, new: Design, work: CableWork, min_share: float) -> Schedule:
    """Order the work in few steps, each of which leaves every network `min_share` of its bisection if it can."""
    jobs = jobs_of(old, new, work)
    networks = [NetworkInTransition(network, new.networks.get(name), work) for name, network in old.networks.items()]
    together = _schedule(jobs, networks, min_share)
    if any(step.networks_below_floor for step in together.steps) and (separate := separate_jobs(jobs)):
        return min(together, _schedule(separate, networks, min_share), key=_harm)
    return together


def _harm(schedule: Schedule) -> tuple[int, int]:
    """Give how far the GPU fabric falls below its floor, and then how many networks do."""
    shortfall_gbps = max(schedule.required_gbps - step.bisection_lower_gbps for step in schedule.steps)
    return max(shortfall_gbps, 0), len({name for step in schedule.steps for name in step.networks_below_floor})


def _schedule(jobs: Jobs, networks: list[NetworkInTransition], min_share: float) -> Schedule:
    timeline = Timeline(jobs)
    search = StepSearch(jobs, timeline, networks, min_share)
    search.run()
    unplug_step = jobs.unplug_steps(search.step_by_job)
    plug_step = timeline.plug_steps(unplug_step)
    take_out_step = jobs.take_out_steps(unplug_step)
    put_in_step = jobs.put_in_steps(take_out_step)

    # The first step is left out where there is nothing to install.
    all_steps = np.concatenate([[UNTOUCHED], unplug_step, plug_step, [*take_out_step.values(), *put_in_step.values()]])
    used_steps = np.unique(all_steps).astype(np.int64)
    number_of = {step: number for number, step in enumerate(used_steps.tolist())}
    steps = [
        _scheduled_step(step, jobs, search, networks, unplug_step=unplug_step, plug_step=plug_step)
        for step in used_steps[FIRST_STEP:].tolist()
    ]
    gpu_network = networks[0]
    return Schedule(
        work=timeline.work_in_time(unplug_step),
        unplug_step=np.searchsorted(used_steps, unplug_step),
        plug_step=np.searchsorted(used_steps, plug_step),
        take_out_step={name: number_of[step] for name, step in take_out_step.items()},
        put_in_step={name: number_of[step] for name, step in put_in_step.items()},
        steps=tuple(steps),
        intact_gbps=gpu_network.intact_gbps,
        required_gbps=search.required_gbps(gpu_network),
    )


def _scheduled_step(
    step: int,
    jobs: Jobs,
    search: StepSearch,
    networks: list[NetworkInTransition],
    *,
    unplug_step: Ints,
    plug_step: Ints,
) -> ScheduledStep:
    drained = search.drained_by_step.get(step, set())
    lower_gbps = [network.lower_gbps(step, unplug_step, plug_step, drained) for network in networks]
    table = jobs.work.old.table
    lower_ends = (table.devices[index] for index in np.unique(table.device[unplug_step == step, A_END]))
    return ScheduledStep(
        drain=tuple(device.name for device in table.devices if device.name in drained),
        bisection_lower_gbps=lower_gbps[0],
        networks_below_floor=tuple(
            network.name
            for network, gbps in zip(networks, lower_gbps, strict=True)
            if gbps < search.required_gbps(network)
        ),
        hosts_cut_off=tuple(
            device.name for device in lower_ends if device.tier == SERVER and device.name in jobs.new.floor.places
        ),
    )
