"""Makes the switches of a plan: the standing ones as they are, and new ones at the next free positions."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from fabricdesign.compiler.rewiring.hardware import Faceplate
from fabricdesign.compiler.rewiring.planning import Plan
from fabricdesign.compiler.rewiring.standing_network import NOWHERE, StandingNetwork
from fabricdesign.model import CORE, LEAF, ROLES, Device


class PlannedSwitch(NamedTuple):
    """A switch of the changed network."""

    device: Device
    faceplate: Faceplate
    number: int
    """Its number in its tier of its plane, as the plan knows it."""


def planned_switches(standing: StandingNetwork, plan: Plan, tier: int) -> list[PlannedSwitch]:
    """List a tier's switches in order of position, each with a faceplate of its own to plug links into."""
    switches = [switch for plane in range(len(plan.planes)) for switch in _in_plane(standing, plan, tier, plane)]
    switches.sort(key=lambda switch: switch.device.position)
    names = iter(_new_names(standing, tier, [switch.device for switch in switches]))
    return [
        switch if switch.device.name else switch._replace(device=replace(switch.device, name=next(names)))
        for switch in switches
    ]


def _in_plane(standing: StandingNetwork, plan: Plan, tier: int, plane: int) -> Iterator[PlannedSwitch]:
    """Yield one plane's switches of a tier. The new ones have no names yet."""
    plane_plan = plan.planes[plane]
    planes = len(plan.planes)
    if tier == CORE:
        pods = [NOWHERE] * plane_plan.cores
    else:
        pods = (plane_plan.pod_of_leaf if tier == LEAF else plane_plan.pod_of_spine).tolist()
    indexes = standing.planes[plane].switches[tier].tolist()
    position = plane - planes
    for number, pod in enumerate(pods):
        if number < len(indexes):
            device = standing.fabric.devices[indexes[number]]
            position = device.position
            yield PlannedSwitch(replace(device, pod=pod), standing.faceplates[indexes[number]].copy(), number)
            continue
        hardware = standing.kinds.of_tier(tier)
        if tier == LEAF:
            hardware = plan.rail_groups[number // standing.leaves_per_rail_group].hardware
        position += planes
        device = Device(
            name="",
            tier=tier,
            model=hardware.tier.switch,
            position=position,
            nos=hardware.tier.nos,
            plane=plane,
            pod=pod,
        )
        yield PlannedSwitch(device, Faceplate.empty(hardware), number)


def _new_names(standing: StandingNetwork, tier: int, devices: Sequence[Device]) -> list[str]:
    """Name the new switches as a fresh design would. Where a standing device has that name, take the next."""
    rows = list(devices)
    row_by_new_switch = [row for row, device in enumerate(devices) if not device.name]
    while row_by_new_switch:
        names = _names_of(standing, tier, rows)
        taken = [switch for switch, row in enumerate(row_by_new_switch) if names[row] in standing.fabric]
        if not taken:
            return [names[row] for row in row_by_new_switch]
        for switch in taken:
            rows.append(rows[row_by_new_switch[switch]])
            row_by_new_switch[switch] = len(rows) - 1
    return []


def _names_of(standing: StandingNetwork, tier: int, devices: Sequence[Device]) -> list[str]:
    network = standing.network
    units = []
    rails = []
    for device in devices:
        rail_group, leaf_in_group = divmod(device.position // network.total_planes, standing.leaves_per_rail_group)
        units.append(rail_group + 1)
        rails.append(device.plane // network.planes + leaf_in_group * standing.rails_per_leaf)
    return network.names[ROLES[tier]].make(
        len(devices),
        plane=[device.plane % network.planes + 1 for device in devices],
        pod=[max(0, device.pod) + 1 for device in devices],
        unit=units,
        rail=rails,
    )
