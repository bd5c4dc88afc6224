"""What `simulate` prints in the terminal."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from rich.text import Text

from fabricdesign.analysis.failures import failure_kind_text
from fabricdesign.output.terminal import Printer
from fabricdesign.report.failures import failed_text
from fabricdesign.report.throughput import efficiency_text, load_balancing_text
from fabricdesign.simulate.packets.result import PacketResult
from fabricdesign.simulate.packets.text import packet_rows, print_packet_tables
from fabricdesign.simulate.result import CollectiveResult, Imbalance, RandomFailures, SimulateResult
from fabricdesign.simulate.training_result import TrainingResult
from fabricdesign.simulate.training_text import training_rows
from fabricdesign.simulation.experiment import HotLink
from fabricdesign.units import counted


def print_simulation(result: SimulateResult) -> None:
    printer = Printer()
    if result.packets:
        _print_packets(printer, result, result.packets)
        return
    printer.line(f"{result.name}  {result.model}\n", "bold")
    printer.labeled(_summary_rows(result))
    if result.hottest_links:
        _print_hottest_links(printer, result.hottest_links)
    if result.random_failures:
        _print_random_failures(printer, result.random_failures)
    if result.training:
        _print_training(printer, result.training)
    for note in result.notes:
        printer.line(f"\n  note: {note}")


def _print_packets(printer: Printer, result: SimulateResult, packets: PacketResult) -> None:
    printer.line(f"{result.name}  packet-level: a simulation, from seed {result.seed}\n", "bold")
    printer.labeled(packet_summary_rows(result, packets))
    print_packet_tables(printer, packets)
    for note in packets.notes:
        printer.line(f"\n  note: {note}")


def packet_summary_rows(result: SimulateResult, packets: PacketResult) -> Iterator[tuple[str, str]]:
    """Yield what ran as packets and what came of it, as labels and texts."""
    # Of a workload, only some of the pairs may have run.
    yield from _scenario_rows(result, None if packets.workload else packets.ran.flows)
    yield from packet_rows(packets)
    yield "Flow model", f"{efficiency_text(result.throughput.efficiency)}, for long flows without queues"


def _scenario_rows(result: SimulateResult, packet_flows: int | None = None) -> Iterator[tuple[str, str]]:
    impact = result.failure_impact
    yield "Traffic", _traffic_text(result, packet_flows)
    routing = load_balancing_text(result.throughput)
    yield "Routing", f"{routing}, rail-local" if result.rail_local else routing
    if result.failed and impact:
        yield "Failed", failed_text(result.failed, impact.gpus_cut_off)
    if result.stranded_pairs:
        yield "Stranded", _stranded_text(result)


def _summary_rows(result: SimulateResult) -> Iterator[tuple[str, str]]:
    impact = result.failure_impact
    yield from _scenario_rows(result)
    yield "Throughput", f"{efficiency_text(result.throughput.efficiency)}; {result.aggregate_gbps:,.0f} Gb/s in all"
    if impact:
        yield "Intact", efficiency_text(impact.intact_efficiency)
    yield "Trials", _trials_text(result)
    yield "Goodput", _goodput_text(result)
    if result.collective:
        yield "Collective", _collective_text(result.collective)
    if result.flows and impact and impact.imbalance:
        yield "Imbalance", _imbalance_text(impact.imbalance)


def _traffic_text(result: SimulateResult, packet_flows: int | None) -> str:
    if result.placement:
        jobs = f" in {result.jobs} jobs, one for each tenant" if result.jobs > 1 else ""
        if result.throughput.traffic == "workload":
            jobs = f" in {counted(result.jobs, 'job')}"
        pattern = f"{result.throughput.traffic} over {result.gpus:,} GPUs{jobs}, {result.placement}"
    else:
        pattern = "yours"
    text = f"{pattern}; {counted(result.pairs, 'pair')} on the network, {counted(packet_flows or result.flows, 'flow')}"
    return f"{text}, aggregated" if result.aggregated and not packet_flows else text


def _stranded_text(result: SimulateResult) -> str:
    text = f"{counted(result.stranded_pairs, 'pair')} with no path, counted as 0; a job with one can't run"
    return f"up to {text}" if result.aggregated else text


def _trials_text(result: SimulateResult) -> str:
    efficiency = result.throughput.efficiency
    text = f"{result.throughput.trials:,}, from seed {result.seed}"
    if result.throughput.trials > 1:
        text += f"; the mean ran from {efficiency.least_mean:.1%} to {efficiency.greatest_mean:.1%}"
    return text


def _goodput_text(result: SimulateResult) -> str:
    goodput = result.goodput
    text = f"{goodput.line_gbps:.2f} of {result.line_gbps} Gb/s at MTU {goodput.rdma_mtu}"
    if goodput.line_vxlan_gbps:
        uses_it = "uses it" if goodput.vxlan else "does not"
        text += f", {goodput.line_vxlan_gbps:.2f} in VXLAN; this design {uses_it}"
    return text


def _collective_text(collective: CollectiveResult) -> str:
    return (
        f"busbw {collective.busbw_gb_per_s:,.1f} GB/s, algbw {collective.algbw_gb_per_s:,.1f} GB/s: "
        f"{collective.size_bytes:,} bytes on {collective.ranks:,} ranks "
        f"in {collective.time_s * 1000:,.2f} ms, without latency"
    )


def _imbalance_text(imbalance: Imbalance) -> str:
    return (
        f"with no hash collisions, the slowest flow that has a path gets {imbalance.intact:.1%} intact; "
        f"now {imbalance.ecmp:.1%} under ECMP and {imbalance.weighted:.1%} under weighted ECMP, "
        f"where the links left allow {imbalance.capacity:.1%}"
    )


def _print_hottest_links(printer: Printer, links: Sequence[HotLink]) -> None:
    printer.line("\nHottest links, in the first trial", "bold")
    rows = ([link.source, link.destination, f"{link.flows:,}", f"{link.offered:.0%}"] for link in links)
    printer.rows(rows, header=("From", "To", "Flows", "Offered load"))


def _print_random_failures(printer: Printer, drawn: RandomFailures) -> None:
    printer.line(
        f"\nRandom failures: {drawn.count:,} x {failure_kind_text(drawn.kind)}, in {counted(drawn.draws, 'draw')}",
        "bold",
    )
    rows = (
        [
            f"{percent}%",
            f"{drawn.servers_affected[percent]:,}",
            f"{mean:.1%}",
            f"{drawn.slowest[percent]:.1%}",
            f"{drawn.gpus_cut_off[percent]:,}",
        ]
        for percent, mean in drawn.mean.items()
    )
    printer.rows(rows, header=("Draws no worse", "Servers affected", "Mean", "Slowest flow", "GPUs cut off"))


def _print_training(printer: Printer, training: TrainingResult) -> None:
    printer.line("\nTraining, an estimate", "bold")
    printer.labeled(training_rows(training))
    if training.assumptions:
        printer.line("\nAssumed", "bold")
        printer.rows([Text(sentence, "dim")] for sentence in training.assumptions)
