import pytest
from support import design

from fabricdesign.analysis.buffers import pause_threshold_bytes


def markings(**keys):
    policy = design(**{"gpus": 16} | keys).gpu_network.lossless.policies["leaf001"]
    return [m.fill_percent or (m.gbps, m.min_bytes, m.max_bytes, m.probability_percent) for m in policy.markings]


@pytest.mark.parametrize(
    ("keys", "expected"),
    [
        ({}, [(400, 150_000, 1_500_000, 100)]),
        ({"switch": "7060x6-64pe", "nos": "sonic"}, [(400, 131_072, 262_144, 5)]),
        ({"switch": "z9864f-on"}, [(400, 1_048_576, 2_097_152, 5)]),
        ({"switch": "qfx5240-64od"}, [(55, 90)]),
        (
            {"gpus": 256, "topology": {"uplink_speed": "800G"}},
            [(400, 150_000, 1_500_000, 100), (800, 300_000, 3_000_000, 100)],
        ),
    ],
)
def test_thresholds_follow_the_platform_and_the_speed(keys, expected):
    assert markings(**keys) == expected


@pytest.mark.parametrize(
    ("ecn", "expected"),
    [
        ({"min": "1MB", "max": "2MB", "probability": "20%"}, (1_000_000, 2_000_000, 20)),
        ({"min": "1MB"}, (1_000_000, 1_500_000, 100)),
        ({"min": "2MB"}, (2_000_000, 20_000_000, 100)),
        ({"max": "100KB"}, (10_000, 100_000, 100)),
    ],
)
def test_stated_thresholds_stand_and_stay_in_order(ecn, expected):
    assert markings(lossless={"ecn": ecn}) == [(400, *expected)]


def test_thresholds_below_one_percent_stay_apart():
    assert markings(switch="qfx5240-64od", lossless={"ecn": {"min": "10KB", "max": "20KB"}}) == [(1, 2)]


def test_the_pause_threshold_gives_the_dcqcn_papers_bound():
    # 12 MB, 32 ports of 8 priorities with 22.4 KB of headroom each, and beta 8, which is alpha 1: 21.75 KB.
    assert pause_threshold_bytes(12e6 - 8 * 32 * 22_400, 1, 8) / 32 == pytest.approx(21_750, abs=10)
