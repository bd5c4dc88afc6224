"""A price list is read in every run, so its limits are tighter than those of other tables."""

from __future__ import annotations

from pathlib import Path

from fabricdesign.files.sheets import read_bytes
from fabricdesign.files.table_limits import TableSizeLimits, refuse_oversized

MAX_LIST_BYTES = 10_000_000
MAX_UNPACKED_BYTES = 50_000_000
MAX_CELLS = 500_000


def refuse_oversized_list(path: Path) -> None:
    limits = TableSizeLimits(MAX_UNPACKED_BYTES, MAX_CELLS, "copy the parts and prices that you need into a new file")
    refuse_oversized(read_bytes(path, MAX_LIST_BYTES), str(path), limits)
