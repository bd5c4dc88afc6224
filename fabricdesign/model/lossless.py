"""The QoS, PFC and ECN settings of every switch."""

from __future__ import annotations

from collections.abc import Mapping

from fabricdesign.catalog.buffers import BufferProfile
from fabricdesign.model.columns import ColumnTable, Ints
from fabricdesign.records import dataclass


@dataclass(frozen=True, kw_only=True)
class Marking:
    """The ECN thresholds of the RoCE queue on ports of one speed."""

    gbps: int
    """The ports' speed."""
    min_bytes: int
    """The queue depth at which marking starts."""
    max_bytes: int
    """The queue depth above which every packet is marked."""
    probability_percent: int
    """The share of packets that are marked just below that depth."""
    fill_percent: tuple[int, int] | None = None
    """The two depths where the OS counts in percent of what a queue may hold. The bytes are then an estimate."""


@dataclass(frozen=True, kw_only=True)
class QosPolicy:
    """One switch's QoS settings. A traffic class uses the queue and the PFC priority of the same number."""

    dscp: int
    priority: int
    cnp_dscp: int
    class_by_dscp: tuple[int, ...]
    strict_classes: tuple[int, ...]
    weights: tuple[tuple[int, int], ...]
    """Each other class that carries traffic, with its percentage of what the strict ones leave."""
    markings: tuple[Marking, ...]
    """The ECN thresholds for each speed of the switch's ports. They act only with `marks_ecn`."""
    marks_ecn: bool = True
    """Whether the RoCE queue marks, and the NICs run DCQCN. If not, PFC alone slows a sender."""
    watchdog_poll_ms: int
    watchdog_detect_ms: int
    watchdog_restore_ms: int


@dataclass(frozen=True, eq=False)
class Headroom(ColumnTable):
    """A row for each link, with a column for its `a` end and one for its `b` end. A server's end has 0."""

    xoff_bytes: Ints
    """What can still arrive once a pause is sent."""
    xon_bytes: Ints
    size_bytes: Ints
    """All that the port reserves."""


@dataclass(frozen=True, eq=False)
class LosslessPlan:
    """All that keeps a network's RoCE traffic from being dropped."""

    policies: Mapping[str, QosPolicy]
    """Each switch's policy, by its name."""
    headroom: Headroom
    profiles: Mapping[tuple[str, str], BufferProfile]
    """The buffer profile of each model and OS."""
