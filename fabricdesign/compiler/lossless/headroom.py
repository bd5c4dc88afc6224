"""PFC headroom: the bytes that can still arrive after a pause is sent, inflated for half-empty buffer cells.

The arithmetic is that which SONiC uses for Spectrum, for the worst case of 64-byte packets. For other chips it is
an estimate, and their configs keep the vendor's own profile.
"""

from __future__ import annotations

import math

import numpy as np

from fabricdesign.catalog import PortMode, Switch
from fabricdesign.model import Cables, Fabric, RoutingPlan
from fabricdesign.model.columns import distinct_rows
from fabricdesign.model.lossless import Headroom

_KIB = 1024
_SIGNAL_M_PER_S = 1.98e8
_MAC_PHY_DELAY_BYTES = 0.8 * _KIB
_SMALLEST_PACKET_BYTES = 64
# IEEE 802.3 annex 31B: how many 64-byte quanta a peer may still send. 1.6T is extrapolated.
_PAUSE_QUANTA = {100: 394, 200: 453, 400: 905, 800: 905, 1600: 1810}
_USUAL_CELL_BYTES = 256


def xoff_bytes(switch: Switch, gbps: int, length_m: float, mtu: int) -> int:
    cable = 2 * length_m / _SIGNAL_M_PER_S * gbps * 1e9 / 8
    tile = 15 * gbps if switch.spectrum_generation in (4, 5) else 0
    in_flight = mtu + cable + _MAC_PHY_DELAY_BYTES + 64 * _PAUSE_QUANTA[gbps] + tile
    cell_waste = math.ceil((switch.cell_bytes or _USUAL_CELL_BYTES) / _SMALLEST_PACKET_BYTES)
    extra = 18 * _KIB if switch.spectrum_generation == 6 else 0
    return math.ceil((_KIB + in_flight * cell_waste) / _KIB) * _KIB + extra


def port_headroom(switch: Switch, mode: PortMode, length_m: float, mtu: int) -> tuple[int, int, int]:
    """Xoff, xon and the whole reservation."""
    eight_lanes = mode.cage.lanes // mode.ports == 8
    xon = (42 if switch.spectrum_generation == 6 else 19) * _KIB * (2 if eight_lanes else 1)
    xoff = xoff_bytes(switch, mode.gbps, length_m, mtu)
    return xoff, xon, math.ceil((xon + xoff + (mtu if eight_lanes else 0)) / _KIB) * _KIB


def headroom(fabric: Fabric, cables: Cables, routing: RoutingPlan) -> Headroom:
    length_m, mtu = np.tile(cables.length_m, 2), np.concatenate([routing.links.a_mtu, routing.links.b_mtu])
    first, kind = distinct_rows(
        fabric.model_number[fabric.end_device], fabric.port_mode[fabric.end_port], length_m, mtu
    )
    sizes = []
    for end in first:
        model, mode = fabric.devices[fabric.end_device[end]].model, fabric.ports[fabric.end_port[end]].mode
        sizes.append(
            port_headroom(model, mode, length_m[end], int(mtu[end])) if isinstance(model, Switch) else (0, 0, 0)
        )
    return Headroom(*np.array(sizes)[kind].reshape(2, -1, 3).transpose(2, 1, 0))
