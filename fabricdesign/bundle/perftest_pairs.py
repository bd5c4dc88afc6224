"""Pairs the servers' ports for perftest, so that the tests together cross every leaf and spine."""

from __future__ import annotations

import numpy as np

from fabricdesign.analysis.credits import sustained_gbps
from fabricdesign.enums import LoadBalancing
from fabricdesign.model import CORE, LEAF, ROLES, SERVER, SPINE, Bools, Design, Fabric, Floats, Ints, Network
from fabricdesign.model.coded_texts import CodedTexts
from fabricdesign.model.columns import distinct_rows, rows_by
from fabricdesign.model.texts import address_texts
from fabricdesign.output.csv_pieces import coded_csv_text
from fabricdesign.records import dataclass
from fabricdesign.simulation.goodput import goodput

_FEWEST_QUEUE_PAIRS = 8
_MOST_QUEUE_PAIRS = 1024
_MISSED_UPLINK_CHANCE = 0.01
"""The chance that hashing leaves any uplink of the whole fabric without a flow."""


@dataclass(frozen=True, kw_only=True)
class _Pairs:
    """A row for each test, with the rows of its two servers' links."""

    sender: Ints
    receiver: Ints


def perftest_pairs_csv(design: Design) -> str:
    """List the tests by round. Each port sends in one test and receives in one, if its tenant has another server."""
    network = design.gpu_network
    fabric = network.fabric
    links = fabric.links
    pairs = _pair_ports(design)
    rounds = _rounds(fabric, pairs)
    order = np.argsort(rounds, kind="stable")
    pairs = _Pairs(sender=pairs.sender[order], receiver=pairs.receiver[order])

    port_names = [port.name for port in fabric.ports]
    addresses = network.routing.links.a_ip if network.routing else np.zeros(len(links), np.int64)
    columns = {"round": CodedTexts.numerals(rounds[order])}
    for end, rows in (("sender", pairs.sender), ("receiver", pairs.receiver)):
        columns[end] = CodedTexts.picked(fabric.names, links.a[rows])
        columns[f"{end}_port"] = CodedTexts.picked(port_names, links.a_port[rows])
        columns[f"{end}_address"] = CodedTexts.each_once(address_texts(addresses[rows]))
        columns[f"{end}_leaf"] = CodedTexts.picked(fabric.names, links.b[rows])
    columns["crosses"] = _highest_tiers(fabric, pairs)
    columns["queue_pairs"] = CodedTexts.numerals(_queue_pairs(fabric, pairs))
    columns["expect_gbps"] = CodedTexts.numerals(_expected_gbps(network, pairs), ".1f")
    return coded_csv_text(columns)


def _pair_ports(design: Design) -> _Pairs:
    """Pair the ports of each tenant in each plane, since no others can reach each other."""
    fabric = design.gpu_network.fabric
    links = fabric.links
    rows = np.flatnonzero(fabric.link_tier == SERVER)
    rows = rows[np.lexsort((links.a[rows], links.b[rows], fabric.pod[links.b[rows]]))]
    tenant = np.array(design.spec.tenant_by_server)[fabric.position[links.a[rows]]]
    first_of_group, group = distinct_rows(fabric.plane[links.b[rows]], tenant)

    senders = []
    receivers = []
    for members in rows_by(group, len(first_of_group)):
        ring = rows[members]
        partner = np.roll(ring, -_ring_step(fabric, ring))
        is_other_server = links.a[ring] != links.a[partner]
        senders.append(ring[is_other_server])
        receivers.append(partner[is_other_server])
    return _Pairs(sender=np.concatenate(senders), receiver=np.concatenate(receivers))


