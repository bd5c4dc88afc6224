"""An audit of a quote, as data and as text."""

from __future__ import annotations

from collections.abc import Sequence

from fabricdesign.audit.quote.comparison import QuoteAudit, Remark
from fabricdesign.audit.quote.lines import COUNTED, PASSED_OVER, QuoteLine
from fabricdesign.audit.quote.requirements import Item
from fabricdesign.model import Design, Network
from fabricdesign.output.terminal import Printer
from fabricdesign.report.data import Data
from fabricdesign.units import counted

_FAULTS = ("short", "incompatible", "discontinued", "surplus")


def _remark(remark: Remark, numbers: dict[Item, tuple[str, ...]]) -> Data:
    return remark.item._asdict() | {
        "part_numbers": list(numbers.get(remark.item, ())),
        "quantity": remark.quantity,
        "reason": remark.reason,
        "lines": list(remark.lines),
        "instead_of": remark.instead_of._asdict() if remark.instead_of else None,
    }


def _line(line: QuoteLine) -> Data:
    return {
        "line": line.line,
        "name": line.name,
        "status": line.status,
        "reason": line.reason,
        "part": line.named.part.id if line.named else None,
        "length_m": line.named.length_m if line.named else None,
        "quantity": line.quantity,
        "spares": line.spares,
    }


def _verdict(audit: QuoteAudit) -> str:
    if not any(line.status == COUNTED for line in audit.lines):
        return "Nothing was checked: no line of the quote is a part that the catalog knows."
    if audit.passed:
        return "The quote covers the design."
    counts = [f"{counted(len(own), 'part')} {name}" for name in _FAULTS if (own := getattr(audit, name))]
    if audit.unknown:
        counts.append(f"{counted(len(audit.unknown), 'line')} unknown, and so not checked")
    return f"The quote does not match the design: {', '.join(counts)}."


def quote_data(design: Design, networks: Sequence[Network], file: str, audit: QuoteAudit) -> Data:
    numbers = {tally.item: tally.part_numbers for tally in audit.tallies}
    return {
        "design": design.name,
        "networks": [network.name for network in networks],
        "file": file,
        "passed": audit.passed,
        "verdict": _verdict(audit),
        **{name: [_remark(own, numbers) for own in getattr(audit, name)] for name in (*_FAULTS, "stand_ins")},
        "unknown": [_line(line) for line in audit.unknown],
        "parts": [
            tally.item._asdict() | {key: value for key, value in tally._asdict().items() if key != "item"}
            for tally in audit.tallies
        ],
        "lines": [_line(line) for line in audit.lines],
    }


def _row(remark: Data) -> tuple[str, str, str, str]:
    item, other = Item(remark["part"], remark["length_m"]), remark["instead_of"] and Item(**remark["instead_of"])
    lines = f"line{'s' * (len(remark['lines']) > 1)} {', '.join(map(str, remark['lines']))}" * bool(remark["lines"])
    numbers = f" ({' or '.join(remark['part_numbers'])})" * (bool(remark["part_numbers"]) and not other)
    reason = f"for {other}: " * bool(other and other != item) + remark["reason"]
    return f"{remark['quantity']:,}", f"{item}{numbers}", lines, reason


def print_quote(data: Data) -> None:
    out, lines = Printer(), data["lines"]
    read = sum(line["status"] == COUNTED for line in lines)
    needed, met = (sum(part[key] for part in data["parts"]) for key in ("needed", "met"))
    spared = sum(part["quoted_spares"] > 0 for part in data["parts"])
    out.labeled(
        [
            ("Design", f"{data['design']}; networks: {', '.join(data['networks'])}"),
            ("Quote", f"{read:,} of {counted(len(lines), 'row')} counted; they meet {met:,} of {needed:,} pieces"),
            ("Spares", f"quoted for {spared:,} of {counted(len(data['parts']), 'part')}" if spared else "none quoted"),
        ]
    )
    sections = {name.capitalize(): [_row(remark) for remark in data[name]] for name in _FAULTS}
    for title, own in (("Unknown", data["unknown"]), ("Passed over", [x for x in lines if x["status"] == PASSED_OVER])):
        sections[title] = [
            (f"{x['quantity']:,}" * bool(x["quantity"]), f"{x['name']:.60}", f"line {x['line']}", x["reason"])
            for x in own
        ]
    sections["Accepted as equivalent"] = [_row(remark) for remark in data["stand_ins"]]
    for title, rows in sections.items():
        if rows:
            out.line(f"\n{title}", "bold")
            out.rows(rows)
    out.line(f"\n{data['verdict']}", "bold")
