"""What `transports` does: build a design for each transport, and time the intent's workload on it."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from dataclasses import replace
from pathlib import Path

import numpy as np

from fabricdesign.errors import InputError, IntentError
from fabricdesign.explore.intent_file import write_variant
from fabricdesign.explore.space import DesignSpace
from fabricdesign.intent import placed_errors
from fabricdesign.model import Floats
from fabricdesign.processes import usable_cores
from fabricdesign.records import dataclass
from fabricdesign.simulate.packets.study import progress_bar
from fabricdesign.simulate.packets.workload import main_exchange
from fabricdesign.simulate.reliability import HOURS_A_MONTH, reliability
from fabricdesign.simulate.training import gpu_hour_price, overlap_text, training_notes
from fabricdesign.simulation.packets.engine import require_numba
from fabricdesign.simulation.scenario import Scenario
from fabricdesign.transports.column import (
    WorkloadRun,
    after_failure,
    failed_design,
    reviewed_column,
    spine_share,
    start_packets,
    with_what_ifs,
)
from fabricdesign.transports.differences import differences
from fabricdesign.transports.notes import comparison_notes, nic_notes
from fabricdesign.transports.result import LikeJobs, Transport, TransportResult, TransportsResult
from fabricdesign.transports.variants import Built, build_variant, intent_changes

USUAL_MILLION_HOPS = 280
"""On 8,192 GPUs, where the simulator outgrows the processor's caches, this is about a minute and a half of one core."""
_MOST_THREADS = 8


@dataclass(frozen=True)
class _Study:
    intact: WorkloadRun
    damaged: WorkloadRun | None

    @property
    def states(self) -> list[WorkloadRun]:
        return [self.intact, self.damaged] if self.damaged else [self.intact]


def compare_transports(
    intent: Path,
    *,
    fail: Sequence[str] = (),
    exchange: str | None = None,
    million_hops: int | None = None,
    seed: int = 0,
    folder: Path | None = None,
    announce: Callable[[str], None] = lambda step: None,
) -> TransportsResult:
    """Compare the transports for the intent's workload. With a folder, write the intent of each into it."""
    require_numba()
    space = _space_with_workload(intent)
    variants: dict[Transport, Built | str] = {}
    for transport in Transport:
        announce(f"designing {transport}")
        variants[transport] = build_variant(space, transport)
    built = {transport: variant for transport, variant in variants.items() if isinstance(variant, Built)}
    if not built:
        reasons = "; ".join(f"{transport}: {reason}" for transport, reason in variants.items())
        raise InputError.at((), f"no transport can be built: {reasons}", "run `review` on the intent", str(intent))

    announce("simulating flows")
    studies = _studies(built, fail, Scenario(seed=seed))
    exchange = _chosen_exchange(studies, exchange)
    if folder:
        _write_intents(space, built, folder)
    columns = {transport: _described(space, transport, variant, folder) for transport, variant in variants.items()}

    states = [state for study in studies.values() for state in study.states]
    pool = ThreadPoolExecutor(min(usable_cores(), _MOST_THREADS))
    try:
        if exchange:
            start_packets(pool, states, exchange, million_hops or USUAL_MILLION_HOPS)
        announce("reviewing, and loading the simulator, which is compiled once")
        for transport, study in studies.items():
            columns[transport] = reviewed_column(columns[transport], study.intact.jobs)
            columns[transport] = with_what_ifs(columns[transport], study.intact)
        runs = [run for state in states for run in state.runs]
        show_progress = progress_bar(announce, "packets")
        for done, _ in enumerate(as_completed(runs), 1):
            show_progress(done / len(runs))
    finally:
        pool.shutdown(cancel_futures=True)

    for transport, study in studies.items():
        columns[transport] = replace(
            columns[transport],
            blocked=study.intact.blocked,
            intact=study.intact.timing(exchange),
            spine_share=spine_share(study.intact, exchange),
            after_failure=after_failure(built[transport].design, study.damaged, exchange) if study.damaged else None,
        )
    return _result(space, tuple(columns.values()), studies, exchange, written=folder is not None)


def _space_with_workload(intent: Path) -> DesignSpace:
    space = DesignSpace.of(intent, command="transports")
    if not space.spec.intent.workload:
        fix = "add one, such as workload: {parameters: 70B, tokens_per_step: 4M, gpu_tflops: 495}"
        with placed_errors(space.spec.source):
            raise IntentError.at(("workload",), "is missing, and transports are compared on it", fix)
    return space


