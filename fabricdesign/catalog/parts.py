"""The schema of hardware. A new switch, NIC, server, module or cable is a YAML entry that fits these models."""

from __future__ import annotations

import re
from dataclasses import dataclass
from typing import Annotated, Literal, Self

from pydantic import (
    BeforeValidator,
    Field,
    NonNegativeFloat,
    PlainSerializer,
    PositiveFloat,
    PositiveInt,
    StringConstraints,
    model_validator,
)

from fabricdesign.catalog.sonic import SonicPlatform
from fabricdesign.errors import BadValueError
from fabricdesign.files import Section
from fabricdesign.units import parse_speed_gbps, speed_text, typed_text

Protocol = Literal["ethernet", "infiniband"]
Form = Literal["OSFP", "QSFP-DD", "QSFP112", "QSFP56", "QSFP28", "CPO", "RJ45"]
Heatsink = Literal["finned", "flat-top"]
Fiber = Literal["single-mode", "multi-mode"]
Cooling = Literal["air", "rear-door", "liquid"]


def _parse_split(value: object) -> tuple[int, int]:
    if isinstance(value, tuple):
        return value
    text = typed_text(value, "2x400G")
    split = re.fullmatch(r"([1-9]\d?) ?[xX] ?(.+)", text)
    if not split:
        raise BadValueError(f"'{text}' is not a port mode", "write it like 2x400G")
    return int(split[1]), parse_speed_gbps(split[2])


Split = Annotated[
    tuple[int, int], BeforeValidator(_parse_split), PlainSerializer(lambda s: f"{s[0]}x{speed_text(s[1])}")
]
"""So many ports at so many Gb/s in one cage, written `2x400G`."""
Text = Annotated[str, Field(pattern=r"^\w[^\x00-\x1f]{0,199}$")]
"""One line that no spreadsheet takes for a formula."""
Word = Annotated[str, StringConstraints(to_lower=True, pattern=r"^[A-Za-z0-9][A-Za-z0-9._-]{0,62}$")]


class Plug(Section):
    form: Form
    heatsink: Heatsink | None = None
    lanes: PositiveInt
    lane_gbps: PositiveInt

    @property
    def shell(self) -> str:
        return f"{self.heatsink} {self.form}" if self.heatsink else self.form


class Cage(Plug):
    """`lane_gbps` is the top rate."""

    max_module_w: PositiveFloat | None = None
    optics: str | None = None
    """The id of co-packaged optics: such a cage is a fiber connector, and takes no plug."""


@dataclass(frozen=True)
class PortMode:
    """How one cage is configured."""

    cage: Cage
    ports: int
    gbps: int
    cages_taken: int = 1
    first_cage: int = 1
    """Of the bank of cages that have this mode."""

    def __str__(self) -> str:
        return f"{self.ports}x{speed_text(self.gbps)}"

    def place(self, ordinal: int) -> tuple[int, int]:
        """The cage and slot of a port, if every cage of the bank ran in this mode."""
        group, slot = divmod(ordinal, self.ports)
        return self.first_cage + group * self.cages_taken, slot

    def ordinal(self, cage: int, slot: int) -> int:
        return (cage - self.first_cage) // self.cages_taken * self.ports + slot


class Part(Section):
    id: Word
    description: Text
    vendor: Text | None = None
    part_number: Text | None = None
    sources: tuple[str, ...] = ()
    unconfirmed: tuple[str, ...] = ()
    """Fields that were recalled, derived or estimated, not read in a source."""
    note: str | None = None


class Priced(Part):
    price_usd: NonNegativeFloat
    """A round planning estimate."""


class Accessory(Priced):
    """What comes with a trunk: patch cords and panel adapters."""


class UplinkBank(Section):
    """Faster cages that follow a management switch's copper ports, and only face up."""

    cages: int = Field(ge=1, le=64)
    cage: Cage
    modes: tuple[Split, ...] = Field(min_length=1)


class Pipelines(Section):
    """Cages that share a chip's pipeline also share its ports."""

    pattern: tuple[int, ...] = Field(min_length=1)
    """The pipeline of each of the first cages; it repeats."""
    max_ports: PositiveInt

    def of(self, cage: int) -> tuple[int, int]:
        repeat, place = divmod(cage - 1, len(self.pattern))
        return repeat, self.pattern[place]


class TableLimits(Section):
    """What a switch can hold, where its maker says."""

    routes: PositiveInt | None = None
    """IPv4 prefixes in hardware."""
    next_hop_groups: PositiveInt | None = None
    adaptive_groups: PositiveInt | None = None
    """Those that can be steered by load."""
    bgp_peers: PositiveInt | None = None
    vteps: PositiveInt | None = None
    """Remote VXLAN endpoints."""


