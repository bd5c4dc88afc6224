"""A user's catalog adds parts and changes shipped ones."""

import json
from pathlib import Path

import pytest
from support import BASE, intent_file, run, table

import fabricdesign
from fabricdesign import IntentError
from fabricdesign.catalog import builtin_catalog
from fabricdesign.catalog.catalog import KINDS
from fabricdesign.intent import load_spec

NEW_SWITCH = """\
switches:
  - id: acme-32
    protocol: Ethernet
    asic: Tomahawk 4
    cages: 32
    cage: {form: qsfp-dd, lanes: 8, lane_gbps: 50G}
    modes: [1x400G]
    rack_units: 1U
    power_w: 500 W
    price_usd: $12,500
    nos: [acmeos]
"""


@pytest.fixture(autouse=True)
def _in_a_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def loaded(text, **keys):
    Path("parts.yaml").write_text(text, encoding="utf-8")
    return load_spec(BASE | {"catalog": "parts.yaml"} | keys)


def changed(kind, id_, line):
    return loaded(f"{kind}:\n  - id: {id_}\n    {line}\n").catalog.parts(kind)[id_]


@pytest.mark.slow
def test_a_new_switch_is_sized_cabled_and_reviewed_without_configs(tmp_path):
    (tmp_path / "site").mkdir()
    parts = tmp_path / "site/parts.yaml"
    parts.write_text(NEW_SWITCH)
    intent = intent_file(tmp_path / "site", gpus=64, server={"gpus": 8}, switch="acme-32", catalog="parts.yaml")
    review = json.loads(run("build", intent, "-o", "out", "--format", "json").stdout)
    assert (review["verdict"], review["size"]["leaves"], review["size"]["spines"]) == ("pass", 4, 2)
    assert [f for f in review["findings"] if "no configs" in f["message"] and "acmeos" in f["message"]]
    assert not Path("out/configs").exists()
    line = table(Path("out/bom.csv"))[0]
    assert (line["part"], line["quantity"], line["unit_price"]) == ("acme-32", "6", "12500.00")
    before = fabricdesign.load(intent)
    parts.unlink()
    assert fabricdesign.load(json.loads(Path("out/manifest.json").read_text())["intent"]).bom == before.bom


def test_an_override_changes_only_its_figures_and_says_whose_they_are():
    original = builtin_catalog().switches["sn4700"]
    part = changed("switches", "sn4700", "power_w: 700")
    assert (original.power_w, original.unconfirmed, part.power_w, part.unconfirmed) == (630, ("power_w",), 700, ())
    assert (part.sonic, part.modes, part.part_number) == (original.sonic, original.modes, original.part_number)
    assert part.sources == (*original.sources, "your own catalog, for power_w")


def test_like_takes_figures_on_trust_and_no_identity():
    part = changed("switches", "acme", "like: SN4700\n    power_w: 700\n    cage: {max_module_w: 12}")
    assert (part.cages, part.cage.form, part.cage.max_module_w) == (32, "QSFP-DD", 12)
    assert (part.vendor, part.part_number, part.sonic, part.sources) == (None, None, None, ())
    assert {"cages", "cage", "power_w"} & set(part.unconfirmed) == {"cages", "cage"}


def test_another_form_of_cage_does_not_keep_the_heatsink():
    assert changed("switches", "acme", "like: sn5600\n    cage: {form: QSFP-DD}").cage.shell == "QSFP-DD"


def test_an_id_that_nearly_equals_a_shipped_one_is_still_the_user_s():
    assert loaded("switches: [{id: sn-5600, like: sn4700}]", switch="sn-5600").fabric.leaf.switch.cages == 32


def test_inline_parts_and_later_files_build_on_earlier_ones():
    inline = {"switches": [{"id": "acme-16", "like": "acme-32", "cages": 16}]}
    switch = loaded(NEW_SWITCH, catalog=["parts.yaml", inline], switch="acme-16").fabric.leaf.switch
    assert (switch.cages, switch.power_w) == (16, 500)


@pytest.mark.parametrize("kind", KINDS)
def test_every_shipped_part_can_be_written_by_a_user(kind):
    shipped = builtin_catalog().parts(kind).values()
    entries = [part.model_dump(mode="json") | {"id": f"own-{part.id}"} for part in shipped]
    written = load_spec(BASE | {"catalog": {kind: entries}}).catalog.parts(kind)
    assert [dict(written[f"own-{part.id}"]) | {"id": part.id} for part in shipped] == list(map(dict, shipped))