def _ring_step(fabric: Fabric, ring: Ints) -> int:
    """Choose how far along a ring of ports, sorted by pod and leaf, each one's partner is.

    A step as long as the largest pod, or in one pod as the fullest leaf, leads out of each. It is lengthened until it
    leads no port to its own server.
    """
    leaf = fabric.links.b[ring]
    server = fabric.links.a[ring]
    pod = fabric.pod[leaf]
    block = leaf if (pod == pod[0]).all() else pod
    shortest = min(int(np.bincount(block).max()), len(ring) // 2)
    # A server's ports rule out at most one step for each two of them.
    most_ports = int(np.bincount(server).max())
    steps = range(shortest, min(shortest + most_ports**2, len(ring)))
    fewest_clashes = len(ring) + 1
    best_step = shortest
    for step in steps:
        clashes = int((server == np.roll(server, -step)).sum())
        if clashes < fewest_clashes:
            fewest_clashes = clashes
            best_step = step
        if clashes == 0:
            break
    return best_step


def _rounds(fabric: Fabric, pairs: _Pairs) -> Ints:
    """Give each test the first round, from 1, in which its servers are idle and it shares no leaf's links one way."""
    links = fabric.links
    # Each of these has a bit for every round that is taken.
    busy = [0] * len(fabric.devices)
    sending = [0] * len(fabric.devices)
    receiving = [0] * len(fabric.devices)
    ends = (links.a[pairs.sender], links.b[pairs.sender], links.a[pairs.receiver], links.b[pairs.receiver])
    rounds = []
    for sender, first_leaf, receiver, last_leaf in zip(*(end.tolist() for end in ends), strict=True):
        taken = busy[sender] | busy[receiver] | sending[first_leaf] | receiving[last_leaf]
        first_free = ~taken & (taken + 1)
        busy[sender] |= first_free
        busy[receiver] |= first_free
        sending[first_leaf] |= first_free
        receiving[last_leaf] |= first_free
        rounds.append(first_free.bit_length())
    return np.array(rounds, np.int64)


def _leaves_its_leaf(fabric: Fabric, pairs: _Pairs) -> Bools:
    leaves: Bools = fabric.links.b[pairs.sender] != fabric.links.b[pairs.receiver]
    return leaves


def _highest_tiers(fabric: Fabric, pairs: _Pairs) -> CodedTexts:
    leaves_its_pod = fabric.pod[fabric.links.b[pairs.sender]] != fabric.pod[fabric.links.b[pairs.receiver]]
    return CodedTexts.picked(ROLES, np.select([leaves_its_pod, _leaves_its_leaf(fabric, pairs)], [CORE, SPINE], LEAF))


def _queue_pairs(fabric: Fabric, pairs: _Pairs) -> Ints:
    """Give each test so many flows that, hashed at random, they leave no leaf's uplink untried.

    Of `u` uplinks, `n` flows miss a given one with a chance below exp(-n/u).
    """
    links = fabric.links
    device_count = len(fabric.devices)
    is_uplink = fabric.link_tier == LEAF
    uplinks = np.bincount(links.a[is_uplink], minlength=device_count)
    crosses = _leaves_its_leaf(fabric, pairs)
    first_leaf = links.b[pairs.sender]
    tests = np.bincount(first_leaf[crosses], minlength=device_count)
    flows_per_uplink = np.log(max(1, is_uplink.sum()) / _MISSED_UPLINK_CHANCE)
    needed = np.where(crosses, uplinks[first_leaf] * flows_per_uplink / np.maximum(1, tests[first_leaf]), 1)
    needed = np.clip(needed, _FEWEST_QUEUE_PAIRS, _MOST_QUEUE_PAIRS)
    return np.asarray(2 ** np.ceil(np.log2(needed)), np.int64)


def _expected_gbps(network: Network, pairs: _Pairs) -> Floats:
    """Work out the payload rate of the slower server link, or of a leaf's uplinks if those carry less."""
    fabric = network.fabric
    links = fabric.links
    share = goodput(network)
    gbps = sustained_gbps(network)
    is_uplink = fabric.link_tier == LEAF
    if network.sizing.spec.load_balancing == LoadBalancing.DESTINATION:
        # All flows to one port take one path.
        uplink_gbps = np.full(len(fabric.devices), np.inf)
        np.minimum.at(uplink_gbps, links.a[is_uplink], gbps[is_uplink])
    else:
        uplink_gbps = np.bincount(links.a[is_uplink], gbps[is_uplink], len(fabric.devices))
    at_servers = np.minimum(gbps[pairs.sender], gbps[pairs.receiver]) * share.plain
    at_leaves = np.minimum(uplink_gbps[links.b[pairs.sender]], uplink_gbps[links.b[pairs.receiver]]) * share.configured
    return np.where(_leaves_its_leaf(fabric, pairs), np.minimum(at_servers, at_leaves), at_servers)
