"""Inferring a fabric from its cabling: a design comes back from its links, and damage to them is found."""

import json
import random
from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import EFFORT, design, reference, run
from support.fabrics import generic, sized, small_sizing

from fabricdesign.analysis import bisection, path_counts
from fabricdesign.compiler.topology import wire
from fabricdesign.errors import InputError
from fabricdesign.existing.inference import infer
from fabricdesign.existing.result import discovered_review_result
from fabricdesign.existing.review import review_discovered
from fabricdesign.existing.text import discovered_figures
from fabricdesign.model.discovered import DiscoveredTopology, Interface, ObservedLink
from fabricdesign.output.json_text import json_data


def links_of(*fabrics):
    links = (link for fabric in fabrics for link in fabric.iter_links())
    return [
        ObservedLink(
            a=Interface(x.a_device, x.a_port), b=Interface(x.b_device, x.b_port), speed_gbps=x.speed_gbps, place="f:1"
        )
        for x in links
    ]


def devices(links):
    return {end.device for link in links for end in (link.a, link.b)}


def scrambled(links, rng):
    """Give the devices meaningless names, and shuffle the links and the ends of each."""
    names = sorted(devices(links))
    new_name = dict(zip(names, (f"d{n}" for n in rng.sample(range(10**6), len(names))), strict=True))
    renamed = []
    for link in links:
        a, b = rng.sample([end._replace(device=new_name[end.device]) for end in (link.a, link.b)], 2)
        renamed.append(replace(link, a=a, b=b))
    return rng.sample(renamed, len(renamed))


def json_of(review):
    return json_data(discovered_review_result(review))


def figures(review):
    return dict(discovered_figures(discovered_review_result(review)))


def reviewed(links, unseen=()):
    return review_discovered(
        infer(DiscoveredTopology(links=tuple(links), collected=frozenset(devices(links) - set(unseen))))
    )


def found(review, rule):
    return [f"{finding.subject}: {finding.message}" for finding in review.findings if finding.rule == rule]


def assert_same(review, sizing, fabric):
    data = json_of(review)
    planned = bisection(fabric)
    assert data["size"] == sizing.totals() | {"pods": sizing.shape.pods, "rails": sizing.spec.rails}
    assert (data["bisection"]["lower_gbps"], data["bisection"]["upper_gbps"]) == (
        planned.lower_gbps,
        planned.upper_gbps,
    )
    assert review.context.paths == path_counts(fabric)
    assert [str(finding) for finding in review.findings if finding.rule != "single-switch"] == []


@pytest.mark.sweep
@pytest.mark.parametrize("seed", range(5 * EFFORT + 1))
def test_a_design_comes_back_from_its_links(seed):
    rng = random.Random(seed)
    sizing = small_sizing(rng, 96, [8, 12, 16])
    fabric = wire(sizing)
    assert_same(reviewed(scrambled(links_of(fabric), rng)), sizing, fabric)


@pytest.mark.sweep
@pytest.mark.parametrize("style", ["rail-optimized", "rail-only", "tor"])
def test_other_networks_are_set_apart(style):
    made = design(gpus=136, topology={"style": style}, frontend={"storage": {"nodes": 2, "links": 4}}, management=True)
    review = reviewed(scrambled(links_of(*(network.fabric for network in made.networks.values())), random.Random(0)))
    assert_same(review, made.gpu_network.sizing, made.fabric)
    assert sorted(network["kind"] for network in json_of(review)["networks"]) == ["gpu", "management", "other"]


def test_servers_with_more_links_than_most_switches():
    made = design(gpus=72, oversubscription="2:1", switch=generic(12), topology={"style": "rail-only", "min_spines": 2})
    assert_same(reviewed(links_of(made.fabric)), made.gpu_network.sizing, made.fabric)


def two_tiers(**keys):
    return links_of(wire(sized(**{"gpus": 128, "server": {"gpus": 4}, "switch": generic(16)} | keys)))


def test_numbered_ports_and_no_speeds():
    numbers = {}
    links = [
        [Interface(e.device, str(numbers.setdefault(e.port, len(numbers)))) for e in (x.a, x.b)] for x in two_tiers()
    ]
    review = reviewed(
        scrambled([ObservedLink(a=a, b=b, speed_gbps=None, place="f:1") for a, b in links], random.Random(0))
    )
    data = json_of(review)
    assert [data["size"][key] for key in ("gpus", "leaves", "spines")] == [128, 16, 8]
    assert (data["bisection"]["upper_gbps"], data["bisection"]["upper_links"]) == (None, 64)
    assert "Gb/s" not in str(figures(review))


