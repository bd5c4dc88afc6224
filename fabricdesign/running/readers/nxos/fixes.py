"""Word a change in NX-OS's commands. Those for QoS follow Cisco's AI/ML blueprint."""

from __future__ import annotations

from fabricdesign.running.model import changes
from fabricdesign.running.model.qos import Depth, PortQos
from fabricdesign.running.model.switch import RunningSwitch
from fabricdesign.running.readers.blocks.fixes import (
    BgpChange,
    QosChange,
    anycast_commands,
    block,
    depth_text,
    lag_or_port,
    port_fix,
    remote_asn,
    router_opener,
    session_option_words,
    vrf_fix,
)

_INDENT = "  "
_FEC_NAMES = {"rs": "rs-fec", "fc": "fc-fec", "none": "off", "auto": "auto"}
_FAMILY_NAMES = {"ipv4": "ipv4 unicast", "ipv6": "ipv6 unicast", "evpn": "l2vpn evpn"}
_BLUEPRINT_ECN_DEPTHS = (Depth(150_000, "bytes"), Depth(3_000_000, "bytes"))
_BLUEPRINT_ECN_PERCENT = 7
_WATCHDOG = "priority-flow-control watch-dog-interval on"
_NEW_POLICY = "ROCE"


def fix_lines(switch: RunningSwitch, change: changes.Change) -> list[str]:
    """Give the lines to paste after `configure terminal`."""
    if isinstance(change, QosChange):
        return _qos_fix(switch, change)
    if isinstance(change, BgpChange):
        return _bgp_fix(switch, change) if router_opener(switch) else []
    match change:
        case changes.SetSessionOption() | changes.RemoveSessionOption():
            return _session_fix(switch, change) if router_opener(switch) else []
        case changes.SetSpeed():
            return _on_port(lag_or_port(switch, change.port), f"speed {change.gbps * 1000:.0f}")
        case changes.SetFec():
            return _on_port(change.port, f"fec {_FEC_NAMES[change.fec]}")
        case changes.LeaveVrf() | changes.JoinVrf():
            return vrf_fix(switch, change, "vrf member", _INDENT)
        case changes.SetSharedAddress():
            return _shared_address_fix(switch, change)
        case changes.SetMlagId():
            present = switch.ports[change.port].mlag_id
            removal = [f"no vpc {present.value}"] if present else []
            return _on_port(change.port, *removal, f"vpc {change.mlag_id}")
        case changes.SetVni():
            return _vni_fix(switch, change)
        case changes.SetRouteTargets():
            return _targets_fix(switch, change)
    return port_fix(switch, change, _INDENT)


def _on_port(name: str, *commands: str) -> list[str]:
    return block(_INDENT, [f"interface {name}"], commands)


def _shared_address_fix(switch: RunningSwitch, change: changes.SetSharedAddress) -> list[str]:
    port = switch.ports[change.port]
    if port.kind != "loopback":
        commands = anycast_commands(switch, port.name, change.address)
        return _on_port(port.name, *commands) if commands else []
    if ":" in change.address:
        return []
    is_secondary = any(address.value == change.replaces for address in port.shared_addresses)
    removal = [f"no ip address {change.replaces} secondary"] if is_secondary else []
    return _on_port(port.name, *removal, f"ip address {change.address} secondary")


def _qos_fix(switch: RunningSwitch, change: QosChange) -> list[str]:
    port = switch.ports.get(change.port)
    if port is None or port.qos is None:
        return []
    name = lag_or_port(switch, change.port)
    match change:
        case changes.TrustDscp():
            policies = [key for key, dscps in switch.names.items() if key.startswith("policy ") and dscps]
            return _bind_fix(port.qos, name, policies[0].split()[1]) if len(policies) == 1 else []
        case changes.MapDscp():
            return _map_fix(switch, port.qos, name, change.dscp, change.traffic_class)
        case changes.MakeLossless():
            return _lossless_fix(switch, port.qos, name, change)
        case changes.SetEcn():
            return _ecn_fix(switch, port.qos, name, change)
    on_switch = [] if "watchdog" in switch.names else [_WATCHDOG]
    return on_switch + _on_port(name, _WATCHDOG)


