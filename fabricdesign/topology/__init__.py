"""Sizes a network, says why, and wires it."""

from fabricdesign.topology.explain import Explanation, explain
from fabricdesign.topology.hosts import frontend_hosts, management_hosts, management_ports
from fabricdesign.topology.manager_ports import manager_ports, needed_later
from fabricdesign.topology.sizing import size
from fabricdesign.topology.wiring import wire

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
