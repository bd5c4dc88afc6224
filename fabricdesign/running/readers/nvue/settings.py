"""Works out by the grammar what one statement sets, and in which sections."""

from __future__ import annotations

from dataclasses import dataclass, field
from enum import Enum, auto
from functools import lru_cache

from fabricdesign.running.readers.nvue import grammar
from fabricdesign.running.readers.nvue.commands import OTHER, SHELL
from fabricdesign.running.readers.nvue.grammar import ANY_OTHER, Feature, Ignored, Keys, Reference, Table
from fabricdesign.running.readers.nvue.statements import Words
from fabricdesign.running.readers.nvue.words import WordError, name

OLD_SYNTAX = "before 5.15"
NEW_SYNTAX = "from 5.15"
FEATURE = ""
"""The name of the one entry that a feature's table has."""
_MAX_WORDS = 40
_FEWEST_WORDS_TO_RESUME = 7
_RENAMED = {"enable": "state", "peer": "neighbor", "static-network": "network"}
_SYNTAX_BY_KEYWORDS = {
    "interface ip ": OLD_SYNTAX,
    "interface ipv4 ": NEW_SYNTAX,
    "interface ipv6 ": NEW_SYNTAX,
    "interface vrf ": NEW_SYNTAX,
}
_SYNTAX_BY_VALUE = {"on": OLD_SYNTAX, "off": OLD_SYNTAX, "enabled": NEW_SYNTAX, "disabled": NEW_SYNTAX}


class Outcome(Enum):
    """What came of a statement that is not ignored."""

    VALUE = auto()
    SECTION = auto()
    """It only names a section."""
    BAD_WORD = auto()
    UNKNOWN_KEY = auto()
    UNKNOWN_COMMAND = auto()


Step = tuple[str, tuple[str, ...], int]
"""A table's name, the entries that the statement names in it, and the position of the word that names them."""


@dataclass(slots=True)
class Setting:
    """One statement, understood. Statements of the same words share one, so it must not be changed."""

    is_unset: bool = False
    outcome: Outcome | Ignored = Outcome.SECTION
    steps: list[Step] = field(default_factory=list)
    key: str = ""
    """Its keywords after the last step, such as `link mtu`."""
    value: object = None
    refers_to: str = ""
    keywords: str = ""
    """All its words that the grammar has, which can't be secrets."""
    expected: str = ""
    """What would be right in place of a bad word."""
    syntax: str = ""
    rest: Words = ()
    """The statement that is left where a command sets several keys of one section."""
    next_keys: Keys | None = None
    """The keywords that may come next, if its words end where one may."""


@lru_cache(maxsize=16_384)
def understand(words: Words) -> Setting:
    """Follow a statement's words through the grammar."""
    if words == (OTHER,):
        return Setting(outcome=Ignored.OFF_TOPIC)
    if words == (SHELL,):
        return Setting(outcome=Outcome.UNKNOWN_COMMAND)
    verb = words[0] if words else ""
    setting = Setting(is_unset=verb == "unset")
    keys = grammar.ROOT
    position = 1 if verb in ("set", "unset") else 0
    # Most statements add a key and a value to words that were followed for the statement before them.
    if _FEWEST_WORDS_TO_RESUME <= len(words) <= _MAX_WORDS and (start := understand(words[:-2])).next_keys is not None:
        setting.steps += start.steps
        setting.key = start.key
        setting.keywords = start.keywords
        keys = start.next_keys
        position = len(words) - 2
    try:
        _follow(setting, words, position, keys)
    except WordError as error:
        setting.outcome = Outcome.BAD_WORD
        setting.expected = str(error)
    if setting.keywords.startswith("interface i") or setting.keywords == "interface vrf ":
        setting.syntax = _SYNTAX_BY_KEYWORDS[" ".join(setting.keywords.split()[:2]) + " "]
    elif isinstance(setting.value, bool) and verb == "set" and words[1] != "maintenance":
        setting.syntax = _SYNTAX_BY_VALUE.get(words[-1], "")
    return setting


def _follow(setting: Setting, words: Words, position: int, keys: Keys) -> None:
    while position < len(words):
        keyword = words[position] if words[position] in keys else _spelled_out(words[position], keys)
        if keyword not in keys:
            setting.outcome = Outcome.UNKNOWN_KEY
            return
        rule = keys[keyword]
        setting.key = f"{setting.key} {keyword}" if setting.key else keyword
        if keyword != ANY_OTHER:
            setting.keywords += f"{keyword} "
        position += 1
        if isinstance(rule, dict):
            keys = rule
        elif isinstance(rule, Ignored):
            setting.outcome = rule
            # Below most ignored keys are others, which may share a name with a key beside them.
            has_number = position < len(words) and words[position].isdigit()
            if has_number and _starts_setting(words, position + 1, keys):
                setting.rest = words[: position - 1] + words[position + 1 :]
            return
        elif isinstance(rule, Feature):
            setting.steps.append((setting.key, (FEATURE,), position - 1))
            setting.key = ""
            keys = rule.keys
        elif position == len(words):
            return
        elif isinstance(rule, Table):
            setting.steps.append((setting.key, rule.entries(words[position]), position))
            setting.key = ""
            keys = rule.keys
            position += 1
        elif rule is not str and _starts_setting(words, position + 1, keys):
            setting.rest = words[: position - 1] + words[position + 1 :]
            _take_value(setting, rule, words[position : position + 1])
            return
        else:
            _take_value(setting, rule, words[position:])
            return
    setting.next_keys = keys


def _starts_setting(words: Words, position: int, keys: Keys) -> bool:
    """Say whether another key with a plain value follows, as in `min-threshold 1000 max-threshold 2000`."""
    if position + 1 >= len(words) or len(words) > _MAX_WORDS:
        return False
    rule = keys.get(words[position])
    return callable(rule) or (isinstance(rule, Table) and not rule.keys)


def _take_value(setting: Setting, rule: object, rest: Words) -> None:
    if isinstance(rule, Reference):
        setting.refers_to = rule.table
        rule = name
    if len(rest) > 1 and rule is not str:
        raise WordError("one value, with nothing after it")
    assert callable(rule)
    setting.value = rule(" ".join(rest))
    setting.outcome = Outcome.VALUE


def _spelled_out(word: str, keys: Keys) -> str:
    """Find the keyword that an older one or an abbreviation stands for."""
    if _RENAMED.get(word, word) in keys:
        return _RENAMED[word]
    if ANY_OTHER not in keys or word.startswith("host"):
        longer = [keyword for keyword in keys if keyword.startswith(word)]
        if len(longer) == 1:
            return longer[0]
    return ANY_OTHER
