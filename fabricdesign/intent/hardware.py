"""Chooses the server, NIC, switches and port modes that an intent names or implies."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from fractions import Fraction
from itertools import product
from typing import TypeVar

from fabricdesign.catalog import Catalog, Nic, Part, PortMode, Server, Switch
from fabricdesign.catalog.fit import can_join
from fabricdesign.catalog.generic import LINK_SPEEDS_GBPS, generic_nic, generic_server, generic_switch
from fabricdesign.catalog.parts import NicMode, Protocol
from fabricdesign.errors import IntentError, Key, Problem, suggest
from fabricdesign.intent.schema import TIERS, GenericServer, GenericSwitch, Intent, RatioByTier, SwitchByTier
from fabricdesign.intent.spec import HostSpec, TierSpec
from fabricdesign.intent.values import squashed
from fabricdesign.units import speed_text

P = TypeVar("P", bound=Part)
_GENERIC_SWITCH_PORTS = 64
_GENERIC_SERVER_GPUS = 8


def protocol_of(intent: Intent) -> Protocol:
    return "ethernet" if intent.transport == "roce" else "infiniband"


def find_part(parts: Mapping[str, P], typed: str, key: Key) -> P:
    for part in parts.values():
        if squashed(typed) in (squashed(part.id), squashed(f"{part.vendor}{part.id}")):
            return part
    raise IntentError.at(key, f"'{typed}' is not in the catalog", suggest(typed, parts))


def _stated_switches(intent: Intent) -> dict[str, tuple[Key, str | GenericSwitch]]:
    if isinstance(intent.switch, SwitchByTier):
        return {tier: (("switch", tier), choice) for tier in TIERS if (choice := getattr(intent.switch, tier))}
    return {"leaf": (("switch",), intent.switch)} if intent.switch else {}


def naming_problems(intent: Intent, catalog: Catalog) -> Iterator[Problem]:
    """Unknown ids, and switches that don't run the stated OS: faults that hold whatever the other keys say."""
    named: list[tuple[Mapping[str, Part], Key, object]] = [
        (catalog.servers, ("server",), intent.server),
        (catalog.nics, ("nic",), intent.nic),
        *((catalog.switches, key, choice) for key, choice in _stated_switches(intent).values()),
    ]
    for parts, key, choice in named:
        try:
            part = find_part(parts, choice, key) if isinstance(choice, str) else None
        except IntentError as error:
            yield from error.problems
            continue
        if isinstance(part, Switch) and not _runs(part, intent.nos):
            yield Problem(
                ("nos",), f"{part.id} does not run {intent.nos}", f"use {' or '.join(part.nos)}, or another switch"
            )
        if isinstance(choice, GenericSwitch) and intent.nos not in (None, "frr"):
            yield Problem(("nos",), f"a generic switch does not run {intent.nos}", "use frr, or name a real switch")


def _runs(switch: Switch, nos: str | None) -> bool:
    return nos is None or nos in switch.nos or (nos == "frr" and switch.protocol == "ethernet")


def _nic_modes(nic: Nic, intent: Intent) -> list[NicMode]:
    """Those that give the intent's speed, in the fewest planes."""
    modes = [
        mode
        for mode in nic.modes
        if mode.links * mode.gbps == intent.link_speed
        and protocol_of(intent) in mode.protocols
        and intent.topology.planes in (None, mode.links)
    ]
    return [mode for mode in modes if mode.links == min(other.links for other in modes)]


def _suitable_nic(server: Server, stated: Nic | None, intent: Intent, catalog: Catalog) -> Nic | None:
    offered = (catalog.nics[id_] for id_ in server.nics if stated is None or id_ == stated.id)
    return next((nic for nic in offered if _nic_modes(nic, intent)), None)


def _speed_error(owner: str, nics: list[Nic], intent: Intent) -> IntentError:
    modes = sorted(
        {(m.links * m.gbps, m.links) for nic in nics for m in nic.modes if protocol_of(intent) in m.protocols}
    )
    if not modes:
        return IntentError.at(
            ("transport",), f"{owner} does not run {intent.transport}", "choose another server or NIC"
        )
    planes = intent.topology.planes
    wanted = speed_text(intent.link_speed) + (f" in {planes} plane{'s' * (planes > 1)}" if planes else "")
    offered = " or ".join(f"link_speed: {speed_text(gbps)} with planes: {links}" for gbps, links in modes)
    key = ("topology", "planes") if any(gbps == intent.link_speed for gbps, _ in modes) else ("link_speed",)
    return IntentError.at(
        key, f"{owner} has no {wanted} {protocol_of(intent)} mode", f"use {offered}, or another server"
    )