def _bind_fix(qos: PortQos, port: str, policy: str) -> list[str]:
    """Bind a policy to a port that has none. Another would lose what the port's own policy does."""
    return [] if qos.names["policy"] else _on_port(port, f"service-policy type qos input {policy}")


def _map_fix(switch: RunningSwitch, qos: PortQos, port: str, dscp: int, group: str) -> list[str]:
    if group not in qos.classes:
        return []
    if not qos.names["policy"]:
        for key, dscps in switch.names.items():
            if key.startswith("policy ") and f"{dscp}={group}" in dscps.split():
                return _bind_fix(qos, port, key.split()[1])
    policy = qos.names["policy"] or _NEW_POLICY
    class_name = f"DSCP-{dscp}"
    opener = f"class {class_name}"
    if qos.names["first class"] not in ("", class_name):
        opener += f" insert-before {qos.names['first class']}"
    return [
        *block(_INDENT, [f"class-map type qos match-all {class_name}"], [f"match dscp {dscp}"]),
        *block(_INDENT, [f"policy-map type qos {policy}", opener], [f"set qos-group {group}"]),
        *_bind_fix(qos, port, policy),
    ]


def _class_name(qos: PortQos, policy_key: str, group: str, stem: str) -> str:
    """Name a group's class in a policy. It is empty if the policy has none, and is not of the eight built-in ones."""
    if name := qos.names.get(f"{policy_key} {group}"):
        return name
    others = [name for key, name in qos.names.items() if key.startswith(("network ", "queuing "))]
    if not all("8q" in name for name in others):
        return ""
    return f"{stem}-default" if group == "0" else f"{stem}{group}"


def _lossless_fix(switch: RunningSwitch, qos: PortQos, port: str, change: changes.MakeLossless) -> list[str]:
    group = change.traffic_class
    class_name = _class_name(qos, "network", group, "c-8q-nq")
    if group not in qos.classes or not class_name:
        return []
    lines = ["no priority-flow-control override-interface mode off"] if "pfc override" in switch.names else []
    if change.dscp is not None:
        present = qos.class_by_dscp.get(change.dscp)
        if not present or present.value != group:
            lines += _map_fix(switch, qos, port, change.dscp, group)
    unbound = switch.names.get(f"network-qos that pauses {group} on {change.priority}")
    if unbound and not qos.names["network"]:
        lines += block(_INDENT, ["system qos"], [f"service-policy type network-qos {unbound}"])
    elif qos.names.get(f"pauses {group}") not in (str(change.priority), "by CoS"):
        policy = qos.names["network"] or _NEW_POLICY
        commands = [f"pause pfc-cos {change.priority}"]
        if f"network {group}" not in qos.names:
            # The MTU sizes the no-drop buffer.
            commands.append("mtu 9216")
        lines += block(
            _INDENT, [f"policy-map type network-qos {policy}", f"class type network-qos {class_name}"], commands
        )
        if not qos.names["network"]:
            lines += block(_INDENT, ["system qos"], [f"service-policy type network-qos {policy}"])
    if qos.names["pfc"] != "on":
        lines += _on_port(port, "priority-flow-control mode on")
    return lines


def _ecn_fix(switch: RunningSwitch, qos: PortQos, port: str, change: changes.SetEcn) -> list[str]:
    """Add marking to the port's queuing policy. A new policy needs bandwidth shares, which are the user's to choose."""
    unbound = switch.names.get(f"queuing that marks {change.traffic_class}")
    overriding = qos.names.get("port's queuing")
    if overriding and not qos.names["queuing"]:
        # A port's own policy takes the place of the system's.
        if change.traffic_class in qos.names["system marks"].split():
            return _on_port(port, f"no service-policy type queuing output {overriding}")
        return _on_port(port, f"service-policy type queuing output {unbound}") if unbound else []
    if unbound and not qos.names["queuing"]:
        return block(_INDENT, ["system qos"], [f"service-policy type queuing output {unbound}"])
    class_name = _class_name(qos, "queuing", change.traffic_class, "c-out-8q-q")
    if not qos.names["queuing"] or not class_name.startswith("c-out-"):
        return []
    low, high, percent = change.ecn
    if not (low and high and low.unit == high.unit and low.unit in ("bytes", "packets")):
        low, high = _BLUEPRINT_ECN_DEPTHS
    command = (
        f"random-detect minimum-threshold {depth_text(low)} maximum-threshold {depth_text(high)} "
        f"drop-probability {percent or _BLUEPRINT_ECN_PERCENT:.0f} weight 0 ecn"
    )
    openers = [f"policy-map type queuing {qos.names['queuing']}", f"class type queuing {class_name}"]
    return block(_INDENT, openers, [command])


