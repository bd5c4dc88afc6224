"""Chooses the server and NIC that an intent names or implies."""

from __future__ import annotations

from fabricdesign.catalog import Catalog, Nic, PortMode, Server
from fabricdesign.catalog.generic import LINK_SPEEDS_GBPS, generic_nic, generic_server
from fabricdesign.catalog.parts import NicMode, Protocol
from fabricdesign.errors import IntentError
from fabricdesign.intent.lookup import find_part
from fabricdesign.intent.schema import GenericServer, Intent
from fabricdesign.intent.spec import HostSpec
from fabricdesign.units import speed_text

_GENERIC_SERVER_GPUS = 8


def protocol_of(intent: Intent) -> Protocol:
    return "ethernet" if intent.transport == "roce" else "infiniband"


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
