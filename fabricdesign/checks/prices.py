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
from fabricdesign.units.totals import total_text

# This is wider than the gap between a vendor's list price and a third party's, and narrower than a misread thousands
# mark.
_SUSPECT_FACTOR = 30


@rule("prices", Severity.WARNING, once)
def prices(context: RuleContext) -> Iterator[Violation]:
    """A price list leaves estimates, or has implausible prices.

    A design with a price list still uses estimates, counts US dollars at par with another currency, or has a price that
    is 30 times above or below our estimate. Unpriced lines, and rows of the list that were skipped, are notes.
    """
    design = context.design
    if design.intent.prices is None:
        return
    currency = design.spec.prices.currency
    key = ("prices",)

    estimated = design.bom.estimated
    if estimated:
        parts = list(dict.fromkeys(_part_name(line.part, line.length_m) for line in estimated))
        cost = total_text(estimated.cost, currency, estimated=True)
        message = f"{counted(len(parts), 'part')} with no price of yours, estimated at {cost}"
        fix = "add the rows that bom.csv marks `estimate` to your list, or keep to yours with cabling.allowed_parts"
        yield Violation(names_text(parts), message, fix, key)

    if unpriced := list(dict.fromkeys(line.part for line in design.bom.unpriced)):
        message = f"{counted(len(unpriced), 'part')} with no price at all, and so in no total"
        fix = "add the rows that bom.csv marks `unpriced` to your list, at 0 where they cost nothing"
        yield Violation(names_text(unpriced), message, fix, key, severity=Severity.NOTE)

    if currency != "USD" and design.spec.prices.per_usd is None:
        in_dollars = "our estimates"
        if design.intent.site.energy_price is None:
            in_dollars += " and the default energy price"
        message = f"{in_dollars} are in US dollars, and count as 1 {currency} each"
        fix = f"set prices.per_usd to the {currency} that one US dollar buys"
        yield Violation("prices.per_usd", message, fix, ("prices", "per_usd"))
    elif suspect_parts := list(_far_from_estimates(design.spec)):
        message = f"priced over {_SUSPECT_FACTOR} times above or below our estimate"
        fix = "check the list's decimal mark and currency, and that it gives the price of one"
        yield Violation(names_text(suspect_parts), message, fix, key)

    for note in design.intent.prices.notes:
        yield Violation("price list", note, "check that this is what you meant", key, severity=Severity.NOTE)


def _part_name(part_id: str, length_m: float | None) -> str:
    return f"{part_id} ({length_m:g} m)" if length_m else part_id


def _far_from_estimates(spec: Spec) -> Iterator[str]:
    """Name the parts whose listed price is suspect. Unused parts count too: such a price may be why they are unused."""
    parts = PartIndex(spec.catalog)
    estimates = replace(spec.prices, listed={})
    for (part_id, length_m), price in sorted(spec.prices.listed.items()):
        part = parts.by_id(part_id)
        if not isinstance(part, Priced):
            continue
        estimate = estimates.of(part, length_m)
        if estimate and not estimate / _SUSPECT_FACTOR <= price <= estimate * _SUSPECT_FACTOR:
            yield _part_name(part_id, length_m)
