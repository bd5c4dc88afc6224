"""The intent on disk, which an editor or git may change at any moment, and the other files that it names."""

from __future__ import annotations

import hashlib
import os
import shutil
import tempfile
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

from fabricdesign.compiler.fixes.edits import typed_value
from fabricdesign.errors import InputError
from fabricdesign.files import Document
from fabricdesign.files.document_limits import MAX_FILE_BYTES
from fabricdesign.files.documents import document_text
from fabricdesign.files.text import read_bytes, with_unix_line_ends
from fabricdesign.records import dataclass

_KEYS_THAT_NAME_FILES = (
    ("baseline",),
    ("catalog",),
    ("configs", "templates"),
    ("management", "inventory"),
    ("prices",),
    ("prices", "file"),
)
_MOST_WATCHED_IN_A_FOLDER = 300
_DOWNLOAD_INSTEAD = "download your text, or make the file and its folder writable"


class ChangedOnDiskError(Exception):
    """The file is no longer the one that was being edited."""


@dataclass(frozen=True, kw_only=True)
class SavedIntent:
    """What the file holds."""

    text: str
    version: str
    """A hash of its bytes, or empty where there is no file."""
    has_windows_line_ends: bool = False


def read_saved(path: Path) -> SavedIntent:
    if not os.path.lexists(path):
        return SavedIntent(text="", version="")
    raw = read_bytes(path, MAX_FILE_BYTES, "a YAML or JSON file")
    text = document_text(raw, path)
    return SavedIntent(text=with_unix_line_ends(text), version=_version(raw), has_windows_line_ends="\r\n" in text)


def save(path: Path, text: str, edited_version: str) -> SavedIntent:
    """Replace the file, whole or not at all, unless it has changed since the version that was edited."""
    saved = read_saved(path)
    line_end = "\r\n" if saved.has_windows_line_ends else "\n"
    raw = text.replace("\n", line_end).encode()
    if len(raw) > MAX_FILE_BYTES:
        raise InputError.at((), f"would be larger than {MAX_FILE_BYTES:,} bytes", "shorten it", str(path))
    target = path.resolve()  # A symbolic link stays one.
    if saved.version and not os.access(target, os.W_OK):
        raise InputError.at((), "is read-only", _DOWNLOAD_INSTEAD, str(path))
    try:
        with tempfile.TemporaryDirectory(prefix=".fabricdesign-", dir=target.parent) as folder:
            draft = Path(folder, target.name)
            draft.write_bytes(raw)
            # This comes last, so that another program has the least time in which to write unseen.
            if read_saved(path).version != edited_version:
                raise ChangedOnDiskError
            if edited_version:
                shutil.copymode(target, draft)
            draft.replace(target)
    except OSError as error:
        raise InputError.at((), f"can't be written: {error.strerror}", _DOWNLOAD_INSTEAD, str(path)) from None
    return SavedIntent(text=text, version=_version(raw), has_windows_line_ends=saved.has_windows_line_ends)


def named_paths(document: Document) -> list[Path]:
    """List the files and folders that an intent names, whether or not they exist."""
    paths = []
    for key in _KEYS_THAT_NAME_FILES:
        value = typed_value(document.data, key)
        names = value if isinstance(value, list) else [value]
        paths += [document.source.beside(name) for name in names if isinstance(name, str)]
    return paths


def change_stamp(path: Path) -> str:
    """Give a text that changes when a file does, or any file in a folder or in the folders directly inside it."""
    stamps = []
    try:
        for file in islice(_files_at(path), _MOST_WATCHED_IN_A_FOLDER):
            status = file.stat()
            stamps.append((file.name, status.st_mtime_ns, status.st_size))
    except (OSError, ValueError):
        return ""
    return _version(ascii(stamps).encode())


def _files_at(path: Path) -> Iterator[Path]:
    yield path
    if path.is_dir():
        yield from path.glob("*")
        yield from path.glob("*/*")


def _version(raw: bytes) -> str:
    return hashlib.sha256(raw).hexdigest()
