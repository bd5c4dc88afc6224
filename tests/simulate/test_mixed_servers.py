"""Mixed generations, shared NICs and retired servers, each against a figure worked by hand."""

from functools import cache

import numpy as np
import pytest
from support import design

import fabricdesign
from fabricdesign.analysis import bisection, paths_between
from fabricdesign.analysis.failures import gpus_cut_off
from fabricdesign.enums import LoadBalancing
from fabricdesign.errors import InputError
from fabricdesign.simulate.training import training_estimate
from fabricdesign.simulation import Experiment, FlowSimulator, Scenario, experiment
from fabricdesign.simulation.matrix import read_matrix
from fabricdesign.simulation.traffic import Pairs

WORKLOAD = {"parameters": "7B", "tokens_per_step": "4M", "gpu_tflops": 400}


@cache
def shared_nics():
    """Make 64 servers of 8 GPUs and 4 NICs."""
    return design(gpus=512, server={"gpus": 8, "nics": 4}, workload=WORKLOAD)


@cache
def two_speeds():
    """Make 8 servers at 400G, and then 24 at 800G."""
    groups = [{"server": {"gpus": 8}, "gpus": 64}, {"server": {"gpus": 8}, "gpus": 192, "link_speed": "800G"}]
    return design(gpus=256, server_groups=groups, switch={"ports": 64, "speed": "800G"})


@cache
def with_retired():
    tenants = [{"name": "red", "servers": "1-4"}]
    return design(gpus=64, devices={"server0002": {"retired": True}}, tenants=tenants)


def sprayed(cluster, **options):
    return Experiment(cluster, Scenario(load_balancing=LoadBalancing.SPRAY, trials=1, **options)).run()


def test_a_failed_link_cuts_off_both_gpus_of_its_nic():
    fabric = shared_nics().fabric
    assert gpus_cut_off(fabric.without([0])) == 2
    assert gpus_cut_off(fabric.without(devices=["server0001"])) == 8
    assert bisection(fabric).lower_gbps == 128 * 400


def test_gpus_that_share_a_nic_have_their_own_names():
    fabric = shared_nics().fabric
    by_number = paths_between(fabric, "15", "server0003:6")
    assert (by_number.source, by_number.destination) == ("server0002:gpu7", "server0003:gpu6")
    assert by_number.planes[0].hops == 2  # Both are on rail 3.
    assert paths_between(fabric, "server0001:rail3", "511").source == "server0001:gpu6"
    with pytest.raises(InputError, match="server0001:7"):
        paths_between(fabric, "server0001:8", "511")


def test_gpus_that_share_a_nic_share_its_rate():
    simulator = FlowSimulator.of(shared_nics())
    assert simulator.ideal_gbps(Pairs(np.array([0, 1, 2]), np.array([8, 16, 24]))).tolist() == [200, 200, 400]
    all_reduce = sprayed(shared_nics(), traffic="all-reduce")
    assert all_reduce.gpus == 512
    assert all_reduce.gbps == pytest.approx(256 * 400)


@pytest.mark.parametrize("most_listed", [0, 10**9])
@pytest.mark.parametrize("rail_local", [False, True])
def test_an_all_to_all_fills_each_shared_nic(most_listed, rail_local, monkeypatch):
    monkeypatch.setattr(experiment, "_MOST_LISTED_FLOWS", most_listed)
    result = sprayed(shared_nics(), traffic="all-to-all", gpus=64, rail_local=rail_local)
    assert (result.gbps, result.slowest, result.hottest[0].offered) == pytest.approx((32 * 400, 1, 1))


def test_a_shared_link_fails_once_and_a_server_by_its_gpus():
    causes = {cause.name: cause for cause in training_estimate(shared_nics(), Scenario(trials=1)).reliability.causes}
    assert causes["server_links"].parts == 256
    assert causes["servers"].mtbf_hours == pytest.approx(24 * 1000 / 6.5)


def test_full_bisection_is_that_of_the_slower_half():
    review = fabricdesign.review(two_speeds())
    assert review.context.full_bisection_gbps == 64 * 400 + 64 * 800
    assert (review.bisection.lower_gbps, review.bisection.upper_gbps) == (76_800, 76_800)
    without_fast_server = fabricdesign.review(two_speeds().without(devices=["server0032"]))
    assert without_fast_server.context.full_bisection_gbps == 76_800


def test_a_pair_goes_at_its_slower_end(tmp_path):
    simulator = FlowSimulator.of(two_speeds())
    (tmp_path / "pairs.csv").write_text("source,destination\n0,100\n101,1\n102,200\n")
    pairs = read_matrix(tmp_path / "pairs.csv", simulator.fabric, simulator.gpus)
    assert pairs.wanted_gbps.tolist() == [400, 800, 800]
    assert simulator.ideal_gbps(pairs).tolist() == [400, 400, 800]


def test_a_retired_tray_leaves_a_gap_in_its_scale_up_domain():
    cluster = design(gpus=144, server="gb200-nvl72", devices={"server0003": {"retired": True}})
    assert np.bincount(FlowSimulator.of(cluster).gpus.domain).tolist() == [68, 72]


def test_a_retired_server_shifts_no_tenant_and_no_gpu_number():
    cluster = with_retired()
    assert np.bincount(FlowSimulator.of(cluster).gpus.tenant).tolist() == [24, 32]
    assert paths_between(cluster.fabric, "16", "63").source == "server0003:gpu0"
    with pytest.raises(InputError, match="GPU 9 is in a retired server"):
        paths_between(cluster.fabric, "9", "63")
    (finding,) = [finding for finding in fabricdesign.review(cluster).findings if finding.rule == "tenant-coverage"]
    assert list(finding.devices) == ["server0005", "server0006", "server0007", "server0008"]
