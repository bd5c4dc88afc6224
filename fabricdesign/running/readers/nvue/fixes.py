"""Words a change as `nv set` commands in the syntax of the switch's release, which it takes however it was saved."""

from __future__ import annotations

import shlex
from typing import NamedTuple, assert_never

from fabricdesign.running.model import changes
from fabricdesign.running.model.changes import Change
from fabricdesign.running.model.qos import PortQos
from fabricdesign.running.model.routing import BgpNeighbor
from fabricdesign.running.model.switch import RunningSwitch
from fabricdesign.running.readers.nvue import defaults
from fabricdesign.running.readers.nvue.bgp import FAMILY_KEYS
from fabricdesign.running.readers.nvue.evpn import VRF_EXPORTS, VRF_IMPORTS
from fabricdesign.running.readers.nvue.settings import OLD_SYNTAX
from fabricdesign.running.readers.nvue.words import AUTO

_FEC_WORDS = {"rs": "rs", "fc": "baser", "none": "off", "auto": "auto"}
_SPEEDS_GBPS = (1, 10, 25, 40, 50, 100, 200, 400, 800)
_CLASSES = tuple(str(priority) for priority in defaults.PRIORITIES)
_BFD_PROFILE = "bgp-300ms"
_QosChange = changes.TrustDscp | changes.MapDscp | changes.MakeLossless | changes.SetEcn


class _Syntax(NamedTuple):
    on: str
    enabled: str
    disabled: str
    ipv4: str
    ipv6: str
    max_paths: int


_OLD = _Syntax("on", "enable on", "enable off", "ip", "ip", 128)
_NEW = _Syntax("enabled", "state enabled", "state disabled", "ipv4", "ipv6", 256)


def fix_lines(switch: RunningSwitch, change: Change) -> list[str]:
    """Give the commands that make a change, or none if NVUE has no way to say it."""
    syntax = _OLD if switch.names.get("syntax") == OLD_SYNTAX else _NEW
    commands = [f"nv {command}" for command in _commands(switch, change, syntax)]
    return [*commands, "nv config apply"] if commands else []


def _commands(switch: RunningSwitch, change: Change, syntax: _Syntax) -> list[str]:
    match change:
        case changes.EnablePort():
            return [f"set {_interface(change.port)} link state up"]
        case changes.SetMtu():
            port = switch.ports.get(change.port)
            name = port.parent if port and port.kind == "physical" and port.parent else change.port
            return [f"set {_interface(name)} link mtu {change.ip_mtu}"] if change.ip_mtu <= defaults.PORT_MTU else []
        case changes.SetSpeed():
            return [f"set {_interface(change.port)} link speed {change.gbps:g}G"] if change.gbps in _SPEEDS_GBPS else []
        case changes.SetFec():
            return [f"set {_interface(change.port)} link fec {_FEC_WORDS[change.fec]}"]
        case changes.SetAddress():
            return _set_address(switch, change, syntax)
        case changes.SetSharedAddress():
            return _set_shared_address(switch, change, syntax)
        case changes.SetAccessVlan():
            bridge = shlex.quote(switch.names[f"bridge of {change.port}"])
            return [f"set {_interface(change.port)} bridge domain {bridge} access {change.vlan}"]
        case changes.SetMlagId():
            return [f"set {_interface(change.port)} bond mlag id {change.mlag_id}"]
        case changes.LeaveVrf():
            return [f"unset {_interface(change.port)} {'ip vrf' if syntax is _OLD else 'vrf'}"]
        case changes.MapQueue():
            mapping = "qos egress-queue-mapping default-global"
            return [f"set {mapping} switch-priority {change.traffic_class} traffic-class {change.queue}"]
        case changes.JoinVrf():
            return [f"set {_interface(change.port)} {'ip vrf' if syntax is _OLD else 'vrf'} {shlex.quote(change.vrf)}"]
        case changes.RemoveAddress():
            return [f"unset {_address(switch, change.port, change.address, syntax)}"]
        case changes.SetUdpPort():
            # Release 5.18 has no such setting, so only a switch that states it surely takes it.
            present = switch.routing.vxlan_udp_port
            return [f"set nve vxlan port {change.udp_port}"] if present and not present.is_default else []
        case changes.EnableWatchdog():
            # NVUE rejects all other QoS on a bond's member, but its reference allows the watchdog only on an swp port.
            members = [port.name for port in switch.ports.values() if port.parent == change.port and port.qos]
            return [f"set {_interface(name)} qos pfc-watchdog state enable" for name in members or [change.port]]
        case changes.TrustDscp() | changes.MapDscp() | changes.MakeLossless() | changes.SetEcn():
            return _change_qos(switch, change, syntax)
        case changes.WidenEcmp():
            return _widen_ecmp(change, syntax)
        case changes.SetRemoteAs():
            path = _neighbor(change.vrf, change.neighbor)
            return [] if change.remote_as == "any" else [f"set {path} remote-as {change.remote_as}"]
        case changes.AddNeighbor():
            return _add_neighbor(change, syntax)
        case changes.ActivateFamily():
            family = f"{FAMILY_KEYS[change.family]} {syntax.enabled}"
            return [f"set {_bgp(change.vrf)} {family}", f"set {_neighbor(change.vrf, change.neighbor)} {family}"]
        case changes.SetAsn():
            return [f"set {_router_setting(switch, change.vrf, 'autonomous-system')} {change.asn}"]
        case changes.SetRouterId():
            return [f"set {_router_setting(switch, change.vrf, 'router-id')} {change.router_id}"]
        case changes.SetSessionOption():
            return _set_session_option(change, syntax)
        case changes.RemoveSessionOption():
            return _remove_session_option(change, syntax)
        case changes.AnnounceNetwork():
            return [f"set {_bgp(change.vrf)} {FAMILY_KEYS[change.family]} network {change.prefix}"]
        case changes.ExportToEvpn():
            return [f"set {_bgp(change.vrf)} {FAMILY_KEYS[change.family]} route-export to-evpn {syntax.enabled}"]
        case changes.SetVtepSource():
            return [f"set nve vxlan source address {change.address}"]
        case changes.SetVni():
            return _set_vni(switch, change, syntax)
        case changes.SetRouteTargets():
            return _set_route_targets(change)
        case changes.DisableLinkPause() | changes.ExportHosts():
            return []
    assert_never(change)


