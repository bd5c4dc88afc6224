"""Runs a setup through the kernel, and keeps what happened to each link and flow, in all and over time."""

from __future__ import annotations

import importlib.util
import math
from collections.abc import Callable

import numpy as np

from fabricdesign.errors import InputError
from fabricdesign.model import Floats, Ints
from fabricdesign.model.columns import ColumnTable
from fabricdesign.records import dataclass
from fabricdesign.simulation.packets.setup import NIC, PacketSetup
from fabricdesign.simulation.packets.state import NONE, Records, State, flow_order, initial_state

INTERVALS = 200
_MOST_TICKS = 2**30
"""The kernel counts time in 32 bits."""


@dataclass(frozen=True, eq=False, kw_only=True)
class LinkCounts(ColumnTable):
    """A row for each link of the setup. On InfiniBand, a link counts as paused while it has no credits."""

    packets: Ints
    peak_queue_bytes: Ints
    peak_headroom_bytes: Ints
    marks: Ints
    drops: Ints
    """The packets that its receiver had no room for."""
    pauses: Ints
    paused_ns: Floats
    first_pause_ns: Floats
    """This is infinite where it was never paused."""


@dataclass(frozen=True, eq=False, kw_only=True)
class FlowCounts(ColumnTable):
    """A row for each flow of the setup."""

    delivered_bytes: Ints
    """The payload that was acknowledged, in whole packets."""
    packets: Ints
    resent_packets: Ints
    timeouts: Ints
    completion_ns: Floats
    """When its last packet was acknowledged. This is infinite where it did not finish."""


@dataclass(frozen=True, eq=False, kw_only=True)
class Timeline(ColumnTable):
    """A row for each interval of the run."""

    end_ns: Floats
    peak_queue_bytes: Ints
    """The longest that any egress queue was."""
    last_queue_bytes: Ints
    """The longest queue at the interval's end."""
    paused_links: Floats
    """How many links were paused, on average."""
    delivered_bytes: Floats
    """The payload that was acknowledged, with a column for each class of flows."""


@dataclass(frozen=True, eq=False, kw_only=True)
class PacketRun:
    """What happened in one run."""

    setup: PacketSetup
    duration_ns: float
    """This is less than was asked where every flow finished sooner."""
    links: LinkCounts
    flows: FlowCounts
    timeline: Timeline

    @property
    def packet_hops(self) -> int:
        return int(self.links.packets.sum())

    @property
    def first_pause_ns(self) -> float | None:
        first_ns = float(self.links.first_pause_ns.min())
        return first_ns if first_ns < math.inf else None


def require_numba() -> None:
    """Refuse at once, before any design is made, if the optional extra is missing."""
    if importlib.util.find_spec("numba") is None:
        fix = "install it with: pip install 'fabricdesign[packets]' (in a checkout: pip install -e '.[packets]')"
        raise InputError.at((), "simulating packets needs numba, which is not installed", fix)


def run_packets(
    setup: PacketSetup,
    duration_ns: float,
    *,
    seed: int = 0,
    interval_ns: float | None = None,
    flow_class: Ints | None = None,
    on_progress: Callable[[float], None] = lambda share: None,
) -> PacketRun:
    """Run for this long, or until every flow has finished. The intervals change what is kept, not what happens.

    `flow_class` numbers each flow's column of the timeline from 0. `on_progress` is given the share that is done.
    """
    require_numba()
    from fabricdesign.simulation.packets.kernel import advance

    ticks = min(_MOST_TICKS, max(1, round(duration_ns / setup.tick_ns)))
    interval_ticks = max(2, (interval_ns or duration_ns / INTERVALS) / setup.tick_ns)
    random = np.random.default_rng(seed)
    state = initial_state(setup, ticks)
    recorder = _Recorder(setup, state, np.zeros(len(setup.flows), np.int64) if flow_class is None else flow_class)
    all_packets = state.flows["size"].sum()
    until = 0.0
    while recorder.now < ticks and state.run["unfinished"][0]:
        # A run that takes far longer than was foreseen gets longer intervals.
        until += max(interval_ticks, until / INTERVALS)
        advance(state, random, min(ticks, round(until)))
        recorder.end_interval()
        on_progress(max(recorder.now / ticks, state.flows["acknowledged"].sum() / all_packets))
    return recorder.run()


