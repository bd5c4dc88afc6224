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

    loader = FileSystemLoader(shipped_folder("templates"))
    return Environment(loader=loader, autoescape=select_autoescape(["html.j2"]), **template_options())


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
