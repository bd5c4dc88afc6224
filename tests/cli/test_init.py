import re

import pytest
from support import DESIGNS, run


@pytest.mark.slow
def test_the_starter_builds(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert run("init").exit_code == 0
    assert run("build", "intent.yaml", "-o", "out").exit_code == 0


@pytest.mark.slow
def test_the_starter_builds_with_every_comment_enabled(tmp_path):
    text, enabled = re.subn(r"(?m)^# (?= |\w+:)", "", run("init", "-").stdout)
    assert enabled > 10
    assert len(re.findall(r"(?m)^#", text)) == 1
    (tmp_path / "all.yaml").write_text(text)
    result = run("build", tmp_path / "all.yaml", "-o", tmp_path / "out")
    assert result.exit_code == 0, result.output


def test_no_file_is_overwritten(tmp_path):
    (tmp_path / "mine.yaml").write_text("mine")
    assert run("init", tmp_path / "mine.yaml").exit_code == 2
    assert (tmp_path / "mine.yaml").read_text() == "mine"


def test_examples_are_the_designs():
    assert run("init", "-", "--example", DESIGNS[0].stem).stdout == DESIGNS[0].read_text()
    result = run("init", "-", "--example", "h100-102")
    assert result.exit_code == 2
    assert "did you mean h100-1024" in result.stderr


@pytest.mark.parametrize("name", [(), ("",), ("superpod",), ("zzz",), ("../README",)])
def test_a_missing_or_wrong_name_lists_every_example_and_writes_nothing(name, tmp_path):
    result = run("init", tmp_path / "pod.yaml", "--example", *name)
    assert result.exit_code == 2
    summaries = dict(line.split(maxsplit=1) for line in result.stderr.partition("\nExamples\n")[2].splitlines())
    assert list(summaries) == sorted(path.stem for path in DESIGNS)
    assert summaries["superpod-h100"] == "NVIDIA DGX H100 SuperPOD: one scalable unit on NDR InfiniBand"
    assert summaries["inference-64"] == "An inference pod that fits one switch"
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("path", DESIGNS, ids=lambda path: path.stem)
def test_every_example_starts_with_a_whole_sentence_for_that_list(path):
    assert re.match(r"# .+\.\n", path.read_text(encoding="utf-8"))
