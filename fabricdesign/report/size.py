"""How many switches and links a fabric has, as a result and in words, for `size` and `review` alike."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Annotated

from fabricdesign.compiler.topology import explain
from fabricdesign.compiler.topology.explanation import TierUse
from fabricdesign.enums import NetworkName
from fabricdesign.intent import Spec
from fabricdesign.model import Sizing
from fabricdesign.output.json_text import Json
from fabricdesign.units import speed_text

SWITCH_ROLES = ("leaf", "spine", "core")
LINK_TIER_LABELS = ("to servers", "leaf-spine", "spine-core")
OTHER_NETWORK_LABELS = {NetworkName.FRONTEND: "Front end", NetworkName.MANAGEMENT: "Management"}
_ROLE_NOUNS = {
    "leaf": ("leaf", "leaves"),
    "storage": ("storage node", "storage nodes"),
    "border": ("border router", "border routers"),
    "switch": ("switch", "switches"),
}


@dataclass(frozen=True, kw_only=True)
class FabricCounts:
    """The switches and links of each tier, over all planes."""

    leaves: int
    """The number of leaf switches."""
    spines: int
    """The number of spine switches."""
    cores: int
    """The number of core switches."""
    host_links: int
    """The number of links between hosts and leaves."""
    leaf_spine_links: int
    """The number of links between leaves and spines."""
    spine_core_links: int
    """The number of links between spines and cores."""

    @classmethod
    def of(cls, sizing: Sizing) -> FabricCounts:
        totals = sizing.totals()
        return cls(
            leaves=totals["leaves"],
            spines=totals["spines"],
            cores=totals["cores"],
            host_links=totals["host_links"],
            leaf_spine_links=totals["leaf_spine_links"],
            spine_core_links=totals["spine_core_links"],
        )

    @property
    def switches_by_tier(self) -> tuple[int, int, int]:
        """The counts in the order of `SWITCH_ROLES`."""
        return self.leaves, self.spines, self.cores

    @property
    def links_by_tier(self) -> tuple[int, int, int]:
        """The counts in the order of `LINK_TIER_LABELS`."""
        return self.host_links, self.leaf_spine_links, self.spine_core_links


@dataclass(frozen=True, kw_only=True)
class FabricSize:
    """The size of a GPU fabric, whether designed or discovered."""

    gpus: int
    """The number of GPUs."""
    servers: int
    """The number of GPU servers."""
    tiers: int
    """The number of tiers of switches, from 1 to 3."""
    planes: int
    """The number of planes."""
    counts: Annotated[FabricCounts, Json.INLINE]
    pods: int
    """The number of pods in each plane."""


@dataclass(frozen=True, kw_only=True)
class OtherNetworkSize:
    """The size of the front-end or management network, once the cluster has grown to its full size."""

    tiers: int
    """The number of tiers of switches."""
    counts: Annotated[FabricCounts, Json.INLINE]

    @classmethod
    def of(cls, sizing: Sizing) -> OtherNetworkSize:
        full_size = sizing.full or sizing
        return cls(tiers=full_size.shape.tiers, counts=FabricCounts.of(full_size))


@dataclass(frozen=True, kw_only=True)
class SizeResult(FabricSize):
    """The size of a designed GPU fabric, with the reason for each count."""

    max_gpus: int
    """The most GPUs that these switches can join without another tier."""
    reasons: dict[str, str]
    """Why each count is what it is, by the name of the count."""
    switches: tuple[TierUse, ...]
    """How the fullest switch of each tier uses its ports, from the leaves up."""
    scale_up_gpus: int | None
    """How many GPUs share one scale-up domain."""
    networks: dict[NetworkName, OtherNetworkSize]
    """The other networks, at full size."""
    notices: tuple[str, ...]
    """What there is to know about how the intent was read."""
    sizing: Annotated[Sizing, Json.HIDDEN]

    @classmethod
    def of(cls, spec: Spec, sizings: Mapping[NetworkName, Sizing]) -> SizeResult:
        sizing = sizings[NetworkName.GPU]
        explanation = explain(sizing)
        return cls(
            gpus=sizing.spec.servers * sizing.spec.rails,
            servers=sizing.spec.servers,
            tiers=sizing.shape.tiers,
            planes=sizing.spec.planes,
            counts=FabricCounts.of(sizing),
            pods=sizing.shape.pods,
            max_gpus=explanation.max_gpus,
            reasons=explanation.reasons,
            switches=explanation.tiers,
            scale_up_gpus=spec.fabric.host.server.scale_up_gpus,
            networks={name: OtherNetworkSize.of(other) for name, other in sizings.items() if name != NetworkName.GPU},
            notices=tuple(notice.message for notice in spec.notices),
            sizing=sizing,
        )


def role_noun(count: int, role: str) -> str:
    """Give the noun for this many devices of a role."""
    singular, plural = _ROLE_NOUNS.get(role, (role, f"{role}s"))
    return singular if count == 1 else plural


def devices_text(count: int, role: str) -> str:
    """Count devices by the noun for their role, as in `8 leaves` or `1 border router`."""
    return f"{count:,} {role_noun(count, role)}"


def tier_texts(counts: FabricCounts) -> list[str]:
    """Count the switches of each tier that has any, as in `["8 leaves", "4 spines"]`."""
    tiers = zip(SWITCH_ROLES, counts.switches_by_tier, strict=True)
    return [devices_text(count, role) for role, count in tiers if count]


def size_rows(size: SizeResult) -> list[tuple[str, str]]:
    """Make the labeled rows with which both `size` and `review` start."""
    return [("Cluster", cluster_text(size)), ("Switches", _switches_text(size)), ("Links", _links_text(size))]


def cluster_text(size: SizeResult) -> str:
    """Describe the GPUs, their servers and how they are attached."""
    spec = size.sizing.spec
    server = spec.host.server
    if server.rack and server.rack.servers > 1:
        servers = f"{size.servers // server.rack.servers:,} x {server.id} ({size.servers:,} trays)"
    else:
        servers = f"{size.servers:,} x {server.id}"

    speed = f"{speed_text(spec.host.mode.gbps * size.planes)} each"
    if size.planes > 1:
        speed += f" in {size.planes} planes"

    text = f"{size.gpus:,} GPUs in {servers}, {speed}, {spec.style}"
    if spec.protocol == "infiniband":
        text += " InfiniBand"
    return text


def _switches_text(size: SizeResult) -> str:
    """Count each tier's switches, and name their model and OS just once where all tiers have the same."""
    spec = size.sizing.spec
    platforms = []
    for tier, count in zip(spec.tiers, size.counts.switches_by_tier, strict=True):
        if not count:
            continue
        if spec.protocol == "ethernet":
            platforms.append(f"{tier.switch.id}, {tier.nos}")
        else:
            platforms.append(tier.switch.id)

    tiers = tier_texts(size.counts)
    if len(set(platforms)) == 1:
        return f"{' + '.join(tiers)} ({platforms[0]})"
    return " + ".join(f"{switches} ({platform})" for switches, platform in zip(tiers, platforms, strict=True))


def _links_text(size: SizeResult) -> str:
    tiers = zip(size.counts.links_by_tier, size.sizing.spec.tiers, LINK_TIER_LABELS, strict=True)
    return ", ".join(f"{count:,} x {speed_text(tier.down.gbps)} {label}" for count, tier, label in tiers if count)
