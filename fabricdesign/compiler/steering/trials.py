"""Builds a spec under some margins, only as far as is asked, and finds the failure that leaves it least bisection."""

from __future__ import annotations

from collections.abc import Collection, Iterator
from dataclasses import replace
from functools import cache

import numpy as np

from fabricdesign.analysis import bisection
from fabricdesign.analysis.failures import most_capacity_gbps, parts_by_tier
from fabricdesign.analysis.line_rates import full_bisection_gbps
from fabricdesign.analysis.worst_failures import worst_failure_of
from fabricdesign.compiler.margins import with_steering
from fabricdesign.compiler.networks import devices_built, size_afresh, wire_data_networks
from fabricdesign.compiler.stages import compile_spec, follows_formulas, rack_gpu_fabric
from fabricdesign.compiler.topology import WiredNetwork
from fabricdesign.errors import IntentError, key_text
from fabricdesign.intent import Spec
from fabricdesign.intent.gpu_fabric import whole_servers
from fabricdesign.intent.schema.requirements import FAILURE_KINDS, Bandwidth
from fabricdesign.intent.steering import Margins, Steering
from fabricdesign.model import Design, Floor, Sizing
from fabricdesign.records import dataclass


@dataclass(frozen=True, kw_only=True)
class Goal:
    """What must be left after which failures, at which sizes of the cluster."""

    required: Bandwidth
    categories: tuple[str, ...]
    sizes: tuple[int, ...]
    """The cluster's servers at full size and in each stated phase. Today's size is not among them as such: a layout
    that depended on it would change as the cluster grows."""

    @classmethod
    def of(cls, spec: Spec) -> Goal:
        requirements = spec.intent.requirements
        assert requirements.min_after_failure
        phases = {whole_servers(phase.gpus, spec.fabric.host.server) for phase in spec.intent.site.phases}
        return cls(
            required=requirements.min_after_failure,
            categories=requirements.failures or FAILURE_KINDS,
            sizes=(*sorted(size for size in phases if size < spec.fabric.servers), spec.fabric.servers),
        )

    @property
    def counts_racks(self) -> bool:
        return "rack" in self.categories

    @property
    def wiring_categories(self) -> tuple[str, ...]:
        """The failures that can be judged without a floor. A rack's loss is at least that of a switch in it."""
        return tuple(dict.fromkeys("switch" if category == "rack" else category for category in self.categories))


@dataclass(frozen=True, kw_only=True)
class Weakness:
    """The failure that leaves a fabric least bisection."""

    kind: str
    """The kind of part, such as `spine` or `rack`."""
    left_gbps: float
    intact_gbps: float
    full_gbps: float
    devices: tuple[str, ...] = ()
    """The devices that go down with the worst part."""

    def shortfall_gbps(self, goal: Goal) -> float:
        return goal.required.gbps(self.full_gbps) - self.left_gbps

    def allowed_loss_gbps(self, goal: Goal) -> float:
        """Work out how much a failure may take."""
        return self.intact_gbps - goal.required.gbps(self.full_gbps)


