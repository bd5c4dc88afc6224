"""Rules on whether a sound fabric suits its purpose: training jobs, their storage and the way to the outside."""

from __future__ import annotations

import math
from collections.abc import Iterator

import numpy as np

from fabricdesign.catalog import Server
from fabricdesign.checks.rule import RuleContext, Violation, once, rule
from fabricdesign.enums import LoadBalancing, NetworkName
from fabricdesign.errors import Edit, key_text
from fabricdesign.intent.experts import keyed_jobs
from fabricdesign.model import CORE, LEAF, SERVER, SPINE, Bools, Fabric, Floats, Network, Severity
from fabricdesign.model.columns import totals
from fabricdesign.simulation.scenario import Scenario, load_balancer
from fabricdesign.units import counted

# The first five are planning figures.
_MOST_LEAF_RATIO = 7
_MOST_LEAF_RATIO_FOR_TRAINING = 4
_MOST_RATIO_BETWEEN_PODS = 15
_LEAST_SHARE_OF_CAPACITY = 0.6
_LEAST_SHARE_OF_STORAGE = 0.25
_USUAL_QUEUE_PAIRS = 4
_LEAST_STORAGE_GBPS_PER_GPU = 8 * 15 / 256
"""The lowest guideline of NVIDIA's DGX H100 SuperPOD reference architecture (table 6) is 15 GB/s for 256 GPUs."""


def _frontend(network: Network) -> bool:
    return network.name == NetworkName.FRONTEND


def _oversubscription(fabric: Fabric) -> Floats:
    """Give each device's downlink over its uplink capacity, or 0 where it lacks either."""
    downlink_gbps = totals(fabric.links.b, fabric.links.speed_gbps, len(fabric.devices))
    uplink_gbps = totals(fabric.links.a, fabric.links.speed_gbps, len(fabric.devices))
    ratio: Floats = np.divide(downlink_gbps, uplink_gbps, out=np.zeros(len(fabric.devices)), where=uplink_gbps > 0)
    return ratio


@rule("thin-uplinks", Severity.WARNING, once)
def thin_uplinks(context: RuleContext) -> Iterator[Violation]:
    """The intent allows an unusually high oversubscription.

    The intent lets the GPU fabric's leaves be oversubscribed by more than 7:1, or by more than 4:1 although it has a
    training `workload`; or its leaves and spines together by more than 15:1. All are planning figures.
    """
    yield from _thin_leaves(context)
    yield from _thin_pods(context)


def _thin_leaves(context: RuleContext) -> Iterator[Violation]:
    trains = context.design.intent.workload is not None
    most = _MOST_LEAF_RATIO_FOR_TRAINING if trains else _MOST_LEAF_RATIO
    if context.spec.leaf.ratio <= most:  # The rule `oversubscription` holds the links to the intent.
        return
    ratio = np.where(context.fabric.tier == LEAF, _oversubscription(context.fabric), 0)
    if ratio.max() > most:
        message = (
            f"at {ratio.max():.3g}:1, a job that spans leaves gets as little as {1 / ratio.max():.0%} of line rate"
        )
        fix = f"set oversubscription to {most}:1 or less; or waive this if jobs stay within a rail group"
        edit = Edit(("oversubscription", "leaf"), f"{most}:1")
        yield Violation(context.devices(ratio > most), message, fix, ("oversubscription",), edits=(edit,))


