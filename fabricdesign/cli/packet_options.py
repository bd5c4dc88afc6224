"""The options that the commands which run packets share."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from fabricdesign.errors import BadValueError, InputError, suggest
from fabricdesign.units import parse_nanoseconds

if TYPE_CHECKING:
    from fabricdesign.simulate.packets.options import PacketOptions

DurationOption = Annotated[
    str | None, typer.Option(metavar="TIME", help="To run packets for. Default: 10ms, or less in a large fabric.")
]
WindowOption = Annotated[
    str | None,
    typer.Option(metavar="SIZE|none", help="The most bytes in flight for a queue pair. Default: lossless.window."),
]
TimeLimitOption = Annotated[
    int | None,
    typer.Option(min=1, max=10_000, metavar="MINUTES", help="Refuse a run that takes longer. Default: 5; tune, 10."),
]
ExchangeOption = Annotated[
    str | None,
    typer.Option(metavar="KIND", help="Of --traffic workload, such as dispatch. Default: the longest on the network."),
]
PacketHopsOption = Annotated[
    int | None,
    typer.Option(min=1, max=10**6, metavar="MILLIONS", help="Cut a workload's call down to this. Default: 250."),
]
HtmlOption = Annotated[
    Path | None,
    typer.Option(metavar="FILE", readable=False, help="Also draw the packets' queues, rates and pauses in this page."),
]

_SHORTEST_DURATION_NS = 20_000


@contextmanager
def blamed_on(option: str) -> Iterator[None]:
    """Report a bad value as a fault in this option."""
    try:
        yield
    except BadValueError as error:
        raise InputError.at((option,), error.message, error.fix) from None


def parse_exchange(typed: str | None) -> str | None:
    """Read `--exchange`."""
    from fabricdesign.simulate.training_traffic import EXCHANGES

    if typed is not None and typed.lower() not in EXCHANGES:
        raise InputError.at(("--exchange",), f"there is no '{typed}'", suggest(typed, EXCHANGES))
    return typed.lower() if typed else None


def packet_options(
    duration: str | None,
    window: str | None,
    nic_model: str | None,
    reorder: bool | None,
    size_bytes: int | None,
    time_limit_minutes: int | None,
    exchange: str | None = None,
    packet_hops_millions: int | None = None,
) -> PacketOptions:
    """Read the options as they were typed."""
    from fabricdesign.catalog.nic_models import builtin_nic_models
    from fabricdesign.intent.values import parse_window
    from fabricdesign.simulate.packets.budget import LONGEST_DURATION_NS
    from fabricdesign.simulate.packets.options import PFC_ALONE, PacketOptions

    with blamed_on("--duration"):
        duration_ns = None if duration is None else parse_nanoseconds(duration)
        if duration_ns is not None and not _SHORTEST_DURATION_NS <= duration_ns <= LONGEST_DURATION_NS:
            raise BadValueError(f"{duration} is out of range", "use 20us to 10s")
    with blamed_on("--window"):
        stated_window = None if window is None else parse_window(window)
    known_models = (*builtin_nic_models(), PFC_ALONE)
    if nic_model is not None and nic_model.lower() not in known_models:
        raise InputError.at(("--nic-model",), f"there is no '{nic_model}'", suggest(nic_model, known_models))
    return PacketOptions(
        duration_ns=duration_ns,
        size_bytes=size_bytes,
        window=stated_window,
        nic_model=nic_model.lower() if nic_model else None,
        reorders=reorder,
        exchange=parse_exchange(exchange),
        packet_hops=packet_hops_millions * 10**6 if packet_hops_millions else None,
        time_limit_s=60 * time_limit_minutes if time_limit_minutes else PacketOptions.time_limit_s,
    )
