"""Loads an intent from a file or a dict, and reports all of its errors at once."""

from __future__ import annotations

import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

from fabricdesign.errors import InputError, IntentError, Problem
from fabricdesign.files import Document, Source, read_file, validate
from fabricdesign.files.documents import plain_key
from fabricdesign.intent.keys import homes
from fabricdesign.intent.names import refuse_too_many_names
from fabricdesign.intent.resolve import resolve
from fabricdesign.intent.schema import Intent
from fabricdesign.intent.spec import Spec

IntentInput = str | os.PathLike[str] | Mapping[str, Any]
_REQUIRED = {"gpus": "1024", "oversubscription": "1:1", "link_speed": "400G"}


@contextmanager
def placed_errors(source: Source) -> Iterator[None]:
    """Stages name a key; this gives their errors its file, line and column."""
    try:
        yield
    except InputError as error:
        raise IntentError(*source.place(*error.problems)) from None


def load_spec(intent: IntentInput) -> Spec:
    with placed_errors(Source()):
        document = Document(intent) if isinstance(intent, Mapping) else read_file(Path(intent))
    with placed_errors(document.source):
        if not isinstance(document.data, Mapping):
            lines = ", ".join(f"`{key}: {value}`" for key, value in _REQUIRED.items())
            found = "is empty" if document.data is None else "holds no keys"
            raise IntentError.at((), found, f"write one key to a line, with a space after the colon: {lines}")
        refuse_too_many_names(document.data)
        valid, problems = validate(Intent, document, homes())
        if valid and not problems:
            return resolve(valid, document.source)
        raise IntentError(*map(_with_example, problems), *_further_problems(document, problems))


def _with_example(problem: Problem) -> Problem:
    if problem.message == "is missing" and len(problem.key) == 1:
        return replace(problem, fix=f"add a line such as `{problem.key[0]}: {_REQUIRED[str(problem.key[0])]}`")
    return problem


def _further_problems(document: Document, known: list[Problem]) -> tuple[Problem, ...]:
    """What is wrong with the keys that did parse, so that the user need not run twice to hear of it."""
    faulty = frozenset(problem.key[0] for problem in known if problem.key)
    sound = {plain_key(key): value for key, value in document.data.items() if plain_key(key) not in faulty}
    rest, _ = validate(Intent, Document(_REQUIRED | sound))
    try:
        if rest:
            resolve(rest, document.source, faulty)
    except IntentError as error:
        return error.problems
    return ()
