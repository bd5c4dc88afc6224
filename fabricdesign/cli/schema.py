"""The arguments of the `schema` command."""

from __future__ import annotations

from fabricdesign.cli.exit_status import exit_status
from fabricdesign.cli.options import (
    Format,
    FormatOption,
    print_json,
)


def schema(output_format: FormatOption = Format.JSON) -> None:
    """Print the intent's JSON Schema, for editors and other tools."""
    # A schema is JSON whichever format is asked for. The option is there because every other command has it.
    with exit_status():
        from fabricdesign.queries.schema import intent_schema

        print_json(intent_schema())
