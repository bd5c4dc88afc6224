"""Rules on what the fabric can carry, and between whom."""

from __future__ import annotations

from collections.abc import Iterator
from fractions import Fraction

import numpy as np

from fabricdesign.checks.rule import FabricContext, RuleContext, Subject, Violation, fabric_rule, not_management, rule
from fabricdesign.checks.striping_causes import dead_ports_above, uneven_striping_remedy
from fabricdesign.checks.subject import FabricLinks
from fabricdesign.enums import NetworkName, Striping
from fabricdesign.errors import Edit, Edits, Key, edits_text
from fabricdesign.model import CORE, LEAF, ROLES, SPINE, Fabric, Ints, Severity
from fabricdesign.model.columns import distinct_values, repeated, totals
from fabricdesign.units import counted, ratio_text

_RESTORE = "restore the missing links"
_TRAFFIC_CARRIED = {LEAF: "of its network", SPINE: "out of the leaves under it", CORE: "between pods"}


@rule("oversubscription", Severity.ERROR)
def oversubscription(context: RuleContext) -> Iterator[Violation]:
    """A switch's uplinks are too thin for the intent's ratio.

    A leaf or spine takes in more traffic than the intent's oversubscription lets its uplinks carry.
    """
    fabric = context.fabric
    downlink_gbps = totals(fabric.links.b, fabric.links.speed_gbps, len(fabric.devices))
    uplink_gbps = totals(fabric.links.a, fabric.links.speed_gbps, len(fabric.devices))
    for tier, ceiling in ((LEAF, context.spec.leaf.ceiling), (SPINE, context.spec.spine.ceiling)):
        if not (fabric.tier > tier).any():
            continue  # The top tier has no uplinks.
        missing_gbps = {}
        for switch in np.flatnonzero(fabric.tier == tier).tolist():
            needed_gbps = int(downlink_gbps[switch]) / ceiling
            if needed_gbps > int(uplink_gbps[switch]):
                missing_gbps[switch] = needed_gbps - int(uplink_gbps[switch])
        if not missing_gbps:
            continue
        worst = max(missing_gbps, key=missing_gbps.__getitem__)
        message = (
            f"{fabric.names[worst]} has {downlink_gbps[worst]:,}G down and {uplink_gbps[worst]:,}G up, "
            f"past the {ROLES[tier]} ceiling of {ratio_text(ceiling)}"
        )
        fix = f"add {float(missing_gbps[worst]):,.0f}G of uplinks there"
        if context.setting("oversubscription"):
            fix += ", or allow more oversubscription"
        key: Key = ("oversubscription",)
        switches = np.array(list(missing_gbps))
        if dead_ports := dead_ports_above(context, switches):
            fix = dead_ports.fix("oversubscription")
            key = dead_ports.key
        yield Violation(context.devices(switches), message, fix, key)


@rule("bisection", Severity.ERROR)
def bisection(context: RuleContext) -> Iterator[Violation]:
    """Bisection is below what the intent's ratios promise.

    Some half of the GPUs can't send to the other half at the rate that the intent's ratios promise. Where only the
    lower bound falls short, or under `topology.striping: uneven`, this is a warning.
    """
    bounds = context.bisection
    promised_gbps = context.full_bisection_gbps / _worst_promised_ratio(context)
    promise = f"the {float(promised_gbps):,.0f} Gb/s that the intent promises"
    name = "fabric" if context.network_name == NetworkName.GPU else context.network_name
    if bounds.lower_gbps >= promised_gbps:
        return
    is_uneven = context.spec.striping == Striping.UNEVEN
    key: Key = ("oversubscription",)
    fix = _RESTORE
    dead_ports = dead_ports_above(context)
    edits: Edits = ()
    if is_uneven:
        key, fix = uneven_striping_remedy(context, dead_ports)
        if not dead_ports:
            edits = (Edit(context.key(*key), "even"),)
    elif dead_ports:
        key = dead_ports.key
        fix = dead_ports.fix("bisection")
    if bounds.upper_gbps < promised_gbps:
        cut = FabricLinks(context.fabric, bounds.cut)
        message = f"one bisection gets {bounds.upper_gbps:,} Gb/s over {counted(len(cut), 'link')}, short of {promise}"
        if is_uneven and not bounds.exact:
            message += f"; {bounds.lower_gbps:,} Gb/s is proven"
        yield Violation(
            Subject(name, links=cut), message, fix, key, Severity.WARNING if is_uneven else None, edits=edits
        )
    else:
        message = f"only {bounds.lower_gbps:,} Gb/s is proven, short of {promise}; no cut that small was found"
        yield Violation(name, message, fix, key, severity=Severity.WARNING, edits=edits)


