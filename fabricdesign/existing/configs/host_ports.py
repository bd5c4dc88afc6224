"""Finds the interfaces by which hosts reach a switch."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from functools import lru_cache

from fabricdesign.existing.configs.port_groups import bridges_only_if_told
from fabricdesign.existing.configs.sessions import bgp_sessions
from fabricdesign.running.model.switch import RunningPort, RunningSwitch
from fabricdesign.running.network import RunningNetwork, is_bridged_in_use, is_shut
from fabricdesign.running.subnets import far_address


@lru_cache(maxsize=1)
def host_ports(network: RunningNetwork) -> Mapping[str, Sequence[RunningPort]]:
    """List each switch's ports and VLAN interfaces that are in use, and have neither a known link nor a session."""
    sessions = bgp_sessions(network)
    found = {}
    for name, switch in network.switches.items():
        elsewhere = {session.port.name for session in sessions.by_switch[name] if session.port}
        elsewhere.update(
            port.parent for port in switch.ports.values() if port.parent and network.far_end(switch, port.name)
        )
        elsewhere.update(port.name for port in switch.ports.values() if _is_transit_vlan(network, port))
        found[name] = [
            port
            for port in switch.ports.values()
            if port.name not in elsewhere
            and _may_face_hosts(network, switch, port)
            and not network.far_end(switch, port.name)
        ]
    return found


def _is_transit_vlan(network: RunningNetwork, port: RunningPort) -> bool:
    """Tell whether a VLAN only joins two switches, as an MLAG pair's does."""
    return port.kind == "vlan" and any(far_address(address.value) in network.owners for address in port.addresses)


def _may_face_hosts(network: RunningNetwork, switch: RunningSwitch, port: RunningPort) -> bool:
    if port.kind not in ("physical", "lag", "vlan") or is_shut(port):
        return False
    if port.addresses or port.shared_addresses or is_bridged_in_use(port):
        return True
    return port.is_bridged and (bridges_only_if_told(switch) or (switch.name, port.name) in network.cabled_ports)
