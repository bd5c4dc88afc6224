"""The intent's keys. Each attribute's docstring is that key's entry in the JSON Schema and the reference.

A class's name and docstring would be printed in the JSON Schema too, so the key that holds a section describes it.
"""

from fabricdesign.intent.schema.cabling import Cabling
from fabricdesign.intent.schema.devices import DeviceKeys
from fabricdesign.intent.schema.fabric import Addressing, Lossless, Routing, Tenant, Topology
from fabricdesign.intent.schema.hardware import (
    MAX_GPUS,
    POOLS,
    SYSTEMS,
    TIERS,
    GenericServer,
    GenericSwitch,
    Keys,
    NosByTier,
    RatioByTier,
    ServerGroup,
    SwitchByTier,
)
from fabricdesign.intent.schema.other_networks import Frontend, Management
from fabricdesign.intent.schema.root import Intent
from fabricdesign.intent.schema.site import ExistingRack, Site
from fabricdesign.intent.schema.workload import Job, Workload

__all__ = [
    "MAX_GPUS",
    "POOLS",
    "SYSTEMS",
    "TIERS",
    "Addressing",
    "Cabling",
    "DeviceKeys",
    "ExistingRack",
    "Frontend",
    "GenericServer",
    "GenericSwitch",
    "Intent",
    "Job",
    "Keys",
    "Lossless",
    "Management",
    "NosByTier",
    "RatioByTier",
    "Routing",
    "ServerGroup",
    "Site",
    "SwitchByTier",
    "Tenant",
    "Topology",
    "Workload",
]
