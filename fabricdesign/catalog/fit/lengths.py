"""Checks a cable's length: against its route, the transceivers' reach and loss budget, and the lengths on sale."""

from __future__ import annotations

from math import inf
from typing import TYPE_CHECKING

from fabricdesign.catalog.fit.ports import Failure, LinkEnd, Mismatch
from fabricdesign.catalog.parts import Cable, PatchCable, Transceiver

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

_FIBER_DB_PER_KM = {"single-mode": 0.4, "multi-mode": 3.0}


def legs_together(rows_apart: NDArray[np.int64], racks_apart: NDArray[np.int64]) -> NDArray[np.bool_]:
    """Tell which pairs of racks one breakout cable can serve: the same rack, or two adjacent ones.

    A breakout's legs part only near their ends.
    """
    return (rows_apart == 0) & (racks_apart <= 1)  # type: ignore[no-any-return]


def route_mismatch(cable: Cable, length_m: float, longest_route_m: float) -> Mismatch | None:
    """Check that a cable is as long as the longest route that one of its legs takes."""
    if length_m >= longest_route_m:
        return None
    reason = f"{length_m:g} m of cable on a route of {longest_route_m:g} m"
    if cable.legs > 1:
        reason += ": all legs of a breakout have one length"
    return Mismatch(Failure.OUT_OF_SPEC, reason, cause="short breakout" if cable.legs > 1 else "short cable")


def reach_m(transceiver: Transceiver, cable: PatchCable) -> float:
    """Find the longest that this cable may be ordered, by the transceiver's rated reach and by its loss budget."""
    rated_m = transceiver.reach_m.get(cable.grade, 0.0)
    left_for_fiber_db = transceiver.loss_db.get(cable.grade, inf) - _panel_loss_db(cable)
    by_loss_m = 1000 * left_for_fiber_db / _FIBER_DB_PER_KM[cable.fiber]
    # Without rounding, a cable that exactly meets the budget could miss it by a floating-point error.
    return round(min(rated_m, by_loss_m) - cable.patch_m, 6)


def _panel_loss_db(cable: PatchCable) -> float:
    return cable.panel_connections * cable.connection_db


def length_mismatch(a: LinkEnd, b: LinkEnd, cable: Cable, length_m: float) -> Mismatch | None:
    """Check that both transceivers reach this far, and that the cable is sold in this length."""
    if isinstance(cable, PatchCable):
        for transceiver in (a.transceiver, b.transceiver):
            if transceiver and length_m > reach_m(transceiver, cable):
                return _out_of_reach(transceiver, cable, length_m)
    if cable.discontinued:
        return Mismatch(Failure.NOT_ORDERABLE, f"{cable.id} is discontinued")
    made_to_m = cable.made_to_m or 0
    if length_m not in cable.lengths_m and length_m > made_to_m:
        longest_m = max([*cable.lengths_m, made_to_m])
        reason = f"{cable.id} is not sold in {length_m:g} m; the longest is {longest_m:g} m"
        return Mismatch(Failure.NOT_ORDERABLE, reason, cause=f"lengths of {cable.id}")
    return None


def _out_of_reach(transceiver: Transceiver, cable: PatchCable, length_m: float) -> Mismatch:
    """Say which limit a cable that is too long breaks: the rated reach, or else the loss budget."""
    path_m = length_m + cable.patch_m
    rated_m = transceiver.reach_m.get(cable.grade, 0)
    if path_m > rated_m:
        path = f"{length_m:g} m"
        if cable.patch_m:
            path += f" with {cable.patch_m:g} m of patch cables"
        reason = f"{path} is past the {rated_m:g} m that {transceiver.id} reaches on {cable.grade}"
        return Mismatch(Failure.OUT_OF_SPEC, reason, cause=f"reach of {transceiver.id} on {cable.grade}")
    loss_db = path_m / 1000 * _FIBER_DB_PER_KM[cable.fiber] + _panel_loss_db(cable)
    reason = (
        f"{length_m:g} m and {cable.panel_connections} panel connections lose {loss_db:.2f} dB; "
        f"{transceiver.id} allows {transceiver.loss_db[cable.grade]:g} dB"
    )
    return Mismatch(Failure.OUT_OF_SPEC, reason, cause=f"loss budget of {transceiver.id} on {cable.grade}")
