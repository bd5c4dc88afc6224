"""Words a change as lines for vtysh's `configure`, which can also be added to `frr.conf`."""

from __future__ import annotations

import shlex

from fabricdesign.running.model import changes
from fabricdesign.running.model.routing import DEFAULT_VRF, BgpNeighbor, EvpnInstance, Family, RemoteAs
from fabricdesign.running.model.switch import RunningSwitch
from fabricdesign.running.readers.frr import words
from fabricdesign.running.readers.frr.parser import vrf_name
from fabricdesign.running.readers.frr.stated import FrrConfig

_FAMILY_WORDS: dict[Family, str] = {"ipv4": "ipv4 unicast", "ipv6": "ipv6 unicast", "evpn": "l2vpn evpn"}


def fix_lines(switch: RunningSwitch, change: changes.Change) -> list[str]:
    """Give the lines for a change. A port's MTU and VRF are the kernel's, so theirs are for the shell; QoS has none."""
    lines = _interface_lines(change) or routing_lines(switch, change)
    return lines if all(line.isprintable() for line in lines) else []


def fix_names(config: FrrConfig) -> dict[str, str]:
    """Note what a fix must know and the model does not hold: the AS of each peer group that states one."""
    return {
        f"remote-as {vrf} {name}": str(peer.remote_as.value)
        for vrf, router in config.routers.items()
        for name, peer in router.peers.items()
        if peer.is_group and peer.remote_as
    }


def _interface_lines(change: changes.Change) -> list[str]:
    match change:
        case changes.EnablePort():
            return [f"interface {change.port}", " no shutdown", "exit"]
        case changes.SetMtu():
            return [shlex.join(["ip", "link", "set", change.port, "mtu", str(change.ip_mtu)])]
        case changes.LeaveVrf():
            return [shlex.join(["ip", "link", "set", change.port, "nomaster"])]
        case changes.JoinVrf():
            return [shlex.join(["ip", "link", "set", change.port, "master", change.vrf])]
        case changes.RemoveAddress():
            return [f"interface {change.port}", f" no {_address_line(change.address)}", "exit"]
        case changes.SetAddress():
            removal = [f" no {_address_line(change.replaces)}"] if change.replaces else []
            return [f"interface {change.port}", *removal, f" {_address_line(change.address)}", "exit"]
    return []


def _address_line(address: str) -> str:
    return f"{'ipv6' if ':' in address else 'ip'} address {address}"


def routing_lines(switch: RunningSwitch, change: changes.Change) -> list[str]:
    """Give the lines for a change to BGP or EVPN."""
    match change:
        case changes.WidenEcmp():
            return _in_router(switch, change.vrf, _widen(switch, change))
        case changes.SetRemoteAs():
            return _in_router(switch, change.vrf, _set_remote_as(switch, change))
        case changes.AddNeighbor():
            return _in_router(switch, change.vrf, _add_neighbor(switch, change))
        case changes.ActivateFamily():
            activate = f"neighbor {_name(change.neighbor)} activate"
            return _in_router(switch, change.vrf, _in_family(change.family, [activate]))
        case changes.SetRouterId():
            return _in_router(switch, change.vrf, [f"bgp router-id {change.router_id}"])
        case changes.SetSessionOption() | changes.RemoveSessionOption():
            return _in_router(switch, change.vrf, _session_option(change))
        case changes.AnnounceNetwork():
            return _in_router(switch, change.vrf, _in_family(change.family, [f"network {change.prefix}"]))
        case changes.ExportToEvpn():
            return _in_router(switch, change.vrf, _in_family("evpn", [f"advertise {_FAMILY_WORDS[change.family]}"]))
        case changes.SetVni() if change.instance.kind == "vrf" and change.instance.name != "default":
            removal = [f" no vni {change.instance.vni.value}"] if change.instance.vni else []
            return [f"vrf {change.instance.name}", *removal, f" vni {change.vni}", "exit-vrf"]
        case changes.SetRouteTargets():
            return _set_route_targets(switch, change)
    return []


def _name(neighbor: BgpNeighbor) -> str:
    return neighbor.address or neighbor.port


def _session_option(change: changes.SessionChange) -> list[str]:
    name = change.neighbor.group if change.on_group else _name(change.neighbor)
    if isinstance(change, changes.RemoveSessionOption):
        return [f"no neighbor {name} {change.option}"]
    if change.option == "send-community":
        return _in_family("evpn", [f"neighbor {name} send-community extended"])
    words_by_option = {
        "bfd": "bfd",
        "multihop": f"ebgp-multihop {changes.MULTIHOP_TTL}",
        "password": f"password {changes.PASSWORD_PLACEHOLDER}",
        "local-as": f"local-as {change.value} no-prepend replace-as",
        "update-source": f"update-source {change.value}",
    }
    return [f"neighbor {name} {words_by_option[change.option]}"] if change.option in words_by_option else []


def _as_word(remote_as: RemoteAs) -> str:
    return "auto" if remote_as == "any" else str(remote_as)


def _in_router(switch: RunningSwitch, vrf: str, lines: list[str]) -> list[str]:
    router = switch.routing.bgp.get(vrf) or switch.routing.bgp.get(DEFAULT_VRF)
    if not (lines and router and router.asn):
        return []
    opening = f"router bgp {router.asn.value} vrf {vrf}" if vrf else f"router bgp {router.asn.value}"
    return [opening, *(f" {line}" for line in lines), "exit"]


