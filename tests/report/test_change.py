"""The review of a changed, mixed or repaired design."""

from dataclasses import replace
from functools import cache

import pytest
from support import BASE, design

import fabricdesign
from fabricdesign.compiler import compile_spec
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
