"""How large a YAML or JSON document may be, with its aliases written out."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import Any

import yaml

from fabricdesign.errors import InputError, Position, Problem

MAX_FILE_BYTES = 1_000_000
MAX_DEPTH = 16
MAX_VALUES = 100_000
MAX_VALUE_CHARACTERS = 100_000
MAX_CHARACTERS = 2_000_000

_RIGHT_FILE = "check that it is the right file"
_SHORTEN = "remove repeated aliases, or shorten lists with ranges such as gpu[001-512]"


def refuse_early(text: str, file: str) -> None:
    """libyaml finds an excess many times sooner than our YAML 1.2 parser, which has the last word on syntax."""
    if yaml.__with_libyaml__:
        with suppress(yaml.YAMLError, ValueError):
            for _ in within_limits(yaml.parse(text, yaml.CBaseLoader), file):
                pass


def within_limits(events: Iterable[Any], file: str) -> Iterator[Any]:
    """Passes on the events of either parser. Keys count as values."""
    values = characters = 0
    opened: list[tuple[str | None, int, int]] = []
    anchors: dict[str | None, tuple[int, int]] = {}
    for event in events:
        kind, excess = type(event).__name__, None
        if kind in ("SequenceEndEvent", "MappingEndEvent"):
            anchor, values_before, characters_before = opened.pop()
            anchors[anchor] = values - values_before, characters - characters_before
        elif len(opened) > MAX_DEPTH:
            excess = f"nested more than {MAX_DEPTH} deep", _RIGHT_FILE
        elif kind in ("SequenceStartEvent", "MappingStartEvent"):
            opened.append((event.anchor, values, characters))
            values += 1
        elif kind == "AliasEvent":
            more_values, more_characters = anchors.get(event.anchor, (0, 0))
            values, characters = values + more_values, characters + more_characters
        elif kind == "ScalarEvent":
            anchors[event.anchor] = 1, len(event.value)
            values, characters = values + 1, characters + len(event.value)
            if len(event.value) > MAX_VALUE_CHARACTERS:
                excess = f"this value is longer than {MAX_VALUE_CHARACTERS:,} characters", "shorten it, or write a list"
        if values > MAX_VALUES:
            excess = f"holds more than {MAX_VALUES:,} keys and values", _SHORTEN
        elif characters > MAX_CHARACTERS:
            excess = f"its aliases make more than {MAX_CHARACTERS:,} characters", "remove repeated aliases"
        if excess:
            position = Position(event.start_mark.line + 1, event.start_mark.column + 1)
            raise InputError(Problem((), *excess, file, position))
        yield event
