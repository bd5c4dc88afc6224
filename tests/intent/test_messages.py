"""Whatever is wrong with a value, in an intent or a catalog, the user reads our words and a fix that works."""

import re
from typing import get_args, get_origin, get_type_hints

import pytest
import yaml
from pydantic import BaseModel
from support import BASE

from fabricdesign import IntentError
from fabricdesign.catalog import builtin_catalog
from fabricdesign.catalog.catalog import KINDS
from fabricdesign.catalog.user_parts import CatalogFile, with_user_parts
from fabricdesign.errors import InputError
from fabricdesign.files import Document, validate
from fabricdesign.intent import Intent, load_spec
from fabricdesign.intent.examples import example_value

# A file's scalars all reach the schema as text.
WRONG_VALUES = {
    "text": "what?",
    "list": ["what?"],
    "nested list": [["what?"]],
    "keys": {"what": "?"},
    "bad key": {"=": "=", "0": "0"},
    "empty item": [None],
    "empty entry": {"what": None},
    "empty text": "",
    "empty list": [],
    "no keys": {},
    "long text": "a" * 600,
    "long list": [{"name": "a"}] * 1001,
    "large": "5000000",
    "huge": "9" * 30,
    "zero": "0",
    "negative": "-9",
    "fraction": "1.5",
    "infinite": "inf",
    "formula": "=1+1",
    "half a character": "a\ud800",
}
FOREIGN_WORDS = re.compile(
    r"should|input|validation|pattern '|instance|argument|\bvalid (string|integer|number|boolean)|\[key\]|\^|\\[wdx]"
    r"|\b(tuple|dict|dictionary|str|string|int|integer|float|bool|boolean|None|True|False)\b|\['|\{'"
    r"|is not valid here|with its value",
)
"""These are pydantic's phrases, regexes and Python's spellings, and our own last resorts, which name no value."""
SHIPPED = {
    "switches": "7060x6-64pe",
    "nics": "cx7-dgx",
    "servers": "gb200-nvl72",
    "modules": "osfp-800g-2vr4-ihs",
    "assemblies": "dac-800g-ihs-ihs",
    "cords": "mpo12-mm",
    "accessories": min(builtin_catalog().accessories),
}


def keys_inside(annotation):
    """Yield the key of every field, list item and table entry in an annotation, at any depth."""
    fields = {}
    if isinstance(annotation, type) and issubclass(annotation, BaseModel):
        fields = {name: field.annotation for name, field in annotation.model_fields.items()}
    elif isinstance(annotation, type) and hasattr(annotation, "_fields"):
        fields = get_type_hints(annotation)
    elif get_origin(annotation) is tuple:
        fields = {0: get_args(annotation)[0]}
    elif get_origin(annotation) is dict:
        fields = {"3": get_args(annotation)[1]}
    else:
        for argument in get_args(annotation):
            yield from keys_inside(argument)
    for name, inner in fields.items():
        yield (name,)
        yield from ((name, *key) for key in keys_inside(inner))


def with_value(data, key, value):
    """Copy the data, with this value under this key. A list on the way is cut to its first item."""
    if not key:
        return value
    if key[0] == 0:
        first = data[0] if isinstance(data, list) and data else None
        return [with_value(first, key[1:], value)]
    section = data if isinstance(data, dict) else {}
    return section | {key[0]: with_value(section.get(key[0]), key[1:], value)}


def foreign_problems(load, data, keys):
    """Try every wrong value under every key, and list the problems that are not in our words."""
    found = set()
    for key in dict.fromkeys(keys):
        for sort, value in WRONG_VALUES.items():
            if sort == "long list" and key[-1] not in ("tenants", "waivers", "same_as", "accepted"):
                continue  # No other list has a limit on its length.
            try:
                load(with_value(data, key, value))
            except InputError as error:
                found |= {str(problem) for problem in error.problems if FOREIGN_WORDS.search(str(problem))}
    return "\n".join(sorted(found))


