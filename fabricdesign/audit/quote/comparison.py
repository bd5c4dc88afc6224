"""A quote held against a design: what is short, surplus, incompatible or discontinued, and what stood in for what."""

from __future__ import annotations

import math
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from fabricdesign.audit.quote.allocation import Stock, allot, is_other_maker
from fabricdesign.audit.quote.lines import UNKNOWN, QuoteLine
from fabricdesign.audit.quote.requirements import Item, Items, Need, design_needs
from fabricdesign.audit.quote.substitutes import Judge
from fabricdesign.catalog import Cable, DirectAttachCable, Part, PatchCable, Switch, Transceiver
from fabricdesign.catalog.part_numbers import is_sold
from fabricdesign.model import Design, Network

_STAND_IN_SPARES = 0.05


class Remark(NamedTuple):
    item: Item
    quantity: int
    reason: str
    lines: tuple[int, ...]
    instead_of: Item | None = None


class Tally(NamedTuple):
    item: Item
    part_numbers: tuple[str, ...]
    needed: int
    met: int
    advised_spares: int
    quoted_spares: int


@dataclass(frozen=True)
class QuoteAudit:
    lines: Sequence[QuoteLine]
    tallies: list[Tally]
    short: list[Remark]
    surplus: list[Remark]
    incompatible: list[Remark]
    discontinued: list[Remark]
    stand_ins: list[Remark]

    @property
    def unknown(self) -> list[QuoteLine]:
        return [line for line in self.lines if line.status == UNKNOWN]

    @property
    def passed(self) -> bool:
        return not (self.short or self.surplus or self.incompatible or self.discontinued or self.unknown)


def _kind(part: Part) -> str:
    kinds = {Switch: "switch", Transceiver: "module", Cable: "cable"}
    return next((kind for model, kind in kinds.items() if isinstance(part, model)), "accessory")


def _likeness(part: Part, planned: Part) -> tuple[bool, ...]:
    """The first says whether one could be taken for the other; the rest rank such parts."""
    if isinstance(part, Transceiver) and isinstance(planned, Transceiver):
        a, b = part.plug, planned.plug
        return (a.form, a.lanes) == (b.form, b.lanes), a.lanes == b.lanes, a == b, part.family == planned.family
    if isinstance(part, Cable) and isinstance(planned, Cable):
        alike = isinstance(part, PatchCable) == isinstance(planned, PatchCable)
        return alike and part.legs == planned.legs, alike, part.id == planned.id
    return (True,)


