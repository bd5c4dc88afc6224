"""The catalog's models of transceivers and cables.

Catalog files list transceivers under `modules`, DACs and AOCs under `assemblies`, and patch cables under `cords`.
"""

from typing import Literal, Self

from pydantic import Field, NonNegativeFloat, PositiveFloat, PositiveInt, model_validator

from fabricdesign.catalog.parts.base import Priced, Protocol, Text, Word
from fabricdesign.catalog.parts.cages import Plug, Split
from fabricdesign.errors import BadValueError

Fiber = Literal["single-mode", "multi-mode"]
THICK_COPPER = ("DAC", "ACC")
"""These kinds of cable have no retimer, and so need the thickest wires."""


class Transceiver(Priced):
    """One model of optical transceiver. Its optical figures are for each of its connectors."""

    other_numbers: dict[Text, Text] = Field(default_factory=dict)
    """Other vendors sell the same transceiver under these part numbers, by vendor."""
    plug: Plug
    protocols: tuple[Protocol, ...]
    link_gbps: tuple[PositiveInt, ...]
    connectors: PositiveInt
    connector: str
    optical_lanes: PositiveInt
    optical_lane_gbps: PositiveInt
    family: str
    """Two transceivers link only if they are of one family."""
    fiber: Fiber
    reach_m: dict[str, PositiveFloat]
    """The rated reach is given for each grade of fiber."""
    loss_db: dict[str, PositiveFloat] = Field(default_factory=dict)
    """The loss budget is given for each grade of fiber, where it is known."""
    linear: bool = False
    """Linear optics (LPO) have no DSP, and work only in hosts that are qualified for them."""
    documented_nics: tuple[Word, ...] = ()
    """Its vendor documents it for these NICs, which take it first. Others get it if pinned, or if nothing else fits."""
    own_fec: bool = False
    """The transceiver does its FEC inside, so its host does none."""
    power_w: NonNegativeFloat

    @property
    def built_in(self) -> bool:
        """Whether these are co-packaged optics, which come with their switch."""
        return self.plug.form == "CPO"

    @property
    def connector_gbps(self) -> int:
        """The capacity of one optical connector."""
        return self.optical_lanes * self.optical_lane_gbps


class Cable(Priced):
    """Anything that is sold by length. An `x` in its part number stands for the length."""

    lengths_m: tuple[PositiveFloat, ...] = ()
    made_to_m: PositiveFloat | None = None
    """Beyond its stock lengths it is made to order, up to this length."""
    part_numbers: dict[float, Text] = Field(default_factory=dict)
    """The part numbers are given by length in meters."""
    legs: PositiveInt = 1
    """A breakout cable has one head and several legs."""
    discontinued: bool = False
    since_version: PositiveInt = 1
    """An intent of an older version buys it only by name: another cable could move the switches that it had placed."""
    accessories: dict[str, PositiveInt] = Field(default_factory=dict)
    """So many of each of these accessories must be bought with each cable."""
    price_usd_per_m: NonNegativeFloat

    @model_validator(mode="after")
    def _numbers_have_lengths(self) -> Self:
        for index, variant in enumerate(self.order):
            if variant.length_m is None and len(self.lengths_m) > 1:
                fix = f"add the length that this number orders, such as `length_m: {self.lengths_m[0]:g}`"
                raise BadValueError("has no length, and the cable comes in several", fix, ("order", index))
        return self

    @property
    def total_power_w(self) -> float:
        """The power that all of the cable's plugs draw together."""
        return 0.0

    def price_at(self, length_m: float) -> float:
        """Estimate the price in US dollars of one cable of this length."""
        return self.price_usd + self.price_usd_per_m * length_m


class DirectAttachCable(Cable):
    """A cable that needs no transceiver, such as a DAC or AOC. It has one `head` plug, and a `leg` plug on each leg."""

    kind: Literal["DAC", "ACC", "AEC", "AOC", "twisted pair"]
    head: Plug
    leg: Plug
    modes: tuple[Split, ...]
    """The head's cage may run in these modes."""
    protocols: tuple[Protocol, ...]
    power_w: NonNegativeFloat
    """Each plug draws this much."""

    @property
    def total_power_w(self) -> float:
        return self.power_w * (1 + self.legs)


class PatchCable(Cable):
    """The fiber between two transceivers: a patch cable, a splitter, a shuffle, or a trunk with its panels."""

    fiber: Fiber
    grade: str
    head: str | None = None
    leg: str | None = None
    """`head` and `leg` name the connectors. A shuffle names none: it is made for whatever it joins."""
    cords: PositiveInt = 1
    """So many cables make up one of this part, for a link that needs both connectors of a transceiver."""
    panel_connections: int = Field(0, ge=0)
    connection_db: NonNegativeFloat = 0.35
    patch_m: NonNegativeFloat = 0
    """The patch cables at a trunk's ends add this much to the path."""
    pinned: bool = False
    """Its MPO plugs have guide pins."""
    polarity: tuple[Literal["A", "B"], ...] = ("B",)
    """Each segment has a polarity. Type B swaps transmit and receive, as a duplex patch cable does."""

    @property
    def trunk(self) -> bool:
        """Whether it runs between patch panels."""
        return self.patch_m > 0

    @property
    def shuffle(self) -> bool:
        """Whether it regroups the links of several connectors."""
        return self.head is None


class Trunk(PatchCable):
    """Several trunk positions in one jacket, as they are sold."""

    position: str
    """The id of the cable that is one link's share of it."""
    positions: PositiveInt
