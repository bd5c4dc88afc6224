"""The part of an Ethernet fabric that is booted: few enough switches for one machine, in the same tiers and roles."""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Iterable, Iterator

import numpy as np

from fabricdesign.errors import InputError
from fabricdesign.model import LEAF, SERVER, Fabric, Ints, Network
from fabricdesign.model.columns import distinct_rows, ordinals

MOST_SWITCHES = 24
# BGP's work grows with the sessions. A link also takes two entries of the kernel's neighbor table, which all
# namespaces share and which holds 1,024 by default.
MOST_LINKS = 192
_LEAVES_BEFORE_WIDTH = 6
_ENOUGH_LEAVES = 4


def cut(network: Network, most_switches: int = MOST_SWITCHES, wanted: Collection[str] = ()) -> Network:
    """The switches, links and server ports to boot, with the `wanted` switches if they all fit. Its first leaf is the
    one that keeps its width."""
    fabric = network.fabric
    devices = fabric.tier != SERVER
    if devices.sum() > most_switches or (fabric.link_tier != SERVER).sum() > MOST_LINKS:
        chosen = _Choice(network, most_switches).switches([n for n, name in enumerate(fabric.names) if name in wanted])
        devices = np.isin(np.arange(len(devices)), sorted(chosen))
    rows = np.flatnonzero(devices[fabric.links.b] & (devices[fabric.links.a] | (fabric.link_tier == SERVER)))
    to_host = fabric.link_tier[rows] == SERVER
    hosts = _host_links(network, rows[to_host])
    kept = np.concatenate([hosts, _thinned(fabric, rows[~to_host], int(fabric.links.b[hosts].min()))])
    devices[fabric.links.a[hosts]] = True
    return network.without(np.setdiff1d(np.arange(len(fabric.links)), kept)).only(devices)


def first_uplinks(fabric: Fabric) -> Ints:
    """The rows that lead up from the first leaf that has servers."""
    return np.flatnonzero(fabric.links.a == fabric.links.b[fabric.link_tier == SERVER].min())


def slice_notes(whole: Network, part: Network) -> Iterator[str]:
    """What the slice leaves out, and so can't vouch for."""
    had, has = _census(whole), _census(part)
    if fewer := [f"{has[what]:,} of {count:,} {what}" for what, count in had.items() if has[what] < count]:
        yield f"This is a slice: {', '.join(fewer)}. The configs are whole, so their other peers stay down."
    for tier, role in enumerate(("leaf", "spine"), LEAF):
        full, booted = (
            int(np.bincount(f.links.a[f.link_tier == tier]).max(initial=0)) for f in (whole.fabric, part.fabric)
        )
        if booted < full:
            yield f"The widest {role} has {booted} of its {full} uplinks, so wider ECMP is not proven."


def _census(network: Network) -> dict[str, int]:
    assert network.routing
    fabric, tenant = network.fabric, network.routing.routers.tenant
    return {
        "leaves": len(fabric.leaves),
        "spines": len(fabric.spines),
        "cores": len(fabric.cores),
        "links between switches": int((fabric.link_tier != SERVER).sum()),
        "separate networks (planes or rails)": len({leaf.plane for leaf in fabric.leaves}),
        "pods": len({leaf.pod for leaf in fabric.leaves}),
        "tenants": len(np.unique(tenant[tenant >= 0])),
    }


def _host_links(network: Network, rows: Ints) -> Ints:
    """One for each leaf and tenant, or two where that tenant has no other leaf to send to."""
    assert network.routing
    fabric = network.fabric
    leaf, tenant = fabric.links.b[rows], network.routing.routers.tenant[fabric.links.a[rows]]
    first, group = distinct_rows(leaf, tenant)
    reach = distinct_rows(fabric.plane[leaf], tenant)[1]
    alone = np.bincount(reach[first])[reach] == 1
    last = np.bincount(group)[group] - 1
    return np.asarray(rows[(ordinals(group) == 0) | (alone & (ordinals(group) == last))])


def _thinned(fabric: Fabric, rows: Ints, first_leaf: int) -> Ints:
    """Fewer parallel links, if there are too many. The first leaf keeps all of its own, and any pair at least one."""
    if len(rows) <= MOST_LINKS:
        return rows
    lower = fabric.links.a[rows]
    ordinal = np.where(lower == first_leaf, 0, ordinals(distinct_rows(lower, fabric.links.b[rows])[1]))
    return np.asarray(rows[ordinal < max(1, np.sort(ordinal)[MOST_LINKS])])


