"""Reads cabling as it was found: neighbor tables, subnet dumps and cable lists."""

from fabricdesign.importers.files import read_discovered_topology
from fabricdesign.importers.names import device_key, is_management_port, port_key
from fabricdesign.importers.options import ImportOptions

__all__ = ["ImportOptions", "device_key", "is_management_port", "port_key", "read_discovered_topology"]
