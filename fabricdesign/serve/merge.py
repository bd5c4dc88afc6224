"""Joins the page's unsaved changes with those that were made to the file meanwhile, line by line."""

from __future__ import annotations

from difflib import SequenceMatcher
from typing import NamedTuple

_SET_ASIDE = "# yours, changed on disk too: "


class _Change(NamedTuple):
    """Lines that take the place of the common text's lines from `start` up to `end`."""

    start: int
    end: int
    lines: list[str]


class Merged(NamedTuple):
    text: str
    lines_set_aside: int
    """How many of the page's lines became comments, because the file had changed the same ones."""


def merged(common: str, on_disk: str, in_page: str) -> Merged:
    """Make both sides' changes to their common text. Where they meet, the file's stand and the page's are comments."""
    common_lines = _lines(common)
    disk_changes = _changes(common_lines, _lines(on_disk))
    changes = list(disk_changes)
    lines_set_aside = 0
    for change in _changes(common_lines, _lines(in_page)):
        if change in disk_changes:
            continue
        rivals = [other for other in disk_changes if other.start < change.end and change.start < other.end]
        if not rivals:
            changes.append(change)
            continue
        after_rivals = max(rival.end for rival in rivals)
        changes.append(_Change(after_rivals, after_rivals, [_SET_ASIDE + line for line in change.lines]))
        lines_set_aside += len(change.lines)

    lines = []
    position = 0
    for change in sorted(changes, key=lambda change: (change.start, change.end)):
        lines += common_lines[position : change.start] + change.lines
        position = max(position, change.end)
    lines += common_lines[position:]
    return Merged("".join(f"{line}\n" for line in lines), lines_set_aside)


def _lines(text: str) -> list[str]:
    return text.removesuffix("\n").split("\n") if text else []


def _changes(old: list[str], new: list[str]) -> list[_Change]:
    """List the changes line by line, so that those to neighboring keys are not taken for one."""
    changes = []
    for kind, start, end, new_start, new_end in SequenceMatcher(None, old, new).get_opcodes():
        if kind == "equal":
            continue
        paired = min(end - start, new_end - new_start)
        changes += [_Change(start + i, start + i + 1, [new[new_start + i]]) for i in range(paired)]
        changes += [_Change(index, index + 1, []) for index in range(start + paired, end)]
        if added := new[new_start + paired : new_end]:
            changes.append(_Change(end, end, added))
    return changes
