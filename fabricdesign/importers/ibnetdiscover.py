"""Reads the output of `ibnetdiscover`, as a topology or as a list of ports (`-p`)."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import Enum
from typing import NamedTuple

from fabricdesign.importers.file_links import FileLinks, ReportedLink
from fabricdesign.importers.names import device_key, is_default_name, plain_device
from fabricdesign.importers.speeds import infiniband_gbps
from fabricdesign.units import some

_SIGNATURE = re.compile(
    r'(?m)^[ \t]{0,20}(?:(?:Switch|Ca|Hca|Rt)[ \t]+\d+[ \t]+"|(?:SW|CA) +\d+ +\d+ +0x\w{16} '
    r"|# Topology file: generated)"
)
# Switch 65 "S-01"  # "leaf1" enhanced port 0 lid 1 lmc 0
_NODE_HEADING = re.compile(
    r'(?P<kind>Switch|Ca|Hca|Rt)\s+(?P<ports>\d{1,3})\s+"(?P<guid>[^"]+)"(?:\s*#[^"]*"(?P<description>.*)")?'
)
# [1] "H-02"[1](2)  # "gpu1 mlx5_0" lid 2 4xNDR
_PORT_LINE = re.compile(
    r'\[(?P<port>\d{1,3})\](?:\[ext \d+\])?\s*(?:\(\w+\)\s*)?"(?P<peer>[^"]+)"\s*\[(?P<peer_port>\d{1,3})\](?P<rest>.*)'
)
# SW 2 1 0x01 4x NDR - CA 5 1 0x02 ( 'leaf1' - 'gpu1 mlx5_0' )
_PORT_LIST_ROW = re.compile(
    r"(?P<kind>SW|CA|RT) +\d+ +(?P<port>\d{1,3}) +0x(?P<guid>\w+) +(?P<width>\S+) +(?P<generation>\S+)"
    r"(?: +- +(?P<peer_kind>SW|CA|RT) +\d+ +(?P<peer_port>\d{1,3}) +0x(?P<peer_guid>\w+)"
    r" +\( '(?P<description>.*)' - '(?P<peer_description>.*)' \)| +'(?P<unlinked_description>.*)')"
)
# These are comments, a node's attributes, headings, shell prompts and empty lines.
_NOT_A_LINK = re.compile(r"#|\w+=|Chassis |Non-Chassis|Hostname:|```|\S*[$#] |\S+[$#]$|\[\S+@|DR path|$")
_FACTORY_DESCRIPTION = re.compile(
    r"(?i)mellanox|nvidia|connectx|infinihost|infiniscale|voltaire|quantum |qlogic|^MT\d+ "
)
_MAX_LINE_LENGTH = 500
_MAX_NAMES_LISTED = 5
_MAX_GUIDS_LISTED = 3


class _NodeType(Enum):
    """The type of an InfiniBand node. Each value is what a topology puts before such a node's GUID."""

    SWITCH = "S-"
    ADAPTER = "H-"
    ROUTER = "R-"


_NODE_TYPES = {
    "Switch": _NodeType.SWITCH,
    "SW": _NodeType.SWITCH,
    "Ca": _NodeType.ADAPTER,
    "Hca": _NodeType.ADAPTER,
    "CA": _NodeType.ADAPTER,
    "Rt": _NodeType.ROUTER,
    "RT": _NodeType.ROUTER,
}


class _DumpNode(NamedTuple):
    """A switch, adapter or router in a dump."""

    type: _NodeType
    description: str
    line: int
    port_count: int = 1
    port: int = 0
    """The port's number in a list of ports, where each port of an adapter has a GUID of its own."""


class _DumpLink(NamedTuple):
    """A link as one of its two nodes lists it."""

    guid: str
    port: int
    peer_guid: str
    peer_port: int
    rate: str
    line: int


class _NodeName(NamedTuple):
    """The device that a node is or belongs to."""

    device: str
    adapter: str = ""
    """The name of the node within its server, such as `mlx5_0`."""


@dataclass
class _SubnetDump:
    """The nodes and links of a dump, with each node under its GUID."""

    nodes: dict[str, _DumpNode] = field(default_factory=dict)
    """The nodes that have an entry of their own."""
    peers: dict[str, _DumpNode] = field(default_factory=dict)
    """The nodes at the far ends of links, as their neighbors describe them."""
    links: list[_DumpLink] = field(default_factory=list)
    incomplete: set[str] = field(default_factory=set)
    """The nodes whose entries may lack links."""


