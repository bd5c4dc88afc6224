"""Sorts a switch's ports in use into groups that are set up alike and face the same kind of device."""

from __future__ import annotations

from collections import defaultdict
from typing import Literal

from fabricdesign.records import dataclass
from fabricdesign.running.model.qos import PortQos
from fabricdesign.running.model.switch import RunningPort, RunningSwitch
from fabricdesign.running.network import RunningNetwork, is_bridged_in_use
from fabricdesign.running.tiers import nearby_addresses

Faces = Literal["switch", "router", "host", "unknown"]
"""A switch that was read, a BGP neighbor that was not, a host, or nothing that the config shows."""
_BRIDGED_BY_DEFAULT = ("eos", "nxos")


@dataclass(frozen=True, kw_only=True, eq=False)
class PortGroup:
    """Ports of one switch that the QoS rules judge as one. A fragment's unbound profile is a group with no ports."""

    switch: RunningSwitch
    qos: PortQos
    faces: Faces
    speed_gbps: float | None = None
    is_routed: bool = False
    """Whether its packets have no VLAN tag, and so no CoS."""
    ports: tuple[str, ...] = ()


def has_pfc(qos: PortQos) -> bool:
    """Tell whether a port is known to send pauses."""
    return bool(qos.sends_pause and qos.sends_pause.value)


def bridges_only_if_told(switch: RunningSwitch) -> bool:
    """Tell whether it takes a line to make a port of this switch bridge."""
    return switch.dialect not in _BRIDGED_BY_DEFAULT


def port_groups(network: RunningNetwork, switch: RunningSwitch) -> list[PortGroup]:
    """Group the ports that are enabled, and that either show some use or have PFC."""
    neighbors = [neighbor for router in switch.routing.bgp.values() for neighbor in router.neighbors]
    peer_ports = {neighbor.port for neighbor in neighbors if neighbor.port}
    peer_addresses = {neighbor.address for neighbor in neighbors}
    children: dict[str, list[RunningPort]] = defaultdict(list)
    for port in switch.ports.values():
        if port.parent:
            children[port.parent].append(port)

    def what_it_faces(port: RunningPort) -> Faces:
        if network.far_end(switch, port.name) or (port.parent and network.far_end(switch, port.parent)):
            return "switch"
        if (switch.name, port.name) in network.host_ports:
            return "host"
        logical = switch.ports.get(port.parent, port)
        units = [logical, *(child for child in children.get(logical.name, ()) if child.kind == "subinterface")]
        for unit in units:
            if unit.name in peer_ports:
                return "router"
            for address in unit.addresses:
                if not peer_addresses.isdisjoint(nearby_addresses(address.value)):
                    return "router"
        if port.description or port.parent or port.addresses or len(units) > 1:
            return "host"
        if is_bridged_in_use(port) or (switch.name, port.name) in network.cabled_ports:
            return "host"
        if port.is_bridged and bridges_only_if_told(switch):
            return "host"
        return "unknown"

    names: dict[tuple[PortQos, Faces, float | None, bool], list[str]] = defaultdict(list)
    for port in switch.ports.values():
        if port.qos is None or port.kind not in ("physical", "lag") or (port.enabled and not port.enabled.value):
            continue
        if port.kind == "lag" and any(child.kind == "physical" and child.qos for child in children.get(port.name, ())):
            continue
        faces = what_it_faces(port)
        speed_gbps = port.speed_gbps.value if port.speed_gbps else None
        is_routed = bool(port.addresses) or port.name in peer_ports
        names[port.qos, faces, speed_gbps, is_routed].append(port.name)

    groups = [
        PortGroup(switch=switch, qos=qos, faces=faces, speed_gbps=speed_gbps, is_routed=is_routed, ports=tuple(ports))
        for (qos, faces, speed_gbps, is_routed), ports in names.items()
    ]
    groups += [PortGroup(switch=switch, qos=qos, faces="unknown") for qos in switch.unbound_qos]
    # Where no port shows its use, as in a config of QoS alone, any of them may carry RoCE.
    return [group for group in groups if group.faces != "unknown" or has_pfc(group.qos)] or groups
