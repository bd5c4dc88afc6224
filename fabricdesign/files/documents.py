"""YAML 1.2 or JSON to plain data. Scalars stay text, since only the schema knows what `1:1` or `65000.10` means."""

from __future__ import annotations

import codecs
import os
import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from ruamel.yaml import YAML, events
from ruamel.yaml.error import MarkedYAMLError, YAMLError
from ruamel.yaml.reader import ReaderError

from fabricdesign.errors import InputError, Key, Position, Problem
from fabricdesign.files.document_limits import MAX_FILE_BYTES, refuse_early, within_limits

_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)
_SYNTAX_FIXES = {
    "mapping values are not allowed": "indent keys of one level equally, and put a space after each key's colon",
    "could not find expected ':'": "write `key: value`, with a space after the colon",
    "expected <block end>": "indent keys of one level equally",
    "expected ',' or": "close the bracket, or put a comma between its items",
}


def plain_key(key: object) -> str:
    """`Link-Speed` and `link speed` are `link_speed`."""
    return re.sub(r"[\s-]+", "_", str(key).strip().lower()).replace("fibre", "fiber")


@dataclass(frozen=True)
class Source:
    """Where each key of a file stands."""

    file: str = ""
    keys: Mapping[Key, Position] = field(default_factory=dict)
    values: Mapping[Key, Position] = field(default_factory=dict)

    def beside(self, name: str) -> Path:
        """A file that this one names. Its name is UTF-8 on the disk, whatever the locale says."""
        with suppress(UnicodeError):
            name = os.fsdecode(name.encode())
        return Path(self.file).parent / name.replace("\\", "/")

    def position(self, key: Key) -> Position | None:
        """The key's value, or for a key that is not written, the nearest one above it."""
        if not self.file:
            return None
        above = (self.keys[key[:end]] for end in range(len(key), 0, -1) if key[:end] in self.keys)
        return self.values.get(key) or next(above, Position(1, 1))

    def place(self, *problems: Problem) -> list[Problem]:
        placed = (
            p if p.file else replace(p, file=self.file, position=p.position or self.position(p.key)) for p in problems
        )
        return sorted(dict.fromkeys(placed), key=lambda problem: problem.position or Position(0, 0))


@dataclass(frozen=True)
class Document:
    data: Any
    source: Source = field(default_factory=Source)
    problems: tuple[Problem, ...] = ()


def _read_bytes(path: Path, kind: str) -> bytes:
    try:
        with path.open("rb") as file:
            raw = file.read(MAX_FILE_BYTES + 1)
    except (OSError, ValueError) as error:
        reason = getattr(error, "strerror", None) or error
        raise InputError.at((), f"can't be read: {reason}", f"give the path of {kind}", str(path)) from None
    if len(raw) > MAX_FILE_BYTES:
        raise InputError.at(
            (), f"is larger than {MAX_FILE_BYTES:,} bytes", "check that it is the right file", str(path)
        )
    return raw


def read_file(path: Path) -> Document:
    return read_text(_decode(_read_bytes(path, "a YAML or JSON file")), str(path))


def read_plain_text(path: Path) -> str:
    return _without_editor_marks(_decode(_read_bytes(path, "a text file")))


def read_text(text: str, file: str) -> Document:
    text = _tidy(text, file)
    refuse_early(text, file)
    try:
        return _TreeBuilder(file).document(within_limits(YAML(typ="safe", pure=True).parse(text), file))
    except ReaderError as error:
        lines = text[: error.position].split("\n")
        message = f"holds the control character U+{error.character:04X}"
        fix = "remove it, or save the file as plain UTF-8 text"
        raise _unreadable(file, Position(len(lines), len(lines[-1]) + 1), message, fix) from None
    except MarkedYAMLError as error:
        # Where a colon or bracket is missing, the fault lies at the start of the construct, not where it showed.
        opened = error.context_mark if "block" not in (error.context or "") else None
        mark = opened or error.problem_mark
        fix = next(
            (fix for sign, fix in _SYNTAX_FIXES.items() if sign in str(error.problem)), "correct the syntax here"
        )
        raise _unreadable(file, _position(mark), f"not valid YAML or JSON: {error.problem}", fix) from None
    except (YAMLError, AssertionError, ValueError, OverflowError) as error:  # ruamel asserts on unknown %YAML versions
        message = f"not valid YAML or JSON: {str(error).splitlines()[0] if str(error) else 'unreadable'}"
        raise _unreadable(file, Position(1, 1), message, "save it as plain UTF-8 text") from None


