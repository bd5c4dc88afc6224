"""Builds and reviews one candidate, just as `review` would."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from fabricdesign import compiler
from fabricdesign.analysis import worst_failures
from fabricdesign.catalog import Part
from fabricdesign.catalog.generic import GENERIC_PREFIX
from fabricdesign.checks import Review, review
from fabricdesign.configs.support import verdicts
from fabricdesign.errors import IntentError, Problem, key_text
from fabricdesign.explore.compatibility import refuse_unjoinable
from fabricdesign.explore.space import Choice, Space
from fabricdesign.explore.variants import loadable, variant
from fabricdesign.intent import load_spec
from fabricdesign.model import Design, Severity


class Figures(NamedTuple):
    cost: float
    power_w: float
    delivered: float | None
    """A share of line rate. None where nothing crosses the network."""
    gpus_cut_off: int
    bisection_kept: float
    """A share of the intact bisection. This and `gpus_cut_off` are for the worst link, module or switch found."""
    bisection_kept_proven: float = 0
    """For every such part. It is too loose to rank by: where a switch is a whole plane, it may be 0."""


class Reason(NamedTuple):
    name: str
    """A rule, or the key that an impossible intent is refused at."""
    message: str


@dataclass(frozen=True)
class Candidate:
    choice: Choice
    dropped_keys: tuple[str, ...]
    figures: Figures | None = None
    """None where the candidate is impossible."""
    reasons: tuple[Reason, ...] = ()
    """Why it is impossible, or else its error findings, one for each rule."""
    size: dict[str, int] = field(default_factory=dict)
    nic: str = ""
    warnings: tuple[str, ...] = ()
    caveats: tuple[str, ...] = ()
    unconfirmed: dict[str, tuple[str, ...]] = field(default_factory=dict)
    """The fields of each part that is bought."""

    @property
    def passes(self) -> bool:
        return not self.reasons


def try_choice(space: Space, choice: Choice) -> Candidate:
    own = variant(space, choice)
    try:
        refuse_unjoinable(load_spec(intent := loadable(space, own.intent)))
        design = compiler.load(intent)
    except IntentError as error:
        return Candidate(choice, own.dropped_keys, reasons=(_reason(error.problems[0]),))
    result = review(design)
    errors = {finding.rule: f"{finding.subject}: {finding.message}" for finding in reversed(result.errors)}
    return Candidate(
        choice,
        own.dropped_keys,
        _figures(result),
        tuple(Reason(*item) for item in sorted(errors.items())),
        design.gpu_network.sizing.totals(),
        design.spec.fabric.host.nic.id,
        tuple(sorted({finding.rule for finding in result.findings if finding.severity is Severity.WARNING})),
        tuple(_caveats(space, result)),
        {part.id: part.unconfirmed for part in _bought(design) if part.unconfirmed},
    )


def _reason(problem: Problem) -> Reason:
    return Reason(key_text(problem.key) or "intent", problem.message)


def _figures(result: Review) -> Figures:
    bom, intact = result.design.bom, result.bisection
    # The review's, but for racks: switches are placed for cost, so what a rack takes says little about the choice.
    failures = worst_failures(result.design.fabric, None, intact.lower_gbps)
    return Figures(
        round(sum(line.cost for line in bom), 2),
        round(sum(line.power_w for line in bom), 1),
        _share(result.delivered.mean, 1) if result.delivered else None,
        max(failure.gpus_cut_off for failure in failures),
        _share(min(failure.bisection_upper_gbps for failure in failures), intact.upper_gbps),
        _share(min(failure.bisection_lower_gbps for failure in failures), intact.upper_gbps),
    )


def _share(part: float, whole: float) -> float:
    """To nine figures, as `review` prints them: the last bits may differ between machines."""
    return float(f"{part / whole:.9g}") if whole else 0


def _bought(design: Design) -> list[Part]:
    catalog = design.spec.catalog
    parts: dict[str, Part] = {**catalog.switches, **catalog.modules, **catalog.assemblies, **catalog.cords}
    return [parts[id_] for id_ in dict.fromkeys(line.part for line in design.bom) if id_ in parts]


def _caveats(space: Space, result: Review) -> Iterator[str]:
    design, fabric, network = result.design, result.design.spec.fabric, result.design.gpu_network
    switches = {device.model.id: device.model for device in design.fabric.switches}.values()
    holds = {
        "estimated-prices": any(line.price_basis == "estimate" for line in design.bom),
        "unconfirmed-power": any("power_w" in switch.unconfirmed for switch in switches),
        "unconfirmed-parts": any(part.unconfirmed for part in _bought(design)),
        "generic": any(switch.id.startswith(GENERIC_PREFIX) for switch in switches),
        "spraying": bool(result.delivered and result.delivered.load_balancer.mode == "spray"),
        "rail-only": fabric.style == "rail-only" and fabric.rails > 1,
        "other-nic": fabric.host.nic.id != space.spec.fabric.host.nic.id,
        "waived": any(finding.waiver for finding in result.findings),
        "no-configs": bool(network.routing) and any(verdict.refusals for verdict in verdicts(design, network)),
    }
    return (name for name, applies in holds.items() if applies)