def _thin_pods(context: RuleContext) -> Iterator[Violation]:
    fabric = context.fabric
    spec = context.spec
    has_cores = (fabric.tier == CORE).any()
    if not has_cores or spec.spine.ratio <= 1 or spec.leaf.ratio * spec.spine.ratio <= _MOST_RATIO_BETWEEN_PODS:
        return
    if len(np.unique(fabric.pod[fabric.tier == LEAF])) == 1:
        return
    ratio = _oversubscription(fabric)
    leaf_ratio = ratio[fabric.tier == LEAF].max()
    is_thin = (fabric.tier == SPINE) & (leaf_ratio * ratio > _MOST_RATIO_BETWEEN_PODS)
    if is_thin.any():
        worst = leaf_ratio * ratio[is_thin].max()
        message = (
            f"leaves and spines together come to {worst:.3g}:1, "
            f"so a job that spans pods gets as little as {1 / worst:.1%} of line rate"
        )
        most = max(1, _MOST_RATIO_BETWEEN_PODS // spec.leaf.ratio)
        fix = f"set oversubscription.spine to {most}:1 or less; or waive this if jobs stay within a pod"
        edit = Edit(("oversubscription", "spine"), f"{most}:1")
        yield Violation(context.devices(is_thin), message, fix, ("oversubscription",), edits=(edit,))


@rule("hash-collisions", Severity.WARNING, once)
def hash_collisions(context: RuleContext) -> Iterator[Violation]:
    """Hashed flows collide enough to lose over 40% of throughput.

    Flows are so few, or so large for their links, that they collide: a simulated permutation gets less than 60% of what
    the uplinks could carry.
    """
    remedy = _remedy_for_collisions(context)
    if remedy is None or context.design.failed or context.spec.style == "rail-only":
        return
    delivered = context.delivered
    if delivered is None or context.credit_limit:
        return
    possible = min(1, context.bisection.lower_gbps / context.full_bisection_gbps)
    if delivered.mean < _LEAST_SHARE_OF_CAPACITY * possible:
        edit, fix = remedy
        message = (
            f"flows collide, and get {delivered.mean:.0%} of line rate where the links allow {possible:.0%}; "
            f"a collective runs at the pace of the slowest, {delivered.slowest:.0%}"
        )
        yield Violation("fabric", message, fix, edit.key, edits=(edit,))


def _remedy_for_collisions(context: RuleContext) -> tuple[Edit, str] | None:
    """Name the choice that makes flows collide more than usual. Where there is none, nothing need be simulated."""
    balancer, _ = load_balancer(context.design, Scenario())
    if balancer.mode == LoadBalancing.SPRAY or not (context.fabric.tier > LEAF).any():
        return None
    if balancer.mode == LoadBalancing.DESTINATION:
        edit = Edit(("infiniband", "subnet_manager"), "nvidia")
        return edit, f"{edit}, which routes adaptively"
    # A flow should be no larger a share of an uplink than it is by default.
    flows_per_uplink = context.spec.host.mode.gbps / context.spec.leaf.up.gbps
    enough = math.ceil(_USUAL_QUEUE_PAIRS * max(1, flows_per_uplink))
    if balancer.queue_pairs < enough:
        edit = Edit(("routing", "queue_pairs"), str(enough))
        return edit, f"{edit} or more"
    return None


@rule("scale-up-domain", Severity.WARNING, once)
def scale_up_domain(context: RuleContext) -> Iterator[Violation]:
    """Tenants or tensor-parallel groups don't fit the scale-up domains.

    Two tenants share a rack-scale system, whose NVLink the fabric's tenants do not divide; or the `workload`'s
    tensor-parallel groups are larger than a scale-up domain, so that every layer waits for the network.
    """
    yield from _tenants_sharing_a_rack(context)
    workload = context.design.intent.workload
    domain_gpus = context.spec.host.server.scale_up_gpus
    if not workload:
        return
    for job_key, job in keyed_jobs(workload):
        if job.tensor_parallel and job.tensor_parallel > domain_gpus > 1:
            key = (*job_key, "tensor_parallel")
            message = f"groups of {job.tensor_parallel} GPUs don't fit a scale-up domain of {domain_gpus}"
            fix = f"use at most {domain_gpus}, and more pipeline stages"
            yield Violation(key_text(key), message, fix, key)


def _tenants_sharing_a_rack(context: RuleContext) -> Iterator[Violation]:
    design = context.design
    if len(design.spec.tenants) < 2:
        return
    tenants_by_rack: dict[int, set[int]] = {}
    for server in context.fabric.servers:
        if isinstance(server.model, Server) and server.model.rack:
            rack, _ = design.floor.places[server.name]
            tenants_by_rack.setdefault(rack, set()).add(design.spec.tenant_by_server[server.position])
    shared = [rack for rack, tenants in tenants_by_rack.items() if len(tenants) > 1]
    if shared:
        first, second, *_ = (design.spec.tenants[tenant].name for tenant in sorted(tenants_by_rack[shared[0]]))
        message = (
            f"tenants {first} and {second} share a rack's NVLink, and no file of the bundle keeps them apart there"
        )
        fix = (
            f"give each tenant whole racks of {design.spec.site.servers_per_rack} servers; or partition NVLink yourself"
        )
        yield Violation(context.racks(shared), message, fix, ("tenants",))


def _hosts_of_kind(fabric: Fabric, kind: str) -> Bools:
    return np.array([device.tier == SERVER and device.kind == kind for device in fabric.devices], bool)


@rule("single-border", Severity.WARNING, _frontend)
def single_border(context: RuleContext) -> Iterator[Violation]:
    """One border router is the cluster's only way to the outside."""
    is_border = _hosts_of_kind(context.fabric, "border")
    if is_border.sum() == 1:
        message = "is the only border router, so its failure or upgrade cuts the cluster off"
        edit = Edit(("frontend", "border", "routers"), "2")
        yield Violation(context.devices(is_border), message, str(edit), ("border",), edits=(edit,))


@rule("storage-bandwidth", Severity.WARNING, _frontend)
def storage_bandwidth(context: RuleContext) -> Iterator[Violation]:
    """The storage has too little bandwidth for the GPUs.

    The storage nodes' links are below NVIDIA's lowest guideline for reads, 15 GB/s for each 256 GPUs; or their leaves
    pass on less than a quarter of what both they and the servers could carry.
    """
    fabric = context.fabric
    links = fabric.links
    is_storage = _hosts_of_kind(fabric, "storage")
    if not is_storage.any():
        return
    is_server = _hosts_of_kind(fabric, "")
    device_count = len(fabric.devices)
    storage_gbps_by_leaf = totals(links.b, links.speed_gbps * is_storage[links.a], device_count)
    server_gbps_by_leaf = totals(links.b, links.speed_gbps * is_server[links.a], device_count)
    # A front end without spines joins its leaves to each other, so either end of such a link may be a leaf's way out.
    uplink_gbps = totals(fabric.end_device, np.tile(links.speed_gbps * (fabric.link_tier != SERVER), 2), device_count)
    storage_gbps = int(storage_gbps_by_leaf.sum())
    passed_gbps = int(np.minimum(storage_gbps_by_leaf, uplink_gbps + server_gbps_by_leaf).sum())
    wanted_gbps = min(storage_gbps, int(server_gbps_by_leaf.sum()))

    gpus = context.design.gpus
    needed_gbps = math.ceil(gpus * _LEAST_STORAGE_GBPS_PER_GPU)
    subject = context.devices(is_storage)
    if 0 < storage_gbps < needed_gbps:
        message = (
            f"storage has {storage_gbps:,} Gb/s of links for {counted(gpus, 'GPU')}; "
            f"NVIDIA's lowest guideline for reads comes to {needed_gbps:,} Gb/s"
        )
        nodes = math.ceil(int(is_storage.sum()) * needed_gbps / storage_gbps)
        edit = Edit(("frontend", "storage", "nodes"), str(nodes))
        yield Violation(subject, message, f"{edit} or more", ("storage",), edits=(edit,))
    elif passed_gbps < max(needed_gbps, _LEAST_SHARE_OF_STORAGE * wanted_gbps):
        message = f"storage has {storage_gbps:,} Gb/s of links, and its leaves pass on at most {passed_gbps:,} Gb/s"
        yield Violation(subject, message, "lower frontend.oversubscription", ("oversubscription",))
