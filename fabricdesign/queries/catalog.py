"""The `catalog` command: lists the parts, or shows one with its sources."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import groupby
from pathlib import Path
from typing import Annotated

from fabricdesign.catalog import Catalog, Part, Switch, builtin_catalog
from fabricdesign.catalog.catalog import KINDS
from fabricdesign.catalog.nic_models import NicModel, builtin_nic_models
from fabricdesign.catalog.parts import Accessory
from fabricdesign.catalog.user_parts import with_user_parts
from fabricdesign.errors import InputError, suggest
from fabricdesign.files import read_file
from fabricdesign.intent.lookup import find_part
from fabricdesign.intent.values import loose_spelling
from fabricdesign.output.json_text import Json
from fabricdesign.output.terminal import Printer
from fabricdesign.records import dataclass

_MOST_SUGGESTIONS = 5
_PRICE_FIELDS = ("price_usd", "price_usd_per_m")
_OTHER_KIND_NAMES = {"modules": ("module", "transceivers"), "assemblies": ("assembly",), "cords": ("cord",)}
_NIC_MODELS = "nic_models"
_TITLES = {
    "modules": "Transceivers (modules)",
    "assemblies": "DACs and AOCs (assemblies)",
    "cords": "Patch cables (cords)",
    "nics": "NICs",
}


@dataclass(frozen=True, kw_only=True)
class CatalogEntry:
    """One part, with the fields that it has in the catalog."""

    fields: Annotated[dict[str, object], Json.INLINE]
    """The part's own fields, which depend on its category, with each of its `sources` spelled out."""
    category: str
    """The section of the catalog that holds the part, such as `switches`."""
    confirmed: bool
    """Whether every figure was read in a source."""
    part: Annotated[Part, Json.HIDDEN]
    sources: Annotated[list[str], Json.HIDDEN]

    @classmethod
    def of(cls, catalog: Catalog, category: str, part: Part) -> CatalogEntry:
        sources = [catalog.sources.get(source, source) for source in part.sources]
        return cls(
            fields=part.model_dump(mode="json", exclude_none=True) | {"sources": sources},
            category=category,
            confirmed=bool(part.sources) and not part.unconfirmed,
            part=part,
            sources=sources,
        )


@dataclass(frozen=True, kw_only=True)
class CatalogResult:
    """A list of parts, the one part that was asked for, or NIC models."""

    parts: Annotated[tuple[CatalogEntry, ...] | None, Json.OPTIONAL] = None
    """All parts, or those of the kind that was named."""
    part: Annotated[CatalogEntry | None, Json.OPTIONAL] = None
    """The part whose id was named."""
    nic_models: Annotated[tuple[dict[str, object], ...] | None, Json.OPTIONAL] = None
    """The models of DCQCN that `lossless.nic_model` may name, with their parameters and sources."""


def look_up_parts(name: str | None = None, *, user_files: Iterable[Path] = ()) -> CatalogResult:
    """List all parts, or those of the kind that `name` names, or else find the part that has that id."""
    catalog = builtin_catalog()
    for file in user_files:
        catalog = with_user_parts(catalog, read_file(file))

    models = builtin_nic_models()
    if not name:
        return CatalogResult(parts=_entries(catalog, KINDS), nic_models=_nic_models(catalog, models.values()))
    if loose_spelling(name) in ("nicmodel", "nicmodels"):
        return CatalogResult(nic_models=_nic_models(catalog, models.values()))
    for category, part_type in KINDS.items():
        if name.lower() in (category, part_type.__name__.lower(), *_OTHER_KIND_NAMES.get(category, ())):
            return CatalogResult(parts=_entries(catalog, [category]))
    is_part = any(name.lower() in catalog.parts(category) for category in KINDS)
    if name.lower() in models and not is_part:
        return CatalogResult(nic_models=_nic_models(catalog, [models[name.lower()]]))
    return CatalogResult(part=_entry_named(catalog, name))


def _nic_models(catalog: Catalog, models: Iterable[NicModel]) -> tuple[dict[str, object], ...]:
    return tuple(
        model.model_dump(mode="json") | {"sources": [catalog.sources[source] for source in model.sources]}
        for model in models
    )


