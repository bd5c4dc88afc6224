"""Price lists and quotes take the same headings for the same thing, over the whole vocabulary."""

import re
from itertools import product

import pytest

from fabricdesign.audit.quote.columns import QuoteOptions, quote_table
from fabricdesign.audit.quote.lines import read_quote
from fabricdesign.catalog import builtin_catalog
from fabricdesign.files.headings import PART_KINDS, PATTERNS, ColumnKind, column_kind
from fabricdesign.prices.columns import PriceListOptions, price_table
from fabricdesign.prices.price_list import read_price_list


def spellings(pattern):
    """List every text that a pattern of letters, `(a|b)` and `?` matches."""
    tokens = re.findall(r"[a-z#]\?|[a-z#](?!\?)|\)\??|[(|]", pattern)
    assert "".join(tokens) == pattern

    def alternatives():
        texts = set()
        sequence = []
        while True:
            token = tokens.pop(0) if tokens else ")"
            if token == "(":
                sequence.append(alternatives())
            elif token[0] not in "|)":
                sequence.append({token[0], ""} if token.endswith("?") else {token})
            else:
                texts |= {"".join(parts) for parts in product(*sequence)}
                sequence = []
                if token != "|":
                    return texts | {""} if token == ")?" else texts

    return sorted(alternatives())


@pytest.fixture
def table_file(tmp_path):
    def write(text):
        path = tmp_path / "table.csv"
        path.write_text(text, encoding="utf-8")
        return path

    return write


def test_every_kind_of_column_has_headings():
    assert PATTERNS.keys() == set(ColumnKind)


@pytest.mark.slow
@pytest.mark.parametrize("kind", [*PART_KINDS, ColumnKind.LENGTH, ColumnKind.QUANTITY, ColumnKind.COUNT])
def test_a_quote_and_a_price_list_take_the_same_headings(table_file, kind):
    read_as = ColumnKind.PART if kind in PART_KINDS else kind
    others = {ColumnKind.PART: "qty", ColumnKind.LENGTH: "part,qty"}.get(read_as, "part")
    for heading in spellings(PATTERNS[kind]):
        path = table_file(f"{heading},unit price,{others}\n1,1\n")
        for table in (quote_table(path, QuoteOptions()), price_table(path, PriceListOptions())):
            assert table.heading(read_as).column == 1, heading


@pytest.mark.parametrize("heading", ["Material Number", "ID", "Art.-Nr.", "OEM P/N", "Vendor ID", "Mfr Part #"])
@pytest.mark.parametrize("description", ["Description", "Lead time"])
def test_one_file_serves_as_quote_and_price_list(table_file, heading, description):
    path = table_file(f"{heading},{description},Qty,Unit price\nsn5600,Spine,2,100\n")
    (line,) = read_quote(path, builtin_catalog(), QuoteOptions())
    assert (line.part, line.quantity) == ("sn5600", 2)
    assert read_price_list(path, builtin_catalog(), PriceListOptions()).listed == {("sn5600", None): 100}


def test_an_id_that_numbers_a_quotes_rows_is_no_part_number(table_file):
    path = table_file("ID,Description,Qty\nL-0001,NVIDIA SN5600,2\n")
    (line,) = read_quote(path, builtin_catalog(), QuoteOptions())
    assert (line.name, line.part) == ("NVIDIA SN5600", "sn5600")


def test_a_material_beside_a_price_lists_part_is_not_read(table_file):
    path = table_file("Material,Part,Unit price\nqm9700,sn5600,100\n")
    assert read_price_list(path, builtin_catalog(), PriceListOptions()).listed == {("sn5600", None): 100}


@pytest.mark.parametrize("heading", ["Unit_Price", "UNIT-PRICE", "Unit price:", "UnitPrice", "Stückpreis"])
def test_case_accents_and_punctuation_do_not_matter(heading):
    assert column_kind(heading, ColumnKind) is ColumnKind.UNIT_PRICE