def _interface(name: str) -> str:
    return f"interface {shlex.quote(name)}"


def _bgp(vrf: str) -> str:
    return f"vrf {shlex.quote(vrf or 'default')} router bgp"


def _neighbor(vrf: str, neighbor: BgpNeighbor) -> str:
    return f"{_bgp(vrf)} neighbor {shlex.quote(neighbor.address or neighbor.port)}"


def _router_setting(switch: RunningSwitch, vrf: str, key: str) -> str:
    """Give a VRF's own setting, or the switch's where the default VRF follows that."""
    is_own = vrf or f"default VRF's own {key}" in switch.names
    return f"{_bgp(vrf)} {key}" if is_own else f"router bgp {key}"


def _session_or_group(change: changes.SessionChange) -> str:
    if change.on_group:
        return f"{_bgp(change.vrf)} peer-group {shlex.quote(change.neighbor.group)}"
    return _neighbor(change.vrf, change.neighbor)


def _set_session_option(change: changes.SetSessionOption, syntax: _Syntax) -> list[str]:
    path = _session_or_group(change)
    match change.option:
        case "bfd" if syntax is _OLD:
            return [f"set {path} bfd {syntax.enabled}"]
        case "bfd":
            profile = f"set router bfd profile {_BFD_PROFILE}"
            return [
                f"set router bfd {syntax.enabled}",
                f"{profile} detect-multiplier 3",
                f"{profile} min-rx-interval 300",
                f"{profile} min-tx-interval 300",
                f"set {path} bfd profile {_BFD_PROFILE}",
            ]
        case "password":
            return [f"set {path} password {changes.PASSWORD_PLACEHOLDER}"]
        case "multihop":
            return [f"set {path} multihop-ttl {changes.MULTIHOP_TTL}"]
        case "update-source":
            return [f"set {path} update-source {change.value}"]
    return []


def _remove_session_option(change: changes.RemoveSessionOption, syntax: _Syntax) -> list[str]:
    key = "passive-mode" if change.option == "passive" else change.option
    neighbor = _neighbor(change.vrf, change.neighbor)
    # A line for a range of neighbors looks like a group's, so the neighbor's own setting goes too.
    paths = dict.fromkeys((_session_or_group(change), neighbor))
    commands = [f"unset {path} {key}" for path in paths]
    if change.option == "shutdown":
        commands.append(f"set {neighbor} {syntax.enabled}")
    return commands


