"""What `simulate --packets` prints in the terminal."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from fabricdesign.output.terminal import Printer
from fabricdesign.simulate.packets.result import (
    Bystanders,
    CallTimes,
    Completion,
    Delivered,
    PacketResult,
    TrialFigures,
    WorkloadExtent,
)
from fabricdesign.units import counted

PAUSED_TIER_HEADER = ("Links", "Ports paused", "From", "Time stopped", "Worst port")


def time_text(time_us: float | None) -> str:
    """Write a time in the unit that suits it. None is one that the run did not reach."""
    if time_us is None:
        return "not reached"
    return f"{time_us:,.0f} us" if time_us < 10_000 - 1 else f"{time_us / 1000:,.1f} ms"


def size_text(size_bytes: float) -> str:
    """Write a size roughly, in KB or MB."""
    return f"{size_bytes / 1e3:,.0f} KB" if size_bytes < 1e6 else f"{size_bytes / 1e6:,.1f} MB"


def packet_rows(result: PacketResult) -> Iterator[tuple[str, str]]:
    """Yield the summary, as labels and texts."""
    ran = result.ran
    figures = result.figures
    if result.workload:
        yield "Call", call_text(result.workload)
    yield "NICs", _nics_text(result)
    switches = f"{ran.switches:,} of {counted(ran.all_switches, 'switch', 'switches')}"
    work = f"{ran.packet_hops / 1e6:,.1f} million packet-hops of {ran.packet_bytes:,} bytes"
    yield "Ran", f"{time_text(result.duration_us)} on the {switches} and {ran.links:,} links in reach; {work}"
    if figures.completion:
        yield "Completion", _completion_text(figures.completion)
    if result.call_times:
        yield "Mean job", _call_times_text(result.call_times)
    if figures.delivered:
        yield "Throughput", _delivered_text(figures.delivered)
    yield "Queue", _queue_text(result)
    yield "Pauses", _pauses_text(result)
    for bystanders in result.bystanders:
        yield "Bystanders", _bystanders_text(bystanders)
    yield "Drops", _drops_text(result)


def call_text(extent: WorkloadExtent) -> str:
    """Say what ran of a workload's call."""
    pairs = f"all {extent.pairs:,} pairs"
    if extent.parts < extent.all_parts:
        rail = f" of rail {extent.rails[0]}" if len(extent.rails) == 1 else ""
        parts = f"the busiest {extent.parts:,} of {extent.all_parts:,} parts that share no link"
        pairs = f"{parts}: {counted(extent.pairs, 'pair')} on {extent.gpus:,} GPUs{rail}"
    share = "their real size" if extent.size_share == 1 else f"{100 * extent.size_share:.3g}% of their real size"
    size = f"messages at {share}, which is up to {size_text(extent.call_bytes)}"
    return f"{extent.exchange} by {extent.software}, {pairs}; {size}"


def print_packet_tables(printer: Printer, result: PacketResult) -> None:
    """Print how far pauses spread, and the trials where there are several."""
    if result.pauses:
        title = "Ports that ran out of credits" if result.flow_control == "credits" else "How far pauses spread"
        printer.line(f"\n{title}", "bold")
        printer.rows(paused_tier_rows(result), header=PAUSED_TIER_HEADER)
    if len(result.trials) > 1:
        _print_trials(printer, result.trials)


def paused_tier_rows(result: PacketResult) -> list[list[str]]:
    """Say how far pauses spread, under `PAUSED_TIER_HEADER`."""
    return [
        [
            f"{tier.sender} to {tier.receiver}",
            f"{tier.ports:,} of {tier.ports_in_use:,}",
            time_text(tier.first_us),
            f"{tier.mean_share:.1%}",
            f"{tier.worst_share:.1%}",
        ]
        for tier in result.pauses
    ]


def _nics_text(result: PacketResult) -> str:
    if result.nic_model:
        control = f"DCQCN as the model {result.nic_model}"
    else:
        control = "credits alone" if result.flow_control == "credits" else "PFC alone"
    window = "no limit on bytes in flight"
    if result.window_bytes:
        window = f"at most {result.window_bytes:,} bytes in flight for a queue pair"
    order = "packets taken in any order" if result.reorders else "go-back-N"
    return f"{control}; {window} ({_window_source_text(result)}); {order}"


