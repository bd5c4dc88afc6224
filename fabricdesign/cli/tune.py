"""The `tune` command."""

from __future__ import annotations

from typing import Annotated

import typer

from fabricdesign.cli.exit_status import exit_status
from fabricdesign.cli.options import DesignPath, FailOption, Format, FormatOption, print_json
from fabricdesign.cli.packet_options import (
    ExchangeOption,
    HtmlOption,
    TimeLimitOption,
    WindowOption,
    blamed_on,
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
from fabricdesign.errors import BadValueError, suggest
from fabricdesign.units import parse_count

_MOST_QUEUE_PAIRS = 128
"""As `routing.queue_pairs` takes."""
_USUAL_TIME_LIMIT_MINUTES = 10
"""The estimate is for one core, and all of them run."""


def _listed(typed: list[str] | None) -> list[str]:
    """Split an option that may be repeated, or hold a list with commas."""
    return [item.strip() for text in typed or () for item in text.split(",")]


def _queue_pairs(typed: str) -> int:
    count = parse_count(typed)
    if not 1 <= count <= _MOST_QUEUE_PAIRS:
        raise BadValueError(f"{typed} is out of range", f"use 1 to {_MOST_QUEUE_PAIRS}")
    return count


def _nic_model(typed: str) -> str:
    from fabricdesign.catalog.nic_models import builtin_nic_models

    if typed.lower() == "none":
        raise BadValueError("PFC alone is a setting to try, not a NIC model", "use --ecn none")
    if typed.lower() not in builtin_nic_models():
        raise BadValueError(f"there is no '{typed}'", suggest(typed, tuple(builtin_nic_models())))
    return typed.lower()


def tune(
    intent: DesignPath,
    traffic: Annotated[
        str | None,
        typer.Option(
            metavar="KIND|FILE",
            help=f"{', '.join(TRAFFIC)}, or your own matrix. "
            "Default: the workload or else a permutation, and then the design's incast.",
        ),
    ] = None,
    size: Annotated[
        str | None,
        typer.Option(metavar="BYTES", help="Of each pair's message (8MiB), or of a collective (64MiB, or what fits)."),
    ] = None,
    gpus: Annotated[
        int | None, typer.Option(min=1, metavar="N", help="The size of the job. Default: a part of a large fabric.")
    ] = None,
    duration: Annotated[
        str | None,
        typer.Option(metavar="TIME", help="Of the incast that shows pauses and bystanders. Default: 10-20ms."),
    ] = None,
    exchange: ExchangeOption = None,
    packet_hops: Annotated[
        int | None,
        typer.Option(min=1, max=10**6, metavar="MILLIONS", help="Of each run of a workload. Default: what fits."),
    ] = None,
    placement: PlacementOption = None,
    senders: SendersOption = None,
    rail_local: RailLocalOption = None,
    load_balancing: LoadBalancingOption = None,
    window: WindowOption = None,
    reorder: Annotated[
        bool | None, typer.Option(help="NICs take packets in any order, or go back. Default: as the design's do.")
    ] = None,
    fail: FailOption = None,
    ecn: Annotated[
        list[str] | None,
        typer.Option(
            metavar="NAME|MIN:MAX[:PERCENT]",
            help="Thresholds to try beside the design's: arista, spectrum, sonic, deep, deeper, none for PFC alone, "
            "or your own, like 1MB:4MB:20. May be repeated. Default: all the named ones.",
        ),
    ] = None,
    queue_pairs: Annotated[
        list[str] | None, typer.Option(metavar="N,...", help="To try beside the design's. Default: 1,4,8,16.")
    ] = None,
    nic_model: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME,...", help="Models of DCQCN. Default: the design's, and the compared ones."),
    ] = None,
    trials: Annotated[
        int | None, typer.Option(min=2, max=1000, metavar="N", help="Of each setting and NIC model. Default: 5.")
    ] = None,
    seed: SeedOption = 0,
    time_limit: TimeLimitOption = None,
    pick: Annotated[
        int | None, typer.Option(min=1, metavar="ROW", help="Print this row's intent lines. Default: the winner's.")
    ] = None,
    html: HtmlOption = None,
    output_format: FormatOption = Format.TEXT,
) -> None:
    """Try ECN thresholds, queue pairs and PFC alone packet by packet, under several NIC models."""
    with exit_status(output_format is Format.JSON):
        from fabricdesign.simulate.page.file import PAGE_FILE
        from fabricdesign.simulate.page.tuning import tuning_html
        from fabricdesign.simulate.tuning import command, text
        from fabricdesign.simulate.tuning.options import TuneOptions
        from fabricdesign.simulate.tuning.thresholds import parse_thresholds

        # The usual traffic has an incast, and so takes all of that pattern's options.
        scenario = traffic_scenario(
            "incast" if traffic is None else traffic,
            load_balancing=load_balancing,
            placement=placement,
            gpus=gpus,
            rail_local=rail_local,
            senders=senders,
            trials=trials,
            seed=seed,
        )
        refuse_if_idle("--size", size, scenario.traffic, applies_to=(*PATTERNS, "matrix"))
        size_bytes = None if size is None else parse_size(size)
        time_limit = time_limit or _USUAL_TIME_LIMIT_MINUTES
        packets = packet_options(duration, window, None, reorder, size_bytes, time_limit, exchange, packet_hops)
        with blamed_on("--ecn"):
            thresholds = tuple(map(parse_thresholds, _listed(ecn)))
        with blamed_on("--queue-pairs"):
            queue_pair_counts = tuple(map(_queue_pairs, _listed(queue_pairs)))
        with blamed_on("--nic-model"):
            nic_models = tuple(map(_nic_model, _listed(nic_model)))
        options = TuneOptions(
            thresholds=thresholds,
            queue_pairs=queue_pair_counts,
            nic_models=nic_models,
            is_traffic_stated=traffic is not None,
            pick=pick,
        )
        if html:
            PAGE_FILE.refuse_path(html)
        with progress("designing") as announce:
            result = command.tune(intent, scenario, options, packets, fail=fail or (), announce=announce)
            if html:
                announce("drawing")
                PAGE_FILE.write(html, tuning_html(result))
        if output_format is Format.JSON:
            print_json(result)
        else:
            text.print_tuning(result)
