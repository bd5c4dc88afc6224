"""Finds the fewest changes with which a refused intent builds, and words them as its fix."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from fabricdesign.compiler.fixes.edits import as_typed, typed_value
from fabricdesign.compiler.fixes.trials import Trials
from fabricdesign.compiler.fixes.values import values_to_try
from fabricdesign.errors import Conflict, Edit, Edits, Key, Problem, edits_text
from fabricdesign.files import Document
from fabricdesign.intent import IntentInput
from fabricdesign.intent.load import catalog_of, read_intent

_MOST_CONFLICTS = 5
_MOST_EDITS = 4
_MOST_LEADS_FOR_A_KEY = 2
_MOST_FIXES_OF_SEVERAL_EDITS = 2


class _Lead(NamedTuple):
    """Changes that are not enough yet, with the conflict that they leave."""

    edits: Edits
    conflict: Conflict


def with_tried_fixes(intent: IntentInput, problems: Sequence[Problem]) -> Iterator[Problem]:
    """Yield the problems, with a tried fix for each conflict. One for which none is found keeps the fix that it has."""
    document = read_intent(intent)
    if not isinstance(document.data, Mapping):
        yield from problems  # A pipe can't be read twice.
        return
    search = _Search(document, problems)
    conflicts = [problem for problem in problems if isinstance(problem, Conflict)][:_MOST_CONFLICTS]
    for problem in problems:
        if isinstance(problem, Conflict) and problem in conflicts and (fixes := search.fixes(problem)):
            yield replace(problem, fix="; or ".join(map(_fix_text, fixes)), remedies=tuple(fixes))
        else:
            yield problem


def _fix_text(edits: Edits) -> str:
    text = edits_text(edits)
    if len(edits) == 1 and edits[0].remark:
        text += f", {edits[0].remark}"
    return text


class _Search:
    """A breadth-first search, in which each conflict that is met says which keys to try next."""

    def __init__(self, document: Document, problems: Sequence[Problem]) -> None:
        self._trials = Trials(document)
        self._catalog = catalog_of(document)
        self._has_baseline = typed_value(document.data, ("baseline",)) is not None
        self._known = {(problem.key, problem.message) for problem in problems}

    def fixes(self, conflict: Conflict) -> list[Edits]:
        """Find the shortest fixes, one for each key that has one. Real hardware comes before generic."""
        return self._shortest(conflict, with_what_ifs=False) or self._shortest(conflict, with_what_ifs=True)

    def _shortest(self, conflict: Conflict, *, with_what_ifs: bool) -> list[Edits]:
        leads = [_Lead((), conflict)]
        for length in range(1, _MOST_EDITS + 1):
            fixes: dict[frozenset[Key], Edits] = {}
            next_leads: list[_Lead] = []
            for lead in leads:
                for choices in self._choices_by_key(lead):
                    if fix := self._first_that_works(lead, choices, next_leads, with_what_ifs=with_what_ifs):
                        fixes.setdefault(frozenset(edit.key for edit in fix), fix)
                    if length > 1 and len(fixes) == _MOST_FIXES_OF_SEVERAL_EDITS:
                        return list(fixes.values())
            if fixes:
                return list(fixes.values())
            leads = next_leads
        return []

    def _choices_by_key(self, lead: _Lead) -> Iterator[list[Edit]]:
        """Yield the edits to try next, in a list for each key. No key is changed twice."""
        data = self._trials.data(lead.edits)
        choices: dict[Key, list[Edit]] = {}
        for edit in lead.conflict.edits:
            choices.setdefault(edit.key, []).append(edit)
        for key in lead.conflict.suspects:
            choices.setdefault(key, []).extend(Edit(key, value) for value in values_to_try(key, data, self._catalog))
        for key, edits in choices.items():
            is_stated = typed_value(data, key) is not None
            is_changed = any(key[: len(edit.key)] == edit.key for edit in lead.edits)
            # A section that the intent leaves to its baseline describes hardware that stands.
            is_standing = self._has_baseline and typed_value(data, key[:1]) is None
            if not is_changed and not is_standing:
                yield [as_typed(edit, data) for edit in edits if is_stated or edit.value is not None]

    def _first_that_works(
        self, lead: _Lead, choices: list[Edit], next_leads: list[_Lead], *, with_what_ifs: bool
    ) -> Edits | None:
        """Try the values of one key in turn. If none is enough, add those that get furthest to `next_leads`."""
        further = []
        for edit in choices:
            edits = (*lead.edits, edit)
            outcome = self._trials.outcome(edits, with_what_ifs=with_what_ifs)
            if outcome.works:
                return edits
            if not outcome.problems or any(_is_same(problem, lead.conflict) for problem in outcome.problems):
                continue
            # A key that must go, goes whatever else is wrong with the intent.
            only_others_are_left = all((problem.key, problem.message) in self._known for problem in outcome.problems)
            if only_others_are_left and edits == lead.conflict.edits and edit.value is None:
                return edits
            conflicts = [problem for problem in outcome.problems if isinstance(problem, Conflict)]
            if len(conflicts) == len(outcome.problems):
                further.append(_Lead(edits, conflicts[0]))
        further.sort(key=lambda each: each.conflict.key == lead.conflict.key)
        next_leads += further[:_MOST_LEADS_FOR_A_KEY]
        return None


def _is_same(a: Problem, b: Problem) -> bool:
    return a.key == b.key and a.message == b.message
