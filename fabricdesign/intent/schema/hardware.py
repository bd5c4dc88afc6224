"""The keys that choose parts and ratios, for any network."""

from collections.abc import Mapping
from fractions import Fraction
from typing import Annotated, Any, Self

from pydantic import ConfigDict, Discriminator, Tag, model_validator

from fabricdesign.catalog.generic import MAX_GENERIC_PORTS
from fabricdesign.errors import BadValueError, Correction
from fabricdesign.files import Section
from fabricdesign.files.documents import plain_key
from fabricdesign.intent.schema.docstrings import field_docstrings
from fabricdesign.intent.values import (
    PartId,
    Ratio,
    Speed,
    choice,
    whole_number,
)
from fabricdesign.nos import configured_nos_names
from fabricdesign.units import counted

MIN_GPUS = 2
MAX_GPUS = 1_048_576
TIERS = ("leaf", "spine", "core")
POOLS = ("loopbacks", "fabric_links", "host_links")
SYSTEMS = configured_nos_names()
"""An intent may name these switch operating systems."""


def _describe_keys(schema: dict[str, Any], section: type) -> None:
    for name, description in field_docstrings(section).items():
        schema["properties"][name]["description"] = description


class Keys(Section):
    """A section of the intent, whose attribute docstrings describe its keys."""

    # Pydantic's own `use_attribute_docstrings` would read the source on every run, which takes a tenth of a second.
    model_config = ConfigDict(json_schema_extra=_describe_keys)


# A key that takes several forms is a tagged union, so that only the errors of the form that was meant are reported.
# The tags start with ~, by which `files.validation` leaves them out of an error's key.
def value_or_keys(value: Any) -> str:
    """Tell whether a key was given a single value or a group of keys."""
    if isinstance(value, Mapping | Section):
        return "~keys"
    return "~value"


class RatioByTier(Keys):
    leaf: Ratio = Fraction(1)
    """Ceiling for the leaves. Default: 1:1."""
    spine: Ratio = Fraction(1)
    """Ceiling for the spines of a three-tier fabric. Default: 1:1."""


class GenericServer(Keys):
    gpus: Annotated[int, whole_number(1, 16)]
    """GPUs in a generic server."""
    nics: Annotated[int, whole_number(1, 16)] | None = None
    """Its NICs, each of `link_speed` and on a rail of its own. Default: one for each GPU."""

    @model_validator(mode="after")
    def _gpus_share_nics_evenly(self) -> Self:
        if self.nics and self.gpus % self.nics:
            usable = [str(nics) for nics in range(1, self.gpus + 1) if self.gpus % nics == 0]
            message = f"{self.nics} NICs can't be shared evenly by {counted(self.gpus, 'GPU')}"
            raise BadValueError(
                message, f"use {' or '.join(usable)}", ("nics",), correction=Correction.of(self.nics, *usable)
            )
        return self


class GenericSwitch(Keys):
    ports: Annotated[int, whole_number(2, MAX_GENERIC_PORTS)]
    """Ports of a generic switch. They may be split into slower ones."""
    speed: Speed
    """Speed of each of its ports."""


SwitchChoice = Annotated[
    Annotated[PartId, Tag("~value")] | Annotated[GenericSwitch, Tag("~keys")], Discriminator(value_or_keys)
]


class SwitchByTier(Keys):
    leaf: SwitchChoice | None = None
    """The leaves: an id, or generic."""
    spine: SwitchChoice | None = None
    """The spines. Default: as the leaves."""
    core: SwitchChoice | None = None
    """The cores. Default: as the spines."""


def _switch_form(value: Any) -> str:
    """Tell whether `switch` was given an id, the keys of a generic switch, or a switch for each tier."""
    names_a_tier = isinstance(value, Mapping) and any(plain_key(key) in TIERS for key in value)
    if names_a_tier or isinstance(value, SwitchByTier):
        return "~tiers"
    return value_or_keys(value)


RatioChoice = Annotated[
    Annotated[Ratio, Tag("~value")] | Annotated[RatioByTier, Tag("~keys")], Discriminator(value_or_keys)
]
ServerChoice = Annotated[
    Annotated[PartId, Tag("~value")] | Annotated[GenericServer, Tag("~keys")], Discriminator(value_or_keys)
]
Switches = Annotated[
    Annotated[PartId, Tag("~value")] | Annotated[GenericSwitch, Tag("~keys")] | Annotated[SwitchByTier, Tag("~tiers")],
    Discriminator(_switch_form),
]
Nos = Annotated[str, choice(*SYSTEMS)]


class ServerGroup(Keys):
    server: ServerChoice
    """A catalog id, or generic."""
    gpus: Annotated[int, whole_number(1, MAX_GPUS)]
    """In whole servers, or whole racks of a rack-scale system."""
    nic: PartId | None = None
    """A catalog id, where the server offers a choice."""
    link_speed: Speed | None = None
    """Default: the intent's `link_speed`."""


class NosByTier(Keys):
    leaf: Nos | None = None
    """The leaves' OS. Default: from their switch."""
    spine: Nos | None = None
    """The same for the spines."""
    core: Nos | None = None
    """The same for the cores. Default: as the spines, if they run it."""


NosChoice = Annotated[Annotated[Nos, Tag("~value")] | Annotated[NosByTier, Tag("~keys")], Discriminator(value_or_keys)]
