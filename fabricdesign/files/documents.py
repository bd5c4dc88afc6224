"""Reads YAML 1.2 or JSON into plain data. Scalars stay text, since only the schema knows what `1:1` means."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import field, replace
from pathlib import Path
from typing import Any

from ruamel.yaml import YAML, events
from ruamel.yaml.error import MarkedYAMLError, YAMLError
from ruamel.yaml.reader import ReaderError

from fabricdesign.errors import InputError, Key, Position, Problem
from fabricdesign.files.document_limits import MAX_FILE_BYTES, refuse_early, within_limits
from fabricdesign.files.text import decode, read_bytes, with_unix_line_ends
from fabricdesign.records import dataclass

_NULLS = ("", "~", "null", "Null", "NULL")
_MERGE_KEY = "<<"
_SAVE_AS_UTF_8 = "save it as plain UTF-8 text"
# The fix for each of the parser's messages, by a phrase in it.
_SYNTAX_FIXES = {
    "mapping values are not allowed": "indent keys of one level equally, and put a space after each key's colon",
    "could not find expected ':'": "write `key: value`, with a space after the colon",
    "expected <block end>": "indent keys of one level equally",
    "expected ',' or": "close the bracket, or put a comma between its items",
}


def plain_key(key: object) -> str:
    """Spell a key as the schema does: `Link-Speed` and `link speed` are both `link_speed`."""
    return re.sub(r"[\s-]+", "_", str(key).strip().lower()).replace("fibre", "fiber")


@dataclass(frozen=True)
class Source:
    """Where each key and value of a file stands."""

    file: str = ""
    keys: Mapping[Key, Position] = field(default_factory=dict)
    values: Mapping[Key, Position] = field(default_factory=dict)

    def beside(self, name: str) -> Path:
        """Give the path of a file that this one names. Its name is UTF-8 on the disk, whatever the locale says."""
        with suppress(UnicodeError):
            name = os.fsdecode(name.encode())
        return Path(self.file).parent / name.replace("\\", "/")

    def position(self, key: Key) -> Position | None:
        """Find a key's value, or for a key that is not written, the nearest key above it."""
        if not self.file:
            return None
        # A key may hold a name of the user's, as it was typed.
        key = tuple(part if isinstance(part, int) else plain_key(part) for part in key)
        if key in self.values:
            return self.values[key]
        for length in range(len(key), 0, -1):
            if key[:length] in self.keys:
                return self.keys[key[:length]]
        return Position(1, 1)

    def place(self, *problems: Problem) -> list[Problem]:
        """Give this file and a position to the problems that have no file, and sort all by position, each once."""
        placed = []
        for problem in problems:
            if problem.file:
                placed.append(problem)
            else:
                position = problem.position or self.position(problem.key)
                placed.append(replace(problem, file=self.file, position=position))
        return in_file_order(placed)


def in_file_order(problems: list[Problem]) -> list[Problem]:
    """Sort problems by their position, and drop repeats. Those with no position come first."""
    return sorted(dict.fromkeys(problems), key=lambda problem: problem.position or Position(0, 0))


@dataclass(frozen=True)
class Document:
    """A file's data, with where it stands and the problems that did not stop the reading."""

    data: Any
    source: Source = field(default_factory=Source)
    problems: tuple[Problem, ...] = ()


def read_file(path: Path) -> Document:
    """Read a YAML or JSON file."""
    return read_text(_file_text(path, "a YAML or JSON file"), str(path))


def read_plain_text(path: Path) -> str:
    """Read a text file that is no document, such as a template."""
    text = _file_text(path, "a text file")
    if "\0" in text:  # No parser follows that would refuse it, as one does for a document.
        raise InputError.at((), "holds the control character U+0000", _SAVE_AS_UTF_8, str(path))
    return _without_editor_marks(text)


def _file_text(path: Path, expected: str) -> str:
    return document_text(read_bytes(path, MAX_FILE_BYTES, expected), path)


def document_text(raw: bytes, path: Path) -> str:
    """Decode the bytes of this file."""
    text = decode(raw)
    if text is None:
        message = "is not text in UTF-8, UTF-16 or Windows-1252"
        raise InputError(Problem((), message, _SAVE_AS_UTF_8, str(path), Position(1, 1)))
    return text


def read_text(text: str, file: str) -> Document:
    """Parse YAML or JSON text. `file` names it in errors."""
    text = tidied(text, file)
    refuse_early(text, file)
    try:
        parser_events = YAML(typ="safe", pure=True).parse(text)
        return _TreeBuilder(file, within_limits(parser_events, file)).document()
    except ReaderError as error:
        raise _control_character_error(error, text, file) from None
    except MarkedYAMLError as error:
        raise _syntax_error(error, file) from None
    except (YAMLError, AssertionError, ValueError, OverflowError) as error:  # ruamel asserts on unknown %YAML versions
        reason = str(error).splitlines()[0] if str(error) else "unreadable"
        raise _error_at(file, Position(1, 1), f"not valid YAML or JSON: {reason}", _SAVE_AS_UTF_8) from None


def _control_character_error(error: ReaderError, text: str, file: str) -> InputError:
    lines_before = text[: error.position].split("\n")
    position = Position(len(lines_before), len(lines_before[-1]) + 1)
    message = f"holds the control character U+{error.character:04X}"
    return _error_at(file, position, message, "remove it, or save the file as plain UTF-8 text")


