"""The rule `rack-resilience`: each cause, what is nobody's fault, and that its fixes work."""

import re
from dataclasses import replace
from functools import cache

import pytest
from support import design
from support.bundles import build
from support.fabrics import generic

import fabricdesign
from fabricdesign.analysis import with_failures
from fabricdesign.checks import RULES
from fabricdesign.checks.rule import RuleContext

OTHER_NETWORKS = {"frontend": {"border": {"routers": 2}}, "management": True}


def findings(built):
    contexts = (RuleContext(built, network) for network in built.networks.values())
    return [finding for context in contexts for finding in RULES["rack-resilience"].findings(context)]


@cache
def resilient():
    return design(gpus=1024, link_speed="800G", server="dgx-b300", **OTHER_NETWORKS)


def moved_beside(built, name, neighbor):
    """Put a device on top of the rack of another."""
    places = {**built.floor.places, name: (built.floor.places[neighbor][0], 99)}
    return replace(built, floor=replace(built.floor, places=places))


def test_the_default_layout_has_no_finding():
    assert findings(resilient()) == []


@pytest.mark.parametrize(
    ("name", "neighbor", "text"),
    [
        (
            "leaf009-p1",
            "leaf001-p1",
            "losing {} takes a link from 128 of 128 servers; the limit is 64, as for one leaf",
        ),
        ("server0128", "leaf001-p1", "losing {} takes a link from 65 of 128 servers"),
        ("fe-leaf003", "fe-leaf001", "losing {} takes a front-end link from 118 of 128 servers; the limit is 60"),
        ("fe-spine003", "fe-spine001", "{} holds 3 of the 3 front-end spines of its network; the limit is 2"),
        ("oob-spine002", "oob-spine001", "{} holds 2 of the 2 management spines"),
        ("spine001-p2", "spine001-p1", "{} holds switches of 2 planes"),
        ("fe-leaf002", "fe-leaf001", r"{} holds both leaves of \d+ dual-homed hosts: fe-leaf001, fe-leaf002"),
        ("border2", "border1", "{} holds 2 of the 2 border routers"),
    ],
)
def test_one_device_in_the_wrong_rack_is_a_warning_that_names_the_rack(name, neighbor, text):
    rack = resilient().floor.rack_of(neighbor).name
    found = findings(moved_beside(resilient(), name, neighbor))
    (finding,) = (finding for finding in found if re.match(text.format(rack), finding.message))
    assert (finding.severity, finding.subject) == ("warning", rack)
    assert name in finding.devices


def test_a_pod_is_judged_as_well_as_its_plane():
    built = design(gpus=64, server={"gpus": 2}, switch=generic(8))
    first, *others = (spine.name for spine in built.fabric.spines if spine.pod == 0)
    for name in others:
        built = moved_beside(built, name, first)
    assert any("4 of the 4 spines of its pod; the limit is 2" in finding.message for finding in findings(built))


def test_leaves_out_of_order_are_a_note_in_a_resilient_layout():
    built = resilient()
    places = dict(built.floor.places)
    places["leaf001-p1"], places["leaf002-p1"] = places["leaf002-p1"], places["leaf001-p1"]
    (finding,) = findings(replace(built, floor=replace(built.floor, places=places)))
    assert finding.severity == "note"
    assert finding.message.startswith("the rail group of leaf001-p1 does not stand together in rail order")


@pytest.mark.slow
def test_version_1_and_its_bundle_are_warned_of_and_the_fix_works(tmp_path):
    found = findings(design(version=1))
    assert {finding.severity for finding in found} == {"warning"}
    assert all(finding.fix.startswith("set site.placement: resilient, with version: 2") for finding in found)
    stored = fabricdesign.load(build(tmp_path, version=1))
    assert not any("site.placement" in finding.fix for finding in findings(stored))
    assert [finding.message for finding in findings(stored)] == [finding.message for finding in found]
    assert findings(design(version=2, site={"placement": "resilient"})) == []


def test_a_pin_is_named_and_removing_it_works():
    def with_pinned(*devices):
        return design(gpus=256, site={"racks": [{"name": "A1", "devices": list(devices)}]})

    (finding,) = findings(with_pinned("spine001", "spine002"))
    assert finding.fix.startswith("remove the pin of spine002 from site.racks[0].devices")
    assert findings(with_pinned("spine001")) == []


def test_a_rack_with_too_many_servers_of_its_own_is_told_how_many_to_hold():
    keys = {"gpus": 64, "switch": generic(32), "topology": {"style": "tor"}}
    finding, *_ = findings(design(**keys, site={"servers_per_rack": 4}))
    assert finding.fix == "set site.servers_per_rack: 2"
    assert findings(design(**keys, site={"servers_per_rack": 2})) == []


def test_a_factory_rack_is_nobodys_fault():
    topology = {"style": "tor", "servers_per_leaf": 6}
    built = design(gpus=144, server="gb200-nvl72", transport="infiniband", topology=topology)
    assert max(len({link.a_device for link in built.fabric.iter_links() if link.b_device == "leaf001"}), 36 / 8) < 18
    assert findings(built) == []


@pytest.mark.sweep
@pytest.mark.parametrize("gpus", [16, 272, 1024])
def test_a_first_phase_is_judged_by_the_full_size(gpus):
    assert findings(design(gpus=gpus, switch="sn4700", topology={"grow_to": 2048}, **OTHER_NETWORKS)) == []


@pytest.mark.parametrize("part", ["leaf001-p1", "server0001", "fe-leaf001", "server0001:rail0p1"])
def test_a_failure_is_no_fault_of_the_layout(part):
    assert findings(with_failures(resilient(), [part])) == []


@pytest.mark.parametrize(("leaves_with_servers", "kind"), [(True, "server"), (False, "network")])
def test_a_front_end_leaf_gets_no_rack_to_itself_unless_asked(leaves_with_servers, kind):
    built = design(gpus=2048, frontend=True, site={"leaves_with_servers": leaves_with_servers})
    assert {built.floor.rack_of(leaf.name).kind for leaf in built.networks["frontend"].fabric.leaves} == {kind}
    assert findings(built) == []
