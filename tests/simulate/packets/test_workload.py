"""A workload's exchange as packets, and the cuts that make it affordable."""

import json
from dataclasses import replace

import numpy as np
import pytest
from support import design, intent_file, run

from fabricdesign.analysis import with_failures
from fabricdesign.simulate.packets.budget import run_length
from fabricdesign.simulate.packets.options import PacketOptions
from fabricdesign.simulate.packets.parts import independent_parts
from fabricdesign.simulate.packets.study import PacketStudy
from fabricdesign.simulate.packets.workload import WorkloadExperiment
from fabricdesign.simulation import Scenario
from fabricdesign.simulation.gpus import design_gpus

MOE = {
    "parameters": "100B",
    "tokens_per_step": "1M",
    "gpu_tflops": 495,
    "hidden_size": 2048,
    "expert_parallel": 64,
    "micro_batch_tokens": 128,
    "jobs": 2,
    "placement": "scattered",
}
RAILS = {"gpus": 256, "switch": {"ports": 32, "speed": "400G"}, "topology": {"tiers": 2}, "workload": MOE}


def planned(built, **options):
    options = PacketOptions(**options)
    experiment = WorkloadExperiment(built, Scenario(), options)
    return experiment.workload.call(0), PacketStudy(experiment, options).plan(0)


def finished(plan):
    return plan.run(run_length(plan.cut.setup, PacketOptions()), seed=0)


def parts_of(plan):
    return independent_parts(plan.simulator, plan.messages.pairs, plan.messages.size_bytes, rail_local=False)


@pytest.mark.sweep
@pytest.mark.parametrize(
    "keys",
    [
        {},
        {"topology": {"style": "tor"}},
        {"switch": {"ports": 16, "speed": "400G"}, "topology": {"tiers": 3}},
    ],
)
def test_no_link_carries_two_parts(keys):
    _, plan = planned(design(**RAILS | keys))
    part = parts_of(plan).of_pair[plan.cut.pair]
    part_of_link = {}
    for flow_part, path in zip(part.tolist(), plan.cut.setup.flows.path.tolist(), strict=True):
        for link in path:
            assert link < 0 or part_of_link.setdefault(link, flow_part) == flow_part


@pytest.mark.parametrize(("nic_model", "tolerance"), [("none", 0.02), ("nvidia", 0.15)])
def test_a_rail_alone_takes_as_long_as_among_the_others(nic_model, tolerance):
    _, plan = planned(design(**RAILS), nic_model=nic_model)
    parts = parts_of(plan)
    assert len(parts) == 8
    whole_ns = finished(plan).completion_ns
    in_part = parts.of_pair == 0
    alone_ns = finished(replace(plan, cut=plan.cut.with_flows(in_part[plan.cut.pair]))).completion_ns
    assert alone_ns[in_part].max() == pytest.approx(whole_ns[in_part].max(), rel=tolerance)
    assert np.median(alone_ns[in_part]) == pytest.approx(np.median(whole_ns[in_part]), rel=tolerance)


def test_a_call_is_cut_to_its_packet_hops_by_parts_and_then_by_size():
    built = design(**RAILS)
    whole, plan = planned(built)
    hops = finished(plan).run.packet_hops
    assert (whole.extent.parts, whole.extent.size_share) == (8, 1)
    half, _ = planned(built, packet_hops=round(0.55 * hops))
    assert (half.extent.parts, half.extent.size_share) == (4, 1)
    short, plan = planned(built, packet_hops=hops // 8)
    assert short.extent.size_share == pytest.approx(0.5, rel=0.1)
    assert finished(plan).run.packet_hops == pytest.approx(hops / 8, rel=0.1)


def test_the_cut_keeps_the_rail_that_a_failure_slows():
    built = design(**RAILS | {"oversubscription": "3:1"})
    gpus = design_gpus(built)
    uplink = np.flatnonzero(built.fabric.links.a == gpus.leaf[gpus.rail == 5][0, 0])[0]
    call, _ = planned(with_failures(built, [f"link:{built.fabric.end_name(int(uplink))}"]), packet_hops=1000)
    assert 5 in call.extent.rails
    assert len(call.extent.rails) == 2


@pytest.mark.slow
def test_the_command_runs_the_longest_exchange_with_its_softwares_window(tmp_path):
    path = intent_file(tmp_path, **RAILS)
    arguments = ("simulate", path, "--packets", "--traffic", "workload", "--packet-hops", "1")
    result = json.loads(run(*arguments, "--format", "json").stdout)
    assert (result["jobs"], result["placement"]) == (2, "scattered")
    # Results come back in BF16, and the default dispatch is no larger.
    assert result["packets"]["workload"]["exchange"] in ("dispatch", "combine")
    assert result["packets"]["window_bytes"] == 1280 * 2048 * 2 / 4
    text = " ".join(run(*arguments, "--exchange", "data").stdout.split())
    assert "data by NCCL" in text
    assert "messages were shortened" in text


@pytest.mark.parametrize(
    ("arguments", "keys", "message"),
    [
        ((), RAILS, "add --packets"),
        (("--packets",), {"gpus": 64}, "workload: is missing"),
        (("--packets", "--exchange", "pipeline"), RAILS, "sends no pipeline traffic"),
        (("--packets", "--exchange", "dispach"), RAILS, "dispatch"),
        (("--packets", "--size", "1MiB"), RAILS, "has no effect"),
    ],
)
def test_what_can_not_run_is_refused(tmp_path, arguments, keys, message):
    result = run("simulate", intent_file(tmp_path, **keys), "--traffic", "workload", *arguments)
    assert result.exit_code == 2
    assert message in " ".join(result.output.split())


@pytest.mark.slow
def test_tune_takes_the_workload(tmp_path):
    small = {"gpus": 16, "workload": MOE | {"expert_parallel": 16, "jobs": 1}}
    arguments = ("--traffic", "workload", "--ecn", "none", "--queue-pairs", "4", "--trials", "2")
    result = run("tune", intent_file(tmp_path, **small), *arguments)
    assert result.exit_code == 0, result.output
    assert "by DeepEP" in result.stdout
