"""`schema COMMAND` describes every field that a command prints.

`lab`, `transports` and `catalog --platform` are checked beside their own tests, which have what they need to run.
"""

import json
import shlex

import pytest
import typer.main
import yaml
from jsonschema import Draft202012Validator
from support import BASE, run
from support.output_schemas import objects, printed_schema, schema_errors

from fabricdesign.cli import app
from fabricdesign.queries.output_schema import RESULT_TYPES

WORKLOAD = {"parameters": "1B", "tokens_per_step": "1M", "gpu_tflops": 495}
INTENTS = {
    "plain": {"gpus": 256},
    "full": {"gpus": 128, "frontend": True, "management": True, "topology": {"grow_to": 256}, "workload": WORKLOAD},
    "infiniband": {"gpus": 64, "transport": "infiniband"},
    "tiny": {"gpus": 12, "server": {"gpus": 1}, "topology": {"servers_per_leaf": 4, "uplinks_per_leaf": 4}},
    "grown": {"gpus": 512, "baseline": "bundle"},
}
KEEP = "--keep transport,style,planes,oversubscription,fiber,switch"


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """Write intents, a bundle, and a cable list and a quote with mistakes."""
    folder = tmp_path_factory.mktemp("schemas")
    for name, keys in INTENTS.items():
        (folder / f"{name}.yaml").write_text(yaml.safe_dump(BASE | keys))
    assert run("build", folder / "plain.yaml", "-o", folder / "bundle").exit_code == 0
    header, first, second, _, *rest = (folder / "bundle/links.csv").read_text().splitlines()
    crossed = [first.replace("rail0", "rail1"), second.replace("rail1", "rail0")]
    (folder / "found.csv").write_text("\n".join([header, *crossed, *rest]))
    (folder / "quote.csv").write_text("part,quantity\nsn5600,2\nunheard-of,1\n")
    return folder


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "command"),
    [
        ("size", "size full.yaml"),
        ("size", "size grown.yaml"),
        ("review", "review full.yaml"),
        ("review", "review infiniband.yaml"),
        ("review", "review plain.yaml --fail spine001"),
        ("review --cables", "review --cables found.csv"),
        ("review --configs", "review --configs bundle/configs"),
        ("build", "build grown.yaml -o grown"),
        ("paths", "paths plain.yaml 0 255"),
        ("simulate", "simulate full.yaml"),
        ("simulate", "simulate plain.yaml --fail spine001"),
        ("simulate", "simulate plain.yaml --fail-random 2 --draws 2"),
        ("simulate", "simulate tiny.yaml --packets --duration 50us"),
        ("tune", "tune tiny.yaml --trials 2 --nic-model nvidia --queue-pairs 1 --duration 50us"),
        ("explore", f"explore plain.yaml {KEEP}"),
        ("explore --pick", "explore plain.yaml --pick sn5600/rail-optimized/1/1:1/any -o picked.yaml"),
        ("diff", "diff bundle grown.yaml --show leaf001"),
        ("audit", "audit plain.yaml found.csv"),
        ("audit --bom", "audit plain.yaml --bom quote.csv"),
        ("audit --configs", "audit grown.yaml --configs bundle/configs"),
        ("catalog", "catalog"),
        ("catalog", "catalog sn5600"),
        ("catalog", "catalog nic_models"),
        ("rules", "rules"),
        ("errors", "size found.csv"),
        ("errors", "rules absent"),
    ],
)
def test_real_output_fits_its_schema_and_has_no_other_field(folder, monkeypatch, name, command):
    monkeypatch.chdir(folder)
    document = json.loads(run(*shlex.split(command), "--format", "json").stdout)
    assert ("errors" in document) == (name == "errors"), document
    assert schema_errors(name, document) == []


@pytest.mark.sweep
@pytest.mark.parametrize("name", RESULT_TYPES)
def test_every_field_has_a_description(name):
    schema = printed_schema(name)
    Draft202012Validator.check_schema(schema)
    fields = [field for each in objects(schema) for field in each["properties"].items()]
    assert fields
    assert [field for field, described in fields if not described["description"]] == []


def test_every_command_that_prints_json_has_a_schema():
    commands = typer.main.get_command(app).commands
    with_json = {name for name, command in commands.items() if any("--format" in each.opts for each in command.params)}
    assert with_json - {"schema"} == {name.split()[0] for name in RESULT_TYPES} - {"errors"}


@pytest.mark.parametrize(
    ("change", "said"),
    [
        ({"leaves": "4"}, "$.leaves"),
        ({"leafs": 4}, "'leafs' was unexpected"),
        ({"switches": [{}]}, "'role' is a required property"),
        ({"rewiring_trade": None}, "$.rewiring_trade"),
    ],
)
def test_a_wrong_document_does_not_fit(folder, change, said):
    document = json.loads(run("size", folder / "plain.yaml", "--format", "json").stdout)
    assert said in "\n".join(schema_errors("size", document | change))


def test_a_later_release_may_add_fields():
    assert Draft202012Validator(printed_schema("errors")).is_valid({"errors": [], "added": 1})


def test_a_variant_may_be_named_in_one_word():
    assert printed_schema("review-cables") == printed_schema("review --cables") != printed_schema("review")


@pytest.mark.parametrize(("name", "fix"), [("reviw", "did you mean review"), ("init", "use one of: size, review,")])
def test_an_unknown_name_is_refused(name, fix):
    result = run("schema", name)
    assert (result.exit_code, result.stdout) == (2, "")
    assert fix in result.stderr