class Trials:
    """One spec under any margins. Each is built once, and gives None if the stages refuse it."""

    def __init__(self, spec: Spec, baseline: Design | None) -> None:
        self.spec = spec
        self.baseline = baseline
        self.sizing = cache(self._size)
        self.racked = cache(self._rack)
        self.cost = cache(self._price)
        self._wired = cache(self._wire)
        self._weaknesses = cache(self._find_weaknesses)
        self.refusal = ""
        """The first reason for which the stages refused a fabric that could be sized."""
        self.start = Margins()
        """The margins before steering. A change keeps those of its baseline, so that it grows as that was laid out."""
        if baseline and baseline.spec.steering and self.sizing(baseline.spec.steering.margins):
            self.start = baseline.spec.steering.margins

    def wiring_weakness(self, margins: Margins, goal: Goal) -> Weakness | None:
        """Find the worst failure that does not depend on racks, at the size where it falls shortest of the goal."""
        weaknesses = self._weaknesses(margins, goal.wiring_categories, goal.sizes)
        return max(weaknesses, key=lambda weakness: weakness.shortfall_gbps(goal), default=None)

    def weakness(self, margins: Margins, goal: Goal) -> Weakness | None:
        """Find the worst of all the goal's failures, at the size where it falls shortest."""
        if self.racked(margins) is None:
            return None
        weaknesses = self._weaknesses(margins, goal.categories, goal.sizes)
        return max(weaknesses, key=lambda weakness: weakness.shortfall_gbps(goal))

    def allowed_loss_gbps(self, margins: Margins, goal: Goal) -> float:
        """Work out how much a failure may take at every size."""
        weaknesses = self._weaknesses(margins, goal.wiring_categories, goal.sizes)
        return min(weakness.allowed_loss_gbps(goal) for weakness in weaknesses)

    def _spec_with(self, margins: Margins) -> Spec:
        return with_steering(self.spec, Steering(margins=margins))

    def _size(self, margins: Margins) -> Sizing | None:
        if not follows_formulas(self.spec, self.baseline):
            network = self._wired(margins)
            return network.sizing if network else None
        spec = self._spec_with(margins)
        try:
            return size_afresh(spec, spec.fabric)
        except IntentError:
            return None

    def _wire(self, margins: Margins) -> WiredNetwork | None:
        try:
            return wire_data_networks(replace(self._spec_with(margins), frontend=None), {}, self.baseline)[0]
        except IntentError as error:
            self._keep_refusal(error)
            return None

    def _rack(self, margins: Margins) -> Floor | None:
        try:
            return rack_gpu_fabric(self._spec_with(margins), self.baseline)
        except IntentError as error:
            self._keep_refusal(error)
            return None

    def _price(self, margins: Margins) -> float | None:
        try:
            return compile_spec(self._spec_with(margins), self.baseline).bom.cost
        except IntentError as error:
            self._keep_refusal(error)
            return None

    def _keep_refusal(self, error: IntentError) -> None:
        problem = error.problems[0]
        self.refusal = self.refusal or f"{key_text(problem.key)} stands in the way: {problem.message}"

    def _find_weaknesses(self, margins: Margins, categories: tuple[str, ...], sizes: tuple[int, ...]) -> list[Weakness]:
        network = self._wired(margins)
        if network is None:
            return []
        floor = self.racked(margins) if "rack" in categories else None
        return [_weakness(phase, floor, categories) for phase in _phases(network, sizes)]


def _phases(network: WiredNetwork, sizes: tuple[int, ...]) -> Iterator[WiredNetwork]:
    """Cut a network down to each size but the last, which is its own."""
    for servers in sizes[:-1]:
        later_servers = {server.name for server in network.fabric.servers[servers:]}
        kept, sizing = devices_built(network.fabric, network.sizing, later_servers)
        yield WiredNetwork(sizing, network.fabric.only(kept))
    yield network


def _weakness(network: WiredNetwork, floor: Floor | None, categories: Collection[str]) -> Weakness:
    """Find what the review would, but skip each kind of part that carries too little to be the worst."""
    fabric = network.fabric
    intact_gbps = bisection(fabric).lower_gbps
    kinds = [parts for parts in parts_by_tier(fabric, floor) if parts.count and parts.category in categories]
    carried_gbps = np.array([most_capacity_gbps(fabric, parts).max() for parts in kinds])
    worst = None
    for index in np.argsort(-carried_gbps, kind="stable"):
        if worst and intact_gbps - carried_gbps[index] >= worst.bisection_lower_gbps:
            break
        failure = worst_failure_of(fabric, kinds[index], intact_gbps)
        if worst is None or failure.bisection_lower_gbps < worst.bisection_lower_gbps:
            worst = failure
    assert worst
    return Weakness(
        kind=worst.kind,
        left_gbps=worst.bisection_lower_gbps,
        intact_gbps=intact_gbps,
        full_gbps=full_bisection_gbps(network),
        devices=worst.example_devices,
    )
