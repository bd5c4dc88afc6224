"""Decides where switches stand, which decides what copper and multi-mode reach, and what the loss of a rack takes."""

from __future__ import annotations

from collections.abc import Sequence

from fabricdesign.compiler.cabling.candidates import CandidateFinder
from fabricdesign.compiler.floor import lay_out
from fabricdesign.compiler.placement.cheapest import SwitchPlacement, place_switches
from fabricdesign.compiler.placement.resilient import lay_out_resiliently
from fabricdesign.compiler.topology import WiredNetwork
from fabricdesign.enums import Placement
from fabricdesign.intent import Spec
from fabricdesign.model import Design

__all__ = ["SwitchPlacement", "place_devices"]


def place_devices(
    spec: Spec, networks: Sequence[WiredNetwork], finder: CandidateFinder, baseline: Design | None = None
) -> SwitchPlacement:
    """Rack these networks' devices as `site.placement` says, around what stands and what is pinned."""
    if spec.placement == Placement.RESILIENT:
        return SwitchPlacement(lay_out_resiliently(spec, networks, finder, baseline))
    return place_switches(spec, lay_out(spec, networks, baseline), networks, finder, baseline)
