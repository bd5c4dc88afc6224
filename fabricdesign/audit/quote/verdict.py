"""Words the verdict on a quote: the outcome, and what was and was not checked."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence

from fabricdesign.audit.quote.result import FindingKind, LineKind, LineStatus, ListedFinding, PartCoverage, QuoteLine
from fabricdesign.model import Design, Network
from fabricdesign.records import dataclass
from fabricdesign.units import counted

_NOUN_AND_STATE = {
    FindingKind.WRONG_TOTAL: ("total", "wrong"),
    FindingKind.UNKNOWN: ("line", "unknown, and so not checked"),
}
_UNJUDGED_KINDS = {
    LineKind.SERVER: "servers and NICs",
    LineKind.POWER_CORD: "power cords",
    LineKind.LICENSE: "licenses",
    LineKind.SUPPORT: "support",
    LineKind.INSTALLATION: "installation",
    LineKind.SERVICE: "other services",
    LineKind.FREIGHT: "freight",
    LineKind.TAX: "tax",
    LineKind.DISCOUNT: "discounts",
    LineKind.OPTION: "options",
}
# The bill of materials has these, but a quote may have them in a switch's price, or leave them to another order.
_OWED_BY_BOM_KIND = {"power-cord": LineKind.POWER_CORD, "license": LineKind.LICENSE, "support": LineKind.SUPPORT}


@dataclass(frozen=True, kw_only=True)
class AuditScope:
    """What an audit did and did not check."""

    checked: tuple[str, ...]
    not_checked: tuple[str, ...]

    def __str__(self) -> str:
        return f"Checked: {'; '.join(self.checked) or 'nothing'}. Not checked: {'; '.join(self.not_checked)}."


def outcome_text(lines: Sequence[QuoteLine], findings: Sequence[ListedFinding]) -> str:
    """Say in one sentence whether the quote covers the design."""
    if not any(line.status is LineStatus.COUNTED for line in lines):
        return "Nothing was checked: no line of the quote is a part that the catalog knows."
    if not findings:
        return "The quote covers the design."
    counts = Counter(finding.kind for finding in findings)
    texts = []
    for kind, count in counts.items():
        noun, state = _NOUN_AND_STATE.get(kind, ("part", kind))
        texts.append(f"{counted(count, noun)} {state}")
    if counts.keys() == {FindingKind.WRONG_TOTAL}:
        return f"The quote has the design's parts, but does not add up: {texts[0]}."
    return f"The quote does not match the design: {', '.join(texts)}."


def audit_scope(
    design: Design,
    networks: Sequence[Network],
    lines: Sequence[QuoteLine],
    coverage: Sequence[PartCoverage],
    accepted: Sequence[ListedFinding],
) -> AuditScope:
    """List what this audit of this quote did and did not check."""
    checked = []
    not_checked = []
    if any(line.status is LineStatus.COUNTED for line in lines):
        pieces = counted(sum(part.needed for part in coverage), "piece")
        checked.append(f"the count, fit, protocol and reach of the {pieces} that the design needs")
    if amounts := sum(line.amount is not None for line in lines):
        checked.append(f"the arithmetic of {counted(amounts, 'amount')}")
    else:
        not_checked.append("arithmetic, as no line has an amount")
    if not design.intent.site.airflow:
        not_checked.append("airflow, as the intent has no site.airflow")
    elif any(line.variant and line.variant.airflow for line in lines):
        checked.append("airflow")
    else:
        not_checked.append("airflow, which no known number in the quote tells")

    chosen = {network.name for network in networks}
    not_checked += [f"the {name} network" for name in design.networks if name not in chosen]
    if design.bom.of_kind("trunk"):
        not_checked.append("how trunks and panels divide among the racks: only their legs and ports are counted")
    not_checked += _unjudged_lines(design, lines)
    if accepted:
        not_checked.append(f"{counted(len(accepted), 'finding')} that the intent accepts")
    not_checked.append("price levels and delivery times")
    return AuditScope(checked=tuple(checked), not_checked=tuple(not_checked))


def _unjudged_lines(design: Design, lines: Sequence[QuoteLine]) -> Iterator[str]:
    """Name what the quote has, or the bill has and the quote lacks, that neither counts nor fails."""
    counts = Counter(line.kind for line in lines if line.status is LineStatus.SKIPPED)
    if quoted := [kind for kind in _UNJUDGED_KINDS if counts[kind]]:
        rows = counted(sum(counts[kind] for kind in quoted), "line")
        yield f"{', '.join(_UNJUDGED_KINDS[kind] for kind in quoted)} ({rows})"
    owed = [kind for name, kind in _OWED_BY_BOM_KIND.items() if design.bom.of_kind(name) and not counts[kind]]
    if owed:
        yield f"{', '.join(_UNJUDGED_KINDS[kind] for kind in owed)} (in the bill of materials, but on no line)"
