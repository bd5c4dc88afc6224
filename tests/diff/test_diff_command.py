import hashlib
import json
import shutil

import pytest
from support import intent_file, run, table


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    folder = tmp_path_factory.mktemp("old")
    run("build", intent_file(folder, gpus=16), "-o", folder / "bundle")
    return folder


@pytest.fixture
def bundle(built, tmp_path):
    return shutil.copytree(built / "bundle", tmp_path / "bundle")


def edit_manifest(bundle, section, key, value):
    manifest = json.loads((bundle / "manifest.json").read_text())
    manifest[section][key] = value
    (bundle / "manifest.json").write_text(json.dumps(manifest))


@pytest.mark.slow
def test_a_design_against_its_own_manifest_is_empty(built, tmp_path):
    arguments = "diff", built / "bundle" / "manifest.json", built / "intent.yaml"
    data = json.loads(run(*arguments, "--format", "json", "--csv", tmp_path / "work.csv").stdout)
    assert data["same_build"]
    lists = data["cables"]["rows"], data["buy"]["lines"], data["old"]["notices"], table(tmp_path / "work.csv")
    assert lists == ([], [], [], [])
    assert {figure["change"] for figure in data["figures"].values()} <= {0, None}
    assert "the same parts" in run(*arguments).stdout


def test_the_summary_fits_a_screen_and_marks_estimates(built, tmp_path):
    result = run("diff", built / "intent.yaml", intent_file(tmp_path, gpus=128, management=True))
    assert result.exit_code == 0
    assert len(result.stdout.splitlines()) <= 45
    assert all(text in result.stdout for text in ("estimated prices", "x sn2201", "server0003-rail0", "+700.0%"))


def test_the_errors_of_both_files_come_in_one_run(tmp_path):
    result = run("diff", intent_file(tmp_path, gpus="many"), tmp_path, "--format", "json")
    assert result.exit_code == 2
    files = [error["file"] for error in json.loads(result.stdout)["errors"]]
    assert files == [str(tmp_path / "intent.yaml"), str(tmp_path / "manifest.json")]


def test_currencies_are_kept_apart(built, tmp_path):
    new = intent_file(tmp_path, gpus=24, prices={"currency": "EUR", "per_usd": 0.9})
    data = json.loads(run("diff", built / "intent.yaml", new, "--format", "json").stdout)
    assert (data["buy"]["currency"], data["left_over"]["currency"]) == ("EUR", "USD")
    assert (data["figures"]["cost"]["change"], data["figures"]["gpus"]["change"]) == (None, 8)


@pytest.mark.slow
def test_show_prints_the_changed_lines_of_one_device(built, tmp_path):
    arguments = "diff", built / "intent.yaml", intent_file(tmp_path, gpus=16, routing={"asn_start": 65000})
    lines = run(*arguments, "--show", "LEAF001").stdout.splitlines()
    assert {"-router bgp 4200000000", "+router bgp 65000"} <= set(lines)
    folders = {line.rpartition("/")[0] for line in lines if line.startswith("+++")}
    assert folders == {"+++ new/configs/leaf001", "+++ new/exports/containerlab/nodes/leaf001"}
    assert run(*arguments, "--show", "leaf999").exit_code == 2


def test_the_csv_replaces_only_cable_work(built, bundle):
    before = (bundle / "cables.csv").read_bytes()
    result = run("diff", bundle, built / "intent.yaml", "--csv", bundle / "cables.csv")
    assert (result.exit_code, (bundle / "cables.csv").read_bytes()) == (2, before)


def test_a_manifest_that_does_not_give_its_bundle_is_refused(built, bundle):
    edit_manifest(bundle, "intent", "gpus", 24)
    result = run("diff", bundle, built / "intent.yaml")
    assert result.exit_code == 2
    assert "gives 24 GPUs, and the bundle was built for 16" in result.stderr


def test_a_bundle_with_fewer_columns_is_read_and_edits_to_it_are_named(built, bundle):
    older = "".join(line.rpartition(",")[0] + "\n" for line in (bundle / "links.csv").read_text().splitlines()).encode()
    (bundle / "links.csv").write_bytes(older)
    edit_manifest(bundle, "files", "links.csv", hashlib.sha256(older).hexdigest())
    (bundle / "configs" / "leaf001" / "frr.conf").write_text("mine")
    result = run("diff", bundle, built / "intent.yaml")
    assert result.exit_code == 0
    assert "such as configs/leaf001/frr.conf, are not compared" in result.stdout


@pytest.mark.slow
def test_the_summary_says_when_the_buy_list_counts_on_reuse(built, tmp_path):
    def says_so(**keys):
        return "recovered and reused" in run("diff", built / "intent.yaml", intent_file(tmp_path, **keys)).stdout

    assert says_so(gpus=256)
    assert not says_so(gpus=16, routing={"asn_start": 65000})
