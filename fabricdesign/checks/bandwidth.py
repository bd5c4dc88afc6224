"""Rules on what the fabric can carry, and between whom."""

from __future__ import annotations

from collections.abc import Iterator
from fractions import Fraction

import numpy as np

from fabricdesign.checks.rule import FabricContext, RuleContext, Violation, fabric_rule, not_management, rule
from fabricdesign.enums import NetworkName
from fabricdesign.model import CORE, LEAF, ROLES, SERVER, SPINE, Severity
from fabricdesign.model.columns import totals
from fabricdesign.units import counted, ratio_text

_RESTORE = "restore the missing links"


@rule("oversubscription", Severity.ERROR)
def oversubscription(context: RuleContext) -> Iterator[Violation]:
    """A leaf or spine takes in more traffic than the intent's ratio lets its uplinks carry."""
    fabric, links = context.fabric, context.fabric.links
    down_gbps, up_gbps = (totals(end, links.speed_gbps, len(fabric.devices)) for end in (links.b, links.a))
    for tier, ceiling in ((LEAF, context.spec.leaf.ratio), (SPINE, context.spec.spine.ratio)):
        if not (fabric.tier > tier).any():
            continue
        switches = np.flatnonzero(fabric.tier == tier)
        short = {i: gbps for i in switches.tolist() if (gbps := int(down_gbps[i]) / ceiling - int(up_gbps[i])) > 0}
        if short:
            worst = max(short, key=short.__getitem__)
            yield Violation(
                context.devices(np.array(list(short))),
                f"{fabric.names[worst]} has {down_gbps[worst]:,}G down and {up_gbps[worst]:,}G up, "
                f"past the {ROLES[tier]} ceiling of {ratio_text(ceiling)}",
                f"add {float(short[worst]):,.0f}G of uplinks there"
                + ", or allow a higher ratio" * bool(context.setting("oversubscription")),
                ("oversubscription",),
            )


@rule("bisection", Severity.ERROR)
def bisection(context: RuleContext) -> Iterator[Violation]:
    """Some half of the GPUs can't send to the other half at the rate that the intent's ratios promise. Where only
    the lower bound falls short, this is a warning."""
    spec, found = context.spec, context.bisection
    spine_ratio = spec.spine.ratio if (context.fabric.tier == CORE).any() else Fraction(1)
    promised_gbps = context.full_bisection_gbps / max(Fraction(1), spec.leaf.ratio, spec.leaf.ratio * spine_ratio)
    promise = f"the {float(promised_gbps):,.0f} Gb/s that the intent promises"
    subject = "fabric" if spec.network == NetworkName.GPU else spec.network
    if found.upper_gbps < promised_gbps:
        message = (
            f"one halving gets {found.upper_gbps:,} Gb/s over {counted(len(found.cut), 'link')}, short of {promise}"
        )
        yield Violation(subject, message, _RESTORE, ("oversubscription",))
    elif found.lower_gbps < promised_gbps:
        message = f"only {found.lower_gbps:,} Gb/s is proven, short of {promise}; no halving that bad was found"
        yield Violation(subject, message, _RESTORE, ("oversubscription",), Severity.WARNING)


@fabric_rule("reachability", Severity.ERROR)
def reachability(context: FabricContext) -> Iterator[Violation]:
    """A GPU has no link in some plane, or two leaves of one plane have no path that BGP would install."""
    fabric, paths = context.fabric, context.paths
    unlinked = ~np.isin(np.arange(len(fabric.endpoints.server)), fabric.links.endpoint)
    if unlinked.any():
        message = (
            f"{counted(int(unlinked.sum()), 'GPU port' if context.network_name == 'gpu' else 'port')} with no link"
        )
        yield Violation(context.devices(fabric.endpoints.server[unlinked]), message, _RESTORE)
    if paths.unreachable_example:
        message = f"no path up and then down, for {counted(paths.unreachable_pairs, 'pair')} of leaves"
        yield Violation(" and ".join(paths.unreachable_example), message, _RESTORE)


@fabric_rule("single-switch", Severity.WARNING, not_management)
def single_switch(context: FabricContext) -> Iterator[Violation]:
    """One switch carries all traffic of its plane, or all that leaves a leaf or a pod, so its failure stops every job
    that spans it."""
    fabric, links = context.fabric, context.fabric.links
    for tier, carried in ((SERVER, "of its network"), (LEAF, "out of the leaves under it"), (SPINE, "between pods")):
        upper = np.unique(links.b[fabric.link_tier == tier])
        layer = fabric.plane[upper] * len(fabric.devices) + (fabric.pod[upper] if tier == LEAF else 0)
        _, kind, sizes = np.unique(layer, return_inverse=True, return_counts=True)
        if len(alone := upper[sizes[kind] == 1]):
            fix = "set topology.min_spines: 2" if tier > SERVER else "accept it, or use smaller switches or more planes"
            fix = context.fix(
                fix if context.network_name == NetworkName.GPU else _RESTORE, "accept it, or add a second"
            )
            message = f"a single {ROLES[tier + 1]} carries all traffic {carried}"
            yield Violation(
                context.devices(alone), message, fix, ("topology", "min_spines") if tier > SERVER else ("gpus",)
            )
