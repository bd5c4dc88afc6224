"""The files that go onto switches, servers and managers, compared by their paths in a bundle."""

from __future__ import annotations

import difflib
import hashlib
from collections.abc import Iterator, Sequence
from fnmatch import fnmatchcase
from pathlib import PurePosixPath

from fabricdesign.bundle.provisioning_files import provisioning_files
from fabricdesign.configs import render_configs
from fabricdesign.configs.hosts.files import host_files
from fabricdesign.configs.scripts import loading_scripts
from fabricdesign.configs.telemetry import telemetry_files
from fabricdesign.diff.result import FileChanges
from fabricdesign.errors import InputError
from fabricdesign.exports import cvt_workbooks, export_files
from fabricdesign.model import Design
from fabricdesign.records import dataclass

FOLDERS = ("configs", "hosts", "telemetry", "exports", "provisioning")


@dataclass(frozen=True, kw_only=True)
class RenderedFiles:
    """What is kept of a design's files, by path."""

    sha256: dict[str, str]
    texts: dict[str, str]
    """The texts of only those files that were asked for. A large fabric's configs would not fit in memory together."""


def rendered_files(design: Design, patterns: Sequence[str] = ()) -> RenderedFiles:
    """Hash all the design's files, and keep the text of those that match a pattern."""
    sha256 = {}
    texts = {}
    for path, text in _paths_and_texts(design):
        sha256[path] = hashlib.sha256(text.encode()).hexdigest()
        if any(_matches(path, pattern) for pattern in patterns):
            texts[path] = text
    for path, content in cvt_workbooks(design):
        sha256[f"exports/{path}"] = hashlib.sha256(content).hexdigest()
    return RenderedFiles(sha256=sha256, texts=texts)


def _paths_and_texts(design: Design) -> Iterator[tuple[str, str]]:
    for switch, name, text in render_configs(design):
        yield f"configs/{switch}/{name}", text
    for path, text in host_files(design):
        yield f"hosts/{path}", text
    for path, text in telemetry_files(design):
        yield f"telemetry/{path}", text
    for path, text in export_files(design):
        yield f"exports/{path}", text
    yield from loading_scripts(design)
    yield from provisioning_files(design)


def _matches(path: str, pattern: str) -> bool:
    """Match a pattern, in any case, with the whole path, a folder above it, or one name in it, such as a device's."""
    file = PurePosixPath(path.lower())
    folders = [str(folder) for folder in file.parents[:-1]]
    names = (str(file), *folders, *file.parts, file.stem)
    return any(fnmatchcase(name, pattern.lower().rstrip("/")) for name in names)


def file_changes(old: RenderedFiles, new: RenderedFiles) -> FileChanges:
    return FileChanges(
        changed=tuple(path for path in new.sha256 if path in old.sha256 and old.sha256[path] != new.sha256[path]),
        removed=tuple(path for path in old.sha256 if path not in new.sha256),
        added=tuple(path for path in new.sha256 if path not in old.sha256),
    )


def file_patches(old: RenderedFiles, new: RenderedFiles, patterns: Sequence[str]) -> dict[str, str]:
    """Make a unified diff of each file that was asked for and differs. A pattern that matches no file is an error."""
    paths = list(new.texts | old.texts)
    for pattern in patterns:
        if not any(_matches(path, pattern) for path in paths):
            example = next(iter(new.sha256 | old.sha256))
            fix = f"give a device's name, a path such as {example}, or a pattern such as 'spine*'"
            raise InputError.at(("--show",), f"neither design has a file for '{pattern}'", fix)
    patches = {}
    for path in paths:
        old_text = old.texts.get(path)
        new_text = new.texts.get(path)
        if old_text != new_text:
            patches[path] = _unified_diff(path, old_text, new_text)
    return patches


def _unified_diff(path: str, old_text: str | None, new_text: str | None) -> str:
    """Compare two versions of a file. A text is None where its design has no such file."""
    lines = difflib.unified_diff(
        (old_text or "").splitlines(),
        (new_text or "").splitlines(),
        fromfile="/dev/null" if old_text is None else f"old/{path}",
        tofile="/dev/null" if new_text is None else f"new/{path}",
        lineterm="",
    )
    return "".join(f"{line}\n" for line in lines)
