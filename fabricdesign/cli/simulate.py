"""The `simulate` command."""

from __future__ import annotations

import os
from pathlib import Path
from typing import Annotated

import typer

from fabricdesign.cli.exit_status import exit_status
from fabricdesign.cli.options import FailOption, Format, FormatOption, IntentPath, print_json
from fabricdesign.cli.progress import progress
from fabricdesign.errors import BadValueError, InputError, suggest
from fabricdesign.units import parse_bytes

_TRAFFIC = ("permutation", "all-reduce", "all-to-all", "incast")
_MODES = ("ecmp", "weighted", "adaptive", "flowlet", "spray", "destination")
_PLACEMENTS = ("packed", "scattered")
_ALSO = {"ring": "allreduce", "ringallreduce": "allreduce", "wecmp": "weighted", "ucmp": "weighted"}


def _chosen(option: str, typed: str, known: tuple[str, ...], otherwise: str = "") -> str:
    plain = "".join(filter(str.isalnum, typed.lower()))
    if name := next((name for name in known if name.replace("-", "") == _ALSO.get(plain, plain)), None):
        return name
    raise InputError.at((option,), f"there is no '{typed}'", suggest(typed, known) + otherwise)


def _size_bytes(typed: str) -> int:
    try:
        # nccl-tests writes 8 GiB as 8G.
        if size := parse_bytes(typed + "iB" * typed.upper().endswith(("K", "M", "G"))):
            return size
    except BadValueError as error:
        raise InputError.at(("--size",), error.message, error.fix) from None
    raise InputError.at(("--size",), "is 0", "write it like 8GiB")


def _refuse_idle(traffic: str, **given: tuple[object, tuple[str, ...]]) -> None:
    """An option that changed nothing would pass for one that was heeded."""
    for option, (value, patterns) in given.items():
        if value is not None and traffic not in patterns:
            raise InputError.at((f"--{option}",), f"has no effect on {traffic} traffic", "leave it out")


def simulate(
    intent: IntentPath,
    traffic: Annotated[
        str, typer.Option(metavar="KIND|FILE", help=f"{', '.join(_TRAFFIC)}, or your own matrix in CSV or xlsx.")
    ] = "permutation",
    load_balancing: Annotated[
        str | None, typer.Option(metavar="MODE", help=f"{', '.join(_MODES)}. Default: the design's.")
    ] = None,
    queue_pairs: Annotated[
        int | None, typer.Option(min=1, max=1024, metavar="N", help="Flows between two GPUs. Default: the design's.")
    ] = None,
    placement: Annotated[str | None, typer.Option(metavar="HOW", help="packed (the default) or scattered.")] = None,
    gpus: Annotated[
        int | None, typer.Option(min=1, metavar="N", help="The size of one job. Default: a job fills each tenant.")
    ] = None,
    rail_local: Annotated[
        bool | None, typer.Option(help="Change rails inside the sending server. Default: as NCCL does.")
    ] = None,
    senders: Annotated[
        int | None, typer.Option(min=1, metavar="N", help="Of an incast. Default: lossless.incast.")
    ] = None,
    size: Annotated[str | None, typer.Option(metavar="BYTES", help="Of a collective. Default: 8GiB.")] = None,
    trials: Annotated[
        int | None, typer.Option(min=1, metavar="N", help="Default: 20, or fewer in a large fabric.")
    ] = None,
    seed: Annotated[int, typer.Option(min=0, metavar="N", help="The same seed gives the same result.")] = 0,
    fail: FailOption = None,
    fail_random: Annotated[
        str | None,
        typer.Option(metavar="COUNT[:KIND]", help="Also fail random parts: link, uplink, module, switch or rack."),
    ] = None,
    draws: Annotated[
        int | None, typer.Option(min=1, metavar="N", help="Of random failures. Default: 100, or fewer.")
    ] = None,
    output_format: FormatOption = Format.TEXT,
) -> None:
    """Estimate delivered bandwidth, collectives, failures and training time, with a flow-level model."""
    with exit_status(output_format is Format.JSON):
        from fabricdesign import compiler, simulation
        from fabricdesign.simulate import text
        from fabricdesign.simulate.study import study

        try:
            pattern, matrix = _chosen("--traffic", traffic, _TRAFFIC, "; or name a file that exists"), None
        except InputError:
            if not os.path.exists(traffic):  # noqa: PTH110 (Path.exists raises on a name that is too long)
                raise
            pattern, matrix = "matrix", Path(traffic)
        _refuse_idle(
            pattern,
            placement=(placement, _TRAFFIC),
            gpus=(gpus, _TRAFFIC),
            senders=(senders, ("incast",)),
            size=(size, ("all-reduce", "all-to-all")),
        )
        if draws and fail_random is None:
            raise InputError.at(("--draws",), "counts draws of random failures", "add --fail-random, or use --trials")
        scenario = simulation.Scenario(
            traffic=pattern,
            matrix=matrix,
            load_balancing=None if load_balancing is None else _chosen("--load-balancing", load_balancing, _MODES),
            queue_pairs=queue_pairs,
            rail_local=rail_local,
            scattered=placement is not None and _chosen("--placement", placement, _PLACEMENTS) == "scattered",
            gpus=gpus,
            senders=senders,
            size_bytes=simulation.Scenario.size_bytes if size is None else _size_bytes(size),
            trials=trials,
            seed=seed,
        )
        with progress("designing") as step:
            design = compiler.load(intent)
            step("simulating")
            data = text.study_data(study(design, scenario, fail or (), fail_random, draws))
        (print_json if output_format is Format.JSON else text.print_study)(data)
