"""Shares each network's hosts out among the halls, before it is sized and wired. Halls count from 0.

With a baseline, a new server goes to the hall of its pin, or else of its phase, or else to the first with room under
`servers_per_hall`, or else where the baseline's `grow_to` had it. Failing all those, it takes any free leaf port, and
stands in that leaf's hall.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby, pairwise

import numpy as np

from fabricdesign.compiler.topology import size
from fabricdesign.compiler.topology.hosts import Host
from fabricdesign.errors import IntentError
from fabricdesign.intent import FabricSpec, Spec
from fabricdesign.intent.halls import hall_capacities, trays_before
from fabricdesign.intent.spec import HallRun
from fabricdesign.model import SERVER, Design, Fabric, Shape
from fabricdesign.model.columns import least
from fabricdesign.units import ceil_div, counted


def even_runs(spec: Spec, shape: Shape) -> tuple[HallRun, ...]:
    """Share the servers out so that few links cross: halls part between pods, or else rail groups, or else racks."""
    servers = spec.fabric.servers
    servers_per_pod = shape.servers_per_rail_group * shape.rail_groups_per_pod
    return _parted_between(spec, range(0, servers, servers_per_pod), range(0, servers, shape.servers_per_rail_group))


def even_runs_by_links(spec: Spec, fabric: Fabric) -> tuple[HallRun, ...]:
    """Do as `even_runs` for a fabric whose rail groups differ in size, and which is wired as if for one hall."""
    servers = np.flatnonzero(fabric.tier == SERVER)
    first_leaf = least(fabric.links.a, fabric.links.b, len(fabric.devices))[servers]
    return _parted_between(spec, np.flatnonzero(np.diff(first_leaf, prepend=-1)).tolist())


def _parted_between(spec: Spec, *block_starts: Sequence[int]) -> tuple[HallRun, ...]:
    """Give the halls equally many blocks of servers, of the first kind of which there are enough, or else racks."""
    fabric = spec.fabric
    halls = spec.intent.site.halls
    for starts in (*block_starts, range(0, fabric.servers, spec.site.servers_per_rack)):
        if len(starts) >= halls:
            firsts = [starts[ceil_div(len(starts) * hall, halls)] for hall in range(halls)]
            if spec.halls_hold:
                firsts = [first - trays_before(fabric, first) for first in firsts]
            ends = enumerate(pairwise([*firsts, fabric.servers]))
            return tuple(HallRun(hall, stop - start) for hall, (start, stop) in ends if stop > start)
    raise IntentError.at(("site", "halls"), f"the servers fill only {counted(len(starts), 'rack')}", "use fewer halls")


def hall_of_each(runs: Iterable[HallRun]) -> list[int]:
    """Spell runs out as the hall of each server."""
    return [run.hall for run in runs for _ in range(run.servers)]


def stated_hall_of_other_host(spec: Spec, role: str, position: int) -> int | None:
    """Give the hall that the intent names for a storage node or border router. Several halls take them in turn."""
    halls: tuple[int, ...] = getattr(spec.intent.frontend, role).hall
    if not halls:
        return None
    return halls[position % len(halls)] - 1


def frontend_runs(spec: Spec, server_runs: Sequence[HallRun]) -> tuple[HallRun, ...]:
    """Count the front end's pairs of links by hall, in the order of its hosts, without making those."""
    assert spec.frontend
    assert spec.intent.frontend
    rails = spec.frontend.rails
    runs = []
    for group in spec.frontend.other_hosts:
        for position in range(group.count):
            hall = stated_hall_of_other_host(spec, group.role, position)
            runs.append(HallRun(server_runs[0].hall if hall is None else hall, group.links // rails))
    runs += [HallRun(run.hall, run.servers * spec.intent.frontend.links // rails) for run in server_runs]
    return tuple(_joined(runs))


def runs_of_hosts(network: FabricSpec, hosts: Iterable[Host]) -> tuple[HallRun, ...]:
    """Count the hosts' sets of one link to every rail by hall. It is empty where they have no halls."""
    links = network.rails * network.planes
    return tuple(_joined(HallRun(host.hall, len(host.ports) // links) for host in hosts if host.hall is not None))


def _joined(runs: Iterable[HallRun]) -> Iterator[HallRun]:
    for hall, alike in groupby(runs, key=lambda run: run.hall):
        yield HallRun(hall, sum(run.servers for run in alike))


def fixed_hall(spec: Spec, baseline: Design, device: str) -> int | None:
    """Give the hall in which a device stands, or that of the rack which a change pins it to if it is new."""
    if device in baseline.floor.places:
        return baseline.floor.rack_of(device).hall
    exception = spec.devices.get(device.lower())
    pinned_rack = exception.rack.lower() if exception and exception.rack else None
    for listed in spec.site.racks:
        if listed.name.lower() == pinned_rack or device.lower() in map(str.lower, listed.devices):
            return (listed.hall or 1) - 1
    if pinned_rack:
        return next((rack.hall for rack in baseline.floor.racks if rack.name.lower() == pinned_rack), None)
    return None


def server_halls_of_change(spec: Spec, baseline: Design) -> list[int | None]:
    """Give each GPU server the hall that it stands in or is meant for, or None where any hall will do."""
    site = spec.intent.site
    names = spec.fabric.server_names()
    halls = [fixed_hall(spec, baseline, name) for name in names]
    planned: list[int] = []
    if any(phase.hall for phase in site.phases):
        planned = hall_of_each(spec.fabric.hall_runs)
    elif site.servers_per_hall:
        return _filled_to_capacity(spec, names, halls)
    elif baseline.spec.fabric.grows and baseline.intent.site.halls == site.halls:
        planned = _planned_for_growth(baseline.spec)
    for position, hall in enumerate(planned[: len(halls)]):
        if halls[position] is None:
            halls[position] = hall
    return halls


def _filled_to_capacity(spec: Spec, names: Sequence[str], fixed: Sequence[int | None]) -> list[int | None]:
    """Put each new server in the first hall that has room beside those that stand. A rack-scale system stays whole."""
    retired = {name for name, exception in spec.devices.items() if exception.retired}
    in_service = [name.lower() not in retired for name in names]
    room = Counter(dict(enumerate(hall_capacities(spec.intent.site))))
    room.subtract(hall for hall, serves in zip(fixed, in_service, strict=True) if serves and hall is not None)
    halls = list(fixed)
    for position, name in enumerate(names):
        if halls[position] is not None or not in_service[position]:
            continue
        first_tray = position - trays_before(spec.fabric, position)
        rack = spec.fabric.host_at(position).server.rack
        system = halls[first_tray : first_tray + (rack.servers if rack else 1)]
        with_room = (hall for hall in range(spec.intent.site.halls) if room[hall] >= len(system))
        hall = next((hall for hall in system if hall is not None), next(with_room, None))
        if hall is None:
            message = f"leaves no room for {name} beside the servers that stand"
            raise IntentError.at(("site", "servers_per_hall"), message, "give a hall more, or add a hall")
        halls[position] = hall
        room[hall] -= 1
    return halls


def _planned_for_growth(standing: Spec) -> list[int]:
    """Give the halls that a baseline's `grow_to` meant for its servers, the later ones included."""
    runs = standing.fabric.hall_runs or even_runs(standing, size(standing.fabric, standing.catalog).shape)
    return hall_of_each(runs)[: standing.fabric.servers]
