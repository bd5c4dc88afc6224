"""Names from a pattern, such as `pod{pod}-leaf{n:02}`, or from a list, such as `gpu[01-12], spare`."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Annotated, Any

from fabricdesign.errors import BadValueError, IntentError, Key
from fabricdesign.intent.values import Typed, parse_name
from fabricdesign.units import counted, typed_text

_FIELD = re.compile(r"\{(\w*)(?::(0\d)d?)?\}", re.ASCII)
_MOST_NAMES, _MOST_RANGES = 1_048_576, 8
_SCHEMA = {"type": ["string", "array"]}


def _expanded(text: str) -> Iterator[str]:
    """Slurm's ranges: `gpu[01-03,07]` or `rack[1-2]-gpu[1-4]`."""
    ranges = re.fullmatch(r"([^\[\]]*)\[([\d ,-]+)\](.*)", text, re.ASCII)
    if not ranges or text.count("[") > _MOST_RANGES:
        yield text
        return
    for part in ranges[2].split(","):
        bounds = re.fullmatch(r" *(\d{1,9})(?: *- *(\d{1,9}))? *", part)
        if not bounds or not 0 <= int(bounds[2] or bounds[1]) - int(bounds[1]) < _MOST_NAMES:
            raise BadValueError(f"'{part}' in {text} is not a rising range", "write it like gpu[01-12]")
        for number in range(int(bounds[1]), int(bounds[2] or bounds[1]) + 1):
            yield from (f"{ranges[1]}{number:0{len(bounds[1])}d}{rest}" for rest in _expanded(ranges[3]))


def _name_list(value: Any) -> tuple[str, ...]:
    names: dict[str, str] = {}
    for item in value if isinstance(value, list | tuple) else [value]:
        for word in re.findall(r"(?:\[[^\]]*\]|[^,;\n])+", typed_text(item, "gpu[01-12]")):
            for name in map(parse_name, _expanded(word.strip())) if word.strip() else ():
                if name.lower() in names:
                    raise BadValueError(f"{name} is listed twice", "list it once")
                if len(names) == _MOST_NAMES:
                    raise BadValueError(f"lists more than {_MOST_NAMES:,} names", "use a pattern")
                names[name.lower()] = name
    return tuple(names.values())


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

    return Typed(parse, _SCHEMA, lambda source: source if isinstance(source, str) else list(source))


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
