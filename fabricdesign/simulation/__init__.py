"""A flow-level simulator: flows take routes and share links max-min fairly. It has no packets or queues."""

from fabricdesign.simulation.delivery import FlowSimulator
from fabricdesign.simulation.experiment import Experiment, Simulation
from fabricdesign.simulation.scenario import Scenario

__all__ = ["Experiment", "FlowSimulator", "Scenario", "Simulation"]
