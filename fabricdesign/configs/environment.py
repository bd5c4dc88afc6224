"""The Jinja environment for the config templates that we ship. Users' templates run in `sandbox` instead."""

from __future__ import annotations

from collections.abc import MutableMapping
from functools import cache
from typing import TYPE_CHECKING, Any

from fabricdesign.resources import template_environment, template_options

if TYPE_CHECKING:
    from jinja2 import Environment


def without_last_comma(members: str) -> str:
    """Drop the comma that ends the last line of some JSON. Asking `loop.last` on every line would be slower."""
    if members.endswith(",\n"):
        return members[:-2] + "\n"
    return members


FILTERS = {"without_last_comma": without_last_comma}


@cache
def config_environment() -> Environment:
    """Make the environment once, so that each template is compiled once."""
    from jinja2 import Environment

    class ConfigEnvironment(Environment):
        def make_globals(self, d: MutableMapping[str, Any] | None) -> MutableMapping[str, Any]:
            # Every render and every include copies the globals, which is slow from Jinja's own `ChainMap`.
            return {**self.globals, **(d or {})}

    # Jinja's optimizer, which folds constants, takes longer here than it saves. A cache with no limit needs no lock.
    shipped = template_environment()
    environment = ConfigEnvironment(
        loader=shipped.loader,
        bytecode_cache=shipped.bytecode_cache,
        optimized=False,
        cache_size=-1,
        **template_options(),
    )
    environment.filters.update(FILTERS)
    return environment
