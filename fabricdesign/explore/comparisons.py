"""The best that each technology offers: InfiniBand against RoCE, and pluggable against co-packaged optics."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from fabricdesign.explore.candidates import Candidate
from fabricdesign.explore.pareto import score
from fabricdesign.explore.result import Comparison, ComparisonSide
from fabricdesign.explore.space import TRANSPORTS, DesignSpace

_KEYS_TO_HOLD = (("style", "oversubscription"), ("oversubscription",), ("style",), ())
"""What both sides should have as the intent does, from the fairest comparison down."""


def comparisons(space: DesignSpace, candidates: Sequence[Candidate]) -> tuple[Comparison, Comparison]:
    """Compare the transports, and then the kinds of optics. Of equal candidates, the earlier wins."""
    by_transport = {
        transport: [candidate for candidate in candidates if candidate.choice.transport == transport]
        for transport in TRANSPORTS
    }
    co_packaged = [candidate for candidate in candidates if space.is_co_packaged(candidate.choice)]
    # Pluggable optics compete in the transports in which co-packaged ones pass.
    transports = {candidate.choice.transport for candidate in co_packaged if candidate.passes} or set(TRANSPORTS)
    pluggable = [
        candidate
        for candidate in candidates
        if candidate.choice.transport in transports and not space.is_co_packaged(candidate.choice)
    ]
    by_optics = {"pluggable": pluggable, "co-packaged": co_packaged}
    return _compare(space, by_transport), _compare(space, by_optics)


def _compare(space: DesignSpace, sides: Mapping[str, list[Candidate]]) -> Comparison:
    def passing(tried: list[Candidate], held: tuple[str, ...]) -> list[Candidate]:
        alike = [candidate for candidate in tried if candidate.choice.agrees_with(space.as_written, held)]
        return [candidate for candidate in alike if candidate.passes]

    competing = [tried for tried in sides.values() if passing(tried, held=())]
    held = next(keys for keys in _KEYS_TO_HOLD if all(passing(tried, keys) for tried in competing))
    return Comparison(held=held, sides=tuple(_best(name, passing(tried, held), tried) for name, tried in sides.items()))


def _best(side: str, passing: list[Candidate], tried: list[Candidate]) -> ComparisonSide:
    figures = {candidate.choice.name: candidate.figures for candidate in passing if candidate.figures}
    if not figures:
        return ComparisonSide(side=side, cheapest=None, least_power=None, why_none=_why_none(tried))
    return ComparisonSide(
        side=side,
        cheapest=min(figures, key=lambda name: score(figures[name])),
        least_power=min(figures, key=lambda name: (figures[name].power_w, score(figures[name]))),
        why_none=None,
    )


def _why_none(tried: list[Candidate]) -> str:
    if not tried:
        return "none was tried"
    nearest = min(tried, key=lambda candidate: (candidate.figures is None, len(candidate.reasons)))
    return f"none passes; {nearest.choice.name}: {nearest.reasons[0]}"
