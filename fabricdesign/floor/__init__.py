"""Puts servers and switches in racks, and racks in rows."""

from fabricdesign.floor.late_switches import add_switches
from fabricdesign.floor.layout import lay_out
from fabricdesign.floor.racking import unknown_pins

__all__ = ["add_switches", "lay_out", "unknown_pins"]