def _address(switch: RunningSwitch, name: str, address: str, syntax: _Syntax) -> str:
    port = switch.ports.get(name)
    if port and port.kind == "loopback" and name != "lo":
        return f"vrf {shlex.quote(name)} loopback ip address {shlex.quote(address)}"
    family = syntax.ipv6 if ":" in address else syntax.ipv4
    return f"{_interface(name)} {family} address {shlex.quote(address)}"


def _set_address(switch: RunningSwitch, change: changes.SetAddress, syntax: _Syntax) -> list[str]:
    removal = [f"unset {_address(switch, change.port, change.replaces, syntax)}"] if change.replaces else []
    return [*removal, f"set {_address(switch, change.port, change.address, syntax)}"]


def _set_shared_address(switch: RunningSwitch, change: changes.SetSharedAddress, syntax: _Syntax) -> list[str]:
    if change.port == "lo":
        return [f"set nve vxlan mlag shared-address {change.address.partition('/')[0]}"]
    if f"anycast {change.port}" not in switch.names:
        return []
    path = f"{_interface(change.port)} {syntax.ipv6 if ':' in change.address else syntax.ipv4} vrr address"
    return [f"unset {path} {change.replaces}", f"set {path} {change.address}"]


def _change_qos(switch: RunningSwitch, change: _QosChange, syntax: _Syntax) -> list[str]:
    """Change the profile that the port has, since the ports that share it have the same fault."""
    port = switch.ports.get(change.port)
    qos = port.qos if port else next(iter(switch.unbound_qos), None)
    if qos is None or not all(qos.names[kind] for kind in ("mapping", "pfc", "congestion-control")):
        return []
    match change:
        case changes.TrustDscp():
            return [f"set {_profile(qos, 'mapping')} trust both"]
        case changes.MapDscp():
            return [_map_dscp(qos, change.dscp, change.traffic_class)] if change.traffic_class in _CLASSES else []
        case changes.MakeLossless():
            return _make_lossless(qos, change, syntax)
        case changes.SetEcn():
            return _set_ecn(qos, change)


def _profile(qos: PortQos, kind: str) -> str:
    return f"qos {kind} {shlex.quote(qos.names[kind])}"


def _map_dscp(qos: PortQos, dscp: int, priority: str) -> str:
    return f"set {_profile(qos, 'mapping')} dscp {dscp} switch-priority {priority}"


def _make_lossless(qos: PortQos, change: changes.MakeLossless, syntax: _Syntax) -> list[str]:
    commands = []
    paused = qos.sends_pause.value if qos.sends_pause else frozenset()
    needs_mode = not qos.names["lossless pool"]
    if needs_mode:
        commands += [f"set qos roce {syntax.enabled}", "set qos roce mode lossless"]
    is_global = qos.names["pfc"] == defaults.GLOBAL_PROFILE
    is_stated = bool(qos.sends_pause and not qos.sends_pause.is_default)
    mode_suffices = needs_mode and is_global and not is_stated and change.priority == defaults.ROCE_QUEUE
    pfc = _profile(qos, "pfc")
    if change.priority not in paused and not mode_suffices:
        # Naming a priority replaces the mode's, so those that pause now are named too.
        commands.append(f"set {pfc} switch-priority {','.join(map(str, sorted(paused | {change.priority})))}")
    for direction, pauses in (("tx", qos.sends_pause), ("rx", qos.obeys_pause)):
        if pauses and not pauses.value and not pauses.is_default:
            commands.append(f"set {pfc} {direction} enable")
    queue = qos.classes[str(change.priority)].queue
    joins_lossy_queue = needs_mode and defaults.ROCE_MODES["lossless"].queue_by_priority[change.priority] == 0
    if change.priority and queue and (queue.value == 0 or (joins_lossy_queue and queue.is_default)):
        # A pause would stop the lossy traffic in queue 0 too. NVIDIA's recipe moves the priority to RoCE's queue.
        mapping = f"qos egress-queue-mapping {defaults.GLOBAL_PROFILE}"
        commands.append(f"set {mapping} switch-priority {change.priority} traffic-class {defaults.ROCE_QUEUE}")
    if change.dscp is not None and change.traffic_class != str(change.priority):
        commands.append(_map_dscp(qos, change.dscp, str(change.priority)))
    return commands


