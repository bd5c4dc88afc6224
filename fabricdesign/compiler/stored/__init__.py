"""Reads a design from a bundle's tables, without solving anything again."""

from __future__ import annotations

from pathlib import Path

from fabricdesign.model import Design


def read_bundle(folder: Path) -> Design:
    """Read the design that a bundle holds, with any edits to its tables."""
    raise NotImplementedError
