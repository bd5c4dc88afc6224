"""A flow-level model: flows take routes, and share links max-min fairly. There are no packets or queues in it."""

from fabricdesign.simulation.delivery import FlowSimulator
from fabricdesign.simulation.experiment import Experiment, Simulation
from fabricdesign.simulation.scenario import Scenario

__all__ = ["Experiment", "FlowSimulator", "Scenario", "Simulation"]
