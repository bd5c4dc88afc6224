"""Reads a bundle's manifest, which holds the bundle's format, its resolved intent and the hashes of its files."""

from __future__ import annotations

import json
import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

from fabricdesign.errors import InputError
from fabricdesign.files.validation import value_text

MANIFEST = "manifest.json"
READABLE_FORMATS = (1, 2)


class Manifest(NamedTuple):
    """What a bundle says about itself."""

    path: Path
    version: int
    """This is the bundle's format, which is not the version of its intent."""
    intent: Mapping[str, Any]
    sha256: Mapping[str, str]
    """Each file had this hash when it was written."""
    data: Mapping[str, Any]
    """This is the whole file."""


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
    version = data.get("version")
    if version not in READABLE_FORMATS:
        message = f"is {value_text(version)}, and this release reads {' and '.join(map(str, READABLE_FORMATS))}"
        raise InputError.at(("version",), message, "use the release that built the bundle", str(file))
    return Manifest(path=file, version=int(version), intent=data["intent"], sha256=data["files"], data=data)
