import json
import os
import subprocess
import sys

import pytest
from support import BASE, intent_file, run

from fabricdesign.resources import shipped_folder

SMALL = {"gpus": 64, "topology": {"min_spines": 2}}
NARROW = SMALL | {"routing": {"max_paths": 1}}
COMMANDS = {"size": [], "review": [], "build": ["-o", "out"], "paths": ["0", "9"]}


@pytest.fixture(autouse=True)
def _in_a_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def as_json(command, intent):
    result = run(command, intent, *COMMANDS[command], "--format", "json")
    return result.exit_code, json.loads(result.stdout)


def test_size_of_a_json_intent(tmp_path):
    (tmp_path / "a.json").write_text(json.dumps(BASE))
    # An SN5600 has 128 ports of 400G: 64 down and 64 up on a leaf, all down on a spine.
    expected = {"gpus": 1024, "servers": 128, "tiers": 2, "planes": 1, "leaves": 16, "spines": 8, "cores": 0}
    expected |= {"host_links": 1024, "leaf_spine_links": 1024, "spine_core_links": 0}
    status, size = as_json("size", "a.json")
    assert (status, {key: size[key] for key in expected}) == (0, expected)


@pytest.mark.parametrize("command", COMMANDS)
def test_a_clean_design_exits_0(tmp_path, command):
    intent = intent_file(tmp_path, **SMALL)
    status, data = as_json(command, intent)
    assert status == 0
    assert "errors" not in data
    text = run(command, intent, *COMMANDS[command])
    assert (text.exit_code, text.stderr) == (0, "")
    assert text.stdout


@pytest.mark.parametrize("command", ["review", "build"])
def test_error_findings_exit_1_and_write_nothing(tmp_path, command):
    status, data = as_json(command, intent_file(tmp_path, **NARROW))
    assert status == 1
    assert data["findings"][0]["severity"] == "error"
    assert [path.name for path in tmp_path.iterdir()] == ["intent.yaml"]


@pytest.mark.slow
def test_force_writes_despite_error_findings(tmp_path):
    assert run("build", intent_file(tmp_path, **NARROW), "-o", "out", "--force").exit_code == 1
    assert (tmp_path / "out/manifest.json").is_file()


@pytest.mark.parametrize("command", COMMANDS)
def test_bad_input_exits_2(tmp_path, command):
    status, data = as_json(command, intent_file(tmp_path, link_speed="fast"))
    assert status == 2
    assert [(error["line"], error["column"], error["key"]) for error in data["errors"]] == [(3, 13, "link_speed")]


def test_an_error_of_a_later_stage_is_placed_in_the_file(tmp_path):
    intent_file(tmp_path, addressing={"fabric_links": "10.64.0.0/26"})
    result = run("review", "intent.yaml")
    assert (result.exit_code, result.stdout) == (2, "")
    assert result.stderr.startswith("intent.yaml:5:17: addressing.fabric_links: ")


@pytest.mark.parametrize("command", COMMANDS)
def test_our_bug_exits_3(tmp_path, monkeypatch, command):
    monkeypatch.setattr("fabricdesign.compiler.topology.size", lambda spec, catalog: 1 / 0)
    status, data = as_json(command, intent_file(tmp_path))
    assert status == 3
    assert "ZeroDivisionError" in data["errors"][0]["message"]


def test_rules_lists_the_same_rules_both_ways():
    names = [row["rule"] for row in json.loads(run("rules", "--format", "json").stdout)["rules"]]
    text = run("rules").stdout
    assert names
    assert [name for name in names if name not in text] == []


def modules_imported_by(*arguments):
    command = [sys.executable, "-X", "importtime", "-m", "fabricdesign", *arguments]
    imports = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    return {line.rpartition("|")[2].strip() for line in imports.splitlines()}


@pytest.mark.sweep
@pytest.mark.parametrize("arguments", [["--help"], ["size", "intent.yaml"]], ids=lambda arguments: arguments[0])
def test_quick_commands_load_no_solver(tmp_path, arguments):
    intent_file(tmp_path)
    assert modules_imported_by(*arguments) & {"typer", "ortools", "networkx"} == {"typer"}


@pytest.mark.slow
def test_the_demos_review_loads_only_what_it_uses():
    modules = modules_imported_by("review", shipped_folder("designs") / "h100-1024.yaml")
    assert {"numpy", "fabricdesign.checks"} <= modules
    libraries = {"charset_normalizer", "jinja2", "networkx", "numba", "numpy.ma", "openpyxl", "ortools.sat", "pandas"}
    features = {"fabricdesign.configs.hosts.files", "fabricdesign.files.tables", "fabricdesign.report.html"}
    assert modules & (libraries | features) == set()


@pytest.mark.parametrize("arguments", [["init", "-"], ["rules"]], ids=["plain text", "a table"])
def test_a_closed_pipe_ends_quietly(arguments):
    reader, writer = os.pipe()
    os.close(reader)
    command = [sys.executable, "-m", "fabricdesign", *arguments]
    buffered = os.environ | {"PYTHONUNBUFFERED": ""}
    result = subprocess.run(command, stdout=writer, stderr=subprocess.PIPE, env=buffered)
    os.close(writer)
    assert (result.returncode, result.stderr) == (141, b"")
