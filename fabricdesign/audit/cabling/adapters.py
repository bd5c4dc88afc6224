"""Which planned port a host's own name for an adapter means, such as `mlx5_4` or `enp24s0np0`."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from fabricdesign.audit.cabling.planned_links import Plan, PlannedInterface
from fabricdesign.errors import InputError, suggest
from fabricdesign.importers import port_key

STATED, INFERRED, UNSETTLED = "stated", "inferred", "unsettled"


class Adapter(NamedTuple):
    role: str
    """Servers and storage nodes number their adapters differently."""
    name: str
    port: str
    """Empty where it is not settled."""
    basis: str
    agreeing: int = 0
    hosts: int = 0


def stated_adapters(plan: Plan, pairs: Iterable[str]) -> Iterator[Adapter]:
    hosts = (device for device in plan.devices.values() if device.name not in plan.switch_network)
    ports = {(host.role, port_key(spot.port)): spot.port for host in hosts for spot in plan.spots[host.name]}
    stated: dict[tuple[str, str], str] = {}
    for pair in (pair for text in pairs for pair in text.split(",")):
        name, _, port = (text.strip() for text in pair.partition("="))
        roles = [role for role, key in ports if key == port_key(port)]
        if not name or not roles:
            fix = f"write it like mlx5_0={next(iter(ports.values()))}; {suggest(port, dict.fromkeys(ports.values()))}"
            raise InputError.at(("--adapter",), f"'{pair}' does not give a planned port of a host", fix)
        role = "server" if "server" in roles else roles[0]
        if stated.setdefault((role, port_key(name)), port) != port:
            raise InputError.at(("--adapter",), f"{name} is given two ports", "keep one")
        yield Adapter(role, name, ports[role, port_key(port)], STATED)


def inferred_adapters(plan: Plan, sightings: Iterable[tuple[PlannedInterface, PlannedInterface]]) -> Iterator[Adapter]:
    """From hosts' adapters, each with its far end. One host proves nothing, as it may be the miscabled one."""
    votes: dict[tuple[str, str], Counter[str]] = defaultdict(Counter)
    spellings: dict[str, str] = {}
    for host, far in dict.fromkeys(sightings):
        spellings.setdefault(key := port_key(host.port), host.port)
        if far in plan.at:
            own = votes[plan.devices[host.device].role, key]
            if (planned := plan.peer(far)) and planned.device == host.device:
                own[planned.port] += 1
    for (role, key), own in sorted(votes.items(), key=lambda pair: (pair[0][0], len(pair[0][1]), pair[0][1])):
        port, agreeing = own.most_common(1)[0] if own else ("", 0)
        is_clear = agreeing > 1 and 3 * agreeing > 2 * own.total()
        yield Adapter(role, spellings[key], port * is_clear, INFERRED if is_clear else UNSETTLED, agreeing, own.total())
