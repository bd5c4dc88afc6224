"""Puts servers and switches in racks, and racks in rows."""

from fabricdesign.compiler.floor.layout import lay_out
from fabricdesign.compiler.floor.management_switches import add_switches
from fabricdesign.compiler.floor.rack_fill import unknown_pins

__all__ = ["add_switches", "lay_out", "unknown_pins"]
