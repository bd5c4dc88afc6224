"""The rule on what one rack holds. It reads the floor and the links, and shares no logic with the placer."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

import numpy as np

from fabricdesign.analysis.failures import parts_of, servers_affected_by
from fabricdesign.checks.rack_order import holes_in_rows, scattered_rail_groups
from fabricdesign.checks.repairs import pins_to_new_rack, repair_fix, resilient_edits
from fabricdesign.checks.rule import RuleContext, Subject, Violation, names_text, rule
from fabricdesign.enums import NetworkName, Placement
from fabricdesign.errors import Edit, Key, key_text
from fabricdesign.intent import Spec
from fabricdesign.model import CORE, LEAF, ROLES, SERVER, SPINE, Design, Ints, Severity
from fabricdesign.model.columns import distinct_rows, distinct_values, greatest, least, repeated
from fabricdesign.units import ceil_div, counted

_CLUSTER_PARTS = 8
"""However small the leaves are, one rack may take an eighth of the servers."""
_NETWORK_PREFIXES = {NetworkName.GPU: "", NetworkName.FRONTEND: "front-end ", NetworkName.MANAGEMENT: "management "}
_PLACEMENT_KEY = ("site", "placement")


@rule("rack-resilience", Severity.WARNING)
def rack_resilience(context: RuleContext) -> Iterator[Violation]:
    """The loss of one rack takes too much with it.

    The loss of one rack affects more servers than that of a leaf does, and more than an eighth of them, both at the
    size of `grow_to`; a rack holds more than half of the spines or cores of a plane or pod, rounded up; or two planes,
    the leaves of a dual-homed host, or two border routers share a rack. It also finds a rail group's leaves apart or
    out of rail order, and holes in a row, unless listed racks, pins or retired servers explain that. These last two are
    warnings under `site.placement: cheapest`, and otherwise notes.
    """
    rack = context.design.floor.rack_indexes(context.fabric)
    if context.network_name != NetworkName.MANAGEMENT:
        yield from _too_many_servers(context, rack)
    for tier in (SPINE, CORE):
        yield from _most_of_a_tier(context, rack, tier)
    if context.network_name == NetworkName.FRONTEND:
        yield from _leaf_pairs_together(context, rack)
        yield from _border_routers_together(context, rack)
    if context.network_name == NetworkName.GPU:
        yield from _planes_together(context, rack)
        yield from _disorder(context)


def _too_many_servers(context: RuleContext, rack: Ints) -> Iterator[Violation]:
    fabric = context.fabric
    floor = context.design.floor
    racks_with_links = distinct_values(rack[fabric.end_device])
    affected = np.zeros(len(floor.racks), np.int64)
    affected[racks_with_links] = servers_affected_by(fabric, parts_of(fabric, floor, "rack"))
    housed = np.bincount(rack[fabric.is_gpu_server], minlength=len(floor.racks))
    leaf_servers = _servers_of_largest_leaf(context)
    limit = max(leaf_servers, context.design.spec.fabric.servers // _CLUSTER_PARTS)
    is_factory_rack = np.array([each.kind == "factory" for each in floor.racks])
    over = np.flatnonzero(affected > np.maximum(limit, housed * is_factory_rack))
    if not len(over):
        return
    worst = int(over[np.argmax(affected[over])])
    reason = "as for one leaf" if limit == leaf_servers else "an eighth of the cluster"
    message = (
        f"losing {floor.racks[worst].name} takes a {_NETWORK_PREFIXES[context.network_name]}link from "
        f"{affected[worst]:,} of {counted(int(housed.sum()), 'server')}; the limit is {limit:,}, {reason}"
    )
    if housed[worst] <= limit or is_factory_rack[worst]:
        yield _violation(context, over, message, np.flatnonzero((rack == worst) & (fabric.tier == LEAF)))
    elif context.design.stored or housed[worst] > context.design.spec.site.servers_per_rack:
        yield _violation(context, over, message, np.flatnonzero((rack == worst) & fabric.is_gpu_server))
    else:
        edit = Edit(("site", "servers_per_rack"), str(limit))
        yield Violation(context.racks(over.tolist()), message, str(edit), edit.key, edits=(edit,))


def _servers_of_largest_leaf(context: RuleContext) -> int:
    """Count the GPU servers on the largest leaf. Before full size, that is what a leaf will serve once it is full."""
    fabric = context.fabric
    rows = fabric.is_gpu_server[fabric.links.a]
    leaf = fabric.links.b[rows]
    servers = int(np.bincount(leaf[distinct_rows(leaf, fabric.links.a[rows])[0]]).max(initial=0))
    spec = context.design.spec
    if spec.servers == spec.fabric.servers:
        return servers
    # The front end's shape counts a host once for each of its links to a leaf.
    host_links = int(np.bincount(fabric.endpoints.server)[fabric.is_gpu_server.argmax()])
    links_to_a_leaf = host_links // (context.spec.rails * context.spec.planes)
    room = context.network.sizing.shape.servers_per_rail_group // links_to_a_leaf
    return max(servers, min(room, spec.fabric.servers))


def _most_of_a_tier(context: RuleContext, rack: Ints, tier: int) -> Iterator[Violation]:
    """Find racks with more than half of the spines or cores of a plane, or else of a pod."""
    fabric = context.fabric
    switches = np.flatnonzero(fabric.tier == tier)
    plane = distinct_rows(fabric.plane[switches])[1]
    pod = distinct_rows(fabric.plane[switches], fabric.pod[switches])[1]
    for whole, layer in (("plane" if fabric.total_planes > 1 else "network", plane), ("pod", pod)):
        in_layer = np.bincount(layer)[layer]
        layer_in_rack = distinct_rows(layer, rack[switches])[1]
        in_rack = np.bincount(layer_in_rack)[layer_in_rack]
        is_over = 2 * in_rack > in_layer + 1
        if not is_over.any():
            continue
        worst = int(np.argmax(is_over * in_rack / in_layer))
        name = context.design.floor.racks[rack[switches[worst]]].name
        role = f"{_NETWORK_PREFIXES[context.network_name]}{ROLES[tier]}s"
        message = (
            f"{name} holds {in_rack[worst]} of the {in_layer[worst]} {role} of its {whole}; "
            f"the limit is {ceil_div(int(in_layer[worst]), 2)}"
        )
        together = switches[layer_in_rack == layer_in_rack[worst]]
        excess = together[ceil_div(int(in_layer[worst]), 2) :]
        yield _violation(context, rack[switches[is_over]], message, together, excess)
        return


def _planes_together(context: RuleContext, rack: Ints) -> Iterator[Violation]:
    """Find racks with switches of two of the intent's planes. The rails of a rail-only fabric may share one."""
    fabric = context.fabric
    switches = np.flatnonzero(fabric.tier != SERVER)
    plane = fabric.plane[switches] % context.spec.planes
    samples = switches[distinct_rows(rack[switches], plane)[0]]
    mixed = samples[repeated(rack[samples])]
    if not len(mixed):
        return
    first_rack = rack[mixed[0]]
    names = [fabric.names[switch] for switch in mixed[rack[mixed] == first_rack]]
    message = (
        f"{context.design.floor.racks[first_rack].name} holds switches of {len(names)} planes: {names_text(names)}"
    )
    is_inside = rack[switches] == first_rack
    last_plane = switches[is_inside & (plane == plane[is_inside].max())]
    yield _violation(context, rack[mixed], message, switches[is_inside], last_plane)


