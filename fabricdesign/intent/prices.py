"""Turns the intent's `prices` keys into the prices themselves, read from a file or from the intent."""

from __future__ import annotations

from typing import NamedTuple

from fabricdesign.catalog import Catalog
from fabricdesign.errors import IntentError
from fabricdesign.files import Source
from fabricdesign.intent.schema.prices import PriceKeys
from fabricdesign.prices.prices import Prices

_DEFAULT_CURRENCY = "USD"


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
    from fabricdesign.intent.listed_prices import listed_prices  # The readers of tables are slow to load.

    price_list = listed_prices(keys, source, catalog)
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
