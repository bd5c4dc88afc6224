"""Describes each command's JSON from its result type, for docs/json.md."""

import ast
import inspect
import textwrap
from collections.abc import Mapping, Sequence
from dataclasses import is_dataclass
from enum import Enum
from functools import cache
from itertools import pairwise
from types import NoneType, UnionType
from typing import Annotated, Literal, Union, get_args, get_origin

from fabricdesign.output.json_text import Json, json_fields

SCALARS = {bool: "boolean", int: "integer", float: "number", str: "text", NoneType: "null"}


@cache
def field_docstrings(result_type):
    """Read the string that follows each field in a class and its bases. Python does not keep those."""
    docstrings = {}
    for owner in filter(is_dataclass, reversed(result_type.__mro__)):
        (definition,) = ast.parse(textwrap.dedent(inspect.getsource(owner))).body
        for statement, following in pairwise(definition.body):
            if isinstance(statement, ast.AnnAssign) and isinstance(following, ast.Expr):
                docstrings[statement.target.id] = " ".join(following.value.value.split())
    return docstrings


def alternatives(annotation):
    """List the types that a field may have, without markers."""
    if get_origin(annotation) is Annotated:
        return alternatives(get_args(annotation)[0])
    if get_origin(annotation) in (Union, UnionType):
        return [each for argument in get_args(annotation) for each in alternatives(argument)]
    return [annotation]


def is_a(annotation, base):
    origin = get_origin(annotation) or annotation
    return isinstance(origin, type) and issubclass(origin, base)


def type_text(annotation):
    if annotation in SCALARS:
        return SCALARS[annotation]
    if get_origin(annotation) is Literal:
        return ", ".join(f"`{value}`" for value in get_args(annotation))
    if is_a(annotation, Enum):
        return ", ".join(f"`{member.value}`" for member in annotation)
    if is_dataclass(annotation) or is_a(annotation, Mapping):
        return "object"
    if is_a(annotation, Sequence):
        return "list"
    return "any"


def nested_results(annotation, path):
    """Find the result types inside a field, each with the path that leads to its fields."""
    for each in alternatives(annotation):
        if is_dataclass(each):
            yield each, f"{path}."
        elif is_a(each, Mapping) and get_args(each):
            yield from nested_results(get_args(each)[1], f"{path}.*")
        elif is_a(each, Sequence) and get_args(each):
            yield from nested_results(get_args(each)[0], f"{path}[]")


def field_rows(result_type, prefix="", described=None):
    """Give the path, type and meaning of every field. A type that comes again points to its first place."""
    described = {} if described is None else described
    for field in json_fields(result_type):
        if Json.INLINE in field.markers:
            for inner_type, _ in nested_results(field.annotation, ""):
                yield from field_rows(inner_type, prefix, described)
            continue
        path = prefix + field.name
        meaning = field_docstrings(result_type).get(field.attribute)
        assert meaning, f"{result_type.__name__}.{field.attribute} is in JSON, and needs a docstring"
        types = [type_text(each) for each in alternatives(field.annotation)]
        if Json.OPTIONAL in field.markers:
            types = ["absent" if text == "null" else text for text in types]
        new_types = []
        for inner_type, inner_prefix in nested_results(field.annotation, path):
            if inner_type in described:
                meaning += f" Its fields are as in `{described[inner_type]}`."
            else:
                described[inner_type] = inner_prefix.removesuffix(".")
                new_types.append((inner_type, inner_prefix))
        yield f"`{path}`", " or ".join(types), meaning
        for inner_type, inner_prefix in new_types:
            yield from field_rows(inner_type, inner_prefix, described)
