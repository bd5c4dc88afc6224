"""What a quote says beside its cells' text: units, cancellations, strike-through, hidden rows and formulas."""

import pytest
from openpyxl import Workbook
from openpyxl.cell.rich_text import CellRichText, TextBlock
from openpyxl.cell.text import InlineFont
from openpyxl.styles import Font
from support import DATA, data_cases, run
from support.quote_files import quote_lines

STRUCK = Font(strike=True)


def sheet_of(*rows):
    sheet = Workbook().active
    for row in rows:
        sheet.append(row)
    return sheet


def counted(lines):
    return {line.part: line.quantity for line in lines if line.status == "counted"}


@pytest.mark.parametrize(
    "text",
    [
        "Part,Qty,Length,Length unit\nmpo12-mm,4,10,ft",
        "Part,Qty,Length,Unit\nmpo12-mm,4,10,Feet",
        "Part,Qty,Length,\nmpo12-mm,4,120,in",
        "Part,Qty,Length UOM,Length\nmpo12-mm,4,cm,300",
        "Part,Qty,Length,Price,Measured in\nmpo12-mm,4,10,5,FT",
        "Part,Qty,Length (ft.)\nmpo12-mm,4,10",
        "Part,Qty,Length (in)\nmpo12-mm,4,118",
        "Part,Qty,Length in inches\nmpo12-mm,4,120",
        "Part,Qty,Cable length [cm]\nmpo12-mm,4,300",
        "Part,Qty,Feet\nmpo12-mm,4,10",
        "Part,Qty,Length\nmpo12-mm,4,10'",
        "Part,Qty,Length\n,,(ft)\nmpo12-mm,4,10",
        "Part,Qty,Length,Note\nmpo12-mm,4,10,length in feet",
        "Part,Qty,Description\nmpo12-mm,4,Fiber 10'",
        "All lengths in feet\nPart,Qty,Length\nmpo12-mm,4,10",
        "Cable quote (ft)\nPart,Qty,Length\nmpo12-mm,4,10",
        "Length unit:,ft\nPart,Qty,Length\nmpo12-mm,4,10",
        "Quote 7,Rev 2,Lengths are in inches\nPart,Qty,Length\nmpo12-mm,4,120",
        "Längen in cm\nPart,Qty,Length\nmpo12-mm,4,300",
        "Part,Qty,Length\nmpo12-mm,4,10\nNote: lengths are given in feet.",
        "Lengths in meters\nPart,Qty,Length\nsn5600,1,\nCables (feet)\nmpo12-mm,4,10",
        # These are meters.
        "Lengths in feet\nPart,Qty,Length\nmpo12-mm,4,3 m",
        "Lengths in feet\nPart,Qty,Length (m)\nmpo12-mm,4,3",
        "Part,Qty,Length in\nmpo12-mm,4,3 m",
        "Acme in Ft. Worth\nHall of 9000 square feet\nPart,Qty,Length\nmpo12-mm,4,3",
        "Lengths in meters and not in feet\nPart,Qty,Length\nmpo12-mm,4,3",
        "Fiber (MM)\nPart,Qty,Length,Fiber,Unit\nmpo12-mm,4,3,MM,ea",
        "Part,Qty,Length\nmpo12-mm,4,3\nCopper (ft)\ncat6a,1,10",
    ],
)
def test_a_length_has_the_unit_that_the_quote_states_anywhere(tmp_path, text):
    assert [line.length_m for line in quote_lines(tmp_path, text) if line.part == "mpo12-mm"] == [3]


def test_a_workbook_may_state_the_unit_in_a_number_format_or_a_sheets_name(tmp_path):
    sheet = sheet_of(["Part", "Qty", "Length"], ["mpo12-mm", 4, 10], ["mpo12-sm", 4, 500])
    sheet["C2"].number_format = '0.0 "ft"'
    sheet.title = "Cables (cm)"
    assert [line.length_m for line in quote_lines(tmp_path, sheet)] == [3, 5]


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("Part,Qty,Length (m),Length unit\nmpo12-mm,4,10,ft", "feet or meters"),
        ("Part,Qty,Length,Length unit\nmpo12-mm,4,10,cubits", "'cubits' is not a unit"),
        ("Lengths in m\nPart,Qty,Length\nmpo12-mm,4,10\nAll lengths in feet", "feet or meters"),
        ("Part,Length,Qty,UOM\nmpo12-mm,10,40,ft", "not sold by the piece"),
    ],
)
def test_a_doubtful_unit_makes_the_line_unknown(tmp_path, text, reason):
    (line,) = (line for line in quote_lines(tmp_path, text) if line.status == "unknown")
    assert reason in line.reason


@pytest.mark.parametrize(
    ("heading", "withdrawn", "standing"),
    [
        ("Status", "Cancelled", "Confirmed"),
        ("Line status", "Canceled by customer", "Not cancelled"),
        ("Action", "DELETE", "Add"),
        ("State", "Superseded", "On hold"),
        ("Cancelled?", "x", "no"),
        ("Deleted", "TRUE", "FALSE"),
        ("Include", "N", "Y"),
        ("Notes", "Removed in rev 2", "Non-cancellable; cannot be cancelled"),
        ("Comment", "Line was deleted", "Dust caps removed"),
        ("Description", "Switch (cancelled)", "Switch; warranty void if opened"),
        ("Description", "Switch CANCELLED", "Switch"),
        ("Description", "*** VOID *** Switch", "Switch"),
        ("", "storniert", ""),
    ],
)
def test_a_cancelled_row_is_not_counted_and_says_so(tmp_path, heading, withdrawn, standing):
    lines = quote_lines(tmp_path, f"Part,Qty,{heading}\nsn5600,2,{withdrawn}\nsn5400,3,{standing}\n")
    assert counted(lines) == {"sn5400": 3}
    assert (lines[0].kind, lines[0].quantity) == ("withdrawn", 2)
    assert withdrawn in lines[0].reason


