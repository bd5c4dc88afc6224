"""The fields that every part in the catalog has."""

from __future__ import annotations

from typing import Annotated, Literal

from pydantic import Field, NonNegativeFloat, StringConstraints

from fabricdesign.files import Section

Protocol = Literal["ethernet", "infiniband"]
Text = Annotated[str, Field(pattern=r"^\w[^\x00-\x1f]{0,199}$")]
"""One line of text that no spreadsheet takes for a formula."""
Word = Annotated[str, StringConstraints(to_lower=True, pattern=r"^[A-Za-z0-9][A-Za-z0-9._-]{0,62}$")]
"""A name that is safe in file names and configs. It is stored in lower case."""


class Part(Section):
    """Any piece of hardware, with the sources of its figures."""

    id: Word
    description: Text
    vendor: Text | None = None
    part_number: Text | None = None
    sources: tuple[str, ...] = ()
    unconfirmed: tuple[str, ...] = ()
    """These fields were recalled, derived or estimated, not read in a source."""
    note: str | None = None


class Priced(Part):
    """A part that goes on the bill of materials. Servers and NICs do not."""

    price_usd: NonNegativeFloat
    """This is a round planning estimate, not a quote."""


class Accessory(Priced):
    """A part that is bought along with a trunk, such as a patch cable or a panel adapter."""
