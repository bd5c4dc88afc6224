"""What to simulate, with what was left out taken from the design."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path

from fabricdesign.catalog import Switch
from fabricdesign.errors import InputError
from fabricdesign.model import Design
from fabricdesign.simulation.delivery import LoadBalancer

MOST_FLOWS = 2**25
FLOWS_IN_ALL_TRIALS = 400_000
MOST_TRIALS = 20
_BY_SUBNET_MANAGER = {"nvidia": "spray", "opensm": "destination"}
_HASHED = ("ecmp", "weighted")


@dataclass(frozen=True)
class Scenario:
    traffic: str = "permutation"
    """Or `all-reduce`, `all-to-all`, `incast` or `matrix`."""
    matrix: Path | None = None
    load_balancing: str | None = None
    queue_pairs: int | None = None
    rail_local: bool | None = None
    scattered: bool = False
    gpus: int | None = None
    senders: int | None = None
    size_bytes: int = 8 * 2**30
    trials: int | None = None
    seed: int = 0


def configured_mode(design: Design) -> str:
    routing = design.gpu_network.routing
    return routing.load_balancing if routing else _BY_SUBNET_MANAGER[design.intent.infiniband.subnet_manager]


def load_balancer(design: Design, scenario: Scenario) -> tuple[LoadBalancer, list[str]]:
    """And notes on where that departs from what was asked, or from what the design's parts can do."""
    mode, notes = scenario.load_balancing or configured_mode(design), []
    spec, leaf = design.spec.fabric, design.fabric.leaves[0].model
    offered = leaf.adaptive if isinstance(leaf, Switch) else ()
    if spec.protocol == "infiniband":
        if mode in _HASHED:
            notes.append(f"InfiniBand is never hashed, so {mode} is simulated as routing by destination")
        mode = "destination" if mode in _HASHED else "spray" if mode == "adaptive" else mode
    else:
        mode = (*offered, "spray")[0] if mode == "adaptive" else mode
        if mode not in (*_HASHED, *offered):
            notes.append(f"a what-if: {leaf.id} is not known to route by {mode}")
        if mode == "spray" and not spec.host.nic.reorders:
            notes.append(f"spraying needs NICs that reorder, and {spec.host.nic.id} is not known to")
    parted = spec.style == "rail-only" and spec.rails > 1
    if parted and scenario.rail_local is False:
        raise InputError.at(("--no-rail-local",), "in a rail-only fabric, no link joins two rails", "leave it out")
    # NCCL forwards through the server (PXN) for an all-to-all; its rings keep to their rails without.
    usual = parted or (spec.style == "rail-optimized" and scenario.traffic == "all-to-all")
    rail_local = usual if scenario.rail_local is None else scenario.rail_local
    return LoadBalancer(mode, scenario.queue_pairs or design.intent.routing.queue_pairs, rail_local), notes
