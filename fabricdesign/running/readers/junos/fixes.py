"""Word a change as Junos commands. They are `set` commands for either form, since only those can be pasted."""

from __future__ import annotations

import re

from fabricdesign.running.model import changes
from fabricdesign.running.model.routing import BgpNeighbor, EvpnInstance, Family
from fabricdesign.running.model.switch import RunningSwitch
from fabricdesign.running.readers.junos.defaults import ETHERNET_HEADER_BYTES
from fabricdesign.running.readers.junos.names import split_unit
from fabricdesign.running.readers.junos.qos_fixes import QosFixes, free_name, is_inherited
from fabricdesign.running.readers.junos.reading import whole_number

_FEC_KEYWORDS = {"none": "none", "fc": "fec74", "rs": "fec91"}
_FAMILY_WORDS: dict[Family, str] = {"ipv4": "inet unicast", "ipv6": "inet6 unicast", "evpn": "evpn signaling"}
_ECMP_WIDTHS = (16, *range(32, 513, 32))
_FASTEST_NRZ_GBPS = 100
_OPTION_KEYWORDS = {
    "bfd": ("bfd-liveness-detection",),
    "password": ("authentication-key", "authentication-key-chain"),
    "passive": ("passive",),
    "shutdown": ("shutdown",),
    "local-as": ("local-as",),
}
# A name from the config that needs quotes could be read as more words, or as another command.
_PLAIN_LINE = re.compile(r"[\w .:/*\[\]+-]+", re.ASCII)


def fix_lines(switch: RunningSwitch, change: changes.Change) -> list[str]:
    """Give the commands that make a change in configuration mode, or none where we know of none."""
    lines = _commands(switch, change)
    if any(is_inherited(switch, line.partition(" ")[2]) for line in lines if line.startswith(("delete ", "rename "))):
        return []
    # A statement under an inactive one does nothing.
    inactive = switch.names.get("inactive", "").splitlines()
    needed = [path for path in inactive if any(f"{line} ".startswith(f"set {path} ") for line in lines)]
    lines = [f"activate {path}" for path in needed] + lines
    spaced = switch.names.get("spaced names", "").splitlines()
    needs_quotes = any(not _PLAIN_LINE.fullmatch(line) or any(name in line for name in spaced) for line in lines)
    return [] if needs_quotes else lines


def _commands(switch: RunningSwitch, change: changes.Change) -> list[str]:
    match change:
        case changes.EnablePort():
            return _enable(switch, change.port)
        case changes.SetMtu():
            return _mtu(switch, change)
        case changes.SetSpeed():
            return _speed(switch, change)
        case changes.MapQueue():
            return [f"set class-of-service forwarding-classes class {change.traffic_class} queue-num {change.queue}"]
        case changes.SetFec():
            return _fec(switch, change)
        case changes.SetAddress():
            return _address(switch, change.port, change.replaces, change.address)
        case changes.LeaveVrf():
            interface, unit = split_unit(change.port)
            return [f"delete {_instance(switch.ports[change.port].vrf)}interface {interface}.{unit}"]
        case changes.JoinVrf():
            interface, unit = split_unit(change.port)
            old = switch.ports[change.port].vrf
            removal = [f"delete {_instance(old)}interface {interface}.{unit}"] if old else []
            return [*removal, f"set {_instance(change.vrf)}interface {interface}.{unit}"]
        case changes.RemoveAddress():
            return _address(switch, change.port, change.address, "")
        case changes.SetMlagId():
            return [f"set interfaces {change.port} aggregated-ether-options mc-ae mc-ae-id {change.mlag_id}"]
        case changes.SetUdpPort() | changes.SetSharedAddress() | changes.SetAccessVlan() | changes.ExportHosts():
            return []
        case changes.WidenEcmp():
            return _ecmp(switch, change)
        case changes.SetRemoteAs():
            return _remote_as(change)
        case changes.AddNeighbor():
            return _add_neighbor(switch, change)
        case changes.ActivateFamily():
            return _family(switch, change)
        case changes.SetAsn():
            # A `local-as` would keep its sessions in the old AS.
            if "repeats its AS as local-as" in switch.names:
                return []
            return [f"set {_instance(change.vrf)}routing-options autonomous-system {change.asn}"]
        case changes.SetRouterId():
            return [f"set {_instance(change.vrf)}routing-options router-id {change.router_id}"]
        case changes.SetSessionOption() | changes.RemoveSessionOption():
            return _session_option(switch, change)
        case changes.AnnounceNetwork() | changes.ExportToEvpn() | changes.SetVtepSource() | changes.DisableLinkPause():
            return []
        case changes.SetVni():
            return _vni(switch, change)
        case changes.SetRouteTargets():
            return _route_targets(switch, change)
        case _:
            return QosFixes.commands(switch, change)


