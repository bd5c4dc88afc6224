"""What community SONiC must be told about a platform."""

from __future__ import annotations

import re
from functools import cache
from itertools import pairwise
from typing import Annotated, Literal, NamedTuple, NewType, Self

from pydantic import (
    AfterValidator,
    BeforeValidator,
    Field,
    NonNegativeInt,
    PositiveInt,
    ValidationInfo,
    model_validator,
)

from fabricdesign.errors import BadValueError, Key
from fabricdesign.files import Section

_Name = Annotated[str, Field(pattern=r"^[A-Za-z0-9][A-Za-z0-9_.-]{0,99}$")]
# No plain int, because a user's counts may not be negative.
_Exponent = NewType("_Exponent", int)
_Alpha = Annotated[_Exponent, Field(ge=-8, le=7)]
"""SONiC's `dynamic_th`: a queue may hold 2 to this power times what its pool has free."""
_SPEED = r"[1-9]\d{0,6}G?"


class Breakout(NamedTuple):
    name: str
    ports: int
    speeds_gbps: tuple[int, ...]
    """The default first."""
    lanes: int | None
    """Of all its ports together, where the name says."""


@cache
def parse_breakout(name: str) -> Breakout:
    """Of `2x400G[200G](8)`, in which speeds with no G are Mb/s."""
    found = re.fullmatch(rf"([1248])x({_SPEED}(?:\[{_SPEED}(?:,{_SPEED})*\])?)(?:\(([1248])\))?", name)
    if not found:
        fix = "copy one from platform.json, such as '2x400G[200G]', in quotes; mixed modes with + are not supported"
        raise BadValueError(f"'{name}' is not a breakout mode", fix)
    speeds = (int(number) if giga else int(number) // 1000 for number, giga in re.findall(r"(\d+)(G?)", found[2]))
    return Breakout(name, int(found[1]), tuple(speeds), int(found[3]) if found[3] else None)


def _breakout_name(name: str) -> str:
    return parse_breakout(name).name


class SonicHeadroom(NamedTuple):
    """One row of a SKU's `pg_profile_lookup.ini`, in the order of its columns."""

    gbps: PositiveInt
    length_m: PositiveInt
    size: NonNegativeInt
    xon: NonNegativeInt
    xoff: PositiveInt
    dynamic_th: _Alpha
    xon_offset: NonNegativeInt


def _whole_row(row: object) -> object:
    if isinstance(row, list | tuple) and len(row) != len(SonicHeadroom._fields):
        raise BadValueError(f"has {len(row)} figures", f"give [{', '.join(SonicHeadroom._fields)}]")
    return row


class SonicProfile(Section):
    """A row of BUFFER_PROFILE."""

    size_bytes: NonNegativeInt = 0
    static_th_bytes: PositiveInt | None = None
    dynamic_th: _Alpha | None = None

    @model_validator(mode="after")
    def _one_threshold(self) -> Self:
        if (self.static_th_bytes is None) == (self.dynamic_th is None):
            raise BadValueError("needs one threshold", "give either static_th_bytes or dynamic_th")
        return self


class SonicSharedPool(Section):
    """The buffer settings that a Broadcom SKU ships with."""

    pool_bytes: PositiveInt
    headroom_bytes: PositiveInt
    egress_mode: Literal["dynamic", "static"] = "dynamic"
    ingress_lossy: SonicProfile
    egress_lossless: SonicProfile
    egress_lossy: SonicProfile
    headroom: tuple[Annotated[SonicHeadroom, BeforeValidator(_whole_row)], ...] = Field(min_length=1)

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if self.headroom_bytes >= self.pool_bytes:
            raise BadValueError("is not less than pool_bytes", "give the ingress pool's xoff", ("headroom_bytes",))
        rows = [(row.gbps, row.length_m) for row in self.headroom]
        for index, (gbps, length_m) in enumerate(rows):
            if (gbps, length_m) in rows[:index]:
                raise BadValueError(f"{gbps}G over {length_m} m is listed twice", "keep one", ("headroom", index))
        return self


class SonicSpectrumProfiles(Section):
    """A Spectrum SKU's profiles. The defaults are those of the ACS SKUs up to Spectrum-4."""

    ingress_lossless: SonicProfile = Field(default_factory=lambda: SonicProfile(dynamic_th=_Exponent(7)))
    ingress_lossy: SonicProfile = Field(default_factory=lambda: SonicProfile(dynamic_th=_Exponent(3)))
    ingress_lossy_port: SonicProfile | None = None
    """For a port as a whole, where that differs from its lossy priority group's."""
    egress_lossless: SonicProfile = Field(default_factory=lambda: SonicProfile(dynamic_th=_Exponent(7)))
    egress_lossy: SonicProfile = Field(default_factory=lambda: SonicProfile(size_bytes=9216, dynamic_th=_Exponent(7)))
    q_lossy: SonicProfile = Field(default_factory=lambda: SonicProfile(dynamic_th=_Exponent(3)))


class SonicServicePort(Section):
    """A one-lane port beside the cages. It stays down."""

    name: str = Field(pattern=r"^Ethernet(0|[1-9]\d{0,4})$")
    lane: NonNegativeInt
    gbps: PositiveInt
    alias: _Name | None = None
    index: PositiveInt | None = None
    """Both follow on from the cages unless stated."""


class SonicSku(Section):
    hwsku: _Name
    breakouts: tuple[Annotated[str, AfterValidator(_breakout_name)], ...] = Field(min_length=1)
    """As `platform.json` spells them. The SKU ships in the first, and idle cages take the first that fits them."""
    shared_pool: SonicSharedPool | None = None


class SonicFacts(SonicSku):
    """From a platform's folder in sonic-buildimage, with its first SKU."""

    platform: _Name
    first_lanes: tuple[NonNegativeInt, ...]
    """Each cage's first ASIC lane; a cage's lanes are consecutive."""
    aliases: Literal["etp", "ethernet"] = "etp"
    """Whether the second half of cage 1 is `etp1b` or `Ethernet1/5`. LLDP sends this as the port's id."""
    cages_per_index: PositiveInt = 1
    """Above 1 where co-packaged connectors share a module."""
    service_ports: tuple[SonicServicePort, ...] = ()
    spectrum_profiles: SonicSpectrumProfiles | None = None
    other_skus: tuple[SonicSku, ...] = ()
    """For breakouts that the first SKU lacks."""
    caveat: Annotated[str, Field(pattern=r"^\w[^\x00-\x1f]{0,199}$")] | None = None
    """What the review says of these switches' configs."""


def _check_lanes(facts: SonicFacts, widths: list[int]) -> None:
    owners: list[tuple[int, int, str, Key]] = [
        (first, width, f"cage {index + 1}", ("first_lanes", index))
        for index, (first, width) in enumerate(zip(facts.first_lanes, widths, strict=True))
    ]
    owners += [(port.lane, 1, port.name, ("service_ports", i, "lane")) for i, port in enumerate(facts.service_ports)]
    for (first, width, owner, _), (lane, _, other, key) in pairwise(sorted(owners, key=lambda entry: entry[0])):
        if lane < first + width:
            span = f"lanes {first} to {first + width - 1}" if width > 1 else f"lane {first}"
            fix = "give each cage the first of its `lanes` in platform.json"
            raise BadValueError(f"{other} starts at lane {lane}, but {owner} has {span}", fix, key)


def _check_names(facts: SonicFacts, widths: list[int]) -> None:
    names = [port.name for port in facts.service_ports]
    for index, name in enumerate(names):
        if name in names[:index] or int(name.removeprefix("Ethernet")) < sum(widths):
            fix = f"give each its own name, from Ethernet{sum(widths)} up"
            raise BadValueError(f"{name} is the name of another port", fix, ("service_ports", index, "name"))


def _check_breakouts(sku: SonicSku, widths: list[int], key: Key) -> None:
    for index, breakout in enumerate(map(parse_breakout, sku.breakouts)):
        lanes, where = breakout.lanes or max(widths), (*key, "breakouts", index)
        if lanes > max(widths) or breakout.ports > lanes:
            raise BadValueError(f"{breakout.name} needs more lanes than it has", "correct the mode or the cage", where)
        if breakout.ports > 1 and lanes not in widths:
            raise BadValueError(f"{breakout.name} splits part of a cage, which is not supported", "leave it out", where)


def _fits_the_cages(facts: SonicFacts, switch: ValidationInfo) -> SonicFacts:
    """Missing cages, and a list of the wrong length, are for the switch to report."""
    fields = switch.data or {}
    if not {"cages", "cage", "uplinks"} <= fields.keys():
        return facts
    widths = [fields["cage"].lanes] * fields["cages"]
    if uplinks := fields["uplinks"]:
        widths += [uplinks.cage.lanes] * uplinks.cages
    if len(widths) == len(facts.first_lanes):
        _check_lanes(facts, widths)
        _check_names(facts, widths)
        _check_breakouts(facts, widths, ())
        for index, sku in enumerate(facts.other_skus):
            _check_breakouts(sku, widths, ("other_skus", index))
    return facts


SonicPlatform = Annotated[SonicFacts, AfterValidator(_fits_the_cages)]
"""A switch's `sonic` field, checked against the cages stated before it."""
