"""Turns pydantic's errors into problems with a key and a fix."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping
from itertools import islice
from typing import Any, TypeVar

from pydantic import BaseModel, ConfigDict, ValidationError, model_validator
from pydantic_core import ErrorDetails

from fabricdesign.errors import MAX_PROBLEMS, BadValueError, Key, Problem, key_text, suggest
from fabricdesign.files.documents import Document, plain_key

Model = TypeVar("Model", bound=BaseModel)


class _UnknownKey:
    """Stands in for an unknown key's value, so that its error can name the keys that the section does have."""

    def __init__(self, known: list[str], typed: str = "") -> None:
        self.known, self.typed = known, typed


class Section(BaseModel):
    """A frozen group of keys. Unknown keys are errors, and a key with no value counts as not written."""

    model_config = ConfigDict(
        extra="forbid", frozen=True, populate_by_name=False, defer_build=True, allow_inf_nan=False
    )

    @model_validator(mode="before")
    @classmethod
    def _plain_keys(cls, data: Any) -> Any:
        if not isinstance(data, Mapping):
            return data
        known = [field.alias or name for name, field in cls.model_fields.items()]
        tidy: dict[str, Any] = {}
        for typed, value in data.items():
            key = plain_key(typed)
            if key in tidy:
                raise BadValueError("is given twice", "keep one of the two", (key,))
            if key not in known:
                tidy[key] = _UnknownKey(known, str(typed))
            elif value is not None:
                tidy[key] = value
        return tidy


def validate(
    model: type[Model], document: Document, homes: Mapping[str, Key] | None = None, context: Any = None
) -> tuple[Model | None, list[Problem]]:
    """The model, if the data fits it, and every problem. `homes` tells where a misplaced key belongs."""
    try:
        return model.model_validate(document.data, context=context), list(document.problems)
    except ValidationError as error:
        found = _problems(error.errors(), document, homes or {})
        return None, [*document.problems, *islice(found, MAX_PROBLEMS + 1)]


def _problems(errors: list[ErrorDetails], document: Document, homes: Mapping[str, Key]) -> Iterator[Problem]:
    failed = {error["loc"][:end] for error in errors for end in range(len(error["loc"]))}
    for error in errors:
        # A union's branch tags start with ~, and are no part of what the user wrote.
        key = tuple(part for part in error["loc"] if not str(part).startswith("~"))
        cause, value = error.get("ctx", {}).get("error"), error["input"]
        if isinstance(cause, BadValueError):
            yield Problem((*key, *cause.key), cause.message, cause.fix)
        elif isinstance(value, _UnknownKey):
            yield Problem(
                key, "is not a known key", _unknown_key_fix(value, homes), position=document.source.keys.get(key)
            )
        elif error["type"] == "missing":
            yield Problem(key, "is missing", f"add `{key[-1]}:` with its value")
        elif error["type"] in ("model_type", "dict_type"):
            yield Problem(key, "expected keys with values", "write `key: value`, with a space after the colon")
        elif error["type"] in ("tuple_type", "list_type"):
            yield Problem(key, "expected a list", "start each item with `- `, or write [a, b]")
        elif error["type"] != "too_short" or error["loc"] not in failed:
            yield Problem(key, f"{value!r:.60} is not valid here", error["msg"][0].lower() + error["msg"][1:])


def _unknown_key_fix(unknown: _UnknownKey, homes: Mapping[str, Key]) -> str:
    name, colon, rest = unknown.typed.partition(":")
    if colon and plain_key(name) in unknown.known:
        return f"put a space after the colon: `{name}: {rest}`"
    if re.fullmatch(r"\d[\d .-]*\w*", name):
        return "inside { }, a comma ends a value: put quotes around a value that holds one"
    section, dot, inner = name.partition(".")
    if dot and plain_key(section) in unknown.known:
        return f"nest the keys: `{section}: {{{inner}: ...}}`"
    if home := homes.get(plain_key(name)):
        return f"it belongs under {key_text(home[:-1])}" if home[:-1] else "it belongs at the top level, not indented"
    return suggest(plain_key(name), unknown.known)
