"""Keeps the hardware of a baseline nameable after the catalog has dropped it."""

from __future__ import annotations

import json
from dataclasses import replace
from pathlib import Path
from typing import Any

from fabricdesign.catalog import Catalog
from fabricdesign.catalog.catalog import KINDS
from fabricdesign.catalog.generic import GENERIC_PREFIX

# Transceivers and cables that were dropped stay where they are, and are not bought again.
_KEPT_KINDS = ("switches", "servers", "nics", "accessories")


def with_dropped_parts(catalog: Catalog, baseline: Path) -> Catalog:
    """Add the parts that only the baseline's design.json still has."""
    known = {id_ for kind in KINDS for id_ in catalog.parts(kind)}
    parts_by_kind: dict[str, Any] = {}
    try:
        stored = json.loads((baseline / "design.json").read_bytes())["catalog"]
        for kind in _KEPT_KINDS:
            parts_by_kind[kind] = dict(catalog.parts(kind))
            for entry in stored["offered"][kind]:
                if entry["id"] not in known and not entry["id"].startswith(GENERIC_PREFIX):
                    parts_by_kind[kind][entry["id"]] = KINDS[kind].model_validate(entry)
    except (OSError, ValueError, LookupError, TypeError, AttributeError, RecursionError):
        return catalog  # Format 1 has no such file, and a damaged one is reported when the bundle is read.
    return replace(catalog, **parts_by_kind)
