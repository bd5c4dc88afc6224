"""Finds the intent that a quote for another shape would fit, and checks the quote against that design.

It sizes about 400 intents at most, and builds up to six of them. Above 60,000 links, or for a quote of switches alone,
only the switches are compared.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import chain

from fabricdesign import compiler
from fabricdesign.audit.quote.changed_intent import ChangedIntent, Changes, SizedIntent
from fabricdesign.audit.quote.comparison import compare_quote
from fabricdesign.audit.quote.requirements import ItemIndex
from fabricdesign.audit.quote.result import FindingKind, FittingIntent, QuoteAudit
from fabricdesign.audit.quote.shape_search import QuotedShape, ShapeSearch
from fabricdesign.catalog import Cable, DirectAttachCable, Part, Transceiver
from fabricdesign.compiler.stages import follows_formulas
from fabricdesign.enums import NetworkName
from fabricdesign.errors import InputError
from fabricdesign.model import Design
from fabricdesign.units import counted, speed_text

# Counts bound the work, since a clock would give other answers on other machines.
_MOST_BUILDS = 6
_MOST_LINKS_BUILT = 60_000
_COPPER = ("DAC", "ACC", "AEC")


def with_fitting_intent(audit: QuoteAudit, design: Design) -> QuoteAudit:
    """Add to a failed audit the keys that would fit the quote, or else a note if its switches are not the design's."""
    gpu_fabric_only = list(audit.networks) == [NetworkName.GPU] and len(design.networks) > 1
    has_every_network = set(audit.networks) >= set(design.networks)
    if not _pieces_amiss(audit) or not (gpu_fabric_only or has_every_network):
        return audit
    switches = design.spec.catalog.switches
    has_switches = any(line.part in switches and line.quantity for line in audit.lines)
    # A wrong version of the planned switch is no other shape.
    amiss = [finding for finding in audit.findings if finding.part in switches and finding.quantity]
    planned_models = {line.part for line in design.bom.of_kind("switch")}
    has_other_switches = has_switches and any(
        finding.kind is not FindingKind.INCOMPATIBLE or finding.part not in planned_models for finding in amiss
    )
    intent = ChangedIntent(design.spec, gpu_fabric_only)
    planned = intent.sized_exactly({}) if _is_quick_to_size(design) else None
    if planned and has_switches:
        if fit := _FitSearch(audit, design, intent, planned).best():
            return replace(audit, fitting_intent=fit)
        note = "no intent was found that fits the quote better"
    else:
        note = "no other shape is tried with a baseline, server groups, `devices`, `min_after_failure` or managed halls"
    if has_other_switches:
        return replace(audit, notes=(*audit.notes, note))
    return audit


def _is_quick_to_size(design: Design) -> bool:
    spec = design.spec
    is_a_change = spec.baseline or design.change
    is_steered = spec.intent.requirements.min_after_failure
    return follows_formulas(spec, None) and not (is_a_change or is_steered or (spec.management and spec.halls_hold))


def _pieces_amiss(audit: QuoteAudit) -> int:
    return sum(finding.quantity for finding in (*audit.short, *audit.incompatible, *audit.surplus))


