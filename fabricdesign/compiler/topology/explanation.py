"""Why each count is what it is."""

from __future__ import annotations

from dataclasses import dataclass, replace
from fractions import Fraction

from fabricdesign.compiler.topology.search import Search
from fabricdesign.compiler.topology.sizing import unfixed
from fabricdesign.model import ROLES, Sizing
from fabricdesign.units import ceil_div, counted, ratio_text, speed_text

_TIERS = ("one switch", "two tiers", "three tiers")


@dataclass(frozen=True)
class TierUse:
    """The fullest switch of a tier, and the tier's spare ports in all."""

    role: str
    model: str
    downlinks: int
    uplinks: int
    oversubscription: float | None
    free_cages: int
    free_ports_total: int
    """Over all switches of the tier, at the speed of their downlinks."""


@dataclass(frozen=True)
class Explanation:
    reasons: dict[str, str]
    """By the count that each explains."""
    tiers: tuple[TierUse, ...]
    max_gpus: int
    """With these switches and no further tier."""


def explain(built: Sizing) -> Explanation:
    sizing = built.full or built
    spec, shape, search = sizing.spec, sizing.shape, Search(sizing.spec)
    most_gpus = [search.most_servers(tiers) * spec.rails for tiers in (1, 2, 3)]
    max_gpus = max(most_gpus[: shape.tiers])
    reasons = {"tiers": _why_tiers(sizing, most_gpus, max_gpus), "leaves": _why_leaves(sizing)}
    if spec.manager_ports and not spec.leaf.switch.manager_port:
        reasons["tiers"] += " The fabric manager's ports come out of that."
    if shape.spines:
        reasons["spines"] = _why_spines(sizing, search.spine_ports)
    if shape.cores:
        reasons["cores"] = _why_cores(sizing, search.core_ports)
    if built.full:
        totals = sizing.totals()
        reasons = {key: f"{totals[key]:,} at {totals['gpus']:,} GPUs. {reason}" for key, reason in reasons.items()}
    return Explanation(reasons, tuple(_tier_use(built, level) for level in range(built.shape.tiers)), max_gpus)


def _tier_use(sizing: Sizing, level: int) -> TierUse:
    tier, (down, up), totals = sizing.spec.tiers[level], sizing.ports_used()[level], sizing.totals()
    up_cages = ceil_div(up, tier.up.ports)
    cages = ceil_div(down, tier.down.ports) * tier.down.cages_taken + up_cages * tier.up.cages_taken
    room = tier.free_downlinks(up)
    switches = totals[("leaves", "spines", "cores")[level]]
    downlinks = totals[("host_links", "leaf_spine_links", "spine_core_links")[level]]
    ratio = round(down * tier.down.gbps / (up * tier.up.gbps), 3) if up else None
    return TierUse(
        ROLES[level + 1], tier.switch.id, down, up, ratio, tier.switch.all_cages - cages, switches * room - downlinks
    )


def _in_each_island(sizing: Sizing) -> str:
    spec = sizing.spec
    if spec.total_planes == 1:
        return ""
    return f"In each of {spec.total_planes} {'rail networks' if spec.style == 'rail-only' else 'planes'}: "


def _why_tiers(sizing: Sizing, most_gpus: list[int], max_gpus: int) -> str:
    spec, tiers = sizing.spec, sizing.shape.tiers
    keys, chosen = [*spec.layout.keys.values()], unfixed(spec, spec.layout.keys)
    if spec.manager_ports and Search(spec).best(spec.servers) != sizing.shape:
        keys.append("infiniband.manager_ports")
    if keys:
        shape = Search(chosen).best(spec.servers)
        free = Sizing(chosen, shape).switches_text() if shape else sizing.switches_text()
        otherwise = f"; otherwise there would be {free}" * (free != sizing.switches_text())
        counts = " With other counts," * bool(spec.layout.leaves or spec.layout.spines or spec.layout.cores)
        name = _TIERS[tiers - 1] if counts else _TIERS[tiers - 1].capitalize()
        most = f"{name} of this kind hold{'s' * (tiers == 1)} up to {most_gpus[tiers - 1]:,} GPUs"
        return f"The intent fixes {', '.join(keys)}{otherwise}.{counts} {most}."
    one_switch_gpus = Search(replace(spec, needs_spines=False)).most_servers(1) * spec.rails
    fewer = ""
    if tiers > 1 and spec.servers * spec.rails <= one_switch_gpus:
        fewer = "topology.min_spines asks for spines. "
    if tiers == 3 or (tiers == 2 and not fewer):
        held = one_switch_gpus if tiers == 2 else most_gpus[1]
        fewer += f"{_TIERS[tiers - 2].capitalize()} would hold at most {held:,} GPUs. "
    # Where a unit takes all of a spine's ports, or the cores are small, a further tier holds no more.
    beyond = "more need larger switches or a higher ratio"
    if max(most_gpus) > max_gpus:
        beyond = "more need another tier" if most_gpus[tiers] > max_gpus else "more need three tiers"
    return f"{fewer}{_TIERS[tiers - 1].capitalize()} hold{'s' * (tiers == 1)} up to {max_gpus:,} GPUs; {beyond}."


