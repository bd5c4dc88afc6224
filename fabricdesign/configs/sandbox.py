"""Runs user templates, which may print but not reach the machine."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import Any

from jinja2 import BaseLoader, Environment, TemplateNotFound
from jinja2.exceptions import SecurityError
from jinja2.runtime import Context
from jinja2.sandbox import ImmutableSandboxedEnvironment
from pydantic import BaseModel

from fabricdesign.configs.environment import FILTERS
from fabricdesign.intent.templates import UserTemplate
from fabricdesign.resources import template_environment, template_options

USER_FILE_PREFIX = "own:"
"""This starts the file name that a user template has in a traceback, which tells its frames from ours."""
_SHIPPED_PREFIX = "shipped/"
_LONGEST_REPETITION = 1_000_000
_LARGEST_POWER_BITS = 4096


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


class TemplateSandbox(ImmutableSandboxedEnvironment):
    """Jinja's sandbox, less whatever could read a file, fill the memory in one step, or differ from run to run."""

    intercepted_binops = frozenset(("*", "**"))

    def __init__(self, user_templates: Mapping[str, UserTemplate]) -> None:
        super().__init__(loader=_UserFirstLoader(user_templates), **template_options())
        self.filters.update(FILTERS)
        # The same input must give the same bytes.
        del self.globals["lipsum"]
        del self.filters["random"]

    def is_safe_attribute(self, obj: Any, attr: str, value: Any) -> bool:
        # Some of pydantic's methods read files.
        if isinstance(obj, BaseModel) and hasattr(BaseModel, attr):
            return False
        return super().is_safe_attribute(obj, attr, value)

    def call_binop(self, context: Context, operator: str, left: Any, right: Any) -> Any:
        if operator == "**":
            too_large = _is_huge_power(left, right)
        else:
            too_large = _is_huge_repetition(left, right) or _is_huge_repetition(right, left)
        if too_large:
            raise SecurityError(f"the result of {operator} is too large")
        return super().call_binop(context, operator, left, right)


def _is_huge_power(base: Any, exponent: Any) -> bool:
    if not (isinstance(base, int) and isinstance(exponent, int)):
        return False
    return exponent * base.bit_length() > _LARGEST_POWER_BITS


def _is_huge_repetition(sequence: Any, times: Any) -> bool:
    if not (isinstance(times, int) and hasattr(sequence, "__len__")):
        return False
    return len(sequence) * times > _LONGEST_REPETITION
