"""Derives from the user's intent a design for each transport, with as few changes as will do."""

from __future__ import annotations

import json
from collections.abc import Iterator
from dataclasses import replace
from itertools import product
from typing import Any

from fabricdesign import compiler
from fabricdesign.enums import LoadBalancing
from fabricdesign.errors import IntentError, key_text
from fabricdesign.explore.candidates import refuse_unjoinable
from fabricdesign.explore.space import DesignSpace, IntentData
from fabricdesign.explore.variants import Variant, transport_variant, with_absolute_paths
from fabricdesign.intent import Spec, load_spec
from fabricdesign.intent.default_switches import balances_load
from fabricdesign.model import Design
from fabricdesign.records import dataclass
from fabricdesign.transports.result import Transport

_HASHED_MODES = (LoadBalancing.ECMP, LoadBalancing.WEIGHTED)
_KEYS_TO_GIVE_UP = ((), ("nos",), ("nos", "switch"), ("nos", "switch", "vendor"))


@dataclass(frozen=True)
class Built:
    variant: Variant
    design: Design


def build_variant(space: DesignSpace, transport: Transport) -> Built | str:
    """Build the first variant that can be built, or else say why none can."""
    reasons = []
    for variant in _variants(space, transport):
        intent = with_absolute_paths(space, variant.intent)
        try:
            spec = load_spec(intent)
            refuse_unjoinable(spec)
            if transport is Transport.SPRAYED:
                _refuse_unable_to_spray(spec)
            return Built(variant, compiler.compile_intent(intent))
        except IntentError as error:
            problem = error.problems[0]
            reasons.append(f"{key_text(problem.key) or 'intent'}: {problem.message}")
    # The last has had the most freedom, so its reason is the one that no change of ours removes.
    return reasons[-1]


def _variants(space: DesignSpace, transport: Transport) -> Iterator[Variant]:
    """List what to try. The user's OS gives way first, then their switches, vendor and planes, and their NIC last."""
    protocol = "infiniband" if transport is Transport.INFINIBAND else "roce"
    host = space.spec.fabric.host
    other_nics = [nic for nic in host.server.nics if nic != host.nic.id]
    planes = dict.fromkeys((space.as_written.planes, *space.planes_offered(protocol)))
    is_same_protocol = protocol == space.as_written.transport
    steps = [keys for keys in _KEYS_TO_GIVE_UP if is_same_protocol or "switch" in keys]
    for nic, plane_count, given_up in product((None, *other_nics), planes, steps):
        variant = transport_variant(space, protocol, plane_count, given_up)
        intent = dict(variant.intent)
        if nic:
            intent["nic"] = nic
        if mode := _changed_load_balancing(space, transport):
            intent["routing"] = {**intent.get("routing", {}), "load_balancing": mode.value}
        yield replace(variant, intent=intent)


def _changed_load_balancing(space: DesignSpace, transport: Transport) -> LoadBalancing | None:
    stated = space.spec.intent.routing.load_balancing
    if transport is Transport.SPRAYED:
        return LoadBalancing.SPRAY
    if transport is Transport.HASHED and stated not in _HASHED_MODES:
        return LoadBalancing.ECMP
    return None


def _refuse_unable_to_spray(spec: Spec) -> None:
    fabric = spec.fabric
    if not fabric.host.nic.reorders:
        message = f"{fabric.host.nic.id} is not known to take packets out of order, nor is another NIC of this server"
        raise IntentError.at(("nic",), message, "")
    for tier in fabric.tiers:
        if not balances_load(tier.switch, tier.nos, LoadBalancing.SPRAY):
            raise IntentError.at(("switch",), f"we can't configure spraying on {tier.switch.id} under {tier.nos}", "")


def intent_changes(before: IntentData, after: IntentData) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """Give the lines that set whatever differs, and the keys that are gone."""
    old = dict(_values(before))
    new = dict(_values(after))
    lines = tuple(_line(key, value) for key, value in new.items() if old.get(key) != value)
    return lines, tuple(key_text(key) for key in old if key not in new)


def _values(section: IntentData, prefix: tuple[str, ...] = ()) -> Iterator[tuple[tuple[str, ...], Any]]:
    for name, value in section.items():
        if isinstance(value, dict):
            yield from _values(value, (*prefix, name))
        else:
            yield (*prefix, name), value


def _line(key: tuple[str, ...], value: Any) -> str:
    """Write a key and its value as one line of YAML."""
    text = value if isinstance(value, str) else json.dumps(value)
    for name in reversed(key[1:]):
        text = f"{{{name}: {text}}}"
    return f"{key[0]}: {text}"
