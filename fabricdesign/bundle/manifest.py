"""Builds a bundle's design again from its manifest, and makes sure that it is the design in the bundle."""

from __future__ import annotations

import csv
import hashlib
import io
import json
import os
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from fabricdesign import compiler
from fabricdesign.bundle import tables
from fabricdesign.bundle.contents import FORMAT_VERSION
from fabricdesign.bundle.swap import MANIFEST
from fabricdesign.errors import InputError
from fabricdesign.model import Design


@dataclass(frozen=True)
class Manifest:
    path: Path
    intent: Mapping[str, Any]
    sha256: Mapping[str, str]


def read_manifest(path: Path) -> Manifest | None:
    """Read a manifest, given it or its bundle's folder. Return None for any other file, which may be an intent."""
    file = path / MANIFEST if os.path.isdir(path) else path  # noqa: PTH112 (Path.is_dir raises on a name that is too long)
    if file.suffix != ".json":
        return None
    data = None
    problem = "is not a bundle's manifest"
    try:
        data = json.loads(file.read_bytes())
    except OSError as error:
        problem = f"can't be read: {error.strerror}"
    except (ValueError, RecursionError):
        problem = "is not valid JSON"
    if not (isinstance(data, dict) and isinstance(data.get("intent"), dict) and isinstance(data.get("files"), dict)):
        if file.name != MANIFEST:
            return None
        raise InputError.at((), problem, "give an intent, or a folder that `fabricdesign build` wrote", str(file))
    if data.get("version") != FORMAT_VERSION:
        message = f"is {data.get('version')}, and this release reads {FORMAT_VERSION}"
        raise InputError.at(("version",), message, "use the release that built the bundle", str(file))
    return Manifest(file, data["intent"], data["files"])


def _sha256(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def _on_disk(manifest: Manifest, name: str) -> bytes | None:
    try:
        return (manifest.path.parent / name).read_bytes()
    except OSError:
        return None


def _tables(design: Design) -> Iterator[tuple[str, str]]:
    for network in design.networks.values():
        yield tables.file_name(network, "devices"), tables.devices_csv(design, network)
        yield tables.file_name(network, "links"), tables.links_csv(network)
        yield tables.file_name(network, "cables"), tables.cables_csv(network, design.floor)


def _columns(text: str) -> set[tuple[str, ...]]:
    return set(zip(*csv.reader(io.StringIO(text)), strict=False))


def _agrees(manifest: Manifest, name: str, text: str) -> bool:
    if _sha256(text.encode()) == manifest.sha256.get(name):
        return True
    # A later release may add columns to the same table.
    theirs = _on_disk(manifest, name)
    if not theirs or _sha256(theirs) != manifest.sha256.get(name):
        return False
    return _columns(theirs.decode(errors="replace")) <= _columns(text)


def rebuilt(manifest: Manifest) -> Design:
    file = str(manifest.path)
    try:
        design = compiler.load(manifest.intent)
    except InputError as error:
        placed = (p if p.file else replace(p, file=file, key=("intent", *p.key)) for p in error.problems)
        raise InputError(*placed) from None
    if other := [name for name, text in _tables(design) if not _agrees(manifest, name, text)]:
        message = f"no longer gives the bundle's {', '.join(other)}, so a comparison would not be with what was built"
        raise InputError.at(("intent",), message, "undo edits to the manifest, or use the release that built it", file)
    return design


def departures(manifest: Manifest, sha256: Mapping[str, str]) -> Iterator[str]:
    """Say where a bundle's files differ from those that its intent gives today, which have the hashes `sha256`."""
    if other := [name for name, digest in sha256.items() if manifest.sha256.get(name) != digest]:
        yield f"this release writes {len(other):,} of its files differently, such as {other[0]}; it compares its own"
    names = [*sha256, *(name for name in manifest.sha256 if name.endswith(".csv") and Path(name).name == name)]
    found = ((name, _on_disk(manifest, name)) for name in names if name in manifest.sha256)
    if edited := [name for name, content in found if content is not None and _sha256(content) != manifest.sha256[name]]:
        yield f"edits to {len(edited):,} of its files, such as {edited[0]}, are not compared"
