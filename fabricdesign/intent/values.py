"""The kinds of value in an intent: how each is read, written back, and described in the JSON Schema."""

from __future__ import annotations

import os
import re
import unicodedata
from collections.abc import Callable, Mapping, Sequence
from enum import StrEnum
from fractions import Fraction
from typing import Annotated, Any

from netaddr import IPNetwork
from pydantic import GetCoreSchemaHandler, GetJsonSchemaHandler
from pydantic_core import CoreSchema, core_schema

from fabricdesign import units
from fabricdesign.catalog.generic import LINK_SPEEDS_GBPS
from fabricdesign.errors import BadValueError, Correction, suggest
from fabricdesign.files.validation import encodable, value_text
from fabricdesign.records import dataclass

NUMBER_OR_TEXT = {"type": ["number", "string"]}
MAX_HALLS = 64
MAX_NAME_LENGTH = 63
"""A name must fit one label of a DNS name."""
# These are "this network", loopback, link-local, and multicast with all that lies above it.
_UNROUTABLE = tuple(map(IPNetwork, ("0.0.0.0/8", "127.0.0.0/8", "169.254.0.0/16", "224.0.0.0/3")))
_OCTET = r"(?:25[0-5]|2[0-4]\d|1\d\d|[1-9]?\d)"
_IPV4_PREFIX = rf"{_OCTET}(?:\.{_OCTET}){{3}}/(?:3[0-2]|[12]?\d)"
_MAX_ASN = 4_294_967_294
_MAX_ECMP_PATHS = 1024
_PARTITION_NUMBER_MASK = 0x7FFF
_TRUE_WORDS = ("true", "yes", "on")
_FALSE_WORDS = ("false", "no", "off")
NO_WINDOW = "none"


def _unchanged(value: Any) -> Any:
    return value


class ParsedBy:
    """Annotates a field with our parser in place of pydantic's, and with its JSON Schema and how it is written back."""

    def __init__(
        self, parse: Callable[[Any], Any], json_schema: Mapping[str, Any], write: Callable[[Any], Any] = _unchanged
    ) -> None:
        self.parse = parse
        self.json_schema = json_schema
        self.write = write

    def _validate(self, value: Any) -> Any:
        if value is None:
            raise BadValueError("has no value", "give it one, or remove it")
        if isinstance(value, list | tuple) and any(item is None for item in value):
            raise BadValueError("has an item with no value", "give it one, or remove it")
        try:
            return self.parse(value)
        except BadValueError as error:
            raise BadValueError(encodable(error.message), error.fix, error.key, correction=error.correction) from None

    def __get_pydantic_core_schema__(self, source: Any, handler: GetCoreSchemaHandler) -> CoreSchema:
        writer = core_schema.plain_serializer_function_ser_schema(self.write)
        return core_schema.no_info_plain_validator_function(self._validate, serialization=writer)

    def __get_pydantic_json_schema__(self, schema: CoreSchema, handler: GetJsonSchemaHandler) -> dict[str, Any]:
        return dict(self.json_schema)


def as_items(value: Any) -> Sequence[Any]:
    """Take a single value for a list of one, since the brackets around one item may be left out."""
    if isinstance(value, list | tuple):
        return value
    return [value]


def _bounded(parse: Callable[[Any], float], minimum: float, maximum: float, fix: str) -> ParsedBy:
    """Make the parser of a number that must lie between two limits, both included."""

    def parse_within_limits(value: Any) -> float:
        number = parse(value)
        if not minimum <= number <= maximum:
            only_value = Correction.of(value, minimum) if minimum == maximum else None
            raise BadValueError(f"{value} is out of range", fix, correction=only_value)
        return number

    return ParsedBy(parse_within_limits, {**NUMBER_OR_TEXT, "minimum": minimum, "maximum": maximum})


def whole_number(minimum: int, maximum: int, parse: Callable[[Any], int] = units.parse_count) -> ParsedBy:
    """Make the parser of a whole number within limits."""
    if minimum == maximum:
        return _bounded(parse, minimum, maximum, f"use {minimum}")
    return _bounded(parse, minimum, maximum, f"use a whole number from {minimum:,} to {maximum:,}")


def whole_numbers(minimum: int, maximum: int) -> ParsedBy:
    """Make the parser of a whole number within limits, or of a list of them."""
    one = whole_number(minimum, maximum)
    json_schema = {"anyOf": [one.json_schema, {"type": "array", "items": one.json_schema}]}
    return ParsedBy(lambda value: tuple(map(one.parse, as_items(value))), json_schema, list)


