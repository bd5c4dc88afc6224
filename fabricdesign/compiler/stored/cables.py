"""Reads a network's cables and transceivers. Routes follow from the floor, and FEC from the parts."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np

from fabricdesign.catalog import PatchCable
from fabricdesign.compiler.cabling import NO_TRANSCEIVER, SiteParts, cable_table
from fabricdesign.compiler.stored.network_tables import ENDS
from fabricdesign.compiler.stored.table import StoredTable, lookup, parse_amount, refuse
from fabricdesign.errors import BadValueError, Problem
from fabricdesign.intent import Spec
from fabricdesign.model import Cables, Fabric, Floor, Ints

_LONGEST_CABLE_M = 100_000


def read_cables(spec: Spec, fabric: Fabric, floor: Floor, table: StoredTable) -> Cables:
    """Read a table whose rows are in the order of the fabric's links."""
    parts = SiteParts.of(spec)
    part_by_id = {part.id: index for index, part in enumerate(parts.cables)}
    transceiver_by_id = {part.id: index for index, part in enumerate(parts.transceivers)} | {"": NO_TRANSCEIVER}
    parse_part = lookup(part_by_id, "the catalog's cables", "use an id from `fabricdesign catalog`")
    parse_transceiver = lookup(
        transceiver_by_id, "the catalog's transceivers", "use an id from `fabricdesign catalog modules`"
    )
    part = table.numbers("cable_part", parse_part)
    a_transceiver, b_transceiver = (table.numbers(f"{end}_module", parse_transceiver) for end in ENDS)
    length_m = np.array(table.parsed("length_m", _parse_length_m))

    labels = table.parsed("cable", _parse_label)
    first_row_by_label: dict[str, int] = {}
    first_row = np.array([first_row_by_label.setdefault(label, row) for row, label in enumerate(labels)], np.int64)
    refuse(_disagreeing_rows(table, "cable_part", first_row, np.flatnonzero(part != part[first_row])))
    refuse(_disagreeing_rows(table, "length_m", first_row, np.flatnonzero(length_m != length_m[first_row])))
    is_patch_cable = np.array([isinstance(cable, PatchCable) for cable in parts.cables])[part]
    for end, transceiver in zip(ENDS, (a_transceiver, b_transceiver), strict=True):
        refuse(_unpluggable_ends(table, f"{end}_module", np.flatnonzero(is_patch_cable != (transceiver >= 0))))
    return cable_table(
        fabric,
        parts,
        cable=first_row,
        part=part,
        route_m=floor.routes_m(fabric),
        length_m=length_m,
        a_transceiver=a_transceiver,
        b_transceiver=b_transceiver,
        label=np.array(labels, object),
    )


def _parse_label(text: str) -> str:
    if not text:
        raise BadValueError("is empty", "give the cable a label, which only its own links share")
    return text


def _parse_length_m(text: str) -> float:
    length_m = parse_amount(text)
    if not 0 < length_m <= _LONGEST_CABLE_M:
        raise BadValueError(f"{text} is no length of a cable", "write its meters, such as 30")
    return length_m


def _unpluggable_ends(table: StoredTable, heading: str, rows: Ints) -> Iterator[Problem]:
    for row in rows.tolist():
        part = table["cable_part"][row]
        if table[heading][row]:
            yield table.problem(row, heading, f"{part} has its own plugs, and takes no transceiver", "leave it empty")
        else:
            yield table.problem(row, heading, f"{part} needs a transceiver at each end", "name one, or a DAC or AOC")


def _disagreeing_rows(table: StoredTable, heading: str, first_row: Ints, rows: Ints) -> Iterator[Problem]:
    for row in rows.tolist():
        first = first_row[row]
        texts = table[heading]
        message = f"cable {table['cable'][row]} has {texts[row]} here, and {texts[first]} on line {table.lines[first]}"
        yield table.problem(row, heading, message, "edit all rows of one cable alike, or give this link its own label")
