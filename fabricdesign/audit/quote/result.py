"""The result of auditing a quote, from which both its JSON and its text are made."""

from __future__ import annotations

from collections.abc import Mapping
from enum import StrEnum
from typing import Annotated

from fabricdesign.catalog.parts import Variant
from fabricdesign.catalog.parts.airflow import Direction
from fabricdesign.enums import NetworkName
from fabricdesign.output.json_text import Json, JsonName
from fabricdesign.records import dataclass


class LineStatus(StrEnum):
    """What became of one row of a quote."""

    COUNTED = "counted"
    """The row names a part of the catalog, and its quantity was checked."""
    UNKNOWN = "unknown"
    """The row may be hardware, but does not name one part for certain. It fails the audit unless accepted."""
    SKIPPED = "passed over"
    """The row is a heading, a total, a service, an option or a server."""


class LineKind(StrEnum):
    """What one row of a quote is about."""

    HARDWARE = "hardware"
    """Network hardware, or something that may be."""
    FABRIC_MANAGER = "fabric manager"
    """An InfiniBand fabric manager's appliance. Its software is a license."""
    SERVER = "server"
    """A server or NIC, which the bill of materials does not have."""
    POWER_CORD = "power cord"
    LICENSE = "license"
    SUPPORT = "support"
    INSTALLATION = "installation"
    SERVICE = "service"
    """Any other service or fee."""
    FREIGHT = "freight"
    TAX = "tax"
    DISCOUNT = "discount"
    OPTION = "option"
    """Something that is offered, but is no part of the order."""
    WITHDRAWN = "withdrawn"
    """A row that is cancelled, struck through, hidden or not supplied."""
    TOTAL = "total"
    HEADING = "heading"
    """A heading or a remark."""
    OTHER = "other"
    """A row with neither a known part nor a quantity."""


@dataclass(frozen=True, kw_only=True)
class AmountCheck:
    """The amount of a line or a total, checked against what makes it up."""

    stated: float
    """The amount in the quote, in its currency."""
    expected: float
    """The right amount. It is the stated one where that is right but for rounding, or only carries an earlier error."""
    fault: str = ""
    """The calculation that gives the right amount; empty where the stated one is accepted."""


@dataclass(frozen=True)
class QuoteItem:
    """A part in one length, which is what the audit counts. A pair of patch cables is two items."""

    part: str
    """The part's id in the catalog."""
    length_m: float | None = None
    """The length of a cable, and null for any other part."""
    ethernet_only: Annotated[bool, Json.HIDDEN] = False
    """Whether this is the part's twin that does not run InfiniBand."""
    wrong_airflow: Annotated[Direction | None, Json.HIDDEN] = None
    """The airflow of a variant that blows against the site's."""

    def __str__(self) -> str:
        if self.length_m:
            return f"{self.part} of {self.length_m:g} m"
        return self.part


@dataclass(frozen=True, kw_only=True)
class QuoteFinding:
    """One difference between the quote and the design's bill of materials."""

    item: Annotated[QuoteItem, Json.INLINE]
    """The part that the finding is about."""
    part_numbers: tuple[str, ...]
    """The numbers to order the part by, where the design needs it."""
    quantity: int
    """How many pieces the finding is about."""
    reason: str
    """What is wrong, or why a substitute serves."""
    lines: tuple[int, ...]
    """The lines of the quote that name the part."""
    instead_of: QuoteItem | None
    """The planned part that this one replaces or was probably meant for, if there is one."""
    spares: Annotated[int, Json.HIDDEN] = 0
    """How many of the pieces the quote calls spares."""


class FindingKind(StrEnum):
    """What is wrong with a quote."""

    INCOMPATIBLE = "incompatible"
    DISCONTINUED = "discontinued"
    SHORT = "short"
    SURPLUS = "surplus"
    WRONG_TOTAL = "wrong total"
    UNKNOWN = "unknown"


@dataclass(frozen=True, kw_only=True)
class ListedFinding:
    """One fault of a quote, as it is put to the reseller."""

    kind: FindingKind
    """What is wrong."""
    quantity: int
    """How many pieces are wrong, missing or too many; 0 for a wrong total."""
    name: str
    """What the quote calls the part, or the catalog's id for one that is short."""
    part: str | None
    """The catalog id, where the finding is about a known part."""
    lines: tuple[int, ...]
    """The lines of the quote that it concerns."""
    reason: str
    """The cause."""
    fix: str
    """What to order instead, where that is known."""
    accepted_because: Annotated[str | None, Json.OPTIONAL] = None
    """The intent's reason for accepting the line."""


