"""The keys of the user's own prices."""

import re
from collections.abc import Mapping
from typing import Annotated, Any

from pydantic import BeforeValidator

from fabricdesign.errors import BadValueError
from fabricdesign.files import Section
from fabricdesign.files.amounts import currencies
from fabricdesign.intent.schema.hardware import Keys
from fabricdesign.intent.values import ParsedBy, PartId, choice, one_line, parse_file_path, quantity
from fabricdesign.prices.prices import MAX_PRICE
from fabricdesign.units import typed_text


def _parse_currency(value: Any) -> str:
    """Read a currency's code or sign, and give its three-letter code."""
    text = typed_text(value, "EUR")
    codes = currencies(text)
    if len(codes) != 1:
        raise BadValueError(f"'{text}' does not name one currency", "write its three-letter code, such as USD or EUR")
    return codes[0]


def _parse_exchange_rate(value: Any) -> float:
    """Read an exchange rate. Unlike a `quantity`, a rate such as 1.085 is no thousand, and keeps all its decimals."""
    text = typed_text(value, "0.92")
    if not re.fullmatch(r"\d{0,9}\.?\d{1,18}", text, re.ASCII) or not 0.01 <= float(text) <= 100_000:
        raise BadValueError(f"'{text}' is not a rate", "use 0.01 to 100000, with a decimal point and no other marks")
    return float(text)


def _parse_path(value: Any) -> str:
    return parse_file_path(value, "prices.csv")


_Text = Annotated[str, ParsedBy(lambda value: one_line(value, "Net price"), {"type": ["string", "number"]})]


class ListedPrice(Keys):
    part: PartId
    """A catalog id."""
    length_m: Annotated[float, quantity("m", 0.01, 100_000)] | None = None
    """For a cable."""
    price: Annotated[float, quantity("", 0, MAX_PRICE)]
    """Of one."""


class PriceKeys(Keys):
    file: Annotated[str, ParsedBy(_parse_path, {"type": "string"})] | None = None
    """A CSV or xlsx price list, relative to the intent."""
    currency: Annotated[str, ParsedBy(_parse_currency, {"type": "string", "examples": ["EUR"]})] | None = None
    """A three-letter code. Default: what the list says, or else USD."""
    per_usd: Annotated[float, ParsedBy(_parse_exchange_rate, {"type": ["number", "string"]})] | None = None
    """How much of that currency one US dollar buys; it converts our estimates. Default: they count at par."""
    decimal: Annotated[str, choice("point", "comma", also={".": "point", "dot": "point", ",": "comma"})] | None = None
    """The list's decimal mark: `point` or `comma`. Default: what the column's numbers show."""
    sheet: _Text | None = None
    """Default: the one sheet that has parts and prices."""
    part_column: _Text | None = None
    """The heading over catalog ids or part numbers. Default: any usual one."""
    length_column: _Text | None = None
    """The heading over cables' lengths. Default: any usual one."""
    price_column: _Text | None = None
    """The heading over the price of one. Default: any usual one."""
    unknown_parts: Annotated[str, choice("error", "skip", also={"ignore": "skip"})] | None = None
    """`skip` ignores rows that the catalog lacks, and the review notes them. Default: `error`."""
    listed: tuple[ListedPrice, ...] = ()
    """The prices themselves in place of a file, as a manifest has them."""
    notes: tuple[_Text, ...] = ()
    """Repeated in the review. A manifest keeps here what was skipped in the file."""


def _section_or_path(value: Any) -> Any:
    """Read `prices: ours.csv` as short for `prices: {file: ours.csv}`."""
    if isinstance(value, Mapping | Section):
        return value
    return {"file": _parse_path(value)}


OptionalPrices = Annotated[PriceKeys | None, BeforeValidator(_section_or_path, json_schema_input_type=PriceKeys | str)]