def _studies(built: dict[Transport, Built], fail: Sequence[str], scenario: Scenario) -> dict[Transport, _Study]:
    studies = {}
    for transport, variant in built.items():
        damaged = failed_design(variant.design, transport, fail)
        intact = WorkloadRun(variant.design, scenario)
        studies[transport] = _Study(intact, WorkloadRun(damaged, scenario) if damaged else None)
    return studies


def _chosen_exchange(studies: dict[Transport, _Study], asked: str | None) -> str | None:
    """Settle on one exchange for all, so that their tails can be compared."""
    trials = [study.intact.trials for study in studies.values() if study.intact.trials]
    longest = main_exchange([sample for each in trials for sample in each.samples])
    if asked and not any(each.on_network(asked) for each in trials):
        raise InputError.at(("--exchange",), f"the workload sends no {asked} traffic over the network", "leave it out")
    return asked or longest


def _file(transport: Transport, folder: Path | None) -> Path:
    return (folder or Path()) / f"{transport}.yaml"


def _write_intents(space: DesignSpace, built: dict[Transport, Built], folder: Path) -> None:
    try:
        folder.mkdir(parents=True)
    except OSError as error:
        raise InputError.at((), f"can't be created: {error.strerror}", "name a new folder", str(folder)) from None
    for transport, each in built.items():
        write_variant(space, each.variant, f"{transport}, from `fabricdesign transports`", _file(transport, folder))


def _described(space: DesignSpace, transport: Transport, variant: Built | str, folder: Path | None) -> TransportResult:
    if isinstance(variant, str):
        return TransportResult(transport=transport, impossible=variant)
    set_lines, removed_keys = intent_changes(space.normalized, variant.variant.intent)
    file = _file(transport, folder).as_posix()
    return TransportResult(transport=transport, file=file, set_lines=set_lines, removed_keys=removed_keys)


def _result(
    space: DesignSpace,
    columns: tuple[TransportResult, ...],
    studies: dict[Transport, _Study],
    exchange: str | None,
    *,
    written: bool,
) -> TransportsResult:
    jobs = next(iter(studies.values())).intact.jobs
    workload = jobs.workload
    prices = jobs.design.spec.prices
    price = gpu_hour_price(workload, prices)
    like_jobs = []
    for indexes in jobs.like_jobs:
        step = jobs.steps[indexes[0]]
        like_jobs.append(
            LikeJobs(count=len(indexes), gpus=step.gpus, compute_s=step.compute_s, overlap_percent=step.overlap_percent)
        )
    gpu_hours = HOURS_A_MONTH * np.array([each.count * each.gpus for each in like_jobs])
    notes = dict.fromkeys(note for study in studies.values() for note in training_notes(study.intact.jobs))
    return TransportsResult(
        name=jobs.design.name,
        jobs=tuple(like_jobs),
        exchange=exchange,
        seed=jobs.scenario.seed,
        currency=prices.currency,
        gpu_hour_price=price,
        gpu_hour_price_estimated=workload.gpu_hour_price is None,
        written=written,
        transports=columns,
        differences=tuple(differences(columns, gpu_hours * _least_useful_shares(columns, studies), price)),
        workload_notes=(*notes, *nic_notes(columns, space.spec.fabric.host.nic)),
        notes=tuple(comparison_notes(columns, overlap_text(jobs))),
    )


def _least_useful_shares(columns: Sequence[TransportResult], studies: dict[Transport, _Study]) -> Floats:
    """Give the share of time that stops and checkpoints leave each kind of job. Transports differ little in it."""
    shares = []
    for column in columns:
        if not column.intact:
            continue
        jobs = studies[column.transport].intact.jobs
        placements = jobs.placements(0)
        stops = [
            reliability(jobs.workload, jobs.design.fabric, jobs.simulator.gpus, placements[like_jobs[0]], step_s)
            for like_jobs, step_s in zip(jobs.like_jobs, column.intact.flow_model_job_steps_s, strict=True)
        ]
        shares.append([each.useful_share for each in stops])
    return np.asarray(np.min(shares, axis=0)) if shares else np.zeros(1)
