"""Which planned port a host's own name for an adapter means, such as `mlx5_4` or `enp24s0np0`."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from typing import NamedTuple

from fabricdesign.audit.cabling.planned_links import CablingPlan, PlannedInterface
from fabricdesign.audit.cabling.result import AdapterBasis, AdapterMatch
from fabricdesign.errors import InputError, suggest
from fabricdesign.importers import port_key


class HostPortKey(NamedTuple):
    """A port's name on all hosts of one role and model, since each numbers its adapters in its own way."""

    role: str
    model: str
    """It is empty for hosts of any model."""
    name: str
    """The name as `port_key` spells it."""

    @classmethod
    def of(cls, plan: CablingPlan, host: str, port: str) -> HostPortKey:
        device = plan.devices[host]
        return cls(device.role, device.model.id, port_key(port))

    def planned_port(self, port_by_adapter: Mapping[HostPortKey, str]) -> str:
        """Look up the port that was matched for this model, or else for all. It is empty where there is none."""
        return port_by_adapter.get(self) or port_by_adapter.get(self._replace(model=""), "")


def planned_port_by_adapter(adapters: Iterable[AdapterMatch]) -> dict[HostPortKey, str]:
    """Index the matches by role, model and name. The port is empty for an adapter that is not settled."""
    return {HostPortKey(adapter.role, adapter.model, port_key(adapter.name)): adapter.port for adapter in adapters}


def stated_adapters(plan: CablingPlan, arguments: Iterable[str]) -> Iterator[AdapterMatch]:
    """Read the values of `--adapter`, each of which is `NAME=PORT` or `MODEL:NAME=PORT`, or several with commas."""
    host_ports = {
        HostPortKey.of(plan, device, interface.port): interface.port
        for device in plan.devices
        if not plan.is_switch(device)
        for interface in plan.interfaces_of[device]
    }
    pairs = [pair for argument in arguments for pair in argument.split(",")]
    stated_ports: dict[HostPortKey, str] = {}
    for pair in pairs:
        name, _, port = (text.strip() for text in pair.partition("="))
        model, _, name_on_model = name.partition(":")
        if any(key.model == model for key in host_ports):
            name = name_on_model
        else:
            model = ""
        keys = [key for key in host_ports if key.name == port_key(port) and model in ("", key.model)]
        if not name or not keys:
            known_ports = list(dict.fromkeys(host_ports.values()))
            fix = f"write it like mlx5_0={known_ports[0]}; {suggest(port, known_ports)}"
            raise InputError.at(("--adapter",), f"'{pair}' does not give a planned port of a host", fix)
        key = next((key for key in keys if key.role == "server"), keys[0])
        first_stated_port = stated_ports.setdefault(HostPortKey(key.role, model, port_key(name)), port)
        if first_stated_port != port:
            raise InputError.at(("--adapter",), f"{name} is given two ports", "keep one")
        yield AdapterMatch(
            role=key.role, model=model, name=name, port=host_ports[key], basis=AdapterBasis.STATED, agreeing=0, hosts=0
        )


def inferred_adapters(
    plan: CablingPlan, adapters_and_far_ends: Iterable[tuple[PlannedInterface, PlannedInterface]]
) -> Iterator[AdapterMatch]:
    """Match adapters to ports as most hosts are cabled.

    Each host votes for that port of its own which is planned at the adapter's far end.
    """
    votes_by_adapter: dict[HostPortKey, Counter[str]] = {}
    spellings: dict[str, str] = {}
    for adapter, far_end in dict.fromkeys(adapters_and_far_ends):
        key = HostPortKey.of(plan, adapter.device, adapter.port)
        spellings.setdefault(key.name, adapter.port)
        planned = plan.peer(far_end)
        if not planned:
            continue
        votes = votes_by_adapter.setdefault(key, Counter())
        if planned.device == adapter.device:
            votes[planned.port] += 1
    models_by_role = Counter(role for role, _ in {(device.role, device.model.id) for device in plan.devices.values()})
    # Shorter names come first, so that mlx5_2 precedes mlx5_10.
    for key in sorted(votes_by_adapter, key=lambda key: (key.role, key.model, len(key.name), key.name)):
        model = key.model if models_by_role[key.role] > 1 else ""
        yield _majority_match(key.role, model, spellings[key.name], votes_by_adapter[key])


def _majority_match(role: str, model: str, name: str, votes: Counter[str]) -> AdapterMatch:
    """Take the port that over two thirds of the hosts agree on. One host proves nothing, as it may be miscabled."""
    hosts = votes.total()
    agreeing = max(votes.values(), default=0)
    if agreeing > 1 and 3 * agreeing > 2 * hosts:
        port, _ = votes.most_common(1)[0]
        basis = AdapterBasis.INFERRED
    else:
        port = ""
        basis = AdapterBasis.UNSETTLED
    return AdapterMatch(role=role, model=model, name=name, port=port, basis=basis, agreeing=agreeing, hosts=hosts)
