"""What the comparison of statements must know of a dialect."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Sequence
from operator import attrgetter
from typing import NamedTuple

from fabricdesign.records import dataclass
from fabricdesign.running.model.config_text import ConfigText
from fabricdesign.running.model.values import Place

Statements = dict[str, Place]
"""Each statement with all the words of the blocks around it, and its line."""
UNDEFINED = " (undefined)"
"""It ends a statement that uses a name which is not defined."""
_QUEUES = re.compile(r"[0-9](-[0-9])?(,[0-9](-[0-9])?)*")


class NamedKind(NamedTuple):
    """A kind of map, list, profile or group."""

    definition: re.Pattern[str]
    """It matches the start of a statement that defines one, with its name in the group `name`."""
    use: re.Pattern[str]
    """It finds a use of one. The group `cut`, or else `name`, is taken out when the definition is written in."""
    is_peer_group: bool = False
    """Whether a definition looks like a neighbor, so that only a use shows it to be one."""


def named(definition: str, use: str, *, is_peer_group: bool = False) -> NamedKind:
    """Make a kind from two patterns in which `NAME` stands for the name."""
    name = r"(?P<name>[^ ]+)"
    return NamedKind(re.compile(definition.replace("NAME", name)), re.compile(use.replace("NAME", name)), is_peer_group)


def entry(pattern: str) -> re.Pattern[str]:
    """Match the start of an entry of an ordered list. In the pattern, `NUMBER` stands for its sequence number.

    The group `list` names the list, and the rest of the match is cut. An entry with no number is known by the group
    `label`, which may be shown, or by the group `key`, or else is one statement.
    """
    return re.compile(pattern.replace("NUMBER", "(?P<number>[0-9]{1,10})") + "(?= |$)")


def starts(*patterns: str) -> re.Pattern[str]:
    """Match the statements that start with the whole words of any of these."""
    return re.compile(f"(?:{'|'.join(patterns)})(?: |$)")


@dataclass(frozen=True, kw_only=True)
class Dialect:
    """One language of configs."""

    flatten: Callable[[ConfigText], Statements]
    left_out: re.Pattern[str]
    """It matches what the model holds, and what is the site's own."""
    defaults: re.Pattern[str] = re.compile("(?!)")
    """It matches statements that change nothing, which a switch may print or leave out."""
    kinds: Sequence[NamedKind] = ()
    entries: Sequence[re.Pattern[str]] = ()
    without_site: Callable[[ConfigText], object] = attrgetter("text")
    """It quickly drops the commonest of the site's own lines. Two configs for which it gives the same are alike."""


def remove_under(statements: Statements, start: str) -> bool:
    """Remove a statement and all that is below it, and tell whether there was any."""
    doomed = [text for text in statements if text == start or text.startswith(f"{start} ")]
    for text in doomed:
        del statements[text]
    return bool(doomed)


def starts_of(text: str) -> Iterable[str]:
    """Give a statement without its last word, then without its last two, and so on."""
    while text := text.rpartition(" ")[0]:
        yield text


def add_starts(known: set[str], text: str) -> None:
    """Add a statement and all its starts to a set that was filled in this way."""
    while text and text not in known:
        known.add(text)
        text = text.rpartition(" ")[0]


def without_blocks(statements: Statements) -> Statements:
    """Leave out the statements that only open a block which others fill."""
    blocks: set[str] = set()
    for text in statements:
        add_starts(blocks, text.rpartition(" ")[0])
    return {text: place for text, place in statements.items() if text not in blocks}


def numbers_in(word: str) -> list[str]:
    """Write out a list or range of queues, such as `0-2,5`. Any other word stands for itself."""
    if not _QUEUES.fullmatch(word):
        return [word]
    return [str(number) for part in word.split(",") for number in range(int(part[0]), int(part[-1]) + 1)]
