"""Reads the values in a user's catalog as people type them: `1,250 W`, `$32,500`, `2U`, `osfp`.

Left to itself, pydantic reads `1.000` as 1 and `32.500` as 32.5, and refuses every unit. So an entry is first walked
beside its model's annotations, and each value is put in its plain form. A field's name tells its unit.
"""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Mapping
from types import NoneType, UnionType
from typing import Annotated, Any, Literal, Union, get_args, get_origin, get_type_hints

from pydantic import BaseModel

from fabricdesign import units
from fabricdesign.catalog.parts import Part, Split
from fabricdesign.errors import BadValueError, Key, Problem
from fabricdesign.files.documents import plain_key

_UNIT_BY_WORD = {"w": "W", "kw": "kW", "m": "m", "db": "dB", "usd": "USD"}
# Far above any real part, and low enough for the solver's 64-bit sums.
_MAX_NUMBER = 10**7
_MAX_BYTES = 10**12
_MULTILINE_FIELDS = ("note", "sources")
_SPACE_CATEGORY = "Zs"
_FORMULA_AFTER_SEMICOLON = re.compile(r';[\s"]*[=+@-]')


def read_entry(model: type[Part], entry: Mapping[str, Any]) -> tuple[dict[str, Any], list[Problem]]:
    """Put an entry's keys, numbers and choices in their plain forms, and list the values that can't be read.

    Those values stay as they were typed. Whatever else is wrong is left to the model's validation.
    """
    reader = _ValueReader()
    plain_entry = reader.read(model, entry, key=(), field="")
    return plain_entry, reader.problems


class _ValueReader:
    """Walks a value beside its annotation, and collects the problems that it meets."""

    def __init__(self) -> None:
        self.problems: list[Problem] = []

    def read(self, annotation: Any, value: Any, key: Key, field: str) -> Any:
        """Read the value that stands at `key`. `field` names the model's field that it is in, or is an item of.

        An unknown key has None for its annotation, and its value stays as it is.
        """
        kind = _bare_type(annotation)
        origin = get_origin(kind)
        if value is None and kind is not None:
            self.problems.append(Problem(key, "has no value", "give it one, or remove it"))
            return None
        if kind in (int, float):
            return self._read_number(value, key, field, whole=kind is int)
        if kind is str and isinstance(value, str):
            return self._read_text(value, key, field)
        if origin is Literal:
            return _spelled_as_listed(value, get_args(kind))
        if origin is tuple and isinstance(value, list | tuple):
            item_type = get_args(kind)[0]
            return [self.read(item_type, item, (*key, index), field) for index, item in enumerate(value)]
        if origin is dict and isinstance(value, Mapping):
            return self._read_table(kind, value, key, field)
        if isinstance(value, Mapping) and (field_types := _field_types(kind)):
            return self._read_section(field_types, value, key)
        return value

    def _read_number(self, value: Any, key: Key, field: str, whole: bool) -> Any:
        try:
            return _parse_number(value, field, whole)
        except BadValueError as error:
            self.problems.append(Problem(key, error.message, error.fix))
            return value

    def _read_text(self, text: str, key: Key, field: str) -> str:
        """Refuse text that could act where it is shown: in terminals, spreadsheets and comments in configs."""
        if field in _MULTILINE_FIELDS:
            text = " ".join(text.split())
        if control := _first_control_character(text):
            self.problems.append(Problem(key, f"holds the control character U+{ord(control):04X}", "remove it"))
        elif field == "vendor" and _FORMULA_AFTER_SEMICOLON.search(text):
            # NetBox's CSV files must hold it unchanged, and some spreadsheets start a cell at any semicolon.
            self.problems.append(Problem(key, "a spreadsheet could read a formula here", "remove the semicolon"))
        return text

    def _read_table(self, kind: Any, table: Mapping[Any, Any], key: Key, field: str) -> dict[Any, Any]:
        """Read a mapping whose keys the user chooses, such as the reach for each grade of fiber."""
        name_type, item_type = get_args(kind)
        plain_table = {}
        for name, item in table.items():
            item_key = (*key, plain_key(name))
            # Part numbers go by length, which is the only number that is ever a key.
            plain_name = self.read(name_type, name, item_key, "length_m")
            plain_table[plain_name] = self.read(item_type, item, item_key, field)
        return plain_table

    def _read_section(self, field_types: Mapping[str, Any], section: Mapping[Any, Any], key: Key) -> dict[str, Any]:
        """Read a model's fields. A known key with no value is dropped; an unknown one stays, to be refused."""
        plain_section = {}
        for typed_name, item in section.items():
            name = plain_key(typed_name)
            if item is None and name in field_types:
                continue
            plain_section[name] = self.read(field_types.get(name), item, (*key, name), name)
        return plain_section


def _parse_number(value: Any, field: str, whole: bool) -> float:
    """Parse a number with the unit that its field's name holds, such as `gbps` in `lane_gbps`."""
    text = units.typed_text(value, "64")
    field_words = field.split("_")
    number: float
    if "gbps" in field_words:
        number = units.parse_speed_gbps(text)
    elif "bytes" in field_words and text.endswith(("B", "b")):
        number = units.parse_bytes(text)
    elif whole and "units" in field_words:
        without_rack_unit = re.sub(r"(?i)(?<=\d) ?r?u$", "", text)
        number = units.parse_count(without_rack_unit)
    elif whole:
        number = units.parse_count(text)
    else:
        number = _parse_quantity(text, field_words)
    maximum = _MAX_BYTES if "bytes" in field_words else _MAX_NUMBER
    if number > maximum:
        raise BadValueError(f"{text} is out of range", f"use at most {maximum:,}")
    return number


def _parse_quantity(text: str, field_words: list[str]) -> float:
    unit = next((_UNIT_BY_WORD[word] for word in field_words if word in _UNIT_BY_WORD), "")
    if unit == "USD":
        text = re.sub(r"^\$ ?| ?\$$", "", text)
    return units.parse_quantity(text, unit)


def _first_control_character(text: str) -> str | None:
    for char in text:
        if not char.isprintable() and unicodedata.category(char) != _SPACE_CATEGORY:
            return char
    return None


def _spelled_as_listed(value: Any, choices: tuple[str, ...]) -> Any:
    """Spell a choice as the model does, whatever its letter case and hyphens. Any other value stays as it is."""
    for choice in choices:
        if plain_key(choice) == plain_key(value):
            return choice
    return value


def _bare_type(annotation: Any) -> Any:
    """Strip an annotation of its constraints and of `| None`. A port mode keeps them, as it parses itself."""
    while annotation != Split and get_origin(annotation) in (Annotated, Union, UnionType):
        annotation = next(inner for inner in get_args(annotation) if inner is not NoneType)
    return annotation


def _field_types(kind: Any) -> dict[str, Any]:
    """Give the annotation of each field of a model or named tuple. Other types have no fields."""
    if isinstance(kind, type) and issubclass(kind, BaseModel):
        return {name: field.annotation for name, field in kind.model_fields.items()}
    if hasattr(kind, "_fields"):
        return get_type_hints(kind)
    return {}
