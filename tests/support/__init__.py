"""Shared by all tests: the three-line intent, the reference data, and the command line."""

import csv
import importlib.util
import os
import pickle
import re
import shutil
import sys
from functools import cache, lru_cache
from pathlib import Path

import pytest
import yaml
from typer.testing import CliRunner

import fabricdesign
from fabricdesign.cli import app

ROOT = Path(__file__).parents[2]
DESIGNS = sorted((ROOT / "designs").glob("*.yaml"))
DATA = ROOT / "tests/data"
REFERENCE = (ROOT / os.environ.get("FABRICDESIGN_REFERENCE_DATA", "../shared")).resolve()
BASE = {"gpus": 1024, "oversubscription": "1:1", "link_speed": "400G"}
EFFORT = int(os.environ.get("FABRICDESIGN_FUZZ_EFFORT", "1"))
"""Multiplies the examples that fuzzing and other random tests try."""
NO_REFERENCE = "the reference data is absent: set FABRICDESIGN_REFERENCE_DATA"
_FILE_NAME = re.compile(r"'baseline'|Path\(|'/|\.(csv|json|xlsx|ya?ml)'")


def design(**keys):
    """The three-line intent, with these keys added or replaced. Designs are immutable, so tests share them."""
    intent = BASE | keys
    if _FILE_NAME.search(repr(intent)):
        return fabricdesign.load(intent)  # The file may have changed.
    return shared_design(pickle.dumps(intent))


@lru_cache(maxsize=256)
def shared_design(pickled_intent):
    return fabricdesign.load(pickle.loads(pickled_intent))


def reference(path):
    """Find an upstream schema or file, which keeps its own license and so is not in this repository."""
    if not (REFERENCE / path).exists():
        pytest.skip(NO_REFERENCE)
    return REFERENCE / path


def parse_yaml(text):
    """Parse with libyaml, which is ten times as fast as `yaml.safe_load`."""
    return yaml.load(text, yaml.CSafeLoader)


def data_cases(path, section=None):
    """Give the rows of a file in tests/data as test parameters."""
    data = parse_yaml((DATA / path).read_text(encoding="utf-8"))
    rows = data[section] if section else data
    return [pytest.param(row, id=row["id"]) for row in rows]


@cache
def reference_module(path):
    """One of the reference validators, imported where it lies."""
    spec = importlib.util.spec_from_file_location(path.removesuffix(".py").replace("/", "_"), reference(path))
    sys.modules[spec.name] = module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


def program(name, package):
    return shutil.which(name) or pytest.skip(f"{name} is not installed (Debian package {package})")


def run(*arguments):
    return CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)


def intent_file(folder, **keys):
    (folder / "intent.yaml").write_text(yaml.safe_dump(BASE | keys, sort_keys=False), encoding="utf-8")
    return folder / "intent.yaml"


def table(path):
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))
