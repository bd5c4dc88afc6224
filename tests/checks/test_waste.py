"""Hardware that is bought and does no work."""

import networkx as nx
import pytest
from support import design

import fabricdesign


def found(**keys):
    findings = fabricdesign.review(design(**{"gpus": 64} | keys)).findings
    return [finding for finding in findings if finding.rule == "idle-hardware"]


def topology(gpus, **keys):
    return {"gpus": gpus, "topology": keys}


CASES = {
    "cores": ("warning", topology(256, tiers=3), topology(256, tiers=3, pod_gpus=128)),
    "spines": ("warning", topology(64, min_spines=2), topology(256, min_spines=2)),
    "servers-per-leaf": ("warning", topology(64, servers_per_leaf=4), topology(64, servers_per_leaf=4, style="tor")),
    "racks-per-leaf": ("warning", topology(128, racks_per_leaf=1), topology(128, racks_per_leaf=4)),
    "leaves": ("warning", topology(64, leaves=8), topology(64, leaves=2)),
    "rail-only": ("warning", topology(64, style="rail-only"), topology(256, style="rail-only")),
    "growth": ("warning", topology(64, style="rail-only"), topology(64, style="rail-only", grow_to=512)),
    "ratio": ("warning", {"gpus": 256, "oversubscription": 0.25}, {"gpus": 256, "oversubscription": 0.5}),
    "one-server": ("note", {"gpus": 8}, {"gpus": 16}),
    "one-rack": ("note", {"gpus": 72, "server": "gb200-nvl72"}, {"gpus": 144, "server": "gb200-nvl72"}),
}


@pytest.mark.sweep
@pytest.mark.parametrize(("severity", "bad", "good"), CASES.values(), ids=CASES)
def test_the_wasteful_intent_has_a_finding_and_its_neighbor_has_none(severity, bad, good):
    assert [finding.severity for finding in found(**bad)] == [severity]
    assert found(**good) == []


@pytest.mark.slow
def test_idle_cores_lie_on_no_shortest_path():
    keys = topology(256, tiers=3)
    fabric = design(**keys).fabric
    links = [fabric.link(row) for row in range(len(fabric.links))]
    graph = nx.Graph((link.a_device, link.b_device) for link in links if not link.a_device.startswith("server"))
    leaves = [leaf.name for leaf in fabric.leaves]
    crossed = {name for leaf in leaves for path in nx.all_shortest_paths(graph, leaves[0], leaf) for name in path}
    (finding,) = found(**keys)
    assert set(finding.devices) == set(graph) - crossed
    assert finding.fix.startswith("leave out topology.tiers;")


def test_the_share_is_that_of_the_ports_in_use():
    # Four links go down and four up, of an SN5600's 128 at 400G.
    (finding,) = found(**topology(64, servers_per_leaf=4))
    assert finding.message == "the fullest of 16 leaves (sn5600) uses 6% of its ports"
