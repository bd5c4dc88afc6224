"""Finds the templates and example designs, installed or in a checkout."""

from __future__ import annotations

from functools import cache
from importlib.resources import files
from pathlib import Path
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from jinja2 import Environment


def shipped_folder(name: str) -> Path:
    """Find `templates` or `designs`."""
    package = Path(str(files("fabricdesign")))
    # A wheel carries these folders inside the package; a checkout keeps them beside it.
    return package / name if (package / name).is_dir() else package.parent / name


@cache
def template_environment() -> Environment:
    from jinja2 import Environment, FileSystemLoader, select_autoescape

    from fabricdesign.template_cache import compiled_template_cache

    environment = Environment(
        loader=FileSystemLoader(shipped_folder("templates")),
        autoescape=select_autoescape(["html.j2"]),
        # Jinja's optimizer, which folds constants, takes longer here than it saves.
        optimized=False,
        bytecode_cache=compiled_template_cache(),
        **template_options(),
    )
    environment.globals["shipped_text"] = _shipped_text
    return environment


def _shipped_text(name: str) -> str:
    """Read a script or style sheet in `templates`. An `include` would compile it, although it is plain text."""
    return (shipped_folder("templates") / name).read_text(encoding="utf-8")


def template_options() -> dict[str, Any]:
    """Give the Jinja settings that our templates and the user's share."""
    from jinja2 import StrictUndefined

    return {
        "undefined": StrictUndefined,
        "trim_blocks": True,
        "lstrip_blocks": True,
        "keep_trailing_newline": True,
        "auto_reload": False,
    }
