"""An intent with its parts looked up and its defaults filled in: all that the stages need to know."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from fractions import Fraction

from netaddr import IPNetwork

from fabricdesign.catalog import Catalog, Nic, PortMode, Server, Switch
from fabricdesign.catalog.parts import Protocol
from fabricdesign.document import Source
from fabricdesign.errors import Key
from fabricdesign.intent.schema import Intent


@dataclass(frozen=True)
class Notice:
    """Something that we changed or assumed, and that the user might not expect."""

    key: Key
    message: str
    fix: str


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
        cages = (self.switch.cages - beside_cages) // mode.cages_taken
        if self.switch.max_ports:
            cages = min(cages, (self.switch.max_ports - beside_ports) // mode.ports)
        return max(0, cages) * mode.ports


@dataclass(frozen=True)
class FabricSpec:
    """What one network must connect, and with what."""

    network: str
    protocol: Protocol
    servers: int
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

    @property
    def tiers(self) -> tuple[TierSpec, TierSpec, TierSpec]:
        return self.leaf, self.spine, self.core

    @property
    def rails_per_island(self) -> int:
        return 1 if self.style == "rail-only" else self.rails

    @property
    def islands(self) -> int:
        """Parts of the network with no link between them: its planes, times its rails if it is rail-only."""
        return self.planes * self.rails // self.rails_per_island


@dataclass(frozen=True)
class TenantSpec:
    name: str
    vni: int
    servers: tuple[tuple[int, int], ...]
    """Inclusive ranges, from 1."""


@dataclass(frozen=True)
class SiteSpec:
    rack_kw: float
    cooling: str
    rack_units: int
    servers_per_rack: int
    racks_per_row: int | None


@dataclass(frozen=True)
class Spec:
    intent: Intent
    """Resolved: it names the parts and values that were chosen for it."""
    source: Source
    catalog: Catalog
    fabric: FabricSpec
    site: SiteSpec
    pools: Mapping[str, IPNetwork]
    tenants: tuple[TenantSpec, ...]
    assumed: Mapping[str, object]
    notices: tuple[Notice, ...]

    @property
    def gpus(self) -> int:
        return self.fabric.servers * self.fabric.rails
