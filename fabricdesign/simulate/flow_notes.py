"""Says where packets would do worse than the flow model, and which command would show it.

The figures are from runs of ns-3 and htsim on 400G fabrics, which tests/data/packet_reference.yaml holds.
"""

from __future__ import annotations

import shlex
from collections.abc import Iterator
from dataclasses import replace

from fabricdesign.analysis.buffers import buffers
from fabricdesign.analysis.hardware import nics_in
from fabricdesign.analysis.incast import Incasts
from fabricdesign.analysis.incast_traffic import incast_traffic
from fabricdesign.enums import LoadBalancing
from fabricdesign.model import LEAF, Design
from fabricdesign.report.switch_resources import outcome_text
from fabricdesign.simulation.experiment import Simulation
from fabricdesign.simulation.scenario import Scenario

_SHORT_COLLECTIVE_S = 0.01
"""DCQCN's first cuts and its recovery from them take some milliseconds."""
_OVERLOADED = 1.001
_LONG_FLOW_PATTERNS = ("permutation", "matrix")
_SHORT_MESSAGES = "DCQCN cuts deep where flows collide: messages of 8 MiB took 3 times as long in a reference run"


def flow_model_notes(design: Design, simulation: Simulation) -> Iterator[str]:
    """Yield the notes that apply to this run."""
    if not simulation.flows:
        return
    command = _packets_command(simulation.scenario)
    see = f"see `{command}`"
    pattern = simulation.scenario.traffic
    is_ethernet = design.gpu_network.lossless is not None
    is_sprayed = simulation.load_balancer.mode == LoadBalancing.SPRAY
    if is_ethernet and is_sprayed and any(not nic.reorders for nic, _ in nics_in(design.fabric)):
        yield f"a NIC that can't reorder goes back and resends: 3% of line rate in a reference run; {see}"

    if pattern == "incast":
        if simulation.pairs > simulation.jobs:
            yield f"{_incast_note(design, simulation)}; {see}"
        return
    if pattern == "all-to-all":
        yield (
            "an all-to-all's many flows even out here, so ECMP, spraying and InfiniBand score alike; "
            f"they differ in bursts, queues and the slowest message; {see}"
        )

    has_collisions = any(link.offered > _OVERLOADED for link in simulation.hottest)
    if not is_ethernet or not has_collisions:
        return
    if not design.intent.lossless.marks_ecn:
        yield (
            "with PFC alone, an overloaded link also pauses flows that don't use it: "
            f"in a reference run, a hashed permutation got 66%, not 86%; {see}"
        )
    elif pattern in _LONG_FLOW_PATTERNS:
        yield f"these are the rates of long flows, and {_SHORT_MESSAGES}; see `{command} --size 8MiB`"
    elif simulation.collective and simulation.collective.time_s < _SHORT_COLLECTIVE_S:
        yield f"this collective is short, and {_SHORT_MESSAGES}; {see}"


def _incast_note(design: Design, simulation: Simulation) -> str:
    shown = "this shows only that the receiver's link is full"
    network = design.gpu_network
    if network.lossless is None:
        return f"{shown}: packets would use up the credits of the links behind it, and slow other traffic on them"
    bystanders = "pauses slow other traffic too, to 40% in a reference run on 64 GPUs"
    traffic = replace(
        incast_traffic(design, network),
        senders=simulation.pairs // simulation.jobs,
        queue_pairs=simulation.load_balancer.queue_pairs,
        load_balancing=simulation.load_balancer.mode,
    )
    budget = buffers(network)
    rows = budget.by_headroom_share()
    leaves = rows[network.fabric.tier[budget.device[rows]] == LEAF]
    if not len(leaves):
        return f"{shown}: packets would queue and may pause; {bystanders}"
    outcome = Incasts(network, budget, traffic).outcome(int(leaves[0]))
    if outcome.pauses != "no":
        return f"{shown}: the incast queues about {outcome_text(outcome)}; {bystanders}"
    return f"{shown}: the incast queues about {outcome_text(outcome)}, and all else to that GPU waits behind it"


def _packets_command(scenario: Scenario) -> str:
    options = {
        "--traffic": scenario.matrix or scenario.traffic,
        "--load-balancing": scenario.load_balancing,
        "--queue-pairs": scenario.queue_pairs,
        "--senders": scenario.senders,
        "--placement": "scattered" if scenario.scattered else None,
        "--gpus": scenario.gpus,
        "--size": None if scenario.size_bytes == Scenario.size_bytes else scenario.size_bytes,
    }
    words = ["simulate", "--packets"]
    for option, value in options.items():
        if value is not None:
            words += [option, str(value)]
    return shlex.join(words)
