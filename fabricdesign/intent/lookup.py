"""Looks up the parts that an intent names, however their ids were typed."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TypeVar

from fabricdesign.catalog import Catalog, Part
from fabricdesign.errors import MAX_PROBLEMS, Correction, IntentError, Key, Problem, suggest
from fabricdesign.intent.schema import Cabling
from fabricdesign.intent.values import loose_spelling

PartT = TypeVar("PartT", bound=Part)


def find_part(parts: Mapping[str, PartT], typed: str, key: Key) -> PartT:
    """Find a part by its id, in any case and hyphenation, with or without its vendor in front. Blame `key` if none."""
    if part := known_part(parts, typed):
        return part
    correction = Correction.among(typed, parts)
    raise IntentError(Problem(key, f"'{typed}' is not in the catalog", suggest(typed, parts), correction=correction))


def known_part(parts: Mapping[str, PartT], typed: str) -> PartT | None:
    """Find a part as `find_part` does, or give None."""
    # The exact id goes first, because a user's id may differ from another only in its hyphens.
    if typed.lower() in parts:
        return parts[typed.lower()]
    wanted = loose_spelling(typed)
    for part in parts.values():
        if wanted in (loose_spelling(part.id), loose_spelling(f"{part.vendor}{part.id}")):
            return part
    return None


def resolve_cabling(cabling: Cabling, catalog: Catalog) -> Cabling:
    """Spell every id under `cabling` as the catalog does, or raise a problem for each that the catalog lacks."""
    media: dict[str, Part] = {**catalog.modules, **catalog.assemblies, **catalog.cords}
    problems: list[Problem] = []

    def catalog_id(parts: Mapping[str, Part], typed: str, key: Key) -> str:
        try:
            return find_part(parts, typed, ("cabling", *key)).id
        except IntentError as error:
            problems.extend(error.problems)
            if len(problems) > MAX_PROBLEMS:
                raise IntentError(*problems) from None
            return typed

    changes: dict[str, object] = {}
    parts_by_list = {"allowed_parts": media, "excluded_parts": media, "linear_optics": catalog.switches}
    for name, parts in parts_by_list.items():
        if typed_ids := getattr(cabling, name):
            changes[name] = tuple(catalog_id(parts, typed, (name, index)) for index, typed in enumerate(typed_ids))
    pins = []
    for index, pin in enumerate(cabling.pins):
        id_ = catalog_id(media, pin.part, ("pins", index, "part"))
        pins.append(pin.model_copy(update={"part": id_}))
    if pins:
        changes["pins"] = tuple(pins)
    if problems:
        raise IntentError(*problems)
    return cabling.model_copy(update=changes)