def _why_leaves(sizing: Sizing) -> str:
    spec, shape = sizing.spec, sizing.shape
    (down, up), speed = sizing.ports_used()[0], speed_text(spec.leaf.down.gbps)
    if shape.tiers == 1:
        room = spec.leaf.ports(spec.leaf.down)
        return f"{_in_each_island(sizing)}{down} server links fit the {room} x {speed} of one switch."
    ratio = Fraction(down * spec.leaf.down.gbps, up * spec.leaf.up.gbps)
    ports = (
        f"A leaf has {down} x {speed} down and {up} x {speed_text(spec.leaf.up.gbps)} up, "
        f"{float(ratio):.3g}:1 against a ceiling of {ratio_text(spec.leaf.ratio)}."
    )
    servers = counted(shape.servers_per_rail_group, "server")
    if shape.leaves_per_rail_group == 1:
        layout = f"{counted(shape.leaves, 'leaf', 'leaves')}, each for {servers}"
    else:
        rails = "one leaf per rail" if sizing.rails_per_leaf == 1 else f"{sizing.rails_per_leaf} rails to a leaf"
        layout = f"{counted(shape.units, 'unit')} of {shape.leaves_per_rail_group} leaves ({rails}), each for {servers}"
    if spec.layout.server_step > 1:
        layout += f" ({counted(shape.servers_per_rail_group // spec.layout.server_step, 'whole rack')})"
    last = spec.servers - (shape.units - 1) * shape.servers_per_rail_group
    rest = f"; the last has {last}" if last < shape.servers_per_rail_group else ""
    return f"{_in_each_island(sizing)}{layout}{rest}. {ports}"


def _why_spines(sizing: Sizing, spine_ports: int) -> str:
    spec, shape = sizing.spec, sizing.shape
    down, up = sizing.ports_used()[1]
    stripe = f"{counted(shape.links_per_spine, 'link')} to each of {counted(shape.spines_per_pod, 'spine')}"
    if shape.cores:
        return (
            f"{_in_each_island(sizing)}{counted(shape.pods, 'pod')} of up to {shape.leaves_per_pod} leaves"
            f"{', each of one rail' * (shape.rail_pods > 1)}. A leaf has {stripe} "
            f"in its pod, and a spine has {counted(down, 'port')} down and {up} up, "
            f"within {ratio_text(spec.spine.ratio)}."
        )
    uplinks = shape.leaves * shape.leaf_uplinks
    by_ports = ceil_div(uplinks, spine_ports)
    why = ""
    if by_ports < shape.spines:
        cause = "the minimum is" if shape.spines == spec.min_spines else "equally many links to every spine need"
        cause = "the intent asks for" if spec.layout.spines else cause
        why = f", but {cause} {shape.spines}"
    return (
        f"{_in_each_island(sizing)}{uplinks:,} uplinks need {counted(by_ports, 'spine')} of {spine_ports} ports{why}. "
        f"A leaf has {stripe}."
    )


def _why_cores(sizing: Sizing, core_ports: int) -> str:
    shape = sizing.shape
    return (
        f"{_in_each_island(sizing)}{shape.spines * shape.spine_uplinks:,} spine uplinks go to "
        f"{counted(shape.core_groups, 'group')} of {counted(shape.cores_per_group, 'core')} with {core_ports} ports. "
        f"A group serves {counted(shape.spines_per_pod // shape.core_groups, 'spine')} of every pod, and a spine has "
        f"{counted(shape.links_per_core, 'link')} to each core of its group."
    )
