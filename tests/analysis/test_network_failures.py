"""The failures of every network, against failing each part in turn in a networkx graph."""

import json
from collections import Counter
from functools import cache
from random import Random

import networkx as nx
import pytest
from support import EFFORT, design, intent_file, run
from support.fabrics import generic

from fabricdesign.analysis import with_failures
from fabricdesign.analysis.failures import parts_by_tier
from fabricdesign.analysis.network_failures import network_failures
from fabricdesign.errors import InputError
from fabricdesign.model import SERVER

OTHERS = {"frontend": {"storage": {"nodes": 3}, "border": {"routers": 2}}, "management": True}
INTENTS = {
    "two tiers": {"gpus": 256, **OTHERS, "site": {"placement": "cheapest"}},
    "three tiers": {
        "gpus": 160,
        "frontend": {"switch": generic(8), "storage": {"nodes": 3, "links": 4}, "border": {"routers": 2}},
        "site": {"placement": "cheapest"},
    },
    "no spines": {"gpus": 64, "frontend": OTHERS["frontend"] | {"spines": False}},
    "resilient": {"gpus": 128, **OTHERS, "frontend": OTHERS["frontend"] | {"switch": generic(16)}},
}


@cache
def built(name):
    return design(**INTENTS[name])


def recounted(network, lost_rows, down):
    """Give the harm to each service, by climbing from every host in a directed graph."""
    fabric = network.fabric
    upward = nx.DiGraph()
    upward.add_nodes_from(fabric.names)
    links = [link for row, link in enumerate(fabric.iter_links()) if row not in lost_rows]
    upward.add_edges_from((link.a_device, link.b_device) for link in links)
    if not fabric.spines:
        leaves = {leaf.name for leaf in fabric.leaves}
        upward.add_edges_from((link.b_device, link.a_device) for link in links if link.a_device in leaves)
    above = {name: nx.descendants(upward, name) for name in fabric.names}
    running = [host for host in fabric.servers if host.name not in down]
    servers = [host.name for host in running if host.role == "server"]
    if network.name == "management":
        # These networks have two tiers, so that the way in is a spine.
        ports = Counter(fabric.names[host] for host in fabric.endpoints.server)
        on_leaf = Counter(link.b_device for link in links if link.a_device in ports)
        leaves = [leaf.name for leaf in fabric.leaves if above[leaf.name] or not fabric.spines]
        joined = [[other for other in leaves if other == leaf or above[other] & above[leaf]] for leaf in leaves]
        largest = max(joined, key=lambda group: sum(on_leaf[leaf] for leaf in group), default=[])
        reached = Counter(link.a_device for link in links if link.b_device in largest)
        lost = [host.role == "server" for host in running if reached[host.name] < ports[host.name]]
        return {"management": (sum(lost), len(lost) - sum(lost), 0)}
    harm = {}
    for service in ("storage", "border"):
        providers = [host.name for host in fabric.servers if host.role == service]
        missed = [sum(not above[server] & above[provider] for provider in providers) for server in servers]
        some = [count for count in missed if 0 < count < len(providers)]
        harm[service] = (missed.count(len(providers)) if providers else 0, max(some, default=0), len(some))
    return harm


def worst_of(harms):
    """Give each service's greatest harm, and the greatest of those that lose the most devices."""
    found = [(service, figures) for harm in harms for service, figures in harm.items() if any(figures)]
    worst = set()
    for service in {service for service, _ in found}:
        ranked = sorted(figures for other, figures in found if other == service)
        most_devices = max(figures[1] for figures in ranked)
        worst.add((service, ranked[-1]))
        worst.add((service, [figures for figures in ranked if figures[1] == most_devices][-1]))
    return worst


def servers_of(fabric, rows):
    return {fabric.link(row).a_device for row in rows} & {host.name for host in fabric.servers if host.role == "server"}


def assert_as_recounted(cluster):
    *by_network, by_rack = network_failures(cluster)
    others = [network for network in cluster.networks.values() if network.name != "gpu"]
    for failure in by_network:
        network = cluster.networks[failure.network]
        (parts,) = (parts for parts in parts_by_tier(network.fabric, None) if parts.kind == failure.kind)
        losses = [set(parts.rows(part).tolist()) for part in range(parts.count)]
        assert failure.servers_affected == max(len(servers_of(network.fabric, rows)) for rows in losses)
        expected = worst_of(recounted(network, rows, cluster.down_devices) for rows in losses)
        assert {(worst.cut_off.service, worst.cut_off.harm) for worst in failure.cut_off} == expected, failure

    harms = []
    affected = []
    for index in range(len(cluster.floor.racks)):
        down = {name for name, (rack, _) in cluster.floor.places.items() if rack == index}
        servers = set()
        for network in cluster.networks.values():
            links = enumerate(network.fabric.iter_links())
            rows = {row for row, link in links if {link.a_device, link.b_device} & down}
            servers |= servers_of(network.fabric, rows)
            if network in others and rows:
                harms.append(recounted(network, rows, down | cluster.down_devices))
        affected.append(len(servers))
    assert by_rack.servers_affected == max(affected)
    assert {(worst.cut_off.service, worst.cut_off.harm) for worst in by_rack.cut_off} == worst_of(harms)


@pytest.mark.slow
@pytest.mark.parametrize("name", INTENTS)
def test_the_worst_failures_are_those_of_trying_every_part(name):
    assert_as_recounted(built(name))


