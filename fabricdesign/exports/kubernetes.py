"""Node labels with Topograph's keys, and the Kueue Topology that reads them."""

from __future__ import annotations

import re
from typing import NamedTuple

from fabricdesign.exports.cluster import Cluster, ExportFile, Output, Refusal
from fabricdesign.exports.locality import Level
from fabricdesign.exports.slugs import slugs

_PART = r"[a-z0-9]([-a-z0-9]*[a-z0-9])?"
_NODE_NAME = re.compile(rf"{_PART}(\.{_PART})*")
"""RFC 1123."""
_NODES_PER_COMMAND = 100


class _Label(NamedTuple):
    key: str
    variable: str
    level: Level


def _labels(cluster: Cluster) -> list[_Label]:
    """The tiers from the widest, and last any scale-up domain."""
    labels = [
        _Label(f"fabric.topograph.run/tier-{tier}", f"TIER_{tier}_LABEL", level)
        for tier, level in enumerate(cluster.levels)
    ][::-1]
    if racks := cluster.scale_up_racks:
        numbers = {name: number for number, name in enumerate(racks)}
        domains = Level(list(slugs(racks).values()), [numbers[node.rack.name] for node in cluster.servers])
        labels.append(_Label("accelerator.topograph.run/domain", "DOMAIN_LABEL", domains))
    return labels


def _within(inner: Level, outer: Level) -> bool:
    return len(set(zip(inner.group, outer.group, strict=True))) == len(inner.names)


def _topology(cluster: Cluster, labels: list[_Label]) -> Output:
    nested = list(labels)
    if cluster.scale_up_racks:
        # A rack usually lies within a group of leaves, but may instead hold several.
        *nested, domain = labels
        place = sum(_within(domain.level, label.level) for label in nested)
        if all(_within(label.level, domain.level) for label in nested[place:]):
            nested.insert(place, domain)
        else:
            yield Refusal(domain.key, "is no level of the Topology, since racks and groups of leaves overlap")
    (name,) = slugs([cluster.design.name]).values()
    keys = [*(label.key for label in nested), "kubernetes.io/hostname"]
    head = f'apiVersion: kueue.x-k8s.io/v1beta2\nkind: Topology\nmetadata:\n  name: "{name}"\nspec:\n  levels:\n'
    yield ExportFile("kueue-topology.yaml", head + "".join(f"    - nodeLabel: {key}\n" for key in keys))


def _script(cluster: Cluster, labels: list[_Label], alike: dict[tuple[str, ...], list[str]]) -> str:
    lines = [
        "#!/bin/sh",
        f"# {cluster.design.name}: labels the GPU servers. For other keys, set these and edit kueue-topology.yaml.",
        *(f': "${{{label.variable}:={label.key}}}"' for label in labels),
        "# A node that has not joined yet must not keep the others from their labels.",
        "status=0",
    ]
    for values, names in alike.items():
        pairs = " ".join(f'"${label.variable}={value}"' for label, value in zip(labels, values, strict=True))
        for start in range(0, len(names), _NODES_PER_COMMAND):
            nodes = " ".join(names[start : start + _NODES_PER_COMMAND])
            lines.append(f'kubectl label "$@" --overwrite nodes {nodes} {pairs} || status=1')
    return "\n".join([*lines, "exit $status", ""])


def kubernetes_files(cluster: Cluster) -> Output:
    labels = _labels(cluster)
    alike: dict[tuple[str, ...], list[str]] = {}
    columns = ([label.level.names[group] for group in label.level.group] for label in labels)
    for node, values in zip(cluster.servers, zip(*columns, strict=True), strict=True):
        # The kubelet registers its host name in lowercase.
        if _NODE_NAME.fullmatch(name := node.name.lower()):
            alike.setdefault(values, []).append(name)
        else:
            reason = "gets no labels: a node's name has letters and digits, with only hyphens and dots between them"
            yield Refusal(node.name, reason)
    entries = []
    for values, names in alike.items():
        text = "".join(f'  {label.key}: "{value}"\n' for label, value in zip(labels, values, strict=True))
        entries += [f'"{name}":\n{text}' for name in names]
    yield ExportFile("node-labels.yaml", "".join(entries) or "{}\n")
    yield ExportFile("label-nodes.sh", _script(cluster, labels, alike))
    yield from _topology(cluster, labels)
