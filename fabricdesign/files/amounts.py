"""Finds the currency signs and codes in an amount of money, a heading or a cell's number format."""

from __future__ import annotations

import re
import unicodedata

_CODES = (
    *("USD", "EUR", "GBP", "CHF", "JPY", "CNY", "KRW", "INR", "CAD", "AUD", "NZD", "SGD", "HKD", "TWD", "MXN", "BRL"),
    *("SEK", "NOK", "DKK", "ISK", "PLN", "CZK", "HUF", "RON", "ILS", "AED", "SAR", "QAR", "ZAR", "MYR", "THB", "IDR"),
    "VND",
)
_CODES_OF_SIGN: dict[str, tuple[str, ...]] = {
    **{code.casefold(): (code,) for code in _CODES},
    "$": ("USD", "CAD", "AUD", "NZD", "SGD", "HKD", "TWD", "MXN"),
    "¥": ("JPY", "CNY"),
    "kr": ("SEK", "NOK", "DKK", "ISK"),
    "us$": ("USD",),
    "$us": ("USD",),
    "€": ("EUR",),
    "euro": ("EUR",),
    "euros": ("EUR",),
    "£": ("GBP",),
    "₹": ("INR",),
    "₩": ("KRW",),
    "₪": ("ILS",),
    "rmb": ("CNY",),
    "元": ("CNY",),
    "円": ("JPY",),
    "c$": ("CAD",),
    "ca$": ("CAD",),
    "a$": ("AUD",),
    "au$": ("AUD",),
    "nz$": ("NZD",),
    "s$": ("SGD",),
    "hk$": ("HKD",),
    "nt$": ("TWD",),
    "r$": ("BRL",),
    "zł": ("PLN",),
    "kč": ("CZK",),
}
_LETTER = r"[^\W\d_]"
_LONGEST_SIGN_FIRST = "|".join(map(re.escape, sorted(_CODES_OF_SIGN, key=len, reverse=True)))
_SIGN = re.compile(rf"(?<!{_LETTER})({_LONGEST_SIGN_FIRST})(?!{_LETTER})", re.IGNORECASE)


def currencies(sign: str) -> tuple[str, ...]:
    """List the ISO codes that a sign or code may stand for. Any three letters pass for a code."""
    if codes := _CODES_OF_SIGN.get(sign.casefold()):
        return codes
    if re.fullmatch("[A-Za-z]{3}", sign):
        return (sign.upper(),)
    return ()


def split_currency(text: str, stated_code: str | None = None) -> tuple[str, list[str]]:
    """Return the text without its currency signs and codes, and those. The user's stated code may be new to us."""
    text = unicodedata.normalize("NFKC", text)
    signs = _SIGN.findall(text)
    if stated_code and stated_code not in signs and re.search(rf"(?<![A-Za-z]){stated_code}(?![A-Za-z])", text):
        signs.append(stated_code)
        text = text.replace(stated_code, " ")
    return _SIGN.sub(" ", text).strip(), signs


def number_format_signs(number_format: str) -> list[str]:
    """List the currency signs in a workbook's number format, where `[$€-407]` is € and `[$-409]` only a language."""
    for_positive_numbers = number_format.split(";", maxsplit=1)[0]
    without_languages = re.sub(r"\[\$([^\]-]*)[^\]]*\]", r" \1 ", for_positive_numbers)
    without_padding_and_quotes = re.sub(r'_.|[\\"]', "", without_languages)
    return split_currency(without_padding_and_quotes)[1]
