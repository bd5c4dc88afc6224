"""The arguments of the `init` command."""

from __future__ import annotations

from pathlib import Path
from typing import Annotated

import typer

from fabricdesign.cli.exit_status import exit_status

_STANDARD_OUTPUT = Path("-")


def init(
    path: Annotated[Path, typer.Argument(help="The file to write; - for standard output.")] = Path("intent.yaml"),
    example: Annotated[str | None, typer.Option(help="Start from one of the example designs, by name.")] = None,
) -> None:
    """Write a commented starter intent."""
    with exit_status():
        from fabricdesign.queries.init import print_init, start_intent

        file = None if path == _STANDARD_OUTPUT else path
        print_init(start_intent(file, example=example))
