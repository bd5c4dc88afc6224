import json

import pytest

from fabricdesign.errors import InputError, Position
from fabricdesign.files import read_file, read_text

TEXT = "# Halle S\u00fcd\ngpus: 1024\nrouting:\n  asn_start: 65000.10\n"
DATA = {"gpus": "1024", "routing": {"asn_start": "65000.10"}}


def refusal(text):
    with pytest.raises(InputError) as raised:
        read_text(text, "a.yaml")
    return str(raised.value)


@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252"])
def test_encodings_and_line_ends_change_neither_values_nor_lines(tmp_path, encoding, newline):
    (tmp_path / "a.yaml").write_bytes(TEXT.replace("\n", newline).encode(encoding))
    document = read_file(tmp_path / "a.yaml")
    assert document.data == DATA
    assert document.source.position(("routing", "asn_start")) == Position(4, 14)


@pytest.mark.parametrize(
    "text",
    [
        json.dumps(DATA, indent="\t"),
        '{"gpus":1024,"routing":{"asn_start":65000.10}}',
        TEXT.replace(": ", ":\t"),
        TEXT.replace(" ", "\u00a0"),
        f"```yaml\n{TEXT}```\n",
        f"// Hall A\n{json.dumps(DATA)}",
        f"---\n{TEXT}---\n",
        "gpus: 1024\nrouting: {<<: {asn_start: 1}, asn_start: 65000.10}",
    ],
)
def test_other_ways_to_write_the_same_data(text):
    assert read_text(text, "a.yaml").data == DATA


@pytest.mark.parametrize(
    ("text", "start"),
    [
        ("a:\n\tb: 1\n", "a.yaml:2:1: this line is indented with a tab"),
        ("a: 1\nb:2\nc: 3\n", "a.yaml:2:1: not valid YAML"),
        ("a: 1\nb: {c: 1\nd: 2\n", "a.yaml:2:4: not valid YAML"),
        ("a: 1\n---\na: 2\n", "a.yaml:3:1: a second document"),
        ("a: *b\n", "a.yaml:1:4: *b refers to nothing"),
        ("a: &a [*a]\n", "a.yaml:1:8: *a refers to nothing"),
        ("a: 1\nb: x\x1b\n", "a.yaml:2:5: holds the control character U+001B"),
        ("[a]: 1\n", "a.yaml:1:1: a key must be a plain word"),
        pytest.param("[" * 200, "a.yaml:1:18: nested more than", id="deep"),
    ],
)
def test_unreadable_text_is_placed(text, start):
    assert refusal(text).startswith(start)


def test_an_alias_bomb_is_stopped():
    levels = [f"k{n + 1}: &k{n + 1} [{', '.join([f'*k{n}'] * 9)}]" for n in range(12)]
    assert "remove repeated aliases" in refusal("\n".join(["k0: &k0 x", *levels]))


def test_a_key_given_twice_names_both_lines():
    (problem,) = read_text("link_speed: 400G\nLink-Speed: 800G\n", "a.yaml").problems
    assert (problem.position, problem.message) == (Position(2, 1), "is given twice, here and on line 1")


@pytest.mark.parametrize(("name", "said"), [("absent", "can't be read"), (".", "can't be read"), ("big", "larger")])
def test_what_is_no_intent_file(tmp_path, name, said):
    (tmp_path / "big").write_bytes(b"#" * 1_000_001)
    with pytest.raises(InputError, match=said):
        read_file(tmp_path / name)
