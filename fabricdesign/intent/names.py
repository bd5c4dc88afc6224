"""Names for devices and ports: from a pattern, such as `pod{pod}-leaf{n:02}`, or a list, such as `gpu[01-12], spare`.

A list consists of entries. An entry is a name, or holds ranges in brackets as Slurm writes them: `gpu[01-03,07]`,
`rack[1-2]-gpu[1-4]`.
"""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import product
from typing import Annotated, Any, NamedTuple

from fabricdesign.errors import BadValueError, IntentError, Key
from fabricdesign.files import Section
from fabricdesign.files.document_limits import MAX_DEPTH
from fabricdesign.files.documents import plain_key
from fabricdesign.intent.values import MAX_NAME_LENGTH, ParsedBy, as_items, parse_name
from fabricdesign.records import dataclass
from fabricdesign.units import counted, typed_text

MAX_NAMES = 1_200_000
"""All of an intent's lists together may hold this many names: enough for a server for each GPU, and their switches."""
_MAX_BRACKETS_IN_ENTRY = 8
_MAX_LINUX_INTERFACE_LENGTH = 15
_KEYS_WITH_NAME_LISTS = {"naming", "devices"}
_JSON_SCHEMA = {"type": ["string", "array"]}

_PATTERN_FIELD = re.compile(r"\{(\w*)(?::0\dd?)?\}", re.ASCII)
"""This matches `{n}` or `{n:03}`, and captures the field's name."""
_ENTRY = re.compile(r"(?:\[[^\[\]]*\]|[^,;\n])+")
"""This matches up to the next comma, semicolon or line break outside brackets."""
_BRACKETS = re.compile(r"\[([\d ,-]+)\]", re.ASCII)
_RANGE = re.compile(r" *(?P<first>\d{1,9})(?: *- *(?P<last>\d{1,9}))? *")


@dataclass(frozen=True)
class Names:
    """The source of the names for one role, such as the leaves: a pattern, or a list."""

    key: Key
    source: str | tuple[str, ...]
    max_length: int = MAX_NAME_LENGTH

    def make(self, count: int, **fields: Sequence[int]) -> list[str]:
        """Make so many names. `fields` gives each device's value for a pattern's other fields, such as `pod`."""
        if isinstance(self.source, tuple):
            names = self._take_from_list(self.source, count)
        else:
            names = _fill_in_pattern(self.source, count, fields)
        longest = max(names, key=len, default="")
        if len(longest) > self.max_length:
            raise IntentError.at(self.key, f"{longest} is longer than {self.max_length} characters", "shorten it")
        if repeated := [name for name, uses in Counter(names).items() if uses > 1]:
            fix = "add {n}, or separate the fields with a hyphen"
            raise IntentError.at(self.key, f"gives the name {repeated[0]} twice", fix)
        return names

    def _take_from_list(self, listed: tuple[str, ...], count: int) -> list[str]:
        if len(listed) < count:
            message = f"lists {counted(len(listed), 'name')}, but {count:,} are needed"
            raise IntentError.at(self.key, message, "add more, or use a pattern with {n}")
        return list(listed[:count])


def _fill_in_pattern(pattern: str, count: int, fields: Mapping[str, Sequence[int]]) -> list[str]:
    """Make names from a pattern.

    `{n}` counts from 1 among the devices that agree in the pattern's other fields, so no name depends on the total.
    """
    used_fields = {name: fields[name] for name in _PATTERN_FIELD.findall(pattern) if name != "n"}
    if not used_fields:
        return [pattern.format(n=n) for n in range(1, count + 1)]
    devices_by_values: Counter[tuple[int, ...]] = Counter()
    names = []
    for values in zip(*used_fields.values(), strict=True):
        devices_by_values[values] += 1
        value_by_field = dict(zip(used_fields, values, strict=True))
        names.append(pattern.format(n=devices_by_values[values], **value_by_field))
    return names


def resolve_names(section: Key, stated: Section, default_patterns: Mapping[str, str]) -> dict[str, Names]:
    """Give each role the pattern or list that a `naming` section states for it, or else its default pattern."""
    names_by_role = {}
    for role, default_pattern in default_patterns.items():
        source = getattr(stated, role, None) or default_pattern
        max_length = _MAX_LINUX_INTERFACE_LENGTH if role == "interface" else MAX_NAME_LENGTH
        names_by_role[role] = Names((*section, role), source, max_length)
    return names_by_role


def name_source(*fields: str) -> ParsedBy:
    """Make the parser of a key that takes a list of names, or a pattern that may use `{n}` and these fields."""

    def parse(value: Any) -> str | tuple[str, ...]:
        if isinstance(value, Mapping):
            raise BadValueError("a pattern that starts with { reads as a group of keys", "put it in quotes")
        if isinstance(value, list | tuple):
            return parse_name_list(value)
        text = typed_text(value, "leaf{n:02}")
        if "{" not in text:
            return parse_name_list(value)
        _check_pattern(text, ("n", *fields))
        return text

    return ParsedBy(parse, _JSON_SCHEMA, _as_typed)


