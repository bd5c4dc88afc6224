"""What a design costs to buy, as a result and in words."""

from __future__ import annotations

from fabricdesign.enums import PriceBasis
from fabricdesign.model import Design
from fabricdesign.records import dataclass
from fabricdesign.units.totals import amount_text, shown_amount, total_text, unpriced_text


@dataclass(frozen=True, kw_only=True)
class CostTotals:
    """The totals of the bill of materials, over all networks."""

    currency: str
    """The currency of every amount in the result."""
    prices: PriceBasis
    """Whether the prices are estimates, come from the price list, or are a mix of both."""
    cost: float
    """What the installed parts cost, spares apart."""
    estimated_cost: float
    """The part of `cost` that rests on estimated prices."""
    cost_per_gpu: float
    """The cost divided by the number of GPUs in service."""
    spares_cost: float
    """What the spares cost."""
    unpriced_lines: int
    """How many lines, such as licenses and support, have no price and so are in none of these amounts."""
    power_w: float
    """What the installed parts draw."""

    @classmethod
    def of(cls, design: Design) -> CostTotals:
        bom = design.bom
        return cls(
            currency=design.spec.prices.currency,
            prices=bom.price_basis,
            cost=round(bom.cost, 2),
            estimated_cost=round(bom.estimated.cost, 2),
            cost_per_gpu=round(bom.cost / design.gpus, 2),
            spares_cost=round(bom.spares_cost, 2),
            unpriced_lines=len(bom.unpriced),
            power_w=round(bom.power_w, 1),
        )

    @property
    def has_estimates(self) -> bool:
        return self.prices != PriceBasis.PRICE_LIST

    def about(self, amount: float) -> str:
        """Write an amount at these prices: exactly, or rounded and after the word `about` if any is an estimate."""
        return total_text(amount, self.currency, estimated=self.has_estimates)

    def money(self, amount: float, *, beside: float = 0) -> str:
        """Write an amount as `about` does but without the word, for a sentence or a table that has it already."""
        return amount_text(shown_amount(amount, estimated=self.has_estimates, beside=beside), self.currency)


def prices_text(totals: CostTotals) -> str:
    """Say where the prices come from. This goes wherever a total does, so that no estimate passes for a quote."""
    if totals.unpriced_lines:
        return f"{_basis_text(totals)}; {unpriced_text(totals.unpriced_lines)}"
    return _basis_text(totals)


def _basis_text(totals: CostTotals) -> str:
    if totals.prices == PriceBasis.ESTIMATE:
        return "estimated prices"
    if totals.prices == PriceBasis.PRICE_LIST:
        return "prices from your list"
    return f"{totals.money(totals.estimated_cost)} of it at estimated prices"


def cost_text(totals: CostTotals) -> str:
    return (
        f"{totals.about(totals.cost)}, or {totals.money(totals.cost_per_gpu)} a GPU, "
        f"plus {totals.money(totals.spares_cost, beside=totals.cost)} of spares; {prices_text(totals)}"
    )
