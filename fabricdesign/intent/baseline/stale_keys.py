"""Takes out or adjusts the inherited keys that described the baseline, and would block or bend a change to it.

- `topology.grow_to` is dropped. Fixed counts stay while the size, hardware and topology do, and `uplinks_per_leaf`
  while `oversubscription` does.
- `nos` follows a newly stated `switch` that can't run the baseline's.
- Under `devices`, another `switch` drops `unusable_ports`, and another `rack` drops `rack_unit`.
- `site.racks[].devices` is dropped, since the tables say where devices stand. `cabling.pins` lose retired servers.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from fabricdesign.catalog import Catalog, Server, Switch
from fabricdesign.catalog.generic import generic_switch
from fabricdesign.enums import NetworkName
from fabricdesign.errors import IntentError, Key, Problem
from fabricdesign.intent.baseline.merge import Inheritance, remove_key
from fabricdesign.intent.default_switches import can_run
from fabricdesign.intent.gpu_fabric import DEFAULT_SERVER_NAMES, gpu_switch_request, whole_servers
from fabricdesign.intent.lookup import known_part
from fabricdesign.intent.names import Names
from fabricdesign.intent.other_networks import frontend_switch_request, management_switch_request
from fabricdesign.intent.schema import TIERS, GenericServer, GenericSwitch, Intent, ServerGroup
from fabricdesign.intent.spec import FabricSpec
from fabricdesign.intent.switches import SwitchRequest
from fabricdesign.units import ceil_div

_FIXED_COUNTS = ("tiers", "leaves", "spines", "cores")


def fit_to_change(intent: Intent, baseline: Inheritance, catalog: Catalog) -> Intent:
    """Give the merged intent without `baseline`, and without the inherited keys that the change makes stale."""
    if problems := list(_unsupported_problems(intent, baseline)):
        raise IntentError(*problems)
    data = intent.as_data()
    del data["baseline"]
    for key in _stale_keys(intent, baseline, catalog):
        if baseline.gives(*key):
            remove_key(data, key)
    _keep_single_spine(data, intent)
    _fit_systems(data, intent, baseline, catalog)
    if baseline.gives("cabling", "pins"):
        data["cabling"]["pins"] = list(_pins_that_still_apply(intent))
    if baseline.gives("server_groups"):
        _resize_groups(data, intent, catalog)
    else:
        _keep_group_nics(data, intent, baseline.intent, catalog)
    return Intent.model_validate(data)


def _unsupported_problems(intent: Intent, baseline: Inheritance) -> Iterator[Problem]:
    if intent.topology.grow_to and not baseline.gives("topology", "grow_to"):
        fix = "leave it out: each later change can have this one's bundle as its baseline"
        yield Problem(("topology", "grow_to"), "is not supported together with a baseline", fix)
    if intent.transport != baseline.intent.transport:
        message = f"the baseline runs {baseline.intent.transport}, and none of its switches can run {intent.transport}"
        yield Problem(("transport",), message, "leave it out, or design the new fabric without a baseline")


def _stale_keys(intent: Intent, baseline: Inheritance, catalog: Catalog) -> Iterator[Key]:
    """Yield the keys that must not be inherited by this change."""
    standing = baseline.intent
    yield ("topology", "grow_to")
    if _may_change_shape(intent, standing):
        yield from (("topology", name) for name in _FIXED_COUNTS)
    if intent.oversubscription != standing.oversubscription:
        yield ("topology", "uplinks_per_leaf")
    if not _is_same_server(intent.server, standing.server, catalog):
        yield ("nic",)
    if _frontend_nic_follows_servers(intent, standing, catalog):
        yield ("frontend", "nic")
    if intent.routing.unnumbered:
        yield ("addressing", "fabric_links")
    if intent.transport == "infiniband" and not intent.frontend:
        yield ("lossless",)
        if not intent.management:
            yield ("addressing", "prefix")
    # The baseline's tables say where its devices stand. Its pins may name devices that have moved, or are not built.
    yield from (("site", "racks", index, "devices") for index in range(len(intent.site.racks)))
    yield from _stale_device_keys(intent, standing, catalog)


def _may_change_shape(intent: Intent, standing: Intent) -> bool:
    """Tell whether the fabric may need other numbers of switches than were fixed for the baseline."""
    shaping_keys = ("gpus", "oversubscription", "link_speed", "server", "server_groups", "switch", "topology")
    is_changed = any(getattr(intent, name) != getattr(standing, name) for name in shaping_keys)
    return is_changed or standing.topology.grow_to is not None


def _keep_single_spine(data: dict[str, Any], intent: Intent) -> None:
    """Keep a fixed count of one spine or core from turning into the default least number, which is two."""
    topology = data.get("topology", {})
    if any(getattr(intent.topology, name) == 1 and name not in topology for name in ("spines", "cores")):
        topology.setdefault("min_spines", 1)


def _catalog_server(choice: str | GenericServer | None, catalog: Catalog) -> Server | None:
    if isinstance(choice, str):
        return known_part(catalog.servers, choice)
    return None


def _is_same_server(a: str | GenericServer | None, b: str | GenericServer | None, catalog: Catalog) -> bool:
    return (_catalog_server(a, catalog) or a) == (_catalog_server(b, catalog) or b)


def _groups(intent: Intent) -> tuple[ServerGroup, ...]:
    """Give a resolved intent's groups, or its servers as the only group."""
    if intent.server is None:
        return intent.server_groups
    return (ServerGroup.model_construct(server=intent.server, gpus=intent.gpus, nic=intent.nic),)


