"""Tells the user where the design departs from what the intent says, or rests on made-up hardware."""

from __future__ import annotations

from collections.abc import Iterator

from fabricdesign.catalog.generic import GENERIC_PREFIX
from fabricdesign.errors import Key, Problem, any_of
from fabricdesign.intent.schema import Lossless
from fabricdesign.intent.spec import FabricSpec, Spec
from fabricdesign.intent.switches import max_ip_mtu
from fabricdesign.units import counted


def notices(spec: Spec) -> Iterator[Problem]:
    """Yield the notices for a spec whose intent is still as the user wrote it. None of them stops a design."""
    yield from _rounded_gpus(spec)
    yield from _generic_hardware(spec)
    yield from _unjoined_rails(spec)
    yield from _lowered_mtu(spec)
    yield from _lowered_rack_power(spec)
    yield from _unused_congestion_keys(spec)


def _rounded_gpus(spec: Spec) -> Iterator[Problem]:
    if spec.gpus == spec.intent.gpus:
        return
    server = spec.fabric.host.server
    domains = counted(spec.gpus // server.scale_up_gpus, "rack" if server.rack else "server")
    message = f"{spec.intent.gpus:,} GPUs are rounded up to {spec.gpus:,}: {domains} of {server.scale_up_gpus}"
    yield Problem(("gpus",), message, f"write gpus: {spec.gpus}", remedies=any_of(("gpus",), spec.gpus))


def _unjoined_rails(spec: Spec) -> Iterator[Problem]:
    if spec.fabric.layout.spines_keep_uplinks:
        message = (
            f"with two tiers no cores join the {spec.fabric.rails} rails, so paths, bisection and failures are "
            "judged within each, and traffic between rails must cross the scale-up links"
        )
        remedies = any_of(("topology", "tiers"), None)
        yield Problem(("topology", "rail_pods"), message, "to join them, leave out topology.tiers", remedies=remedies)


def _generic_hardware(spec: Spec) -> Iterator[Problem]:
    intent = spec.intent
    server = spec.fabric.host.server
    if server.id.startswith(GENERIC_PREFIX) and not intent.server_groups:
        yield _generic_part_notice(("server",), "server", server.id, is_stated=bool(intent.server))
    for index, group in enumerate(spec.fabric.server_groups):
        if group.host.server.id.startswith(GENERIC_PREFIX):
            key = ("server_groups", index, "server")
            yield _generic_part_notice(key, "server", group.host.server.id, is_stated=True)
    yield from _generic_switches(spec.fabric, is_stated=bool(intent.switch))
    if spec.frontend and intent.frontend:
        yield from _generic_switches(spec.frontend, is_stated=bool(intent.frontend.switch))
    if spec.management and intent.management:
        yield from _generic_switches(spec.management, is_stated=bool(intent.management.switch))


def _generic_switches(fabric: FabricSpec, is_stated: bool) -> Iterator[Problem]:
    distinct_ids = dict.fromkeys(tier.switch.id for tier in fabric.tiers)
    for id_ in distinct_ids:
        if id_.startswith(GENERIC_PREFIX):
            yield _generic_part_notice(fabric.key("switch"), "switch", id_, is_stated=is_stated)


def _generic_part_notice(key: Key, kind: str, id_: str, *, is_stated: bool) -> Problem:
    message = f"{id_} is a what-if: its cages, power and size are estimates"
    if not is_stated:
        message = f"the catalog has no default {kind} for this intent, so {message}"
    return Problem(key, message, f"name a real {kind} before ordering")


def _lowered_mtu(spec: Spec) -> Iterator[Problem]:
    routing = spec.intent.routing
    mtu = spec.fabric.mtu
    if "mtu" in routing.model_fields_set and mtu < routing.mtu:
        limiting_tier = min(spec.fabric.tiers, key=max_ip_mtu)
        message = f"{routing.mtu} is lowered to {mtu}, the largest IP packet that {limiting_tier.nos} routes"
        key = ("routing", "mtu")
        yield Problem(key, message, f"write mtu: {mtu}, or leave it out", remedies=any_of(key, mtu, None))


def _lowered_rack_power(spec: Spec) -> Iterator[Problem]:
    stated_kw = spec.intent.site.rack_kw
    if stated_kw and stated_kw > spec.site.rack_kw:
        message = f"racks are filled to {spec.site.rack_kw:g} kW, as {spec.site.cooling} cooling removes no more"
        yield Problem(("site", "rack_kw"), message, "state better cooling to use the rest")


def _unused_congestion_keys(spec: Spec) -> Iterator[Problem]:
    stated = spec.intent.lossless
    if stated.marks_ecn:
        return
    defaults = Lossless()
    for name, reason in (("ecn", "no switch marks"), ("nic_model", "no NIC runs DCQCN")):
        if getattr(stated, name) != getattr(defaults, name):
            message = f"has no effect: with congestion_control: none, {reason}"
            fix = "leave it out, or set lossless.congestion_control to dcqcn"
            remedies = any_of(("lossless", name), None) + any_of(("lossless", "congestion_control"), "dcqcn")
            yield Problem(("lossless", name), message, fix, remedies=remedies)
