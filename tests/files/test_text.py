"""Bytes become the text that was saved, however short or full of symbols it is, or else are refused."""

import codecs

import pytest
from hypothesis import given
from hypothesis import strategies as st

from fabricdesign.errors import InputError
from fabricdesign.files.documents import read_file, read_plain_text
from fabricdesign.files.sheets import read_sheets
from fabricdesign.files.text import decode

ASCII_ROWS = "leaf001,swp1,spine01,swp7,400G\n" * 500
WESTERN_TEXTS = {
    "empty": "",
    "one letter": "a",
    "one accent": "é",
    "one euro sign": "€\n",
    "short": "Süd;1\n",
    "lone accent": f"{ASCII_ROWS}é{ASCII_ROWS}",
    "lone euro sign": f"{ASCII_ROWS}€{ASCII_ROWS}\n",
    "lone no-break space": f"{ASCII_ROWS}1\u00a0200{ASCII_ROWS}",
    "symbols": "±½°§µ©®™…;" * 40,
    "amounts": "1\u00a0200,00\u00a0€;" * 300,
    "rules": "+-----+=====+\n|#|$|%|ü|\n" * 200,
    "terminal": "\x1b[0mleaf1# ü\n",
    "declares another encoding": "# coding: cp1252\nname: Süd\n",
}
UNICODE_FORMS = [
    (b"", "utf-8"),
    (codecs.BOM_UTF8, "utf-8"),
    (codecs.BOM_UTF16_LE, "utf-16-le"),
    (codecs.BOM_UTF16_BE, "utf-16-be"),
]


@pytest.mark.parametrize(("mark", "encoding"), [*UNICODE_FORMS, (b"", "cp1252")])
@pytest.mark.parametrize("name", WESTERN_TEXTS)
def test_text_reads_back(name, mark, encoding):
    assert decode(mark + WESTERN_TEXTS[name].encode(encoding)) == WESTERN_TEXTS[name]


@pytest.mark.parametrize("encoding", ["utf-16-le", "utf-16-be"])
@pytest.mark.parametrize("name", WESTERN_TEXTS)
def test_utf_16_needs_no_mark(name, encoding):
    text = f"# {WESTERN_TEXTS[name]}"
    assert decode(text.encode(encoding)) == text


@pytest.mark.slow
@given(st.text(st.characters(codec="utf-8", exclude_characters="\0\ufeff")), st.sampled_from(UNICODE_FORMS))
def test_any_unicode_reads_back(text, form):
    mark, encoding = form
    assert decode(mark + text.encode(encoding)) == text


@pytest.mark.parametrize("read", [read_file, read_plain_text, read_sheets])
def test_another_encoding_is_refused(tmp_path, read):
    (tmp_path / "file").write_bytes("# Halle Süd\ngpus: 1024\n".encode("cp850"))
    with pytest.raises(InputError, match="save"):
        read(tmp_path / "file")
