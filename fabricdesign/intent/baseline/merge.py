"""Lays an intent, as it was typed, over the resolved intent in its baseline's manifest.

Sections are merged key by key, `switch` and `nos` tier by tier, and `devices` name by name. A stated list replaces the
baseline's. The new bundle's manifest holds every key and no `baseline`, so that the bundle is whole by itself.
"""

from __future__ import annotations

import os
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from fabricdesign.errors import BadValueError, InputError, IntentError, Key, Position, Problem, key_text
from fabricdesign.files import Document, Source, validate
from fabricdesign.files.amounts import currencies
from fabricdesign.files.documents import plain_key
from fabricdesign.intent.examples import SMALLEST_INTENT
from fabricdesign.intent.manifest import MANIFEST, read_manifest
from fabricdesign.intent.names import refuse_too_many_names
from fabricdesign.intent.schema import TIERS, Intent
from fabricdesign.intent.schema.prices import PriceKeys
from fabricdesign.intent.values import parse_flag, parse_folder
from fabricdesign.records import dataclass

_KEY = ("baseline",)
_DEFAULT = "default"
"""In place of a value, this word keeps a key from being inherited."""
_FROM_BASELINE = " (this key comes from the baseline)"
_NEVER_INHERITED = ("version", "baseline", *SMALLEST_INTENT)
# Each of these is one value even where it is written as a group of keys.
_WHOLE_VALUES = ("server", "switch", "nos", "templates", "catalog", "oversubscription", "inventory", *TIERS)
_NETWORK_SECTIONS = (("frontend",), ("management",))
# Stating the first key keeps the others, which say the same in another way, from being inherited.
_REPLACED_BY: dict[Key, tuple[Key, ...]] = {
    ("server_groups",): (("server",), ("nic",)),
    ("server",): (("server_groups",),),
    ("topology", "racks_per_leaf"): (("topology", "servers_per_leaf"),),
    ("topology", "servers_per_leaf"): (("topology", "racks_per_leaf"),),
    ("prices", "file"): (("prices", "listed"), ("prices", "notes")),
    ("prices", "listed"): (("prices", "notes"),),
}


@dataclass(frozen=True)
class InheritingSource(Source):
    """The source of an intent with a baseline. It points a problem with an inherited key at the `baseline` key."""

    inherited: frozenset[Key] = frozenset()
    """These keys, with all that lies under them, are the baseline's."""

    def inherits(self, key: Key) -> bool:
        """Tell whether a key's value comes from the baseline."""
        return any(key[:length] in self.inherited for length in range(1, len(key) + 1))

    def position(self, key: Key) -> Position | None:
        return super().position(_KEY if self.inherits(key) else key)

    def place(self, *problems: Problem) -> list[Problem]:
        return super().place(*map(self._with_origin, problems))

    def _with_origin(self, problem: Problem) -> Problem:
        if problem.file or not self.inherits(problem.key) or problem.message.endswith(_FROM_BASELINE):
            return problem
        fix = f"{problem.fix}; state the key in this intent to change it, or as `{_DEFAULT}` to leave it out"
        return replace(problem, message=problem.message + _FROM_BASELINE, fix=fix)


@dataclass(frozen=True, kw_only=True)
class Inheritance:
    """What an intent has from the bundle that it starts from."""

    folder: Path
    intent: Intent
    """This is the baseline's own resolved intent."""
    source: InheritingSource
    """This is the source of the new intent."""
    catalog_files: tuple[Any, ...]
    """The baseline's own parts come before those that the new intent adds."""
    prices: PriceKeys | None
    """The baseline's prices hold for the parts that the new intent's don't list."""

    def gives(self, *key: str | int) -> bool:
        """Tell whether the new intent has this key from the baseline."""
        return self.source.inherits(key)


def inherit(document: Document) -> tuple[Document, Inheritance]:
    """Complete a document that names a baseline with the keys that it leaves out."""
    stated = dict(document.data)
    folder = _folder(_stated_value(stated, _KEY), document.source)
    standing = _standing_intent(folder)
    for typed, value in stated.items():
        if plain_key(typed) == "prices" and isinstance(value, str | os.PathLike) and not _is_default(value):
            stated[typed] = {"file": value}

    inherited = standing.as_data()
    for name in (*_NEVER_INHERITED, "catalog"):
        inherited.pop(name, None)
    for key, replaced_keys in _REPLACED_BY.items():
        if _stated_value(stated, key) not in (None, []):
            for replaced_key in replaced_keys:
                remove_key(inherited, replaced_key)
    keeps_prices = _keeps_prices(stated, standing)
    if not keeps_prices:
        inherited.pop("prices", None)

    inherited_keys: set[Key] = set()
    merged = _merged(stated, inherited, (), inherited_keys)
    source = InheritingSource(
        file=document.source.file,
        keys=document.source.keys,
        values=document.source.values,
        inherited=frozenset(inherited_keys),
    )
    baseline = Inheritance(
        folder=folder,
        intent=standing,
        source=source,
        catalog_files=() if _is_default(_stated_value(stated, ("catalog",))) else standing.catalog,
        prices=standing.prices if keeps_prices else None,
    )
    return Document(merged, source, document.problems), baseline


