"""Rules on switches and links that are bought and do no work."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from fractions import Fraction

import numpy as np

from fabricdesign.analysis.hardware import switches_by_model
from fabricdesign.catalog import Switch
from fabricdesign.checks.rule import RuleContext, Subject, Violation, once, rule
from fabricdesign.compiler.what_if import with_edit
from fabricdesign.enums import NetworkName, PriceBasis
from fabricdesign.errors import Edit, Edits, any_of, key_text
from fabricdesign.model import CORE, LEAF, ROLES, SPINE, Design, Severity
from fabricdesign.units import counted
from fabricdesign.units.totals import total_text

# These are planning figures.
_LEAST_SHARE_OF_LEAF = 0.25
_LOWEST_RATIO = Fraction(1, 2)
_LEAVES_FOR_REDUNDANCY = 2

_HOPS_THROUGH = {SPINE: 4, CORE: 6}
_KEYS_THAT_ADD_A_TIER = ("tiers", "pod_gpus", "cores", "spines", "uplinks_per_leaf", "min_spines")
_KEYS_THAT_ADD_LEAVES = ("servers_per_leaf", "racks_per_leaf", "leaves", "pod_gpus")
_OR_GROWTH = "or state topology.grow_to if this is room to grow"


@rule("idle-hardware", Severity.WARNING, once)
def idle_hardware(context: RuleContext) -> Iterator[Violation]:
    """The intent forces switches or uplinks that stay idle.

    The intent forces a tier that no path crosses, leaves that are all over three quarters empty, or more than twice as
    much uplink as downlink. A fabric for one scale-up domain is a note. It is silent with `grow_to`, and in a change.
    """
    design = context.design
    if context.spec.grows or design.change or design.failed:
        return
    yield from _tiers_without_traffic(context)
    yield from _nearly_empty_leaves(context)
    yield from _excess_uplinks(context)
    yield from _one_scale_up_domain(context)


@rule("idle-twin", Severity.WARNING, once)
def idle_twin(context: RuleContext) -> Iterator[Violation]:
    """A box holds two separate switches. The design buys one box for each switch, and cables only its first, so it
    orders twice the boxes that would hold them. A single box is a note."""
    design = context.design
    prices = design.spec.prices
    for model, names in switches_by_model(design):
        if not model.has_twin:
            continue
        subject = Subject.of_devices(names)
        message = f"each {model.id} is bought whole, and its second switch of {model.cages} cages stays idle"
        fix = "use the idle switches for another fabric, such as storage; no link joins a box's two switches"
        extra_boxes = len(names) // 2
        if not extra_boxes:
            yield Violation(subject, message, fix, ("switch",), Severity.NOTE)
            continue
        is_estimate = prices.basis(model) != PriceBasis.PRICE_LIST
        cost = total_text(extra_boxes * prices.of(model), prices.currency, estimated=is_estimate)
        message += f": {len(names):,} boxes where {len(names) - extra_boxes:,} would do, for {cost} more"
        edits, other_switch = _fix_by_single_switches(design, model)
        if edits:
            fix = f"{other_switch}; or {fix}"
        fix = _fixes_as_built(design, "idle-twin").get(message, fix)
        yield Violation(subject, message, fix, ("switch",), edits=edits)


def _fix_by_single_switches(design: Design, twin: Switch) -> tuple[Edits, str]:
    """Name the cheapest switch with the same cages and no twin that the intent builds with, if there is one."""
    alike = [
        switch
        for switch in design.spec.catalog.switches.values()
        if (switch.protocol, switch.cage) == (twin.protocol, twin.cage) and not switch.has_twin
    ]
    for switch in sorted(alike, key=design.spec.prices.of):
        edit = Edit(("switch",), switch.id)
        other = with_edit(design, edit, [("nos",), ("topology", "uplink_speed")])
        if other and not any(model.has_twin for model, _ in switches_by_model(other)):
            switches = other.gpu_network.sizing.switches_text()
            return (edit,), f"{edit}, which gives {switches} and costs {_difference_text(design, other)} in all"
    return (), ""


@rule("frontend-spines", Severity.NOTE, once)
def frontend_spines(context: RuleContext) -> Iterator[Violation]:
    """A front end of two leaves would cost less without spines.

    A front end of two leaves got spines by default, though it builds without them, and for less.
    """
    design = context.design
    frontend = design.networks.get(NetworkName.FRONTEND)
    edit = Edit(("frontend", "spines"), "false")
    if not frontend or key_text(edit.key) not in design.spec.assumed:
        return
    for message, fix in _fixes_as_built(design, "frontend-spines").items():
        yield Violation(key_text(edit.key), message, fix, edit.key)
    if (frontend.sizing.full or frontend.sizing).switches_by_tier[0] > _LEAVES_FOR_REDUNDANCY:
        return
    other = with_edit(design, edit, [("frontend", name) for name in ("switch", "nos", "uplink_speed")])
    if other and other.bom.cost < design.bom.cost:
        message = f"the front end's two leaves can be linked to each other, for {_difference_text(design, other)}"
        fix = f"{edit}; or state frontend.spines: true to keep room for more leaves"
        yield Violation(key_text(edit.key), message, fix, edit.key, edits=(edit,))


def _fixes_as_built(design: Design, rule_name: str) -> Mapping[str, str]:
    """Give a rule's fixes, by message, from a bundle's own review. A bundle is never designed again to try them."""
    if not design.stored or design.spec.baseline or design.failed:
        return {}
    return design.stored.built_fixes.get(rule_name, {})


def _difference_text(design: Design, other: Design) -> str:
    """Say how much less, or more, the other design costs."""
    saved = design.bom.cost - other.bom.cost
    is_estimate = bool(design.bom.estimated or other.bom.estimated)
    amount = total_text(abs(saved), design.spec.prices.currency, estimated=is_estimate)
    return f"{amount} less" if saved >= 0 else f"{amount} more"


def _stated(context: RuleContext, names: tuple[str, ...]) -> list[str]:
    """Keep those keys of `topology` that the intent states."""
    design = context.design
    return [
        name
        for name in names
        if getattr(design.intent.topology, name) is not None and f"topology.{name}" not in design.spec.assumed
    ]


def _leave_out(names: list[str]) -> str:
    return "leave out " + " and ".join(f"topology.{name}" for name in names)


def _removals(names: list[str]) -> Edits:
    return tuple(Edit(("topology", name), None) for name in names)


def _tiers_without_traffic(context: RuleContext) -> Iterator[Violation]:
    stated = _stated(context, _KEYS_THAT_ADD_A_TIER)
    idle_tiers = [tier for tier, hops in _HOPS_THROUGH.items() if context.paths.most_hops < hops]
    is_idle = np.isin(context.fabric.tier, idle_tiers)
    if not stated or not is_idle.any():
        return
    lowest = int(context.fabric.tier[is_idle].min())
    below = "one leaf joins all the GPUs that can meet" if lowest == SPINE else "all leaves are in one pod"
    message = f"no path crosses a {ROLES[lowest]}, since {below}"
    fix = f"{_leave_out(stated)}; {_OR_GROWTH}"
    yield Violation(context.devices(is_idle), message, fix, ("topology", stated[0]), edits=_removals(stated))


def _nearly_empty_leaves(context: RuleContext) -> Iterator[Violation]:
    fabric = context.fabric
    is_leaf = fabric.tier == LEAF
    leaves = int(is_leaf.sum())
    if leaves <= _LEAVES_FOR_REDUNDANCY * context.spec.planes:
        return
    leaf = context.spec.leaf
    capacity_gbps = leaf.ports(leaf.down) * leaf.down.gbps
    used_gbps = np.bincount(fabric.end_device, np.tile(fabric.links.speed_gbps, 2), len(fabric.devices))
    share = used_gbps[is_leaf].max() / capacity_gbps
    if share >= _LEAST_SHARE_OF_LEAF:
        return
    stated = _stated(context, _KEYS_THAT_ADD_LEAVES)
    if context.spec.style == "rail-only":
        stated.append("style")
    if stated:
        message = f"the fullest of {counted(leaves, 'leaf', 'leaves')} ({leaf.switch.id}) uses {share:.0%} of its ports"
        fix = f"{_leave_out(stated)}, or use a smaller switch; {_OR_GROWTH}"
        yield Violation(context.devices(is_leaf), message, fix, ("topology", stated[0]), edits=_removals(stated))


def _excess_uplinks(context: RuleContext) -> Iterator[Violation]:
    for tier, ceiling in ((LEAF, context.spec.leaf.ceiling), (SPINE, context.spec.spine.ceiling)):
        if ceiling < _LOWEST_RATIO and (context.fabric.tier > tier).any():
            times = f"{float(1 / ceiling):.3g}"
            message = f"{float(ceiling):.3g}:1 buys each {ROLES[tier]} {times} times the uplink that it can fill"
            fix = f"use 1:1 for a non-blocking fabric, or {times}:1 if you meant less uplink than downlink"
            choices = any_of(("oversubscription", ROLES[tier]), "1:1", f"{times}:1")
            yield Violation("oversubscription", message, fix, ("oversubscription",), other_edits=choices)


def _one_scale_up_domain(context: RuleContext) -> Iterator[Violation]:
    gpus = context.design.gpus
    if gpus <= context.spec.host.server.scale_up_gpus and not context.spec.server_groups:
        message = f"all {gpus} GPUs are in one scale-up domain, so no job sends anything over this fabric"
        fix = "buy it with the next servers, and state topology.grow_to to lay it out for them"
        yield Violation("fabric", message, fix, ("gpus",), Severity.NOTE)
