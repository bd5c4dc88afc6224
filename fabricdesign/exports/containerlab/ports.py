"""What each link end is called in the lab, and which links the lab can't have."""

from __future__ import annotations

import re

import numpy as np

from fabricdesign.enums import NetworkName
from fabricdesign.exports.cluster import Cluster
from fabricdesign.exports.files import Refusal
from fabricdesign.model import Bools
from fabricdesign.model.columns import ordinals
from fabricdesign.model.link_table import A_END, LinkTable
from fabricdesign.model.texts import Texts, pick
from fabricdesign.records import dataclass

_LONGEST_LINUX_NAME = 15


@dataclass(frozen=True, eq=False, kw_only=True)
class LabPorts:
    """The lab's side of the cluster's link table, with the same rows."""

    is_wired: Bools
    """Whether each link is in the lab."""
    names: Texts
    """The lab's names for the ports at each link's two ends."""
    refusals: list[Refusal]


def lab_ports(cluster: Cluster, is_ceos: Bools) -> LabPorts:
    """Name the ports of a lab in which the nodes marked in `is_ceos` run cEOS, and all others Linux."""
    links = cluster.links
    names, refusals = _linux_names(links)

    # A switch's management port is eth0, which on cEOS is not ours to wire.
    in_management = np.array([network.name == NetworkName.MANAGEMENT for network in links.networks])[links.network]
    is_managed_switch = np.array([node.is_managed_out_of_band for node in cluster.nodes])
    from_management_port = in_management & is_managed_switch[links.device[:, A_END]]
    names[from_management_port, A_END] = "eth0"
    is_left_out = from_management_port & is_ceos[links.device[:, A_END]]
    for link in np.flatnonzero(is_left_out).tolist():
        reason = "its link is left out: containerlab puts cEOS's eth0 in its own network"
        refusals.append(Refusal(_end_text(links, link, A_END), reason))
    is_wired = links.is_ethernet & ~is_left_out

    # Each cEOS node counts its wired ports from eth1.
    is_ceos_end = is_ceos[links.device] & is_wired[:, None]
    numbers = ordinals(links.device[is_ceos_end]) + 1
    names[is_ceos_end] = np.array([f"eth{number}" for number in numbers.tolist()], object)
    return LabPorts(is_wired=is_wired, names=names, refusals=refusals)


def _linux_names(links: LinkTable) -> tuple[Texts, list[Refusal]]:
    """Spell each end's port name so that Linux takes it. A name that it can't take in any spelling gets a number."""
    linux_names = {}
    numbered_names = set()
    for number, name in enumerate(dict.fromkeys(port.name for port in links.ports)):
        linux_name = re.sub("[/:]", "_", name)
        if len(linux_name) > _LONGEST_LINUX_NAME or linux_name == "lo":
            linux_name = f"port_{number}"
            numbered_names.add(name)
        linux_names[name] = linux_name
    names = pick([linux_names[port.name] for port in links.ports], links.port)

    is_numbered = np.array([port.name in numbered_names for port in links.ports])[links.port]
    refusals = []
    for link, end in np.argwhere(is_numbered & links.is_ethernet[:, None]).tolist():
        reason = f"is {names[link, end]} in the lab: Linux can't give a port that name"
        refusals.append(Refusal(_end_text(links, link, end), reason))
    return names, refusals


def _end_text(links: LinkTable, link: int, end: int) -> str:
    return f"{links.device_name[link, end]}:{links.port_name[link, end]}"