def large_count(minimum: int, maximum: int) -> ParsedBy:
    """Make the parser of a count within limits that may be written like `405B`."""
    limits = f"{units.large_count_text(minimum)} to {units.large_count_text(maximum)}"
    return _bounded(units.parse_large_count, minimum, maximum, f"use {limits}; M is a million, and B a billion")


def quantity(unit: str, minimum: float, maximum: float) -> ParsedBy:
    """Make the parser of a number within limits that may be followed by its unit."""
    may_have_thousands = maximum >= 1000
    # Three decimals would not read back from a manifest, as they look like thousands.
    decimals = 2 if may_have_thousands else 4

    def parse(value: Any) -> float:
        return round(units.parse_quantity(value, unit, large=may_have_thousands), decimals)

    return _bounded(parse, minimum, maximum, f"use {minimum:g} to {maximum:g} {unit}".strip())


def loose_spelling(text: str) -> str:
    """Reduce a word to the form in which it is compared: lower case, with no spaces, hyphens or underscores."""
    return re.sub(r"[\s_-]", "", text.lower())


def choice(*names: str, also: Mapping[str, str] | None = None) -> ParsedBy:
    """Make the parser of one of these names, in any letter case and hyphenation. `also` maps other words to them."""
    name_by_spelling = {loose_spelling(name): name for name in names}
    json_schema: dict[str, Any] = {"enum": list(names)}
    if also:
        name_by_spelling.update(also)
        json_schema = {"anyOf": [json_schema, {"enum": list(also)}]}

    def parse(value: Any) -> str:
        # A YAML 1.1 reader passes on `off` or `no` as a boolean, which `also` may then give a meaning.
        text = str(value) if isinstance(value, bool) else units.typed_text(value, names[0])
        name = name_by_spelling.get(loose_spelling(text))
        if name is None:
            raise BadValueError(
                f"'{text}' is not supported", suggest(text, names), correction=Correction.among(text, names)
            )
        return name

    return ParsedBy(parse, json_schema)


def enum_choice(*members: StrEnum, also: Mapping[str, StrEnum] | None = None) -> ParsedBy:
    """Make a parser like `choice` that gives one of these members of an enum, and writes it back as plain text."""
    member_by_name = {member.value: member for member in members}
    names = choice(*member_by_name, also=also)
    return ParsedBy(lambda value: member_by_name[names.parse(value)], names.json_schema, str)


def one_line(value: Any, example: str) -> str:
    """Read free text, without what could steer a terminal or start a line in a file."""
    text = units.typed_text(value, example)
    printable = "".join(char if char.isprintable() else " " for char in text)
    return " ".join(printable.split())


def parse_name(value: Any) -> str:
    """Read a name that is safe in file names and configs."""
    text = units.typed_text(value, "hall-a")
    if len(text) <= MAX_NAME_LENGTH and re.fullmatch(r"[A-Za-z0-9][A-Za-z0-9._-]*", text):
        return text
    nearest = _nearest_name(text)
    raise BadValueError(
        f"{text!r:.80} can't be used in file names and configs",
        f"use up to {MAX_NAME_LENGTH} letters, digits, dots, hyphens and underscores, such as {nearest}",
        correction=Correction.of(text, nearest),
    )


def _nearest_name(text: str) -> str:
    """Suggest a valid name for an invalid one, by dropping its accents and replacing its other signs with hyphens."""
    unaccented = "".join(char for char in unicodedata.normalize("NFD", text) if not unicodedata.combining(char))
    hyphenated = re.sub(r"[^A-Za-z0-9]+", "-", unaccented).strip("-")
    return hyphenated[:MAX_NAME_LENGTH] or "hall-a"


def parse_flag(value: Any) -> bool:
    """Read true or false, which may also be written yes or no, or on or off."""
    if isinstance(value, bool):
        return value
    text = units.typed_text(value, "true")
    if text.lower() in _TRUE_WORDS:
        return True
    if text.lower() in _FALSE_WORDS:
        return False
    correction = Correction.of(text, "true", "false")
    raise BadValueError(f"{value_text(text)} is neither true nor false", "write true or false", correction=correction)


def parse_percent(value: Any) -> int:
    """Read a whole percentage, with or without its sign."""
    return units.parse_count(units.typed_text(value, "20%").removesuffix("%").strip())


def parse_pkey(value: Any) -> int:
    """Read an InfiniBand partition key, in hexadecimal or decimal."""
    text = units.typed_text(value, "0x10")
    if re.fullmatch(r"0[xX][0-9a-fA-F]{1,4}", text):
        # The top bit of a key as tools print it means full membership, and is no part of the partition's number.
        return int(text, 16) & _PARTITION_NUMBER_MASK
    return units.parse_count(text)


