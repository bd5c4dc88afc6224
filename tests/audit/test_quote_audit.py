import csv
import io
import json
from functools import cache

import pytest
from support import design, intent_file, reference, run

from fabricdesign.audit.quote.columns import QuoteOptions
from fabricdesign.audit.quote.comparison import compare_quote
from fabricdesign.audit.quote.lines import read_quote
from fabricdesign.bundle.tables import bom_csv
from fabricdesign.errors import InputError

POD = {"gpus": 64, "server": "hgx-8gpu-hopper-generic", "topology": {"style": "tor"}}
QUOTE = """\
Acme Integration GmbH;;;;
Quote 2291;;;;

Pos;Mfr Part #;Description;Qty;Unit price
1;NVIDIA SN5600;Spectrum-4 switch;1;41.250,00
2;MMA4Z00-NS;Twin-port transceiver, up to 50m;10;700,00
3;Mellanox mma4z00-ns;Twin-port transceiver, up to 50m;6 pcs;700,00
4;;NVIDIA MMA4Z00-NS400 transceiver;32;400,00
5;MCP7Y00-N01A;Splitter;8;200,00
6;MCP7Y00-Nxxx;Splitter, 2m;4;200,00
7;MCP7Y00-N02A;Splitter 2,5 m;4;200,00
8;MFP7E10-N005;Fiber 5m (16ft);8;50,00
9;MFP7E10-N007;Fiber;24;50,00
10;SUP-3Y;3 years support for MMA4Z00-NS;16;90,00
;;Total;;73.000,00
"""


@cache
def pod():
    return design(**POD)


@pytest.fixture
def audit(tmp_path):
    def audit(text, planned=None, **options):
        planned = planned or pod()
        (tmp_path / "quote.csv").write_text(text, encoding="utf-8")
        lines = read_quote(tmp_path / "quote.csv", planned.spec.catalog, QuoteOptions(**options))
        return compare_quote(planned, list(planned.networks.values()), lines)

    return audit


def counts(findings):
    return {str(finding.item): finding.quantity for finding in findings}


def edited(*pairs):
    text = QUOTE
    for old, new in pairs:
        assert old in text
        text = text.replace(old, new)
    return text


def test_a_quote_as_people_keep_it_passes_with_every_row_accounted_for(audit):
    found = audit(QUOTE)
    assert found.passed
    assert not found.substitutes
    assert [line.status for line in found.lines] == ["counted"] * 9 + ["passed over"] * 2


@pytest.mark.slow
@pytest.mark.parametrize(
    "keys",
    [
        {"gpus": 128, "frontend": True, "management": True, "cabling": {"structured": "racks"}},
        {"gpus": 256, "switch": "7060x6-64pe", "topology": {"uplink_speed": "800G"}, "cabling": {"copper": False}},
        {"gpus": 64, "transport": "infiniband", "switch": {"ports": 16, "speed": "400G"}},
    ],
)
def test_our_own_bill_passes_and_one_less_of_any_line_does_not(audit, keys):
    planned = design(**keys)
    found = audit(bom_csv(planned), planned)
    assert found.passed
    assert not found.substitutes
    rows = list(csv.reader(io.StringIO(bom_csv(planned))))
    # Trunks and panels have room to spare, and a manager may be connected in several ways.
    hardware = [row for row in rows if row[9] in ("switch", "module", "cable") and row[8] != "included"]
    for row in [row for row in hardware if row[0] != "fabric-manager"][::2]:
        less = io.StringIO()
        csv.writer(less).writerows([*r[:4], int(r[4]) - 1, *r[5:]] if r is row else r for r in rows)
        assert sum(counts(audit(less.getvalue(), planned).short).values()) == (2 if row[1].endswith("pair") else 1)


def test_spares_may_be_in_the_quantity_but_more_is_surplus(audit):
    assert audit(edited((";24;", ";26;"))).passed
    assert counts(audit(edited((";24;", ";30;"))).surplus) == {"mpo12-mm of 7 m": 4}
    assert audit(QUOTE + ";Spares;;;\n11;MFP7E10-N007;Fiber;9;50\n").passed


def test_an_option_is_not_counted(audit):
    assert counts(audit(edited(("Spectrum-4 switch", "Optional: switch"))).short) == {"sn5600": 1}


@pytest.mark.parametrize(
    ("old", "new", "count", "reason"),
    [
        ("MFP7E10-N007", "MFP7E30-N007", 24, "wrong fiber"),
        ("MFP7E10-N007", "MFP7E10-N003", 24, "too short"),
        ("MFP7E10-N007", "MFP7E10-N100", 24, "out of reach"),
        ("MFP7E10-N007;Fiber", "mpo12-mm-upc;10 m", 24, "wrong connector"),
        ("2;MMA4Z00-NS;", "2;MMA4Z00-NS-FLT;", 10, "wrong heat sink"),
        ("2;MMA4Z00-NS;", "2;MMS4X00-NM;", 10, "wrong fiber"),
        ("NVIDIA MMA4Z00-NS400 transceiver", "MMA4Z00-NS (FLT) transceiver", 32, "lanes"),
        ("MMA4Z00-NS400", "MMA1Z00-NS400", 32, "does not fit"),
        ("NVIDIA SN5600", "QM9700", 1, "wrong protocol"),
    ],
)
def test_a_wrong_part_is_incompatible_and_leaves_the_right_one_short(audit, old, new, count, reason):
    found = audit(edited((old, new)))
    (finding,) = found.incompatible
    assert finding.quantity == sum(counts(found.short).values()) == count
    assert reason in finding.reason
    assert not found.surplus


