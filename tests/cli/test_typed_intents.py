"""Intents as people type them."""

import json

import pytest
from support import DATA, data_cases, intent_file, parse_yaml, run

CASES = "intents/cases.yaml"


def text_of(case):
    if "text" in case:
        return case["text"]
    base = parse_yaml((DATA / CASES).read_text(encoding="utf-8"))["base"]
    lines = {line.partition(":")[0]: line for line in (base + case["set"]).splitlines()}
    return "\n".join(lines.values()) + "\n"


@pytest.mark.sweep
@pytest.mark.parametrize("case", data_cases(CASES, "cases"))
def test_case(case, tmp_path, monkeypatch):
    # Relative paths, so that no word can be found in the name of the test's folder.
    monkeypatch.chdir(tmp_path)
    (tmp_path / "a.yaml").write_bytes(text_of(case).encode())
    if case.get("same"):
        typed, plain = (run("size", file, "--format", "json") for file in ("a.yaml", intent_file(tmp_path)))
        assert typed.exit_code == 0
        assert json.loads(typed.stdout) == json.loads(plain.stdout)
        return
    result = run("build", "a.yaml", "-o", "out")
    if "refused" in case:
        assert result.exit_code in (1, 2)
        assert [path.name for path in tmp_path.iterdir()] == ["a.yaml"]
        assert "Traceback" not in result.output
        assert [word for word in case["refused"] if word.lower() not in result.output.lower()] == []
    else:
        assert result.exit_code == 0
        assert any(case["config_has"] in file.read_text() for file in tmp_path.glob("out/configs/*/*"))
