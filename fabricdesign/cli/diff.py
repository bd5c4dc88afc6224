"""The `diff` command."""

from __future__ import annotations

import sys
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from fabricdesign.cli.exit_status import exit_status
from fabricdesign.cli.options import Format, FormatOption
from fabricdesign.cli.progress import progress
from fabricdesign.errors import InputError, Problem

if TYPE_CHECKING:
    from fabricdesign.diff.result import DiffSide

_SIDE_HELP = "An intent, a bundle's folder, or its manifest.json."


def _sides(paths: Sequence[Path], patterns: Sequence[str], step: Callable[[str], None]) -> list[DiffSide]:
    from fabricdesign import checks, compiler
    from fabricdesign.bundle.manifest import departures, read_manifest, rebuilt
    from fabricdesign.diff.config_files import rendered
    from fabricdesign.diff.result import DiffSide

    loaded, problems, sides = [], list[Problem](), []
    for path in paths:
        step(f"designing {path}")
        try:
            manifest = read_manifest(path)
            loaded.append((path, manifest, rebuilt(manifest) if manifest else compiler.load(path)))
        except InputError as error:
            problems += error.problems
    if problems:
        raise InputError(*dict.fromkeys(problems))
    for path, manifest, design in loaded:
        step(f"rendering the configs of {path}")
        files = rendered(design, patterns)
        step(f"reviewing {path}")
        notices = list(departures(manifest, files.sha256)) if manifest else []
        sides.append(DiffSide(str(path), checks.review(design), files, notices))
    return sides


def _write_csv(path: Path, text: str, start: str) -> None:
    """Replaces only an earlier list of cable work, and so never an intent or a bundle's table."""
    try:
        if path.is_file():
            with path.open("rb") as file:
                if file.read(len(start)) not in (b"", start.encode()):
                    raise InputError.at(
                        (), "is there already, and is no list of cable work", "name a new file", str(path)
                    )
        path.write_bytes(text.encode())
    except OSError as error:
        fix = "name a file in a folder that exists"
        raise InputError.at((), f"can't be written: {error.strerror}", fix, str(path)) from None


def diff(
    old: Annotated[Path, typer.Argument(metavar="OLD", help=_SIDE_HELP, readable=False)],
    new: Annotated[Path, typer.Argument(metavar="NEW", help="The same.", readable=False)],
    show: Annotated[
        list[str] | None,
        typer.Option(
            metavar="NAME",
            help="Print the changed lines of a device's files, or of a path or pattern such as 'spine*'. "
            "May be repeated.",
        ),
    ] = None,
    csv: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Also write the cable work to this file.", readable=False)
    ] = None,
    output_format: FormatOption = Format.TEXT,
) -> None:
    """Show what to buy, and which cables, addresses and configs change, from one design to another."""
    as_json = output_format is Format.JSON
    with exit_status(as_json):
        with progress(f"designing {old}") as step:
            from fabricdesign.diff import result, text, work_table
            from fabricdesign.diff.config_files import patches
            from fabricdesign.diff.difference import difference

            before, after = _sides((old, new), show or (), step)
            step("comparing")
            lines = patches(before.files, after.files, show or ())
            found = difference(before.review.design, after.review.design)
            data = result.diff_data(before, after, found, None if as_json else text.SHOWN)
            if csv:
                _write_csv(csv, work_table.work_csv(found.cables), work_table.CSV_START)
        if as_json:
            print(result.diff_json(data | {"patches": lines}))
        elif not show:
            text.print_diff(data)
        else:
            # Standard output holds the patch alone, for a pager or `patch`.
            notices = [f"{side.path}: {notice}" for side in (before, after) for notice in side.notices]
            sys.stderr.writelines(f"{text}\n" for text in notices + ["Those files are the same in both."] * (not lines))
            sys.stdout.writelines(lines.values())
