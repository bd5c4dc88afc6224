import json
from xml.etree import ElementTree

import jsonschema
import pytest
import xmlschema
from markdown_it import MarkdownIt
from support import reference, run

REASON = "<b>@all</b> | `see` [#1](http://x) & *more* \u00e9"
INTENT = f"""\
gpus: 16
oversubscription: 1:1
link_speed: 400G
requirements:
  max_hops: 1
  max_power_kw: 0.1
waivers:
  - rule: required-power
    reason: "{REASON}"
"""


@pytest.fixture
def reviewed(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def review(form, *options, text=INTENT):
        (tmp_path / "hall a.yaml").write_text(text, encoding="utf-8")
        return run("review", tmp_path / "hall a.yaml", "--format", form, *options)

    return review


def sarif_results(result):
    log = json.loads(result.stdout)
    schema = json.loads(reference("formats/schemas/sarif-schema-2.1.0.json").read_text())
    jsonschema.validators.validator_for(schema)(schema).validate(log)
    (sarif_run,) = log["runs"]
    assert {found["ruleId"] for found in sarif_run["results"]} <= {
        rule["id"] for rule in sarif_run["tool"]["driver"]["rules"]
    }
    return {found["ruleId"]: found | found["locations"][0]["physicalLocation"] for found in sarif_run["results"]}


def junit_suite(result):
    xmlschema.XMLSchema(reference("formats/schemas/junit-10.xsd")).validate(result.stdout)
    return ElementTree.fromstring(result.stdout)[0]


def test_sarif_points_at_the_intents_lines(reviewed):
    results = sarif_results(reviewed("sarif"))
    assert {rule: (found["level"], found["region"]["startLine"]) for rule, found in results.items()} == {
        "required-hops": ("error", 5),
        "single-switch": ("warning", 1),
        "required-power": ("note", 6),
    }
    assert results["required-hops"]["artifactLocation"]["uri"] == "hall%20a.yaml"
    assert results["required-power"]["suppressions"][0]["justification"] == REASON
    moved = sarif_results(reviewed("sarif", text="# A comment.\n" + INTENT))["required-hops"]
    assert (moved["region"]["startLine"], moved["partialFingerprints"]) == (
        6,
        results["required-hops"]["partialFingerprints"],
    )


@pytest.mark.parametrize(
    ("options", "failed"), [((), {"required-hops"}), (["--strict"], {"required-hops", "single-switch"})]
)
def test_junit_has_a_case_for_each_rule(reviewed, options, failed):
    suite = junit_suite(reviewed("junit", *options))
    assert {case.get("name") for case in suite.findall("testcase[failure]")} == failed
    assert (suite.get("tests"), suite.get("failures"), suite.get("skipped")) == (str(len(suite)), str(len(failed)), "1")
    assert "hall a.yaml:5: error" in suite.find("testcase[@name='required-hops']/failure").text


def test_markdown_shows_the_users_text_as_it_is(reviewed):
    page = ElementTree.fromstring(f"<p>{MarkdownIt().enable('table').render(reviewed('markdown').stdout)}</p>")
    assert page.find("h2").text == "fabric: FAIL: 1 error, 1 warning, 1 waived"
    assert not page.findall(".//td/*")
    assert f"reason: {REASON}" in [(cell.text or "").replace("\u200b", "") for cell in page.iter("td")]


def test_bad_input_is_reported_in_each_form(reviewed):
    results = {form: reviewed(form, text=INTENT.replace("400G", "fast")) for form in ("sarif", "junit", "markdown")}
    assert {result.exit_code for result in results.values()} == {2}
    assert sarif_results(results["sarif"])["bad-input"]["region"] == {"startLine": 3, "startColumn": 13}
    assert junit_suite(results["junit"]).get("errors") == "1"
    assert "hall a.yaml:3" in results["markdown"].stdout


def test_strict_fails_on_warnings(reviewed, tmp_path):
    plain = INTENT.partition("requirements")[0]
    assert [reviewed("json", *options, text=plain).exit_code for options in ((), ["--strict"])] == [0, 1]
    assert run("build", "hall a.yaml", "-o", "out", "--strict").exit_code == 1
    assert not (tmp_path / "out").exists()
