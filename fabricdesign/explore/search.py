"""The search: every switch in the intent's shape, then other shapes, other fiber, and the other striping.

Each candidate is worked out alone, so the number of processes changes no result.
"""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from functools import lru_cache
from pathlib import Path
from typing import TypeVar

from fabricdesign.compiler.topology.sizing import gpus_per_server
from fabricdesign.errors import InputError
from fabricdesign.explore import pruning
from fabricdesign.explore.candidates import Candidate, try_choice
from fabricdesign.explore.comparisons import comparisons
from fabricdesign.explore.pareto import beaten_by, score
from fabricdesign.explore.result import Comparison
from fabricdesign.explore.space import Choice, DesignSpace
from fabricdesign.processes import ProcessPool, WorkerKilledError, process_pool, usable_cores

Result = TypeVar("Result")
_MOST_CANDIDATES_WITHOUT_PRUNING = 36
_MOST_PROCESSES = 16
_MOST_GPUS_IN_MEMORY = 2**18
_GPUS_WORTH_A_PROCESS = 10_000
"""This counts the GPUs of all candidates together, since a process takes a second or two to start."""


class Search:
    """The state of a search: which choices were tried, and which were pruned."""

    def __init__(self, space: DesignSpace, kept: Collection[str], announce: Callable[[str], None]) -> None:
        self.space = space
        self.choices = space.choices(kept)
        self.tried: dict[Choice, Candidate] = {}
        self.pruned_by: dict[Choice, str] = {}
        """For each choice that was not tried, the pruning rule that skipped it."""
        self._kept = kept
        self._announce = announce
        self._pool: ProcessPool[Path] | None = None

    def run(self, exhaustive: bool, processes: int | None = None) -> None:
        processes = processes or self._useful_processes()
        if processes == 1:
            self._try_choices(exhaustive)
            return
        try:
            # Workers are spawned, since a fork would copy the locks of other threads.
            with process_pool(processes, self.space.path.absolute(), "spawn") as self._pool:
                self._try_choices(exhaustive)
        except WorkerKilledError:
            message = "a process that tried candidates was killed, perhaps for lack of memory"
            raise InputError.at((), message, "free some memory, or run on fewer cores") from None

    def candidates(self) -> list[Candidate]:
        """List those tried so far, in the order of the choices."""
        return [self.tried[choice] for choice in self.choices if choice in self.tried]

    def winners(self) -> dict[Choice, Choice | None]:
        """Give each passing candidate, by rising cost, what beats or equals it, or None if it is on the front."""
        passing = (candidate for candidate in self._by_preference() if candidate.passes)
        return beaten_by({candidate.choice: score(candidate.figures) for candidate in passing if candidate.figures})

    def front(self) -> list[Choice]:
        return [choice for choice, winner in self.winners().items() if winner is None]

    def comparisons(self) -> tuple[Comparison, ...]:
        return comparisons(self.space, self._by_preference())

    def _by_preference(self) -> list[Candidate]:
        """Sort for breaking ties: the intent as written, then the fewest warnings, then the fewest changes."""
        as_written = self.space.as_written

        def preference(candidate: Candidate) -> tuple[bool, int, int]:
            changes = sum(value != written for value, written in zip(candidate.choice, as_written, strict=True))
            return candidate.choice != as_written, len(candidate.warnings), changes

        return sorted(self.candidates(), key=preference)

    def _useful_processes(self) -> int:
        gpus = self.space.spec.fabric.servers * gpus_per_server(self.space.spec.fabric)
        fitting_in_memory = _MOST_GPUS_IN_MEMORY // gpus
        worth_starting = len(self.choices) * gpus // _GPUS_WORTH_A_PROCESS
        return max(1, min(usable_cores(), _MOST_PROCESSES, fitting_in_memory, worth_starting))

    def _try_choices(self, exhaustive: bool) -> None:
        if exhaustive or len(self.choices) <= _MOST_CANDIDATES_WITHOUT_PRUNING:
            self._build("every candidate", self.choices)
            self._try_other_striping(self.choices)
            return
        # Shapes are compared under one fiber policy, and `any` allows all that the others do.
        fiber = self.space.as_written.fiber if "fiber" in self._kept else "any"
        shapes = [choice for choice in self.choices if choice.fiber == fiber]
        self._try_each_switch(shapes)
        self._try_other_shapes([shape for shape in shapes if shape not in self.tried and shape not in self.pruned_by])
        self._try_other_fiber(fiber)
        self.pruned_by = {
            choice: "fiber" if choice.with_fiber(fiber) in self.tried else self.pruned_by[choice.with_fiber(fiber)]
            for choice in self.choices
            if choice not in self.tried
        }
        self._try_other_striping([self.space.as_written, *shapes])

    def _try_each_switch(self, shapes: list[Choice]) -> None:
        """Build every switch in the intent's style and ratio, and prune the other shapes of those that lose."""
        as_written = self.space.as_written
        like_the_intent = [shape for shape in shapes if shape.agrees_with(as_written, ("style", "oversubscription"))]
        self._build("each switch", [as_written, *like_the_intent])
        outdone = pruning.outdone_switches(self.space, [self.tried[shape] for shape in like_the_intent])
        self.pruned_by |= {shape: "switch" for shape in shapes if (shape.switch, shape.planes) in outdone}

    def _try_other_shapes(self, shapes: list[Choice]) -> None:
        """Build the shapes of one or two tiers, and those of three only where none with fewer passes."""
        self._announce(f"Sizing other styles and ratios ({len(shapes):,})")
        tiers = self._map(pruning.tiers, shapes)
        three_tiers = [shape for shape, count in zip(shapes, tiers, strict=True) if count == 3]
        self._build("other styles and ratios", (shape for shape in shapes if shape not in three_tiers))
        self.pruned_by |= dict.fromkeys(pruning.needless_cores(self.space, three_tiers, self.tried), "tiers")
        self._build("those in three tiers", (shape for shape in three_tiers if shape not in self.pruned_by))

    def _try_other_fiber(self, compared_fiber: str) -> None:
        """Try every fiber policy on the intent's shape and on each technology's cheapest."""
        as_written = self.space.as_written
        cheapest_names = {side.cheapest for comparison in self.comparisons() for side in comparison.sides}
        cheapest = [choice for choice in self.tried if choice.name in cheapest_names]
        shapes = {choice.with_fiber(compared_fiber) for choice in (as_written, *cheapest)}
        # The whole front is tried only under the intent's policy: a narrower one seldom gains anything.
        front = {choice.with_fiber(as_written.fiber) for choice in self.front()}
        wanted = (choice for choice in self.choices if choice.with_fiber(compared_fiber) in shapes or choice in front)
        self._build("other fiber", wanted)

    def _try_other_striping(self, choices: Sequence[Choice]) -> None:
        """Add and build the other striping of those choices that were tried and for which it matters."""
        if "striping" in self._kept:
            return
        tried = (self.tried[choice] for choice in dict.fromkeys(choices) if choice in self.tried)
        others = [candidate.choice.with_other_striping() for candidate in tried if candidate.striping_matters]
        if others:
            self.choices = [*self.choices, *others]
            self._build("the other striping", others)

    def _build(self, description: str, choices: Iterable[Choice]) -> None:
        untried = [choice for choice in dict.fromkeys(choices) if choice not in self.tried]
        self._announce(f"Trying {description} ({len(untried):,})")
        self.tried.update(zip(untried, self._map(try_choice, untried), strict=True))

    def _map(self, job: Callable[[DesignSpace, Choice], Result], choices: Sequence[Choice]) -> Iterator[Result]:
        if self._pool is None:
            return (_run_job(self.space, job, choice) for choice in choices)
        futures = [self._pool.submit(_run_job_in_worker, job, choice) for choice in choices]
        return (future.result() for future in futures)


@lru_cache(maxsize=1)
def _space_in_worker(path: Path) -> DesignSpace:
    return DesignSpace.of(path)


def _run_job_in_worker(path: Path, job: Callable[[DesignSpace, Choice], Result], choice: Choice) -> Result:
    return _run_job(_space_in_worker(path), job, choice)


def _run_job(space: DesignSpace, job: Callable[[DesignSpace, Choice], Result], choice: Choice) -> Result:
    try:
        return job(space, choice)
    except Exception as error:
        error.add_note(f"while trying {choice.name}")
        raise
