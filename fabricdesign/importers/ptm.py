"""A Graphviz graph whose edges are cables, as PTM's topology.dot is."""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from fabricdesign.errors import InputError
from fabricdesign.importers.file_links import Reading, Sighting, problem_at
from fabricdesign.importers.speeds import listed_gbps

_GRAPH = re.compile(r'(?mi)^[ \t]{0,20}(?:strict\s+)?(?:di)?graph\b\s*(?:(?:"[^"\n]*"|[\w.-]+)\s*)?\{')
_TOKEN = re.compile(
    r'(?:\s+|#.*|//.*|/\*[\s\S]*?\*/)|"(?P<quoted>(?:[^"\\]|\\[\s\S])*+)"|(?P<mark>--|->|[{}\[\]:;,=])'
    r"|(?P<word>(?:[\w.]|/(?![/*])|-(?![->]))++)|(?P<other>.)"
)
_FIX = 'write each cable like "leaf1":"swp1" -- "spine1":"swp2"'
_ROLES = {"host": "host", "server": "host", "leaf": "switch", "spine": "switch", "superspine": "switch"}


class _Token(NamedTuple):
    mark: str
    """Empty for a name."""
    text: str
    line: int


def is_dot(text: str) -> bool:
    return bool(_GRAPH.search(text))


def read_dot(text: str, file: str) -> Reading:
    reading, tokens = Reading(file), _tokens(text, file)
    depth, token = 0, next(tokens)
    while token.mark != "end":
        if token.mark in ("{", "}", ";", ","):
            depth += {"{": 1, "}": -1}.get(token.mark, 0)
            token = next(tokens)
        else:
            token = _statement(token, tokens, reading)
    if depth:
        raise InputError(problem_at(file, token.line, "the graph's braces do not match", "check that it is whole"))
    reading.list_devices()
    if not reading.sightings:
        reading.note(1, "the graph has no edge", _FIX)
    return reading


def _tokens(text: str, file: str) -> Iterator[_Token]:
    graph = _GRAPH.search(text)
    start = graph.start() if graph else 0
    line = text.count("\n", 0, start) + 1
    for match in _TOKEN.finditer(text, start):
        kind = match.lastgroup
        if kind == "other":
            raise InputError(problem_at(file, line, f"{match[0]!r} is not understood here", _FIX))
        if kind:
            yield _Token(match[0] if kind == "mark" else "", match[kind], line)
        line += match[0].count("\n")
    while True:
        yield _Token("end", "the end of the file", line)


def _name(token: _Token, file: str) -> str:
    if token.mark:
        raise InputError(problem_at(file, token.line, f"expected a name, not {token.text}", _FIX))
    return token.text.strip()


def _statement(token: _Token, tokens: Iterator[_Token], reading: Reading) -> _Token:
    """Reads one statement, and returns the token after it."""
    file, line, ends = reading.file, token.line, []
    while True:
        parts = [_name(token, file)]
        while (token := next(tokens)).mark == ":":
            parts.append(_name(next(tokens), file))
        if len(parts) == 3 and re.fullmatch(r"[ns][ew]?|[ewc_]", parts[2]):
            parts.pop()  # A compass point, which is for drawing.
        device, _, port = ":".join(parts).partition(":")
        ends.append((device, port))
        if token.mark not in ("--", "->"):
            break
        token = next(tokens)
    if token.mark == "=":
        _name(next(tokens), file)
        return next(tokens)
    attributes = {}
    while token.mark == "[":
        key = ""
        while (token := next(tokens)).mark != "]":
            if token.mark == "=":
                attributes[key] = _name(next(tokens), file)
            elif token.mark not in (",", ";"):
                key = _name(token, file)
        token = next(tokens)
    if len(ends) == 1 and (role := _ROLES.get(attributes.get("function", ""))):
        reading.roles[ends[0][0]] = role
    speed = listed_gbps(attributes["speed"], "") if "speed" in attributes else None
    for (a, a_port), (b, b_port) in pairwise(ends):
        if not a or not b:
            raise InputError(problem_at(file, line, "this edge has a device with no name", _FIX))
        ports = a_port or attributes.get("tailport", ""), b_port or attributes.get("headport", "")
        if not all(ports):
            reading.note(line, f"the edge from {a} to {b} does not name both ports", _FIX)
        reading.sightings.append(Sighting(a, ports[0], b, ports[1], file, line, speed))
    return token
