"""A reseller's quote for 576 GB200 GPUs, as it is and with faults put in."""

import csv
import itertools
import json
from functools import cache

import pytest
from ruamel.yaml import YAML
from support import DATA, design, run

from fabricdesign.audit.quote.columns import QuoteOptions
from fabricdesign.audit.quote.comparison import compare_quote
from fabricdesign.audit.quote.lines import read_quote

INTENT = DATA / "quotes/gb200-576.yaml"
QUOTE = DATA / "quotes/gb200-576.csv"
ITEM, NUMBER, DESCRIPTION, QUANTITY, PRICE, AMOUNT = range(6)
FLAT_TOP = "980-9I51A-00NS00"
ETHERNET_ONLY = "980-9I51S-F4NS00"
# Each is an edit by item, and the finding that it must cause: kind, count, and words of the cause.
FAULTS = {
    "flat-top": ({"2.2": {NUMBER: "MMA4Z00-NS-FLT"}}, ("incompatible", 576, "wrong heat sink")),
    "ethernet-only": ({"2.3": {NUMBER: ETHERNET_ONLY}}, ("incompatible", 576, "Ethernet-only")),
    "cords": ({"3.1": {QUANTITY: 432}}, ("short", 144, "1,156 needed, 1,012 quoted")),
    "line total": ({"1.1": {AMOUNT: 1_355_552}}, ("wrong total", 0, "1,000,000.00 too high")),
}


@cache
def planned(airflow="p2c"):
    keys = YAML(typ="base").load(INTENT)
    return design(**keys | {"site": {"airflow": airflow} if airflow else {}})


def write_quote(path, edits):
    """Edit rows by their item, or drop them with None, and add the quote up again as a spreadsheet would."""
    rows = []
    subtotal = 0
    total = 0
    for row in csv.reader(QUOTE.read_text().splitlines()):
        edit = edits.get(row[ITEM], {})
        if edit is None:
            continue
        for column, value in edit.items():
            row[column] = value
        if row[PRICE].startswith("$"):
            amount = edit.get(AMOUNT) or int(row[QUANTITY]) * float(row[PRICE][1:].replace(",", ""))
            row[AMOUNT] = f"${amount:,.2f}"
            subtotal += amount
            total += amount
        elif row[DESCRIPTION].startswith("Subtotal"):
            row[AMOUNT] = f"${subtotal:,.2f}"
            subtotal = 0
        elif row[DESCRIPTION].startswith("Total"):
            row[AMOUNT] = f"${total:,.2f}"
        rows.append(row)
    with path.open("w", newline="") as file:
        csv.writer(file).writerows(rows)
    return path


@pytest.fixture
def audit(tmp_path):
    def audit(edits, airflow="p2c"):
        design = planned(airflow)
        lines = read_quote(write_quote(tmp_path / "quote.csv", edits), design.spec.catalog, QuoteOptions())
        return compare_quote(design, [design.gpu_network], lines)

    return audit


def assert_findings(found, expected):
    assert [(finding.kind, finding.quantity) for finding in found.findings] == [each[:2] for each in expected]
    for finding, (_, _, cause) in zip(found.findings, expected, strict=True):
        assert cause in finding.reason
    assert found.passed == (not expected)


def test_the_quote_passes_with_no_options():
    result = run("audit", INTENT, "--bom", QUOTE, "--format", "json")
    found = json.loads(result.stdout)
    assert (result.exit_code, found["findings"], found["notes"]) == (0, [], [])
    # 41 switches, 864 + 576 transceivers, 1,152 cords, and two managers with four links of three parts.
    assert f"{41 + 864 + 576 + 1152 + 2 + 12:,} pieces" in found["verdict"]
    checked, not_checked = found["verdict"].split("Not checked")
    assert all(word in checked for word in ("arithmetic", "airflow"))
    assert all(word in not_checked for word in ("power cords", "licenses", "support", "freight"))