def _frontend_nic_follows_servers(intent: Intent, standing: Intent, catalog: Catalog) -> bool:
    """Tell whether the baseline's front-end NIC is just its servers' own, so that other servers bring theirs."""
    if not (intent.frontend and standing.frontend):
        return False
    servers = [_catalog_server(group.server, catalog) for group in _groups(standing)]
    return all(server and server.frontend_nic == standing.frontend.nic for server in servers)


def _stale_device_keys(intent: Intent, standing: Intent, catalog: Catalog) -> Iterator[Key]:
    standing_by_name = {name.lower(): keys for name, keys in standing.devices.items()}
    for name, keys in intent.devices.items():
        before = standing_by_name.get(name.lower())
        if before is None:
            continue
        if keys.retired:
            yield ("devices", name, "rack")
        if keys.retired or keys.rack != before.rack:
            yield ("devices", name, "rack_unit")
        if _catalog_switch(keys.switch, catalog) != _catalog_switch(before.switch, catalog):
            yield ("devices", name, "unusable_ports")  # They were the ports of the switch that is taken out.
        if not _runs(keys.switch, keys.nos, catalog):
            yield ("devices", name, "nos")


def _catalog_switch(choice: str | GenericSwitch | None, catalog: Catalog) -> Switch | None:
    if isinstance(choice, GenericSwitch):
        return generic_switch(catalog, choice.ports, choice.speed, "ethernet")
    if choice is None:
        return None
    return known_part(catalog.switches, choice)


def _runs(choice: str | GenericSwitch | None, nos: str | None, catalog: Catalog) -> bool:
    """Tell whether a switch runs an OS. One that the catalog lacks is refused later, for that reason."""
    switch = _catalog_switch(choice, catalog)
    return switch is None or can_run(switch, nos)


def _switch_requests(intent: Intent) -> Iterator[SwitchRequest]:
    yield gpu_switch_request(intent)
    if intent.frontend:
        yield frontend_switch_request(intent.frontend)
    if intent.management:
        yield management_switch_request(intent.management)


def _fit_systems(data: dict[str, Any], intent: Intent, baseline: Inheritance, catalog: Catalog) -> None:
    """Let a tier's OS follow from its newly stated switch, where that can't run the inherited one."""
    for request in _switch_requests(intent):
        systems = {tier: nos for tier in TIERS if (nos := request.stated_nos(tier))}
        kept = dict(systems)
        switch = None
        for tier in TIERS:
            switch = request.stated_switch(tier) or switch
            if baseline.gives(*request.nos_key(tier)) and not _runs(switch, systems.get(tier), catalog):
                del kept[tier]
        if kept != systems:
            section = data[str(request.section[0])] if request.section else data
            section["nos"] = kept or None


