"""Loads an intent from a file or a dict, and reports all of its errors at once."""

from __future__ import annotations

import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from fabricdesign.catalog import Catalog, builtin_catalog
from fabricdesign.errors import InputError, IntentError, Key, Problem
from fabricdesign.files import Document, Source, read_file, validate
from fabricdesign.files.documents import plain_key
from fabricdesign.files.validation import meant_keys
from fabricdesign.intent.examples import SMALLEST_INTENT, example_value
from fabricdesign.intent.names import refuse_too_many_names
from fabricdesign.intent.resolve import resolve
from fabricdesign.intent.schema import Intent
from fabricdesign.intent.schema.keys import keys_by_name
from fabricdesign.intent.spec import Spec

if TYPE_CHECKING:
    from fabricdesign.intent.baseline import Baseline

IntentInput = str | os.PathLike[str] | Mapping[str, Any] | Document
"""A file, plain data, or text that has been parsed but need not be saved."""


@contextmanager
def placed_errors(source: Source) -> Iterator[None]:
    """Give the errors that are raised inside, which name only a key, the file, line and column of that key."""
    try:
        yield
    except InputError as error:
        raise IntentError(*source.place(*error.problems)) from None


def load_spec(intent: IntentInput, catalog: Catalog | None = None) -> Spec:
    """Read, validate and resolve an intent, or raise an `IntentError` with all of its problems.

    A `catalog` is one that a bundle holds. It is complete, so the intent's own parts are not added to it again.
    """
    return resolve_document(read_intent(intent), catalog)


def read_intent(intent: IntentInput) -> Document:
    """Read an intent as it was typed."""
    if isinstance(intent, Document):
        return intent
    with placed_errors(Source()):
        return Document(intent) if isinstance(intent, Mapping) else read_file(Path(intent))


def catalog_of(document: Document) -> Catalog:
    """Load the catalog with an intent's own parts, whatever its other keys say. If those fail, it is ours alone."""
    own_parts = {key: value for key, value in document.data.items() if plain_key(key) == "catalog"}
    try:
        return resolve_document(replace(document, data=SMALLEST_INTENT | own_parts)).catalog
    except IntentError:
        return builtin_catalog()


def resolve_document(document: Document, catalog: Catalog | None = None) -> Spec:
    """Validate and resolve an intent that has been read, as `load_spec` does."""
    with placed_errors(document.source):
        if not isinstance(document.data, Mapping):
            raise _no_keys_error(document)
        refuse_too_many_names(document.data)
        document, baseline = _with_inherited_keys(document)
    with placed_errors(document.source):
        valid_intent, problems = validate(Intent, document, keys_by_name, example_value)
        if valid_intent and not problems:
            return resolve(valid_intent, document.source, baseline=baseline, stored_catalog=catalog)
        raise IntentError(*_with_device_names(document, problems), *_further_problems(document, problems, baseline))


def _with_inherited_keys(document: Document) -> tuple[Document, Baseline | None]:
    """Complete the document from its baseline, if it names one."""
    if all(plain_key(key) != "baseline" or value is None for key, value in document.data.items()):
        return document, None
    from fabricdesign.intent.baseline import with_baseline

    return with_baseline(document)


def _with_device_names(document: Document, problems: list[Problem]) -> Iterator[Problem]:
    """Spell the names under `devices` as they were typed. Validation spells them as it does the schema's keys."""
    typed_names: dict[Key, str] = {}
    for key, value in document.data.items():
        if plain_key(key) == "devices" and isinstance(value, Mapping):
            typed_names = {("devices", plain_key(name)): str(name) for name in value}
    for problem in problems:
        name = typed_names.get(problem.key[:2])
        yield replace(problem, key=("devices", name, *problem.key[2:])) if name else problem


def _no_keys_error(document: Document) -> IntentError:
    message = "is empty" if document.data is None else "holds no keys"
    examples = ", ".join(f"`{key}: {value}`" for key, value in SMALLEST_INTENT.items())
    return IntentError.at((), message, f"write one key to a line, with a space after the colon: {examples}")


def _further_problems(document: Document, known: list[Problem], baseline: Baseline | None) -> tuple[Problem, ...]:
    """Find what is wrong with the keys that did validate, so that the user need not run twice to hear of it."""
    invalid_keys = frozenset(problem.key[0] for problem in known if problem.key)
    valid_data = {plain_key(key): value for key, value in document.data.items() if plain_key(key) not in invalid_keys}
    # A required key that is misspelled gets a stand-in value here, which must not be blamed.
    invalid_keys |= {key for key in SMALLEST_INTENT if (key,) in meant_keys(known) and key not in valid_data}
    partial_intent, _ = validate(Intent, Document(SMALLEST_INTENT | valid_data))
    if not partial_intent:
        return ()
    try:
        resolve(partial_intent, document.source, invalid_keys, baseline)
    except IntentError as error:
        return error.problems
    return ()
