"""PFC headroom: the bytes that can still arrive after a pause is sent, inflated for half-empty buffer cells.

The arithmetic gives the published buffer tables of Spectrum switches, for the worst case of 64-byte packets. For
other chips it is an estimate, and their configs keep the vendor's own profile.
"""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np

from fabricdesign.catalog import PortMode, Switch
from fabricdesign.model import Cables, Fabric, RoutingPlan
from fabricdesign.model.columns import distinct_rows
from fabricdesign.model.lossless import Headroom

STOCK_CABLE_M = 100
"""The cable for which an OS is taken to size its default headroom, as Cumulus Linux and Junos do."""
_KIB = 1024
_SIGNAL_M_PER_S = 1.98e8
_MAC_PHY_DELAY_BYTES = 0.8 * _KIB
_SMALLEST_PACKET_BYTES = 64
_USUAL_CELL_BYTES = 256
_PAUSE_QUANTUM_BYTES = 64
_PAUSE_QUANTA_BY_GBPS = {100: 394, 200: 453, 400: 905, 800: 905, 1600: 1810}
"""How many quanta a peer may still send once it is paused (IEEE 802.3 annex 31B). 1.6T is extrapolated."""
_TILED_SPECTRUM_GENERATIONS = (4, 5)
_TILE_DELAY_BYTES_PER_GBPS = 15
_XON_BYTES = 19 * _KIB
_SPECTRUM_6_XON_BYTES = 42 * _KIB
_SPECTRUM_6_EXTRA_XOFF_BYTES = 18 * _KIB


class PortHeadroom(NamedTuple):
    """The buffer that one port needs for its lossless priority."""

    xoff_bytes: int
    xon_bytes: int
    size_bytes: int
    """All that the port reserves."""


def in_flight_bytes(switch: Switch, gbps: int, length_m: float, mtu: int) -> float:
    """Count the bytes that can still arrive after a port has sent a pause."""
    # The pause travels to the peer, and the peer's last bytes travel back.
    round_trip_bytes = 2 * length_m / _SIGNAL_M_PER_S * gbps * 1e9 / 8
    peer_response_bytes = _PAUSE_QUANTUM_BYTES * _PAUSE_QUANTA_BY_GBPS[gbps]
    arriving_bytes = mtu + round_trip_bytes + _MAC_PHY_DELAY_BYTES + peer_response_bytes
    if switch.spectrum_generation in _TILED_SPECTRUM_GENERATIONS:
        arriving_bytes += _TILE_DELAY_BYTES_PER_GBPS * gbps
    return arriving_bytes


def xoff_bytes(switch: Switch, gbps: int, length_m: float, mtu: int) -> int:
    """Count the buffer that those bytes can fill."""
    # Even the smallest packet takes a whole cell.
    cell_inflation = math.ceil((switch.cell_bytes or _USUAL_CELL_BYTES) / _SMALLEST_PACKET_BYTES)
    xoff = _whole_kib(_KIB + in_flight_bytes(switch, gbps, length_m, mtu) * cell_inflation)
    if switch.spectrum_generation == 6:
        xoff += _SPECTRUM_6_EXTRA_XOFF_BYTES
    return xoff


def port_headroom(switch: Switch, mode: PortMode, length_m: float, mtu: int) -> PortHeadroom:
    """Size one port's headroom. A port of eight lanes takes twice the xon, and room for one more packet."""
    xoff = xoff_bytes(switch, mode.gbps, length_m, mtu)
    xon = _SPECTRUM_6_XON_BYTES if switch.spectrum_generation == 6 else _XON_BYTES
    extra_bytes = 0
    if mode.cage.lanes // mode.ports == 8:
        xon *= 2
        extra_bytes = mtu
    return PortHeadroom(xoff, xon, _whole_kib(xon + xoff + extra_bytes))


def link_headroom(fabric: Fabric, cables: Cables, routing: RoutingPlan) -> Headroom:
    """Size the headroom at both ends of every link. Ends alike in model, mode, length and MTU are worked out once."""
    length_m = np.tile(cables.length_m, 2)
    mtu = np.concatenate([routing.links.a_mtu, routing.links.b_mtu])
    examples, kind = distinct_rows(
        fabric.model_number[fabric.end_device], fabric.port_mode[fabric.end_port], length_m, mtu
    )
    by_kind = []
    for end in examples:
        model = fabric.devices[fabric.end_device[end]].model
        mode = fabric.ports[fabric.end_port[end]].mode
        if isinstance(model, Switch):
            by_kind.append(port_headroom(model, mode, length_m[end], int(mtu[end])))
        else:
            by_kind.append(PortHeadroom(0, 0, 0))
    # All `a` ends come before all `b` ends; this gives each figure a row for each link and a column for each end.
    xoff, xon, size = np.array(by_kind)[kind].reshape(2, -1, 3).transpose(2, 1, 0)
    return Headroom(xoff_bytes=xoff, xon_bytes=xon, size_bytes=size)


def _whole_kib(size_bytes: float) -> int:
    return math.ceil(size_bytes / _KIB) * _KIB
