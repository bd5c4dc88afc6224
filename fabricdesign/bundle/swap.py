"""Builds the new bundle beside the old one and swaps the two folders, so that a crash leaves one or the other.

The manifest tells generated files from the user's. The user's are linked into the new folder, and never overwritten
or removed.
"""

from __future__ import annotations

import ctypes
import errno
import json
import os
import shutil
import sys
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path

from fabricdesign.bundle.file_writer import Files, write_files
from fabricdesign.bundle.folder_lock import BusyError
from fabricdesign.bundle.staging_directory import staging_directory_for
from fabricdesign.compiler.stored.folder import sha256
from fabricdesign.errors import InputError
from fabricdesign.intent.manifest import MANIFEST
from fabricdesign.output.json_text import json_text
from fabricdesign.records import dataclass
from fabricdesign.units import some

_NAMES_SHOWN = 3
# From Linux's fcntl.h and fs.h.
_AT_FDCWD = -100
_RENAME_EXCHANGE = 2


@dataclass(frozen=True)
class _FolderContents:
    """What a bundle's folder holds now, as relative paths."""

    generated_files: list[str]
    user_files: list[str]


def write_bundle(
    folder: Path,
    head: Mapping[str, object],
    files: Files,
    overwrite_edits: bool = False,
    *,
    edits_taken_in: Mapping[str, str] | None = None,
    on_replace: Callable[[Path, Path], None] | None = None,
) -> int:
    """Write the files and a manifest that starts with `head`, whole or not at all. Return how many files that makes.

    `edits_taken_in` has the SHA-256 of files whose contents the new bundle holds, edited or not. `on_replace` is given
    the folders of an earlier bundle and of the new one, while both are there.
    """
    taken_in = edits_taken_in or {}
    # Messages name the folder as the user typed it; the work is done on the real one, behind any links.
    destination = Path(os.path.realpath(folder))
    new_bundle_stat = None
    try:
        _check_replaceable(folder, destination)
        destination.parent.mkdir(parents=True, exist_ok=True)
        with staging_directory_for(destination) as staging:
            _check_contents(folder, destination, overwrite_edits, taken_in)
            written = _write_with_manifest(staging.new_bundle, head, files)
            # Check again, as a large bundle takes long enough to render for a file to be saved meanwhile.
            contents = _check_contents(folder, destination, overwrite_edits, taken_in)
            _carry_over(folder, destination, staging.new_bundle, contents.user_files)
            if on_replace and contents.generated_files:
                on_replace(destination, staging.new_bundle)
            staging.write_journal([*written, *contents.generated_files], contents.user_files)
            new_bundle_stat = staging.new_bundle.stat()
            _swap(staging.new_bundle, destination, staging.old_bundle)
    except BusyError:
        raise _refusal(folder, "another build is writing it", "wait for that one, or choose another folder") from None
    except OSError as error:
        message = f"the bundle can't be written: {error.strerror or error}; any earlier one is untouched"
        raise _refusal(folder, message, _fix_for(error)) from None
    except KeyboardInterrupt as stop:
        if new_bundle_stat and destination.exists() and os.path.samestat(new_bundle_stat, destination.stat()):
            stop.add_note(f"{folder}: the new bundle is whole.")
        else:
            stop.add_note(f"{folder}: nothing was written, and any earlier bundle is untouched.")
        raise
    return len(written)


def _refusal(folder: Path, message: str, fix: str) -> InputError:
    return InputError.at((), message, fix, str(folder))


def _fix_for(error: OSError) -> str:
    if error.errno in (errno.ENOSPC, errno.EDQUOT):
        return "free some space: a rebuild needs room for both bundles"
    if error.errno in (errno.EACCES, errno.EPERM, errno.EROFS):
        return "choose a folder whose parent you can write to"
    return "try again, or choose another folder"


def _build_inside_fix(folder: Path) -> str:
    return f"build into a folder inside it, such as {folder / 'bundle'}"


def _is_plain_folder(path: Path) -> bool:
    return path.is_dir() and not path.is_symlink()


def _is_plain_file(path: Path) -> bool:
    return path.is_file() and not path.is_symlink()


def _entries(root: Path) -> Iterator[str]:
    """List the files, links and empty folders below `root`, as relative paths."""

    def refuse_unreadable(error: OSError) -> None:
        # If the folder were skipped, its files would not reach the new bundle.
        raise _refusal(Path(error.filename), f"can't be read: {error.strerror}", "make it readable, or move it away")

    for parent, folders, files in os.walk(root, onerror=refuse_unreadable):
        folder = Path(parent)
        linked_folders = [name for name in folders if (folder / name).is_symlink()]
        for name in (*files, *linked_folders):
            yield (folder / name).relative_to(root).as_posix()
        if not folders and not files and folder != root:
            yield folder.relative_to(root).as_posix()


