"""Files for other tools."""

from fabricdesign.exports.infiniband import infiniband_files

__all__ = ["infiniband_files"]
