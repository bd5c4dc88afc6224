"""How a design differs from its baseline, as a result and in words."""

from __future__ import annotations

from collections.abc import Iterator

from fabricdesign.enums import BomNetwork, NetworkName, SideNetwork
from fabricdesign.model import Design
from fabricdesign.model.change import LinkWork, NetworkChange, RewiringTrade
from fabricdesign.records import dataclass
from fabricdesign.report.result import FigureRow
from fabricdesign.report.size import devices_text
from fabricdesign.units import counted

NETWORK_NOUNS: dict[BomNetwork, str] = {
    NetworkName.GPU: "GPU fabric",
    NetworkName.FRONTEND: "front end",
    NetworkName.MANAGEMENT: "management",
    SideNetwork.FABRIC_MANAGER: "fabric manager",
}
_WORK_ORDER_TEXT = "`fabricdesign diff` from the baseline to this design gives the steps, in order"


@dataclass(frozen=True, kw_only=True)
class NetworkChangeResult:
    """What becomes of one network's links, and what the rewiring solver proved."""

    kept_links: int
    """The baseline's links that stay in their ports."""
    moved_links: int
    """The links between switches that the solver unplugs to make room. `link_work` has all that move."""
    status: str
    """`optimal` where `moved_links` meets its bound, and otherwise `feasible`."""
    bound: int
    """No rewiring to these switches moves fewer links."""
    unplugged_links: int
    """The baseline's links that don't stay: the moved ones, and any of retired servers or unusable ports."""
    added_links: int
    """The links that the baseline does not have, the new places of moved ones included."""
    added_devices: dict[str, int]
    """The number of new devices of each role. A GPU server counts in the GPU fabric alone."""
    link_work: LinkWork
    """The links to move, remove and add, for whatever reason."""
    replaced_switches: dict[str, int]
    """The number of switches of each role that become another model."""

    @classmethod
    def of(cls, change: NetworkChange) -> NetworkChangeResult:
        return cls(
            kept_links=change.kept_links,
            moved_links=change.proof.moved_links,
            status=change.proof.status,
            bound=change.proof.bound,
            unplugged_links=change.unplugged_links,
            added_links=change.added_links,
            added_devices=dict(change.added_devices),
            link_work=change.link_work,
            replaced_switches=dict(change.replaced_switches),
        )

    @property
    def proof_text(self) -> str:
        if not self.moved_links:
            return ""
        proof = "proven the fewest for these switches" if self.status == "optimal" else f"at least {self.bound:,} must"
        if self.moved_links == self.link_work.move:
            return proof
        return f"making room unplugs {self.moved_links:,}, {proof}"

    @property
    def replaced_switches_text(self) -> str:
        return ", ".join(devices_text(count, role) for role, count in self.replaced_switches.items())

    @property
    def added_devices_text(self) -> str:
        return ", ".join(devices_text(count, role) for role, count in self.added_devices.items())


@dataclass(frozen=True, kw_only=True)
class ChangeResult:
    """How a design differs from its baseline."""

    baseline_gpus: int
    """The GPUs that the baseline has in service."""
    networks: dict[NetworkName, NetworkChangeResult]
    """The networks that the baseline has too."""
    new_networks: tuple[NetworkName, ...]
    """The networks that the baseline does not have."""
    rewiring_trade: RewiringTrade | None
    """The change under each striping, where it is even and uneven saves 5% of the switches or half of the moves."""

    @classmethod
    def of(cls, design: Design) -> ChangeResult | None:
        change = design.change
        if change is None:
            return None
        return cls(
            baseline_gpus=change.baseline_gpus,
            networks={name: NetworkChangeResult.of(network) for name, network in change.networks.items()},
            new_networks=tuple(name for name in design.networks if name not in change.networks),
            rewiring_trade=change.rewiring_trade,
        )

    @property
    def needs_work(self) -> bool:
        return bool(self.new_networks) or any(
            network.unplugged_links or network.added_links or network.replaced_switches
            for network in self.networks.values()
        )


def rewiring_trade_text(trade: RewiringTrade) -> str:
    """Say what the change buys and moves under each striping, and what uneven gives up."""
    even = _outlay_text(trade.even_switches - trade.baseline_switches, trade.even_moves)
    uneven = _outlay_text(trade.uneven_switches - trade.baseline_switches, trade.uneven_moves)
    return (
        f"`topology.striping: uneven` {uneven}, where `even` {even}. "
        "Uneven may lower the bisection; `review` gives its bounds."
    )


def _outlay_text(switches: int, moves: int) -> str:
    return f"adds {devices_text(switches, 'switch')} and moves {counted(moves, 'link')}"


def change_rows(change: ChangeResult, gpus: int) -> Iterator[FigureRow]:
    """Sum up the change, with a row for each network."""
    if gpus == change.baseline_gpus:
        yield "Change", f"{counted(gpus, 'GPU')}, as in the baseline"
    else:
        yield "Change", f"from the baseline's {change.baseline_gpus:,} GPUs to {gpus:,}"
    for name, network in change.networks.items():
        yield "Rewiring", f"{NETWORK_NOUNS[name]}: {_network_change_text(network)}"
    for name in change.new_networks:
        yield "Rewiring", f"{NETWORK_NOUNS[name]}: all new"
    if change.rewiring_trade:
        yield "Striping", rewiring_trade_text(change.rewiring_trade)
    if change.needs_work:
        yield "Work order", _WORK_ORDER_TEXT


def _network_change_text(network: NetworkChangeResult) -> str:
    work = network.link_work
    moved = f"{work.move:,} moved"
    if network.proof_text:
        moved += f" ({network.proof_text})"
    counts = [f"{counted(network.kept_links, 'link')} kept", moved]
    if work.remove:
        counts.append(f"{work.remove:,} removed")
    counts.append(f"{work.add:,} new")
    text = ", ".join(counts)
    if network.added_devices:
        text += f"; adds {network.added_devices_text}"
    if network.replaced_switches:
        text += f"; replaces {network.replaced_switches_text}, whose links are plugged in again"
    return text
