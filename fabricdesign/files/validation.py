"""Checks a document against a pydantic model, and turns pydantic's errors into problems with a key and a fix."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import islice
from typing import Any, TypeVar

from pydantic import BaseModel, ConfigDict, ValidationError, model_validator
from pydantic_core import ErrorDetails

from fabricdesign.errors import MAX_PROBLEMS, BadValueError, Key, Problem, key_text, suggest
from fabricdesign.files.documents import Document, plain_key

Model = TypeVar("Model", bound=BaseModel)

UNKNOWN_KEY = "is not a known key"
_MISSING = "is missing"
_UNION_TAG_MARK = "~"
"""The tags of a union's branches start with this. pydantic puts them in an error's key, but the user wrote none."""


@dataclass(frozen=True)
class _UnknownKey:
    """Replaces an unknown key's value, so that its error can name the keys that the section does have."""

    typed: str
    known: list[str]


class Section(BaseModel):
    """A frozen group of keys. Unknown keys are errors, and a key with no value counts as not written."""

    model_config = ConfigDict(
        extra="forbid", frozen=True, populate_by_name=False, defer_build=True, allow_inf_nan=False
    )

    @model_validator(mode="before")
    @classmethod
    def _plain_keys(cls, data: Any) -> Any:
        """Accept keys in any letter case, and with hyphens or spaces for underscores."""
        if not isinstance(data, Mapping):
            return data
        known = [field.alias or name for name, field in cls.model_fields.items()]
        plain_data: dict[str, Any] = {}
        for typed, value in data.items():
            key = plain_key(typed)
            if key in plain_data:
                raise BadValueError("is given twice", "keep one of the two", (key,))
            if key not in known:
                plain_data[key] = _UnknownKey(str(typed), known)
            elif value is not None:
                plain_data[key] = value
        return plain_data


def validate(
    model: type[Model], document: Document, homes: Mapping[str, Key] | None = None, context: Any = None
) -> tuple[Model | None, list[Problem]]:
    """Return the document as a model, or None if it does not fit, together with every problem that it has.

    `homes` gives the full key for a key's name, so that a misplaced key can be told where it belongs.
    """
    try:
        return model.model_validate(document.data, context=context), list(document.problems)
    except ValidationError as error:
        problems = _problems(error.errors(), document, homes or {})
        return None, [*document.problems, *islice(problems, MAX_PROBLEMS + 1)]


def is_missing_top_key(problem: Problem) -> bool:
    """Tell whether a problem from `validate` says that a key at the model's top level is missing."""
    return problem.message == _MISSING and len(problem.key) == 1


def _problems(errors: list[ErrorDetails], document: Document, homes: Mapping[str, Key]) -> Iterator[Problem]:
    with_errors_inside = {error["loc"][:depth] for error in errors for depth in range(len(error["loc"]))}
    for error in errors:
        # pydantic counts only the valid items, so a list whose items are all bad is also called too short.
        if error["type"] == "too_short" and error["loc"] in with_errors_inside:
            continue
        yield _problem(error, document, homes)


def _problem(error: ErrorDetails, document: Document, homes: Mapping[str, Key]) -> Problem:
    """Put one of pydantic's errors in the user's terms."""
    key = tuple(part for part in error["loc"] if not str(part).startswith(_UNION_TAG_MARK))
    cause = error.get("ctx", {}).get("error")
    value = error["input"]
    if isinstance(cause, BadValueError):
        return Problem((*key, *cause.key), cause.message, cause.fix)
    if isinstance(value, _UnknownKey):
        return Problem(key, UNKNOWN_KEY, _unknown_key_fix(value, homes), position=document.source.keys.get(key))
    if error["type"] == "missing":
        return Problem(key, _MISSING, f"add `{key[-1]}:` with its value")
    if error["type"] in ("model_type", "dict_type"):
        return Problem(key, "expected keys with values", "write `key: value`, with a space after the colon")
    if error["type"] in ("tuple_type", "list_type"):
        return Problem(key, "expected a list", "start each item with `- `, or write [a, b]")
    fix = error["msg"][0].lower() + error["msg"][1:]
    return Problem(key, f"{value!r:.60} is not valid here", fix)


def _unknown_key_fix(unknown: _UnknownKey, homes: Mapping[str, Key]) -> str:
    """Guess which slip made an unknown key, and say how to correct it."""
    name, colon, value = unknown.typed.partition(":")
    if colon and plain_key(name) in unknown.known:
        return f"put a space after the colon: `{name}: {value}`"
    # In `{servers: 1-32, 65-96}`, YAML takes `65-96` for the next key.
    if re.fullmatch(r"\d[\d .-]*\w*", name):
        return "inside { }, a comma ends a value: put quotes around a value that holds one"
    section, dot, inner = name.partition(".")
    if dot and plain_key(section) in unknown.known:
        return f"nest the keys: `{section}: {{{inner}: ...}}`"
    home = homes.get(plain_key(name))
    if not home:
        return suggest(plain_key(name), unknown.known)
    if len(home) == 1:
        return "it belongs at the top level, not indented"
    return f"it belongs under {key_text(home[:-1])}"
