"""`review --configs` as a command: its formats, its waivers, its cabling, and the pytest plugin."""

import json
import re
import shutil

import jsonschema
import pytest
from support import intent_file, reference, run

SECRET = "hunter2hunter2"
NO_PFC = ("   priority-flow-control on\n", "")


@pytest.fixture(scope="module")
def bundle(tmp_path_factory):
    folder = tmp_path_factory.mktemp("configs")
    topology = {"min_spines": 2, "servers_per_leaf": 1, "style": "tor"}
    intent = intent_file(folder, gpus=32, switch="7060dx5-64s", topology=topology)
    assert run("build", intent, "-o", folder / "bundle").exit_code == 0
    return folder / "bundle"


@pytest.fixture
def backups(bundle, tmp_path, monkeypatch):
    """The bundle's configs, where leaf003 has lost PFC and holds a secret."""
    monkeypatch.chdir(tmp_path)
    shutil.copytree(bundle / "configs", "backups")
    file = tmp_path / "backups/leaf003/startup-config"
    secrets = f"username ops secret 0 {SECRET}\nsnmp-server community {SECRET} ro\nqos frobnicate {SECRET}\n"
    file.write_text(secrets + file.read_text().replace(*NO_PFC))
    # A line that is not understood is a second fault if no peer has its like.
    peer = tmp_path / "backups/leaf004/startup-config"
    peer.write_text("qos frobnicate\n" + peer.read_text())
    return "backups"


def reviewed(*arguments):
    return json.loads(run("review", "--configs", *arguments, "--format", "json").stdout)


def serious(data):
    return [finding for finding in data["findings"] if finding["severity"] != "note"]


@pytest.mark.slow
def test_a_bundle_reads_back_clean_with_its_links_and_paths(bundle):
    data = reviewed(bundle, "--strict")
    planned = json.loads((bundle / "review.json").read_text())
    assert (data["verdict"], serious(data)) == ("pass", [])
    for count in ("leaves", "spines", "leaf_spine_links"):
        assert data["size"][count] == planned["size"][count]
    assert data["paths"]["least"] == planned["paths"]["least"]


def test_with_cables_the_servers_and_the_bisection_are_the_designs(bundle):
    data = reviewed(bundle / "configs", "--cables", bundle / "links.csv")
    planned = json.loads((bundle / "review.json").read_text())
    assert data["configs"]["links"] == {"cables": planned["size"]["leaf_spine_links"]}
    assert data["size"]["servers"] == planned["size"]["servers"]
    assert data["bisection"]["lower_gbps"] == planned["bisection"]["lower_gbps"]


@pytest.mark.parametrize("names", [("leaf001", "spine001"), ("leaf001", "leaf002", "spine001")])
def test_some_of_a_healthy_fabric_s_configs_get_no_warning_and_no_bisection_of_zero(bundle, names):
    data = reviewed(*(bundle / "configs" / name for name in names))
    assert serious(data) == []
    assert data["bisection"] is None or data["bisection"]["lower_gbps"] > 0


def with_shutdowns(bundle, folder, names, pattern, has_cables):
    """Review the bundle with `shutdown` after the first line that matches, on some switches."""
    shutil.copytree(bundle / "configs", folder / "configs")
    for name in names:
        file = folder / "configs" / name / "startup-config"
        text, count = re.subn(rf"(?m)^{pattern}.*\n", r"\g<0>   shutdown\n", file.read_text(), count=1)
        assert count
        file.write_text(text)
    return reviewed(folder / "configs", *(["--cables", bundle / "links.csv"] if has_cables else []))


@pytest.mark.parametrize("has_cables", [False, True])
def test_a_spine_whose_bgp_is_shut_takes_its_half_of_the_bisection(bundle, tmp_path, has_cables):
    whole = with_shutdowns(bundle, tmp_path / "whole", [], "", has_cables)
    data = with_shutdowns(bundle, tmp_path, ["spine001"], "router bgp", has_cables)
    assert whole["size"]["spines"] == 2
    assert data["bisection"]["lower_gbps"] * 2 == whole["bisection"]["lower_gbps"]
    assert data["size"]["leaf_spine_links"] * 2 == whole["size"]["leaf_spine_links"]


