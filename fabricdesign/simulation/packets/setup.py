"""What the packet simulator is given: links, buffers, flows and NICs as plain tables, with no design behind them."""

from __future__ import annotations

import numpy as np

from fabricdesign.catalog.nic_models import NicModel
from fabricdesign.model import Floats, Ints
from fabricdesign.model.columns import ColumnTable
from fabricdesign.records import dataclass

NIC = -1
"""In place of a switch's row, at the server's end of a link."""
NO_LINK = -1


@dataclass(frozen=True, eq=False, kw_only=True)
class PacketLinks(ColumnTable):
    """A row for each direction of a link: the sender's egress queue, the wire, and the receiver's ingress buffer."""

    sender: Ints
    """The row of the switch that sends, or `NIC`."""
    receiver: Ints
    gbps: Ints
    """Each speed must divide the fastest."""
    delay_ns: Floats
    """From a packet's last bit leaving to its joining the next queue."""
    pause_delay_ns: Floats
    """From the receiver's sending a pause or a credit to the sender's acting on it."""
    ecn_min_bytes: Floats
    """This is infinite where the sender does not mark."""
    ecn_max_bytes: Floats
    ecn_probability: Floats
    headroom_bytes: Ints
    """What the receiver can still take once it has paused the sender."""
    credit_bytes: Ints
    """On InfiniBand, what the sender may have unanswered by credits. It is 0 where the link has PFC."""

    def __len__(self) -> int:
        return len(self.sender)


@dataclass(frozen=True, eq=False, kw_only=True)
class PacketSwitches(ColumnTable):
    """A row for each switch's buffer."""

    pool_bytes: Ints
    alpha: Floats
    """An ingress port pauses its peer once it holds this many times what the pool has free."""
    headroom_bytes: Ints
    """What all its ports together may hold in headroom."""


@dataclass(frozen=True, eq=False, kw_only=True)
class PacketFlows(ColumnTable):
    """A row for each queue pair. All start at time 0, at line rate."""

    path: Ints
    """Its links from NIC to NIC, with a column for each hop, padded at the end with `NO_LINK`."""
    size_bytes: Floats
    """The payload to send, which is infinite for a flow that never ends."""
    window_bytes: Floats
    """The most payload that may be sent and not yet acknowledged, which is infinite for no limit."""
    offered_gbps: Floats | None = None
    """The most that each sends on the wire, or None where each takes all that it can get."""

    def __len__(self) -> int:
        return len(self.path)

    @property
    def hops(self) -> Ints:
        return np.asarray((self.path != NO_LINK).sum(axis=1))

    @property
    def first_link(self) -> Ints:
        return self.path[:, 0]

    @property
    def last_link(self) -> Ints:
        return self.path[np.arange(len(self)), self.hops - 1]


@dataclass(frozen=True, eq=False, kw_only=True)
class AdaptiveRouting(ColumnTable):
    """Switches choose among their next hops as packets come. A flow's path then fixes only its first and last link."""

    destination: Ints
    """For each flow, its row of `group`."""
    group: Ints
    """The group of next hops to use, with a row for each destination and a column for each switch."""
    group_start: Ints
    """Where each group starts in `group_links`, and at the end where the last one stops."""
    group_links: Ints
    flowlet_gap_ns: float | None
    """A flow keeps its next hop until it is silent for this long. With None, each packet is sprayed."""


@dataclass(frozen=True, eq=False, kw_only=True)
class PacketSetup:
    """All that one run depends on, but for its length and seed."""

    links: PacketLinks
    switches: PacketSwitches
    flows: PacketFlows
    packet_bytes: int
    """Every packet is full, and takes this much on the wire and in a buffer."""
    payload_bytes: int
    nic_model: NicModel | None
    """None is PFC alone."""
    adaptive: AdaptiveRouting | None = None
    reorders: bool = False
    """Whether a NIC takes packets in any order. If not, it discards those that are early, and the sender goes back."""
    reserve_bytes: int = 4096
    """Each ingress port holds this much outside the pool."""
    resume_offset_bytes: int = 3072
    """A port resumes its peer once its headroom is empty, and it is this far below its threshold."""
    timeout_ns: float = 1e6
    """A flow that has lost its last packets sends them again after this long. Real NICs mostly wait far longer."""

    @property
    def tick_ns(self) -> float:
        """The simulator's step: what a packet takes on the fastest link."""
        return self.packet_bytes * 8 / int(self.links.gbps.max())

    def along_paths(self, link_amounts: Floats) -> Floats:
        """Add up, for each flow, an amount that each link has."""
        path = self.flows.path
        return np.asarray(np.where(path == NO_LINK, 0, link_amounts[path]).sum(axis=1))

    @property
    def round_trip_ns(self) -> Floats:
        """For each flow, the time from sending a packet to its acknowledgment, on an idle fabric."""
        return self.along_paths(2 * self.links.delay_ns + self.packet_bytes * 8 / self.links.gbps)
