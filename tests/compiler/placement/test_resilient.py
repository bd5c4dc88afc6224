"""`site.placement: resilient` with a baseline, listed racks, pins, growth and splitters, read from bundles' tables."""

from collections import defaultdict

import pytest
from support import design
from support.changes import NETWORK_PREFIXES, build, cells, check_what_stands_stays, try_build
from support.rack_limits import RackRecount

from fabricdesign.model import SERVER

LIMITS = ("too_many_servers", "most_of_a_tier", "planes_together", "leaf_pairs_together", "border_routers_together")
TIDINESS = ("scattered_rail_groups", "holes")
H100 = {"server": "dgx-h100"}
B300 = {"server": "dgx-b300", "link_speed": "800G"}
B200 = {"server": "dgx-b200", "switch": "sn4700"}


def frontend(storage_nodes=4):
    return {"frontend": {"storage": {"nodes": storage_nodes}, "border": {"routers": 2}}}


WHOLE_SITE = H100 | frontend() | {"management": True}


def broken(built, *limits):
    return RackRecount(built.folder).broken(*limits)


def listed_racks(count, prefix="", **keys):
    """List racks in rows of 8."""
    places = [divmod(index, 8) for index in range(count)]
    return [
        {"name": f"{prefix}{'ABCD'[row]}{column + 1}", "row": row + 1, "position": column + 1, **keys}
        for row, column in places
    ]


def added_racks(built):
    return [row["rack"] for row in built.rows("racks.csv") if row["rack"].startswith("new-")]


def rack_places(built):
    return {row["rack"]: (row["row"], row["position"]) for row in built.rows("racks.csv")}


def device_places(built):
    return {
        name: (row["rack"], row["rack_unit"])
        for prefix in NETWORK_PREFIXES
        for name, row in built.devices(prefix).items()
    }


def empty_positions(built):
    """List the free positions before the last rack of each row."""
    taken_by_row = defaultdict(set)
    for row, position in rack_places(built).values():
        taken_by_row[row].add(int(position))
    return {(row, free) for row, taken in taken_by_row.items() for free in set(range(1, max(taken))) - taken}


def under(placement, intent):
    return intent | {"site": intent.get("site", {}) | {"placement": placement}}


@pytest.mark.slow
@pytest.mark.parametrize(
    ("intent", "sizes"),
    [
        (H100, [256, 512, 1024]),
        (WHOLE_SITE | {"site": {"racks_per_row": 10}}, [512, 544, 768]),
        (B300 | {"site": {"halls": 2}}, [1024, 1536]),
    ],
)
def test_a_resilient_bundle_grows_within_the_limits_and_without_holes(tmp_path, intent, sizes):
    old = build(tmp_path / "first", **intent, gpus=sizes[0])
    for gpus in sizes[1:]:
        new = build(tmp_path / str(gpus), old, **intent, gpus=gpus)
        check_what_stands_stays(old, new)
        assert rack_places(old).items() < rack_places(new).items()
        assert broken(new, *LIMITS, *TIDINESS) == {}
        assert not empty_positions(new)
        old = new


@pytest.mark.slow
def test_a_first_phase_grows_as_a_baseline(tmp_path):
    old = build(tmp_path / "old", **WHOLE_SITE, gpus=256, topology={"grow_to": 1024})
    new = build(tmp_path / "new", old, **WHOLE_SITE, gpus=1024)
    check_what_stands_stays(old, new)
    assert broken(new, *LIMITS, *TIDINESS) == {}
    assert not empty_positions(new)


@pytest.mark.slow
@pytest.mark.parametrize("keys", [{"version": 1}, {"site": {"placement": "cheapest"}}])
def test_over_a_cheapest_baseline_only_new_devices_are_placed_resiliently(tmp_path, keys):
    old = build(tmp_path / "old", **WHOLE_SITE, gpus=512, **keys)
    same = build(tmp_path / "same", old, **under("resilient", WHOLE_SITE), gpus=512)
    assert device_places(same) == device_places(old)
    assert "rack-resilience" in same.rules("warning")

    new = build(tmp_path / "new", old, **under("resilient", WHOLE_SITE), gpus=1024)
    check_what_stands_stays(old, new)
    broken_before = broken(old, *LIMITS, *TIDINESS)
    for limit, racks in broken(new, *LIMITS, *TIDINESS).items():
        assert racks <= broken_before[limit]


