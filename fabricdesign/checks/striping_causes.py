"""Why a design lacks links or is unevenly striped, and what its intent can do about that."""

from __future__ import annotations

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from fabricdesign.catalog import Switch
from fabricdesign.checks.context import RuleContext
from fabricdesign.configs import refusals
from fabricdesign.enums import LoadBalancing, NetworkName
from fabricdesign.errors import Edit, Key, key_text
from fabricdesign.model import CORE, SERVER, Ints
from fabricdesign.simulation import Experiment, FlowSimulator, Scenario

_GAIN_WORTH_OFFERING = 0.02
"""Weighted ECMP is offered if it adds this share of line rate."""


class DeadPorts(NamedTuple):
    """A switch's `unusable_ports`, which have cost it links."""

    key: Key

    def fix(self, rule_name: str) -> str:
        return (
            f"the switch has no spare cage: repair the ports and take them out of {key_text(self.key)}, "
            f"or accept the loss with a waiver for {rule_name}"
        )


def dead_ports_above(context: RuleContext, lower_switches: Ints | None = None) -> DeadPorts | None:
    """Find unusable ports that may have cost these switches, or any, an uplink. Those on the switches come first."""
    fabric = context.fabric
    suspects = [
        (fabric.index(name), exception)
        for name, exception in context.design.spec.devices.items()
        if exception.unusable_ports and name in fabric
    ]
    for index, exception in sorted(suspects, key=lambda suspect: fabric.tier[suspect[0]]):
        if fabric.tier[index] == SERVER or _has_spare_cage(context, index, len(exception.unusable_ports)):
            continue
        if lower_switches is None or index in lower_switches or _stands_above(context, index, lower_switches):
            return DeadPorts((*exception.key, "unusable_ports"))
    return None


def _has_spare_cage(context: RuleContext, switch: int, unusable_ports: int) -> bool:
    """Tell whether a cage is free even if each unusable port spoils another, so that no link can have been dropped."""
    fabric = context.fabric
    model = fabric.devices[switch].model
    assert isinstance(model, Switch)
    ports = [fabric.ports[port] for port in fabric.end_port[fabric.end_device == switch]]
    used_cages = {port.cage + offset for port in ports for offset in range(port.mode.cages_taken)}
    widest = max((port.mode.cages_taken for port in ports), default=1)
    usable_cages = min((model.cages_for(port.mode) for port in ports), default=model.cages)
    return len(used_cages) + unusable_ports * widest < usable_cages


def _stands_above(context: RuleContext, upper: int, lower_switches: Ints) -> bool:
    """Tell whether a switch is a spine of the pod, or a core of the plane, of one of these."""
    fabric = context.fabric
    is_below = (fabric.tier == fabric.tier[upper] - 1) & (fabric.plane == fabric.plane[upper])
    if fabric.tier[upper] != CORE:
        is_below &= fabric.pod == fabric.pod[upper]
    return bool(np.any(is_below[lower_switches]))


def uneven_striping_remedy(context: RuleContext, dead_ports: DeadPorts | None) -> tuple[Key, str]:
    """Give the key and the fix for a loss in a design whose intent asks for uneven striping."""
    fix = f"accept it, or set {context.setting('topology', 'striping')}: even, which takes more switches or moves"
    if dead_ports:
        repair = f"repair the ports in {key_text(dead_ports.key)} and take them out of that list"
        return dead_ports.key, f"{repair}; if a loss is left, {fix}"
    return ("topology", "striping"), fix


def weighted_ecmp_offer(context: RuleContext) -> Edit | None:
    """Offer weighted ECMP with its simulated gain, if there is one and every switch would still get its config."""
    design = context.design
    routing = context.network.routing
    if context.network_name != NetworkName.GPU or not routing or routing.load_balancing != LoadBalancing.ECMP:
        return None
    weighted_network = replace(context.network, routing=replace(routing, load_balancing=LoadBalancing.WEIGHTED))
    if refusals(design, weighted_network):
        return None
    all_to_all = Scenario(traffic="all-to-all", rail_local=None if design.spec.fabric.style == "rail-only" else False)
    experiment = Experiment(design, all_to_all, FlowSimulator.of(design, context.routes))
    if not experiment.uses_network:
        return None
    plain = experiment.even_slowest(LoadBalancing.ECMP)
    weighted = experiment.even_slowest(LoadBalancing.WEIGHTED)
    if weighted - plain < _GAIN_WORTH_OFFERING:
        return None
    gain = (
        f"which raises an all-to-all from {plain:.0%} to {weighted:.0%} "
        "of its ideal rate (simulated without hash collisions)"
    )
    return Edit(("routing", "load_balancing"), "weighted", gain)
