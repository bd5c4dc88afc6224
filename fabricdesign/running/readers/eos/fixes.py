"""Word a change in EOS's commands, which are those of pyavd's templates."""

from __future__ import annotations

from dataclasses import asdict

from fabricdesign.nos import load_nos
from fabricdesign.running.model import changes
from fabricdesign.running.model.qos import Depth, PortQos
from fabricdesign.running.model.routing import BgpNeighbor
from fabricdesign.running.model.switch import RunningPort, RunningSwitch
from fabricdesign.running.readers.blocks.fixes import (
    BgpChange,
    QosChange,
    anycast_commands,
    block,
    depth_text,
    lag_or_port,
    members,
    port_fix,
    remote_asn,
    router_opener,
    session_option_words,
    target_commands,
    vrf_fix,
)

_INDENT = "   "
_FEC_COMMANDS = {
    "rs": ["error-correction encoding reed-solomon"],
    "fc": ["error-correction encoding fire-code"],
    "none": ["no error-correction encoding"],
    "auto": ["default error-correction encoding"],
}
_SPEEDS_OF_ONE_LANE_COUNT = {1: "1g", 10: "10g", 25: "25g", 40: "40g"}
"""A faster speed names its lanes, which a config does not tell."""
_WATCHDOG_COMMANDS = [
    "priority-flow-control pause watchdog default timeout 0.40",
    "priority-flow-control pause watchdog default recovery-time 0.40",
    "priority-flow-control pause watchdog default polling-interval 0.200",
    "priority-flow-control pause watchdog action drop",
]
_ECN_UNITS = ("bytes", "segments", "nanoseconds")


def fix_lines(switch: RunningSwitch, change: changes.Change) -> list[str]:
    """Give the lines to paste after `configure`."""
    if isinstance(change, QosChange):
        return _qos_fix(switch, change)
    if isinstance(change, BgpChange):
        return _bgp_fix(switch, change) if router_opener(switch) else []
    match change:
        case changes.SetSessionOption() | changes.RemoveSessionOption():
            return _session_fix(switch, change) if router_opener(switch) else []
        case changes.SetSpeed():
            return _speed_fix(switch, change)
        case changes.MapQueue():
            port = switch.ports.get(change.port)
            command = port.qos.names["queue command"] if port and port.qos else ""
            return [f"qos map traffic-class {change.traffic_class} to {command or 'tx-queue'} {change.queue}"]
        case changes.SetFec():
            return _on_port(change.port, _fec_commands(switch, change))
        case changes.LeaveVrf() | changes.JoinVrf():
            return vrf_fix(switch, change, "vrf", _INDENT)
        case changes.SetSharedAddress():
            return _shared_address_fix(switch, change)
        case changes.SetMlagId():
            return _on_port(change.port, [f"mlag {change.mlag_id}"])
        case changes.ExportHosts() if f"BGP has vlan {change.vlan}" in switch.names:
            bundle = switch.names.get(f"bundle of vlan {change.vlan}")
            opener = f"vlan-aware-bundle {bundle}" if bundle else f"vlan {change.vlan}"
            return block(_INDENT, [router_opener(switch), opener], ["redistribute learned"])
        case changes.SetUdpPort():
            return _on_port("Vxlan1", [f"vxlan udp-port {change.udp_port}"])
        case changes.SetVni():
            instance = change.instance
            command = f"vxlan {instance.kind} {instance.name} vni"
            removal = [f"no {command} {instance.vni.value}"] if instance.vni else []
            return _on_port("Vxlan1", [*removal, f"{command} {change.vni}"])
        case changes.SetRouteTargets():
            return _targets_fix(switch, change)
    return port_fix(switch, change, _INDENT)


def _on_port(name: str, commands: list[str]) -> list[str]:
    return block(_INDENT, [f"interface {name}"], commands)


def _shared_address_fix(switch: RunningSwitch, change: changes.SetSharedAddress) -> list[str]:
    if switch.ports[change.port].kind == "loopback":
        return port_fix(switch, changes.SetAddress(**asdict(change)), _INDENT)
    commands = anycast_commands(switch, change.port, change.address)
    return _on_port(change.port, [f"no ip address virtual {change.replaces}", *commands]) if commands else []


def _fec_commands(switch: RunningSwitch, change: changes.SetFec) -> list[str]:
    port = switch.ports.get(change.port)
    if port and port.fec and {port.fec.value, change.fec} == {"rs", "fc"}:
        # Encodings add up, so the old one must go first.
        return _FEC_COMMANDS["auto"] + _FEC_COMMANDS[change.fec]
    return _FEC_COMMANDS[change.fec]


def _speed_fix(switch: RunningSwitch, change: changes.SetSpeed) -> list[str]:
    """Spell a speed as the switch's other ports do, if all agree that negotiate as this port does."""
    if change.lanes:
        return _on_port(change.port, [f"speed {change.gbps:g}g-{change.lanes}"])
    spellings = switch.names.get(f"speed {change.gbps:g}", "").splitlines()
    port = switch.ports.get(change.port)
    if len(spellings) > 1 and port and port.negotiates:
        spellings = [spelling for spelling in spellings if ("auto" in spelling.split()) == port.negotiates.value]
    if len(spellings) == 1:
        return _on_port(change.port, spellings)
    if change.gbps in _SPEEDS_OF_ONE_LANE_COUNT:
        return _on_port(change.port, [f"speed {_SPEEDS_OF_ONE_LANE_COUNT[int(change.gbps)]}"])
    return []