def _check_pattern(pattern: str, known_fields: tuple[str, ...]) -> None:
    """Refuse a pattern with an unknown field or a stray brace, or one that would not give valid names."""
    has_unknown_field = any(name not in known_fields for name in _PATTERN_FIELD.findall(pattern))
    has_stray_brace = re.search("[{}]", _PATTERN_FIELD.sub("", pattern))
    if has_unknown_field or has_stray_brace:
        allowed = ", ".join(f"{{{name}}}" for name in known_fields)
        raise BadValueError(f"'{pattern}' has a field that is not known here", f"use {allowed}, or {{n:03}} to pad")
    sample_name = _PATTERN_FIELD.sub("1", pattern)
    parse_name(sample_name)


class _ExpandedNames(tuple[str, ...]):
    """Names that remember their entries, so that a manifest can hold the ranges and stay within a file's limits."""

    entries: list[str]


def _as_typed(source: str | tuple[str, ...]) -> str | list[str]:
    """Write a pattern or a list back, with its ranges unexpanded."""
    if isinstance(source, str):
        return source
    if isinstance(source, _ExpandedNames):
        return list(source.entries)
    return list(source)


def parse_name_list(value: Any) -> tuple[str, ...]:
    """Read a list of names, and expand its ranges."""
    if isinstance(value, _ExpandedNames):
        return value
    entries = [entry if "[" in entry else parse_name(entry) for entry in _entries(value)]
    if sum(map(_count_names, entries)) > MAX_NAMES:
        raise BadValueError(f"lists more than {MAX_NAMES:,} names", "use a pattern with {n}")
    name_by_lower_case: dict[str, str] = {}
    for entry in entries:
        for name in _expand(entry):
            if name.lower() in name_by_lower_case:
                raise BadValueError(f"{name} is listed twice", "list it once")
            name_by_lower_case[name.lower()] = name
    names = _ExpandedNames(name_by_lower_case.values())
    names.entries = entries
    return names


NameList = Annotated[tuple[str, ...], ParsedBy(parse_name_list, _JSON_SCHEMA, list)]


def _entries(value: Any) -> list[str]:
    """Split a text, or each text of a list, into its entries."""
    entries = []
    for item in as_items(value):
        text = typed_text(item, "gpu[01-12]")
        entries += [entry.strip() for entry in _ENTRY.findall(text)]
    return [entry for entry in entries if entry]


class _PaddedRange(NamedTuple):
    numbers: range
    digits: int
    """The numbers are padded with zeros to the width in which the first one was written."""


def _ranges(bracket_text: str, entry: str) -> Iterator[_PaddedRange]:
    """Read the ranges between one pair of an entry's brackets."""
    for text in bracket_text.split(","):
        bounds = _RANGE.fullmatch(text)
        numbers = range(0)
        if bounds:
            numbers = range(int(bounds["first"]), int(bounds["last"] or bounds["first"]) + 1)
        if not bounds or not numbers:
            raise BadValueError(f"'{text}' in {entry} is not a rising range", "write it like gpu[01-12]")
        yield _PaddedRange(numbers, len(bounds["first"]))


def _count_names(entry: str) -> int:
    """Count the names that an entry stands for, without making them."""
    count = 1
    for bracket_text in _BRACKETS.findall(entry)[:_MAX_BRACKETS_IN_ENTRY]:
        count *= sum(len(padded.numbers) for padded in _ranges(bracket_text, entry))
    return count


def _expand(entry: str) -> Iterator[str]:
    """Make the names that an entry stands for: every combination of the numbers in its brackets."""
    options_by_piece = []
    # Splitting gives plain text and the contents of brackets in turn.
    for index, piece in enumerate(_BRACKETS.split(entry, _MAX_BRACKETS_IN_ENTRY)):
        if index % 2 == 0:
            options = [piece]
        else:
            options = [str(number).zfill(digits) for numbers, digits in _ranges(piece, entry) for number in numbers]
        options_by_piece.append(options)
    # The names differ only in digits, so all are valid if the longest is.
    longest = "".join(max(options, key=len) for options in options_by_piece)
    if parse_name(longest) != longest:
        raise BadValueError(f"{entry} has quotes or spaces at its ends", "remove them")
    return map("".join, product(*options_by_piece))


def refuse_too_many_names(data: Mapping[str, Any]) -> None:
    """Count the names in all the lists of an intent that is not yet validated, before any range is expanded."""
    total = 0
    for key, text in _name_texts(data, ()):
        with suppress(BadValueError):  # Validation reports a malformed range.
            for entry in _entries(text):
                total += _count_names(entry)
        if total > MAX_NAMES:
            raise IntentError.at(key, f"the lists hold more than {MAX_NAMES:,} names", "use a pattern with {n}")


def _name_texts(value: Any, key: Key) -> Iterator[tuple[Key, str]]:
    """Yield every text that stands under a key which takes names, with its full key."""
    if isinstance(value, str):
        if not _KEYS_WITH_NAME_LISTS.isdisjoint(key):
            yield key, value
    elif len(key) >= MAX_DEPTH:
        return
    elif isinstance(value, Mapping):
        for name, inner in value.items():
            inner_key = name if isinstance(name, int) else plain_key(name)
            yield from _name_texts(inner, (*key, inner_key))
    elif isinstance(value, list | tuple):
        for index, inner in enumerate(value):
            yield from _name_texts(inner, (*key, index))
