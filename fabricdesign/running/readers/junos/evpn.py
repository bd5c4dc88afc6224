"""Read the VRFs and VLANs that VXLAN carries, with their route targets."""

from __future__ import annotations

from typing import Literal

from fabricdesign.running.model.routing import EvpnInstance
from fabricdesign.running.readers.junos import defaults
from fabricdesign.running.readers.junos.policies import Targets, exported_targets, imported_targets, route_target
from fabricdesign.running.readers.junos.reading import Reading, parse_asn, whole_number
from fabricdesign.running.readers.junos.tree import Node

Direction = Literal["import", "export"]


def read_evpn(reading: Reading) -> tuple[EvpnInstance, ...]:
    root = reading.root
    instances = _vlans(reading, root, root.get("switch-options") or Node(1), "")
    for name, scope in root.entries("routing-instances").items():
        instances += _vlans(reading, scope, scope, name)
        routes = scope.get("protocols", "evpn", "ip-prefix-routes")
        if routes is None:
            continue
        is_distinguished = scope.get("route-distinguisher") or root.get("routing-options", "route-distinguisher-id")
        if not is_distinguished and reading.default(True, scope):
            message = f"instance {name} has no route distinguisher, so Junos refuses the commit"
            reading.note_slip(scope, message, "give it a `route-distinguisher`", kind="feature-off")
        instances.append(
            EvpnInstance(
                place=reading.place(scope),
                kind="vrf",
                name=name,
                vni=reading.number(routes.get("vni"), "routing-instances protocols evpn ip-prefix-routes vni"),
                imports=_instance_targets(reading, scope, "import"),
                exports=_instance_targets(reading, scope, "export"),
            )
        )
    return tuple(instances)


def _vlans(reading: Reading, scope: Node, options: Node, instance: str) -> list[EvpnInstance]:
    for keyword in options.children.keys() & {"vrf-target", "vrf-import", "vrf-export"}:
        reading.names[f"{keyword} {instance}"] = ""
    for vni in scope.entries("protocols", "evpn", "vni-options", "vni"):
        reading.names[f"vni-options {instance} {vni}"] = ""
    vlans = []
    for section in ("vlans", "bridge-domains"):
        for name, vlan in scope.entries(section).items():
            node = vlan.get("vxlan", "vni")
            if node is None:
                continue
            own = scope.get("protocols", "evpn", "vni-options", "vni", node.text, "vrf-target")
            reading.names[f"vlan {vlan.line} {node.text}"] = f"{instance}\n{section}\n{name}"
            vlans.append(
                EvpnInstance(
                    place=reading.place(vlan),
                    kind="vlan",
                    name=vlan.text_at("vlan-id") if vlan.text_at("vlan-id").isdigit() else name,
                    vni=reading.number(node, "vlans vxlan vni"),
                    imports=_vlan_targets(reading, options, own, node.text, "import"),
                    exports=_vlan_targets(reading, options, own, node.text, "export"),
                    gateway=vlan.text_at("l3-interface") or vlan.text_at("routing-interface"),
                )
            )
    return vlans


def _stated_target(reading: Reading, block: Node | None, direction: Direction) -> Targets:
    node = (block.get(direction) or block) if block else None
    if node is None or not node.text:
        return None
    target = route_target(node.text)
    if target is None:
        reading.note_unread(node, "vrf-target")
        return None
    return reading.stated(frozenset({target}), node)


def _instance_targets(reading: Reading, options: Node, direction: Direction) -> Targets:
    """Give an instance's route targets. A policy takes the place of `vrf-target`."""
    if uses := options.values(f"vrf-{direction}"):
        return imported_targets(reading, uses) if direction == "import" else exported_targets(reading, uses)
    block = options.get("vrf-target")
    if block and block.holds_unread():
        return None
    if block and (block.text or block.get(direction) or block.get("auto")):
        return _stated_target(reading, block, direction)
    return reading.default(frozenset[str](), options)


def _vlan_targets(reading: Reading, options: Node, own: Node | None, vni: str, direction: Direction) -> Targets:
    """Give a VNI's route targets: its own, or else automatic ones, or else those of its instance."""
    if any(block and block.holds_unread() for block in (own, options.get("vrf-target"))):
        return None
    has_policy = options.get(f"vrf-{direction}") is not None
    if own and (own.text or own.get(direction)) and not (has_policy and direction == "import"):
        return _stated_target(reading, own, direction)
    automatic = options.get("vrf-target", "auto")
    if automatic is None:
        return _instance_targets(reading, options, direction)
    asn = parse_asn(reading.root.text_at("routing-options", "autonomous-system"))
    number = whole_number(vni)
    # The AS of an automatic target may be that of an overlay group's `local-as`, and has only two bytes.
    has_local_as = bool(reading.root.find("protocols", "bgp", "group", "*", "local-as"))
    if asn is None or asn >= 2**16 or number is None or has_policy or has_local_as:
        return None
    asns = {str(asn)}
    if direction == "import":
        for other, entry in automatic.entries("import-as").items():
            listed = {node.text for node in entry.values("vni-list")}
            if any("-" in text for text in listed):
                return None
            if listed & {"all", vni}:
                asns.add(other)
    return reading.stated(frozenset(f"{each}:{defaults.AUTO_TARGET_BASE + number}" for each in asns), automatic)