def _parse_link_speed(value: Any) -> int:
    gbps = units.parse_speed_gbps(value)
    if gbps not in LINK_SPEEDS_GBPS:
        speeds = [units.speed_text(each) for each in LINK_SPEEDS_GBPS]
        fix = f"use one of: {', '.join(speeds)}"
        raise BadValueError(f"{value} is not a supported speed", fix, correction=Correction.of(value, *speeds))
    return gbps


def _parse_ratio(value: Any) -> Fraction:
    ratio = units.parse_ratio(value)
    if not Fraction(1, 16) <= ratio <= 1024:
        raise BadValueError(f"{value} is out of range", "use a ratio from 0.0625 to 1024:1")
    return ratio


@dataclass(frozen=True)
class QueueTime:
    """A queue's depth as the time that a port takes to send it."""

    nanoseconds: int

    def size_bytes(self, gbps: int) -> int:
        """Convert it for a port of this speed."""
        return self.nanoseconds * gbps // 8

    def __str__(self) -> str:
        if self.nanoseconds % 1000:
            return f"{self.nanoseconds}ns"
        return f"{self.nanoseconds // 1000}us"


def ecn_threshold_text(threshold: int | QueueTime) -> str:
    """Write a threshold as an intent would state it."""
    if isinstance(threshold, QueueTime):
        return str(threshold)
    return units.bytes_text(threshold)


def _parse_ecn_threshold(value: Any) -> int | QueueTime:
    if units.is_time(value):
        nanoseconds = units.parse_nanoseconds(value)
        if not 100 <= nanoseconds <= 500_000:
            raise BadValueError(f"{value} is out of range", "use 100ns to 500us")
        return QueueTime(nanoseconds)
    size_bytes = units.parse_bytes(value)
    if not 1_000 <= size_bytes <= 100_000_000:
        raise BadValueError(f"{value} is out of range", "use 1KB to 100MB")
    return size_bytes


def parse_window(value: Any) -> int | str:
    """Parse a limit on the bytes in flight: a size, or `none`."""
    if loose_spelling(str(value)) == NO_WINDOW:
        return NO_WINDOW
    size_bytes = units.parse_bytes(value)
    if not 4096 <= size_bytes <= 2**30:
        raise BadValueError(f"{value} is out of range", "use 4KiB to 1GiB, or none")
    return size_bytes


def _window_text(window: int | str) -> str:
    return window if isinstance(window, str) else units.bytes_text(window)


def _parse_gain(value: Any) -> float:
    """Parse a share between 0 and 1, as a decimal or a fraction."""
    text = units.typed_text(value, "1/256")
    numerator, is_fraction, denominator = text.partition("/")
    fix = "use a number between 0 and 1, such as 1/256 or 0.004"
    try:
        gain = float(numerator) / float(denominator if is_fraction else 1)
    except (ValueError, ZeroDivisionError):
        raise BadValueError(f"'{text}' is not a number", fix) from None
    if not 0 < gain < 1:
        raise BadValueError(f"{text} is out of range", fix)
    return gain


def _parse_prefix(value: Any) -> IPNetwork:
    """Read a routable IPv4 prefix. netaddr alone would also take partial addresses and host bits."""
    text = str(value) if isinstance(value, IPNetwork) else units.typed_text(value, "10.0.0.0/16").replace(" ", "")
    if ":" in text:
        raise BadValueError(f"{text} is IPv6, which is not supported", "give an IPv4 prefix, such as 10.0.0.0/16")
    if not re.fullmatch(_IPV4_PREFIX, text, re.ASCII):
        raise BadValueError(f"'{text}' is not an IPv4 prefix", "write it like 10.0.0.0/16, with no leading zeros")
    prefix = IPNetwork(text)
    if prefix.ip != prefix.network:
        fix = f"write {prefix.cidr}, or a longer prefix"
        raise BadValueError(f"{text} has host bits set", fix, correction=Correction.of(value, prefix.cidr))
    for block in _UNROUTABLE:
        if prefix in block or block in prefix:
            raise BadValueError(f"{text} overlaps {block}, which can't be routed", "use a part of 10.0.0.0/8")
    return prefix


def _parse_max_paths(value: Any) -> int | str:
    if str(value).strip().lower() == "auto":
        return "auto"
    return int(whole_number(1, _MAX_ECMP_PATHS).parse(value))


