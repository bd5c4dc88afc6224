"""What a rule is given: one network, and the analyses of it that several rules share."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

import numpy as np

from fabricdesign import analysis
from fabricdesign.analysis.credits import CreditLimit, credit_limit
from fabricdesign.analysis.incast import Incasts
from fabricdesign.analysis.incast_traffic import incast_traffic
from fabricdesign.analysis.line_rates import full_bisection_gbps
from fabricdesign.checks.subject import FabricLinks, Subject, names_text
from fabricdesign.configs.support import PlatformSupport, platform_support
from fabricdesign.enums import NetworkName
from fabricdesign.errors import Key, key_text
from fabricdesign.model import Bools, Design, Device, Fabric, Ints, LosslessPlan, Network, RoutingPlan
from fabricdesign.model.columns import distinct_rows
from fabricdesign.model.routing import Routers
from fabricdesign.simulation import Experiment, FlowSimulator, Scenario, Simulation

_SHARED_SECTIONS = ("cabling", "configs", "devices", "lossless", "site")
"""These sections of the intent hold for all networks."""
_REVIEW_FLOWS = 50_000


class LinkMove(NamedTuple):
    """Some server links that are on the wrong leaf, and how to put them right."""

    links: Subject
    fix: str


class FabricContext(ABC):
    """What a fabric's links show by themselves, whether we designed it or discovered it."""

    def __init__(self, fabric: Fabric, network_name: NetworkName) -> None:
        self.fabric = fabric
        self.network_name = network_name

    @property
    @abstractmethod
    def rail_sets(self) -> Ints:
        """A number for each endpoint, which is equal for rails that are meant to share their leaves."""

    @abstractmethod
    def key(self, *gpu_key: str | int) -> Key:
        """Return the intent key that a finding points to, given the key that it would be for the GPU network."""

    def fix(self, in_intent: str, in_cabling: str) -> str:
        """Choose the fix that the reader can act on: a change to the intent if there is one, or else to the cabling."""
        return in_intent

    def moves(self, rows: Ints) -> Iterator[LinkMove]:
        """Say how to move these server links, which are on the wrong leaf."""
        yield LinkMove(self.links(rows), "move it to its own leaf")

    def capacity_text(self, least_gbps: int, most_gbps: int) -> str:
        """Word a range of capacities."""
        return f"from {least_gbps:,}G to {most_gbps:,}G"

    @cached_property
    def routes(self) -> analysis.Routes:
        return analysis.Routes(self.fabric)

    @cached_property
    def bisection(self) -> analysis.Bisection:
        return analysis.bisection(self.fabric)

    @cached_property
    def paths(self) -> analysis.PathCounts:
        return analysis.path_counts(self.fabric)

    @cached_property
    def deadlock_cycle(self) -> tuple[str, ...]:
        return analysis.deadlock_cycle(self.routes)

    def devices(self, which: Ints | Bools) -> Subject:
        """Make a subject of the devices with these indexes, or of those that this mask selects."""
        indexes = np.flatnonzero(which) if which.dtype == bool else np.unique(which)
        return Subject.of_devices(self.fabric.names[index] for index in indexes)

    def links(self, which: Ints | Bools) -> Subject:
        """Make a subject of the links in these rows, or of those that this mask selects."""
        rows = np.flatnonzero(which) if which.dtype == bool else which.astype(np.int64)
        return Subject.of_links(FabricLinks(self.fabric, rows))

    def link_ends(self, which: Bools) -> Subject:
        """Make a subject of the links that have an end which this mask selects."""
        return self.links(np.unique(np.flatnonzero(which) % len(self.fabric.links)))

    def servers(self, text: str) -> Subject:
        """Make a subject of all the network's GPU servers, under this name."""
        return Subject(text, devices=[self.fabric.names[server] for server in self.fabric.gpu_servers])


