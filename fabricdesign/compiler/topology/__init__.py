"""Sizes a network, says why, and wires it."""

from fabricdesign.compiler.topology.explanation import Explanation, explain
from fabricdesign.compiler.topology.hosts import frontend_hosts, management_hosts, management_ports
from fabricdesign.compiler.topology.manager_ports import manager_ports, needed_later
from fabricdesign.compiler.topology.sizing import size
from fabricdesign.compiler.topology.wiring import wire

__all__ = [
    "Explanation",
    "explain",
    "frontend_hosts",
    "management_hosts",
    "management_ports",
    "manager_ports",
    "needed_later",
    "size",
    "wire",
]
