"""An intent with its parts looked up and its defaults filled in: all that the stages need to know."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import field
from fractions import Fraction
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from netaddr import IPNetwork

from fabricdesign.catalog import Catalog, Nic, PortMode, Server, Switch, fit
from fabricdesign.catalog.generic import GENERIC_PREFIX
from fabricdesign.catalog.parts import Protocol
from fabricdesign.enums import LoadBalancing, NetworkName, Placement, Striping
from fabricdesign.errors import Key, Problem
from fabricdesign.files import Source
from fabricdesign.intent.names import Names
from fabricdesign.intent.schema import ExistingRack, Intent
from fabricdesign.intent.steering import Steering
from fabricdesign.intent.templates import UserTemplate
from fabricdesign.nos.sku_limits import EcmpLimit, ecmp_limit
from fabricdesign.prices.prices import Prices
from fabricdesign.records import dataclass
from fabricdesign.units import ceil_div


class RailAndPlane(NamedTuple):
    """Where one of a server's ports belongs. Both count from 0, and a rail's number is that of its NIC."""

    rail: int
    plane: int


class HallRun(NamedTuple):
    """Consecutive servers of a network that stand in one hall. Halls count from 0."""

    hall: int
    servers: int


@dataclass(frozen=True, kw_only=True)
class HostSpec:
    """A server with the NIC by which it joins one network, and the mode of that NIC's cages."""

    server: Server
    nic: Nic
    mode: PortMode
    cages: tuple[tuple[RailAndPlane, ...], ...]
    """This lists the ports of each of the server's cages. It is empty in the front-end and management networks."""

    @property
    def planes(self) -> int:
        """The number of planes over which each NIC of the GPU fabric is split."""
        return len({port.plane for cage in self.cages for port in cage})


@dataclass(frozen=True, kw_only=True)
class ServerGroupSpec:
    """Consecutive GPU servers of one model, NIC and link speed."""

    host: HostSpec
    servers: int


@dataclass(frozen=True, kw_only=True)
class DeviceException:
    """What the intent's `devices` states for one device."""

    key: Key
    """The entry's key in the intent, for messages."""
    switch: Switch | None = None
    nos: str | None = None
    unusable_ports: tuple[str, ...] = ()
    rack: str | None = None
    rack_unit: int | None = None
    """The lowest rack unit that the device takes, from 1."""
    retired: bool = False


@dataclass(frozen=True, kw_only=True)
class TierSpec:
    """The switch of one tier, with its OS and the modes of the cages that face down and up."""

    switch: Switch
    nos: str
    down: PortMode
    up: PortMode
    ratio: Fraction
    """The switch's downlink capacity may be at most this many times its uplink capacity."""
    stated_ratio: Fraction | None = None
    """The intent's ratio, where `requirements.min_after_failure` has made `ratio` lower."""
    is_default: bool = field(default=False, compare=False)
    """Whether we chose the switch. A refusal then speaks of it by its role, since the user never asked for it."""

    def title(self, role: str) -> str:
        """Name the switch in a refusal, by its model if the intent chose it, or else as `the default leaf`."""
        if self.is_default:
            return f"the default {role}"
        return f"a {self.switch.id} {role}"

    @property
    def ceiling(self) -> Fraction:
        """The oversubscription that the intent allows."""
        return self.stated_ratio or self.ratio

    def ports(self, mode: PortMode, beside_cages: int = 0, beside_ports: int = 0) -> int:
        """Count the ports that the switch has in this mode, beside the cages and ports that are already taken."""
        cages = (self.switch.cages_for(mode) - beside_cages) // mode.cages_taken
        if self.switch.max_ports:
            cages_within_port_limit = (self.switch.max_ports - beside_ports) // mode.ports
            cages = min(cages, cages_within_port_limit)
        return max(0, cages) * mode.ports

    def free_downlinks(self, uplinks: int) -> int:
        """Count the ports that are left to face down beside so many uplinks. A cage faces up or down, never both."""
        if self.switch.uplinks:
            return self.ports(self.down)  # The uplinks have a separate bank of cages.
        up_cages = ceil_div(uplinks, self.up.ports)
        return self.ports(self.down, beside_cages=up_cages * self.up.cages_taken, beside_ports=up_cages * self.up.ports)


