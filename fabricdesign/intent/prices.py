"""Turns the intent's `prices` keys into the prices themselves, read from a file or from the intent."""

from __future__ import annotations

import os
from dataclasses import fields
from typing import NamedTuple

from fabricdesign.catalog import Cable, Catalog
from fabricdesign.catalog.part_numbers import PartIndex, is_sold
from fabricdesign.catalog.parts import Priced
from fabricdesign.errors import MAX_PROBLEMS, BadValueError, IntentError, Problem
from fabricdesign.files import Source
from fabricdesign.intent.schema.prices import ListedPrice, PriceKeys
from fabricdesign.prices.columns import PriceListOptions
from fabricdesign.prices.price_list import PriceList, read_price_list
from fabricdesign.prices.prices import PricedItem, Prices

_DEFAULT_CURRENCY = "USD"
_LIST_OPTIONS = [field.name for field in fields(PriceListOptions)]
_FILE_ONLY_OPTIONS = [name for name in _LIST_OPTIONS if name not in ("currency", "per_usd")]


class ResolvedPrices(NamedTuple):
    """The prices, together with what the resolved intent and the list of assumptions say about them."""

    prices: Prices
    keys: PriceKeys | None
    """These keys hold the prices themselves, so that a manifest needs no other file."""
    assumed: dict[str, object]


def resolve_prices(
    keys: PriceKeys | None, source: Source, catalog: Catalog, earlier: PriceKeys | None = None
) -> ResolvedPrices:
    """Read the user's prices and settle their currency. Without any, the catalog's estimates apply.

    `earlier` are a baseline's prices in the same currency, which hold for the parts that `keys` don't price.
    """
    if keys is None:
        return ResolvedPrices(Prices(), None, {})
    if keys.file is None:
        price_list = _prices_in_intent(keys, catalog)
    else:
        price_list = _prices_in_file(keys, keys.file, source, catalog)
    currency = price_list.currency or _DEFAULT_CURRENCY
    if currency == "USD" and keys.per_usd not in (None, 1):
        fix = "set prices.currency, or leave the rate out"
        raise IntentError.at(("prices", "per_usd"), "is given, but the prices are in US dollars", fix)
    assumed: dict[str, object] = {}
    if not price_list.currency:
        assumed["prices.currency"] = currency
    listed = {(row.part, row.length_m): row.price for row in earlier.listed} if earlier else {}
    listed.update(price_list.listed)
    prices = Prices(currency=currency, per_usd=keys.per_usd, listed=listed)
    return ResolvedPrices(prices, _as_keys(prices, (*keys.notes, *price_list.notes)), assumed)


def _as_keys(prices: Prices, notes: tuple[str, ...]) -> PriceKeys:
    """Write prices as the intent's keys would list them, in the order of part and length."""
    items = sorted(prices.listed, key=lambda item: (item[0], item[1] or 0))
    rows = [{"part": id_, "length_m": length_m, "price": prices.listed[id_, length_m]} for id_, length_m in items]
    keys = {"currency": prices.currency, "per_usd": prices.per_usd, "listed": rows, "notes": notes}
    return PriceKeys.model_validate(keys)


def _prices_in_file(keys: PriceKeys, file: str, source: Source, catalog: Catalog) -> PriceList:
    if keys.listed:
        raise IntentError.at(("prices", "listed"), "is given beside a file", "keep one of the two")
    path = source.beside(file)
    if not os.path.isfile(path):  # noqa: PTH113 (Path.is_file raises on a name that is too long)
        # The path may be written as the value of `prices` itself.
        key = ("prices", "file") if ("prices", "file") in source.keys else ("prices",)
        raise IntentError.at(key, f"there is no file {path}", "give its path from the intent's folder")
    options = PriceListOptions(**{name: getattr(keys, name) for name in _LIST_OPTIONS})
    return read_price_list(path, catalog, options)


def _prices_in_intent(keys: PriceKeys, catalog: Catalog) -> PriceList:
    """Read the rows of `prices.listed`, or raise the problems of all of them."""
    problems = []
    for name in _FILE_ONLY_OPTIONS:
        if getattr(keys, name):
            problems.append(Problem(("prices", name), "is for reading a file, and none is given", "add prices.file"))
    parts = PartIndex(catalog)
    listed: dict[PricedItem, float] = {}
    for index, row in enumerate(keys.listed):
        if len(problems) > MAX_PROBLEMS:
            break
        row_key = ("prices", "listed", index)
        try:
            part = _priced_part(row, parts)
        except BadValueError as error:
            problems.append(Problem((*row_key, *error.key), error.message, error.fix))
            continue
        first_price = listed.setdefault((part.id, row.length_m), row.price)
        if row.price != first_price:
            problems.append(Problem((*row_key, "price"), f"{part.id} has another price above", "keep one of the two"))
    if problems:
        raise IntentError(*problems)
    return PriceList(listed=listed, currency=keys.currency, notes=())


def _priced_part(row: ListedPrice, parts: PartIndex) -> Priced:
    """Find the part that a row prices, and check that the row has a length exactly if the part is a cable."""
    part = parts.by_id(row.part)
    if not isinstance(part, Priced):
        fix = parts.suggestion(row.part) or "use an id that `fabricdesign catalog` lists"
        raise BadValueError(f"'{row.part}' is no switch, transceiver, cable or accessory", fix, ("part",))
    if isinstance(part, Cable):
        if not is_sold(part, row.length_m or 0):
            fix = f"give a length that `fabricdesign catalog {part.id}` shows"
            raise BadValueError(f"is not a length of {part.id}", fix, ("length_m",))
    elif row.length_m:
        raise BadValueError(f"{part.id} is no cable", "leave it out", ("length_m",))
    return part
