"""Simulates the review's permutation again under each load-balancing mode, to compare them."""

from __future__ import annotations

from dataclasses import replace

from fabricdesign.analysis.hardware import nics_in
from fabricdesign.analysis.parallel_links import is_evenly_striped
from fabricdesign.analysis.routes import Routes
from fabricdesign.catalog import Switch
from fabricdesign.enums import LoadBalancing
from fabricdesign.model import Design
from fabricdesign.records import dataclass
from fabricdesign.report.throughput import Throughput, load_balancing_text
from fabricdesign.simulation import Experiment, FlowSimulator, Scenario, Simulation

_MOST_TRIALS = 3
_MOST_FLOWS = 330_000
"""The budget for all modes together. A mode that would exceed it is left out, as a smaller job would flatter it."""
_INFINIBAND_MODES = {
    LoadBalancing.DESTINATION: "with plain OpenSM",
    LoadBalancing.SPRAY: "with NVIDIA's subnet manager",
}


@dataclass(frozen=True)
class _ComparedMode:
    """A load-balancing mode with a number of queue pairs."""

    mode: LoadBalancing
    queue_pairs: int


@dataclass(frozen=True, kw_only=True)
class ModeSupport:
    """Whether the design's switches and NICs can run a mode."""

    text: str
    is_what_if: bool = False
    """Whether some part is not known to support the mode."""


@dataclass(frozen=True, kw_only=True)
class LoadBalancingRow:
    """A row of the table of modes."""

    label: str
    is_configured: bool
    """Whether this is the mode that the design uses."""
    support: ModeSupport
    simulation: Simulation | None
    """None where the mode has too many flows to be run for the report."""
    simulate_options: str
    """The options with which `simulate` runs this mode."""


def load_balancing_rows(design: Design, reviewed: Simulation, routes: Routes) -> list[LoadBalancingRow]:
    """Make a row for each mode that is worth comparing with the one that was `reviewed`."""
    configured = reviewed.load_balancer
    compared_modes = _modes_to_compare(design, reviewed)
    simulator = FlowSimulator.of(design, routes)
    flows_per_queue_pair = reviewed.flows // configured.flows_per_plane
    flows_left = _MOST_FLOWS

    # Spraying gets the budget first: it is the quickest to work out, and shows what the wiring allows.
    *other_modes, spraying = compared_modes
    rows = {}
    for compared in (spraying, *other_modes):
        scenario = Scenario(
            load_balancing=compared.mode, queue_pairs=compared.queue_pairs, trials=min(reviewed.trials, _MOST_TRIALS)
        )
        experiment = Experiment(design, scenario, simulator)
        is_configured = experiment.load_balancer == configured
        flows = flows_per_queue_pair * experiment.load_balancer.flows_per_plane
        simulation = None
        if is_configured:
            simulation = reviewed
        elif flows <= flows_left:
            simulation = experiment.run()
            flows_left -= flows
        rows[compared] = LoadBalancingRow(
            label=_label(design, compared, reviewed),
            is_configured=is_configured,
            support=_support(design, compared.mode),
            simulation=simulation,
            simulate_options=_simulate_options(compared, configured.queue_pairs),
        )
    return [rows[compared] for compared in compared_modes]


def _modes_to_compare(design: Design, reviewed: Simulation) -> list[_ComparedMode]:
    """List the modes in the order of the table, which ends with spraying."""
    queue_pairs = reviewed.load_balancer.queue_pairs
    if design.fabric.protocol == "infiniband":
        return [_ComparedMode(mode, queue_pairs) for mode in _INFINIBAND_MODES]

    # Where the striping is even, so are the weights, and weighted and plain ECMP need only one place between them.
    hashed = LoadBalancing.ECMP
    if reviewed.load_balancer.mode == LoadBalancing.WEIGHTED:
        hashed = LoadBalancing.WEIGHTED
    modes = [_ComparedMode(hashed, 1)]
    if queue_pairs != 1:
        modes.append(_ComparedMode(hashed, queue_pairs))
    if not is_evenly_striped(design.fabric):
        other = LoadBalancing.WEIGHTED if hashed == LoadBalancing.ECMP else LoadBalancing.ECMP
        modes.append(_ComparedMode(other, queue_pairs))
    modes.append(_ComparedMode(LoadBalancing.FLOWLET, queue_pairs))
    modes.append(_ComparedMode(LoadBalancing.SPRAY, queue_pairs))
    return modes


def _label(design: Design, compared: _ComparedMode, reviewed: Simulation) -> str:
    throughput = replace(Throughput.of(reviewed), load_balancing=compared.mode, queue_pairs=compared.queue_pairs)
    text = load_balancing_text(throughput)
    if compared.mode == LoadBalancing.SPRAY and not is_evenly_striped(design.fabric):
        text += " (an upper bound)"
    # `capitalize` would also lower the case of "ECMP".
    return text[0].upper() + text[1:]


def _simulate_options(compared: _ComparedMode, configured_queue_pairs: int) -> str:
    options = f"--load-balancing {compared.mode}"
    if compared.queue_pairs != configured_queue_pairs:
        options += f" --queue-pairs {compared.queue_pairs}"
    return options


def _support(design: Design, mode: LoadBalancing) -> ModeSupport:
    if design.fabric.protocol == "infiniband":
        return ModeSupport(text=_INFINIBAND_MODES[mode])
    if mode in (LoadBalancing.ECMP, LoadBalancing.WEIGHTED):
        return ModeSupport(text="its switches have it")

    models = {switch.model.id: switch.model for switch in design.fabric.switches}
    lacking = [name for name, model in models.items() if isinstance(model, Switch) and mode.value not in model.adaptive]
    text = f"not known on {', '.join(lacking)}" if lacking else "its switches have it"
    if mode != LoadBalancing.SPRAY:
        return ModeSupport(text=text, is_what_if=bool(lacking))
    nics = [nic.id for nic, _ in nics_in(design.fabric) if not nic.reorders]
    text += "".join(f"; {name} is not known to reorder packets" for name in nics)
    return ModeSupport(text=text, is_what_if=bool(lacking or nics))
