"""Under resilient placement, copper that a rack has no room for becomes optics."""

from collections import Counter

import pytest
from support import design
from support.bundles import build
from support.rack_recount import Tables, check_racks

import fabricdesign

FOUR_SERVERS = {"gpus": 32, "server": "hgx-8gpu-hopper-generic"}
# Each rack has its four servers and their leaf, so that copper reaches on every server link.
TOP_OF_RACK = FOUR_SERVERS | {"gpus": 128, "topology": {"style": "top-of-rack", "racks_per_leaf": 1}}


def dacs(built):
    return Tables(built).cable_counts("DAC", "ACC")


def warnings(built):
    return [finding for finding in fabricdesign.review(built).findings if finding.rule == "cable-room"]


@pytest.mark.sweep
@pytest.mark.parametrize("limit", [0, 5])
@pytest.mark.parametrize("cabling", [{}, {"objective": "power"}, {"max_part_numbers": 12}])
def test_no_rack_passes_the_limit_and_alike_racks_are_alike(limit, cabling):
    built = design(**TOP_OF_RACK, frontend={}, management={}, cabling=cabling, site={"dacs_per_rack": limit})
    check_racks(Tables(built))
    count_by_rack = dacs(built)
    assert max(count_by_rack.values(), default=0) <= limit
    assert {count_by_rack[built.floor.rack_of(server.name).name] for server in built.fabric.servers} == {limit}
    assert not warnings(built)


def test_each_further_dac_that_is_allowed_saves_money_until_copper_serves_all():
    costs = [design(**FOUR_SERVERS, site={"dacs_per_rack": limit}).media.cost for limit in (0, 1, 15, 16, 17)]
    assert costs[0] > costs[1] > costs[2] > costs[3] == costs[4]


def test_cheapest_ignores_the_limit_and_warns():
    site = {"placement": "cheapest"}
    limited = design(**FOUR_SERVERS, site=site | {"dacs_per_rack": 3})
    assert limited.media.cost == design(**FOUR_SERVERS, site=site).media.cost
    (warning,) = warnings(limited)
    assert warning.fix.startswith("set site.placement: resilient")
    assert warning.fix.endswith("site.dacs_per_rack: 16")


def test_a_policy_that_leaves_only_copper_wins_with_a_warning():
    copper = Counter(line.part for line in design(**FOUR_SERVERS).bom if line.kind == "cable")
    for cabling in (
        {"allowed_parts": list(copper)},
        {"pins": [{"part": next(iter(copper)), "devices": ["server0001"]}]},
    ):
        built = design(**FOUR_SERVERS, cabling=cabling, site={"dacs_per_rack": 3})
        assert max(dacs(built).values()) > 3
        assert len(warnings(built)) == 1


@pytest.mark.slow
def test_standing_dacs_stay_and_leave_new_ones_only_what_room_is_left(tmp_path):
    bundle = str(build(tmp_path, **FOUR_SERVERS | {"gpus": 16}))
    assert list(dacs(fabricdesign.load(bundle)).values()) == [8]
    for limit, expected in ((3, 8), (10, 10)):
        assert list(dacs(design(**FOUR_SERVERS, baseline=bundle, site={"dacs_per_rack": limit})).values()) == [expected]
