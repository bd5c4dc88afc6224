"""The review's permutation, under each way of balancing load."""

from __future__ import annotations

from dataclasses import dataclass

from fabricdesign.catalog import Switch
from fabricdesign.checks import Review
from fabricdesign.model import Design
from fabricdesign.report.data import delivery_data
from fabricdesign.report.summary import load_balancing_text
from fabricdesign.simulation import Experiment, FlowSimulator, Scenario, Simulation

_MOST_TRIALS = 3
_MOST_FLOWS = 330_000
"""For all modes together. One that would pass it is left out, since a smaller job would flatter the upper tiers."""
_SUBNET_MANAGERS = {"destination": "with plain OpenSM", "spray": "with NVIDIA's subnet manager"}


@dataclass(frozen=True)
class Mode:
    label: str
    own: bool
    support: str
    what_if: bool
    result: Simulation | None
    options: str
    """For `simulate`."""


def balancing(review: Review) -> list[Mode]:
    """Empty where nothing crosses the network."""
    design, delivered = review.design, review.delivered
    if not delivered:
        return []
    simulator, own, modes = FlowSimulator.of(design), delivered.load_balancer, []
    choices, flows_left = _choices(design, own.mode, own.queue_pairs), _MOST_FLOWS
    # Spraying goes first: it is the quickest to work out, and shows what the wiring allows.
    for mode, queue_pairs in [choices[-1], *choices[:-1]]:
        scenario = Scenario(load_balancing=mode, queue_pairs=queue_pairs, trials=min(delivered.trials, _MOST_TRIALS))
        experiment = Experiment(design, scenario, simulator)
        load_balancer, result = experiment.load_balancer, None
        flows = delivered.flows // own.flows_per_plane * load_balancer.flows_per_plane
        if load_balancer == own:
            result = delivered
        elif flows <= flows_left:
            result, flows_left = experiment.run(), flows_left - flows
        label = load_balancing_text(delivery_data(delivered) | {"load_balancing": mode, "queue_pairs": queue_pairs})
        options = f"--load-balancing {mode}" + f" --queue-pairs {queue_pairs}" * (queue_pairs != own.queue_pairs)
        modes.append(Mode(label[0].upper() + label[1:], load_balancer == own, *_support(design, mode), result, options))
    return [*modes[1:], modes[0]]


def _choices(design: Design, own_mode: str, queue_pairs: int) -> list[tuple[str, int]]:
    if design.fabric.protocol == "infiniband":
        return [(mode, queue_pairs) for mode in _SUBNET_MANAGERS]
    # In an intact fabric, weights are even and weighted ECMP is ECMP.
    hashed = "weighted" if own_mode == "weighted" else "ecmp"
    return list(dict.fromkeys([(hashed, 1), (hashed, queue_pairs), ("flowlet", queue_pairs), ("spray", queue_pairs)]))


def _support(design: Design, mode: str) -> tuple[str, bool]:
    """Whether the design's parts have the mode, in words; and whether it is therefore only a what-if."""
    if design.fabric.protocol == "infiniband":
        return _SUBNET_MANAGERS[mode], False
    if mode in ("ecmp", "weighted"):
        return "its switches have it", False
    models = {device.model.id: device.model for device in design.fabric.switches}
    lacking = [name for name, model in models.items() if isinstance(model, Switch) and mode not in model.adaptive]
    words = f"not known on {', '.join(lacking)}" if lacking else "its switches have it"
    nic = design.spec.fabric.host.nic
    if mode == "spray" and not nic.reorders:
        return f"{words}; {nic.id} is not known to reorder packets", True
    return words, bool(lacking)
