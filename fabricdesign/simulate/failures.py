"""What failures do to throughput: those that the user names, and random ones."""

from __future__ import annotations

import re
from dataclasses import replace

import numpy as np

from fabricdesign.analysis.failures import FailureDomains, gpus_cut_off, parts_of, servers_short_of_a_link
from fabricdesign.enums import LoadBalancing
from fabricdesign.errors import InputError, suggest
from fabricdesign.model import Design
from fabricdesign.report.throughput import Efficiency
from fabricdesign.simulate.result import FailureImpact, Imbalance, RandomFailures
from fabricdesign.simulation.experiment import Experiment

PERCENTILES = (50, 90, 99)
_PLURAL_BY_KIND = {
    "link": "links",
    "uplink": "uplinks",
    "transceiver": "transceivers",
    "switch": "switches",
    "rack": "racks",
}
_COUNT_AND_KIND = re.compile(r"(?P<count>\d{1,9})(?:[: ]+(?P<kind>[a-z]+))?", re.ASCII)
_OPTION = ("--fail-random",)
_FAILURES_STREAM = 2
_LINKS_IN_ALL_DRAWS = 2_000_000
"""This keeps the time about the same for any size of fabric."""
_LEAST_DRAWS = 5
_MOST_DRAWS = 100


def failure_impact(intact: Experiment, damaged: Experiment) -> FailureImpact:
    """Compare the same traffic before and after a failure."""
    failed = damaged.design.failed
    assert failed
    imbalance = None
    if intact.design.gpu_network.routing and intact.uses_network:
        imbalance = Imbalance(
            intact=intact.even_slowest(LoadBalancing.ECMP),
            ecmp=damaged.even_slowest(LoadBalancing.ECMP),
            weighted=damaged.even_slowest(LoadBalancing.WEIGHTED),
            capacity=damaged.even_slowest(LoadBalancing.SPRAY),
        )
    return FailureImpact(
        servers_affected=failed.servers_affected,
        gpus_cut_off=gpus_cut_off(damaged.design.fabric),
        intact_efficiency=Efficiency.of(intact.run()),
        imbalance=imbalance,
    )


def random_failures(experiment: Experiment, count_and_kind: str, draws: int | None) -> RandomFailures:
    """Fail random parts, as in `10:uplink`. Each draw fails other parts, and runs one trial."""
    design = experiment.design
    count, parts = _parts_to_fail(design, count_and_kind)
    draws = draws or int(np.clip(_LINKS_IN_ALL_DRAWS // len(design.fabric.links), _LEAST_DRAWS, _MOST_DRAWS))
    random = np.random.default_rng([experiment.scenario.seed, 0, _FAILURES_STREAM])
    means = []
    slowest_flows = []
    affected = []
    cut_off = []
    for _ in range(draws):
        failing = random.choice(parts.count, count, replace=False).tolist()
        damaged = design.without(parts.rows(*failing))
        scenario = replace(experiment.scenario, seed=int(random.integers(2**32)))
        trial = next(Experiment(damaged, scenario, incast_hosts=experiment.incast_hosts).trials())
        means.append(trial.mean)
        slowest_flows.append(trial.slowest)
        affected.append(servers_short_of_a_link(damaged.fabric))
        cut_off.append(gpus_cut_off(damaged.fabric))
    return RandomFailures(
        kind=parts.kind,
        count=count,
        draws=draws,
        mean=_percentiles_from_the_top(means),
        slowest=_percentiles_from_the_top(slowest_flows),
        servers_affected=_percentiles(affected),
        gpus_cut_off=_percentiles(cut_off),
    )


def _percentiles(counts: list[int]) -> dict[int, int]:
    """Give the count that so many percent of the draws stay within."""
    return {percent: int(np.percentile(counts, percent, method="higher")) for percent in PERCENTILES}


def _percentiles_from_the_top(efficiencies: list[float]) -> dict[int, float]:
    """Give the efficiency that so many percent of the draws reach."""
    negated = -np.array(efficiencies, float)
    return {percent: abs(float(np.percentile(negated, percent, method="higher"))) for percent in PERCENTILES}


def _parts_to_fail(design: Design, count_and_kind: str) -> tuple[int, FailureDomains]:
    """Read the value of `--fail-random`: how many parts fail, and which parts they are drawn from."""
    match = _COUNT_AND_KIND.fullmatch(count_and_kind.strip().lower())
    if not match:
        raise InputError.at(_OPTION, f"'{count_and_kind}' is not COUNT or COUNT:KIND", "write it like 10:uplink")
    count = int(match["count"])
    typed_kind = match["kind"] or "link"
    if typed_kind in ("module", "modules"):
        typed_kind = "transceiver"
    kind = next((kind for kind, plural in _PLURAL_BY_KIND.items() if typed_kind in (kind, plural)), None)
    if not kind:
        raise InputError.at(_OPTION, f"'{typed_kind}' is no kind of part", suggest(typed_kind, _PLURAL_BY_KIND))
    parts = parts_of(design.fabric, design.floor, "module" if kind == "transceiver" else kind)
    if not 0 < count <= parts.count:
        fix = f"use 1 to {parts.count}" if parts.count else "choose another kind"
        raise InputError.at(_OPTION, f"the GPU network has {parts.count:,} {_PLURAL_BY_KIND[kind]}", fix)
    return count, parts
