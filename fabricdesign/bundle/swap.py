"""Builds the new bundle beside the old one and swaps the two folders, so that a crash leaves one or the other.

The manifest tells our files from the user's. Theirs are linked into the new folder, and never overwritten or removed.
"""

from __future__ import annotations

import ctypes
import errno
import hashlib
import json
import os
import shutil
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from fabricdesign.bundle.file_writer import Files, stage
from fabricdesign.bundle.staging_directory import BusyError, workshop_for
from fabricdesign.errors import InputError
from fabricdesign.output.json_text import json_text
from fabricdesign.report.data import Data
from fabricdesign.units import some

MANIFEST = "manifest.json"
_FIXES: dict[int | None, str] = {
    **dict.fromkeys((errno.ENOSPC, errno.EDQUOT), "free some space: a rebuild needs room for both bundles"),
    **dict.fromkeys((errno.EACCES, errno.EPERM, errno.EROFS), "choose a folder whose parent you can write to"),
}


@dataclass(frozen=True)
class _Contents:
    """What the folder holds now, as relative paths."""

    ours: list[str]
    theirs: list[str]


def write_bundle(folder: Path, head: Data, files: Files, overwrite_edits: bool = False) -> int:
    """Returns how many files it wrote."""
    target, staged = Path(os.path.realpath(folder)), None
    try:
        _inspect_place(folder, target)
        target.parent.mkdir(parents=True, exist_ok=True)
        with workshop_for(target) as workshop:
            _inspect(folder, target, overwrite_edits)
            written = _stage(workshop.staged, head, files)
            # Again, as a large bundle takes long enough to render for a file to be saved meanwhile.
            contents = _inspect(folder, target, overwrite_edits)
            _carry_over(folder, target, workshop.staged, contents.theirs)
            workshop.account_for([*written, *contents.ours], contents.theirs)
            staged = workshop.staged.stat()
            _swap(workshop.staged, target, workshop.aside)
    except BusyError:
        raise _refusal(folder, "another build is writing it", "wait for that one, or choose another folder") from None
    except OSError as error:
        message = f"the bundle can't be written: {error.strerror or error}; any earlier one is untouched"
        raise _refusal(folder, message, _FIXES.get(error.errno, "try again, or choose another folder")) from None
    except KeyboardInterrupt as stop:
        is_new = staged and target.exists() and os.path.samestat(staged, target.stat())
        outcome = "the new bundle is whole" if is_new else "nothing was written, and any earlier bundle is untouched"
        stop.add_note(f"{folder}: {outcome}.")
        raise
    return len(written)


def _refusal(folder: Path, message: str, fix: str) -> InputError:
    return InputError.at((), message, fix, str(folder))


def _inside(folder: Path) -> str:
    return f"build into a folder inside it, such as {folder / 'bundle'}"


def _entries(root: Path) -> Iterator[str]:
    """Files, links and empty folders."""

    def unreadable(error: OSError) -> None:
        # Passed over, its files would not reach the new bundle.
        raise _refusal(Path(error.filename), f"can't be read: {error.strerror}", "make it readable, or move it away")

    for parent, folders, files in os.walk(root, onerror=unreadable):
        here = Path(parent)
        links = [name for name in folders if (here / name).is_symlink()]
        yield from ((here / name).relative_to(root).as_posix() for name in (*files, *links))
        if not folders and not files and here != root:
            yield here.relative_to(root).as_posix()


def _listed(target: Path) -> dict[str, str] | None:
    try:
        manifest = json.loads((target / MANIFEST).read_bytes())
        return dict(manifest["files"]) if {"version", "intent"} <= manifest.keys() else None
    except (OSError, ValueError, KeyError, TypeError, AttributeError, RecursionError):
        return None


def _inspect_place(folder: Path, target: Path) -> None:
    if not target.exists():
        return
    if not target.is_dir():
        raise _refusal(folder, "is a file, not a folder", "choose another path")
    if Path.cwd().is_relative_to(target) or target.is_mount():
        message = "is or holds the current folder, or is a mount point, so it can't be replaced in one step"
        raise _refusal(folder, message, f"run from outside it, or {_inside(folder)}")
    if not os.access(target, os.W_OK):
        raise _refusal(folder, "is read-only", "make it writable, or choose another folder")


def _inspect(folder: Path, target: Path, overwrite_edits: bool) -> _Contents:
    if not target.exists():
        return _Contents([], [])
    listed = _listed(target)
    if listed is None and (visible := sorted(path.name for path in target.iterdir() if not path.name.startswith("."))):
        fix = f"choose an empty or new folder, or {_inside(folder)}"
        raise _refusal(folder, f"is not a bundle, and holds {some(visible, 3)}", fix)
    entries, hashes = sorted(_entries(target)), listed or {}
    ours = [
        path for path in entries if path in hashes and (target / path).is_file() and not (target / path).is_symlink()
    ]
    edited = [path for path in ours if hashlib.sha256((target / path).read_bytes()).hexdigest() != hashes[path]]
    if edited and not overwrite_edits:
        fix = "move the edits into the intent or elsewhere, or pass --force to overwrite them"
        raise _refusal(folder, f"was edited since it was built: {some(edited, 3)}", fix)
    ours += [MANIFEST] * (listed is not None)
    return _Contents(ours, sorted(set(entries) - set(ours)))


def _stage(staged: Path, head: Data, files: Files) -> list[str]:
    hashes = stage(staged, files)
    (staged / MANIFEST).write_bytes(json_text(head | {"files": dict(sorted(hashes.items()))}).encode())
    return [*hashes, MANIFEST]


def _carry_over(folder: Path, target: Path, staged: Path, theirs: list[str]) -> None:
    for path in theirs:
        old, new = target / path, staged / path
        is_folder = old.is_dir() and not old.is_symlink()
        if (new.exists() and not (is_folder and new.is_dir())) or any(above.is_file() for above in new.parents):
            raise _refusal(folder, f"{path} is in the way, and no build wrote it", "move it, or choose another folder")
        (new if is_folder else new.parent).mkdir(parents=True, exist_ok=True)
        if not is_folder:
            try:
                os.link(old, new, follow_symlinks=False)
            except (OSError, NotImplementedError):
                shutil.copy2(old, new, follow_symlinks=False)
    parents = {above.as_posix() for entry in theirs for above in Path(entry).parents}
    for path in sorted({".", *theirs, *parents}):
        if (target / path).is_dir() and not (target / path).is_symlink():
            shutil.copymode(target / path, staged / path)


def _swap(staged: Path, target: Path, aside: Path) -> None:
    if not target.exists():
        staged.rename(target)
    elif not _exchange(staged, target):
        target.rename(aside)
        try:
            staged.rename(target)
        except BaseException:
            aside.rename(target)
            raise


def _exchange(first: Path, second: Path) -> bool:
    """Swaps two folders in one step, where the system can. Python has no call for it."""
    if sys.platform == "linux" and (rename := getattr(ctypes.CDLL(None), "renameat2", None)):
        at_cwd, exchange = -100, 2
        return bool(rename(at_cwd, os.fsencode(first), at_cwd, os.fsencode(second), exchange) == 0)
    return False
