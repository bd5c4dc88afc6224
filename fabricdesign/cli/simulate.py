"""The `simulate` command."""

from __future__ import annotations

import os
from pathlib import Path
from typing import Annotated

import typer

from fabricdesign.cli.exit_status import exit_status
from fabricdesign.cli.options import DesignPath, FailOption, Format, FormatOption, print_json
from fabricdesign.cli.packet_options import DurationOption, TimeLimitOption, WindowOption, packet_options
from fabricdesign.cli.progress import progress
from fabricdesign.enums import LoadBalancing
from fabricdesign.errors import BadValueError, InputError, suggest
from fabricdesign.units import parse_bytes

_TRAFFIC = ("permutation", "all-reduce", "all-to-all", "incast")
_COLLECTIVES = ("all-reduce", "all-to-all")
_MODES = tuple(mode.value for mode in LoadBalancing)
_PLACEMENTS = ("packed", "scattered")
_OTHER_SPELLINGS = {"ring": "allreduce", "ringallreduce": "allreduce", "wecmp": "weighted", "ucmp": "weighted"}


def _choice(option: str, typed: str, known: tuple[str, ...], more_advice: str = "") -> str:
    """Find the known value that the user meant, whatever the case and punctuation."""
    letters = "".join(filter(str.isalnum, typed.lower()))
    letters = _OTHER_SPELLINGS.get(letters, letters)
    for name in known:
        if name.replace("-", "") == letters:
            return name
    raise InputError.at((option,), f"there is no '{typed}'", suggest(typed, known) + more_advice)


def _traffic_pattern(typed: str) -> str:
    """Read `--traffic`. Anything but a pattern's name is the path of the user's matrix."""
    try:
        return _choice("--traffic", typed, _TRAFFIC, "; or name a file that exists")
    except InputError:
        if os.path.exists(typed):  # noqa: PTH110 (Path.exists raises on a name that is too long)
            return "matrix"
        raise


def _load_balancing(typed: str | None) -> LoadBalancing | None:
    if typed is None:
        return None
    return LoadBalancing(_choice("--load-balancing", typed, _MODES))


def _size_bytes(typed: str) -> int:
    # nccl-tests writes 8 GiB as 8G.
    if typed.upper().endswith(("K", "M", "G")):
        typed += "iB"
    try:
        size_bytes = parse_bytes(typed)
    except BadValueError as error:
        raise InputError.at(("--size",), error.message, error.fix) from None
    if not size_bytes:
        raise InputError.at(("--size",), "is 0", "write it like 8GiB")
    return size_bytes


def _refuse_if_idle(option: str, value: object, pattern: str, applies_to: tuple[str, ...]) -> None:
    """Refuse an option that would change nothing, since it would pass for one that was heeded."""
    if value is not None and pattern not in applies_to:
        raise InputError.at((option,), f"has no effect on {pattern} traffic", "leave it out")


def _refuse_without_packets(**values_by_name: object) -> None:
    for name, value in values_by_name.items():
        if value is not None:
            raise InputError.at((f"--{name.replace('_', '-')}",), "is for a run of packets", "add --packets")


def simulate(
    intent: DesignPath,
    traffic: Annotated[
        str, typer.Option(metavar="KIND|FILE", help=f"{', '.join(_TRAFFIC)}, or your own matrix in CSV or xlsx.")
    ] = "permutation",
    load_balancing: Annotated[
        str | None, typer.Option(metavar="MODE", help=f"{', '.join(_MODES)}. Default: the design's.")
    ] = None,
    queue_pairs: Annotated[
        int | None, typer.Option(min=1, max=1024, metavar="N", help="Flows between two GPUs. Default: the design's.")
    ] = None,
    placement: Annotated[
        str | None, typer.Option(metavar="HOW", help="packed or scattered. Default: packed, or the workload's own.")
    ] = None,
    gpus: Annotated[
        int | None, typer.Option(min=1, metavar="N", help="The size of one job. Default: a job fills each tenant.")
    ] = None,
    rail_local: Annotated[
        bool | None, typer.Option(help="Change rails inside the sending server. Default: as NCCL does.")
    ] = None,
    senders: Annotated[
        int | None, typer.Option(min=1, metavar="N", help="Of an incast. Default: lossless.incast.")
    ] = None,
    size: Annotated[
        str | None,
        typer.Option(metavar="BYTES", help="Of a collective (8GiB), or with --packets of each pair's message."),
    ] = None,
    trials: Annotated[
        int | None, typer.Option(min=1, metavar="N", help="Default: 20, or fewer in a large fabric.")
    ] = None,
    seed: Annotated[int, typer.Option(min=0, metavar="N", help="The same seed gives the same result.")] = 0,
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
    time_limit: TimeLimitOption = None,
    output_format: FormatOption = Format.TEXT,
) -> None:
    """Estimate throughput, collectives, failures and training time, with a flow-level model or with packets."""
    with exit_status(output_format is Format.JSON):
        from fabricdesign.simulate import command, text
        from fabricdesign.simulation import Scenario

        pattern = _traffic_pattern(traffic)
        _refuse_if_idle("--placement", placement, pattern, applies_to=_TRAFFIC)
        _refuse_if_idle("--gpus", gpus, pattern, applies_to=_TRAFFIC)
        _refuse_if_idle("--senders", senders, pattern, applies_to=("incast",))
        size_bytes = None if size is None else _size_bytes(size)
        options = None
        if packets:
            if fail_random is not None:
                raise InputError.at(("--fail-random",), "is for the flow model", "name what fails with --fail")
            options = packet_options(duration, window, nic_model, reorder, size_bytes, time_limit)
        else:
            _refuse_if_idle("--size", size, pattern, applies_to=_COLLECTIVES)
            _refuse_without_packets(
                duration=duration, window=window, nic_model=nic_model, reorder=reorder, time_limit=time_limit
            )
        if draws and fail_random is None:
            raise InputError.at(("--draws",), "counts draws of random failures", "add --fail-random, or use --trials")
        scenario = Scenario(
            traffic=pattern,
            matrix=Path(traffic) if pattern == "matrix" else None,
            load_balancing=_load_balancing(load_balancing),
            queue_pairs=queue_pairs,
            rail_local=rail_local,
            scattered=None if placement is None else _choice("--placement", placement, _PLACEMENTS) == "scattered",
            gpus=gpus,
            senders=senders,
            size_bytes=size_bytes or Scenario.size_bytes,
            trials=trials,
            seed=seed,
        )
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
        if output_format is Format.JSON:
            print_json(result)
        else:
            text.print_simulation(result)
