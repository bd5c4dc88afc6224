"""Turns what a problem offers into edits that suit the intent as it was typed."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping
from typing import Any

from fabricdesign.compiler.fixes.edits import typed_value
from fabricdesign.errors import Correction, Edit, Edits, Key, Problem
from fabricdesign.units import typed_text


def problem_edits(problem: Problem, data: Any) -> Iterator[Edits]:
    """Yield each set of changes that the problem's fix names."""
    yield from problem.remedies
    if problem.correction:
        edits_of = _renames if problem.correction.is_of_key else _new_values
        yield from ((edit,) for edit in edits_of(problem.key, problem.correction, data))


def can_be_made(edits: Edits, data: Any) -> bool:
    """Tell whether these edits would change the intent. What only its baseline states can't be left out or indexed."""
    for edit in edits:
        items = (edit.key[: depth + 1] for depth, name in enumerate(edit.key) if isinstance(name, int))
        if any(typed_value(data, item) is None for item in items):
            return False
    return any(edit.new_name or edit.value is not None or typed_value(data, edit.key) is not None for edit in edits)


def _renames(key: Key, correction: Correction, data: Any) -> Iterator[Edit]:
    section = typed_value(data, key[:-1])
    if not isinstance(section, Mapping) or correction.typed not in section:
        return
    for name in correction.replacements:
        if typed_value(section, (name,)) is None:
            yield Edit(key, None, new_name=name)


def _new_values(key: Key, correction: Correction, data: Any) -> Iterator[Edit]:
    """Replace the text where it stands: it may be a list's item, or one of several words in a value."""
    # A single value may be short for a list or a section, which the problem's key then leads into.
    while key and typed_value(data, key) is None:
        key = key[:-1]
    value = typed_value(data, key)
    places = [(*key, index) for index in range(len(value))] if isinstance(value, list) else [key]
    word = re.compile(rf"(?<![\w.-]){re.escape(typed_text(correction.typed, ''))}(?![\w.-])", re.IGNORECASE)
    for place in places:
        typed = typed_value(data, place)
        if isinstance(typed, str) and (found := word.search(typed_text(typed, ""))):
            before = found.string[: found.start()]
            after = found.string[found.end() :]
            yield from (Edit(place, f"{before}{new}{after}") for new in correction.replacements)
            return
