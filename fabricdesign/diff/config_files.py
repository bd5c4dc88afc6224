"""The files that go onto switches, servers and managers, by their paths in a bundle."""

from __future__ import annotations

import difflib
import hashlib
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase
from pathlib import PurePosixPath

from fabricdesign.configs import render_configs
from fabricdesign.configs.hosts import host_files
from fabricdesign.configs.telemetry import telemetry_files
from fabricdesign.errors import InputError
from fabricdesign.exports import export_files
from fabricdesign.model import Design

FOLDERS = ("configs", "hosts", "telemetry", "exports")


@dataclass(frozen=True)
class Rendered:
    sha256: dict[str, str]
    texts: dict[str, str]
    """Only those asked for, since a large fabric's configs would not fit in memory together."""


def _files(design: Design) -> Iterator[tuple[str, str]]:
    yield from ((f"configs/{switch}/{file}", text) for switch, file, text in render_configs(design))
    for folder, files in (
        ("hosts", host_files),
        ("telemetry", telemetry_files),
        ("exports", export_files),
    ):
        yield from ((f"{folder}/{file}", text) for file, text in files(design))


def _matches(path: str, pattern: str) -> bool:
    """By the whole path, a folder above it, or one name in it, such as a device's."""
    own = PurePosixPath(path.lower())
    names = (str(own), *map(str, own.parents[:-1]), *own.parts, own.stem)
    return any(fnmatchcase(name, pattern.lower().rstrip("/")) for name in names)


def rendered(design: Design, patterns: Sequence[str] = ()) -> Rendered:
    sha256, texts = {}, {}
    for path, text in _files(design):
        sha256[path] = hashlib.sha256(text.encode()).hexdigest()
        if any(_matches(path, pattern) for pattern in patterns):
            texts[path] = text
    return Rendered(sha256, texts)


def file_changes(old: Mapping[str, str], new: Mapping[str, str]) -> dict[str, list[str]]:
    return {
        "changed": [path for path in new if path in old and old[path] != new[path]],
        "removed": [path for path in old if path not in new],
        "added": [path for path in new if path not in old],
    }


def patches(old: Rendered, new: Rendered, patterns: Sequence[str]) -> dict[str, str]:
    """A unified diff for each file that was asked for and differs."""
    paths = list(new.texts | old.texts)
    for pattern in patterns:
        if not any(_matches(path, pattern) for path in paths):
            example = next(iter(new.sha256 | old.sha256))
            fix = f"give a device's name, a path such as {example}, or a pattern such as 'spine*'"
            raise InputError.at(("--show",), f"neither design has a file for '{pattern}'", fix)

    def patch(path: str) -> str:
        before, after = (side.texts.get(path, "").splitlines() for side in (old, new))
        names = f"old/{path}" if path in old.texts else "/dev/null", f"new/{path}" if path in new.texts else "/dev/null"
        return "".join(f"{line}\n" for line in difflib.unified_diff(before, after, *names, lineterm=""))

    return {path: patch(path) for path in paths if old.texts.get(path) != new.texts.get(path)}
