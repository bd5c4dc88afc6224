"""The one parser of numbers, behind intents, price lists, quotes and traffic matrices.

`1,250` is 1250 where the decimal mark is a point, and 1.25 where it is a comma. So the parser gives a reading for each
mark that the text allows, and what is known about the file chooses between them: an intent's mark is the point, a
column's is the one that its other numbers show, and a count is whole. Where nothing chooses, the number is refused.
"""

from __future__ import annotations

import re
from collections.abc import Iterable
from decimal import Decimal

from fabricdesign.errors import BadValueError

POINT = "."
COMMA = ","
DECIMAL_MARKS = {"point": POINT, "comma": COMMA}

Readings = dict[str, Decimal]
"""A number's value under each decimal mark that its text allows. It is empty where the text is no number."""

_TYPOGRAPHY = str.maketrans("\u2018\u2019\u201c\u201d\u201e\u2010\u2011\u2013\u2014\u2212", '\'\'"""-----')
_NEGATIVE = re.compile(r"- ?(.*)|(.*?) ?-|\( ?(.*?) ?\)")  # -5, and in accounts 5- or (5).
_DASH_FOR_CENTS = re.compile(r"(?<=\d)([.,])-{1,2}$")  # 120,- is 120,00.
_ANY_EXPONENT = re.compile(r"[\d.,]+[eE][+-]?\d+")


def _grammar(mark: str, thousands_mark: str) -> re.Pattern[str]:
    wholes = [r"\d{0,40}", rf"[1-9]\d{{0,2}}(?P<gap>[{thousands_mark} '_])\d{{3}}(?:(?P=gap)\d{{3}}){{0,5}}"]
    if mark == POINT:
        wholes.append(r"[1-9]\d?(?:,\d\d){1,4},\d{3}")  # India's lakhs and crores: 12,34,567.
    positional = rf"(?P<whole>{'|'.join(wholes)})(?:[{mark}](?P<decimals>\d+))?"
    scientific = rf"(?P<scientific>\d{{1,18}}(?:[{mark}]\d+)?[eE][+-]?\d{{1,2}})"
    return re.compile(f"{positional}|{scientific}", re.ASCII)


_GRAMMARS = {POINT: _grammar(POINT, thousands_mark=COMMA), COMMA: _grammar(COMMA, thousands_mark=POINT)}


def plain_punctuation(text: str) -> str:
    """Replace the curly quotes, dashes and minus signs that word processors put in."""
    return text.translate(_TYPOGRAPHY)


def unsigned_readings(text: str) -> Readings:
    """Read digits with their marks and exponent, and nothing around them."""
    if not text:
        return {}
    readings = {}
    for mark, grammar in _GRAMMARS.items():
        number = grammar.fullmatch(text)
        if not number:
            continue
        if number["scientific"]:
            readings[mark] = Decimal(text.replace(COMMA, POINT))
        else:
            whole = re.sub(r"\D", "", number["whole"])
            readings[mark] = Decimal(f"0{whole}.{number['decimals'] or 0}")
    return readings


def cell_readings(text: str) -> Readings:
    """Read a number as spreadsheets and accounts write it, with its sign."""
    text = _DASH_FOR_CENTS.sub(r"\g<1>00", plain_punctuation(text).strip())
    if negative := _NEGATIVE.fullmatch(text):
        digits = "".join(negative.groups(""))
        return {mark: value.copy_negate() for mark, value in unsigned_readings(digits).items()}
    return unsigned_readings(text.removeprefix("+"))


def column_mark(texts: Iterable[str]) -> str | None:
    """Find a column's decimal mark: some of its numbers allow only that one, and none allows only the other."""
    marks: set[str] = set()
    for text in set(texts):
        readings = cell_readings(text)
        # A program writes exponents with a point, whatever mark the numbers typed beside them have.
        if len(readings) == 1 and not _ANY_EXPONENT.search(text):
            marks.update(readings)
    return marks.pop() if len(marks) == 1 else None


def read_number(text: str, mark: str | None, *, mark_option: str = "", allow_exponent: bool = False) -> float:
    """Read a cell under its column's decimal mark, or where that is unknown, only if it has one value.

    `mark_option` is the setting with which the user can state the mark. An exponent is refused unless it is allowed,
    since a spreadsheet shortens a long amount to one.
    """
    readings = cell_readings(text)
    if exponent := _ANY_EXPONENT.search(text):
        if allow_exponent and readings:
            mark = None  # Such a number has no thousands, so its own mark is the decimal one.
        elif exponent[0] == text:
            fix = "format the column as plain numbers, and save it again"
            raise BadValueError(f"'{text:.40}' has an exponent, so a spreadsheet may have cut digits off", fix)
        else:
            readings = {}
    if not readings:
        raise BadValueError(f"'{text:.40}' is not a number", "write one number, like 1200.50")
    if mark in readings:
        return float(readings[mark])
    if mark:
        raise BadValueError(f"'{text}' does not have '{mark}' as its decimal mark", f"correct it, or {mark_option}")
    values = sorted({float(value) for value in readings.values()}, key=abs)
    if len(values) > 1:
        raise BadValueError(f"'{text}' could be {values[0]:g} or {values[1]:g}", f"set {mark_option} to point or comma")
    return values[0]