def _qos_fix(switch: RunningSwitch, change: QosChange) -> list[str]:
    port = switch.ports.get(change.port)
    qos = port.qos if port else next(iter(switch.unbound_qos), None)
    if qos is None:
        return []
    if profile := _missing_profile(switch, qos, change):
        return _on_port(lag_or_port(switch, change.port), [f"service-profile {profile}"])
    match change:
        case changes.TrustDscp():
            return _in_profile_or_port(qos, [lag_or_port(switch, change.port)], ["qos trust"], ["qos trust dscp"])
        case changes.MapDscp():
            return _map_fix(qos, change.dscp, change.traffic_class)
        case changes.MakeLossless():
            return _lossless_fix(qos, members(switch, change.port), change)
        case changes.SetEcn():
            return _ecn_fix(qos, members(switch, change.port), change)
    lines = [] if "watchdog timeout" in qos.names else list(_WATCHDOG_COMMANDS)
    if "watchdog off" in qos.names:
        commands = ["priority-flow-control pause watchdog"]
        lines += _in_profile_or_port(qos, members(switch, change.port), ["qos watchdog"], commands)
    return lines


def _missing_profile(switch: RunningSwitch, qos: PortQos, change: QosChange) -> str:
    """Find the profile that makes the change, for a port with none: the only one that its like ports use."""
    port = switch.ports.get(change.port)
    if port is None or qos.names["profile"] or any(setting.startswith("qos") for setting in qos.names):
        return ""
    like = [other for other in switch.ports.values() if _gbps(other) == _gbps(port)]
    profiles = {other.qos.names["profile"] for other in like if other.qos and _is_made_by_profile(other.qos, change)}
    return profiles.pop() if len(profiles) == 1 else ""


def _gbps(port: RunningPort) -> float | None:
    return port.speed_gbps.value if port.speed_gbps else None


def _is_made_by_profile(qos: PortQos, change: QosChange) -> bool:
    if any(setting.startswith("qos") for setting in qos.names) or not qos.names["profile"]:
        return False
    match change:
        case changes.TrustDscp():
            return bool(qos.trust and qos.trust.value == "dscp" and not qos.trust.is_default)
        case changes.MakeLossless() if found := qos.classes.get(change.traffic_class):
            mapped = qos.class_by_dscp.get(change.dscp) if change.dscp is not None else None
            is_mapped = change.dscp is None or bool(mapped and mapped.value == change.traffic_class)
            has_priority = bool(found.priority and found.priority.value == change.priority)
            return is_mapped and has_priority and bool(found.no_drop and found.no_drop.value)
        case changes.SetEcn() if found := qos.classes.get(change.traffic_class):
            return bool(found.ecn and found.ecn.value == change.ecn)
    return False


def _in_profile_or_port(qos: PortQos, ports: list[str], settings: list[str], commands: list[str]) -> list[str]:
    """Put commands in the port's profile, whose other ports have the same fault, unless the port overrules it."""
    if qos.names["profile"] and not any(setting in qos.names for setting in settings):
        return block(_INDENT, [f"qos profile {qos.names['profile']}"], commands)
    return [line for port in ports for line in _on_port(port, commands)]


def _map_fix(qos: PortQos, dscp: int, traffic_class: str) -> list[str]:
    if traffic_class not in qos.classes or str(dscp) in qos.names["policy dscps"].split():
        return []
    return [f"qos map dscp {dscp} to traffic-class {traffic_class}"]


def _lossless_fix(qos: PortQos, ports: list[str], change: changes.MakeLossless) -> list[str]:
    if change.traffic_class not in qos.classes:
        return []
    lines = ["no priority-flow-control all off"] if "pfc off" in qos.names else []
    if change.dscp is not None:
        present = qos.class_by_dscp.get(change.dscp)
        if not present or present.value != change.traffic_class:
            lines += _map_fix(qos, change.dscp, change.traffic_class)
    priority = qos.classes[change.traffic_class].priority
    if not priority or priority.value != change.priority:
        lines.append(f"qos map cos {change.priority} to traffic-class {change.traffic_class}")
        lines.append(f"qos map traffic-class {change.traffic_class} to cos {change.priority}")
    commands = ["priority-flow-control on", f"priority-flow-control priority {change.priority} no-drop"]
    return lines + _in_profile_or_port(qos, ports, ["qos pfc", f"qos no-drop {change.priority}"], commands)


