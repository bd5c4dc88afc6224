"""What `simulate` does: run a scenario on a design, with any failures and the intent's workload."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from pathlib import Path

from fabricdesign import compiler
from fabricdesign.analysis import with_failures
from fabricdesign.checks.stored import edited_configs
from fabricdesign.errors import InputError
from fabricdesign.model import Design
from fabricdesign.report.throughput import Throughput
from fabricdesign.simulate.failures import failure_impact, random_failures
from fabricdesign.simulate.flow_notes import flow_model_notes
from fabricdesign.simulate.packets.options import PacketOptions
from fabricdesign.simulate.packets.study import PacketStudy
from fabricdesign.simulate.packets.workload import WorkloadExperiment
from fabricdesign.simulate.result import CollectiveResult, GoodputResult, SimulateResult
from fabricdesign.simulate.training import training_estimate
from fabricdesign.simulation.experiment import Experiment, Simulation
from fabricdesign.simulation.goodput import Collective
from fabricdesign.simulation.gpus import Gpus
from fabricdesign.simulation.incast_hosts import IncastHosts
from fabricdesign.simulation.packets.engine import require_numba
from fabricdesign.simulation.scenario import Scenario

_MODEL = "flow-level: max-min fair rates, with no packets, queues or congestion control"


def simulate(
    intent: Path,
    scenario: Scenario,
    *,
    fail: Iterable[str] = (),
    fail_random: str | None = None,
    draws: int | None = None,
    packets: PacketOptions | None = None,
    announce: Callable[[str], None] = lambda step: None,
) -> SimulateResult:
    """Simulate the scenario without the parts that `fail` names, and in `draws` draws without random ones too."""
    if packets:
        require_numba()
    intact = compiler.load(intent)
    announce("simulating")
    design = with_failures(intact, fail)
    hosts = IncastHosts.of(intact, design) if scenario.traffic == "incast" else None
    experiment = _experiment(design, scenario, packets, hosts)
    if packets and isinstance(experiment, WorkloadExperiment):
        # A failure must not change which exchange is compared.
        packets = replace(packets, exchange=experiment.workload.exchange)
    packet_result = PacketStudy(experiment, packets, announce).run() if packets else None
    drawn = None if fail_random is None else random_failures(experiment, fail_random, draws)
    impact = failure_impact(_experiment(intact, scenario, packets, hosts), experiment) if design.failed else None
    simulation = experiment.run()
    training = None
    if design.intent.workload and not packets:
        training = training_estimate(design, scenario, experiment.simulator)
    line_gbps = int(experiment.simulator.gpus.line_gbps.min())
    bundle_notes = [f"{edit.subject}: {edit.message}; {edit.fix}" for edit in edited_configs(intact)]
    if packet_result:
        packet_result = replace(packet_result, notes=(*bundle_notes, *packet_result.notes))
    notes = [*bundle_notes, *simulation.notes, *_line_rate_notes(experiment.simulator.gpus)]
    if packets is None:
        notes += flow_model_notes(design, simulation)
    return SimulateResult(
        name=design.name,
        model=_MODEL,
        throughput=Throughput.of(simulation),
        placement=_placement(experiment.scenario),
        rail_local=simulation.load_balancer.rail_local,
        seed=scenario.seed,
        jobs=simulation.jobs,
        gpus=simulation.gpus,
        pairs=simulation.pairs,
        stranded_pairs=simulation.stranded_pairs,
        flows=simulation.flows,
        aggregated=simulation.aggregated,
        line_gbps=line_gbps,
        aggregate_gbps=simulation.gbps,
        goodput=_goodput(simulation, line_gbps),
        collective=_collective(simulation.collective) if simulation.collective else None,
        hottest_links=simulation.hottest,
        failed=design.failed,
        failure_impact=impact,
        random_failures=drawn,
        training=training,
        packets=packet_result,
        notes=tuple(notes),
    )


def _experiment(
    design: Design, scenario: Scenario, packets: PacketOptions | None, hosts: IncastHosts | None
) -> Experiment:
    if scenario.traffic != "workload":
        return Experiment(design, scenario, incast_hosts=hosts)
    if packets is None:
        fix = "add --packets; without it, `simulate` times the workload whatever the traffic"
        raise InputError.at(("--traffic",), "workload is for a run of packets", fix)
    return WorkloadExperiment(design, scenario, packets)


def _line_rate_notes(gpus: Gpus) -> Iterator[str]:
    slowest_gbps = gpus.line_gbps.min()
    fastest_gbps = gpus.line_gbps.max()
    if slowest_gbps < fastest_gbps:
        speeds = f"{slowest_gbps} to {fastest_gbps} Gb/s"
        yield f"NICs run at {speeds}: a pair's ideal is its slower end's, and goodput is the slowest's"
    if gpus.gpus_per_nic > 1:
        yield f"{gpus.gpus_per_nic} GPUs share each NIC: the ideal allows for that, and goodput is the whole NIC's"


def _placement(scenario: Scenario) -> str | None:
    if scenario.matrix:
        return None
    return "scattered" if scenario.scattered else "packed"


def _goodput(simulation: Simulation, line_gbps: int) -> GoodputResult:
    payload_share = simulation.goodput
    return GoodputResult(
        rdma_mtu=payload_share.rdma_mtu,
        line_gbps=payload_share.plain * line_gbps,
        line_vxlan_gbps=None if payload_share.in_vxlan is None else payload_share.in_vxlan * line_gbps,
        vxlan=payload_share.configured != payload_share.plain,
        aggregate_gbps=payload_share.configured * simulation.gbps,
    )


def _collective(collective: Collective) -> CollectiveResult:
    return CollectiveResult(
        name=collective.name,
        ranks=collective.ranks,
        size_bytes=collective.size_bytes,
        time_s=collective.time_s,
        algbw_gb_per_s=collective.algorithm_gb_per_s,
        busbw_gb_per_s=collective.bus_gb_per_s,
    )