def _enable(switch: RunningSwitch, port: str) -> list[str]:
    return [f"delete {path}" for path in switch.names.get(f"disabled by {port}", "").splitlines()]


def _mtu(switch: RunningSwitch, change: changes.SetMtu) -> list[str]:
    port = switch.ports.get(change.port)
    is_member = port is not None and port.kind == "physical" and port.parent != ""
    interface, unit = split_unit(port.parent if port and is_member else change.port)
    frame = change.ip_mtu + int(switch.names.get(f"header bytes {change.port}", ETHERNET_HEADER_BYTES))
    stated_frame = int(switch.names.get(f"frame mtu {change.port}", 0))
    family = f"set interfaces {interface} unit {unit} family inet mtu {change.ip_mtu}"
    units = [other for name, other in switch.ports.items() if name.startswith(f"{interface}.")]
    if not units and f"family mtu {change.port}" not in switch.names:
        return [f"set interfaces {interface} mtu {frame}"]
    # Other units share the frame's size, so it must hold the largest of them.
    frame += max([0, *(other.ip_mtu.value - change.ip_mtu for other in units if other.ip_mtu)])
    if stated_frame >= frame:
        return [family]
    return [f"set interfaces {interface} mtu {frame}", family]


def _speed(switch: RunningSwitch, change: changes.SetSpeed) -> list[str]:
    speed = f"{change.gbps:g}g" if change.gbps >= 1 else f"{change.gbps * 1000:g}m"
    statement = switch.names.get(f"speed {change.port}", f"interfaces {change.port.partition(':')[0]} speed")
    return [f"set {statement} {speed}"]


def _fec(switch: RunningSwitch, change: changes.SetFec) -> list[str]:
    port = switch.ports.get(change.port)
    statement = f"interfaces {change.port} {switch.names.get(f'options {change.port}', 'ether-options')} fec"
    # Faster ports have the Reed-Solomon code of their transceiver, which is not Clause 91's.
    is_fast = port is not None and port.speed_gbps is not None and port.speed_gbps.value > _FASTEST_NRZ_GBPS
    if change.fec == "auto" or (change.fec == "rs" and is_fast):
        return [f"delete {statement}"] if port and port.fec and not port.fec.is_default else []
    return [f"set {statement} {_FEC_KEYWORDS[change.fec]}"]


def _address(switch: RunningSwitch, port: str, replaces: str, new: str) -> list[str]:
    interface, unit = split_unit(port)

    def statement(address: str) -> str:
        return f"interfaces {interface} unit {unit} family {'inet6' if ':' in address else 'inet'} address {address}"

    old = switch.names.get(f"spelling {port} {replaces}", replaces)
    lines = [f"delete {statement(old)}"] if old else []
    return [*lines, f"set {statement(new)}"] if new else lines


def _instance(name: str) -> str:
    return f"routing-instances {name} " if name else ""


def _group(vrf: str, name: str) -> str:
    return f"{_instance(vrf)}protocols bgp group {name}"


def _own_settings(switch: RunningSwitch, vrf: str, neighbor: BgpNeighbor) -> set[str]:
    """Give the keywords that a neighbor states itself, rather than inherits."""
    return set(switch.names.get(f"own settings {vrf} {neighbor.address}", "").split())


def _ecmp(switch: RunningSwitch, change: changes.WidenEcmp) -> list[str]:
    names = switch.names
    router = switch.routing.bgp.get(change.vrf)
    width = next((width for width in _ECMP_WIDTHS if width >= change.paths), None)
    if router is None or width is None or "load balancing is shadowed" in names:
        return []
    lines = []
    groups = names.get(f"{'internal' if change.is_ibgp else 'external'} groups {change.vrf}", "").splitlines()
    multipath = "multipath multiple-as" if change.across_asns and not change.is_ibgp else "multipath"
    if change.is_ibgp or not (router.multipath_across_asns and router.multipath_across_asns.value):
        levels = [_group(change.vrf, group) for group in groups] or [f"{_instance(change.vrf)}protocols bgp"]
        levels += [
            f"{_group(change.vrf, neighbor.group)} neighbor {neighbor.address}"
            for neighbor in router.neighbors
            if neighbor.group in groups and "multipath" in _own_settings(switch, change.vrf, neighbor)
        ]
        for level in levels:
            if f"multipath disabled {change.vrf}" in names:
                lines.append(f"delete {level} multipath disable")
            lines.append(f"set {level} {multipath}")
    if "balances load" not in names:
        policy = free_name(switch, "policy-statement", "ECMP")
        lines.append(f"set policy-options policy-statement {policy} then load-balance per-packet")
        lines.append(f"set routing-options forwarding-table export {policy}")
    stated = whole_number(names.get("maximum-ecmp", ""))
    # Every platform installs the narrowest width unasked.
    if (stated or _ECMP_WIDTHS[0]) < change.paths:
        lines.append(f"set chassis maximum-ecmp {width}")
    return lines


