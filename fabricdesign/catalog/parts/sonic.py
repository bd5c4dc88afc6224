"""The `sonic` field of a catalog switch: its lane map, breakout modes and buffers, as community SONiC needs them."""

import re
from collections.abc import Mapping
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

from fabricdesign.catalog.parts.base import Text, plain_name
from fabricdesign.errors import BadValueError, Key
from fabricdesign.files import Section
from fabricdesign.files.validation import value_text
from fabricdesign.units import counted

_Name = Annotated[str, plain_name(100, "Acme-1")]
# An exponent is not typed as int, because `typed_values` would then read it as a count.
_Exponent = NewType("_Exponent", int)
_Alpha = Annotated[_Exponent, Field(ge=-8, le=7)]
"""SONiC's `dynamic_th`: a queue may hold 2 to this power times what its pool has free."""
_SPEED = r"[1-9]\d{0,6}G?"
_OTHER_SPEEDS = rf"\[{_SPEED}(?:, ?{_SPEED})*\]"
_BREAKOUT = rf"(?P<ports>[1248])x(?P<speeds>{_SPEED}(?:{_OTHER_SPEEDS})?)(?:\((?P<lanes>[1248])\))?"


class Breakout(NamedTuple):
    """One of SONiC's breakout modes, taken apart."""

    name: str
    ports: int
    speeds_gbps: tuple[int, ...]
    """The ports may run at these speeds. The default comes first."""
    lanes: int | None
    """All its ports together use this many lanes, where the name says."""


@cache
def parse_breakout(name: str) -> Breakout:
    """Read a mode such as `2x400G[200G](8)`: two ports of 400G, or else 200G, on eight lanes."""
    found = re.fullmatch(_BREAKOUT, name)
    if not found:
        fix = "copy one from platform.json, such as '2x400G[200G]', in quotes; mixed modes with + are not supported"
        raise BadValueError(f"{value_text(name)} is not a breakout mode", fix)
    return Breakout(
        name=name,
        ports=int(found["ports"]),
        speeds_gbps=tuple(_speed_gbps(speed) for speed in re.findall(r"\d+G?", found["speeds"])),
        lanes=int(found["lanes"]) if found["lanes"] else None,
    )


def _speed_gbps(speed: str) -> int:
    """Read a speed in a breakout mode, where a number with no G is in Mb/s."""
    if speed.endswith("G"):
        return int(speed.removesuffix("G"))
    return int(speed) // 1000


def _checked_breakout(name: str) -> str:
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


def _checked_row(row: object) -> object:
    """Check that a row has one figure for each column, in order or by name."""
    columns = SonicHeadroom._fields
    fix = f"give [{', '.join(columns)}], such as [400, 5, 1248, 2288, 307848, 0, 2288]"
    if isinstance(row, Mapping):
        if unknown := [name for name in row if name not in columns]:
            raise BadValueError(f"has no column {value_text(unknown[0])}", fix)
        if missing := [name for name in columns if name not in row]:
            raise BadValueError(f"lacks {', '.join(missing)}", fix)
        return row
    if not isinstance(row, list | tuple):
        raise BadValueError(f"expected a row of figures, not {value_text(row)}", fix)
    if len(row) != len(columns):
        raise BadValueError(f"has {counted(len(row), 'figure')}", fix)
    return row


class SonicProfile(Section):
    """One row of SONiC's BUFFER_PROFILE table."""

    size_bytes: NonNegativeInt = 0
    static_th_bytes: PositiveInt | None = None
    dynamic_th: _Alpha | None = None

    @model_validator(mode="after")
    def _one_threshold(self) -> Self:
        is_static = self.static_th_bytes is not None
        is_dynamic = self.dynamic_th is not None
        if is_static == is_dynamic:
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
    headroom: tuple[Annotated[SonicHeadroom, BeforeValidator(_checked_row)], ...] = Field(min_length=1)

    @model_validator(mode="after")
    def _headroom_is_consistent(self) -> Self:
        if self.headroom_bytes >= self.pool_bytes:
            raise BadValueError("is not less than pool_bytes", "give the ingress pool's xoff", ("headroom_bytes",))
        listed = set()
        for index, row in enumerate(self.headroom):
            if (row.gbps, row.length_m) in listed:
                message = f"{row.gbps}G over {row.length_m} m is listed twice"
                raise BadValueError(message, "keep one", ("headroom", index))
            listed.add((row.gbps, row.length_m))
        return self


