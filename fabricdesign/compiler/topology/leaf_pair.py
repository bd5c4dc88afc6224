"""Sizes a front end without spines: one pair of leaves, joined by peer links.

Every host is on both leaves, so either leaf reaches it directly. The peer links carry what one leaf can't deliver:
packets for a host whose link to it is down, for the address of a link on the other leaf, and for a lost border router.
They stand in for uplinks, so the same ratio holds.

Peer links take at least two cages, so that no one cable or transceiver parts the leaves.
"""

from __future__ import annotations

import math
from dataclasses import replace
from fractions import Fraction

from fabricdesign.errors import Conflict, Edit, IntentError
from fabricdesign.intent import FabricSpec, TierSpec
from fabricdesign.model import Shape, Sizing
from fabricdesign.units import ceil_div, counted, ratio_text

KEY = ("frontend", "spines")
_WITH_SPINES = Edit(KEY, "true")
_FEWEST_PEER_CAGES = 2
"""With two, the leaves stay joined when a cable or a transceiver fails."""
_RATIOS_TO_TRY = (2, 3, 4, 7, 15)


def size_leaf_pair(spec: FabricSpec) -> Sizing:
    """Size the pair, or raise an `IntentError` if it can't serve the hosts."""
    refuse_several_halls(len(spec.servers_by_hall(spec.servers)))
    leaf = spec.leaf
    if not _fits(leaf, spec.servers):
        peer_links = peer_links_needed(leaf, spec.servers)
        message = (
            f"{leaf.title('leaf')} has too few ports for {counted(spec.servers, 'host link')} "
            f"and the {counted(peer_links, 'peer link')} that {ratio_text(leaf.ratio)} needs"
        )
        edits = [_WITH_SPINES]
        ratios = (ratio for ratio in map(Fraction, _RATIOS_TO_TRY) if _fits(replace(leaf, ratio=ratio), spec.servers))
        if ratio := next(ratios, None):
            edits.insert(0, Edit(("frontend", "oversubscription"), ratio_text(ratio), "for fewer peer links"))
        raise IntentError(Conflict.with_edits(KEY, message, edits))
    shape = Shape(
        servers_per_rail_group=spec.servers,
        leaves_per_rail_group=spec.rails,
        rail_groups=1,
        rail_groups_per_pod=1,
        peer_links=peer_links_needed(leaf, spec.servers),
    )
    return Sizing(spec, shape)


def refuse_several_halls(halls: int) -> None:
    if halls > 1:
        message = f"the front end has hosts in {halls} halls, and one pair of leaves serves one hall"
        raise IntentError.at(KEY, message, str(_WITH_SPINES))


def peer_links_needed(leaf: TierSpec, host_links: int) -> int:
    """Count the peer links for a leaf with this many host links. They fill whole cages."""
    by_ratio = math.ceil(host_links * leaf.down.gbps / (leaf.ratio * leaf.up.gbps))
    return max(_FEWEST_PEER_CAGES, ceil_div(by_ratio, leaf.up.ports)) * leaf.up.ports


def _fits(leaf: TierSpec, host_links: int) -> bool:
    peer_links = peer_links_needed(leaf, host_links)
    return peer_links <= leaf.ports(leaf.up) and host_links <= leaf.free_downlinks(peer_links)
