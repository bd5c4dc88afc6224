"""A finding's fix, applied as it is written, removes the finding and brings no error."""

import re

import pytest
from support import design
from support.bundles import build

import fabricdesign


def findings(**keys):
    return fabricdesign.review(design(**keys)).findings


def only(rule, **keys):
    (finding,) = [finding for finding in findings(**keys) if finding.rule == rule]
    return finding


def assert_clear_of(rule, **keys):
    assert [finding for finding in findings(**keys) if finding.rule == rule or finding.severity == "error"] == []


@pytest.mark.sweep
@pytest.mark.parametrize(
    "keys",
    [
        {"gpus": 24},
        {"gpus": 64, "topology": {"style": "tor"}},
        {"gpus": 64, "link_speed": "800G"},
        {"gpus": 64, "transport": "infiniband"},
        {"gpus": 256, "topology": {"style": "rail-only"}},
        {"gpus": 72, "server": "gb200-nvl72"},
    ],
    ids=str,
)
def test_more_leaves_end_a_single_switch(keys):
    leaves = int(re.search(r"topology.leaves: (\d+)", only("single-switch", **keys).fix)[1])
    assert_clear_of("single-switch", **keys | {"topology": keys.get("topology", {}) | {"leaves": leaves}})


def test_no_count_of_leaves_is_offered_to_one_server():
    assert "topology" not in only("single-switch", gpus=8).fix


def test_the_way_out_of_spraying_is_one_that_the_switch_has():
    keys = {"gpus": 256, "server": "mi300x-8gpu-generic", "nos": "cumulus"}
    fix = only("spray-reordering", **keys, routing={"load_balancing": "spray"}).fix
    mode = re.search(r"load_balancing: (\w+);", fix)[1]
    assert_clear_of("spray-reordering", **keys, routing={"load_balancing": mode})


def test_one_switch_reorders_nothing():
    keys = {"gpus": 64, "server": "mi300x-8gpu-generic", "nos": "cumulus", "routing": {"load_balancing": "spray"}}
    assert_clear_of("spray-reordering", **keys)


@pytest.mark.slow
def test_two_thin_tiers_multiply():
    keys = {"gpus": 1024, "topology": {"pod_gpus": 256}}
    thin = {"oversubscription": {"leaf": 4, "spine": 16}}
    finding = only("thin-uplinks", **keys, **thin)
    review = fabricdesign.review(design(**keys, **thin))
    assert f"come to {512 * 400 / review.bisection.upper_gbps:g}:1" in finding.message
    spine = int(re.search(r"spine to (\d+):1", finding.fix)[1])
    assert_clear_of("thin-uplinks", **keys, oversubscription={"leaf": 4, "spine": spine})


def test_more_power_is_not_offered_where_cooling_is_the_limit():
    def site(free_kw):
        return {"cooling": "air", "racks": [{"name": name, "free_kw": free_kw} for name in ("A1", "A2")]}

    assert only("new-racks", gpus=96, site=site(90)).fix.endswith("air cooling holds each to 45 kW")
    assert only("new-racks", gpus=64, site=site(35)).fix.endswith("or kW")
    assert_clear_of("new-racks", gpus=64, site=site(45))


TWINS = {"gpus": 64, "link_speed": "800G", "transport": "infiniband", "switch": "q3200-ra"}


def dollars(text):
    return int(re.search(r"\$([\d,]+)", text)[1].replace(",", ""))


@pytest.mark.sweep
@pytest.mark.parametrize("keys", [TWINS, TWINS | {"topology": {"grow_to": 128}}], ids=["today", "growing"])
def test_another_switch_ends_idle_twins_for_the_stated_sum(keys):
    finding = only("idle-twin", **keys)
    twins = design(**keys)
    (boxes,) = twins.bom.of_kind("switch")
    assert dollars(finding.message) == boxes.quantity // 2 * boxes.unit_price
    fixed = keys | {"switch": re.match(r"set switch: ([\w-]+),", finding.fix)[1]}
    assert_clear_of("idle-twin", **fixed)
    saved = twins.bom.cost - design(**fixed).bom.cost
    assert dollars(finding.fix) == pytest.approx(abs(saved), rel=0.01)
    assert ("less in all" if saved > 0 else "more in all") in finding.fix


def test_a_switch_that_the_intent_does_not_build_with_is_not_offered():
    keys = TWINS | {"devices": {"leaf001": {"switch": "q3200-ra"}}}
    assert "set switch" not in only("idle-twin", **keys).fix


@pytest.mark.slow
@pytest.mark.parametrize("keys", [{"gpus": 96}, {"gpus": 96, "vendor": "arista", "management": True}], ids=str)
def test_a_front_end_without_spines_saves_the_stated_sum(keys):
    finding = only("frontend-spines", **keys, frontend=True)
    assert finding.fix.startswith("set frontend.spines: false;")
    saved = design(**keys, frontend=True).bom.cost - design(**keys, frontend={"spines": False}).bom.cost
    assert dollars(finding.message) == pytest.approx(saved, rel=0.01)
    assert_clear_of("frontend-spines", **keys, frontend={"spines": False})
    assert_clear_of("frontend-spines", **keys, frontend={"spines": True})


@pytest.mark.slow
def test_spines_that_the_intent_needs_get_no_note():
    keys = {"gpus": 32, "frontend": True}
    spine = design(**keys).networks["frontend"].fabric.switches[-1]
    assert spine.role == "spine"
    assert_clear_of("frontend-spines", **keys, devices={spine.name: {"switch": spine.model.id}})


@pytest.mark.slow
def test_a_bundle_keeps_its_tried_fixes_and_a_change_from_it_gets_none(tmp_path):
    keys = TWINS | {"frontend": True}
    bundle = build(tmp_path, **keys)
    planned = findings(**keys)
    assert {"idle-twin", "frontend-spines"} <= {finding.rule for finding in planned}
    assert fabricdesign.review(fabricdesign.load(bundle)).findings == planned
    changed = {finding.rule: finding for finding in findings(**keys, baseline=str(bundle))}
    assert "frontend-spines" not in changed
    assert "set switch" not in changed["idle-twin"].fix
