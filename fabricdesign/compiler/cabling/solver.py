"""The CP-SAT model: how many groups of each class take each way, and which offers fill the resulting needs.

The limits on part numbers and power are what join the groups, and make this more than picking each one's best.
"""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace

from ortools.sat.python import cp_model

from fabricdesign.compiler.cabling.allowed_parts import Need, PartNumber
from fabricdesign.compiler.cabling.classes import GroupClass
from fabricdesign.compiler.cabling.relaxation import solve_relaxed

_RELAXED_SHARE = 0.9
"""Of the gap that is allowed; the rest is left for rounding to whole cables."""


@dataclass(frozen=True)
class Solution:
    groups_by_way: list[dict[int, int]]
    """For each class."""
    bought: list[list[int]]
    """For each need, how many of each of its offers."""
    cents: int
    deciwatts: int
    part_numbers: int


@dataclass(frozen=True)
class SolverOutcome:
    solution: Solution | None
    bound: int
    impossible: bool
    """Proven. With no solution and no such proof, the search ran out of effort."""
    amount: float = math.inf
    """What the solution makes of the sum that was minimized."""


class MediaModel:
    def __init__(self, classes: Sequence[GroupClass], needs: Sequence[Need]) -> None:
        self.model, self.needs = cp_model.CpModel(), needs
        self.taking = [self._one_way_each(group_class) for group_class in classes]
        self.most: dict[int, int] = defaultdict(int)
        self.buying = self._fill_needs(classes)
        counts, offers = [count for counts in self.buying for count in counts], [o for need in needs for o in need]
        self.cents = cp_model.LinearExpr.weighted_sum(counts, [offer.cents for offer in offers])
        self.deciwatts = cp_model.LinearExpr.weighted_sum(counts, [offer.deciwatts for offer in offers])
        self.stocked: dict[PartNumber, cp_model.IntVar] = {}

    def _one_way_each(self, group_class: GroupClass) -> dict[int, cp_model.IntVar]:
        groups = len(group_class.groups)
        counts = {way: self.model.new_int_var(0, groups, "") for way in group_class.needs_by_way}
        self.model.add(sum(counts.values()) == groups)
        return counts

    def _fill_needs(self, classes: Sequence[GroupClass]) -> list[list[cp_model.IntVar]]:
        wanted: dict[int, list[cp_model.LinearExprT]] = defaultdict(list)
        for group_class, counts in zip(classes, self.taking, strict=True):
            most_each: dict[int, int] = defaultdict(int)
            for way, way_needs in group_class.needs_by_way.items():
                for number, each in way_needs.items():
                    wanted[number].append(each * counts[way])
                    most_each[number] = max(most_each[number], each)
            for number, each in most_each.items():
                self.most[number] += each * len(group_class.groups)
        buying = [[self.model.new_int_var(0, self.most[n], "") for _ in need] for n, need in enumerate(self.needs)]
        for number, bought in enumerate(buying):
            self.model.add(cp_model.LinearExpr.sum(bought) == cp_model.LinearExpr.sum(wanted[number]))
        return buying

    def count_part_numbers(self, classes: Sequence[GroupClass]) -> cp_model.LinearExpr:
        """Every part number needs its own spares and shelf."""
        for number, (need, counts) in enumerate(zip(self.needs, self.buying, strict=True)):
            for offer, count in zip(need, counts, strict=True):
                if self.most[number] and offer.stocked:
                    if offer.part_number not in self.stocked:
                        self.stocked[offer.part_number] = self.model.new_bool_var("")
                    self.model.add(count <= self.most[number] * self.stocked[offer.part_number])
        # Implied by the above, but it tells the relaxation that even one group needs a part number in full.
        for group_class, ways in zip(classes, self.taking, strict=True):
            needing: dict[int, list[cp_model.IntVar]] = defaultdict(list)
            for way, wanted in group_class.needs_by_way.items():
                for number in wanted:
                    needing[number].append(ways[way])
            for number, counts in needing.items():
                if (need := self.needs[number])[0].stocked:
                    on_shelf = sum(self.stocked[offer.part_number] for offer in need)
                    self.model.add(sum(counts) <= len(group_class.groups) * on_shelf)
        return cp_model.LinearExpr.sum(list(self.stocked.values()))

    def at_most(self, total: cp_model.LinearExpr, limit: int) -> None:
        self.model.add(total <= limit)

    def start_from(self, solution: Solution) -> None:
        self.model.clear_hints()  # type: ignore[no-untyped-call]
        for counts, values in zip(self.taking, solution.groups_by_way, strict=True):
            for way, count in counts.items():
                self.model.add_hint(count, values.get(way, 0))
        for bought, amounts in zip(self.buying, solution.bought, strict=True):
            for count, amount in zip(bought, amounts, strict=True):
                self.model.add_hint(count, amount)
        used = self._part_numbers(solution.bought)
        for part_number, stocked in self.stocked.items():
            self.model.add_hint(stocked, part_number in used)

    def _part_numbers(self, bought: list[list[int]]) -> set[PartNumber]:
        pairs = (
            pair for need, amounts in zip(self.needs, bought, strict=True) for pair in zip(need, amounts, strict=True)
        )
        return {offer.part_number for offer, amount in pairs if amount and offer.stocked}

    def minimize(self, total: cp_model.LinearExpr, effort: float, gap: float = 0) -> SolverOutcome:
        self.model.minimize(total)
        guided = self._guided(total, effort, gap) if gap and self.stocked else SolverOutcome(None, 0, False)
        if guided.solution:
            if guided.bound >= guided.amount * (1 - gap):
                return guided
            self.start_from(guided.solution)
        found = self._search(total, effort, gap)
        best = min(found, guided, key=lambda outcome: outcome.amount)
        return replace(best, bound=max(found.bound, guided.bound))

    def _guided(self, total: cp_model.LinearExpr, effort: float, gap: float) -> SolverOutcome:
        """A relaxation picks the part numbers and gives the bound; CP-SAT then counts whole cables among them."""
        stocked = list(self.stocked.values())
        if not (relaxed := solve_relaxed(self.model, stocked, _RELAXED_SHARE * gap)):
            return SolverOutcome(None, 0, False)
        self.model.clear_hints()  # type: ignore[no-untyped-call]
        for variable, chosen in zip(stocked, relaxed.choices, strict=True):
            self.model.add_hint(variable, chosen)
        found = self._search(total, effort, (1 - _RELAXED_SHARE) * gap, keep_hints=True)
        return replace(found, bound=relaxed.bound, impossible=False)

    def _search(self, total: cp_model.LinearExpr, effort: float, gap: float, keep_hints: bool = False) -> SolverOutcome:
        solver = cp_model.CpSolver()
        solver.parameters.fix_variables_to_their_hinted_value = keep_hints
        solver.parameters.num_workers = 1  # Racing workers break ties differently from run to run.
        solver.parameters.max_deterministic_time = effort  # A wall-clock limit would depend on the machine.
        solver.parameters.catch_sigint_signal = False  # Or Ctrl-C would later kill us with no clean-up.
        solver.parameters.linearization_level = 2
        # Presolve costs several times what it saves here, as classes are already as few as they can be.
        solver.parameters.cp_model_presolve = keep_hints or not self.stocked
        solver.parameters.symmetry_level = 0
        solver.parameters.relative_gap_limit = gap
        status = solver.solve(self.model)
        if status == cp_model.MODEL_INVALID:
            raise RuntimeError(f"the media model is invalid: {self.model.validate()}")
        bound = max(0, math.ceil(solver.best_objective_bound - 1e-3))
        if status not in (cp_model.OPTIMAL, cp_model.FEASIBLE):
            return SolverOutcome(None, bound, status == cp_model.INFEASIBLE)
        bought = [[solver.value(count) for count in counts] for counts in self.buying]
        taken = [{way: solver.value(count) for way, count in counts.items()} for counts in self.taking]
        amounts = solver.value(self.cents), solver.value(self.deciwatts), len(self._part_numbers(bought))
        return SolverOutcome(
            Solution(taken, bought, *amounts), min(bound, solver.value(total)), False, solver.value(total)
        )