def _set_ecn(qos: PortQos, change: changes.SetEcn) -> list[str]:
    traffic_class = qos.classes.get(change.traffic_class)
    if traffic_class is None or traffic_class.queue is None:
        return []
    path = f"{_profile(qos, 'congestion-control')} traffic-class {traffic_class.queue.value}"
    commands = [f"set {path} ecn enable"]
    present = traffic_class.ecn.value if traffic_class.ecn else None
    is_relative = bool(present and present.minimum and present.minimum.unit == "percent")
    for key, depth in (("min-threshold", change.ecn.minimum), ("max-threshold", change.ecn.maximum)):
        if depth and depth.unit == ("percent" if is_relative else "bytes"):
            commands.append(f"set {path} {key}{'-percent' if is_relative else ''} {round(depth.amount)}")
    if change.ecn.probability_percent is not None:
        commands.append(f"set {path} probability {round(change.ecn.probability_percent)}")
    return commands


def _widen_ecmp(change: changes.WidenEcmp, syntax: _Syntax) -> list[str]:
    if change.paths > syntax.max_paths:
        return []
    width = f"set {_bgp(change.vrf)} {FAMILY_KEYS['ipv4']} multipaths"
    if change.is_ibgp:
        return [f"{width} ibgp {change.paths}"]
    commands = [f"{width} ebgp {change.paths}"]
    if change.across_asns:
        commands.append(f"set {_bgp(change.vrf)} path-selection multipath aspath-ignore {syntax.on}")
    return commands


def _add_neighbor(change: changes.AddNeighbor, syntax: _Syntax) -> list[str]:
    if change.remote_as == "any":
        return []
    path = f"{_bgp(change.vrf)} neighbor {shlex.quote(change.address or change.port)}"
    commands = [f"unset {_neighbor(change.vrf, change.replaces)}"] if change.replaces else []
    commands.append(f"set {path} type {'numbered' if change.address else 'unnumbered'}")
    commands.append(f"set {path} remote-as {change.remote_as}")
    like = change.like
    if like and like.group:
        commands.append(f"set {path} peer-group {shlex.quote(like.group)}")
    elif like and like.families:
        commands += [f"set {path} {FAMILY_KEYS[name]} {syntax.enabled}" for name in sorted(like.families.value)]
        if "ipv4" not in like.families.value:
            commands.append(f"set {path} {FAMILY_KEYS['ipv4']} {syntax.disabled}")
        if like.update_source:
            commands.append(f"set {path} update-source {shlex.quote(like.update_source.value)}")
        if like.is_multihop and like.is_multihop.value:
            commands.append(f"set {path} multihop-ttl {changes.MULTIHOP_TTL}")
    return commands


def _set_vni(switch: RunningSwitch, change: changes.SetVni, syntax: _Syntax) -> list[str]:
    name = shlex.quote(change.instance.name)
    bridge = switch.names.get(f"bridge of vlan {name}")
    if change.instance.kind == "vrf":
        path = f"vrf {name} evpn vni"
        if change.instance.vni is None:
            return [f"set vrf {name} evpn {syntax.enabled}", f"set {path} {change.vni}"]
    elif bridge:
        path = f"bridge domain {shlex.quote(bridge)} vlan {name} vni"
    else:
        return []
    return [f"unset {path}", f"set {path} {change.vni}"]


def _set_route_targets(change: changes.SetRouteTargets) -> list[str]:
    instance = change.instance
    if instance.vni is None or not change.imports or not change.exports:
        return []
    if instance.kind == "vrf":
        imports = f"{_bgp(instance.name)} {VRF_IMPORTS}"
        exports = f"{_bgp(instance.name)} {VRF_EXPORTS}"
        commands = [f"unset {imports}", f"unset {exports}"]
    else:
        path = f"evpn vni {instance.vni.value} route-target"
        imports = f"{path} import"
        exports = f"{path} export"
        commands = [f"unset {path}"]
    words = [AUTO if target == f"*:{instance.vni.value}" else target for target in sorted(change.imports)]
    if any("*" in target for target in (*words, *change.exports)):
        return []
    commands += [f"set {imports} {shlex.quote(target)}" for target in words]
    return commands + [f"set {exports} {shlex.quote(target)}" for target in sorted(change.exports)]
