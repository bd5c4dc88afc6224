"""The user's list of serials and MACs."""

import pytest
from support import design, intent_file, run

import fabricdesign
from fabricdesign.errors import BadValueError, IntentError
from fabricdesign.intent import load_spec
from fabricdesign.intent.schema.provisioning import parse_mac

MAC = "0c:42:a1:00:0b:01"


def listed(folder, text):
    (folder / "list.csv").write_text(text, encoding="utf-8")
    spec = load_spec(intent_file(folder, gpus=16, management={"inventory": "list.csv"}))
    return [(item.device, item.port, item.mac, item.serial) for item in spec.intent.management.inventory.listed]


@pytest.mark.parametrize(
    "typed",
    [MAC, "0C-42-A1-00-0B-01", "0c42.a100.0b01", "0C42A1000B01", "0c42a1-000b01", "c:42:a1:0:b:1", "0c 42 a1 00 0b 01"],
)
def test_macs_as_people_type_them(typed):
    assert parse_mac(typed) == MAC


@pytest.mark.parametrize(
    "typed",
    ["c42a1000b01", "0c:42:a1:00:0b", "1.23457E+11", "0c:42:a1:00:0b:0O", "0c:42:a1::0b:01", "ff" * 6, "00" * 6],
)
def test_what_is_no_mac(typed):
    with pytest.raises(BadValueError):
        parse_mac(typed)


@pytest.mark.parametrize("typed", ["001122334455", "00:11:22:33:44:55", "0011.2233.4455"])
def test_yaml_takes_no_mac_for_a_number(tmp_path, typed):
    path = intent_file(tmp_path, gpus=16)
    path.write_text(f"{path.read_text()}management:\n  inventory:\n  - device: leaf001\n    mac: {typed}\n")
    assert load_spec(path).intent.management.inventory.listed[0].mac == "00:11:22:33:44:55"


def test_a_delivery_sheet(tmp_path):
    text = """Delivery 7;;;;
Rack;Hostname;S/N;Mgmt MAC Address;Port
A1;leaf001;mt2314x01234;;
A1;server0001;n/a;0C42A1000B01;dpu1
A2;server0002;;TBD;
"""
    assert listed(tmp_path, text) == [("leaf001", None, None, "MT2314X01234"), ("server0001", "dpu1", MAC, None)]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("device,mac\nleaf001,0c42\n", r"list.csv:2:2: '0c42' is not a MAC"),
        ("device,serial\nleaf001,2.31E+11\n", r"list.csv:2:2: .* is not a serial"),
        (f"device,mac\n,{MAC}\n", "has no device"),
        (f"device,mac\nleaf001,{MAC}\nleaf002,{MAC}\n", "list.csv:3:1: .* is also that of leaf001"),
        ("device,serial\nleaf001,AB123\nleaf001,AB124\n", "leaf001 is listed twice"),
        ("device,serial\nleaf001,AB123\nleaf002,XAB123\n", "AB123 is the end of another serial"),
        (f"device,mac,bmc mac\nserver0001,{MAC},0c42a1000b02\n", "two columns give a MAC"),
        ("device,rack\nleaf001,A1\n", "no row has headings for a device and its MAC or serial"),
    ],
)
def test_refusals_have_their_place(tmp_path, text, message):
    with pytest.raises(IntentError, match=message):
        listed(tmp_path, text)


@pytest.mark.slow
def test_a_bundle_opens_without_the_file_and_a_new_file_replaces_the_list(tmp_path):
    listed(tmp_path, f"device,mac\nleaf001,{MAC}\n")
    assert run("build", tmp_path / "intent.yaml", "-o", tmp_path / "first").exit_code == 0
    (tmp_path / "list.csv").unlink()
    assert run("build", tmp_path / "first", "-o", tmp_path / "again").exit_code == 0
    assert "0x0c42a1000b01" in (tmp_path / "again/provisioning/kea-dhcp4.conf").read_text()

    (tmp_path / "new.csv").write_text("device,serial\nleaf001,AB123\n")
    spec = load_spec(intent_file(tmp_path, gpus=16, baseline="first", management={"inventory": {"file": "new.csv"}}))
    assert [(item.mac, item.serial) for item in spec.intent.management.inventory.listed] == [(None, "AB123")]


def test_items_that_dhcp_cannot_use_are_named():
    inventory = [
        {"device": "leaf01", "serial": "AB123"},
        {"device": "oob-leaf001", "serial": "AB124"},
        {"device": "server0001", "serial": "AB125"},
        {"device": "server0002", "mac": MAC},
        {"device": "server0002", "port": "bmc", "mac": "0c:42:a1:00:0b:02"},
    ]
    review = fabricdesign.review(design(gpus=16, management={"inventory": inventory}))
    found = {finding.subject: finding.fix for finding in review.findings if finding.rule == "dhcp"}
    assert found.keys() == {"leaf01", "oob-leaf001", "server0001:bmc", "server0002:bmc"}
    assert found["leaf01"].startswith("did you mean leaf001")
