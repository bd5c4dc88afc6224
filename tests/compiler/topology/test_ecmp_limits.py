"""Sizing keeps every route within what the switches can install, and what stands gets a finding instead."""

from collections import Counter

import pytest
from support import design, intent_file, run

import fabricdesign
from fabricdesign.bundle.build import build_bundle
from fabricdesign.catalog import builtin_catalog
from fabricdesign.nos.sku_limits import ecmp_limit

# This is more than the 256 ports of one switch.
TWO_TIERS = {"gpus": 260, "server": {"gpus": 1}, "switch": "7220-ixr-h6-64", "link_speed": "400G"}


def most_uplinks(built):
    return max(Counter(link.a_device for link in built.fabric.iter_links() if link.a_device[:4] == "leaf").values())


def ecmp_errors(built):
    findings = fabricdesign.review(built).findings
    return [finding.message for finding in findings if finding.rule == "ecmp-limit" and finding.severity == "error"]


@pytest.mark.parametrize(
    ("switch", "nos", "gbps", "paths"),
    [
        # From each SKU's sai.profile in sonic-buildimage 086b03bd.
        ("7060x6-64pe", "sonic", 400, 128),
        ("7060x6-64pe", "sonic", 200, 256),
        ("z9864f-on", "sonic", 400, 128),
        ("7220-ixr-h6-64", "sonic", 400, 64),
        ("7060dx5-64s", "sonic", 400, 64),
        ("micas-m2-w6940-128x1-fr4", "sonic", 400, 64),
        ("7060x6-64pe", "eos", 200, 128),
        ("qfx5240-64od", "junos", 400, 128),
    ],
)
def test_the_limit_is_that_of_the_sku_that_has_the_breakout(switch, nos, gbps, paths):
    model = builtin_catalog().switches[switch]
    assert ecmp_limit(model, nos, model.port_modes(gbps)[:1]).paths == paths


@pytest.mark.parametrize("striping", ["even", "uneven"])
def test_sizing_obeys_the_skus_limit(striping):
    built = design(**TWO_TIERS, topology={"striping": striping})
    assert most_uplinks(built) <= 64
    assert ecmp_errors(built) == []


@pytest.mark.slow
def test_version_1_and_what_was_built_from_it_keep_their_layout_and_get_an_error(tmp_path):
    old = design(**TWO_TIERS, version=1)
    assert most_uplinks(old) > 64
    expected = [f"needs {most_uplinks(old)}-way ECMP; SONiC's Nokia-IXR7220-H6-64 allows 64"]
    assert ecmp_errors(old) == expected
    build_bundle(intent_file(tmp_path, **TWO_TIERS, version=1), tmp_path / "old", force=True)
    for kept in (fabricdesign.load(tmp_path / "old"), design(**TWO_TIERS, baseline=str(tmp_path / "old"))):
        assert most_uplinks(kept) == most_uplinks(old)
        assert ecmp_errors(kept) == expected


def test_a_stored_sku_with_no_limit_has_that_of_its_namesake():
    model = builtin_catalog().switches["7220-ixr-h6-64"]
    stored = model.model_copy(update={"sonic": model.sonic.model_copy(update={"max_ecmp": None})})
    assert ecmp_limit(stored, "sonic", ()).paths == 64


def test_stated_uplinks_beyond_the_limit_are_built_and_get_an_error():
    built = design(**TWO_TIERS, topology={"uplinks_per_leaf": 96})
    assert ecmp_errors(built) == ["needs 96-way ECMP; SONiC's Nokia-IXR7220-H6-64 allows 64"]


@pytest.mark.sweep
@pytest.mark.parametrize("striping", ["even", "uneven"])
@pytest.mark.parametrize("gpus", [40, 300])
def test_spines_and_cores_obey_a_models_limit_in_both_directions(gpus, striping):
    keys = {"gpus": gpus, "server": {"gpus": 1}, "switch": "sn4700", "nos": "cumulus"}
    keys |= {"topology": {"striping": striping}, "catalog": {"switches": [{"id": "sn4700", "max_ecmp": 8}]}}
    assert ecmp_errors(design(**keys, version=1))
    assert ecmp_errors(design(**keys)) == []


def test_size_names_the_limit_that_costs_switches(tmp_path):
    said = " ".join(run("size", intent_file(tmp_path, **TWO_TIERS)).output.split())
    assert "SONiC's Nokia-IXR7220-H6-64 allows 64-way ECMP; otherwise there would be" in said


def test_a_spine_with_narrow_routes_may_stand_over_leaves_with_wide_ones():
    switches = {"leaf": "z9864f-on", "spine": "micas-m2-w6940-128x1-fr4"}
    built = design(gpus=16, server={"gpus": 1}, switch=switches, topology={"uplinks_per_leaf": 96})
    assert most_uplinks(built) == 96
    assert ecmp_errors(built) == []
