"""Refuses a design with too many links from its sizing alone, before wiring takes any memory."""

from __future__ import annotations

from collections.abc import Sequence

from fabricdesign.errors import IntentError, Key, key_text
from fabricdesign.model import Sizing

MAX_LINKS = 8_388_608
"""The limit leaves room for 1,048,576 GPUs in two planes of three tiers, with front end and management."""


def refuse_too_many_links(sizings: Sequence[Sizing]) -> None:
    """Raise if these networks have too many links together. The first must be the GPU fabric, at full size."""
    links = sum(sum(sizing.downlinks_by_tier) for sizing in sizings)
    if links <= MAX_LINKS:
        return
    gpu = sizings[0].spec
    key: Key = ("topology", "grow_to") if gpu.grows else ("gpus",)
    fixes = [f"lower {key_text(key)}"]
    if gpu.planes > 1:
        fixes.append("use fewer topology.planes")
    if min(gpu.leaf.ratio, gpu.spine.ratio) < 1:
        fixes.append("raise oversubscription")
    message = f"takes {links:,} links over all networks, and the limit is {MAX_LINKS:,}"
    raise IntentError.at(key, message, "; or ".join(fixes))
