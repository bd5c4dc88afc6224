"""Puts servers and switches in racks, and racks in rows."""

from fabricdesign.floor.layout import lay_out

__all__ = ["lay_out"]
