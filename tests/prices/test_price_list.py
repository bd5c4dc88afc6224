"""A price list gives the right prices, or names each cell that it can't trust. All prices here are made up."""

import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from openpyxl import Workbook
from openpyxl.styles import Font

from fabricdesign.catalog import builtin_catalog
from fabricdesign.errors import InputError
from fabricdesign.prices.columns import PriceListOptions
from fabricdesign.prices.price_list import read_price_list

SWITCH = ("sn5600", None)


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    path = tmp_path_factory.mktemp("prices") / "list"

    def read(content, **options):
        if isinstance(content, Workbook):
            content.save(path)
        else:
            path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return read_price_list(path, builtin_catalog(), PriceListOptions(**options))

    return read


@pytest.mark.parametrize(
    ("text", "price", "currency"),
    [
        ("1200", 1200, None),
        ("$1,200.50", 1200.5, None),
        ("1.200,50 €", 1200.5, "EUR"),
        ("eur 1\u202f200,5", 1200.5, "EUR"),
        ("CHF 1\u2019200.\u2013", 1200, "CHF"),
        ("1.200,-", 1200, None),
        ("US$1,200,000", 1_200_000, "USD"),
        ("₹1,20,000", 120_000, "INR"),
        ("1200,000", 1200, None),
    ],
)
def test_a_price_as_any_country_writes_it(read, text, price, currency):
    assert read(f"part;price\nsn5600;{text}\n") == ({SWITCH: price}, currency, ())


@pytest.mark.parametrize(
    ("other", "options", "price"),
    [("9,50", {}, 41_200), ("9.50", {}, 41.2), ("1.000.000", {}, 41_200), ("9", {"decimal": "comma"}, 41_200)],
)
def test_the_column_or_an_option_settles_the_decimal_mark(read, other, options, price):
    assert read(f"part;price\nsn5600;41.200\nsn5400;{other}\n", **options).listed[SWITCH] == price


@pytest.mark.parametrize(
    ("name", "length", "listed"),
    [
        ("SN5600", "", {SWITCH: 7}),
        ("generic-64x400g", "", {("generic-64x400g", None): 7}),
        ("mma4z00\u2011ns", "", {("osfp-800g-2vr4-ihs", None): 7}),
        ("OSFP-800G-2VSR4", "50", {("osfp-800g-2vr4-ihs", None): 7}),
        ("MFP7E30-N010", "", {("mpo12-sm", 10): 7, ("mpo12-sm-pair", 10): 14}),
        ("MFP7E10-N003", "3", {("mpo12-mm", 3): 7, ("mpo12-mm-pair", 3): 14, ("patch-mpo12-mm", None): 7}),
        ("MCP7Y10-N02A", "", {("dac-800g-ihs-2xqsfp112", 2.5): 7}),
        ("980-9I602-00N005", "", {("acc-800g-ihs-ihs", 5): 7}),
        ("DAC-Q56DD-400G-0.5M", "", {("dac-400g-qsfpdd", 0.5): 7}),
        ("MCA4K50", "1,5 m", {("acc-1600g-ihs-ihs", 1.5): 7}),
        ("cat6a", "50cm", {("cat6a", 0.5): 7}),
        ("mpo12-sm", "150", {("mpo12-sm", 150): 7}),
    ],
)
def test_a_part_by_id_or_number(read, name, length, listed):
    assert read(f"Part No.;Length (m);Unit Price\n{name};{length};7\n").listed == listed


@pytest.mark.parametrize(
    ("content", "options", "problem"),
    [
        ("part;price\nsn5600;1.200\nsn5400;900", {}, "2:2: '1.200' could be 1.2 or 1200"),
        ("part;price\nsn5600;1,200\nsn5400;9,5\nsn4700;9.5", {}, "2:2: '1,200' could be"),
        ("part;price\nsn5600;9.50", {"decimal": "comma"}, "2:2: '9.50' does not have ','"),
        ("part;price\nsn5600;41k", {}, "2:2: '41k' is not a number"),
        ("part;price\nsn5600;4.13E+04", {}, "2:2: .* has an exponent"),
        ("part;price\nsn5600;(500)", {}, "2:2: .* is negative"),
        ("part;price\nsn5600;-$500", {}, "2:2: .* is negative"),
        ("part;price\nsn5600", {}, "2:2: sn5600 has no price"),
        ("part;price\nsn560;5", {}, "2:1: 'sn560' is no id.*did you mean sn5600"),
        ("part;price\n;5", {}, "2:1: this row has a price but no part"),
        ("part;price\nmpo12-sm;5", {}, "2:1: mpo12-sm is a cable, and has no length"),
        ("part;price\nMFP7E30-N011;5", {}, "2:1: the catalog has no mpo12-sm of 11 m"),
        ("part;length;price\nMFP7E30-N010;5;5", {}, "2:2: the part number says 10 m, not 5 m"),
        ("part;length (ft);price\ncat6a;10;5", {}, "2:2: this length is in feet"),
        ("part;mpn;price\nsn5600;MMA4Z00-NS;5", {}, "2:2: MMA4Z00-NS and sn5600 are different parts"),
        ("part;price\nsn4700;5\nMSN4700-WS2RC;6", {}, "3:2: sn4700 costs 6.00 here and 5.00 on line 2"),
        ("part;price\nsn5600;5 €\nsn5400;$5", {}, r"3:2: this is in \$, but line 2 is in €"),
        ("part;price;currency\nsn5600;5;GBP", {"currency": "EUR"}, "2:3: this is in GBP, but prices.currency"),
        ("part;price\nsn5600;¥5", {}, "2:2: ¥ could be JPY or CNY"),
        ("part;qty;total\nsn5600;2;10", {}, "1:3: 'total' reads as a line's total"),
        ("part;total price\nsn5600;10", {"price_column": "total price"}, "1:2: 'total price' reads as a line's"),
        ("part;qty;price\nsn5600;2;10", {}, "1:3: beside quantities"),
        ("part;list price;net price\nsn5600;2;1", {}, "1:3: 'list price' and 'net price' could each be"),
        ("part;price per 100\nsn5600;2", {}, "1:1: no row has headings"),
        ("part;price\n", {}, "1:2: no rows"),
    ],
)
def test_a_fault_is_named_at_its_cell(read, content, options, problem):
    with pytest.raises(InputError) as raised:
        read(content, **options)
    (only,) = raised.value.problems
    assert re.search(f"list:{problem}", str(only), re.DOTALL)


