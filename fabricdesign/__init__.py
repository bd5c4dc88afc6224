"""Designs and validates the networks of GPU training clusters."""

from __future__ import annotations

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from fabricdesign.checks import Review, review
    from fabricdesign.compiler import load
    from fabricdesign.errors import IntentError
    from fabricdesign.model import Design, Finding, Severity

__all__ = ["Design", "Finding", "IntentError", "Review", "Severity", "load", "review"]

_PACKAGE_BY_NAME = {
    "Design": "model",
    "Finding": "model",
    "IntentError": "errors",
    "Review": "checks",
    "Severity": "model",
    "load": "compiler",
    "review": "checks",
}


def __getattr__(name: str) -> Any:
    # Every pytest run imports this package for its plugin, so nothing heavy loads before it is asked for.
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_PACKAGE_BY_NAME[name]}"), name)
