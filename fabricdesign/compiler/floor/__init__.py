"""Puts servers and switches in racks, and racks in rows."""

from fabricdesign.compiler.floor.layout import lay_out
from fabricdesign.compiler.floor.management_switches import add_management_switches
from fabricdesign.compiler.floor.pins import rack_pins, unknown_pins

__all__ = ["add_management_switches", "lay_out", "rack_pins", "unknown_pins"]
