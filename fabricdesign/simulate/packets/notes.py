"""Says how far a run of packets can be trusted, in so far as that depends on the run."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np

from fabricdesign.analysis.headroom import STOCK_CABLE_M
from fabricdesign.catalog import Switch
from fabricdesign.checks.lossless import buffer_headroom
from fabricdesign.checks.rule import RuleContext
from fabricdesign.enums import LoadBalancing
from fabricdesign.model import Design, Severity
from fabricdesign.nos import switch_nos
from fabricdesign.simulate.packets.cut import FLOWLET_GAP_NS
from fabricdesign.simulate.packets.ports import usual_pool_bytes
from fabricdesign.simulate.packets.result import WorkloadExtent
from fabricdesign.simulate.packets.trial import PacketPlan, PacketTrial

_SETTLING_NS = 5e6
"""In the reference runs, DCQCN's rates take about this long to settle."""


def packet_notes(trial: PacketTrial) -> Iterator[str]:
    """Yield what a reader should know of this run."""
    plan = trial.plan
    run = trial.run
    yield from buffer_notes(plan)
    if plan.nics.model and run.links.marks.any():
        yield (
            "all flows start at once at line rate, and DCQCN's swings after that depend on the NIC model, "
            "which is probably pessimistic; `fabricdesign tune` compares several"
        )
        if plan.is_endless and run.duration_ns < _SETTLING_NS * 0.99:
            yield "DCQCN has not settled in so short a run; for the steady rate, use --duration 10ms"
    yield from routing_notes(plan)
    if run.flows.timeouts.any():
        timeout_ms = run.setup.timeout_ns / 1e6
        yield f"lost packets were sent again after {timeout_ms:g} ms; with NCCL's default timeout, that is seconds"


def untested_headroom_notes(design: Design) -> Iterator[str]:
    """Yield what the review finds of the headroom, for a run that dropped nothing."""
    if not design.gpu_network.lossless:
        return
    for violation in buffer_headroom.check(RuleContext(design, design.gpu_network)):
        if violation.severity == Severity.WARNING:
            reason = "its packets are all full, and small ones need more headroom"
        else:
            reason = "that takes many long links paused at once, as in an incast of more --senders under PFC alone"
        yield f"this traffic did not test the review's buffer-headroom finding ({violation.message}): {reason}"


def routing_notes(plan: PacketPlan) -> Iterator[str]:
    """Yield where the model of adaptive routing falls short."""
    if plan.balancer.mode == LoadBalancing.SPRAY and plan.nics.model:
        yield "fabrics that spray are sold with congestion control of their own, for which DCQCN stands in here"
    if plan.balancer.mode == LoadBalancing.FLOWLET:
        yield (
            f"flows that start together are placed blindly, and move only after {FLOWLET_GAP_NS // 1000} us of "
            "silence; flows that start one by one would get nearer to the flow model"
        )


def workload_notes(extent: WorkloadExtent, trial: PacketTrial) -> Iterator[str]:
    """Yield what cutting a workload's call down may have changed."""
    if extent.parts < extent.all_parts:
        yield "the parts left out would share the spines' buffers, and the slowest of more parts may be slower"
    if extent.size_share < 1:
        caution = "; DCQCN's start weighs more in short ones" if trial.plan.nics.model else ""
        yield f"messages were shortened to fit --packet-hops, so these are not the times of a real call{caution}"


def buffer_notes(plan: PacketPlan) -> Iterator[str]:
    """Yield what is only estimated of the buffers."""
    fabric = plan.simulator.fabric
    if fabric.protocol == "infiniband":
        yield "InfiniBand runs on credits for one virtual lane, without congestion control; no reference run covers it"
        return
    switches = [fabric.devices[device] for device in plan.cut.device.tolist()]
    kinds = {(switch.model.id, switch.nos): switch.model for switch in switches}
    longest_m = np.tile(plan.design.gpu_network.cables.length_m, 2)[plan.cut.hop].max()
    for (name, nos), model in kinds.items():
        assert isinstance(model, Switch)
        if not model.buffer_bytes:
            pool = f"{usual_pool_bytes(model) / 1e6:.1f} MB"
            yield f"the buffer of {name} is not known; its pool is taken as {pool}, an estimate from its bandwidth"
        elif not model.spectrum_generation:
            yield f"the pool and headroom of {name} are estimates"
        if longest_m > STOCK_CABLE_M and switch_nos(model, nos).headroom_ignores_cable_length:
            yield f"{nos} configs set no headroom, so {name} is taken to have that for {STOCK_CABLE_M} m of cable"
