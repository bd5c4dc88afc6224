"""Tells the sites of a network apart, since each may number its tenants on its own behind its DCI gateways."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence, Set
from functools import lru_cache
from itertools import permutations
from typing import Protocol, TypeVar

from fabricdesign.existing.inference.graph import connected_components
from fabricdesign.model import LEAF, SPINE
from fabricdesign.running.model.routing import EvpnInstance
from fabricdesign.running.model.switch import RunningSwitch
from fabricdesign.running.model.values import Value
from fabricdesign.running.network import RunningNetwork


class _Carrier(Protocol):
    """A VRF or a VLAN on one switch."""

    @property
    def switch(self) -> RunningSwitch: ...
    @property
    def instance(self) -> EvpnInstance: ...
    @property
    def vni(self) -> Value[int]: ...


C = TypeVar("C", bound=_Carrier)


@lru_cache(maxsize=1)
def sites_of(network: RunningNetwork) -> Mapping[str, int]:
    """Number the sets of switches that uplinks join. A link within a tier joins only switches that have none."""
    tiers = network.tiers
    routers = _routers_between_sites(network)
    pairs = [(a, b) for a, others in network.neighbors.items() for b in others if routers.isdisjoint((a, b))]
    uplinks = [(a, b) for a, b in pairs if a in tiers and b in tiers and tiers[a] != tiers[b]]
    tiered = {name for pair in uplinks for name in pair}
    spineless = [(a, b) for a, b in pairs if a not in tiered and b not in tiered]
    # One switch is no site: it is a spine that ends tunnels, or it hangs below the leaves.
    in_sites = tiered.union(a for a, _ in spineless)
    lone = {a: b for a, b in pairs if a not in in_sites}
    unlinked = [name for name, others in network.neighbors.items() if not others]
    unknown = [(name, unlinked[0]) for name in unlinked]
    return connected_components(network.switches, [*uplinks, *spineless, *lone.items(), *unknown])


def _routers_between_sites(network: RunningNetwork) -> set[str]:
    """Name the seeming spines that join a few leaves of one pod to a few of another."""
    spines_by_leaves: dict[frozenset[str], list[str]] = defaultdict(list)
    for name, tier in network.tiers.items():
        if tier == SPINE:
            leaves = frozenset(other for other in network.neighbors[name] if network.tiers.get(other) == LEAF)
            spines_by_leaves[leaves].append(name)
    routers = set()
    for leaves, spines in spines_by_leaves.items():
        pods = [pod for pod in spines_by_leaves if not leaves <= pod and 2 * len(leaves & pod) <= len(pod)]
        if leaves <= frozenset().union(*pods):
            routers.update(spines)
    return routers


def tenants_of_one_name(network: RunningNetwork, namesakes: Sequence[C]) -> Iterator[tuple[Sequence[C], bool]]:
    """Group the VRFs or VLANs of one name that should have one VNI, and tell of each group whether that is sure.

    Sites that share no VNI for the name have a tenant each, if their stated route targets keep them apart.
    """
    if len(_vnis(namesakes)) < 2:
        return
    sites = sites_of(network)
    tenant_of = connected_components((), [(f"site {sites[one.switch.name]}", str(one.vni.value)) for one in namesakes])
    tenants: dict[int, list[C]] = defaultdict(list)
    for one in namesakes:
        tenants[tenant_of[str(one.vni.value)]].append(one)
    for members in tenants.values():
        yield members, True
    uniform = [members for members in tenants.values() if len(_vnis(members)) == 1]
    joined = [pair for pair in permutations(uniform, 2) if _may_import(pair[0][0].instance, pair[1][0].instance)]
    in_doubt = {members[0].vni.value for pair in joined for members in pair}
    if in_doubt:
        yield [one for one in namesakes if one.vni.value in in_doubt], False


def _vnis(members: Sequence[_Carrier]) -> Set[int]:
    return {one.vni.value for one in members}


def _may_import(importer: EvpnInstance, exporter: EvpnInstance) -> bool:
    """Tell whether one may be meant to take the other's routes. Automatic targets follow the VNI, right or wrong."""
    imports = importer.imports
    exports = exporter.exports
    if imports is None or exports is None or imports.is_default or exports.is_default:
        return True
    return not imports.value.isdisjoint(exports.value)
