"""With `grow_to`, everything is solved at full size and cut down, so a smaller build is a part of the full one."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from fabricdesign.compiler.stages import assemble, compile_spec
from fabricdesign.enums import NetworkName
from fabricdesign.errors import IntentError
from fabricdesign.intent import load_spec
from fabricdesign.model import CORE, SERVER, Design, Growth, MediaChoice, Network


def cut_down(full: Design) -> Design:
    spec, networks = full.spec, {}
    later = {server.name for server in full.fabric.servers[spec.servers :]}
    for name, network in full.networks.items():
        networks[name] = _without(network, later)
        later |= set(network.fabric.names) - set(networks[name].fabric.names)
    design = assemble(spec, full.floor, networks, full.media)
    return replace(design, media=_media(design, full.media), growth=_growth(design))


def _without(network: Network, later: set[str]) -> Network:
    """A switch is built once it has something under it."""
    fabric, sizing = network.fabric, network.sizing
    kept = (fabric.tier == SERVER) & np.array([name not in later for name in fabric.names])
    if network.name != NetworkName.MANAGEMENT:  # Its hosts go by rack, so those built now are not its first ones.
        sizing = sizing.cut_to(int(kept[fabric.endpoints.server].sum()) // (sizing.spec.rails * sizing.spec.planes))
    for below in range(CORE if sizing.shape.cores else CORE - 1):
        kept[fabric.links.b[(fabric.link_tier == below) & kept[fabric.links.a]]] = True
    return replace(network.only(kept), sizing=sizing)


def _media(design: Design, full: MediaChoice) -> MediaChoice:
    """Today's part of the choice, which is no further from its bound than the whole is."""
    lines = [line for line in design.bom if line.kind != "switch"]
    cost = round(sum(line.cost for line in lines), 2)
    power_w = round(sum(line.power_w for line in lines), 1)
    bound_w = None if full.bound_w is None else power_w - (full.power_w - full.bound_w)
    return replace(full, cost=cost, bound=cost - (full.cost - full.bound), power_w=power_w, bound_w=bound_w)


def _amounts(design: Design) -> tuple[int, int, float]:
    return (
        sum(len(network.fabric.switches) for network in design.networks.values()),
        sum(len(network.fabric.links) for network in design.networks.values()),
        sum(line.cost for line in design.bom),
    )


def _growth(design: Design) -> Growth | None:
    """None where the intent makes no sense without its growth."""
    intent = design.intent.as_data()
    # What is counted or named for the full size has no meaning at today's.
    intent.pop("tenants", None)
    for key in ("grow_to", "leaves", "spines", "cores"):
        intent["topology"].pop(key, None)
    for rack in intent["site"].get("racks", ()):
        rack.pop("devices", None)
    try:
        plain = compile_spec(load_spec(intent))
    except IntentError:
        return None
    now, least = _amounts(design), _amounts(plain)
    full_gpus = design.spec.fabric.servers * design.spec.fabric.rails
    # The design with the fewest switches may have more links or dearer cables, and then none are bought early.
    return Growth(full_gpus, max(0, now[0] - least[0]), max(0, now[1] - least[1]), max(0, round(now[2] - least[2], 2)))