def _leaf_pairs_together(context: RuleContext, rack: Ints) -> Iterator[Violation]:
    fabric = context.fabric
    rows = fabric.link_tier == SERVER
    host = fabric.links.a[rows]
    leaf = fabric.links.b[rows]
    devices = len(fabric.devices)
    has_two_leaves = least(host, leaf, devices) < greatest(host, leaf, devices)
    has_one_rack = least(host, rack[leaf], devices) == greatest(host, rack[leaf], devices)
    is_exposed = (has_two_leaves & has_one_rack)[host]
    if not is_exposed.any():
        return
    pair = np.unique(leaf[host == host[is_exposed][0]])
    hosts = len(np.unique(host[is_exposed & np.isin(leaf, pair)]))
    message = (
        f"{context.design.floor.racks[rack[pair[0]]].name} holds both leaves of {counted(hosts, 'dual-homed host')}: "
        f"{names_text([fabric.names[switch] for switch in pair])}"
    )
    yield _violation(context, rack[leaf[is_exposed]], message, pair, pair[-1:])


def _border_routers_together(context: RuleContext, rack: Ints) -> Iterator[Violation]:
    routers = np.flatnonzero([device.role == "border" for device in context.fabric.devices])
    sharing = routers[repeated(rack[routers])]
    if not len(sharing):
        return
    first_rack = rack[sharing[0]]
    together = sharing[rack[sharing] == first_rack]
    message = (
        f"{context.design.floor.racks[first_rack].name} holds {len(together)} of the {len(routers)} border routers"
    )
    yield _violation(context, rack[sharing], message, together, together[-1:])


