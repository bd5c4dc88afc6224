import csv
import io

import numpy as np
import pytest

from fabricdesign.model.coded_texts import CodedTexts
from fabricdesign.output import csv_text as writer
from fabricdesign.output.csv_pieces import coded_csv_text

AS_READ_BACK = {
    "a-1": "a-1",
    "": "",
    "a,b": "a,b",
    'say "hi"': 'say "hi"',
    "=1+1": "'=1+1",
    "-2": "'-2",
    "é": "é",
}


def read_back(text):
    return list(csv.reader(io.StringIO(text)))


@pytest.mark.parametrize("rows", [0, 1, 9, 10_000])
def test_coded_columns_read_back_cell_by_cell_however_many_are_combined(rows):
    random = np.random.default_rng(rows)
    texts = list(AS_READ_BACK)
    choices = {"a": texts, "b": texts[:1], "c": texts[:2], "d": texts, "e": texts[3:], "f": texts}
    indexes = {name: random.integers(-1, len(values), rows) for name, values in choices.items()}
    columns = {name: CodedTexts.picked(choices[name], indexes[name]) for name in choices}
    expected = [[AS_READ_BACK[choices[name][indexes[name][row]]] for name in choices] for row in range(rows)]
    assert read_back(coded_csv_text(columns)) == [list(choices), *expected]


def test_the_last_value_of_each_column_survives_joining_and_blanking():
    first = CodedTexts.picked(["a", "b"], np.array([-1, 0]))
    second = CodedTexts.of(np.array(["c", "b", "c"], object))
    assert CodedTexts.concatenated([first, second]).tolist() == ["b", "a", "c", "b", "c"]
    assert first.only_where(np.array([True, False])).tolist() == ["b", ""]


@pytest.mark.parametrize(("cell", "expected"), [("-2", "'-2"), ("a,b", "a,b"), ("a\nb", "a\nb"), ("@x", "'@x")])
def test_a_cell_is_escaped_wherever_the_search_cuts_the_text(monkeypatch, cell, expected):
    for characters in range(1, 16):
        monkeypatch.setattr(writer, "_CHARACTERS_AT_ONCE", characters)
        text = writer.csv_text({"a": ["1", "2"], "b": ["x", cell]})
        assert read_back(text) == [["a", "b"], ["1", "x"], ["2", expected]]
