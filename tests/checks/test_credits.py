"""InfiniBand links that are longer than their credits last."""

from functools import cache

import networkx as nx
import pytest
from support import design

import fabricdesign
from fabricdesign.report.design_result import design_review_result
from fabricdesign.report.figures import design_figures
from fabricdesign.report.html.headline import headline_tiles


def halls(distance_m, **keys):
    site = {"halls": 2, "hall_distance_m": distance_m}
    return fabricdesign.review(design(gpus=504, transport="infiniband", site=site, **keys))


@cache
def far_halls():
    return halls(1800)


def rules(review):
    return {finding.rule for finding in review.findings}


def between_halls_gbps(built):
    """Find the max-flow from one hall's servers to the other's, at 128 KiB for each round trip of 10 ns a meter."""
    graph = nx.Graph()
    for row, length_m in enumerate(built.gpu_network.cables.length_m):
        link = built.fabric.link(row)
        lower = link.a_device
        if lower.startswith("server"):
            lower = built.floor.rack_of(lower).hall
        gbps = min(link.speed_gbps, int(128 * 1024 * 8 / (10 * length_m)))
        before = graph.get_edge_data(lower, link.b_device, {"capacity": 0})["capacity"]
        graph.add_edge(lower, link.b_device, capacity=before + gbps)
    return nx.maximum_flow_value(graph, 0, 1)


def test_the_figures_agree_with_a_max_flow_between_the_halls():
    review = far_halls()
    gbps = between_halls_gbps(review.design)
    assert "credit-reach" in rules(review)
    # The halls hold 256 and 248 GPUs, so an equal halving also cuts the links of four.
    assert review.context.credit_limit.bisection.upper_gbps == gbps + 4 * 400
    # In a permutation, a quarter of the GPUs send from each hall to the other.
    assert review.delivered.slowest <= 1.05 * gbps / (504 / 4 * 400)
    assert review.delivered.mean < 0.7


def test_the_review_says_what_its_figures_count():
    rows = dict(design_figures(design_review_result(far_halls())))
    assert rows["Bisection"].startswith("at line rate")
    assert "an estimate" in rows["Credits"]
    assert rows["Throughput"].endswith("at the rates that credits allow")
    (tile,) = [tile for tile in headline_tiles(design_review_result(far_halls())) if tile.label == "Bisection"]
    assert tile.tag == "estimate"


def test_a_required_bisection_is_held_to_the_credits():
    assert "required-bisection" in rules(halls(1800, requirements={"min_bisection": "50%"}))


@pytest.mark.parametrize(
    ("distance_m", "keys"), [(200, {}), (1800, {"catalog": {"switches": [{"id": "qm9700", "credit_bytes": "1MB"}]}})]
)
def test_shorter_links_or_more_credits_run_at_line_rate(distance_m, keys):
    review = halls(distance_m, **keys)
    assert "credit-reach" not in rules(review)
    assert review.delivered.slowest == pytest.approx(1)


@pytest.mark.slow
def test_a_requirement_after_failure_is_held_to_the_credits():
    requirements = {"min_after_failure": "50%", "failures": ["switch"]}
    review = halls(1800, requirements=requirements)
    (finding,) = [finding for finding in review.findings if finding.rule == "required-after-failure"]
    assert finding.message.startswith("at the rates that credits allow")
    left_gbps = min(failure.bisection_upper_gbps for failure in review.context.failures_within_credits)
    assert left_gbps < between_halls_gbps(review.design)
    assert "required-after-failure" not in rules(halls(200, requirements=requirements))
