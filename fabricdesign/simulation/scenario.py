"""Says what to simulate, and takes whatever the user left out from the design."""

from __future__ import annotations

from dataclasses import KW_ONLY, dataclass
from pathlib import Path

from fabricdesign.catalog import Switch
from fabricdesign.enums import LoadBalancing
from fabricdesign.errors import InputError
from fabricdesign.model import Design
from fabricdesign.simulation.delivery import LoadBalancer

MOST_FLOWS = 2**25
FLOWS_IN_ALL_TRIALS = 400_000
MOST_TRIALS = 20
_MODE_OF_SUBNET_MANAGER = {"nvidia": LoadBalancing.SPRAY, "opensm": LoadBalancing.DESTINATION}
_HASHED_MODES = (LoadBalancing.ECMP, LoadBalancing.WEIGHTED)


@dataclass(frozen=True, kw_only=True)
class Scenario:
    """The options of `simulate`. One that is None is taken from the design."""

    traffic: str = "permutation"
    """The pattern: `permutation`, `all-reduce`, `all-to-all`, `incast` or `matrix`."""
    matrix: Path | None = None
    """The file that holds the traffic, where the pattern is `matrix`."""
    _: KW_ONLY
    load_balancing: LoadBalancing | None = None
    queue_pairs: int | None = None
    rail_local: bool | None = None
    scattered: bool = False
    """Whether a job's servers are taken in random order, instead of side by side."""
    gpus: int | None = None
    """The size of the one job to run, instead of one that fills each tenant."""
    senders: int | None = None
    """The size of an incast."""
    size_bytes: int = 8 * 2**30
    """The message size of a collective."""
    trials: int | None = None
    seed: int = 0


def configured_mode(design: Design) -> LoadBalancing:
    """Return how the design's GPU network balances load: as its switches are set, or as its subnet manager routes."""
    routing = design.gpu_network.routing
    if routing is None:
        return _MODE_OF_SUBNET_MANAGER[design.intent.infiniband.subnet_manager]
    return routing.load_balancing


def load_balancer(design: Design, scenario: Scenario) -> tuple[LoadBalancer, list[str]]:
    """Settle how traffic is balanced, with notes where that is not what was asked, or more than the parts can do."""
    asked = LoadBalancing(scenario.load_balancing or configured_mode(design))
    if design.spec.fabric.protocol == "infiniband":
        mode, notes = _infiniband_mode(asked)
    else:
        mode, notes = _ethernet_mode(design, asked)
    queue_pairs = scenario.queue_pairs or design.intent.routing.queue_pairs
    return LoadBalancer(mode, queue_pairs, rail_local=_is_rail_local(design, scenario)), notes


def _infiniband_mode(asked: LoadBalancing) -> tuple[LoadBalancing, list[str]]:
    if asked in _HASHED_MODES:
        note = f"InfiniBand is never hashed, so {asked} is simulated as routing by destination"
        return LoadBalancing.DESTINATION, [note]
    if asked == LoadBalancing.ADAPTIVE:
        return LoadBalancing.SPRAY, []
    return asked, []


def _ethernet_mode(design: Design, asked: LoadBalancing) -> tuple[LoadBalancing, list[str]]:
    leaf = design.fabric.leaves[0].model
    nic = design.spec.fabric.host.nic
    adaptive_modes = []
    if isinstance(leaf, Switch):
        adaptive_modes = [LoadBalancing(name) for name in leaf.adaptive]

    mode = asked
    if asked == LoadBalancing.ADAPTIVE:
        mode = adaptive_modes[0] if adaptive_modes else LoadBalancing.SPRAY

    notes = []
    if mode not in (*_HASHED_MODES, *adaptive_modes):
        notes.append(f"a what-if: {leaf.id} is not known to route by {mode}")
    if mode == LoadBalancing.SPRAY and not nic.reorders:
        notes.append(f"spraying needs NICs that reorder, and {nic.id} is not known to")
    return mode, notes


def _is_rail_local(design: Design, scenario: Scenario) -> bool:
    """Tell whether data changes rails inside the sending server, instead of in the network."""
    spec = design.spec.fabric
    if spec.style == "rail-only" and spec.rails > 1:
        if scenario.rail_local is False:
            raise InputError.at(("--no-rail-local",), "in a rail-only fabric, no link joins two rails", "leave it out")
        return True
    if scenario.rail_local is not None:
        return scenario.rail_local
    # NCCL forwards through the server (PXN) for an all-to-all; its rings keep to their rails without.
    return spec.style == "rail-optimized" and scenario.traffic == "all-to-all"
