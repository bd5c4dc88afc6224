"""The `schema` command: gives the intent's JSON Schema, for editors and other tools."""

from __future__ import annotations

from typing import Annotated

from fabricdesign.intent import Intent
from fabricdesign.output.json_text import Json, JsonName
from fabricdesign.records import dataclass

DIALECT = "https://json-schema.org/draft/2020-12/schema"


@dataclass(frozen=True, kw_only=True)
class SchemaResult:
    """A JSON Schema document that describes an intent, or a command's output."""

    dialect: Annotated[str, JsonName("$schema")]
    """The version of JSON Schema that it follows."""
    keywords: Annotated[dict[str, object], Json.INLINE]
    """The schema itself."""


def intent_schema() -> SchemaResult:
    return SchemaResult(dialect=DIALECT, keywords=Intent.model_json_schema())
