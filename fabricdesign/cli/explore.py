"""The `explore` command."""

from __future__ import annotations

from pathlib import Path
from typing import Annotated

import typer

from fabricdesign.cli.exit_status import FINDINGS, exit_status
from fabricdesign.cli.options import Format, FormatOption, IntentPath, print_json
from fabricdesign.cli.progress import progress
from fabricdesign.errors import InputError, suggest

_KEYS = ("transport", "switch", "style", "planes", "oversubscription", "fiber", "striping")
_OTHER_SPELLINGS = {"ratio": "oversubscription", "fibre": "fiber"}


def _kept_keys(typed: list[str]) -> set[str]:
    """Read the values of `--keep`, each of which may be a list with commas."""
    words = [word.strip().lower() for text in typed for word in text.split(",")]
    keys = [_OTHER_SPELLINGS.get(word, word) for word in words]
    for key in keys:
        if key not in _KEYS:
            raise InputError.at(("--keep",), f"'{key}' is not a key that is varied", suggest(key, _KEYS))
    return set(keys)


def explore(
    intent: IntentPath,
    keep: Annotated[
        list[str] | None,
        typer.Option(metavar="KEY", help=f"Leave as the intent has it: {', '.join(_KEYS)}. May be repeated."),
    ] = None,
    exhaustive: Annotated[
        bool, typer.Option("--exhaustive", help="Build every candidate, with no pruning. It may take minutes.")
    ] = False,
    pick: Annotated[
        str | None, typer.Option(metavar="CANDIDATE", help="Do not search, but write this candidate as an intent.")
    ] = None,
    output: Annotated[
        Path | None, typer.Option("--output", "-o", metavar="FILE", help="A new file for --pick.", readable=False)
    ] = None,
    output_format: FormatOption = Format.TEXT,
) -> None:
    """Try other switches, shapes and fiber, and rank them by cost, power, bandwidth and resilience."""
    as_json = output_format is Format.JSON
    with exit_status(as_json):
        if (pick is None) != (output is None):
            raise InputError.at((), "--pick and -o go together", "write --pick CANDIDATE -o FILE")
        if pick is not None and (keep or exhaustive):
            raise InputError.at(("--pick",), "does not search", "leave out --keep and --exhaustive")
        if pick is not None and output is not None:
            passes = _pick(intent, pick, output, as_json)
        else:
            passes = _search(intent, _kept_keys(keep or []), exhaustive, as_json)
        if not passes:
            raise typer.Exit(FINDINGS)


def _search(intent: Path, kept: set[str], exhaustive: bool, as_json: bool) -> bool:
    """Run the search and print it. Tell whether any candidate passes."""
    with progress("Reading the intent") as announce:
        from fabricdesign.explore import command, text

        result = command.explore(intent, kept=kept, exhaustive=exhaustive, announce=announce)
    if as_json:
        print_json(result)
    else:
        text.print_exploration(result)
    return result.passed


def _pick(intent: Path, name: str, output: Path, as_json: bool) -> bool:
    """Write one candidate as an intent and print it. Tell whether it passes."""
    with progress("Reviewing the candidate"):
        from fabricdesign.explore import command, text

        result = command.pick_candidate(intent, name, output)
    if as_json:
        print_json(result)
    else:
        text.print_pick(result)
    return result.passed
