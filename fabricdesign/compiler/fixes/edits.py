"""Reads and changes an intent as it was typed, in which keys have any spelling."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from fabricdesign.errors import Edit, Key
from fabricdesign.files.documents import plain_key

_NETWORK_SECTIONS = (("frontend",), ("management",))


def typed_value(data: Any, key: Key) -> Any:
    """Find a key's value, or None where the intent does not state it."""
    for name in key:
        if isinstance(name, int) and isinstance(data, list | tuple):
            data = data[name] if name < len(data) else None
        elif isinstance(data, Mapping):
            data = next((value for typed, value in data.items() if plain_key(typed) == plain_key(name)), None)
        else:
            return None
    return data


def edited(data: Any, key: Key, value: str | None) -> Any:
    """Copy the data with a key set, or left out for None. A section that is no group of keys becomes one."""
    if not key:
        return value
    name = key[0]
    inner = edited(typed_value(data, (name,)), key[1:], value)
    if isinstance(name, int) and inner is None:
        return [*data[:name], *data[name + 1 :]]
    if isinstance(name, int):
        return [*data[:name], inner, *data[name + 1 :]]
    section = data if isinstance(data, Mapping) else {}
    changed = {typed: each for typed, each in section.items() if plain_key(typed) != plain_key(name)}
    if inner is not None:
        changed[name] = inner
    return changed


def as_typed(edit: Edit, data: Any) -> Edit:
    """Word an edit so that it can be followed. Without its only key, a network's section would mean no network."""
    section = edit.key[:-1]
    if edit.value is None and section in _NETWORK_SECTIONS and len(typed_value(data, section)) == 1:
        return Edit(section, "true", edit.remark)
    return edit