class _FitSearch:
    """Builds the likeliest of the intents that have the quote's switches, until one fits."""

    def __init__(self, audit: QuoteAudit, design: Design, intent: ChangedIntent, planned: SizedIntent) -> None:
        self._audit = audit
        self._design = design
        self._intent = intent
        self._planned = planned
        self._quoted = QuotedShape.of(audit.lines, design, planned)
        self._items = ItemIndex(design.spec.catalog)
        self._builds_left = _MOST_BUILDS
        self._links_left = _MOST_LINKS_BUILT

    def best(self) -> FittingIntent | None:
        has_planned_switches = self._quoted.has_switches_of(self._planned)
        search = ShapeSearch(self._intent, self._planned, self._quoted)
        candidates: Iterator[SizedIntent]
        if not has_planned_switches or self._quoted.plug_error(self._planned):
            candidates = search.matches()
        elif any(finding.item.length_m for finding in (*self._audit.incompatible, *self._audit.surplus)):
            candidates = chain([self._planned], search.rewirings())
        else:
            candidates = iter([self._planned])
        likeliest = next(candidates, None)
        if not likeliest:
            return None
        if likeliest.links > _MOST_LINKS_BUILT or not self._quoted.plug_gbps:
            if has_planned_switches or not likeliest.changes:
                return None
            return _fit(likeliest, likeliest.changes, None)

        # Where the switches are right, the quote is more likely faulty than meant for another design.
        too_many_amiss = _pieces_amiss(self._audit)
        if has_planned_switches:
            too_many_amiss = too_many_amiss // 4 + 1
        closer = []
        for sized, changes, audit in self._audits(chain([likeliest], candidates)):
            if _pieces_amiss(audit) < too_many_amiss:
                closer.append((sized, changes, audit))
            if not self._builds_left or not _pieces_amiss(audit):
                break
        if not closer:
            return None
        return _fit(*min(closer, key=lambda fit: self._unlikeliness(fit[0], fit[2])))

    def _unlikeliness(self, sized: SizedIntent, audit: QuoteAudit) -> tuple[int, ...]:
        """Rank a fit by the mistakes that it supposes, since one wrong line may be many pieces.

        Another GPU count is one more, and so is a switch that is left over.
        """
        pieces = _pieces_amiss(audit)
        has_other_gpus = sized.spec.gpus != self._planned.spec.gpus
        has_switches_left = self._quoted.switches.total() > sized.switches.total()
        mistakes = len(audit.findings) + has_other_gpus + has_switches_left
        return pieces > 0, mistakes, has_other_gpus, has_switches_left, pieces

    def _audits(self, candidates: Iterable[SizedIntent]) -> Iterator[tuple[SizedIntent, Changes, QuoteAudit]]:
        """Check the quote against each candidate, and against the candidate with the quote's kinds of cable."""
        for sized in candidates:
            design = self._build(sized, sized.changes) if sized.changes else self._design
            if not design:
                continue
            if sized.changes:
                yield sized, sized.changes, self._compare(design)
            for media in self._media_changes(design):
                changes = {**sized.changes, **media}
                if recabled := self._build(sized, changes):
                    yield sized, changes, self._compare(recabled)

    def _build(self, sized: SizedIntent, changes: Changes) -> Design | None:
        if not self._builds_left or sized.links > self._links_left:
            return None
        self._builds_left -= 1
        self._links_left -= sized.links
        try:
            return compiler.load(self._intent.data(changes))
        except InputError:
            return None

    def _compare(self, design: Design) -> QuoteAudit:
        networks = [design.gpu_network] if self._intent.gpu_fabric_only else list(design.networks.values())
        return compare_quote(design, networks, self._audit.lines)

    def _media_changes(self, design: Design) -> Iterator[Changes]:
        """Suggest other media where the quote and the design disagree on where DACs and AOCs go."""
        quoted = [self._items.part(line.part) for line in self._audit.lines if line.part and line.quantity]
        networks = [NetworkName.GPU] if self._intent.gpu_fabric_only else design.networks
        planned = [self._items.part(line.part) for name in networks for line in design.bom.of_network(name)]
        if _direct_attach_ids(quoted) == _direct_attach_ids(planned):
            return
        if _has_copper(planned) and not _has_copper(quoted):
            yield {"cabling.copper": "false"}
        elif _has_copper(quoted) and not design.intent.cabling.copper:
            yield {"cabling.copper": "true"}
        media_ids = sorted({part.id for part in quoted if isinstance(part, Transceiver | Cable)})
        yield {"cabling.allowed_parts": f"[{', '.join(media_ids)}]"}


def _direct_attach_ids(parts: Sequence[Part]) -> set[str]:
    return {part.id for part in parts if isinstance(part, DirectAttachCable)}


def _has_copper(parts: Sequence[Part]) -> bool:
    return any(isinstance(part, DirectAttachCable) and part.kind in _COPPER for part in parts)


def _fit(sized: SizedIntent, changes: Changes, audit: QuoteAudit | None) -> FittingIntent:
    return FittingIntent(
        keys=changes,
        shape=_shape_text(sized),
        passed=audit.passed if audit else None,
        findings=audit.findings if audit else (),
    )


def _shape_text(sized: SizedIntent) -> str:
    sizing = sized.gpu_sizing
    texts = [f"{counted(sized.spec.gpus, 'GPU')} on {sizing.switches_text()}"]
    if sizing.spec.planes > 1:
        texts.append(f"{sizing.spec.planes} planes of {speed_text(sizing.spec.leaf.down.gbps)}")
    leaf = sizing.ports_used()[0]
    if leaf.uplinks:
        ratio = leaf.downlinks * sizing.spec.leaf.down.gbps / (leaf.uplinks * sizing.spec.leaf.up.gbps)
        texts.append(f"{ratio:.3g}:1 at the leaf")
    return ", ".join(texts)
