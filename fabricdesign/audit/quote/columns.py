"""Which columns of a quote hold the part, its length and its quantity."""

from __future__ import annotations

import re
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from fabricdesign.errors import InputError
from fabricdesign.files.tables import Table, TableLayout, read_table, words

# Matched against a heading's words run together.
_ROLES = {
    "part": r"(?:catalog|manufacturers?|mfr|mfg|vendor|supplier|hersteller|oem|moduletype|our|your)?"
    r"(?:(?:part|item|product|model|material|article|art|artikel|teile)(?:id|number|no|nr|num|nummer|code|#)?"
    r"|sku|pn|mpn|opn)|reference",
    "description": r".*(?:description|beschreibung|bezeichnung|designation)|desc|details|(?:item|product|part)name",
    "length": r"(?:cable|kabel)?(?:length|len|lange|laenge|longueur)(?:in)?(?:m|meters?|metres?|cm|mm|ft|feet)?",
    "quantity": r"(?:total|ext|extended|order|ordered|quoted|unit)?(?:quantity|qty|qnty|menge|anzahl|stuckzahl|"
    r"quantite|qte|cantidad|aantal)(?:total|ordered|quoted|pcs|ea|each|units)?",
    "count": r"count|units|pcs|pieces|stuck|stk|(?:no|number)ofunits",
    "spares": r"(?:qty|quantity)?spares?(?:qty|quantity)?",
    "unit": r"uom|unit|unitofmeasure|einheit",
    "category": r"section|category|kind|type|group",
    "note": r"notes?|comments?|remarks?",
}


@dataclass(frozen=True)
class QuoteOptions:
    """What settles a quote that can be read in two ways."""

    sheet: str | None = None
    part_column: str | None = None
    quantity_column: str | None = None
    same_as: tuple[str, ...] = ()
    """Each is `NAME=PART`."""


def _role(options: QuoteOptions, heading: str) -> str | None:
    named = {"part": options.part_column, "quantity": options.quantity_column}
    if own := next((role for role, name in named.items() if name and words(name) == words(heading)), None):
        return own
    run_together = words(heading).replace(" ", "")
    role = next((role for role, pattern in _ROLES.items() if re.fullmatch(pattern, run_together)), None)
    return None if named.get("quantity" if role == "count" else role or "") else role


def quote_table(path: Path, options: QuoteOptions) -> Table:
    naming = {"part"} if options.part_column else {"part", "description"}
    layout = TableLayout(
        partial(_role, options),
        lambda roles: not naming.isdisjoint(roles) and ("quantity" in roles or "count" in roles),
        "a part and a quantity",
        "head the columns `part` and `quantity`, or name yours with --part-column and --quantity-column",
        "--sheet",
    )
    table = read_table(path, layout, options.sheet)
    problems = list(table.problems)
    quantities = table.headings.get("quantity") or table.headings["count"]
    if len(quantities) > 1:
        message = f"{' and '.join(repr(cell.text) for cell in quantities)} could each be the quantity"
        problems.append(quantities[1].problem(message, "name one with --quantity-column"))
    for role in ("length", "spares"):
        if len(cells := table.headings.get(role, [])) > 1:
            problems.append(cells[1].problem(f"two columns could be the {role}", "remove or rename one"))
    if not table.rows and not problems:
        problems.append(quantities[0].problem("no rows follow this header", "add a row for each part"))
    if problems:
        raise InputError(*problems)
    return table
