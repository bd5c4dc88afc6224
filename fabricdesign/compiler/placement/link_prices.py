"""What one link costs at each length, if the links that share its cages are as long."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np

from fabricdesign.compiler.cabling.allowed_parts import Market
from fabricdesign.compiler.cabling.link_groups import LinkGroupEnd, Span
from fabricdesign.compiler.cabling.media_options import MediaRequirements
from fabricdesign.compiler.cabling.options import span_options, way_amounts
from fabricdesign.model import Bools, Floats, Ints

_CENTS_PER_DECIWATT = 10_000
"""Where power is the objective, it outweighs any price."""
_UNREACHABLE = 10**9
"""Or ten times the dearest link that works, in currencies where that is more."""


@dataclass(frozen=True, eq=False)
class LinkPrices:
    lengths_m: Floats
    prices: Ints
    """A row for direct links and one for structured; for routes up to each length, and lastly for longer ones."""

    def at(self, route_m: Floats, structured: Bools) -> Ints:
        """Routes are whole decimeters, so a table of those saves a search for each."""
        steps = np.rint(10 * route_m).astype(np.intp)
        table_m = np.arange(int(steps.min()), int(steps.max()) + 1) / 10
        # A cent a meter pulls a switch toward the next cheaper length.
        table = self.prices[:, np.searchsorted(self.lengths_m, table_m)] + table_m.astype(np.int64)
        return np.asarray(table.ravel().take(steps - steps.min() + structured * len(table_m)))


def link_prices(span: Span, market: Market, longest_m: float) -> LinkPrices:
    """From the ways of one typical group, copied once for each length."""
    stock_m = [length_m for cable in (*market.assemblies, *market.cords) for length_m in cable.lengths_m]
    lengths_m = np.unique([*stock_m, *range(5, 100, 5), *range(100, min(2000, int(longest_m)) + 10, 10)])
    typical = np.flatnonzero(span.group == np.argmax(np.bincount(span.group)))
    copy, rows = np.repeat(np.arange(len(lengths_m)), len(typical)), np.tile(typical, len(lengths_m))

    def copies(side: LinkGroupEnd) -> LinkGroupEnd:
        cage = np.unique(side.cage[rows], return_inverse=True)[1]
        return replace(
            side, cage=copy * (cage.max() + 1) + cage, slot=side.slot[rows], rack_row=0 * copy, rack_column=0 * copy
        )

    pins = tuple((part, np.full(len(rows), links.mean() > 0.5)) for part, links in span.pins)
    direct = Span(span.protocol, rows, copies(span.a), copies(span.b), lengths_m[copy], copy, copy < 0, pins)
    samples = [direct] if market.policy.structured == "none" else [direct, replace(direct, structured=copy >= 0)]
    prices = np.array([_group_prices(sample, market) // len(typical) for sample in samples])
    return LinkPrices(lengths_m, np.where(prices < 0, max(_UNREACHABLE, 10 * prices.max()), prices))


def _group_prices(sample: Span, market: Market) -> Ints:
    """Negative where nothing works, as for the one more group that stands for longer routes."""
    needs, objective, prices = MediaRequirements(), market.policy.objective, np.full(sample.groups + 1, -1)
    for own in (own for own in span_options(sample, market, needs).classes if own.needs_by_way):
        first, second = min(way_amounts(wanted, list(needs.numbers), objective) for wanted in own.needs_by_way.values())
        prices[own.groups] = first * _CENTS_PER_DECIWATT + second if objective == "power" else first
    return prices
