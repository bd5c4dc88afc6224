"""Says what to simulate, and takes whatever the user left out from the design."""

from __future__ import annotations

from dataclasses import KW_ONLY
from pathlib import Path

from fabricdesign.analysis.hardware import nics_in
from fabricdesign.catalog import Switch
from fabricdesign.enums import LoadBalancing
from fabricdesign.errors import InputError
from fabricdesign.model import Design
from fabricdesign.records import dataclass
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
    """The pattern: `permutation`, `all-reduce`, `all-to-all`, `incast`, `matrix`, or for packets `workload`."""
    matrix: Path | None = None
    """The file that holds the traffic, where the pattern is `matrix`."""
    _: KW_ONLY
    load_balancing: LoadBalancing | None = None
    queue_pairs: int | None = None
    rail_local: bool | None = None
    scattered: bool | None = None
    """Whether a job's servers are taken in random order. None is side by side, or `workload.placement` for its jobs."""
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
    models = {leaf.model.id: leaf.model for leaf in design.fabric.leaves}
    modes_by_model = {name: model.adaptive for name, model in models.items() if isinstance(model, Switch)}

    mode = asked
    if asked == LoadBalancing.ADAPTIVE:
        offered = [name for modes in modes_by_model.values() for name in modes]
        # The mode that the most models have; of equals, the one that is listed first.
        mode = LoadBalancing(max(offered, key=offered.count, default=LoadBalancing.SPRAY))

    notes = []
    if mode not in _HASHED_MODES:
        lacking = [name for name, modes in modes_by_model.items() if mode.value not in modes]
        notes += [f"a what-if: {name} is not known to route by {mode}" for name in lacking]
    if mode == LoadBalancing.SPRAY:
        nics = [nic.id for nic, _ in nics_in(design.fabric) if not nic.reorders]
        notes += [f"spraying needs NICs that reorder, and {name} is not known to" for name in nics]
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
