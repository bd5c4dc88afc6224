"""Routes and flow simulators for bare fabrics, without the cost of cabling them."""

import numpy as np

from fabricdesign.analysis import Routes
from fabricdesign.model import SERVER, SPINE
from fabricdesign.simulation import FlowSimulator
from fabricdesign.simulation.gpus import gpus_of


def planned_asns(fabric):
    """Number the devices as RFC 7938 does: an ASN for each leaf, each pod's spines and each plane's cores."""
    groups = []
    for device in fabric.devices:
        if device.tier < SPINE:
            groups.append(device.name)
        else:
            groups.append((device.tier, device.plane, device.pod))
    return np.array([groups.index(group) + 1 for group in groups])


def simulator_for(fabric):
    gpu_count = len(fabric.gpu_servers) * fabric.rails
    planes = len(fabric.endpoints.server) // gpu_count
    link_gbps = int(fabric.links.speed_gbps[fabric.link_tier == SERVER].max(initial=1))
    return FlowSimulator(Routes(fabric, planned_asns(fabric)), gpus_of(fabric, planes * link_gbps))


def generator(seed=0):
    return np.random.default_rng(seed)