@pytest.mark.parametrize(
    ("edits", "substitutes"),
    [
        ([("MFP7E10-N007", "MFP7E10-N020")], {"mpo12-mm of 20 m": 24}),
        ([("2;MMA4Z00-NS;", "2;Arista OSFP-800G-2VSR4;")], {"osfp-800g-2vr4-ihs": 10}),
        (
            [("MMA4Z00", "MMS4X00"), ("mma4z00", "mms4x00"), ("MFP7E10", "MFP7E30")],
            {"osfp-800g-2dr4-100m-ihs": 16, "osfp-400g-dr4-rhs": 32, "mpo12-sm of 5 m": 8, "mpo12-sm of 7 m": 24},
        ),
    ],
)
def test_equivalents_pass_and_are_named(audit, edits, substitutes):
    found = audit(edited(*edits))
    assert found.passed
    assert counts(found.substitutes) == substitutes


def test_another_cable_passes_where_it_fits_both_ends(audit):
    planned = design(gpus=64, server="mi300x-8gpu-generic", switch="sn5400")
    rows = (f"{line.part},{line.length_m or ''},{line.quantity}" for line in planned.bom)
    found = audit("part,length,qty\n" + "\n".join(rows).replace("dac-400g-qsfpdd", "aoc-400g-qsfpdd"), planned)
    assert found.passed
    assert {finding.instead_of.part for finding in found.substitutes} == {"dac-400g-qsfpdd"}


def test_other_optics_at_one_end_only_do_not_pass(audit):
    found = audit(edited(("MMA4Z00-NS400", "MMS4X00-NS400"), ("MFP7E10", "MFP7E30")))
    assert found.short
    assert found.incompatible


def test_a_discontinued_cable_is_not_counted(audit):
    found = audit(edited(("MCP7Y00-N01A", "MCP7Y10-N01A")))
    assert counts(found.discontinued) == {"dac-800g-ihs-2xqsfp112 of 1.5 m": 8}
    assert counts(found.short) == {"dac-800g-ihs-2xosfp of 1.5 m": 8}


@pytest.mark.parametrize(
    "line",
    [
        "FS-1234;Fiber like MFP7E10-N007",
        ";2 x MFP7E10-N007",
        ";MFP7E10-N007 compatible fiber",
        ";Cleaner for MFP7E10-N007",
        "MFP7E10-N007-X;Fiber",
        "MFP7E10-N007;Fiber, 10 m",
        "MFP7E10-Nxxx;Fiber",
        "MFP7E10-N007;Fiber, 10-pack",
    ],
)
def test_a_doubtful_line_is_unknown_and_never_a_match(audit, line):
    found = audit(edited(("MFP7E10-N007;Fiber", line)))
    assert [(row.line, row.quantity) for row in found.unknown] == [(13, 24)]
    assert counts(found.short) == {"mpo12-mm of 7 m": 24}


def test_a_resellers_number_counts_once_it_is_stated(audit):
    assert audit(edited(("MFP7E10-N007", "FS-1234")), same_as=("fs-1234=MFP7E10-N007",)).passed


@pytest.mark.parametrize("quantity", ["", "-24", "2,5", "many"])
def test_a_known_part_needs_a_count(audit, quantity):
    with pytest.raises(InputError, match=r"quote\.csv:13:4"):
        audit(edited((";24;", f";{quantity};")))


@pytest.mark.slow
def test_the_command_passes_the_bundles_workbook_and_fails_a_short_quote(tmp_path):
    intent = intent_file(tmp_path, **POD)
    run("build", intent, "-o", tmp_path / "bundle")
    result = run("audit", intent, "--bom", next((tmp_path / "bundle").glob("*.xlsx")))
    assert (result.exit_code, result.stdout.splitlines()[-1]) == (0, "The quote covers the design.")
    (tmp_path / "quote.csv").write_text(edited((";24;", ";20;")))
    result = run("audit", intent, "--bom", tmp_path / "quote.csv", "--format", "json")
    (short,) = json.loads(result.stdout)["short"]
    assert (result.exit_code, short["quantity"], short["part_numbers"]) == (1, 4, ["MFP7E10-N007"])
    assert run("audit", intent).exit_code == run("audit", intent, "--bom", intent).exit_code == 2


def test_the_ocp_bill_is_read_row_by_row():
    catalog = pod().spec.catalog
    lines = read_quote(reference("field-files/ocp/opg-256-rail.bom.csv"), catalog, QuoteOptions())
    assert sum(line.quantity for line in lines if line.part == "ds5000") == 9
    assert [line.quantity for line in lines if line.status == "unknown"] == [320, 528]
