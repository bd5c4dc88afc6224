"""Reads the prices that the user lists, in a file or in the intent."""

from __future__ import annotations

import os
from dataclasses import fields

from fabricdesign.catalog import Cable, Catalog
from fabricdesign.catalog.part_numbers import PartIndex, is_sold
from fabricdesign.catalog.parts import Priced
from fabricdesign.errors import MAX_PROBLEMS, BadValueError, IntentError, Problem
from fabricdesign.files import Source
from fabricdesign.intent.schema.prices import ListedPrice, PriceKeys
from fabricdesign.prices.columns import PriceListOptions
from fabricdesign.prices.price_list import PriceList, read_price_list
from fabricdesign.prices.prices import PricedItem

_LIST_OPTIONS = [field.name for field in fields(PriceListOptions)]
_FILE_ONLY_OPTIONS = [name for name in _LIST_OPTIONS if name not in ("currency", "per_usd")]


def listed_prices(keys: PriceKeys, source: Source, catalog: Catalog) -> PriceList:
    if keys.file is None:
        return _prices_in_intent(keys, catalog)
    return _prices_in_file(keys, keys.file, source, catalog)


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
