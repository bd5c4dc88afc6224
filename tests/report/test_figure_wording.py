"""A review's lines speak only of what the design has."""

import pytest
from support import design

import fabricdesign
from fabricdesign.enums import Placement
from fabricdesign.report.design_result import design_review_result
from fabricdesign.report.figures import design_figures
from fabricdesign.report.placement import PlacementResult, placement_text
from fabricdesign.report.totals import CostTotals


def figures(**keys):
    return dict(design_figures(design_review_result(fabricdesign.review(design(**keys))), brief=True))


@pytest.mark.sweep
@pytest.mark.parametrize(
    ("keys", "scope"),
    [
        ({"gpus": 64}, ""),
        ({"gpus": 64, "topology": {"min_spines": 2}}, ""),
        ({"gpus": 64, "link_speed": "800G"}, " in each plane"),
        ({"gpus": 64, "topology": {"style": "rail-only"}}, " of each rail"),
    ],
)
def test_a_lone_leaf_has_no_paths_to_balance(keys, scope):
    rows = figures(**keys)
    assert rows["Paths"] == f"none: one switch joins the GPUs{scope}, in 2 hops"
    assert "ECMP" not in rows["Throughput"]
    assert ("share a NIC" in rows["Throughput"]) == (scope == " of each rail")


def test_several_leaves_have_both():
    rows = figures(gpus=256)
    assert "between leaves" in rows["Paths"]
    assert "hashed ECMP" in rows["Throughput"]


@pytest.mark.slow
def test_no_service_is_called_safe_where_there_is_none():
    assert "Cut off" not in figures(gpus=64, frontend=True)
    assert "storage" in figures(gpus=64, frontend={"storage": {"nodes": 1}})["Cut off"]


@pytest.mark.slow
def test_a_loss_never_reads_as_full_line_rate():
    assert figures(gpus=256, oversubscription=0.25)["Throughput"].startswith("99% of line rate")
    assert figures(gpus=64)["Throughput"].startswith("100% of line rate, slowest flow 100%")


@pytest.mark.parametrize(("extra_cost", "is_explained"), [(25_400, False), (-25_400, True)])
def test_a_cheapest_placement_that_costs_more_is_explained(extra_cost, is_explained):
    placement = PlacementResult(chosen=Placement.RESILIENT, resilient_extra_cost=extra_cost, resilient_extra_racks=2)
    assert ("neither is proven best" in placement_text(placement, CostTotals.of(design(gpus=64)))) == is_explained
