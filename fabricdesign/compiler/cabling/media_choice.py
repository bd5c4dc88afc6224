"""Solves for the intent's objective within its limits, and sets the result beside two simpler ways to choose."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

from fabricdesign.compiler.cabling.allowed_parts import Need
from fabricdesign.compiler.cabling.classes import GroupClass
from fabricdesign.compiler.cabling.options import unlimited_amounts, way_amounts
from fabricdesign.compiler.cabling.solver import MediaModel, Solution, SolverOutcome
from fabricdesign.errors import IntentError
from fabricdesign.intent.schema import Cabling
from fabricdesign.model import MediaChoice

_BY_REACH = ("twisted pair", "DAC", "ACC", "AEC", "AOC", "multi-mode", "single-mode")
# CP-SAT's deterministic time, in which one unit is a few seconds.
_EFFORT, _PROOF_EFFORT, _BASELINE_EFFORT, _LAST_EFFORT = 3.0, 0.1, 0.1, 20.0
_GOOD_ENOUGH_GAP = 0.009


def choose(classes: Sequence[GroupClass], needs: Sequence[Need], policy: Cabling) -> tuple[Solution, MediaChoice]:
    chooser = _Chooser(needs, policy)
    simpler = {
        "greedy": [chooser.greedy(own) for own in classes],
        "single_mode": [_single_mode(own) for own in classes],
    }
    baselines = {name: chooser.baseline(own) for name, own in simpler.items()}
    model = chooser.model(classes)
    known = [solution for _, solution in baselines.values() if solution]
    solution, bound = chooser.best(model, classes, min(known, key=chooser.amount, default=None))
    bound_w = None
    if chooser.by_power:
        model.at_most(model.deciwatts, solution.deciwatts)
        model.start_from(solution)
        cheapest = model.minimize(model.cents, _EFFORT, _GOOD_ENOUGH_GAP * chooser.limited)
        solution, bound_w, bound = cheapest.solution or solution, bound / 10, cheapest.bound
    found, unit = chooser.amount(solution), 10 if chooser.by_power else 100
    savings = {name: None if least is None else max(0, least - found) / unit for name, (least, _) in baselines.items()}
    return solution, MediaChoice(
        policy.objective, solution.cents / 100, bound / 100, solution.deciwatts / 10, bound_w, savings
    )


def _single_mode(group_class: GroupClass) -> GroupClass:
    ways = group_class.needs_by_way
    return group_class.only(way for way in ways if group_class.media[way] in ("single-mode", "twisted pair"))


@dataclass(frozen=True)
class _Chooser:
    needs: Sequence[Need]
    policy: Cabling

    @property
    def by_power(self) -> bool:
        return self.policy.objective == "power"

    @property
    def limited(self) -> bool:
        return self.policy.max_part_numbers is not None or self.policy.max_kw is not None

    def amount(self, solution: Solution) -> int:
        return solution.deciwatts if self.by_power else solution.cents

    def model(self, classes: Sequence[GroupClass], part_limit: bool = True, power_cap: bool = True) -> MediaModel:
        model = MediaModel(classes, self.needs)
        if part_limit and self.policy.max_part_numbers is not None:
            model.at_most(model.count_part_numbers(classes), self.policy.max_part_numbers)
        if power_cap and self.policy.max_kw is not None:
            model.at_most(model.deciwatts, round(self.policy.max_kw * 10_000))
        return model

    def minimize(self, model: MediaModel, effort: float, gap: float) -> SolverOutcome:
        return model.minimize(model.deciwatts if self.by_power else model.cents, effort, gap)

    def greedy(self, group_class: GroupClass) -> GroupClass:
        """Each link takes the medium of the shortest reach that will do, and a cage's links move up together."""

        def rank(way: int) -> tuple[int, tuple[int, int]]:
            amounts = way_amounts(group_class.needs_by_way[way], self.needs, self.policy.objective)
            return _BY_REACH.index(group_class.media[way]), amounts

        medium = group_class.media[min(group_class.needs_by_way, key=rank)]
        return group_class.only(way for way in group_class.needs_by_way if group_class.media[way] == medium)

    def baseline(self, classes: Sequence[GroupClass]) -> tuple[int | None, Solution | None]:
        """The least that these ways can come to within the same limits, so that no saving is overstated."""
        if not all(own.needs_by_way for own in classes):
            return None, None
        if not self.limited:
            return unlimited_amounts(classes, self.needs, self.policy.objective)[0], None
        outcome = self.minimize(self.model(classes), _BASELINE_EFFORT, 0)
        return outcome.bound if outcome.solution else None, outcome.solution

    def best(self, model: MediaModel, classes: Sequence[GroupClass], known: Solution | None) -> tuple[Solution, int]:
        """First to within a small gap, then a short try at a proof. It is never worse than a known solution."""
        bound = 0
        for effort, gap in ((_EFFORT, _GOOD_ENOUGH_GAP * self.limited), (_PROOF_EFFORT, 0.0), (_LAST_EFFORT, 0.01)):
            if known and (self.amount(known) == bound or effort == _LAST_EFFORT):
                break
            if known:
                model.start_from(known)
            outcome = self.minimize(model, effort, gap)
            if outcome.impossible:
                raise self.impossible(classes)
            known, bound = (
                min(filter(None, (outcome.solution, known)), key=self.amount, default=None),
                max(bound, outcome.bound),
            )
        if not known:
            message = "the search found no choice within max_part_numbers and max_kw, though it could not rule one out"
            raise IntentError.at(("cabling",), message, "loosen one of the two")
        return known, bound

    def impossible(self, classes: Sequence[GroupClass]) -> IntentError:
        """Names the nearest value of each limit that works while the other holds."""
        policy, fixes = self.policy, {}
        if policy.max_part_numbers is not None:
            model = self.model(classes, part_limit=False)
            if fewest := model.minimize(model.count_part_numbers(classes), _EFFORT).solution:
                fixes["max_part_numbers"] = str(fewest.part_numbers)
        if policy.max_kw is not None:
            model = self.model(classes, power_cap=False)
            if least := model.minimize(model.deciwatts, _EFFORT).solution:
                fixes["max_kw"] = f"{-(-least.deciwatts // 100) / 100:.2f}"
        stated = {key: value for key in ("max_part_numbers", "max_kw") if (value := getattr(policy, key)) is not None}
        limits = " and ".join(f"{key}: {value:g}" for key, value in stated.items())
        fix = "; or ".join(f"set cabling.{key}: {value}" for key, value in fixes.items()) or "loosen both"
        return IntentError.at(("cabling", next(iter(fixes or stated))), f"no choice of media keeps to {limits}", fix)
