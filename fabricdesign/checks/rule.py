"""What a rule is, and what it is given."""

from __future__ import annotations

import inspect
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Generic, NamedTuple, TypeVar

import numpy as np

from fabricdesign import analysis
from fabricdesign.configs.support import Verdict, verdicts
from fabricdesign.enums import NetworkName
from fabricdesign.errors import Key, key_text
from fabricdesign.model import Bools, Design, Fabric, Finding, Ints, LosslessPlan, Network, RoutingPlan, Severity
from fabricdesign.simulation import Experiment, FlowSimulator, Scenario, Simulation
from fabricdesign.units import counted, some

_SHARED_SECTIONS = ("cabling", "configs", "lossless", "site")
_REVIEW_FLOWS = 50_000


class FabricContext(ABC):
    """What a fabric shows by itself, whether we designed it or found it."""

    def __init__(self, fabric: Fabric, network_name: str) -> None:
        self.fabric, self.network_name = fabric, network_name

    @property
    @abstractmethod
    def rail_sets(self) -> Ints:
        """For each endpoint: equal for rails that share their leaves."""

    @abstractmethod
    def key(self, *gpu_key: str | int) -> Key:
        """The intent key that a finding points to."""

    def fix(self, in_intent: str, in_cabling: str) -> str:
        """The one that the reader can act on."""
        return in_intent

    def moves(self, rows: Ints) -> Iterator[tuple[str, str]]:
        """Subjects and fixes for server links that are on the wrong leaf."""
        yield self.links(rows), "move it to its own leaf"

    def capacity_text(self, least_gbps: int, most_gbps: int) -> str:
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

    def devices(self, which: Ints | Bools) -> str:
        """A subject: the first few by name, and how many more."""
        indexes = np.flatnonzero(which) if which.dtype == bool else np.unique(which)
        return names_text([self.fabric.names[index] for index in indexes])

    def link_ends(self, which: Bools) -> str:
        """The links with such an end."""
        return self.links(np.unique(np.flatnonzero(which) % len(self.fabric.links)))

    def links(self, which: Ints | Bools) -> str:
        rows = np.flatnonzero(which) if which.dtype == bool else which
        more = f" and {counted(len(rows) - 1, 'more link')}" if len(rows) > 1 else ""
        return f"{self.fabric.link(int(rows[0]))}{more}"


class RuleContext(FabricContext):
    """One network, with analyses that several rules share."""

    def __init__(self, design: Design, network: Network) -> None:
        super().__init__(network.fabric, network.name)
        self.design, self.network, self.spec = design, network, network.sizing.spec
        self.fired: dict[str, bool] = {}
        """By rule, over all networks. Filled in once the others have run, for the rule on waivers."""

    @property
    def rail_sets(self) -> Ints:
        return self.fabric.endpoints.rail // self.network.sizing.rails_per_leaf

    @property
    def full_bisection_gbps(self) -> int:
        return int((np.bincount(self.fabric.endpoints.plane) // 2).sum()) * self.spec.host.mode.gbps

    @property
    def routing(self) -> RoutingPlan:
        assert self.network.routing
        return self.network.routing

    @property
    def lossless(self) -> LosslessPlan:
        assert self.network.lossless
        return self.network.lossless

    @cached_property
    def next_hop_widths(self) -> Ints:
        return analysis.next_hop_widths(self.fabric)

    @cached_property
    def routes(self) -> analysis.Routes:
        return analysis.Routes.of(self.network)

    @cached_property
    def scale(self) -> analysis.Scale:
        return analysis.route_scale(self.network, self.routes)

    @cached_property
    def failures(self) -> tuple[analysis.WorstFailure, ...]:
        return analysis.worst_failures(self.fabric, self.design.floor, self.bisection.lower_gbps)

    @cached_property
    def delivered(self) -> Simulation | None:
        """For the GPU network. None where no job spans two scale-up domains."""
        experiment = Experiment(self.design, Scenario(), FlowSimulator.of(self.design, self.routes))
        return experiment.run(_REVIEW_FLOWS) if experiment.uses_network else None

    @cached_property
    def buffers(self) -> analysis.Buffers:
        return analysis.buffers(self.network, self.design.intent.lossless.incast)

    @cached_property
    def config_verdicts(self) -> list[Verdict]:
        return list(verdicts(self.design, self.network))

    def file(self, name: str) -> str:
        """What the bundle calls this network's file."""
        return name if self.spec.network == NetworkName.GPU else f"{self.spec.network}-{name}"

    def key(self, *gpu_key: str | int) -> Key:
        """This network's counterpart of a GPU fabric's key; where it has none, its whole section."""
        if self.spec.network == NetworkName.GPU or (gpu_key and gpu_key[0] in _SHARED_SECTIONS):
            return gpu_key
        own_keys = type(getattr(self.design.intent, self.spec.network)).model_fields
        return (self.spec.network, *(name for name in gpu_key[-1:] if name in own_keys))

    def setting(self, *gpu_key: str) -> str:
        """The key as a fix names it; empty where this network has no such key."""
        key = self.key(*gpu_key)
        return key_text(key) if key[-1] == gpu_key[-1] else ""


def names_text(names: Sequence[str]) -> str:
    return some(names, 3 if len(names) <= 3 else 2)


class Violation(NamedTuple):
    """One cause, with everything that it touches as its subject."""

    subject: str
    message: str
    fix: str
    key: Key = ()
    severity: Severity | None = None
    """Where this case is milder than the rule's usual one."""


E = TypeVar("E", bound=FabricContext)
Check = Callable[[E], Iterable[Violation]]
Scope = Callable[[Network], object]


def every_network(_: Network) -> bool:
    return True


def once(network: Network) -> bool:
    """For what concerns the whole design."""
    return network.name == NetworkName.GPU


def routed(network: Network) -> bool:
    return network.routing is not None


def with_pfc(network: Network) -> bool:
    return network.lossless is not None


@dataclass(frozen=True)
class Rule(Generic[E]):
    name: str
    severity: Severity
    check: Check[E]
    applies: Callable[[E], object]
    needs_intent: bool = True

    @property
    def explanation(self) -> str:
        return " ".join((inspect.getdoc(self.check) or "").split())

    def findings(self, context: E) -> Iterator[Finding]:
        for fault in self.check(context) if self.applies(context) else ():
            key = context.key(*fault.key)
            yield Finding(self.name, fault.severity or self.severity, fault.subject, fault.message, fault.fix, key)


def rule(
    name: str, severity: Severity, applies: Scope = every_network
) -> Callable[[Check[RuleContext]], Rule[RuleContext]]:
    return lambda check: Rule(name, severity, check, lambda context: applies(context.network))


def fabric_rule(
    name: str, severity: Severity, applies: Callable[[FabricContext], object] = bool
) -> Callable[[Check[E]], Rule[E]]:
    """A rule that reads only links, and so also runs on cabling that has no intent."""
    return lambda check: Rule(name, severity, check, applies, needs_intent=False)


def not_management(context: FabricContext) -> bool:
    return context.network_name != NetworkName.MANAGEMENT