@dataclass(frozen=True, kw_only=True)
class ShapeConstraints:
    """What the sizing rule may not choose for itself. Counts are for one plane, or one rail network."""

    tiers: int | None = None
    servers_per_leaf: int | None = None
    uplinks_per_leaf: int | None = None
    spine_multiple: int | None = None
    pod_servers: int | None = None
    rail_pods: bool | None = None
    spines_keep_uplinks: bool = False
    """Whether the spines of two tiers leave free the ports that they would need under cores."""
    leaves: int | None = None
    spines: int | None = None
    cores: int | None = None
    server_step: int = 1
    """A leaf serves a multiple of this many servers: whole racks of a rack-scale system."""
    shares_leaves: bool = True
    """Whether rails may share a leaf in a small cluster."""
    most_leaf_downlinks: int | None = None
    """No leaf gets more host links than this, where `requirements.min_after_failure` steers that."""
    spare_downlinks: int = 0
    """Every leaf keeps this many downlinks free."""
    keys: Mapping[str, str] = field(default_factory=dict)
    """This names the key under `topology` that set each stated field."""

    @property
    def spine_step(self) -> int:
        """A pod has a multiple of this many spines."""
        return self.spine_multiple or 1


@dataclass(frozen=True, kw_only=True)
class HostGroup:
    """The front end's storage nodes, or its border routers."""

    role: str
    model: Server
    count: int
    links: int
    """Each of the hosts has this many links."""


