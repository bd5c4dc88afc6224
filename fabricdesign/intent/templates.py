"""Reads the user's own templates."""

from __future__ import annotations

import os
from collections.abc import Iterator, Mapping
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from fabricdesign.errors import IntentError, Key, Position, Problem
from fabricdesign.files import Source
from fabricdesign.files.documents import read_plain_text

_KEY = ("configs", "templates")
_MAX_FILES = 200
_HIDDEN = (".", "#", "__")
_EDITOR_LEFTOVERS = ("~", ".bak", ".orig", ".swp", ".md", "thumbs.db", "desktop.ini")


class UserTemplate(NamedTuple):
    text: str
    file: str
    """Empty where the text stands in the intent, under `key`."""
    key: Key = ()

    def problem(self, line: int | None, message: str, fix: str) -> Problem:
        if self.file:
            return Problem((), message, fix, self.file, Position(line or 1, 1))
        return Problem(self.key, f"line {line}: {message}" if line else message, fix)


def resolve_templates(stated: str | Mapping[str, str] | None, source: Source) -> dict[str, UserTemplate]:
    if not isinstance(stated, str):
        return {name: UserTemplate(text, "", (*_KEY, name)) for name, text in (stated or {}).items()}
    folder = source.beside(stated)
    if not os.path.isdir(folder):  # noqa: PTH112 (Path.is_dir raises on a name that is too long)
        raise IntentError.at(_KEY, f"there is no folder {folder}", "give its path from the intent's folder")
    files = list(islice(_files(folder), _MAX_FILES + 1))
    if not 0 < len(files) <= _MAX_FILES:
        found = f"more than {_MAX_FILES} files" if files else "no templates"
        raise IntentError.at(_KEY, f"{folder} holds {found}", "name a folder with files such as eos/extra.j2")
    return {file.relative_to(folder).as_posix(): UserTemplate(read_plain_text(file), str(file)) for file in files}


def _files(folder: Path, above: tuple[Path, ...] = ()) -> Iterator[Path]:
    """All that lies in its subfolders, so that a misnamed file is reported; beside them, only templates."""
    if folder.resolve() in above:  # A link back to a folder that is being read.
        return
    try:
        entries = sorted(entry for entry in folder.iterdir() if not entry.name.startswith(_HIDDEN))
    except OSError as error:
        raise IntentError.at(_KEY, f"{folder} can't be read: {error.strerror}", "check its permissions") from None
    for entry in entries:
        name = entry.name.lower()
        if entry.is_dir():
            yield from _files(entry, (*above, folder.resolve()))
        elif entry.is_file() and (above or name.endswith(".j2")) and not name.endswith(_EDITOR_LEFTOVERS):
            yield entry
