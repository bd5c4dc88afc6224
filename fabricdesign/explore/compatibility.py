"""Rules out, before anything is built, a switch that nothing in the catalog joins to the servers."""

from __future__ import annotations

from itertools import product

from fabricdesign.catalog import fit
from fabricdesign.errors import IntentError
from fabricdesign.intent import Spec


def refuse_unjoinable(spec: Spec) -> None:
    """It asks less of a part than cabling does, so it refuses nothing that could be built."""
    fabric, catalog = spec.fabric, spec.catalog
    modes, protocol = (fabric.host.mode, fabric.leaf.down), fabric.protocol
    pairs = product(*(fit.transceivers_for(catalog, mode, protocol, linear=True) for mode in modes))
    cables = product(catalog.assemblies.values(), (modes, modes[::-1]))
    if all(fit.pair_mismatch(*pair) for pair in pairs) and all(
        fit.direct_attach_mismatch(cable, head, leg, protocol) for cable, (head, leg) in cables
    ):
        message = f"no optics or cable in the catalog join {fabric.host.server.id} to {fabric.leaf.switch.id}"
        raise IntentError.at(("switch",), message, "add such parts to a catalog of your own")