def _disorder(context: RuleContext) -> Iterator[Violation]:
    """Find what makes a hall harder to install. Nothing is said where the user has decided where things stand."""
    spec = context.design.spec
    if spec.site.racks or any(exception.rack or exception.retired for exception in spec.devices.values()):
        return
    severity = None if spec.placement == Placement.CHEAPEST else Severity.NOTE
    floor = context.design.floor
    if scattered := scattered_rail_groups(context.fabric, floor, context.spec.planes):
        leaves = scattered[0]
        names = [context.fabric.names[leaf] for leaf in leaves]
        places = names_text([f"{floor.rack_of(name).name} U{floor.places[name][1]}" for name in names])
        message = f"the rail group of {names[0]} does not stand together in rail order: {places}"
        racks = floor.rack_indexes(context.fabric)[np.concatenate(scattered)]
        yield _violation(context, racks, message, leaves)._replace(severity=severity)
    # Before full size, the places of later racks are free.
    if spec.servers == spec.fabric.servers and (holes := holes_in_rows(floor)):
        before, after = (floor.racks[index] for index in holes[0])
        message = (
            f"{counted(after.column - before.column - 1, 'place')} left empty between {before.name} and {after.name}"
        )
        subject = Subject(names_text([floor.racks[index].name for index, _ in holes]))
        if context.design.stored:
            fix = "keep it for growth: with a baseline, a new rack goes in the first gap"
        elif spec.placement == Placement.CHEAPEST:
            fix = _placement_fix(spec)
        else:
            fix = "keep it for growth, or close the gap"
        yield Violation(subject, message, fix, _PLACEMENT_KEY, severity, edits=resilient_edits(context.design))


def _violation(
    context: RuleContext, racks: Ints, message: str, culprits: Ints, movers: Ints | None = None
) -> Violation:
    """Make a violation of these racks, with the fix that suits why the `culprits` stand together in one of them.

    `movers` are those of them that one new rack should take, where that is known.
    """
    names = context.fabric.names
    culprit_names = [names[device] for device in culprits]
    if context.design.stored:
        mover_names = [] if movers is None else [names[device] for device in movers]
        fix, key = _remedy_for_standing(context.design, culprit_names, mover_names)
    else:
        fix, key = _remedy(context.design.spec, culprit_names)
    edits = resilient_edits(context.design) if key == _PLACEMENT_KEY else ()
    return Violation(context.racks(np.unique(racks).tolist()), message, fix, key, edits=edits)


def _remedy_for_standing(design: Design, culprits: Sequence[str], movers: Sequence[str]) -> tuple[str, Key]:
    """Advise pins, since no other key moves what a bundle or a baseline holds."""
    if not movers:
        change = f"list new racks under site.racks, and give them some of {names_text(culprits)} as their devices"
        return repair_fix(design, change), ("site", "racks")
    change = pins_to_new_rack(design, movers)
    if pinned := [name for name in movers if _pin_of(design.spec, name)]:
        change += f" in place of the pin of {names_text(pinned)}"
    return repair_fix(design, change), ("site", "racks")


def _remedy(spec: Spec, culprits: Sequence[str]) -> tuple[str, Key]:
    for name in reversed(culprits):
        if key := _pin_of(spec, name):
            fix = f"remove the pin of {name} from {key_text(key)}, or pin it to another rack"
            if spec.placement == Placement.CHEAPEST:
                fix += ", and set site.placement: resilient"
            return fix, key
    if spec.placement == Placement.CHEAPEST:
        return _placement_fix(spec), _PLACEMENT_KEY
    move = f"move some to other racks, as with devices.{culprits[-1]}.rack"
    if spec.site.racks:
        return f"list more or larger racks under site.racks, or {move}", ("site", "racks")
    return move, _PLACEMENT_KEY


def _placement_fix(spec: Spec) -> str:
    fix = "set site.placement: resilient"
    if spec.intent.version == 1:
        fix += ", with version: 2"
    return f"{fix}; if it is built, review its bundle for the devices to move"


def _pin_of(spec: Spec, name: str) -> Key:
    """Give the key that pins a device to its rack, or an empty one."""
    exception = spec.devices.get(name.lower())
    if exception and exception.rack:
        return (*exception.key, "rack")
    for index, rack in enumerate(spec.site.racks):
        if name.lower() in map(str.lower, rack.devices):
            return ("site", "racks", index, "devices")
    return ()