class _Audit:
    def __init__(self, design: Design, networks: Sequence[Network], lines: Sequence[QuoteLine]) -> None:
        self.items = items = Items(design.spec.catalog)
        self.judge = Judge(design, items)
        self.lines: dict[Item, list[int]] = defaultdict(list)
        self.quoted, self.spares, self.ended = Counter[Item](), Counter[Item](), Counter[Item]()
        stocks = Counter[Stock]()
        for line in lines:
            if line.named and line.quantity + line.spares:
                part = line.named.part
                item, copies = items.of(part, line.named.length_m)
                self.lines[item].append(line.line)
                if isinstance(part, Cable) and part.discontinued:
                    self.ended[item] += copies * (line.quantity + line.spares)
                    continue
                stocks[Stock(item, line.named.maker * isinstance(part, Transceiver | DirectAttachCable))] += (
                    copies * line.quantity
                )
                self.quoted[item] += copies * line.quantity
                self.spares[item] += copies * line.spares
        self.advised, self.numbers = Counter[Item](), defaultdict[Item, set[str]](set)
        for own in design.bom:
            if any(own.network == network.name for network in networks):
                item, copies = items.of(items.part(own.part), own.length_m)
                self.advised[item] += copies * own.spares
                self.numbers[item] |= {own.part_number.removeprefix(f"{copies} x ")} - {""}
        self.allotment = allot(design_needs(design, networks, items), +stocks, self.judge)
        self.unmet = self.allotment.unmet()
        self.used, self.stood_in = Counter[Item](), Counter[Item]()
        for (stock, index), count in self.allotment.given.items():
            need = self.allotment.needs[index]
            self.used[stock.item] += count
            self.stood_in[stock.item] += count * (stock.item != (need.planned or need.item))

    def remark(self, item: Item, count: int, reason: str, instead_of: Item | None = None) -> Remark:
        return Remark(item, count, reason, tuple(self.lines.get(item, ())), instead_of)

    def tallies(self) -> list[Tally]:
        needed, short = Counter[Item](), Counter[Item]()
        for need in self.allotment.needs:
            needed[need.item] += need.count
        for need, count in self.unmet:
            short[need.item] += count
        return [
            Tally(
                item,
                tuple(sorted(self.numbers[item])),
                count,
                count - short[item],
                self.advised[item],
                self.spares[item] + min(self.quoted[item] - self.used[item], self._allowance(item)),
            )
            for item, count in sorted(needed.items(), key=lambda pair: (pair[0].part, pair[0].length_m or 0))
        ]

    def _allowance(self, item: Item) -> int:
        """How many more than are needed pass for spares."""
        return max(0, self.advised[item] + math.ceil(_STAND_IN_SPARES * self.stood_in[item]) - self.spares[item])

    def short(self, tallies: Sequence[Tally]) -> Iterator[Remark]:
        for tally in tallies:
            if tally.met < tally.needed:
                reason = f"{tally.needed:,} needed, {tally.met:,} quoted that serve"
                reason += f", and {self.spares[tally.item]:,} as spares" * bool(self.spares[tally.item])
                yield self.remark(tally.item, tally.needed - tally.met, reason)

    def stand_ins(self) -> list[Remark]:
        counts = Counter[tuple[Item, Item, str]]()
        for (stock, index), count in self.allotment.given.items():
            need, part, reasons = self.allotment.needs[index], self.items.part(stock.item.part), []
            planned = need.planned or need.item
            if stock.item.part != planned.part:
                whole = need.item != planned
                reasons.append("the optics change at both ends, with the cord" if whole else "it fits both ends")
            if stock.item.length_m != planned.length_m:
                reasons.append("it covers the route, within reach")
                if isinstance(part, Cable) and not is_sold(part, stock.item.length_m or 0):
                    reasons.append("the catalog does not list this length")
            if is_other_maker(stock, need):
                hosts = " and ".join(sorted(need.makers - {stock.maker, ""}))
                reasons.append(f"the number is {stock.maker}'s: confirm that {hosts} hosts accept its coding")
            if reasons:
                counts[stock.item, planned, "; ".join(reasons)] += count
        return [self.remark(item, count, reason, planned) for (item, planned, reason), count in counts.items()]

    def _nearest(self, item: Item, needs: Sequence[Need]) -> Need | None:
        part = self.items.part(item.part)

        def nearness(need: Need) -> tuple[object, ...]:
            apart_m = abs((item.length_m or 0) - (need.item.length_m or 0))
            return _likeness(part, self.items.part(need.item.part)), -apart_m, -need.route_m

        return max((need for need in needs if need.kind == _kind(part)), key=nearness, default=None)

    def left_over(self, item: Item) -> Iterator[tuple[bool, Remark]]:
        """With each remark, whether the parts are incompatible rather than surplus."""
        needs, placed, part = self.allotment.needs, self.allotment.placed, self.items.part(item.part)
        left, allowance = self.quoted[item] - self.used[item], self._allowance(item)
        wanted = self._nearest(item, [need for need, _ in self.unmet])
        if all(need.item != item and self.judge.fault(item, need, placed) for need in needs):
            if near := wanted or self._nearest(item, needs):
                yield True, self.remark(item, left + self.spares[item], self.judge.fault(item, near, placed), near.item)
            else:
                yield False, self.remark(item, left + self.spares[item], "the design has no part of this kind")
            return
        if left > allowance and wanted and _likeness(part, planned := self.items.part(wanted.item.part))[0]:
            count = min(left, sum(count for need, count in self.unmet if need.item.part == planned.id))
            left -= count
            yield True, self.remark(item, count, self.judge.fault(item, wanted, placed), wanted.item)
        if left > allowance:
            reason = f"{self.quoted[item]:,} quoted, {self.used[item]:,} needed"
            yield (
                False,
                self.remark(item, left - allowance, reason + f", {allowance:,} taken as spares" * (allowance > 0)),
            )


def audit_quote(design: Design, networks: Sequence[Network], lines: Sequence[QuoteLine]) -> QuoteAudit:
    audit = _Audit(design, networks, lines)
    tallies, left = audit.tallies(), [pair for item in audit.quoted for pair in audit.left_over(item)]
    return QuoteAudit(
        lines,
        tallies,
        short=list(audit.short(tallies)),
        surplus=[remark for misfit, remark in left if not misfit],
        incompatible=[remark for misfit, remark in left if misfit],
        discontinued=[audit.remark(item, n, "no longer sold, so not counted") for item, n in audit.ended.items()],
        stand_ins=audit.stand_ins(),
    )
