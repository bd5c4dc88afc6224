"""Finds the files, tells each one's format by its content, and reads them into one survey."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from fabricdesign.errors import InputError, Problem
from fabricdesign.files.sheets import plain_text, read_bytes, workbook_sheets
from fabricdesign.files.table_limits import is_workbook
from fabricdesign.importers.cable_columns import check_fields
from fabricdesign.importers.cable_list import read_delimited, read_workbook
from fabricdesign.importers.captures import read_capture
from fabricdesign.importers.file_links import Reading, UnknownFormatError
from fabricdesign.importers.ibnetdiscover import is_ibnetdiscover, read_ibnetdiscover
from fabricdesign.importers.merge import merge
from fabricdesign.importers.options import ImportOptions
from fabricdesign.importers.ptm import is_dot, read_dot
from fabricdesign.model.discovered import DiscoveredTopology
from fabricdesign.units import some

MAX_FILE_BYTES = 200_000_000
_HEAD_CHARACTERS = 1_000_000
_TERMINAL_MARKS = re.compile(r"\x1b\[[0-9;?]*[A-Za-z]|--More--|---\(more[ \d%]*\)---|[\x08\u200b\ufeff]")
_FORMATS = "give LLDP neighbor tables, ibnetdiscover output, a topology.dot, or a cable list in CSV or xlsx"


def read_discovered_topology(files: Sequence[Path], options: ImportOptions = ImportOptions()) -> DiscoveredTopology:  # noqa: B008 (frozen)
    """Raises `InputError` with the problems of all files."""
    check_fields(options.columns)
    readings: list[Reading] = []
    problems: list[Problem] = []
    skipped: list[Problem] = []
    paths = _paths(files, problems)
    for path, is_named in paths.items():
        try:
            readings += _read(path, options)
        except UnknownFormatError as error:
            if is_named:
                problems += error.problems
            else:
                skipped += [replace(found, message=f"left out: {found.message}") for found in error.problems]
        except InputError as error:
            problems += error.problems
    problems += _unused_devices(options, list(paths), readings)
    if not problems and not readings:
        problems = skipped or [Problem((), "there is no file to read", _FORMATS, ", ".join(map(str, files)))]
    if problems:
        raise InputError(*problems)
    return merge(readings, [*skipped, *_guessed_devices(readings)])


def _paths(files: Sequence[Path], problems: list[Problem]) -> dict[Path, bool]:
    """Each file once, and whether it was asked for by name."""
    found: dict[Path, bool] = {}
    for path in files:
        if os.path.isdir(path):  # noqa: PTH112 (Path.is_dir raises on a name that is too long)
            found |= {inner: found.get(inner, False) for inner in _walk(path, problems)}
        else:
            found[path] = True
    return found


def _walk(folder: Path, problems: list[Problem]) -> Iterator[Path]:
    def refuse(error: OSError) -> None:
        problems.append(Problem((), f"can't be read: {error.strerror}", "check its permissions", error.filename))

    for parent, folders, names in os.walk(folder, onerror=refuse):
        folders[:] = sorted(name for name in folders if not name.startswith((".", "__MACOSX")))
        paths = (Path(parent, name) for name in sorted(names) if not name.startswith((".", "~$")))
        yield from (path for path in paths if not path.is_fifo())


def _read(path: Path, options: ImportOptions) -> list[Reading]:
    file, raw = str(path), read_bytes(path, MAX_FILE_BYTES)
    if is_workbook(raw):
        return read_workbook(workbook_sheets(raw, file), file, options)
    try:
        text = _TERMINAL_MARKS.sub("", plain_text(raw, file)).replace("\u00a0", " ")
    except InputError as error:
        raise UnknownFormatError(*(replace(found, fix=_FORMATS) for found in error.problems)) from None
    if not text.strip():
        reading = Reading(file)
        message = "is empty: its device has no neighbors, or collecting them failed, so it counts as not collected"
        reading.note(1, message, "collect it again; lldpcli -f json0 show neighbors tells the two apart")
        return [reading]
    if is_ibnetdiscover(text[:_HEAD_CHARACTERS]):
        return [read_ibnetdiscover(text, file)]
    if is_dot(text[:_HEAD_CHARACTERS]):
        return [read_dot(text, file)]
    device = next((name for key, name in options.devices.items() if _is_file(key, path)), options.devices.get("", ""))
    return read_capture(text, path, device) or [read_delimited(text, file, options)]


def _is_file(key: str, path: Path) -> bool:
    parts = Path(key).parts
    return bool(parts) and path.absolute().parts[-len(parts) :] == parts


def _unused_devices(options: ImportOptions, paths: list[Path], readings: list[Reading]) -> Iterator[Problem]:
    fix = "write --device FILE=NAME for each file that needs it"
    for key in options.devices:
        if key and not any(_is_file(key, path) for path in paths):
            yield Problem(("--device",), f"{key} is not among the files", fix)
    if name := options.devices.get(""):
        files = sorted({r.file for r in readings if r.protocol == "ethernet" and name in r.roles.keys() | r.collected})
        if len(files) > 1:
            yield Problem(("--device",), f"{name} would be the device of {len(files)} tables: {some(files, 5)}", fix)


def _guessed_devices(readings: list[Reading]) -> Iterator[Problem]:
    if guessed := [reading for reading in readings if reading.named_after_file]:
        names = some([reading.named_after_file for reading in guessed], 5)
        which = "this table does not name its" if len(guessed) == 1 else f"{len(guessed):,} tables do not name their"
        message = f"{which} own device, which is taken from the file's name: {names}"
        yield Problem((), message, "if that is wrong, rename the file or give --device FILE=NAME", guessed[0].file)
