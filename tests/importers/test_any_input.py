import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support.cabling_samples import BOTH, DOT, JUNOS, LIST, SUBNET, TABLES, cables, notes

from fabricdesign.errors import InputError
from fabricdesign.importers import read_discovered_topology

SAMPLES = TABLES | {"dot": DOT, "list": LIST, "subnet": SUBNET, "junos": JUNOS + "et-0/0/0  -  id  et-0/0/1  spine1\n"}
PIECES = st.sampled_from([*'\n\t ,;:."{}[]<>#=-\0', "", "null", "9" * 5000, "\\ud800", "\u00b2"]) | st.text(max_size=4)
EDITS = st.lists(st.tuples(st.integers(0, 2000), st.integers(0, 30), PIECES), min_size=1, max_size=3)


@pytest.mark.sweep
@pytest.mark.parametrize("name", SAMPLES)
@settings(max_examples=25, derandomize=True, deadline=None, database=None)
@given(edits=EDITS)
def test_a_damaged_file_gives_a_topology_or_an_input_error(tmp_path_factory, name, edits):
    text = SAMPLES[name]
    for start, length, piece in edits:
        start %= len(text) + 1
        text = text[:start] + piece + text[start + length :]
    path = tmp_path_factory.getbasetemp() / "damaged.txt"
    path.write_text(text, encoding="utf-8")
    try:
        found = read_discovered_topology([path])
    except InputError as error:
        assert all(problem.file and problem.fix for problem in error.problems)
    else:
        assert all(link.a.device and link.b.device for link in found.links)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('<!DOCTYPE x [<!ENTITY a "aa">]>\n<lldp>&a;</lldp>', "entities"),
        ('{"lldp":' + "[" * 100_000, "nested too deeply"),
        ("<lldp>" * 5000 + "</lldp>" * 5000, "nested too deeply"),
        ('{"lldp": {\n"interface": [', ":2:15: is not valid JSON"),
        ('{"lldp": {}}\n{"lldp": {}}', "2 neighbor tables"),
    ],
    ids=range(5),
)
def test_data_that_is_refused(discover, text, message):
    with pytest.raises(InputError, match=message):
        discover(text)


def test_all_files_problems_come_in_one_run(tmp_path):
    (tmp_path / "notes.txt").write_text("hello")
    with pytest.raises(InputError) as raised:
        read_discovered_topology([tmp_path / "notes.txt", tmp_path / "absent.csv"])
    assert len(raised.value.problems) == 2


def test_a_folder_may_hold_other_files(tmp_path):
    for name, text in {"notes.txt": "hello", "list.csv": LIST, "leaf1.json": TABLES["eos json"], "leaf2": ""}.items():
        (tmp_path / name).write_text(text)
    found = read_discovered_topology([tmp_path])
    assert (cables(found), "leaf2" in found.collected) == (BOTH, False)
    assert "notes.txt:1:1: left out" in notes(found)
