"""Words a change as commands for a SONiC switch's shell, which end by saving the config.

QoS has next to no `config` commands, so its entries are written straight to CONFIG_DB.
"""

from __future__ import annotations

import shlex

from fabricdesign.running.model import changes
from fabricdesign.running.model.switch import RunningSwitch
from fabricdesign.running.readers.frr.fixes import routing_lines
from fabricdesign.running.readers.sonic.bgp_fixes import table_commands
from fabricdesign.running.readers.sonic.commands import Words, config, set_fields, vtysh
from fabricdesign.running.readers.sonic.qos_fixes import qos_commands


def fix_lines(switch: RunningSwitch, change: changes.Change) -> list[str]:
    """Give the commands for a change, or none where we know of none."""
    in_database = _port_commands(switch, change) or qos_commands(switch, change)
    in_frr: list[str] = []
    if isinstance(change, changes.SetVni):
        in_database = _vni_commands(switch, change)
        if not in_database:
            return []
    if switch.names.get("bgp") == "frr":
        # SONiC starts bfdd only where frrcfgd manages FRR.
        if isinstance(change, changes.SetSessionOption) and change.option == "bfd":
            return []
        in_frr = routing_lines(switch, change)
    else:
        in_database = in_database or table_commands(switch, change)
    commands = [*in_database, config("save", "-y")] if in_database else []
    if in_frr:
        commands.append(vtysh(in_frr))
    lines = [shlex.join(command) for command in commands]
    return lines if all(line.isprintable() for line in lines) else []


def _port_commands(switch: RunningSwitch, change: changes.Change) -> list[Words]:
    match change:
        case changes.EnablePort():
            return [config("interface", "startup", name) for name in _shut_ports(switch, change.port)]
        case changes.SetMtu():
            return _mtu_commands(switch, change)
        case changes.SetSpeed():
            mbps = str(round(change.gbps * 1000))
            commands = [config("interface", "speed", change.port, mbps)]
            port = switch.ports.get(change.port)
            if port and port.negotiates and port.negotiates.value:
                commands.append(config("interface", "advertised-speeds", change.port, mbps))
            return commands
        case changes.SetFec():
            return [config("interface", "fec", change.port, change.fec)]
        case changes.LeaveVrf() | changes.JoinVrf() if not switch.ports[change.port].shared_addresses:
            # A change of VRF clears the port's addresses.
            addresses = switch.ports[change.port].addresses
            restored = [config("interface", "ip", "add", change.port, address.value) for address in addresses]
            if isinstance(change, changes.JoinVrf):
                return [config("interface", "vrf", "bind", change.port, change.vrf), *restored] if restored else []
            return [config("interface", "vrf", "unbind", change.port), *restored] if restored else []
        case changes.RemoveAddress():
            return [config("interface", "ip", "remove", change.port, change.address)]
        case changes.SetAddress():
            commands = [config("interface", "ip", "add", change.port, change.address)]
            if not change.replaces:
                return commands
            removal = config("interface", "ip", "remove", change.port, change.replaces)
            return [removal, *commands]
    return []


def _shut_ports(switch: RunningSwitch, name: str) -> list[str]:
    port = switch.ports.get(name)
    parent = switch.ports.get(port.parent) if port else None
    if parent and parent.enabled and not parent.enabled.value:
        return [parent.name, name]
    return [name]


def _mtu_commands(switch: RunningSwitch, change: changes.SetMtu) -> list[Words]:
    port = switch.ports.get(change.port)
    if port and port.parent:
        port = switch.ports.get(port.parent)
    if port is None:
        return []
    mtu = str(change.ip_mtu)
    if port.kind == "physical":
        return [config("interface", "mtu", port.name, mtu)]
    table = {"lag": "PORTCHANNEL", "vlan": "VLAN"}.get(port.kind)
    return [set_fields(f"{table}|{port.name}", {"mtu": mtu})] if table else []


def _vni_commands(switch: RunningSwitch, change: changes.SetVni) -> list[Words]:
    instance = change.instance
    tunnel = switch.names.get("vtep")
    if instance.vni is None and instance.kind == "vrf" and f"vlan {change.vni}" in switch.names:
        return [config("vrf", "add_vrf_vni_map", instance.name, str(change.vni))]
    if tunnel and instance.vni is None and instance.kind == "vlan":
        return [config("vxlan", "map", "add", tunnel, instance.name, str(change.vni))]
    if not (tunnel and instance.vni):
        return []
    old = str(instance.vni.value)
    new = str(change.vni)
    vlan = switch.names.get(f"vlan {old}")
    commands = []
    if vlan:
        commands = [config("vxlan", "map", "del", tunnel, vlan, old), config("vxlan", "map", "add", tunnel, vlan, new)]
    if instance.kind == "vlan":
        return commands
    if not vlan and f"vlan {new}" not in switch.names:
        return []
    return [
        config("vrf", "del_vrf_vni_map", instance.name),
        *commands,
        config("vrf", "add_vrf_vni_map", instance.name, new),
    ]
