"""Tells in advance how large a result will be, for the operations that could fill the memory in one step.

Any other result is at most a few times as large as what it is made of, and is measured when it is used.
"""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence, Sized
from typing import Any

from jinja2 import Environment
from jinja2.sandbox import SandboxedFormatter

from fabricdesign.configs.template_budget import ITEM_SIZE, TemplateBudget, check_bits, check_size

_PERCENT_FIELD = re.compile(r"%(?:\((?P<key>[^)]*)\))?[-#0 +]*(?P<width>\*|\d*)(?:\.(?P<precision>\*|\d*))?(?P<kind>.)")
_PADDING = frozenset(("center", "ljust", "rjust", "zfill", "to_bytes"))
_COUNTING = frozenset(("batch", "slice"))
_LINE_BREAK = re.compile(r"[\n\r\v\f\x1c-\x1e\x85\u2028\u2029]")
_SUMMED_SIZE_PER_STEP = 1000

Arguments = Sequence[Any]
Keywords = Mapping[str, Any]


def check_operator(budget: TemplateBudget, operator: str, left: Any, right: Any) -> None:
    """Refuse a power, a product, a repetition or a `%` format whose result would be too large."""
    if isinstance(left, int) and isinstance(right, int):
        if operator == "**":
            check_bits(right * left.bit_length())
    elif operator == "*" and isinstance(right, int):
        check_size(budget.size(left) * right)
    elif operator == "*" and isinstance(left, int):
        check_size(budget.size(right) * left)
    elif operator == "%" and isinstance(left, str | bytes):
        _check_percent_format(budget, str(left), right)


def check_filter(budget: TemplateBudget, name: str, value: Any, arguments: Arguments, keywords: Keywords) -> None:
    """Refuse a filter whose result would be too large."""
    given = [*arguments, *keywords.values()]
    if name == "center":
        check_size(_largest_number(given))
    elif name in _COUNTING:
        check_size(ITEM_SIZE * _largest_number([*arguments[:1], keywords.get("linecount"), keywords.get("slices")]))
    elif name == "round":
        check_bits(3 * _largest_number(given))
    elif name == "format":
        _check_percent_format(budget, str(value), keywords or tuple(arguments))
    elif name == "replace":
        old = arguments[0] if arguments else keywords.get("old")
        check_size(str(value).count(str(old)) * _longest_text(budget, given[1:] if arguments else given))
    elif name == "join" and isinstance(value, Sized):
        separator = arguments[0] if arguments else keywords.get("d", "")
        check_size(len(value) * budget.size(separator, as_text=True))
    elif name == "indent":
        lines = _LINE_BREAK.subn("", str(value))[1] + 1
        check_size(lines * max(_largest_number(given), _longest_text(budget, given)))
    elif name == "tojson":
        check_size(_json_indents(value) * max(_largest_number(given), _longest_text(budget, given)))
    elif name == "wordwrap":
        _check_wrapping(budget, str(value), arguments[0] if arguments else keywords.get("width", 79), given)
    elif name == "urlize":
        check_size(len(str(value)) * _longest_text(budget, given))
    elif name == "sum" and isinstance(value, Sized) and any(isinstance(start, list | tuple) for start in given):
        # Each list that is added copies all those before it.
        budget.spend(len(value) * budget.size(value) // _SUMMED_SIZE_PER_STEP)


def check_method(budget: TemplateBudget, name: str, owner: Any, arguments: Arguments, keywords: Keywords) -> None:
    """Refuse a method of a string or a number whose result would be too large."""
    given = [*arguments, *keywords.values()]
    if name in _PADDING:
        check_size(_largest_number(given))
    elif name == "expandtabs":
        check_size(len(owner) * _largest_number(given))
    elif name == "replace" and len(arguments) > 1:
        check_size(owner.count(arguments[0]) * budget.size(arguments[1]))
    elif name == "join" and arguments and isinstance(arguments[0], Sized):
        check_size(len(arguments[0]) * len(owner))
    elif name == "translate" and arguments and isinstance(arguments[0], Mapping | list | tuple):
        table = arguments[0]
        check_size(len(owner) * _longest_text(budget, list(table.values() if isinstance(table, Mapping) else table)))


class FormatCheck(SandboxedFormatter):
    """Goes through a `str.format` field by field, and stops before the result is too large."""

    def __init__(self, environment: Environment, budget: TemplateBudget) -> None:
        super().__init__(environment)
        self._budget = budget
        self._size = 0

    def get_field(self, field_name: str, args: Arguments, kwargs: Keywords) -> tuple[Any, str]:
        value, key = super().get_field(field_name, args, kwargs)
        self._add(self._budget.spend_on(value, as_text=True))
        return value, key

    def format_field(self, value: Any, format_spec: str) -> Any:
        self._add(sum(int(number) for number in re.findall(r"\d+", format_spec)))
        return super().format_field(value, format_spec)

    def _add(self, size: int) -> None:
        self._size += size
        check_size(self._size)


def _largest_number(values: Arguments) -> int:
    return max((abs(value) for value in values if isinstance(value, int)), default=0)


def _longest_text(budget: TemplateBudget, values: Arguments) -> int:
    return max((budget.size(value, as_text=True) for value in values), default=0)


def _check_percent_format(budget: TemplateBudget, pattern: str, values: Any) -> None:
    """Add up the widths of a `%` format's fields, and the values that they print."""
    in_order = iter(values if isinstance(values, tuple) else (values,))
    size = 0
    for field in _PERCENT_FIELD.finditer(pattern):
        budget.spend(ITEM_SIZE)
        for number in (field["width"], field["precision"]):
            size += _largest_number([next(in_order, 0)]) if number == "*" else int(number or 0)
        if field["key"] is not None and isinstance(values, Mapping):
            size += budget.size(values.get(field["key"]), as_text=True)
        elif field["kind"] != "%":
            size += budget.size(next(in_order, ""), as_text=True)
        check_size(size)


def _json_indents(value: Any, depth: int = 1) -> int:
    """Count the levels of indentation on all lines of a value's JSON."""
    if isinstance(value, Mapping):
        value = list(value.values())
    if not isinstance(value, list | tuple):
        return depth
    return 2 * depth + sum(_json_indents(item, depth + 1) for item in value)


def _check_wrapping(budget: TemplateBudget, text: str, width: Any, given: Arguments) -> None:
    if not isinstance(width, int | float) or width <= 0:
        return
    lines = int(2 * len(text) / max(width, 1)) + text.count("\n")
    check_size(lines * _longest_text(budget, given))
    # Breaking a long word copies the rest of it for each line.
    longest_word = max(map(len, text.split()), default=0)
    budget.spend(lines * longest_word // _SUMMED_SIZE_PER_STEP)
