"""The catalog's models of GPU servers and their NICs."""

from typing import Annotated, Self

from pydantic import Field, PositiveFloat, PositiveInt, model_validator

from fabricdesign.catalog.parts.base import Cooling, Part, Protocol, Text, Word
from fabricdesign.catalog.parts.cages import Cage
from fabricdesign.errors import BadValueError
from fabricdesign.files import Section


class NicMode(Section):
    """One way to run a NIC: `links` of `gbps` each, spread evenly over `cages`."""

    links: PositiveInt = 1
    gbps: PositiveInt
    cages: PositiveInt = 1
    protocols: tuple[Protocol, ...] = ("ethernet", "infiniband")
    cage: Cage | None = None
    """This replaces the NIC's cage where the mode uses its lanes differently."""
    on_request: bool = False
    """This mode is only for an intent that names the NIC or its server. It never makes them the default."""

    @model_validator(mode="after")
    def _links_spread_evenly(self) -> Self:
        if self.links % self.cages:
            message = f"{self.links} links don't spread evenly over {self.cages} cages"
            raise BadValueError(message, "correct one of the two")
        return self


class Nic(Part):
    """One model of network card or DPU."""

    cage: Cage
    modes: tuple[NicMode, ...] = Field(min_length=1)
    driver: Word | None = None
    """The Linux driver decides which tool sets the card up."""
    reorders: bool | None = None
    """Whether it takes RoCE packets in any order, as spraying needs; None where we don't know."""


_RackUnit = Annotated[int, Field(ge=1, le=60)]


class FactoryPart(Section):
    """Parts of one kind that come with a rack and are not cabled here, such as its power shelves."""

    name: Text
    units: tuple[_RackUnit, _RackUnit]
    """The lowest and the highest rack unit that they take."""


class FactoryLayout(Section):
    """Where the vendor builds things into a rack."""

    units: _RackUnit
    """The rack's height."""
    servers: tuple[tuple[_RackUnit, _RackUnit], ...] = Field(min_length=1)
    """The lowest and highest unit of each bank of servers, in the order in which those are numbered."""
    parts: tuple[FactoryPart, ...] = ()

    @property
    def highest_unit(self) -> int:
        return max(highest for _, highest in self._banks())

    def _banks(self) -> list[tuple[int, int]]:
        return sorted([*self.servers, *(part.units for part in self.parts)])

    @model_validator(mode="after")
    def _banks_lie_apart(self) -> Self:
        taken_unit = 0
        for lowest, highest in self._banks():
            if not taken_unit < lowest <= highest <= self.units:
                message = f"U{lowest}-{highest} runs backwards, overlaps other units, or passes U{self.units}"
                raise BadValueError(message, "give each bank its own units, the lowest first")
            taken_unit = highest
        return self


class FactoryRack(Section):
    """A rack that comes filled, and is one scale-up domain."""

    servers: int = Field(ge=1, le=48)
    management_ports: int = Field(0, ge=0, le=99)
    """Its switch trays and power shelves have this many, beyond those of its servers."""
    management_units: int = Field(2, ge=0, le=8)
    """This many rack units are left free for management switches; nothing else goes in."""
    layout: FactoryLayout | None = None
    """Without it, or if its banks don't hold just these servers, they are numbered from U1."""


class Server(Part):
    """One model of GPU server. In a rack-scale system, this is one compute tray."""

    gpus: int = Field(ge=1, le=16)
    nics: tuple[str, ...] = Field(min_length=1)
    """The server is sold with these NICs. The first that has the wanted speed is the default."""
    gpus_per_nic: int = Field(default=1, ge=1, le=16)
    """This many GPUs share each NIC."""
    gpus_by_cage: tuple[tuple[int, ...], ...] | None = None
    """Where NICs share a cage, this gives the GPU behind each port of each cage, or the NIC if GPUs share those."""
    rack_units: PositiveInt
    power_kw: PositiveFloat
    cooling: Cooling
    scale_up_gbps: PositiveInt | None = None
    """Each GPU has this much scale-up bandwidth, such as NVLink, in one direction."""
    rack: FactoryRack | None = None
    frontend_nic: str | None = None
    management_ports: tuple[Word, ...] = ("bmc",)

    @property
    def rails(self) -> int:
        """The number of its NICs in the GPU fabric, each of which is on a rail of its own."""
        return self.gpus // self.gpus_per_nic

    @property
    def tray_units(self) -> list[int]:
        """The lowest rack unit of each server of a factory rack. It is empty where no layout that suits is known."""
        if not self.rack or not self.rack.layout:
            return []
        units: list[int] = []
        for lowest, highest in self.rack.layout.servers:
            units += range(lowest, highest - self.rack_units + 2, self.rack_units)
        return units if len(units) == self.rack.servers else []

    @property
    def scale_up_gpus(self) -> int:
        """The number of GPUs in one scale-up domain: the server, or its whole factory rack."""
        if self.rack:
            return self.gpus * self.rack.servers
        return self.gpus

    @model_validator(mode="after")
    def _every_gpu_has_a_port(self) -> Self:
        if self.gpus % self.gpus_per_nic:
            raise BadValueError(f"does not divide the {self.gpus} GPUs", "use a number that does", ("gpus_per_nic",))
        if not self.gpus_by_cage:
            return self
        listed_gpus = sorted(gpu for cage in self.gpus_by_cage for gpu in cage)
        cage_sizes = {len(cage) for cage in self.gpus_by_cage}
        if listed_gpus != list(range(self.rails)) or len(cage_sizes) > 1:
            listed = "GPUs" if self.gpus_per_nic == 1 else "NICs"
            fix = f"list each of {listed} 0-{self.rails - 1} once, equally many to a cage"
            raise BadValueError(f"does not match the {listed}", fix, ("gpus_by_cage",))
        return self
