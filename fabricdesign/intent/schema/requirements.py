"""The keys that say what a design must achieve, and which findings are accepted."""

from __future__ import annotations

import re
import unicodedata
from dataclasses import dataclass
from typing import Annotated, Any, Self

from pydantic import model_validator

from fabricdesign import units
from fabricdesign.errors import BadValueError
from fabricdesign.files.amounts import split_currency
from fabricdesign.intent.schema.hardware import Keys
from fabricdesign.intent.values import NUMBER_OR_TEXT, Typed, choice, one_line, quantity, whole

FAILURE_KINDS = ("link", "module", "switch", "rack")
_LONGEST_REASON = 500


@dataclass(frozen=True)
class Bandwidth:
    amount: float
    unit: str
    """`G` or `%`."""

    def gbps(self, whole_gbps: float) -> float:
        return self.amount * whole_gbps / 100 if self.unit == "%" else self.amount

    def __str__(self) -> str:
        return f"{self.amount:.12g}{self.unit}"


def _bandwidth(value: Any) -> Bandwidth:
    text = units.typed_text(value, "200T or 90%")
    if text.endswith("%"):
        return Bandwidth(quantity("%", 0, 100).parse(text[:-1].strip()), "%")
    if not re.search("[A-Za-z]", text):
        raise BadValueError(f"{text} could be Gb/s, Tb/s or a share", "write it like 204800G, 200T or 90%")
    return Bandwidth(units.parse_speed_gbps(text), "G")


def _money(value: Any) -> int:
    amount, signs = split_currency(units.typed_text(value, "2.5M"))
    if signs:
        raise BadValueError(f"'{value}' names a currency, but a budget is in that of the prices", f"write {amount}")
    return units.parse_large_count(round(value) if isinstance(value, float) and 1000 <= value < 1e18 else amount)


def _microseconds(value: Any) -> float:
    text = unicodedata.normalize("NFKC", units.typed_text(value, "6us")).replace("\u03bc", "u")
    return float(quantity("us", 0.1, 999).parse(text))


def _failure_kinds(value: Any) -> tuple[str, ...]:
    kind = choice(*FAILURE_KINDS, also={"links": "link", "modules": "module", "switches": "switch", "racks": "rack"})
    items = value if isinstance(value, list | tuple) else units.typed_text(value, "[link, switch]").split(",")
    if not (named := {kind.parse(item) for item in items}):
        raise BadValueError("is empty", f"list some of {', '.join(FAILURE_KINDS)}")
    return tuple(name for name in FAILURE_KINDS if name in named)


def _reason(value: Any) -> str:
    text = one_line(value, "a sentence")
    if not 0 < len(text) <= _LONGEST_REASON:
        raise BadValueError("is too long" if text else "is empty", f"say why, in up to {_LONGEST_REASON} characters")
    return text


def _rule_name(value: Any) -> str:
    return re.sub(r"[\W_]+", "-", units.typed_text(value, "single-switch").lower())


LeastBandwidth = Annotated[Bandwidth, Typed(_bandwidth, {"type": "string", "examples": ["200T", "90%"]}, str)]


class Requirements(Keys):
    min_bisection: LeastBandwidth | None = None
    """Such as `200T`, or `50%` of full bisection: half the GPUs at `link_speed`."""
    min_after_failure: LeastBandwidth | None = None
    """Bisection after any one failure, in the same terms."""
    failures: Annotated[tuple[str, ...], Typed(_failure_kinds, {"type": ["array", "string"]}, list)] | None = None
    """The kinds that count there. Default: `[link, module, switch, rack]`."""
    budget: Annotated[int, Typed(_money, NUMBER_OR_TEXT)] | None = None
    """For all networks with their spares, in the prices' currency: `2.5M`."""
    max_power_kw: Annotated[float, quantity("kW", 0, 1_000_000)] | None = None
    """For the switches and optics of all networks."""
    max_latency_us: Annotated[float, Typed(_microseconds, NUMBER_OR_TEXT)] | None = None
    """One way between two GPUs, by our estimate for an idle fabric."""
    max_hops: Annotated[int, whole(1, 100)] | None = None
    """Links between two GPUs: 4 in two tiers, 6 in three."""

    @model_validator(mode="after")
    def _failures_have_a_limit(self) -> Self:
        if self.failures and not self.min_after_failure:
            raise BadValueError("has no effect without min_after_failure", "add that, or remove this", ("failures",))
        return self


class Waiver(Keys):
    rule: Annotated[str, Typed(_rule_name, {"type": "string"})]
    """Its findings stay visible, as notes."""
    reason: Annotated[str, Typed(_reason, NUMBER_OR_TEXT)]
    """Shown with each of them."""
