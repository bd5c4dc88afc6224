"""Runs user templates, which may print but not reach the machine, fill its memory or keep it busy."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Set
from functools import wraps
from types import GeneratorType
from typing import Any

from jinja2 import BaseLoader, Environment, TemplateNotFound, nodes
from jinja2.filters import make_attrgetter
from jinja2.nodes import EvalContext
from jinja2.runtime import Context, LoopContext, Macro
from jinja2.sandbox import ImmutableSandboxedEnvironment
from jinja2.utils import Namespace
from pydantic import BaseModel

from fabricdesign.configs.environment import FILTERS
from fabricdesign.configs.template_budget import ITEM_SIZE, TemplateBudget
from fabricdesign.configs.template_growth import (
    Arguments,
    FormatCheck,
    Keywords,
    check_filter,
    check_method,
    check_operator,
)
from fabricdesign.configs.template_meters import add_meters, meter_filters
from fabricdesign.intent.templates import UserTemplate
from fabricdesign.resources import template_environment, template_options

USER_FILE_PREFIX = "own:"
"""This starts the file name that a user template has in a traceback, which tells its frames from ours."""
_SHIPPED_PREFIX = "shipped/"
_STEPS_TO_CALL = 20
_STEPS_TO_YIELD = 2
_INSTANT_FILTERS = frozenset(("attr", "count", "d", "default", "first", "last", "length"))
_FILTERS_OF_ITEMS = frozenset(
    (
        *("batch", "dictsort", "groupby", "items", "list", "map", "max", "min", "reject", "rejectattr", "reverse"),
        *("select", "selectattr", "slice", "sort", "sum", "unique"),
    )
)
"""These pass items on. Any other filter may turn its value into text."""
_SLOW_FILTERS = frozenset(("pprint", "striptags", "title", "urlize", "wordwrap"))
"""These go through their text in Python, and take a step for each character."""
_COMPARING_TESTS = frozenset(
    (
        *("==", "!=", "<", "<=", ">", ">=", "eq", "ne", "lt", "le", "gt", "ge"),
        *("equalto", "lessthan", "greaterthan", "in", "lower", "upper"),
    )
)


class _UserFirstLoader(BaseLoader):
    """Loads a user template in place of ours of the same name, which stays within reach as `shipped/NAME`."""

    def __init__(self, user_templates: Mapping[str, UserTemplate]) -> None:
        self._user_templates = user_templates

    def get_source(self, environment: Environment, template: str) -> tuple[str, str | None, Callable[[], bool] | None]:
        if template in self._user_templates:
            text = self._user_templates[template].text
            # Without a last newline, the next feature's first line would join this one's last.
            if not text.endswith("\n"):
                text += "\n"
            return text, USER_FILE_PREFIX + template, None
        shipped = template_environment().loader
        if not shipped:
            raise TemplateNotFound(template)
        return shipped.get_source(environment, template.removeprefix(_SHIPPED_PREFIX))


class _Namespace(Namespace):
    """A namespace that does not print what it holds, which could have grown since it was measured."""

    def __repr__(self) -> str:
        return "<Namespace>"


class TemplateSandbox(ImmutableSandboxedEnvironment):
    """Jinja's sandbox, less whatever could read a file or differ from run to run, and with a budget for the rest."""

    intercepted_binops = frozenset(("+", "-", "*", "**", "%"))

    def __init__(self, user_templates: Mapping[str, UserTemplate]) -> None:
        # The optimizer would run filters while it compiles, outside any file's budget.
        super().__init__(loader=_UserFirstLoader(user_templates), optimized=False, **template_options())
        self._user_names = frozenset(user_templates)
        self.budget = TemplateBudget()
        # The same input must give the same bytes.
        del self.globals["lipsum"]
        del self.filters["random"]
        self.globals["namespace"] = _Namespace
        for name in self.filters.keys() - _INSTANT_FILTERS:
            self.filters[name] = self._metered_filter(name, self.filters[name])
        for name in self.tests.keys() & _COMPARING_TESTS:
            self.tests[name] = self._metered_test(self.tests[name])
        self.filters.update(FILTERS)
        self.filters.update(meter_filters(self.budget))

    def compile(  # type: ignore[override]
        self, source: str | nodes.Template, name: str | None = None, filename: str | None = None, **options: Any
    ) -> Any:
        if isinstance(source, str) and filename and filename.startswith(USER_FILE_PREFIX):
            source = self.parse(source, name, filename)
            add_meters(source, self._user_names)
            source.set_environment(self)
        return super().compile(source, name, filename, **options)

    def is_safe_attribute(self, obj: Any, attr: str, value: Any) -> bool:
        # Some of pydantic's methods read files.
        if isinstance(obj, BaseModel) and hasattr(BaseModel, attr):
            return False
        return super().is_safe_attribute(obj, attr, value)

    def call_binop(self, context: Context, operator: str, left: Any, right: Any) -> Any:
        check_operator(self.budget, operator, left, right)
        result = super().call_binop(context, operator, left, right)
        self.budget.spend_on(result)
        return result

    def call(self, context: Context, function: Any, /, *arguments: Any, **keywords: Any) -> Any:
        self.budget.spend(_STEPS_TO_CALL + len(arguments) + len(keywords))
        if isinstance(function, Macro | LoopContext):  # Their bodies have meters.
            return super().call(context, function, *arguments, **keywords)

        arguments = tuple(_listed(argument) for argument in arguments)
        # Jinja wraps `str.format`, and adds the variables of the loop or block around a call to its keywords.
        method = getattr(function, "__wrapped__", function)
        given = {name: value for name, value in keywords.items() if name not in ("_loop_vars", "_block_vars")}
        self._spend_on_method(getattr(method, "__name__", ""), getattr(method, "__self__", None), arguments, given)
        result = super().call(context, function, *arguments, **keywords)
        if isinstance(result, str | bytes | list | dict):
            self.budget.spend(len(result) // ITEM_SIZE)
        return result

    def _spend_on_method(self, name: str, owner: Any, arguments: Arguments, keywords: Keywords) -> None:
        for argument in arguments:
            self.budget.spend_on(argument)
        if isinstance(owner, list | tuple | Set):
            self.budget.spend_on_comparing(owner)
        elif isinstance(owner, str) and name == "format":
            FormatCheck(self, self.budget).vformat(owner, arguments, keywords)
        elif isinstance(owner, str) and name == "format_map" and arguments:
            FormatCheck(self, self.budget).vformat(owner, (), arguments[0])
        elif isinstance(owner, str | bytes | int):
            check_method(self.budget, name, owner, arguments, keywords)
        if isinstance(owner, str | bytes):
            self.budget.spend_on(owner)

    def _metered_filter(self, name: str, function: Callable[..., Any]) -> Callable[..., Any]:
        @wraps(function)
        def metered(*given: Any, **keywords: Any) -> Any:
            # Some filters ask Jinja to put its own state before their value.
            state = given[:1] if isinstance(given[0], Context | EvalContext | Environment) else ()
            value, *arguments = given[len(state) :]
            if name in ("join", "sum"):
                value = _listed(value)
            if name == "join" and (len(arguments) > 1 or "attribute" in keywords):
                # Only this attribute of each item is printed, so the rest must not count.
                attribute = arguments.pop(1) if len(arguments) > 1 else keywords.pop("attribute")
                value = list(map(make_attrgetter(self, attribute), value))
            self.budget.spend(_STEPS_TO_CALL)
            if name in _SLOW_FILTERS:
                self.budget.spend(self.budget.size(value, as_text=True))
            for each in (value, *arguments, *keywords.values()):
                self.budget.spend_on(each, as_text=name not in _FILTERS_OF_ITEMS)
            check_filter(self.budget, name, value, arguments, keywords)
            result = function(*state, value, *arguments, **keywords)
            if isinstance(result, Iterator):
                return self._metered_items(result)
            self.budget.spend_on(result)
            return result

        return metered

    def _metered_items(self, items: Iterator[Any]) -> Iterator[Any]:
        for item in items:
            self.budget.spend(_STEPS_TO_YIELD)
            self.budget.spend_on(item)
            yield item

    def _metered_test(self, test: Any) -> Callable[..., Any]:
        def metered(*values: Any, **keywords: Any) -> Any:
            for value in (*values, *keywords.values()):
                self.budget.spend_on_comparing(value)
            return test(*values, **keywords)

        return metered


def _listed(value: Any) -> Any:
    """Turn what a filter such as `map` yields into a list, so that it can be measured before it is used."""
    return list(value) if isinstance(value, GeneratorType) else value
