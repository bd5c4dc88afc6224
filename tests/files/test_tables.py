"""Tables as people save them give the same cells, each with its place."""

import pytest
from openpyxl import Workbook

from fabricdesign.errors import InputError
from fabricdesign.files.headings import ColumnKind, column_kind
from fabricdesign.files.tables import TableLayout, read_table

ENDS = {ColumnKind.SOURCE, ColumnKind.DESTINATION}
LAYOUT = TableLayout(
    kind_of=lambda text: column_kind(text, ENDS),
    is_header=ENDS.issubset,
    wanted="ends",
    fix="add them",
    sheet_option="sheet",
)


def read(folder, content, sheet=None):
    path = folder / "table.txt"
    if isinstance(content, Workbook):
        content.save(path)
    else:
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return read_table(path, LAYOUT, sheet_name=sheet)


@pytest.mark.parametrize(
    ("content", "line"),
    [
        ('from,to\nZürich,"a, b"\n', 2),
        ("FROM;To:\r\nZürich;a, b\r\n".encode("cp1252"), 2),
        ("from\tto\rZürich\ta, b".encode("utf-16"), 2),
        ("\ufeffsep=^\nfrom^to\nZürich^a, b\n", 3),
        ("Links, hall 1; draft\n\nfrom|to\n|\nfrom|to\n Zürich\u00a0| a, b\n", 6),
        ('"two\nlines"\nfrom,to\n"Zürich" , "a,\nb"\n', 4),
    ],
)
def test_text_gives_the_same_cells(tmp_path, content, line):
    table = read(tmp_path, content)
    assert [(cell.text, cell.line, cell.column) for row in table.rows for cell in row] == [
        ("Zürich", line, 1),
        ("a, b", line, 2),
    ]
    assert not table.problems


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("from,to\na,1,5\n", ":2:3: this row has 3 cells"),
        ("from,to,note\na,1,50,\nb,2,50,\n", ":2:4: this row has 4 cells"),
        ('from,to\n"a,b\nc,d\n', ":2:1: a quoted cell"),
        ("from,to\nto,from\nc,d\n", ":2:1: a table with other headings"),
    ],
)
def test_a_row_that_may_not_line_up_is_a_problem(tmp_path, content, message):
    table = read(tmp_path, content)
    assert message in str(table.problems[0])
    assert not table.rows


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("\n", "is empty"),
        ("Title\nfrom;till\n", ":2:1: no row has headings for ends; this one has 'from', 'till'"),
        (b"PK\x03\x04 cut short", "can't be read as an xlsx workbook"),
        (b"\xd0\xcf\x11\xe0", "neither text nor an xlsx"),
    ],
)
def test_a_file_with_no_table_is_refused(tmp_path, content, message):
    with pytest.raises(InputError, match=message):
        read(tmp_path, content)


def test_a_workbook_is_told_by_content_and_its_sheet_is_never_guessed(tmp_path):
    book = Workbook()
    book.active["A1"] = "Cover"
    for name, value in (("Old", 1), ("New", 1.125)):
        sheet = book.create_sheet(name)
        for place, content in {"B3": "From", "C3": "To", "B5": "a", "C5": value}.items():
            sheet[place] = content
    with pytest.raises(InputError, match="several sheets have ends: Old, New"):
        read(tmp_path, book)
    with pytest.raises(InputError, match="one of: Sheet, Old, New"):
        read(tmp_path, book, "Newer")
    assert read(tmp_path, book, "old").rows[0][2].number == 1
    book["Old"].sheet_state = "hidden"
    cell = read(tmp_path, book).rows[0][2]
    assert (cell.number, cell.file[-5:], cell.line, cell.column) == (1.125, "[New]", 5, 3)