def test_a_section_of_cancelled_rows_ends_at_the_next_heading(tmp_path):
    lines = quote_lines(tmp_path, "Part,Qty\nDeleted items\nsn5600,2\nSwitches\nsn5400,3\n")
    assert counted(lines) == {"sn5400": 3}


def test_a_status_that_we_do_not_know_is_noted(tmp_path):
    (line,) = quote_lines(tmp_path, "Part,Qty,Status\nsn5600,2,On hold\n")
    assert line.note == "counted, though its Status is 'On hold'"


@pytest.mark.parametrize("struck", ["~~sn5600~~", "".join(f"{letter}\u0336" for letter in "sn5600")])
def test_text_can_be_struck_through_too(tmp_path, struck):
    assert [line.kind for line in quote_lines(tmp_path, f"Part,Qty\n{struck},2\n")] == ["withdrawn"]


@pytest.fixture
def sheet():
    return sheet_of(
        ["Part", "Qty", "Unit price", "Total"],
        ["sn5600", 2, 100, "=B2*C2"],
        ["sn5400", 3, 50, "=ROUND($B3*C3,2)"],
        ["Total", None, None, "=SUM(D2:D3)"],
    )


def faults(lines):
    return {line.line: line.amount.fault for line in lines if line.amount and line.amount.fault}


@pytest.mark.parametrize(
    ("change", "reason"),
    [
        (lambda sheet: setattr(sheet["A2"], "font", STRUCK), "it is struck through"),
        (lambda sheet: setattr(sheet["B2"], "font", STRUCK), "it is struck through"),
        (lambda sheet: setattr(sheet.row_dimensions[2], "hidden", True), "it is hidden"),
        (lambda sheet: sheet.row_dimensions.group(2, 2, hidden=True), "it is hidden"),
        (lambda sheet: setattr(sheet.row_dimensions[2], "height", 0.25), "it is hidden"),
    ],
)
def test_a_row_out_of_sight_is_not_counted_nor_may_it_be_charged(tmp_path, sheet, change, reason):
    change(sheet)
    lines = quote_lines(tmp_path, sheet)
    assert (counted(lines), lines[0].reason) == ({"sn5400": 3}, reason)
    assert faults(lines)[4].endswith("cancelled or hidden: line 2")
    sheet["D4"] = 150
    assert not faults(quote_lines(tmp_path, sheet))


def test_a_correction_inside_a_cell_holds_and_is_noted(tmp_path, sheet):
    sheet["A2"] = CellRichText(TextBlock(InlineFont(strike=True), "sn5600"), " qm9700")
    lines = quote_lines(tmp_path, sheet)
    assert counted(lines) == {"qm9700": 2, "sn5400": 3}
    assert "'sn5600' is struck through" in lines[0].note


def test_a_hidden_column_gives_way_to_a_visible_one_and_is_named(tmp_path):
    sheet = sheet_of(["Part", "Qty", "Length", "Quantity"], ["mpo12-mm", 9, 3, 4])
    sheet.column_dimensions.group("B", "C", hidden=True)
    header, line = quote_lines(tmp_path, sheet)
    assert (line.quantity, line.length_m) == (4, 3)
    assert header.note == "the column 'Qty' is hidden, and was not read; the column 'Length' is hidden, and was read"


@pytest.mark.parametrize(
    ("cell", "formula", "wrong"),
    [
        ("D2", "=B2*C2*100%", {}),
        ("D4", "=SUMPRODUCT(B2:B3,C2:C3)", {}),
        ("D4", "=SUBTOTAL(9,D2:D3)", {}),
        ("D2", 1200, {2: "2 x 100.00 is 200.00"}),
        ("D3", "=B2*C3", {3: "3 x 50.00 is 150.00"}),
        ("D4", "=SUM(D3:D3)", {4: "lines 2 to 3 add up to 350.00; the difference is the amount of line 2"}),
    ],
)
def test_formulas_with_no_saved_result_are_worked_out(tmp_path, sheet, cell, formula, wrong):
    sheet[cell] = formula
    lines = quote_lines(tmp_path, sheet)
    assert all(line.amount for line in lines)
    assert faults(lines) == wrong


@pytest.mark.parametrize("formula", ["=VLOOKUP(A2,Prices!A:B,2)", "=D4", "=1/0", "=SUM(A1:XFD1048576)", "#REF!"])
def test_an_amount_that_can_not_be_worked_out_is_noted(tmp_path, sheet, formula):
    sheet["D2"] = formula
    lines = quote_lines(tmp_path, sheet)
    assert not faults(lines)
    assert "not checked" in lines[0].note


@pytest.mark.sweep
@pytest.mark.parametrize("case", data_cases("cases/quotes/cases.yaml"))
def test_a_hard_quote_has_its_right_exit_status(monkeypatch, case):
    monkeypatch.chdir(DATA / "cases/quotes")
    assert run(*case["args"]).exit_code == case["exit"]


def test_the_command_prints_what_was_noted_and_what_was_left_out(tmp_path):
    (tmp_path / "quote.csv").write_text("Part,Qty,Status\nsn5600,1,On hold\nMMA4Z00-NS,64,Cancelled\n")
    printed = run("audit", DATA / "cases/quotes/small.yaml", "--bom", tmp_path / "quote.csv").stdout
    assert "line 2: counted, though its Status is 'On hold'" in printed
    assert "its Status is 'Cancelled'" in printed