def _remote_as(change: changes.SetRemoteAs) -> list[str]:
    neighbor = change.neighbor
    # An unnumbered session has its AS from a list that its whole group shares.
    if not neighbor.address or not isinstance(change.remote_as, int):
        return []
    return [f"set {_group(change.vrf, neighbor.group)} neighbor {neighbor.address} peer-as {change.remote_as}"]


def _add_neighbor(switch: RunningSwitch, change: changes.AddNeighbor) -> list[str]:
    session = change.address or ".".join(split_unit(change.port))
    if inactive := switch.names.get(f"deactivated {change.vrf} {session}"):
        return [f"activate {path}" for path in inactive.splitlines()]
    like = change.like or change.replaces
    if not change.address:
        dynamic = switch.names.get(f"dynamic-neighbor {change.vrf} {like.group}") if like else None
        if like is None or dynamic is None:
            return []
        unit = ".".join(split_unit(change.port))
        return [
            f"set {_group(change.vrf, like.group)} dynamic-neighbor {dynamic} peer-auto-discovery interface {unit}",
            f"set protocols router-advertisement interface {unit}",
        ]
    if change.remote_as in ("external", "any"):
        return []
    old = change.replaces
    if old and old.address:
        # Renaming keeps the session's policies and its other settings.
        group = _group(change.vrf, old.group)
        lines = [f"rename {group} neighbor {old.address} to neighbor {change.address}"]
    elif like and like.group:
        group = _group(change.vrf, like.group)
        level = f"{group} neighbor {change.address}"
        lines = _settings_like(switch, change, like, level) or [f"set {level}"]
    elif change.needs_group:
        return []
    else:
        kind = "internal" if change.remote_as == "internal" else "external"
        if like and change.remote_as == _own_asn(switch, change.vrf):
            kind = "internal"
        group = _group(change.vrf, f"{'LOOPBACK' if like else 'FABRIC'}-{kind.upper()}")
        lines = [f"set {group} {statement}" for statement in (f"type {kind}", *_loopback_statements(switch, change))]
        lines.append(f"set {group} neighbor {change.address}")
    if isinstance(change.remote_as, int):
        bare = f"set {group} neighbor {change.address}"
        lines = [line for line in lines if line != bare]
        lines.append(f"{bare} peer-as {change.remote_as}")
    return lines


def _own_asn(switch: RunningSwitch, vrf: str) -> int | None:
    router = switch.routing.bgp.get(vrf)
    return router.asn.value if router and router.asn else None


def _loopback_statements(switch: RunningSwitch, change: changes.AddNeighbor) -> list[str]:
    """Give a new group the source, the reach and the families of a session between loopbacks."""
    like = change.like
    if like is None or like.update_source is None or like.update_source.value not in switch.ports:
        return []
    hosts = [address.value.partition("/")[0] for address in switch.ports[like.update_source.value].addresses]
    sources = [host for host in hosts if (":" in host) == (":" in change.address) and not host.startswith("127.")]
    statements = [f"local-address {source}" for source in sources[:1]]
    families = sorted(like.families.value) if like.families else []
    if like.is_multihop and like.is_multihop.value:
        statements.append(f"multihop ttl {changes.MULTIHOP_TTL}")
        if "evpn" in families:
            statements.append("multihop no-nexthop-change")
    return statements + [f"family {_FAMILY_WORDS[family]}" for family in families]


def _settings_like(switch: RunningSwitch, change: changes.AddNeighbor, like: BgpNeighbor, level: str) -> list[str]:
    """Copy a session that has settings of its own, such as policies, but not its link's address or description."""
    own = _own_settings(switch, change.vrf, like)
    if own <= {"peer-as", "description"}:
        return []
    lines = [f"copy {_group(change.vrf, like.group)} neighbor {like.address} to neighbor {change.address}"]
    if "description" in own:
        lines.append(f"delete {level} description")
    loopbacks = {
        address.value.partition("/")[0]
        for port in switch.ports.values()
        if port.kind == "loopback"
        for address in port.addresses
    }
    if "local-address" in own and not (like.update_source and like.update_source.value in loopbacks):
        lines.append(f"delete {level} local-address")
    return lines


def _family(switch: RunningSwitch, change: changes.ActivateFamily) -> list[str]:
    neighbor = change.neighbor
    if neighbor.families is None:
        return []
    level = _group(change.vrf, neighbor.group)
    if neighbor.address:
        level += f" neighbor {neighbor.address}"
    # A level that names one family stops inheriting the others.
    families = {change.family}
    if "family" not in _own_settings(switch, change.vrf, neighbor):
        families |= neighbor.families.value
    return [f"set {level} family {_FAMILY_WORDS[family]}" for family in sorted(families)]


