"""Cost by phase and by network, against the bills that building each size lists, and what is not included."""

import csv
import json
import shutil
from collections import Counter
from functools import cache

import pytest
from support import BASE, design
from support.bundles import build

import fabricdesign
from fabricdesign.diff.parts import part_changes
from fabricdesign.output.json_text import json_data
from fabricdesign.report.design_result import design_review_result
from fabricdesign.report.figures import design_figures
from fabricdesign.report.not_included import exclusions

SMALL = {"switch": {"ports": 32, "speed": "400G"}}
OTHER_NETWORKS = {"frontend": {"storage": {"nodes": 2}, "border": {"routers": 2}}, "management": True}
SIZES = (64, 136, 256)
GROWING = SMALL | OTHER_NETWORKS | {"topology": {"grow_to": 256}, "site": {"phases": [{"gpus": n} for n in SIZES]}}


@cache
def growing(gpus):
    return design(gpus=gpus, **GROWING)


def reviewed(built):
    return design_review_result(fabricdesign.review(built))


def phases_of(built):
    return json_data(reviewed(built))["phases"]


def listed_in(bundle):
    """Add up bom.csv by network, with spares."""
    totals = Counter()
    with (bundle / "bom.csv").open(encoding="utf-8-sig") as file:
        for row in csv.DictReader(file):
            totals[row["network"]] += (int(row["quantity"]) + int(row["spares"])) * float(row["unit_price"])
    return totals


def added_up(phases):
    totals = Counter()
    for phase in phases:
        for name, network in phase["networks"].items():
            totals[name] += network["cost"] + network["spares_cost"]
    return totals


@pytest.fixture(scope="module")
def bundles(tmp_path_factory):
    return {gpus: build(tmp_path_factory.mktemp("phase"), gpus=gpus, **GROWING) for gpus in SIZES}


@pytest.mark.slow
def test_the_phases_add_up_to_what_building_each_size_lists(bundles):
    phases = phases_of(growing(64))
    assert [(phase["status"], phase["gpus"]) for phase in phases] == [("now", 64), ("later", 136), ("later", 256)]
    for count, gpus in enumerate(SIZES, start=1):
        assert added_up(phases[:count]) == pytest.approx(listed_in(bundles[gpus]), abs=0.01)
        built = json.loads((bundles[gpus] / "review.json").read_text())
        phase = phases[count - 1]
        assert phase["racks"] == built["floor"]["racks"]
        assert phase["it_kw"] == pytest.approx(built["power"]["it_kw"], abs=0.001)
        assert phase["yearly_energy_cost"] == pytest.approx(built["power"]["yearly_energy_cost"], abs=1)


@pytest.mark.slow
def test_phases_before_today_count_as_today(bundles):
    phases = json.loads((bundles[136] / "review.json").read_text())["phases"]
    assert [phase["gpus"] for phase in phases] == [136, 256]


@pytest.mark.slow
def test_a_stored_bundle_has_the_same_phases(bundles):
    assert phases_of(fabricdesign.load(bundles[64])) == phases_of(growing(64))


def test_a_bundle_whose_prices_were_edited_does_not_price_its_growth(bundles, tmp_path):
    shutil.copytree(bundles[64], tmp_path / "edited")
    file = tmp_path / "edited" / "manifest.json"
    manifest = json.loads(file.read_text())
    manifest["intent"]["prices"] = {"currency": "EUR", "per_usd": 0.5}
    file.write_text(json.dumps(manifest))
    stored = fabricdesign.load(tmp_path / "edited")
    assert [phase["cost"] for phase in phases_of(stored)] == [pytest.approx(stored.bom.cost)]
    assert "growth" in {exclusion.item for exclusion in exclusions(stored)}


@pytest.mark.slow
def test_with_a_baseline_what_is_bought_is_what_diff_lists(tmp_path_factory):
    baseline = build(tmp_path_factory.mktemp("before"), gpus=64, **SMALL)
    keys = {"gpus": 256, "baseline": str(baseline), "management": True}
    bundle = build(tmp_path_factory.mktemp("after"), **keys)
    before = fabricdesign.load(baseline)
    after = design(**keys)
    standing, now = phases_of(after)
    buy = part_changes(before, after).buy
    assert (standing["status"], standing["gpus"]) == ("standing", 64)
    assert (now["cost"], now["spares_cost"]) == pytest.approx((buy.cost, buy.spares_cost))
    assert 0 < standing["cost"] <= before.bom.cost
    assert added_up([standing, now]) == pytest.approx(listed_in(bundle))
    assert phases_of(fabricdesign.load(bundle)) == [standing, now]
    assert dict(design_figures(reviewed(after), brief=True))["To buy"].startswith("about $")


def test_the_terminal_has_a_line_for_each_later_phase():
    rows = design_figures(reviewed(growing(64)), brief=True)
    assert [text.partition(":")[0] for label, text in rows if label == "Later"] == ["to 136 GPUs", "to 256 GPUs"]


def test_the_greedy_choice_is_left_to_verbose():
    result = reviewed(growing(64))
    assert "greedy" not in str(design_figures(result, brief=True))
    assert "against a greedy choice" in dict(design_figures(result))["Saving"]


@pytest.mark.parametrize(
    ("keys", "items"),
    [
        ({}, {"frontend", "management"}),
        (OTHER_NETWORKS, {"handoff"}),
        ({"transport": "infiniband", "frontend": True}, {"fabric_manager", "management"}),
        ({"cabling": {"structured": "racks", "copper": False}, **OTHER_NETWORKS}, {"panels", "handoff"}),
    ],
)
def test_what_is_not_included_follows_the_design(keys, items):
    always = {"servers", "racks", "storage", "border", "spare_switches", "power_cords", "licenses", "labor", "freight"}
    assert {exclusion.item for exclusion in exclusions(fabricdesign.load(BASE | {"gpus": 64} | keys))} == always | items
