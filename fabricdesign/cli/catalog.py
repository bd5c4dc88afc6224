"""The arguments of the `catalog` command."""

from __future__ import annotations

from pathlib import Path
from typing import Annotated

import typer

from fabricdesign.cli.exit_status import exit_status
from fabricdesign.cli.options import (
    Format,
    FormatOption,
    print_json,
)


def catalog(
    name: Annotated[
        str | None, typer.Argument(metavar="[KIND|ID]", help="A kind to list, such as switches, or a part to show.")
    ] = None,
    add: Annotated[
        list[Path] | None, typer.Option(metavar="FILE", help="Your own parts; may be repeated.", readable=False)
    ] = None,
    output_format: FormatOption = Format.TEXT,
) -> None:
    """List the parts, or show one with its sources."""
    with exit_status(as_json=output_format is Format.JSON):
        from fabricdesign.queries.catalog import look_up_parts, print_catalog

        result = look_up_parts(name, user_files=add or ())
        if output_format is Format.JSON:
            print_json(result)
        else:
            print_catalog(result)
