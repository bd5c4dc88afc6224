"""Reads a user's file as bytes, and turns those into text."""

from __future__ import annotations

import codecs
import re
from pathlib import Path

from fabricdesign.errors import InputError

_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)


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
    encoding = next((name for mark, name in _MARKS if raw.startswith(mark)), "utf-8-sig")
    if encoding == "utf-8-sig" and raw[:2].count(0) == 1:
        encoding = "utf-16-be" if raw[0] == 0 else "utf-16-le"
    try:
        return raw.decode(encoding)
    except UnicodeDecodeError:
        return raw.decode("cp1252", errors="replace")


def with_unix_line_ends(text: str) -> str:
    """End every line with LF. CR CR LF is what a second conversion to Windows line ends leaves."""
    return re.sub(r"\r\r\n|\r\n?", "\n", text)
