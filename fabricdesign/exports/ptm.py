"""The cabling plan that Cumulus Linux's Prescriptive Topology Manager holds against LLDP."""

from __future__ import annotations

from fabricdesign.exports.cluster import Cluster, ExportFile, Output
from fabricdesign.model.texts import cells, joined


def ptm_files(cluster: Cluster) -> Output:
    yield from cluster.infiniband_refusals("PTM reads LLDP, which InfiniBand lacks")
    if not cluster.ethernet.any():
        return
    (a, b), (a_port, b_port) = cluster.end_names[cluster.ethernet].T, cluster.end_ports[cluster.ethernet].T
    edges = joined(cells('  "', a, '":"', a_port, '" -- "', b, '":"', b_port, '"\n'))
    # PTM otherwise cuts a neighbor's name at the first dot.
    options = '  hostnametype="fqdn"\n' * any("." in node.name for node in cluster.nodes)
    # Not `strict`, which would merge parallel links.
    yield ExportFile("topology.dot", f"graph G {{\n{options}{edges}}}\n")
