"""The intent's keys. Each docstring is that key's entry in the JSON Schema and the reference."""

from __future__ import annotations

from collections.abc import Mapping
from fractions import Fraction
from itertools import combinations
from typing import Annotated, Any, Self

from pydantic import ConfigDict, Discriminator, Field, Tag, model_validator

from fabricdesign.document import Section
from fabricdesign.document.reader import plain_key
from fabricdesign.errors import BadValueError
from fabricdesign.intent.values import (
    Asn,
    Bytes,
    MaxPaths,
    Name,
    PartId,
    Prefix,
    Ranges,
    Ratio,
    Speed,
    choice,
    quantity,
    whole,
)

MAX_GPUS = 1_048_576
TIERS = ("leaf", "spine", "core")
POOLS = ("loopbacks", "fabric_links", "host_links")


class Keys(Section):
    model_config = ConfigDict(use_attribute_docstrings=True)


def _shape(value: Any) -> str:
    return "~keys" if isinstance(value, Mapping | Section) else "~value"


class RatioByTier(Keys):
    leaf: Ratio = Fraction(1)
    """Ceiling for the leaves. Default: 1:1."""
    spine: Ratio = Fraction(1)
    """Ceiling for the spines of a three-tier fabric. Default: 1:1."""


class GenericServer(Keys):
    gpus: Annotated[int, whole(1, 16)]
    """GPUs in a generic server, each with its own NIC."""


class GenericSwitch(Keys):
    ports: Annotated[int, whole(2, 1024)]
    """Ports of a generic switch. They may be split into slower ones."""
    speed: Speed
    """Speed of each of its ports."""


SwitchChoice = Annotated[
    Annotated[PartId, Tag("~value")] | Annotated[GenericSwitch, Tag("~keys")], Discriminator(_shape)
]


class SwitchByTier(Keys):
    leaf: SwitchChoice | None = None
    """The leaves: an id, or generic."""
    spine: SwitchChoice | None = None
    """The spines. Default: as the leaves."""
    core: SwitchChoice | None = None
    """The cores. Default: as the spines."""


def _switch_shape(value: Any) -> str:
    by_tier = isinstance(value, Mapping) and any(plain_key(key) in TIERS for key in value)
    return "~tiers" if by_tier or isinstance(value, SwitchByTier) else _shape(value)


class Topology(Keys):
    style: Annotated[
        str,
        choice("rail-optimized", "tor", "rail-only", also={"railoptimised": "rail-optimized", "topofrack": "tor"}),
    ] = "rail-optimized"
    """`rail-optimized` (a leaf per rail), `tor` (a server's NICs share a leaf) or `rail-only` (a network per rail).
    Default: `rail-optimized`."""
    planes: Annotated[int, whole(1, 8)] | None = None
    """Separate networks over which each NIC is split. Default: what the NIC needs."""
    uplink_speed: Speed | None = None
    """Speed of the links between switches. Default: that of a server link."""
    min_spines: Annotated[int, whole(1, 1024)] | None = None
    """Fewest spines in a pod, and fewest cores, in each plane. Default: 2, and none where one switch is enough."""
    grow_to: Annotated[int, whole(2, MAX_GPUS)] | None = None
    """The size to lay out for. Only a value equal to `gpus` is supported."""


class Routing(Keys):
    asn_start: Asn = 4_200_000_000
    """The first spine's ASN, plain or dotted. Default: 4200000000."""
    mtu: Annotated[int, whole(1500, 9216)] = 9216
    """MTU of the links between switches. Default: 9216."""
    max_paths: MaxPaths = "auto"
    """ECMP width. Default: `auto`, as wide as the fabric."""
    load_balancing: Annotated[str, choice("ecmp")] = "ecmp"
    """How flows spread over equal paths. Only `ecmp` is rendered."""


class Addressing(Keys):
    prefix: Prefix | None = None
    """One block that supplies every pool that is not stated."""
    loopbacks: Prefix | None = None
    """Pool for router ids and VTEPs. Default: 10.0.0.0/14."""
    fabric_links: Prefix | None = None
    """Pool for /31s between switches. Default: 10.64.0.0/10."""
    host_links: Prefix | None = None
    """Pool for /31s to servers. Default: 10.128.0.0/9."""

    @model_validator(mode="after")
    def _pools_apart(self) -> Self:
        stated = [(name, pool) for name in POOLS if (pool := getattr(self, name)) is not None]
        for (first, a), (second, b) in combinations(stated, 2):
            if a in b or b in a:
                raise BadValueError(f"{b} overlaps {first} {a}", "move one of the two, or leave one out", (second,))
        return self


class Tenant(Keys):
    name: Name
    """Names the tenant's VRF."""
    servers: Ranges | None = None
    """Server numbers, from 1: `1-64`, or `'1-32, 65-96'`. One tenant may leave it out, and gets the rest."""
    vni: Annotated[int, whole(1, 16_777_215)] | None = None
    """Default: 10001 for the first tenant, 10002 for the second, and so on."""


