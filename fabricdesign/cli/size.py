"""The arguments of the `size` command."""

from __future__ import annotations

from fabricdesign.cli.exit_status import exit_status
from fabricdesign.cli.options import (
    DesignPath,
    Format,
    FormatOption,
    print_json,
)


def size(intent: DesignPath, output_format: FormatOption = Format.TEXT) -> None:
    """Count switches and links, with the reason for each count."""
    with exit_status(as_json=output_format is Format.JSON):
        from fabricdesign.queries.size import print_size, size_intent

        result = size_intent(intent)
        if output_format is Format.JSON:
            print_json(result)
        else:
            print_size(result)
