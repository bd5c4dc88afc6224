"""What failures do to delivered bandwidth."""

from __future__ import annotations

import re
from dataclasses import dataclass, replace

import numpy as np

from fabricdesign.analysis.failures import FailureDomains, gpus_cut_off, parts_of
from fabricdesign.errors import InputError, suggest
from fabricdesign.model import Design
from fabricdesign.simulation.experiment import Experiment

PERCENTILES = (50, 90, 99)
_KINDS = {"link": "links", "uplink": "uplinks", "module": "modules", "switch": "switches", "rack": "racks"}
_OPTION = ("--fail-random",)
_LINKS_IN_ALL_DRAWS = 2_000_000


@dataclass(frozen=True)
class Imbalance:
    """The slowest flow's efficiency with hash collisions set aside, so that only the failure shows."""

    intact: float
    ecmp: float
    weighted: float
    capacity: float
    """What the links that are left could give."""


def imbalance(intact: Experiment, damaged: Experiment) -> Imbalance:
    return Imbalance(intact.even_slowest("ecmp"), *map(damaged.even_slowest, ("ecmp", "weighted", "spray")))


@dataclass(frozen=True)
class Draws:
    """Each figure is by percentile, counting toward the worse end: nine draws in ten do as well as that for 90."""

    kind: str
    count: int
    draws: int
    mean: dict[int, float]
    slowest: dict[int, float]
    gpus_cut_off: dict[int, int]


def _wanted(design: Design, text: str) -> tuple[int, FailureDomains]:
    if not (match := re.fullmatch(r"(\d{1,9})(?:[: ]+([a-z]+))?", text.strip().lower(), re.ASCII)):
        raise InputError.at(_OPTION, f"'{text}' is not COUNT or COUNT:KIND", "write it like 10:uplink")
    count, typed = int(match[1]), match[2] or "link"
    if not (kind := next((kind for kind, plural in _KINDS.items() if typed in (kind, plural)), None)):
        raise InputError.at(_OPTION, f"'{typed}' is no kind of part", suggest(typed, _KINDS))
    parts = parts_of(design.fabric, design.floor, kind)
    if not 0 < count <= parts.count:
        fix = f"use 1 to {parts.count}" if parts.count else "choose another kind"
        raise InputError.at(_OPTION, f"the GPU network has {parts.count:,} {_KINDS[kind]}", fix)
    return count, parts


def random_failures(experiment: Experiment, text: str, draws: int | None) -> Draws:
    """Each draw fails other parts, and runs one trial of its own."""
    design, scenario = experiment.design, experiment.scenario
    count, parts = _wanted(design, text)
    draws = draws or int(np.clip(_LINKS_IN_ALL_DRAWS // len(design.fabric.links), 5, 100))
    random, results = np.random.default_rng([scenario.seed, 0, 2]), []
    for _ in range(draws):
        damaged = design.without(parts.rows(*random.choice(parts.count, count, replace=False).tolist()))
        trial = next(Experiment(damaged, replace(scenario, seed=int(random.integers(2**32)))).trials())
        results.append((-trial.mean, -trial.slowest, gpus_cut_off(damaged.fabric)))
    mean, slowest, cut_off = np.abs(np.percentile(results, PERCENTILES, axis=0, method="higher")).T
    figures = (dict(zip(PERCENTILES, own.tolist(), strict=True)) for own in (mean, slowest, cut_off.astype(int)))
    return Draws(parts.kind, count, draws, *figures)
