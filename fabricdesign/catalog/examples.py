"""Finds a value that works for a field of a catalog entry, among the parts that we ship, for a fix to name."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator, Mapping
from functools import cache
from typing import Any

from fabricdesign.catalog.catalog import builtin_catalog
from fabricdesign.catalog.parts import Part
from fabricdesign.errors import Key

_MAX_EXAMPLE_LENGTH = 100


def example_value(kind: str, base: Part | None, key: Key) -> str | None:
    """Give a short value that some part of this kind has under this key, as YAML on one line.

    The part that the entry starts from is asked first, since its value suits the entry's other fields.
    """
    parts = list(_shipped_parts(kind))
    if base:
        parts.insert(0, _as_written(base))
    for value in _candidates(parts, key):
        if value in (None, [], {}):
            continue
        text = _flow_text(value)
        if len(text) > _MAX_EXAMPLE_LENGTH and isinstance(value, list) and isinstance(value[0], list):
            text = _flow_text(value[:1])  # One row is enough to show a long table.
        if len(text) <= _MAX_EXAMPLE_LENGTH:
            return text
    return None


def _candidates(parts: list[dict[str, Any]], key: Key) -> Iterator[Any]:
    """Yield each part's value under the key, and then the values of fields of the same name in other sections."""
    for part in parts:
        yield _value_at(part, key)
    if key:
        for part in parts:
            yield from _values_named(part, key[-1])


@cache
def _shipped_parts(kind: str) -> tuple[dict[str, Any], ...]:
    return tuple(_as_written(part) for part in builtin_catalog().parts(kind).values())


def _as_written(part: Part) -> dict[str, Any]:
    return part.model_dump(mode="json", exclude_unset=True, exclude_none=True)


def _value_at(data: Any, key: Key) -> Any:
    """Follow a key into a part's data. For an item beyond the end of a list, the first item stands in."""
    for step in key:
        if isinstance(data, Mapping):
            data = {str(name).lower(): value for name, value in data.items()}.get(str(step))
        elif isinstance(data, list) and data and isinstance(step, int):
            data = data[step] if step < len(data) else data[0]
        else:
            return None
    return data


def _values_named(data: Any, name: str | int) -> Iterator[Any]:
    """Yield the values of the fields with this name, in nested sections at any depth."""
    if isinstance(data, Mapping):
        yield data.get(name)
        for section in data.values():
            yield from _values_named(section, name)


def _flow_text(value: Any) -> str:
    """Write a value in YAML's one-line style. We read every scalar as text, so only YAML's signs need quotes."""
    if isinstance(value, Mapping):
        pairs = (f"{_flow_text(name)}: {_flow_text(item)}" for name, item in value.items())
        return "{" + ", ".join(pairs) + "}"
    if isinstance(value, list):
        return "[" + ", ".join(map(_flow_text, value)) + "]"
    if not isinstance(value, str):
        return json.dumps(value).removesuffix(".0")
    if re.fullmatch(r"\w[\w ./+-]*", value):
        return value
    return json.dumps(value)
