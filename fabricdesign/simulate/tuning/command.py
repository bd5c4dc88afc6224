"""What `tune` does: run each setting on the same traffic, and compare them."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path

from fabricdesign import compiler
from fabricdesign.analysis import with_failures
from fabricdesign.catalog.nic_models import NicModel, builtin_nic_models, compared_nic_models
from fabricdesign.enums import LoadBalancing
from fabricdesign.errors import InputError
from fabricdesign.model import Design
from fabricdesign.model.congestion import stated_nic_model
from fabricdesign.simulate.packets.budget import HOPS_PER_S, refuse_if_too_long, refuse_too_many_flows
from fabricdesign.simulate.packets.options import PacketOptions
from fabricdesign.simulate.packets.study import progress_bar
from fabricdesign.simulate.packets.trial import PacketPlan
from fabricdesign.simulate.tuning.comparison import preferences, trades
from fabricdesign.simulate.tuning.loads import Load, tuning_loads
from fabricdesign.simulate.tuning.notes import tuning_notes
from fabricdesign.simulate.tuning.options import USUAL_TRIALS, TuneOptions
from fabricdesign.simulate.tuning.outcomes import tuned_setting
from fabricdesign.simulate.tuning.result import Choice, TunedSetting, TunedTraffic, TuneResult, Verdict
from fabricdesign.simulate.tuning.runs import Bench
from fabricdesign.simulate.tuning.settings import settings_to_try
from fabricdesign.simulate.tuning.verdict import verdict
from fabricdesign.simulation.packets.engine import require_numba
from fabricdesign.simulation.scenario import Scenario


def tune(
    intent: Path,
    scenario: Scenario,
    options: TuneOptions,
    packets: PacketOptions,
    *,
    fail: Sequence[str] = (),
    announce: Callable[[str], None] = lambda step: None,
) -> TuneResult:
    """Try the settings on the scenario's traffic, without the parts that `fail` names."""
    require_numba()
    intact = compiler.load(intent)
    if not intact.gpu_network.lossless:
        message = "InfiniBand has credits in place of ECN and PFC, so there is nothing to tune"
        raise InputError.at((), message, "run it with `simulate --packets`, or tune a RoCE design", str(intent))
    design = with_failures(intact, fail)
    settings, skipped_notes = settings_to_try(intact, options)
    if options.pick and options.pick > len(settings):
        raise InputError.at(("--pick",), f"there is no row {options.pick}", f"use 1 to {len(settings)}")

    models = _nic_models(design, options.nic_models)
    trials = scenario.trials or USUAL_TRIALS
    runs = trials * sum(len(models) if setting.marks_ecn else 1 for setting in settings)
    most_queue_pairs = max(setting.queue_pairs for setting in settings)
    scenario = replace(scenario, trials=trials, queue_pairs=most_queue_pairs)
    loads = tuning_loads(design, scenario, packets, is_stated=options.is_traffic_stated, runs=runs)
    packet_hops = runs * sum(load.packet_hops for load in loads)
    smaller = "--packet-hops" if loads[0].name == "workload" else "--size"
    if packets.duration_ns:
        smaller += " or --duration"
    refuse_if_too_long(
        packet_hops,
        HOPS_PER_S,
        packets,
        f"name fewer settings with --ecn and --queue-pairs, lower {smaller}",
    )
    bench = Bench(loads, models, packets, fail)
    present = next(setting for setting in settings if setting.is_present)
    plans = [bench.plan(present, load, 0) for load in loads]
    for plan in plans:
        refuse_too_many_flows(len(plan.cut.pair) // present.queue_pairs * most_queue_pairs)
        _refuse_spraying_out_of_order(plan)

    announce("loading the simulator, which is compiled once")
    all_runs = bench.run_all(settings, progress_bar(announce, f"{runs * len(loads):,} runs of packets"))
    model_ids = tuple(model.id for model in models)
    rows = tuple(
        tuned_setting(row, setting, model_ids, setting_runs)
        for row, (setting, setting_runs) in enumerate(zip(settings, all_runs, strict=True), 1)
    )
    model_preferences = preferences(rows)
    named = verdict(rows, model_preferences)
    if needed_packet_hops := loads[0].needed_packet_hops:
        named = Verdict(needed_packet_hops=needed_packet_hops)
    chosen_row = options.pick or named.winner
    return TuneResult(
        name=design.name,
        seed=scenario.seed,
        trials=trials,
        traffic=tuple(map(_traffic, loads, plans)),
        load_balancing=loads[0].experiment.load_balancer.mode,
        failed=design.failed,
        nic_models=model_ids,
        settings=rows,
        preferences=model_preferences,
        verdict=named,
        choice=_choice(rows, chosen_row, loads) if chosen_row else None,
        notes=(*skipped_notes, *tuning_notes(bench, present, plans, rows)),
        bench=bench,
        tried=tuple(settings),
    )


def _nic_models(design: Design, asked: Sequence[str]) -> tuple[NicModel, ...]:
    if asked:
        return tuple(builtin_nic_models()[name] for name in dict.fromkeys(asked))
    return compared_nic_models(stated_nic_model(design.intent.lossless))


def _refuse_spraying_out_of_order(plan: PacketPlan) -> None:
    if plan.balancer.mode == LoadBalancing.SPRAY and not plan.nics.reorders:
        message = "NICs that go back N lose nearly all that is sprayed, and no setting changes that"
        raise InputError.at((), message, "use --load-balancing ecmp, or --reorder if your NICs can")


def _traffic(load: Load, plan: PacketPlan) -> TunedTraffic:
    window_bytes = plan.nics.window_bytes
    return TunedTraffic(
        name=load.name,
        description=load.description,
        pairs=len(plan.messages.pairs),
        duration_us=load.duration_ns / 1000 if load.duration_ns else None,
        window_bytes=None if math.isinf(window_bytes) else round(window_bytes),
    )


def _choice(rows: Sequence[TunedSetting], row: int, loads: Sequence[Load]) -> Choice:
    chosen = rows[row - 1]
    if chosen.objection:
        raise InputError.at(("--pick",), f"row {row} is not offered: {chosen.objection}", "pick another")
    present = next(setting for setting in rows if setting.is_present)
    losses = trades(chosen, present, [load.name for load in loads if not load.duration_ns])
    return Choice(row=row, trades=tuple(losses), intent_lines=chosen.intent_lines)
