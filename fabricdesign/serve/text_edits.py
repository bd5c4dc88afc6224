"""Changes values in an intent's text, and leaves its comments, order and spacing as they are.

A library that loads YAML and writes it out again would also change the lines that nobody touched.
"""

from __future__ import annotations

import json
import re
from collections.abc import Mapping
from contextlib import suppress
from copy import deepcopy
from typing import Any

from ruamel.yaml import YAML
from ruamel.yaml.nodes import MappingNode, Node, ScalarNode, SequenceNode

from fabricdesign.compiler.fixes.edits import as_typed, edited, typed_value
from fabricdesign.errors import Edit, InputError, Key, key_text
from fabricdesign.files.documents import plain_key, read_text, tidied

_INDENT = 2
_NEEDS_NO_QUOTES = re.compile(r"(?!null$)\w[\w.+/-]*(?:[: ][\w.+/-]+)*", re.IGNORECASE | re.ASCII)
_NO_WIDTH = re.compile("[\u200b\ufeff]")


def with_edit(text: str, edit: Edit, file: str) -> str:
    """Make one change in an intent's text. Raise an `InputError` if that can't be done without changing more."""
    data = read_text(text, file).data
    edit = as_written(edit, data)
    if edit.value is None and not edit.new_name and typed_value(data, edit.key) is None:
        return text
    # The parser's columns don't count characters of no width.
    intent_text = _IntentText(_NO_WIDTH.sub("", text), file)

    # A value may be shared through an alias or a merge key. Reading the text back shows that nothing else changed.
    with suppress(InputError, ValueError, IndexError):
        changed = intent_text.with_edit(edit)
        if _comparable(read_text(changed, file).data) == _comparable(_expected(data, edit)):
            return changed
    message = "can't be changed from here without changing more"
    raise InputError.at(edit.key, message, f"in the text, {edit}", file)


def as_written(edit: Edit, data: Any) -> Edit:
    """Suit an edit to the form that the intent has."""
    if edit.new_name:
        return edit
    edit = as_typed(edit, data)
    section = typed_value(data, edit.key[:-1])
    if edit.key == ("oversubscription", "leaf") and not isinstance(section, Mapping):
        return Edit(edit.key[:-1], edit.value)  # A single ratio is the leaves'.
    is_only_key = isinstance(section, Mapping | list) and len(section) == 1 and typed_value(data, edit.key) is not None
    if edit.value is None and len(edit.key) == 2 and is_only_key:
        return Edit(edit.key[:-1], None)
    return edit


def _expected(data: Any, edit: Edit) -> Any:
    """Make the edit in the data."""
    if not edit.new_name:
        return edited(data, edit.key, edit.value)
    expected = deepcopy(data)
    section = typed_value(expected, edit.key[:-1])
    if not isinstance(section, dict) or typed_value(section, (edit.new_name,)) is not None:
        raise ValueError(edit)
    names = [plain_key(name) for name in section]
    old_name = list(section)[names.index(plain_key(edit.key[-1]))]
    section[edit.new_name] = section.pop(old_name)
    return expected


def _comparable(data: Any) -> Any:
    if isinstance(data, Mapping):
        return {plain_key(key): _comparable(value) for key, value in data.items()} or None
    if isinstance(data, list):
        return [_comparable(item) for item in data]
    return data


