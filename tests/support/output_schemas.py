"""Checks a command's JSON against the schema that the product prints for it."""

import json

from jsonschema import Draft202012Validator

from support import run


def printed_schema(name):
    result = run("schema", *name.split())
    assert result.exit_code == 0, result.output
    return json.loads(result.stdout)


def objects(schema):
    """Yield every part of a schema that lists the fields of an object."""
    if "properties" in schema:
        yield schema
    inner = [*schema.get("properties", {}).values(), *schema.get("anyOf", ()), *schema.get("prefixItems", ())]
    inner += [schema[keyword] for keyword in ("items", "additionalProperties") if schema.get(keyword)]
    for each in inner:
        yield from objects(each)


def schema_errors(name, document):
    """List where a document departs from its schema. A field that the schema does not describe counts too."""
    schema = printed_schema(name)
    for each in list(objects(schema)):
        each.setdefault("additionalProperties", False)
    return [f"{error.json_path}: {error.message[:300]}" for error in Draft202012Validator(schema).iter_errors(document)]
