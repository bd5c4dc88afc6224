"""The CP-SAT model: how many groups of each class take each way, and which offers fill the resulting needs."""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from ortools.sat.python import cp_model

from fabricdesign.cabling.classes import GroupClass
from fabricdesign.cabling.ways import Need
from fabricdesign.model import MediaChoice


@dataclass(frozen=True)
class Solution:
    groups_by_way: list[dict[int, int]]
    """For each class."""
    bought: list[list[int]]
    """For each need, how many of each of its offers."""
    choice: MediaChoice


def solve(classes: Sequence[GroupClass], needs: Sequence[Need], objective: str) -> Solution:
    model = _Model(classes, needs)
    bound_w = None
    if objective == "power":
        solver, bound = model.minimize(model.deciwatts)
        model.hold_power(solver)
        bound_w = bound / 10
    solver, bound = model.minimize(model.cents)
    return Solution(
        [{way: solver.value(count) for way, count in counts.items()} for counts in model.taking],
        [[solver.value(count) for count in counts] for counts in model.buying],
        MediaChoice(
            objective, solver.value(model.cents) / 100, bound / 100, solver.value(model.deciwatts) / 10, bound_w
        ),
    )


class _Model:
    def __init__(self, classes: Sequence[GroupClass], needs: Sequence[Need]) -> None:
        self.model = cp_model.CpModel()
        self.taking = [self._one_way_each(group_class) for group_class in classes]
        self.buying = self._fill_needs(classes, needs)
        counts, offers = (
            [count for counts in self.buying for count in counts],
            [offer for need in needs for offer in need],
        )
        self.cents = cp_model.LinearExpr.weighted_sum(counts, [offer.cents for offer in offers])
        self.deciwatts = cp_model.LinearExpr.weighted_sum(counts, [offer.deciwatts for offer in offers])

    def _one_way_each(self, group_class: GroupClass) -> dict[int, cp_model.IntVar]:
        groups = len(group_class.groups)
        counts = {way: self.model.new_int_var(0, groups, "") for way in group_class.needs_by_way}
        self.model.add(sum(counts.values()) == groups)
        return counts

    def _fill_needs(self, classes: Sequence[GroupClass], needs: Sequence[Need]) -> list[list[cp_model.IntVar]]:
        wanted: dict[int, list[cp_model.LinearExprT]] = defaultdict(list)
        most: dict[int, int] = defaultdict(int)
        for group_class, counts in zip(classes, self.taking, strict=True):
            for way, way_needs in group_class.needs_by_way.items():
                for number, each in way_needs.items():
                    wanted[number].append(each * counts[way])
                    most[number] += each * len(group_class.groups)
        buying = [[self.model.new_int_var(0, most[number], "") for _ in need] for number, need in enumerate(needs)]
        for number, counts_bought in enumerate(buying):
            self.model.add(cp_model.LinearExpr.sum(counts_bought) == cp_model.LinearExpr.sum(wanted[number]))
        return buying

    def hold_power(self, solver: cp_model.CpSolver) -> None:
        self.model.add(self.deciwatts <= solver.value(self.deciwatts))
        for counts in (*(taking.values() for taking in self.taking), *self.buying):
            for count in counts:
                self.model.add_hint(count, solver.value(count))

    def minimize(self, total: cp_model.LinearExpr) -> tuple[cp_model.CpSolver, int]:
        self.model.minimize(total)
        solver = cp_model.CpSolver()
        solver.parameters.num_workers = 1  # Racing workers break ties differently from run to run.
        solver.parameters.max_deterministic_time = 10  # A wall-clock limit would depend on the machine.
        solver.parameters.linearization_level = 2
        status = solver.solve(self.model)
        if status not in (cp_model.OPTIMAL, cp_model.FEASIBLE):
            raise RuntimeError(f"the media solver ended {solver.status_name(status)} on a model that has a solution")
        return solver, min(math.ceil(solver.best_objective_bound - 1e-3), solver.value(total))
