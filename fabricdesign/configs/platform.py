"""What a target declares: its files, what it supports, and what it refuses."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from fabricdesign.catalog import PortMode, Switch
from fabricdesign.configs.views import SwitchView
from fabricdesign.errors import Key
from fabricdesign.intent.schema.configs import Configs
from fabricdesign.model import QosPolicy


class PortKind(NamedTuple):
    mode: PortMode
    longest_m: float
    to_switch: bool
    copper: bool


class SwitchRequirements(NamedTuple):
    """What is asked of the switches of one tier, model and OS. They stand or fall together."""

    network: str
    role: str
    model: Switch
    nos: str
    ports: tuple[PortKind, ...]
    unnumbered: bool
    overlay: bool
    load_balancing: str
    max_paths: int
    qos: QosPolicy | None
    options: Configs
    managed: bool
    """Whether they have an address in a management network."""
    systems: frozenset[str]
    """Of all tiers of the network."""


class Limit(NamedTuple):
    """Something that a target can't do, or leaves unsaid."""

    reason: str
    fix: str = ""
    key: Key = ()
    """The intent key that asks for it. A refusal that has one is an error; one for want of data is a warning."""


class ConfigFile(NamedTuple):
    template: str
    syntax: Literal["lines", "json", "yaml"] = "lines"
    extra: str = ""
    """The template with the user's own lines for this file."""
    last_line: str = ""
    """Printed after those."""


@dataclass(frozen=True)
class Platform:
    title: str
    files: Mapping[str, ConfigFile]
    max_paths: int
    load_balancing: tuple[str, ...]
    """The modes that it has commands for. The chip must have `flowlet` and `spray` too."""
    weights_from: str
    """Whose way of passing link bandwidth it uses. Weighted ECMP needs the same on all tiers."""
    gnmi_port: int | None = None
    features: Mapping[str, str] = field(default_factory=dict)
    """Its column of the support table, for the rows of FEATURES."""
    refusals: Callable[[SwitchRequirements], Iterable[Limit]] = lambda _: ()
    """Why such switches get no config."""
    caveats: Callable[[SwitchRequirements], Iterable[Limit]] = lambda _: ()
    """What their configs leave to the user, or rest on an estimate for."""
    view: Callable[[SwitchView], object] = lambda _: None
    """What its templates need beyond the neutral view. They find it under the target's name."""


FEATURES = ("Breakout, FEC", "Hashing", "DSCP and ECN through VXLAN", "Headroom", "ECN unit", "Telemetry", "Checked by")
