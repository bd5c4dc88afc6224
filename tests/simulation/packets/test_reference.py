"""Holds the packet simulator to runs of ns-3 and htsim, and to DCQCN's fixed point. `make packets` runs every case."""

import os

import numpy as np
import pytest
from support import ROOT
from support import packet_setups as setups
from support.packet_reference import beyond_tolerance, deviations, htsim_mean, reference

from fabricdesign.catalog.nic_models import builtin_nic_models

QUICK = {
    "incast16x1-none-spectrum-hdrm180000",
    "incast16x1-none-spectrum-hdrm195000",
    "incast16x1-none-spectrum-shift3",
    "incast16x1-paper-spectrum",
    "incast16x4-hpcc400win-spectrum",
    "incast16x4-none-spectrum-2097152",
    "incast16x4-nvidia-spectrum",
    "incast16x4-nvidiaclamp-spectrum",
    "msg8MiB-g64-q4-none-spectrum",
    "msg8MiB-g64-q4-nvidia-sonic",
    "perm-g64-fail-q4-none-spectrum-s1",
    "victim-q4-none-spectrum",
    "2to1-spray-gbn",
    "flowlet-q1",
    "lone-spray-gbn",
    "spray-reorder",
}
DELIVERED = {"delivered_whole", "delivered_second_half"}
DISAGREEMENTS = {
    # The link idles between bursts, for times that chance decides.
    "incast16x1-nvidia-sonic": {"delivered_whole"},
    # A flow that is cut to 1 Mb/s falls silent for 33 ms, and chance decides how many are.
    "incast16x1-nvidiamin1-spectrum": DELIVERED,
    # One flow that waits for a rate increase ends the run.
    "msg8MiB-g64-q4-nvidia-sonic": {"last_completion_us"},
    # The cause is not known.
    "victim256-q4-nvidia-spectrum": DELIVERED,
}


def cases(simulator):
    runs_all = os.environ.get("FABRICDESIGN_ALL_PACKET_CASES")
    chosen = [case for case in reference()[simulator]["cases"] if runs_all or case["id"] in QUICK]
    return [pytest.param(case, id=case["id"]) for case in chosen]


@pytest.mark.sweep
@pytest.mark.parametrize("case", cases("ns3"))
def test_agrees_with_ns3_but_for_the_listed_figures(case):
    found = deviations(case)
    assert beyond_tolerance(case, found) == DISAGREEMENTS.get(case["id"], set()), found


def test_the_manual_lists_every_case_that_disagrees():
    manual = (ROOT / "docs/packets.md").read_text(encoding="utf-8")
    assert [name for name in DISAGREEMENTS if name not in manual] == []


@pytest.mark.slow
@pytest.mark.parametrize("case", cases("htsim"))
def test_agrees_with_htsim_on_the_mean_over_hashings(case):
    # Its paths were not recorded, so its one hashing is held against our mean.
    ours = np.mean([htsim_mean(case, seed) for seed in range(8)])
    assert ours == pytest.approx(case["mean"], abs=0.06)


def test_the_nic_models_are_those_of_the_reference():
    theirs = {name: model for name, model in reference()["ns3"]["congestion_control"].items() if model}
    ours = {
        name: {
            "t_alpha": model.alpha_period_us,
            "t_dec": model.decrease_period_us,
            "t_inc": model.increase_period_us,
            "g": model.alpha_gain,
            "ai": model.additive_increase_mbps,
            "hai": model.hyper_increase_mbps,
            "F": model.fast_recovery_steps,
            "min": model.min_rate_mbps,
            "clamp": model.clamps_target,
            "win": model.scales_window,
        }
        for name, model in builtin_nic_models().items()
    }
    assert ours == theirs


@pytest.mark.sweep
@pytest.mark.parametrize("flows", [2, 4, 6])
def test_dcqcn_settles_at_its_published_fixed_point(flows):
    queue_bytes, shares = setups.settled(flows)
    exact = setups.fixed_point_probability(flows)
    assert exact == pytest.approx(setups.closed_form_probability(flows), rel=0.25)
    assert queue_bytes == pytest.approx(setups.fixed_point_queue_bytes(exact), rel=0.25)
    assert shares.sum() > 0.98
    assert shares * flows == pytest.approx(1, abs=0.1)
