"""The options that say who sends to whom, which `simulate` and `tune` share."""

from __future__ import annotations

import os
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from fabricdesign.enums import LoadBalancing
from fabricdesign.errors import BadValueError, InputError, suggest
from fabricdesign.units import parse_bytes

if TYPE_CHECKING:
    from fabricdesign.simulation import Scenario

PATTERNS = ("permutation", "all-reduce", "all-to-all", "incast")
TRAFFIC = (*PATTERNS, "workload")
_MODES = tuple(mode.value for mode in LoadBalancing)
_PLACEMENTS = ("packed", "scattered")
_OTHER_SPELLINGS = {"ring": "allreduce", "ringallreduce": "allreduce", "wecmp": "weighted", "ucmp": "weighted"}

LoadBalancingOption = Annotated[
    str | None, typer.Option(metavar="MODE", help=f"{', '.join(_MODES)}. Default: the design's.")
]
PlacementOption = Annotated[
    str | None, typer.Option(metavar="HOW", help="packed or scattered. Default: packed, or the workload's own.")
]
RailLocalOption = Annotated[
    bool | None, typer.Option(help="Change rails inside the sending server. Default: as NCCL does.")
]
SendersOption = Annotated[int | None, typer.Option(min=1, metavar="N", help="Of an incast. Default: lossless.incast.")]
SeedOption = Annotated[int, typer.Option(min=0, metavar="N", help="The same seed gives the same result.")]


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
        return _choice("--traffic", typed, TRAFFIC, "; or name a file that exists")
    except InputError:
        if os.path.exists(typed):  # noqa: PTH110 (Path.exists raises on a name that is too long)
            return "matrix"
        raise


def _load_balancing(typed: str | None) -> LoadBalancing | None:
    if typed is None:
        return None
    return LoadBalancing(_choice("--load-balancing", typed, _MODES))


def parse_size(typed: str) -> int:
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


def refuse_if_idle(option: str, value: object, pattern: str, applies_to: tuple[str, ...]) -> None:
    """Refuse an option that would change nothing, since it would pass for one that was heeded."""
    if value is not None and pattern not in applies_to:
        raise InputError.at((option,), f"has no effect on {pattern} traffic", "leave it out")


def traffic_scenario(
    traffic: str,
    *,
    load_balancing: str | None,
    placement: str | None,
    gpus: int | None,
    rail_local: bool | None,
    senders: int | None,
    trials: int | None,
    seed: int,
) -> Scenario:
    """Read the options as they were typed."""
    from fabricdesign.simulation import Scenario

    pattern = _traffic_pattern(traffic)
    refuse_if_idle("--placement", placement, pattern, applies_to=TRAFFIC)
    refuse_if_idle("--gpus", gpus, pattern, applies_to=PATTERNS)
    refuse_if_idle("--senders", senders, pattern, applies_to=("incast",))
    return Scenario(
        traffic=pattern,
        matrix=Path(traffic) if pattern == "matrix" else None,
        load_balancing=_load_balancing(load_balancing),
        rail_local=rail_local,
        scattered=None if placement is None else _choice("--placement", placement, _PLACEMENTS) == "scattered",
        gpus=gpus,
        senders=senders,
        trials=trials,
        seed=seed,
    )