class SonicSpectrumProfiles(Section):
    """A Spectrum SKU's profiles. The defaults are those of the ACS SKUs up to Spectrum-4."""

    ingress_lossless: SonicProfile = Field(default_factory=lambda: SonicProfile(dynamic_th=_Exponent(7)))
    ingress_lossy: SonicProfile = Field(default_factory=lambda: SonicProfile(dynamic_th=_Exponent(3)))
    ingress_lossy_port: SonicProfile | None = None
    """This is the profile of a port as a whole, where that differs from its lossy priority group's."""
    egress_lossless: SonicProfile = Field(default_factory=lambda: SonicProfile(dynamic_th=_Exponent(7)))
    egress_lossy: SonicProfile = Field(default_factory=lambda: SonicProfile(size_bytes=9216, dynamic_th=_Exponent(7)))
    q_lossy: SonicProfile = Field(default_factory=lambda: SonicProfile(dynamic_th=_Exponent(3)))


def _checked_port_name(name: str) -> str:
    if not re.fullmatch(r"Ethernet(0|[1-9]\d{0,4})", name):
        raise BadValueError(f"{value_text(name)} is not the name of a SONiC port", "write it like Ethernet512")
    return name


class SonicServicePort(Section):
    """A port beside the cages. It stays down."""

    name: Annotated[str, AfterValidator(_checked_port_name)]
    lane: NonNegativeInt
    lanes: int = Field(1, ge=1, le=8)
    """It has this many consecutive lanes, from `lane` on."""
    gbps: PositiveInt
    alias: _Name | None = None
    index: PositiveInt | None = None
    """The alias and the index follow on from those of the cages unless they are stated."""


class SonicSku(Section):
    """One hardware SKU of a platform, which fixes the breakout modes that its cages may have."""

    hwsku: _Name
    breakouts: tuple[Annotated[str, AfterValidator(_checked_breakout)], ...] = Field(min_length=1)
    """These are spelled as in `platform.json`. The SKU ships in the first; idle cages take the first that fits."""
    shared_pool: SonicSharedPool | None = None
    max_ecmp: PositiveInt | None = None
    """This is `SAI_NUM_ECMP_MEMBERS` in a Broadcom SKU's `sai.profile`, or 64 where the file does not set it."""
    lossless_priorities: tuple[Annotated[int, Field(ge=0, le=7)], ...] = ()
    """The chip's config file makes only these lossless. It is empty where the file leaves that to SONiC."""
    ecn_bytes: tuple[PositiveInt, ...] | None = None
    """These are the thresholds at 400G, where the SKU's `qos.json.j2` replaces SONiC's usual ones."""

    @model_validator(mode="after")
    def _ecn_thresholds_rise(self) -> Self:
        if self.ecn_bytes is not None and (len(self.ecn_bytes) != 2 or self.ecn_bytes[0] >= self.ecn_bytes[1]):
            raise BadValueError("does not rise", "give the lower threshold, and then the upper", ("ecn_bytes",))
        return self


def breakout_for(sku: SonicSku, ports: int, gbps: int) -> Breakout | None:
    """Find the SKU's first breakout mode that splits a cage into this many ports of this speed."""
    for name in sku.breakouts:
        breakout = parse_breakout(name)
        if breakout.ports == ports and gbps in breakout.speeds_gbps:
            return breakout
    return None


class SonicFacts(SonicSku):
    """The facts from a platform's folder in sonic-buildimage, together with those of its first SKU."""

    platform: _Name
    first_lanes: tuple[NonNegativeInt, ...]
    """This lists each cage's first ASIC lane. A cage's lanes are consecutive."""
    aliases: Literal["etp", "ethernet"] = "etp"
    """Whether the second half of cage 1 is `etp1b` or `Ethernet1/5`. LLDP sends this as the port's id."""
    first_port: int = Field(0, ge=0, le=1)
    """The first cage's port is `Ethernet0` or `Ethernet1`, and the others count lanes from there."""
    first_index: int = Field(1, ge=0, le=1)
    """The first cage's transceiver has this `index`."""
    cages_per_index: PositiveInt = 1
    """This is above 1 where co-packaged connectors share a transceiver."""
    cages_per_parent: int = Field(1, ge=1, le=2)
    """This is 2 where `platform.json` has one interface for two connectors, and breaks it out into them."""
    service_ports: tuple[SonicServicePort, ...] = ()
    spectrum_profiles: SonicSpectrumProfiles | None = None
    other_skus: tuple[SonicSku, ...] = ()
    """These SKUs have breakout modes that the first one lacks."""
    caveat: Text | None = None
    """The review shows this remark about the configs of these switches."""

    @property
    def skus(self) -> tuple[SonicSku, ...]:
        return (self, *self.other_skus)


