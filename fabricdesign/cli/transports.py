"""The `transports` command."""

from __future__ import annotations

from pathlib import Path
from typing import Annotated

import typer

from fabricdesign.cli.exit_status import FINDINGS, exit_status
from fabricdesign.cli.options import Format, FormatOption, IntentPath, print_json
from fabricdesign.cli.packet_options import parse_exchange
from fabricdesign.cli.progress import progress
from fabricdesign.cli.traffic_options import SeedOption


def transports(
    intent: IntentPath,
    fail: Annotated[
        list[str] | None,
        typer.Option(metavar="PART", help="What fails in each design. May be repeated. Default: its first spine."),
    ] = None,
    exchange: Annotated[
        str | None,
        typer.Option(metavar="KIND", help="To run as packets, such as dispatch. Default: the longest on the network."),
    ] = None,
    packet_hops: Annotated[
        int | None,
        typer.Option(min=1, max=50_000, metavar="MILLIONS", help="For all runs of packets together. Default: 280."),
    ] = None,
    seed: SeedOption = 0,
    output: Annotated[
        Path | None,
        typer.Option("--output", "-o", metavar="FOLDER", help="A new folder for each design's intent.", readable=False),
    ] = None,
    output_format: FormatOption = Format.TEXT,
) -> None:
    """Compare InfiniBand, hashed RoCE and sprayed RoCE for the workload: cost, power, step time and tail."""
    with exit_status(output_format is Format.JSON):
        with progress("reading the intent") as announce:
            from fabricdesign.transports import command, text

            result = command.compare_transports(
                intent,
                fail=fail or (),
                exchange=parse_exchange(exchange),
                million_hops=packet_hops,
                seed=seed,
                folder=output,
                announce=announce,
            )
        if output_format is Format.JSON:
            print_json(result)
        else:
            text.print_transports(result)
        if not result.passed:
            raise typer.Exit(FINDINGS)
