"""The fixes that EOS and NX-OS word alike."""

from __future__ import annotations

from collections.abc import Iterable
from ipaddress import ip_interface

from fabricdesign.running.model import changes
from fabricdesign.running.model.qos import Depth
from fabricdesign.running.model.switch import RunningSwitch
from fabricdesign.running.model.values import Value
from fabricdesign.running.subnets import host_of

QosChange = changes.TrustDscp | changes.MapDscp | changes.MakeLossless | changes.SetEcn | changes.EnableWatchdog
BgpChange = (
    changes.WidenEcmp
    | changes.SetRemoteAs
    | changes.AddNeighbor
    | changes.ActivateFamily
    | changes.SetRouterId
    | changes.AnnounceNetwork
)


def block(indent: str, openers: Iterable[str], commands: Iterable[str]) -> list[str]:
    """Put commands under the lines that open their block, each one level further in."""
    lines = [indent * level + opener for level, opener in enumerate(openers)]
    margin = indent * len(lines)
    return lines + [margin + command for command in commands]


def lag_or_port(switch: RunningSwitch, name: str) -> str:
    """Name the interface that takes a port's MTU and policies: its LAG, if it is in one."""
    port = switch.ports.get(name)
    if port and port.kind == "physical" and port.parent:
        return port.parent
    return name


def members(switch: RunningSwitch, name: str) -> list[str]:
    """Name a LAG's members, or else the port itself."""
    found = [port.name for port in switch.ports.values() if port.kind == "physical" and port.parent == name]
    return found or [name]


def port_fix(switch: RunningSwitch, change: changes.Change, indent: str) -> list[str]:
    match change:
        case changes.EnablePort():
            return block(indent, [f"interface {change.port}"], ["no shutdown"])
        case changes.SetMtu():
            return block(indent, [f"interface {lag_or_port(switch, change.port)}"], [f"mtu {change.ip_mtu}"])
        case changes.DisableLinkPause():
            commands = ["flowcontrol send off", "flowcontrol receive off"]
            return block(indent, [f"interface {change.port}"], commands)
        case changes.RemoveAddress():
            command = f"no ipv6 address {change.address}" if ":" in change.address else "no ip address"
            return block(indent, [f"interface {change.port}"], [command])
        case changes.SetAccessVlan():
            return block(indent, [f"interface {change.port}"], [f"switchport access vlan {change.vlan}"])
        case changes.SetAddress():
            return block(indent, [f"interface {change.port}"], _address_commands(change))
    return []


def vrf_fix(switch: RunningSwitch, change: changes.LeaveVrf | changes.JoinVrf, keyword: str, indent: str) -> list[str]:
    """Change a port's VRF, and state its addresses again, since that clears them."""
    port = switch.ports[change.port]
    ipv4 = [address.value for address in port.addresses if ":" not in address.value]
    anycast = anycast_commands(switch, port.name, port.shared_addresses[0].value) if port.shared_addresses else []
    if len(ipv4) > 1 or (port.shared_addresses and not anycast):
        return []
    command = f"{keyword} {change.vrf}" if isinstance(change, changes.JoinVrf) else f"no {keyword} {port.vrf}"
    commands = [command, *(f"ip address {address}" for address in ipv4), *anycast]
    commands += [f"ipv6 address {address.value}" for address in port.addresses if ":" in address.value]
    return block(indent, [f"interface {port.name}"], commands)


def anycast_commands(switch: RunningSwitch, name: str, address: str) -> list[str]:
    """State a VLAN's anycast gateway, if one IPv4 address is all that its interface has."""
    port = switch.ports[name]
    if f"anycast {name}" not in switch.names or port.addresses or len(port.shared_addresses) > 1 or ":" in address:
        return []
    if switch.dialect == "eos":
        return [f"ip address virtual {address}"]
    return [f"ip address {address}", "fabric forwarding mode anycast-gateway"]


def _address_commands(change: changes.SetAddress) -> list[str]:
    if ip_interface(change.address).version == 4:
        # A new primary address takes the old one's place.
        return [f"ip address {change.address}"]
    removal = [f"no ipv6 address {change.replaces}"] if change.replaces else []
    return [*removal, f"ipv6 address {change.address}"]


def depth_text(depth: Depth) -> str:
    amount = round(depth.amount)
    if depth.unit == "nanoseconds":
        return f"{amount // 1000} microseconds"
    if depth.unit == "bytes" and amount % 1000 == 0:
        return f"{amount // 1000} kbytes"
    return f"{amount} {depth.unit}"


def target_commands(command: str, present: Value[frozenset[str]] | None, wanted: frozenset[str]) -> list[str]:
    """Replace route targets. `command` has `{}` where the target stands."""
    old = present.value if present else frozenset()
    removals = ["no " + command.format(target) for target in sorted(old - wanted)]
    return removals + [command.format(target) for target in sorted(wanted - old)]


def router_opener(switch: RunningSwitch) -> str:
    """Give the line that opens BGP, or an empty one if the switch runs none."""
    router = switch.routing.bgp.get("")
    return f"router bgp {router.asn.value}" if router and router.asn else ""


def remote_asn(switch: RunningSwitch, remote_as: int | str) -> int | None:
    """Give the number for a `remote-as`, since both dialects want one."""
    router = switch.routing.bgp.get("")
    if remote_as == "internal" and router and router.asn:
        return router.asn.value
    return remote_as if isinstance(remote_as, int) else None


def session_option_words(switch: RunningSwitch, change: changes.SetSessionOption) -> str:
    """Word an option of a session. It is empty where no interface has the source, since both dialects name one."""
    match change.option:
        case "password":
            return f"password 0 {changes.PASSWORD_PLACEHOLDER}"
        case "multihop":
            return f"ebgp-multihop {changes.MULTIHOP_TTL}"
        case "local-as":
            return f"local-as {change.value} no-prepend replace-as"
        case "update-source":
            for port in switch.ports.values():
                if port.vrf == change.vrf and any(host_of(one.value) == change.value for one in port.addresses):
                    return f"update-source {port.name}"
            return ""
    return change.option