def _bgp_fix(switch: RunningSwitch, change: BgpChange) -> list[str]:
    openers = [router_opener(switch)]
    if change.vrf:
        openers.append(f"vrf {change.vrf}")
    match change:
        case changes.WidenEcmp():
            commands = _ecmp_commands(switch, change)
        case changes.SetRemoteAs():
            asn = remote_asn(switch, change.remote_as)
            name = change.neighbor.address or change.neighbor.port
            commands = block(_INDENT, [f"neighbor {name}"], [f"remote-as {asn}"]) if asn else []
        case changes.AddNeighbor():
            commands = _new_neighbor_commands(switch, change)
        case changes.ActivateFamily():
            name = change.neighbor.address or change.neighbor.port
            commands = block(_INDENT, [f"neighbor {name}"], _family_commands(change.family))
        case changes.SetRouterId():
            commands = [f"router-id {change.router_id}"]
        case changes.AnnounceNetwork():
            commands = block(_INDENT, [f"address-family {_FAMILY_NAMES[change.family]}"], [f"network {change.prefix}"])
    return block(_INDENT, openers, commands) if commands else []


def _session_fix(switch: RunningSwitch, change: changes.SessionChange) -> list[str]:
    neighbor = change.neighbor
    openers = [router_opener(switch)]
    if change.vrf and not change.on_group:
        openers.append(f"vrf {change.vrf}")
    openers.append(
        f"template peer {neighbor.group}" if change.on_group else f"neighbor {neighbor.address or neighbor.port}"
    )
    if isinstance(change, changes.RemoveSessionOption):
        # The option may stand in a template that the session or its template inherits.
        if "nests templates" in switch.names:
            return []
        keywords = "transport connection-mode passive" if change.option == "passive" else change.option
        return block(_INDENT, openers, [f"no {keywords}"])
    if change.option == "send-community":
        return block(_INDENT, openers, _family_commands("evpn"))
    if change.option == "rewrite-evpn-rt-asn":
        return block(_INDENT, [*openers, "address-family l2vpn evpn"], [change.option])
    words = session_option_words(switch, change)
    if not words or change.option == "next-hop-unchanged":
        return []
    feature = ["feature bfd"] if change.option == "bfd" else []
    return feature + block(_INDENT, openers, [words])


def _family_commands(family: str) -> list[str]:
    # Route targets travel as extended communities.
    commands = ["send-community extended"] if family == "evpn" else []
    return block(_INDENT, [f"address-family {_FAMILY_NAMES[family]}"], commands)


def _ecmp_commands(switch: RunningSwitch, change: changes.WidenEcmp) -> list[str]:
    router = switch.routing.bgp.get(change.vrf)
    present = router and (router.max_ibgp_paths if change.is_ibgp else router.max_paths)
    paths = max(change.paths, present.value) if present else change.paths
    commands = []
    is_relaxed = router and router.multipath_across_asns and router.multipath_across_asns.value
    if change.across_asns and not (change.is_ibgp or is_relaxed):
        commands.append("bestpath as-path multipath-relax")
    command = f"maximum-paths ibgp {paths}" if change.is_ibgp else f"maximum-paths {paths}"
    return commands + block(_INDENT, ["address-family ipv4 unicast"], [command])


