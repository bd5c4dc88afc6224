"""How a design differs from its baseline, as a result and in words."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass

from fabricdesign.enums import NetworkName
from fabricdesign.model import Design
from fabricdesign.model.change import NetworkChange
from fabricdesign.report.result import FigureRow
from fabricdesign.report.size import devices_text
from fabricdesign.units import counted

NETWORK_NOUNS = {
    NetworkName.GPU: "GPU fabric",
    NetworkName.FRONTEND: "front end",
    NetworkName.MANAGEMENT: "management",
}
_WORK_ORDER_TEXT = "`fabricdesign diff` from the baseline to this design gives the steps, in order"


@dataclass(frozen=True, kw_only=True)
class NetworkChangeResult:
    """What becomes of one network's links, and what the rewiring solver proved."""

    kept_links: int
    """The baseline's links that stay in their ports."""
    moved_links: int
    """The links between switches that the solver unplugs to make room."""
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
        )

    @property
    def proof_text(self) -> str:
        if not self.moved_links:
            return ""
        if self.status == "optimal":
            return "proven the fewest for these switches"
        return f"at least {self.bound:,} must"

    @property
    def other_unplugged_links(self) -> int:
        return max(0, self.unplugged_links - self.moved_links)

    @property
    def new_links(self) -> int:
        """The links that are plugged in beside the moved ones."""
        return max(0, self.added_links - self.moved_links)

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

    @classmethod
    def of(cls, design: Design) -> ChangeResult | None:
        change = design.change
        if change is None:
            return None
        return cls(
            baseline_gpus=change.baseline_gpus,
            networks={name: NetworkChangeResult.of(network) for name, network in change.networks.items()},
            new_networks=tuple(name for name in design.networks if name not in change.networks),
        )

    @property
    def needs_work(self) -> bool:
        return bool(self.new_networks) or any(
            network.unplugged_links or network.added_links for network in self.networks.values()
        )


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
    if change.needs_work:
        yield "Work order", _WORK_ORDER_TEXT


def _network_change_text(network: NetworkChangeResult) -> str:
    moved = f"{network.moved_links:,} moved"
    if network.proof_text:
        moved += f" ({network.proof_text})"
    counts = [f"{counted(network.kept_links, 'link')} kept", moved]
    if network.other_unplugged_links:
        counts.append(f"{network.other_unplugged_links:,} more unplugged")
    counts.append(f"{network.new_links:,} new")
    text = ", ".join(counts)
    if network.added_devices:
        text += f"; adds {network.added_devices_text}"
    return text