def _session_option(switch: RunningSwitch, change: changes.SessionChange) -> list[str]:
    neighbor = change.neighbor
    level = _group(change.vrf, neighbor.group)
    if change.on_group:
        stated = set(switch.names[f"group settings {change.vrf} {neighbor.group}"].split())
    elif neighbor.address:
        level += f" neighbor {neighbor.address}"
        stated = _own_settings(switch, change.vrf, neighbor)
    else:
        return []
    if isinstance(change, changes.RemoveSessionOption):
        return [f"delete {level} {word}" for word in _OPTION_KEYWORDS.get(change.option, ()) if word in stated]
    statements_by_option = {
        # As on the links of Juniper's AI back end.
        "bfd": ["bfd-liveness-detection minimum-interval 1000", "bfd-liveness-detection multiplier 3"],
        "password": [f"authentication-key {changes.PASSWORD_PLACEHOLDER}"],
        "update-source": [f"local-address {change.value}"],
        "next-hop-unchanged": ["multihop no-nexthop-change"],
        "multihop": [f"multihop ttl {changes.MULTIHOP_TTL}"],
        # Only a group has a type.
        "type": [f"type {change.value}"] if change.on_group else [],
    }
    return [f"set {level} {statement}" for statement in statements_by_option.get(change.option, ())]


def _vlan(switch: RunningSwitch, instance: EvpnInstance) -> list[str]:
    """Give a VLAN's routing instance, section and name."""
    vni = instance.vni.value if instance.vni else ""
    parts = switch.names.get(f"vlan {instance.place.line} {vni}", "").split("\n")
    return parts if len(parts) == 3 else []


def _vni(switch: RunningSwitch, change: changes.SetVni) -> list[str]:
    instance = change.instance
    if instance.kind == "vrf":
        needed = [] if instance.vni else ["advertise direct-nexthop", "encapsulation vxlan"]
        level = f"{_instance(instance.name)}protocols evpn ip-prefix-routes"
        return [f"set {level} {statement}" for statement in (*needed, f"vni {change.vni}")]
    if not (vlan := _vlan(switch, instance)):
        return []
    scope, section, name = vlan
    lines = [f"set {_instance(scope)}{section} {name} vxlan vni {change.vni}"]
    if (
        instance.vni
        and f"vni-options {scope} {instance.vni.value}" in switch.names
        and f"vni-options {scope} {change.vni}" not in switch.names
    ):
        lines.append(
            f"rename {_instance(scope)}protocols evpn vni-options vni {instance.vni.value} to vni {change.vni}"
        )
    return lines


def _community(target: str) -> str:
    """Spell a route target, in which an AS of four bytes takes an L."""
    left, _, right = target.partition(":")
    suffix = "L" if left.isdecimal() and int(left) >= 2**16 else ""
    return f"target:{left}{suffix}:{right}"


def _route_targets(switch: RunningSwitch, change: changes.SetRouteTargets) -> list[str]:
    instance = change.instance
    if not change.imports or not change.exports or any("*" in target for target in change.imports | change.exports):
        return []
    is_simple = len(change.imports) == 1 and change.imports == change.exports
    if instance.kind == "vlan":
        vlan = _vlan(switch, instance)
        if not vlan or not is_simple or instance.vni is None or f"vrf-import {vlan[0]}" in switch.names:
            return []
        level = f"{_instance(vlan[0])}protocols evpn vni-options vni {instance.vni.value} vrf-target"
        return [f"delete {level}", f"set {level} {_community(min(change.imports))}"]
    scope = f"routing-instances {instance.name}"
    stated = [
        keyword
        for keyword in ("vrf-target", "vrf-import", "vrf-export")
        if f"{keyword} {instance.name}" in switch.names
    ]
    lines = [f"delete {scope} {keyword}" for keyword in stated]
    if is_simple:
        return [*lines, f"set {scope} vrf-target {_community(min(change.imports))}"]
    for direction, targets in (("import", change.imports), ("export", change.exports)):
        if len(targets) == 1:
            lines.append(f"set {scope} vrf-target {direction} {_community(min(targets))}")
            continue
        policy = free_name(switch, "policy-statement", f"{instance.name}-{direction}")
        term = f"set policy-options policy-statement {policy} term TARGETS"
        for target in sorted(targets):
            community = free_name(switch, "community", f"RT-{target.replace(':', '-')}")
            lines.append(f"set policy-options community {community} members {_community(target)}")
            lines.append(f"{term} {'from community' if direction == 'import' else 'then community add'} {community}")
        lines += [f"{term} then accept", f"set {scope} vrf-{direction} {policy}"]
    return lines
