"""The intent's top level."""

from typing import Annotated, Any

from pydantic import Field

from fabricdesign import units
from fabricdesign.errors import BadValueError
from fabricdesign.intent.schema.cabling import Cabling
from fabricdesign.intent.schema.configs import Configs
from fabricdesign.intent.schema.devices import Devices
from fabricdesign.intent.schema.fabric import Addressing, Infiniband, Lossless, Routing, Tenant, Topology
from fabricdesign.intent.schema.hardware import (
    MAX_GPUS,
    MIN_GPUS,
    SYSTEMS,
    Keys,
    NosChoice,
    RatioChoice,
    ServerChoice,
    ServerGroup,
    Switches,
)
from fabricdesign.intent.schema.other_networks import OptionalFrontend, OptionalManagement
from fabricdesign.intent.schema.prices import OptionalPrices
from fabricdesign.intent.schema.quote import Quote
from fabricdesign.intent.schema.requirements import Requirements, Waiver
from fabricdesign.intent.schema.site import Naming, Site
from fabricdesign.intent.schema.spares import Spares
from fabricdesign.intent.schema.workload import Workload
from fabricdesign.intent.values import (
    CatalogFiles,
    Folder,
    Name,
    ParsedBy,
    PartId,
    Speed,
    Vendor,
    choice,
    whole_number,
)

_VERSION = 2
_MAX_SERVER_GROUPS = 100
_MAX_LIST_ITEMS = 1000
_TRANSPORT_SPELLINGS = {"rocev2": "roce", "roce2": "roce", "ethernet": "roce", "ib": "infiniband"}


def _nos_description() -> str:
    """Describe the `nos` key. It is no docstring, because the systems are listed from their data files."""
    *others, last = (f"`{name}`" for name in SYSTEMS)
    return (
        f"{', '.join(others)} or {last}, or one for each tier. Default: from the switch and `routing.load_balancing`."
    )


def _parse_version(value: Any) -> int:
    version = units.parse_count(value)
    if version > _VERSION:
        message = f"this file is for a newer release: it has version {version}, and this release reads {_VERSION}"
        raise BadValueError(message, "upgrade fabricdesign")
    return int(whole_number(1, _VERSION).parse(value))


class Intent(Keys):
    """What a GPU cluster's network must do. `gpus`, `oversubscription` and `link_speed` are enough."""

    version: Annotated[int, ParsedBy(_parse_version, whole_number(1, _VERSION).json_schema)] = _VERSION
    """Version of this format: 2. Version 1 is still read."""
    name: Name = "fabric"
    """Names the design in reports. Default: `fabric`."""
    gpus: Annotated[int, whole_number(MIN_GPUS, MAX_GPUS)]
    """Rounded up to whole servers, or whole racks of a rack-scale system."""
    oversubscription: RatioChoice
    """Ceiling on a leaf's downlink over its uplink capacity, as `down:up`; or one for each tier."""
    link_speed: Speed
    """For each NIC, all planes together. A GPU has its own NIC unless `server` says otherwise."""
    baseline: Folder | None = None
    """The folder of the bundle that stands today, relative to the intent. Keys that are left out come from it."""
    transport: Annotated[str, choice("roce", "infiniband", also=_TRANSPORT_SPELLINGS)] = "roce"
    """`roce` or `infiniband`. Default: `roce`."""
    server: ServerChoice | None = None
    """A catalog id, or generic. Default: follows `link_speed`."""
    nic: PartId | None = None
    """A catalog id, where the server offers a choice."""
    server_groups: Annotated[tuple[ServerGroup, ...], Field(max_length=_MAX_SERVER_GROUPS)] = ()
    """Servers of several models or speeds, in their order, in place of `server` and `nic`. `gpus` is their sum."""
    vendor: Vendor | None = None
    """Takes every switch that is not named, in all networks, from this vendor, with its OS. Default: none."""
    switch: Switches | None = None
    """A catalog id, generic, or one for each tier. Default: follows `link_speed`, `vendor` and `nos`."""
    nos: NosChoice | None = Field(default=None, description=_nos_description())
    devices: Devices = Field(default_factory=dict)
    """Exceptions for single switches and servers, by name."""
    topology: Topology = Field(default_factory=Topology.model_construct)
    """The fabric's shape."""
    routing: Routing = Field(default_factory=Routing.model_construct)
    """BGP and ECMP."""
    addressing: Addressing = Field(default_factory=Addressing.model_construct)
    """IPv4 pools. A default pool gives way to a stated one."""
    tenants: Annotated[tuple[Tenant, ...], Field(max_length=_MAX_LIST_ITEMS)] = ()
    """EVPN VRFs, or InfiniBand partitions. Default: one tenant with every server."""
    lossless: Lossless = Field(default_factory=Lossless.model_construct)
    """QoS, PFC and ECN."""
    configs: Configs = Field(default_factory=Configs.model_construct)
    """What is rendered for the switches."""
    site: Site = Field(default_factory=Site.model_construct)
    """The room, and its NTP, DNS, syslog and admins."""
    cabling: Cabling = Field(default_factory=Cabling.model_construct)
    """Limits on optics and cables."""
    naming: Naming = Field(default_factory=Naming.model_construct)
    """Names of devices and server ports."""
    infiniband: Infiniband = Field(default_factory=Infiniband.model_construct)
    """For `transport: infiniband`."""
    frontend: OptionalFrontend = None
    """A dual-homed Ethernet network for storage and the outside: `true`, or its keys. Default: none."""
    management: OptionalManagement = None
    """A 1G out-of-band network for every BMC and switch: `true`, or its keys. Default: none."""
    workload: Workload | None = None
    """A training job, for which `simulate` estimates waiting and interruptions. Default: none."""
    catalog: CatalogFiles = ()
    """Files with parts of your own, relative to the intent."""
    prices: OptionalPrices = None
    """Your own prices: a CSV or xlsx file relative to the intent, or its keys. Default: our estimates."""
    spares: Spares = Field(default_factory=Spares.model_construct)
    """How many spares the bill of materials has."""
    requirements: Requirements = Field(default_factory=Requirements.model_construct)
    """What the design must achieve. Each becomes a rule."""
    waivers: Annotated[tuple[Waiver, ...], Field(max_length=_MAX_LIST_ITEMS)] = ()
    """Rules whose findings are accepted."""
    quote: Quote = Field(default_factory=Quote.model_construct)
    """What `audit --bom` is to know about a quote's lines."""

    def as_data(self) -> dict[str, Any]:
        """Give the keys that are set, as JSON data that loads back to the same intent."""
        return self.model_dump(mode="json", exclude_unset=True)
