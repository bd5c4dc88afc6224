"""The catalog's model of a switch."""

from typing import Literal, Self

from pydantic import Field, NonNegativeInt, PositiveFloat, PositiveInt, model_validator

from fabricdesign.catalog.parts.base import Cooling, Priced, Protocol, Text, Word
from fabricdesign.catalog.parts.cages import Cage, PortMode, Split
from fabricdesign.catalog.parts.sonic import SonicPlatform
from fabricdesign.errors import BadValueError
from fabricdesign.files import Section
from fabricdesign.units import speed_text

Layout = Literal["modular", "twin", "ports-from-1"]
_NUMBERS_PER_SLOT = 100
"""Tables give a modular switch's cage as one number, in which 312 is slot 3, cage 12."""


class UplinkBank(Section):
    """The faster cages that follow a management switch's copper ports. They only face up."""

    cages: int = Field(ge=1, le=64)
    cage: Cage
    modes: tuple[Split, ...] = Field(min_length=1)


class LineCards(Section):
    """The line cards that hold a modular switch's cages. They fill its slots from the first, and are bought apart."""

    part: Word
    """The id of the card among the accessories."""
    cages: int = Field(ge=1, le=_NUMBERS_PER_SLOT - 1)
    """Each card has this many."""
    first_slot: NonNegativeInt
    slots: int = Field(ge=1, le=32)

    def place(self, cage: int) -> tuple[int, int]:
        """Give the slot of a cage, which counts from 1 through the whole switch, and its number on that card."""
        cards_before, cages_before = divmod(cage - 1, self.cages)
        return self.first_slot + cards_before, cages_before + 1


class Pipelines(Section):
    """Which cages share one of the ASIC's pipelines, and so share its limit on ports."""

    pattern: tuple[int, ...] = Field(min_length=1)
    """This lists the pipeline of each of the first cages. It repeats, with new pipelines, for the cages after them."""
    max_ports: PositiveInt

    def of(self, cage: int) -> tuple[int, int]:
        """Identify the pipeline of a cage, which counts from 1. Cages with equal results share a pipeline."""
        repeat, place = divmod(cage - 1, len(self.pattern))
        return repeat, self.pattern[place]


class TableLimits(Section):
    """The sizes of a switch's tables, where its vendor states them."""

    routes: PositiveInt | None = None
    """The hardware holds this many IPv4 prefixes."""
    next_hop_groups: PositiveInt | None = None
    adaptive_groups: PositiveInt | None = None
    """This many next-hop groups can use adaptive routing."""
    bgp_peers: PositiveInt | None = None
    vteps: PositiveInt | None = None
    """The switch can reach this many remote VXLAN endpoints."""