def _new_neighbor_commands(switch: RunningSwitch, change: changes.AddNeighbor) -> list[str]:
    asn = remote_asn(switch, change.remote_as)
    if not asn:
        return []
    like = change.like or change.replaces
    commands = [f"remote-as {asn}"]
    if like and like.group:
        commands.insert(0, f"inherit peer {like.group}")
    else:
        if like and like.update_source:
            commands.append(f"update-source {like.update_source.value}")
        if like and like.is_multihop and like.is_multihop.value:
            commands.append(f"ebgp-multihop {changes.MULTIHOP_TTL}")
        families = like.families.value if like and like.families else {"ipv6" if ":" in change.address else "ipv4"}
        for family in sorted(families):
            commands += _family_commands(family)
    removal = [f"no neighbor {change.replaces.address or change.replaces.port}"] if change.replaces else []
    return removal + block(_INDENT, [f"neighbor {change.address or change.port}"], commands)


def _vni_fix(switch: RunningSwitch, change: changes.SetVni) -> list[str]:
    """Move a VRF or a VLAN to another VNI, in each place that names the old one."""
    instance = change.instance
    if instance.vni is None:
        return _first_vni_fix(switch, instance.name, change.vni) if instance.kind == "vrf" else []
    old = instance.vni.value
    new = change.vni
    lines = []
    if vlan := switch.names.get(f"vlan of vni {old}"):
        lines += block(_INDENT, [f"vlan {vlan}"], [f"no vn-segment {old}", f"vn-segment {new}"])
    if instance.kind == "vrf":
        # A VRF whose VNI has no VLAN is in the newer mode, which says `l3`.
        mode = "" if vlan or f"vlan of vni {new}" in switch.names else " l3"
        lines += block(_INDENT, [f"vrf context {instance.name}"], [f"no vni {old}{mode}", f"vni {new}{mode}"])
        if f"member vni {new} associate-vrf" in switch.names and f"member vni {old} associate-vrf" not in switch.names:
            return lines
        return lines + _on_port("nve1", f"no member vni {old} associate-vrf", f"member vni {new} associate-vrf")
    if f"member vni {new}" in switch.names and f"member vni {old}" not in switch.names:
        return lines
    member = block(_INDENT, [f"member vni {new}"], switch.names.get(f"member vni {old}", "").splitlines())
    lines += _on_port("nve1", f"no member vni {old}", *member)
    if targets := switch.names.get(f"targets of vni {old}"):
        segment = block(_INDENT, [f"vni {new} l2"], ["rd auto", *targets.splitlines()])
        lines += block(_INDENT, ["evpn"], [f"no vni {old} l2", *segment])
    return lines


def _first_vni_fix(switch: RunningSwitch, vrf: str, vni: int) -> list[str]:
    """Give a VRF a VNI, unless the switch's other VRFs show that it needs a VLAN, which is the user's to choose."""
    has_vlan = f"vlan of vni {vni}" in switch.names
    others = [one.vni.value for one in switch.routing.evpn if one.kind == "vrf" and one.vni]
    if not has_vlan and all(f"vlan of vni {other}" in switch.names for other in others):
        return []
    lines = block(_INDENT, [f"vrf context {vrf}"], [f"vni {vni}" if has_vlan else f"vni {vni} l3"])
    return lines + _on_port("nve1", f"member vni {vni} associate-vrf")


def _targets_fix(switch: RunningSwitch, change: changes.SetRouteTargets) -> list[str]:
    instance = change.instance
    if instance.vni is None or any("*" in target for target in change.imports | change.exports):
        return []
    if instance.kind == "vrf":
        owner = f"vrf {instance.name}"
        openers = [f"vrf context {instance.name}", "address-family ipv4 unicast"]
        suffix = " evpn"
    else:
        owner = f"vni {instance.vni.value}"
        openers = ["evpn", f"{owner} l2"]
        suffix = ""
    commands = [f"no {old}" for old in dict.fromkeys(switch.names.get(f"targets of {owner}", "").splitlines())]
    commands += [f"route-target import {target}{suffix}" for target in sorted(change.imports)]
    commands += [f"route-target export {target}{suffix}" for target in sorted(change.exports)]
    return block(_INDENT, openers, commands)