def test_all_faults_come_in_one_run(read):
    with pytest.raises(InputError) as raised:
        read("part;price\nnothing;5\ncat6a;-1\nsn5600;1.200\nsn5400;€5\nsn4700;£5")
    places = [(problem.position.line, problem.position.column) for problem in raised.value.problems]
    assert places == [(2, 1), (3, 1), (3, 2), (4, 2), (6, 2)]


def test_a_vendors_quote_gives_unit_prices_and_notes_the_rest(read):
    quote = (
        "Quote 17, all prices in EUR\n\nSKU;Qty;Unit price;Total\nSwitches\nsn5600;2;41.250,00;82.500,00\n"
        "RAIL-KIT;2;50;100\ndgx-h100;1;9;9\nTotal;;41.309,00;82.609,00\n"
    )
    listed, currency, notes = read(quote, unknown_parts="skip")
    assert (listed, currency) == ({SWITCH: 41_250}, "EUR")
    assert [note.split(": ")[1] for note in notes] == [
        "'Switches' on line 4",
        "'RAIL-KIT' on line 6",
        "'dgx-h100' on line 7",
    ]


def test_a_row_of_units_names_the_currency(read):
    assert read("part;length;price\n;[m];[EUR]\ncat6a;3;8") == ({("cat6a", 3): 8}, "EUR", ())


def test_options_name_the_columns(read):
    options = {"part_column": "thing", "length_column": "How long", "price_column": "ours"}
    prices = read("Thing;Part;How long;Price;Ours (GBP)\ncat6a;sn5600;3;9;8", **options)
    assert prices == ({("cat6a", 3): 8}, "GBP", ())


@pytest.mark.parametrize(
    ("shown_as", "currency"), [("#,##0.00\\ [$€-407]", "EUR"), ('"£"#,##0', "GBP"), ("[$-409]0.000", None)]
)
def test_a_workbooks_number_is_exact_and_its_format_names_the_currency(read, shown_as, currency):
    book = Workbook()
    book.active.append(["Part", "Price"])
    book.active.append(["sn5600", 412.501])
    book.active["B2"].number_format = shown_as
    assert read(book) == ({SWITCH: 412.5}, currency, ())


PIECES = [*';;;\n\n,."-€$m', "sn5600", "cat6a", "MFP7E30-N", "010", "1", "200", "total", "price", "\u0663", "sep="]


@pytest.mark.slow
@settings(max_examples=150, derandomize=True, deadline=None)
@given(
    st.sampled_from([b"", b"PK\x03\x04", b"part;price\n", b"part;length;price;currency\ncat6a;"]),
    st.lists(st.sampled_from(PIECES), max_size=12).map(lambda pieces: "".join(pieces).encode()) | st.binary(),
)
def test_any_file_gives_prices_or_an_input_error(read, head, body):
    try:
        listed = read(head + body).listed
    except InputError as error:
        assert error.problems
        assert all(problem.file and problem.fix for problem in error.problems)
    else:
        assert all(price >= 0 and (id_ == "sn5600") == (length_m is None) for (id_, length_m), price in listed.items())


@pytest.mark.parametrize(
    ("text", "unit"),
    [
        ("part,length,length unit,price\ncat6a,3,ft,5", "feet"),
        ("part,length,unit,price\ncat6a,3,in,5", "inches"),
        ("part,length (in),price\ncat6a,3,5", "inches"),
        ("part,length,price\n,ft,USD\ncat6a,3,5", "feet"),
        ("Cable prices (lengths in feet)\npart,length,price\ncat6a,3,5", "feet"),
        ("part,length,price\ncat6a,3,5\nAll lengths in feet", "feet"),
    ],
)
def test_feet_and_inches_are_refused_wherever_they_are_stated(read, text, unit):
    with pytest.raises(InputError, match=f"this length is in {unit}"):
        read(text)


def test_centimeters_are_converted_and_feet_may_repeat_a_part_numbers_length(read):
    assert read("Lengths in cm\npart,length,price\ncat6a,300,5").listed == {("cat6a", 3): 5}
    assert read("part,length,length unit,price\nMFP7E10-N003,10,ft,5").listed["mpo12-mm", 3] == 5


def test_rows_and_columns_that_do_not_stand_give_no_price_and_are_noted(read):
    book = Workbook()
    sheet = book.active
    sheet.append(["Part", "Unit cost", "Price", "Status"])
    for price, status in ((1, "Cancelled"), (2, None), (3, None), (4, None)):
        sheet.append(["sn5600", 99, price, status])
    sheet["C3"].font = Font(strike=True)
    sheet.row_dimensions[4].hidden = True
    sheet.column_dimensions["B"].hidden = True
    found = read(book)
    assert found.listed == {SWITCH: 4}
    assert found.notes == (
        "1 row skipped (its Status is 'Cancelled'): 'sn5600' on line 2",
        "1 row skipped (it is struck through): 'sn5600' on line 3",
        "1 row skipped (it is hidden): 'sn5600' on line 4",
        "the column 'Unit cost' is hidden, and was not read",
    )
