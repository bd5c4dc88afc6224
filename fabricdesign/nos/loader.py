"""Finds and reads the data file of each switch OS."""

from __future__ import annotations

import json
import re
from functools import cache
from pathlib import Path

import yaml
from pydantic import ValidationError

from fabricdesign.catalog import Part, Switch
from fabricdesign.catalog.parts.switches import Layout, LineCards
from fabricdesign.errors import key_text
from fabricdesign.nos.facts import ModularNosFacts, NosFacts

_DATA_FOLDER = Path(__file__).parent / "data"
_USER_DEFINED_FILE = Path(__file__).parent / "user_defined.yaml"
_LIST_POSITION_LINE = re.compile(r"^ +list_position: (?P<position>\d+)", re.MULTILINE)


class NosDataError(Exception):
    """An OS has no data file, or its file lacks a fact. The fault is in this package, not in the user's input."""


@cache
def nos_names() -> tuple[str, ...]:
    """List every OS that has a data file, in alphabetical order."""
    return tuple(sorted(file.stem for file in _DATA_FOLDER.glob("*.yaml")))


@cache
def configured_nos_names() -> tuple[str, ...]:
    """List the systems that get configs, which are those that an intent's `nos` may name."""
    positions = {}
    for name in nos_names():
        position = _list_position(name)
        if position is not None:
            positions[name] = position
    return tuple(sorted(positions, key=positions.__getitem__))


@cache
def load_nos(name: str) -> NosFacts:
    """Read the facts about an OS. It is an error if the OS has no data file."""
    file = _DATA_FOLDER / f"{name}.yaml"
    if name not in nos_names():
        raise NosDataError(f"'{name}' is not a known switch OS: add {file}, or use one of: {', '.join(nos_names())}")
    return _validated(file)


def switch_nos(model: Part, name: str) -> NosFacts:
    """Read the facts about the OS that a switch of this model runs.

    A user's catalog may give a switch an OS that has no data file. user_defined.yaml states how we treat that one.
    """
    if name not in nos_names() and isinstance(model, Switch) and name in model.nos:
        return _validated(_USER_DEFINED_FILE)
    if isinstance(model, Switch) and (layout := model.layout):
        return _in_layout(name, layout, model.line_cards)
    if isinstance(model, Switch) and model.sonic and model.sonic.first_port == 1:
        return _in_layout(name, "ports-from-1", None)
    return load_nos(name)


@cache
def _in_layout(name: str, layout: Layout, line_cards: LineCards | None) -> NosFacts:
    """Give an OS's facts with the names that it uses in this layout. FRR, which stands in for any OS, keeps its own."""
    facts = load_nos(name)
    if layout not in facts.layouts:
        return facts
    fields = dict(facts) | dict(facts.layouts[layout])
    if line_cards:
        return ModularNosFacts(**fields, line_cards=line_cards)
    return NosFacts(**fields)


def _list_position(name: str) -> int | None:
    """Find `configs.list_position` without parsing the file, since every command lists the systems."""
    line = _LIST_POSITION_LINE.search((_DATA_FOLDER / f"{name}.yaml").read_text(encoding="utf-8"))
    return int(line["position"]) if line else None


@cache
def _validated(file: Path) -> NosFacts:
    facts = yaml.load(file.read_text(encoding="utf-8"), getattr(yaml, "CSafeLoader", yaml.SafeLoader))
    try:
        # Only from JSON does pydantic's strict mode take a list for a tuple, and text for an enum.
        return NosFacts.model_validate_json(json.dumps(facts))
    except ValidationError as error:
        lines = []
        for detail in error.errors():
            message = "this fact is missing" if detail["type"] == "missing" else detail["msg"]
            lines.append(f"{file}: {key_text(detail['loc'])}: {message}")
        raise NosDataError("\n".join(lines)) from None