def test_four_faults_are_four_rows_before_all_else(tmp_path):
    edits = {item: edit for edits, _ in FAULTS.values() for item, edit in edits.items()}
    result = run("audit", INTENT, "--bom", write_quote(tmp_path / "quote.csv", edits))
    sections = [section.splitlines() for section in result.stdout.split("\n\n")]
    assert result.exit_code == 1
    assert [section[0] for section in sections[1:-2]] == [
        *("Incompatible", "Short", "Wrong totals"),
        *("Accepted as substitutes", "Skipped"),
    ]
    flat_top, ethernet_only, cords, total = (" ".join(row.split()) for section in sections[1:4] for row in section[1:])
    assert flat_top.startswith("576 MMA4Z00-NS-FLT line 12 wrong heat sink")
    assert flat_top.endswith("replace with 576 x MMA4Z00-NS")
    assert ethernet_only.startswith(f"576 {ETHERNET_ONLY} line 13 wrong protocol: this is the Ethernet-only")
    assert ethernet_only.endswith("replace with 576 x MMA4Z00-NS400")
    assert cords.startswith("144 mpo12-mm")
    assert "line 6 1,355,552.00 is 1,000,000.00 too high" in total
    assert sections[-1] == ["The quote does not match the design: 2 parts incompatible, 1 part short, 1 total wrong."]


@pytest.mark.sweep
@pytest.mark.parametrize("names", [names for size in (1, 2, 3, 4) for names in itertools.combinations(FAULTS, size)])
def test_any_of_the_faults_are_reported_once_each(audit, names):
    edits = {item: edit for name in names for item, edit in FAULTS[name][0].items()}
    assert_findings(audit(edits), [FAULTS[name][1] for name in names])


NO_MANAGER_LINKS = dict.fromkeys(("4.2", "4.3", "4.4"))


@pytest.mark.sweep
@pytest.mark.parametrize(
    ("edits", "expected"),
    [
        ({"2.1": {NUMBER: FLAT_TOP}}, [("incompatible", 288, "wrong heat sink")]),
        ({"2.1": {NUMBER: FLAT_TOP}, "2.2": {NUMBER: "MMA4Z00-NS-FLT"}}, [("incompatible", 864, "wrong heat sink")]),
        ({"2.2": {NUMBER: "MMA4Z00-NS-T"}}, [("incompatible", 576, "Ethernet-only")]),
        (
            {"2.1": {NUMBER: "980-9I510-F4NS00"}, "2.2": {NUMBER: FLAT_TOP}},
            [("incompatible", 288, "Ethernet-only"), ("incompatible", 576, "wrong heat sink")],
        ),
        (
            {"2.2": {NUMBER: FLAT_TOP, QUANTITY: 500}},
            [("incompatible", 500, "wrong heat sink"), ("short", 76, "500 to be replaced")],
        ),
        ({"2.3": {NUMBER: "", DESCRIPTION: f"Transceiver {ETHERNET_ONLY}"}}, [("incompatible", 576, "Ethernet-only")]),
        ({"4.2": {NUMBER: ETHERNET_ONLY}}, [("incompatible", 4, "Ethernet-only")]),
        ({"5.2": {NUMBER: ETHERNET_ONLY}}, [("incompatible", 12, "12 of them are spares")]),
        ({"3.2": {QUANTITY: 432}}, [("short", 144, "1,012 quoted")]),
        ({"3.1": {QUANTITY: 504}, "3.2": {QUANTITY: 504}}, [("short", 144, "1,012 quoted")]),
        ({"3.1": {QUANTITY: 432}} | NO_MANAGER_LINKS, [("short", 144, "1,152 needed")]),
        ({"2.3": {QUANTITY: 432}}, [("short", 144, "580 needed")]),
        ({"2.2": {QUANTITY: 432}}, [("short", 144, "868 needed")]),
        ({"3.1": {QUANTITY: 575}}, [("short", 1, "1,155 quoted")]),
        ({"6.5": {AMOUNT: 777}}, [("wrong total", 0, "7,000.00 too low")]),
        ({"1.2": {NUMBER: "MQM9700-NS2R", DESCRIPTION: "Switch"}}, [("incompatible", 9, "wrong airflow")]),
        ({"4.1": None} | NO_MANAGER_LINKS, [("short", 2, "fabric manager")]),
        ({"4.1": None}, [("short", 2, "fabric manager")]),
        ({"4.1": None, "4.4": {NUMBER: "MFP7E10-N003", DESCRIPTION: "Fiber"}}, [("short", 2, "fabric manager")]),
        (
            {"4.1": {NUMBER: "X-1", DESCRIPTION: "UFM appliance rail kit"}},
            [("short", 2, "fabric manager"), ("unknown", 2, "not in the catalog")],
        ),
        ({"3.1": {DESCRIPTION: "Fiber, 15m - by others", PRICE: "$0"}}, [("short", 576, "580 quoted")]),
        ({"3.1": {DESCRIPTION: "Single-mode fiber"}}, [("unknown", 576, "described as single-mode")]),
        ({"2.1": {NUMBER: FLAT_TOP, DESCRIPTION: "Finned"}}, [("incompatible", 288, "wrong heat sink")]),
        ({"4.4": None}, [("short", 4, "1,156 needed")]),
        (dict.fromkeys(("4.5", "6.1", "6.2", "6.3", "6.4", "6.5")), []),
        ({item: {QUANTITY: 9000} for item in ("4.5", "6.1", "6.2")}, []),
    ],
)
def test_a_fault_on_another_row_has_its_own_count(audit, edits, expected):
    assert_findings(audit(edits), expected)


