"""Hardware as YAML data, and which parts fit together."""

from fabricdesign.catalog.loading import Catalog, builtin_catalog
from fabricdesign.catalog.parts import Assembly, Cable, Cage, Cord, Module, Nic, Part, PortMode, Server, Switch

__all__ = [
    "Assembly",
    "Cable",
    "Cage",
    "Catalog",
    "Cord",
    "Module",
    "Nic",
    "Part",
    "PortMode",
    "Server",
    "Switch",
    "builtin_catalog",
]
