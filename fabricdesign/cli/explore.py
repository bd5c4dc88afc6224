"""The `explore` command."""

from __future__ import annotations

from pathlib import Path
from typing import Annotated

import typer

from fabricdesign.cli.exit_status import FINDINGS, exit_status
from fabricdesign.cli.options import Format, FormatOption, IntentPath, print_json
from fabricdesign.cli.progress import progress
from fabricdesign.errors import InputError, suggest

_KEYS = ("transport", "switch", "style", "planes", "oversubscription", "fiber")


def _kept(typed: list[str]) -> set[str]:
    """As fields of a choice."""
    words = [word.strip().lower() for text in typed for word in text.split(",")]
    keys = [{"ratio": "oversubscription", "fibre": "fiber"}.get(word, word) for word in words]
    if unknown := [key for key in keys if key not in _KEYS]:
        raise InputError.at(("--keep",), f"'{unknown[0]}' is not a key that is varied", suggest(unknown[0], _KEYS))
    return {"ratio" if key == "oversubscription" else key for key in keys}


def explore(
    intent: IntentPath,
    keep: Annotated[
        list[str] | None,
        typer.Option(metavar="KEY", help=f"Leave as the intent has it: {', '.join(_KEYS)}. May be repeated."),
    ] = None,
    exhaustive: Annotated[
        bool, typer.Option("--exhaustive", help="Build every candidate, with no screen. It may take minutes.")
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
    with exit_status(as_json := output_format is Format.JSON):
        if (pick is None) != (output is None):
            raise InputError.at((), "--pick and -o go together", "write --pick CANDIDATE -o FILE")
        if pick is not None and (keep or exhaustive):
            raise InputError.at(("--pick",), "does not search", "leave out --keep and --exhaustive")
        if pick is not None and output is not None:
            passes = _write(intent, pick, output, as_json)
        else:
            passes = _search(intent, _kept(keep or []), exhaustive, as_json)
        if not passes:
            raise typer.Exit(FINDINGS)


def _search(intent: Path, kept: set[str], exhaustive: bool, as_json: bool) -> bool:
    with progress("Reading the intent") as say:
        from fabricdesign import explore
        from fabricdesign.explore import text

        found = explore.explore(explore.Space.of(intent), kept, exhaustive, say)
    data = text.exploration_data(found)
    if as_json:
        print_json(data)
    else:
        text.print_exploration(data)
    return bool(found.front)


def _write(intent: Path, name: str, output: Path, as_json: bool) -> bool:
    with progress("Reviewing the candidate"):
        from fabricdesign.explore import Space, text, try_choice
        from fabricdesign.explore.intent_file import write_intent

        space = Space.of(intent)
        trial = try_choice(space, space.named(name))
    if not trial.figures:
        message = f"{trial.choice.name} is impossible: {': '.join(trial.reasons[0])}"
        raise InputError.at(("--pick",), message, "pick a candidate that `explore` ranks")
    write_intent(space, trial.choice, output)
    data = text.written_data(space, trial, output)
    (print_json if as_json else text.print_written)(data)
    return trial.passes
