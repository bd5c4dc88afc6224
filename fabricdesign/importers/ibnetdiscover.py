"""The output of `ibnetdiscover`, as a topology or as a list of ports (`-p`)."""

from __future__ import annotations

import re
from collections import Counter
from dataclasses import dataclass, field
from typing import NamedTuple

from fabricdesign.importers.file_links import Reading, Sighting
from fabricdesign.importers.names import device_key, is_default_name, plain_device
from fabricdesign.importers.speeds import infiniband_gbps
from fabricdesign.units import some

_NODE = re.compile(r'(Switch|Ca|Hca|Rt)\s+(\d{1,3})\s+"([^"]+)"(?:\s*#[^"]*"(.*)")?')
_PORT = re.compile(r'\[(\d{1,3})\](?:\[ext \d+\])?\s*(?:\(\w+\)\s*)?"([^"]+)"\s*\[(\d{1,3})\](.*)')
_PORT_ROW = re.compile(
    r"(SW|CA|RT) +\d+ +(\d{1,3}) +0x(\w+) +(\S+) +(\S+)"
    r"(?: +- +(SW|CA|RT) +\d+ +(\d{1,3}) +0x(\w+) +\( '(.*)' - '(.*)' \)| +'(.*)')"
)
_MARK = re.compile(
    r'(?m)^[ \t]{0,20}(?:(?:Switch|Ca|Hca|Rt)[ \t]+\d+[ \t]+"|(?:SW|CA) +\d+ +\d+ +0x\w{16} '
    r"|# Topology file: generated)"
)
_NOT_A_LINK = re.compile(r"#|\w+=|Chassis |Non-Chassis|Hostname:|```|\S*[$#] |\S+[$#]$|\[\S+@|DR path|$")
_FACTORY_DESCRIPTION = re.compile(
    r"(?i)mellanox|nvidia|connectx|infinihost|infiniscale|voltaire|quantum |qlogic|^MT\d+ "
)
_GUID_PREFIXES = {"SW": "S-", "CA": "H-", "RT": "R-"}
_KINDS = {"Switch": "SW", "Ca": "CA", "Hca": "CA", "Rt": "RT"}


class _Node(NamedTuple):
    kind: str
    description: str
    line: int
    ports: int = 1
    port: int = 0
    """In a list of ports, where each port of an adapter has a GUID of its own."""


class _Link(NamedTuple):
    node: str
    port: int
    peer: str
    peer_port: int
    rate: str
    line: int


@dataclass
class _Subnet:
    nodes: dict[str, _Node] = field(default_factory=dict)
    mentioned: dict[str, _Node] = field(default_factory=dict)
    """As their neighbors describe them."""
    links: list[_Link] = field(default_factory=list)
    incomplete: set[str] = field(default_factory=set)


def is_ibnetdiscover(text: str) -> bool:
    return bool(_MARK.search(text))


def read_ibnetdiscover(text: str, file: str) -> Reading:
    reading = Reading(file, protocol="infiniband")
    subnet = _parse(text, reading)
    nodes = subnet.mentioned | subnet.nodes
    sharp = {guid for guid, node in nodes.items() if "aggregation node" in node.description.lower()}
    if sharp:
        message = f"left out: {len(sharp)} SHARP aggregation nodes, which are inside switches and have no cable"
        reading.note(min(nodes[guid].line for guid in sharp), message, "nothing to do")
    names = _names({guid: node for guid, node in nodes.items() if guid not in sharp}, reading)

    def end(guid: str, port: int) -> tuple[str, str]:
        device, adapter = names[guid]
        return device, f"{adapter}/{port}" if adapter and (nodes[guid].ports > 1 or port > 1) else adapter or str(port)

    for link in subnet.links:
        if link.node not in sharp and link.peer not in sharp:
            speed = infiniband_gbps(link.rate)
            if link.rate and not speed:
                reading.note(link.line, f"the speed '{link.rate}' is not known", "use a newer ibnetdiscover")
            ends = *end(link.node, link.port), *end(link.peer, link.peer_port)
            reading.sightings.append(Sighting(*ends, file, link.line, speed))
    reading.roles = {device: "host" if nodes[guid].kind == "CA" else "switch" for guid, (device, _) in names.items()}
    # Not hosts, whose other adapters may be in other subnets.
    whole = [guid for guid in subnet.nodes if guid in names and guid not in subnet.incomplete]
    reading.collected = {names[guid][0] for guid in whole if nodes[guid].kind == "SW"}
    if absent := [guid for guid in names if guid not in subnet.nodes]:
        message = f"the dump has no entry of their own for {some([names[guid][0] for guid in absent], 5)}"
        reading.note(nodes[absent[0]].line, message, "if it was cut short, run ibnetdiscover again")
    if not nodes:
        reading.note(1, "the dump lists no node", "run ibnetdiscover again, as root")
    return reading