@pytest.mark.parametrize("has_cables", [False, True])
def test_a_shut_uplink_is_out_of_the_figures(bundle, tmp_path, has_cables):
    data = with_shutdowns(bundle, tmp_path, ["leaf001"], r"   ip address 10\.64\.", has_cables)
    planned = json.loads((bundle / "review.json").read_text())
    assert data["size"]["leaf_spine_links"] == planned["size"]["leaf_spine_links"] - 1
    assert data["paths"]["least"] < planned["paths"]["least"]


@pytest.mark.parametrize("has_cables", [False, True])
@pytest.mark.parametrize(("names", "leaves"), [(["leaf001"], 1), (["spine001", "spine002"], 4)])
def test_a_leaf_without_a_session_that_is_up_is_cut_off(bundle, tmp_path, has_cables, names, leaves):
    data = with_shutdowns(bundle, tmp_path, names, "router bgp", has_cables)
    errors = [finding for finding in data["findings"] if finding["severity"] == "error"]
    assert [finding["rule"] for finding in errors] == ["leaf-cut-off"] * leaves
    assert errors[0]["devices"] == ["leaf001"]
    assert data["paths"]["least"] == 0


def test_a_drained_leaf_may_be_cut_off(bundle, tmp_path):
    with_shutdowns(bundle, tmp_path, ["leaf001"], "router bgp", has_cables=True)
    file = tmp_path / "configs/leaf001/startup-config"
    file.write_text(file.read_text().replace("DRAIN permit 10\n", "DRAIN permit 10\n   set as-path prepend 1 1 1\n"))
    data = reviewed(tmp_path / "configs", "--cables", bundle / "links.csv")
    assert serious(data) == []
    assert "leaf-cut-off" in [finding["rule"] for finding in data["findings"]]


def test_cabling_without_its_flag_is_refused_with_the_flag(bundle):
    result = run("review", "--configs", bundle / "configs", bundle / "links.csv")
    assert result.exit_code == 2
    assert "add --cables" in result.stderr


@pytest.mark.parametrize("form", ["text", "json", "markdown", "junit", "sarif"])
def test_every_format_has_the_file_and_the_fix_s_lines_and_no_secret(backups, form):
    result = run("review", "--configs", backups, "--format", form, "--verbose")
    assert result.exit_code == 1
    assert "backups/leaf003/startup-config" in result.stdout
    assert "priority-flow-control on" in result.stdout
    assert SECRET not in result.output


def test_sarif_is_valid_and_points_at_the_line_that_json_names(backups):
    log = json.loads(run("review", "--configs", backups, "--format", "sarif").stdout)
    schema = json.loads(reference("formats/schemas/sarif-schema-2.1.0.json").read_text())
    jsonschema.validators.validator_for(schema)(schema).validate(log)
    locations = [result["locations"][0]["physicalLocation"] for result in log["runs"][0]["results"]]
    places = [f"{each['artifactLocation']['uri']}:{each['region']['startLine']}" for each in locations]
    assert places == [finding["place"] for finding in reviewed(backups)["findings"]]


@pytest.mark.parametrize(
    ("devices", "is_waived"), [("", True), ("devices: LEAF00*, ", True), ("devices: [leaf001], ", False)]
)
def test_a_waiver_accepts_only_its_own_switches(backups, tmp_path, devices, is_waived):
    (fault,) = serious(reviewed(backups))
    assert fault["devices"] == ["leaf003"]
    (tmp_path / "waivers.yaml").write_text(f"waivers:\n- {{rule: {fault['rule']}, {devices}reason: being replaced}}\n")
    data = reviewed(backups, "--waivers", "waivers.yaml")
    assert (data["verdict"] == "pass") == is_waived
    stale = [finding["place"] for finding in data["findings"] if finding["rule"] == "stale-waiver"]
    assert stale == ([] if is_waived else ["waivers.yaml:2"])


def test_a_waiver_without_a_reason_is_refused_at_its_line(backups, tmp_path):
    (tmp_path / "waivers.yaml").write_text("waivers:\n- rule: pfc-missing\n")
    result = run("review", "--configs", backups, "--waivers", "waivers.yaml")
    assert result.exit_code == 2
    assert "waivers.yaml:2:" in result.stderr


@pytest.mark.slow
def test_pytest_fails_just_the_broken_rule(backups, tmp_path, pytester):
    (fault,) = serious(reviewed(tmp_path / backups))
    result = pytester.runpytest("--running-configs", tmp_path / backups)
    assert result.parseoutcomes()["failed"] == 1
    result.stdout.fnmatch_lines(["*leaf003/startup-config:*", f"FAILED *::{fault['rule']}*"])
