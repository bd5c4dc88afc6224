"""Reads a design from a bundle's tables, without sizing or solving anything again.

`reader.py` runs the steps in order. What the tables don't hold is in design.json, whose contents are in `facts.py`.
"""

from __future__ import annotations

import os
from pathlib import Path

from fabricdesign.intent.manifest import MANIFEST
from fabricdesign.model import Design


def is_bundle(path: Path) -> bool:
    """Tell a bundle's folder, or its manifest, from an intent."""
    return path.name == MANIFEST or os.path.isdir(path)  # noqa: PTH112 (Path.is_dir raises on a name that is too long)


def read_bundle(folder: Path) -> Design:
    """Read the design that a bundle holds, with any edits to its tables. Its manifest may stand for the folder."""
    # Every build imports this package for what it writes, and few need the readers.
    from fabricdesign.compiler.stored.reader import read_design

    return read_design(folder)