def _entries(catalog: Catalog, categories: Iterable[str]) -> tuple[CatalogEntry, ...]:
    return tuple(
        CatalogEntry.of(catalog, category, part) for category in categories for part in catalog.parts(category).values()
    )


def _entry_named(catalog: Catalog, name: str) -> CatalogEntry:
    parts_by_id = {part_id: part for category in KINDS for part_id, part in catalog.parts(category).items()}
    try:
        part = find_part(parts_by_id, name.lower(), ())
    except InputError:
        fix = _suggestion(name.lower(), list(parts_by_id))
        raise InputError.at((), f"'{name}' is not in the catalog", fix) from None
    category = next(category for category in KINDS if part.id in catalog.parts(category))
    return CatalogEntry.of(catalog, category, part)


def _suggestion(typed: str, part_ids: Sequence[str]) -> str:
    """Suggest the ids that contain what was typed, or failing that, the ids and kinds that resemble it."""
    containing = [part_id for part_id in part_ids if typed in part_id]
    if containing:
        return f"did you mean {' or '.join(containing[:_MOST_SUGGESTIONS])}?"
    return suggest(typed, [*KINDS, _NIC_MODELS, *part_ids], f"list the parts of one kind: {', '.join(KINDS)}")


def print_catalog(result: CatalogResult) -> None:
    out = Printer()
    if result.part:
        out.labeled(_detail_rows(result.part))
        return
    if result.parts is None:
        for number, model in enumerate(result.nic_models or ()):
            if number:
                out.line()
            out.labeled(_nic_model_rows(model))
        return
    for category, entries in groupby(result.parts, key=lambda entry: entry.category):
        out.line(_TITLES.get(category, category.capitalize()), "bold")
        out.rows(_list_row(entry) for entry in entries)
        out.line()
    if result.nic_models:
        out.line(f"Models of DCQCN ({_NIC_MODELS})", "bold")
        out.rows((str(model["id"]), str(model["description"])) for model in result.nic_models)
        out.line()
    out.line("* Some figures are unconfirmed. `fabricdesign catalog ID` shows which, and the sources.")


def _list_row(entry: CatalogEntry) -> tuple[str, str]:
    part_id = entry.part.id
    if not entry.confirmed:
        part_id += "*"
    description = entry.part.description
    if entry.fields.get("discontinued"):
        description += "; discontinued"
    if entry.part.status != "active":
        description += f"; {entry.part.status}"
        if "status" in entry.part.unconfirmed:
            description += " (unconfirmed)"
    return part_id, description


def _detail_rows(entry: CatalogEntry) -> Iterator[tuple[str, str]]:
    """Give a row to each field that has a value, marked if it is not sure, and then a row to each source."""
    part = entry.part
    fields = {key: value for key, value in entry.fields.items() if key not in ("sources", "unconfirmed")}
    if isinstance(part, Switch) and part.sonic:
        # The rest of what SONiC needs, such as its lane map, would fill the screen.
        fields["sonic"] = part.sonic.hwsku

    for key, value in fields.items():
        text = _value_text(value)
        if not text:
            continue
        if key == "price_usd" and isinstance(part, Accessory) and not part.has_estimate:
            text = "none: a price list may give one"
        elif key in _PRICE_FIELDS:
            text += " (estimate)"
        elif key in part.unconfirmed:
            text += " (unconfirmed)"
        yield key, text
    for source in entry.sources or ["none"]:
        yield "source", source


def _nic_model_rows(model: Mapping[str, object]) -> Iterator[tuple[str, str]]:
    for key, value in model.items():
        if isinstance(value, list):
            yield from (("source", source) for source in value)
        else:
            yield key, _value_text(value)


def _value_text(value: object) -> str:
    """Write a field's value on one line, however it is nested."""
    if isinstance(value, Mapping):
        texts = {key: _value_text(item) for key, item in value.items() if item is not False}
        return ", ".join(f"{key} {text}" for key, text in texts.items() if text)
    if isinstance(value, list):
        # A mapping has commas of its own.
        separator = "; " if any(isinstance(item, Mapping) for item in value) else ", "
        return separator.join(_value_text(item) for item in value)
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, float):
        return f"{value:.10g}"
    return str(value)
