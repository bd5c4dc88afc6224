"""The keys of the front-end and management networks."""

from collections.abc import Mapping
from fractions import Fraction
from typing import Annotated, Any

from pydantic import AfterValidator, BeforeValidator, Field

from fabricdesign.enums import Striping
from fabricdesign.errors import BadValueError
from fabricdesign.files import Section
from fabricdesign.intent.names import name_source
from fabricdesign.intent.schema.hardware import Keys, NosChoice, RatioChoice, Switches
from fabricdesign.intent.schema.provisioning import Handoff, OptionalInventory, Provisioning
from fabricdesign.intent.values import (
    Asn,
    Flag,
    HallList,
    PartId,
    Prefix,
    Speed,
    Vni,
    enum_choice,
    parse_flag,
    quantity,
    whole_number,
)

_Names = Annotated[str | tuple[str, ...], name_source()] | None


def _check_even(links: int) -> int:
    if links % 2:
        raise BadValueError(f"{links} links can't be shared equally by two leaves", "use an even number")
    return links


_Links = Annotated[int, whole_number(2, 16), AfterValidator(_check_even)]


class Storage(Keys):
    nodes: Annotated[int, whole_number(1, 10_000)]
    """Storage nodes, with the same kind of NIC as the servers."""
    links: _Links = 2
    """For each node. Default: 2."""
    rack_units: Annotated[int, whole_number(1, 48)] = 2
    """For each node. Default: 2."""
    kw: Annotated[float, quantity("kW", 0.01, 50)] = 1.5
    """For each node. Default: 1.5, an estimate."""
    hall: HallList = ()
    """Their hall, or a list of halls that take them in turn. Default: that of the first server."""


class Border(Keys):
    routers: Annotated[int, whole_number(1, 16)] = 2
    """Your routers to the outside, which peer by eBGP. Default: 2."""
    links: _Links = 2
    """For each router, at the front end's `link_speed`. Default: 2."""
    hall: HallList = ()
    """Their hall, or a list of halls that take them in turn. Default: that of the first server."""


class NetworkPools(Keys):
    loopbacks: Prefix | None = None
    """Pool for router ids."""
    fabric_links: Prefix | None = None
    """Pool for /31s between switches."""
    host_links: Prefix | None = None
    """Pool for links to hosts."""


class FrontendPools(NetworkPools):
    hosts: Prefix | None = None
    """Pool for each host's own address, which is routed over all its links."""


class SwitchNaming(Keys):
    leaf: _Names = None
    """A pattern with `{n}`, or a list."""
    spine: _Names = None
    """The same."""
    core: _Names = None
    """The same."""


class FrontendNaming(SwitchNaming):
    storage: _Names = None
    """The same. Default: `storage{n:03}`."""
    border: _Names = None
    """The same. Default: `border{n}`."""
    interface: _Names = None
    """A host's ports. Default: `fe{n}`."""


class Frontend(Keys):
    link_speed: Speed | None = None
    """Of each link. Default: from the NIC."""
    links: _Links = 2
    """For each server, shared equally by a pair of leaves. Default: 2."""
    oversubscription: RatioChoice = Fraction(1)
    """As for the GPU fabric. Default: 1:1."""
    uplink_speed: Speed | None = None
    """Default: the leaf's fastest."""
    striping: Annotated[Striping, enum_choice(*Striping)] = Striping.EVEN
    """As `topology.striping`. Default: `even`."""
    spines: Flag = True
    """`false` builds a small front end of one pair of leaves, joined by peer links. Default: `true`."""
    nic: PartId | None = None
    """The servers' DPU or front-end NIC. Default: from the server."""
    switch: Switches | None = None
    """As for the GPU fabric. With `vendor`, the default is the one of which this network costs least."""
    nos: NosChoice | None = None
    """Default: from the switch, or with `vendor` as the GPU fabric."""
    storage: Storage | None = None
    """Default: none."""
    border: Border | None = None
    """Default: none."""
    vni: Vni = 20_001
    """Of its one EVPN tenant. Default: 20001."""
    asn_start: Asn = 4_210_000_000
    """Default: 4210000000."""
    addressing: FrontendPools = Field(default_factory=FrontendPools)
    """Its pools."""
    naming: FrontendNaming = Field(default_factory=FrontendNaming)
    """Default: `fe-leaf{n:03}`, and so on."""


class Management(Keys):
    switch: Switches | None = None
    """Default: the catalog's 1G leaf, under spines that suit its uplinks."""
    nos: NosChoice | None = None
    """Default: from the switch, or with `vendor` as the GPU fabric."""
    asn_start: Asn = 4_220_000_000
    """Default: 4220000000."""
    addressing: NetworkPools = Field(default_factory=NetworkPools)
    """Its pools."""
    naming: SwitchNaming = Field(default_factory=SwitchNaming)
    """Default: `oob-leaf{n:03}`, and so on."""
    handoff: Handoff | None = None
    """Its eBGP links to the site's routers."""
    provisioning: Provisioning | None = None
    """The server that gives devices their addresses, and switches their configs."""
    inventory: OptionalInventory = None
    """Serials and MACs by device: a CSV or xlsx file, a list, or its keys. Default: devices are known by their port."""


def _section_or_flag(value: Any) -> Any:
    """Read `true` as a section with all its defaults, and `false` as no section."""
    if isinstance(value, Mapping | Section):
        return value
    if parse_flag(value):
        return {}
    return None


OptionalFrontend = Annotated[Frontend | None, BeforeValidator(_section_or_flag, json_schema_input_type=Frontend | bool)]
OptionalManagement = Annotated[
    Management | None, BeforeValidator(_section_or_flag, json_schema_input_type=Management | bool)
]
