"""Counts the devices and links that move when one bundle replaces another, from the tables of the two."""

from __future__ import annotations

import csv
import io
from contextlib import suppress
from operator import itemgetter
from pathlib import Path

from fabricdesign.compiler.stored.folder import table_name
from fabricdesign.enums import NetworkName
from fabricdesign.errors import InputError
from fabricdesign.records import dataclass

_PLACE = ("name", "rack", "rack_unit")
# Cages, and not ports, since another OS names the same ports differently.
_LINK = ("a_device", "b_device", "a_cage", "a_cage_port", "b_cage", "b_cage_port")


@dataclass(frozen=True, kw_only=True)
class BundleMoves:
    """What stands elsewhere than in the bundle that was replaced. What is only added or removed is not counted."""

    devices: int
    """The devices that have another rack or rack unit."""
    links: int
    """The links that are unplugged although both their devices stay."""


def count_moves(old_bundle: Path, new_bundle: Path) -> BundleMoves | None:
    """Compare two bundles' tables, or give None where the old one's can't be read. Equal tables are not parsed."""
    with suppress(OSError, ValueError, IndexError, csv.Error, InputError):
        return _count_moves(old_bundle, new_bundle)
    return None


def _count_moves(old_bundle: Path, new_bundle: Path) -> BundleMoves:
    # A device's place counts in the first network that has it, and the others repeat it.
    moved_devices: set[str] = set()
    moved_links = 0
    for network in NetworkName:
        devices = table_name(network, "devices")
        cables = table_name(network, "cables")
        in_both = (old_bundle / devices).exists() and (new_bundle / devices).exists()
        if network != NetworkName.GPU and not in_both:
            continue
        old_devices, new_devices = ((bundle / devices).read_bytes() for bundle in (old_bundle, new_bundle))
        old_cables, new_cables = ((bundle / cables).read_bytes() for bundle in (old_bundle, new_bundle))
        if (old_devices, old_cables) == (new_devices, new_cables):
            continue
        new_places = _rows(new_devices, _PLACE)
        staying = {name for name, *_ in new_places}
        moved_devices |= {name for name, *_ in _rows(old_devices, _PLACE) - new_places if name in staying}
        if old_cables != new_cables:
            unplugged = _rows(old_cables, _LINK) - _rows(new_cables, _LINK)
            moved_links += sum(a in staying and b in staying for a, b, *_ in unplugged)
    return BundleMoves(devices=len(moved_devices), links=moved_links)


def _rows(content: bytes, headings: tuple[str, ...]) -> set[tuple[str, ...]]:
    """Read these columns of a table, which a spreadsheet may have saved."""
    from fabricdesign.files.sheets import plain_text, possible_delimiters

    text = content.decode() if content.isascii() else plain_text(content, "")
    text, delimiters = possible_delimiters(text)
    delimiter = max(delimiters, key=text.lstrip().partition("\n")[0].count)
    header, *rows = filter(None, csv.reader(io.StringIO(text), delimiter=delimiter))
    return set(map(itemgetter(*map(header.index, headings)), rows))
