"""Each limit is stated, and refuses what is past it."""

import io
import json
import re
import zipfile

import openpyxl
import pytest
import yaml
from support import BASE, ROOT, intent_file, run

from fabricdesign import IntentError
from fabricdesign.compiler import size_networks, topology
from fabricdesign.compiler.limits import MAX_LINKS
from fabricdesign.compiler.topology.sizing import MAX_SWITCH_PORTS
from fabricdesign.configs import template_budget
from fabricdesign.errors import MAX_PROBLEMS, InputError
from fabricdesign.files import document_limits, read_text, sheets
from fabricdesign.files.table_limits import ANY_TABLE
from fabricdesign.importers import files
from fabricdesign.intent import load_spec
from fabricdesign.intent.names import MAX_NAMES
from fabricdesign.intent.resolve import MAX_CATALOG_FILES
from fabricdesign.intent.schema.hardware import MAX_GPUS
from fabricdesign.prices.columns import LIST_LIMITS, MAX_LIST_BYTES
from fabricdesign.simulate.packets.budget import MOST_FLOWS

PAGE = (ROOT / "docs/limits.md").read_text(encoding="utf-8")
LARGEST = json.loads(re.search(r"```json\n(.*?)```", PAGE, re.DOTALL)[1])
ALIASES = "k0: &k0 x\n" + "".join(f"k{n + 1}: &k{n + 1} [{f'*k{n},' * 9}]\n" for n in range(12))
MERGES = "k0: &k0 {x: 1}\n" + "".join(f"k{n + 1}: &k{n + 1} {{<<: *k{n}, y{n}: *k{n}}}\n" for n in range(40))


def refusal(path, command="size"):
    result = run(command, path)
    assert result.exit_code == 2, result.output
    return result.stderr


def test_the_page_states_the_constants():
    stated = [int(number.replace(",", "")) for number in re.findall(r"^- .*: ([\d,]+)$", PAGE, re.MULTILINE)]
    assert stated == [
        *(MAX_GPUS, MAX_LINKS, MAX_SWITCH_PORTS, MAX_NAMES),
        *(
            document_limits.MAX_FILE_BYTES,
            document_limits.MAX_DEPTH,
            document_limits.MAX_VALUES,
            document_limits.MAX_CHARACTERS,
        ),
        *(document_limits.MAX_VALUE_CHARACTERS, MAX_CATALOG_FILES),
        *(MAX_LIST_BYTES, LIST_LIMITS.unpacked_bytes, LIST_LIMITS.cells),
        *(sheets.MAX_FILE_BYTES, files.MAX_FILE_BYTES, ANY_TABLE.unpacked_bytes, ANY_TABLE.cells),
        *(MOST_FLOWS, MAX_PROBLEMS),
        *(template_budget.MAX_STEPS, template_budget.MAX_PRINTED_CHARACTERS),
        *(template_budget.MAX_VALUE_SIZE, template_budget.MAX_INTEGER_BITS),
        *(template_budget.SHARED_TOTAL, template_budget.STEPS_PER_PORT, template_budget.CHARACTERS_PER_PORT),
    ]


def test_the_largest_cluster_sizes_in_three_tiers():
    totals = size_networks(load_spec(LARGEST))["gpu"].totals()
    assert (totals["gpus"], totals["tiers"], totals["spine_core_links"]) == (MAX_GPUS, 3, MAX_GPUS)


@pytest.mark.parametrize(
    ("keys", "said"),
    [
        ({"gpus": MAX_GPUS + 1}, "gpus: 1048577 is out of range"),
        ({"oversubscription": "0.25", "switch": {"ports": 512, "speed": "400G"}}, "raise oversubscription"),
        ({"server": {"gpus": 8}, "topology": {"planes": 4}, "switch": {"ports": 64, "speed": "400G"}}, "fewer topo"),
        ({"gpus": 64, "server": {"gpus": 8}, "topology": {"planes": 4, "grow_to": MAX_GPUS}}, "grow_to: takes"),
        ({"switch": {"ports": 1024, "speed": "1.6T"}}, "switch: has 4,096 ports"),
        ({"naming": {"server": "a[1-999999]b[1-999999]"}}, "naming.server: the lists hold more"),
        ({"site": {"racks": [{"name": n, "devices": "a[1-999999]"} for n in "ab"]}}, "racks[1].devices: the lists"),
        ({"catalog": ["a.yaml"] * 101}, "more than 100 files"),
    ],
)
def test_a_design_past_a_limit_is_refused_before_it_is_wired(tmp_path, monkeypatch, keys, said):
    monkeypatch.delattr(topology, "wire")
    assert said in refusal(intent_file(tmp_path, **LARGEST | keys), "review")


