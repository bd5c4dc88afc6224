"""Parses the counts, speeds, ratios and sizes that people type in intents and options.

Parsers take the text as typed, so `1.024` and `65000.10` are never floats first. A spelling with two readings is
refused with both.
"""

from __future__ import annotations

import re
from decimal import Decimal
from fractions import Fraction
from itertools import pairwise
from unicodedata import normalize

from fabricdesign.errors import BadValueError, Correction
from fabricdesign.units.numbers import POINT, plain_punctuation, unsigned_readings

MAX_DECIMALS = 18
SCALE_LETTERS = {"T": 10**12, "B": 10**9, "M": 10**6, "K": 10**3}

_SCALE_WORDS = {"trillion": 10**12, "billion": 10**9, "bn": 10**9, "million": 10**6, "thousand": 10**3}
_BYTE_UNITS = {
    "": 1,
    "b": 1,
    "bytes": 1,
    "kb": 10**3,
    "mb": 10**6,
    "gb": 10**9,
    "kib": 2**10,
    "mib": 2**20,
    "gib": 2**30,
}
_NANOSECONDS_BY_UNIT = {
    **dict.fromkeys(("ns", "nsec", "nanosecond", "nanoseconds"), 1),
    **dict.fromkeys(("us", "usec", "\N{GREEK SMALL LETTER MU}s", "microsecond", "microseconds"), 10**3),
    **dict.fromkeys(("ms", "msec", "millisecond", "milliseconds"), 10**6),
    **dict.fromkeys(("s", "sec", "second", "seconds"), 10**9),
}
_BIT_UNITS = ("Kb", "Mb", "Gb")
_FEWEST_BARE_BYTES = 10_000
"""Vendors' guides give thresholds in bytes or kilobytes, and fewer bytes than this are hardly one jumbo frame."""
_BYTES_PER_SECOND = re.compile(r"[GgTt](B(?i:/s|/sec|ps)?|(?i:bytes?(/s|/sec)?))")
_BITS_PER_SECOND = re.compile(r"([gt](b|be|e|bps|b/s(ec)?|bits?(/s(ec)?)?|ig|ige)?)?")
# A number ends at the first letter, unless that is the e of an exponent, as JSON writers may spell a number.
_BEFORE_UNIT = re.compile(r"\d{1,18}(?:\.\d{1,18})?[eE][+-]?[01]?\d(?!\d)|[^A-Za-z%\N{GREEK SMALL LETTER MU}]*")
_TOO_MANY_FIGURES = re.compile(rf"\.\d{{{MAX_DECIMALS + 1}}}|[eE][+-]?[2-9]\d")
_YAML_1_1_BASE = 60
_ASN_HALF = 2**16
_RANGE = re.compile(r"\s*(\d{1,9})(?:\s*(?:-|\.\.|to)\s*(\d{1,9}))?\s*", re.ASCII)
_RANGES_EXAMPLE = "1-64 or '1-32, 65-96'"


def typed_text(value: object, example: str) -> str:
    """Return a single value as plain text, without the quotes and dashes that word processors put in."""
    if isinstance(value, bool) or not isinstance(value, str | int | float | Fraction | Decimal):
        raise BadValueError(f"expected one value, not {_kind_of_value(value)}", f"write it like {example}")
    text = "".join(map(_plain_character, str(value)))
    return plain_punctuation(text).strip().strip("\"'").strip()


def _kind_of_value(value: object) -> str:
    if isinstance(value, dict):
        return "a group of keys"
    if isinstance(value, list):
        return "a list"
    return str(value)


def _plain_character(character: str) -> str:
    """Fold a full-width form to ASCII, but not a superscript, which would turn 2^10 into 210."""
    is_superscript = character.isdigit() and not character.isdecimal()
    return character if is_superscript else normalize("NFKC", character)


def _number(digits: str, typed: str, example: str) -> Fraction:
    """Read the number in a typed value. Its decimal mark is the point, as in YAML and JSON."""
    # With the mark known, any mix of separators can only part thousands, and a last point has no decimals.
    plain = re.sub(r"[ '_](?=\d{3})", ",", digits)
    plain = re.sub(r"^(\d+)\.$", r"\1", plain)
    readings = unsigned_readings(plain)
    if POINT in readings and not _TOO_MANY_FIGURES.search(digits):
        return Fraction(readings[POINT])
    if re.fullmatch(r"\d+,\d+", digits):
        with_point = typed.replace(",", ".")
        raise BadValueError(
            f"'{typed}' has a decimal comma", f"write {with_point}", correction=Correction.of(typed, with_point)
        )
    raise BadValueError(f"'{typed}' is not understood", f"write it like {example}")


def _refuse_dotted_thousands(digits: str, typed: str) -> None:
    """Refuse `1.024`, which someone who writes decimal commas types for 1024."""
    if re.fullmatch(r"[1-9]\d{0,2}(\.\d{3})+", digits):
        raise BadValueError(
            f"the dot in '{typed}' could mark decimals or thousands",
            f"for thousands write {typed.replace('.', '')}; for decimals use fewer or more than three digits",
            correction=Correction.of(typed, typed.replace(".", "")),
        )