class Ecn(Keys):
    min: Bytes = 150_000
    """Queue depth at which marking starts. Default: 150KB."""
    max: Bytes = 1_500_000
    """Queue depth from which every packet is marked. Default: 1500KB."""

    @model_validator(mode="after")
    def _in_order(self) -> Self:
        if self.min >= self.max:
            raise BadValueError(f"min ({self.min:,} bytes) is not below max ({self.max:,})", "lower min, or raise max")
        return self


class Lossless(Keys):
    dscp: Annotated[int, whole(1, 63)] = 26
    """DSCP of RoCE traffic. Default: 26."""
    priority: Annotated[int, whole(1, 5)] = 3
    """Its PFC priority and queue; 0 is best effort, and 6 and 7 carry CNPs and control traffic. Default: 3."""
    cnp_dscp: Annotated[int, whole(1, 63)] = 48
    """DSCP of congestion notifications. Default: 48."""
    ecn: Ecn = Field(default_factory=Ecn)
    """Marking thresholds of the RoCE queue."""

    @model_validator(mode="after")
    def _classes_apart(self) -> Self:
        if self.dscp == self.cnp_dscp:
            raise BadValueError(
                f"dscp and cnp_dscp are both {self.dscp}, so CNPs would wait behind the congestion they report",
                "give them different values, such as 26 and 48",
            )
        return self


class Site(Keys):
    rack_kw: Annotated[float, quantity("kW", 1, 1000)] | None = None
    """Power that a rack can draw. Default: what its cooling removes."""
    cooling: (
        Annotated[str, choice("air", "rear-door", "liquid", also={"directliquid": "liquid", "dlc": "liquid"})] | None
    ) = None
    """`air` (up to 45 kW a rack), `rear-door` (75) or `liquid` (150). Default: what the server and `rack_kw` need."""
    racks_per_row: Annotated[int, whole(1, 1000)] | None = None
    """Server and network racks together. Default: 16, or more where that keeps the hall square."""


class Cabling(Keys):
    fiber: Annotated[
        str, choice("any", "single-mode", "multi-mode", also={"smf": "single-mode", "mmf": "multi-mode"})
    ] = "any"
    """`any`, `single-mode` or `multi-mode`. Copper is never excluded. Default: `any`."""
    objective: Annotated[str, choice("cost", "power")] = "cost"
    """What the choice of media minimizes: `cost` or `power`. Default: `cost`."""


class Intent(Keys):
    """What a GPU cluster's network must do. `gpus`, `oversubscription` and `link_speed` are enough."""

    version: Annotated[int, whole(1, 1)] = 1
    """Version of this format: 1."""
    name: Name = "fabric"
    """Names the design in reports. Default: `fabric`."""
    gpus: Annotated[int, whole(2, MAX_GPUS)]
    """Rounded up to whole servers."""
    oversubscription: Annotated[
        Annotated[Ratio, Tag("~value")] | Annotated[RatioByTier, Tag("~keys")], Discriminator(_shape)
    ]
    """Ceiling on a leaf's downlink over its uplink capacity, as `down:up`; or one for each tier."""
    link_speed: Speed
    """For each GPU, all planes together."""
    transport: Annotated[str, choice("roce", also={"rocev2": "roce", "roce2": "roce", "ethernet": "roce"})] = "roce"
    """Only `roce`."""
    server: (
        Annotated[Annotated[PartId, Tag("~value")] | Annotated[GenericServer, Tag("~keys")], Discriminator(_shape)]
        | None
    ) = None
    """A catalog id, or generic. Default: follows `link_speed`."""
    nic: PartId | None = None
    """A catalog id, where the server offers a choice."""
    switch: (
        Annotated[
            Annotated[PartId, Tag("~value")]
            | Annotated[GenericSwitch, Tag("~keys")]
            | Annotated[SwitchByTier, Tag("~tiers")],
            Discriminator(_switch_shape),
        ]
        | None
    ) = None
    """A catalog id, generic, or one for each tier. Default: follows `link_speed` and `nos`."""
    nos: Annotated[str, choice("sonic", "cumulus", "eos", "junos", "frr")] | None = None
    """`sonic`, `cumulus`, `eos`, `junos` or `frr`. Default: from the switch."""
    topology: Topology = Field(default_factory=Topology)
    """The fabric's shape."""
    routing: Routing = Field(default_factory=Routing)
    """BGP and ECMP."""
    addressing: Addressing = Field(default_factory=Addressing)
    """IPv4 pools. A default pool gives way to a stated one."""
    tenants: Annotated[tuple[Tenant, ...], Field(max_length=1000)] = ()
    """EVPN VRFs. Default: one tenant with every server."""
    lossless: Lossless = Field(default_factory=Lossless)
    """QoS, PFC and ECN."""
    site: Site = Field(default_factory=Site)
    """The room."""
    cabling: Cabling = Field(default_factory=Cabling)
    """Limits on optics and cables."""
