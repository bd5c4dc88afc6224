"""Hardware as YAML data, and which parts fit together."""

from fabricdesign.catalog.catalog import Catalog, builtin_catalog
from fabricdesign.catalog.parts import (
    Cable,
    Cage,
    DirectAttachCable,
    Nic,
    Part,
    PatchCable,
    PortMode,
    Server,
    Switch,
    Transceiver,
)

__all__ = [
    "Cable",
    "Cage",
    "Catalog",
    "DirectAttachCable",
    "Nic",
    "Part",
    "PatchCable",
    "PortMode",
    "Server",
    "Switch",
    "Transceiver",
    "builtin_catalog",
]