def _worst_promised_ratio(context: RuleContext) -> Fraction:
    """Return the oversubscription that the intent allows at the tightest tier: server links, leaves or spines."""
    spec = context.spec
    ratios = [Fraction(1), spec.leaf.ceiling]
    if (context.fabric.tier == CORE).any():
        ratios.append(spec.leaf.ceiling * spec.spine.ceiling)
    return max(ratios)


@fabric_rule("reachability", Severity.ERROR)
def reachability(context: FabricContext) -> Iterator[Violation]:
    """A GPU lacks a link, or two leaves lack a path.

    A GPU has no link in some plane, or two leaves of one plane have no path that BGP would install.
    """
    fabric = context.fabric
    unlinked = ~np.isin(np.arange(len(fabric.endpoints.server)), fabric.links.endpoint)
    if unlinked.any():
        noun = "GPU port" if context.network_name == NetworkName.GPU else "port"
        message = f"{counted(int(unlinked.sum()), noun)} with no link"
        yield Violation(context.devices(fabric.endpoints.server[unlinked]), message, _RESTORE)

    paths = context.paths
    if paths.unreachable_example:
        leaves = tuple(dict.fromkeys([*paths.unreachable_example, *paths.unreachable_leaves]))
        subject = Subject(" and ".join(paths.unreachable_example), devices=leaves)
        message = f"no path up and then down, for {counted(paths.unreachable_pairs, 'pair')} of leaves"
        yield Violation(subject, message, _RESTORE)


@fabric_rule("single-switch", Severity.WARNING, not_management)
def single_switch(context: FabricContext) -> Iterator[Violation]:
    """A plane, pod or leaf depends on one switch.

    One switch carries all traffic of its plane, or all that leaves a leaf or a pod, so its failure stops every job that
    spans it.
    """
    for tier, traffic in _TRAFFIC_CARRIED.items():
        switches = _switches_without_peer(context.fabric, tier)
        if not len(switches):
            continue
        key: Key
        if tier == LEAF:
            edits = _second_leaf_edits(context)
            intent_fix = "accept it, and keep a spare"
            if edits:
                intent_fix += f"; or {edits_text(edits)}, which takes spines too"
            key = ("gpus",)
        else:
            key = ("topology", "min_spines")
            edits = (*_without_stated_count(context, tier), Edit(key, "2"))
            intent_fix = edits_text(edits)
        if context.network_name != NetworkName.GPU:
            edits = ()
            intent_fix = _RESTORE
        fix = context.fix(in_intent=intent_fix, in_cabling="accept it, or add a second")
        message = f"a single {ROLES[tier]} carries all traffic {traffic}"
        yield Violation(context.devices(switches), message, fix, key, edits=edits)


def _without_stated_count(context: FabricContext, tier: int) -> Edits:
    """Leave out the intent's count of spines or cores, if it has one, since that would contradict `min_spines`."""
    name = f"{ROLES[tier]}s"
    if isinstance(context, RuleContext) and getattr(context.design.intent.topology, name) is not None:
        return (Edit(("topology", name), None),)
    return ()


def _second_leaf_edits(context: FabricContext) -> Edits:
    # Under `grow_to` a count of leaves is for the full size, and one server's links may have to share a leaf.
    if not isinstance(context, RuleContext) or context.spec.grows or len(context.fabric.gpu_servers) == 1:
        return ()
    return (Edit(("topology", "leaves"), str(2 * len(context.fabric.leaves))),)


def _switches_without_peer(fabric: Fabric, tier: int) -> Ints:
    """Find the switches that are the only ones of their tier with downlinks in their plane, or for spines their pod."""
    switches = distinct_values(fabric.links.b[(fabric.link_tier == tier - 1) & ~fabric.is_peer_link])
    layer = [fabric.plane[switches]]
    if tier == SPINE:
        layer.append(fabric.pod[switches])
    return switches[~repeated(*layer)]
