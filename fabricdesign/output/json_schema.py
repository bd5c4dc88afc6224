"""Describes the JSON that `json_text` makes of a result type, as a JSON Schema."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import is_dataclass
from enum import Enum
from types import NoneType, UnionType
from typing import Annotated, Any, Literal, Union, get_args, get_origin

from fabricdesign.intent.schema.docstrings import field_docstrings
from fabricdesign.output.json_text import Json, json_fields

Schema = dict[str, Any]

_SCALAR_TYPES = {bool: "boolean", int: "integer", float: "number", str: "string", NoneType: "null"}


def result_schema(result_type: Any) -> Schema:
    """Describe a dataclass, with each field's docstring as its description.

    Other fields are not forbidden, since a later release may add some.
    """
    result_class = get_origin(result_type) or result_type
    type_arguments = dict(zip(getattr(result_class, "__parameters__", ()), get_args(result_type), strict=False))
    docstrings = field_docstrings(result_class)
    schema: Schema = {"type": "object", "properties": {}, "required": []}
    for field in json_fields(result_class):
        types = [type_arguments.get(each, each) for each in _alternatives(field.annotation)]
        types_but_none = [each for each in types if each is not NoneType]
        if Json.INLINE in field.markers:
            (inner_type,) = types_but_none
            _add_inline(schema, _value_schema(inner_type), is_always_there=NoneType not in types)
            continue
        if Json.OPTIONAL in field.markers:
            types = types_but_none
        else:
            schema["required"].append(field.name)
        description = " ".join(docstrings.get(field.attribute, "").split())
        schema["properties"][field.name] = {"description": description, **_any_of(types)}
    return schema


def _add_inline(schema: Schema, inner: Schema, is_always_there: bool) -> None:
    """Put the fields of an inner object among those of its parent."""
    schema["properties"].update(inner.get("properties", {}))
    if is_always_there:
        schema["required"] += [name for name in inner.get("required", ()) if name not in schema["required"]]
    if "additionalProperties" in inner:
        schema["additionalProperties"] = inner["additionalProperties"]


def _alternatives(annotation: Any) -> list[Any]:
    """List the types that a value may have, without their markers."""
    if get_origin(annotation) is Annotated:
        return _alternatives(get_args(annotation)[0])
    if get_origin(annotation) in (Union, UnionType):
        return [each for argument in get_args(annotation) for each in _alternatives(argument)]
    return [annotation]


def _any_of(types: list[Any]) -> Schema:
    schemas = [_value_schema(each) for each in types]
    if len(schemas) == 1:
        return schemas[0]
    if all(schema.keys() == {"type"} for schema in schemas):
        return {"type": [schema["type"] for schema in schemas]}
    return {"anyOf": schemas}


def _value_schema(annotation: Any) -> Schema:
    """Describe one type that is no union."""
    origin = get_origin(annotation) or annotation
    arguments = get_args(annotation)
    if annotation is object:
        return {}
    if annotation in _SCALAR_TYPES:
        return {"type": _SCALAR_TYPES[annotation]}
    if origin is Literal:
        return {"enum": list(arguments)}
    if is_dataclass(origin):
        return result_schema(annotation)
    if issubclass(origin, Enum):
        return {"enum": [member.value for member in origin]}
    if issubclass(origin, Mapping):
        return {"type": "object", "additionalProperties": _any_of(_alternatives(arguments[1]))}
    if origin is tuple and arguments[-1] is not ...:
        items = [_any_of(_alternatives(argument)) for argument in arguments]
        return {"type": "array", "prefixItems": items, "minItems": len(items), "maxItems": len(items)}
    if issubclass(origin, Sequence):
        return {"type": "array", "items": _any_of(_alternatives(arguments[0]))}
    raise TypeError(f"{annotation} has no JSON form")
