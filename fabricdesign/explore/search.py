"""The search: every switch in the intent's shape, then other shapes, then other fiber."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass

from fabricdesign.explore import pruning
from fabricdesign.explore.comparisons import Contest, contests
from fabricdesign.explore.pareto import beaten_by, score
from fabricdesign.explore.space import Choice, Space
from fabricdesign.explore.trial import Candidate, try_choice
from fabricdesign.explore.workers import Workers, useful_workers, workers

_FEW_CANDIDATES = 36
"""So few are all built."""


@dataclass(frozen=True, eq=False)
class Exploration:
    space: Space
    trials: dict[Choice, Candidate]
    """Those that were built, or found impossible."""
    winners: dict[Choice, Choice | None]
    """For each that passes, by rising cost: what beats or equals it, or None on the front."""
    screened: dict[Choice, str]
    """Those that were not built, each with the screen that passed over it."""
    contests: tuple[Contest, ...]

    @property
    def front(self) -> list[Candidate]:
        return [self.trials[choice] for choice, winner in self.winners.items() if winner is None]


def explore(
    space: Space,
    kept: Collection[str] = (),
    exhaustive: bool = False,
    say: Callable[[str], None] = lambda _: None,
    processes: int | None = None,
) -> Exploration:
    choices = space.choices(kept)
    with workers(space, processes or useful_workers(space, len(choices))) as crew:
        search = _Search(space, choices, crew, say)
        if exhaustive or len(choices) <= _FEW_CANDIDATES:
            search.build("every candidate", choices)
        else:
            search.through_screens("fiber" in kept)
    trials = {choice: search.trials[choice] for choice in choices if choice in search.trials}
    screened = {choice: search.screened[choice] for choice in choices if choice not in trials}
    return Exploration(space, trials, search.winners(), screened, search.contests())


class _Search:
    def __init__(self, space: Space, choices: list[Choice], crew: Workers, say: Callable[[str], None]) -> None:
        self.space, self.choices, self.crew, self.say = space, choices, crew, say
        self.trials: dict[Choice, Candidate] = {}
        self.screened: dict[Choice, str] = {}

    def build(self, what: str, choices: Iterable[Choice]) -> None:
        new = [choice for choice in dict.fromkeys(choices) if choice not in self.trials]
        self.say(f"Trying {what} ({len(new):,})")
        self.trials.update(zip(new, self.crew.map(try_choice, new), strict=True))

    def _preferred(self) -> list[Candidate]:
        """Among equals: the intent as written, then the fewest warnings, then the fewest changes."""
        own, trials = self.space.own, [self.trials[choice] for choice in self.choices if choice in self.trials]
        return sorted(
            trials,
            key=lambda t: (t.choice != own, len(t.warnings), sum(a != b for a, b in zip(t.choice, own, strict=True))),
        )

    def winners(self) -> dict[Choice, Choice | None]:
        return beaten_by({t.choice: score(t.figures) for t in self._preferred() if t.passes and t.figures})

    def contests(self) -> tuple[Contest, ...]:
        return tuple(contests(self.space, self._preferred()))

    def through_screens(self, fiber_is_kept: bool) -> None:
        # `any` allows all that the other policies do.
        own, fiber = self.space.own, self.space.own.fiber if fiber_is_kept else "any"
        shapes = [choice for choice in self.choices if choice.fiber == fiber]
        first = [choice for choice in shapes if (choice.style, choice.ratio) == (own.style, own.ratio)]
        self.build("each switch", [own, *first])
        outdone = pruning.outdone_switches(self.space, [self.trials[choice] for choice in first])
        self.screened |= {choice: "switch" for choice in shapes if (choice.switch, choice.planes) in outdone}
        self._other_shapes([choice for choice in shapes if choice not in self.trials and choice not in self.screened])
        best = [side.cheapest.choice for contest in self.contests() for side in contest.sides if side.cheapest]
        worthy = {choice._replace(fiber=fiber) for choice in (own, *best)}
        # The whole front is tried only under the intent's own policy: a narrower one seldom gains anything.
        front = {choice._replace(fiber=own.fiber) for choice, winner in self.winners().items() if winner is None}
        self.build("other fiber", (c for c in self.choices if c._replace(fiber=fiber) in worthy or c in front))
        for choice in self.choices:
            shape = choice._replace(fiber=fiber)
            self.screened[choice] = "fiber" if shape in self.trials else self.screened[shape]

    def _other_shapes(self, choices: list[Choice]) -> None:
        self.say(f"Sizing other styles and ratios ({len(choices):,})")
        sized = zip(choices, self.crew.map(pruning.tiers, choices), strict=True)
        deep = [choice for choice, tiers in sized if tiers == 3]
        self.build("other styles and ratios", (choice for choice in choices if choice not in deep))
        self.screened |= dict.fromkeys(pruning.needless_cores(self.space, deep, self.trials), "tiers")
        self.build("those in three tiers", (choice for choice in deep if choice not in self.screened))
