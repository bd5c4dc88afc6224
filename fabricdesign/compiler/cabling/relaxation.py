"""A CP-SAT model with its counts taken as fractions, so that only the yes-or-no variables are searched.

With counts in the thousands little is lost by that, and SCIP then finds in a second what takes CP-SAT ten.
"""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import NamedTuple

from ortools.linear_solver import pywraplp  # type: ignore[import-untyped]
from ortools.sat.python import cp_model

# A node limit, since a time limit would depend on the machine. Cuts and strong branching cost more than they save.
_SETTINGS = """
limits/nodes = 200
separating/maxrounds = 0
separating/maxroundsroot = 0
presolving/maxrestarts = 0
branching/pscost/priority = 100000
"""
_ROUNDING = 1e-6
"""SCIP counts in floating point, so its bound is lowered by this share."""
_UNBOUNDED = 2**60


class Relaxed(NamedTuple):
    choices: list[bool]
    bound: int


def solve_relaxed(model: cp_model.CpModel, choices: Sequence[cp_model.IntVar], gap: float) -> Relaxed | None:
    """The model must be linear and minimize a sum. None where no solution was found, which proves nothing."""
    proto, solver = model.proto, pywraplp.Solver.CreateSolver("SCIP")
    whole = {choice.index for choice in choices}
    variables = [solver.Var(*own.domain, index in whole, "") for index, own in enumerate(proto.variables)]
    for constraint in proto.constraints:
        linear = constraint.linear
        row = solver.Constraint(*(end if abs(end) < _UNBOUNDED else end * math.inf for end in linear.domain))
        for index, weight in zip(linear.vars, linear.coeffs, strict=True):
            row.SetCoefficient(variables[index], weight)
    objective = solver.Objective()
    for index, weight in zip(proto.objective.vars, proto.objective.coeffs, strict=True):
        objective.SetCoefficient(variables[index], weight)
    solver.SetSolverSpecificParametersAsString(_SETTINGS)
    parameters = pywraplp.MPSolverParameters()
    parameters.SetDoubleParam(parameters.RELATIVE_MIP_GAP, gap)
    if solver.Solve(parameters) not in (solver.OPTIMAL, solver.FEASIBLE):
        return None
    values = [variables[choice.index].solution_value() > 0.5 for choice in choices]
    return Relaxed(values, math.floor(max(0, objective.BestBound()) * (1 - _ROUNDING)))
