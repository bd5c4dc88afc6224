"""One run of packets on a design, and what each pair of GPUs got from it."""

from __future__ import annotations

import math
from collections.abc import Callable
from functools import cached_property

import numpy as np

from fabricdesign.model import Design, Floats, Ints
from fabricdesign.model.columns import greatest
from fabricdesign.records import dataclass
from fabricdesign.simulate.packets.budget import RunLength
from fabricdesign.simulate.packets.cut import DesignCut, cut_design
from fabricdesign.simulate.packets.messages import Messages
from fabricdesign.simulate.packets.options import NicBehavior, PacketOptions, nic_behavior
from fabricdesign.simulation.delivery import FlowSimulator, LoadBalancer
from fabricdesign.simulation.packets.engine import PacketRun, run_packets


@dataclass(frozen=True, eq=False, kw_only=True)
class PacketPlan:
    """Messages on a design, routed and ready to run."""

    design: Design
    simulator: FlowSimulator
    messages: Messages
    balancer: LoadBalancer
    nics: NicBehavior
    cut: DesignCut

    @classmethod
    def of(
        cls,
        design: Design,
        simulator: FlowSimulator,
        messages: Messages,
        balancer: LoadBalancer,
        options: PacketOptions,
        hashing: np.random.Generator,
    ) -> PacketPlan:
        flows_per_pair = balancer.queue_pairs * simulator.gpus.planes
        nics = nic_behavior(design, options, balancer.mode, messages.pair_window_bytes / flows_per_pair)
        cut = cut_design(design, simulator, messages.pairs, messages.size_bytes, balancer, nics, hashing)
        return cls(design=design, simulator=simulator, messages=messages, balancer=balancer, nics=nics, cut=cut)

    @property
    def is_endless(self) -> bool:
        return bool(np.isinf(self.messages.size_bytes).any())

    def run(
        self,
        length: RunLength,
        seed: int,
        on_progress: Callable[[float], None] = lambda share: None,
        pair_class: Ints | None = None,
    ) -> PacketTrial:
        """Run it. `pair_class` gives each pair its column of the timeline."""
        run = run_packets(
            self.cut.setup,
            length.duration_ns,
            seed=seed,
            interval_ns=length.interval_ns,
            flow_class=None if pair_class is None else pair_class[self.cut.pair],
            on_progress=on_progress,
        )
        return PacketTrial(self, run)


@dataclass(frozen=True, eq=False)
class PacketTrial:
    """A plan that has run. Its arrays have an entry for each pair, and rates count headers as the flow model's do."""

    plan: PacketPlan
    run: PacketRun

    @cached_property
    def completion_ns(self) -> Floats:
        """When each pair's last queue pair finished. This is infinite where one did not, or there is no path."""
        latest_ns = greatest(self.plan.cut.pair, self.run.flows.completion_ns, len(self.plan.messages.pairs))
        return np.where(latest_ns > 0, latest_ns, math.inf)

    @cached_property
    def gbps(self) -> Floats:
        """Each pair's mean rate until it finished, or the run did."""
        delivered_bytes = np.bincount(self.plan.cut.pair, self.run.flows.delivered_bytes, len(self.plan.messages.pairs))
        return self._wire_bits(delivered_bytes.astype(float)) / np.minimum(self.completion_ns, self.run.duration_ns)

    @cached_property
    def ideal_gbps(self) -> Floats:
        """Each pair's rate on a perfect network."""
        return self.plan.simulator.ideal_gbps(self.plan.messages.pairs)

    def class_gbps(self, after_ns: float = 0) -> Floats:
        """Give the rate of each class of pairs together, over the intervals that end after this time."""
        timeline = self.run.timeline
        is_later = timeline.end_ns > after_ns
        time_ns = np.diff(timeline.end_ns, prepend=0)[is_later].sum()
        return np.asarray(self._wire_bits(timeline.delivered_bytes[is_later].sum(axis=0)) / time_ns)

    def _wire_bits(self, payload_bytes: Floats) -> Floats:
        setup = self.run.setup
        return payload_bytes * 8 * setup.packet_bytes / setup.payload_bytes