class _IntentText:
    """An intent's text, with the places of its keys and values."""

    def __init__(self, text: str, file: str) -> None:
        self._text = text
        self._line_starts = [0, *(line_end.end() for line_end in re.finditer("\n", text))]
        parsed = tidied(text, file)
        self._is_json = re.match(r'\s*\{\s*"', parsed) is not None
        self._root = next((root for root in YAML(typ="safe", pure=True).compose_all(parsed) if root.value), None)

    def with_edit(self, edit: Edit) -> str:
        node = self._root
        if node is None and edit.value is not None:
            return self._with_lines(len(self._text), self._block_lines(edit.key, edit.value, 0))
        for depth, name in enumerate(edit.key):
            rest = edit.key[depth + 1 :]
            if isinstance(node, SequenceNode) and isinstance(name, int) and name < len(node.value):
                if not rest:
                    return self._with_item(node, name, edit.value)
                node = node.value[name]
                continue
            if not isinstance(node, MappingNode):
                break
            index = next((i for i, (key, _) in enumerate(node.value) if plain_key(key.value) == plain_key(name)), None)
            if index is None:
                return self._text if edit.value is None else self._with_new_key(node, (name, *rest), edit.value)
            key, value = node.value[index]
            if rest and not isinstance(value, ScalarNode):
                node = value
            elif edit.new_name:
                return self._with_name(key, edit.new_name)
            elif edit.value is None:
                return self._without_key(node, index)
            else:
                return self._with_value(key, value, self._flow_value(rest, edit.value))
        return self._text

    def _with_name(self, key: Node, name: str) -> str:
        rest_of_line = self._text[self._end(key) : self._line_end(self._end(key))]
        before_comment = re.split(r" {3,}#", rest_of_line)[0]
        end = self._end(key) + len(before_comment)
        return self._with_comment_in_its_column(self._start(key), end, self._scalar(name) + before_comment)

    def _with_item(self, items: SequenceNode, index: int, value: str | None) -> str:
        """Replace a list's item, or remove it for None."""
        start = self._start(items.value[index])
        end = self._end(items.value[index])
        if value is not None:
            return self._with_comment_in_its_column(start, end, self._scalar(value))
        if _is_block(items):
            line_start = self._text.rfind("\n", 0, self._text.rindex("-", 0, start)) + 1
            lines = self._text[line_start : self._line_end(end)]
            return self._replaced(line_start, self._line_end(end) + 1, _comment_lines(lines))
        if index + 1 < len(items.value):
            end = self._start(items.value[index + 1])
        elif index:
            start = self._end(items.value[index - 1])
        return self._without_span(start, end, "")

    def _with_value(self, key: Node, old: Node, new: str) -> str:
        after_colon = self._text.index(":", self._end(key)) + 1
        if _is_empty(old):
            return self._replaced(after_colon, after_colon, f" {new}")
        if old.start_mark.line == old.end_mark.line == key.start_mark.line:
            return self._with_comment_in_its_column(self._start(old), self._end(old), new)
        if not _is_block(old):
            return self._without_span(after_colon, self._end(old), f" {new}")
        key_line_end = self._line_end(after_colon)
        block_end = self._line_end(self._end(old))
        rest_of_key_line = self._text[after_colon:key_line_end]
        comments = _comment_lines(self._text[key_line_end:block_end])
        return self._replaced(after_colon, block_end + 1, f" {new}{rest_of_key_line}\n{comments}")

    def _with_comment_in_its_column(self, start: int, end: int, new: str) -> str:
        if gap := re.match(r" {3,}(?=#)", self._text[end : self._line_end(end)]):
            end += gap.end()
            new = f"{new}  ".ljust(end - start)
        return self._replaced(start, end, new)

    def _with_new_key(self, section: MappingNode, key: Key, value: str) -> str:
        pair = f"{self._scalar(str(key[0]))}: {self._flow_value(key[1:], value)}"
        if not section.value:
            return self._replaced(self._start(section), self._end(section), f"{{{pair}}}")
        last_key, last_value = section.value[-1]
        end = self._pair_end(last_key, last_value)
        indent = last_key.start_mark.column
        if _is_block(section):
            return self._with_lines(self._line_end(end), self._block_lines(key, value, indent))
        if last_key.start_mark.line == section.start_mark.line:
            return self._replaced(end, end, f", {pair}")
        return self._replaced(end, end, f",\n{' ' * indent}{pair}")

    def _without_key(self, section: MappingNode, index: int) -> str:
        pairs = section.value
        start = self._start(pairs[index][0])
        end = self._pair_end(*pairs[index])
        if _is_block(section):
            line_start = self._line_starts[pairs[index][0].start_mark.line]
            if not self._text[line_start:start].strip():
                lines = self._text[line_start : self._line_end(end)]
                return self._replaced(line_start, self._line_end(end) + 1, _comment_lines(lines))
        if index + 1 < len(pairs):
            end = self._start(pairs[index + 1][0])
        elif index:
            start = self._pair_end(*pairs[index - 1])
        return self._without_span(start, end, "")

    def _without_span(self, start: int, end: int, new: str) -> str:
        """Replace a stretch of text, and put the comments that were in it above its first line."""
        line_start = self._text.rfind("\n", 0, start) + 1
        comments = "".join(f"{comment}\n" for comment in re.findall(r"(?<=\s)#.*", self._text[start:end]))
        return self._replaced(line_start, end, comments + self._text[line_start:start] + new)

    def _with_lines(self, line_end: int, lines: str) -> str:
        before = self._text[:line_end]
        if before and not before.endswith("\n"):
            before += "\n"
        return before + lines + self._text[line_end:].removeprefix("\n")

    def _block_lines(self, key: Key, value: str, indent: int) -> str:
        headings = [f"{' ' * (indent + _INDENT * depth)}{self._scalar(str(name))}:" for depth, name in enumerate(key)]
        return "\n".join(headings) + f" {self._scalar(value)}\n"

    def _flow_value(self, key: Key, value: str) -> str:
        if not key:
            return self._scalar(value)
        return f"{{{self._scalar(key_text(key[:1]))}: {self._flow_value(key[1:], value)}}}"

    def _scalar(self, value: str) -> str:
        needs_quotes = not _NEEDS_NO_QUOTES.fullmatch(value)
        if self._is_json:
            needs_quotes = not re.fullmatch(r"0|[1-9][0-9]*|true|false", value)
        return json.dumps(value, ensure_ascii=False) if needs_quotes else value

    def _replaced(self, start: int, end: int, new: str) -> str:
        return self._text[:start] + new + self._text[end:]

    def _start(self, node: Node) -> int:
        return int(self._line_starts[node.start_mark.line] + node.start_mark.column)

    def _end(self, node: Node) -> int:
        """Find the end of a node's last value. The parser's own mark for a block lies beyond the comments after it."""
        if _is_block(node) and isinstance(node, MappingNode):
            return self._pair_end(*node.value[-1])
        if _is_block(node):
            return self._end(node.value[-1])
        end = self._line_starts[node.end_mark.line] + node.end_mark.column
        return len(self._text[:end].rstrip())

    def _pair_end(self, key: Node, value: Node) -> int:
        if _is_empty(value):
            return self._text.index(":", self._end(key)) + 1
        return max(self._end(key), self._end(value))  # An alias has the marks of its anchor, further up.

    def _line_end(self, offset: int) -> int:
        line_end = self._text.find("\n", offset)
        return len(self._text) if line_end < 0 else line_end


def _is_block(node: Node) -> bool:
    return isinstance(node, MappingNode | SequenceNode) and not node.flow_style


def _is_empty(node: Node) -> bool:
    return isinstance(node, ScalarNode) and not node.value and not node.style


def _comment_lines(lines: str) -> str:
    """Give what stays of lines that go: those with a comment, which become comments as a whole."""
    kept = ""
    for line in lines.split("\n"):
        content = line.lstrip()
        if content.startswith("#"):
            kept += f"{line}\n"
        elif re.search(r"\s#", line):
            kept += f"{line.removesuffix(content)}# {content}\n"
    return kept
