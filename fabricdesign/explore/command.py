"""What `explore` does: search for alternatives, or write one of them as an intent."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterator
from dataclasses import replace
from pathlib import Path

from fabricdesign.errors import InputError
from fabricdesign.explore.candidates import CAVEATS, Candidate, try_choice
from fabricdesign.explore.intent_file import write_intent
from fabricdesign.explore.pareto import score
from fabricdesign.explore.pruning import PRUNING_RULES
from fabricdesign.explore.result import (
    CandidateResult,
    CandidateStatus,
    ExploreResult,
    PickResult,
    PrunedCandidates,
    RankedCandidate,
)
from fabricdesign.explore.search import Search
from fabricdesign.explore.space import DesignSpace
from fabricdesign.units import ratio_text


def explore(
    intent: Path,
    *,
    kept: Collection[str] = (),
    exhaustive: bool = False,
    announce: Callable[[str], None] = lambda step: None,
    processes: int | None = None,
) -> ExploreResult:
    """Try other switches, shapes and fiber for an intent, and rank them. The keys in `kept` are not varied."""
    space = DesignSpace.of(intent)
    search = Search(space, kept, announce)
    search.run(exhaustive, processes)
    spec = space.spec
    caveats_in_use = {caveat for candidate in search.candidates() for caveat in candidate.caveats}
    return ExploreResult(
        name=spec.intent.name,
        gpus=spec.gpus,
        server=spec.fabric.host.server.id,
        link_speed_gbps=spec.intent.link_speed,
        currency=spec.prices.currency,
        as_written=space.as_written.name,
        front=tuple(choice.name for choice in search.front()),
        comparisons=search.comparisons(),
        candidates=tuple(_ranked_candidates(search)),
        pruned=tuple(_pruned_candidates(search)),
        caveats={name: caveat.text for name, caveat in CAVEATS.items() if name in caveats_in_use},
    )


def pick_candidate(intent: Path, name: str, output: Path) -> PickResult:
    """Review one candidate, and write it as a new intent unless it is impossible."""
    space = DesignSpace.of(intent)
    candidate = try_choice(space, space.named(name))
    if not candidate.figures:
        message = f"{candidate.choice.name} is impossible: {candidate.reasons[0]}"
        raise InputError.at(("--pick",), message, "pick a candidate that `explore` ranks")
    write_intent(space, candidate.choice, output)
    return PickResult(file=str(output), currency=space.spec.prices.currency, candidate=_described(space, candidate))


def _described(space: DesignSpace, candidate: Candidate) -> CandidateResult:
    choice = candidate.choice
    if candidate.passes:
        status = CandidateStatus.PASSES
    elif candidate.figures:
        status = CandidateStatus.ERRORS
    else:
        status = CandidateStatus.IMPOSSIBLE
    return CandidateResult(
        name=choice.name,
        status=status,
        transport=choice.transport,
        switch=choice.switch,
        optics="co-packaged" if space.is_co_packaged(choice) else "pluggable",
        style=choice.style,
        planes=choice.planes,
        oversubscription=ratio_text(choice.oversubscription),
        fiber=choice.fiber,
        striping=str(choice.striping),
        nic=candidate.nic or None,
        size=candidate.size or None,
        figures=candidate.figures,
        reasons=candidate.reasons,
        warnings=candidate.warnings,
        dropped_keys=candidate.dropped_keys,
        caveats=candidate.caveats,
        unconfirmed=candidate.unconfirmed,
    )


def _ranked_candidates(search: Search) -> Iterator[RankedCandidate]:
    winners = search.winners()
    scores = {candidate.choice: score(candidate.figures) for candidate in search.candidates() if candidate.figures}
    for candidate in search.candidates():
        described = _described(search.space, candidate)
        winner = winners.get(candidate.choice)
        if not candidate.passes:
            status = described.status
        elif winner is None:
            status = CandidateStatus.FRONT
        elif scores[winner] == scores[candidate.choice]:
            status = CandidateStatus.TIED
        else:
            status = CandidateStatus.DOMINATED
        yield RankedCandidate(candidate=replace(described, status=status), beaten_by=winner.name if winner else None)


def _pruned_candidates(search: Search) -> Iterator[PrunedCandidates]:
    for rule, reason in PRUNING_RULES.items():
        names = tuple(choice.name for choice, pruned_by in search.pruned_by.items() if pruned_by == rule)
        if names:
            yield PrunedCandidates(rule=rule, reason=reason, candidates=names)
