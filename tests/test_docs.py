import re
import shlex

import pytest
from support import ROOT, run
from support.docs import PAGES, refreshed


def blocks(language):
    pattern = re.compile(rf"```{language}\n(.*?)```", re.DOTALL)
    texts = [(page, text) for page in PAGES for text in pattern.findall(page.read_text(encoding="utf-8"))]
    return [pytest.param(text, id=f"{page.name}-{index}") for index, (page, text) in enumerate(texts)]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_generated_parts_are_current_and_links_lead_somewhere(page):
    text = page.read_text(encoding="utf-8")
    assert refreshed(text) == text, "run `make docs`"
    for target in re.findall(r"\]\((?!http)([^)#]+)", text):
        assert (page.parent / target).exists()


@pytest.mark.parametrize("text", [block for block in blocks("yaml") if "gpus:" in block.values[0].split()])
def test_intents_review_cleanly(text, tmp_path):
    (tmp_path / "intent.yaml").write_text(text)
    result = run("review", tmp_path / "intent.yaml")
    assert result.exit_code == 0, result.output


@pytest.mark.parametrize("text", blocks("python"))
def test_python_examples_pass(text, pytester):
    pytester.makepyfile(test_example=text)
    result = pytester.runpytest_subprocess("--design", ROOT / "designs" / "h100-1024.yaml", "-p", "no:hypothesispytest")
    assert result.ret == 0


def test_readme_commands_run_in_order(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    commands = re.findall(r"^fabricdesign (.*)", (ROOT / "README.md").read_text(encoding="utf-8"), re.MULTILINE)
    assert [run(*shlex.split(command, comments=True)).exit_code for command in commands] == [0] * len(commands)
    assert (tmp_path / "bundle" / "bom.csv").exists()
