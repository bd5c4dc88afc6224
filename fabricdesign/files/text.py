"""Reads a user's file as bytes, and turns those into text."""

from __future__ import annotations

import math
import re
from pathlib import Path

from fabricdesign.errors import InputError

_ENCODINGS = ["utf_8", "utf_16", "utf_32", "cp1252"]
_UNMARKED_UTF_16 = {(True, False): ["utf_16_be"], (False, True): ["utf_16_le"]}
"""The byte order of UTF-16 without a mark, by which of its first two bytes is zero. Offered as candidates for every
file, these two would win some Windows-1252 text, and be read as Chinese without a word."""


def read_bytes(path: Path, limit: int, expected: str = "a file that can be read") -> bytes:
    """Read a file of at most `limit` bytes. `expected` says in the fix what the path should have named."""
    file = str(path)
    try:
        with path.open("rb") as stream:
            raw = stream.read(limit + 1)
    except (OSError, ValueError) as error:
        reason = getattr(error, "strerror", None) or error
        raise InputError.at((), f"can't be read: {reason}", f"give the path of {expected}", file) from None
    if len(raw) > limit:
        raise InputError.at((), f"is larger than {limit:,} bytes", "check that it is the right file", file)
    return raw


def decode(raw: bytes) -> str | None:
    """Turn UTF-8, UTF-16 or Windows-1252 into text. Return None for bytes that are none."""
    # Nearly every file is plain ASCII, and the library is slow to load. UTF-16 has zero bytes.
    if raw.isascii() and b"\0" not in raw:
        return raw.decode("ascii")
    from charset_normalizer import from_bytes

    encodings = _UNMARKED_UTF_16.get((raw[:1] == b"\0", raw[1:2] == b"\0"), _ENCODINGS)
    # The library scores samples of a text by how much they look like prose, and tables of symbols and numbers don't:
    # it would refuse some, and take others in UTF-8 for Windows-1252. With one sample of one byte and no threshold,
    # only the byte order mark counts, and which encodings can decode the whole file.
    match = from_bytes(
        raw, cp_isolation=encodings, steps=1, chunk_size=1, threshold=math.inf, preemptive_behaviour=False
    ).best()
    return None if match is None else str(match)


def with_unix_line_ends(text: str) -> str:
    """End every line with LF. CR CR LF is what a second conversion to Windows line ends leaves."""
    if "\r" not in text:
        return text
    return re.sub(r"\r\r\n|\r\n?", "\n", text)