class RuleContext(FabricContext):
    """One network of a design."""

    def __init__(self, design: Design, network: Network) -> None:
        super().__init__(network.fabric, network.name)
        self.design = design
        self.network = network
        self.spec = network.sizing.spec
        self.fired: dict[str, bool] = {}
        """For each rule, whether it found anything in any network. It is filled in last, for the rule on waivers."""

    @property
    def rail_sets(self) -> Ints:
        return self.fabric.endpoints.rail // self.network.sizing.rails_per_leaf

    @property
    def full_bisection_gbps(self) -> int:
        """The bisection bandwidth of a non-blocking fabric: the slower half of each plane's endpoints, at line rate."""
        return full_bisection_gbps(self.network)

    @property
    def routing(self) -> RoutingPlan:
        """The routing plan, for a rule whose scope is `routed`."""
        assert self.network.routing
        return self.network.routing

    @property
    def lossless(self) -> LosslessPlan:
        """The lossless plan, for a rule whose scope is `with_pfc`."""
        assert self.network.lossless
        return self.network.lossless

    @cached_property
    def next_hop_widths(self) -> Ints:
        return analysis.next_hop_widths(self.fabric)

    @cached_property
    def routes(self) -> analysis.Routes:
        return analysis.Routes.of(self.network)

    @property
    def _routers(self) -> Routers | None:
        return self.network.routing.routers if self.network.routing else None

    @cached_property
    def paths(self) -> analysis.PathCounts:
        return analysis.path_counts(self.fabric, self._routers)

    @cached_property
    def scale(self) -> analysis.Scale:
        return analysis.route_scale(self.network, self.routes)

    @cached_property
    def failures(self) -> tuple[analysis.WorstFailure, ...]:
        return analysis.worst_failures(self.fabric, self.design.floor, self.bisection.lower_gbps, self._routers)

    @cached_property
    def delivered(self) -> Simulation | None:
        """A random permutation over the GPU network, or None where no job spans two scale-up domains."""
        experiment = Experiment(self.design, Scenario(), FlowSimulator.of(self.design, self.routes))
        if not experiment.uses_network:
            return None
        return experiment.run(_REVIEW_FLOWS)

    @cached_property
    def credit_limit(self) -> CreditLimit | None:
        return credit_limit(self.network)

    @cached_property
    def failures_within_credits(self) -> tuple[analysis.WorstFailure, ...]:
        """The worst failures at the rates that credits allow. There are none where all links run at line rate."""
        limit = self.credit_limit
        if limit is None:
            return ()
        return analysis.worst_failures(limit.fabric, self.design.floor, limit.bisection.lower_gbps, self._routers)

    @cached_property
    def buffers(self) -> analysis.Buffers:
        return analysis.buffers(self.network)

    @cached_property
    def incasts(self) -> Incasts:
        return Incasts(self.network, self.buffers, incast_traffic(self.design, self.network))

    @cached_property
    def platform_support(self) -> list[PlatformSupport]:
        """What the config renderers refuse or leave to the user, for each kind of switch."""
        return list(platform_support(self.design, self.network))

    def devices_by_model(self) -> Iterator[tuple[Device, Bools]]:
        """Yield one device of each model and OS, with a mask of all the devices that have both."""
        first_devices, model_number = distinct_rows(self.fabric.model_number)
        for number, first in enumerate(first_devices):
            yield self.fabric.devices[first], model_number == number

    def racks(self, indexes: list[int]) -> Subject:
        """Make a subject of these racks of the floor plan, and of the devices in them."""
        floor = self.design.floor
        wanted = set(indexes)
        devices = [name for name, (rack, _) in floor.places.items() if rack in wanted]
        return Subject(names_text([floor.racks[index].name for index in indexes]), devices=devices)

    def file(self, name: str) -> str:
        """Return what the bundle calls this network's file, given its name for the GPU network."""
        if self.network_name == NetworkName.GPU:
            return name
        return f"{self.network_name}-{name}"

    def key(self, *gpu_key: str | int) -> Key:
        """Return this network's counterpart of a key of the GPU network, or its whole section where it has none."""
        if self.network_name == NetworkName.GPU or (gpu_key and gpu_key[0] in _SHARED_SECTIONS):
            return gpu_key
        section = getattr(self.design.intent, self.network_name)
        if gpu_key and gpu_key[-1] in type(section).model_fields:
            return (self.network_name, gpu_key[-1])
        return (self.network_name,)

    def setting(self, *gpu_key: str) -> str:
        """Spell this network's counterpart of a key as a fix names it. It is empty where there is no such key."""
        key = self.key(*gpu_key)
        return key_text(key) if key[-1] == gpu_key[-1] else ""