def _ecn_fix(qos: PortQos, ports: list[str], change: changes.SetEcn) -> list[str]:
    traffic_class = qos.classes.get(change.traffic_class)
    if traffic_class is None or traffic_class.queue is None:
        return []
    low, high, percent = change.ecn
    if not (low and high and low.unit == high.unit and low.unit in _ECN_UNITS):
        profile = load_nos("eos").buffer_profiles[0]
        low, high = (Depth(size, "bytes") for size in profile.ecn_bytes or ())
    command = f"random-detect ecn minimum-threshold {depth_text(low)} maximum-threshold {depth_text(high)}"
    if percent:
        command += f" max-mark-probability {percent:.0f}"
    queue = traffic_class.queue.value
    commands = block(_INDENT, [f"{qos.names['queue command'] or 'tx-queue'} {queue}"], [command])
    return _in_profile_or_port(qos, ports, [f"qos ecn {queue}"], commands)


def _bgp_fix(switch: RunningSwitch, change: BgpChange) -> list[str]:
    openers = [router_opener(switch)]
    if change.vrf:
        openers.append(f"vrf {change.vrf}")
    match change:
        case changes.WidenEcmp():
            commands = _ecmp_commands(switch, change)
        case changes.SetRemoteAs():
            neighbor = change.neighbor
            asn = remote_asn(switch, change.remote_as)
            commands = _session_commands(neighbor.address, neighbor.port, neighbor.group, asn)
        case changes.AddNeighbor():
            commands = _new_neighbor_commands(switch, change)
        case changes.ActivateFamily():
            # A session over a port has no name of its own.
            name = change.neighbor.address or change.neighbor.group
            if not name:
                return []
            commands = block(_INDENT, [f"address-family {change.family}"], [f"neighbor {name} activate"])
        case changes.SetRouterId():
            commands = [f"router-id {change.router_id}"]
        case changes.AnnounceNetwork():
            commands = block(_INDENT, [f"address-family {change.family}"], [f"network {change.prefix}"])
    return block(_INDENT, openers, commands) if commands else []


def _session_fix(switch: RunningSwitch, change: changes.SessionChange) -> list[str]:
    # A session over a port has no name of its own.
    name = change.neighbor.group if change.on_group else change.neighbor.address
    if not name:
        return []
    openers = [router_opener(switch)]
    # Groups are the router's, whatever VRF their members are in.
    if change.vrf and not change.on_group:
        openers.append(f"vrf {change.vrf}")
    if isinstance(change, changes.RemoveSessionOption):
        return block(_INDENT, openers, [f"no neighbor {name} {change.option}"])
    words = session_option_words(switch, change)
    return block(_INDENT, openers, [f"neighbor {name} {words}"]) if words else []


def _ecmp_commands(switch: RunningSwitch, change: changes.WidenEcmp) -> list[str]:
    router = switch.routing.bgp.get(change.vrf)
    paths = max(change.paths, router.max_paths.value) if router and router.max_paths else change.paths
    commands = [f"maximum-paths {paths} ecmp {paths}"]
    if change.across_asns and router and router.multipath_across_asns and not router.multipath_across_asns.value:
        commands.append("bgp bestpath as-path multipath-relax")
    return commands


def _session_commands(address: str, port: str, group: str, asn: int | None) -> list[str]:
    if asn and address:
        return [f"neighbor {address} remote-as {asn}"]
    if asn and group:
        return [f"neighbor interface {port} peer-group {group} remote-as {asn}"]
    return []


def _new_neighbor_commands(switch: RunningSwitch, change: changes.AddNeighbor) -> list[str]:
    like = change.like or change.replaces
    group = like.group if like else ""
    commands = _session_commands(change.address, change.port, group, remote_asn(switch, change.remote_as))
    if not commands:
        return []
    if change.address and group:
        commands.insert(0, f"neighbor {change.address} peer group {group}")
    elif change.address and like:
        commands += _copied_commands(change.address, like)
    if old := change.replaces:
        commands.insert(0, f"no neighbor {old.address}" if old.address else f"no neighbor interface {old.port}")
    return commands


def _copied_commands(address: str, like: BgpNeighbor) -> list[str]:
    commands = [f"neighbor {address} update-source {like.update_source.value}"] if like.update_source else []
    if like.is_multihop and like.is_multihop.value:
        commands.append(f"neighbor {address} ebgp-multihop {changes.MULTIHOP_TTL}")
    if like.families and "evpn" in like.families.value:
        commands.append(f"neighbor {address} send-community")
    if like.families and not like.families.is_default:
        for family in sorted(like.families.value):
            commands += block(_INDENT, [f"address-family {family}"], [f"neighbor {address} activate"])
    return commands


def _targets_fix(switch: RunningSwitch, change: changes.SetRouteTargets) -> list[str]:
    instance = change.instance
    if not router_opener(switch) or any("*" in target for target in change.imports | change.exports):
        return []
    opener = f"{instance.kind} {instance.name}"
    if f"targets of {opener} span domains" in switch.names:
        # The commands below would not take back a target of `domain all`.
        return []
    if instance.kind == "vlan" and (bundle := switch.names.get(f"bundle of vlan {instance.name}")):
        opener = f"vlan-aware-bundle {bundle}"
    family = "evpn " if instance.kind == "vrf" else ""
    commands = target_commands(f"route-target import {family}{{}}", instance.imports, change.imports)
    commands += target_commands(f"route-target export {family}{{}}", instance.exports, change.exports)
    return block(_INDENT, [router_opener(switch), opener], commands)