@pytest.mark.parametrize("seed", range(4 * EFFORT))
def test_so_they_are_where_parts_have_failed_already(seed):
    random = Random(seed)
    cluster = built(list(INTENTS)[seed % len(INTENTS)])
    others = [network.fabric for network in cluster.networks.values() if network.name != "gpu"]
    switches = [switch.name for fabric in others for switch in fabric.switches]
    pairs = [f"{link.a_device}:{link.b_device}" for fabric in others for link in fabric.iter_links()]
    damaged = with_failures(
        cluster, [*random.sample(switches, random.randrange(min(3, len(switches)))), *random.sample(pairs, 6)]
    )
    assert_as_recounted(damaged)
    now = (recounted(network, (), damaged.down_devices) for name, network in damaged.networks.items() if name != "gpu")
    assert {(cut_off.service, cut_off.harm) for cut_off in damaged.failed.cut_off} == worst_of(now)


@pytest.mark.parametrize("name", INTENTS)
def test_each_example_does_what_is_said_of_it(name):
    cluster = built(name)
    for failure in network_failures(cluster):
        left = with_failures(cluster, [failure.example])
        lost = set()
        for network in cluster.networks.values():
            links = set(network.fabric.iter_links()) - set(left.networks[network.name].fabric.iter_links())
            lost |= {link.a_device for link in links if link.a_device.startswith("server")}
        assert len(lost) == failure.servers_affected == left.failed.servers_affected_in_any_network, failure
        for worst in failure.cut_off:
            assert worst.cut_off in with_failures(cluster, [worst.example]).failed.cut_off


@pytest.mark.slow
def test_the_summary_gives_the_most_switches_that_lose_management_beside_the_most_servers(tmp_path):
    keys = {"gpus": 512, "switch": generic(32), "management": True}
    fabric = design(**keys).networks["management"].fabric
    hosts = {host.name: host.role for host in fabric.servers}
    ports = {(link.b_device, link.a_device) for link in fabric.iter_links() if link.a_device in hosts}
    servers = Counter(leaf for leaf, host in ports if hosts[host] == "server")
    switches = Counter(leaf for leaf, host in ports if hosts[host] != "server")
    most_servers = max(servers.values())
    most_switches = max(switches.values())
    assert all(switches[leaf] < most_switches for leaf in servers if servers[leaf] == most_servers)

    intent = intent_file(tmp_path, **keys)
    summary = " ".join(run("review", intent).stdout.split()).partition("Cut off at worst, ")[2]
    table = " ".join(run("review", intent, "--verbose").stdout.split()).partition("In other networks")[2]
    for words in (summary, table):
        assert f"management from {most_servers} servers" in words
        assert f" {most_switches} other devices" in words


def test_a_dual_homed_host_survives_one_leaf_and_not_both():
    cluster = built("two tiers")
    assert with_failures(cluster, ["fe-leaf001"]).failed.cut_off == ()
    storage, border = with_failures(cluster, ["fe-leaf001,fe-leaf002"]).failed.cut_off
    assert (storage.service, storage.servers_cut_off) == ("storage", 32)
    assert (border.service, border.servers_cut_off) == ("border", 32)


def test_hosts_on_one_leaf_need_no_spine():
    cluster = built("resilient")
    fabric = cluster.networks["frontend"].fabric
    beside_border = {link.a_device for link in fabric.iter_links() if link.b_device == "fe-leaf001"}
    far_servers = [host for host in fabric.servers if host.role == "server" and host.name not in beside_border]
    border = with_failures(cluster, [spine.name for spine in fabric.spines]).failed.cut_off[-1]
    assert 0 < border.servers_cut_off == len(far_servers) < 16


@pytest.mark.parametrize(
    ("part", "links", "other_links"),
    [
        ("server0001", 8, 2),
        ("server0001:fe1", 0, 1),
        ("server0001:bmc", 0, 1),
        ("server0001:fe-leaf002", 0, 1),
        ("server0001-bmc", 0, 1),
        ("server0001:cage1", 2, 0),
        ("STORAGE001", 0, 2),
        ("leaf001:eth0", 0, 1),
    ],
)
def test_fail_takes_parts_of_any_network(part, links, other_links):
    failed = with_failures(built("resilient"), [part]).failed
    assert (failed.links, failed.other_links) == (links, other_links)
    assert failed.servers_affected == min(links, 1)


def test_a_misspelled_part_of_another_network_gets_a_suggestion():
    with pytest.raises(InputError, match="fe-leaf001"):
        with_failures(built("two tiers"), ["fe-leaf0001"])
    with pytest.raises(InputError, match="did you mean bmc"):
        with_failures(built("two tiers"), ["server0001:bmc0"])


def test_without_other_networks_there_are_no_rows():
    cluster = design(gpus=64)
    assert (cluster.fabric.is_gpu_server == (cluster.fabric.tier == SERVER)).all()
    assert network_failures(cluster) == ()


@pytest.mark.slow
def test_the_commands_give_servers_first_and_say_what_is_cut_off(tmp_path):
    intent = intent_file(tmp_path, **INTENTS["two tiers"])
    text = run("review", intent).stdout
    assert "at worst, a switch affects 32 servers, cuts off" in text
    assert "all storage from " in text
    for options in (["--verbose"], ["--format", "markdown"]):
        text = run("review", intent, *options).stdout
        assert text.index("Servers affected") < text.index("GPUs cut off") < text.index("rack, in all networks")

    assert "leaf001: 32 servers affected, " in run("review", intent, "--fail", "leaf001").stdout
    both_leaves = ["--fail", "fe-leaf001,fe-leaf002", "--trials", "1"]
    assert "cuts off all storage from 32 servers; the border from 32" in run("simulate", intent, *both_leaves).stdout
    data = json.loads(run("simulate", intent, "--fail", "leaf001", "--trials", "1", "--format", "json").stdout)
    assert data["damage"]["servers_affected"] == 32
