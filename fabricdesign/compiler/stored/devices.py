"""Reads a network's devices. Its switches are what devices.csv says, and its hosts are among those of the intent."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import count
from typing import NamedTuple

from fabricdesign.catalog import Switch
from fabricdesign.compiler.stored.facts import SwitchFacts
from fabricdesign.compiler.stored.table import StoredTable, lookup, parse_optional_number, refuse
from fabricdesign.compiler.topology.hosts import Host
from fabricdesign.errors import BadValueError, IntentError, Problem, suggest
from fabricdesign.intent import FabricSpec, Spec
from fabricdesign.intent.pools import pool_name
from fabricdesign.intent.values import parse_name
from fabricdesign.model import CORE, LEAF, ROLES, SERVER, SPINE, Device
from fabricdesign.nos import nos_names, switch_nos

_TIER_BY_ROLE = {
    **dict.fromkeys(("server", "storage", "border", "switch"), SERVER),
    "leaf": LEAF,
    "spine": SPINE,
    "core": CORE,
}
_CHANGE_BY_INTENT = "state the change in an intent that has this bundle as its `baseline`"


class StoredDevices(NamedTuple):
    """A network's hosts and switches, in the order of its fabric."""

    hosts: list[Host]
    switches: list[Device]
    rows: list[int]
    """The row of each host, and then of each switch."""

    @property
    def devices(self) -> tuple[Device, ...]:
        return (*(host.device for host in self.hosts), *self.switches)


def read_devices(
    spec: Spec,
    network: FabricSpec,
    table: StoredTable,
    *,
    planned_hosts: Sequence[Host],
    models: Mapping[str, Switch],
    facts: Mapping[str, SwitchFacts],
) -> StoredDevices:
    """Read a table of devices. `planned_hosts` are all that it may list, and `facts` are of the switches as built."""
    table.parsed("name", _parse_plain_name)
    row_by_name = table.rows_by_name("name")
    tiers = table.parsed("role", lookup(_TIER_BY_ROLE, "the roles", f"use one of: {', '.join(_TIER_BY_ROLE)}"))
    host_rows = [row for row, tier in enumerate(tiers) if tier == SERVER]
    host_by_name = {host.device.name: host for host in planned_hosts}
    refuse(_unplanned_hosts(table, host_rows, host_by_name))
    if table.is_edited:
        hosts = [host for host in planned_hosts if host.device.name in row_by_name]
    else:
        hosts = [host_by_name[table["name"][row]] for row in host_rows]

    switches: list[Device] = []
    for tier in (LEAF, SPINE, CORE):
        of_tier = table.reordered([row for row in range(len(table)) if tiers[row] == tier])
        of_tier_switches = _switches(spec, network, tier, of_tier, models, facts)
        if table.is_edited:
            of_tier_switches.sort(key=lambda switch: switch.position)
        switches += of_tier_switches
    refuse(_switches_named_as_hosts(table, row_by_name, switches, host_by_name))
    names = [*(host.device.name for host in hosts), *(switch.name for switch in switches)]
    return StoredDevices(hosts=hosts, switches=switches, rows=[row_by_name[name] for name in names])


def _parse_plain_name(text: str) -> str:
    if parse_name(text) != text:
        raise BadValueError(f"'{text}' has quotes or spaces at its ends", "remove them")
    return text


def _unplanned_hosts(table: StoredTable, rows: Sequence[int], host_by_name: Mapping[str, Host]) -> Iterator[Problem]:
    """Report hosts that are not as the intent has them, since their NICs and ports follow from it."""
    for row in rows:
        name = table["name"][row]
        if name not in host_by_name:
            message = f"{name} is no host that the bundle's intent and other tables give this network"
            yield table.problem(row, "name", message, f"delete it from all tables, or {_CHANGE_BY_INTENT}")
            continue
        device = host_by_name[name].device
        for heading, planned in (("role", device.role), ("model", device.model.id)):
            # Where a switch is a host, its model only repeats its own network's table.
            repeats = heading == "model" and device.kind == "switch"
            if table[heading][row] != planned and not repeats:
                message = f"{name} is '{table[heading][row]}' here, and {planned} in the bundle's intent"
                yield table.problem(row, heading, message, f"write {planned}, and {_CHANGE_BY_INTENT}")