def _split_unit(text: str) -> tuple[str, str]:
    """Split `400 Gb/s` into `400` and `Gb/s`."""
    digits = _BEFORE_UNIT.match(text)
    assert digits
    unit = text[digits.end() :].replace(" ", "")
    return digits[0].strip(), unit


def parse_count(value: object) -> int:
    """Parse a whole number, which may have a sign and thousands separators."""
    text = typed_text(value, "1024")
    if shorthand := re.fullmatch(r"(\d{1,6}) ?[kK]", text):
        thousands = int(shorthand[1])
        raise BadValueError(
            f"'{text}' could be {thousands * 1000} or {thousands * 1024}",
            "write the number in full",
            correction=Correction.of(text, thousands * 1000, thousands * 1024),
        )
    digits = re.sub(r"^[+-]", "", text)
    _refuse_dotted_thousands(digits, text)
    number = _number(digits, text, "1024")
    if number.denominator != 1:
        raise BadValueError(
            f"{text} is not a whole number",
            f"write {int(number)} or {int(number) + 1}",
            correction=Correction.of(text, int(number), int(number) + 1),
        )
    return -int(number) if text.startswith("-") else int(number)


def parse_large_count(value: object) -> int:
    """Parse a count such as `405B`. It serves estimates, where `16M` may be 16,000,000 even if 2^24 was meant."""
    example = "16M, 405B, 1.8T or 4.05e11"
    text = typed_text(value, "405B")
    digits, unit = _split_unit(text)
    if not unit:
        return parse_count(text)
    scale = SCALE_LETTERS.get(unit.upper()) or _SCALE_WORDS.get(unit.lower())
    if not scale:
        raise BadValueError(f"'{text}' is not a count", f"write it like {example}")
    if re.fullmatch(r"[1-9]\d{0,2}[.,]\d{3}", digits):
        as_decimals = digits.replace(",", ".") + "0"
        as_thousands = re.sub(r"\D", "", digits)
        fix = f"write {as_decimals}{unit} or {as_thousands}{unit}"
        correction = Correction.of(text, f"{as_decimals}{unit}", f"{as_thousands}{unit}")
        raise BadValueError(f"'{text}' could have decimals or thousands", fix, correction=correction)
    return round(_number(digits, text, example) * scale)


def parse_speed_gbps(value: object) -> int:
    """Parse a link speed such as `400G` or `1.6 Tb/s`. A bare number is in Gb/s."""
    example = "400G or 1.6T"
    text = typed_text(value, "400G")
    digits, unit = _split_unit(text)
    if _BYTES_PER_SECOND.fullmatch(unit):
        in_bits = f"{digits}{unit[0].upper()}"
        raise BadValueError(
            f"'{text}' reads as bytes, but links are rated in bits per second",
            f"for bits write {in_bits}",
            correction=Correction.of(text, in_bits),
        )
    if not _BITS_PER_SECOND.fullmatch(unit.lower()):
        raise BadValueError(f"'{text}' is not a speed", f"write it like {example}")
    gbps = _number(digits, text, example)
    if unit.lower().startswith("t"):
        gbps *= 1000
    if gbps.denominator != 1 or gbps == 0:
        raise BadValueError(f"'{text}' is not a link speed", f"write it like {example}")
    return int(gbps)


def parse_ratio(value: object) -> Fraction:
    """Parse an oversubscription ratio, which is downlink capacity over uplink capacity."""
    example = "1:1 or 3:1 (down:up)"
    text = typed_text(value, "3:1")
    if re.sub(r"[\s_-]", "", text.lower()) == "nonblocking":
        return Fraction(1)
    if "," in text:
        with_point = text.replace(",", ".")
        fix = f"write {with_point} if that is what you mean"
        raise BadValueError(f"'{text}' has a comma", fix, correction=Correction.of(text, with_point))
    sides = re.split(r"\s*(?::|\u2236|\bto\b)\s*", text)
    numbers = [_number(side, text, example) for side in sides]
    if len(numbers) > 2 or not all(numbers):
        raise BadValueError(f"'{text}' is not a ratio", f"write it like {example}")
    if len(numbers) == 1:
        _refuse_base_60(text)
        return numbers[0]
    down, up = numbers
    if down < up:
        turned = f"{sides[1]}:{sides[0]}"
        as_written = f"{float(down / up):.3g}"
        raise BadValueError(
            f"'{text}' is ambiguous: we read down:up, but some write it the other way round",
            f"write {turned} for less uplink than downlink capacity, or {as_written} for more",
            correction=Correction.of(text, turned, as_written),
        )
    return down / up


def _refuse_base_60(text: str) -> None:
    """Refuse what may have been a ratio: PyYAML, Ansible and other YAML 1.1 readers turn an unquoted 1:1 into 61."""
    if text.isdecimal() and int(text) > _YAML_1_1_BASE:
        down, up = divmod(int(text), _YAML_1_1_BASE)
        raise BadValueError(
            f"{text} could be {text}:1, or {down}:{up} as a YAML 1.1 reader passes it on",
            f"write '{down}:{up}' or '{text}:1', in quotes",
            correction=Correction.of(text, f"{down}:{up}", f"{text}:1"),
        )


