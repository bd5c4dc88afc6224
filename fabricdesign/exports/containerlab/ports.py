"""What each link end is called in the lab."""

from __future__ import annotations

import re
from typing import NamedTuple

import numpy as np

from fabricdesign.enums import NetworkName
from fabricdesign.exports.cluster import Cluster, Refusal
from fabricdesign.model import Bools
from fabricdesign.model.columns import ordinals
from fabricdesign.model.texts import Texts, pick

_LONGEST_LINUX_NAME = 15


class LabPorts(NamedTuple):
    wired: Bools
    """For each link."""
    names: Texts
    """For each link's two ends."""
    refusals: list[Refusal]


def lab_ports(cluster: Cluster, is_ceos: Bools) -> LabPorts:
    wires, refusals = cluster.wires, []
    plain = [re.sub("[/:]", "_", name) for name in cluster.port_names]
    unfit = np.array([len(name) > _LONGEST_LINUX_NAME or name == "lo" for name in plain])
    names = pick([f"port_{number}" if unfit[number] else name for number, name in enumerate(plain)], wires.port)
    for link, side in zip(*np.nonzero(unfit[wires.port] & cluster.ethernet[:, None]), strict=True):
        port = f"{cluster.end_names[link, side]}:{cluster.end_ports[link, side]}"
        refusals.append(Refusal(port, f"is {names[link, side]} in the lab: Linux can't give a port that name"))

    in_management = np.array([network.name == NetworkName.MANAGEMENT for network in cluster.networks])[wires.network]
    managed = np.array([node.is_switch and node.network.name != NetworkName.MANAGEMENT for node in cluster.nodes])
    out_of_band = in_management & managed[wires.node[:, 0]]
    names[out_of_band, 0] = "eth0"
    taken = out_of_band & is_ceos[wires.node[:, 0]]
    for link in np.flatnonzero(taken):
        port = f"{cluster.end_names[link, 0]}:{cluster.end_ports[link, 0]}"
        refusals.append(Refusal(port, "its link is left out: containerlab puts cEOS's eth0 in its own network"))

    wired = cluster.ethernet & ~taken
    numbered = is_ceos[wires.node] & wired[:, None]
    names[numbered] = np.array([f"eth{number + 1}" for number in ordinals(wires.node[numbered]).tolist()], object)
    return LabPorts(wired, names, refusals)
