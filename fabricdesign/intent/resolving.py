"""From a valid intent to a `Spec`."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from typing import Any, TypeVar

from fabricdesign.catalog import Catalog
from fabricdesign.catalog.generic import GENERIC_PREFIX
from fabricdesign.document import Source
from fabricdesign.errors import IntentError, Key, Problem, key_text
from fabricdesign.intent.hardware import naming_problems, protocol_of, resolve_hardware
from fabricdesign.intent.pools import resolve_pools
from fabricdesign.intent.schema import TIERS, Intent, SwitchByTier
from fabricdesign.intent.site import resolve_site
from fabricdesign.intent.spec import FabricSpec, Notice, SiteSpec, Spec, TierSpec
from fabricdesign.intent.tenants import DEFAULT_TENANT, resolve_tenants, tenant_problems
from fabricdesign.units import ceil_div, counted, speed_text

T = TypeVar("T")
_DEFAULT_MIN_SPINES = 2
_HARDWARE_KEYS = {"link_speed", "transport", "server", "nic", "switch", "nos", "topology"}


def resolve(intent: Intent, catalog: Catalog, source: Source, faulty_keys: frozenset[str | int] = frozenset()) -> Spec:
    """Raises every problem that does not hang on another. Values under `faulty_keys` are stand-ins."""
    problems = list(naming_problems(intent, catalog))
    hardware_is_known = not problems and faulty_keys.isdisjoint(_HARDWARE_KEYS)
    problems += tenant_problems(intent.tenants)
    if intent.topology.grow_to not in (None, intent.gpus):
        fix = "leave it out, or set gpus to the final size"
        problems.append(Problem(("topology", "grow_to"), "laying out for growth is not supported", fix))

    def attempt(step: Callable[..., T], *arguments: Any) -> T | None:
        try:
            return step(*arguments)
        except IntentError as error:
            problems.extend(error.problems)
            return None

    pools = attempt(resolve_pools, intent.addressing)
    fabric = attempt(_gpu_fabric, intent, catalog) if hardware_is_known else None
    site = fabric and attempt(resolve_site, intent.site, fabric.host.server)
    tenants = fabric and "gpus" not in faulty_keys and attempt(resolve_tenants, intent.tenants, fabric.servers)
    if problems or faulty_keys or not (pools and fabric and site and tenants):
        raise IntentError(*problems)

    resolved = Intent.model_validate(_merged(_written(intent), _chosen(intent, fabric, site, pools)))
    stated = dict(_leaves(_written(intent, exclude_unset=True)))
    assumed = {
        key_text(key): value
        for key, value in _leaves(_written(resolved))
        if key[0] not in ("version", "name", "tenants")
        and not any(key[:end] in stated for end in range(1, len(key) + 1))
    }
    if isinstance(intent.switch, SwitchByTier):
        tiers = zip(TIERS, fabric.tiers, strict=True)
        assumed |= {f"switch.{name}": _switch_choice(tier) for name, tier in tiers if not getattr(intent.switch, name)}
    if not intent.tenants:
        assumed["tenants"] = f"{DEFAULT_TENANT} (every server)"
    return Spec(resolved, source, catalog, fabric, site, pools, tenants, assumed, tuple(_notices(intent, fabric, site)))


def _gpu_fabric(intent: Intent, catalog: Catalog) -> FabricSpec:
    host, leaf, spine, core = resolve_hardware(intent, catalog)
    return FabricSpec(
        network="gpu",
        protocol=protocol_of(intent),
        servers=ceil_div(intent.gpus, host.server.gpus),
        rails=host.server.gpus,
        planes=intent.link_speed // host.mode.gbps,
        style=intent.topology.style,
        host=host,
        leaf=leaf,
        spine=spine,
        core=core,
        min_spines=intent.topology.min_spines or _DEFAULT_MIN_SPINES,
        needs_spines=intent.topology.min_spines is not None,
    )


def _switch_choice(tier: TierSpec) -> object:
    switch = tier.switch
    if not switch.id.startswith(GENERIC_PREFIX):
        return switch.id
    return {"ports": switch.cages, "speed": speed_text(max(mode.gbps for mode in switch.port_modes()))}


def _chosen(intent: Intent, fabric: FabricSpec, site: SiteSpec, pools: Mapping[str, object]) -> dict[str, Any]:
    server, nic = fabric.host.server, fabric.host.nic
    switches = {name: _switch_choice(tier) for name, tier in zip(TIERS, fabric.tiers, strict=True)}
    systems = {tier.nos for tier in fabric.tiers}
    chosen: dict[str, Any] = {
        "server": {"gpus": server.gpus} if server.id.startswith(GENERIC_PREFIX) else server.id,
        "nic": None if nic.id.startswith(GENERIC_PREFIX) else nic.id,
        "switch": switches["leaf"] if switches["leaf"] == switches["spine"] == switches["core"] else switches,
        "nos": fabric.leaf.nos
        if len(systems) == 1 and systems <= {"sonic", "cumulus", "eos", "junos", "frr"}
        else None,
        "topology": {"planes": fabric.planes, "uplink_speed": speed_text(fabric.leaf.up.gbps)},
        "site": {"rack_kw": intent.site.rack_kw or site.rack_kw, "cooling": site.cooling},
    }
    # Pools cut from a prefix stay unwritten, so that an error about one names the prefix.
    return chosen if intent.addressing.prefix else chosen | {"addressing": {name: str(pools[name]) for name in pools}}


def _written(intent: Intent, exclude_unset: bool = False) -> dict[str, Any]:
    return intent.model_dump(mode="json", exclude_none=True, exclude_unset=exclude_unset)


def _merged(written: dict[str, Any], chosen: dict[str, Any]) -> dict[str, Any]:
    sections = {key: written[key] | chosen[key] for key in ("topology", "site", "addressing") if key in chosen}
    return written | chosen | sections


def _leaves(data: Mapping[str, Any], above: Key = ()) -> Iterator[tuple[Key, object]]:
    for name, value in data.items():
        if isinstance(value, dict) and name not in ("server", "switch"):
            yield from _leaves(value, (*above, name))
        else:
            yield (*above, name), value


def _notices(intent: Intent, fabric: FabricSpec, site: SiteSpec) -> Iterator[Notice]:
    server = fabric.host.server
    if (gpus := fabric.servers * server.gpus) != intent.gpus:
        message = (
            f"{intent.gpus:,} GPUs are rounded up to {gpus:,}: {counted(fabric.servers, 'server')} of {server.gpus}"
        )
        yield Notice(("gpus",), message, f"write gpus: {gpus}")
    switch_ids = dict.fromkeys(tier.switch.id for tier in fabric.tiers)
    for key, id_ in [("server", server.id), *(("switch", id_) for id_ in switch_ids)]:
        if id_.startswith(GENERIC_PREFIX):
            why = "" if getattr(intent, key) else f"the catalog has no default {key} for this intent, so "
            message = f"{why}{id_} is a what-if: its cages, power and size are estimates"
            yield Notice((key,), message, f"name a real {key} before ordering")
    if intent.site.rack_kw and intent.site.rack_kw > site.rack_kw:
        message = f"racks are filled to {site.rack_kw:g} kW, as {site.cooling} cooling removes no more"
        yield Notice(("site", "rack_kw"), message, "state better cooling to use the rest")