@dataclass(frozen=True, kw_only=True)
class FittingIntent:
    """Changes to the intent that give the fabric which the quote seems to be for."""

    keys: Mapping[str, str | None]
    """Each dotted key with its new value as YAML, or with null where it is to be left out."""
    shape: str
    """The GPU fabric that those keys give."""
    passed: bool | None
    """Whether the quote passes against that design; null where only its switches were counted."""
    findings: tuple[ListedFinding, ...]
    """What is still wrong against that design."""


@dataclass(frozen=True, kw_only=True)
class QuoteLine:
    """One row of the quote, as it was read."""

    line: int
    """The row's line in the file."""
    name: str
    """The part number or description, as it was typed."""
    status: LineStatus
    """Whether the row was counted, was skipped (`passed over`), or is unknown."""
    kind: LineKind = LineKind.HARDWARE
    """What the row is about."""
    reason: str = ""
    """Why the row was not counted."""
    part: str | None = None
    """The catalog id of a counted row's part."""
    length_m: float | None = None
    """The length of a counted cable."""
    quantity: int = 0
    """How many pieces the row quotes, spares apart."""
    spares: int = 0
    """How many pieces the row calls spares."""
    note: str = ""
    """What a person should look at, such as a hidden column or a total that could not be checked."""
    amount: AmountCheck | None = None
    """The check of the row's total; null where it has none, or nothing to check it against."""
    vendor: Annotated[str, Json.HIDDEN] = ""
    """The vendor whose part number the row gives; empty where it gives a catalog id."""
    variant: Annotated[Variant | None, Json.HIDDEN] = None
    """The form of the part that the row's number orders, where the catalog lists it."""
    contradiction: Annotated[str, Json.HIDDEN] = ""
    """How the row's description contradicts its number."""

    @property
    def number(self) -> str:
        """The ordering number that the row gives, or is an alias for. It is empty where the catalog has no variant."""
        if not self.variant:
            return ""
        typed = [number for number in self.variant.numbers if number.casefold() in self.name.casefold()]
        return (*typed, *self.variant.numbers)[0]


@dataclass(frozen=True, kw_only=True)
class PartCoverage:
    """How far the quote covers one part of the design."""

    item: Annotated[QuoteItem, Json.INLINE]
    """The part that the design needs."""
    part_numbers: tuple[str, ...]
    """The numbers to order the part by."""
    needed: int
    """How many pieces the design installs."""
    met: int
    """How many of those the quote supplies, as this part or as a substitute."""
    advised_spares: int
    """How many spares the bill of materials advises."""
    quoted_spares: int
    """How many spares the quote has, whether it calls them so or not."""


@dataclass(frozen=True, kw_only=True)
class QuoteAudit:
    """A quote checked against a design's bill of materials."""

    design: str
    """The name of the design."""
    networks: tuple[NetworkName, ...]
    """The networks whose parts the quote was checked against."""
    file: str
    """The path of the quote."""
    passed: bool
    """Whether nothing is short, incompatible, discontinued, surplus or unknown, and no total is wrong."""
    verdict: str
    """The result in one sentence, followed by what was and was not checked."""
    outcome: Annotated[str, Json.HIDDEN]
    """The verdict's first sentence."""
    checked: tuple[str, ...]
    """What the audit checked."""
    not_checked: tuple[str, ...]
    """What it did not."""
    findings: tuple[ListedFinding, ...]
    """Each fault once. A wrong part is not listed again as a shortage of the right one, as it is under `short`."""
    accepted: tuple[ListedFinding, ...]
    """The findings that `quote.accepted` sets aside."""
    notes: tuple[str, ...]
    """What to know or to ask, though it fails nothing."""
    fitting_intent: FittingIntent | None = None
    """The intent that a quote for another shape would fit, where one was found."""
    short: tuple[QuoteFinding, ...]
    """The parts of which the quote has too few."""
    incompatible: tuple[QuoteFinding, ...]
    """The quoted parts that can't serve where they seem to be meant."""
    discontinued: tuple[QuoteFinding, ...]
    """The quoted parts that are no longer sold, and so are not counted."""
    surplus: tuple[QuoteFinding, ...]
    """The quoted parts beyond what the design and its spares need."""
    substitutes: Annotated[tuple[QuoteFinding, ...], JsonName("stand_ins")]
    """The quoted parts that were accepted as substitutes for planned ones."""
    unknown: tuple[QuoteLine, ...]
    """The rows that could not be checked."""
    wrong_totals: tuple[QuoteLine, ...]
    """The rows whose line total, subtotal or total is wrong. An error is listed once, where it arises."""
    parts: tuple[PartCoverage, ...]
    """Every part that the design needs, with how far the quote covers it."""
    lines: tuple[QuoteLine, ...]
    """Every row of the quote."""
