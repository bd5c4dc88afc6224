"""Limits how large a YAML or JSON document may be, with its aliases written out."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import Any, NamedTuple

import yaml

from fabricdesign.errors import BadValueError, InputError, Position, Problem

MAX_FILE_BYTES = 1_000_000
MAX_DEPTH = 16
MAX_VALUES = 100_000
MAX_VALUE_CHARACTERS = 100_000
MAX_CHARACTERS = 2_000_000


def refuse_early(text: str, file: str) -> None:
    """Check the limits with libyaml, which is many times faster than our YAML 1.2 parser. Syntax is left to that."""
    if yaml.__with_libyaml__:
        with suppress(yaml.YAMLError, ValueError):
            for _ in within_limits(yaml.parse(text, yaml.CBaseLoader), file):
                pass


def within_limits(events: Iterable[Any], file: str) -> Iterator[Any]:
    """Pass on the events of either parser, up to the first that takes the document past a limit."""
    meter = _DocumentMeter()
    for event in events:
        try:
            meter.add(event)
        except BadValueError as excess:
            position = Position(event.start_mark.line + 1, event.start_mark.column + 1)
            raise InputError(Problem((), excess.message, excess.fix, file, position)) from None
        yield event


class _NodeSize(NamedTuple):
    """How much a node holds. Keys count as values."""

    values: int = 0
    characters: int = 0


class _OpenCollection(NamedTuple):
    anchor: str | None
    size_before: _NodeSize


class _DocumentMeter:
    """Adds up a document's size as if each alias were written out, without writing any out."""

    def __init__(self) -> None:
        self._values = 0
        self._characters = 0
        self._open: list[_OpenCollection] = []
        self._size_of_anchor: dict[str | None, _NodeSize] = {}

    def add(self, event: Any) -> None:
        """Count one parser event, and raise `BadValueError` if a limit is passed."""
        kind = type(event).__name__  # PyYAML and ruamel.yaml have their own classes, of the same names.
        if kind in ("SequenceEndEvent", "MappingEndEvent"):
            anchor, before = self._open.pop()
            self._size_of_anchor[anchor] = _NodeSize(self._values - before.values, self._characters - before.characters)
        elif len(self._open) > MAX_DEPTH:
            raise BadValueError(f"nested more than {MAX_DEPTH} deep", "check that it is the right file")
        elif kind in ("SequenceStartEvent", "MappingStartEvent"):
            self._open.append(_OpenCollection(event.anchor, _NodeSize(self._values, self._characters)))
            self._grow(_NodeSize(values=1))
        elif kind == "AliasEvent":
            self._grow(self._size_of_anchor.get(event.anchor, _NodeSize()))
        elif kind == "ScalarEvent":
            size = _NodeSize(values=1, characters=len(event.value))
            self._size_of_anchor[event.anchor] = size
            self._grow(size)
            if size.characters > MAX_VALUE_CHARACTERS:
                message = f"this value is longer than {MAX_VALUE_CHARACTERS:,} characters"
                raise BadValueError(message, "shorten it, or write a list")

    def _grow(self, size: _NodeSize) -> None:
        self._values += size.values
        self._characters += size.characters
        if self._values > MAX_VALUES:
            fix = "remove repeated aliases, or shorten lists with ranges such as gpu[001-512]"
            raise BadValueError(f"holds more than {MAX_VALUES:,} keys and values", fix)
        if self._characters > MAX_CHARACTERS:
            raise BadValueError(f"its aliases make more than {MAX_CHARACTERS:,} characters", "remove repeated aliases")
