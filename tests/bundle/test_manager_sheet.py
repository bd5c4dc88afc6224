"""The installer's sheet of the fabric manager's links, recounted against the bundle's other files."""

import json
from collections import Counter

import pytest
from support import run, table
from support.bundles import build

XDR = {"gpus": 64, "link_speed": "800G"}
INTENTS = {
    "shared-cages": {"gpus": 24, "cabling": {"copper": False}},
    "several-leaves": {"gpus": 120, "cabling": {"copper": False}, "topology": {"grow_to": 248}},
    "planes": {"gpus": 16, "topology": {"style": "rail-only"}},
    "splitters": {"gpus": 16, "link_speed": "200G"},
    "dedicated-port": XDR | {"switch": "q3400-ra"},
    "nothing-fits": XDR | {"switch": "q3200-ra"},
}


@pytest.fixture(scope="module", params=INTENTS)
def bundle(request, tmp_path_factory):
    return build(tmp_path_factory.mktemp("manager"), transport="infiniband", **INTENTS[request.param])


@pytest.mark.sweep
def test_the_sheet_uses_up_the_bill(bundle):
    rows = table(bundle / "fabric-manager.csv")
    used = Counter({row["label"]: (row["part"], row["length_m"], row["part_number"]) for row in rows}.values())
    used.update((row[end], "", row[f"{end}_number"]) for row in rows for end in ("module", "far_module") if row[end])
    bill = [line for line in table(bundle / "bom.csv") if line["network"] == "fabric-manager"]
    links = [line for line in bill if line["kind"] in ("module", "cable", "accessory")]
    assert used == {(line["part"], line["length_m"], line["part_number"]): int(line["quantity"]) for line in links}
    links_by_manager = Counter(row["far_device"] for row in rows)
    assert [len(links_by_manager)] == [int(line["quantity"]) for line in bill if line["kind"] == "manager"]
    assert max(links_by_manager.values()) <= 2


@pytest.mark.sweep
def test_each_kept_port_has_a_row_with_its_place(bundle):
    rows = table(bundle / "fabric-manager.csv")
    kept = json.loads((bundle / "review.json").read_text())["manager_ports"]
    assert [(row["device"], row["port"]) for row in rows] == [(port["device"], port["port"]) for port in kept]
    places = {device["name"]: (device["rack"], device["rack_unit"]) for device in table(bundle / "devices.csv")}
    cables = table(bundle / "cables.csv")
    filled_cages = {(cable["b_device"], cable["b_cage"]) for cable in cables}
    for row in rows:
        assert (row["rack"], row["unit"]) == places[row["device"]]
        assert (row["cage"] == "") == (row["port"] == "fnm1")
        assert not (row["module"] and (row["device"], row["cage"]) in filled_cages)
        assert row["label"] not in {cable["cable"] for cable in cables}
        assert "yours to choose" in row["note"]


@pytest.mark.sweep
def test_a_stored_design_gives_the_same_sheet(bundle, tmp_path):
    run("build", bundle, "-o", tmp_path / "again")
    assert (tmp_path / "again" / "fabric-manager.csv").read_text() == (bundle / "fabric-manager.csv").read_text()


@pytest.mark.parametrize("keys", [{}, {"transport": "infiniband", "infiniband": {"manager_ports": 0}}], ids=str)
def test_no_manager_means_no_sheet(keys, tmp_path):
    assert not (build(tmp_path, gpus=16, **keys) / "fabric-manager.csv").exists()
