"""Counts what a user's template does while it renders one file, and stops it at a limit.

The limits are counts and not times, so that a template passes or fails alike on every machine.
"""

from __future__ import annotations

from collections.abc import Iterable, Mapping, MappingView, Set
from itertools import chain

MAX_STEPS = 10_000_000
"""For one file. A step is about one name or operator of the template, or ten characters that it handles."""
MAX_PRINTED_CHARACTERS = 10_000_000
"""For one file. What a macro or a `set` block captures counts too, and again where it is printed."""
MAX_VALUE_SIZE = 10_000_000
"""The characters of one value, where each item of a list counts as ten more."""
MAX_INTEGER_BITS = 4096

# The switches share a total of steps, and one of characters. Each has an equal part of it, and more for each port.
# A part is known in advance, so the first switch is refused, whichever process renders the others.
SHARED_TOTAL = 200_000_000
STEPS_PER_PORT = 20_000
CHARACTERS_PER_PORT = 10_000

ITEM_SIZE = 10
_SIZE_PER_STEP = 10
_COMPARED_SIZE_PER_STEP = 200
_GROWTH_FIX = "check for a width, a count or a repetition that is too large, or a value that grows in a loop"


class TemplateLimitError(Exception):
    """A template has passed a limit."""

    def __init__(self, message: str, fix: str) -> None:
        super().__init__(message)
        self.fix = fix


def check_size(size: int) -> None:
    """Refuse a value of this size, which need not be built yet."""
    if size > MAX_VALUE_SIZE:
        most = f"{MAX_VALUE_SIZE:,} characters or {MAX_VALUE_SIZE // ITEM_SIZE:,} items"
        raise TemplateLimitError(f"a value is too large: the limit is {most}", _GROWTH_FIX)


def check_bits(bits: int) -> None:
    """Refuse an integer of this length, since arithmetic on longer ones takes more than linear time."""
    if bits > MAX_INTEGER_BITS:
        raise TemplateLimitError(f"a number is too large: the limit is {MAX_INTEGER_BITS:,} bits", _GROWTH_FIX)


class TemplateBudget:
    """The steps and the printed characters that are left for the file that is being rendered."""

    def __init__(self) -> None:
        self.start_file(switches=1, ports=0)

    def start_file(self, switches: int, ports: int) -> None:
        """Start afresh, for a file that each of so many switches gets, on a switch with so many ports."""
        part = SHARED_TOTAL // switches
        self._switches = switches
        self._step_limit = min(MAX_STEPS, part + STEPS_PER_PORT * ports)
        self._print_limit = min(MAX_PRINTED_CHARACTERS, part + CHARACTERS_PER_PORT * ports)
        self.steps = 0
        self.printed_characters = 0
        # Each entry holds on to its value, so that no other can take its id.
        self._sizes: dict[tuple[int, bool], tuple[int, object]] = {}

    def spend(self, steps: int) -> None:
        self.steps += steps
        if self.steps > self._step_limit:
            limit = self._limit_text(self._step_limit, MAX_STEPS, "steps")
            fix = "shorten the loops or macro calls that lead to this line, or nest fewer of them"
            raise TemplateLimitError(f"the template runs too long: {limit}", fix)

    def spend_on(self, value: object, as_text: bool = False) -> int:
        """Pay for going through a value, or for turning it into text, and return its size."""
        size = self.size(value, as_text)
        self.spend(size // _SIZE_PER_STEP)
        return size

    def spend_on_comparing(self, value: object) -> None:
        self.spend(self.size(value) // _COMPARED_SIZE_PER_STEP)

    def spend_on_printing(self, value: object) -> None:
        self.printed_characters += len(value) if isinstance(value, str) else self.size(value, as_text=True)
        if self.printed_characters > self._print_limit:
            limit = self._limit_text(self._print_limit, MAX_PRINTED_CHARACTERS, "characters")
            fix = "print less here, or shorten the loops that lead to this line"
            raise TemplateLimitError(f"the template prints too much: {limit}", fix)

    def take_back_printed(self, text: str) -> None:
        """Stop counting text that a filter block is about to print in another form."""
        self.spend_on(text)
        self.printed_characters -= len(text)

    def size(self, value: object, as_text: bool = False) -> int:
        """Measure a value with all that it holds, and refuse one that is too large.

        A record of ours, such as a port, is one item until it is turned into text.
        """
        if isinstance(value, str | bytes):
            size = len(value)
        elif isinstance(value, int):
            check_bits(value.bit_length())
            size = value.bit_length() // 3 + 1
        elif isinstance(value, range):
            size = ITEM_SIZE * len(value)
        elif as_text or _holds_items(value):
            size = self._remembered_size(value, as_text)
        else:
            size = 0
        check_size(size)
        return size

    def _remembered_size(self, value: object, as_text: bool) -> int:
        """Measure a value once. A list that holds another twice, level upon level, is small only in memory."""
        key = (id(value), as_text)
        if key not in self._sizes:
            size = 0
            for item in _items(value):
                size += ITEM_SIZE + self.size(item, as_text)
                check_size(size)
            if not _holds_items(value):
                size = len(repr(value))
            self.spend(size // _SIZE_PER_STEP)
            self._sizes[key] = (size, value)
        return self._sizes[key][0]

    def _limit_text(self, limit: int, file_limit: int, unit: str) -> str:
        if limit == file_limit:
            return f"the limit is {limit:,} {unit} for one file"
        return f"the limit is {limit:,} {unit}, this switch's part of the total for {self._switches:,} switches"


def _holds_items(value: object) -> bool:
    is_our_record = type(value).__module__.startswith("fabricdesign.")
    return not is_our_record and isinstance(value, (list, tuple, Mapping, Set, MappingView))


def _items(value: object) -> Iterable[object]:
    """Give the items of a list, or the keys and values of a mapping."""
    if not (_holds_items(value) and isinstance(value, Iterable)):
        return ()
    return chain(value, value.values()) if isinstance(value, Mapping) else value