@pytest.mark.parametrize(
    ("edits", "note"),
    [
        ({"4.1": {QUANTITY: 4}, "4.2": {QUANTITY: 8}, "4.4": {QUANTITY: 8}}, None),
        ({"4.3": {QUANTITY: 2}}, None),
        ({"4.4": {NUMBER: "MFP7E10-N003", DESCRIPTION: "Fiber"}}, None),
        ({"4.1": {QUANTITY: 1}, "4.2": {QUANTITY: 2}, "4.3": {QUANTITY: 1}, "4.4": {QUANTITY: 2}}, "a standby"),
        ({"4.1": {NUMBER: "MANAGER-1"}}, "is taken for a manager"),
        (NO_MANAGER_LINKS, "optics are quoted for 0"),
        (NO_MANAGER_LINKS | {"4.4": {NUMBER: "MCP7Y00-N003", DESCRIPTION: "DAC", QUANTITY: 2}}, "managers' links"),
    ],
)
def test_a_fabric_manager_may_be_connected_in_other_ways(audit, edits, note):
    found = audit(edits)
    assert_findings(found, [])
    assert note in " ".join(found.notes) if note else not found.notes


@pytest.mark.parametrize(
    ("edits", "note"),
    [
        ({"4.5": {QUANTITY: 14}}, "the bill has 144 licenses, and the quote 14"),
        ({"6.2": {QUANTITY: 4}}, "the bill has 43 support contracts, and the quote 6"),
        ({"3.1": {PRICE: "$0"}}, "its amount is 0"),
        (
            {"1.2": {NUMBER: "MQM9700-NS2R", DESCRIPTION: "Switch"}},
            "mixes airflows, 32 p2c (line 6) and 9 c2p (line 7)",
        ),
    ],
)
def test_what_a_buyer_should_ask_is_noted_and_fails_nothing(audit, edits, note):
    found = audit(edits, airflow=None)
    assert found.passed
    assert note in " ".join(found.notes)


def test_airflow_is_a_note_until_the_intent_states_it(audit):
    found = audit({}, airflow=None)
    assert found.passed
    assert all("is p2c" in note for note in found.notes)
    assert any("airflow" in text for text in found.not_checked)
    (finding,) = audit({}, airflow="c2p").findings
    assert (finding.quantity, finding.fix) == (41, "replace with 41 x MQM9700-NS2R")
