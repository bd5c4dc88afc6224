import json
import os
import re
import shlex
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest
import typer.main
import yaml
from support import DATA, ROOT, design, run
from support.damage import with_cells
from support.docs import PAGES, refreshed
from support.output_schemas import printed_schema
from support.package_copy import PackageCopy

import fabricdesign
from fabricdesign.checks import design_review
from fabricdesign.cli import app
from fabricdesign.configs import render_configs
from fabricdesign.intent.schema.keys import described_keys

EXTENDING = ROOT / "docs/development.md"
EXAMPLES = DATA / "extending"


def read(page):
    return (ROOT / page).read_text(encoding="utf-8")


def fenced(page, language):
    return re.findall(rf"```{language}\n(.*?)```", read(page), re.DOTALL)


def section(page, title):
    return read(page).split(f"\n## {title}\n")[1].split("\n## ")[0]


def table_rows(text):
    """The cells of each row that has code in it."""
    return [line.split("|")[1:-1] for line in text.splitlines() if line.startswith("|") and "`" in line]


def code(text):
    return re.findall("`(.+?)`", text)


def anchors(page):
    titles = re.findall("^#+ (.*)", read(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in titles}


def blocks(language, but=None):
    texts = [(page, text) for page in PAGES if page != but for text in fenced(page, language)]
    return [pytest.param(text, id=f"{page.name}-{index}") for index, (page, text) in enumerate(texts)]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_generated_parts_are_current_and_links_lead_somewhere(page):
    text = page.read_text(encoding="utf-8")
    assert refreshed(text) == text, "run `make docs`"
    for target, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)", text):
        path = page.parent / target if target else page
        assert path.exists()
        assert not anchor or anchor in anchors(path)


def test_the_readme_lists_every_page():
    assert [page for page in PAGES[1:] if f"({page.relative_to(ROOT)})" not in section("README.md", "Docs")] == []


def test_the_architecture_has_the_layers_that_are_enforced():
    layers = tomllib.loads(read("pyproject.toml"))["tool"]["importlinter"]["contracts"][0]["layers"]
    rows = table_rows(section("docs/development.md", "Architecture"))
    assert [set(code(row[0])) for row in rows] == [set(layer.split(" | ")) for layer in layers]


def test_every_command_is_listed_and_its_help_explains_every_option():
    commands = typer.main.get_command(app).commands
    overview = table_rows(read("docs/commands.md").split("\n## ")[0])
    assert {code(row[0])[0].split()[0] for row in overview} == set(commands)
    for row in overview:
        options = {option for each in commands[code(row[0])[0].split()[0]].params for option in each.opts}
        assert set(re.findall(r"(?<=[` ])--?[a-z-]+", " ".join(row))) <= options
    for name, command in commands.items():
        assert [each.name for each in command.params if each.opts[0][0] == "-" and not each.help] == [], name


@pytest.mark.slow
def test_the_json_fields_that_scripts_need_exist():
    rows = table_rows(section("docs/commands.md", "JSON"))
    assert rows
    for name, paths, _ in rows:
        first = code(paths)[0]
        for path in code(paths):
            schema = printed_schema(code(name)[0])
            for step in (first.rpartition(".")[0] + path if path[0] == "." else path).split("."):
                schema = schema["properties"][step.removesuffix("[]")]
                schema = schema["items"] if step.endswith("[]") else schema
            assert schema["description"]


def test_the_intents_reference_has_every_default():
    page = read("docs/intent.md")
    for key, description in described_keys():
        default = description.partition("Default: ")[2].removesuffix(".")
        assert re.search(rf"`{key[-1]}`(\n\n)?.*{re.escape(default)}", page), key


def test_every_rule_is_listed_in_a_short_sentence_and_explained_by_its_command():
    listed = re.findall(r"^- `(.+?)`: (.*)", read("docs/rules.md"), re.MULTILINE)
    explained = json.loads(run("rules", "--format", "json").stdout)["rules"]
    assert sorted(name for name, _ in listed) == sorted(rule["rule"] for rule in explained)
    assert [name for name, summary in listed if len(summary.split()) > 30] == []
    assert "sustained incast" in " ".join(run("rules", "ecn-before-pfc").stdout.split())
    assert "listen range" in " ".join(run("rules", "bgp-password").stdout.split())


def test_the_public_api_exists():
    built = design(gpus=256, requirements={"max_hops": 2})
    review = fabricdesign.review(built, strict=False)
    objects = {"Design": built, "Fabric": built.fabric, "Review": review, "Finding": review.findings[0]}
    rows = table_rows(section("docs/commands.md", "Python"))[1:]
    names = [name.split("(")[0] for row in rows if len(row) == 2 for name in code(row[0])]
    assert sorted(names) == sorted(fabricdesign.__all__)
    assert all(getattr(fabricdesign, name) for name in names)
    for owner, paths, _ in (row for row in rows if len(row) == 3):
        first = code(paths)[0]
        for path in code(paths):
            value = objects[owner.strip()]
            for step in (first.rpartition(".")[0] + path if path[0] == "." else path).split("."):
                value = getattr(value, re.match(r"\w+", step)[0])
                value = value(**dict.fromkeys(re.findall(r"(\w+)=", step), ())) if "(" in step else value
                value = next(iter(value)) if step.endswith("[]") else value


