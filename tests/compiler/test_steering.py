"""`requirements.min_after_failure` steers the design. What it achieves is recounted with networkx's max-flow."""

import json
import re
from collections import Counter
from itertools import product

import networkx as nx
import pytest
from support import design, intent_file, run

import fabricdesign

SWITCHES = ["link", "module", "switch"]
SMALL = {"gpus": 16, "server": {"gpus": 2}, "switch": {"ports": 16, "speed": "400G"}}


def asking(share, failures=None):
    requirements = {"min_after_failure": share}
    if failures:
        requirements["failures"] = failures
    return {"requirements": requirements}


def findings(built, rule):
    return [finding for finding in fabricdesign.review(built).findings if finding.rule == rule]


def is_met(built):
    return not findings(built, "required-after-failure")


def links(built):
    fabric = built.fabric
    return {
        (link.a_device, link.a_port, link.b_device, link.b_port) for link in map(fabric.link, range(len(fabric.links)))
    }


def places(built):
    return {name: (built.floor.racks[rack].name, unit) for name, (rack, unit) in built.floor.places.items()}


def splits(counts, total):
    """List every way to take `total` items from heaps of these sizes."""
    if not counts:
        return [()] if total == 0 else []
    return [(first, *rest) for first in range(min(counts[0], total) + 1) for rest in splits(counts[1:], total - first)]


def share_left(built, failed, halvings=None):
    """Find the least max-flow between halves of a one-plane fabric's GPUs, as a share of full bisection.

    By default every halving is tried. GPUs of one leaf that both live, or are both lost, are interchangeable.
    """
    graph = nx.DiGraph()
    heaps = Counter()
    hosts = {server.name for server in built.fabric.servers}
    for lower, _, upper, _ in sorted(links(built)):
        is_lost = bool({lower, upper} & set(failed))
        if lower in hosts:
            heaps["lost" if is_lost else upper] += 1
        elif not is_lost:
            capacity = graph.get_edge_data(lower, upper, {"capacity": 0})["capacity"] + 1
            graph.add_edges_from([(lower, upper), (upper, lower)], capacity=capacity)
    half = heaps.total() // 2
    flows = []
    for split in (halvings or splits)(list(heaps.values()), half):
        graph.add_nodes_from(["from", "to"])
        for (leaf, gpus), sending in zip(heaps.items(), split, strict=True):
            if leaf != "lost":
                graph.add_edge("from", leaf, capacity=sending)
                graph.add_edge(leaf, "to", capacity=gpus - sending)
        flows.append(nx.maximum_flow_value(graph, "from", "to"))
    return min(flows) / half


def whole_leaves(counts, total):
    """List the halvings that take whole heaps in turn, starting from each."""
    for start in range(len(counts)):
        split = [0] * len(counts)
        for heap in (*range(start, len(counts)), *range(start)):
            split[heap] = min(counts[heap], total - sum(split))
        yield split


@pytest.mark.sweep
@pytest.mark.parametrize(("share", "ratio"), [(50, "1:1"), (50, "2:1"), (25, "4:1")])
def test_every_halving_keeps_the_share_after_every_switch_fails(share, ratio):
    built = design(**SMALL, oversubscription=ratio, **asking(f"{share}%", SWITCHES))
    assert findings(built, "steered-design")
    assert is_met(built)
    assert min(share_left(built, [switch.name]) for switch in built.fabric.switches) >= share / 100


@pytest.mark.slow
@pytest.mark.parametrize(
    ("keys", "share"),
    [
        ({"gpus": 256}, 75),
        ({"gpus": 512, "oversubscription": "2:1"}, 49),
        ({"gpus": 256, "switch": {"ports": 16, "speed": "400G"}, "oversubscription": {"leaf": 1, "spine": 4}}, 30),
    ],
)
def test_a_steered_fabric_keeps_the_share_that_the_unsteered_one_lacks(keys, share):
    def least(built):
        first_of_each_tier = {switch.tier: switch.name for switch in reversed(built.fabric.switches)}
        return min(share_left(built, [name], whole_leaves) for name in first_of_each_tier.values())

    steered = design(**keys, **asking(f"{share}%", ["switch"]))
    assert is_met(steered)
    assert least(design(**keys)) < share / 100 <= least(steered)


@pytest.mark.slow
def test_no_fixed_shape_with_fewer_switches_meets_it():
    keys = SMALL | {"gpus": 32} | asking("70%", ["switch"])
    switches = len(design(**keys).fabric.switches)
    tried = 0
    for leaves, spines in product(range(2, switches, 2), range(2, switches)):
        if leaves + spines >= switches:
            continue
        try:
            fixed = design(**keys, topology={"leaves": leaves, "spines": spines})
        except fabricdesign.IntentError:
            continue
        tried += 1
        assert not is_met(fixed)
    assert tried


def test_a_requirement_that_holds_changes_nothing():
    built = design(gpus=256, **asking("50%", SWITCHES))
    plain = design(gpus=256)
    assert (links(built), places(built)) == (links(plain), places(plain))
    assert not fabricdesign.review(built).findings


