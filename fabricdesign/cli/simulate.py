"""The `simulate` command."""

from __future__ import annotations

from dataclasses import replace
from typing import Annotated

import typer

from fabricdesign.cli.exit_status import FINDINGS, exit_status
from fabricdesign.cli.options import DesignPath, FailOption, Format, FormatOption, print_json
from fabricdesign.cli.packet_options import (
    DurationOption,
    ExchangeOption,
    HtmlOption,
    PacketHopsOption,
    TimeLimitOption,
    WindowOption,
    packet_options,
)
from fabricdesign.cli.progress import progress
from fabricdesign.cli.traffic_options import (
    PATTERNS,
    TRAFFIC,
    LoadBalancingOption,
    PlacementOption,
    RailLocalOption,
    SeedOption,
    SendersOption,
    parse_size,
    refuse_if_idle,
    traffic_scenario,
)
from fabricdesign.errors import InputError

_COLLECTIVES = ("all-reduce", "all-to-all")


def _refuse_without_packets(**values_by_name: object) -> None:
    for name, value in values_by_name.items():
        if value is not None:
            raise InputError.at((f"--{name.replace('_', '-')}",), "is for a run of packets", "add --packets")


def simulate(
    intent: DesignPath,
    traffic: Annotated[
        str, typer.Option(metavar="KIND|FILE", help=f"{', '.join(TRAFFIC)}, or your own matrix in CSV or xlsx.")
    ] = "permutation",
    load_balancing: LoadBalancingOption = None,
    queue_pairs: Annotated[
        int | None, typer.Option(min=1, max=1024, metavar="N", help="Flows between two GPUs. Default: the design's.")
    ] = None,
    placement: PlacementOption = None,
    gpus: Annotated[
        int | None, typer.Option(min=1, metavar="N", help="The size of one job. Default: a job fills each tenant.")
    ] = None,
    rail_local: RailLocalOption = None,
    senders: SendersOption = None,
    size: Annotated[
        str | None,
        typer.Option(metavar="BYTES", help="Of a collective (8GiB), or with --packets of each pair's message."),
    ] = None,
    trials: Annotated[
        int | None, typer.Option(min=1, metavar="N", help="Default: 20, or fewer in a large fabric.")
    ] = None,
    seed: SeedOption = 0,
    fail: FailOption = None,
    fail_random: Annotated[
        str | None,
        typer.Option(metavar="COUNT[:KIND]", help="Also fail random parts: link, uplink, transceiver, switch or rack."),
    ] = None,
    draws: Annotated[
        int | None, typer.Option(min=1, metavar="N", help="Of random failures. Default: 100, or fewer.")
    ] = None,
    packets: Annotated[
        bool, typer.Option("--packets", help="Run packet by packet, with buffers, PFC, ECN and DCQCN.")
    ] = False,
    duration: DurationOption = None,
    window: WindowOption = None,
    nic_model: Annotated[
        str | None,
        typer.Option(metavar="NAME", help="With --packets: how DCQCN reacts, or none. Default: lossless.nic_model."),
    ] = None,
    reorder: Annotated[
        bool | None,
        typer.Option(help="With --packets: NICs take packets in any order, or go back. Default: as the design's do."),
    ] = None,
    exchange: ExchangeOption = None,
    packet_hops: PacketHopsOption = None,
    time_limit: TimeLimitOption = None,
    html: HtmlOption = None,
    output_format: FormatOption = Format.TEXT,
) -> None:
    """Estimate throughput, collectives, failures and training time, with a flow-level model or with packets."""
    with exit_status(output_format is Format.JSON):
        from fabricdesign.simulate import command, text
        from fabricdesign.simulate.page.file import PAGE_FILE

        scenario = traffic_scenario(
            traffic,
            load_balancing=load_balancing,
            placement=placement,
            gpus=gpus,
            rail_local=rail_local,
            senders=senders,
            trials=trials,
            seed=seed,
        )
        size_bytes = None if size is None else parse_size(size)
        scenario = replace(scenario, queue_pairs=queue_pairs, size_bytes=size_bytes or scenario.size_bytes)
        refuse_if_idle("--size", size, scenario.traffic, applies_to=(*PATTERNS, "matrix"))
        refuse_if_idle("--exchange", exchange, scenario.traffic, applies_to=("workload",))
        refuse_if_idle("--packet-hops", packet_hops, scenario.traffic, applies_to=("workload",))
        options = None
        if packets:
            if fail_random is not None:
                raise InputError.at(("--fail-random",), "is for the flow model", "name what fails with --fail")
            options = packet_options(
                duration, window, nic_model, reorder, size_bytes, time_limit, exchange, packet_hops
            )
        else:
            refuse_if_idle("--size", size, scenario.traffic, applies_to=_COLLECTIVES)
            _refuse_without_packets(
                duration=duration, window=window, nic_model=nic_model, reorder=reorder, time_limit=time_limit, html=html
            )
        if draws and fail_random is None:
            raise InputError.at(("--draws",), "counts draws of random failures", "add --fail-random, or use --trials")
        if html:
            PAGE_FILE.refuse_path(html)
        with progress("designing") as announce:
            result = command.simulate(
                intent,
                scenario,
                fail=fail or (),
                fail_random=fail_random,
                draws=draws,
                packets=options,
                announce=announce,
            )
        if html:
            from fabricdesign.simulate.page.simulation import simulation_html

            PAGE_FILE.write(html, simulation_html(result))
        if output_format is Format.JSON:
            print_json(result)
        else:
            text.print_simulation(result)
        if result.packets and result.packets.has_drops:
            raise typer.Exit(FINDINGS)