class _Recorder:
    """Reads the kernel's counters between its calls."""

    def __init__(self, setup: PacketSetup, state: State, flow_class: Ints) -> None:
        self._setup = setup
        self._state = state
        order = flow_order(setup)
        self._flow_class = flow_class[order]
        self._row_of_flow = np.argsort(order)
        self._is_from_switch = setup.links.sender != NIC
        self._peak_queued = np.zeros(len(state.links), np.int64)
        self._ends: list[int] = []
        self._peaks: list[int] = []
        self._lasts: list[int] = []
        self._paused_so_far: list[int] = []
        self._acknowledged_so_far: list[Records] = []

    @property
    def now(self) -> int:
        return int(self._state.run["now"][0])

    def end_interval(self) -> None:
        egress = self._state.egress
        peak_queued = egress["peak_waiting"] * self._is_from_switch
        self._peak_queued = np.maximum(self._peak_queued, peak_queued)
        self._ends.append(self.now)
        self._peaks.append(int(peak_queued.max()))
        self._lasts.append(int(egress["waiting"][self._is_from_switch].max()))
        self._paused_so_far.append(int(self._paused_ticks().sum()))
        self._acknowledged_so_far.append(np.bincount(self._flow_class, self._state.flows["acknowledged"]))
        egress["peak_waiting"] = egress["waiting"]

    def run(self) -> PacketRun:
        return PacketRun(
            setup=self._setup,
            duration_ns=self.now * self._setup.tick_ns,
            links=self._link_counts(),
            flows=self._flow_counts(),
            timeline=self._timeline(),
        )

    def _paused_ticks(self) -> Ints:
        links = self._state.links
        ongoing = np.where(self._state.egress["permits"] > 0, 0, self.now - links["paused_since"])
        return np.asarray(links["paused_ticks"].astype(np.int64) + ongoing)

    def _time_ns(self, ticks: Records) -> Floats:
        return np.where(ticks == NONE, math.inf, ticks * self._setup.tick_ns)

    def _link_counts(self) -> LinkCounts:
        links = self._state.links
        return LinkCounts(
            packets=self._state.egress["sent"].astype(np.int64),
            peak_queue_bytes=self._peak_queued * self._setup.packet_bytes,
            peak_headroom_bytes=links["peak_headroom_bytes"].astype(np.int64),
            marks=self._state.egress["marks"].astype(np.int64),
            drops=links["drops"].astype(np.int64),
            pauses=links["pauses"].astype(np.int64),
            paused_ns=self._paused_ticks().astype(float) * self._setup.tick_ns,
            first_pause_ns=self._time_ns(links["first_paused_at"]),
        )

    def _flow_counts(self) -> FlowCounts:
        flows = self._state.flows[self._row_of_flow]
        rates = self._state.rates
        return FlowCounts(
            delivered_bytes=flows["acknowledged"].astype(np.int64) * self._setup.payload_bytes,
            packets=flows["sent"].astype(np.int64),
            resent_packets=np.maximum(0, flows["sent"].astype(np.int64) - flows["next_number"]),
            timeouts=rates["timeouts"][self._row_of_flow].astype(np.int64),
            completion_ns=self._time_ns(rates["finished_at"][self._row_of_flow]),
        )

    def _timeline(self) -> Timeline:
        setup = self._setup
        return Timeline(
            end_ns=np.array(self._ends) * setup.tick_ns,
            peak_queue_bytes=np.array(self._peaks) * setup.packet_bytes,
            last_queue_bytes=np.array(self._lasts) * setup.packet_bytes,
            paused_links=np.diff(self._paused_so_far, prepend=0) / np.diff(self._ends, prepend=0),
            delivered_bytes=np.diff(self._acknowledged_so_far, axis=0, prepend=0) * setup.payload_bytes,
        )
