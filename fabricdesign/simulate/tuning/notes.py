"""Says how far a tuning can be trusted, in so far as that depends on the design and the traffic."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

import numpy as np

from fabricdesign.simulate.packets.notes import buffer_notes, routing_notes
from fabricdesign.simulate.packets.trial import PacketPlan
from fabricdesign.simulate.tuning.result import TunedSetting
from fabricdesign.simulate.tuning.runs import Bench
from fabricdesign.simulate.tuning.settings import Setting
from fabricdesign.simulation.scenario import configured_mode, load_balancer
from fabricdesign.units import counted


def tuning_notes(
    bench: Bench, present: Setting, plans: Sequence[PacketPlan], rows: Sequence[TunedSetting]
) -> list[str]:
    """List what a reader should know. The plans are those of the present setting's first trial."""
    design = present.design
    scenario = bench.loads[0].experiment.scenario
    notes = [note for load in bench.loads for note in load.notes]
    notes += load_balancer(design, scenario)[1]
    if scenario.load_balancing not in (None, configured_mode(design)):
        notes.append("the intent's lines leave the load balancing as it is, which is not what ran")
    for plan in plans:
        notes += buffer_notes(plan)
        notes += routing_notes(plan)
        if stranded := len(plan.messages.pairs) - len(np.unique(plan.cut.pair)):
            notes.append(f"the times leave out {counted(stranded, 'pair')} with no path; a job with one can't run")
    notes += _notes_on_rows(rows)
    if sum(bool(network.lossless) for network in design.networks.values()) > 1:
        notes.append("the keys of `lossless` set the front end too, whose traffic was not run")
    if len(bench.models) == 1:
        notes.append("only one NIC model ran, and others may well disagree")
    notes.append(
        "no NIC model was measured on a NIC. Flows that all start at once at line rate, and end soon, "
        "are hard on DCQCN; try a larger --size too, and confirm a change on hardware"
    )
    return list(dict.fromkeys(notes))


def _notes_on_rows(rows: Sequence[TunedSetting]) -> Iterator[str]:
    if not any(trial.marked_packets for row in rows for outcome in row.outcomes for trial in outcome.trials):
        yield "no packet was marked, so this traffic can't tell thresholds apart"
    if len({row.queue_pairs for row in rows}) > 1:
        yield "more queue pairs cost nothing in this model, but they do on a NIC, so fewer are preferred"
    if any(marking.fill_percent for row in rows for marking in row.markings):
        yield "this OS sets ECN in whole percents of a queue, whose size is an estimate; the table shows what ran"