class _LaneRange(NamedTuple):
    """The consecutive ASIC lanes of one cage or service port."""

    first: int
    last: int
    owner: str
    key: Key

    def __str__(self) -> str:
        if self.first == self.last:
            return f"lane {self.first}"
        return f"lanes {self.first} to {self.last}"


def _check_lanes(facts: SonicFacts, lanes_by_cage: list[int]) -> None:
    """Refuse a lane map in which two cages or service ports share a lane."""
    ranges = []
    for index, (first, lanes) in enumerate(zip(facts.first_lanes, lanes_by_cage, strict=True)):
        ranges.append(
            _LaneRange(first=first, last=first + lanes - 1, owner=f"cage {index + 1}", key=("first_lanes", index))
        )
    for index, port in enumerate(facts.service_ports):
        last = port.lane + port.lanes - 1
        ranges.append(_LaneRange(first=port.lane, last=last, owner=port.name, key=("service_ports", index, "lane")))
    ranges.sort(key=lambda lanes: lanes.first)
    for lower, upper in pairwise(ranges):
        if upper.first <= lower.last:
            message = f"{upper.owner} starts at lane {upper.first}, but {lower.owner} has {lower}"
            raise BadValueError(message, "give each cage the first of its `lanes` in platform.json", upper.key)


def _check_service_port_names(facts: SonicFacts, lanes_by_cage: list[int]) -> None:
    """Refuse a service port with another port's name. The cages' ports take one number for each lane."""
    first_free_number = facts.first_port + sum(lanes_by_cage)
    taken = set()
    for index, port in enumerate(facts.service_ports):
        number = int(port.name.removeprefix("Ethernet"))
        if port.name in taken or number < first_free_number:
            fix = f"give each its own name, from Ethernet{first_free_number} up"
            raise BadValueError(f"{port.name} is the name of another port", fix, ("service_ports", index, "name"))
        taken.add(port.name)


def _check_breakouts(sku: SonicSku, lanes_by_cage: list[int], sku_key: Key) -> None:
    """Refuse a breakout mode that fits none of the switch's cages."""
    widest_cage_lanes = max(lanes_by_cage)
    for index, name in enumerate(sku.breakouts):
        breakout = parse_breakout(name)
        lanes = breakout.lanes or widest_cage_lanes
        key = (*sku_key, "breakouts", index)
        if lanes > widest_cage_lanes or breakout.ports > lanes:
            raise BadValueError(f"{name} needs more lanes than it has", "correct the mode or the cage", key)
        if breakout.ports > 1 and lanes not in lanes_by_cage:
            raise BadValueError(f"{name} splits part of a cage, which is not supported", "leave it out", key)


def _fits_the_cages(facts: SonicFacts, switch: ValidationInfo) -> SonicFacts:
    """Check the facts against the switch's cages. The switch itself reports bad cages, or a wrong number of lanes."""
    switch_fields = switch.data or {}
    if not {"cages", "cage", "uplinks"} <= switch_fields.keys():
        return facts
    lanes_by_cage = [switch_fields["cage"].lanes] * switch_fields["cages"]
    if uplinks := switch_fields["uplinks"]:
        lanes_by_cage += [uplinks.cage.lanes] * uplinks.cages
    if len(lanes_by_cage) != len(facts.first_lanes):
        return facts
    _check_lanes(facts, lanes_by_cage)
    _check_service_port_names(facts, lanes_by_cage)
    _check_breakouts(facts, lanes_by_cage, ())
    for index, sku in enumerate(facts.other_skus):
        _check_breakouts(sku, lanes_by_cage, ("other_skus", index))
    return facts


SonicPlatform = Annotated[SonicFacts, AfterValidator(_fits_the_cages)]
"""A switch's `sonic` field, checked against the cages stated before it."""
