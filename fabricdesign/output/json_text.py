"""Turns a command's typed result into JSON.

A result is a dataclass whose fields, in their order, are the JSON's fields. A marker in a field's `Annotated` type says
where the two differ. `json_schema` describes the JSON from the same types and their docstrings.
"""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import fields, is_dataclass
from enum import Enum, auto
from functools import cache
from typing import Any, get_type_hints

from pydantic_core import to_json

from fabricdesign.files.validation import encodable
from fabricdesign.records import dataclass


class Json(Enum):
    """How a field appears in JSON, as in `design: Annotated[Design, Json.HIDDEN]`."""

    HIDDEN = auto()
    """The field serves only the terminal text or the HTML."""
    OPTIONAL = auto()
    """The field is left out where it is None, instead of being null."""
    INLINE = auto()
    """The fields of this value stand in its place, among those of its parent. None adds nothing."""
    ROUNDED = auto()
    """Floats in and below this field keep nine figures, since the last bits of a sum may differ between machines."""


@dataclass(frozen=True)
class JsonName:
    """Gives a field a name in JSON that it can't or shouldn't have in Python, as in `JsonName("from")`."""

    name: str


@dataclass(frozen=True)
class JsonField:
    attribute: str
    name: str
    markers: frozenset[Json]
    annotation: Any


@cache
def json_fields(result_type: type) -> tuple[JsonField, ...]:
    """List the fields of a dataclass that appear in JSON. Their types must be imported at run time."""
    annotations = get_type_hints(result_type, include_extras=True)
    shown = []
    for field in fields(result_type):
        annotation = annotations[field.name]
        metadata = getattr(annotation, "__metadata__", ())
        markers = frozenset(marker for marker in metadata if isinstance(marker, Json))
        name = next((marker.name for marker in metadata if isinstance(marker, JsonName)), field.name)
        if Json.HIDDEN not in markers:
            shown.append(JsonField(attribute=field.name, name=name, markers=markers, annotation=annotation))
    return tuple(shown)


def json_data(value: object, rounded: bool = False) -> Any:
    """Convert a result to the dicts, lists and scalars that `json` takes."""
    if isinstance(value, float):
        return float(f"{value:.9g}") if rounded else value
    if isinstance(value, str):
        # A file's name may hold lone surrogates, which are no text to most readers of JSON.
        return value if value.isascii() else encodable(value)
    if value is None or isinstance(value, int):
        return value
    if is_dataclass(value):
        return _dataclass_data(value, rounded)
    if isinstance(value, Mapping):
        return {json_data(key): json_data(item, rounded) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [json_data(item, rounded) for item in value]
    raise TypeError(f"{type(value).__name__} has no JSON form")


def _dataclass_data(result: object, rounded: bool) -> dict[str, Any]:
    result_type: type = type(result)
    data: dict[str, Any] = {}
    for field in json_fields(result_type):
        if not field.markers:  # Most fields have none, and a long table has a million of them.
            data[field.name] = json_data(getattr(result, field.attribute), rounded)
            continue
        value = json_data(getattr(result, field.attribute), rounded or Json.ROUNDED in field.markers)
        if Json.INLINE in field.markers:
            data |= value or {}
        elif value is not None or Json.OPTIONAL not in field.markers:
            data[field.name] = value
    return data


def json_text(result: object) -> str:
    # With an indent, the standard library's encoder is ten times as slow.
    return to_json(json_data(result), indent=2, ensure_ascii=True).decode() + "\n"