def test_a_missing_cable_is_told_from_one_that_was_not_seen():
    *links, gone = two_tiers()
    leaf = gone.a.device
    spine = gone.b.device
    assert found(reviewed(links, [leaf]), "missing-uplinks") == [f"{leaf}: lacks 1 uplink: 1 of 1 to {spine}"]
    blind = reviewed(links, [leaf, spine])
    assert blind.passed
    assert "1 usual link could not be observed" in found(blind, "not-collected")[0]


def test_damage_to_servers():
    links = two_tiers()
    first, second = links[:2]
    links[0] = replace(first, b=second.b)
    links[1] = replace(second, b=first.b)
    links[20] = replace(links[20], speed_gbps=200)
    gone = links.pop(50)
    review = reviewed(links)
    assert {finding.rule: finding.subject.split(":")[0] for finding in review.findings} == {
        "rail-alignment": links[0].a.device,
        "link-speed": links[20].a.device,
        "missing-server-links": gone.a.device,
        "reachability": gone.a.device,
    }
    assert [finding.fix.split()[0] for finding in review.findings if finding.rule == "rail-alignment"] == ["swap"]


def test_a_cable_to_the_wrong_spine_is_a_surplus_and_a_gap():
    *links, before, last = two_tiers()
    review = reviewed([*links, before, replace(last, b=Interface(before.b.device, "swp99"))])
    leaf = last.a.device
    assert found(review, "surplus-uplinks") == [f"{leaf}: has 2 links to {before.b.device}, where 1 is usual"]
    assert found(review, "missing-uplinks") == [f"{leaf}: lacks 1 uplink: 1 of 1 to {last.b.device}"]


def test_a_link_on_the_right_rail_of_other_servers_is_misplaced():
    links = two_tiers()
    moved = links[0]
    far = next(link for link in links if link.a.port == moved.a.port and link.b.device != moved.b.device)
    (finding,) = reviewed([replace(moved, b=Interface(far.b.device, "swp99")), *links[1:]]).findings
    assert (finding.rule, finding.fix) == ("server-placement", f"move it to {moved.b.device}")


def test_a_second_fabric_of_like_servers_is_pointed_out():
    def renamed(end):
        return end._replace(device=f"x{end.device}")

    other = [replace(link, a=renamed(link.a), b=renamed(link.b)) for link in two_tiers(gpus=64)]
    (said,) = found(reviewed(two_tiers() + other), "separate-fabric")
    assert "16 hosts on the GPU servers' ports" in said


def test_deadlock_is_not_checked_and_every_rule_that_runs_is_explained():
    data = json_of(reviewed(two_tiers()))
    assert "pfc-deadlock" in set(data["rules"]["need_intent"]) - set(data["rules"]["run"])
    assert "deadlock_cycle" not in data
    listed = json.loads(run("rules", "--format", "json").stdout)["rules"]
    explained = {row["rule"] for row in listed if not row["on_configs"]}
    assert explained == {*data["rules"]["run"], *data["rules"]["need_intent"]}
    assert "Only in review --cables" in run("rules", "missing-uplinks").stdout


def test_an_access_switch_is_no_leaf_with_missing_uplinks():
    result = run("review", "--cables", reference("field-files/avd/FABRIC-topology.csv"), "--format", "json")
    data = json.loads(result.stdout)
    assert (result.exit_code, data["size"]["leaves"], len(data["untiered_links"])) == (0, 4, 10)


def test_a_leaf_with_no_uplinks_stays_in_its_fabric():
    review = reviewed([link for link in two_tiers() if link.a.device != "leaf003"])
    assert found(review, "missing-uplinks") == ["leaf003: lacks 8 uplinks: 8 of 8 in all"]
    assert found(review, "reachability")


