"""Keeps the templates that we ship compiled between runs, in a temporary folder that only this user can open.

Users' templates are never kept. Without the folder a command is slower, and nothing else changes.
"""

from __future__ import annotations

from contextlib import suppress

import jinja2
from jinja2.bccache import Bucket

_SETTINGS = ("trim_blocks", "lstrip_blocks", "keep_trailing_newline", "optimized", "sandboxed")


class _TemplateCache(jinja2.FileSystemBytecodeCache):
    def get_bucket(self, environment: jinja2.Environment, name: str, filename: str | None, source: str) -> Bucket:
        """Jinja checks only that the source is unchanged, but its own version and settings shape the code too."""
        escapes = environment.autoescape(name) if callable(environment.autoescape) else environment.autoescape
        settings = [getattr(environment, setting) for setting in _SETTINGS]
        return super().get_bucket(environment, name, filename, f"{jinja2.__version__} {escapes} {settings} {source}")

    def dump_bytecode(self, bucket: Bucket) -> None:
        with suppress(OSError):
            super().dump_bytecode(bucket)


def compiled_template_cache() -> jinja2.BytecodeCache | None:
    """Open the cache, unless Jinja finds no safe folder for it."""
    try:
        return _TemplateCache(pattern="fabricdesign-%s.cache")
    except (OSError, RuntimeError):
        return None
