"""The options by which a user settles what a file leaves open."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import field

from fabricdesign.records import dataclass


@dataclass(frozen=True)
class ImportOptions:
    """The values of `--device`, `--sheet`, `--column` and `--fill-down`."""

    devices: Mapping[str, str] = field(default_factory=dict)
    """Whose neighbor table a file is, by the file's path or name. The key is empty where there is only one table."""
    sheets: tuple[str, ...] = ()
    """The sheets of a workbook that list cables."""
    columns: Mapping[str, str] = field(default_factory=dict)
    """A heading or a column's number, by field. An empty heading says that no column holds the field."""
    fill_down: bool = False
    """Whether an empty device cell repeats the one above it."""
