"""Limits on part numbers and power, and the savings, against a search that shares nothing with the solver."""

import pytest
from support import design
from support.cabling_policy import check_policy
from support.exhaustive_media import Exhaustive
from support.fabrics import generic

from fabricdesign.errors import IntentError

CASES = {
    "breakouts": {"gpus": 24, "server": "hgx-8gpu-hopper-generic"},
    "two tiers": {
        "gpus": 10,
        "server": {"gpus": 1},
        "switch": generic(6),
        "site": {"rack_kw": 5, "racks_per_row": 1, "placement": "cheapest"},
    },
    "long rows": {"gpus": 24, "site": {"rack_kw": 11, "racks_per_row": 1, "row_pitch_m": 20, "slack_m": 10}},
}


def check_against_the_search(built):
    exhaustive = Exhaustive(built)
    media = built.media
    by_power = built.media.objective == "power"
    best = exhaustive.best()
    assert media.bound <= media.cost == pytest.approx(best[0])
    assert not by_power or media.power_w == pytest.approx(best[1])
    for rule in ("greedy", "single_mode"):
        if baseline := exhaustive.best(rule):
            assert media.savings[rule] == pytest.approx(baseline[by_power] - best[by_power], abs=1e-6), rule
            assert media.savings[rule] >= 0
        else:
            assert media.savings[rule] is None


@pytest.mark.sweep
@pytest.mark.parametrize("objective", ["cost", "power"])
@pytest.mark.parametrize("name", CASES)
def test_savings_without_limits(name, objective):
    check_against_the_search(design(**CASES[name], cabling={"objective": objective}))


@pytest.mark.slow
@pytest.mark.parametrize("objective", ["cost", "power"])
@pytest.mark.parametrize(
    ("name", "limits"),
    [
        ("breakouts", {"max_part_numbers": 1}),
        ("breakouts", {"max_part_numbers": 2}),
        ("two tiers", {"max_part_numbers": 3}),
        # Its cheapest transceivers make 182 W, and its lowest-power ones 162 W.
        ("two tiers", {"max_kw": 0.17}),
        ("two tiers", {"max_kw": 0.17, "max_part_numbers": 3}),
        ("long rows", {"max_part_numbers": 3}),
    ],
    ids=str,
)
def test_a_limited_choice_equals_exhaustive_search(name, limits, objective):
    built = design(**CASES[name], cabling=limits | {"objective": objective})
    check_policy(built, limits)
    check_against_the_search(built)


@pytest.mark.slow
def test_a_transceiver_coded_for_two_vendors_is_two_part_numbers():
    switches = {"leaf": "7060x6-64pe", "spine": "sn5600"}
    mixed = {"gpus": 256, "server": "mi300x-8gpu-generic", "nic": "thor2-p1400gd", "switch": switches}
    with pytest.raises(IntentError, match="max_part_numbers: 4"):
        design(**mixed, cabling={"max_part_numbers": 3})
    bom = design(**mixed, cabling={"max_part_numbers": 4}).bom
    assert len(bom.media) == 4


def test_switches_share_a_rack_to_avoid_panels():
    built = design(gpus=256, site={"placement": "cheapest"}, cabling={"structured": "racks", "max_kw": 5})
    assert len({built.floor.rack_of(switch.name).name for switch in built.fabric.switches}) == 1
    assert sum(line.quantity for line in built.bom if line.part.startswith("dac-")) == 128