@pytest.mark.parametrize(
    ("keys", "a", "b", "why"),
    [
        ({}, "leaf001", "leaf002", "joins two leaves"),
        ({"link_speed": "800G", "topology": {"planes": 2}}, 0, 1, "joins two planes"),
        ({"gpus": 256}, "leaf001", "core001", "joins a leaf to a core"),
        ({"gpus": 256}, "leaf001", "spine032", "leads to a spine of another pod"),
        ({"gpus": 256}, "core001", "top", "leads to a fourth tier"),
    ],
)
def test_a_link_that_fits_no_tier_is_the_only_finding(keys, a, b, why):
    links = two_tiers(**keys)
    if a == 0:
        a = links[0].b.device
        b = links[-1].b.device
    (finding,) = reviewed(
        [*links, ObservedLink(a=Interface(a, "swp99"), b=Interface(b, "swp99"), speed_gbps=400, place="f:2")]
    ).findings
    assert (finding.rule, finding.message[: len(why)]) == ("untiered-link", why)


ENDS = st.builds(
    Interface, st.sampled_from("abcdefghijkl"), st.sampled_from(["", "1", "2", "eth0", "swp1", "r0p1", "r0p2"])
)
LINKS = st.lists(
    st.builds(ObservedLink, a=ENDS, b=ENDS, speed_gbps=st.sampled_from([None, 1, 400, 400]), place=st.just("f:1")),
    max_size=30,
)


@pytest.mark.slow
@settings(max_examples=40, derandomize=True, deadline=None, database=None)
@given(LINKS, st.frozensets(st.sampled_from("abcdef")), st.sampled_from(["", "infiniband"]))
def test_any_topology_gives_a_review_or_an_input_error(links, collected, protocol):
    try:
        review = review_discovered(
            infer(DiscoveredTopology(links=tuple(links), collected=collected, protocol=protocol))
        )
    except InputError as error:
        assert "no host" in str(error)
        return
    data = json.loads(json.dumps(json_of(review), allow_nan=False))
    assert data["size"]["leaves"] > 0
    assert "Bisection" in figures(review)


@pytest.mark.slow
def test_a_real_infiniband_cluster():
    result = run("review", "--cables", reference("field-files/topograph/ibnetdiscover.out"), "--format", "json")
    data = json.loads(result.stdout)
    assert [data["size"][key] for key in ("leaves", "spines", "leaf_spine_links", "rails")] == [31, 9, 532, 4]
    assert sum(gap["missing"] for gap in data["missing_uplinks"]) == 31 * 9 * 2 - 532
    crossed = [finding["subject"].split(":")[0] for finding in data["findings"] if finding["rule"] == "rail-alignment"]
    assert (crossed, result.exit_code) == (["b08-p1-dgx-08-c01"], 1)


@pytest.mark.slow
def test_the_ocp_map_has_two_networks():
    command = "review", "--cables", reference("field-files/ocp/opg-256-rail.connectivity-map.csv"), "--format", "json"
    for options, size in (((), [256, 4, 2]), (("--network", "fe-leaf-02"), [64, 2, 1])):
        assert [json.loads(run(*command, *options).stdout)["size"][key] for key in ("gpus", "leaves", "spines")] == size


@pytest.mark.sweep
@pytest.mark.parametrize("form", ["text", "json", "markdown", "junit", "sarif"])
def test_several_files_in_each_format(form, tmp_path):
    rows = [",".join((*link.a, *link.b, "400")) for link in two_tiers(gpus=32)]
    files = [tmp_path / "a.csv", tmp_path / "b.csv"]
    for file, half in zip(files, (rows[::2], rows[1::2]), strict=True):
        file.write_text("\n".join(["a_device,a_port,b_device,b_port,speed_gbps", *half]))
    command = "review", "--cables", *files, "--format", form
    assert run(*command, "--strict").exit_code == 0
    failed = run(*command, "--fail", "leaf001")
    assert (failed.exit_code, "GPU ports with no link" in failed.stdout) == (1, True)
    assert run(*command, "--fail", "leaf001:cage1").exit_code == run("review", *files).exit_code == 2


def test_without_speeds_findings_count_links():
    *links, _ = (replace(link, speed_gbps=None) for link in two_tiers(gpus=64))
    review = reviewed(links)
    assert "has from 1 to 2 links to each spine" in found(review, "even-striping")[0]
    assert "split differently" not in str(found(review, "survey-input"))


def test_split_ports_below_and_whole_ones_above_put_counted_links_in_doubt():
    path = reference("field-files/ocp/opg-256-rail.connectivity-map.csv")
    findings = json.loads(run("review", "--cables", path, "--format", "json").stdout)["findings"]
    (warning,) = (finding["message"] for finding in findings if finding["severity"] == "warning")
    assert "(E1/1/1) and their uplinks (E1/33) are split differently" in warning
