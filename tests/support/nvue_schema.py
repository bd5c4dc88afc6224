"""Checks the words of an `nv set` against the schema of a release."""

from support import reference_module


def schema_takes(schema, words):
    if any(schema_takes(option, words) for option in schema.get("anyOf", ())) or not words:
        return True
    if schema.get("type") == "object":
        inner = schema.get("properties", {}).get(words[0], schema.get("additionalProperties", False))
        return inner is not False and schema_takes(inner, words[1:])
    validator = reference_module("nos/nvue/validate.py").Draft202012Validator(schema)
    return len(words) == 1 and validator.is_valid(int(words[0]) if words[0].isdigit() else words[0])
