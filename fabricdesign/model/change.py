"""How a design stands to a bundle: the baseline that it changes, or the bundle that it was read from."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import field
from pathlib import Path

from fabricdesign.enums import NetworkName
from fabricdesign.errors import Problem
from fabricdesign.model.fabric import Port
from fabricdesign.records import dataclass


@dataclass(frozen=True, kw_only=True)
class MoveProof:
    """What the rewiring solver found and proved for one network."""

    moved_links: int
    """The links between switches that the solver unplugs to make room."""
    bound: int
    """No rewiring to these switches unplugs fewer."""

    @property
    def status(self) -> str:
        """Give `optimal` where the moves equal their proven bound, and otherwise `feasible`."""
        return "optimal" if self.moved_links == self.bound else "feasible"


@dataclass(frozen=True, kw_only=True)
class LinkWork:
    """The links that differ from the baseline's, counted as `diff` counts these actions."""

    move: int
    """The links of which one end goes to another port: to make room, or off an unusable port."""
    remove: int
    """The baseline's links that share no end with a link of this design, such as a retired server's."""
    add: int
    """The links that share no end with a link of the baseline."""


@dataclass(frozen=True, kw_only=True)
class RewiringTrade:
    """The change to the GPU fabric under each value of `topology.striping`."""

    baseline_switches: int
    """The number of switches that stand."""
    even_switches: int
    """The number of switches with even striping, those that stand included."""
    uneven_switches: int
    """The number of switches with uneven striping, those that stand included."""
    even_moves: int
    """The number of links that move with even striping."""
    uneven_moves: int
    """The number of links that move with uneven striping."""


@dataclass(frozen=True, kw_only=True)
class NetworkChange:
    """What becomes of one network's links."""

    kept_links: int
    """The baseline's links that stay in their ports."""
    link_work: LinkWork
    proof: MoveProof
    added_devices: Mapping[str, int] = field(default_factory=dict)
    """The number of new devices of each role, without the hosts that belong to another network."""
    replaced_switches: Mapping[str, int] = field(default_factory=dict)
    """The number of switches of each role that become another model."""

    @property
    def unplugged_links(self) -> int:
        """The baseline's links that are moved or removed."""
        return self.link_work.move + self.link_work.remove

    @property
    def added_links(self) -> int:
        """The links that the baseline does not have, the new places of moved ones included."""
        return self.link_work.move + self.link_work.add


@dataclass(frozen=True, kw_only=True)
class Change:
    """How a design differs from its baseline."""

    baseline_gpus: int
    networks: Mapping[NetworkName, NetworkChange]
    """The networks that the baseline has too."""
    rewiring_trade: RewiringTrade | None = None
    """What uneven striping would save, where the change is striped evenly and that is much."""
    taken_manager_ports: tuple[tuple[str, Port], ...] = ()
    """The leaf ports that the baseline kept for the fabric manager, and that now have a link."""


@dataclass(frozen=True, kw_only=True)
class StoredBundle:
    """The bundle from whose tables a design, or its baseline, was read."""

    folder: Path
    format_version: int
    edits: tuple[Problem, ...] = ()
    """What was edited in its tables since it was built. The edits count as what stands."""
    edited_configs: tuple[str, ...] = ()
    """The configs that differ from those built. The design takes nothing from them."""
    tables_read: Mapping[str, str] = field(default_factory=dict)
    """The SHA-256 of each table that was taken in whole, by its name. Writing over such a table loses no edit."""
    built_fixes: Mapping[str, Mapping[str, str]] = field(default_factory=dict)
    """The fixes in the review that it was built with, by rule and then by message. An edited bundle has none."""
