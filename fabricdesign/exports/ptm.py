"""The cabling plan that Cumulus Linux's Prescriptive Topology Manager checks against LLDP."""

from __future__ import annotations

from collections import Counter

import numpy as np

from fabricdesign.exports.cluster import Cluster
from fabricdesign.exports.files import ExportFile, ExportItems
from fabricdesign.exports.lldp import port_ids_seen_by_cumulus, system_name
from fabricdesign.model.texts import joined_lines, pick

_HEAD = "// For Cumulus Linux 5.14 or later: copy to /etc/ptm.d/topology.dot, and restart ptmd.\n"
_EDGE_ENDINGS = ('"\n', '" [LLDP="match_hostname=fqdn"]\n')


def ptm_files(cluster: Cluster) -> ExportItems:
    """Write every Ethernet link as an edge of a DOT graph."""
    links = cluster.links
    yield from cluster.infiniband_refusals("PTM reads LLDP, which InfiniBand lacks")
    if not links.is_ethernet.any():
        return
    names = _graph_names([system_name(node.device) for node in cluster.nodes])
    devices = links.device[links.is_ethernet]
    a_device, b_device = pick(names, devices).T
    a_port, b_port = port_ids_seen_by_cumulus(cluster)[links.is_ethernet].T
    needs_whole_name = np.array(["." in name for name in names])[devices].any(axis=1)
    endings = pick(_EDGE_ENDINGS, np.asarray(needs_whole_name, np.int64))
    edges = joined_lines('  "', a_device, '":"', a_port, '" -- "', b_device, '":"', b_port, endings)
    # The graph is not `strict`, which would merge parallel links.
    yield ExportFile("topology.dot", f"{_HEAD}graph G {{\n{edges}}}\n")


def _graph_names(system_names: list[str]) -> list[str]:
    """Cut each name at its first dot as PTM does, so that it matches with any domain, unless two would be alike."""
    short_names = [name.partition(".")[0] for name in system_names]
    counts = Counter(short_names)
    return [short if counts[short] == 1 else name for name, short in zip(system_names, short_names, strict=True)]
