"""Puts a SONiC switch together from its CONFIG_DB and its FRR config."""

from __future__ import annotations

import re
import shlex
from collections.abc import Iterable
from dataclasses import replace
from typing import TypeVar

from fabricdesign.running.model.config_text import ConfigText
from fabricdesign.running.model.switch import NameUse, RunningSwitch, Slip, UnreadLine
from fabricdesign.running.model.values import Place
from fabricdesign.running.readers.frr.features import unadvertised_vnis
from fabricdesign.running.readers.frr.fixes import fix_names
from fabricdesign.running.readers.frr.parser import parse, parse_text
from fabricdesign.running.readers.frr.routing import routing_of, undefined_names
from fabricdesign.running.readers.frr.session_slips import session_slips
from fabricdesign.running.readers.sonic import defaults, overlay
from fabricdesign.running.readers.sonic.bgp_tables import add_bgp
from fabricdesign.running.readers.sonic.commands import config as config_command
from fabricdesign.running.readers.sonic.commands import set_fields, vtysh
from fabricdesign.running.readers.sonic.database import Database, read_database
from fabricdesign.running.readers.sonic.ports import read_ports
from fabricdesign.running.readers.sonic.qos import read_qos
from fabricdesign.running.readers.sonic.tables import SKIPPED_TABLES

Note = TypeVar("Note", NameUse, Slip, UnreadLine)
_TABLE_NAME = re.compile(r"[A-Z][A-Z0-9_]{1,50}")
_ADAPTIVE_ROUTING = re.compile(r"^ARS?_|^DLB|^FG_NHG")
# The host name of an image that nobody has named.
_FACTORY_NAME = "sonic"


def read(config: ConfigText, companion: ConfigText | None = None) -> RunningSwitch:
    """Read a CONFIG_DB. BGP comes from FRR's config where that has any, and otherwise from the tables."""
    database = read_database(config)
    metadata = database.metadata
    frr = parse_text(companion) if companion else parse(config.file, database.frr_lines)
    qos = read_qos(database)
    ports = read_ports(database, qos, frr.interfaces)

    is_in_frr = bool(frr.routers)
    keeps_own_files = metadata.text("docker_routing_config_mode") in defaults.MODES_WITH_OWN_FRR_FILES
    if is_in_frr or keeps_own_files:
        has_all_routing = not frr.is_cut_off and (is_in_frr or frr.is_framed)
    else:
        has_all_routing = database.is_whole
    has_bgp_tables = bool(database.table("BGP_NEIGHBOR") or database.table("BGP_GLOBALS"))
    if not is_in_frr and (not keeps_own_files or (has_bgp_tables and not frr.is_framed)):
        add_bgp(database, ports, frr)
    if keeps_own_files and not (companion or database.frr_lines):
        place = metadata.place_of("docker_routing_config_mode")
        database.unread.append(UnreadLine(place, "routing, which is in a frr.conf that was not given"))

    vni_by_vlan = overlay.vni_by_vlan(database)
    overlay.add_vrf_vnis(database, frr, {vni.value for vni in vni_by_vlan.values()})
    overlay.add_static_routes(database, frr)
    overlay.add_device_state(database, frr)
    tunnel, vtep_source = overlay.vtep(database)
    routed_vnis = {vni.value for vni in frr.vni_by_vrf.values()}
    bridged = {vlan: vni for vlan, vni in vni_by_vlan.items() if vni.value not in routed_vnis}
    routing = routing_of(frr, has_all_routing, vtep_source, bridged)
    if database.has_unread_table(_ADAPTIVE_ROUTING):
        routing = replace(routing, load_balancing=None)
    if has_all_routing:
        database.undefined += undefined_names(frr)
    if has_all_routing and is_in_frr:
        database.slips += session_slips(frr, routing)
        database.slips += unadvertised_vnis(frr, routing, lambda lines: [shlex.join(vtysh(lines))])
    elif has_all_routing and database.table("BGP_GLOBALS"):
        advertise = set_fields("BGP_GLOBALS_AF|default|l2vpn_evpn", {"advertise-all-vni": "true"})
        commands = [shlex.join(advertise), shlex.join(config_command("save", "-y"))]
        database.slips += unadvertised_vnis(frr, routing, lambda _: commands)

    lines_skipped = _sort_other_tables(database)
    names = qos.names | fix_names(frr) | {f"vlan {vni.value}": vlan for vlan, vni in vni_by_vlan.items()}
    names |= _bgp_names(database, is_in_frr) | {"vtep": tunnel}
    hostname = metadata.text("hostname") or (frr.hostname.value if frr.hostname else "")
    return RunningSwitch(
        name=hostname if hostname not in ("", _FACTORY_NAME) else config.fallback_name or hostname,
        dialect="sonic",
        files=(config.file, companion.file) if companion else (config.file,),
        place=metadata.place_of("hostname"),
        is_whole=database.is_whole and has_all_routing,
        model=metadata.text("hwsku"),
        ports=ports,
        unbound_qos=qos.unbound,
        routing=routing,
        mlag=overlay.mlag(database),
        undefined=_once(database.undefined),
        unused=qos.unused,
        slips=_once(database.slips + frr.slips),
        unread=_once(database.unread + frr.unread),
        lines_skipped=lines_skipped + frr.lines_skipped,
        names=names,
    )


def _bgp_names(database: Database, is_in_frr: bool) -> dict[str, str]:
    """Note where BGP is kept and in what form, for a fix to use the same."""
    if is_in_frr:
        return {"bgp": "frr"}
    if not database.table("BGP_GLOBALS"):
        neighbors = database.table("BGP_NEIGHBOR")
        return {"bgp": "bgpcfgd"} | {f"name {key}": entry.text("name") for key, entry in neighbors.items()}
    families = [*database.table("BGP_GLOBALS_AF").values(), *database.table("BGP_GLOBALS_EVPN_VNI").values()]
    is_listed = any(field.endswith("-rts") for entry in families for field in entry.fields)
    return {"bgp": "frrcfgd", "route_targets": "listed" if is_listed else "keyed"}


def _once(notes: Iterable[Note]) -> tuple[Note, ...]:
    return tuple(dict.fromkeys(notes))


def _sort_other_tables(database: Database) -> int:
    """Note the tables that we don't read and that may matter, and count the lines of those that don't."""
    skipped: set[int] = set()
    for name, lines in database.table_lines.items():
        if name in database.tables:
            continue
        if name.startswith(SKIPPED_TABLES):
            skipped.update(lines)
        else:
            keywords = name if _TABLE_NAME.fullmatch(name) else "an unknown table"
            database.unread.append(UnreadLine(Place(database.file, lines.start), keywords))
    return len(skipped)