def is_ibnetdiscover(text: str) -> bool:
    return bool(_SIGNATURE.search(text))


def read_ibnetdiscover(text: str, file: str) -> FileLinks:
    """Read a dump's links, naming each node by its description where that identifies it."""
    reading = FileLinks(file=file, protocol="infiniband")
    dump = _parse(text, reading)
    all_nodes = dump.peers | dump.nodes
    nodes = _without_aggregation_nodes(all_nodes, reading)
    names = _name_nodes(nodes, reading)
    for link in dump.links:
        if link.guid in nodes and link.peer_guid in nodes:
            _add_link(link, nodes, names, reading)
    for guid, node in nodes.items():
        reading.roles[names[guid].device] = "host" if node.type is _NodeType.ADAPTER else "switch"
        # A host never counts as collected, since its other adapters may be in other subnets.
        if node.type is _NodeType.SWITCH and guid in dump.nodes and guid not in dump.incomplete:
            reading.collected.add(names[guid].device)

    if without_entry := [guid for guid in nodes if guid not in dump.nodes]:
        devices = some([names[guid].device for guid in without_entry], _MAX_NAMES_LISTED)
        message = f"the dump has no entry of their own for {devices}"
        reading.note(nodes[without_entry[0]].line, message, "if it was cut short, run ibnetdiscover again")
    if not all_nodes:
        reading.note(1, "the dump lists no node", "run ibnetdiscover again, as root")
    return reading


def _parse(text: str, reading: FileLinks) -> _SubnetDump:
    """Parse a dump in either form, and note in `reading` each line that is not understood."""
    dump = _SubnetDump()
    current_guid = ""
    for line, whole_row in enumerate(text.split("\n"), 1):
        row = whole_row.strip()[:_MAX_LINE_LENGTH]
        if current_guid and (port := _PORT_LINE.match(row)):
            _add_port_line(port, current_guid, line, dump)
        elif heading := _NODE_HEADING.match(row):
            current_guid = heading["guid"]
            dump.nodes[current_guid] = _DumpNode(
                type=_NODE_TYPES[heading["kind"]],
                description=heading["description"] or current_guid,
                line=line,
                port_count=int(heading["ports"]),
            )
        elif listed := _PORT_LIST_ROW.fullmatch(row):
            _add_port_list_row(listed, line, dump)
        elif row.startswith("vendid="):
            current_guid = ""  # The ports under a damaged heading must not go to the node above.
        elif not _NOT_A_LINK.match(row):
            reading.note(
                line, f"left out: '{row:.100}' is not understood", "if the dump is damaged, run ibnetdiscover again"
            )
            dump.incomplete.add(current_guid)
    _mark_cut_entries(dump, current_guid)
    return dump


def _add_port_line(match: re.Match[str], guid: str, line: int, dump: _SubnetDump) -> None:
    comment = match["rest"].partition("#")[2]
    from_first_quote = comment.partition('"')[2]
    peer_description, _, after_description = from_first_quote.rpartition('"')
    rate = re.search(r"\b\d+x\S+", after_description or comment)
    link = _DumpLink(
        guid=guid,
        port=int(match["port"]),
        peer_guid=match["peer"],
        peer_port=int(match["peer_port"]),
        rate=rate[0] if rate else "",
        line=line,
    )
    dump.links.append(link)
    if link.peer_guid not in dump.peers:
        dump.peers[link.peer_guid] = _DumpNode(_type_of(link.peer_guid), peer_description or link.peer_guid, line)


def _type_of(guid: str) -> _NodeType:
    for node_type in _NodeType:
        if guid.startswith(node_type.value):
            return node_type
    return _NodeType.ADAPTER


def _add_port_list_row(row: re.Match[str], line: int, dump: _SubnetDump) -> None:
    description = row["description"] or row["unlinked_description"] or ""
    node = _DumpNode(_NODE_TYPES[row["kind"]], description, line, port=int(row["port"]))
    guid = node.type.value + row["guid"]
    dump.nodes.setdefault(guid, node)
    if not row["peer_guid"]:
        return
    peer = _DumpNode(_NODE_TYPES[row["peer_kind"]], row["peer_description"], line, port=int(row["peer_port"]))
    peer_guid = peer.type.value + row["peer_guid"]
    dump.peers.setdefault(peer_guid, peer)
    rate = row["width"] + row["generation"]
    dump.links.append(
        _DumpLink(guid=guid, port=node.port, peer_guid=peer_guid, peer_port=peer.port, rate=rate, line=line)
    )


