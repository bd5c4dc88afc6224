"""Adds a user's parts to the catalog. An entry with a known id changes that part; one with `like` copies another."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from difflib import SequenceMatcher
from functools import partial
from typing import Any

from pydantic import BaseModel, Field

from fabricdesign.catalog.catalog import KINDS, Catalog
from fabricdesign.catalog.examples import example_value
from fabricdesign.catalog.generic import GENERIC_PREFIX
from fabricdesign.catalog.parts import Part, Server, Switch
from fabricdesign.catalog.parts.base import MAX_WORD_LENGTH
from fabricdesign.catalog.typed_values import read_entry
from fabricdesign.errors import MAX_PROBLEMS, Correction, InputError, Key, Problem, suggest
from fabricdesign.files import Document, Section, validate
from fabricdesign.files.validation import UNKNOWN_KEY, is_missing_top_key, value_text

_Entry = dict[str, Any]
"""One part as the user wrote it, not yet validated."""
# These say which very part it is, so `like` does not copy them. A lane map, above all, never comes from another switch.
_NOT_INHERITED = (
    *("description", "vendor", "part_number", "part_numbers", "other_numbers", "order", "status"),
    *("sonic", "sources", "note"),
)
# These fields of a cage or plug no longer hold once its form is changed.
_GOES_WITH_THE_FORM = ("heatsink", "optics", "max_module_w")


class CatalogFile(Section):
    """The top level of a user's catalog file, with a list of entries for each kind of part."""

    version: int = Field(1, ge=1, le=1)
    switches: tuple[_Entry, ...] = ()
    nics: tuple[_Entry, ...] = ()
    servers: tuple[_Entry, ...] = ()
    modules: tuple[_Entry, ...] = ()
    assemblies: tuple[_Entry, ...] = ()
    cords: tuple[_Entry, ...] = ()
    accessories: tuple[_Entry, ...] = ()

    def entries(self) -> Iterator[tuple[str, int, _Entry]]:
        """Yield each entry with its kind, and its index in that kind's list."""
        for kind in KINDS:
            for index, entry in enumerate(getattr(self, kind)):
                yield kind, index, entry


def with_user_parts(catalog: Catalog, document: Document, above: Key = ()) -> Catalog:
    """Return the catalog with the document's parts added or changed, or raise every problem that they have.

    `above` is the key under which the parts stand in their file, if they are not the whole of it.
    """
    file, problems = validate(CatalogFile, document)
    builder = _CatalogBuilder(catalog, problems)
    if file:
        builder.add_file(file)
    result = replace(catalog, **builder.parts_by_kind)
    problems = builder.problems or list(_reference_problems(result, builder.key_by_id))
    if problems:
        moved = [_moved_under(above, problem, document) for problem in problems]
        raise InputError(*document.source.place(*moved))
    return result


class _CatalogBuilder:
    """Adds entries one by one to a copy of a catalog's parts, so that each may build on those before it."""

    def __init__(self, catalog: Catalog, problems: list[Problem]) -> None:
        self.parts_by_kind: dict[str, Any] = {kind: dict(catalog.parts(kind)) for kind in KINDS}
        self.key_by_id: dict[str, Key] = {}
        """This says where each part that was added or changed stands in the file."""
        self.problems = list(problems)

    def add_file(self, file: CatalogFile) -> None:
        for kind, index, entry in file.entries():
            if len(self.problems) > MAX_PROBLEMS:
                return
            self._add_entry(kind, index, entry)

    def _add_entry(self, kind: str, index: int, entry: _Entry) -> None:
        part, problems = _read_part(kind, entry, self.parts_by_kind[kind])
        for problem in problems:
            self.problems.append(replace(problem, key=(kind, index, *problem.key)))
        if not part:
            return
        if clash := self._id_clash(part.id, kind):
            self.problems.append(Problem((kind, index, "id"), clash, "give it an id of its own"))
            return
        self.parts_by_kind[kind][part.id] = part
        self.key_by_id[part.id] = (kind, index)

    def _id_clash(self, id_: str, kind: str) -> str | None:
        """Say why a part of this kind can't have this id, if it can't."""
        if id_ in self.key_by_id:
            return f"{id_} is listed twice"
        if id_.startswith(GENERIC_PREFIX):
            return f"ids that start with {GENERIC_PREFIX} are kept for what-if parts"
        for other_kind in KINDS:
            if other_kind != kind and id_ in self.parts_by_kind[other_kind]:
                return f"{id_} is one of the {other_kind}"
        return None


def _moved_under(above: Key, problem: Problem, document: Document) -> Problem:
    """Give a problem its full key in the file. An unknown key is pointed at itself, not at its value."""
    key = (*above, *problem.key)
    if problem.message == UNKNOWN_KEY and not problem.position:
        return replace(problem, key=key, position=document.source.keys.get(key))
    return replace(problem, key=key)


def _read_part(kind: str, typed_entry: _Entry, known: Mapping[str, Part]) -> tuple[Part | None, list[Problem]]:
    """Make a part from one entry, on top of the known part that its `like` or its id names, and list its problems."""
    entry, unreadable = read_entry(KINDS[kind], typed_entry)
    if not_ids := list(_not_an_id_problems(entry, known)):
        return None, [*unreadable, *not_ids]
    id_ = str(entry.get("id", "")).lower()
    like = entry.pop("like", None)
    if like is None:
        base = known.get(id_)
    else:
        base = known.get(str(like).lower())
        if not base:
            unknown_base = Problem(
                ("like",),
                f"'{like}' is not among the {kind}",
                suggest(str(like), known),
                correction=Correction.among(str(like), known),
            )
            return None, [*unreadable, unknown_base]

    fields = _inherit(base, id_, entry) if base else entry
    if id_:
        fields = {"description": id_} | fields
    part, problems = validate(KINDS[kind], Document(fields), examples=partial(example_value, kind, base))
    if "description" not in entry:
        # The description is then the id, whose problem is reported once.
        problems = [problem for problem in problems if problem.key != ("description",)]
    if id_ and not base:
        problems = _with_missing_fields_merged(id_, problems, known)
    if not unreadable:
        return part, problems
    # Validation refuses an unreadable value too, but says less about it.
    unreadable_keys = {problem.key for problem in unreadable}
    return None, unreadable + [problem for problem in problems if problem.key not in unreadable_keys]


