"""What a buyer reads in the bill of materials, and a technician on the boxes."""

import csv
from collections import Counter

import pytest
from support import ROOT, design, run

import fabricdesign
from fabricdesign.diff.parts import part_changes
from fabricdesign.errors import InputError

XDR = {"gpus": 72, "link_speed": "800G", "transport": "infiniband", "server": "gb300-nvl72"}
RELEASED = "osfp-800g-dr4-rhs"
PROTOTYPE = "osfp-800g-dr4-rhs-gen2"


def rows(*paths):
    return [row for path in paths for row in csv.DictReader(path.read_text(encoding="utf-8-sig").splitlines())]


def line_of(built, part_id):
    return next(line for line in built.bom if line.part == part_id)


def severities(built, rule):
    return [finding.severity for finding in fabricdesign.review(built).findings if finding.rule == rule]


@pytest.mark.slow
@pytest.mark.parametrize("name", ["h100-1024", "h100-1016-infiniband", "b300-2048-dual-plane", "gb300-1152-xdr"])
def test_95_percent_of_the_money_has_a_whole_number(name, tmp_path):
    run("build", ROOT / f"designs/{name}.yaml", "-o", tmp_path / "out")
    money = Counter()
    for row in rows(tmp_path / "out/bom.csv"):
        number = row["part_number"]
        assert "xx" not in number and number not in ("MMS4A00", "MMS4A20", "MCA4K50", "MMS4C10-XM800")
        assert number or row["note"]
        money[bool(number)] += float(row["unit_price"] or 0) * (int(row["quantity"]) + int(row["spares"]))
    assert money[True] >= 0.95 * money.total()


@pytest.mark.parametrize(
    ("airflow", "number"),
    [
        *((text, "MSN4700-WS2RC") for text in ("c2p", "C2P", "front-to-rear", "Port-side intake", "AFO", "IO to PSU")),
        *((text, "MSN4700-WS2FC") for text in ("p2c", "back to front", "port_side_exhaust", "power-to-connector")),
    ],
)
def test_the_sites_airflow_picks_the_variant(airflow, number):
    built = design(gpus=8, switch="sn4700", site={"airflow": airflow})
    assert line_of(built, "sn4700").part_number == number
    assert "assumed" not in line_of(built, "sn4700").note


@pytest.mark.parametrize("airflow", ["forward", "reverse", "sideways", "", 5, ["c2p"]])
def test_an_unclear_airflow_is_refused(airflow):
    with pytest.raises(InputError, match=r"(?s)site\.airflow.*c2p"):
        design(gpus=8, site={"airflow": airflow})


def test_an_assumed_airflow_is_said_in_the_line_and_the_review():
    built = design(gpus=8, transport="infiniband")
    line = line_of(built, "qm9700")
    assert line.part_number == "MQM9700-NS2R"
    assert "c2p airflow (air enters at the ports); airflow assumed" in line.note
    assert severities(built, "airflow") == ["note"]


def test_no_number_of_the_wrong_airflow_is_shown():
    built = design(gpus=8, site={"airflow": "p2c"})
    line = line_of(built, "sn5600")
    assert (line.part_number, "no number is known for p2c airflow" in line.note) == ("", True)
    assert severities(built, "airflow") == ["error"]
    catalog = {"switches": [{"id": "sn5600", "order": [{"number": "ACME-1", "airflow": "p2c"}]}]}
    fixed = design(gpus=8, site={"airflow": "p2c"}, catalog=catalog)
    assert (line_of(fixed, "sn5600").part_number, severities(fixed, "airflow")) == ("ACME-1", [])


def test_the_default_switch_is_noted_as_perhaps_end_of_life():
    built = design(gpus=8)
    assert "end of life by one source (unconfirmed)" in line_of(built, "sn5600").note
    assert severities(built, "part-status") == []


def nic_transceivers(built):
    return {line.part: line.quantity for line in built.bom if line.part in (RELEASED, PROTOTYPE)}


@pytest.mark.parametrize(
    "change",
    [{}, {"status": "active"}, {"documented_nics": []}],
    ids=["both", "documented for another NIC", "a prototype"],
)
def test_either_reservation_keeps_a_cheaper_transceiver_out(change):
    built = design(**XDR, cabling={"copper": False}, catalog={"modules": [{"id": PROTOTYPE, "price_usd": 1, **change}]})
    assert nic_transceivers(built) == {RELEASED: 72}
    assert line_of(built, RELEASED).part_number == "MMS4A20-XM800"


