"""The arguments of the `paths` command."""

from __future__ import annotations

from typing import Annotated

import typer

from fabricdesign.cli.exit_status import exit_status
from fabricdesign.cli.options import (
    DesignPath,
    FailOption,
    Format,
    FormatOption,
    print_json,
)
from fabricdesign.cli.progress import progress

_ENDPOINT_HELP = "A switch (leaf001), a GPU (server0001:3), or a GPU's number in the cluster, from 0."


def paths(
    intent: DesignPath,
    source: Annotated[str, typer.Argument(metavar="SRC", help=_ENDPOINT_HELP)],
    destination: Annotated[str, typer.Argument(metavar="DST", help="The same.")],
    fail: FailOption = None,
    output_format: FormatOption = Format.TEXT,
) -> None:
    """Show the ECMP paths between two GPUs or switches."""
    with exit_status(as_json=output_format is Format.JSON):
        from fabricdesign.queries.paths import find_paths, print_paths

        with progress("designing"):
            result = find_paths(intent, source, destination, fail=fail or ())
        if output_format is Format.JSON:
            print_json(result)
        else:
            print_paths(result)
