"""Builds a network's `Cables` from columns that say which parts each link has, and works out the FEC that they need."""

from __future__ import annotations

from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from fabricdesign.catalog import Cable, Transceiver, fit
from fabricdesign.intent import Spec
from fabricdesign.model import Cables, Design, Fabric, Floats, Ints
from fabricdesign.model.columns import distinct_rows
from fabricdesign.records import dataclass

NO_TRANSCEIVER = -1
"""Marks a link end whose cable has its own plug."""


@dataclass(frozen=True)
class SiteParts:
    """Every cable and transceiver that a design may have, in the order in which `Cables` numbers them."""

    cables: tuple[Cable, ...]
    transceivers: tuple[Transceiver, ...]

    @classmethod
    def of(cls, spec: Spec) -> SiteParts:
        """List the catalog's parts, the patch cables with the site's own panel loss where the intent states one."""
        patch_cables = list(spec.catalog.cords.values())
        panel_loss_db = spec.intent.cabling.panel_loss_db
        if panel_loss_db is not None:
            patch_cables = [cable.model_copy(update={"connection_db": panel_loss_db}) for cable in patch_cables]
        return cls((*spec.catalog.assemblies.values(), *patch_cables), tuple(spec.catalog.modules.values()))

    def with_parts_of(self, baseline: Design) -> SiteParts:
        """Add the parts that a baseline has, and that the catalog no longer does."""
        cables = {part.id: part for part in self.cables}
        transceivers = {part.id: part for part in self.transceivers}
        for network in baseline.networks.values():
            cables |= {part.id: part for part in network.cables.cable_parts if part.id not in cables}
            transceivers |= {part.id: part for part in network.cables.transceivers if part.id not in transceivers}
        return SiteParts(tuple(cables.values()), tuple(transceivers.values()))

    @cached_property
    def index_by_id(self) -> dict[str, int]:
        """Each part's index in `cables` or in `transceivers`."""
        indexes = {part.id: index for index, part in enumerate(self.cables)}
        return indexes | {part.id: index for index, part in enumerate(self.transceivers)}


def cable_table(
    fabric: Fabric,
    parts: SiteParts,
    *,
    cable: Ints,
    part: Ints,
    route_m: Floats,
    length_m: Floats,
    a_transceiver: Ints,
    b_transceiver: Ints,
    label: NDArray[np.object_] | None = None,
) -> Cables:
    """Put together the cables of a fabric's links. The columns are those of `Cables`, and index into `parts`."""
    return Cables(
        cable_parts=parts.cables,
        transceivers=parts.transceivers,
        cable=cable,
        part=part,
        route_m=route_m,
        length_m=length_m,
        a_transceiver=a_transceiver,
        b_transceiver=b_transceiver,
        fec=_fec_modes(fabric, parts, part, np.concatenate([a_transceiver, b_transceiver])),
        label=label,
    )


def _fec_modes(fabric: Fabric, parts: SiteParts, cable_part: Ints, end_transceiver: Ints) -> NDArray[np.object_]:
    """Name the FEC mode at the `a` and `b` end of each link. Ends alike in mode and media are looked up once."""
    end_cable_part = np.tile(cable_part, 2)
    examples, kind = distinct_rows(fabric.port_mode[fabric.end_port], end_transceiver, end_cable_part)
    fec_by_kind = []
    for end in examples:
        transceiver = None
        if end_transceiver[end] != NO_TRANSCEIVER:
            transceiver = parts.transceivers[end_transceiver[end]]
        link_end = fit.LinkEnd(fabric.ports[fabric.end_port[end]].mode, transceiver)
        fec_by_kind.append(fit.fec(link_end, parts.cables[end_cable_part[end]], fabric.protocol))
    return np.array(fec_by_kind, object)[kind].reshape(2, -1).T
