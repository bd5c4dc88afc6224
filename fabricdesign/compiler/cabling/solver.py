"""The CP-SAT model: how many cage sets of each class take each media option, and which SKUs meet the requirements.

The limits on part numbers and power are what join the classes, and make this more than picking each one's best.
Among equally good answers, the one found depends on the order of the variables and constraints.

Importing this module loads CP-SAT and pandas, which is slow, so it is imported only where a model is built.
"""

from __future__ import annotations

import math
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import replace

from ortools.sat.python import cp_model

from fabricdesign.compiler.cabling.allowed_parts import MediaRequirement, OwnedMedia, PartNumber, Sku
from fabricdesign.compiler.cabling.candidates import CageSetClass
from fabricdesign.compiler.cabling.media_solution import MediaSolution, part_numbers_in
from fabricdesign.compiler.cabling.relaxation import solve_relaxed
from fabricdesign.records import dataclass

_RELAXED_SHARE = 0.9
"""The relaxation may use this share of the allowed gap, and the rest is left for rounding to whole cables."""
_BOUND_NOISE = 1e-3
"""CP-SAT gives its bound as a float, which may be this much above the whole number that it stands for."""


@dataclass(frozen=True, kw_only=True)
class SolverOutcome:
    """What one search found and proved."""

    solution: MediaSolution | None = None
    value: float = math.inf
    """What the solution makes of the sum that was minimized."""
    bound: int = 0
    """No solution makes that sum less than this."""
    impossible: bool = False
    """Whether it is proven that there is no solution. Without one or this proof, the search ran out of effort."""