def _mark_cut_entries(dump: _SubnetDump, last_guid: str) -> None:
    """Find the entries that were cut short. A whole dump lists every link under both of its ends."""
    listed_ports = {(link.guid, link.port) for link in dump.links}
    for link in dump.links:
        if link.peer_guid in dump.nodes and (link.peer_guid, link.peer_port) not in listed_ports:
            dump.incomplete.add(link.peer_guid)
    # Where whole entries are lacking, the dump may well have ended in the middle of its last one.
    if dump.peers.keys() - dump.nodes.keys():
        dump.incomplete.add(last_guid)


def _without_aggregation_nodes(nodes: Mapping[str, _DumpNode], reading: FileLinks) -> dict[str, _DumpNode]:
    sharp = {guid for guid, node in nodes.items() if "aggregation node" in node.description.lower()}
    if sharp:
        message = f"left out: {len(sharp)} SHARP aggregation nodes, which are inside switches and have no cable"
        reading.note(min(nodes[guid].line for guid in sharp), message, "nothing to do")
    return {guid: node for guid, node in nodes.items() if guid not in sharp}


def _name_nodes(nodes: Mapping[str, _DumpNode], reading: FileLinks) -> dict[str, _NodeName]:
    """Name each node. One whose description does not tell it from others goes by its GUID, and is noted."""
    described = {guid: _name_in_description(node) for guid, node in nodes.items()}
    ambiguous = _ambiguous_devices(nodes, described)
    names = {}
    guids_by_description: dict[str, list[str]] = {}
    for guid, name in described.items():
        if name.device and name.device.casefold() not in ambiguous and not is_default_name(name.device):
            names[guid] = name
        else:
            names[guid] = _NodeName(guid, name.adapter)
            guids_by_description.setdefault(name.device or nodes[guid].description, []).append(guid)
    for description, guids in guids_by_description.items():
        listed = some(guids, _MAX_GUIDS_LISTED)
        message = f"'{description}' does not identify a device, so these go by their GUIDs: {listed}"
        fix = "set host names and run rdma-ndd on servers, or give ibnetdiscover a --node-name-map"
        reading.note(nodes[guids[0]].line, message, fix)
        reading.unnamed.update(guids)
    return names


def _ambiguous_devices(nodes: Mapping[str, _DumpNode], names: Mapping[str, _NodeName]) -> set[str]:
    """Find, in lower case, the device names under which two nodes claim to be the same switch or adapter."""
    claims: Counter[tuple[str, str, int]] = Counter()
    for guid, name in names.items():
        # In a list of ports, the two ports of one adapter are two nodes with one description.
        port = nodes[guid].port if name.adapter else 0
        claims[name.device.casefold(), name.adapter, port] += 1
    return {device for (device, _, _), count in claims.items() if count > 1}


def _name_in_description(node: _DumpNode) -> _NodeName:
    """Read a node's name from its description. The device is empty where it is still the one from the factory."""
    description = " ".join(node.description.split())
    names_an_adapter = re.search(r" mlx\d_\d+$", description)
    if " " in description and _FACTORY_DESCRIPTION.search(description) and not names_an_adapter:
        return _NodeName("")
    if node.type is not _NodeType.ADAPTER:
        return _NodeName(plain_device(description))
    host, _, adapter = description.partition(" ")
    if not device_key(host):
        return _NodeName("")
    return _NodeName(host, adapter)


def _add_link(
    link: _DumpLink, nodes: Mapping[str, _DumpNode], names: Mapping[str, _NodeName], reading: FileLinks
) -> None:
    speed_gbps = infiniband_gbps(link.rate)
    if link.rate and not speed_gbps:
        reading.note(link.line, f"the speed '{link.rate}' is not known", "use a newer ibnetdiscover")
    reported = ReportedLink(
        a_device=names[link.guid].device,
        a_port=_port_name(nodes[link.guid], names[link.guid], link.port),
        b_device=names[link.peer_guid].device,
        b_port=_port_name(nodes[link.peer_guid], names[link.peer_guid], link.peer_port),
        file=reading.file,
        line=link.line,
        speed_gbps=speed_gbps,
    )
    reading.links.append(reported)


def _port_name(node: _DumpNode, name: _NodeName, port: int) -> str:
    """Name a port as `7` on a switch, as `mlx5_0` on an adapter with one port, and as `mlx5_0/2` on any other."""
    if not name.adapter:
        return str(port)
    if node.port_count > 1 or port > 1:
        return f"{name.adapter}/{port}"
    return name.adapter
