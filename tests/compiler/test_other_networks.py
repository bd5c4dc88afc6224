"""The front-end and management networks, as parts of one design."""

import csv
import io
import re
from collections import Counter
from functools import cache

import networkx as nx
import pytest
import yaml
from support import BASE, design
from support.whole_design import (
    check_dual_homing,
    check_management_links,
    check_nothing_is_used_twice,
    check_racks,
    frontend_leaves,
)

import fabricdesign
from fabricdesign import IntentError
from fabricdesign.bundle import tables
from fabricdesign.compiler import size_networks
from fabricdesign.intent import load_spec

FRONTEND = {"oversubscription": "3:1", "storage": {"nodes": 3, "links": 4}, "border": {"routers": 2}}
CASES = {
    "h100": {"gpus": 512, "frontend": FRONTEND | {"switch": "sn4700"}},
    "dpus": {"gpus": 256, "server": "dgx-b200", "frontend": FRONTEND | {"links": 4}},
    "nvl72": {"gpus": 288, "link_speed": "800G", "transport": "infiniband", "server": "gb300-nvl72"},
}
every_case = pytest.mark.parametrize("name", CASES)


@cache
def case(name):
    return design(**{"frontend": FRONTEND, "management": True} | CASES[name])


def rows(text):
    return list(csv.DictReader(io.StringIO(text)))


def refusal(**keys):
    with pytest.raises(IntentError) as raised:
        design(**{"gpus": 64} | keys)
    (problem,) = raised.value.problems
    return problem


@pytest.mark.sweep
@every_case
def test_the_networks_fit_together(name):
    assert fabricdesign.review(case(name)).errors == ()
    check_dual_homing(case(name))
    check_management_links(case(name))
    check_nothing_is_used_twice(case(name))
    check_racks(case(name), {})


def test_a_factory_rack_has_management_links_for_its_own_switches_and_shelves():
    links = case("nvl72").networks["management"].fabric.iter_links()
    ports = Counter(link.a_port.rstrip("0123456789") for link in links if link.a_device.startswith("server"))
    assert ports == {"bmc": 72, "dpu": 72, "rack": 4 * 17}


def test_the_front_end_survives_the_loss_of_any_switch():
    fabric = case("h100").networks["frontend"].fabric
    graph = fabric.to_networkx()
    switches = {switch.name for switch in fabric.switches}
    assert len(fabric.leaves) > 2
    for lost in switches:
        assert nx.is_connected(graph.subgraph(switches - {lost}))
        assert all(set(graph[host.name]) - {lost} for host in fabric.servers)


@pytest.mark.parametrize("links", [4, 6, 8])
def test_a_host_with_many_links_stays_on_one_pair(links):
    storage = {"nodes": 12, "links": links}
    built = design(
        gpus=64, frontend={"switch": {"ports": 10, "speed": "400G"}, "storage": storage, "border": {"routers": 1}}
    )
    assert len(built.networks["frontend"].fabric.leaves) > 2
    assert {len(leaves) for leaves in frontend_leaves(built).values()} == {2}


@pytest.mark.parametrize(("gpu_ratio", "frontend_ratio"), [(1, 3), (3, 1)])
def test_each_network_keeps_its_own_ratio(gpu_ratio, frontend_ratio):
    built = design(oversubscription=gpu_ratio, frontend={"switch": "sn4700", "oversubscription": frontend_ratio})
    for network, ratio in (("gpu", gpu_ratio), ("frontend", frontend_ratio)):
        down = Counter()
        up = Counter()
        fabric = built.networks[network].fabric
        for link in fabric.iter_links():
            down[link.b_device] += link.speed_gbps
            up[link.a_device] += link.speed_gbps
        assert max(down[leaf.name] / up[leaf.name] for leaf in fabric.leaves) == ratio