def validate_intent(data):
    """Check an intent against its schema as `load_spec` does, without the slower steps that involve no pydantic."""
    _, problems = validate(Intent, Document(data), examples=example_value)
    if problems:
        raise InputError(*problems)


def load_catalog(data):
    return with_user_parts(builtin_catalog(), Document(data))


@pytest.mark.slow
def test_no_key_of_an_intent_gets_pydantics_words():
    assert foreign_problems(validate_intent, BASE, keys_inside(Intent)) == ""


def test_no_key_of_a_catalog_file_gets_pydantics_words():
    assert foreign_problems(load_catalog, {}, keys_inside(CatalogFile)) == ""


@pytest.mark.slow
@pytest.mark.parametrize("kind", KINDS)
def test_no_field_of_a_part_gets_pydantics_words(kind):
    entry = builtin_catalog().parts(kind)[SHIPPED[kind]].model_dump(mode="json", exclude_none=True)
    keys = [("like",), *keys_inside(KINDS[kind])]
    assert foreign_problems(lambda changed: load_catalog({kind: [changed]}), entry, keys) == ""


def intent_problems(text):
    try:
        load_spec(BASE | yaml.load(text, yaml.BaseLoader))
    except IntentError as error:
        return [str(problem) for problem in error.problems]
    return []


def part_problems(kind, text):
    try:
        load_catalog({kind: [{"id": SHIPPED[kind]} | yaml.load(text, yaml.BaseLoader)]})
    except InputError as error:
        return [str(problem).removeprefix(f"{kind}[0].") for problem in error.problems]
    return []


@pytest.mark.parametrize(
    ("template", "wrong", "message", "fix", "right"),
    [
        ("tenants: @", "a", "tenants: expected a list", "write it like @", "[{name: team-a}]"),
        ("tenants: [@]", "a", "tenants[0]: expected keys with values", "write it like @", "{name: team-a}"),
        ("tenants: [{@}]", "vni: 7", "tenants[0].name: is missing", "add a line such as `@`", "name: team-a"),
        ("server: {@}", "", "server.gpus: is missing", "add a line such as `@`", "gpus: 8"),
        (
            "switch: {spine: {ports: 64, @}}",
            "",
            "switch.spine.speed: is missing",
            "add a line such as `@`",
            "speed: 400G",
        ),
        ("site: {racks: @}", "A1", "site.racks: expected a list", "write it like @", "[{name: A1}]"),
        (
            "prices: {listed: @}",
            "a",
            "prices.listed: expected a list",
            "write it like @",
            "[{part: sn5600, price: 30000}]",
        ),
        (
            "waivers: @",
            "a",
            "waivers: expected a list",
            "write it like @",
            "[{rule: single-switch, reason: a test bed}]",
        ),
        (
            "workload: @",
            "a",
            "workload: expected keys with values",
            "write it like @",
            "{parameters: 70B, tokens_per_step: 4M, gpu_tflops: 500}",
        ),
    ],
)
def test_an_intents_fix_names_a_value_that_works(template, wrong, message, fix, right):
    assert intent_problems(template.replace("@", wrong)) == [f"{message}\n  fix: {fix.replace('@', right)}"]
    assert intent_problems(template.replace("@", right)) == []


@pytest.mark.parametrize(
    ("keys", "expected"),
    [
        ({"tenants": [{"name": "a"}] * 1001}, "tenants: has more than 1,000 items\n  fix: list at most 1,000"),
        ({"catalog": [None]}, "catalog: has an item with no value\n  fix: give it one, or remove it"),
        ({"catalog": {"version": "2"}}, "catalog.version: 2 is out of range\n  fix: use at most 1"),
        (
            {"catalog": {"switches": [{"id": "sn5600", "vendor": 7}]}},
            "catalog.switches[0].vendor: expected text, not 7\n  fix: write it like NVIDIA",
        ),
    ],
)
def test_the_exact_text_for_an_intent(keys, expected):
    with pytest.raises(IntentError) as raised:
        load_spec(BASE | keys)
    assert str(raised.value) == expected