def _manifest_hashes(destination: Path) -> dict[str, str] | None:
    """Read the SHA-256 of each generated file from the folder's manifest. Give None if it is no bundle."""
    try:
        manifest = json.loads((destination / MANIFEST).read_bytes())
        if not {"version", "intent"} <= manifest.keys():
            return None
        return dict(manifest["files"])
    except (OSError, ValueError, KeyError, TypeError, AttributeError, RecursionError):
        return None


def _check_replaceable(folder: Path, destination: Path) -> None:
    """Refuse a destination that can't be swapped for another folder."""
    if not destination.exists():
        return
    if not destination.is_dir():
        raise _refusal(folder, "is a file, not a folder", "choose another path")
    if Path.cwd().is_relative_to(destination) or destination.is_mount():
        message = "is or holds the current folder, or is a mount point, so it can't be replaced in one step"
        raise _refusal(folder, message, f"run from outside it, or {_build_inside_fix(folder)}")
    if not os.access(destination, os.W_OK):
        raise _refusal(folder, "is read-only", "make it writable, or choose another folder")


def _check_contents(
    folder: Path, destination: Path, overwrite_edits: bool, taken_in: Mapping[str, str]
) -> _FolderContents:
    """Sort what the folder holds into generated files and the user's. Refuse if a build would lose anyone's work."""
    if not destination.exists():
        return _FolderContents(generated_files=[], user_files=[])
    hashes = _manifest_hashes(destination)
    if hashes is None:
        visible = sorted(path.name for path in destination.iterdir() if not path.name.startswith("."))
        if visible:
            fix = f"choose an empty or new folder, or {_build_inside_fix(folder)}"
            raise _refusal(folder, f"is not a bundle, and holds {some(visible, _NAMES_SHOWN)}", fix)
        return _FolderContents(generated_files=[], user_files=sorted(_entries(destination)))

    entries = sorted(_entries(destination))
    generated = [path for path in entries if path in hashes and _is_plain_file(destination / path)]
    edited = [
        path
        for path in generated
        if sha256((destination / path).read_bytes()) not in (hashes[path], taken_in.get(path))
    ]
    if edited and not overwrite_edits:
        fix = "move the edits into the intent or elsewhere, or pass --force to overwrite them"
        raise _refusal(folder, f"was edited since it was built: {some(edited, _NAMES_SHOWN)}", fix)
    generated.append(MANIFEST)
    return _FolderContents(generated_files=generated, user_files=sorted(set(entries) - set(generated)))


def _write_with_manifest(new_bundle: Path, head: Mapping[str, object], files: Files) -> list[str]:
    hashes = write_files(new_bundle, files)
    manifest = {**head, "files": dict(sorted(hashes.items()))}
    (new_bundle / MANIFEST).write_bytes(json_text(manifest).encode())
    return [*hashes, MANIFEST]


def _carry_over(folder: Path, destination: Path, new_bundle: Path, user_files: list[str]) -> None:
    """Put the user's files and empty folders into the new bundle too, keeping the folders' permissions."""
    for path in user_files:
        old = destination / path
        new = new_bundle / path
        is_folder = _is_plain_folder(old)
        is_taken = new.exists() and not (is_folder and new.is_dir())
        if is_taken or any(parent.is_file() for parent in new.parents):
            raise _refusal(folder, f"{path} is in the way, and no build wrote it", "move it, or choose another folder")
        if is_folder:
            new.mkdir(parents=True, exist_ok=True)
        else:
            new.parent.mkdir(parents=True, exist_ok=True)
            _link_or_copy(old, new)
    parents = {parent.as_posix() for path in user_files for parent in Path(path).parents}
    for path in sorted({".", *user_files, *parents}):
        if _is_plain_folder(destination / path):
            shutil.copymode(destination / path, new_bundle / path)


def _link_or_copy(old: Path, new: Path) -> None:
    try:
        os.link(old, new, follow_symlinks=False)
    except (OSError, NotImplementedError):
        shutil.copy2(old, new, follow_symlinks=False)


def _swap(new_bundle: Path, destination: Path, aside: Path) -> None:
    """Put the new bundle in the destination's place: in one step where the system can, and otherwise in two."""
    if not destination.exists():
        new_bundle.rename(destination)
    elif not _exchange(new_bundle, destination):
        destination.rename(aside)
        try:
            new_bundle.rename(destination)
        except BaseException:
            aside.rename(destination)
            raise


def _exchange(first: Path, second: Path) -> bool:
    """Swap two folders in one step with Linux's `renameat2`, for which Python has no call. Say whether it worked."""
    if sys.platform != "linux":
        return False
    renameat2 = getattr(ctypes.CDLL(None), "renameat2", None)
    if renameat2 is None:
        return False
    status: int = renameat2(_AT_FDCWD, os.fsencode(first), _AT_FDCWD, os.fsencode(second), _RENAME_EXCHANGE)
    return status == 0