def _syntax_error(error: MarkedYAMLError, file: str) -> InputError:
    mark = error.problem_mark
    # Where a colon or bracket is missing, the fault lies at the start of the construct, not where it showed.
    if error.context_mark and "block" not in (error.context or ""):
        mark = error.context_mark
    fixes = (fix for phrase, fix in _SYNTAX_FIXES.items() if phrase in str(error.problem))
    fix = next(fixes, "correct the syntax here")
    return _error_at(file, _position(mark), f"not valid YAML or JSON: {error.problem}", fix)


def _without_editor_marks(text: str) -> str:
    """Remove DOS's end-of-file mark and characters of no width, and make every kind of space a plain one."""
    text = with_unix_line_ends(text).rstrip("\x1a")
    text = re.sub("[\u200b\ufeff]", "", text)
    return re.sub("[\u00a0\u2007\u202f\u3000]", " ", text)


def tidied(text: str, file: str) -> str:
    """Undo what editors and web pages do to text, keeping every line where it is."""
    text = _without_editor_marks(text)
    text = re.sub(r"(?m)^```\w* *$", "", text)  # Markdown's code fences.
    without_comments = re.sub(r"(?m)^[ \t]*//.*", "", text)
    is_json = without_comments.lstrip().startswith("{")
    if is_json:
        text = without_comments
    elif tab := re.search(r"^ *+\t[ \t]*+[^\s#]", text, re.MULTILINE):
        line = text.count("\n", 0, tab.start()) + 1
        raise _error_at(file, Position(line, 1), "this line is indented with a tab", "indent with spaces")
    return text.replace("\t", " ")


def _position(mark: Any) -> Position:
    return Position(mark.line + 1, mark.column + 1)


def _error_at(file: str, position: Position, message: str, fix: str) -> InputError:
    return InputError(Problem((), message, fix, file, position))


class _TreeBuilder:
    """Builds a document from the parser's events, which know where each key and value stands."""

    def __init__(self, file: str, parser_events: Iterator[Any]) -> None:
        self._file = file
        self._events = parser_events
        self._key_positions: dict[Key, Position] = {}
        self._value_positions: dict[Key, Position] = {}
        self._problems: list[Problem] = []
        self._anchored: dict[str, Any] = {}

    def document(self) -> Document:
        """Build the one document of the file. Empty ones around it are ignored."""
        data = None
        for event in self._events:
            if not isinstance(event, events.NodeEvent):
                continue
            value = self._node(event, ())
            if data is None:
                data = value
            elif value is not None:
                raise self._error(event, "a second document starts here", "remove the `---` line, or use two files")
        source = Source(self._file, self._key_positions, self._value_positions)
        return Document(data, source, tuple(self._problems))

    def _node(self, event: Any, key: Key) -> Any:
        """Build the value that starts with this event, taking the rest of its events."""
        if isinstance(event, events.AliasEvent):
            if event.anchor not in self._anchored:
                raise self._error(event, f"*{event.anchor} refers to nothing", f"define &{event.anchor} above it")
            return self._anchored[event.anchor]
        value: Any
        if isinstance(event, events.ScalarEvent):
            value = self._scalar(event, key)
        elif isinstance(event, events.SequenceStartEvent):
            value = self._sequence(key)
        else:
            value = self._mapping(key)
        if event.anchor:
            self._anchored[event.anchor] = value
        return value

    def _scalar(self, event: Any, key: Key) -> str | None:
        self._value_positions[key] = _position(event.start_mark)
        is_quoted = bool(event.style)
        if event.value in _NULLS and not is_quoted:
            return None
        return str(event.value)

    def _sequence(self, key: Key) -> list[Any]:
        items: list[Any] = []
        for event in self._events_until(events.SequenceEndEvent):
            item_key = (*key, len(items))
            self._key_positions[item_key] = _position(event.start_mark)
            items.append(self._node(event, item_key))
        return items

    def _mapping(self, key: Key) -> dict[str, Any]:
        pairs: dict[str, Any] = {}
        line_of_name: dict[str, int] = {}
        for event in self._events_until(events.MappingEndEvent):
            if not isinstance(event, events.ScalarEvent):
                raise self._error(event, "a key must be a plain word", "write `key: value`")
            name = plain_key(event.value)
            position = _position(event.start_mark)
            if name in line_of_name:
                message = f"is given twice, here and on line {line_of_name[name]}"
                self._problems.append(Problem((*key, name), message, "keep one of the two", position=position))
                self._node(next(self._events), (*key, f"{name} again"))  # Its events must be taken all the same.
                continue
            line_of_name[name] = position.line
            self._key_positions[*key, name] = position
            pairs[event.value] = self._node(next(self._events), (*key, name))
        if isinstance(pairs.get(_MERGE_KEY), dict):
            defaults: dict[str, Any] = pairs.pop(_MERGE_KEY)
            return defaults | pairs
        return pairs

    def _events_until(self, end: type) -> Iterator[Any]:
        for event in self._events:
            if isinstance(event, end):
                return
            yield event

    def _error(self, event: Any, message: str, fix: str) -> InputError:
        return _error_at(self._file, _position(event.start_mark), message, fix)
