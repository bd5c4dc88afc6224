"""Reads the forwarding tables that OpenSM programmed, and follows them from every leaf to every adapter."""

from __future__ import annotations

import re
from collections.abc import Mapping

import numpy as np

from fabricdesign.analysis.deadlock import find_cycle
from fabricdesign.model import Ints
from fabricdesign.records import dataclass

_NODE_HEADING = re.compile(r'^(?P<kind>Switch|Ca)\s.*# "(?P<name>.*?)"', re.MULTILINE)
_PORT_LINE = re.compile(r'^\[(?P<port>\d+)\].*?"\[(?P<peer_port>\d+)\].*?#.*?"(?P<peer>.*?)"', re.MULTILINE)
_FORWARDING_TABLE = re.compile(r"^Unicast lids.*\('(?P<switch>.*)'\):$(?P<rows>(?:\n0x.*)*)", re.MULTILINE)
_PORTS_PER_NODE = 256
_ADAPTER_PORT = 1
_MAX_HOPS = 16
_NO_CHANNEL = -1

NodePort = tuple[str, int]
"""A node's description, and the number of one of its ports."""
ForwardingTables = Mapping[str, Mapping[int, int]]
"""For each switch, the port that leads to each LID."""


@dataclass(frozen=True)
class DiscoveredSubnet:
    """A subnet as ibnetdiscover found it, with each node named by its description."""

    peer: Mapping[NodePort, NodePort]
    adapter_lids: Mapping[str, int]


@dataclass(frozen=True)
class TracedRoutes:
    """What is wrong with a subnet's routes."""

    unreachable: list[tuple[str, str]]
    """Each leaf from which an adapter is not reached, with that adapter."""
    credit_loop: list[str]
    """The ports of one cycle that wait on each other for credits, if there is such a cycle."""


def read_subnet(ibnetdiscover_output: str) -> DiscoveredSubnet:
    peer = {}
    adapter_lids = {}
    for record in ibnetdiscover_output.split("\n\n"):
        heading = _NODE_HEADING.search(record)
        if not heading:
            continue
        for line in _PORT_LINE.finditer(record):
            peer[heading["name"], int(line["port"])] = (line["peer"], int(line["peer_port"]))
        lid = re.search(r"# lid (\d+)", record)
        if lid and heading["kind"] == "Ca":
            adapter_lids[heading["name"]] = int(lid[1])
    return DiscoveredSubnet(peer, adapter_lids)


def read_forwarding_tables(opensm_dump: str) -> ForwardingTables:
    """Read the tables from OpenSM's dump of them. The tool dump_fts would leave out ports above 127."""
    tables = {}
    for table in _FORWARDING_TABLE.finditer(opensm_dump):
        entries = re.findall(r"\n(\w+) (\d+)", table["rows"])
        tables[table["switch"]] = {int(lid, 16): int(port) for lid, port in entries}
    return tables


def trace_routes(subnet: DiscoveredSubnet, tables: ForwardingTables) -> TracedRoutes:
    """Send a packet from every leaf to every adapter, all of them one hop at a time.

    Nodes are numbered with the adapters first. A channel is an output port, numbered `node * _PORTS_PER_NODE + port`,
    and it waits for credits from the next channel that a route takes.
    """
    adapters = list(subnet.adapter_lids)
    switches = sorted({node for node, _ in subnet.peer} - set(adapters))
    names = adapters + switches
    numbers = {name: number for number, name in enumerate(names)}
    nowhere = len(names)  # This extra node is where a port with no cable leads.
    next_node = _next_node_by_channel(subnet, numbers, nowhere)

    # The port by which each node sends to each adapter. Port 0, for a missing entry, has no cable.
    output_port = np.zeros((nowhere + 1, len(adapters)), np.int64)
    for switch in tables.keys() & numbers.keys():
        output_port[numbers[switch]] = [tables[switch].get(lid, 0) for lid in subnet.adapter_lids.values()]

    # Each of the following arrays has an entry for each packet.
    adapter_numbers = np.arange(len(adapters))
    leaves = np.unique(next_node[adapter_numbers * _PORTS_PER_NODE + _ADAPTER_PORT])
    source = np.repeat(leaves, len(adapters))
    destination = np.tile(adapter_numbers, len(leaves))
    node = source.copy()
    last_channel = np.full(len(source), _NO_CHANNEL)
    waiting = []
    waited_on = []
    for _ in range(_MAX_HOPS):
        at_switch = (node >= len(adapters)) & (node != nowhere)
        channel = node[at_switch] * _PORTS_PER_NODE + output_port[node[at_switch], destination[at_switch]]
        waiting.append(last_channel[at_switch])
        waited_on.append(channel)
        node[at_switch] = next_node[channel]
        last_channel[at_switch] = channel

    lost_packets = np.flatnonzero(node != destination)
    loop = find_cycle(np.concatenate(waiting), np.concatenate(waited_on))
    return TracedRoutes(
        unreachable=[(names[source[packet]], names[destination[packet]]) for packet in lost_packets],
        credit_loop=[f"{names[channel // _PORTS_PER_NODE]}[{channel % _PORTS_PER_NODE}]" for channel in loop],
    )


def _next_node_by_channel(subnet: DiscoveredSubnet, numbers: Mapping[str, int], nowhere: int) -> Ints:
    next_node = np.full((nowhere + 1) * _PORTS_PER_NODE, nowhere)
    for (node, port), (peer, _) in subnet.peer.items():
        next_node[numbers[node] * _PORTS_PER_NODE + port] = numbers[peer]
    return next_node
