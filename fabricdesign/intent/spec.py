"""An intent with its parts looked up and its defaults filled in: all that the stages need to know."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from fractions import Fraction
from functools import cached_property

from netaddr import IPNetwork

from fabricdesign.catalog import Catalog, Nic, PortMode, Server, Switch, fit
from fabricdesign.catalog.parts import Protocol
from fabricdesign.enums import LoadBalancing, NetworkName
from fabricdesign.errors import Key, Problem
from fabricdesign.files import Source
from fabricdesign.intent.names import Names
from fabricdesign.intent.schema import ExistingRack, Intent
from fabricdesign.intent.templates import UserTemplate
from fabricdesign.prices.prices import Prices
from fabricdesign.units import ceil_div


@dataclass(frozen=True)
class HostSpec:
    server: Server
    nic: Nic
    mode: PortMode
    cages: tuple[tuple[tuple[int, int], ...], ...]
    """For each cage, the rail and plane of each of its ports."""


@dataclass(frozen=True)
class TierSpec:
    switch: Switch
    nos: str
    down: PortMode
    up: PortMode
    ratio: Fraction
    """Ceiling on downlink over uplink capacity."""

    def ports(self, mode: PortMode, beside_cages: int = 0, beside_ports: int = 0) -> int:
        """How many ports the switch has in this mode, beside what is already taken."""
        cages = (self.switch.cages_for(mode) - beside_cages) // mode.cages_taken
        if self.switch.max_ports:
            cages = min(cages, (self.switch.max_ports - beside_ports) // mode.ports)
        return max(0, cages) * mode.ports

    def free_downlinks(self, uplinks: int) -> int:
        """Ports left to face down. A cage faces up or down, never both."""
        up_cages = 0 if self.switch.uplinks else ceil_div(uplinks, self.up.ports)
        return self.ports(self.down, up_cages * self.up.cages_taken, up_cages * self.up.ports)


@dataclass(frozen=True)
class ShapeConstraints:
    """What the sizing rule may not choose for itself. Counts are for one island."""

    tiers: int | None = None
    servers_per_leaf: int | None = None
    uplinks_per_leaf: int | None = None
    pod_servers: int | None = None
    rail_pods: bool | None = None
    leaves: int | None = None
    spines: int | None = None
    cores: int | None = None
    server_step: int = 1
    """A leaf serves a multiple of this many servers: whole racks of a rack-scale system."""
    shares_leaves: bool = True
    """Whether rails may share a leaf in a small cluster."""
    spare_downlinks: int = 0
    """On every leaf."""
    keys: Mapping[str, str] = field(default_factory=dict)
    """The key under `topology` that set each stated field."""


@dataclass(frozen=True)
class HostGroup:
    """Front-end hosts that are no GPU servers."""

    role: str
    model: Server
    count: int
    links: int


@dataclass(frozen=True)
class FabricSpec:
    """What one network must connect, and with what."""

    network: NetworkName
    protocol: Protocol
    servers: int
    """At full size. In the other networks, each set of one link to every rail counts as a server."""
    rails: int
    planes: int
    style: str
    host: HostSpec
    leaf: TierSpec
    spine: TierSpec
    core: TierSpec
    min_spines: int
    needs_spines: bool
    """Even where one switch would do."""
    layout: ShapeConstraints = field(default_factory=ShapeConstraints)
    names: Mapping[str, Names] = field(default_factory=dict)
    """By role, and for `interface`."""
    asn_start: int = 0
    mtu: int = 0
    unnumbered: bool = False
    load_balancing: LoadBalancing = LoadBalancing.ECMP
    other_hosts: tuple[HostGroup, ...] = ()
    servers_per_rack: int = 1
    grows: bool = False
    manager_ports: int | None = None
    """For an InfiniBand fabric manager in each island, where the intent insists."""

    def key(self, *gpu_key: str | int) -> Key:
        """The key to blame: this one for the GPU fabric, and otherwise the network's own section."""
        return gpu_key if self.network == NetworkName.GPU else (self.network,)

    @property
    def tiers(self) -> tuple[TierSpec, TierSpec, TierSpec]:
        return self.leaf, self.spine, self.core

    @property
    def rails_per_plane(self) -> int:
        return 1 if self.style == "rail-only" else self.rails

    @property
    def total_planes(self) -> int:
        """Parts of the network with no link between them: its planes, times its rails if it is rail-only."""
        return self.planes * self.rails // self.rails_per_plane


@dataclass(frozen=True)
class TenantSpec:
    name: str
    vni: int
    """Or the partition key."""
    servers: tuple[tuple[int, int], ...]
    """Inclusive ranges, from 1."""


@dataclass(frozen=True)
class SiteSpec:
    rack_kw: float
    cooling: str
    rack_units: int
    servers_per_rack: int
    racks_per_row: int | None
    racks: tuple[ExistingRack, ...] = ()
    """With every key filled in."""


@dataclass(frozen=True)
class Spec:
    intent: Intent
    """Resolved: it names the parts and values that were chosen for it."""
    source: Source
    catalog: Catalog
    fabric: FabricSpec
    frontend: FabricSpec | None
    management: FabricSpec | None
    """Its `servers` is known only once the other networks are sized."""
    servers: int
    """Those to build now; with `grow_to`, the networks are laid out for more."""
    site: SiteSpec
    pools: Mapping[str, IPNetwork]
    """By name; those of the other networks as `frontend.loopbacks`."""
    tenants: tuple[TenantSpec, ...]
    assumed: Mapping[str, object]
    notices: tuple[Problem, ...]
    prices: Prices = field(default_factory=Prices)
    templates: Mapping[str, UserTemplate] = field(default_factory=dict)
    """The user's, by name: `eos/extra.j2`."""

    @property
    def gpus(self) -> int:
        return self.servers * self.fabric.rails

    def loaded_power_w(self, fabric: FabricSpec, tier: TierSpec) -> float:
        """A switch is racked before its media are chosen, so allow for the hungriest module in every cage."""
        banks: dict[int, float] = {}
        for mode in (tier.down, tier.up):
            modules = fit.transceivers_for(self.catalog, mode, fabric.protocol, linear=True)
            plug_w = max((module.power_w for module in modules), default=0)
            banks[mode.first_cage] = max(banks.get(mode.first_cage, 0), tier.switch.cages_for(mode) * plug_w)
        return tier.switch.power_w + sum(banks.values())

    @cached_property
    def management_room(self) -> tuple[int, float]:
        """The units and watts of the largest management switch. Those are racked last, so room is kept for them."""
        if not self.management:
            return 0, 0
        tiers = self.management.tiers
        return max(t.switch.rack_units for t in tiers), max(self.loaded_power_w(self.management, t) for t in tiers)

    @cached_property
    def tenant_by_server(self) -> list[int]:
        """Indexes into `tenants`, at full size."""
        index = [0] * self.fabric.servers
        for number, tenant in enumerate(self.tenants):
            for first, last in tenant.servers:
                index[first - 1 : last] = [number] * (last - first + 1)
        return index
