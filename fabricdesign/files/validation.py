"""Checks a document against a pydantic model, and turns pydantic's errors into problems with a key and a fix.

None of pydantic's text is passed on, since it speaks of Python's types. A pattern can't be explained from its regex
either, so the models check text with validators that raise `BadValueError`, never with `pattern=`.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import cache
from itertools import islice
from typing import Any, NamedTuple, TypeVar

from pydantic import BaseModel, ConfigDict, ValidationError, model_validator
from pydantic_core import ErrorDetails

from fabricdesign.errors import MAX_PROBLEMS, BadValueError, Correction, Key, Problem, close_names, key_text, suggest
from fabricdesign.files.documents import Document, plain_key
from fabricdesign.records import dataclass

Model = TypeVar("Model", bound=BaseModel)
Examples = Callable[[Key], str | None]
"""This gives a value that works for a key, as YAML on one line, or None where it knows of none."""
Homes = Callable[[], Mapping[str, Key]]
"""This maps the name of each key to its full key. It is called only where there is an error."""

UNKNOWN_KEY = "is not a known key"
_MISSING = "is missing"
_UNION_TAG_MARK = "~"
"""The tags of a union's branches start with this. pydantic puts them in an error's key, but the user wrote none."""
_BAD_KEY_MARK = "[key]"
"""pydantic ends an error's key with this where a mapping's key is wrong, and not its value."""
_MAX_SHOWN_LENGTH = 60


@dataclass(frozen=True)
class _UnknownKey:
    """Replaces an unknown key's value, so that its error can name the keys that the section does have."""

    typed: str
    known: list[str]


class _Wording(NamedTuple):
    message: str
    fix: str
    correction: Correction | None = None


class Section(BaseModel):
    """A frozen group of keys. Unknown keys are errors, and a key with no value counts as not written.

    Its subclasses do without `from __future__ import annotations`, or pydantic would compile every annotation.
    """

    model_config = ConfigDict(
        extra="forbid", frozen=True, populate_by_name=False, defer_build=True, allow_inf_nan=False
    )

    @model_validator(mode="before")
    @classmethod
    def _plain_keys(cls, data: Any) -> Any:
        """Accept keys in any letter case, and with hyphens or spaces for underscores."""
        if not isinstance(data, Mapping):
            return data
        known = _known_keys(cls)
        plain_data: dict[str, Any] = {}
        for typed, value in data.items():
            key = typed if typed in known else plain_key(typed)
            if key in plain_data:
                raise BadValueError("is given twice", "keep one of the two", (key,))
            if key not in known:
                plain_data[key] = _UnknownKey(str(typed), known)
            elif value is not None:
                plain_data[key] = value
        return plain_data


@cache
def _known_keys(section: type[Section]) -> list[str]:
    return [field.alias or name for name, field in section.model_fields.items()]


def _no_example(key: Key) -> None:
    return None


def validate(
    model: type[Model], document: Document, homes: Homes = dict, examples: Examples = _no_example
) -> tuple[Model | None, list[Problem]]:
    """Return the document as a model, or None if it does not fit, together with every problem that it has.

    `homes` gives the full key for a key's name, so that a misplaced key can be told where it belongs. `examples`
    supplies the values that fixes name.
    """
    try:
        return model.model_validate(document.data), list(document.problems)
    except ValidationError as error:
        problems = (_problem(details, document, homes(), examples) for details in _root_errors(error))
        return None, [*document.problems, *_without_misspelled_as_missing(list(islice(problems, MAX_PROBLEMS + 1)))]


def meant_keys(problems: Iterable[Problem]) -> set[Key]:
    """Gather the keys that the misspelled ones may stand for."""
    keys: set[Key] = set()
    for problem in problems:
        if problem.correction and problem.correction.is_of_key:
            keys.update((*problem.key[:-1], name) for name in problem.correction.replacements)
    return keys


def _without_misspelled_as_missing(problems: list[Problem]) -> list[Problem]:
    """Drop the advice to add a key that is there under a wrong spelling."""
    if len(problems) > MAX_PROBLEMS:
        return problems  # Their number tells that there are more.
    meant = meant_keys(problems)
    return [problem for problem in problems if problem.message != _MISSING or problem.key not in meant]


def is_missing_top_key(problem: Problem) -> bool:
    """Tell whether a problem from `validate` says that a key at the model's top level is missing."""
    return problem.message == _MISSING and len(problem.key) == 1


def value_text(value: object) -> str:
    """Show a value in a message as its writer would know it. A list or a group of keys is only called that."""
    if value is None:
        return "an empty value"
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, int | float):
        return _shortened(str(value).removesuffix(".0"))
    if isinstance(value, str):
        return f"'{encodable(_shortened(value))}'"
    if isinstance(value, Mapping):
        return "a group of keys"
    if isinstance(value, list | tuple):
        return "a list"
    return "this kind of value"


def encodable(text: str) -> str:
    """Escape the lone surrogates in a text. pydantic fails on a validator's error whose message is no valid UTF-8."""
    return text.encode(errors="backslashreplace").decode()


def _shortened(text: str) -> str:
    if len(text) > _MAX_SHOWN_LENGTH:
        return f"{text[:_MAX_SHOWN_LENGTH]}..."
    return text