def _not_an_id_problems(entry: _Entry, known: Mapping[str, Part]) -> Iterator[Problem]:
    """Refuse a list or a group of keys as `id` or `like`, since it leaves open which part the entry is about."""
    for name in ("id", "like"):
        if isinstance(entry.get(name), list | tuple | Mapping):
            message = f"expected one id, not {value_text(entry[name])}"
            yield Problem((name,), message, f"write it like {next(iter(known))}")


def _with_missing_fields_merged(id_: str, problems: list[Problem], known: Mapping[str, Part]) -> list[Problem]:
    """Report all the fields that a new part lacks as one problem, since its id may be a misspelling of a known one."""
    missing = [str(problem.key[0]) for problem in problems if is_missing_top_key(problem)]
    if not missing:
        return problems
    similar = max(known, key=lambda other: SequenceMatcher(None, id_[:MAX_WORD_LENGTH], other).ratio())
    message = f"{id_} is a new part, and lacks {', '.join(missing)}"
    fix = f"add them, or start from a similar part with `like: {similar}`, or change that part with `id: {similar}`"
    others = [problem for problem in problems if not is_missing_top_key(problem)]
    return [Problem(("id",), message, fix), *others]


def _inherit(base: Part, id_: str, entry: _Entry) -> _Entry:
    """Fill in an entry from the part that it changes or is like, and record which figures are still unconfirmed."""
    is_override = base.id == id_
    fields = {name: value for name, value in base if is_override or name not in _NOT_INHERITED}
    if "part_number" in entry or "part_numbers" in entry:
        # Our variants would count before the user's own numbers.
        fields.pop("order", None)
    fully_stated = {"id", "unconfirmed"}
    for name, value in entry.items():
        inherited = _inherited_inner_fields(fields.get(name), value)
        if inherited:
            fields[name] = inherited | dict(value)
        else:
            fields[name] = value
            fully_stated.add(name)

    if "unconfirmed" not in entry:
        # No source confirms that a figure copied from another part holds for this one.
        copied = sorted(base.model_fields_set - set(_NOT_INHERITED))
        unconfirmed = base.unconfirmed if is_override else copied
        fields["unconfirmed"] = [name for name in unconfirmed if name not in fully_stated]
    changed = [name for name in entry if name != "id"]
    if is_override and changed and "sources" not in entry:
        # The vendor's documents must not seem to vouch for the user's figures.
        fields["sources"] = (*base.sources, f"your own catalog, for {', '.join(changed)}")
    return fields


def _inherited_inner_fields(section: object, stated: object) -> dict[str, Any]:
    """Give the fields that a section, such as `cage`, keeps where an entry states only some of them."""
    if not isinstance(section, BaseModel) or not isinstance(stated, Mapping):
        return {}
    inherited = {name: value for name, value in section if value is not None and name not in stated}
    form = stated.get("form")
    if form is not None and form != getattr(section, "form", None):
        for name in _GOES_WITH_THE_FORM:
            inherited.pop(name, None)
    return inherited


def _reference_problems(catalog: Catalog, key_by_id: Mapping[str, Key]) -> Iterator[Problem]:
    """Check that the NICs and optics which the user's parts name are in the catalog."""
    for id_, key in key_by_id.items():
        if server := catalog.servers.get(id_):
            yield from _nic_problems(server, key, catalog)
        elif switch := catalog.switches.get(id_):
            yield from _built_in_optics_problems(switch, key, catalog)
            for card in switch.accessories:
                yield from _unknown_id_problems(card, catalog.accessories, (*key, "line_cards", "part"))
        elif transceiver := catalog.modules.get(id_):
            for nic in transceiver.documented_nics:
                yield from _unknown_id_problems(nic, catalog.nics, (*key, "documented_nics"))


def _nic_problems(server: Server, key: Key, catalog: Catalog) -> Iterator[Problem]:
    for nic in server.nics:
        yield from _unknown_id_problems(nic, catalog.nics, (*key, "nics"))
    yield from _unknown_id_problems(server.frontend_nic, catalog.nics, (*key, "frontend_nic"))


def _built_in_optics_problems(switch: Switch, key: Key, catalog: Catalog) -> Iterator[Problem]:
    built_in = {id_: transceiver for id_, transceiver in catalog.modules.items() if transceiver.built_in}
    is_co_packaged = switch.cage.form == "CPO"
    if is_co_packaged != bool(switch.cage.optics):
        example = next(iter(built_in), "a transceiver")
        fix = f"give both, such as `optics: {example}`, or neither"
        yield Problem((*key, "cage"), "`form: CPO` and `optics` go together", fix)
    else:
        yield from _unknown_id_problems(switch.cage.optics, built_in, (*key, "cage"))


def _unknown_id_problems(id_: str | None, parts: Mapping[str, Part], key: Key) -> Iterator[Problem]:
    if id_ and id_ not in parts:
        yield Problem(
            key, f"'{id_}' is not in the catalog", suggest(id_, parts), correction=Correction.among(id_, parts)
        )
