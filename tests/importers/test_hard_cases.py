"""The inputs in tests/data/cases. Many are still read wrongly, but none may crash a command or break its JSON."""

import json

import pytest
from support import DATA, data_cases, run

from fabricdesign.cli.exit_status import BAD_INPUT, FINDINGS


def cases_in(folder):
    return [pytest.param(folder, *case.values, id=case.id) for case in data_cases(f"cases/{folder}/cases.yaml")]


def refuse_constant(name):
    raise ValueError(f"{name} is not valid JSON")


@pytest.mark.sweep
@pytest.mark.parametrize(("folder", "case"), [*cases_in("cabling"), *cases_in("quotes")])
def test_a_hard_input_gives_valid_json_and_no_internal_error(monkeypatch, folder, case):
    monkeypatch.chdir(DATA / "cases" / folder)
    result = run(*case["args"], "--format", "json")
    assert result.exit_code in (0, FINDINGS, BAD_INPUT), result.stderr
    printed = json.loads(result.stdout, parse_constant=refuse_constant)
    assert ("errors" in printed) == (result.exit_code == BAD_INPUT)
    # A case whose file has gone would pass as bad input.
    assert "can't be read" not in result.stderr
