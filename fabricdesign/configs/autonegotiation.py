"""Decides which links auto-negotiate. It is decided for a whole link, since one end can't negotiate alone."""

from __future__ import annotations

import numpy as np

from fabricdesign.model import SERVER, Bools, Device, Network
from fabricdesign.nos import switch_nos


def negotiating_links(network: Network) -> Bools:
    """Mark the links that auto-negotiate.

    Copper links do, since that is how their ends train their lanes. Optical links do only where that is the default of
    a switch's OS, as it is on Cumulus Linux.
    """
    fabric = network.fabric
    # Each of these arrays has a row for each side, and a column for each link.
    device = fabric.end_device.reshape(2, -1)
    port = fabric.end_port.reshape(2, -1)
    is_host = (fabric.tier == SERVER)[device]
    by_default = np.array([_negotiates_on_optics(each) for each in fabric.devices])[device]
    spectrum_generation = np.where(is_host, 0, fabric.model_amounts("spectrum_generation")[device])
    is_rj45 = np.array([each.mode.cage.form == "RJ45" for each in fabric.ports])[port]

    on_copper = network.cables.direct_copper() | (is_rj45 & ~is_host).any(axis=0)
    both_ends_agree = (by_default | is_host).all(axis=0)
    # NVIDIA requires it between Spectrum-4 switches, and Spectrum-3 can't do it with 400G transceivers.
    required = (spectrum_generation == 4).all(axis=0)
    impossible = (spectrum_generation == 3).any(axis=0) & (fabric.links.speed_gbps == 400)
    on_optics = by_default.any(axis=0) & (both_ends_agree | required) & ~impossible

    negotiates: Bools = on_copper | on_optics
    return negotiates


def _negotiates_on_optics(device: Device) -> bool:
    return device.tier != SERVER and switch_nos(device.model, device.nos).negotiates_on_optics
