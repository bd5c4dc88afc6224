"""A rule on limits that a design just misses, where that costs racks, switches or optics."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Iterator
from dataclasses import fields, replace

import numpy as np

from fabricdesign.catalog import Server
from fabricdesign.catalog.fit.lengths import reach_m
from fabricdesign.checks.rule import RuleContext, Subject, Violation, once, rule
from fabricdesign.checks.subject import FabricLinks
from fabricdesign.compiler import size_gpu_fabric
from fabricdesign.compiler.cabling import choose_media
from fabricdesign.compiler.cabling.allowed_parts import sold_length_m
from fabricdesign.compiler.floor.panel_room import PanelRoom
from fabricdesign.compiler.topology import WiredNetwork
from fabricdesign.errors import Edit, Edits, IntentError, Key, key_text
from fabricdesign.intent import FabricSpec, Spec
from fabricdesign.intent.site import COOLING_KW
from fabricdesign.model import Design, Floats, Floor, Ints, Severity, Sizing
from fabricdesign.records import dataclass
from fabricdesign.units import ceil_div, counted
from fabricdesign.units.totals import total_text

# A miss is narrow up to these.
_POWER_SHARE = 0.03
_RACK_UNITS = 2
_SERVER_SHARE = 1 / 32
_REACH_SHARE = 0.1
# Its cost is real from these.
_LEAST_SAVED = 2
_RACK_SHARE = 0.05
_SWITCH_SHARE = 0.1
_LINK_SHARE = 0.05
_COST_SHARE = 0.02

_TALLEST_RACK_UNITS = 60
_SHORTEST_OPTICAL_REACH_M = 20


@rule("near-miss", Severity.NOTE, once)
def near_miss(context: RuleContext) -> Iterator[Violation]:
    """A narrowly missed limit costs racks, switches or dearer optics.

    A limit is narrowly missed, at a real cost: one more server misses a rack by up to 3% of its power or two rack
    units; up to 3% fewer GPUs need a tenth fewer switches; or the longest routes pass the reach of cheaper optics by up
    to a tenth.
    """
    design = context.design
    if design.change or design.failed:  # What stands would not move.
        return
    yield from _racks_just_too_small(design)
    yield from _just_too_many_gpus(design)
    yield from _routes_just_too_long(design)


def _racks_just_too_small(design: Design) -> Iterator[Violation]:
    """Try one more server in each rack, unless the intent fixes what a rack holds or states no power or cooling."""
    intent = design.intent
    if intent.site.servers_per_rack or intent.site.racks or intent.topology.racks_per_leaf:
        return
    if design.spec.assumed.keys() >= {"site.rack_kw", "site.cooling"}:  # The limit is ours, and not the room's.
        return
    fabric = design.spec.fabric
    hosts = [group.host for group in fabric.server_groups] or [fabric.host]
    for server in {host.server.id: host.server for host in hosts}.values():
        if not server.rack:
            yield from _one_more_server(design, server)


def _one_more_server(design: Design, server: Server) -> Iterator[Violation]:
    site = design.spec.site
    fitting = site.servers_per_rack_by_model[server.id]
    needed_kw = math.ceil(round((fitting + 1) * server.power_kw * 10, 6)) / 10
    links = server.rails * design.spec.fabric.planes + (design.intent.frontend.links if design.intent.frontend else 0)
    panel_room = PanelRoom(design.spec)
    panel_ports = (fitting + 1) * links * panel_room.ports(design.spec.fabric.host.mode.gbps)
    needed_units = (fitting + 1) * server.rack_units + panel_room.units(panel_ports)
    if needed_kw > site.rack_kw * (1 + _POWER_SHARE):
        return
    if needed_units > min(site.rack_units + _RACK_UNITS, _TALLEST_RACK_UNITS):
        return
    if server.cooling != "liquid" and needed_kw > COOLING_KW["rear-door"]:
        return
    cost = _extra_racks_text(design, server, fitting)
    if not cost:
        return

    misses = []
    settings = {}
    if needed_kw > site.rack_kw:
        misses.append(f"{site.rack_kw:g} kW by {needed_kw - site.rack_kw:.3g} kW")
        settings["rack_kw"] = f"{needed_kw:g}"
        if site.cooling == "air" and needed_kw > COOLING_KW["air"]:
            settings["cooling"] = "rear-door"
    if needed_units > site.rack_units:
        misses.append(f"{site.rack_units}U by {needed_units - site.rack_units}U")
        settings["rack_units"] = str(needed_units)
    if not misses:  # One more would fit, but `min_after_failure` keeps it out.
        return
    message = f"{fitting + 1} x {server.id} miss a rack's {' and '.join(misses)}, which costs {cost}"
    fix = "if the room allows it, set " + " and ".join(f"site.{key}: {value}" for key, value in settings.items())
    key = next(iter(settings))
    edits = tuple(Edit(("site", name), value) for name, value in settings.items())
    yield Violation(f"site.{key}", message, fix, ("site", key), edits=edits)


def _extra_racks_text(design: Design, server: Server, fitting: int) -> str:
    """Count the racks that one more server in each would save, today and at full size. It is empty if they are few."""
    racks = [design.floor.rack_of(device.name) for device in design.fabric.servers if device.model.id == server.id]
    servers_by_hall = Counter(rack.hall for rack in racks)
    racks_today = len({rack.name for rack in racks})
    saved = racks_today - sum(ceil_div(servers, fitting + 1) for servers in servers_by_hall.values())
    text = f"{counted(saved, 'rack')} of servers in {len(racks) * server.gpus:,} GPUs"

    fabric = design.spec.fabric
    later_servers = fabric.servers - design.spec.servers
    if later_servers and fabric.host_at(fabric.servers - 1).server.id == server.id:
        full_servers = len(racks) + later_servers
        saved_at_full_size = ceil_div(full_servers, fitting) - ceil_div(full_servers, fitting + 1)
        text += f", and about {saved_at_full_size:,} in {full_servers * server.gpus:,}"
        saved = max(saved, saved_at_full_size)
    if saved < max(_LEAST_SAVED, _RACK_SHARE * racks_today):
        return ""
    return text


def _just_too_many_gpus(design: Design) -> Iterator[Violation]:
    spec = design.spec
    fabric = spec.fabric
    if fabric.server_groups or fabric.hall_runs:  # The intent itself divides the servers.
        return
    sizing = design.gpu_network.sizing.full or design.gpu_network.sizing
    fewest_servers = spec.servers if fabric.grows else 0
    candidates = [_sized_for(spec, count) for count in _round_counts(fabric, sizing) if count >= fewest_servers]
    # A single switch would save the most, but nobody would accept it in place of a fabric.
    smaller = min((each for each in candidates if each and each.shape.tiers > 1), key=_switch_count, default=None)
    if smaller is None:
        return
    # A stored or repaired fabric may have more switches than its size needs, which fewer GPUs would not save.
    afresh = _sized_for(spec, fabric.servers) if sizing.counted else sizing
    if afresh is None:
        return
    saved = _switch_count(afresh) - _switch_count(smaller)
    if saved < max(_LEAST_SAVED, _SWITCH_SHARE * _switch_count(afresh)):
        return
    gpus = smaller.totals()["gpus"]
    extra_gpus = afresh.totals()["gpus"] - gpus
    message = (
        f"the last {counted(extra_gpus, 'GPU')} cost {saved:,} switches: "
        f"{afresh.switches_text()}, where {gpus:,} GPUs need {smaller.switches_text()}"
    )
    key = ("topology", "grow_to") if fabric.grows else ("gpus",)
    edit = Edit(key, str(gpus))
    yield Violation(key_text(key), message, f"{edit}, unless you need them or room to grow", key, edits=(edit,))


def _sized_for(spec: Spec, servers: int) -> Sizing | None:
    """Size the GPU fabric for so many servers, or return None if no fabric keeps to the intent."""
    fabric = replace(spec.fabric, servers=servers)
    try:
        return size_gpu_fabric(replace(spec, fabric=fabric, servers=min(spec.servers, servers)))
    except IntentError:
        return None


def _switch_count(sizing: Sizing) -> int:
    return sum(sizing.switches_by_tier)


def _round_counts(fabric: FabricSpec, sizing: Sizing) -> list[int]:
    """List the slightly smaller numbers of servers at which a fabric tends to be full, largest first."""
    step = fabric.host.server.rack.servers if fabric.host.server.rack else 1
    nearby = range(fabric.servers - int(fabric.servers * _SERVER_SHARE), fabric.servers + 1)

    def rounded_down(multiple: int) -> int:
        return fabric.servers // multiple * multiple

    by_powers_of_two = [rounded_down(step * 2**power) for power in range(fabric.servers.bit_length())]
    counts = {
        rounded_down(max(1, sizing.shape.servers_per_rail_group)),
        min((count for count in by_powers_of_two if count in nearby), default=0),
    }
    if fabric.manager_ports:
        counts.add(fabric.servers - step)
    return sorted((count for count in counts if count in nearby[:-1] and count % step == 0), reverse=True)


@dataclass(frozen=True, eq=False, kw_only=True)
class _ShortenedFloor(Floor):
    """A floor on which no route is longer than a limit."""

    longest_m: float

    def route_m(self, a_rack: Ints, a_height_m: Floats, b_rack: Ints, b_height_m: Floats) -> Floats:
        return np.minimum(super().route_m(a_rack, a_height_m, b_rack, b_height_m), self.longest_m)


def _routes_just_too_long(design: Design) -> Iterator[Violation]:
    """Choose the media again with the longest routes cut to a reach that they just pass, and compare the costs."""
    spec = design.spec
    route_m = design.gpu_network.cables.route_m
    # The media of `grow_to` were chosen for routes that are not there yet.
    if spec.servers < spec.fabric.servers or design.intent.cabling.objective != "cost" or not len(route_m):
        return
    longest_m = max(float(network.cables.route_m.max(initial=0)) for network in design.networks.values())
    for limit_m in _reaches_just_below(design, longest_m):
        too_long = np.flatnonzero(route_m > limit_m)
        if len(too_long) < _LINK_SHARE * len(route_m):
            continue
        saving = _saving_within(design, limit_m)
        if not saving:
            continue
        cost = total_text(saving, spec.prices.currency, estimated=bool(design.bom.estimated))
        message = f"routes of up to {longest_m:g} m just pass the {limit_m:g} m of cheaper optics, which costs {cost}"
        subject = Subject(counted(len(too_long), "link"), links=FabricLinks(design.fabric, too_long))
        key, fix, edits = _way_to_shorten(design, longest_m - limit_m)
        yield Violation(subject, message, fix, key, edits=edits)
        return


def _way_to_shorten(design: Design, excess_m: float) -> tuple[Key, str, Edits]:
    """Say how to take so much off the longest routes: between the halls, where they cross any."""
    hall_by_device = np.array([rack.hall for rack in design.floor.racks])[design.floor.rack_indexes(design.fabric)]
    links = design.fabric.links
    halls_crossed = int(np.abs(hall_by_device[links.a] - hall_by_device[links.b]).max())
    distance_m = design.intent.site.hall_distance_m
    if halls_crossed * distance_m < excess_m:
        return ("site",), f"take {excess_m:.1f} m off the longest, by lower trays or a squarer hall", ()
    shorter_m = math.floor(distance_m - excess_m / halls_crossed)
    edit = Edit(("site", "hall_distance_m"), str(shorter_m))
    return edit.key, f"if there is a shorter way, {edit}", (edit,)


def _reaches_just_below(design: Design, longest_m: float) -> list[float]:
    """List the longest routes that the catalog's optics serve, where those are a little shorter than this one."""
    if longest_m < _SHORTEST_OPTICAL_REACH_M:
        return []
    catalog = design.spec.catalog
    is_structured = design.intent.cabling.structured != "none"
    routes_m = np.arange(math.ceil(longest_m / (1 + _REACH_SHARE)), longest_m, dtype=float)
    limits_m = set()
    for cable in catalog.cords.values():
        if cable.trunk and not is_structured:
            continue
        length_m = sold_length_m(cable, np.append(routes_m, longest_m))
        for reach in {reach_m(transceiver, cable) for transceiver in catalog.modules.values()}:
            is_served = length_m <= reach
            if is_served.any() and not is_served[-1]:
                limits_m.add(float(routes_m[is_served[:-1]].max()))
    return sorted(limits_m, reverse=True)


def _saving_within(design: Design, limit_m: float) -> float:
    """Work out what media would cost less if no route passed this length. It is 0 unless that is worth telling."""
    floor_fields = {field.name: getattr(design.floor, field.name) for field in fields(Floor)}
    networks = [WiredNetwork(network.sizing, network.fabric) for network in design.networks.values()]
    least_saving = _COST_SHARE * design.bom.cost
    try:
        _, shortened = choose_media(design.spec, _ShortenedFloor(**floor_fields, longest_m=limit_m), networks)
        cost = design.media.cost
        if design.stored and cost - shortened.cost >= least_saving:  # Its media need not be the cheapest.
            cost = min(cost, choose_media(design.spec, design.floor, networks)[1].cost)
    except IntentError:
        return 0
    saving = cost - shortened.cost
    return saving if saving >= least_saving else 0
