"""Fabrics and carriers for the flow model, without the cost of cabling them."""

import numpy as np

from fabricdesign.analysis import Routes
from fabricdesign.model import SERVER
from fabricdesign.simulation import FlowSimulator
from fabricdesign.simulation.gpus import gpus_of


def planned_asns(fabric):
    """One for each leaf, each pod's spines and each island's cores."""
    keys = [(d.tier, d.name if d.tier < 2 else d.plane, d.pod) for d in fabric.devices]
    return np.array([keys.index(key) + 1 for key in keys])


def simulator(fabric):
    planes = len(fabric.endpoints.server) // (len(fabric.gpu_servers) * fabric.rails)
    line_gbps = planes * int(fabric.links.speed_gbps[fabric.link_tier == SERVER].max(initial=1))
    return FlowSimulator(Routes(fabric, planned_asns(fabric)), gpus_of(fabric, line_gbps))


def generator(seed=0):
    return np.random.default_rng(seed)