def _parse_free_units(value: Any) -> tuple[int, int]:
    """Read a rack's free space as its lowest and highest rack unit. A plain count starts at the bottom."""
    text = units.typed_text(value, "30 or 21-42")
    numbers = re.sub(r"(?i)r?u", "", text).strip()
    if re.fullmatch(r"\d{1,9}", numbers, re.ASCII):
        return 1, int(numbers)
    ranges = units.parse_ranges(numbers)
    if len(ranges) > 1:
        raise BadValueError(f"'{value}' is more than one range of rack units", "give the one range to use")
    return ranges[0]


def _free_units_text(free_units: tuple[int, int]) -> str:
    lowest, highest = free_units
    if lowest == 1:
        return str(highest)
    return f"{lowest}-{highest}"


def _parse_part_id(value: Any) -> str:
    return units.typed_text(value, "a catalog id")


def _parse_vendor(value: Any) -> str:
    return units.typed_text(value, "a vendor's name")


def _parse_part_ids(value: Any) -> tuple[str, ...]:
    """Read a list of catalog ids, or one text with commas between them."""
    ids = []
    for item in as_items(value):
        text = units.typed_text(item, "a list of catalog ids")
        ids += [word.strip() for word in text.split(",")]
    return tuple(id_ for id_ in ids if id_)


def parse_file_path(value: Any, example: str) -> str:
    """Read the path of one file."""
    if not isinstance(value, str | os.PathLike):
        raise BadValueError("expected the path of one file", f"write it like {example}")
    return str(value)


def parse_folder(value: Any) -> str:
    """Read the path of a folder."""
    if isinstance(value, os.PathLike):
        return str(value)
    return units.typed_text(value, "../hall-a")


def _parse_catalog_files(value: Any) -> tuple[Any, ...]:
    """Read a list of paths. A file's contents may stand in place of its path, as they do in a manifest."""
    files: list[Any] = []
    for item in as_items(value):
        if isinstance(item, list | tuple):
            raise BadValueError("expected a file's path, not a list", "write it like [parts.yaml, more-parts.yaml]")
        files.append(item if isinstance(item, Mapping) else str(item))
    return tuple(files)


Speed = Annotated[int, ParsedBy(_parse_link_speed, {**NUMBER_OR_TEXT, "examples": ["400G", "1.6T"]}, units.speed_text)]
Ratio = Annotated[Fraction, ParsedBy(_parse_ratio, {**NUMBER_OR_TEXT, "examples": ["1:1", "3:1"]}, units.ratio_text)]
Name = Annotated[str, ParsedBy(parse_name, NUMBER_OR_TEXT)]
PartId = Annotated[str, ParsedBy(_parse_part_id, {"type": "string"})]
PartIds = Annotated[tuple[str, ...], ParsedBy(_parse_part_ids, {"type": ["string", "array"]}, list)]
Prefix = Annotated[IPNetwork, ParsedBy(_parse_prefix, {"type": "string", "examples": ["10.0.0.0/16"]}, str)]
EcnThreshold = Annotated[
    int | QueueTime,
    ParsedBy(_parse_ecn_threshold, {**NUMBER_OR_TEXT, "examples": ["150KB", "4us"]}, ecn_threshold_text),
]
Window = Annotated[int | str, ParsedBy(parse_window, {**NUMBER_OR_TEXT, "examples": ["512KiB", "none"]}, _window_text)]
Gain = Annotated[float, ParsedBy(_parse_gain, {**NUMBER_OR_TEXT, "examples": ["1/256"]})]
Asn = Annotated[int, whole_number(1, _MAX_ASN, units.parse_asn)]
Vendor = Annotated[str, ParsedBy(_parse_vendor, {"type": "string", "examples": ["arista"]})]
Vni = Annotated[int, whole_number(1, 16_777_214)]
Hall = Annotated[int, whole_number(1, MAX_HALLS)]
HallList = Annotated[tuple[int, ...], whole_numbers(1, MAX_HALLS)]
MaxPaths = Annotated[int | str, ParsedBy(_parse_max_paths, NUMBER_OR_TEXT)]
Ranges = Annotated[
    tuple[tuple[int, int], ...],
    ParsedBy(units.parse_ranges, {"type": ["integer", "string", "array"]}, units.ranges_text),
]
Folder = Annotated[str, ParsedBy(parse_folder, {"type": "string"})]
Flag = Annotated[bool, ParsedBy(parse_flag, {"type": ["boolean", "string"]})]
FreeUnits = Annotated[tuple[int, int], ParsedBy(_parse_free_units, {"type": ["integer", "string"]}, _free_units_text)]
CatalogFiles = Annotated[tuple[Any, ...], ParsedBy(_parse_catalog_files, {"type": ["string", "array", "object"]}, list)]
