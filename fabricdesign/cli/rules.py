"""The arguments of the `rules` command."""

from __future__ import annotations

from typing import Annotated

import typer

from fabricdesign.cli.exit_status import exit_status
from fabricdesign.cli.options import (
    Format,
    FormatOption,
    print_json,
)


def rules(
    name: Annotated[str | None, typer.Argument(metavar="[RULE]", help="Just this one.")] = None,
    output_format: FormatOption = Format.TEXT,
) -> None:
    """Explain the review's rules."""
    with exit_status(as_json=output_format is Format.JSON):
        from fabricdesign.queries.rules import describe_rules, print_rules

        result = describe_rules(name)
        if output_format is Format.JSON:
            print_json(result)
        else:
            print_rules(result)
