"""Reads the docstring under each field of a class from its source, since Python does not keep those."""

from __future__ import annotations

import ast
import inspect
import textwrap
from functools import cache
from itertools import pairwise


@cache
def field_docstrings(described: type) -> dict[str, str]:
    """Give the docstring of each field that a class or one of its bases in this package declares."""
    docstrings = {}
    for owner in reversed(described.__mro__):
        if not owner.__module__.startswith("fabricdesign."):
            continue
        definition = ast.parse(textwrap.dedent(inspect.getsource(owner))).body[0]
        assert isinstance(definition, ast.ClassDef)
        for statement, following in pairwise(definition.body):
            match statement, following:
                case ast.AnnAssign(target=ast.Name(id=name)), ast.Expr(value=ast.Constant(value=str(text))):
                    docstrings[name] = inspect.cleandoc(text)
    return docstrings
