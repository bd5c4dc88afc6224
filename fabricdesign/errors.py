"""What we raise when the input is at fault: every problem has a place and a fix."""

from __future__ import annotations

import difflib
from collections.abc import Iterable
from dataclasses import KW_ONLY, field
from typing import Self

from fabricdesign.records import dataclass

Key = tuple[str | int, ...]
"""The path to a value in a document, such as `("tenants", 0, "servers")`."""
MAX_PROBLEMS = 200
"""The most problems reported for one file. Each takes a search for what was meant, and nobody reads more."""
_LONGEST_TEXT = 2000
_KEPT_OF_LONG_TEXT = 200
_MOST_CHOICES = 8


def _printable(text: str) -> str:
    """Make text safe to print. Quoted input must not steer a terminal, start a new line or fill the screen."""
    if len(text) > _LONGEST_TEXT:
        text = f"{text[:_KEPT_OF_LONG_TEXT]}...{text[-_KEPT_OF_LONG_TEXT:]}"
    return "".join(char if char.isprintable() else ascii(char)[1:-1] for char in text)


def key_text(key: Key) -> str:
    """Spell a key as people search for it: `tenants[0].servers`."""
    return "".join(f"[{part}]" if isinstance(part, int) else f".{part}" for part in key).removeprefix(".")


@dataclass(frozen=True, order=True)
class Position:
    """A place in a file, counted from 1."""

    line: int
    """The line in the file, from 1."""
    column: int
    """The column in that line, from 1."""


@dataclass(frozen=True)
class Correction:
    """What may stand in place of some text that the user typed: a value, one word of a value, or a key's name."""

    typed: str
    replacements: tuple[str, ...]
    is_of_key: bool = False

    @classmethod
    def of(cls, typed: object, *replacements: object) -> Self:
        return cls(str(typed), tuple(map(str, replacements)))

    @classmethod
    def among(cls, typed: str, known: Iterable[str]) -> Self:
        """Offer the names that `suggest` does: the close matches, or else all, where they are few."""
        names = list(known)
        if close := close_names(typed, names):
            return cls.of(typed, *close)
        return cls(typed, tuple(names) if len(names) <= _MOST_CHOICES else ())


@dataclass(frozen=True)
class Problem:
    """A message about the user's input, with the key that it concerns and its fix."""

    key: Key
    message: str
    fix: str
    file: str = ""
    position: Position | None = None
    _: KW_ONLY
    correction: Correction | None = field(default=None, compare=False, repr=False)
    """What `fix` offers in place of the text at `key`."""
    remedies: tuple[Edits, ...] = field(default=(), compare=False, repr=False)
    """The changes to the intent that `fix` puts into words. Any one of them will do."""

    def __str__(self) -> str:
        place = f"{self.file}:{self.position.line}:{self.position.column}" if self.position else self.file
        head = ": ".join(_printable(part) for part in (place, key_text(self.key), self.message) if part)
        return f"{head}\n  fix: {_printable(self.fix)}"


@dataclass(frozen=True)
class Edit:
    """One change to an intent: a key with its new value as it would be typed, or with None to leave the key out."""

    key: Key
    value: str | None
    remark: str = ""
    """What the change gives, in words that follow a comma."""
    new_name: str = ""
    """With this, the key is renamed and keeps its value."""

    def __str__(self) -> str:
        if self.new_name:
            return f"rename {key_text(self.key)} to {self.new_name}"
        if self.value is None:
            return f"leave out {key_text(self.key)}"
        return f"set {key_text(self.key)}: {self.value}"


Edits = tuple[Edit, ...]
"""Changes that are to be made together."""


def any_of(key: Key, *values: object) -> tuple[Edits, ...]:
    """Make one remedy for each of these values of a key. None leaves the key out."""
    return tuple((Edit(key, None if value is None else str(value)),) for value in values)


def edits_text(edits: Edits) -> str:
    return ", and ".join(map(str, edits))


@dataclass(frozen=True, kw_only=True)
class Conflict(Problem):
    """Values that are each valid, and don't go together. `compiler.fixes` replaces its fix by changes that it tried."""

    suspects: tuple[Key, ...] = field(default=(), compare=False)
    """Another value for one of these keys may end it. The least drastic comes first."""
    edits: tuple[Edit, ...] = field(default=(), compare=False)
    """These changes are worth trying before any other."""

    @classmethod
    def with_edits(cls, key: Key, message: str, edits: Iterable[Edit]) -> Self:
        """Make a conflict whose fix is any one of these changes."""
        edits = tuple(edits)
        texts = (f"{edit}, {edit.remark}" if edit.remark else str(edit) for edit in edits)
        return cls(key, message, "; or ".join(texts), edits=edits, remedies=tuple((edit,) for edit in edits))


class InputError(Exception):
    """Bad or impossible input. Commands exit 2."""

    def __init__(self, *problems: Problem) -> None:
        super().__init__(*problems)
        self.problems = problems

    @classmethod
    def at(cls, key: Key, message: str, fix: str, file: str = "") -> Self:
        return cls(Problem(key, message, fix, file))

    def __str__(self) -> str:
        lines = [str(problem) for problem in self.problems[:MAX_PROBLEMS]]
        if len(self.problems) > MAX_PROBLEMS:
            lines.append("There are more errors: fix these, and run again.")
        return "\n".join(lines)


class IntentError(InputError):
    """An intent that can't be read, or that no fabric satisfies."""


class BadValueError(ValueError):
    """One bad value, raised where its place is not known; `key` leads on from wherever it is caught."""

    def __init__(self, message: str, fix: str, key: Key = (), *, correction: Correction | None = None) -> None:
        super().__init__(message)
        self.message = message
        self.fix = fix
        self.key = key
        self.correction = correction


def close_names(typed: str, known: Iterable[str]) -> list[str]:
    """Find the names that may have been meant, the likeliest first."""
    names = list(known)
    if close := difflib.get_close_matches(typed.lower(), names, n=3, cutoff=0.7):
        return sorted(close, key=lambda name: not name.startswith(typed.lower()))
    # Two swapped letters leave too little of a three-letter name for difflib.
    return [name for name in names if len(typed) == 3 and sorted(name) == sorted(typed.lower())]


def suggest(typed: str, known: Iterable[str], otherwise: str | None = None) -> str:
    """Word the fix for a name that is not among `known`: the close matches, or else `otherwise`, or else all."""
    names = list(known)
    if close := close_names(typed, names):
        return f"did you mean {' or '.join(close)}?"
    return otherwise or f"use one of: {', '.join(names)}"
