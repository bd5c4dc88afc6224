"""Groups the parts of the switch graph into networks, and picks the GPU fabric."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from fabricdesign.errors import InputError, suggest
from fabricdesign.existing.inference.graph import commonest, natural
from fabricdesign.existing.inference.tiers import Tiers
from fabricdesign.model import LEAF
from fabricdesign.model.discovered import ObservedLink
from fabricdesign.units import counted, speed_text

_MANAGEMENT_GBPS = 10
_USUAL_RAILS = (1, 2, 4, 8, 16)


@dataclass(eq=False)
class Island:
    """Switches that reach each other without passing a host."""

    switches: list[str] = field(default_factory=list)
    host_links: list[ObservedLink] = field(default_factory=list)
    """With the host as `a`."""
    managed: int = 0
    """Other switches' management ports on it."""
    tiers: int = 0

    @property
    def hosts(self) -> Counter[str]:
        return Counter(link.a.device for link in self.host_links)

    @property
    def gbps(self) -> int:
        """0 where not known."""
        return commonest([link.speed_gbps or 0 for link in self.host_links] or [0])

    @property
    def links_per_host(self) -> int:
        """Each link has a vote, so that many hosts with one link don't outvote the servers."""
        hosts = self.hosts
        return commonest([hosts[link.a.device] for link in self.host_links] or [0])

    @property
    def ports(self) -> set[str]:
        """The hosts' port names, but for rare ones."""
        counts = Counter(link.a.port for link in self.host_links if link.a.port)
        most = max(counts.values(), default=0)
        return {port for port, count in counts.items() if 4 * count >= most}

    @property
    def port_family(self) -> str:
        return commonest([re.sub(r"[^a-z].*", "", link.a.port.lower())[:2] for link in self.host_links] or [""])

    def add(self, other: Island) -> Island:
        self.switches += other.switches
        self.host_links += other.host_links
        self.managed, self.tiers = self.managed + other.managed, max(self.tiers, other.tiers)
        return self


@dataclass(frozen=True, eq=False)
class FoundNetwork:
    islands: tuple[Island, ...]

    @cached_property
    def whole(self) -> Island:
        whole = Island()
        for island in self.islands:
            whole.add(island)
        return whole

    @cached_property
    def name(self) -> str:
        """Its first switch, which `--network` takes."""
        return min(self.whole.switches, key=natural)

    @cached_property
    def label(self) -> str:
        return commonest([link.network for link in self.whole.host_links] or [""])

    @cached_property
    def manages(self) -> bool:
        return self.whole.managed > 1 or 0 < self.whole.gbps <= _MANAGEMENT_GBPS


def find_networks(tiers: Tiers, host_links: Iterable[ObservedLink], managed: Iterable[str]) -> list[FoundNetwork]:
    """`managed` has the far switch of each switch's management link."""
    islands: defaultdict[int, Island] = defaultdict(Island)
    for switch in sorted(tiers.part, key=natural):
        islands[tiers.part[switch]].add(Island([switch], tiers=tiers.tier[switch]))
    for link in host_links:
        islands[tiers.part[link.b.device]].host_links.append(link)
    for switch in managed:
        islands[tiers.part[switch]].managed += 1
    groups: list[list[Island]] = []
    for island in _with_cut_off_leaves(list(islands.values())):
        if group := next((group for group in groups if _parallel(group[0], island)), None):
            group.append(island)
        else:
            groups.append([island])
    return [FoundNetwork(tuple(own)) for group in groups for own in _by_port_family(group)]


def _with_cut_off_leaves(islands: list[Island]) -> list[Island]:
    """A leaf that has lost every uplink is still its fabric's: its hosts use that fabric's ports."""
    kept = [island for island in islands if island.tiers != LEAF]
    tiered = [island for island in kept if island.tiers > LEAF]
    for leaf in (island for island in islands if island.tiers == LEAF):
        ports, gbps = leaf.ports, leaf.gbps
        alike = [island for island in tiered if island.gbps == gbps and bool(island.managed) == bool(leaf.managed)]
        homes = [island for island in alike if ports and ports <= island.ports]
        if homes := homes or [island for island in alike if _completes(island, leaf)]:
            homes[0].add(leaf)
        else:
            kept.append(leaf)
    return kept


def _completes(island: Island, leaf: Island) -> bool:
    """Whether it is a rail's only leaf, as the eighth of a fabric with seven."""
    rails = island.links_per_host
    whole = rails not in _USUAL_RAILS and rails + leaf.links_per_host in _USUAL_RAILS
    return whole and leaf.port_family == island.port_family and leaf.hosts.keys() <= island.hosts.keys()


def _parallel(one: Island, other: Island) -> bool:
    """Planes, and the networks of a rail-only fabric, have one shape and speed, and serve the same hosts."""
    hosts, others = one.hosts.keys(), other.hosts.keys()

    def near(a: int, b: int) -> bool:
        return 3 * min(a, b) >= 2 * max(a, b)

    return (
        2 * len(hosts & others) >= max(len(hosts), len(others), 1)
        and (one.gbps, one.managed > 1) == (other.gbps, other.managed > 1)
        and near(one.links_per_host, other.links_per_host)
        and near(len(one.switches), len(other.switches))
    )


def _by_port_family(group: list[Island]) -> list[list[Island]]:
    """Breaks a tie: a front end may have just the shape of one rail."""
    families: defaultdict[str, list[Island]] = defaultdict(list)
    for island in group:
        families[island.port_family].append(island)
    return list(families.values()) if len(families) < len(group) else [group]


def choose(networks: Sequence[FoundNetwork], typed: str | None) -> tuple[FoundNetwork, str]:
    """The GPU fabric, and why."""
    if typed is not None:
        return _named(networks, typed), "--network names it"
    if not (served := [network for network in networks if network.whole.host_links]):
        fix = "add the servers' links, or name the servers with --hosts 'PATTERN'"
        raise InputError.at(("--cables",), "no host is linked to a switch, so there are no GPUs to review", fix)
    if len(served) == 1:
        return served[0], "it is the only network with hosts"
    if len(rivals := [network for network in served if not network.manages] or served) == 1:
        return rivals[0], "the others with hosts are for management"
    known = all(network.whole.gbps for network in rivals)
    size = {own: len(own.whole.host_links) * (own.whole.gbps if known else 1) for own in rivals}
    first, second = sorted(rivals, key=lambda own: (-size[own], -own.whole.links_per_host, natural(own.name)))[:2]
    figures = (
        counted(len(own.whole.host_links), "link") + f" of {speed_text(own.whole.gbps)}" * known
        for own in (first, second)
    )
    rank = "it ties for" if size[first] == size[second] else "it has"
    return first, "{} the most {} to hosts: {}, against {}".format(rank, "capacity" if known else "links", *figures)


def _named(networks: Sequence[FoundNetwork], typed: str) -> FoundNetwork:
    found = [own for own in networks if typed.lower() in map(str.lower, own.whole.switches)]
    found = found or [own for own in networks if own.label and own.label.lower() == typed.lower()]
    if len(found) != 1:
        names = [own.name for own in found or networks]
        message = f"'{typed}' names {'several networks' if found else 'no switch or network'}"
        raise InputError.at(("--network",), message, suggest(typed, names, f"name a switch: {', '.join(names[:8])}"))
    if not found[0].whole.host_links:
        raise InputError.at(("--network",), f"the network of {typed} has no hosts", "name a switch of another")
    return found[0]
