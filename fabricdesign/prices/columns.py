"""Which columns of a price list hold the part, its length and its price."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from functools import lru_cache, partial

from fabricdesign.errors import Problem
from fabricdesign.files.amounts import split_currency
from fabricdesign.files.tables import Table, TableLayout, under, words

_PRICE = r"(?:list|net|our|your|quoted|sales?|purchase|netto|listen)?(?:price|cost|preis|prix|precio|prezzo|prijs)"
_EACH = r"(?:per)?(?:unit|each|ea|piece|pc|item|unitaire|unitario)"
_ASIDE = r"(?:net|netto|list|in|ht|(?:ex|excl|excluding)(?:vat|tax))*"
# Matched against a heading's words run together, without its currency.
_ROLES = {
    "part": r"(?:catalog|manufacturers?|mfr|mfg|vendor|supplier|hersteller)?"
    r"(?:(?:part|item|product|model|article|artikel|teile)(?:id|number|no|nr|num|nummer|code|#)?|sku|pn|mpn|opn|id)"
    r"|reference",
    "length": r"(?:cable|kabel)?(?:length|len|lange|laenge|longueur)(?:in)?(?:m|meters?|metres?|cm|mm|ft|feet)?",
    "unit price": rf"(?:(?:net|list)?(?:{_EACH}|einzel|stuck|stueck){_PRICE}|{_PRICE}(?:in)?{_EACH}|each|msrp){_ASIDE}",
    "price": _PRICE + _ASIDE,
    "total": rf"(?:(?:line|sub)?total|ext|extended|gesamt)(?:{_PRICE}|amount)?{_ASIDE}|{_PRICE}total|amount|summe",
    "quantity": r"quantity|qty|count|units|pcs|menge|anzahl|quantite",
    "currency": r"currency(?:code)?|curr|ccy|wahrung|waehrung|devise",
    "discount": r"discount(?:pct|percent)?|disc|rabatt|remise",
    "basis": r"pricebasis",
}


@dataclass(frozen=True)
class ListOptions:
    """What settles a list that can be read in two ways. The names are the intent's keys."""

    sheet: str | None = None
    part_column: str | None = None
    length_column: str | None = None
    price_column: str | None = None
    decimal: str | None = None
    currency: str | None = None
    per_usd: float | None = None
    unknown_parts: str | None = None

    @property
    def named_columns(self) -> dict[str, str]:
        named = {"part": self.part_column, "length": self.length_column, "unit price": self.price_column}
        return {role: name for role, name in named.items() if name}


@lru_cache(maxsize=1024)
def _usual_role(heading: str, currency: str | None) -> str | None:
    run_together = words(split_currency(heading, currency)[0]).replace(" ", "")
    return next((role for role, pattern in _ROLES.items() if re.fullmatch(pattern, run_together)), None)


def _same_heading(name: str, heading: str) -> bool:
    """The name may leave out the heading's currency."""
    (own, own_signs), (other, signs) = split_currency(name), split_currency(heading)
    return words(own) == words(other) and own_signs in (signs, []) and bool(words(own) or own_signs)


def _role(options: ListOptions, heading: str) -> str | None:
    named = options.named_columns
    if role := next((role for role, name in named.items() if _same_heading(name, heading)), None):
        return role
    role = _usual_role(heading, options.currency)
    return None if role in named or (role in ("price", "total") and options.price_column) else role


def layout(options: ListOptions) -> TableLayout:
    def is_header(roles: Collection[str]) -> bool:
        return {"part", *options.named_columns} <= {*roles} and not {"unit price", "price", "total"}.isdisjoint(roles)

    named = "".join(f", '{name}'" for name in options.named_columns.values())
    fix = "head the columns `part` and `unit price`, or name yours in prices.part_column and prices.price_column"
    return TableLayout(partial(_role, options), is_header, f"a part and a price{named}", fix, "prices.sheet")


def column_problems(table: Table, options: ListOptions) -> Iterator[Problem]:
    headings = table.headings
    prices = [*headings.get("unit price", ()), *headings.get("price", ())]
    if not prices or re.search(r"total|extended|gesamt", words(prices[0].text)):
        total = (prices or headings["total"])[0]
        fix = "add a column `unit price`, or name the one that has the price of one in prices.price_column"
        yield total.problem(f"'{total.text}' reads as a line's total, not the price of one", fix)
    elif "unit price" not in headings and "total" not in headings and len(prices) == 1:
        counts = [under(heading, row).text for heading in headings.get("quantity", ()) for row in table.rows]
        if any(count not in ("", "1") for count in counts):
            message = f"beside quantities, '{prices[0].text}' could be the price of one or of the whole line"
            yield prices[0].problem(message, f"if it is of one, set prices.price_column to '{prices[0].text}'")
    for role, cells in (("price", prices), ("length", headings.get("length", []))):
        if len(cells) > 1:
            message = f"{' and '.join(repr(cell.text) for cell in cells)} could each be the {role}"
            yield cells[1].problem(message, f"name one in prices.{role}_column, or remove the others")
