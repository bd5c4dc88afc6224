"""Reads the user's switch templates, from a folder or from the intent itself."""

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
_HIDDEN_PREFIXES = (".", "#", "__")
_IGNORED_SUFFIXES = ("~", ".bak", ".orig", ".swp", ".md", "thumbs.db", "desktop.ini")


class UserTemplate(NamedTuple):
    """One of the user's templates, with where it came from."""

    text: str
    file: str
    """This is empty where the text stands in the intent, under `key`."""
    key: Key = ()

    def problem(self, line: int | None, message: str, fix: str) -> Problem:
        """Place a problem at a line of this template: in its file, or else under its key in the intent."""
        if self.file:
            return Problem((), message, fix, file=self.file, position=Position(line or 1, 1))
        if line:
            message = f"line {line}: {message}"
        return Problem(self.key, message, fix)


def resolve_templates(stated: str | Mapping[str, str] | None, source: Source) -> dict[str, UserTemplate]:
    """Read the templates that `configs.templates` holds or points to, by names such as `eos/extra.j2`."""
    if stated is None:
        return {}
    if isinstance(stated, str):
        return _read_folder(source.beside(stated))
    return {name: UserTemplate(text, file="", key=(*_KEY, name)) for name, text in stated.items()}


def _read_folder(folder: Path) -> dict[str, UserTemplate]:
    if not os.path.isdir(folder):  # noqa: PTH112 (Path.is_dir raises on a name that is too long)
        raise IntentError.at(_KEY, f"there is no folder {folder}", "give its path from the intent's folder")
    files = list(islice(_template_files(folder), _MAX_FILES + 1))
    fix = "name a folder with files such as eos/extra.j2"
    if not files:
        raise IntentError.at(_KEY, f"{folder} holds no templates", fix)
    if len(files) > _MAX_FILES:
        raise IntentError.at(_KEY, f"{folder} holds more than {_MAX_FILES} files", fix)
    return {file.relative_to(folder).as_posix(): UserTemplate(read_plain_text(file), str(file)) for file in files}


def _template_files(folder: Path, parents: tuple[Path, ...] = ()) -> Iterator[Path]:
    """Yield a folder's `.j2` files, and every file in its subfolders, so that a misnamed one is reported.

    `parents` are the folders that the walk is already inside.
    """
    if folder.resolve() in parents:  # A symbolic link leads back to a folder that is being read.
        return
    try:
        entries = sorted(entry for entry in folder.iterdir() if not entry.name.startswith(_HIDDEN_PREFIXES))
    except OSError as error:
        raise IntentError.at(_KEY, f"{folder} can't be read: {error.strerror}", "check its permissions") from None
    is_subfolder = bool(parents)
    for entry in entries:
        name = entry.name.lower()
        if entry.is_dir():
            yield from _template_files(entry, (*parents, folder.resolve()))
        elif entry.is_file() and (is_subfolder or name.endswith(".j2")) and not name.endswith(_IGNORED_SUFFIXES):
            yield entry
