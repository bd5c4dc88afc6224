"""The keys that choose parts and ratios, for any network."""

from __future__ import annotations

from collections.abc import Mapping
from fractions import Fraction
from typing import Annotated, Any

from pydantic import ConfigDict, Discriminator, Tag

from fabricdesign.files import Section
from fabricdesign.files.documents import plain_key
from fabricdesign.intent.values import (
    PartId,
    Ratio,
    Speed,
    choice,
    whole,
)

MAX_GPUS = 1_048_576
TIERS = ("leaf", "spine", "core")
POOLS = ("loopbacks", "fabric_links", "host_links")


class Keys(Section):
    model_config = ConfigDict(use_attribute_docstrings=True)


def _shape(value: Any) -> str:
    return "~keys" if isinstance(value, Mapping | Section) else "~value"


class RatioByTier(Keys):
    leaf: Ratio = Fraction(1)
    """Ceiling for the leaves. Default: 1:1."""
    spine: Ratio = Fraction(1)
    """Ceiling for the spines of a three-tier fabric. Default: 1:1."""


class GenericServer(Keys):
    gpus: Annotated[int, whole(1, 16)]
    """GPUs in a generic server, each with its own NIC."""


class GenericSwitch(Keys):
    ports: Annotated[int, whole(2, 1024)]
    """Ports of a generic switch. They may be split into slower ones."""
    speed: Speed
    """Speed of each of its ports."""


SwitchChoice = Annotated[
    Annotated[PartId, Tag("~value")] | Annotated[GenericSwitch, Tag("~keys")], Discriminator(_shape)
]


class SwitchByTier(Keys):
    leaf: SwitchChoice | None = None
    """The leaves: an id, or generic."""
    spine: SwitchChoice | None = None
    """The spines. Default: as the leaves."""
    core: SwitchChoice | None = None
    """The cores. Default: as the spines."""


def _switch_shape(value: Any) -> str:
    by_tier = isinstance(value, Mapping) and any(plain_key(key) in TIERS for key in value)
    return "~tiers" if by_tier or isinstance(value, SwitchByTier) else _shape(value)


RatioChoice = Annotated[Annotated[Ratio, Tag("~value")] | Annotated[RatioByTier, Tag("~keys")], Discriminator(_shape)]
ServerChoice = Annotated[
    Annotated[PartId, Tag("~value")] | Annotated[GenericServer, Tag("~keys")], Discriminator(_shape)
]
Switches = Annotated[
    Annotated[PartId, Tag("~value")] | Annotated[GenericSwitch, Tag("~keys")] | Annotated[SwitchByTier, Tag("~tiers")],
    Discriminator(_switch_shape),
]
SYSTEMS = ("sonic", "cumulus", "eos", "junos", "frr")
Nos = Annotated[str, choice(*SYSTEMS)]


class NosByTier(Keys):
    leaf: Nos | None = None
    """The leaves' OS. Default: from their switch."""
    spine: Nos | None = None
    """The same for the spines."""
    core: Nos | None = None
    """The same for the cores. Default: as the spines, if they run it."""


NosChoice = Annotated[Annotated[Nos, Tag("~value")] | Annotated[NosByTier, Tag("~keys")], Discriminator(_shape)]
