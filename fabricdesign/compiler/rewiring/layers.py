"""The links between two tiers of one plane, as the planner counts them, and the bound on how many must move."""

from __future__ import annotations

import math
from collections.abc import Sequence

import numpy as np

from fabricdesign.compiler.rewiring.hardware import Faceplate
from fabricdesign.compiler.rewiring.striping import Layer
from fabricdesign.model import Bools, Ints
from fabricdesign.records import dataclass


@dataclass(frozen=True, eq=False, kw_only=True)
class Demand:
    """The uplinks of each switch in one tier of a plane: the standing switches first, and then the new."""

    needed: Ints
    most: Ints
    unusable: Ints
    cage_ports: int


@dataclass(frozen=True, eq=False, kw_only=True)
class Supply:
    """The downlinks that each of some switches has ports for."""

    ports: Ints
    unusable: Ints
    cage_ports: int

    @classmethod
    def of(cls, plates: Sequence[Faceplate], *, is_top_tier: bool) -> Supply:
        """Count the ports of these switches. Below the top tier, they keep some for their uplinks."""
        kinds = [plate.hardware for plate in plates]
        return cls(
            ports=np.array([kind.all_downlinks if is_top_tier else kind.most_downlinks for kind in kinds]),
            unusable=np.array([plate.unusable_ports(plate.down) for plate in plates]),
            cage_ports=math.lcm(*{kind.tier.down.ports for kind in kinds}),
        )


@dataclass(frozen=True, eq=False, kw_only=True)
class Block:
    """The links of one pod, or of one core group. Switches are known by their numbers in their tier of the plane."""

    tier: int
    """The tier of the lower switches."""
    lowers: Ints
    uppers: Ints
    links: Ints
    kept: int
    """How many standing links stay."""
    splits_cages: bool


def layer_of(
    demand: Demand, lowers: Ints, supply: Supply, *, standing: Ints, pod: Ints, shared: int, reaches_shared: Bools
) -> Layer:
    """Pose the striping of some of a tier's switches over the switches of `supply`."""
    return Layer(
        standing=standing,
        needed=demand.needed[lowers],
        most=demand.most[lowers],
        unusable_uplinks=demand.unusable[lowers],
        ports=supply.ports,
        unusable_ports=supply.unusable,
        pod=pod,
        shared_uppers=shared,
        reaches_shared=reaches_shared,
        cage_ports=math.lcm(demand.cage_ports, supply.cage_ports),
    )


def most_kept(standing: Ints, neighbors: int, most_parallel: Ints | None) -> int:
    """Bound the links that stay if each upper switch serves only so many of these lower ones, whichever they are.

    Under even striping, a lower switch also has at most `most_parallel` links to any one upper switch.
    """
    if most_parallel is not None:
        standing = np.minimum(standing, most_parallel[:, None])
    return int(np.sort(standing, axis=0)[::-1][:neighbors].sum())