def parse_bytes(value: object) -> int:
    """Parse a size such as `150KB` or `256KiB`."""
    text = typed_text(value, "150KB")
    digits, unit = _split_unit(text)
    if unit in _BIT_UNITS or unit.lower() not in _BYTE_UNITS:
        raise BadValueError(f"'{text}' is not a size in bytes", "write it like 150KB, 1.5MB or 256KiB")
    _refuse_dotted_thousands(digits, text)
    size = _number(digits, text, "150KB")
    if not unit and size < _FEWEST_BARE_BYTES:
        correction = Correction.of(text, f"{text}KB", f"{text}B")
        raise BadValueError(f"{text} could be bytes or kilobytes", f"write {text}KB or {text}B", correction=correction)
    return round(size * _BYTE_UNITS[unit.lower()])


def is_time(value: object) -> bool:
    """Tell whether a value ends in a unit of time."""
    return _split_unit(typed_text(value, "4us"))[1].lower() in _NANOSECONDS_BY_UNIT


def parse_nanoseconds(value: object) -> int:
    """Parse a time such as `4us` or `0.5 ms`."""
    text = typed_text(value, "4us")
    digits, unit = _split_unit(text)
    if unit.lower() not in _NANOSECONDS_BY_UNIT:
        raise BadValueError(f"'{text}' is not a time", "write it like 500ns, 4us or 10ms")
    _refuse_dotted_thousands(digits, text)
    return round(_number(digits, text, "4us") * _NANOSECONDS_BY_UNIT[unit.lower()])


def parse_quantity(value: object, unit: str, large: bool = True) -> float:
    """Parse a number that may be followed by the unit that its key already names.

    Where the quantity can't be `large`, it has no thousands, so that `1.250` has only one reading.
    """
    example = f"45 or 45 {unit}"
    text = typed_text(value, example)
    digits, typed_unit = _split_unit(text)
    if typed_unit.lower() not in ("", unit.lower()):
        raise BadValueError(f"'{text}' is not in {unit}", f"write it like {example}")
    if large:
        _refuse_dotted_thousands(digits, text)
    return float(_number(digits, text, example))


def parse_asn(value: object) -> int:
    """Parse a plain AS number, or the dotted form of RFC 5396."""
    text = re.sub(r"^AS ?", "", typed_text(value, "4200000000"), flags=re.IGNORECASE)
    dotted = re.fullmatch(r"(\d{1,9})\.(\d{1,9})", text, re.ASCII)
    if not dotted:
        return parse_count(text)
    if not isinstance(value, str):
        raise BadValueError(f"the number {text} may have lost a trailing zero", "pass a dotted ASN as a string")
    high = int(dotted[1])
    low = int(dotted[2])
    if max(high, low) >= _ASN_HALF:
        raise BadValueError(f"'{text}' is not a dotted ASN", "keep each half at or below 65535")
    return high * _ASN_HALF + low


def parse_ranges(value: object) -> tuple[tuple[int, int], ...]:
    """Parse inclusive ranges of numbers from 1, written like `1-64, 97` or as a list of such."""
    items = value if isinstance(value, list | tuple) else [value]
    ranges = []
    for item in items:
        text = typed_text(item, _RANGES_EXAMPLE)
        if any(_could_be_one_number(before, after) for before, after in pairwise(text.split(","))):
            raise BadValueError(
                f"a comma in '{text}' could mark thousands or separate two numbers",
                "write numbers without separators, and put a space after a comma that separates them",
            )
        ranges += [_range(part, text) for part in re.split(r"[,;]", text)]
    if not ranges:
        raise BadValueError("the list is empty", f"write it like {_RANGES_EXAMPLE}")
    return tuple(ranges)


def _could_be_one_number(before: str, after: str) -> bool:
    """Tell whether a comma may mark thousands. In `1-1,024` it may; in `1-100,101-200` a range would have 3 numbers."""
    left = re.search(r"(?P<dash>-?)(?<!\d)\d{1,3}$", before)
    right = re.match(r"\d{3}(?!\d)(?P<dash>-?)", after)
    if not left or not right:
        return False
    return not (left["dash"] and right["dash"])


def _range(part: str, typed: str) -> tuple[int, int]:
    bounds = _RANGE.fullmatch(part)
    if not bounds:
        raise BadValueError(f"'{typed}' is not a range", f"write it like {_RANGES_EXAMPLE}")
    first = int(bounds[1])
    last = int(bounds[2] or first)
    if first > last:
        correction = Correction.of(part.strip(), f"{last}-{first}")
        raise BadValueError(f"the range {part.strip()} runs backwards", f"write {last}-{first}", correction=correction)
    if first == 0:
        raise BadValueError(f"the range {part.strip()} starts at 0", "count from 1")
    return first, last
