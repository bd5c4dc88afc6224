"""What a renderer provides for its switch OS, and how it is found by the OS's name."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from functools import cache
from importlib import import_module

from fabricdesign.catalog import PortMode, Switch
from fabricdesign.configs.views import SiteView, SwitchView
from fabricdesign.enums import LoadBalancing, NetworkName
from fabricdesign.errors import Problem
from fabricdesign.intent.schema.configs import Configs
from fabricdesign.model import QosPolicy
from fabricdesign.nos import ConfigSupport, NosDataError, load_nos
from fabricdesign.nos.facts import GnmiFacts
from fabricdesign.records import dataclass

LOAD_BALANCING_KEY = ("routing", "load_balancing")


@dataclass(frozen=True, kw_only=True)
class PortKind:
    """The ports of a group of switches that share a mode, a kind of neighbor and a kind of cable."""

    mode: PortMode
    longest_cable_m: float
    to_switch: bool
    copper: bool


@dataclass(frozen=True, kw_only=True)
class SwitchRequirements:
    """What a design asks of the switches of one tier, model and OS. Either all of them get configs, or none does."""

    network: NetworkName
    role: str
    model: Switch
    nos: str
    ports: tuple[PortKind, ...]
    unnumbered: bool
    overlay: bool
    load_balancing: LoadBalancing
    max_paths: int
    qos: QosPolicy | None
    options: Configs
    has_management_address: bool
    systems_in_network: frozenset[str]
    """The OS of every switch of the network."""
    site: SiteView
    hash_queue_pair: bool


def _no_problems(requirements: SwitchRequirements) -> Iterable[Problem]:
    return ()


def _no_view(switch: SwitchView) -> None:
    return None


def _no_aliases(switch: SwitchView) -> Mapping[str, str]:
    return {}


@dataclass(frozen=True, kw_only=True)
class Platform:
    """The decisions about one switch OS that take code. Its plain facts are in its data file."""

    refusals: Callable[[SwitchRequirements], Iterable[Problem]] = _no_problems
    """Gives the reasons why such switches get no config.

    A problem with an intent key is an error, since the intent asked for it. One without is a warning that we lack data.
    """
    caveats: Callable[[SwitchRequirements], Iterable[Problem]] = _no_problems
    """Gives notes on what the configs leave to the user, or base on an estimate."""
    view: Callable[[SwitchView], object] = _no_view
    """Works out what the templates need beyond the neutral view. They find it under the OS's name."""
    port_aliases: Callable[[SwitchView], Mapping[str, str]] = _no_aliases
    """Gives each port's second name, which its DHCP relay may send."""


def python_name(nos: str) -> str:
    """Spell an OS's name so that it can name a module or a template variable."""
    return nos.replace("-", "_").replace(".", "_")


@cache
def load_platform(nos: str) -> Platform:
    """Import the renderer of an OS that gets configs."""
    module_name = f"fabricdesign.configs.platforms.{python_name(nos)}"
    try:
        platform: Platform = import_module(module_name).PLATFORM
    except ModuleNotFoundError as error:
        if error.name != module_name:
            raise
        raise NosDataError(f"{nos}.yaml lists config files, but there is no renderer {module_name}") from None
    return platform


def config_support(nos: str) -> ConfigSupport:
    """Look up the config files and limits of an OS that gets configs."""
    support = load_nos(nos).configs
    if support is None:
        raise NosDataError(f"{nos}.yaml: configs: is null, so this OS can't be rendered")
    return support


def gnmi_facts(nos: str) -> GnmiFacts:
    """Look up the gNMI server of an OS that has one."""
    gnmi = load_nos(nos).gnmi
    if gnmi is None:
        raise NosDataError(f"{nos}.yaml: gnmi: is null, but this OS's configs turn a gNMI server on")
    return gnmi
