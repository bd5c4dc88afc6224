import json
import os
import subprocess
import sys

import pytest
from support import DESIGNS, EFFORT, ROOT, intent_file, run
from tools import check_bundle

import fabricdesign
from fabricdesign.bundle import bundle_files


def files(folder):
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


# Their pods and rail groups are alike, so a few show as much. `make test` reviews the whole.
SMALLER = {"three-tier-24576": ("gpus: 24576", "gpus: 3584"), "cpo-4096": ("gpus: 4096", "gpus: 1024")}
if EFFORT == 1:
    SMALLER |= dict.fromkeys(
        ("b300-2048-dual-plane", "rail-only-generic", "two-halls-2048"), ("gpus: 2048", "gpus: 1024")
    )
# These show workloads, on fabrics like those of other designs.
BUILT = [path for path in DESIGNS if path.stem not in ("llama3-405b-16384", "moe-8192")]


@pytest.fixture(scope="module", params=BUILT, ids=lambda path: path.stem)
def bundle(request, tmp_path_factory):
    folder = tmp_path_factory.mktemp("bundle") / "out"
    intent = request.param
    if intent.stem in SMALLER:
        text = intent.read_text(encoding="utf-8")
        whole, part = SMALLER[intent.stem]
        assert whole in text
        intent = folder.parent / "smaller.yaml"
        intent.write_text(text.replace(whole, part), "utf-8")
    result = run("build", intent, "-o", folder)
    assert result.exit_code == 0, result.output
    return folder


@pytest.mark.slow
def test_the_independent_checker_passes(bundle):
    assert check_bundle.main([str(bundle)]) == 0


@pytest.mark.slow
def test_the_manifests_intent_gives_the_same_tables_and_configs(bundle):
    design = fabricdesign.load(json.loads((bundle / "manifest.json").read_text())["intent"])
    contents = bundle_files(fabricdesign.review(design))
    rebuilt = {path: content.encode() if isinstance(content, str) else content for path, content in contents}
    first = files(bundle)
    assert first.keys() - rebuilt.keys() == {"manifest.json"}
    # The reports differ, as nothing is assumed the second time.
    assert {path for path in rebuilt if rebuilt[path] != first[path]} <= {"review.json", "report.html"}


@pytest.mark.slow
def test_the_same_bytes_from_another_process_folder_and_hash_seed(tmp_path):
    intent = ROOT / "designs/mi300x-512-qsfpdd.yaml"
    assert run("build", intent, "-o", tmp_path / "first").exit_code == 0
    (tmp_path / "copy.yaml").write_bytes(intent.read_bytes())
    command = [sys.executable, "-m", "fabricdesign", "build", "copy.yaml", "-o", "second"]
    subprocess.run(command, cwd=tmp_path, env=os.environ | {"PYTHONHASHSEED": "7"}, check=True, capture_output=True)
    assert files(tmp_path / "first") == files(tmp_path / "second")


@pytest.mark.slow
def test_a_smaller_design_leaves_no_stale_config(tmp_path):
    for gpus in (256, 64):
        assert run("build", intent_file(tmp_path, gpus=gpus), "-o", tmp_path / "out").exit_code == 0
    assert len(list((tmp_path / "out/configs").iterdir())) == 1


def test_an_edited_file_needs_force(tmp_path):
    build = ("build", intent_file(tmp_path, gpus=64), "-o", tmp_path / "out")
    run(*build)
    first = files(tmp_path / "out")
    (tmp_path / "out/bom.csv").write_text("edited")
    refused = run(*build)
    assert (refused.exit_code, (tmp_path / "out/bom.csv").read_text()) == (2, "edited")
    assert "bom.csv" in refused.stderr
    assert run(*build, "--force").exit_code == 0
    assert files(tmp_path / "out") == first