def _in_family(family: Family, lines: list[str]) -> list[str]:
    return [f"address-family {_FAMILY_WORDS[family]}", *(f" {line}" for line in lines), "exit-address-family"]


def _neighbors(switch: RunningSwitch, vrf: str) -> tuple[BgpNeighbor, ...]:
    router = switch.routing.bgp.get(vrf)
    return router.neighbors if router else ()


def _widen(switch: RunningSwitch, change: changes.WidenEcmp) -> list[str]:
    neighbors = _neighbors(switch, change.vrf)
    families = {family for neighbor in neighbors if neighbor.families for family in neighbor.families.value}
    lines = ["bgp bestpath as-path multipath-relax"] if change.across_asns and not change.is_ibgp else []
    router = switch.routing.bgp.get(change.vrf)
    paths = router and (router.max_ibgp_paths if change.is_ibgp else router.max_paths)
    if lines and paths and paths.value >= change.paths:
        return lines
    command = f"maximum-paths ibgp {change.paths}" if change.is_ibgp else f"maximum-paths {change.paths}"
    for family in sorted(families - {"evpn"}) or ["ipv4"]:
        lines += _in_family(family, [command])
    return lines


def _inherits_remote_as(switch: RunningSwitch, vrf: str, neighbor: BgpNeighbor) -> bool:
    return f"remote-as {vrf} {neighbor.group}" in switch.names


def _set_remote_as(switch: RunningSwitch, change: changes.SetRemoteAs) -> list[str]:
    neighbor = change.neighbor
    remote_as = _as_word(change.remote_as)
    if not _inherits_remote_as(switch, change.vrf, neighbor):
        return [f"neighbor {_name(neighbor)} remote-as {remote_as}"]
    # Older releases let no member override its group's AS, and `external` suits the other members too.
    members = [member for member in _neighbors(switch, change.vrf) if member.group == neighbor.group]
    if len(members) == 1:
        return [f"neighbor {neighbor.group} remote-as {remote_as}"]
    wanted = [change.remote_as, *(member.remote_as.value for member in members if member.remote_as)]
    if any(each in ("internal", "any") or _is_own_as(switch, change.vrf, each) for each in wanted):
        return []
    return [f"neighbor {neighbor.group} remote-as external"]


def _is_own_as(switch: RunningSwitch, vrf: str, remote_as: RemoteAs) -> bool:
    asn = switch.routing.bgp[vrf].asn
    return asn is not None and asn.value == remote_as


def _add_neighbor(switch: RunningSwitch, change: changes.AddNeighbor) -> list[str]:
    name = change.address or change.port
    opening = f"neighbor {name}" if change.address else f"neighbor {name} interface"
    remote_as = _as_word(change.remote_as)
    like = change.like or change.replaces
    lines = []
    if change.replaces:
        lines.append(f"no neighbor {_name(change.replaces)}" + ("" if change.replaces.address else " interface"))
    if like and like.group:
        group_as = switch.names.get(f"remote-as {change.vrf} {like.group}")
        if group_as is None:
            return [*lines, f"{opening} peer-group {like.group}", f"neighbor {name} remote-as {remote_as}"]
        is_internal = change.remote_as == "internal" or _is_own_as(switch, change.vrf, change.remote_as)
        if group_as in (remote_as, "any", "internal" if is_internal else "external"):
            return [*lines, f"{opening} peer-group {like.group}"]
    lines.append(f"{opening} remote-as {remote_as}")
    is_multihop = bool(like and like.is_multihop and like.is_multihop.value)
    if like and like.update_source and change.address and (is_multihop or not words.address(like.update_source.value)):
        lines.append(f"neighbor {name} update-source {like.update_source.value}")
    if is_multihop and change.address:
        lines.append(f"neighbor {name} ebgp-multihop {changes.MULTIHOP_TTL}")
    usual_family: Family = "ipv6" if ":" in change.address else "ipv4"
    for family in sorted(like.families.value) if like and like.families else [usual_family]:
        lines += _in_family(family, [f"neighbor {name} activate"])
    return lines


def _set_route_targets(switch: RunningSwitch, change: changes.SetRouteTargets) -> list[str]:
    instance = change.instance
    lines = [*_replace(instance, "import", change.imports), *_replace(instance, "export", change.exports)]
    if not lines:
        return []
    if instance.kind == "vrf":
        return _in_router(switch, vrf_name(instance.name), _in_family("evpn", lines))
    if instance.vni is None:
        return []
    block = [f"vni {instance.vni.value}", *(f" {line}" for line in lines), "exit-vni"]
    return _in_router(switch, DEFAULT_VRF, _in_family("evpn", block))


def _replace(instance: EvpnInstance, direction: str, wanted: frozenset[str]) -> list[str]:
    present = instance.imports if direction == "import" else instance.exports
    if present and present.value == wanted:
        return []
    stated = present.value if present and not present.is_default else frozenset()
    lines = [f"no route-target {direction} {target}" for target in sorted(stated - wanted)]
    # With none stated FRR derives this import itself, and older releases take no wildcard.
    if direction == "import" and instance.vni and wanted == {f"*:{instance.vni.value}"}:
        return lines
    return lines + [f"route-target {direction} {target}" for target in sorted(wanted - stated)]
