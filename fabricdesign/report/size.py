"""How many switches and links a fabric has, as a result and in words, for `size` and `review` alike."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Annotated

from fabricdesign.compiler.topology import explain
from fabricdesign.enums import NetworkName
from fabricdesign.intent import FabricSpec, Spec
from fabricdesign.intent.spec import ServerGroupSpec
from fabricdesign.model import Sizing
from fabricdesign.model.change import RewiringTrade
from fabricdesign.model.sizing import HardwareCounts, ServerKind, StripingTrade, SwitchKind, TierUse
from fabricdesign.output.json_text import Json
from fabricdesign.records import dataclass
from fabricdesign.units import ceil_div, speed_text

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
    peer_links: int = 0
    """The number of links between the two leaves of a front end without spines."""

    @classmethod
    def of(cls, sizing: Sizing) -> OtherNetworkSize:
        full_size = sizing.full or sizing
        return cls(
            tiers=full_size.shape.tiers, counts=FabricCounts.of(full_size), peer_links=full_size.shape.peer_links
        )


@dataclass(frozen=True, kw_only=True)
class SizeResult(FabricSize):
    """The size of a designed GPU fabric, with the reason for each count."""

    max_gpus: int | None
    """The most GPUs that these switches can join without another tier; null for a stored bundle, and with `baseline`,
    `server_groups` or `devices` that make the fabric differ from the sizing rule's."""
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
    striping_trade: StripingTrade | None = None
    """What uneven striping saves and gives up, where it saves at least 5% of the switches. Only `size` works it out."""
    rewiring_trade: Annotated[RewiringTrade | None, Json.OPTIONAL] = None
    """With a baseline, the change under each striping, where uneven saves 5% of the switches or half of the moves.
    Only `size` gives it here."""

    @classmethod
    def of(cls, spec: Spec, sizings: Mapping[NetworkName, Sizing]) -> SizeResult:
        sizing = sizings[NetworkName.GPU]
        explanation = explain(sizing, spec.steering)
        notices = [notice.message for notice in spec.notices]
        if spec.steering and spec.steering.changes:
            notices.append(spec.steering.changes_text)
        if spec.steering and spec.steering.obstacle:
            notices.append(f"requirements.min_after_failure is not met: {spec.steering.obstacle}")
        return cls(
            gpus=sizing.totals()["gpus"],
            servers=sizing.spec.servers,
            tiers=sizing.shape.tiers,
            planes=sizing.spec.planes,
            counts=FabricCounts.of(sizing),
            pods=sizing.pods,
            max_gpus=explanation.max_gpus,
            reasons=explanation.reasons,
            switches=explanation.tiers,
            scale_up_gpus=spec.fabric.host.server.scale_up_gpus,
            networks={name: OtherNetworkSize.of(other) for name, other in sizings.items() if name != NetworkName.GPU},
            notices=tuple(notices),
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
    servers_by_speed: dict[int, list[str]] = {}
    for kind, count in _server_counts(size).items():
        servers_by_speed.setdefault(kind.gbps // spec.rails, []).append(_servers_text(spec, kind.model, count))
    each = "each" if spec.gpus_per_nic == 1 else f"for every {spec.gpus_per_nic} GPUs"
    servers = "; ".join(f"{' + '.join(texts)}, {speed_text(gbps)} {each}" for gbps, texts in servers_by_speed.items())
    if size.planes > 1:
        servers += f" in {size.planes} planes"

    text = f"{size.gpus:,} GPUs in {servers}, {spec.style}"
    if spec.protocol == "infiniband":
        text += " InfiniBand"
    return text


def _hardware(size: SizeResult) -> HardwareCounts | None:
    """Give what was counted from the fabric itself, where its spec does not say what it is made of."""
    return size.sizing.counted.hardware if size.sizing.counted else None


def _server_counts(size: SizeResult) -> Mapping[ServerKind, int]:
    if hardware := _hardware(size):
        return hardware.servers
    spec = size.sizing.spec
    groups = spec.server_groups or (ServerGroupSpec(host=spec.host, servers=size.servers),)
    counts: Counter[ServerKind] = Counter()
    for group in groups:
        counts[ServerKind(group.host.server.id, group.host.mode.gbps * spec.planes * spec.rails)] += group.servers
    return counts


def _servers_text(spec: FabricSpec, model: str, count: int) -> str:
    """Count the servers of one model, as whole racks of trays if it is a rack-scale system."""
    hosts = (spec.host, *(group.host for group in spec.server_groups))
    rack = next((host.server.rack for host in hosts if host.server.id == model), None)
    if rack and rack.servers > 1:
        return f"{ceil_div(count, rack.servers):,} x {model} ({count:,} trays)"
    return f"{count:,} x {model}"


def _switch_counts(size: SizeResult) -> Mapping[SwitchKind, int]:
    if hardware := _hardware(size):
        return hardware.switches
    tiers = zip(SWITCH_ROLES, size.sizing.spec.tiers, size.counts.switches_by_tier, strict=True)
    return {SwitchKind(role, tier.switch.id, tier.nos): count for role, tier, count in tiers if count}


def _switches_text(size: SizeResult) -> str:
    """Count each tier's switches, and name their model and OS just once where all tiers have the same."""
    tiers = []
    platforms = []
    for kind, count in _switch_counts(size).items():
        tiers.append(devices_text(count, kind.role))
        platforms.append(f"{kind.model}, {kind.nos}" if size.sizing.spec.protocol == "ethernet" else kind.model)

    if len(set(platforms)) == 1:
        return f"{' + '.join(tiers)} ({platforms[0]})"
    return " + ".join(f"{switches} ({platform})" for switches, platform in zip(tiers, platforms, strict=True))


def _links_text(size: SizeResult) -> str:
    texts = []
    for links_by_speed, label in zip(_link_counts(size), LINK_TIER_LABELS, strict=True):
        if any(links_by_speed.values()):
            links = " + ".join(f"{count:,} x {speed_text(gbps)}" for gbps, count in links_by_speed.items())
            texts.append(f"{links} {label}")
    return ", ".join(texts)


def _link_counts(size: SizeResult) -> Sequence[Mapping[int, int]]:
    if hardware := _hardware(size):
        return hardware.links_by_speed
    tiers = zip(size.sizing.spec.tiers, size.counts.links_by_tier, strict=True)
    return [{tier.down.gbps: count} for tier, count in tiers]
