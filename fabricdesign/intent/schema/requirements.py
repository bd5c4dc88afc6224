"""The keys that say what a design must achieve, and which findings are accepted."""

import re
import unicodedata
from typing import Annotated, Any, Self

from pydantic import model_validator

from fabricdesign import units
from fabricdesign.errors import BadValueError, Correction
from fabricdesign.files.amounts import split_currency
from fabricdesign.intent.schema.hardware import Keys
from fabricdesign.intent.values import NUMBER_OR_TEXT, ParsedBy, choice, one_line, quantity, whole_number
from fabricdesign.records import dataclass

FAILURE_KINDS = ("link", "module", "switch", "rack")
_FAILURE_KIND = choice(
    *FAILURE_KINDS,
    also={
        "links": "link",
        "modules": "module",
        "transceiver": "module",
        "transceivers": "module",
        "switches": "switch",
        "racks": "rack",
    },
)
_MAX_REASON_LENGTH = 500
_GREEK_MU = "\u03bc"


@dataclass(frozen=True)
class Bandwidth:
    """A required bandwidth, either in Gb/s or as a percentage of full bisection."""

    amount: float
    unit: str
    """This is `G` or `%`."""

    def gbps(self, whole_gbps: float) -> float:
        """Give the bandwidth in Gb/s, where 100% is `whole_gbps`."""
        if self.unit == "%":
            return self.amount * whole_gbps / 100
        return self.amount

    def __str__(self) -> str:
        return f"{self.amount:.12g}{self.unit}"


def _parse_bandwidth(value: Any) -> Bandwidth:
    text = units.typed_text(value, "200T or 90%")
    if text.endswith("%"):
        percent = quantity("%", 0, 100).parse(text.removesuffix("%").strip())
        return Bandwidth(percent, "%")
    if not re.search("[A-Za-z]", text):
        raise BadValueError(f"{text} could be Gb/s, Tb/s or a share", "write it like 204800G, 200T or 90%")
    return Bandwidth(units.parse_speed_gbps(text), "G")


def _parse_budget(value: Any) -> int:
    amount, currency_signs = split_currency(units.typed_text(value, "2.5M"))
    if currency_signs:
        message = f"'{value}' names a currency, but a budget is in that of the prices"
        raise BadValueError(message, f"write {amount}", correction=Correction.of(value, amount))
    # A program may pass a computed float, whose cents do not matter at this size.
    if isinstance(value, float) and 1000 <= value < 1e18:
        return units.parse_large_count(round(value))
    return units.parse_large_count(amount)


def _parse_microseconds(value: Any) -> float:
    # NFKC turns the micro sign into the Greek letter.
    text = unicodedata.normalize("NFKC", units.typed_text(value, "6us"))
    return float(quantity("us", 0.1, 999).parse(text.replace(_GREEK_MU, "u")))


def _parse_failure_kinds(value: Any) -> tuple[str, ...]:
    """Read a list of kinds of failure, or one text with commas, and put them in their usual order."""
    items = value if isinstance(value, list | tuple) else units.typed_text(value, "[link, switch]").split(",")
    named = {_FAILURE_KIND.parse(item) for item in items}
    if not named:
        raise BadValueError("is empty", f"list some of {', '.join(FAILURE_KINDS)}")
    return tuple(kind for kind in FAILURE_KINDS if kind in named)


def _parse_reason(value: Any) -> str:
    text = one_line(value, "a sentence")
    fix = f"say why, in up to {_MAX_REASON_LENGTH} characters"
    if not text:
        raise BadValueError("is empty", fix)
    if len(text) > _MAX_REASON_LENGTH:
        raise BadValueError("is too long", fix)
    return text


def _parse_rule_name(value: Any) -> str:
    """Read a rule's name in any letter case, and with spaces or underscores for its hyphens."""
    return re.sub(r"[\W_]+", "-", units.typed_text(value, "single-switch").lower())


Reason = Annotated[str, ParsedBy(_parse_reason, NUMBER_OR_TEXT)]
_MinBandwidth = Annotated[Bandwidth, ParsedBy(_parse_bandwidth, {"type": "string", "examples": ["200T", "90%"]}, str)]


class Requirements(Keys):
    min_bisection: _MinBandwidth | None = None
    """Such as `200T`, or `50%` of full bisection: half the GPUs at `link_speed`."""
    min_after_failure: _MinBandwidth | None = None
    """Bisection after any one failure, in the same terms. Switches are added and spread over racks to meet it."""
    failures: Annotated[tuple[str, ...], ParsedBy(_parse_failure_kinds, {"type": ["array", "string"]}, list)] | None = (
        None
    )
    """The kinds that count there. Default: `[link, transceiver, switch, rack]`."""
    budget: Annotated[int, ParsedBy(_parse_budget, NUMBER_OR_TEXT)] | None = None
    """For all networks with their spares, in the prices' currency: `2.5M`."""
    max_power_kw: Annotated[float, quantity("kW", 0, 1_000_000)] | None = None
    """For the switches and optics of all networks."""
    max_latency_us: Annotated[float, ParsedBy(_parse_microseconds, NUMBER_OR_TEXT)] | None = None
    """One way between two GPUs, by our estimate for an idle fabric."""
    max_hops: Annotated[int, whole_number(1, 100)] | None = None
    """Links between two GPUs: 4 in two tiers, 6 in three."""

    @model_validator(mode="after")
    def _failures_have_a_limit(self) -> Self:
        if self.failures and not self.min_after_failure:
            raise BadValueError("has no effect without min_after_failure", "add that, or remove this", ("failures",))
        return self


class Waiver(Keys):
    rule: Annotated[str, ParsedBy(_parse_rule_name, {"type": "string"})]
    """Its findings stay visible, as notes."""
    reason: Reason
    """Shown with each of them."""
