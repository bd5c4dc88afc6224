"""Refuses a design with too many links from its sizing alone, before wiring takes any memory."""

from __future__ import annotations

from collections.abc import Collection

from fabricdesign.errors import IntentError
from fabricdesign.model import Sizing

MAX_LINKS = 8_388_608
"""Room for 1,048,576 GPUs in two planes of three tiers, with a front end and a management network."""


def refuse_too_many_links(sizings: Collection[Sizing]) -> None:
    """The GPU fabric comes first, and at full size, since that is what is wired."""
    links = sum(count for sizing in sizings for name, count in sizing.totals().items() if name.endswith("_links"))
    if links <= MAX_LINKS:
        return
    gpu = next(iter(sizings)).spec
    fixes = [f"lower {'topology.grow_to' if gpu.grows else 'gpus'}"]
    fixes += ["use fewer topology.planes"] * (gpu.planes > 1)
    fixes += ["raise oversubscription"] * (min(gpu.leaf.ratio, gpu.spine.ratio) < 1)
    raise IntentError.at(
        ("topology", "grow_to") if gpu.grows else ("gpus",),
        f"takes {links:,} links over all networks, and the limit is {MAX_LINKS:,}",
        "; or ".join(fixes),
    )
