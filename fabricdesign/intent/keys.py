"""A walk over the schema's keys."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from typing import Any, get_args

from fabricdesign.errors import Key
from fabricdesign.intent.schema import Intent, Keys


def _sections(annotation: Any) -> Iterator[type[Keys]]:
    if isinstance(annotation, type) and issubclass(annotation, Keys):
        yield annotation
    for inner in get_args(annotation):
        yield from _sections(inner)


def described_keys(section: type[Keys] = Intent, above: Key = ()) -> Iterator[tuple[Key, str]]:
    for name, field in section.model_fields.items():
        yield (*above, name), " ".join((field.description or "").split())
        for inner in _sections(field.annotation):
            yield from described_keys(inner, (*above, name))


def homes() -> dict[str, Key]:
    """Where each key belongs, for those whose name tells."""
    keys = [key for key, _ in described_keys()]
    uses = Counter(key[-1] for key in keys)
    return {str(key[-1]): key for key in keys if uses[key[-1]] == 1 or len(key) == 1}