@pytest.mark.slow
def test_the_note_gives_the_difference_between_the_bills():
    built = design(gpus=256, **asking("75%", SWITCHES))
    (note,) = findings(built, "steered-design")
    added = int(re.search(r"adds about \$([\d,]+)", note.message)[1].replace(",", ""))
    assert added == pytest.approx(built.bom.cost - design(gpus=256).bom.cost, rel=0.01)


def test_version_1_is_not_steered():
    built = design(gpus=256, version=1, **asking("75%", SWITCHES))
    assert links(built) == links(design(gpus=256, version=1))
    assert "version: 2" in findings(built, "required-after-failure")[0].fix


@pytest.mark.slow
def test_a_stated_count_is_kept_and_named():
    built = design(gpus=256, topology={"spines": 2}, **asking("75%", ["switch"]))
    assert links(built) == links(design(gpus=256))
    (error,) = findings(built, "required-after-failure")
    assert "the stated spines" in error.message
    assert "leave out topology.spines" in error.fix


@pytest.mark.slow
@pytest.mark.parametrize("required", ["100%", "51.2T"])
def test_what_nothing_meets_is_left_unsteered_with_values_that_work(required):
    built = design(gpus=256, **asking(required, ["switch"]))
    assert links(built) == links(design(gpus=256))
    (error,) = findings(built, "required-after-failure")
    highest, standing = re.findall(r"set it to ([\d.]+[%G])", error.fix)
    assert is_met(design(gpus=256, **asking(highest, ["switch"])))
    assert not fabricdesign.review(design(gpus=256, **asking(standing, ["switch"]))).findings


@pytest.mark.slow
def test_size_the_bundle_and_its_manifest_all_agree(tmp_path):
    intent = intent_file(tmp_path, gpus=256, **asking("75%", SWITCHES))
    assert run("build", intent, "-o", tmp_path / "out").exit_code == 0
    built = fabricdesign.load(intent)
    stored = fabricdesign.load(tmp_path / "out")
    rebuilt = fabricdesign.load(json.loads((tmp_path / "out/manifest.json").read_text())["intent"])
    assert (links(rebuilt), places(rebuilt)) == (links(built), places(built))
    assert findings(stored, "steered-design")[0].message == findings(built, "steered-design")[0].message
    sizes = [json.loads(run("size", path, "--format", "json").stdout) for path in (intent, tmp_path / "out")]
    assert sizes[0]["leaves"] + sizes[0]["spines"] == len(built.fabric.switches)
    assert sizes[0]["reasons"] == sizes[1]["reasons"]
    assert "min_after_failure" in sizes[0]["reasons"]["leaves"]


@pytest.mark.slow
def test_a_change_adds_spines_and_keeps_what_stands(tmp_path):
    keys = {"gpus": 256, "topology": {"servers_per_leaf": 32}}
    assert run("build", intent_file(tmp_path, **keys), "-o", tmp_path / "old").exit_code == 0
    old = fabricdesign.load(tmp_path / "old")
    new = design(gpus=256, baseline=str(tmp_path / "old"), **asking("75%", ["switch"]))
    assert is_met(new)
    assert len(new.fabric.switches) > len(old.fabric.switches)
    assert places(old).items() <= places(new).items()
    assert {link for link in links(old) if link[0].startswith("server")} <= links(new)
    (error,) = findings(
        design(gpus=256, baseline=str(tmp_path / "old"), **asking("80%", ["switch"])), "required-after-failure"
    )
    assert "what stands" in error.message


@pytest.mark.slow
def test_each_build_is_a_part_of_the_next_and_a_stated_phase_is_steered_for():
    keys = {"topology": {"grow_to": 1024}, **asking("80%", ["switch"])}
    (error,) = findings(design(gpus=512, **keys), "required-after-failure")
    assert "site.phases" in error.fix
    keys["site"] = {"phases": [{"gpus": 512}, {"gpus": 1024}]}
    today = design(gpus=512, **keys)
    full = design(gpus=1024, **keys)
    assert is_met(today)
    assert is_met(full)
    assert links(today) < links(full)
    assert places(today).items() < places(full).items()


@pytest.mark.slow
def test_one_spare_spine_is_enough_where_the_leaves_have_ports_for_it():
    keys = {"gpus": 576, "server": "gb200-nvl72", "transport": "infiniband", "topology": {"racks_per_leaf": 1}}
    built = design(**keys, **asking("90%", ["switch"]))
    assert is_met(built)
    assert (len(design(**keys).fabric.switches), len(built.fabric.switches)) == (32 + 9, 32 + 10)
    assert share_left(built, ["spine010"], whole_leaves) == 1


@pytest.mark.slow
def test_the_bill_decides_and_not_the_count_of_links():
    keys = {"oversubscription": "2:1", "site": {"placement": "cheapest"}, **asking("40%", ["switch"])}
    fewest_links = design(**keys, topology={"uplinks_per_leaf": 35, "spines": 5})
    assert is_met(fewest_links)
    steered = design(**keys)
    assert len(steered.fabric.links) > len(fewest_links.fabric.links)
    assert steered.bom.cost < fewest_links.bom.cost