def test_the_links_of_all_networks_count(monkeypatch):
    monkeypatch.setattr("fabricdesign.compiler.limits.MAX_LINKS", 2048)
    size_networks(load_spec(BASE))
    with pytest.raises(IntentError, match="links over all networks"):
        size_networks(load_spec(BASE | {"management": True}))


@pytest.mark.sweep
@pytest.mark.parametrize(
    ("text", "said"),
    [
        pytest.param(ALIASES, "more than 100,000 keys and values", id="aliases"),
        pytest.param(MERGES, "more than 100,000 keys and values", id="merge keys"),
        pytest.param("[" + "1," * 400_000, "more than 100,000 keys and values", id="tiny values"),
        pytest.param("[" * 900_000, "nested more than 16", id="brackets"),
        pytest.param("a: " + "x" * 100_001, "longer than 100,000", id="long value"),
        pytest.param(f"a: &a {'x' * 99_000}\nb: [{'*a,' * 99}]", "more than 2,000,000 characters", id="long aliases"),
    ],
)
def test_a_bomb_is_refused_as_an_intent_and_as_a_catalog(tmp_path, text, said):
    (tmp_path / "bomb.yaml").write_text(text)
    for path in (tmp_path / "bomb.yaml", intent_file(tmp_path, catalog="bomb.yaml")):
        assert re.search(rf"bomb.yaml:\d+:\d+: .*{said}", refusal(path))


def test_the_limits_hold_without_libyaml(monkeypatch):
    monkeypatch.setattr(yaml, "__with_libyaml__", False)
    with pytest.raises(InputError, match="more than 100,000"):
        read_text(ALIASES, "a.yaml")


@pytest.mark.parametrize(
    ("rows", "times", "said"),
    [
        (b" ", 50_000_000, "unpacks to more than"),
        (b"<row><c/></row>", 500_001, "more than 500,000 cells"),
        (b'<row><c r="XFD1"><v>1</v></c></row>', 40, "more than 500,000 cells"),
        (b'<row r="2000000000"><c><v>1</v></c></row>', 1, "more than 1,048,576 rows"),
        (b'<!ENTITY a "b">', 1, "XML entities"),
    ],
)
def test_a_workbook_bomb_is_refused(tmp_path, rows, times, said):
    openpyxl.Workbook().save(empty := io.BytesIO())
    with zipfile.ZipFile(empty) as parts, zipfile.ZipFile(tmp_path / "p.xlsx", "w", zipfile.ZIP_DEFLATED) as bomb:
        for name in parts.namelist():
            xml = re.sub(rb"<sheetData ?/>", b"<sheetData></sheetData>", parts.read(name))
            bomb.writestr(name, xml.replace(b"</sheetData>", rows * times + b"</sheetData>"), compresslevel=1)
    assert said in refusal(intent_file(tmp_path, prices="p.xlsx"))


def test_other_tables_have_limits_too(tmp_path):
    with zipfile.ZipFile(wide := tmp_path / "wide.xlsx", "w", zipfile.ZIP_DEFLATED) as bomb:
        bomb.writestr("xl/worksheets/sheet1.xml", b'<row><c r="XFD1"><v>1</v></c></row>' * 400)
    (long := tmp_path / "long.csv").write_text("," * 5_000_001)
    for read, path in (
        (sheets.read_sheets, wide),
        (sheets.read_sheets, long),
        (files.read_discovered_topology, [wide]),
    ):
        with pytest.raises(InputError, match="more than 5,000,000 cells"):
            read(path)


def test_a_long_csv_price_list_is_refused(tmp_path):
    (tmp_path / "p.csv").write_text("part,price\n" + "sn5600,1\n" * 250_000)
    assert "more than 500,000 cells" in refusal(intent_file(tmp_path, prices="p.csv"))


def test_a_flood_of_errors_is_cut_short_and_says_so(tmp_path):
    said = refusal(intent_file(tmp_path, **{f"key{n}": 1 for n in range(300)}))
    assert (said.count("fix:"), "There are more errors" in said) == (MAX_PROBLEMS, True)


@pytest.mark.slow
def test_a_manifests_intent_with_long_lists_loads_again_even_as_a_file(tmp_path):
    (tmp_path / "p.csv").write_text("part,price\nown,123\n")
    (tmp_path / "own.yaml").write_text("switches: [{id: own, like: sn5600}]")
    names = {"server": "hall[1-2]-gpu[00001-60000]-a, spare"}
    spec = load_spec(intent_file(tmp_path, naming=names, switch="own", catalog="own.yaml", prices="p.csv"))
    (tmp_path / "again.json").write_text(json.dumps(spec.intent.as_data(), indent=2))
    again = load_spec(tmp_path / "again.json")
    assert (again.fabric, again.prices) == (spec.fabric, spec.prices)
    assert again.intent.naming.server[-2:] == ("hall2-gpu60000-a", "spare")
