"""All that `simulate` answers."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass

from fabricdesign.analysis import with_failures
from fabricdesign.analysis.failures import gpus_cut_off
from fabricdesign.model import Design
from fabricdesign.simulate.failures import Draws, Imbalance, imbalance, random_failures
from fabricdesign.simulate.training import Training, training_estimate
from fabricdesign.simulation.experiment import Experiment, Simulation
from fabricdesign.simulation.scenario import Scenario


@dataclass(frozen=True)
class Damage:
    gpus_cut_off: int
    intact: Simulation
    imbalance: Imbalance | None
    """None on InfiniBand, which has no ECMP."""


@dataclass(frozen=True)
class Study:
    design: Design
    simulation: Simulation
    damage: Damage | None
    draws: Draws | None
    training: Training | None


def study(
    design: Design,
    scenario: Scenario,
    fail: Iterable[str] = (),
    fail_random: str | None = None,
    draws: int | None = None,
) -> Study:
    experiment, damage = Experiment(with_failures(design, fail), scenario), None
    drawn = None if fail_random is None else random_failures(experiment, fail_random, draws)
    if experiment.design.failed:
        intact = Experiment(design, scenario)
        uneven = imbalance(intact, experiment) if design.gpu_network.routing and intact.uses_network else None
        damage = Damage(gpus_cut_off(experiment.design.fabric), intact.run(), uneven)
    result = experiment.run()
    training = training_estimate(experiment.design, scenario, experiment.simulator) if design.intent.workload else None
    return Study(experiment.design, result, damage, drawn, training)
