"""A user's figures as they are typed: `1,250 W`, `$32,500`, `2U`, `osfp`.

Left to itself, pydantic reads `1.000` as 1 and `32.500` as 32.5, and refuses every unit.
"""

from __future__ import annotations

import re
from collections.abc import Mapping
from types import NoneType, UnionType
from typing import Annotated, Any, Literal, Union, get_args, get_origin, get_type_hints
from unicodedata import category

from pydantic import BaseModel

from fabricdesign import units
from fabricdesign.catalog.parts import Split
from fabricdesign.errors import BadValueError, Key, Problem
from fabricdesign.files.documents import plain_key

_UNITS = {"w": "W", "kw": "kW", "m": "m", "db": "dB", "usd": "USD"}
# Far above any real part, and low enough for the solver's 64-bit sums.
_MOST, _MOST_BYTES = 10**7, 10**12


def _number(value: Any, field: str, whole: bool) -> float:
    text, words = units.typed_text(value, "64"), field.split("_")
    number: float
    if "gbps" in words:
        number = units.parse_speed_gbps(text)
    elif "bytes" in words and text[-1:] in ("B", "b"):
        number = units.parse_bytes(text)
    elif whole:
        number = units.parse_count(re.sub(r"(?i)(?<=\d) ?r?u$", "", text) if "units" in words else text)
    else:
        unit = next((_UNITS[word] for word in words if word in _UNITS), "")
        number = units.parse_quantity(re.sub(r"^\$ ?| ?\$$", "", text) if unit == "USD" else text, unit)
    if number > (most := _MOST_BYTES if "bytes" in words else _MOST):
        raise BadValueError(f"{text} is out of range", f"use at most {most:,}")
    return number


def _bare(annotation: Any) -> Any:
    """Without constraints and `| None`. A port mode has a parser of its own."""
    while annotation != Split and get_origin(annotation) in (Annotated, Union, UnionType):
        annotation = next(inner for inner in get_args(annotation) if inner is not NoneType)
    return annotation


def _field_types(kind: Any) -> dict[str, Any]:
    if isinstance(kind, type) and issubclass(kind, BaseModel):
        return {name: field.annotation for name, field in kind.model_fields.items()}
    return get_type_hints(kind) if hasattr(kind, "_fields") else {}


def read_values(annotation: Any, value: Any, problems: list[Problem], key: Key = (), field: str = "") -> Any:
    """The value with its keys, numbers and choices in their plain forms. Other faults are left to pydantic."""
    kind = _bare(annotation)
    origin, inner = get_origin(kind), get_args(kind)
    if kind in (int, float):
        try:
            return _number(value, field, kind is int)
        except BadValueError as error:
            problems.append(Problem(key, error.message, error.fix))
    elif kind is str and isinstance(value, str):
        # It reaches terminals, spreadsheets and comments in configs, where a control character or a new line could act.
        text = " ".join(value.split()) if field in ("note", "sources") else value
        if hidden := next((char for char in text if not char.isprintable() and category(char) != "Zs"), None):
            problems.append(Problem(key, f"holds the control character U+{ord(hidden):04X}", "remove it"))
        elif field == "vendor" and re.search(r';[\s"]*[=+@-]', text):
            # NetBox's CSV files must hold it unchanged, and some spreadsheets start a cell at any semicolon.
            problems.append(Problem(key, "a spreadsheet could read a formula here", "remove the semicolon"))
        return text
    elif origin is Literal:
        return next((name for name in inner if plain_key(name) == plain_key(value)), value)
    elif origin is tuple and isinstance(value, list | tuple):
        return [read_values(inner[0], item, problems, (*key, index), field) for index, item in enumerate(value)]
    elif origin is dict and isinstance(value, Mapping):
        # Part numbers go by length, which is the only number that is ever a key.
        return {
            read_values(inner[0], name, problems, (*key, plain_key(name)), "length_m"): read_values(
                inner[1], item, problems, (*key, plain_key(name)), field
            )
            for name, item in value.items()
        }
    elif isinstance(value, Mapping) and (types := _field_types(kind)):
        # A known key with no value counts as not written. An unknown one stays, to be refused.
        items = [(plain_key(name), item) for name, item in value.items()]
        return {
            name: read_values(types.get(name), item, problems, (*key, name), name)
            for name, item in items
            if item is not None or name not in types
        }
    return value
