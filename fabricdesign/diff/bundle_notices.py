"""Says where a bundle's files are not those that `diff` compares, which it renders from the stored design."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from pathlib import Path

from fabricdesign.compiler.stored.folder import open_bundle
from fabricdesign.model.change import StoredBundle


def bundle_notices(stored: StoredBundle, rendered_sha256: Mapping[str, str]) -> Iterator[str]:
    """Name the edited tables, the files that come out differently today, and the edits that are not compared."""
    bundle = open_bundle(stored.folder)
    for edit in stored.edits:
        yield f"{Path(edit.file).name} {edit.message}"
    if other := [name for name, digest in rendered_sha256.items() if bundle.manifest.sha256.get(name) != digest]:
        yield f"its tables now give {len(other):,} of its files differently, such as {other[0]}; those are compared"
    if edited := [name for name in rendered_sha256 if bundle.was_edited(name)]:
        yield f"edits to {len(edited):,} of its files, such as {edited[0]}, are not compared"