@pytest.mark.slow
def test_a_change_inherits_the_placement_of_its_baseline(tmp_path):
    old = build(tmp_path / "old", **H100, gpus=256, version=1)
    assert build(tmp_path / "new", old, gpus=512, version=2).result["placement"]["chosen"] == "cheapest"


@pytest.mark.slow
def test_pins_mend_what_a_cheapest_baseline_breaks(tmp_path):
    old = build(tmp_path / "old", **H100, gpus=512, version=1)
    assert broken(old, *LIMITS).keys() == {"most_of_a_tier"}
    pins = {"spine003": {"rack": "S1"}, "spine004": {"rack": "S1"}}
    new = build(tmp_path / "new", old, **H100, gpus=512, site={"racks": [{"name": "S1", "row": 3}]}, devices=pins)
    assert broken(new, *LIMITS) == {}
    assert {name for name, _ in device_places(new).items() - device_places(old).items()} == pins.keys()


@pytest.mark.slow
@pytest.mark.parametrize(
    "intent",
    [
        WHOLE_SITE | {"site": {"rack_kw": 50, "racks": listed_racks(16)}},
        B300 | {"site": {"rack_kw": 70, "racks": listed_racks(16)}},
        WHOLE_SITE
        | {"site": {"rack_kw": 50, "halls": 2, "racks": listed_racks(9, "E", hall=1) + listed_racks(8, "W", hall=2)}},
    ],
)
def test_listed_racks_keep_the_limits_where_they_can(tmp_path, intent):
    built = build(tmp_path / "built", **intent, gpus=512)
    assert not added_racks(built)
    assert broken(built, *LIMITS, "scattered_rail_groups") == {}


@pytest.mark.slow
def test_a_baseline_grows_into_listed_racks_within_the_limits(tmp_path):
    intent = B200 | frontend(8) | {"management": True, "site": {"rack_kw": 45, "racks": listed_racks(19)}}
    old = build(tmp_path / "old", **intent, gpus=192)
    new = build(tmp_path / "new", old, **intent, gpus=384)
    assert device_places(old).items() < device_places(new).items()
    assert not added_racks(new)
    assert broken(new, *LIMITS) == {}


