"""Writes a file that may replace an earlier one of its kind, and so never an intent or anything else of the user's."""

from __future__ import annotations

from pathlib import Path

from fabricdesign.errors import InputError
from fabricdesign.records import dataclass

_FOLDER_FIX = "name a file in a folder that exists"


@dataclass(frozen=True, kw_only=True)
class FileKind:
    """A kind of file that a command writes."""

    noun: str
    start: bytes
    """Every such file starts with this."""

    def refuse_path(self, path: Path) -> None:
        """Refuse a path that holds something else, or whose folder is missing. A slow command asks before it starts."""
        try:
            path.parent.stat()
            if path.is_file() or path.is_dir():
                with path.open("rb") as file:
                    start = file.read(len(self.start))
                if start not in (b"", self.start):
                    raise InputError.at((), f"is there already, and is no {self.noun}", "name a new file", str(path))
        except OSError as error:
            raise _unwritable(path, error) from None

    def write(self, path: Path, text: str) -> None:
        self.refuse_path(path)
        try:
            path.write_bytes(text.encode(errors="replace"))
        except OSError as error:
            raise _unwritable(path, error) from None


def _unwritable(path: Path, error: OSError) -> InputError:
    return InputError.at((), f"can't be written: {error.strerror}", _FOLDER_FIX, str(path))