def _server_and_nic(intent: Intent, catalog: Catalog) -> tuple[Server, Nic]:
    stated_nic = find_part(catalog.nics, intent.nic, ("nic",)) if intent.nic else None
    if isinstance(intent.server, str):
        server = find_part(catalog.servers, intent.server, ("server",))
        if stated_nic and stated_nic.id not in server.nics:
            fix = f"use {' or '.join(server.nics)}, or a generic server"
            raise IntentError.at(("nic",), f"{server.id} is not offered with {stated_nic.id}", fix)
        if nic := _suitable_nic(server, stated_nic, intent, catalog):
            return server, nic
        raise _speed_error(server.id, [stated_nic] if stated_nic else [catalog.nics[n] for n in server.nics], intent)
    for id_ in () if intent.server else catalog.defaults.default_servers:
        # A default server comes with its own NIC; a slower mode of some other card would be a surprise.
        server = catalog.servers[id_]
        nic = _suitable_nic(server, stated_nic or catalog.nics[server.nics[0]], intent, catalog)
        if nic and (stated_nic or intent.link_speed == max(mode.links * mode.gbps for mode in nic.modes)):
            return server, nic
    if stated_nic and not _nic_modes(stated_nic, intent):
        raise _speed_error(stated_nic.id, [stated_nic], intent)
    planes = intent.topology.planes or 1
    if intent.link_speed / planes not in LINK_SPEEDS_GBPS:
        usable = [str(count) for count in (1, 2, 4, 8) if intent.link_speed / count in LINK_SPEEDS_GBPS]
        message = f"{speed_text(intent.link_speed)} does not split into {planes} links of a supported speed"
        raise IntentError.at(("topology", "planes"), message, f"use {' or '.join(usable)}")
    nic = stated_nic or generic_nic(catalog, planes, intent.link_speed // planes)
    gpus = intent.server.gpus if isinstance(intent.server, GenericServer) else _GENERIC_SERVER_GPUS
    return generic_server(catalog, gpus, nic), nic


def host_options(intent: Intent, catalog: Catalog) -> list[HostSpec]:
    """The server with its ports, in each way that its NIC can give the intent's speed."""
    server, nic = _server_and_nic(intent, catalog)
    options = []
    for mode in _nic_modes(nic, intent):
        per_cage = mode.links // mode.cages
        cages = tuple(
            tuple((gpu, first + plane) for gpu in gpus for plane in range(per_cage))
            for gpus in server.gpus_by_cage or [(gpu,) for gpu in range(server.gpus)]
            for first in range(0, mode.links, per_cage)
        )
        options.append(HostSpec(server, nic, PortMode(mode.cage or nic.cage, len(cages[0]), mode.gbps), cages))
    return options


def _wastes_nothing(mode: PortMode) -> bool:
    return mode.ports * mode.gbps == mode.cage.lanes * mode.cage.lane_gbps * mode.cages_taken


def _default_switch(intent: Intent, catalog: Catalog, speeds: set[int], hosts: list[PortMode]) -> Switch:
    protocol = protocol_of(intent)
    for switch in (catalog.switches[id_] for id_ in catalog.defaults.default_switches):
        if (
            switch.protocol == protocol
            and _runs(switch, intent.nos)
            and all(any(map(_wastes_nothing, switch.port_modes(gbps))) for gbps in speeds)
            and any(can_join(catalog, host, mode, protocol) for host in hosts for mode in switch.port_modes(host.gbps))
        ):
            return switch
    if intent.nos not in (None, "frr"):
        wanted = " and ".join(map(speed_text, sorted(speeds)))
        raise IntentError.at(("nos",), f"no default switch runs {intent.nos} at {wanted}", "name a switch, or use frr")
    return generic_switch(catalog, _GENERIC_SWITCH_PORTS, max(speeds), protocol)


def _switches(intent: Intent, catalog: Catalog, hosts: list[PortMode], uplink_gbps: int) -> list[Switch]:
    stated, protocol = _stated_switches(intent), protocol_of(intent)
    switches: list[Switch] = []
    for tier in TIERS:
        speeds = {hosts[0].gbps, uplink_gbps} if tier == "leaf" else {uplink_gbps}
        if tier not in stated:
            switches.append(switches[-1] if switches else _default_switch(intent, catalog, speeds, hosts))
            continue
        key, choice = stated[tier]
        if isinstance(choice, GenericSwitch):
            switch = generic_switch(catalog, choice.ports, choice.speed, protocol)
        else:
            switch = find_part(catalog.switches, choice, key)
        if switch.protocol != protocol:
            raise IntentError.at(
                key, f"{switch.id} is an {switch.protocol} switch", f"choose one for {intent.transport}"
            )
        for gbps in sorted(speeds):
            if not switch.port_modes(gbps):
                modes = ", ".join(map(str, switch.port_modes()))
                message = f"{switch.id} has no {speed_text(gbps)} ports; its cages run as {modes}"
                raise IntentError.at(
                    key, message, "choose another switch, or change link_speed or topology.uplink_speed"
                )
        switches.append(switch)
    return switches


def densest_pair(
    catalog: Catalog, lower: list[PortMode], upper: list[PortMode], protocol: Protocol
) -> tuple[PortMode, PortMode]:
    """The densest modes that some optics join. Where none do, cabling will say so."""
    pairs = list(product(lower, upper))
    return next((pair for pair in pairs if can_join(catalog, *pair, protocol)), pairs[0])


def resolve_hardware(intent: Intent, catalog: Catalog) -> tuple[HostSpec, TierSpec, TierSpec, TierSpec]:
    hosts, protocol = host_options(intent, catalog), protocol_of(intent)
    host_modes = [host.mode for host in hosts]
    host_gbps = host_modes[0].gbps
    uplink_gbps = intent.topology.uplink_speed or host_gbps
    leaf, spine, core = _switches(intent, catalog, host_modes, uplink_gbps)
    host_mode, leaf_down = densest_pair(catalog, host_modes, leaf.port_modes(host_gbps), protocol)
    leaf_up, spine_down = densest_pair(catalog, leaf.port_modes(uplink_gbps), spine.port_modes(uplink_gbps), protocol)
    spine_up, core_down = densest_pair(catalog, spine.port_modes(uplink_gbps), core.port_modes(uplink_gbps), protocol)
    ratio = intent.oversubscription
    leaf_ratio, spine_ratio = (ratio.leaf, ratio.spine) if isinstance(ratio, RatioByTier) else (ratio, Fraction(1))
    return (
        hosts[host_modes.index(host_mode)],
        TierSpec(leaf, intent.nos or leaf.nos[0], leaf_down, leaf_up, leaf_ratio),
        TierSpec(spine, intent.nos or spine.nos[0], spine_down, spine_up, spine_ratio),
        TierSpec(core, intent.nos or core.nos[0], core_down, core_down, Fraction(1)),
    )