def _decode(raw: bytes) -> str:
    encoding = next((name for mark, name in _MARKS if raw.startswith(mark)), "utf-8-sig")
    if encoding == "utf-8-sig" and raw[:2].count(0) == 1:
        encoding = "utf-16-be" if raw[0] == 0 else "utf-16-le"
    try:
        return raw.decode(encoding)
    except UnicodeDecodeError:
        return raw.decode("cp1252", errors="replace")


def _without_editor_marks(text: str) -> str:
    text = re.sub(r"\r\r\n|\r\n?", "\n", text).rstrip("\x1a")
    return re.sub("[\u00a0\u2007\u202f\u3000]", " ", re.sub("[\u200b\ufeff]", "", text))


def _tidy(text: str, file: str) -> str:
    """Undo what editors and web pages do to text, keeping every line where it is."""
    text = _without_editor_marks(text)
    text = re.sub(r"(?m)^```\w* *$", "", text)
    if (uncommented := re.sub(r"(?m)^[ \t]*//.*", "", text)).lstrip().startswith("{"):
        text = uncommented
    if not text.lstrip().startswith("{") and (tab := re.search(r"^ *+\t[ \t]*+[^\s#]", text, re.MULTILINE)):
        line = text.count("\n", 0, tab.start()) + 1
        raise _unreadable(file, Position(line, 1), "this line is indented with a tab", "indent with spaces")
    return text.replace("\t", " ")


def _position(mark: Any) -> Position:
    return Position(mark.line + 1, mark.column + 1)


def _unreadable(file: str, position: Position, message: str, fix: str) -> InputError:
    return InputError(Problem((), message, fix, file, position))


class _TreeBuilder:
    """Builds from parser events, which know where each key and value stands."""

    def __init__(self, file: str) -> None:
        self.file = file
        self.keys: dict[Key, Position] = {}
        self.values: dict[Key, Position] = {}
        self.problems: list[Problem] = []
        self.anchors: dict[str, Any] = {}

    def document(self, stream: Iterator[Any]) -> Document:
        data = None
        for event in stream:
            if isinstance(event, events.NodeEvent):
                if data is None:
                    data = self.node(event, stream, ())
                elif self.node(event, stream, ()) is not None:
                    raise self.fault(event, "a second document starts here", "remove the `---` line, or use two files")
        return Document(data, Source(self.file, self.keys, self.values), tuple(self.problems))

    def fault(self, event: Any, message: str, fix: str) -> InputError:
        return _unreadable(self.file, _position(event.start_mark), message, fix)

    def node(self, event: Any, stream: Iterator[Any], key: Key) -> Any:
        if isinstance(event, events.AliasEvent):
            if event.anchor not in self.anchors:
                raise self.fault(event, f"*{event.anchor} refers to nothing", f"define &{event.anchor} above it")
            value = self.anchors[event.anchor]
        elif isinstance(event, events.ScalarEvent):
            value = None if not event.style and event.value in ("", "~", "null", "Null", "NULL") else event.value
            self.values[key] = _position(event.start_mark)
        elif isinstance(event, events.SequenceStartEvent):
            value = self.sequence(stream, key)
        else:
            value = self.mapping(stream, key)
        if event.anchor and not isinstance(event, events.AliasEvent):
            self.anchors[event.anchor] = value
        return value

    def sequence(self, stream: Iterator[Any], key: Key) -> list[Any]:
        items: list[Any] = []
        while not isinstance(event := next(stream), events.SequenceEndEvent):
            self.keys[*key, len(items)] = _position(event.start_mark)
            items.append(self.node(event, stream, (*key, len(items))))
        return items

    def mapping(self, stream: Iterator[Any], key: Key) -> dict[str, Any]:
        pairs: dict[str, Any] = {}
        lines: dict[str, int] = {}
        while not isinstance(event := next(stream), events.MappingEndEvent):
            if not isinstance(event, events.ScalarEvent):
                raise self.fault(event, "a key must be a plain word", "write `key: value`")
            name, position = plain_key(event.value), _position(event.start_mark)
            if name in lines:
                message = f"is given twice, here and on line {lines[name]}"
                self.problems.append(Problem((*key, name), message, "keep one of the two", position=position))
                self.node(next(stream), stream, (*key, f"{name} again"))
                continue
            lines[name], self.keys[*key, name] = position.line, position
            pairs[event.value] = self.node(next(stream), stream, (*key, name))
        if isinstance(pairs.get("<<"), dict):
            return pairs.pop("<<") | pairs  # type: ignore[no-any-return]
        return pairs
