"""Finds an evenly striped fabric within an uneven one, whose tree gives a lower bound on bisection at any size.

Let every pod send each core a fixed share of its traffic, and every leaf each spine of its pod. The most that a leaf or
a pod can send in those shares is the capacity of its uplink in a tree, and any flow in that tree fits the real links.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from fabricdesign.analysis.switch_classes import ClassGraph
from fabricdesign.model import Floats, Ints
from fabricdesign.model.columns import rows_by

_SCALING_ROUNDS = 50
_ROUNDING_ERROR = 1e-6


class EvenUplinks(NamedTuple):
    """For each leaf of a class graph, what it can send evenly, and what its pod can."""

    leaf_gbps: Ints
    pod_gbps: Ints


def even_uplinks(graph: ClassGraph, pod: Ints) -> EvenUplinks:
    """Work out the tree's capacities. `pod` has each leaf's pod, counted from 0."""
    leaves_by_pod = rows_by(pod, int(pod.max()) + 1)
    spines_by_pod = [np.flatnonzero(graph.leaf_spine_gbps[leaves].any(axis=0)) for leaves in leaves_by_pod]
    pod_core_gbps = np.array([graph.spine_core_gbps[spines].sum(axis=0) for spines in spines_by_pod])
    # Only the cores that reach every pod can take a share.
    cores = np.flatnonzero(pod_core_gbps.all(axis=0))
    core_share = pod_core_gbps[:, cores].sum(axis=0) / max(1, pod_core_gbps[:, cores].sum())

    leaf_gbps = np.zeros(len(pod))
    pod_gbps = np.zeros(len(pod))
    for leaves, spines in zip(leaves_by_pod, spines_by_pod, strict=True):
        if not len(spines):
            continue
        downlink_gbps = graph.leaf_spine_gbps[np.ix_(leaves, spines)]
        spine_share = _spine_shares(downlink_gbps)
        if len(cores):
            uplink_gbps = graph.spine_core_gbps[np.ix_(spines, cores)]
            link_share = _scaled_to(uplink_gbps, spine_share, core_share)
            spine_share = link_share.sum(axis=1)
            pod_gbps[leaves] = _most_in_shares(uplink_gbps.ravel(), link_share.ravel())
        leaf_gbps[leaves] = _most_in_shares(downlink_gbps, spine_share)
    return EvenUplinks(_rounded_down(leaf_gbps), _rounded_down(pod_gbps))


def _spine_shares(leaf_spine_gbps: Floats) -> Floats:
    """Share a pod's traffic among its spines by the least share that each has of a well-connected leaf's uplinks."""
    reached = (leaf_spine_gbps > 0).sum(axis=1)
    gbps = leaf_spine_gbps[reached == reached.max()]
    least_share = (gbps / gbps.sum(axis=1, keepdims=True)).min(axis=0)
    weight = least_share if least_share.any() else gbps[0]
    return np.asarray(weight / weight.sum())


def _scaled_to(gbps: Floats, row_share: Floats, column_share: Floats) -> Floats:
    """Scale rows and columns in turn (Sinkhorn), until the rows sum to about their shares and the columns exactly."""
    # A row that is to have no share keeps a trace, in case it alone serves some column.
    row_share = np.maximum(row_share, _ROUNDING_ERROR)
    share = gbps.copy()
    for _ in range(_SCALING_ROUNDS):
        row_sums = share.sum(axis=1)
        share *= (row_share / np.where(row_sums > 0, row_sums, 1))[:, None]
        share *= column_share / share.sum(axis=0)
    return share


def _most_in_shares(gbps: Floats, share: Floats) -> Floats:
    """Find the most that fits the capacities along the last axis, when it is split in these shares."""
    return np.asarray((gbps[..., share > 0] / share[share > 0]).min(axis=-1))


def _rounded_down(gbps: Floats) -> Ints:
    return np.floor(gbps + _ROUNDING_ERROR).astype(np.int64)