def _root_errors(error: ValidationError) -> Iterator[ErrorDetails]:
    """Yield the errors that do not merely follow from others."""
    errors = error.errors()
    with_errors_inside = {details["loc"][:depth] for details in errors for depth in range(len(details["loc"]))}
    for details in errors:
        # pydantic counts only the valid items, so a list whose items are all bad is also called too short.
        if details["type"] != "too_short" or details["loc"] not in with_errors_inside:
            yield details


def _problem(error: ErrorDetails, document: Document, homes: Mapping[str, Key], examples: Examples) -> Problem:
    """Put one of pydantic's errors in the user's terms."""
    key = _user_key(error["loc"])
    cause = error.get("ctx", {}).get("error")
    value = error["input"]
    if isinstance(cause, BadValueError):
        return Problem((*key, *cause.key), cause.message, cause.fix, correction=cause.correction)
    if isinstance(value, _UnknownKey):
        fix, correction = _unknown_key_fix(value, homes)
        return Problem(key, UNKNOWN_KEY, fix, position=document.source.keys.get(key), correction=correction)
    if error["type"] == "missing":
        return Problem(key, _MISSING, _missing_key_fix(str(key[-1]), examples(key)))
    wording = _limit_wording(error, key, examples) or _wrong_kind_wording(error["type"], value, examples(key))
    return Problem(key, wording.message, wording.fix, correction=wording.correction)


def _user_key(location: tuple[str | int, ...]) -> Key:
    """Turn pydantic's location of an error into the key under which a `Source` knows its position."""
    key: list[str | int] = []
    for part in location:
        if isinstance(part, int):
            key.append(part)
        elif part != _BAD_KEY_MARK and not part.startswith(_UNION_TAG_MARK):
            key.append(plain_key(part))
    return tuple(key)


def _missing_key_fix(name: str, example: str | None) -> str:
    if example:
        return f"add a line such as `{name}: {example}`"
    return f"add `{name}:` with its value"


def _limit_wording(error: ErrorDetails, key: Key, examples: Examples) -> _Wording | None:
    """Word an error about a value that is of the right kind, but beyond a limit or not among the choices."""
    limits = error.get("ctx", {})
    shown = value_text(error["input"])
    number = shown.strip("'")  # A number may still be the text that was typed.
    out_of_range = f"{number} is out of range"
    match error["type"]:
        case "greater_than":
            example = examples(key) or value_text(limits["gt"] + 1)
            return _Wording(out_of_range, f"use a number above {limits['gt']:g}, such as {example}")
        case "greater_than_equal":
            return _Wording(out_of_range, f"use at least {limits['ge']:,g}")
        case "less_than_equal":
            return _Wording(out_of_range, f"use at most {limits['le']:,g}")
        case "too_short":
            return _Wording("is empty", f"list at least one item, such as {examples(key) or '[a]'}")
        case "too_long":
            return _Wording(f"has more than {limits['max_length']:,} items", f"list at most {limits['max_length']:,}")
        case "literal_error":
            # pydantic gives the choices only as text: 'a', 'b' or 'c'.
            choices = re.findall(r"'([^']*)'", limits["expected"])
            correction = Correction.among(str(error["input"]), choices)
            return _Wording(f"{shown} is not supported", f"use one of: {', '.join(choices)}", correction)
    return None


def _wrong_kind_wording(error_type: str, value: object, example: str | None) -> _Wording:
    """Word an error about a value of the wrong kind. The fix shows the example, if there is one."""
    shown = value_text(value)
    match error_type:
        case "model_type" | "dict_type":
            wording = _Wording("expected keys with values", "write `key: value`, with a space after the colon")
        case "tuple_type" | "list_type":
            wording = _Wording("expected a list", "start each item with `- `, or write [a, b]")
        case "string_type" | "string_unicode":
            wording = _Wording(f"expected text, not {shown}", "write one piece of text in quotes, such as 'a'")
        case "bool_type" | "bool_parsing":
            correction = Correction.of(value, "true", "false")
            return _Wording(f"{shown} is neither true nor false", "write true or false", correction)
        case "int_type" | "int_parsing" | "int_parsing_size" | "int_from_float" | "finite_number":
            wording = _Wording(f"{shown} is not a whole number", "write it like 1")
        case "float_type" | "float_parsing":
            wording = _Wording(f"{shown} is not a number", "write it like 1.5")
        case _:
            wording = _Wording(f"{shown} is not valid here", "correct it, or leave it out")
    if example:
        return _Wording(wording.message, f"write it like {example}")
    return wording


def _unknown_key_fix(unknown: _UnknownKey, homes: Mapping[str, Key]) -> tuple[str, Correction | None]:
    """Guess which slip made an unknown key, and say how to correct it."""
    name, colon, value = unknown.typed.partition(":")
    if colon and plain_key(name) in unknown.known:
        return f"put a space after the colon: `{name}: {value}`", None
    # In `{servers: 1-32, 65-96}`, YAML takes `65-96` for the next key.
    if re.fullmatch(r"\d[\d .-]*\w*", name):
        return "inside { }, a comma ends a value: put quotes around a value that holds one", None
    section, dot, inner = name.partition(".")
    if dot and plain_key(section) in unknown.known:
        return f"nest the keys: `{section}: {{{inner}: ...}}`", None
    home = homes.get(plain_key(name))
    if not home:
        meant = tuple(close_names(plain_key(name), unknown.known))
        return suggest(plain_key(name), unknown.known), Correction(unknown.typed, meant, is_of_key=True)
    if len(home) == 1:
        return "it belongs at the top level, not indented", None
    return f"it belongs under {key_text(home[:-1])}", None
