"""The ECN thresholds that are worth a try, and how the user names others."""

from __future__ import annotations

from pydantic import ValidationError

from fabricdesign.errors import BadValueError, suggest
from fabricdesign.intent.schema.fabric import Ecn
from fabricdesign.intent.values import QueueTime, ecn_threshold_text
from fabricdesign.simulate.packets.options import PFC_ALONE

USUAL_THRESHOLDS = {
    "arista": Ecn.model_validate({"min": "5120ns", "max": "10240ns", "probability": 100}),
    "spectrum": Ecn.model_validate({"min": "3us", "max": "30us", "probability": 100}),
    "sonic": Ecn.model_validate({"min": "21us", "max": "42us", "probability": 5}),
    "deep": Ecn.model_validate({"min": "40us", "max": "200us", "probability": 5}),
    "deeper": Ecn.model_validate({"min": "160us", "max": "480us", "probability": 5}),
}
"""The first three are the platforms' own at 400G (docs/lossless.md), as times so that they scale with a port's speed.
The other two are ours: they let a collision of short messages pass unmarked, and still mark an incast."""


def parse_thresholds(typed: str) -> tuple[str, Ecn | None]:
    """Read a name or `MIN:MAX[:PERCENT]`, and give a name with the thresholds. None is PFC alone."""
    name = typed.strip().lower()
    if name == PFC_ALONE:
        return name, None
    if name in USUAL_THRESHOLDS:
        return name, USUAL_THRESHOLDS[name]
    parts = [part.strip() for part in typed.split(":")]
    if len(parts) not in (2, 3):
        fix = suggest(typed, (*USUAL_THRESHOLDS, PFC_ALONE)) + "; or write MIN:MAX[:PERCENT], like 1MB:4MB:20"
        raise BadValueError(f"there is no '{typed}'", fix)
    try:
        return "yours", Ecn.model_validate(dict(zip(("min", "max", "probability"), [*parts, "100"], strict=False)))
    except ValidationError as error:
        cause = error.errors()[0]["ctx"]["error"]
        raise BadValueError(f"{typed}: {cause.message}", cause.fix) from None


def in_bytes(ecn: Ecn, gbps: int) -> Ecn:
    """Restate thresholds in time as what a port of this speed sends in it."""
    if not (isinstance(ecn.min, QueueTime) and isinstance(ecn.max, QueueTime)):
        return ecn
    return ecn.model_copy(update={"min": ecn.min.size_bytes(gbps), "max": ecn.max.size_bytes(gbps)})


def ecn_line(ecn: Ecn) -> str:
    """Write the thresholds as the intent's `ecn` key."""
    thresholds = {"min": ecn.min, "max": ecn.max}
    keys = [f"{key}: {ecn_threshold_text(threshold)}" for key, threshold in thresholds.items() if threshold]
    if ecn.probability:
        keys.append(f"probability: {ecn.probability}")
    return f"ecn: {{{', '.join(keys)}}}"
