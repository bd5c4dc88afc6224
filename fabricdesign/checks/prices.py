"""Rules on how far the user's prices carry the totals."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

from fabricdesign.catalog.part_numbers import PartIndex
from fabricdesign.catalog.parts import Priced
from fabricdesign.checks.rule import RuleContext, Violation, names_text, once, rule
from fabricdesign.intent import Spec
from fabricdesign.model import Severity
from fabricdesign.units import counted

# Wider than the gap between a maker's list price and a third party's, and narrower than a misread thousands mark.
_FAR = 30


@rule("prices", Severity.WARNING, once)
def prices(context: RuleContext) -> Iterator[Violation]:
    """A design with a price list still uses estimates, counts US dollars at par with another currency, or has a price
    that is 30 times above or below our estimate. Rows of the list that were passed over are a note."""
    design, own = context.design, context.design.spec.prices
    if design.intent.prices is None:
        return
    if estimated := [line for line in design.bom if line.price_basis == "estimate"]:
        names = list(dict.fromkeys(_name(line.part, line.length_m) for line in estimated))
        cost = sum(line.cost for line in estimated)
        message = f"{counted(len(names), 'part')} with no price of yours, estimated at {cost:,.0f} {own.currency}"
        fix = "add the rows that bom.csv marks `estimate` to your list, or keep to yours with cabling.allowed_parts"
        yield Violation(names_text(names), message, fix, ("prices",))
    if own.currency != "USD" and own.per_usd is None:
        energy = " and the default energy price" if design.intent.site.energy_price is None else ""
        message = f"our estimates{energy} are in US dollars, and count as 1 {own.currency} each"
        fix = f"set prices.per_usd to the {own.currency} that one US dollar buys"
        yield Violation("prices.per_usd", message, fix, ("prices", "per_usd"))
    elif far := list(_far_from_estimates(design.spec)):
        fix = "check the list's decimal mark and currency, and that it gives the price of one"
        yield Violation(names_text(far), f"priced over {_FAR} times above or below our estimate", fix, ("prices",))
    for note in design.intent.prices.notes:
        yield Violation("price list", note, "check that this is what you meant", ("prices",), Severity.NOTE)


def _name(id_: str, length_m: float | None) -> str:
    return f"{id_} ({length_m:g} m)" if length_m else id_


def _far_from_estimates(spec: Spec) -> Iterator[str]:
    """Of the whole list, as a price that is far too high keeps its part out of the design."""
    index, estimates = PartIndex(spec.catalog), replace(spec.prices, listed={})
    for (id_, length_m), price in sorted(spec.prices.listed.items()):
        part = index.by_id(id_)
        estimate = estimates.of(part, length_m) if isinstance(part, Priced) else 0
        if estimate and not estimate / _FAR <= price <= estimate * _FAR:
            yield _name(id_, length_m)
