"""The keys that say how configs are written."""

import re
from collections.abc import Mapping
from typing import Annotated, Any

from fabricdesign.errors import BadValueError, Correction
from fabricdesign.intent.schema.hardware import Keys
from fabricdesign.intent.values import ParsedBy
from fabricdesign.units import typed_text

# The configs are tested against the NVUE schema of each of these releases.
CUMULUS_VERSIONS = ("5.14", "5.15", "5.16", "5.18")


def _parse_cumulus_version(value: Any) -> str:
    """Read a release such as `5.16`, `v5.16.1` or `5.16.x`, and keep its first two numbers."""
    text = typed_text(value, "5.16")
    found = re.fullmatch(r"[vV]?(\d+\.\d+)(?:\.[\dx]+)?\+?", text)
    if not found or found[1] not in CUMULUS_VERSIONS:
        raise BadValueError(
            f"Cumulus Linux {text} is not supported",
            f"use one of: {', '.join(CUMULUS_VERSIONS)}",
            correction=Correction.of(text, *CUMULUS_VERSIONS),
        )
    return found[1]


def _parse_templates(value: Any) -> str | dict[str, str]:
    """Read the path of a folder, or each template's name with its text."""
    if not isinstance(value, Mapping):
        return typed_text(value, "a folder, such as templates")
    for name, text in value.items():
        if not isinstance(text, str):
            raise BadValueError("expected a template's text", "write `|` after the colon, and the lines below", (name,))
    return {str(name): text for name, text in value.items()}


class Configs(Keys):
    cumulus_version: Annotated[str, ParsedBy(_parse_cumulus_version, {"type": ["string", "number"]})] = "5.16"
    """5.14, or one with the syntax that came after it: 5.15, 5.16 or 5.18. Default: 5.16."""
    templates: Annotated[str | dict[str, str], ParsedBy(_parse_templates, {"type": ["string", "object"]})] | None = None
    """A folder with lines and templates of your own, relative to the intent; or each file's name with its text."""