def _pins_that_still_apply(intent: Intent) -> Iterator[dict[str, Any]]:
    """Yield the inherited cabling pins, without the servers that are retired and the networks that are gone."""
    retired = {name.lower() for name, keys in intent.devices.items() if keys.retired}
    for pin in intent.cabling.pins:
        in_service = [name for name in pin.devices if name.lower() not in retired]
        has_network = pin.network == NetworkName.GPU or getattr(intent, pin.network) is not None
        if not has_network or (pin.devices and not in_service):
            continue
        data = pin.model_dump(mode="json", exclude_unset=True)
        if len(in_service) < len(pin.devices):
            data["devices"] = in_service
        yield data


def _resize_groups(data: dict[str, Any], intent: Intent, catalog: Catalog) -> None:
    """Make the inherited groups add up to `gpus`: the last one grows, or the last ones shrink."""
    groups = []
    remaining = intent.gpus
    for group, group_data in zip(intent.server_groups, data["server_groups"], strict=True):
        is_last = group is intent.server_groups[-1]
        gpus = remaining if is_last else min(group.gpus, remaining)
        if gpus:
            _refuse_part_of_a_server(intent.gpus, gpus, group, catalog)
            groups.append({**group_data, "gpus": gpus})
        remaining -= gpus
    data["server_groups"] = groups


def _refuse_part_of_a_server(total_gpus: int, group_gpus: int, group: ServerGroup, catalog: Catalog) -> None:
    step = 1
    if isinstance(group.server, GenericServer):
        step = group.server.gpus
    elif server := _catalog_server(group.server, catalog):
        step = server.scale_up_gpus
    if group_gpus % step:
        whole = total_gpus - group_gpus + ceil_div(group_gpus, step) * step
        message = f"{total_gpus:,} leaves {group_gpus:,} for the baseline's last group, which comes in steps of {step}"
        raise IntentError.at(("gpus",), message, f"write gpus: {whole}")


def _keep_group_nics(data: dict[str, Any], intent: Intent, standing: Intent, catalog: Catalog) -> None:
    """Give a group that restates standing servers, and names no NIC, the NIC that they have."""
    for index, (group, before) in enumerate(zip(intent.server_groups, _groups(standing), strict=False)):
        has_same_speed = (group.link_speed or intent.link_speed) == (before.link_speed or standing.link_speed)
        if before.nic and has_same_speed and _is_same_server(group.server, before.server, catalog):
            data["server_groups"][index].setdefault("nic", before.nic)


def renaming_problems(baseline: Inheritance, fabric: FabricSpec) -> Iterator[Problem]:
    """Refuse names for the servers that differ from those of the servers that stand, which are known by name."""
    names = fabric.names["server"]
    standing_source = baseline.intent.naming.server or DEFAULT_SERVER_NAMES
    if names.source == standing_source:
        return
    servers = min(fabric.servers, whole_servers(baseline.intent.gpus, fabric.host.server))
    standing = replace(fabric, servers=servers, names={"server": Names(names.key, standing_source)})
    for old, new in zip(standing.server_names(), fabric.server_names(), strict=False):
        if old != new:
            fix = "list the names of the servers that stand first, in their order, and then the new ones"
            yield Problem(names.key, f"would rename {old}, which stands, to {new}", fix)
            return


def dropped_port_notices(intent: Intent, baseline: Inheritance) -> Iterator[Problem]:
    """Point out the baseline's unusable ports that a newly stated list leaves out, since links may now take them."""
    standing_by_name = {name.lower(): keys for name, keys in baseline.intent.devices.items()}
    for name, keys in intent.devices.items():
        before = standing_by_name.get(name.lower())
        if before is None or not keys.unusable_ports or keys.switch != before.switch:
            continue
        listed = {port.lower() for port in keys.unusable_ports}
        if dropped := [port for port in before.unusable_ports if port.lower() not in listed]:
            message = f"{name} may use {', '.join(dropped)} again, which the baseline lists as unusable"
            yield Problem(("devices", name, "unusable_ports"), message, "list every port that is still unusable")
