"""Lists the schema's keys, for the reference and for telling a misplaced key where it belongs."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from typing import Any, get_args

from fabricdesign.errors import Key
from fabricdesign.intent.schema import Intent, Keys


def described_keys(section: type[Keys] = Intent, above: Key = ()) -> Iterator[tuple[Key, str]]:
    """Yield every key of a section and of the sections inside it, each with its description on one line."""
    for name, field in section.model_fields.items():
        key = (*above, name)
        description = field.description or ""
        yield key, " ".join(description.split())
        for inner_section in _sections_in(field.annotation):
            yield from described_keys(inner_section, key)


def _sections_in(annotation: Any) -> Iterator[type[Keys]]:
    """Find the sections in a field's annotation, looking into unions, tuples and `Annotated`."""
    if isinstance(annotation, type) and issubclass(annotation, Keys):
        yield annotation
    for argument in get_args(annotation):
        yield from _sections_in(argument)


def keys_by_name() -> dict[str, Key]:
    """Map a key's name to its full key, for the names that occur only once and those at the top level."""
    keys = [key for key, _ in described_keys()]
    uses_by_name = Counter(key[-1] for key in keys)
    return {str(key[-1]): key for key in keys if len(key) == 1 or uses_by_name[key[-1]] == 1}