class Switch(Priced):
    protocol: Protocol
    asic: Text
    cages: int = Field(ge=1, le=4096)
    first_cage: int = Field(1, ge=0, le=1)
    """The number that the faceplate gives the first cage."""
    cage: Cage
    modes: tuple[Split, ...] = Field(min_length=1)
    double_modes: tuple[Split, ...] = ()
    """Modes that leave the next cage unusable."""
    split_cage: Cage | None = None
    """For what-if switches: another cage that a split port may have, where more optics suit it."""
    uplinks: UplinkBank | None = None
    manager_port: Word | None = None
    """A port of its own for the InfiniBand fabric manager."""
    max_ports: PositiveInt | None = None
    pipelines: Pipelines | None = None
    max_ecmp: PositiveInt | None = None
    table_limits: TableLimits | None = None
    buffer_bytes: PositiveInt | None = None
    cell_bytes: PositiveInt | None = None
    spectrum_generation: PositiveInt | None = None
    adaptive: tuple[Literal["flowlet", "spray"], ...] = ()
    """How the chip can steer by load: bursts of a flow, or each packet. The first is what `adaptive` means."""
    rack_units: PositiveInt
    power_w: PositiveFloat
    """Typical, without optics."""
    nos: tuple[Word, ...] = Field(min_length=1)
    """The first is the default."""
    sonic: SonicPlatform | None = None

    @model_validator(mode="after")
    def _modes_fit_the_cage(self) -> Self:
        for ports, gbps in (*self.modes, *self.double_modes):
            if ports > self.cage.lanes or ports * gbps > self.cage.lanes * self.cage.lane_gbps:
                message = (
                    f"{ports}x{speed_text(gbps)} needs more than {self.cage.lanes} lanes of {self.cage.lane_gbps}G"
                )
                raise BadValueError(message, "correct the mode or the cage", ("modes",))
        if self.uplinks and self.cage.lanes > 1:
            raise BadValueError("is only for switches whose other ports have one lane", "leave it out", ("uplinks",))
        if self.sonic and len(self.sonic.first_lanes) != self.all_cages:
            message = f"does not list {self.all_cages} lanes"
            raise BadValueError(message, "give one for each cage", ("sonic", "first_lanes"))
        return self

    @property
    def all_cages(self) -> int:
        return self.cages + (self.uplinks.cages if self.uplinks else 0)

    def cages_for(self, mode: PortMode) -> int:
        """The size of the mode's bank."""
        return self.cages if mode.first_cage == 1 else self.all_cages - self.cages

    def uplink_modes(self, gbps: int | None = None) -> list[PortMode]:
        if not self.uplinks:
            return self.port_modes(gbps)
        modes = [PortMode(self.uplinks.cage, *split, first_cage=self.cages + 1) for split in self.uplinks.modes]
        return [mode for mode in modes if gbps in (None, mode.gbps)]

    def port_modes(self, gbps: int | None = None) -> list[PortMode]:
        """Those with ports of that speed, the densest first."""
        modes = [PortMode(self.split_cage, *split) for split in self.modes if self.split_cage and split[0] > 1]
        modes += [PortMode(self.cage, *split) for split in self.modes]
        modes += [PortMode(self.cage, *split, cages_taken=2) for split in self.double_modes]
        return sorted((m for m in modes if gbps in (None, m.gbps)), key=lambda mode: -mode.ports / mode.cages_taken)


class NicMode(Section):
    """One way to run a NIC: `links` of `gbps` each, spread evenly over `cages`."""

    links: PositiveInt = 1
    gbps: PositiveInt
    cages: PositiveInt = 1
    protocols: tuple[Protocol, ...] = ("ethernet", "infiniband")
    cage: Cage | None = None
    """Where this mode uses the cage's lanes differently."""

    @model_validator(mode="after")
    def _evenly_spread(self) -> Self:
        if self.links % self.cages:
            raise BadValueError(
                f"{self.links} links don't spread evenly over {self.cages} cages", "correct one of the two"
            )
        return self


class Nic(Part):
    cage: Cage
    modes: tuple[NicMode, ...] = Field(min_length=1)
    driver: Word | None = None
    """Linux's, which tells with what tool it is set up."""
    reorders: bool | None = None
    """Whether it takes RoCE packets in any order, as spraying needs; None where we don't know."""


