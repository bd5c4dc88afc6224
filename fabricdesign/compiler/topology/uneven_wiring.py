"""Lists the links between the switches of one unevenly striped plane."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from fabricdesign.compiler.topology.uneven_layers import link_counts
from fabricdesign.model import Ints, Shape
from fabricdesign.model.uneven_shape import UnevenPods, UnevenShape


class PlaneLinks(NamedTuple):
    """The two switches of each link, by their numbers within their tiers in the plane."""

    lower: Ints
    upper: Ints


def pod_of_each_spine(uneven: UnevenShape) -> Ints:
    spine_counts = [pod.layer.upper_switches for pod in _each_pod(uneven)]
    return np.repeat(np.arange(len(spine_counts)), spine_counts)


def leaf_spine_links(uneven: UnevenShape, shape: Shape, pod_of_leaf: Ints) -> PlaneLinks:
    """Link the leaves of each pod to its spines."""
    lower = []
    upper = []
    first_spine = 0
    for number, pod in enumerate(_each_pod(uneven)):
        leaves = np.flatnonzero(pod_of_leaf == number)
        full_leaves, short_leaves = np.split(leaves, [pod.layer.full_members])
        # Neighbors in the rotation get nearly the same spines. Collectives keep to a rail, so its leaves are neighbors.
        by_rail = np.argsort(full_leaves % shape.leaves_per_rail_group, kind="stable")
        leaves = np.concatenate([full_leaves[by_rail], short_leaves])
        counts = link_counts(pod.layer)
        member, spine = np.divmod(np.repeat(np.arange(counts.size), counts.ravel()), pod.layer.upper_switches)
        lower.append(leaves[member])
        upper.append(first_spine + spine)
        first_spine += pod.layer.upper_switches
    return PlaneLinks(np.concatenate(lower), np.concatenate(upper))


def spine_core_links(uneven: UnevenShape) -> PlaneLinks:
    """Link each pod's spines to the cores. The uplinks go round the cores, each spine on from the one before it."""
    assert uneven.core_layer
    links_per_step = uneven.core_layer.links_per_step
    upper = []
    for links_to_core in link_counts(uneven.core_layer):
        # The last round is not whole, so the cores that get more come first.
        cores = np.argsort(-links_to_core, kind="stable")
        upper.append(np.repeat(np.resize(cores, links_to_core.sum() // links_per_step), links_per_step))
    uplinks = np.concatenate([pod.spine_uplinks for pod in _each_pod(uneven)])
    return PlaneLinks(np.repeat(np.arange(len(uplinks)), uplinks), np.concatenate(upper))


def _each_pod(uneven: UnevenShape) -> Iterator[UnevenPods]:
    for pods in uneven.pods:
        for _ in range(pods.count):
            yield pods