@pytest.mark.slow
@pytest.mark.parametrize("standing_gpus", [0, 256])
def test_listed_racks_that_make_a_limit_impossible_get_a_warning_and_no_new_rack(tmp_path, standing_gpus):
    # Four servers leave 0.2 kW of a rack, so all switches must stand in the one rack that the servers leave.
    def intent(gpus):
        racks = [*listed_racks(gpus // 32, free_kw=41), {"name": "N1", "row": 3, "free_kw": 60}]
        return H100 | {"gpus": gpus, "site": {"racks": racks}}

    old = build(tmp_path / "old", **intent(standing_gpus)) if standing_gpus else None
    built = build(tmp_path / "built", old, **intent(512))
    assert not added_racks(built)
    assert broken(built, *LIMITS)["most_of_a_tier"] == {"N1"}
    assert "rack-resilience" in built.rules("warning")


@pytest.mark.slow
def test_pinned_devices_stay_and_the_others_keep_the_limits_around_them(tmp_path):
    racks = listed_racks(20)
    racks[0]["devices"] = ["border1", "fe-leaf001", "spine001", "spine002"]
    pins = {"spine003": {"rack": "B4", "rack_unit": 40}}
    built = build(tmp_path / "built", **WHOLE_SITE, gpus=512, site={"rack_kw": 50, "racks": racks}, devices=pins)
    places = device_places(built)
    assert {places[name][0] for name in racks[0]["devices"]} == {"A1"}
    assert places["spine003"] == ("B4", "40")
    assert broken(built, *LIMITS) == {}


@pytest.mark.slow
def test_every_smaller_build_is_a_part_of_the_full_one_without_holes(tmp_path):
    intent = WHOLE_SITE | {"topology": {"grow_to": 1024}}
    full = build(tmp_path / "full", **intent, gpus=1024)
    assert broken(full, *LIMITS, *TIDINESS, "unlike_rail_groups") == {}
    for gpus in (8, 264, 520):
        part = build(tmp_path / str(gpus), **intent, gpus=gpus)
        assert not empty_positions(part)
        assert rack_places(part).items() < rack_places(full).items()
        assert device_places(part).items() < device_places(full).items()


@pytest.mark.slow
def test_rail_groups_read_from_the_top_in_rail_order_and_at_the_same_units(tmp_path):
    recount = RackRecount(build(tmp_path / "built", **H100, gpus=1024).folder)
    units_by_group = set()
    for group in recount.rail_groups():
        leaves = [recount.gpu.devices[leaf] for leaf in group]
        places = [(int(recount.racks[leaf["rack"]]["position"]), -int(leaf["rack_unit"])) for leaf in leaves]
        assert places == sorted(places)
        units_by_group.add(tuple(leaf["rack_unit"] for leaf in leaves))
    assert len(recount.rail_groups()) > len(units_by_group) == 1


@pytest.mark.slow
@pytest.mark.parametrize(
    "intent",
    [
        WHOLE_SITE | {"gpus": 512, "cabling": {"structured": "rows"}},
        B300 | {"gpus": 256, "topology": {"grow_to": 512}},
    ],
)
def test_the_review_gives_the_real_difference_and_placement_changes_no_link(tmp_path, intent):
    resilient = build(tmp_path / "resilient", **intent)
    cheapest = build(tmp_path / "cheapest", **under("cheapest", intent))
    extra_cost = design(**intent).bom.cost - design(**under("cheapest", intent)).bom.cost
    for built in (resilient, cheapest):
        assert built.result["placement"]["resilient_extra_cost"] == pytest.approx(extra_cost)
        extra_racks = len(rack_places(resilient)) - len(rack_places(cheapest))
        assert built.result["placement"]["resilient_extra_racks"] == extra_racks
    for prefix in ("", "frontend-"):
        assert resilient.rows(f"{prefix}links.csv") == cheapest.rows(f"{prefix}links.csv")
        identities = [
            [cells(row, ("name", "asn", "loopback")) for row in built.devices(prefix).values()]
            for built in (resilient, cheapest)
        ]
        assert identities[0] == identities[1]


@pytest.mark.slow
def test_a_steered_design_claims_no_difference(tmp_path):
    """The other placement would be steered to other switches. Racks here hold fewer servers than would fit."""
    site = {"rack_kw": 60, "rack_units": 52}
    built = build(tmp_path / "built", **B300, gpus=208, site=site, requirements={"min_after_failure": "90%"})
    assert built.result["placement"]["resilient_extra_cost"] is None


@pytest.mark.slow
@pytest.mark.parametrize(
    "intent",
    [
        H100 | frontend(10) | {"gpus": 384, "site": {"rack_kw": 30}},
        H100 | frontend(6) | {"gpus": 384, "transport": "infiniband", "site": {"rack_kw": 45}},
        H100 | {"gpus": 512, "frontend": True, "site": {"rack_kw": 35}},
        H100 | frontend() | {"gpus": 512, "site": {"rack_kw": 20}},
    ],
)
def test_the_legs_of_each_splitter_end_in_racks_side_by_side(tmp_path, intent):
    built = build(tmp_path / "built", **intent)
    places = rack_places(built)
    legs_by_cable = defaultdict(list)
    for row in built.rows("frontend-cables.csv"):
        legs_by_cable[row["cable"]].append(places[row["a_rack"]])
    assert any(len(set(legs)) > 1 for legs in legs_by_cable.values())
    for legs in legs_by_cable.values():
        rows, positions = zip(*legs, strict=True)
        assert len(set(rows)) == 1
        assert max(map(int, positions)) - min(map(int, positions)) <= 1
    assert "fiber-shuffle" not in built.rules("warning")
    assert broken(built, *LIMITS, *TIDINESS) == {}


@pytest.mark.slow
def test_a_refusal_for_reach_names_the_cheapest_placement_only_if_that_works(tmp_path):
    intent = B200 | {"frontend": True, "management": True, "site": {"racks_per_row": 2, "row_pitch_m": 6}}
    refusal = try_build(tmp_path / "refused", **intent)
    assert refusal.exit_code == 2
    assert "set site.placement: cheapest" in refusal.output
    assert design(**under("cheapest", intent)).floor.racks

    intent["site"]["row_pitch_m"] = 9
    refusal = try_build(tmp_path / "hopeless", **intent)
    assert "no media reach far enough" in refusal.output
    assert "site.placement" not in refusal.output


def test_on_a_large_floor_leaves_stand_near_their_servers():
    """Rows are 90 m long, so a leaf at the wrong end of one would be near the 100 m that front-end optics reach."""
    built = design(**H100, gpus=4096, frontend=True, site={"rack_kw": 20, "racks_per_row": 150})
    for network in built.networks.values():
        fabric = network.fabric
        assert built.floor.routes_m(fabric)[fabric.link_tier == SERVER].max() < 70