class MediaModel:
    """The variables and constraints of the media choice. Limits are added with `at_most` before `minimize`."""

    def __init__(
        self, classes: Sequence[CageSetClass], requirements: Sequence[MediaRequirement], owned: OwnedMedia
    ) -> None:
        self._model = cp_model.CpModel()
        self._classes = classes
        self._requirements = requirements
        self._owned = owned
        self._most_required = _most_required(classes)
        self._cage_sets_by_option = [self._give_each_set_one_option(cage_set_class) for cage_set_class in classes]
        self._bought = self._buy_what_is_required()
        self._take_only_what_is_in_stock()
        self._stocked: dict[PartNumber, cp_model.IntVar] = {}
        counts = [count for counts in self._bought for count in counts]
        skus = [sku for requirement in requirements for sku in requirement]
        self.cents = cp_model.LinearExpr.weighted_sum(counts, [sku.cents for sku in skus])
        self.deciwatts = cp_model.LinearExpr.weighted_sum(counts, [sku.deciwatts for sku in skus])

    def _give_each_set_one_option(self, cage_set_class: CageSetClass) -> dict[int, cp_model.IntVar]:
        """Add a count for each option of a class, and make the counts add up to its cage sets."""
        cage_sets = len(cage_set_class.cage_sets)
        counts = {option: self._model.new_int_var(0, cage_sets, "") for option in cage_set_class.requirements_by_option}
        self._model.add(sum(counts.values()) == cage_sets)
        return counts

    def _buy_what_is_required(self) -> list[list[cp_model.IntVar]]:
        """Add a count for each SKU of each requirement, and make those add up to what the chosen options require."""
        required: dict[int, list[cp_model.LinearExprT]] = defaultdict(list)
        for cage_set_class, cage_sets_by_option in zip(self._classes, self._cage_sets_by_option, strict=True):
            for option, counts in cage_set_class.requirements_by_option.items():
                for number, per_cage_set in counts.items():
                    required[number].append(per_cage_set * cage_sets_by_option[option])
        bought = []
        for number, requirement in enumerate(self._requirements):
            bought.append([self._model.new_int_var(0, self._most_required[number], "") for _ in requirement])
        for number, sku_counts in enumerate(bought):
            self._model.add(cp_model.LinearExpr.sum(sku_counts) == cp_model.LinearExpr.sum(required[number]))
        return bought

    def _take_only_what_is_in_stock(self) -> None:
        taken: dict[Sku, list[cp_model.IntVar]] = defaultdict(list)
        for requirement, sku_counts in zip(self._requirements, self._bought, strict=True):
            for sku, count in zip(requirement, sku_counts, strict=True):
                if sku.owned:
                    taken[sku].append(count)
        for sku, pieces in self._owned.stock.items():
            if counts := taken.get(sku.from_stock()):
                self._model.add(cp_model.LinearExpr.sum(counts) <= pieces)

    def count_part_numbers(self) -> cp_model.LinearExpr:
        """Add a yes-or-no variable for each part number, which needs spares and a shelf, and return their sum."""
        for part_number in self._owned.settled_part_numbers:
            self._stocked[part_number] = self._model.new_int_var(1, 1, "")
        self._buy_only_what_is_stocked()
        self._stock_something_for_each_class()
        return cp_model.LinearExpr.sum(list(self._stocked.values()))

    def _buy_only_what_is_stocked(self) -> None:
        for number, requirement in enumerate(self._requirements):
            most = self._most_required[number]
            for sku, count in zip(requirement, self._bought[number], strict=True):
                if not most or not sku.stocked:
                    continue
                if sku.part_number not in self._stocked:
                    self._stocked[sku.part_number] = self._model.new_bool_var("")
                self._model.add(count <= most * self._stocked[sku.part_number])

    def _stock_something_for_each_class(self) -> None:
        """Let a class take an option only if one SKU of each of its requirements is stocked.

        The other constraints imply this, but it tells the relaxation that even a small class needs a whole part number.
        """
        for cage_set_class, cage_sets_by_option in zip(self._classes, self._cage_sets_by_option, strict=True):
            sets_by_requirement: dict[int, list[cp_model.IntVar]] = defaultdict(list)
            for option, counts in cage_set_class.requirements_by_option.items():
                for number in counts:
                    sets_by_requirement[number].append(cage_sets_by_option[option])
            for number, cage_sets in sets_by_requirement.items():
                requirement = self._requirements[number]
                if requirement[0].stocked:
                    stocked_skus = sum(self._stocked[sku.part_number] for sku in requirement)
                    self._model.add(sum(cage_sets) <= len(cage_set_class.cage_sets) * stocked_skus)

    def at_most(self, total: cp_model.LinearExpr, limit: int) -> None:
        self._model.add(total <= limit)

    def start_from(self, solution: MediaSolution) -> None:
        """Give the next search a known solution as its hint."""
        self._model.clear_hints()  # type: ignore[no-untyped-call]
        for variables, values in zip(self._cage_sets_by_option, solution.cage_sets_by_option, strict=True):
            for option, variable in variables.items():
                self._model.add_hint(variable, values.get(option, 0))
        for sku_variables, sku_counts in zip(self._bought, solution.bought, strict=True):
            for variable, count in zip(sku_variables, sku_counts, strict=True):
                self._model.add_hint(variable, count)
        used = part_numbers_in(solution.bought, self._requirements, self._owned)
        for part_number, variable in self._stocked.items():
            self._model.add_hint(variable, part_number in used)

    def minimize(self, total: cp_model.LinearExpr, effort: float, gap: float = 0) -> SolverOutcome:
        """Minimize a sum to within a relative gap, spending at most `effort` of CP-SAT's deterministic time."""
        self._model.minimize(total)
        guided = SolverOutcome()
        if gap and self._stocked:
            guided = self._search_among_relaxed_part_numbers(total, effort, gap)
        if guided.solution:
            if guided.bound >= guided.value * (1 - gap):
                return guided
            self.start_from(guided.solution)
        unguided = self._search(total, effort, gap)
        best = min(unguided, guided, key=lambda outcome: outcome.value)
        return replace(best, bound=max(unguided.bound, guided.bound))

    def _search_among_relaxed_part_numbers(
        self, total: cp_model.LinearExpr, effort: float, gap: float
    ) -> SolverOutcome:
        """Let a relaxation pick the part numbers and give the bound, and then count whole cables among those."""
        stocked = list(self._stocked.values())
        relaxed = solve_relaxed(self._model, stocked, _RELAXED_SHARE * gap)
        if relaxed is None:
            return SolverOutcome()
        self._model.clear_hints()  # type: ignore[no-untyped-call]
        for variable, chosen in zip(stocked, relaxed.choices, strict=True):
            self._model.add_hint(variable, chosen)
        outcome = self._search(total, effort, (1 - _RELAXED_SHARE) * gap, fix_hints=True)
        # With the part numbers fixed, that search proves nothing about the whole problem.
        return replace(outcome, bound=relaxed.bound, impossible=False)

    def _search(self, total: cp_model.LinearExpr, effort: float, gap: float, fix_hints: bool = False) -> SolverOutcome:
        solver = _repeatable_solver(effort, gap)
        solver.parameters.fix_variables_to_their_hinted_value = fix_hints
        # With part numbers to choose, presolve costs several times what it saves: the classes are already few.
        solver.parameters.cp_model_presolve = fix_hints or not self._stocked
        status = solver.solve(self._model)
        if status == cp_model.MODEL_INVALID:
            raise RuntimeError(f"the media model is invalid: {self._model.validate()}")
        bound = max(0, math.ceil(solver.best_objective_bound - _BOUND_NOISE))
        if status not in (cp_model.OPTIMAL, cp_model.FEASIBLE):
            return SolverOutcome(bound=bound, impossible=status == cp_model.INFEASIBLE)
        value = solver.value(total)
        return SolverOutcome(solution=self._solution(solver), value=value, bound=min(bound, value))

    def _solution(self, solver: cp_model.CpSolver) -> MediaSolution:
        bought = [[solver.value(count) for count in sku_counts] for sku_counts in self._bought]
        return MediaSolution(
            cage_sets_by_option=[
                {option: solver.value(count) for option, count in counts.items()}
                for counts in self._cage_sets_by_option
            ],
            bought=bought,
            cents=solver.value(self.cents),
            deciwatts=solver.value(self.deciwatts),
            part_numbers=len(part_numbers_in(bought, self._requirements, self._owned)),
        )


def _most_required(classes: Sequence[CageSetClass]) -> Counter[int]:
    """Count how many of each requirement there would be if every class took the option that has most of it."""
    most: Counter[int] = Counter()
    for cage_set_class in classes:
        most_per_cage_set: Counter[int] = Counter()
        for counts in cage_set_class.requirements_by_option.values():
            for number, count in counts.items():
                most_per_cage_set[number] = max(most_per_cage_set[number], count)
        for number, count in most_per_cage_set.items():
            most[number] += count * len(cage_set_class.cage_sets)
    return most


def _repeatable_solver(effort: float, gap: float) -> cp_model.CpSolver:
    """Set up a solver that gives the same answer on any machine."""
    solver = cp_model.CpSolver()
    solver.parameters.num_workers = 1  # Racing workers break ties differently from run to run.
    solver.parameters.max_deterministic_time = effort  # A wall-clock limit would depend on the machine.
    solver.parameters.catch_sigint_signal = False  # Or Ctrl-C would later kill us with no clean-up.
    solver.parameters.linearization_level = 2
    solver.parameters.symmetry_level = 0
    solver.parameters.relative_gap_limit = gap
    return solver
