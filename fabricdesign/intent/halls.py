"""Works out which hall the intent gives each GPU server, and refuses the hall keys that contradict each other."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from itertools import pairwise

from fabricdesign.errors import Edit, IntentError, Key, Problem, any_of
from fabricdesign.intent.gpu_fabric import whole_servers
from fabricdesign.intent.schema import Intent, Site
from fabricdesign.intent.spec import FabricSpec, HallRun
from fabricdesign.units import counted

_CAPACITY_KEY = ("site", "servers_per_hall")
_PHASES_KEY = ("site", "phases")


def hall_capacities(site: Site) -> tuple[int, ...]:
    """Give the most servers of each hall, or nothing where the intent does not say."""
    if len(site.servers_per_hall) == 1:
        return site.servers_per_hall * site.halls
    return site.servers_per_hall


def stated_hall_runs(intent: Intent, fabric: FabricSpec, *, is_fresh: bool) -> tuple[HallRun, ...]:
    """Share the servers out as `site.phases` or `site.servers_per_hall` say. It is empty where neither does.

    A design that `is_fresh` has no baseline and is not a stored one, so only `grow_to` leaves room for later phases.
    """
    _refuse(_key_problems(intent))
    _refuse(_phase_problems(intent, fabric, is_fresh))
    site = intent.site
    runs = _runs_of_phases(site, fabric)
    key: Key = _PHASES_KEY
    if not runs:
        runs = tuple(HallRun(hall, servers) for hall, servers in enumerate(hall_capacities(site)) if servers)
        key = _CAPACITY_KEY
    _refuse(_capacity_problems(site, fabric, runs))
    _refuse(_parted_rack_problems(intent, fabric, runs, key))
    if site.halls == 1:
        return ()
    return runs


def _refuse(problems: Iterator[Problem]) -> None:
    if found := list(problems):
        raise IntentError(*found)


def _named_halls(intent: Intent) -> Iterator[tuple[Key, int]]:
    """List every key that names halls, with the highest that it names."""
    site = intent.site
    for section in ("phases", "racks"):
        for index, item in enumerate(getattr(site, section)):
            if item.hall:
                yield ("site", section, index, "hall"), item.hall
    if site.spine_halls:
        yield ("site", "spine_halls"), max(site.spine_halls)
    for role in ("storage", "border"):
        hosts = getattr(intent.frontend, role, None)
        if hosts and hosts.hall:
            yield ("frontend", role, "hall"), max(hosts.hall)


def _key_problems(intent: Intent) -> Iterator[Problem]:
    site = intent.site
    named = list(_named_halls(intent))
    if intent.version == 1 and site.halls > 1:
        keys = [key for key, _ in named]
        keys += [("site", name) for name in ("servers_per_hall", "racks") if getattr(site, name)]
        if keys:
            fix = "set version: 2, with site.placement: cheapest to keep choosing racks by cost alone"
            edits = (Edit(("version",), "2"), Edit(("site", "placement"), "cheapest"))
            yield Problem(keys[0], "can't go with several halls under version: 1", fix, remedies=(edits,))
    for key, hall in named:
        if hall > site.halls:
            message = f"names hall {hall}, but the site has {counted(site.halls, 'hall')}"
            yield Problem(
                key, message, f"set site.halls: {hall}, or name another hall", remedies=any_of(("site", "halls"), hall)
            )
    listed = len(site.servers_per_hall)
    if listed > 1 and listed != site.halls:
        message = f"lists {listed} halls, but the site has {site.halls}"
        yield Problem(
            _CAPACITY_KEY,
            message,
            f"set site.halls: {listed}, or give a number for each hall",
            remedies=any_of(("site", "halls"), listed),
        )


def _phase_problems(intent: Intent, fabric: FabricSpec, is_fresh: bool) -> Iterator[Problem]:
    phases = intent.site.phases
    if not phases:
        return
    server = fabric.host.server
    names_halls = any(phase.hall for phase in phases)
    for index, phase in enumerate(phases):
        if names_halls and not phase.hall:
            yield Problem((*_PHASES_KEY, index), "names no hall, though other phases do", "give every phase a hall")
        if index and whole_servers(phase.gpus, server) <= whole_servers(phases[index - 1].gpus, server):
            message = f"{phase.gpus:,} adds no server to the {phases[index - 1].gpus:,} GPUs of the phase before"
            fix = "give the size of the whole cluster at the end of this phase, not what the phase adds"
            yield Problem((*_PHASES_KEY, index, "gpus"), message, fix)
    last_gpus = max(phase.gpus for phase in phases)
    last_servers = whole_servers(last_gpus, server)
    full_gpus = intent.topology.grow_to or intent.gpus
    if last_servers < fabric.servers:
        message = f"end at {last_gpus:,} GPUs, short of {full_gpus:,}"
        yield Problem(_PHASES_KEY, message, f"list them with a last phase of gpus: {full_gpus}")
    elif last_servers > fabric.servers and is_fresh:
        message = f"go on to {last_gpus:,} GPUs, but the networks are laid out for {full_gpus:,}"
        yield Problem(
            _PHASES_KEY,
            message,
            f"set topology.grow_to: {last_gpus}",
            remedies=any_of(("topology", "grow_to"), last_gpus),
        )


def _runs_of_phases(site: Site, fabric: FabricSpec) -> tuple[HallRun, ...]:
    runs = []
    before = 0
    for phase in site.phases:
        if phase.hall:
            servers = whole_servers(phase.gpus, fabric.host.server)
            runs.append(HallRun(phase.hall - 1, servers - before))
            before = servers
    return tuple(runs)


def _capacity_problems(site: Site, fabric: FabricSpec, runs: tuple[HallRun, ...]) -> Iterator[Problem]:
    capacities = hall_capacities(site)
    if not capacities:
        return
    if sum(capacities) < fabric.servers:
        message = f"has room for {counted(sum(capacities), 'server')}, and the cluster has {fabric.servers:,}"
        if fabric.grows:
            message += " at topology.grow_to"
        yield Problem(
            _CAPACITY_KEY, message, f"give the halls {fabric.servers - sum(capacities):,} more, or add a hall"
        )
        return
    servers_by_hall: Counter[int] = Counter()
    for run in runs:
        servers_by_hall[run.hall] += run.servers
    for hall, servers in sorted(servers_by_hall.items()):
        if servers > capacities[hall]:
            message = (
                f"gives hall {hall + 1} {counted(capacities[hall], 'server')}, and site.phases puts {servers:,} there"
            )
            yield Problem(_CAPACITY_KEY, message, f"raise it to {servers}, or give a phase another hall")


def trays_before(fabric: FabricSpec, position: int) -> int:
    """Count the servers before this one in its rack-scale system. It is 0 for the first, and for any other server."""
    rack = fabric.host_at(position).server.rack
    if not rack:
        return 0
    for group in fabric.server_groups[:-1]:
        if position < group.servers:
            break
        position -= group.servers
    return position % rack.servers


def _parted_rack_problems(intent: Intent, fabric: FabricSpec, runs: tuple[HallRun, ...], key: Key) -> Iterator[Problem]:
    """Refuse a hall that ends within a rack-scale system, or within a rack that the servers are named for."""
    names_count_racks = isinstance(intent.naming.server, str) and "{rack" in intent.naming.server
    end = 0
    for run, next_run in pairwise(runs):
        end += run.servers
        if end >= fabric.servers or run.hall == next_run.hall:
            continue
        where = f"hall {run.hall + 1} ends after server {end:,}"
        server = fabric.host_at(end).server
        if server.rack and (trays := trays_before(fabric, end)):
            fix = f"give it whole racks of {server.rack.servers} servers, such as {counted(trays, 'server')} fewer"
            yield Problem(key, f"{where}, within one {server.id}", fix)
            return
        if names_count_racks and end % fabric.servers_per_rack:
            message = f"{where}, but {{rack}} in naming.server counts racks of {fabric.servers_per_rack}"
            yield Problem(key, message, "give each hall whole racks, or list the servers' names")
            return
