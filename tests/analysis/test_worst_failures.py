from random import Random

import pytest
from support import EFFORT, design
from support.fabrics import damaged, generic, small_fabric

from fabricdesign.analysis import bisection, with_failures, worst_failures
from fabricdesign.analysis.failures import after_failure, gpus_cut_off, parts_by_tier


def against_every_part(fabric, floor=None):
    """Yield, for each kind of part, the worst figures that were found and those of failing every part in turn."""
    found = worst_failures(fabric, floor, bisection(fabric).lower_gbps)
    for worst, parts in zip(found, parts_by_tier(fabric, floor), strict=True):
        every = [after_failure(fabric.without(parts.rows(part))) for part in range(parts.count)]
        least_gbps = min(impact.bisection_upper_gbps for impact in every)
        assert worst.bisection_lower_gbps <= least_gbps <= worst.bisection_upper_gbps, worst
        servers = [{fabric.link(row).a_device for row in parts.rows(part)} for part in range(parts.count)]
        names = {server.name for server in fabric.servers}
        assert worst.servers_affected == max(len(devices & names) for devices in servers)
        cut_off = max(impact.gpus_cut_off for impact in every)
        paths = min(impact.paths for impact in every)
        yield (worst.gpus_cut_off, worst.bisection_upper_gbps, worst.paths), (cut_off, least_gbps, paths)


@pytest.mark.sweep
@pytest.mark.parametrize("seed", range(2 * EFFORT))
def test_the_worst_failure_of_a_healthy_fabric_is_that_of_trying_all(seed):
    for found, expected in against_every_part(small_fabric(Random(seed), 16, range(4, 7), tiers=2 + seed % 2)):
        assert found == expected


@pytest.mark.sweep
@pytest.mark.parametrize("seed", range(4))
def test_in_a_damaged_fabric_the_bounds_hold_and_no_cut_off_gpu_is_missed(seed):
    random = Random(seed)
    for found, expected in against_every_part(damaged(small_fabric(random, 16, range(4, 7), tiers=2), random)):
        assert found[0] == expected[0]


@pytest.mark.parametrize("failed_links", [(), (70,), (0, 90)])
def test_what_is_proven_of_a_switch_holds_for_its_equals_and_no_others(failed_links):
    topology = {"uplinks_per_leaf": 10, "spines": 5, "leaves": 8}
    fabric = design(gpus=64, switch={"ports": 18, "speed": "400G"}, topology=topology).fabric.without(failed_links)
    intact_gbps = bisection(fabric).lower_gbps
    (spine,) = (worst for worst in worst_failures(fabric, None, intact_gbps) if worst.kind == "spine")
    every = [after_failure(fabric.without(devices=[f"spine00{number}"])) for number in range(1, 6)]
    assert spine.bisection_lower_gbps <= min(impact.bisection_upper_gbps for impact in every)
    assert (spine.bisection_lower_gbps == intact_gbps) or failed_links


def test_each_example_can_be_failed_by_its_name():
    built = design(gpus=48, switch=generic(16))
    for worst in worst_failures(built.fabric, built.floor, bisection(built.fabric).lower_gbps):
        failed = with_failures(built, [worst.example]).fabric
        assert gpus_cut_off(failed) == worst.gpus_cut_off
        assert with_failures(built, [worst.servers_example]).failed.servers_affected == worst.servers_affected
        assert list(failed.iter_links()) == list(built.fabric.without(worst.example_rows).iter_links())


def test_a_second_plane_keeps_a_gpu_in_reach():
    built = design(gpus=64, link_speed="800G", topology={"planes": 2}, server={"gpus": 1}, switch=generic(16))
    assert gpus_cut_off(built.fabric.without(devices=["leaf001-p1"])) == 0
    assert gpus_cut_off(built.fabric.without(devices=["leaf001-p1", "leaf001-p2"])) == 8


def test_no_path_is_left_when_the_only_switch_fails():
    fabric = design(gpus=16).fabric
    assert worst_failures(fabric, None, 3200)[-1].paths == 0
