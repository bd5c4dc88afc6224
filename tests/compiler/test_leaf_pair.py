"""A front end without spines."""

import networkx as nx
import pytest
from support import BASE, design, table
from support.hall_intents import built_tables
from support.whole_design import check_dual_homing, check_nothing_is_used_twice

from fabricdesign import IntentError, load, review
from fabricdesign.analysis import bisection
from fabricdesign.configs import render_configs

PAIR = {"spines": False, "storage": {"nodes": 2, "links": 4}, "border": {"routers": 2}}


def peer_rows(bundle):
    return [row for row in table(bundle / "frontend-links.csv") if row["a_device"].startswith("fe-leaf")]


def test_every_leaf_reaches_every_host_after_any_one_failure():
    built = design(gpus=256, frontend=PAIR | {"oversubscription": "15:1"})
    check_dual_homing(built)
    check_nothing_is_used_twice(built)
    assert review(built, strict=True).passed
    fabric = built.networks["frontend"].fabric
    assert len(fabric.switches) == 2
    damaged = [fabric.without(links=[row]) for row in range(len(fabric.links))]
    for graph in (each.to_networkx() for each in damaged):
        leaves = [leaf.name for leaf in fabric.leaves]
        assert nx.is_connected(graph.subgraph(leaves))
        assert all(graph.degree(host.name) for host in fabric.servers)
    # The worst halves are the two leaves' ports, which only the two peer links join.
    assert (bisection(fabric).lower_gbps, bisection(fabric).upper_gbps) == (1600, 1600)


@pytest.mark.sweep
@pytest.mark.parametrize(
    "hardware", [{"nos": "sonic"}, {"nos": "cumulus"}, {"nos": "eos"}], ids=lambda keys: keys["nos"]
)
def test_each_leaf_peers_with_the_other_on_every_peer_link(hardware):
    built = design(gpus=256, frontend=PAIR | hardware)
    network = built.networks["frontend"]
    assert not [finding for finding in review(built).findings if finding.severity == "error"]
    texts = dict.fromkeys(("fe-leaf001", "fe-leaf002"), "")
    for switch, _, text in render_configs(built, set(texts)):
        texts[switch] += text
    for row in network.fabric.is_peer_link.nonzero()[0]:
        for leaf, addresses in zip(texts, (network.routing.links.b_ip, network.routing.links.a_ip), strict=True):
            assert ".".join(map(str, int(addresses[row]).to_bytes(4))) in texts[leaf]


@pytest.mark.slow
def test_it_grows_from_its_bundle_and_can_get_spines_later(tmp_path):
    first = built_tables(tmp_path, "first", BASE | {"gpus": 256, "frontend": PAIR})
    more = built_tables(tmp_path, "more", BASE | {"gpus": 320, "baseline": "first"})
    first.check_is_part_of(more, may_move_uplinks=True)
    # A leaf has 38 host links of 200G and then 46, and a peer link carries four.
    assert (len(peer_rows(tmp_path / "first")), len(peer_rows(tmp_path / "more"))) == (10, 12)
    assert review(load(tmp_path / "more"), strict=True).passed
    with_spines = load(BASE | {"gpus": 320, "baseline": tmp_path / "more", "frontend": {"spines": True}})
    assert not with_spines.networks["frontend"].fabric.is_peer_link.any()
    assert review(with_spines).passed


@pytest.mark.slow
def test_too_many_hosts_are_refused_with_a_ratio_that_works():
    with pytest.raises(IntentError, match=r"frontend.spines: .*\n.*set frontend.oversubscription: 2:1"):
        design(gpus=1200, frontend={"spines": False})
    design(gpus=1200, frontend={"spines": False, "oversubscription": "2:1"})


def test_hosts_in_two_halls_are_refused():
    with pytest.raises(IntentError, match=r"frontend.spines: the front end has hosts in 2 halls"):
        design(gpus=64, frontend={"spines": False}, site={"halls": 2})
