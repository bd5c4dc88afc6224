"""The best that each side offers: InfiniBand against RoCE, and pluggable against co-packaged optics."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from fabricdesign.explore.pareto import score
from fabricdesign.explore.space import Space
from fabricdesign.explore.trial import Candidate

_ALIKE = (("style", "ratio"), ("ratio",), ("style",), ())


@dataclass(frozen=True)
class ComparisonSide:
    name: str
    cheapest: Candidate | None
    least_power: Candidate | None
    why_none: str


@dataclass(frozen=True)
class Contest:
    held: tuple[str, ...]
    """What both sides have as the intent does, lest a thin fabric be set against a full one."""
    sides: tuple[ComparisonSide, ...]


def contests(space: Space, trials: Sequence[Candidate]) -> Iterator[Contest]:
    """Of equal trials, the earlier wins."""
    transports = {name: [t for t in trials if t.choice.transport == name] for name in ("roce", "infiniband")}
    yield _contest(space, transports)
    packaged = [trial for trial in trials if space.is_co_packaged(trial.choice)]
    rivals = {trial.choice.transport for trial in packaged if trial.passes} or set(transports)
    pluggable = [t for t in trials if t.choice.transport in rivals and not space.is_co_packaged(t.choice)]
    yield _contest(space, {"pluggable": pluggable, "co-packaged": packaged})


def _contest(space: Space, sides: Mapping[str, list[Candidate]]) -> Contest:
    def like_own(trials: list[Candidate], held: tuple[str, ...]) -> list[Candidate]:
        return [t for t in trials if t.passes and all(getattr(t.choice, k) == getattr(space.own, k) for k in held)]

    present = [trials for trials in sides.values() if like_own(trials, ())]
    held = next(held for held in _ALIKE if all(like_own(trials, held) for trials in present))
    return Contest(held, tuple(_side(name, like_own(trials, held), trials) for name, trials in sides.items()))


def _side(name: str, passing: list[Candidate], tried: list[Candidate]) -> ComparisonSide:
    if scored := [(score(trial.figures), trial) for trial in passing if trial.figures]:
        cheapest = min(scored, key=lambda item: item[0])[1]
        return ComparisonSide(name, cheapest, min(scored, key=lambda item: (item[0][1], item[0]))[1], "")
    if not tried:
        return ComparisonSide(name, None, None, "none was tried")
    nearest = min(tried, key=lambda trial: (trial.figures is None, len(trial.reasons)))
    return ComparisonSide(name, None, None, f"none passes; {nearest.choice.name}: {': '.join(nearest.reasons[0])}")