def _window_source_text(result: PacketResult) -> str:
    if result.window_source != "traffic":
        return "--window" if result.window_source == "option" else "lossless.window"
    if not result.window_bytes:
        return "the default, as in perftest"
    software = result.workload.software if result.workload else "NCCL"
    pair_mib = result.trial.plan.messages.pair_window_bytes / 2**20
    return f"the default: {software}'s estimated {pair_mib:.3g} MiB for a pair of GPUs"


def _completion_text(completion: Completion) -> str:
    text = (
        f"last {time_text(completion.last_us)}, 99% {time_text(completion.p99_us)}, "
        f"median {time_text(completion.median_us)}; "
        f"ideally {time_text(completion.ideal_us)}, for {completion.pair_bytes:,} bytes a pair"
    )
    if completion.unfinished_pairs:
        text += f"; {counted(completion.unfinished_pairs, 'pair')} did not finish"
    return text


def _call_times_text(times: CallTimes) -> str:
    return (
        f"ends at {time_text(times.packets_us)} as packets (P), and {time_text(times.flow_model_us)} in the flow model "
        f"(F), which unlike the ideal leaves out a round trip of {time_text(times.round_trip_us)} (R)"
    )


def _delivered_text(delivered: Delivered) -> str:
    return (
        f"{delivered.mean:.1%} of ideal, and {delivered.second_half:.1%} in the second half; "
        f"the median pair gets {delivered.median:.1%} of its fair share, the slowest {delivered.slowest:.1%}"
    )


def _queue_text(result: PacketResult) -> str:
    if not result.queues:
        return "no packet had to wait"
    queue = result.queues[0]
    peak = f"{size_text(queue.peak_bytes)}, a wait of {time_text(queue.peak_us)}"
    return f"{peak}, at {queue.port} toward {queue.toward}; {size_text(result.first_burst_bytes)} in the first 300 us"


def _pauses_text(result: PacketResult) -> str:
    if result.flow_control == "credits":
        return "none: InfiniBand has credits instead"
    if result.figures.first_pause_us is None:
        return "none"
    ports = counted(sum(tier.ports for tier in result.pauses), "port")
    reaches_servers = any(tier.sender == "server" for tier in result.pauses)
    reach = "back to the senders' NICs" if reaches_servers else "between switches only"
    return f"PFC fires at {time_text(result.figures.first_pause_us)}, on {ports} in all, {reach}"


def _bystanders_text(bystanders: Bystanders) -> str:
    rates = f"{bystanders.gbps:,.0f} Gb/s each, against {bystanders.alone_gbps:,.0f} without the incast"
    outcome = "lose nothing" if bystanders.share > 1 else f"keep {bystanders.share:.0%}"
    return f"{counted(bystanders.pairs, 'pair')} {bystanders.place} {outcome}: {rates}"


def _drops_text(result: PacketResult) -> str:
    resent = f"{counted(result.resent_packets, 'packet')} sent again"
    if result.figures.drops:
        ports = ", ".join(result.dropped_at)
        if result.resent_packets < result.figures.drops:
            resent += " so far, as the run ended before the senders had noticed and made up every loss"
        return f"{result.figures.drops:,}, so the fabric is NOT lossless: headroom ran out at {ports}; {resent}"
    text = f"none, but {resent} for coming out of order" if result.resent_packets else "none"
    if result.has_drops:
        return f"{text}; a later trial drops, so the fabric is NOT lossless"
    if result.untested_headroom:
        return f"{text}; the review finds too little headroom, which this traffic did NOT test: see the note"
    return text


def _print_trials(printer: Printer, trials: Sequence[TrialFigures]) -> None:
    printer.line("\nTrials, of which the first is above", "bold")
    rows = []
    for number, trial in enumerate(trials, 1):
        outcome = []
        if trial.completion:
            outcome = [time_text(trial.completion.median_us), time_text(trial.completion.last_us)]
        elif trial.delivered:
            outcome = [f"{trial.delivered.mean:.1%}", f"{trial.delivered.slowest:.1%}"]
        first_pause = "none" if trial.first_pause_us is None else time_text(trial.first_pause_us)
        rows.append([str(number), *outcome, size_text(trial.peak_queue_bytes), first_pause, f"{trial.drops:,}"])
    outcome_names = ("Median", "Last") if trials[0].completion else ("Throughput", "Slowest pair")
    printer.rows(rows, header=("Trial", *outcome_names, "Peak queue", "First pause", "Drops"))
