"""Words changes to BGP for a switch that keeps it in CONFIG_DB's tables."""

from __future__ import annotations

import ipaddress

from fabricdesign.running.model import changes
from fabricdesign.running.model.routing import BgpNeighbor, Family, RemoteAs
from fabricdesign.running.model.switch import RunningSwitch
from fabricdesign.running.readers.sonic.commands import Words, delete, set_fields

_FAMILY_NAMES: dict[Family, str] = {"ipv4": "ipv4_unicast", "ipv6": "ipv6_unicast", "evpn": "l2vpn_evpn"}
_MULTIHOP_FIELDS = {"ebgp_multihop": "true", "ebgp_multihop_ttl": str(changes.MULTIHOP_TTL)}


def table_commands(switch: RunningSwitch, change: changes.Change) -> list[Words]:
    if switch.names.get("bgp") == "frrcfgd":
        return _frrcfgd_commands(switch, change)
    # bgpcfgd can change nothing of a session but its admin status, so the session is made anew.
    match change:
        case changes.SetRemoteAs():
            return _templated_neighbor(switch, change.vrf, change.neighbor.address, change.remote_as, change.neighbor)
        case changes.AddNeighbor():
            return _templated_neighbor(switch, change.vrf, change.address, change.remote_as, change.replaces)
        case changes.RemoveSessionOption(option="shutdown", on_group=False) if change.neighbor.address:
            table = f"BGP_NEIGHBOR|{change.vrf}" if change.vrf else "BGP_NEIGHBOR"
            return [set_fields(f"{table}|{change.neighbor.address}", {"admin_status": "up"})]
    return []


def _templated_neighbor(
    switch: RunningSwitch, vrf: str, address: str, remote_as: RemoteAs, replaces: BgpNeighbor | None
) -> list[Words]:
    local = _local_address(switch, vrf, address) if address else ""
    if not local or not isinstance(remote_as, int):
        return []
    table = f"BGP_NEIGHBOR|{vrf}" if vrf else "BGP_NEIGHBOR"
    commands = [delete(f"{table}|{replaces.address or replaces.port}")] if replaces else []
    name = switch.names.get(f"name {replaces.address}") if replaces else None
    fields = {"asn": str(remote_as), "name": name or address, "local_addr": local, "admin_status": "up"}
    return [*commands, set_fields(f"{table}|{address}", fields)]


def _local_address(switch: RunningSwitch, vrf: str, address: str) -> str:
    """Find the switch's own address on a neighbor's subnet, without which bgpcfgd starts no session."""
    for port in switch.ports.values():
        for stated in port.addresses if port.vrf == vrf else ():
            interface = ipaddress.ip_interface(stated.value)
            if ipaddress.ip_address(address) in interface.network:
                return str(interface.ip)
    return ""


def _as_field(remote_as: RemoteAs) -> dict[str, str]:
    if isinstance(remote_as, int):
        return {"asn": str(remote_as)}
    return {} if remote_as == "any" else {"peer_type": remote_as}


def _activate(vrf: str, name: str, family: Family) -> Words:
    return set_fields(f"BGP_NEIGHBOR_AF|{vrf or 'default'}|{name}|{_FAMILY_NAMES[family]}", {"admin_status": "up"})


def _frrcfgd_commands(switch: RunningSwitch, change: changes.Change) -> list[Words]:
    match change:
        case changes.WidenEcmp():
            vrf = change.vrf or "default"
            field = "max_ibgp_paths" if change.is_ibgp else "max_ebgp_paths"
            relax = [set_fields(f"BGP_GLOBALS|{vrf}", {"load_balance_mp_relax": "true"})] if change.across_asns else []
            return [
                *relax,
                set_fields(f"BGP_GLOBALS_AF|{vrf}|ipv4_unicast", {field: str(change.paths)}),
                set_fields(f"BGP_GLOBALS_AF|{vrf}|ipv6_unicast", {field: str(change.paths)}),
            ]
        case changes.SetRemoteAs() if isinstance(change.remote_as, int):
            key = f"BGP_NEIGHBOR|{change.vrf or 'default'}|{change.neighbor.address or change.neighbor.port}"
            return [set_fields(key, _as_field(change.remote_as))]
        case changes.ActivateFamily():
            return [_activate(change.vrf, change.neighbor.address or change.neighbor.port, change.family)]
        case changes.AddNeighbor() if change.remote_as != "any":
            return _add_neighbor(change)
        case changes.SetRouterId():
            return [set_fields(f"BGP_GLOBALS|{change.vrf or 'default'}", {"router_id": change.router_id})]
        case changes.SetSessionOption() | changes.RemoveSessionOption():
            return _session_option(change)
        case changes.SetRouteTargets() if switch.names.get("route_targets") != "listed":
            return _set_route_targets(change)
    return []


def _session_option(change: changes.SessionChange) -> list[Words]:
    """Word an option that has a plain field. frrcfgd takes a password only as an encrypted one."""
    neighbor = change.neighbor
    if isinstance(change, changes.SetSessionOption):
        fields = {"bfd": {"bfd": "true"}, "update-source": {"local_addr": change.value}, "multihop": _MULTIHOP_FIELDS}
    else:
        fields = {"bfd": {"bfd": "false"}, "passive": {"passive_mode": "false"}, "shutdown": {"admin_status": "up"}}
    if change.option not in fields:
        return []
    table = "BGP_PEER_GROUP" if change.on_group else "BGP_NEIGHBOR"
    name = neighbor.group if change.on_group else neighbor.address or neighbor.port
    return [set_fields(f"{table}|{change.vrf or 'default'}|{name}", fields[change.option])]


def _add_neighbor(change: changes.AddNeighbor) -> list[Words]:
    table = f"BGP_NEIGHBOR|{change.vrf or 'default'}"
    name = change.address or change.port
    like = change.like or change.replaces
    commands = [delete(f"{table}|{change.replaces.address or change.replaces.port}")] if change.replaces else []
    fields = _as_field(change.remote_as)
    if like and like.group:
        fields["peer_group_name"] = like.group
    elif like and like.update_source and like.is_multihop and like.is_multihop.value:
        fields |= {"local_addr": like.update_source.value} | _MULTIHOP_FIELDS
    commands.append(set_fields(f"{table}|{name}", fields))
    usual_family: Family = "ipv6" if ":" in name else "ipv4"
    families = sorted(like.families.value) if like and like.families else [usual_family]
    return commands + [_activate(change.vrf, name, family) for family in families]


def _set_route_targets(change: changes.SetRouteTargets) -> list[Words]:
    instance = change.instance
    table = f"BGP_GLOBALS_EVPN_RT|{instance.name}|l2vpn_evpn"
    if instance.vni is None:
        return []
    if instance.kind == "vlan":
        table = f"BGP_GLOBALS_EVPN_VNI_RT|default|l2vpn_evpn|{instance.vni.value}"
    stated = [present for present in (instance.imports, instance.exports) if present and not present.is_default]
    commands = [delete(f"{table}|{target}") for target in sorted({each for old in stated for each in old.value})]
    # With none stated, FRR derives the wildcard import itself.
    imports = frozenset() if change.imports == {f"*:{instance.vni.value}"} else change.imports
    for target in sorted(imports | change.exports):
        direction = "import" if target in imports else "export"
        if target in imports & change.exports:
            direction = "both"
        commands.append(set_fields(f"{table}|{target}", {"route-target-type": direction}))
    return commands
