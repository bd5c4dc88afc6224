"""Finds what stands already: the devices and links that a new fabric has in common with its baseline."""

from __future__ import annotations

import numpy as np

from fabricdesign.model import Fabric, Ints
from fabricdesign.model.columns import distinct_rows

NEW = -1
"""Marks a device or link that the baseline does not have."""


def standing_devices(baseline: Fabric, fabric: Fabric) -> Ints:
    """Give each of the fabric's devices its index in the baseline, or `NEW`. A device is known by its name."""
    return np.array([baseline.index(name) if name in baseline else NEW for name in fabric.names], np.int64)


def standing_links(baseline: Fabric, fabric: Fabric) -> Ints:
    """Give each of the fabric's links its row in the baseline, or `NEW`.

    A link stands if it joins the same places on the same two faceplates, at the same speed. The ports' names don't
    count, since another OS names the same ports differently.
    """
    old_links = len(baseline.links)
    old_columns = _link_identity(baseline, np.arange(len(baseline.devices)))
    new_columns = _link_identity(fabric, standing_devices(baseline, fabric))
    first_rows, group = distinct_rows(*map(np.concatenate, zip(old_columns, new_columns, strict=True)))
    first_equal_row = first_rows[group[old_links:]]
    return np.where(first_equal_row < old_links, first_equal_row, NEW)


def _link_identity(fabric: Fabric, number_by_device: Ints) -> list[Ints]:
    links = fabric.links
    columns = [links.speed_gbps]
    for device, port in ((links.a, links.a_port), (links.b, links.b_port)):
        columns += [number_by_device[device], fabric.port_cage[port], fabric.port_slot[port]]
    return columns
