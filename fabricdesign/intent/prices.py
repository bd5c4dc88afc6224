"""From the intent's `prices` to the prices themselves."""

from __future__ import annotations

import os
from dataclasses import fields
from typing import NamedTuple

from fabricdesign.catalog import Cable, Catalog
from fabricdesign.catalog.part_numbers import PartIndex, is_sold
from fabricdesign.catalog.parts import Priced
from fabricdesign.errors import MAX_PROBLEMS, IntentError, Problem
from fabricdesign.files import Source
from fabricdesign.intent.schema.prices import PriceKeys
from fabricdesign.prices.columns import ListOptions
from fabricdesign.prices.price_list import PriceList, read_price_list
from fabricdesign.prices.prices import Item, Prices

_OPTIONS = [field.name for field in fields(ListOptions)]


class ResolvedPrices(NamedTuple):
    prices: Prices
    keys: PriceKeys | None
    """They hold the prices themselves, so that a manifest needs no other file."""
    assumed: dict[str, object]


def resolve_prices(keys: PriceKeys | None, source: Source, catalog: Catalog) -> ResolvedPrices:
    if keys is None:
        return ResolvedPrices(Prices(), None, {})
    listed, named, notes = (
        _written_out(keys, catalog) if keys.file is None else _from_file(keys, keys.file, source, catalog)
    )
    currency = named or "USD"
    if currency == "USD" and keys.per_usd not in (None, 1):
        fix = "set prices.currency, or leave the rate out"
        raise IntentError.at(("prices", "per_usd"), "is given, but the prices are in US dollars", fix)
    rows = [
        {"part": id_, "length_m": length_m, "price": listed[id_, length_m]}
        for id_, length_m in sorted(listed, key=lambda item: (item[0], item[1] or 0))
    ]
    resolved = {"currency": currency, "per_usd": keys.per_usd, "listed": rows, "notes": (*keys.notes, *notes)}
    assumed: dict[str, object] = {} if named else {"prices.currency": currency}
    return ResolvedPrices(Prices(currency, keys.per_usd, listed), PriceKeys.model_validate(resolved), assumed)


def _from_file(keys: PriceKeys, file: str, source: Source, catalog: Catalog) -> PriceList:
    if keys.listed:
        raise IntentError.at(("prices", "listed"), "is given beside a file", "keep one of the two")
    path = source.beside(file)
    if not os.path.isfile(path):  # noqa: PTH113 (Path.is_file raises on a name that is too long)
        key = ("prices", "file") if ("prices", "file") in source.keys else ("prices",)
        raise IntentError.at(key, f"there is no file {path}", "give its path from the intent's folder")
    return read_price_list(path, catalog, ListOptions(**{name: getattr(keys, name) for name in _OPTIONS}))


def _written_out(keys: PriceKeys, catalog: Catalog) -> PriceList:
    index, listed = PartIndex(catalog), dict[Item, float]()
    problems = [
        Problem(("prices", name), "is for reading a file, and none is given", "add prices.file")
        for name in _OPTIONS
        if name not in ("currency", "per_usd") and getattr(keys, name)
    ]
    for number, row in enumerate(keys.listed):
        if len(problems) > MAX_PROBLEMS:
            break
        key, part = ("prices", "listed", number), index.by_id(row.part)
        if not isinstance(part, Priced):
            fix = index.suggestion(row.part) or "use an id that `fabricdesign catalog` lists"
            problems.append(Problem((*key, "part"), f"'{row.part}' is no switch, module, cable or accessory", fix))
        elif isinstance(part, Cable) and not is_sold(part, row.length_m or 0):
            fix = f"give a length that `fabricdesign catalog {part.id}` shows"
            problems.append(Problem((*key, "length_m"), f"is not a length of {part.id}", fix))
        elif row.length_m and not isinstance(part, Cable):
            problems.append(Problem((*key, "length_m"), f"{part.id} is no cable", "leave it out"))
        elif listed.setdefault((part.id, row.length_m), row.price) != row.price:
            problems.append(Problem((*key, "price"), f"{part.id} has another price above", "keep one of the two"))
    if problems:
        raise IntentError(*problems)
    return PriceList(listed, keys.currency, ())