class FactoryRack(Section):
    """A rack that comes filled, and is one scale-up domain."""

    servers: int = Field(ge=1, le=48)
    management_ports: int = Field(0, ge=0, le=99)
    """Beyond those of its servers: switch trays and power shelves."""
    management_units: int = Field(2, ge=0, le=8)
    """Left free for management switches; nothing else goes in."""


class Server(Part):
    """One NIC serves each GPU. In a rack-scale system, this is one compute tray."""

    gpus: int = Field(ge=1, le=16)
    nics: tuple[str, ...] = Field(min_length=1)
    """The first that has the wanted speed is the default."""
    gpus_by_cage: tuple[tuple[int, ...], ...] | None = None
    """Where NICs share a cage: the GPU behind each port of each cage."""
    rack_units: PositiveInt
    power_kw: PositiveFloat
    cooling: Cooling
    scale_up_gbps: PositiveInt | None = None
    """For each GPU, one way."""
    rack: FactoryRack | None = None
    frontend_nic: str | None = None
    management_ports: tuple[Word, ...] = ("bmc",)

    @property
    def scale_up_gpus(self) -> int:
        return self.gpus * (self.rack.servers if self.rack else 1)

    @model_validator(mode="after")
    def _every_gpu_has_a_port(self) -> Self:
        cages = self.gpus_by_cage
        if cages and (sorted(sum(cages, ())) != list(range(self.gpus)) or len(set(map(len, cages))) > 1):
            fix = f"list each of GPUs 0-{self.gpus - 1} once, equally many to a cage"
            raise BadValueError("does not match the GPUs", fix, ("gpus_by_cage",))
        return self


class Transceiver(Priced):
    """A transceiver. Optical figures are for each of its connectors."""

    other_numbers: dict[Text, Text] = Field(default_factory=dict)
    """The same module from other makers, by maker."""
    plug: Plug
    protocols: tuple[Protocol, ...]
    link_gbps: tuple[PositiveInt, ...]
    connectors: PositiveInt
    connector: str
    optical_lanes: PositiveInt
    optical_lane_gbps: PositiveInt
    family: str
    """Two modules link only within one family."""
    fiber: Fiber
    reach_m: dict[str, PositiveFloat]
    loss_db: dict[str, PositiveFloat] = Field(default_factory=dict)
    linear: bool = False
    own_fec: bool = False
    """It does its FEC inside, so its host does none."""
    power_w: NonNegativeFloat

    @property
    def built_in(self) -> bool:
        return self.plug.form == "CPO"

    @property
    def connector_gbps(self) -> int:
        return self.optical_lanes * self.optical_lane_gbps


class Cable(Priced):
    """Anything that is sold by length. An `x` in its part number stands for the length."""

    lengths_m: tuple[PositiveFloat, ...] = ()
    made_to_m: PositiveFloat | None = None
    """Beyond its stock lengths it is made to order, up to this."""
    part_numbers: dict[float, Text] = Field(default_factory=dict)
    legs: PositiveInt = 1
    discontinued: bool = False
    accessories: dict[str, PositiveInt] = Field(default_factory=dict)
    """What must be bought with each one."""
    price_usd_per_m: NonNegativeFloat

    @property
    def total_power_w(self) -> float:
        return 0.0

    def price_at(self, length_m: float) -> float:
        return self.price_usd + self.price_usd_per_m * length_m


class DirectAttachCable(Cable):
    """A cable with its own plugs: one `head`, and a `leg` plug on each leg."""

    kind: Literal["DAC", "ACC", "AEC", "AOC", "twisted pair"]
    head: Plug
    leg: Plug
    modes: tuple[Split, ...]
    """Of the head's cage."""
    protocols: tuple[Protocol, ...]
    power_w: NonNegativeFloat
    """For each plug."""

    @property
    def total_power_w(self) -> float:
        return self.power_w * (1 + self.legs)


class PatchCable(Cable):
    """Fiber between two modules."""

    fiber: Fiber
    grade: str
    head: str | None = None
    leg: str | None = None
    """Connectors. A shuffle has none of its own: it is made for whatever it joins."""
    cords: PositiveInt = 1
    """How many make up one of this part, for a link that needs both connectors of a module."""
    panel_connections: int = Field(0, ge=0)
    connection_db: NonNegativeFloat = 0.35
    patch_m: NonNegativeFloat = 0
    """A trunk's patch cords, which add to the path."""
    pinned: bool = False
    polarity: tuple[Literal["A", "B"], ...] = ("B",)
    """Of each segment. Type B swaps transmit and receive, as a duplex cord does."""

    @property
    def trunk(self) -> bool:
        return self.patch_m > 0

    @property
    def shuffle(self) -> bool:
        return self.head is None
