"""Links that a fabric's own pattern calls for, and that are not there."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from fabricdesign.existing.inference.graph import commonest, natural, parts
from fabricdesign.existing.inference.inferred import Inferred
from fabricdesign.model import LEAF, SPINE


@dataclass(frozen=True)
class UplinkGap:
    lower: str
    upper: str
    """Empty where links are spread unevenly by design, so that only their total can be compared."""
    found: int
    usual: int
    sure: bool
    """Whether a source lists all the links of either end."""


@dataclass(frozen=True)
class ServerGap:
    server: str
    slot: int
    leaf: str
    """Where its neighbors have that link; empty if they have none either."""
    sure: bool


def uplink_gaps(inferred: Inferred) -> list[UplinkGap]:
    """Also pairs with more links than usual."""
    tier = {device.name: device.tier for device in inferred.fabric.switches}
    down, gaps = Counter(link.b.device for link in inferred.links), list[UplinkGap]()
    down.update(link.b.device for link in inferred.other_hosts)
    for lower_tier in (LEAF, SPINE):
        pairs = Counter((own.a.device, own.b.device) for own in inferred.uplinks if tier[own.a.device] == lower_tier)
        part = parts((), pairs)
        layers: defaultdict[int, defaultdict[str, Counter[str]]] = defaultdict(lambda: defaultdict(Counter))
        for (lower, upper), count in pairs.items():
            layers[part[lower]][lower][upper] = count
        for layer in layers.values():
            gaps += _layer_gaps(layer, down, inferred.survey.collected)
        gaps += _without_uplinks(inferred, lower_tier, Counter(lower for lower, _ in pairs.elements()))
    return sorted(gaps, key=lambda gap: (tier[gap.lower], natural(gap.lower), natural(gap.upper)))


def _layer_gaps(layer: Mapping[str, Counter[str]], down: Counter[str], seen: frozenset[str]) -> Iterator[UplinkGap]:
    """For the leaves of a pod, or the spines of a core group."""
    uppers = {upper for own in layer.values() for upper in own}
    usual = commonest(count for own in layer.values() for count in own.values())
    total = commonest(own.total() for own in layer.values())
    # Where links don't divide evenly among the spines, most leaves are uneven alike.
    alike = sum(own.total() == total and len(own) == len(uppers) for own in layer.values())
    uneven_by_design = total % len(uppers) and 2 * alike > len(layer)
    most_down = max(down[lower] for lower in layer)
    for lower, own in layer.items():
        even = len(own) == len(uppers) and len(set(own.values())) == 1
        if even and own.total() * most_down >= total * down[lower]:
            continue  # Fewer uplinks for fewer hosts.
        if uneven_by_design:
            if own.total() < total:
                yield UplinkGap(lower, "", own.total(), total, lower in seen or uppers <= seen)
            continue
        for upper in uppers:
            if own[upper] != usual:
                yield UplinkGap(lower, upper, own[upper], usual, own[upper] > usual or lower in seen or upper in seen)


def _without_uplinks(inferred: Inferred, tier: int, totals: Counter[str]) -> Iterator[UplinkGap]:
    switches, seen = inferred.fabric.switches, inferred.survey.collected
    for device in (own for own in switches if own.tier == tier and own.name not in totals):
        island = [own for own in switches if own.plane == device.plane]
        if peers := [totals[own.name] for own in island if own.name in totals]:
            sure = device.name in seen or all(own.name in seen for own in island if own.tier == tier + 1)
            yield UplinkGap(device.name, "", 0, commonest(peers), sure)


def server_gaps(inferred: Inferred) -> list[ServerGap]:
    seen, gaps = inferred.survey.collected, []
    all_seen = all(switch.name in seen for switch in inferred.fabric.switches)
    for server, links in inferred.servers.slots.items():
        for slot, (link, leaf) in enumerate(zip(links, inferred.rails.homes[server], strict=True)):
            if link is None:
                gaps.append(ServerGap(server, slot, leaf, server in seen or leaf in seen or all_seen))
    return gaps
