"""The catalog, listed and shown."""

from __future__ import annotations

from fabricdesign.catalog import Catalog, Part
from fabricdesign.catalog.catalog import KINDS
from fabricdesign.errors import InputError, suggest
from fabricdesign.intent.lookup import find_part
from fabricdesign.output.terminal import Printer
from fabricdesign.report.data import Data


def _part_data(catalog: Catalog, kind: str, part: Part) -> Data:
    return part.model_dump(mode="json", exclude_none=True) | {
        "category": kind,
        "confirmed": bool(part.sources) and not part.unconfirmed,
        "sources": [catalog.sources.get(source, source) for source in part.sources],
    }


def parts_data(catalog: Catalog, name: str | None) -> Data:
    """All parts or those of one kind, as `parts`; or one part, as `part`."""
    wanted = (name or "").lower()
    if kinds := [kind for kind in KINDS if wanted in ("", kind, KINDS[kind].__name__.lower())]:
        return {"parts": [_part_data(catalog, kind, part) for kind in kinds for part in catalog.parts(kind).values()]}
    known = {id_: part for kind in KINDS for id_, part in catalog.parts(kind).items()}
    try:
        part = find_part(known, wanted, ())
    except InputError:
        fix = suggest(wanted, [*KINDS, *known], f"list the parts of one kind: {', '.join(KINDS)}")
        if containing := [id_ for id_ in known if wanted in id_]:
            fix = f"did you mean {' or '.join(containing[:5])}?"
        raise InputError.at((), f"'{name}' is not in the catalog", fix) from None
    return {"part": _part_data(catalog, next(kind for kind in KINDS if part.id in catalog.parts(kind)), part)}


def _text(value: object) -> str:
    if isinstance(value, dict):
        return ", ".join(f"{key} {_text(inner)}" for key, inner in value.items())
    if isinstance(value, list):
        return ("; " if any(isinstance(item, dict) for item in value) else ", ").join(map(_text, value))
    return (
        f"{value:.10g}" if isinstance(value, float) else str(value).lower() if isinstance(value, bool) else str(value)
    )


def print_parts(data: Data) -> None:
    out = Printer()
    if part := data.get("part"):
        shown = part | ({"sonic": part["sonic"]["hwsku"]} if "sonic" in part else {})
        marks = dict.fromkeys(part["unconfirmed"], " (unconfirmed)")
        marks |= dict.fromkeys(("price_usd", "price_usd_per_m"), " (estimate)")
        hidden = ("category", "confirmed", "sources", "unconfirmed")
        out.labeled(
            [
                *(
                    (key, _text(value) + marks.get(key, ""))
                    for key, value in shown.items()
                    if key not in hidden and _text(value)
                ),
                *(("source", source) for source in part["sources"] or ["none"]),
            ]
        )
        return
    for kind in dict.fromkeys(part["category"] for part in data["parts"]):
        out.line(kind.capitalize(), "bold")
        out.rows(
            (p["id"] + "*" * (not p["confirmed"]), p["description"] + "; discontinued" * p.get("discontinued", False))
            for p in data["parts"]
            if p["category"] == kind
        )
        out.line()
    out.line("* Some figures are unconfirmed. `fabricdesign catalog ID` shows which, and the sources.")