def remove_key(data: dict[str, Any], key: Key) -> None:
    """Remove a nested key from an intent's data, if it is there."""
    section: Any = data
    for name in key[:-1]:
        section = section[name] if isinstance(name, int) else section.get(name, {})
    section.pop(key[-1], None)


def _folder(value: Any, source: Source) -> Path:
    try:
        folder = source.beside(parse_folder(value))
    except BadValueError as error:
        raise IntentError.at(_KEY, error.message, error.fix) from None
    fix = "name a folder that `fabricdesign build` wrote, by its path from the intent's folder"
    if os.path.isfile(folder):  # noqa: PTH113 (Path.is_file raises on a name that is too long)
        raise IntentError.at(_KEY, f"{folder} is a file, not a bundle's folder", fix)
    if not os.path.isdir(folder):  # noqa: PTH112
        raise IntentError.at(_KEY, f"there is no folder {folder}", fix)
    if not os.path.isfile(folder / MANIFEST):  # noqa: PTH113
        raise IntentError.at(_KEY, f"{folder} is no bundle: it has no {MANIFEST}", fix)
    return folder


def _standing_intent(folder: Path) -> Intent:
    """Read the baseline's resolved intent. Whatever is wrong with its manifest is a problem of the `baseline` key."""
    try:
        manifest = read_manifest(folder)
    except InputError as error:
        problem = error.problems[0]
        fix = problem.fix if problem.key else "restore the file, or name another bundle"
        raise _manifest_error(folder, problem.key, problem.message, fix) from None
    assert manifest
    refuse_too_many_names(manifest.intent)
    intent, problems = validate(Intent, Document(manifest.intent))
    if intent is None:
        fix = "undo edits to the manifest, or use the release that built the bundle"
        raise _manifest_error(folder, ("intent", *problems[0].key), problems[0].message, fix)
    return intent


def _manifest_error(folder: Path, key: Key, message: str, fix: str) -> IntentError:
    parts = (str(folder / MANIFEST), key_text(key), message)
    return IntentError.at(_KEY, ": ".join(part for part in parts if part), fix)


def _stated_value(data: Any, key: Key) -> Any:
    """Find a key's value in data as it was typed, or None."""
    for name in key:
        if not isinstance(data, Mapping):
            return None
        data = next((value for typed, value in data.items() if plain_key(typed) == name), None)
    return data


def _is_default(value: Any) -> bool:
    return isinstance(value, str) and value.strip().lower() == _DEFAULT


def _keeps_prices(stated: Mapping[str, Any], standing: Intent) -> bool:
    """Tell whether the baseline's prices still hold, which they don't beside prices in another currency."""
    if standing.prices is None or _is_default(_stated_value(stated, ("prices",))):
        return False
    currency = _stated_value(stated, ("prices", "currency"))
    return currency is None or standing.prices.currency in currencies(str(currency))


def _merged(stated: Mapping[Any, Any], inherited: Mapping[str, Any], above: Key, inherited_keys: set[Key]) -> Any:
    """Merge one section, and add the keys that it takes from the baseline to `inherited_keys`."""
    spelling = str.lower if above == ("devices",) else plain_key
    left_out = {spelling(name): name for name in inherited}
    merged: dict[Any, Any] = {}
    for typed, value in stated.items():
        name = spelling(str(typed))
        key = (*above, str(typed) if above == ("devices",) else name)
        if value is None or (key in _NETWORK_SECTIONS and name in left_out and _is_true(value)):
            merged[typed] = None  # This counts as not written, and validation still refuses an unknown key.
            continue
        inherited_value = inherited[left_out.pop(name)] if name in left_out else None
        if _is_default(value) and key != ("name",):
            merged[typed] = None
        elif _is_by_tier(key, value):
            merged[typed] = _merged(value, _by_tier(inherited_value), key, inherited_keys)
        elif isinstance(value, Mapping) and (name not in _WHOLE_VALUES or above == ("devices",)):
            section = inherited_value if isinstance(inherited_value, Mapping) else {}
            merged[typed] = _merged(value, section, key, inherited_keys)
        else:
            merged[typed] = value
    for name in left_out.values():
        merged = {typed: value for typed, value in merged.items() if spelling(str(typed)) != spelling(name)}
        merged[name] = inherited[name]
        inherited_keys.add((*above, name))
    return merged


def _is_true(value: Any) -> bool:
    try:
        return parse_flag(value)
    except BadValueError:
        return False


def _is_by_tier(key: Key, value: Any) -> bool:
    """Tell whether a network's `switch` or `nos` is stated for single tiers, so that the others keep theirs."""
    is_networks_choice = key[-1] in ("switch", "nos") and key[0] != "devices"
    return is_networks_choice and isinstance(value, Mapping) and any(plain_key(name) in TIERS for name in value)


def _by_tier(value: Any) -> dict[str, Any]:
    """Spell an inherited `switch` or `nos` for each tier. Cores that are like the spines go on following them."""
    if value is None:
        return {}
    if isinstance(value, Mapping) and not value.keys().isdisjoint(TIERS):
        return {tier: choice for tier, choice in value.items() if tier != "core" or choice != value.get("spine")}
    return {"leaf": value, "spine": value}
