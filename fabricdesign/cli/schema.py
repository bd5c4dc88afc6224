"""The arguments of the `schema` command."""

from __future__ import annotations

from typing import Annotated

import typer

from fabricdesign.cli.exit_status import exit_status
from fabricdesign.cli.options import (
    Format,
    FormatOption,
    print_json,
)


def schema(
    command: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="[COMMAND]",
            help="A command, such as size or review; one of review --cables, review --configs, audit --bom, "
            "audit --configs, explore --pick and catalog --platform; or errors, for what bad input prints.",
        ),
    ] = None,
    output_format: FormatOption = Format.JSON,
) -> None:
    """Print the JSON Schema of the intent, or of a command's JSON."""
    # A schema is JSON whichever format is asked for. The option is there because every other command has it.
    with exit_status():
        if command:
            from fabricdesign.queries.output_schema import output_schema

            print_json(output_schema(" ".join(command)))
        else:
            from fabricdesign.queries.schema import intent_schema

            print_json(intent_schema())
