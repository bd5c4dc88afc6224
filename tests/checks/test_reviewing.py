import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import design

import fabricdesign
from fabricdesign.checks import RULES
from fabricdesign.model import Severity

SMALL = {"gpus": 64, "server": {"gpus": 2}, "switch": {"ports": 8, "speed": "400G"}}


@pytest.mark.sweep
@pytest.mark.parametrize(
    "keys",
    [
        {},
        {"gpus": 760},
        {"oversubscription": "3:1"},
        {"topology": {"style": "tor"}},
        {"topology": {"uplink_speed": "800G"}},
        {"link_speed": "800G", "server": "dgx-b300"},
        {"switch": "7060x6-64pe", "nos": "sonic"},
        {"switch": "sn4700", "oversubscription": {"leaf": "1:1", "spine": "3:1"}, "site": {"airflow": "p2c"}},
        {"routing": {"mtu": 4250, "asn_start": 64512}, "lossless": {"dscp": 24, "priority": 5}},
        {"tenants": [{"name": "red", "servers": "1-3"}, {"name": "blue"}]},
    ],
    ids=str,
)
def test_a_healthy_design_has_no_findings(keys):
    assert fabricdesign.review(design(**keys)).findings == ()


@pytest.mark.slow
def test_a_healthy_rail_only_design_is_told_only_which_jobs_cannot_run():
    rail_only = design(gpus=2048, topology={"style": "rail-only"})
    joined = design(gpus=2048)
    found = {finding.rule for finding in fabricdesign.review(rail_only).findings}
    assert found - {finding.rule for finding in fabricdesign.review(joined).findings} == {"rail-only-jobs"}


def test_findings_come_worst_first_and_do_not_grow_with_the_damage():
    built = design(gpus=250).without(devices=["spine002"])
    review = fabricdesign.review(built)
    assert [(finding.severity, finding.rule) for finding in review.findings] == [
        ("error", "oversubscription"),
        ("error", "bisection"),
        ("warning", "single-switch"),
        ("note", "assumption"),
    ]
    assert review.errors == review.findings[:2]
    assert review.findings[0].subject == "leaf001, leaf002 and 2 more"


@pytest.fixture(scope="module")
def three_tier():
    return design(**SMALL)


@pytest.mark.slow
@settings(max_examples=25)
@given(lost=st.sets(st.integers(0, 191), min_size=1))
def test_no_link_of_a_full_fabric_is_lost_unnoticed(three_tier, lost):
    assert fabricdesign.review(three_tier.without(lost)).errors


@pytest.mark.parametrize("tier", ["servers", "leaves", "spines", "cores"])
def test_the_loss_of_a_whole_tier_is_reviewed(three_tier, tier):
    review = fabricdesign.review(three_tier.without(devices=[d.name for d in getattr(three_tier.fabric, tier)]))
    assert {"reachability", "bisection"} <= {finding.rule for finding in review.errors}


def test_a_fabric_with_no_links_is_reviewed(three_tier):
    review = fabricdesign.review(three_tier.without(range(len(three_tier.fabric.links))))
    assert "64 GPU ports with no link" in [finding.message for finding in review.errors]


def test_every_rule_explains_itself():
    assert all(rule.explanation.endswith(".") and rule.severity in Severity for rule in RULES.values())
