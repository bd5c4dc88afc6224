"""The cabling plan that Cumulus Linux's Prescriptive Topology Manager checks against LLDP."""

from __future__ import annotations

from fabricdesign.exports.cluster import Cluster
from fabricdesign.exports.files import ExportFile, ExportItems
from fabricdesign.model.texts import cells, joined


def ptm_files(cluster: Cluster) -> ExportItems:
    """Write every Ethernet link as an edge of a DOT graph."""
    links = cluster.links
    yield from cluster.infiniband_refusals("PTM reads LLDP, which InfiniBand lacks")
    if not links.is_ethernet.any():
        return
    a_device, b_device = links.device_name[links.is_ethernet].T
    a_port, b_port = links.port_name[links.is_ethernet].T
    edges = joined(cells('  "', a_device, '":"', a_port, '" -- "', b_device, '":"', b_port, '"\n'))
    options = ""
    if any("." in node.name for node in cluster.nodes):
        # PTM otherwise cuts a neighbor's name at the first dot.
        options = '  hostnametype="fqdn"\n'
    # The graph is not `strict`, which would merge parallel links.
    yield ExportFile("topology.dot", f"graph G {{\n{options}{edges}}}\n")
