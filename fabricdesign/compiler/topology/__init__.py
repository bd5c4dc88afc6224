"""Sizes a network, says why each count is what it is, and wires it."""

from fabricdesign.compiler.topology.explanation import Explanation, explain
from fabricdesign.compiler.topology.hosts import count_management_ports, frontend_hosts, management_hosts
from fabricdesign.compiler.topology.manager_ports import manager_ports, needed_later
from fabricdesign.compiler.topology.name_clashes import device_name_clashes, server_port_name_clashes
from fabricdesign.compiler.topology.sizing import size
from fabricdesign.compiler.topology.wiring import WiredNetwork, wire

__all__ = [
    "Explanation",
    "WiredNetwork",
    "count_management_ports",
    "device_name_clashes",
    "explain",
    "frontend_hosts",
    "management_hosts",
    "manager_ports",
    "needed_later",
    "server_port_name_clashes",
    "size",
    "wire",
]
