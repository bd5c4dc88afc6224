"""Holds the review's incast to every incast that ns-3 ran on the same design."""

import re
from dataclasses import replace
from functools import cache

import pytest
from support import design
from support.packet_reference import reference

from fabricdesign.analysis.buffers import buffers
from fabricdesign.analysis.incast import Incasts
from fabricdesign.analysis.incast_traffic import incast_traffic
from fabricdesign.catalog.nic_models import builtin_nic_models

CASES = [case for case in reference()["ns3"]["cases"] if case["flows"].startswith("incast")]
TOO_NEAR_TO_TELL = {"incast16x1-nvidia-deep"}
# With 2 senders and no congestion control, the first burst is still growing at 300 us.
CUT_SHORT = {"incast2x1-none-spectrum"}


@cache
def design_with(ecn_name):
    min_kb, max_kb, probability = reference()["ns3"]["ecn"][ecn_name]
    ecn = {"min": f"{min_kb}KB", "max": f"{max_kb}KB", "probability": round(100 * probability)}
    return design(gpus=256, lossless={"ecn": ecn})


def estimated(case):
    built = design_with(case["ecn"])
    lossless = built.gpu_network.lossless
    profiles = {key: profile.model_copy(update={"alpha": case["alpha"]}) for key, profile in lossless.profiles.items()}
    network = replace(built.gpu_network, lossless=replace(lossless, profiles=profiles))
    senders, queue_pairs = map(int, re.findall(r"\d+", case["flows"]))
    traffic = replace(
        incast_traffic(built, network),
        senders=senders,
        queue_pairs=queue_pairs,
        nic_model=builtin_nic_models().get(case["congestion_control"]),
        # A message bounds the queue as a window does.
        window_bytes=case["bytes_per_flow"],
    )
    return Incasts(network, buffers(network), traffic).outcome(0)


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["id"])
def test_the_estimate_agrees_with_ns3(case):
    outcome = estimated(case)
    result = case["result"]
    pauses = "no" if result["first_pause_us"] is None else "yes"
    assert outcome.pauses == ("maybe" if case["id"] in TOO_NEAR_TO_TELL else pauses)
    assert outcome.peak_bytes == pytest.approx(result["peak_queue_bytes"], rel=0.4)
    if case["id"] not in CUT_SHORT:
        assert outcome.first_burst_bytes == pytest.approx(result["peak_queue_first_300us_bytes"], rel=0.2)
