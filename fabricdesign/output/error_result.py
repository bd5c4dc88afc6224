"""What `--format json` prints in place of a command's result when the command can't finish."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Annotated

from fabricdesign.errors import Position, Problem, key_text
from fabricdesign.output.json_text import Json
from fabricdesign.records import dataclass


@dataclass(frozen=True, kw_only=True)
class ProblemResult:
    """One thing that is wrong with the input."""

    file: str
    """The file that holds it, or empty where it is in no file."""
    position: Annotated[Position | None, Json.INLINE]
    """Its line and column, from 1, which are left out where they are not known."""
    key: str
    """The intent key or the option that is wrong, or empty where there is none."""
    message: str
    """What is wrong."""
    fix: str
    """What to do about it."""

    @classmethod
    def of(cls, problem: Problem) -> ProblemResult:
        return cls(
            file=problem.file,
            position=problem.position,
            key=key_text(problem.key),
            message=problem.message,
            fix=problem.fix,
        )


@dataclass(frozen=True, kw_only=True)
class ErrorResult:
    """Why a command could not finish."""

    errors: tuple[ProblemResult, ...]
    """Every problem that was found."""

    @classmethod
    def of(cls, problems: Iterable[Problem]) -> ErrorResult:
        return cls(errors=tuple(ProblemResult.of(problem) for problem in problems))