@pytest.mark.parametrize(
    ("kind", "id_", "line", "value"),
    [
        ("switches", "sn5600", "max_ports: 1,024", 1024),
        ("switches", "sn5600", "max_ports:", 256),
        ("switches", "sn5600", "power_w: 1 250 W", 1250),
        ("switches", "sn5600", "price_usd: 32,500 USD", 32_500),
        ("switches", "sn5600", "buffer_bytes: 160 MB", 160_000_000),
        ("switches", "sn5600", "cell_bytes: 254", 254),
        ("servers", "dgx-h100", "power_kw: 11.5kW", 11.5),
        ("servers", "dgx-h100", "cooling: Rear door", "rear-door"),
        ("cords", "mpo12-mm", "lengths_m: [3 m, 7.5m]", (3, 7.5)),
        ("cords", "mpo12-mm", "part_numbers: {3m: A-3}", {3: "A-3"}),
        ("modules", "osfp-800g-2vr4-ihs", "link_gbps: [800G, 400]", (800, 400)),
        ("modules", "osfp-800g-2vr4-ihs", "reach_m: {OM4: 100 m}", {"OM4": 100}),
    ],
)
def test_figures_as_people_type_them(kind, id_, line, value):
    assert getattr(changed(kind, id_, line), line.partition(":")[0]) == value


@pytest.mark.parametrize(
    ("line", "said"),
    [
        ("price_usd: 32.500", "4:16: switches[0].price_usd: the dot in '32.500' could mark decimals or thousands"),
        ("max_ports: 1.000", "4:16: switches[0].max_ports: the dot in '1.000'"),
        ("power_w: 940,5", "4:14: switches[0].power_w: '940,5' has a decimal comma"),
        ("power_w: 1.2 kW", "4:14: switches[0].power_w: '1.2 kW' is not in W"),
        ("price_usd: 1e19", "4:16: switches[0].price_usd: 1e19 is out of range"),
        ("power_w: 0", "4:14: switches[0].power_w: "),
        ("cage: {max_module_w:12}", "4:12: switches[0].cage.max_module_w:12: is not a known key"),
        ("pwer_w: 900", "4:5: switches[0].pwer_w: is not a known key\n  fix: did you mean power_w?"),
        ("modes: [2x800G]", "4:5: switches[0].modes: 2x800G needs more than 8 lanes of 100G"),
        ("cage: {form: CPO}", "4:5: switches[0].cage: `form: CPO` and `optics` go together"),
        ("cage: {form: CPO, optics: fr9}", "4:5: switches[0].cage: 'fr9' is not in the catalog"),
    ],
)
def test_a_problem_is_placed_in_the_catalog_file(line, said):
    with pytest.raises(IntentError) as raised:
        changed("switches", "acme", f"like: sn5600\n    {line}")
    (problem,) = raised.value.problems
    assert str(problem).startswith(f"parts.yaml:{said}")


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("switches: [{id: sn560, power_w: 900}]", "change that part with `id: sn5600`"),
        ("switches: [{id: a, like: sn560}]", "did you mean sn5600"),
        ("switches: [{id: sn5600}, {id: SN5600}]", "listed twice"),
        ("switches: [{id: dgx-h100, like: sn5600}]", "one of the servers"),
        ("switches: [{id: generic-a, like: sn5600}]", "kept for what-if parts"),
        ("servers: [{id: dgx-h100, nics: [cx9]}]", "'cx9' is not in the catalog"),
        ("switch: []", "did you mean switches"),
    ],
)
def test_a_bad_entry_gives_one_error(text, said):
    with pytest.raises(IntentError) as raised:
        loaded(text)
    assert [said in str(problem) for problem in raised.value.problems] == [True]


@pytest.mark.parametrize(
    ("value", "said"),
    [
        ("\n  switches:\n    - {id: sn5600, cages: x}", "6:27: catalog.switches[0].cages: "),
        ("\n  - switches:\n    - {id: sn5600, cages: x}", "6:27: catalog[0].switches[0].cages: "),
        ("absent.yaml", "4:10: catalog: there is no file absent.yaml"),
        ("x" * 300, "4:10: catalog: there is no file xxx"),
    ],
    ids=["inline", "listed", "absent", "too long"],
)
def test_a_problem_is_placed_in_the_intent(value, said):
    Path("pod.yaml").write_text(f"gpus: 64\noversubscription: 1:1\nlink_speed: 400G\ncatalog: {value}\n")
    with pytest.raises(IntentError) as raised:
        load_spec("pod.yaml")
    assert str(raised.value).startswith(f"pod.yaml:{said}")
