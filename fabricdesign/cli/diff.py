"""The `diff` command."""

from __future__ import annotations

from pathlib import Path
from typing import Annotated

import typer

from fabricdesign.cli.exit_status import exit_status
from fabricdesign.cli.options import Format, FormatOption
from fabricdesign.cli.progress import progress

_SIDE_HELP = "An intent, a bundle's folder, or its manifest.json."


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
    work_order: Annotated[
        Path | None,
        typer.Option(
            metavar="DIR", help="Also write the steps to this folder: a page to print, CSV and configs.", readable=False
        ),
    ] = None,
    min_bisection: Annotated[
        str, typer.Option(metavar="PERCENT", help="The share of the bisection that each step is to keep.")
    ] = "75%",
    output_format: FormatOption = Format.TEXT,
) -> None:
    """Show what to buy, which cables, addresses and configs change, and the steps from one design to another."""
    as_json = output_format is Format.JSON
    with exit_status(as_json):
        with progress(f"designing {old}") as step:
            from fabricdesign.diff.command import diff_designs, parse_min_share
            from fabricdesign.diff.text import ROWS_SHOWN, print_diff, print_diff_json, print_patches

            most_rows = None if as_json else ROWS_SHOWN
            result = diff_designs(
                old,
                new,
                show=show or (),
                csv_path=csv,
                work_order=work_order,
                min_share=parse_min_share(min_bisection),
                most_rows=most_rows,
                on_step=step,
            )
        if as_json:
            print_diff_json(result)
        elif show:
            print_patches(result)
        else:
            print_diff(result)
            if work_order:
                print(f"Work order: {work_order}")
