"""Writes what was chosen back into the intent, and lists what the user did not say."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import replace
from math import inf
from typing import Any

from fabricdesign.catalog.generic import GENERIC_PREFIX
from fabricdesign.errors import Key, Problem, key_text
from fabricdesign.intent.pools import pool_key
from fabricdesign.intent.schema import SYSTEMS, TIERS, Intent, SwitchByTier
from fabricdesign.intent.spec import FabricSpec, Spec, TierSpec
from fabricdesign.intent.tenants import DEFAULT_TENANT
from fabricdesign.intent.workload import parallelism
from fabricdesign.units import counted, speed_text

Data = dict[str, Any]
_WHOLE_VALUES = ("server", "switch", "nos", "templates")


def with_assumptions(spec: Spec) -> Spec:
    intent = spec.intent
    written = _written(intent)
    if intent.transport == "roce":
        del written["infiniband"]
    else:
        del written["routing"]
        if not intent.frontend:
            del written["lossless"]
    fabrics = [fabric for fabric in (spec.fabric, spec.frontend, spec.management) if fabric]
    if not any(tier.nos == "cumulus" for fabric in fabrics for tier in fabric.tiers):
        del written["configs"]["cumulus_version"]
    chosen = _without_blanks(_merged(written, _chosen(spec)))
    stated = dict(_leaves(_written(intent, exclude_unset=True)))
    assumed = {
        key_text(key): value
        for key, value in _leaves(chosen)
        if key[0] not in ("version", "name", "tenants", "catalog", "prices") and key not in stated
    } | dict(spec.assumed)
    if isinstance(intent.switch, SwitchByTier):
        tiers = zip(TIERS, spec.fabric.tiers, strict=True)
        assumed |= {f"switch.{name}": _switch_choice(tier) for name, tier in tiers if not getattr(intent.switch, name)}
    if intent.site.halls == 1:
        assumed.pop("site.hall_distance_m", None)
    if not intent.tenants:
        assumed["tenants"] = f"{DEFAULT_TENANT} (every server)"
    return replace(spec, intent=Intent.model_validate(chosen), assumed=assumed, notices=tuple(_notices(spec)))


def _written(intent: Intent, exclude_unset: bool = False) -> Data:
    return intent.model_dump(mode="json", exclude_none=True, exclude_unset=exclude_unset)


def _merged(written: Data, chosen: Data) -> Data:
    merged = dict(written)
    for key, value in chosen.items():
        is_section = isinstance(value, dict) and key not in _WHOLE_VALUES
        merged[key] = _merged(written.get(key, {}), value) if is_section else value
    return merged


def _without_blanks(data: Data) -> Data:
    kept = {key: _without_blanks(value) if isinstance(value, dict) else value for key, value in data.items()}
    return {key: value for key, value in kept.items() if value not in (None, {}, [])}


def _leaves(data: Mapping[str, Any], above: Key = ()) -> Iterator[tuple[Key, object]]:
    for name, value in data.items():
        if isinstance(value, dict) and name not in _WHOLE_VALUES:
            yield from _leaves(value, (*above, name))
        else:
            yield (*above, name), value


def _switch_choice(tier: TierSpec) -> object:
    switch = tier.switch
    if not switch.id.startswith(GENERIC_PREFIX):
        return switch.id
    return {"ports": switch.cages, "speed": speed_text(max(mode.gbps for mode in switch.port_modes()))}


def _chosen_switches(fabric: FabricSpec) -> Data:
    switches = {name: _switch_choice(tier) for name, tier in zip(TIERS, fabric.tiers, strict=True)}
    systems = {name: tier.nos for name, tier in zip(TIERS, fabric.tiers, strict=True) if tier.nos in SYSTEMS}
    chosen = {"switch": switches["leaf"] if switches["leaf"] == switches["spine"] == switches["core"] else switches}
    # Cores whose OS has no name in an intent would take the spines', once that was written down.
    if "core" in systems:
        chosen["nos"] = fabric.leaf.nos if systems == dict.fromkeys(TIERS, fabric.leaf.nos) else systems
    return chosen


def _chosen(spec: Spec) -> Data:
    fabric, server, nic = spec.fabric, spec.fabric.host.server, spec.fabric.host.nic
    chosen: Data = {
        "server": {"gpus": server.gpus} if server.id.startswith(GENERIC_PREFIX) else server.id,
        "nic": None if nic.id.startswith(GENERIC_PREFIX) else nic.id,
        **_chosen_switches(fabric),
        "topology": {"planes": fabric.planes, "uplink_speed": speed_text(fabric.leaf.up.gbps)},
        "site": {"rack_kw": spec.intent.site.rack_kw or spec.site.rack_kw, "cooling": spec.site.cooling},
    }
    if fabric.protocol == "ethernet" and "mtu" not in spec.intent.routing.model_fields_set:
        chosen["routing"] = {"mtu": fabric.mtu}
    if frontend := spec.frontend:
        speeds = {"link_speed": speed_text(frontend.host.mode.gbps), "uplink_speed": speed_text(frontend.leaf.up.gbps)}
        chosen["frontend"] = {"nic": frontend.host.nic.id, **speeds, **_chosen_switches(frontend)}
    if spec.management:
        chosen["management"] = _chosen_switches(spec.management)
    if workload := spec.intent.workload:
        tensor, _, data = parallelism(workload, spec.tenants, fabric.rails, spec.servers)
        chosen["workload"] = {"tensor_parallel": tensor, "data_parallel": data}
    # Pools cut from a prefix stay unwritten, so that an error about one names the prefix.
    for name, pool in spec.pools.items() if spec.intent.addressing.prefix is None else ():
        *sections, last = pool_key(name)
        section = chosen
        for key in sections:
            section = section.setdefault(str(key), {})
        section[str(last)] = str(pool)
    return chosen


def _notices(spec: Spec) -> Iterator[Problem]:
    intent, site, server = spec.intent, spec.site, spec.fabric.host.server
    if spec.gpus != intent.gpus:
        whole = counted(spec.gpus // server.scale_up_gpus, "rack" if server.rack else "server")
        message = f"{intent.gpus:,} GPUs are rounded up to {spec.gpus:,}: {whole} of {server.scale_up_gpus}"
        yield Problem(("gpus",), message, f"write gpus: {spec.gpus}")
    parts: dict[tuple[Key, str], object] = {(("server",), server.id): intent.server}
    for fabric, section in (
        (spec.fabric, intent),
        (spec.frontend, intent.frontend),
        (spec.management, intent.management),
    ):
        if fabric and section:
            parts |= {(fabric.key("switch"), tier.switch.id): section.switch for tier in fabric.tiers}
    for (key, id_), stated in parts.items():
        if id_.startswith(GENERIC_PREFIX):
            kind = "server" if key == ("server",) else "switch"
            why = "" if stated else f"the catalog has no default {kind} for this intent, so "
            message = f"{why}{id_} is a what-if: its cages, power and size are estimates"
            yield Problem(key, message, f"name a real {kind} before ordering")
    if "mtu" in intent.routing.model_fields_set and spec.fabric.mtu < intent.routing.mtu:
        nos = min(
            (tier.nos for tier in spec.fabric.tiers), key=lambda nos: spec.catalog.defaults.max_ip_mtu.get(nos, inf)
        )
        message = f"{intent.routing.mtu} is lowered to {spec.fabric.mtu}, the largest IP packet that {nos} routes"
        yield Problem(("routing", "mtu"), message, f"write mtu: {spec.fabric.mtu}, or leave it out")
    if intent.site.rack_kw and intent.site.rack_kw > site.rack_kw:
        message = f"racks are filled to {site.rack_kw:g} kW, as {site.cooling} cooling removes no more"
        yield Problem(("site", "rack_kw"), message, "state better cooling to use the rest")
