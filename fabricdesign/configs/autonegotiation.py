"""Which links auto-negotiate. It is decided for a link, since one end alone can't."""

from __future__ import annotations

import numpy as np

from fabricdesign.model import SERVER, Bools, Network


def negotiating_links(network: Network) -> Bools:
    """Copper does: that is how its ends train their lanes. Modules do only for Cumulus Linux, whose default it is."""
    fabric = network.fabric
    ends = fabric.end_device.reshape(2, -1)
    host = (fabric.tier == SERVER)[ends]
    cumulus = np.array([device.nos == "cumulus" for device in fabric.devices])[ends] & ~host
    spectrum = np.where(host, 0, fabric.model_amounts("spectrum_generation")[ends])
    rj45 = np.array([port.mode.cage.form == "RJ45" for port in fabric.ports])[fabric.end_port].reshape(2, -1)

    # NVIDIA requires it between Spectrum-4 switches, and Spectrum-3 can't do it with 400G modules.
    wanted = cumulus.any(axis=0) & ((cumulus | host).all(axis=0) | (spectrum == 4).all(axis=0))
    unable = (spectrum == 3).any(axis=0) & (fabric.links.speed_gbps == 400)
    negotiates: Bools = network.cables.direct_copper() | (rj45 & ~host).any(axis=0) | (wanted & ~unable)
    return negotiates
