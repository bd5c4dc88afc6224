"""Repairing a layout of intent version 1: the fixes that are advised, the documented recipe, and what is protected."""

import json
import re
import shutil
from pathlib import Path

import pytest
import yaml
from support import design, intent_file, run, table
from support.bundles import build, tables_on_disk
from support.work_order import check_steps

import fabricdesign

SPINES = ["spine003", "spine004"]
GAP = {"name": "R01-08", "row": 1, "position": 8}


@pytest.fixture(scope="module")
def old(tmp_path_factory):
    return build(tmp_path_factory.mktemp("old"), gpus=512, version=1)


def findings(built, rule):
    return [finding for finding in fabricdesign.review(built).findings if finding.rule == rule]


def diff(old, new, *flags):
    return json.loads(run("diff", old, new, "--format", "json", *flags).stdout)


def least_share(data):
    return min(step["bisection_lower_gbps"] for step in data["steps"]) / data["bisection_floor"]["intact_gbps"]


@pytest.mark.slow
def test_the_documented_recipe_works(old, tmp_path):
    text = (Path(__file__).parents[2] / "docs/floor.md").read_text()
    recipe = re.search(r"### Repairing.*?```yaml\n(.*?)```", text, re.DOTALL)[1]
    recipe += "gpus: 512\noversubscription: 1:1\nlink_speed: 400G\n"
    shutil.copytree(old, tmp_path / "built")
    (tmp_path / "repair.yaml").write_text(recipe)
    repaired = tmp_path / "repaired"
    assert run("build", tmp_path / "repair.yaml", "-o", repaired).exit_code == 0
    for source in (tmp_path / "repair.yaml", repaired):
        rules = {finding.rule for finding in fabricdesign.review(fabricdesign.load(source)).findings}
        assert not rules & {"rack-resilience", "new-racks", "cable-room"}
    data = diff(old, repaired)
    check_steps(old, repaired, data)
    # One of four leaves is down, and the other three lack one of four spines.
    assert least_share(data) == 3 / 4 * 3 / 4

    spines_moved = build(tmp_path, gpus=512, baseline=str(old), site={"racks": [GAP | {"devices": SPINES}]})
    (tmp_path / "repair.yaml").write_text(recipe.replace("built", "bundle"))
    assert least_share(diff(old, spines_moved)) == least_share(diff(spines_moved, tmp_path / "repair.yaml")) == 0.75


@pytest.mark.slow
@pytest.mark.parametrize(
    "keys",
    [
        {"gpus": 512},
        {"gpus": 256, "topology": {"planes": 2}, "server": "dgx-b300", "link_speed": "800G"},
        {"gpus": 64, "frontend": {"border": {"routers": 2}}},
        {"gpus": 512, "site": {"halls": 2, "hall_distance_m": 10}},
    ],
)
def test_the_pins_that_a_bundles_review_gives_clear_their_warning(tmp_path, keys):
    bundle = build(tmp_path, version=1, **keys)
    repaired = fabricdesign.load(bundle)
    racks = []
    while fixes := [finding.fix for finding in findings(repaired, "rack-resilience") if "{" in finding.fix]:
        rack = yaml.safe_load(re.search(r"\{.*\}", fixes[0])[0])
        for earlier in racks:
            earlier["devices"] = [name for name in earlier["devices"] if name not in rack["devices"]]
        racks.append(rack)
        assert len(racks) <= 5
        repaired = design(**keys | {"baseline": str(bundle), "site": {"racks": racks}})
    assert racks
    assert not [finding for finding in findings(repaired, "rack-resilience") if " holds " in finding.message]


@pytest.mark.slow
def test_a_rack_failure_under_a_baseline_is_met_by_pins(old):
    keys = {"gpus": 512, "baseline": str(old), "requirements": {"min_after_failure": "50%"}}
    (finding,) = findings(design(**keys), "required-after-failure")
    assert finding.fix.startswith("list new racks under site.racks, and spread the devices of R01-09 over them")
    racks = [
        {"name": f"N{n}", "row": 2, "position": n, "devices": [f"spine00{n}", f"leaf00{n}"]} for n in (1, 2, 3, 4)
    ] + [{"name": "N5", "row": 2, "position": 5, "devices": ["leaf005", "leaf006"]}]
    assert findings(design(**keys, site={"racks": racks}), "required-after-failure") == []


def test_a_pin_to_a_gap_is_told_to_list_the_rack(old):
    with pytest.raises(fabricdesign.IntentError) as raised:
        design(gpus=512, baseline=str(old), devices={"spine003": {"rack": "R01-08"}})
    (problem,) = raised.value.problems
    assert "list it under site.racks" in problem.fix
    assert "R01-09" not in problem.fix


def test_only_racks_that_the_baseline_lacks_are_new(old):
    grown = design(gpus=576, baseline=str(old), site={"racks": [GAP | {"devices": SPINES}]})
    added = {rack.name for rack in grown.floor.racks} - {row["rack"] for row in table(old / "racks.csv")} - {"R01-08"}
    (finding,) = findings(grown, "new-racks")
    assert f"so {len(added)} new" in finding.message


@pytest.mark.slow
def test_another_finding_of_the_same_rule_and_rack_is_new(old, tmp_path):
    intent = intent_file(tmp_path, gpus=512, baseline=str(old), site={"racks": [GAP | {"devices": SPINES}]})
    changes = diff(old, intent)["findings"]
    assert [finding["message"].split(";")[0] for finding in changes["new"]] == ["904 cables end in R01-09"]
    assert any(finding["message"].startswith("240 DACs") for finding in changes["gone"])


@pytest.mark.slow
def test_a_finding_whose_figures_change_is_not_new(old, tmp_path):
    changes = diff(old, intent_file(tmp_path, gpus=512, version=1, site={"dacs_per_rack": 100}))["findings"]
    assert changes["new"] == changes["gone"] == []


@pytest.mark.slow
@pytest.mark.parametrize("gpus", [512, 520])
def test_the_default_version_replaces_no_layout_unless_forced(old, tmp_path, gpus):
    bundle = shutil.copytree(old, tmp_path / "bundle")
    result = run("build", intent_file(tmp_path, gpus=gpus), "-o", bundle)
    assert result.exit_code == 2
    assert all(word in result.stderr for word in ("`version: 1`", "`baseline`", "--force"))
    assert tables_on_disk(bundle) == tables_on_disk(old)
    assert tables_on_disk(build(tmp_path, "--force", gpus=gpus)) != tables_on_disk(old)


@pytest.mark.slow
@pytest.mark.parametrize(
    "keys",
    [
        {"version": 1},
        {"version": 2},
        {"baseline": "bundle"},
        {"site": {"placement": "cheapest"}},
        {"site": {"placement": "cheapest", "servers_per_rack": 2}},
    ],
)
def test_a_rebuild_in_which_the_default_moves_nothing_needs_no_force(old, tmp_path, keys):
    bundle = shutil.copytree(old, tmp_path / "bundle")
    assert run("build", intent_file(tmp_path, gpus=512, **keys), "-o", bundle).exit_code == 0
