"""Runs the user's templates, which may print but not reach the machine."""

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

OWN_PREFIX, SHIPPED_PREFIX = "own:", "shipped/"
_LARGEST_PRODUCT = 1_000_000


class _Loader(BaseLoader):
    """The user's template of a name goes before ours, which stays within reach as `shipped/NAME`."""

    def __init__(self, own: Mapping[str, UserTemplate]) -> None:
        self.own = own

    def get_source(self, environment: Environment, template: str) -> tuple[str, str | None, Callable[[], bool] | None]:
        if template in self.own:
            # Without a last newline, the next feature's first line would join this one's last.
            text = self.own[template].text
            return text + "\n" * (not text.endswith("\n")), OWN_PREFIX + template, None
        if not (shipped := template_environment().loader):
            raise TemplateNotFound(template)
        return shipped.get_source(environment, template.removeprefix(SHIPPED_PREFIX))


class TemplateSandbox(ImmutableSandboxedEnvironment):
    intercepted_binops = frozenset(("*", "**"))

    def __init__(self, own: Mapping[str, UserTemplate]) -> None:
        super().__init__(loader=_Loader(own), **template_options())
        self.filters.update(FILTERS)
        # The same input must give the same bytes.
        del self.globals["lipsum"], self.filters["random"]

    def is_safe_attribute(self, obj: Any, attr: str, value: Any) -> bool:
        # Pydantic's own methods read files.
        if isinstance(obj, BaseModel) and hasattr(BaseModel, attr):
            return False
        return super().is_safe_attribute(obj, attr, value)

    def call_binop(self, context: Context, operator: str, left: Any, right: Any) -> Any:
        if operator == "**":
            too_large = isinstance(right, int) and isinstance(left, int) and right * left.bit_length() > 4096
        else:
            sized, times = (right, left) if isinstance(left, int) else (left, right)
            too_large = hasattr(sized, "__len__") and isinstance(times, int) and len(sized) * times > _LARGEST_PRODUCT
        if too_large:
            raise SecurityError(f"the result of {operator} is too large")
        return super().call_binop(context, operator, left, right)
