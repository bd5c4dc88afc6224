"""Edits to a bundle's tables count as what stands, and a broken table is an input error with its line."""

import json
import random
import shutil

import pytest
from support import EFFORT, run, table
from support.bundles import build, editing, tables_on_disk, written_tables

import fabricdesign


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    """Four servers under one leaf and two spines, all on fiber, with a management network."""
    keys = {"gpus": 32, "topology": {"min_spines": 2}, "cabling": {"copper": False}, "management": True}
    return build(tmp_path_factory.mktemp("built"), **keys)


@pytest.fixture
def bundle(built, tmp_path):
    return shutil.copytree(built, tmp_path / "bundle", ignore=shutil.ignore_patterns("exports", "hosts", "configs"))


def reviewed(bundle):
    """Give a bundle's design, its notes on edits by table, and the rules that find errors."""
    design = fabricdesign.load(bundle)
    review = fabricdesign.review(design)
    notes = {finding.subject: finding.message for finding in review.findings if finding.rule == "edited-bundle"}
    return design, notes, {finding.rule for finding in review.errors}


@pytest.mark.slow
def test_a_longer_cable_is_bought_named_and_not_called_optimal(bundle):
    with editing(bundle / "cables.csv") as rows:
        rows[2]["length_m"] = "30"
    design, notes, errors = reviewed(bundle)
    assert [line.quantity for line in design.bom if line.length_m == 30] == [1]
    assert "server0001-rail2 is 30 m" in notes["cables.csv"]
    assert "(line 4)" in notes["cables.csv"]
    assert (design.media.status, errors) == ("feasible", set())


def test_a_transceiver_that_does_not_fit_is_an_error_finding(bundle):
    with editing(bundle / "cables.csv") as rows:
        rows[0]["a_module"] = rows[0]["b_module"]
    _, notes, errors = reviewed(bundle)
    assert f"server0001:rail0 has {rows[0]['b_module']} for " in notes["cables.csv"]
    assert "optics-fit" in errors


def test_a_server_moved_to_a_far_rack_is_out_of_its_cables_reach(bundle):
    with editing(bundle / "racks.csv") as rows:
        rows.append(rows[0] | {"rack": "far", "row": "9", "contents": ""})
    with editing(bundle / "devices.csv") as rows:
        rows[1] |= {"rack": "far", "rack_unit": "5"}
    design, notes, errors = reviewed(bundle)
    assert "to far U5 (line 3)" in notes["devices.csv"]
    assert errors == {"cable-reach"}
    assert "server0002,server,dgx-h100,,far," in written_tables(design)["management-devices.csv"]


def test_links_that_swap_their_ports_keep_their_labels(bundle):
    for name in ("links.csv", "cables.csv"):
        with editing(bundle / name) as rows:
            first, other = rows[0]["b_port"], rows[9]["b_port"]
            rows[0]["b_port"] = other
            rows[9]["b_port"] = first
    design, notes, _ = reviewed(bundle)
    assert next(design.fabric.iter_links()).b_port == other
    assert f"leaf001:{other} was server0001:rail0 to leaf001:{first} (line 2)" in notes["links.csv"]
    assert design.gpu_network.cable_labels().tolist() == [row["cable"] for row in table(bundle / "cables.csv")]


def test_a_deleted_uplink_lowers_the_capacity(bundle):
    for name in ("links.csv", "cables.csv"):
        with editing(bundle / name) as rows:
            rows.pop()
    design, notes, errors = reviewed(bundle)
    assert design.gpu_network.sizing.totals()["leaf_spine_links"] == 31
    assert notes["links.csv"].endswith("is gone")
    assert "oversubscription" in errors


def test_a_server_deleted_from_every_table_is_gone(bundle):
    for path in bundle.glob("*.csv"):
        with editing(path) as rows:
            rows[:] = [row for row in rows if "server0002" not in (row.get("name"), row.get("a_device"))]
    design, notes, _ = reviewed(bundle)
    assert design.gpus == 24
    assert "server0002 is gone" in notes["devices.csv"]