class Switch(Priced):
    """One model of Ethernet or InfiniBand switch."""

    protocol: Protocol
    asic: Text
    cages: int = Field(ge=1, le=4096)
    first_cage: int = Field(1, ge=0, le=1)
    """The faceplate gives the first cage this number."""
    cage: Cage
    modes: tuple[Split, ...] = Field(min_length=1)
    double_modes: tuple[Split, ...] = ()
    """These modes leave the next cage unusable."""
    fallback_modes: tuple[Split, ...] = ()
    """These of its `modes` are taken only where no optics join the others."""
    split_cage: Cage | None = None
    """A generic switch may use this cage for split ports, where more optics suit it."""
    uplinks: UplinkBank | None = None
    line_cards: LineCards | None = None
    has_twin: bool = False
    """The box holds a second, independent switch. The entry describes the first, and designs leave the other idle."""
    manager_port: Word | None = None
    """The name of a dedicated port for the InfiniBand fabric manager."""
    max_ports: PositiveInt | None = None
    pipelines: Pipelines | None = None
    max_ecmp: PositiveInt | None = None
    table_limits: TableLimits | None = None
    buffer_bytes: PositiveInt | None = None
    cell_bytes: PositiveInt | None = None
    credit_bytes: PositiveInt | None = None
    """An InfiniBand port lets its peer have this much in flight. Without a figure, it is the standard's 128 KiB."""
    latency_ns: PositiveInt | None = None
    """A packet takes this long to cross it. Without a figure, it is that of a switch with one chip."""
    spectrum_generation: PositiveInt | None = None
    adaptive: tuple[Literal["flowlet", "spray"], ...] = ()
    """The ASIC has these modes of adaptive routing. `load_balancing: adaptive` means the first."""
    rack_units: PositiveInt
    power_w: PositiveFloat
    """This is the typical draw, without optics."""
    power_supplies: int | None = Field(None, ge=0, le=64)
    """It takes this many AC power cords, where that is known. One on a DC busbar takes 0."""
    power_inlet: Literal["C14", "C20"] | None = None
    cooling: Cooling = "air"
    nos: tuple[Word, ...] = Field(min_length=1)
    """The switch runs these operating systems. The first is the default."""
    sonic: SonicPlatform | None = None

    @model_validator(mode="after")
    def _fields_agree_with_the_cages(self) -> Self:
        cage = self.cage
        for ports, gbps in (*self.modes, *self.double_modes):
            if ports > cage.lanes or ports * gbps > cage.lanes * cage.lane_gbps:
                message = f"{ports}x{speed_text(gbps)} needs more than {cage.lanes} lanes of {cage.lane_gbps}G"
                raise BadValueError(message, "correct the mode or the cage", ("modes",))
        if self.uplinks and cage.lanes > 1:
            raise BadValueError("is only for switches whose other ports have one lane", "leave it out", ("uplinks",))
        if cards := self.line_cards:
            counts = [cards.cages * count for count in range(1, cards.slots + 1)]
            if self.cages not in counts:
                message = f"{self.cages} cages are not 1 to {cards.slots} line cards of {cards.cages}"
                raise BadValueError(message, f"use a multiple of {cards.cages}, up to {counts[-1]}", ("cages",))
        if self.sonic and len(self.sonic.first_lanes) != self.all_cages:
            message = f"does not list {self.all_cages} lanes"
            raise BadValueError(message, "give one for each cage", ("sonic", "first_lanes"))
        return self

    @property
    def all_cages(self) -> int:
        """The number of cages, with those of the uplink bank."""
        if self.uplinks:
            return self.cages + self.uplinks.cages
        return self.cages

    @property
    def layout(self) -> Layout | None:
        """What sets this switch's port names apart from those of a fixed switch with the same OS."""
        if self.line_cards:
            return "modular"
        if self.has_twin:
            return "twin"
        return None

    @property
    def is_dc_only(self) -> bool:
        """Whether it is sold only for DC, which comes from a rack's busbar or is wired to terminals."""
        return bool(self.order) and all(variant.supply == "DC" for variant in self.order)

    @property
    def accessories(self) -> dict[str, int]:
        """So many of each of these accessories must be bought with each switch."""
        if self.line_cards:
            return {self.line_cards.part: self.cages // self.line_cards.cages}
        return {}

    def faceplate_number(self, cage: int) -> int:
        """Give the number that is printed beside a cage, which counts from 1, with its slot's number before it."""
        if not self.line_cards:
            return cage - 1 + self.first_cage
        slot, cage_on_card = self.line_cards.place(cage)
        return slot * _NUMBERS_PER_SLOT + cage_on_card - 1 + self.first_cage

    def cages_for(self, mode: PortMode) -> int:
        """Count the cages in the bank that has this mode: the main one, or the uplink bank."""
        if mode.first_cage == 1:
            return self.cages
        return self.all_cages - self.cages

    def uplink_modes(self, gbps: int | None = None) -> list[PortMode]:
        """List the modes that may face up, at that speed or at any: the uplink bank's, if the switch has one."""
        if not self.uplinks:
            return self.port_modes(gbps)
        modes = [PortMode(self.uplinks.cage, *split, first_cage=self.cages + 1) for split in self.uplinks.modes]
        return _at_speed(modes, gbps)

    def port_modes(self, gbps: int | None = None) -> list[PortMode]:
        """List the modes of the main bank, at that speed or at any. Those with the most ports per cage come first."""
        modes = []
        if self.split_cage:
            modes += [PortMode(self.split_cage, ports, port_gbps) for ports, port_gbps in self.modes if ports > 1]
        modes += [PortMode(self.cage, *split, is_fallback=split in self.fallback_modes) for split in self.modes]
        modes += [PortMode(self.cage, *split, cages_taken=2) for split in self.double_modes]
        return sorted(_at_speed(modes, gbps), key=lambda mode: -mode.ports / mode.cages_taken)


def _at_speed(modes: list[PortMode], gbps: int | None) -> list[PortMode]:
    if gbps is None:
        return modes
    return [mode for mode in modes if mode.gbps == gbps]
