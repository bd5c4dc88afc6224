"""Gives out AS numbers: the usual ones by position, and others where a switch that stands has taken those."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator

import numpy as np

from fabricdesign.compiler.standing import NEW, standing_devices
from fabricdesign.compiler.topology import WiredNetwork
from fabricdesign.enums import NetworkName
from fabricdesign.errors import IntentError, Key
from fabricdesign.model import CORE, LEAF, SPINE, Bools, Fabric, Ints, Network

_ASN_BLOCK = 100
_LAST_ASN = 4_294_967_294
_RESERVED_ASNS = (23_456, 65_535)  # RFC 6793 and RFC 7300.


def as_numbers(network: WiredNetwork, standing: Network | None) -> Ints:
    """Give each device its ASN, or raise an `IntentError` if a new one would be reserved or past the last."""
    asn = _usual_as_numbers(network)
    if standing is None or standing.routing is None:
        if obstacle := _obstacle(network, asn):
            raise IntentError.at(_key(network), obstacle, "start lower, or leave it out for a 4-byte private range")
        return asn

    start = network.sizing.spec.asn_start
    standing_start = standing.sizing.spec.asn_start
    if start != standing_start:
        message = f"the switches of the baseline are numbered from {standing_start}, and they keep their AS numbers"
        fix = "leave it out, or renumber every switch by building without `baseline`"
        raise IntentError.at(_key(network), message, fix)
    standing_asn = standing.routing.routers.asn
    old_index = standing_devices(standing.fabric, network.fabric)
    is_new = old_index == NEW
    asn = np.where(is_new, asn, standing_asn[old_index])
    asn = _with_new_switches_numbered(network.fabric, asn, is_new, start, taken=set(standing_asn.tolist()))
    if obstacle := _obstacle(network, asn[is_new]):
        fix = "add fewer switches, or renumber them all by building without `baseline` and without this key"
        raise IntentError.at(_key(network), obstacle, fix)
    return asn


def _usual_as_numbers(network: WiredNetwork) -> Ints:
    """Number the switches after RFC 7938, section 5.2.1: each leaf, each pod's spines, and all cores together.

    Sharing a number is what makes BGP refuse a path that turns back up. Whole hundreds above the start are kept for
    the upper tiers (+0 the first pod, +100 the cores, +200 the second pod, and so on) and leaves take the numbers
    between, so neither more leaves nor more pods move any. Hosts get 0.
    """
    fabric = network.fabric
    start = network.sizing.spec.asn_start
    leaf_offset = fabric.position
    if (fabric.tier == SPINE).any():
        hundreds_skipped = 1 + fabric.position // (_ASN_BLOCK - 1)
        leaf_offset = fabric.position + hundreds_skipped
    spine_offset = np.where(fabric.pod == 0, 0, _ASN_BLOCK * (fabric.pod + 1))
    return np.select(
        [fabric.tier == LEAF, fabric.tier == SPINE, fabric.tier == CORE],
        [start + leaf_offset, start + spine_offset, start + _ASN_BLOCK],
        0,
    )


def _with_new_switches_numbered(fabric: Fabric, usual: Ints, is_new: Bools, start: int, taken: set[int]) -> Ints:
    """Let each new switch share the ASN of its standing peers, or else take its usual one, or else the next free."""
    asn = usual.copy()
    displaced = []
    for group in _groups_sharing_an_asn(fabric, is_new):
        new = group[is_new[group]]
        standing = group[~is_new[group]]
        if len(standing):
            for switch in new.tolist():
                in_its_plane = standing[fabric.plane[standing] == fabric.plane[switch]]
                peers = in_its_plane if len(in_its_plane) else standing
                asn[switch] = Counter(asn[peers].tolist()).most_common(1)[0][0]
        elif int(usual[new[0]]) in taken:
            displaced.append(new)
        else:
            taken.add(int(usual[new[0]]))
    for new in displaced:
        number = _next_free_asn(int(usual[new[0]]), int(fabric.tier[new[0]]), start, taken)
        taken.add(number)
        asn[new] = number
    return asn


def _groups_sharing_an_asn(fabric: Fabric, is_new: Bools) -> Iterator[Ints]:
    """List each new leaf, and the spines of each pod and all cores, where any of them is new."""
    for leaf in np.flatnonzero(is_new & (fabric.tier == LEAF)).tolist():
        yield np.array([leaf])
    is_spine = fabric.tier == SPINE
    for pod in np.unique(fabric.pod[is_new & is_spine]).tolist():
        yield np.flatnonzero(is_spine & (fabric.pod == pod))
    if (is_new & (fabric.tier == CORE)).any():
        yield np.flatnonzero(fabric.tier == CORE)


def _next_free_asn(usual: int, tier: int, start: int, taken: set[int]) -> int:
    """Find the next number of the kind that this tier has. The cores' number stays free for a third tier."""
    number = usual
    if tier == LEAF:
        while number in taken or (number - start) % _ASN_BLOCK == 0:
            number += 1
    else:
        while number in taken or number == start + _ASN_BLOCK:
            number += _ASN_BLOCK
    return number


def _obstacle(network: WiredNetwork, asn: Ints) -> str:
    """Say why these AS numbers can't be used. The text is empty if they can."""
    last = int(asn.max(initial=0))
    needed = f"the switches need AS numbers from {network.sizing.spec.asn_start} to {last}"
    if reserved := [number for number in _RESERVED_ASNS if number in asn]:
        return f"{needed}, and {reserved[0]} is reserved"
    if last > _LAST_ASN:
        return f"{needed}, but they end at {_LAST_ASN}"
    return ""


def _key(network: WiredNetwork) -> Key:
    section = "routing" if network.name == NetworkName.GPU else network.name
    return (section, "asn_start")
