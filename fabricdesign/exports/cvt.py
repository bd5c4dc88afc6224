"""A workbook for each network, in the unified P2P format of NVIDIA's Cable Validation Tool (CVT) 1.7.1.

The Links sheet follows NVIDIA's 1.7.1 manual, and the switches' port names its 1.6 manual. The other sheets' headings
come from third parties' CVT scripts.
"""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np

from fabricdesign.exports.cluster import Cluster, Node, whole_cluster
from fabricdesign.exports.files import ExportItems, Refusal
from fabricdesign.exports.lldp import CUMULUS, system_name
from fabricdesign.model import SERVER, Design, Ints, Network
from fabricdesign.model.columns import distinct_indexes, distinct_rows
from fabricdesign.model.link_table import A_END
from fabricdesign.model.texts import pick
from fabricdesign.output.csv_text import from_rows
from fabricdesign.output.xlsx import Style, Worksheet, xlsx_bytes

_SYSTEMS_WITH_AN_AGENT = (CUMULUS, "mlnx-os", "nvos")
_MOST_LINKS = 2**20 - 1
"""A worksheet has 2**20 rows, one of which holds the headings."""
_PROTOCOLS = {"ethernet": "ethernet", "infiniband": "ib"}
_NODE_COLUMNS = "FabricId Rack Unit NodeName NodeType NodeOs NodeModel ServerProfile Managed CredentialProfile IP"
_RACK_COLUMNS = "FabricId DataHall ScalableUnit Rack"
_PROFILE_COLUMNS = "ServerProfile PhysicalPort RDMAName CustomNICName NICOSName PCIAddress"


def cvt_workbooks(design: Design) -> Iterator[tuple[str, bytes]]:
    """Yield the path under `exports/` and the bytes of a workbook for each network that has NVIDIA's switches."""
    if not any(map(_has_agents, design.networks.values())):
        return
    cluster = whole_cluster(design)
    for index, network in enumerate(cluster.networks):
        rows = _checked_links(cluster, index)
        if 0 < len(rows) <= _MOST_LINKS:
            yield f"cvt/{network.name}.xlsx", _workbook(cluster, network, rows)


def cvt_refusals(cluster: Cluster) -> ExportItems:
    """Name what the workbooks leave out, or leave to the user."""
    for index, network in enumerate(cluster.networks):
        if not _has_agents(network):
            yield Refusal(f"{network.name} network", "left out: CVT needs Cumulus Linux, MLNX-OS or NVOS")
            continue
        members = distinct_indexes(cluster.links.device[cluster.links.network == index].ravel())
        for node in (cluster.nodes[member] for member in members.tolist()):
            if _has_unknown_os(node):
                yield Refusal(node.name, f"its links in the {network.name} network are left out: CVT lacks its OS")
        workbook = f"{network.name}.xlsx"
        if len(_checked_links(cluster, index)) > _MOST_LINKS:
            yield Refusal(workbook, f"left out: a worksheet holds {_MOST_LINKS:,} links")
        elif network.fabric.protocol == "infiniband":
            advice = "fill in the Server Profile sheet from `mst status -v` on one server of each model"
            yield Refusal(workbook, f"lacks the adapters' RDMA names, which CVT needs: {advice}")


def _has_agents(network: Network) -> bool:
    return any(switch.nos in _SYSTEMS_WITH_AN_AGENT for switch in network.fabric.switches)


def _checked_links(cluster: Cluster, network_index: int) -> Ints:
    """List a network's links, without those that end on a switch whose OS CVT does not know."""
    links = cluster.links
    is_unknown = np.array([_has_unknown_os(node) for node in cluster.nodes])
    return np.flatnonzero((links.network == network_index) & ~is_unknown[links.device].any(axis=1))


def _has_unknown_os(node: Node) -> bool:
    return node.is_switch and node.device.nos not in _SYSTEMS_WITH_AN_AGENT


def _workbook(cluster: Cluster, network: Network, rows: Ints) -> bytes:
    fabric_id = f"{cluster.design.name}-{network.name}"
    nodes = [cluster.nodes[index] for index in np.unique(cluster.links.device[rows]).tolist()]
    node_rows = [_node_row(fabric_id, network, node) for node in nodes]
    racks = {node.rack.name: node.rack for node in nodes}
    # CVT groups a hall's racks by scalable unit. A row is the group that an installer can walk to.
    rack_rows = [(fabric_id, f"hall{rack.hall + 1}", f"row{rack.row + 1}", name) for name, rack in racks.items()]
    sheets = [
        Worksheet("Nodes", from_rows(_NODE_COLUMNS, node_rows), {"Unit": Style.NUMBER}),
        _links_sheet(cluster, network, rows),
        Worksheet("DC Floor Layout", from_rows(_RACK_COLUMNS, rack_rows)),
        Worksheet("Server Profile", from_rows(_PROFILE_COLUMNS, _profile_rows(cluster, network, rows))),
    ]
    return xlsx_bytes(sheets)


def _node_row(fabric_id: str, network: Network, node: Node) -> tuple[str, ...]:
    """Describe a node. Only the network's own switches get an agent; they see what is at each link's other end."""
    has_agent = node.is_switch and node.network is network
    has_profile = not node.is_switch and network.fabric.protocol == "infiniband"
    return (
        fabric_id,
        node.rack.name,
        str(node.rack_unit),
        system_name(node.device),
        "switch" if node.is_switch else "host",
        node.device.nos if node.is_switch else "linux",
        node.device.model.id,
        node.device.model.id if has_profile else "",
        "yes" if has_agent else "no",
        "",
        node.login_address,
    )


def _links_sheet(cluster: Cluster, network: Network, rows: Ints) -> Worksheet:
    links = cluster.links
    a_node, z_node = pick([system_name(node.device) for node in cluster.nodes], links.device[rows]).T.tolist()
    # CVT's manual writes a Quantum port without the `IB1/` of MLNX-OS.
    port_names = [port.name.removeprefix("IB1/") for port in links.ports]
    a_port, z_port = pick(port_names, links.port[rows]).T.tolist()
    protocol = [_PROTOCOLS[network.fabric.protocol]] * len(rows)
    columns = {"A-Node": a_node, "A-Port": a_port, "Z-Node": z_node, "Z-Port": z_port, "Protocol": protocol}
    return Worksheet("Links", columns)


def _profile_rows(cluster: Cluster, network: Network, rows: Ints) -> list[tuple[str, ...]]:
    """List each server model's InfiniBand ports. Their RDMA names depend on the server's PCI bus and drivers.

    They are sorted by name, since a stored design numbers its ports in another order.
    """
    if network.fabric.protocol != "infiniband":
        return []
    links = cluster.links
    fabric = network.fabric
    host_rows = rows[fabric.link_tier[links.network_row[rows]] == SERVER]
    models = fabric.model_number[fabric.links.a[links.network_row[host_rows]]]
    samples, _ = distinct_rows(models, links.port[host_rows, A_END])
    profile_rows: dict[tuple[str, ...], None] = {}
    for link in host_rows[samples].tolist():
        model = links.devices[links.device[link, A_END]].model
        port = links.ports[links.port[link, A_END]]
        profile_rows[model.id, port.name, "", port.name, "", ""] = None
    return sorted(profile_rows, key=lambda row: (row[0], len(row[1]), row[1]))
