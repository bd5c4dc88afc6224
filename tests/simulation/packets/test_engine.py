"""Holds the packet simulator to what arithmetic says of one switch."""

import math
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import EFFORT
from support.packet_setups import one_switch

from fabricdesign.catalog.nic_models import builtin_nic_models
from fabricdesign.simulation.packets.engine import run_packets

# At 400G, a packet of 4,000 bytes takes 80 ns, and these delays are whole ticks.
TICK_NS = 80
DELAY_NS = 960.0
ROUND_TRIP_NS = 4 * DELAY_NS + 2 * TICK_NS
NVIDIA = builtin_nic_models()["nvidia"]
ECN = (150_000, 1_500_000, 1.0)


def share(run):
    return run.flows.delivered_bytes.sum() * 8 / run.duration_ns / 400


def test_a_lone_message_takes_its_packets_and_a_round_trip():
    run = run_packets(one_switch(1, delay_ns=DELAY_NS, size_bytes=400_000), 1e6)
    assert run.flows.completion_ns[0] == 99 * TICK_NS + ROUND_TRIP_NS
    assert run.links.peak_queue_bytes.max() == 0
    assert run.packet_hops == 200


@pytest.mark.parametrize(("senders", "alpha"), [(2, 1.0), (8, 1.0), (8, 0.125), (3, 4.0)])
def test_pfc_holds_the_queue_at_the_dynamic_thresholds(senders, alpha):
    run = run_packets(one_switch(senders, alpha=alpha, delay_ns=DELAY_NS), 2e6)
    thresholds_bytes = 10**7 * senders * alpha / (1 + senders * alpha)
    in_flight_bytes = senders * (2 * DELAY_NS * 50 + 3 * 4000)
    assert thresholds_bytes < run.links.peak_queue_bytes.max() < thresholds_bytes + in_flight_bytes
    assert run.first_pause_ns == pytest.approx(thresholds_bytes / (senders - 1) / 50 + 2 * DELAY_NS, rel=0.02)
    assert run.links.paused_ns[:senders].mean() / (2e6 - run.first_pause_ns) == pytest.approx(1 - 1 / senders, rel=0.02)
    assert share(run) > 0.99


@pytest.mark.parametrize(("headroom_bytes", "drops"), [(110_000, False), (60_000, True)])
def test_headroom_must_hold_the_round_trip_of_a_pause(headroom_bytes, drops):
    run = run_packets(one_switch(16, delay_ns=DELAY_NS, headroom_bytes=headroom_bytes), 1e5)
    assert bool(run.links.drops.sum()) == drops


def test_a_switchs_headroom_can_run_out_before_any_ports():
    setup = one_switch(16, delay_ns=DELAY_NS)
    setup = replace(setup, switches=replace(setup.switches, headroom_bytes=np.array([400_000])))
    assert run_packets(setup, 1e5).links.drops.sum()


def test_a_window_bounds_the_rate_and_the_queue():
    assert share(run_packets(one_switch(1, delay_ns=DELAY_NS, window_bytes=40_000), 1e6)) == pytest.approx(
        10 * TICK_NS / ROUND_TRIP_NS, rel=0.01
    )
    run = run_packets(one_switch(8, delay_ns=DELAY_NS, window_bytes=400_000), 1e6)
    assert run.timeline.last_queue_bytes[-1] == pytest.approx(8 * 400_000 - ROUND_TRIP_NS * 50, abs=8000)
    assert run.first_pause_ns is None


def test_credits_bound_the_rate_and_the_queue():
    run = run_packets(one_switch(1, delay_ns=DELAY_NS, credit_bytes=40_000), 1e6)
    assert share(run) == pytest.approx(10 * TICK_NS / (2 * DELAY_NS + TICK_NS), rel=0.01)
    run = run_packets(one_switch(8, delay_ns=DELAY_NS, credit_bytes=200_000, pool_bytes=0, headroom_bytes=0), 1e6)
    assert run.links.peak_queue_bytes.max() <= 8 * 200_000
    assert run.links.drops.sum() == 0
    assert share(run) > 0.99


def test_a_slower_link_sets_the_pace():
    assert share(run_packets(one_switch(1, receiver_gbps=100), 4e6)) == pytest.approx(0.25, rel=0.01)
    assert share(run_packets(one_switch(3, gbps=100, receiver_gbps=400), 4e6)) == pytest.approx(0.75, rel=0.01)


def test_a_flow_keeps_to_the_rate_that_it_offers():
    setup = one_switch(2)
    run = run_packets(replace(setup, flows=replace(setup.flows, offered_gbps=np.array([270.0, 0.5]))), 10e6)
    assert run.flows.delivered_bytes * 8 / run.duration_ns == pytest.approx([270, 0.5], rel=0.01)


def test_a_seed_repeats_exactly_whatever_is_recorded():
    setup = one_switch(8, ecn=ECN, nic_model=NVIDIA)
    first = run_packets(setup, 2e6, seed=7)
    again = run_packets(setup, 2e6, seed=7, interval_ns=1e6)
    other = run_packets(setup, 2e6, seed=8)
    assert first.flows.delivered_bytes.tolist() == again.flows.delivered_bytes.tolist()
    assert first.links.peak_queue_bytes.tolist() == again.links.peak_queue_bytes.tolist()
    assert first.flows.delivered_bytes.tolist() != other.flows.delivered_bytes.tolist()


@settings(max_examples=40 * EFFORT)
@given(
    senders=st.integers(1, 12),
    gbps=st.sampled_from([100, 400, 800]),
    receiver_gbps=st.sampled_from([100, 400, 800]),
    delay_ns=st.floats(1, 20_000),
    pool_bytes=st.sampled_from([0, 10**4, 10**6]),
    alpha=st.sampled_from([0.01, 1.0, 8.0]),
    headroom_bytes=st.sampled_from([0, 20_000, 10**7]),
    credit_bytes=st.sampled_from([0, 0, 4000, 100_000]),
    size_bytes=st.integers(1, 300_000),
    window_bytes=st.sampled_from([100, 30_000, math.inf]),
    nic_model=st.sampled_from([None, *builtin_nic_models().values()]),
    reorders=st.booleans(),
)
def test_every_message_arrives_and_every_packet_is_accounted_for(**keys):
    run = run_packets(one_switch(ecn=(8000, 50_000, 1.0), **keys), 5e9, interval_ns=1e9)
    packets = math.ceil(keys["size_bytes"] / 4000)
    assert np.isfinite(run.flows.completion_ns).all()
    assert (run.flows.delivered_bytes == packets * 4000).all()
    assert (run.flows.packets == packets + run.flows.resent_packets).all()
    assert run.links.packets[-1] + run.links.drops.sum() <= run.links.packets[:-1].sum()
    if keys["credit_bytes"] or keys["headroom_bytes"] == 10**7:
        assert run.links.drops.sum() == run.flows.resent_packets.sum() == 0
        assert run.links.packets[-1] == packets * keys["senders"]
    assert run.flows.resent_packets.sum() >= run.links.drops.sum() or not keys["reorders"]
