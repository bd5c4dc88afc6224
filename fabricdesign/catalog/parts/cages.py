"""Cages, the plugs that go into them, and the ways to split a cage into ports."""

import re
from dataclasses import field
from functools import lru_cache
from typing import Annotated, Literal

from pydantic import BeforeValidator, PlainSerializer, PositiveFloat, PositiveInt

from fabricdesign.errors import BadValueError
from fabricdesign.files import Section
from fabricdesign.files.validation import encodable, value_text
from fabricdesign.records import dataclass
from fabricdesign.units import parse_speed_gbps, speed_text, typed_text

Form = Literal["OSFP", "QSFP-DD", "QSFP112", "QSFP56", "QSFP28", "SFP28", "CPO", "RJ45"]
Heatsink = Literal["finned", "flat-top"]


def _parse_split(value: object) -> tuple[int, int]:
    """Read `2x400G` as 2 ports of 400 Gb/s."""
    if isinstance(value, tuple) and len(value) == 2:
        return value
    if not isinstance(value, str):
        raise BadValueError(f"{value_text(value)} is not a port mode", "write it like 2x400G")
    return _parse_split_text(value)


@lru_cache(maxsize=256)  # The catalog states the same few modes many times.
def _parse_split_text(value: str) -> tuple[int, int]:
    text = typed_text(encodable(value), "2x400G")
    split = re.fullmatch(r"(?P<ports>[1-9]\d?) ?[xX] ?(?P<speed>.+)", text)
    if not split:
        raise BadValueError(f"'{text}' is not a port mode", "write it like 2x400G")
    return int(split["ports"]), parse_speed_gbps(split["speed"])


def _split_text(split: tuple[int, int]) -> str:
    ports, gbps = split
    return f"{ports}x{speed_text(gbps)}"


Split = Annotated[tuple[int, int], BeforeValidator(_parse_split), PlainSerializer(_split_text)]
"""The number of ports in one cage and their speed in Gb/s, written `2x400G`."""


class Plug(Section):
    """The shape and the electrical lanes of a transceiver, or of one end of a DAC or AOC."""

    form: Form
    heatsink: Heatsink | None = None
    lanes: PositiveInt
    lane_gbps: PositiveInt

    @property
    def shell(self) -> str:
        """The shape in words, such as `finned OSFP`."""
        if self.heatsink:
            return f"{self.heatsink} {self.form}"
        return self.form


class Cage(Plug):
    """The socket of a switch or NIC that takes one plug. Its `lane_gbps` is the highest rate that its lanes run at."""

    max_module_w: PositiveFloat | None = None
    optics: str | None = None
    """The id of co-packaged optics: such a cage is a fiber connector, and takes no plug."""


@dataclass(frozen=True, slots=True)
class PortMode:
    """How one cage is configured: it carries `ports` ports of `gbps` each."""

    cage: Cage
    ports: int
    gbps: int
    cages_taken: int = 1
    """This is 2 for a mode that disables the next cage."""
    first_cage: int = 1
    """The bank of cages that have this mode starts at this cage."""
    is_fallback: bool = field(default=False, compare=False, repr=False)
    """Whether sizing takes this mode only where no optics join the switch's others."""

    def __str__(self) -> str:
        return _split_text((self.ports, self.gbps))

    def place(self, ordinal: int) -> tuple[int, int]:
        """Return the cage and slot of the bank's nth port, counted from 0, if every cage ran in this mode."""
        cages_before, slot = divmod(ordinal, self.ports)
        return self.first_cage + cages_before * self.cages_taken, slot

    def ordinal(self, cage: int, slot: int) -> int:
        """Return how many ports of the bank come before this one. This is the inverse of `place`."""
        cages_before = (cage - self.first_cage) // self.cages_taken
        return cages_before * self.ports + slot
