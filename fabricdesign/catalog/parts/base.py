"""The fields that every part in the catalog has."""

import re
from typing import Annotated, Literal, Self

from pydantic import AfterValidator, NonNegativeFloat, PositiveFloat, model_validator

from fabricdesign.catalog.parts.airflow import Airflow
from fabricdesign.errors import BadValueError
from fabricdesign.files import Section
from fabricdesign.files.validation import value_text

Protocol = Literal["ethernet", "infiniband"]
Cooling = Literal["air", "rear-door", "liquid"]
Status = Literal["active", "end of life", "prototype"]
MAX_WORD_LENGTH = 63
_MAX_TEXT_LENGTH = 200


def _checked_text(text: str) -> str:
    if not text:
        raise BadValueError("is empty", "write a few words, such as Model 1")
    if len(text) > _MAX_TEXT_LENGTH:
        raise BadValueError(f"is {len(text):,} characters long", f"use at most {_MAX_TEXT_LENGTH}")
    if not re.match(r"\w", text):
        message = f"{value_text(text)} starts with a sign, so a spreadsheet could read a formula here"
        raise BadValueError(message, "start with a letter or a digit, such as Model 1")
    if re.search(r"[\x00-\x1f]", text):
        raise BadValueError("holds a control character", "write it on one line, such as Model 1")
    return text


def plain_name(max_length: int, example: str) -> AfterValidator:
    """Make the check of a name that must be safe in file names and configs."""

    def check(name: str) -> str:
        if len(name) <= max_length and re.fullmatch(r"[A-Za-z0-9][A-Za-z0-9._-]*", name):
            return name
        allowed = f"up to {max_length} letters, digits, dots, hyphens and underscores"
        fix = f"use {allowed}, starting with a letter or a digit, such as {example}"
        raise BadValueError(f"{value_text(name)} can't be used in file names and configs", fix)

    return AfterValidator(check)


Text = Annotated[str, AfterValidator(_checked_text)]
"""One line of text that no spreadsheet takes for a formula."""
Word = Annotated[str, plain_name(MAX_WORD_LENGTH, "acme-1"), AfterValidator(lambda name: name.lower())]
"""A name that is safe in file names and configs. It is stored in lower case."""


class Variant(Section):
    """One form in which a part is sold, with the numbers that order it."""

    number: Text | None = None
    """The vendor's current ordering number."""
    legacy: Text | None = None
    """An older number for the very same item, which boxes and quotes still show."""
    vendor: Text | None = None
    """Another vendor than the part's sells it under this number, coded for its own hosts."""
    airflow: Airflow | None = None
    supply: Literal["AC", "DC"] | None = None
    length_m: PositiveFloat | None = None
    ethernet_only: bool = False
    """This variant does not run InfiniBand, though the part does. It is recognized in quotes, and never bought."""
    unconfirmed: tuple[Literal["number", "legacy", "airflow", "supply", "length_m"], ...] = ()
    """These fields were read only at second hand, or follow only from the pattern of the vendor's numbers."""

    @model_validator(mode="after")
    def _has_a_number(self) -> Self:
        if not self.numbers:
            raise BadValueError("has no number", "add one, such as `number: ACME-1`")
        return self

    @property
    def numbers(self) -> tuple[str, ...]:
        """The numbers that order it. The one on the box comes first."""
        return tuple(number for number in (self.legacy, self.number) if number)


class Part(Section):
    """Any piece of hardware, with the sources of its figures."""

    id: Word
    description: Text
    vendor: Text | None = None
    part_number: Text | None = None
    """The number by which the part is known, which may be a family's name. `order` counts before it."""
    order: tuple[Variant, ...] = ()
    """The part is sold in these variants. Of those that suit a design, the first is bought."""
    status: Status = "active"
    sources: tuple[str, ...] = ()
    unconfirmed: tuple[str, ...] = ()
    """These fields were recalled, derived or estimated, not read in a source."""
    note: str | None = None


class Priced(Part):
    """A part that goes on the bill of materials. Servers and NICs do not."""

    price_usd: NonNegativeFloat
    """This is a round planning estimate, not a quote."""
