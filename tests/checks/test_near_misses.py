"""What a near miss is said to cost is what its fix saves, by building both designs."""

import re

import pytest
from support import design

import fabricdesign

B300 = {"gpus": 2048, "link_speed": "800G", "server": "dgx-b300"}


def near_misses(built):
    return [finding for finding in fabricdesign.review(built).findings if finding.rule == "near-miss"]


def server_racks(built):
    return len({built.floor.rack_of(server.name).name for server in built.fabric.servers})


def test_a_fourth_b300_misses_60_kw():
    built = design(**B300, site={"rack_kw": 60})
    (finding,) = near_misses(built)
    assert (
        finding.message == "4 x dgx-b300 miss a rack's 60 kW by 0.4 kW, which costs 22 racks of servers in 2,048 GPUs"
    )
    assert finding.fix.endswith("site.rack_kw: 60.4")
    fixed = design(**B300, site={"rack_kw": 60.4})
    assert server_racks(built) - server_racks(fixed) == 22
    assert near_misses(fixed) == []


def test_growth_gives_both_sizes_and_air_cooling_is_named_where_it_is_the_limit():
    (finding,) = near_misses(design(**B300 | {"gpus": 96}, topology={"grow_to": 192}, site={"cooling": "air"}))
    assert finding.message.endswith("45 kW by 0.3 kW, which costs 2 racks of servers in 96 GPUs, and about 4 in 192")
    assert finding.fix.endswith("site.rack_kw: 45.3 and site.cooling: rear-door")


def test_two_rack_units_too_few():
    keys = {"gpus": 320, "server": "dgx-b200"}
    built = design(**keys, site={"rack_kw": 75})
    (finding,) = near_misses(built)
    assert finding.message == "5 x dgx-b200 miss a rack's 48U by 2U, which costs 2 racks of servers in 320 GPUs"
    assert server_racks(built) - server_racks(design(**keys, site={"rack_kw": 75, "rack_units": 50})) == 2


@pytest.mark.sweep
@pytest.mark.parametrize(
    "keys",
    [
        {"gpus": 256, "site": {"rack_kw": 39}},
        {"gpus": 32, "site": {"rack_kw": 40}},
        {"gpus": 256, "site": {"rack_kw": 40, "servers_per_rack": 3}},
        B300 | {"gpus": 256},
        {"gpus": 576},
        {"gpus": 504},
        {"gpus": 264, "server": {"gpus": 4}, "link_speed": "200G"},
        {"site": {"halls": 2, "hall_distance_m": 120}},
    ],
    ids=["wide", "cheap", "chosen", "our-default", "many-gpus-over", "just-under", "one-switch", "far-past-reach"],
)
def test_no_note_where_the_miss_is_wide_or_costs_little(keys):
    assert near_misses(design(**keys)) == []


@pytest.mark.sweep
@pytest.mark.parametrize(
    "keys",
    [
        {"gpus": 520},
        {"gpus": 2064, "transport": "infiniband"},
        {"gpus": 1040, "site": {"halls": 2, "hall_distance_m": 10}},
        {"gpus": 512, "transport": "infiniband", "infiniband": {"manager_ports": 4}},
    ],
    ids=["rail-group", "tier", "halls", "manager"],
)
def test_a_few_gpus_too_many(keys):
    built = design(**keys)
    (finding,) = near_misses(built)
    smaller = design(**keys | {"gpus": int(re.search(r"gpus: (\d+)", finding.fix)[1])})
    saved = len(built.fabric.switches) - len(smaller.fabric.switches)
    assert finding.message.startswith(f"the last {built.gpus - smaller.gpus} GPUs cost {saved} switches")


@pytest.mark.sweep
@pytest.mark.parametrize("structured", ["none", "rows"])
def test_halls_just_too_far_apart(structured):
    def halls(distance_m):
        site = {"halls": 2, "hall_distance_m": distance_m}
        return design(site=site, cabling={"structured": structured})

    reach_m = 90 if structured == "rows" else 100
    longest_m = halls(80).gpu_network.cables.route_m.max()
    built = halls(80 + (reach_m + 6 - longest_m) / 1.05)
    (finding,) = near_misses(built)
    claimed = int(re.search(r"\$([\d,]+)", finding.message)[1].replace(",", ""))
    fixed = halls(int(finding.fix.split()[-1]))
    assert built.bom.cost - fixed.bom.cost >= 0.9 * claimed
    assert near_misses(fixed) == []
