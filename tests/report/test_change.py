"""The review of a changed, mixed or repaired design."""

import json
from dataclasses import replace
from functools import cache

import pytest
from support import BASE, design, intent_file, run
from support.bundles import build

import fabricdesign
from fabricdesign.compiler.stages import compile_spec
from fabricdesign.diff.cable_work import cable_work
from fabricdesign.diff.numbered_links import numbered_links
from fabricdesign.enums import NetworkName
from fabricdesign.intent import load_spec
from fabricdesign.model.change import MoveProof
from fabricdesign.output.json_text import json_data
from fabricdesign.report.change import change_rows
from fabricdesign.report.design_result import design_review_result
from fabricdesign.report.figures import design_figures
from fabricdesign.report.html.page import report_html

SMALL = {"switch": {"ports": 16, "speed": "400G"}}


def reviewed(cluster):
    return design_review_result(fabricdesign.review(cluster))


@cache
def doubled():
    """Go from 8 leaves on 4 spines to 16 on 8: half of the 64 uplinks move, and 64 server links and 64 uplinks come."""
    return reviewed(compile_spec(load_spec(BASE | SMALL | {"gpus": 128}), baseline=design(gpus=64, **SMALL)))


def test_a_change_in_json():
    change = json_data(doubled())["change"]
    assert change["baseline_gpus"] == 64
    assert change["networks"]["gpu"] == {
        "kept_links": 96,
        "moved_links": 32,
        "status": "optimal",
        "bound": 32,
        "unplugged_links": 32,
        "added_links": 160,
        "added_devices": {"server": 8, "leaf": 8, "spine": 4},
        "link_work": {"move": 32, "remove": 0, "add": 128},
        "replaced_switches": {},
    }


def test_a_change_in_words():
    rows = dict(design_figures(doubled()))
    assert rows["Rewiring"] == (
        "GPU fabric: 96 links kept, 32 moved (proven the fewest for these switches), 128 new; "
        "adds 8 servers, 8 leaves, 4 spines"
    )
    assert "diff" in rows["Work order"]
    assert "Saving" not in rows
    assert "proven optimal for this floor plan" not in rows["Optics"]
    assert '<section id="change">' in report_html(doubled())


def test_moves_that_are_not_proven_give_their_bound():
    cluster = doubled().overview.design
    unproven = replace(cluster.change.networks[NetworkName.GPU], proof=MoveProof(moved_links=32, bound=30))
    result = reviewed(replace(cluster, change=replace(cluster.change, networks={NetworkName.GPU: unproven})))
    assert "32 moved (at least 30 must)" in dict(change_rows(result.overview.change, 128))["Rewiring"]


def test_a_retired_server_is_not_counted():
    result = reviewed(design(gpus=64, devices={"server0002": {"retired": True}}))
    data = json_data(result)
    assert "change" not in data
    assert data["size"]["gpus"] == 56
    assert data["totals"]["cost_per_gpu"] == pytest.approx(data["totals"]["cost"] / 56, abs=0.01)
    assert "<b>56</b>" in report_html(result)


REPAIRS = {
    "server0007": {"retired": True},
    "spine002": {"unusable_ports": ["Ethernet0"]},
    "spine003": {"switch": "sn5610", "nos": "cumulus"},
}


@pytest.mark.sweep
@pytest.mark.parametrize(("gpus", "devices"), [(256, REPAIRS), (264, REPAIRS), (512, REPAIRS), (384, {}), (128, {})])
def test_links_are_counted_as_diff_counts_them(gpus, devices):
    keys = {"gpus": 256, "frontend": True, "management": True, "topology": {"min_spines": 4}}
    baseline = design(**keys)
    changed = compile_spec(load_spec(BASE | keys | {"gpus": gpus, "devices": devices}), baseline=baseline)
    work = cable_work(*numbered_links(baseline, changed))
    for action in ("move", "remove", "add"):
        counted = sum(getattr(network.link_work, action) for network in changed.change.networks.values())
        assert counted == len(work.links_by_action[action].old), action


def test_a_repair_in_words():
    keys = {"gpus": 256, "topology": {"min_spines": 4}}
    changed = compile_spec(load_spec(BASE | keys | {"devices": REPAIRS}), baseline=design(**keys))
    assert dict(design_figures(reviewed(changed)))["Rewiring"] == (
        "GPU fabric: 502 links kept, 2 moved, 8 removed, 0 new; replaces 1 spine, whose links are plugged in again"
    )


@pytest.mark.slow
def test_both_stripings_of_a_change_are_shown(tmp_path):
    bundle = build(tmp_path, gpus=512)
    trades = []
    for striping in ("uneven", "even"):
        path = intent_file(tmp_path, baseline=str(bundle), gpus=520, topology={"striping": striping})
        trade = json.loads(run("size", path, "--format", "json").stdout)["rewiring_trade"]
        changed = fabricdesign.load(path)
        assert trade[f"{striping}_switches"] == len(changed.gpu_network.fabric.switches)
        assert trade[f"{striping}_moves"] == changed.change.networks[NetworkName.GPU].link_work.move
        assert "topology.striping: uneven" in run("size", path).stdout
        assert ("Striping" in dict(design_figures(reviewed(changed)))) == (striping == "even")
        trades.append(trade)
    assert trades[0] == trades[1]


def test_no_striping_is_offered_where_it_saves_nothing():
    assert "Striping" not in dict(design_figures(doubled()))


def test_a_standing_cable_keeps_an_accessory_that_the_catalog_has_dropped(tmp_path):
    trunk = {"id": "own-trunk", "like": "mpo12-trunk", "accessories": {"own-adapter": 2}, "price_usd": 1}
    parts = {"accessories": [{"id": "own-adapter", "like": "adapter-mpo12", "price_usd": 1}], "cords": [trunk]}
    (tmp_path / "parts.yaml").write_text(json.dumps(parts), encoding="utf-8")
    keys = {"gpus": 64, "cabling": {"structured": "racks", "fiber": "single-mode"}}
    baseline = design(catalog=str(tmp_path / "parts.yaml"), **keys)
    changed = compile_spec(load_spec(BASE | keys), baseline=baseline)
    assert "own-adapter" in [line.part for line in changed.bom.of_kind("accessory")]
    assert list(changed.bom.of_kind("accessory")) == list(baseline.bom.of_kind("accessory"))
