"""What holds for every intent: it is refused with a fix, or it gives a sound design."""

import tempfile
from pathlib import Path

import pytest
from hypothesis import assume, given, settings
from support import EFFORT
from support.cabling_policy import check_policy
from support.intents import intents
from support.whole_design import check_dual_homing, check_management_links, check_nothing_is_used_twice, check_racks
from tools import check_bundle

import fabricdesign
from fabricdesign.bundle import bundle_files, manifest_head, write_bundle

# A valid intent may ask more of a switch than it has, and the review must then say so.
HARDWARE_LIMITS = {"ecmp-limit", "buffer-headroom"}


def reviewed(intent):
    try:
        return fabricdesign.review(fabricdesign.load(intent))
    except fabricdesign.IntentError as error:
        assert error.problems and all(problem.key and problem.fix for problem in error.problems)
        return None


@pytest.mark.slow
@settings(max_examples=20 * EFFORT)
@given(intents(most_gpus=600))
def test_a_design_passes_its_own_review(intent):
    assume(review := reviewed(intent))
    design = review.design
    assert [str(error) for error in review.errors if error.rule not in HARDWARE_LIMITS] == []
    assert 0 < review.bisection.lower_gbps == review.bisection.upper_gbps
    assert review.paths.unreachable_pairs == 0
    policy = intent.get("cabling", {})
    assert (
        design.media.gap <= 0.01 if {"max_kw", "max_part_numbers"} & set(policy) else design.media.status == "optimal"
    )
    assert all(saving is None or saving >= 0 for saving in design.media.savings.values())
    check_policy(design, policy)
    check_racks(design, intent.get("site", {}))
    check_nothing_is_used_twice(design)
    if "frontend" in intent:
        check_dual_homing(design)
    if "management" in intent:
        check_management_links(design)
    assert design.bom.media_cost == pytest.approx(design.media.cost)


@pytest.mark.slow
@settings(max_examples=10 * EFFORT)
@given(intents(most_gpus=200))
def test_a_bundle_passes_the_outside_checker(intent):
    assume(review := reviewed(intent))
    with tempfile.TemporaryDirectory() as folder:
        write_bundle(Path(folder) / "bundle", manifest_head(review.design), bundle_files(review))
        assert check_bundle.main([f"{folder}/bundle"]) == 0
