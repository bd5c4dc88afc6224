"""Says what a comparison of transports leaves out."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from fabricdesign.catalog import Nic
from fabricdesign.transports.result import TITLES, Transport, TransportResult


def nic_notes(columns: Sequence[TransportResult], nic: Nic) -> Iterator[str]:
    """Say why a design does not have the intent's NIC."""
    for column in columns:
        if not column.hardware or column.hardware.nic == nic.id:
            continue
        reason = f"it can't be built with {nic.id}"
        if column.transport is Transport.SPRAYED and not nic.reorders:
            reason = f"{nic.id} is not known to take RoCE packets out of order"
            if nic.reorders is None:
                reason += "; if yours does, state `reorders: true` for it under catalog"
        yield f"{TITLES[column.transport]} has {column.hardware.nic}, since {reason}"


def comparison_notes(columns: Sequence[TransportResult], overlap: str) -> Iterator[str]:
    """Yield the limits that apply to these columns."""
    built = {column.transport: column.hardware for column in columns if column.hardware}
    timings = [column.intact for column in columns]
    timings += [column.after_failure.timing for column in columns if column.after_failure]
    runs = [run for timing in timings if timing for run in timing.packets]

    if any(run.drops for run in runs):
        yield "Packets were DROPPED, and sent again after 1 ms. Real NICs wait far longer, so times are too short."
    if any(run.unfinished_pairs for run in runs):
        yield "A run of packets ended before its last pair did, so its times are too short."
    if runs and not any(run.crosses_spines for run in runs):
        yield "No pair that ran as packets leaves its leaf, so routing hardly matters. Another workload may differ."
    if any(map(_gains_by_failure, columns)):
        yield "A failure hashes flows anew, so a step can come out shorter by chance."
    yield f"{overlap} A higher workload.overlap_percent would shrink every difference."
    yield "Nothing was measured on hardware. All jobs send in phase, and kernels, stragglers and bubbles take no time."
    if any(run.ran.size_share < 1 for run in runs):
        yield "Buffers hide more of a shortened call than of a real one, which may pause where these did not."
    if Transport.INFINIBAND in built:
        yield (
            "InfiniBand has no SHARP here, which would speed its all-reduces, and no congestion control. "
            "No reference run covers it."
        )
    if Transport.SPRAYED in built:
        yield (
            "Sprayed RoCE runs DCQCN here, not Spectrum-X's or another vendor's own congestion control. "
            "Its NICs must be set to reorder, which our scripts don't do."
        )
    if Transport.HASHED in built:
        yield "Hashed RoCE has no tuned hashes or pinned paths; `tune` tries more queue pairs as packets."
    yield "These are default designs, not the cheapest: `explore` looks for those."
    prices = "Prices are our estimates, not quotes. " if any(each.estimated_prices for each in built.values()) else ""
    yield f"{prices}Cost and power leave out NICs, and cost also spares and lines with no price, such as licenses."


def _gains_by_failure(column: TransportResult) -> bool:
    damaged = column.after_failure.timing if column.after_failure else None
    return bool(column.intact and damaged and damaged.flow_model_step_s < column.intact.flow_model_step_s)