def test_a_released_transceiver_is_bought_for_the_nic_that_it_is_documented_for():
    entry = {"id": PROTOTYPE, "price_usd": 1, "status": "active", "documented_nics": ["cx8-c8180"]}
    assert nic_transceivers(design(**XDR, cabling={"copper": False}, catalog={"modules": [entry]})) == {PROTOTYPE: 72}


def test_a_pin_asks_for_a_prototype_only_on_its_own_links():
    cabling = {"copper": False, "pins": [{"part": PROTOTYPE, "devices": ["server0001"]}]}
    built = design(**XDR, cabling=cabling, catalog={"modules": [{"id": PROTOTYPE, "price_usd": 1}]})
    assert nic_transceivers(built) == {PROTOTYPE: 4, RELEASED: 68}
    assert severities(built, "part-status") == severities(built, "optics-documented") == ["warning"]


def test_a_line_without_a_number_can_be_quoted():
    note = line_of(design(gpus=16, switch="qfx5240-64od", cabling={"copper": False}), "osfp-800g-2vr4-ihs").note
    terms = ("coded for Juniper", "no number", "finned OSFP", "2 x 400G", "MPO-12/APC", "multi-mode", "50 m on OM4")
    assert [term for term in (*terms, "Ethernet") if term not in note] == []


def test_a_family_is_named_only_in_the_note():
    cords = [{"id": "mpo12-mm", "lengths_m": [25], "part_number": "ACME-Nxxx"}]
    line = line_of(design(gpus=16, cabling={"fiber": "multi-mode"}, catalog={"cords": cords}), "mpo12-mm")
    assert (line.part_number, "ACME-Nxxx" in line.note) == ("", True)


@pytest.mark.slow
def test_pull_sheets_and_labels_have_the_boxes_of_the_bill(tmp_path):
    intent = tmp_path / "intent.yaml"
    intent.write_text("{gpus: 256, oversubscription: '1:1', link_speed: 400G, topology: {uplink_speed: 800G}}")
    run("build", intent, "-o", tmp_path / "out")
    bought = {"cable": Counter(), "module": Counter()}
    for row in rows(tmp_path / "out/bom.csv"):
        copies, _, number = row["part_number"].rpartition(" x ")
        if number and row["kind"] in bought:
            bought[row["kind"]][number] += int(copies or 1) * int(row["quantity"])
    pulled = [row for row in rows(*tmp_path.glob("out/pull-sheets/*")) if row["action"] in ("pull", "patch")]
    assert Counter(row["part_number"] for row in pulled if row["part_number"]) == bought["cable"]
    cages = {
        (row[f"{end}device"], row[f"{end}cage"]): row[f"{end}module_number"] for row in pulled for end in ("", "far_")
    }
    assert Counter(filter(None, cages.values())) == bought["module"]
    labels = rows(*tmp_path.glob("out/labels/*"))
    assert Counter(row["part_number"] for row in labels if row["end"] == "1" and row["part_number"]) == bought["cable"]


def test_a_catalog_that_learns_a_number_buys_nothing_again():
    parts = {"switches": [{"id": "sn5600", "order": []}], "modules": [{"id": "osfp-800g-2vr4-ihs", "part_number": "A"}]}
    changes = part_changes(design(gpus=16, catalog=parts), design(gpus=16))
    assert (changes.buy, changes.left_over) == ((), ())


@pytest.mark.slow
def test_a_work_order_and_netbox_name_the_boxes(tmp_path):
    keys = "oversubscription: '1:1', link_speed: 400G, cabling: {fiber: multi-mode, copper: false}"
    (tmp_path / "old.yaml").write_text(f"{{gpus: 64, {keys}}}")
    (tmp_path / "new.yaml").write_text(f"{{gpus: 136, {keys}, baseline: old}}")
    for name in ("old", "new"):
        run("build", tmp_path / f"{name}.yaml", "-o", tmp_path / name)
    run("diff", tmp_path / "old", tmp_path / "new", "--work-order", tmp_path / "work")
    tasks = "".join(path.read_text() for path in tmp_path.glob("work/*.csv"))
    assert "New osfp-800g-2vr4-rhs in server0017. Its box says MMA4Z00-NS-FLT." in tasks
    assert "New cable: mpo12-mm, 5 m. Its box says MFP7E10-N005." in tasks
    assert "Rack and power: sn5600, 920-9N42F-00RI-7C0" in tasks

    netbox = tmp_path / "old/exports/netbox"
    assert "920-9N42F-00RI-7C0" in (netbox / "07-device-types.yaml").read_text()
    for row in rows(*netbox.glob("10-cables*")):
        number = f"MFP7E10-N{int(row['length']):03}"
        assert row["comments"] == f"Cable: {number}. Transceiver A: MMA4Z00-NS-FLT. Transceiver B: MMA4Z00-NS"
