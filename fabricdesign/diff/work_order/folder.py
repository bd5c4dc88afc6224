"""Writes a work order's folder. It replaces only an earlier work order that nobody has edited or added to."""

from __future__ import annotations

import hashlib
import json
import os
import shutil
import tempfile
from pathlib import Path

from fabricdesign.bundle.file_writer import Files, write_files
from fabricdesign.errors import InputError
from fabricdesign.units import some

_FILE_LIST = "work-order-files.json"
_NAMES_SHOWN = 3
_FIX = "name a new or empty folder"


def check_replaceable(folder: Path) -> None:
    """Refuse a folder that holds anything that an earlier work order did not write."""
    try:
        if not os.path.lexists(folder):
            return
        if not folder.is_dir():
            raise InputError.at((), "is not a folder", _FIX, str(folder))
        if Path.cwd().is_relative_to(folder.resolve()):
            raise InputError.at((), "is or holds the current folder", _FIX, str(folder))
        if foreign := _foreign_files(folder):
            message = f"holds {some(foreign, _NAMES_SHOWN)}, which no work order wrote, or which was edited since"
            raise InputError.at((), message, _FIX, str(folder))
    except OSError as error:
        raise InputError.at((), f"can't be read: {error.strerror}", _FIX, str(folder)) from None


def write_folder(folder: Path, files: Files) -> None:
    """Write the files beside the folder, and put them in its place once all are there."""
    destination = Path(os.path.realpath(folder))
    try:
        destination.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(prefix=".work-order-", dir=destination.parent) as staging:
            written = Path(staging, "new")
            hashes = write_files(written, files)
            (written / _FILE_LIST).write_bytes(json.dumps(hashes, indent=2, sort_keys=True).encode())
            check_replaceable(folder)
            if destination.exists():
                shutil.rmtree(destination)
            written.rename(destination)
    except OSError as error:
        fix = "name a folder whose parent you can write to"
        raise InputError.at((), f"can't be written: {error.strerror}", fix, str(folder)) from None


def _foreign_files(folder: Path) -> list[str]:
    """List the files and links in the folder that are not as its list of files has them."""
    hashes = _listed_hashes(folder)
    foreign = []
    for path in sorted(folder.rglob("*")):
        name = path.relative_to(folder).as_posix()
        if path.is_symlink():
            foreign.append(name)
        elif path.is_dir() or (name == _FILE_LIST and hashes):
            continue
        elif name not in hashes or hashlib.sha256(path.read_bytes()).hexdigest() != hashes[name]:
            foreign.append(name)
    return foreign


def _listed_hashes(folder: Path) -> dict[str, str]:
    try:
        return dict(json.loads((folder / _FILE_LIST).read_bytes()))
    except (FileNotFoundError, ValueError, TypeError, RecursionError):
        return {}
