"""Figures must agree with each other where a part of the fabric carries nothing."""

import json

import pytest
from support import design, run
from support.fabrics import generic

import fabricdesign


def test_latency_leaves_out_a_tier_that_no_path_reaches():
    topology = {"style": "rail-only", "grow_to": 200}
    made = design(gpus=24, switch=generic(16), topology=topology, requirements={"max_latency_us": 4})
    review = fabricdesign.review(made)
    assert made.fabric.spines
    assert (review.paths.most_hops, review.latency.switches_ns) == (2, 900)
    assert review.passed


def test_no_imbalance_is_given_where_no_flow_has_a_path(tmp_path):
    intent = tmp_path / "intent.json"
    intent.write_text(json.dumps({"gpus": 16, "oversubscription": "1:1", "link_speed": "400G"}))
    output = run("simulate", str(intent), "--fail", "server0002").stdout
    assert "Stranded" in output
    assert "Imbalance" not in output


@pytest.mark.slow
def test_both_of_two_spines_are_tried():
    requirements = {"min_after_failure": "75%", "failures": ["switch"]}
    review = fabricdesign.review(design(gpus=64, topology={"grow_to": 256}, requirements=requirements))
    (spine,) = (failure for failure in review.failures if failure.kind == "spine")
    assert spine.bisection_lower_gbps == spine.bisection_upper_gbps == 12_800
    assert not [error for error in review.errors if error.subject.startswith("spine")]
