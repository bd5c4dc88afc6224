"""The keys that settle the lines of a quote, for `audit --bom`."""

from typing import Annotated, Any

from pydantic import Field

from fabricdesign.errors import BadValueError
from fabricdesign.intent.schema.hardware import Keys
from fabricdesign.intent.schema.requirements import Reason
from fabricdesign.intent.values import NUMBER_OR_TEXT, ParsedBy, one_line

_MAX_ENTRIES = 1000
_MAX_NAME_LENGTH = 500


def _parse_name(value: Any) -> str:
    text = one_line(value, "FS-1234")
    if not any(character.isalnum() for character in text):
        raise BadValueError("has no letter or digit", "write a part number or a description, such as FS-1234")
    if len(text) > _MAX_NAME_LENGTH:
        raise BadValueError("is too long", f"use up to {_MAX_NAME_LENGTH} characters")
    return text


_Name = Annotated[str, ParsedBy(_parse_name, NUMBER_OR_TEXT)]


class Alias(Keys):
    name: _Name
    """A part number or description, as the quote has it."""
    part: _Name
    """The catalog id or the vendor's number that it means."""


class AcceptedLine(Keys):
    name: _Name
    """The line's part number, or its description where it has none."""
    reason: Reason
    """Shown with the line."""


class Quote(Keys):
    same_as: Annotated[tuple[Alias, ...], Field(max_length=_MAX_ENTRIES)] = ()
    """Names that the catalog lacks, as with `--same-as`."""
    accepted: Annotated[tuple[AcceptedLine, ...], Field(max_length=_MAX_ENTRIES)] = ()
    """Lines that may be unknown, surplus or unusable without failing the audit. They make up for no shortage."""
