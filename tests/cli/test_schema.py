import json
import re

import pytest
from jsonschema import Draft202012Validator
from ruamel.yaml import YAML
from support import BASE, DESIGNS, reference, run

from fabricdesign.intent import load_spec


@pytest.fixture(scope="module")
def validator():
    schema = json.loads(run("schema").stdout)
    Draft202012Validator.check_schema(schema)
    return Draft202012Validator(schema)


@pytest.mark.parametrize("path", DESIGNS, ids=lambda path: path.stem)
def test_designs_fit_as_written_and_as_resolved(validator, path):
    assert validator.is_valid(YAML(typ="safe", pure=True).load(path))
    assert validator.is_valid(load_spec(path).intent.model_dump(mode="json", exclude_none=True))


def test_the_examples_of_the_interface_fit(validator):
    examples = re.findall(r"```yaml\n(.*?)```", reference("INTERFACE.md").read_text(encoding="utf-8"), re.DOTALL)
    assert examples
    for example in examples:
        assert [error.message for error in validator.iter_errors(YAML(typ="safe", pure=True).load(example))] == []


@pytest.mark.parametrize(
    "intent",
    [
        {"gpus": 8},
        BASE | {"gpu": 8},
        BASE | {"gpus": -8},
        BASE | {"topology": {"styl": "tor"}},
        BASE | {"topology": {"style": "ring"}},
        BASE | {"switch": {"leaf": {"ports": 64, "sped": "400G"}}},
        BASE | {"tenants": [{"name": "a", "vlan": 5}]},
    ],
)
def test_unknown_keys_and_bad_values_do_not_fit(validator, intent):
    assert not validator.is_valid(intent)
