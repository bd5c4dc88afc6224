"""A bundle's folder, and the names of the files that make up its stored design."""

from __future__ import annotations

import hashlib
from pathlib import Path
from typing import NamedTuple

from fabricdesign.enums import NetworkName
from fabricdesign.errors import InputError
from fabricdesign.intent.manifest import MANIFEST, Manifest, read_manifest

FORMAT_VERSION = 2
FACTS_FILE = "design.json"
RACKS_FILE = "racks.csv"
PANELS_FILE = "panels.csv"
RESTORE_FIX = "restore it from a copy of the bundle"


class BundleFolder(NamedTuple):
    """The files of a bundle, with the manifest that tells which of them are as they were built."""

    path: Path
    manifest: Manifest

    def read(self, name: str) -> bytes:
        """Read a file without which there is no design."""
        path = self.path / name
        try:
            return path.read_bytes()
        except FileNotFoundError:
            raise InputError.at((), "is missing, and the design is read from it", RESTORE_FIX, str(path)) from None
        except OSError as error:
            raise InputError.at((), f"can't be read: {error.strerror}", "make it readable", str(path)) from None

    def read_if_there(self, name: str) -> bytes | None:
        try:
            return (self.path / name).read_bytes()
        except (OSError, ValueError):
            return None

    def is_as_built(self, name: str, content: bytes) -> bool:
        """Tell whether a file holds what was built. Line ends don't count, since git may convert them."""
        built = self.manifest.sha256.get(name)
        return sha256(content) == built or sha256(content.replace(b"\r\n", b"\n")) == built

    def was_edited(self, name: str) -> bool:
        """Tell whether a file that was built is still there, with other contents."""
        content = self.read_if_there(name) if name in self.manifest.sha256 else None
        return content is not None and not self.is_as_built(name, content)

    def edited_configs(self) -> tuple[str, ...]:
        return tuple(name for name in self.manifest.sha256 if name.startswith("configs/") and self.was_edited(name))


def open_bundle(path: Path) -> BundleFolder:
    """Read a bundle's manifest, given it or its folder."""
    file = path if path.name == MANIFEST else path / MANIFEST
    manifest = read_manifest(file)
    assert manifest  # Only a file of another name may turn out to be an intent.
    return BundleFolder(file.parent, manifest)


def sha256(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def table_name(network: NetworkName, table: str) -> str:
    """Name a network's table: `links.csv` for the GPU fabric, and `frontend-links.csv` for the front end."""
    if network == NetworkName.GPU:
        return f"{table}.csv"
    return f"{network}-{table}.csv"
