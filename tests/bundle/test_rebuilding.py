"""Building over a bundle: into the baseline's own folder, and what is said of the moves."""

import json
import shutil

import pytest
from support import intent_file, run, table
from support.bundles import build, editing, tables_on_disk

KEYS = {"gpus": 32, "topology": {"min_spines": 2}, "cabling": {"copper": False}}


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    return build(tmp_path_factory.mktemp("built"), **KEYS)


@pytest.fixture
def bundle(built, tmp_path):
    return shutil.copytree(built, tmp_path / "bundle")


def rebuild(bundle, *flags, **keys):
    return run("build", intent_file(bundle.parent, **keys), "-o", bundle, *flags)


@pytest.mark.slow
def test_edited_tables_of_the_baseline_need_no_force_and_stay(bundle):
    with editing(bundle / "cables.csv") as rows:
        rows[0]["length_m"] = "30"
    assert rebuild(bundle, **KEYS).exit_code == 2
    assert rebuild(bundle, gpus=32, baseline="bundle").exit_code == 0
    assert table(bundle / "cables.csv") == rows
    first = tables_on_disk(bundle)
    assert rebuild(bundle, gpus=32, baseline="bundle").exit_code == 0
    assert tables_on_disk(bundle) == first


@pytest.mark.parametrize("name", ["configs/leaf001/frr.conf", "bom.csv", "cables.csv"])
def test_edits_that_were_not_taken_in_still_need_force(bundle, name):
    lines = (bundle / name).read_text().splitlines()
    (bundle / name).write_text("".join(f"{line},mine\n" for line in lines))
    result = rebuild(bundle, gpus=32, baseline="bundle")
    assert (result.exit_code, name in result.stderr) == (2, True)


@pytest.mark.slow
def test_build_counts_what_moves(built, bundle):
    keys = KEYS | {"gpus": 64, "site": {"servers_per_rack": 1}}
    moved = json.loads(rebuild(bundle, "--format", "json", **keys).stdout)["moved"]
    places = {row["name"]: (row["rack"], row["rack_unit"]) for row in table(bundle / "devices.csv")}
    devices = sum(places[row["name"]] != (row["rack"], row["rack_unit"]) for row in table(built / "devices.csv"))
    ends = ("a_device", "a_port", "b_device", "b_port")
    old, new = ({tuple(map(row.get, ends)) for row in table(each / "links.csv")} for each in (built, bundle))
    assert moved == {"devices": devices, "links": len(old - new)}
    assert devices and old - new
    assert "`baseline:`" in rebuild(bundle, **KEYS).stdout


@pytest.mark.slow
def test_an_equal_bundle_moves_nothing_and_a_ruined_one_fails_no_build(bundle):
    assert json.loads(rebuild(bundle, "--format", "json", **KEYS).stdout)["moved"] == {"devices": 0, "links": 0}
    (bundle / "devices.csv").write_bytes(b"\xff\0")
    result = rebuild(bundle, "--force", "--format", "json", **KEYS)
    assert (result.exit_code, json.loads(result.stdout)["moved"]) == (0, None)