@pytest.mark.slow
@pytest.mark.parametrize("text", [block for block in blocks("yaml") if "gpus:" in block.values[0].split()])
def test_intents_review_cleanly(text, tmp_path):
    (tmp_path / "intent.yaml").write_text(text)
    result = run("review", tmp_path / "intent.yaml")
    assert result.exit_code == 0, result.output


@pytest.mark.slow
@pytest.mark.parametrize("text", blocks("python", but=EXTENDING))
def test_python_examples_pass(text, pytester):
    pytester.makepyfile(test_example=text)
    result = pytester.runpytest_subprocess("--design", ROOT / "designs" / "h100-1024.yaml", "-p", "no:hypothesispytest")
    assert result.ret == 0


@pytest.mark.slow
def test_readme_commands_run_in_order(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    commands = re.findall(r"^fabricdesign (.*)", (ROOT / "README.md").read_text(encoding="utf-8"), re.MULTILINE)
    assert [run(*shlex.split(command, comments=True)).exit_code for command in commands] == [0] * len(commands)
    assert (tmp_path / "bundle" / "bom.csv").exists()


@pytest.mark.slow
def test_the_tutorial_runs_in_order_and_prints_what_it_shows(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    printed = ""
    for language, text in re.findall(r"```(sh|text)\n(.*?)```", read("docs/tutorial.md"), re.DOTALL):
        if language == "text":
            for line in text.splitlines():
                pattern = ".*".join(re.escape(" ".join(part.split())) for part in line.split("..."))
                assert re.search(pattern, re.sub(" +", " ", printed)), f"{line}\nis not in\n{printed}"
            continue
        for command in re.findall(r".*<<EOF\n(?s:.*?)EOF\n|.+", text):
            if command.startswith("fabricdesign "):
                result = run(*shlex.split(command, comments=True)[1:])
                assert result.exit_code == command.endswith("# exits 1"), result.output
                printed = result.stdout
            else:
                subprocess.run(["sh", "-ec", command], check=True)


def added(index, name):
    """What a Python example in the guide to extending defines."""
    names = {}
    exec(fenced(EXTENDING, "python")[index], names)
    return names[name]


def test_the_added_switch_gets_configs():
    built = fabricdesign.load(EXAMPLES / "intent.yaml")
    assert {switch.model.id for switch in built.fabric.switches} == {"acme-32"}
    assert {name for name, _, _ in render_configs(built)} == {switch.name for switch in built.fabric.switches}


def test_the_added_rule_fires(monkeypatch):
    monkeypatch.setattr(design_review, "_ON_DESIGN", [added(0, "long_cable")])
    built = design(gpus=256)
    assert not fabricdesign.review(built).findings
    (finding,) = fabricdesign.review(with_cells(built, "cables.length_m", 0, 60)).findings
    assert (finding.rule, finding.subject) == ("long-cable", str(built.fabric.link(0)))


@pytest.mark.slow
def test_the_added_os_renders_and_refuses(tmp_path):
    package = PackageCopy(tmp_path)
    package.add("fabricdesign/nos/data/acme.yaml", read(EXAMPLES / "acme.yaml"))
    package.add("fabricdesign/configs/platforms/acme.py", read(EXAMPLES / "acme.py"))
    package.add("templates/acme/acme.conf.j2", read(EXAMPLES / "acme.conf.j2"))
    intent = read(EXAMPLES / "intent.yaml").replace("[eos]", "[acme]")

    package.add("intent.yaml", intent)
    review = package.run("review", "intent.yaml")
    assert (review.returncode, "acme has no EVPN" in review.stdout) == (1, True), review.stderr

    package.add("intent.yaml", intent + "routing: {overlay: none}\n")
    build = package.run("build", "intent.yaml", "-o", "bundle")
    assert build.returncode == 0, build.stdout + build.stderr
    config = (tmp_path / "bundle/configs/leaf001/acme.conf").read_text()
    assert (config.count("\ninterface port"), config.count("\nneighbor 10.")) == (64, 32)


@pytest.mark.slow
def test_the_teams_repository_passes_its_own_job(tmp_path):
    blocks = re.findall(r"```(?:yaml|python)\n(.*?)```", (ROOT / "docs/ci.md").read_text(encoding="utf-8"), re.S)
    for name, text in zip(("designs/hall-a.yaml", "tests/test_invariants.py"), blocks, strict=False):
        (tmp_path / name).parent.mkdir()
        (tmp_path / name).write_text(text, encoding="utf-8")
    steps = yaml.safe_load(blocks[-1])["jobs"]["review"]["steps"]
    script = "\n".join(step["run"] for step in steps if not step.get("run", "pip").startswith("pip"))
    places = {"PATH": f"{Path(sys.executable).parent}:{os.environ['PATH']}", "GITHUB_STEP_SUMMARY": "summary.md"}
    result = subprocess.run(["sh", "-ec", script], cwd=tmp_path, env=places, capture_output=True, text=True)
    assert (result.returncode, "test_invariants.py ..." in result.stdout) == (0, True), result.stdout + result.stderr
    assert "PASS: 1 note, 1 waived" in (tmp_path / "summary.md").read_text()
