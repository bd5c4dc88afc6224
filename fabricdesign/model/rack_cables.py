"""Counts the cables that end in each rack."""

from __future__ import annotations

from functools import lru_cache
from typing import NamedTuple

import numpy as np

from fabricdesign.model.columns import Ints, distinct_rows
from fabricdesign.model.design import Design


class RackCables(NamedTuple):
    """Counts for each rack. A cable counts once in each rack where it has a plug, however many links it carries."""

    cables: Ints
    dacs: Ints
    """Those of them that are DACs or ACCs."""


@lru_cache(maxsize=1)  # A rule, racks.csv and the workbook all ask.
def rack_cables(design: Design) -> RackCables:
    """Count the cables of all networks."""
    racks = len(design.floor.racks)
    cables = np.zeros(racks, np.int64)
    dacs = np.zeros(racks, np.int64)
    for network in design.networks.values():
        end_rack = design.floor.rack_indexes(network.fabric)[network.fabric.end_device].reshape(2, -1)
        is_copper = network.cables.direct_copper()
        cables += cables_by_rack(network.cables.cable, end_rack, racks)
        dacs += cables_by_rack(network.cables.cable[is_copper], end_rack[:, is_copper], racks)
    cables.setflags(write=False)
    dacs.setflags(write=False)
    return RackCables(cables, dacs)


def cables_by_rack(cable: Ints, end_rack: Ints, racks: int) -> Ints:
    """Count the cables of some links in each rack. `end_rack` has a row for each side of the links."""
    rack = end_rack.ravel()
    one_end_of_each, _ = distinct_rows(np.tile(cable, 2), rack)
    return np.bincount(rack[one_end_of_each], minlength=racks)
