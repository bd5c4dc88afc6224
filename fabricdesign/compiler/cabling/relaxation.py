"""Solves a CP-SAT model with its counts taken as fractions, so that only the yes-or-no variables are searched.

With counts in the thousands little is lost by that, and SCIP then finds in a second what takes CP-SAT ten.
"""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import NamedTuple

from ortools.linear_solver import pywraplp  # type: ignore[import-untyped]
from ortools.sat.python import cp_model

# The limit is on nodes, since one on time would depend on the machine. Cuts and strong branching cost more than they
# save.
_SCIP_SETTINGS = """
limits/nodes = 200
separating/maxrounds = 0
separating/maxroundsroot = 0
presolving/maxrestarts = 0
branching/pscost/priority = 100000
"""
_ROUNDING = 1e-6
"""SCIP counts in floating point, so its bound is lowered by this share."""
_UNBOUNDED = 2**60
"""CP-SAT writes a missing limit as a whole number of at least this size."""


class RelaxedSolution(NamedTuple):
    """The values of the yes-or-no variables, and a lower bound on the objective of the original model."""

    choices: list[bool]
    bound: int


def solve_relaxed(model: cp_model.CpModel, choices: Sequence[cp_model.IntVar], gap: float) -> RelaxedSolution | None:
    """Solve a linear model that minimizes a sum. None means that no solution was found, which proves nothing."""
    solver = pywraplp.Solver.CreateSolver("SCIP")
    variables = _copy_model(model, solver, whole_variables={choice.index for choice in choices})
    solver.SetSolverSpecificParametersAsString(_SCIP_SETTINGS)
    parameters = pywraplp.MPSolverParameters()
    parameters.SetDoubleParam(parameters.RELATIVE_MIP_GAP, gap)
    if solver.Solve(parameters) not in (solver.OPTIMAL, solver.FEASIBLE):
        return None
    return RelaxedSolution(
        choices=[variables[choice.index].solution_value() > 0.5 for choice in choices],
        bound=math.floor(max(0, solver.Objective().BestBound()) * (1 - _ROUNDING)),
    )


def _copy_model(model: cp_model.CpModel, solver: pywraplp.Solver, whole_variables: set[int]) -> list[pywraplp.Variable]:
    """Give the solver the model's variables, constraints and objective, and return its variables in the same order."""
    proto = model.proto
    variables = []
    for index, variable in enumerate(proto.variables):
        lowest, highest = variable.domain
        variables.append(solver.Var(lowest, highest, index in whole_variables, ""))
    for constraint in proto.constraints:
        linear = constraint.linear
        row = solver.Constraint(*map(_limit_or_infinity, linear.domain))
        for index, weight in zip(linear.vars, linear.coeffs, strict=True):
            row.SetCoefficient(variables[index], weight)
    objective = solver.Objective()
    for index, weight in zip(proto.objective.vars, proto.objective.coeffs, strict=True):
        objective.SetCoefficient(variables[index], weight)
    return variables


def _limit_or_infinity(limit: int) -> float:
    if abs(limit) >= _UNBOUNDED:
        return math.copysign(math.inf, limit)
    return limit