def _parse(text: str, reading: Reading) -> _Subnet:
    subnet, current = _Subnet(), ""
    for line, whole in enumerate(text.split("\n"), 1):
        row = whole.strip()[:500]
        if (port := _PORT.match(row)) and current:
            comment = port[4].partition("#")[2]
            description, _, rest = comment.partition('"')[2].rpartition('"')
            rate = re.search(r"\b\d+x\S+", rest or comment)
            subnet.links.append(_Link(current, int(port[1]), port[2], int(port[3]), rate[0] if rate else "", line))
            kind = {"S-": "SW", "R-": "RT"}.get(port[2][:2], "CA")
            subnet.mentioned.setdefault(port[2], _Node(kind, description or port[2], line))
        elif node := _NODE.match(row):
            current = node[3]
            subnet.nodes[current] = _Node(_KINDS[node[1]], node[4] or current, line, int(node[2]))
        elif listed := _PORT_ROW.fullmatch(row):
            _add_port_row(listed, line, subnet)
        elif row.startswith("vendid="):
            current = ""  # So that the ports under a damaged heading don't go to the node above.
        elif not _NOT_A_LINK.match(row):
            reading.note(line, f"left out: '{row:.100}' is not understood", "if it is a fault, run ibnetdiscover again")
            subnet.incomplete.add(current)
    # A link is listed under both its ends: one that is not shows where the dump was cut.
    listed_ports = {(link.node, link.port) for link in subnet.links}
    for link in subnet.links:
        if link.peer in subnet.nodes and (link.peer, link.peer_port) not in listed_ports:
            subnet.incomplete.add(link.peer)
    if subnet.mentioned.keys() - subnet.nodes.keys():
        subnet.incomplete.add(current)
    return subnet


def _add_port_row(row: re.Match[str], line: int, subnet: _Subnet) -> None:
    kind, port, guid, width, generation, peer_kind, peer_port, peer, description, peer_description, alone = row.groups()
    node = f"{_GUID_PREFIXES[kind]}{guid}"
    subnet.nodes.setdefault(node, _Node(kind, description or alone or "", line, port=int(port)))
    if peer:
        peer = f"{_GUID_PREFIXES[peer_kind]}{peer}"
        subnet.mentioned.setdefault(peer, _Node(peer_kind, peer_description, line, port=int(peer_port)))
        subnet.links.append(_Link(node, int(port), peer, int(peer_port), width + generation, line))


def _names(nodes: dict[str, _Node], reading: Reading) -> dict[str, tuple[str, str]]:
    """Each node's device and adapter. One whose description does not tell it from others goes by its GUID."""
    names = {guid: _described(node) for guid, node in nodes.items()}
    counts = Counter(
        (name.casefold(), adapter, adapter and nodes[guid].port) for guid, (name, adapter) in names.items()
    )
    shared = {name for (name, _, _), count in counts.items() if count > 1}
    unclear: dict[str, list[str]] = {}
    for guid, (name, adapter) in names.items():
        if not name or name.casefold() in shared or is_default_name(name):
            unclear.setdefault(name or nodes[guid].description, []).append(guid)
            names[guid] = guid, adapter
    for description, guids in unclear.items():
        message = f"'{description}' does not identify a device, so these go by their GUIDs: {some(guids, 3)}"
        fix = "set host names and run rdma-ndd on servers, or give ibnetdiscover a --node-name-map"
        reading.note(nodes[guids[0]].line, message, fix)
        reading.unnamed.update(guids)
    return names


def _described(node: _Node) -> tuple[str, str]:
    description = " ".join(node.description.split())
    if " " in description and _FACTORY_DESCRIPTION.search(description) and not re.search(r" mlx\d_\d+$", description):
        return "", ""
    if node.kind != "CA":
        return plain_device(description), ""
    host, _, adapter = description.partition(" ")
    return (host, adapter) if device_key(host) else ("", "")