def _switches_named_as_hosts(
    table: StoredTable, row_by_name: Mapping[str, int], switches: Sequence[Device], hosts: Mapping[str, Host]
) -> Iterator[Problem]:
    for switch in switches:
        if switch.name in hosts:
            role = hosts[switch.name].device.role
            message = f"{switch.name} is a {role} in this network"
            yield table.problem(row_by_name[switch.name], "role", message, f"write {role}, or another name")


def _switches(
    spec: Spec,
    network: FabricSpec,
    tier: int,
    table: StoredTable,
    models: Mapping[str, Switch],
    facts: Mapping[str, SwitchFacts],
) -> list[Device]:
    """Make the switches of one tier, from a table that has only their rows."""
    usable = {id_: model for id_, model in models.items() if model.protocol == network.protocol}
    place = f"the catalog's {network.protocol} switches"
    model_by_row = table.parsed("model", lookup(usable, place, "choose one from `fabricdesign catalog switches`"))
    pods = table.parsed("pod", parse_optional_number)
    positions = _positions(spec, network, tier, table, facts)
    switches = []
    problems = []
    for row, (name, model) in enumerate(zip(table["name"], model_by_row, strict=True)):
        built = facts.get(name)
        nos = table["nos"][row]
        if not nos:
            nos = built["nos"] if built else network.tiers[tier - LEAF].nos
            if not _runs(model, nos):
                nos = model.nos[0]
        elif not _runs(model, nos):
            problems.append(table.problem(row, "nos", f"{model.id} does not run '{nos}'", suggest(nos, model.nos)))
        if (pods[row] == 0) != (tier == CORE):
            message = "a leaf or a spine is in a pod, and a core in none"
            problems.append(table.problem(row, "pod", message, f"write it as for the other {ROLES[tier]} rows"))
        switches.append(
            Device(
                name=name,
                tier=tier,
                model=model,
                position=positions[row],
                nos=nos,
                plane=built["plane"] if built else positions[row] % network.total_planes,
                pod=pods[row] - 1,
            )
        )
    refuse(problems)
    return switches


def _runs(model: Switch, nos: str) -> bool:
    if nos in model.nos:
        return True
    return model.protocol == "ethernet" and nos in nos_names() and switch_nos(model, nos).runs_on_any_ethernet_switch


def _positions(
    spec: Spec, network: FabricSpec, tier: int, table: StoredTable, facts: Mapping[str, SwitchFacts]
) -> list[int]:
    """Give each switch its stored position, or the one that its name or loopback shows, or else the first free one."""
    names = table["name"]
    known = {name: facts[name]["position"] for name in names if name in facts}
    taken = set(known.values())
    if len(known) < len(names):
        for shown in (_positions_by_name(network, tier, names), _positions_by_loopback(spec, network, tier, table)):
            for name, position in shown.items():
                if name not in known and position not in taken:
                    known[name] = position
                    taken.add(position)
    free = (position for position in count() if position not in taken)
    return [known[name] if name in known else next(free) for name in names]


def _positions_by_name(network: FabricSpec, tier: int, names: Collection[str]) -> dict[str, int]:
    """Look names up in the intent's list, or in its pattern if that only counts."""
    naming = network.names[ROLES[tier]]
    planned: Sequence[str] = ()
    if isinstance(naming.source, tuple):
        planned = naming.source
    else:
        # Deleted rows leave gaps, so the numbers may run past the count of rows. Any field but {n} is a KeyError.
        with suppress(IntentError, KeyError):
            planned = naming.make(2 * len(names))
    wanted = set(names)
    return {name: position for position, name in enumerate(planned) if name in wanted}


def _positions_by_loopback(spec: Spec, network: FabricSpec, tier: int, table: StoredTable) -> dict[str, int]:
    """Undo the numbering of format 1: leaves from the pool's start, spines from a half, cores from three quarters."""
    if network.protocol != "ethernet":
        return {}
    pool = spec.pools[pool_name(network.network, "loopbacks")]
    first = pool.first + {LEAF: 1, SPINE: pool.size // 2, CORE: 3 * pool.size // 4}[tier]
    loopbacks = zip(table["name"], table.addresses("loopback")[0].tolist(), strict=True)
    return {name: loopback - first for name, loopback in loopbacks if first <= loopback <= pool.last}
