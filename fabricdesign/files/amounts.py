"""Numbers and currencies in cells, as any country writes them. A number with two readings is refused with both."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterable

from fabricdesign.errors import BadValueError
from fabricdesign.files.sheets import Cell

DECIMAL_MARKS = {"point": ".", "comma": ","}
_CODES = re.findall(
    r"\w+",
    "USD EUR GBP CHF JPY CNY KRW INR CAD AUD NZD SGD HKD TWD MXN BRL SEK NOK DKK ISK PLN CZK HUF RON ILS AED SAR QAR "
    "ZAR MYR THB IDR VND",
)
# What each sign may stand for.
_SIGNS = {code.casefold(): (code,) for code in _CODES} | {
    "$": ("USD", "CAD", "AUD", "NZD", "SGD", "HKD", "TWD", "MXN"),
    "¥": ("JPY", "CNY"),
    "kr": ("SEK", "NOK", "DKK", "ISK"),
    **{
        sign: (code,)
        for code, signs in {
            "USD": "us$ $us",
            "EUR": "€ euro euros",
            "GBP": "£",
            "INR": "₹",
            "KRW": "₩",
            "ILS": "₪",
            "CNY": "rmb 元",
            "JPY": "円",
            "CAD": "c$ ca$",
            "AUD": "a$ au$",
            "NZD": "nz$",
            "SGD": "s$",
            "HKD": "hk$",
            "TWD": "nt$",
            "BRL": "r$",
            "PLN": "zł",
            "CZK": "kč",
        }.items()
        for sign in signs.split()
    },
}
_SIGN = re.compile(
    rf"(?<![^\W\d_])({'|'.join(map(re.escape, sorted(_SIGNS, key=len, reverse=True)))}|(?<=[a-z])[$€£])(?![^\W\d_])",
    re.IGNORECASE,
)
_TYPOGRAPHY = str.maketrans("\u2018\u2019\u2010\u2011\u2013\u2014\u2212", "''-----")


def currencies(sign: str) -> tuple[str, ...]:
    """The codes that a sign or code may stand for."""
    return _SIGNS.get(sign.casefold(), (sign.upper(),) if re.fullmatch("[A-Za-z]{3}", sign) else ())


def split_currency(text: str, also: str | None = None) -> tuple[str, list[str]]:
    """The text without its currency signs and codes, and those. `also` is a code that we may not know."""
    text = unicodedata.normalize("NFKC", text)
    signs = _SIGN.findall(text)
    if also and (own := re.search(rf"(?<![A-Za-z]){also}(?![A-Za-z])", text)) and also not in signs:
        signs, text = [*signs, also], text.replace(own[0], " ")
    return _SIGN.sub(" ", text).strip(), signs


def format_currency(cell: Cell) -> list[str]:
    """The signs in a workbook's number format: `[$€-407]` is €, and `[$-409]` only a language."""
    shown = re.sub(r"\[\$([^\]-]*)[^\]]*\]", r" \1 ", cell.shown_as.split(";")[0])
    return split_currency(re.sub(r'_.|[\\"]', "", shown))[1]


def _readings(text: str) -> dict[str, float]:
    """The value under each decimal mark that the text allows."""
    text = re.sub(r"(?<=\d)([.,])-{1,2}$", r"\g<1>00", text.translate(_TYPOGRAPHY).strip())
    signed = re.fullmatch(r"- ?(.*)|(.*?) ?-|\( ?(.*?) ?\)", text)
    digits = "".join(signed.groups("")) if signed else text.removeprefix("+")
    readings = {}
    for mark, other in (".,", ",."):
        groups = rf"[1-9]\d{{0,2}}(?P<by>[{other} '])\d{{3}}(?:(?P=by)\d{{3}}){{0,4}}"
        lakhs = r"|[1-9]\d?(?:,\d\d){1,4},\d{3}" if mark == "." else ""
        number = re.fullmatch(rf"(?P<whole>\d{{0,18}}|{groups}{lakhs})(?:[{mark}](?P<part>\d+))?", digits, re.ASCII)
        if number and digits:
            value = float(f"0{re.sub('[^0-9]', '', number['whole'])}.{number['part'] or 0}")
            readings[mark] = -value if signed else value
    return readings


def column_mark(texts: Iterable[str]) -> str | None:
    """The decimal mark, where some numbers of a column allow only one and none allows only the other."""
    marks = {mark for text in texts if len(readings := _readings(text)) == 1 for mark in readings}
    return marks.pop() if len(marks) == 1 else None


def read_number(text: str, mark: str | None, option: str) -> float:
    """`option` is the setting that states the decimal mark."""
    readings = _readings(text)
    if re.fullmatch(r"[\d.,]+[eE][+-]?\d+", text):
        fix = "format the column as plain numbers, and save it again"
        raise BadValueError(f"'{text:.40}' has an exponent, so a spreadsheet may have cut digits off", fix)
    if not readings:
        raise BadValueError(f"'{text:.40}' is not a number", "write one number, like 1200.50")
    if mark in readings:
        return readings[mark]
    if mark:
        raise BadValueError(f"'{text}' does not have '{mark}' as its decimal mark", f"correct it, or {option}")
    if len(set(readings.values())) > 1:
        low, high = sorted(readings.values(), key=abs)
        raise BadValueError(f"'{text}' could be {low:g} or {high:g}", f"set {option} to point or comma")
    return next(iter(readings.values()))
