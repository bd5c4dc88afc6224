"""Checks the intent's `quote` keys against the catalog, so that no bundle keeps an alias that can't work."""

from __future__ import annotations

from collections.abc import Iterator

from fabricdesign.catalog import Catalog
from fabricdesign.catalog.part_numbers import PartIndex
from fabricdesign.errors import Problem
from fabricdesign.intent.schema.quote import Quote


def alias_problems(quote: Quote, catalog: Catalog) -> Iterator[Problem]:
    """Find the aliases that name no one part of the catalog, and the names that are given two meanings."""
    if not quote.same_as:
        return
    # The readers of tables are slow to load.
    from fabricdesign.files.headings import words
    from fabricdesign.prices.price_list import part_itself_first, shared_number_text

    parts = PartIndex(catalog)
    meanings: dict[str, str] = {}
    for index, alias in enumerate(quote.same_as):
        key = ("quote", "same_as", index)
        if meanings.setdefault(words(alias.name), words(alias.part)) != words(alias.part):
            yield Problem((*key, "name"), f"'{alias.name}' means another part above", "keep one of the two")
        if parts.by_id(alias.part):
            continue
        matches = part_itself_first(parts.by_number(alias.part))
        if not matches:
            fix = parts.suggestion(alias.part) or "use an id or a number that `fabricdesign catalog` shows"
            yield Problem((*key, "part"), f"'{alias.part}' is no part of the catalog", fix)
        elif clash := shared_number_text(alias.part, matches):
            yield Problem((*key, "part"), clash, "use the part's id")
