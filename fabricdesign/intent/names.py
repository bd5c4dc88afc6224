"""Names from a pattern, such as `pod{pod}-leaf{n:02}`, or from a list, such as `gpu[01-12], spare`."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import product
from math import prod
from typing import Annotated, Any

from fabricdesign.errors import BadValueError, IntentError, Key
from fabricdesign.files.document_limits import MAX_DEPTH
from fabricdesign.files.documents import plain_key
from fabricdesign.intent.values import Typed, parse_name
from fabricdesign.units import counted, typed_text

_FIELD = re.compile(r"\{(\w*)(?::(0\d)d?)?\}", re.ASCII)
MAX_NAMES = 1_200_000
"""In all of an intent's lists: a server for each GPU, and their switches."""
_MOST_RANGES = 8
_RANGES = re.compile(r"\[([\d ,-]+)\]", re.ASCII)
_SCHEMA = {"type": ["string", "array"]}


class _Listed(tuple[str, ...]):
    """Names that remember their ranges, so that a manifest is no larger than its intent and loads within the limits."""

    words: list[str]


def _as_typed(source: str | tuple[str, ...]) -> str | list[str]:
    return source if isinstance(source, str) else list(source.words if isinstance(source, _Listed) else source)


def _words(value: Any) -> list[str]:
    texts = (typed_text(item, "gpu[01-12]") for item in (value if isinstance(value, list | tuple) else [value]))
    found = (word.strip() for text in texts for word in re.findall(r"(?:\[[^\[\]]*\]|[^,;\n])+", text))
    return [word for word in found if word]


def _runs(ranges: str, word: str) -> Iterator[tuple[range, int]]:
    """The numbers between one pair of brackets, each run with its digits."""
    for part in ranges.split(","):
        bounds = re.fullmatch(r" *(\d{1,9})(?: *- *(\d{1,9}))? *", part)
        if not bounds or int(bounds[2] or bounds[1]) < int(bounds[1]):
            raise BadValueError(f"'{part}' in {word} is not a rising range", "write it like gpu[01-12]")
        yield range(int(bounds[1]), int(bounds[2] or bounds[1]) + 1), len(bounds[1])


def _count(word: str) -> int:
    brackets = _RANGES.findall(word)[:_MOST_RANGES]
    return prod(sum(len(run) for run, _ in _runs(ranges, word)) for ranges in brackets)


def _expanded(word: str) -> Iterator[str]:
    """Slurm's ranges: `gpu[01-03,07]` or `rack[1-2]-gpu[1-4]`."""
    pieces = [
        [f"{number:0{digits}d}" for run, digits in _runs(piece, word) for number in run] if index % 2 else [piece]
        for index, piece in enumerate(_RANGES.split(word, _MOST_RANGES))
    ]
    # They differ only in digits, so all are sound if the longest is.
    if parse_name(longest := "".join(max(options, key=len) for options in pieces)) != longest:
        raise BadValueError(f"{word} has quotes or spaces at its ends", "remove them")
    return map("".join, product(*pieces))


def refuse_too_many_names(data: Mapping[str, Any]) -> None:
    """Counts what the ranges anywhere in an intent stand for, before any is written out."""
    total = 0
    for key, text in _ranged_texts(data, ()):
        with suppress(BadValueError):
            for word in _words(text):
                total += _count(word)
        if total > MAX_NAMES:
            raise IntentError.at(key, f"the lists hold more than {MAX_NAMES:,} names", "use a pattern with {n}")


def _ranged_texts(value: Any, key: Key) -> Iterator[tuple[Key, str]]:
    if isinstance(value, str):
        if {"naming", "devices"}.intersection(key):
            yield key, value
    elif isinstance(value, Mapping | list | tuple) and len(key) < MAX_DEPTH:
        for name, inner in value.items() if isinstance(value, Mapping) else enumerate(value):
            yield from _ranged_texts(inner, (*key, name if isinstance(name, int) else plain_key(name)))


def _name_list(value: Any) -> tuple[str, ...]:
    if isinstance(value, _Listed):
        return value
    words = [word if "[" in word else parse_name(word) for word in _words(value)]
    if sum(map(_count, words)) > MAX_NAMES:
        raise BadValueError(f"lists more than {MAX_NAMES:,} names", "use a pattern with {n}")
    names: dict[str, str] = {}
    for name in (name for word in words for name in _expanded(word)):
        if name.lower() in names:
            raise BadValueError(f"{name} is listed twice", "list it once")
        names[name.lower()] = name
    listed = _Listed(names.values())
    listed.words = words
    return listed


def name_source(*fields: str) -> Typed:
    """A pattern that may use `{n}` and these fields, or a list."""

    def parse(value: Any) -> str | tuple[str, ...]:
        if isinstance(value, Mapping):
            raise BadValueError("a pattern that starts with { reads as a group of keys", "put it in quotes")
        if isinstance(value, list | tuple) or "{" not in (pattern := typed_text(value, "leaf{n:02}")):
            return _name_list(value)
        allowed = ", ".join(f"{{{name}}}" for name in ("n", *fields))
        if {name for name, _ in _FIELD.findall(pattern)} - {"n", *fields} or re.search("[{}]", _FIELD.sub("", pattern)):
            raise BadValueError(f"'{pattern}' has a field that is not known here", f"use {allowed}, or {{n:03}} to pad")
        parse_name(_FIELD.sub("1", pattern))
        return pattern

    return Typed(parse, _SCHEMA, _as_typed)


NameList = Annotated[tuple[str, ...], Typed(_name_list, _SCHEMA, list)]


@dataclass(frozen=True)
class Names:
    key: Key
    source: str | tuple[str, ...]
    longest: int = 63

    def make(self, count: int, **fields: Sequence[int]) -> list[str]:
        """`{n}` counts from 1 among those that agree in the pattern's other fields, so no name depends on the total."""
        if isinstance(self.source, tuple):
            if len(self.source) < count:
                message = f"lists {counted(len(self.source), 'name')}, but {count:,} are needed"
                raise IntentError.at(self.key, message, "add more, or use a pattern with {n}")
            names = list(self.source[:count])
        else:
            used = {name: fields[name] for name, _ in _FIELD.findall(self.source) if name != "n"}
            seen: Counter[tuple[int, ...]] = Counter()
            names = []
            for values in zip(*used.values(), strict=True) if used else [()] * count:
                seen[values] += 1
                names.append(self.source.format(n=seen[values], **dict(zip(used, values, strict=True))))
        if names and len(name := max(names, key=len)) > self.longest:
            raise IntentError.at(self.key, f"{name} is longer than {self.longest} characters", "shorten it")
        if twice := [name for name, uses in Counter(names).items() if uses > 1]:
            raise IntentError.at(
                self.key, f"gives the name {twice[0]} twice", "add {n}, or part the fields with a hyphen"
            )
        return names


def resolve_names(section: Key, stated: Any, defaults: Mapping[str, str]) -> dict[str, Names]:
    linux_interface = 15
    return {
        role: Names(
            (*section, role), getattr(stated, role, None) or default, linux_interface if role == "interface" else 63
        )
        for role, default in defaults.items()
    }
