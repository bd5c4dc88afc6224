"""Writes maps, lists, profiles and peer groups out where they are used, so that their names drop out."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from fabricdesign.audit.configs.statements.dialect import UNDEFINED, Dialect, NamedKind, Statements
from fabricdesign.audit.configs.statements.entries import list_of
from fabricdesign.running.model.values import Place

_Name = tuple[NamedKind, str]
_DEEPEST = 4
"""A peer group's route map's prefix list is three deep. The limit ends a loop of maps that call each other."""


class Inlined(NamedTuple):
    """A config's statements with no name of a map or profile left in them."""

    statements: Statements
    unused: dict[_Name, Statements]
    """The definitions that nothing uses."""


def inline(statements: Statements, dialect: Dialect) -> Inlined:
    inliner = _Inliner(dialect)
    written_out: Statements = {}
    inherited: Statements = {}
    inheriting = [kind.use for kind in dialect.kinds if "cut" in kind.use.groupindex]
    for text, place in inliner.take_definitions(statements).items():
        lines = inherited if any(use.search(text) for use in inheriting) else written_out
        lines.update(inliner.write_out(text, place, depth=0))
    # A neighbor's own policy replaces its group's.
    replaced = set(map(list_of, written_out)) - {""}
    written_out |= {text: place for text, place in inherited.items() if list_of(text) not in replaced}
    unused = {name: lines for name, lines in inliner.definitions.items() if name not in inliner.bodies}
    return Inlined(written_out, unused)


class _Inliner:
    """One config's definitions."""

    def __init__(self, dialect: Dialect) -> None:
        self.dialect = dialect
        self.definitions: dict[_Name, Statements] = defaultdict(dict)
        self.bodies: dict[_Name, Statements] = {}
        """What each definition that has been used says, written out."""

    def take_definitions(self, statements: Statements) -> Statements:
        """Keep the definitions, and give the other statements."""
        kinds = self.dialect.kinds
        uses = (kind.use.search(text) for kind in kinds if kind.is_peer_group for text in statements)
        peer_groups = {use["name"] for use in uses if use}
        others: Statements = {}
        for text, place in statements.items():
            lines = others
            for kind in kinds:
                match = kind.definition.match(text)
                if match and (not kind.is_peer_group or match["name"] in peer_groups):
                    lines = self.definitions[kind, match["name"]]
                    break
            if not self.dialect.left_out.match(text):
                lines[text] = place
        return others

    def write_out(self, text: str, place: Place, depth: int) -> Iterator[tuple[str, Place]]:
        for kind in self.dialect.kinds:
            use = kind.use.search(text)
            if use and depth < _DEEPEST:
                start, end = use.span("cut" if "cut" in kind.use.groupindex else "name")
                head = text[:start].rstrip() + text[end:]
                if not self.dialect.left_out.match(head):
                    yield head, place
                if (kind, use["name"]) not in self.definitions:
                    yield head + UNDEFINED, place
                    return
                for rest, defined_at in self._body(kind, use["name"], depth).items():
                    yield head + rest, defined_at
                return
        yield text, place

    def _body(self, kind: NamedKind, name: str, depth: int) -> Statements:
        if (kind, name) not in self.bodies:
            body: Statements = {}
            for text, place in self.definitions[kind, name].items():
                if rest := kind.definition.sub("", text, count=1):
                    body.update(self.write_out(rest, place, depth + 1))
            self.bodies[kind, name] = body
        return self.bodies[kind, name]
