"""The features that an intent can turn on or off, and that only some systems have."""

from __future__ import annotations

from collections.abc import Collection, Iterator
from typing import NamedTuple

from fabricdesign.errors import Problem, any_of
from fabricdesign.intent.schema.fabric import Routing
from fabricdesign.nos import configured_nos_names, load_nos

FEATURE_TITLES = {
    "bfd": "BFD",
    "graceful_restart": "graceful restart",
    "link_damping": "link damping",
    "queue_pair_hash": "hashing on the RoCE queue pair",
}
"""Each feature's name among an OS's `operations`, with its name in messages."""


class Features(NamedTuple):
    """What is turned on in the switches of one OS in one network."""

    bfd: bool
    graceful_restart: bool
    link_damping: bool
    hash_queue_pair: bool


def has_feature(nos: str, feature: str) -> bool:
    """Tell whether we write a feature into the configs of an OS."""
    support = load_nos(nos).configs if nos in configured_nos_names() else None
    return support is not None and getattr(support.operations, feature)


def switch_features(stated: Routing, nos: str, systems_in_network: Collection[str], is_gpu_fabric: bool) -> Features:
    """Turn on what the OS has, unless the intent says otherwise. BFD needs both ends of every link."""
    return Features(
        bfd=stated.bfd is not False and all(has_feature(system, "bfd") for system in systems_in_network),
        graceful_restart=stated.graceful_restart is not False and has_feature(nos, "graceful_restart"),
        link_damping=stated.link_damping is not False and has_feature(nos, "link_damping"),
        hash_queue_pair=stated.hash_queue_pair and is_gpu_fabric and has_feature(nos, "queue_pair_hash"),
    )


def feature_refusals(stated: Routing, nos: str) -> Iterator[Problem]:
    """Refuse each feature that the intent insists on and that the OS lacks."""
    key_by_feature = {feature: feature for feature in FEATURE_TITLES} | {"queue_pair_hash": "hash_queue_pair"}
    for feature, key in key_by_feature.items():
        if getattr(stated, key) and not has_feature(nos, feature):
            yield Problem(
                key=("routing", key),
                message=f"{FEATURE_TITLES[feature]} is not supported on {nos}",
                fix=f"leave routing.{key} out, or use another nos",
                remedies=any_of(("routing", key), None),
            )
