import json

import numpy as np
import pytest
from support import design, intent_file, run

import fabricdesign
from fabricdesign.analysis.incast_traffic import incast_ingress, incast_traffic
from fabricdesign.report.switch_resources import buffers_by_tier, incast_text, lossless_text


def tiers_of(gpus=256, **keys):
    return buffers_by_tier(fabricdesign.review(design(gpus=gpus, **keys)))


def incast_findings(**keys):
    review = fabricdesign.review(design(gpus=256, **keys), strict=True)
    assert review.passed
    return [finding for finding in review.findings if finding.rule == "ecn-before-pfc"]


def test_the_default_design_says_that_it_pauses_and_passes_strictly(tmp_path):
    intent = intent_file(tmp_path, gpus=256)
    text = " ".join(run("review", intent, "--strict").stdout.split())
    assert "PASS: no findings" in text
    assert "MB and pauses" in text
    assert "4 NIC models, 3 pause; under NCCL about 33 MB with no pause" in text
    leaf = json.loads(run("review", intent, "--format", "json").stdout)["lossless"][0]
    assert leaf["pauses"] == "yes"
    assert leaf["incast_range_bytes"][0] < leaf["pause_bytes"] < leaf["incast_bytes"] == leaf["incast_range_bytes"][1]


@pytest.mark.parametrize(("senders", "queue_pairs"), [(2, 1), (16, 1), (16, 4), (60, 16)])
def test_ingress_ports_match_senders_drawn_and_hashed_at_random(senders, queue_pairs):
    built = design(gpus=256, lossless={"incast": senders}, routing={"queue_pairs": queue_pairs})
    fabric = built.fabric
    links = fabric.links
    on_server = links.endpoint >= 0
    leaf = links.b[on_server][0]
    leaf_of_candidate = links.b[on_server & (links.a != links.a[on_server][0])]
    uplinks = (links.a == leaf).sum()
    random = np.random.default_rng(0)
    counts = []
    for _ in range(300):
        local = (random.choice(leaf_of_candidate, senders, replace=False) == leaf).sum()
        counts.append(local + len(set(random.integers(uplinks, size=(senders - local) * queue_pairs))))
    ingress = incast_ingress(fabric, np.array([leaf]), incast_traffic(built, built.gpu_network))
    assert ingress.ports[0] == pytest.approx(np.mean(counts), rel=0.04)


def test_one_leaf_has_a_port_for_each_sender_outside_the_receivers_server():
    (leaf,) = tiers_of(gpus=16)
    assert leaf.senders == 8
    assert leaf.pause_bytes == pytest.approx(leaf.pool_bytes * 8 / 9, abs=1)


def test_with_pfc_alone_the_queue_is_the_windows_less_the_wire():
    tiers = tiers_of(lossless={"congestion_control": "none", "window": "256KiB"})
    # A round trip of about 11.7 us holds 585 KB at 400G.
    assert tiers[0].incast_bytes == pytest.approx(16 * 4 * 256 * 1024 - 585_000, rel=0.015)
    assert "PFC alone; 16:1 incast queues about 16 MB with no pause" in lossless_text(tiers)
    assert incast_text(tiers) == "4 queue pairs, 256 KiB each in flight"


def test_small_windows_arrive_together_while_the_port_sends_one():
    lossless = {"incast": 4, "window": "256KiB", "congestion_control": "none"}
    (leaf,) = tiers_of(gpus=16, lossless=lossless, routing={"queue_pairs": 1})
    assert leaf.incast_bytes == pytest.approx(3 * 256 * 1024, rel=0.02)


def test_a_window_of_none_is_not_compared_with_nccls():
    assert tiers_of(lossless={"window": "none"})[0].within_nccl_limit is None


@pytest.mark.parametrize(
    ("lossless", "words"),
    [
        ({"incast": 64}, "PFC pauses at about 58.6 MB of queue, before ECN has slowed them"),
        ({"window": "none"}, "after a first burst of about 2"),
        ({"window": "864KiB", "congestion_control": "none"}, "PFC may pause"),
        ({"window": "2MiB", "congestion_control": "none"}, "with no congestion control"),
    ],
)
def test_a_pause_is_a_note(lossless, words):
    (finding,) = incast_findings(lossless=lossless)
    assert finding.severity == "note"
    assert words in finding.message


def test_the_default_incast_is_a_note_where_no_nic_could_react_in_time():
    # In one round trip, 15 senders too many add about 9 MB, which takes the queue from 52 MB past 58.
    (finding,) = incast_findings(lossless={"ecn": {"min": "40MB", "max": "52MB"}})
    assert finding.severity == "note"


@pytest.mark.parametrize("lossless", [{"window": "512KiB"}, {"nic_model": "hpcc400win"}, {"incast": 2}])
def test_no_pause_is_no_finding(lossless):
    assert not incast_findings(lossless=lossless)