def test_tables_that_a_spreadsheet_sorted_and_saved_give_the_same_design(built, bundle):
    for name in ("devices.csv", "links.csv", "cables.csv", "racks.csv", "management-links.csv"):
        with editing(bundle / name, "utf-8-sig", delimiter=";", lineterminator="\r\n") as rows:
            random.Random(name).shuffle(rows)
            for row in rows:
                row.update({key: row[key].replace(".", ",") for key in ("length_m", "limit_kw") if key in row})
    design = fabricdesign.load(bundle)
    assert written_tables(design) == tables_on_disk(built)
    assert design.media.status == "optimal"


@pytest.mark.parametrize(
    ("name", "row", "cells", "said"),
    [
        ("devices.csv", 4, {"asn": "4.2E+09"}, "rounded by a spreadsheet"),
        ("devices.csv", 4, {"loopback": ""}, "is empty"),
        ("devices.csv", 4, {"model": "sn560"}, "did you mean sn5600"),
        ("devices.csv", 4, {"nos": "junos"}, "does not run 'junos'"),
        ("devices.csv", 1, {"rack_unit": "2"}, "and server0001 (devices.csv, line 2) takes U1 to U8"),
        ("devices.csv", 1, {"rack_unit": "99"}, "move it down"),
        ("devices.csv", 1, {"rack": "R99"}, "is not in racks.csv"),
        ("devices.csv", 1, {"model": "dgx-b200"}, "dgx-h100 in the bundle's intent"),
        ("devices.csv", 1, {"name": "SERVER0001"}, "is on line 2 too"),
        ("links.csv", 3, {"b_port": "Ethernet200"}, "is not in cables.csv"),
        ("links.csv", 9, {"b_port": "Ethernet0"}, "has another link on line"),
        ("links.csv", 3, {"a_ip": "10.0.0.256/31"}, "is not an IPv4 address"),
        ("links.csv", 3, {"a_ip": "192.0.2.1/31", "b_ip": "192.0.2.0/31"}, "is outside what leaf001 announces"),
        ("links.csv", 3, {"speed_gbps": "300"}, "has no 300G port"),
        ("cables.csv", 3, {"cable_part": "string"}, "is not in the catalog's cables"),
        ("cables.csv", 3, {"a_module": ""}, "needs a transceiver at each end"),
        ("cables.csv", 3, {"length_m": "0"}, "is no length"),
        ("cables.csv", 3, {"cable": "server0001-rail0", "length_m": "30"}, "edit all rows of one cable alike"),
        ("racks.csv", 1, {"row": "1", "position": "1"}, "stands in the same place"),
    ],
)
def test_a_broken_cell_is_reported_with_its_line(bundle, name, row, cells, said):
    with editing(bundle / name) as rows:
        rows[row] |= cells
    result = run("review", bundle, "--format", "json")
    error = json.loads(result.stdout)["errors"][0]
    assert (result.exit_code, error["file"], error["line"]) == (2, str(bundle / name), row + 2)
    assert said in f"{error['message']} {error['fix']}"


@pytest.mark.parametrize("name", ["design.json", "racks.csv", "management-cables.csv"])
@pytest.mark.parametrize("content", [None, b"", b"name\nx\n", b"\0\1\2"])
def test_a_missing_or_ruined_file_is_named(bundle, name, content):
    (bundle / name).unlink()
    if content is not None:
        (bundle / name).write_bytes(content)
    with pytest.raises(fabricdesign.IntentError, match=name):
        fabricdesign.load(bundle)


@pytest.mark.sweep
@pytest.mark.parametrize("seed", range(5 * EFFORT))
def test_any_cell_from_another_row_gives_a_review_or_an_input_error(bundle, seed):
    chance = random.Random(seed)
    with editing(chance.choice(sorted(bundle.glob("*.csv")))) as rows:
        heading = chance.choice(list(rows[0]))
        chance.choice(rows)[heading] = chance.choice([chance.choice(rows)[heading], "", "1", "x"])
    assert run("review", bundle).exit_code in (0, 1, 2)
