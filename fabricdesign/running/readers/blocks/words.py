"""The numbers, lists and addresses in commands. Each function raises a ValueError for a word that is none."""

from __future__ import annotations

import re
from collections.abc import Sequence
from functools import lru_cache
from ipaddress import ip_address, ip_interface, ip_network

from fabricdesign.running.model.qos import Depth
from fabricdesign.units.parsers import parse_asn

MAX_VLAN = 4094
MAX_VNI = 2**24 - 1
_MAX_ASN = 2**32 - 1
_OCTET = r"(?:25[0-5]|2[0-4][0-9]|1[0-9][0-9]|[1-9]?[0-9])"
_IPV4 = re.compile(rf"{_OCTET}(?:\.{_OCTET}){{3}}")
_IPV4_WITH_LENGTH = re.compile(rf"{_IPV4.pattern}/(?:3[0-2]|[12]?[0-9])")
_MEANT_AS_ADDRESS = re.compile(r"[0-9]{1,4}(\.[0-9]{0,4}){2,5}(/[0-9.]{1,15})?|[0-9a-fA-F:]{2,45}/[0-9]{1,4}")
_DSCP_BY_NAME = {
    "default": 0,
    "ef": 46,
    **{f"cs{selector}": 8 * selector for selector in range(8)},
    **{f"af{group}{drop}": 8 * group + 2 * drop for group in range(1, 5) for drop in range(1, 4)},
}
_DEPTH_BY_UNIT = {
    "bytes": Depth(1, "bytes"),
    # Assumed: we found neither Arista nor Cisco saying whether it is 1,000 bytes or 1,024.
    "kbytes": Depth(1000, "bytes"),
    "mbytes": Depth(1_000_000, "bytes"),
    "segments": Depth(1, "segments"),
    "packets": Depth(1, "packets"),
    "microseconds": Depth(1000, "nanoseconds"),
    "us": Depth(1000, "nanoseconds"),
    "milliseconds": Depth(1_000_000, "nanoseconds"),
    "ms": Depth(1_000_000, "nanoseconds"),
}


class MistypedError(ValueError):
    """A word that no switch would take."""

    def __init__(self, message: str, fix: str) -> None:
        super().__init__(message)
        self.message = message
        self.fix = fix


def number(word: str, most: int = _MAX_ASN) -> int:
    if not (word.isascii() and word.isdigit()) or int(word) > most:
        raise ValueError
    return int(word)


def numbers(words: Sequence[str], most: int) -> list[int]:
    """Write out a list such as `1,3-5 7`."""
    found: list[int] = []
    for part in " ".join(words).replace(",", " ").split():
        first, _, last = part.partition("-")
        span = range(number(first, most), number(last or first, most) + 1)
        found.extend(span)
        if not span or len(found) > 2 * MAX_VLAN:
            raise ValueError
    if not found:
        raise ValueError
    return found


def dscps(words: Sequence[str]) -> list[int]:
    """Write out a list of DSCPs, which may have names such as `af31`."""
    text = re.sub(r"[a-z]+[0-9]*", lambda name: str(_DSCP_BY_NAME.get(name[0], "?")), " ".join(words).lower())
    return numbers([text], 63)


@lru_cache(maxsize=1024)
def asn(word: str) -> int:
    value = parse_asn(word) if "." in word else number(word)
    if not 0 < value <= _MAX_ASN:
        raise ValueError
    return value


def route_target(word: str) -> str:
    administrator, _, assigned = word.partition(":")
    if _IPV4.fullmatch(administrator):
        return f"{administrator}:{number(assigned)}"
    return f"{asn(administrator) if '.' in administrator else number(administrator)}:{number(assigned)}"


def depth(amount: str, unit: str) -> Depth:
    if unit not in _DEPTH_BY_UNIT:
        raise ValueError
    one = _DEPTH_BY_UNIT[unit]
    return Depth(number(amount) * one.amount, one.unit)


def word_after(words: Sequence[str], keyword: str) -> str:
    """Give the word that follows a keyword, or an empty one."""
    if keyword not in words[:-1]:
        return ""
    return words[words.index(keyword) + 1]


@lru_cache(maxsize=1024)
def is_address(word: str) -> bool:
    """Tell whether a word is meant as an address, rather than as a name."""
    return ":" in word or _MEANT_AS_ADDRESS.fullmatch(word) is not None


@lru_cache(maxsize=1024)
def address(word: str) -> str:
    if _IPV4.fullmatch(word):
        return word
    try:
        return str(ip_address(word))
    except ValueError:
        raise _bad_address(word) from None


def port_address(words: Sequence[str]) -> str:
    """Read `10.0.0.1/31`, or an address and its mask, from the first words."""
    if words and _IPV4_WITH_LENGTH.fullmatch(words[0]):
        return words[0]
    text = _with_length(words)
    try:
        return str(ip_interface(text))
    except ValueError:
        raise _bad_address(text) from None


def prefix(words: Sequence[str]) -> str:
    """Read `10.0.0.0/24`, or an address and its mask, from the first words."""
    return str(ip_network(port_address(words), strict=False))


def _with_length(words: Sequence[str]) -> str:
    if words and "/" in words[0]:
        return words[0]
    rest = [word for word in words[1:3] if word != "mask"]
    if not rest:
        raise ValueError
    return f"{words[0]}/{rest[0]}"


def _bad_address(word: str) -> ValueError:
    # Any other word may be a secret, and is not quoted.
    if not _MEANT_AS_ADDRESS.fullmatch(word):
        return ValueError()
    return MistypedError(f"{word} is not an address or a prefix, so the switch rejects this line", "correct it")
