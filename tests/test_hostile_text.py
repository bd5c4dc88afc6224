"""No name or description leaves its folder, or becomes a command, a formula or markup; nor does a locale change it."""

import csv
import io
import os
import re
import subprocess
import sys
from itertools import product

import openpyxl
import pytest
import yaml
from support import BASE, intent_file, run

from fabricdesign import IntentError
from fabricdesign.intent import load_spec

MARK = "Zq9"
TEXT = f"{MARK} S\u00fcd \u4e1c <img src=x> [red]a[/] [b](http://c) $(id) `id` {{{{7*7}}}} \"q' ;=1+1,@x | \\ # ! end"
CONTROLS = ["a\nreload now", "a\rb", "a\x1b[2J", "a\x9b2J", "a\u2028b", "a\u202eb", "a\ud800"]
NAMED = {
    "design": lambda name: {"name": name},
    "tenant": lambda name: {"tenants": [{"name": name}]},
    "rack": lambda name: {"site": {"racks": [{"name": name}]}},
    "pattern": lambda name: {"naming": {"leaf": name + "{n}"}},
    "range": lambda name: {"naming": {"server": [name + "[1-128]"]}},
    "interface": lambda name: {"naming": {"interface": name + "{n}"}},
    "storage": lambda name: {"frontend": {"naming": {"storage": name + "{n}"}}},
    "id": lambda name: {"catalog": {"switches": [{"id": name, "like": "sn5600"}]}},
    "port": lambda name: {"catalog": {"servers": [{"id": "dgx-h100", "management_ports": [name]}]}},
    "sku": lambda name: {"catalog": {"switches": [{"id": "sn5600", "sonic": {"hwsku": name}}]}},
}


@pytest.mark.parametrize("place", NAMED)
def test_a_name_is_one_plain_word(place):
    load_spec(BASE | NAMED[place]("plain"))
    for name in ["../a", "..", "/a", "a\\b", "-a", "=a", "a b", "a$(b)", "<a>", "a'b", "a:b", *CONTROLS]:
        with pytest.raises(IntentError) as refusal:
            load_spec(BASE | NAMED[place](name))
        assert all(line.isprintable() and not line.startswith("reload") for line in str(refusal.value).split("\n"))


@pytest.mark.parametrize("field", ["description", "part_number", "connector", "family", "note"])
def test_a_catalog_takes_no_control_characters(field):
    for text in ("a\x1b[2J", "a\x9b2J", "a\u202eb", "a\ud800"):
        with pytest.raises(IntentError, match="control character"):
            load_spec(BASE | {"catalog": {"modules": [{"id": "osfp-800g-2vr4-ihs", field: text}]}})


def test_a_vendor_hides_no_formula():
    with pytest.raises(IntentError, match="formula"):
        load_spec(BASE | {"catalog": {"switches": [{"id": "sn5600", "vendor": TEXT}]}})


@pytest.fixture(scope="module")
def intent(tmp_path_factory):
    folder = tmp_path_factory.mktemp("hostile")
    with (folder / "pr\u00e9is.csv").open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([["part", "price"], ["sn5600", 1], [f"=\x1b[2J{TEXT}", 2]])
    texts = dict.fromkeys(("description", "part_number", "note"), TEXT) | {"vendor": TEXT.replace(";", "")}
    parts = {"switches": ["sn5600"], "servers": ["dgx-h100"], "nics": ["cx7-dgx"], "cords": ["mpo12-mm"]}
    catalog = {kind: [{"id": id_} | texts for id_ in ids] for kind, ids in parts.items()}
    catalog["switches"][0] |= {"asic": TEXT, "sonic": {"caveat": TEXT}}
    return intent_file(
        folder,
        gpus=64,
        management=True,
        catalog=catalog,
        prices={"file": "pr\u00e9is.csv", "unknown_parts": "skip", "notes": [f"\x1b[2J\n{TEXT}"]},
        requirements={"budget": 1},
        waivers=[{"rule": "budget", "reason": f"=\x1b[2J\n{TEXT}"}],
    )


@pytest.fixture(scope="module")
def built(intent):
    result = run("build", intent, "-o", intent.with_name("out"), "--force", "-v")
    assert result.exit_code in (0, 1), result.output
    return intent.with_name("out"), result.stdout


@pytest.mark.slow
def test_free_text_stays_text(built):
    folder, printed = built
    assert TEXT in printed and "\x1b" not in printed
    holders = {path.name: path for path in folder.rglob("*") if path.is_file() and MARK.encode() in path.read_bytes()}
    # A new file that quotes free text must be looked at, and added here.
    tables = {"bom.csv", "04-manufacturers.csv", "08-devices.csv"}
    others = {"manifest.json", "design.json", "review.json", "report.html", "workbook.xlsx", "07-device-types.yaml"}
    assert set(holders) == tables | others
    assert "<img" not in holders["report.html"].read_text(encoding="utf-8")
    types = list(yaml.safe_load_all(holders["07-device-types.yaml"].read_text(encoding="utf-8")))
    assert repr(TEXT[:20])[:-1] in repr(types)
    for name, delimiter in product(tables, ",;"):
        rows = csv.reader(io.StringIO(holders[name].read_text(encoding="utf-8")), delimiter=delimiter)
        assert not [cell for row in rows for cell in row if re.match(r"\s*[=+@-]", cell)]
    cells = [cell for sheet in openpyxl.load_workbook(holders["workbook.xlsx"]) for row in sheet for cell in row]
    assert any(cell.value == TEXT for cell in cells) and all(cell.data_type != "f" for cell in cells)


@pytest.mark.slow
def test_the_bytes_are_the_same_in_an_ascii_locale_with_another_seed_and_time_zone(intent, built):
    folder, printed = built
    manifest = (folder / "manifest.json").read_bytes()
    ascii_only = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    result = subprocess.run(
        [sys.executable, "-m", "fabricdesign", "build", intent, "-o", folder, "--force", "-v"],
        env=os.environ | ascii_only | {"PYTHONHASHSEED": "7", "TZ": "Pacific/Kiritimati"},
        capture_output=True,
    )
    assert result.stdout.decode() == printed, result.stderr
    assert (folder / "manifest.json").read_bytes() == manifest
