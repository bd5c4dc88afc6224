"""A user's own parts. An entry with a known id changes that part; one with `like` starts from another."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import replace
from difflib import SequenceMatcher
from typing import Any

from pydantic import BaseModel, Field

from fabricdesign.catalog.catalog import KINDS, Catalog
from fabricdesign.catalog.generic import GENERIC_PREFIX
from fabricdesign.catalog.parts import Part, Server, Switch
from fabricdesign.catalog.typed_values import read_values
from fabricdesign.errors import MAX_PROBLEMS, InputError, Key, Problem, suggest
from fabricdesign.files import Document, Section, validate

_Entries = tuple[dict[str, Any], ...]
# What makes a part that very part. A lane map, above all, is never taken from a similar switch.
_NOT_INHERITED = ("description", "vendor", "part_number", "part_numbers", "sonic", "sources", "note")
_GOES_WITH_THE_FORM = ("heatsink", "optics", "max_module_w")


class CatalogFile(Section):
    version: int = Field(1, ge=1, le=1)
    switches: _Entries = ()
    nics: _Entries = ()
    servers: _Entries = ()
    modules: _Entries = ()
    assemblies: _Entries = ()
    cords: _Entries = ()
    accessories: _Entries = ()


def extended(catalog: Catalog, document: Document, above: Key = ()) -> Catalog:
    """`above` is where the parts stand in their file, if they are not the whole of it."""
    file, problems = validate(CatalogFile, document)
    parts: dict[str, Any] = {kind: dict(catalog.parts(kind)) for kind in KINDS}
    keys: dict[str, Key] = {}
    for kind in KINDS if file else ():
        for index, entry in enumerate(getattr(file, kind)):
            if len(problems) > MAX_PROBLEMS:
                break
            part, faults = _part(kind, entry, parts[kind])
            problems += (replace(fault, key=(kind, index, *fault.key)) for fault in faults)
            if part and (clash := _id_clash(part.id, kind, parts, keys)):
                problems.append(Problem((kind, index, "id"), clash, "give it an id of its own"))
            elif part:
                parts[kind][part.id], keys[part.id] = part, (kind, index)
    result = replace(catalog, **parts)
    if problems := problems or list(_dangling(result, keys)):
        raise InputError(*document.source.place(*(_below(above, problem, document) for problem in problems)))
    return result


def _below(above: Key, problem: Problem, document: Document) -> Problem:
    key = (*above, *problem.key)
    at_the_key = document.source.keys.get(key) if problem.message == "is not a known key" else None
    return replace(problem, key=key, position=problem.position or at_the_key)


def _id_clash(id_: str, kind: str, parts: Mapping[str, Mapping[str, Part]], seen: Mapping[str, Key]) -> str | None:
    if id_ in seen:
        return f"{id_} is listed twice"
    if id_.startswith(GENERIC_PREFIX):
        return f"ids that start with {GENERIC_PREFIX} are kept for what-if parts"
    return next((f"{id_} is one of the {other}" for other in KINDS if other != kind and id_ in parts[other]), None)


def _part(kind: str, typed: dict[str, Any], known: Mapping[str, Part]) -> tuple[Part | None, list[Problem]]:
    unread: list[Problem] = []
    entry = read_values(KINDS[kind], typed, unread)
    id_, like = str(entry.get("id", "")).lower(), entry.pop("like", None)
    base = known.get(id_ if like is None else str(like).lower())
    if like is not None and base is None:
        return None, [*unread, Problem(("like",), f"'{like}' is not among the {kind}", suggest(str(like), known))]
    fields = ({"description": id_} if id_ else {}) | (_laid_over(base, id_, entry) if base else entry)
    part, problems = validate(KINDS[kind], Document(fields))
    if not base and id_ and (missing := [p for p in problems if p.message == "is missing" and len(p.key) == 1]):
        similar = max(known, key=lambda other: SequenceMatcher(None, id_[:63], other).ratio())
        message = f"{id_} is a new part, and lacks {', '.join(str(problem.key[0]) for problem in missing)}"
        fix = f"add them, or start from a similar part with `like: {similar}`, or change that part with `id: {similar}`"
        problems = [Problem(("id",), message, fix), *(problem for problem in problems if problem not in missing)]
    said = {problem.key for problem in unread}
    return None if unread else part, unread + [problem for problem in problems if problem.key not in said]


def _laid_over(base: Part, id_: str, entry: dict[str, Any]) -> dict[str, Any]:
    same = base.id == id_
    fields = {name: value for name, value in base if same or name not in _NOT_INHERITED}
    stated = {"id", "unconfirmed"}
    for name, value in entry.items():
        if isinstance(inner := fields.get(name), BaseModel) and isinstance(value, Mapping):
            kept = {key: item for key, item in inner if item is not None and key not in value}
            if value.get("form") not in (None, getattr(inner, "form", None)):
                kept = {key: item for key, item in kept.items() if key not in _GOES_WITH_THE_FORM}
            fields[name] = kept | dict(value)
            stated |= set() if kept else {name}
        else:
            fields[name] = value
            stated.add(name)
    if "unconfirmed" not in entry:
        on_trust = base.unconfirmed if same else sorted(base.model_fields_set - set(_NOT_INHERITED))
        fields["unconfirmed"] = [name for name in on_trust if name not in stated]
    if same and "sources" not in entry and (changed := [name for name in entry if name != "id"]):
        # The maker's documents must not seem to vouch for the user's figures.
        fields["sources"] = (*base.sources, f"your own catalog, for {', '.join(changed)}")
    return fields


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
            built_in = {id_: module for id_, module in catalog.modules.items() if module.built_in}
            named = [("cage", part.cage.optics, built_in)]
            if (part.cage.form == "CPO") != bool(part.cage.optics):
                fix = f"give both, such as `optics: {next(iter(built_in), 'a module')}`, or neither"
                yield Problem((*key, "cage"), "`form: CPO` and `optics` go together", fix)
                continue
        for field, name, parts in named:
            if name and name not in parts:
                yield Problem((*key, field), f"'{name}' is not in the catalog", suggest(name, parts))