class _Choice:
    def __init__(self, network: Network, most_switches: int) -> None:
        assert network.routing
        self._fabric, self._most = network.fabric, most_switches
        links, to_host = self._fabric.links, self._fabric.link_tier == SERVER
        self._chosen: set[int] = set()
        self._above: dict[int, list[int]] = {}
        self._first_below: dict[int, int] = {}
        for row in distinct_rows(links.a, links.b)[0]:
            if not to_host[row]:
                self._above.setdefault(int(links.a[row]), []).append(int(links.b[row]))
                self._first_below.setdefault(int(links.b[row]), int(links.a[row]))
        self._tenants: dict[int, set[int]] = {}
        tenants = network.routing.routers.tenant[links.a[to_host]]
        for leaf, tenant in sorted(set(zip(links.b[to_host].tolist(), tenants.tolist(), strict=True))):
            self._tenants.setdefault(leaf, set()).add(tenant)
        self._islands: dict[int, list[int]] = {}
        for leaf in self._tenants:
            self._islands.setdefault(int(self._fabric.plane[leaf]), []).append(leaf)

    def switches(self, wanted: Iterable[int]) -> set[int]:
        """In order of worth, each while there is room."""
        leaves, *others = self._islands.values()
        if not self._add(least := self._skeleton(leaves)):
            message = f"the smallest slice with this design's tiers has {len(least)} switches, not {self._most}"
            raise InputError.at((), message, f"allow {len(least)} or more")
        self._add(set().union(*map(self._attached, wanted)))
        for other in others[:1]:
            self._add(self._skeleton(other))
        self._add_tenants(leaves, _LEAVES_BEFORE_WIDTH)
        self._add_above(leaves[:1])
        self._add_tenants(leaves, self._most)
        for leaf in reversed(leaves):
            if len(self._chosen.intersection(leaves)) < _ENOUGH_LEAVES:
                self._add(self._joined(leaf))
        self._add_above(self._above.get(leaves[0], [])[:1])
        self._add_above(sorted(self._chosen))
        return self._chosen

    def _add(self, switches: set[int]) -> bool:
        if fits := len(self._chosen | switches) <= self._most:
            self._chosen |= switches
        return fits

    def _add_above(self, switches: Iterable[int]) -> None:
        for switch in switches:
            for upper in self._above.get(switch, []) if switch in self._chosen else []:
                self._add({upper})

    def _skeleton(self, leaves: list[int]) -> set[int]:
        """Two leaves of the first pod and one of the next, with two ways between them."""
        pod = self._fabric.pod
        near = [leaf for leaf in leaves if pod[leaf] == pod[leaves[0]]]
        far = [leaf for leaf in leaves if pod[leaf] != pod[leaves[0]]]
        return set().union(*map(self._joined, near[:2] + far[:1]))

    def _attached(self, switch: int) -> set[int]:
        """The switch, a way down from it to a leaf, and what joins that leaf to others."""
        if switch in self._first_below:
            return {switch} | self._attached(self._first_below[switch])
        leaves = self._islands.get(int(self._fabric.plane[switch]))
        return self._joined(switch) | self._skeleton(leaves) if leaves else set()

    def _joined(self, leaf: int) -> set[int]:
        """The leaf, with the spines and cores of two separate ways to its island's first leaf."""
        first, own = self._islands[int(self._fabric.plane[leaf])][0], self._above.get(leaf, [])
        joined = {leaf}
        for spine in self._above.get(first, [])[:2]:
            cores = [core for core in self._above.get(spine, []) if core not in joined][:1]
            below = [s for s in own if s not in joined and set(cores) & set(self._above.get(s, []))]
            joined |= {spine, *cores, *([] if spine in own else below[:1])}
        return joined

    def _add_tenants(self, leaves: list[int], most_leaves: int) -> None:
        """Until each tenant is on two leaves. One that is on none comes first."""
        while len(booted := self._chosen.intersection(leaves)) < most_leaves:
            seen = Counter(tenant for leaf in booted for tenant in self._tenants[leaf])
            worth = {
                leaf: sum(max(0, 2 - seen[t]) for t in self._tenants[leaf]) for leaf in leaves if leaf not in booted
            }
            wanted = sorted((leaf for leaf in worth if worth[leaf]), key=lambda leaf: -worth[leaf])
            if not any(self._add(self._joined(leaf)) for leaf in wanted):
                return