@pytest.mark.sweep
@pytest.mark.parametrize("addressing", [{}, {"prefix": "10.16.0.0/16"}, {"loopbacks": "10.4.0.0/16"}], ids=str)
def test_adding_networks_renumbers_nothing_in_the_gpu_fabric(addressing):
    alone = design(gpus=256, addressing=addressing)
    together = design(gpus=256, addressing=addressing, frontend=FRONTEND, management=True)
    assert tables.links_csv(alone.gpu_network) == tables.links_csv(together.gpu_network)
    before, after = (
        [(row["name"], row["asn"], row["loopback"]) for row in rows(tables.devices_csv(built, built.gpu_network))]
        for built in (alone, together)
    )
    assert before == after
    check_nothing_is_used_twice(together)


@every_case
def test_the_bom_is_a_recount_of_each_networks_files(name):
    built = case(name)
    counted = Counter()
    listed = Counter()
    for network_name, network in built.networks.items():
        devices = rows(tables.devices_csv(built, network))
        counted.update((network_name, row["model"], "") for row in devices if row["role"] in ("leaf", "spine", "core"))
        cables = rows(tables.cables_csv(network, built.floor))
        counted.update(
            (network_name, *part) for _, *part in {(r["cable"], r["cable_part"], r["length_m"]) for r in cables}
        )
        cages = {(r[f"{end}_device"], r[f"{end}_cage"], r[f"{end}_module"]) for r in cables for end in "ab"}
        counted.update((network_name, transceiver, "") for *_, transceiver in cages if transceiver)
    for row in rows(tables.bom_csv(built)):
        if row["network"] in built.networks and row["kind"] in ("switch", "module", "cable"):
            listed[row["network"], row["part"], row["length_m"]] += int(row["quantity"])
    assert listed == counted


@every_case
def test_rack_power_counts_each_device_once(name):
    built = case(name)
    servers = built.fabric.servers
    hosts_w = 1000 * (len(servers) * servers[0].model.power_kw + 3 * 1.5)
    switches_w = sum(line.quantity * line.unit_power_w for line in built.bom if line.kind == "switch")
    plugs_w = sum(line.quantity * line.unit_power_w for line in built.bom if line.kind != "switch")
    assert hosts_w + switches_w < built.rack_power_w().sum() < hosts_w + switches_w + plugs_w
    networks_w = sum(network.power_w().sum() for network in built.networks.values())
    assert built.rack_power_w().sum() == pytest.approx(hosts_w + networks_w)


@pytest.mark.parametrize(
    ("keys", "key", "message"),
    [
        ({"frontend": {"naming": {"leaf": "leaf{n:03}"}}}, "frontend.naming.leaf", "leaf001 is also the name"),
        ({"management": {"naming": {"leaf": ["SERVER0001"]}}}, "management.naming.leaf", "is also the name"),
        ({"frontend": {"naming": {"interface": "rail{n}"}}}, "frontend.naming.interface", "rail1 is also the name"),
        (
            {"frontend": {"naming": {"interface": ["a", "bmc"]}}, "management": True},
            "frontend.naming.interface",
            "bmc is also the name of a management port",
        ),
        ({"frontend": {"links": 3}}, "frontend.links", "can't be shared equally"),
        ({"management": {"switch": "sn5600"}}, "management.switch", "no 1G ports"),
    ],
)
def test_a_refusal_names_the_networks_own_key(keys, key, message):
    problem = refusal(**keys)
    assert ".".join(problem.key) == key and message in problem.message
    assert "link_speed" not in problem.fix


def test_a_speed_that_the_nic_lacks_is_refused_with_one_that_has_it():
    nic = re.search(r"set frontend.nic: (\S+)", refusal(frontend={"link_speed": "400G"}).fix)[1]
    fabric = design(gpus=64, frontend={"link_speed": "400G", "nic": nic}).networks["frontend"].fabric
    assert fabric.link(0).speed_gbps == 400


def test_a_management_network_too_large_for_its_spines_is_refused_with_some_that_suffice():
    intent = BASE | {"gpus": 131_072, "server": "dgx-b200", "management": True}
    with pytest.raises(IntentError) as raised:
        size_networks(load_spec(intent))
    switch = yaml.safe_load(raised.value.problems[0].fix.removeprefix("set management."))
    # Three ports on each server, and one on each of the GPU fabric's switches.
    assert size_networks(load_spec(intent | {"management": switch}))["management"].totals()["host_links"] == 54_272
