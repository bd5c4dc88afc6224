"""A user's own parts. An entry with a known id changes that part; one with `like` starts from another."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any

from pydantic import BaseModel, Field

from fabricdesign.catalog.generic import GENERIC_PREFIX
from fabricdesign.catalog.loading import KINDS, Catalog
from fabricdesign.catalog.parts import Part, Server, Switch
from fabricdesign.document import Document, Section, validate
from fabricdesign.document.reader import plain_key
from fabricdesign.errors import InputError, Key, Problem, suggest

_Entries = tuple[dict[str, Any], ...]
# What makes a part that very part. A lane map, above all, is never taken from a similar switch.
_NOT_INHERITED = ("description", "part_number", "part_numbers", "sonic", "sources", "note")


class CatalogFile(Section):
    version: int = Field(1, ge=1, le=1)
    switches: _Entries = ()
    nics: _Entries = ()
    servers: _Entries = ()
    modules: _Entries = ()
    assemblies: _Entries = ()
    cords: _Entries = ()


def extended(catalog: Catalog, document: Document, above: Key = ()) -> Catalog:
    """`above` is where the parts stand in their file, if they are not the whole of it."""
    file, problems = validate(CatalogFile, document)
    parts: dict[str, Any] = {kind: dict(catalog.parts(kind)) for kind in KINDS}
    keys: dict[str, Key] = {}
    for kind in KINDS if file else ():
        for index, entry in enumerate(getattr(file, kind)):
            part, faults = _part(kind, {plain_key(key): value for key, value in entry.items()}, parts[kind])
            problems += (replace(fault, key=(kind, index, *fault.key)) for fault in faults)
            if part and (clash := _id_clash(part.id, kind, parts, keys)):
                problems.append(Problem((kind, index, "id"), clash, "give it an id of its own"))
            elif part:
                parts[kind][part.id], keys[part.id] = part, (kind, index)
    result = replace(catalog, **parts)
    if problems := problems or list(_dangling(result, keys)):
        raise InputError(*document.source.place(*(replace(p, key=(*above, *p.key)) for p in problems)))
    return result


def _id_clash(id_: str, kind: str, parts: Mapping[str, Mapping[str, Part]], seen: Mapping[str, Key]) -> str | None:
    if id_ in seen:
        return f"{id_} is listed twice"
    if id_.startswith(GENERIC_PREFIX):
        return f"ids that start with {GENERIC_PREFIX} are kept for what-if parts"
    return next((f"{id_} is one of the {other}" for other in KINDS if other != kind and id_ in parts[other]), None)


def _part(kind: str, entry: dict[str, Any], known: Mapping[str, Part]) -> tuple[Part | None, list[Problem]]:
    id_, like = str(entry.get("id", "")).lower(), entry.pop("like", None)
    base = known.get(id_ if like is None else str(like).lower())
    if like is not None and base is None:
        return None, [Problem(("like",), f"'{like}' is not among the {kind}", suggest(str(like), known))]
    fields: dict[str, Any] = {"description": id_} if id_ else {}
    if base:
        fields |= {name: value for name, value in base if base.id == id_ or name not in _NOT_INHERITED}
        taken_on_trust = (
            base.unconfirmed if base.id == id_ else sorted(base.model_fields_set - {*_NOT_INHERITED, "unconfirmed"})
        )
        fields["unconfirmed"] = [name for name in taken_on_trust if name not in entry]
    for name, value in entry.items():
        inner = fields.get(name)
        is_section = isinstance(inner, BaseModel) and isinstance(value, Mapping)
        fields[name] = dict(inner) | {plain_key(key): item for key, item in value.items()} if is_section else value  # type: ignore[arg-type]
    part, problems = validate(KINDS[kind], Document(fields))
    if not base and any(problem.message == "is missing" for problem in problems):
        fix = f"add it, or start from a similar part with `like:`, such as `like: {next(iter(known))}`"
        problems = [replace(p, fix=fix) if p.message == "is missing" and len(p.key) == 1 else p for p in problems]
    return part, problems


def _dangling(catalog: Catalog, keys: Mapping[str, Key]) -> Iterator[Problem]:
    for id_, key in keys.items():
        part = catalog.parts(str(key[0]))[id_]
        named: list[tuple[str, str | None, Mapping[str, Part]]] = []
        if isinstance(part, Server):
            named = [
                *(("nics", nic, catalog.nics) for nic in part.nics),
                ("frontend_nic", part.frontend_nic, catalog.nics),
            ]
        elif isinstance(part, Switch):
            named = [("cage", part.cage.optics, catalog.modules)]
        for field, name, parts in named:
            if name and name not in parts:
                yield Problem((*key, field), f"'{name}' is not in the catalog", suggest(name, parts))