NAME_FIX = "letters, digits, dots, hyphens and underscores, starting with a letter or a digit, such as @"


@pytest.mark.parametrize(
    ("kind", "template", "wrong", "message", "fix", "right"),
    [
        ("switches", "power_w: @", "0", "power_w: 0 is out of range", "use a number above 0, such as @", "640"),
        ("nics", "cage: {lanes: @}", "-1", "cage.lanes: -1 is out of range", "use a number above 0, such as @", "8"),
        ("servers", "rack: {servers: @}", "0", "rack.servers: 0 is out of range", "use at least @", "1"),
        ("servers", "rack: {servers: @}", "49", "rack.servers: 49 is out of range", "use at most @", "48"),
        (
            "switches",
            "modes: @",
            "[]",
            "modes: is empty",
            "list at least one item, such as @",
            "[1x800G, 2x400G, 4x200G]",
        ),
        ("switches", "modes: [@]", "[2]", "modes[0]: a list is not a port mode", "write it like @", "2x400G"),
        ("switches", "protocol: @", "fc", "protocol: 'fc' is not supported", "use one of: @, infiniband", "ethernet"),
        ("switches", "asic: @", "[a]", "asic: expected text, not a list", "write it like @", "Tomahawk 5"),
        ("switches", "asic: @", "''", "asic: is empty", "write a few words, such as @", "Model 1"),
        (
            "switches",
            "asic: @",
            "=1",
            "asic: '=1' starts with a sign, so a spreadsheet could read a formula here",
            "start with a letter or a digit, such as @",
            "Model 1",
        ),
        (
            "nics",
            "driver: @",
            "a b",
            "driver: 'a b' can't be used in file names and configs",
            f"use up to 63 {NAME_FIX}",
            "acme-1",
        ),
        (
            "nics",
            "{like: cx7-dgx, id: @}",
            "../a",
            "id: '../a' can't be used in file names and configs",
            f"use up to 63 {NAME_FIX}",
            "acme-1",
        ),
        ("nics", "reorders: @", "maybe", "reorders: 'maybe' is neither true nor false", "write @ or false", "true"),
        (
            "modules",
            "reach_m: {OM4: @}",
            "0",
            "reach_m.om4: 0 is out of range",
            "use a number above 0, such as @",
            "50",
        ),
        (
            "switches",
            "sonic: {service_ports: [{name: @, lane: 513, gbps: 10}]}",
            "eth0",
            "sonic.service_ports[0].name: 'eth0' is not the name of a SONiC port",
            "write it like @",
            "Ethernet512",
        ),
        (
            "switches",
            "sonic: {spectrum_profiles: {q_lossy: {dynamic_th: @}}}",
            "-9",
            "sonic.spectrum_profiles.q_lossy.dynamic_th: -9 is out of range",
            "use at least @",
            "-8",
        ),
        (
            "switches",
            "sonic: {spectrum_profiles: {q_lossy: {dynamic_th: @}}}",
            "low",
            "sonic.spectrum_profiles.q_lossy.dynamic_th: 'low' is not a whole number",
            "write it like @",
            "0",
        ),
    ],
)
def test_a_parts_fix_names_a_value_that_works(kind, template, wrong, message, fix, right):
    assert part_problems(kind, template.replace("@", wrong)) == [f"{message}\n  fix: {fix.replace('@', right)}"]
    assert part_problems(kind, template.replace("@", right)) == []


def test_text_that_is_too_long_is_told_the_limit():
    assert part_problems("nics", f"vendor: {'a' * 201}") == ["vendor: is 201 characters long\n  fix: use at most 200"]
    assert part_problems("nics", f"vendor: {'a' * 200}") == []
