"""The hidden folder beside a bundle in which the next one is built, and its clean-up after any kind of stop."""

from __future__ import annotations

import json
import os
import re
import shutil
import tempfile
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from fabricdesign.bundle.folder_lock import exclusive_lock
from fabricdesign.records import dataclass

_LONGEST_NAME_IN_PREFIX = 50


@dataclass(frozen=True)
class StagingDirectory:
    """Holds the new bundle until it is whole, and the old one from the swap until it is removed."""

    folder: Path
    destination: Path
    """The bundle's own folder."""

    @property
    def new_bundle(self) -> Path:
        """Where the new bundle is written. After an exchange of the two folders, the old bundle lies here."""
        return self.folder / "new"

    @property
    def old_bundle(self) -> Path:
        """Where the old bundle is put aside on systems where the swap takes two renames."""
        return self.folder / "old"

    @property
    def journal(self) -> Path:
        """The file that marks the folder as ours. It is empty until the swap is near."""
        # Another release must be able to clear up after this one, so the name stays.
        return self.folder / "fabricdesign-ledger.json"

    def write_journal(self, generated_files: Iterable[str], user_files: Iterable[str]) -> None:
        """Record what may be removed.

        From now on the folder may hold the old bundle, with anything that a user saved in it at the last moment.
        """
        # The file is still empty. Truncating it would make ext4 write it out, and its removal wait for the disk.
        with self.journal.open("ab") as journal:
            journal.write(json.dumps([list(generated_files), list(user_files)]).encode())

    def clear(self) -> None:
        """Remove the folder, at whatever point its build ended. A file that exists nowhere else is left in it."""
        with suppress(OSError):
            if self.journal.is_file():
                stopped_between_renames = self.old_bundle.exists() and not self.destination.exists()
                if stopped_between_renames:
                    self.old_bundle.rename(self.destination)
                self._remove_bundles()
                if list(self.folder.iterdir()) == [self.journal]:
                    self.journal.unlink()
            self.folder.rmdir()

    def _remove_bundles(self) -> None:
        try:
            generated_files, user_files = json.loads(self.journal.read_bytes())
        except ValueError:
            # With no journal yet there was no swap, so all that is here is the unfinished new bundle.
            _make_writable(self.new_bundle)
            shutil.rmtree(self.new_bundle, ignore_errors=True)
            return
        carried_over = (path for path in user_files if os.path.lexists(self.destination / path))
        removable = {*generated_files, *carried_over}
        for root in (self.new_bundle, self.old_bundle):
            if not root.is_symlink():
                _remove_listed(root, removable)


@contextmanager
def staging_directory_for(destination: Path) -> Iterator[StagingDirectory]:
    """Lock the bundle's folder, clear up after builds that were killed, and give a new staging directory."""
    prefix = f".{destination.name[:_LONGEST_NAME_IN_PREFIX]}.building-"
    # The checksum tells apart long names that start alike.
    folder_prefix = f"{prefix}{zlib.crc32(os.fsencode(destination.name)):08x}"
    with exclusive_lock(destination.parent / f"{prefix}lock") as is_only_build:
        if is_only_build:
            for folder in _folders_starting_with(folder_prefix, destination.parent):
                StagingDirectory(folder, destination).clear()
        folder = Path(tempfile.mkdtemp(prefix=folder_prefix, dir=destination.parent))
        staging = StagingDirectory(folder, destination)
        try:
            staging.journal.touch()
            yield staging
        finally:
            staging.clear()


def _folders_starting_with(prefix: str, parent: Path) -> list[Path]:
    pattern = re.compile(re.escape(prefix) + r"\w+")
    return [path for path in parent.iterdir() if pattern.fullmatch(path.name) and not path.is_symlink()]


def _make_writable(root: Path) -> None:
    """Open up every folder below `root`, since nothing can be removed from a read-only one."""
    for parent, _, _ in os.walk(root):
        with suppress(OSError):
            Path(parent).chmod(0o700)


def _remove_listed(root: Path, relative_paths: set[str]) -> None:
    """Remove these files and the folders that this empties.

    It walks what is there instead of following the list, so that no listed path can lead out of `root`.
    """
    _make_writable(root)
    for parent, folders, files in os.walk(root, topdown=False):
        folder = Path(parent)
        path_prefix = f"{folder.relative_to(root).as_posix()}/".removeprefix("./")
        for name in (*files, *folders):
            if path_prefix + name in relative_paths:
                with suppress(OSError):
                    (folder / name).unlink()
        with suppress(OSError):
            folder.rmdir()