@dataclass(frozen=True, kw_only=True)
class FabricSpec:
    """What one network must connect, and with what."""

    network: NetworkName
    protocol: Protocol
    servers: int
    """This counts the servers for `grow_to`. In the other networks, a set of one link to every rail counts as one."""
    rails: int
    planes: int
    style: str
    host: HostSpec
    leaf: TierSpec
    spine: TierSpec
    core: TierSpec
    min_spines: int
    needs_spines: bool
    """Whether the network has spines even where one switch would do."""
    layout: ShapeConstraints = field(default_factory=ShapeConstraints)
    names: Mapping[str, Names] = field(default_factory=dict)
    """This holds the names for each role, and under `interface` those of a host's ports."""
    asn_start: int = 0
    mtu: int = 0
    unnumbered: bool = False
    load_balancing: LoadBalancing = LoadBalancing.ECMP
    other_hosts: tuple[HostGroup, ...] = ()
    servers_per_rack: int = 1
    grows: bool = False
    """Whether the intent states `grow_to`."""
    manager_ports: int | None = None
    """Each plane keeps this many leaf ports for an InfiniBand fabric manager, where the intent insists."""

    striping: Striping = Striping.EVEN
    server_groups: tuple[ServerGroupSpec, ...] = ()
    """The GPU servers in their order, where the intent lists groups. `host` and `leaf.down` are then the first's."""
    gpus_per_nic: int = 1
    """How many GPUs share each of a server's NICs. There is a rail for each NIC."""
    is_leaf_pair: bool = False
    """Whether the network is a front end without spines: two leaves with peer links between them."""
    hall_runs: tuple[HallRun, ...] = ()
    """The halls of the servers in their order, where each hall gets rail groups of its own. Unless the intent states
    them, the compiler fills them in when it sizes the network."""
    obeys_ecmp_limits: bool = False
    """Whether sizing keeps every route within the switches' ECMP limits. Intents of version 1 keep their layout."""

    def ecmp_limit(self, tier: TierSpec) -> EcmpLimit | None:
        """Give the ECMP limit that sizing obeys in a tier. A generic switch stands for any, and so has none."""
        if not self.obeys_ecmp_limits or self.protocol != "ethernet" or tier.switch.id.startswith(GENERIC_PREFIX):
            return None
        return ecmp_limit(tier.switch, tier.nos, (tier.down, tier.up))

    def runs_of(self, servers: int) -> list[HallRun]:
        """Give the runs of the first servers. Those past the end of `hall_runs` are in the hall of the last."""
        runs: list[HallRun] = []
        for run in self.hall_runs[:-1]:
            if servers <= run.servers:
                return [*runs, HallRun(run.hall, servers)]
            runs.append(run)
            servers -= run.servers
        return [*runs, HallRun(self.hall_runs[-1].hall if self.hall_runs else 0, servers)]

    def servers_by_hall(self, servers: int) -> list[int]:
        """Count how many of the first servers each hall has, leaving out the halls that have none."""
        counts: dict[int, int] = {}
        for run in self.runs_of(servers):
            counts[run.hall] = counts.get(run.hall, 0) + run.servers
        return list(counts.values())

    @property
    def has_one_link_speed(self) -> bool:
        return all(group.host.mode.gbps == self.host.mode.gbps for group in self.server_groups)

    def host_at(self, position: int) -> HostSpec:
        """Give the model, NIC and ports of the server with this number, from 0. Later servers are like the last."""
        host = self.host
        for group in self.server_groups:
            host = group.host
            if position < group.servers:
                break
            position -= group.servers
        return host

    def server_names(self) -> list[str]:
        """Name the GPU fabric's servers, the retired ones included."""
        rack_numbers = [position // self.servers_per_rack + 1 for position in range(self.servers)]
        return self.names["server"].make(self.servers, rack=rack_numbers)

    def key(self, *gpu_key: str | int) -> Key:
        """Choose the intent key that an error points to: `gpu_key` in the GPU fabric, or else the network's section."""
        if self.network == NetworkName.GPU:
            return gpu_key
        return (self.network,)

    @property
    def tiers(self) -> tuple[TierSpec, TierSpec, TierSpec]:
        """The leaf, spine and core tiers, whether or not the sized network has them all."""
        return self.leaf, self.spine, self.core

    @property
    def rails_per_plane(self) -> int:
        """The number of rails that meet in one plane. In a rail-only fabric, each rail is a separate network."""
        if self.style == "rail-only":
            return 1
        return self.rails

    @property
    def total_planes(self) -> int:
        """The number of parts with no link between them: the planes, times the rails if the fabric is rail-only."""
        return self.planes * self.rails // self.rails_per_plane


@dataclass(frozen=True)
class TenantSpec:
    """One EVPN VRF or InfiniBand partition, with its servers."""

    name: str
    vni: int
    """On InfiniBand, this is the partition key."""
    servers: tuple[tuple[int, int], ...]
    """Each range is the first and the last of some of its servers, counted from 1. A planned tenant may have none."""


@dataclass(frozen=True, kw_only=True)
class SiteSpec:
    """What a new rack can hold, and the racks that are already there."""

    rack_kw: float
    cooling: str
    rack_units: int
    servers_per_rack: int
    """With `server_groups`, this is for the first group."""
    racks_per_row: int | None
    racks: tuple[ExistingRack, ...] = ()
    """The existing racks have every key filled in."""
    servers_per_rack_by_model: Mapping[str, int] = field(default_factory=dict)
    """A new rack holds this many servers of each model, by its id."""
    rack_loss_gbps: float | None = None
    """The most bisection that the loss of one rack may take, where `requirements.min_after_failure` steers that."""


class RackRoom(NamedTuple):
    """An amount of space and power in a rack."""

    rack_units: int
    power_w: float


@dataclass(frozen=True, kw_only=True)
class Spec:
    """Everything that the compiler's stages need to know about one intent."""

    intent: Intent
    """The intent is resolved: it names the parts and values that were chosen for it."""
    source: Source
    catalog: Catalog
    fabric: FabricSpec
    frontend: FabricSpec | None
    management: FabricSpec | None
    """Its `servers` is known only once the other networks are sized."""
    servers: int
    """So many servers are built now. With `grow_to`, the networks are laid out for more."""
    site: SiteSpec
    pools: Mapping[str, IPNetwork]
    """The GPU fabric's pools have names such as `loopbacks`, and the others such as `frontend.loopbacks`."""
    tenants: tuple[TenantSpec, ...]
    assumed: Mapping[str, object]
    """These are the values that the user did not state, by dotted key."""
    notices: tuple[Problem, ...]
    """These say where the design departs from the intent, or rests on generic hardware."""
    prices: Prices = field(default_factory=Prices)
    templates: Mapping[str, UserTemplate] = field(default_factory=dict)
    """These are the user's templates, by names such as `eos/extra.j2`."""
    baseline: Path | None = None
    """The folder of the bundle that stands today."""
    devices: Mapping[str, DeviceException] = field(default_factory=dict)
    """The exceptions, by each device's name in lower case."""
    steering: Steering | None = None
    """What the compiler made of `requirements.min_after_failure`. The other fields already have its margins."""

    @property
    def gpus(self) -> int:
        """The number of GPUs that are built now, those of retired servers included."""
        return self.servers * self.fabric.rails * self.fabric.gpus_per_nic

    @property
    def placement(self) -> Placement:
        """What decides where switches stand. Version 1 knew only cost, and its intents keep their racks."""
        default = Placement.CHEAPEST if self.intent.version == 1 else Placement.RESILIENT
        return self.intent.site.placement or default

    @property
    def halls_hold(self) -> bool:
        """Whether there are several halls, and leaves and copper keep within them. Version 1 let both cross."""
        return self.intent.site.halls > 1 and self.intent.version > 1

    @property
    def phase_servers(self) -> tuple[int, ...]:
        """The cluster's servers at the end of each phase of growth. Today's size and the full one are among them."""
        server = self.fabric.host.server
        sizes = {self.servers, self.fabric.servers}
        for phase in self.intent.site.phases:
            sizes.add(ceil_div(phase.gpus, server.scale_up_gpus) * server.scale_up_gpus // server.gpus)
        return tuple(sorted(size for size in sizes if size <= self.fabric.servers))

    def loaded_power_w(self, fabric: FabricSpec, tier: TierSpec) -> float:
        """Find the most that a tier's switch can draw, with the highest-power transceiver in every cage.

        A switch is racked before its media are chosen, so its rack must allow for that.
        """
        optics_w_by_bank: dict[int, float] = {}
        for mode in dict.fromkeys((tier.down, tier.up)):
            transceivers = fit.transceivers_for(self.catalog, mode, fabric.protocol, linear=True)
            highest_w = max((transceiver.power_w for transceiver in transceivers), default=0)
            bank_w = tier.switch.cages_for(mode) * highest_w
            # Where both modes are of one bank of cages, the one that draws more counts.
            optics_w_by_bank[mode.first_cage] = max(optics_w_by_bank.get(mode.first_cage, 0), bank_w)
        return tier.switch.power_w + sum(optics_w_by_bank.values())

    @cached_property
    def management_room(self) -> RackRoom:
        """The room that the largest management switch needs. Those are racked last, so it is kept free for them."""
        if not self.management:
            return RackRoom(rack_units=0, power_w=0)
        return RackRoom(
            rack_units=max(tier.switch.rack_units for tier in self.management.tiers),
            power_w=max(self.loaded_power_w(self.management, tier) for tier in self.management.tiers),
        )

    @cached_property
    def tenant_by_server(self) -> list[int]:
        """The index in `tenants` of each server's tenant, for all the servers of `grow_to`."""
        tenant_indexes = [0] * self.fabric.servers
        for tenant_index, tenant in enumerate(self.tenants):
            for first, last in tenant.servers:
                tenant_indexes[first - 1 : last] = [tenant_index] * (last - first + 1)
        return tenant_indexes
