"""The Jinja environment for the config templates that we ship. Users' templates run in `sandbox` instead."""

from __future__ import annotations

from functools import cache
from typing import TYPE_CHECKING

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

    # Jinja's optimizer, which folds constants, takes longer here than it saves.
    environment = Environment(loader=template_environment().loader, optimized=False, **template_options())
    environment.filters.update(FILTERS)
    return environment
