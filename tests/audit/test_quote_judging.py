"""What the intent says about a quote, the versions of a part, and the intent that a quote for another shape fits."""

import json

import pytest
from ruamel.yaml import YAML
from support import DATA, design, intent_file, run

from fabricdesign import load
from fabricdesign.audit.quote import changed_intent, other_intent
from fabricdesign.audit.quote.command import audit_quote
from fabricdesign.bundle.tables import bom_csv
from fabricdesign.errors import InputError

OPTICS = {"copper": False, "fiber": "multi-mode"}
POD = {"gpus": 64, "server": "hgx-8gpu-hopper-generic", "topology": {"style": "tor"}, "cabling": OPTICS}
# One switch with 32 twin-port transceivers serves 64 NICs.
QUOTE = """\
Part,Description,Qty
920-9N42F-00RI-7C0,Switch,1
MMA4Z00-NS,Transceiver,32
MMA4Z00-NS400,Transceiver,64
MFP7E10-N020,Fiber,64
"""


@pytest.fixture
def audit(tmp_path):
    def audit(text, networks=(), **keys):
        (tmp_path / "quote.csv").write_text(text, encoding="utf-8")
        return audit_quote(intent_file(tmp_path, **keys), tmp_path / "quote.csv", network_names=networks)

    return audit


def kinds(findings):
    return [(finding.kind, finding.quantity) for finding in findings]


@pytest.mark.slow
def test_aliases_and_accepted_lines_hold_for_the_intent_and_its_bundle(tmp_path):
    keys = {
        "same_as": [{"name": "fs 1234", "part": "MFP7E10-N020"}],
        "accepted": [{"name": "rail-kit", "reason": "our racks are deep"}, {"name": "SN5610", "reason": "for the lab"}],
    }
    quote = tmp_path / "quote.csv"
    quote.write_text(QUOTE.replace("MFP7E10-N020", "FS-1234") + "RAIL-KIT,Long rails,1\nSN5610,Switch,2\n")
    assert run("audit", intent_file(tmp_path, **POD), "--bom", quote).exit_code == 1
    intent = intent_file(tmp_path, **POD, quote=keys)
    run("build", intent, "-o", tmp_path / "bundle")
    assert json.loads((tmp_path / "bundle/manifest.json").read_text())["intent"]["quote"] == keys
    for planned in (intent, tmp_path / "bundle"):
        result = run("audit", planned, "--bom", quote)
        assert result.exit_code == 0
        assert "our racks are deep (unknown" in result.stdout
        assert "for the lab (incompatible" in result.stdout
    assert run("audit", intent, "--bom", quote, "--same-as", "FS-1234=MFP7E30-N020").exit_code == 1


def test_an_accepted_line_makes_up_for_no_shortage(audit):
    accepted = [{"name": "MMA4Z00-NS-FLT", "reason": "in stock"}, {"name": "RAILS", "reason": "mistyped"}]
    found = audit(QUOTE.replace("NS,", "NS-FLT,"), **POD, quote={"accepted": accepted})
    assert kinds(found.findings) == [("short", 32)]
    assert kinds(found.accepted) == [("incompatible", 32)]
    assert "'RAILS', which is no line" in found.notes[-1]


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"same_as": [{"name": "A", "part": "sn560"}]}, r"same_as\[0\].part: 'sn560' is no part"),
        ({"same_as": [{"name": "A", "part": "sn5600"}, {"name": "a", "part": "sn5610"}]}, "means another part"),
        ({"same_as": {"A": "sn5600"}}, "name: FS-1234"),
        ({"accepted": [{"name": "A"}]}, "reason"),
        ({"accepted": [{"name": "--", "reason": "none"}]}, "no letter or digit"),
    ],
)
def test_a_bad_entry_is_refused_with_the_intent(keys, message):
    with pytest.raises(InputError, match=message):
        design(**POD, quote=keys)


def test_ethernet_only_optics_serve_on_ethernet(audit):
    found = audit(QUOTE.replace("NS,", "NS-T,").replace("MMA4Z00-NS400", "980-9I51S-F4NS00"), **POD)
    assert found.passed
    assert {finding.item.part for finding in found.substitutes} == {"mpo12-mm"}


def test_ethernet_only_optics_serve_the_front_end_of_an_infiniband_cluster(audit):
    keys = {"gpus": 64, "server": "dgx-h100", "transport": "infiniband", "frontend": True, "cabling": OPTICS}
    rows = bom_csv(design(**keys)).splitlines(keepends=True)

    def with_twins(network):
        twins = [row for row in rows if row.startswith(f"{network},osfp-800g-2vr4-ihs")]
        text = "".join(row.replace("MMA4Z00-NS", "MMA4Z00-NS-T") if row in twins else row for row in rows)
        assert "NS-T" in text
        return audit(text, **keys)

    assert with_twins("frontend").passed
    (finding,) = with_twins("gpu").findings
    assert "Ethernet-only" in finding.reason


def test_an_alias_keeps_the_version_that_it_names(audit):
    keys = POD | {"transport": "infiniband", "infiniband": {"manager_ports": 0}}
    text = QUOTE.replace("920-9N42F-00RI-7C0", "MQM9700-NS2R").replace("MMA4Z00-NS,", "TWIN-1,")
    assert audit(text, **keys, quote={"same_as": [{"name": "TWIN-1", "part": "MMA4Z00-NS"}]}).passed
    found = audit(text, **keys, quote={"same_as": [{"name": "TWIN-1", "part": "MMA4Z00-NS-T"}]})
    assert kinds(found.findings) == [("incompatible", 32)]


def test_end_of_life_and_prototype_numbers_are_said_and_fail_nothing(audit):
    found = audit(QUOTE, **POD)
    assert found.passed
    assert "line 2: 920-9N42F-00RI-7C0 is listed as end of life (unconfirmed)" in found.notes[0]
    keys = {"gpus": 72, "server": "gb300-nvl72", "link_speed": "800G", "transport": "infiniband"}
    keys["cabling"] = {"copper": False}
    text = bom_csv(design(**keys)).replace("osfp-800g-dr4-rhs,", "osfp-800g-dr4-rhs-gen2,")
    found = audit(text.replace("MMS4A20-XM800", "980-9IAY0-00XM00"), **keys)
    assert any("prototype" in note for note in found.notes)


def test_a_switch_that_is_known_in_one_direction_only_does_not_serve_the_other(audit):
    (finding,) = audit(QUOTE, **POD, site={"airflow": "p2c"}).findings
    assert "wrong airflow" in finding.reason
    assert "no number is known" in finding.reason


@pytest.mark.sweep
@pytest.mark.parametrize(
    "keys",
    [
        {"infiniband": {"manager_ports": 16}, "cabling": {"fiber": "single-mode"}},
        {"infiniband": {"manager_ports": 1, "subnet_manager": "opensm"}, "site": {"airflow": "p2c"}},
        {"server": "dgx-h100", "cabling": {"structured": "racks"}, "management": True, "site": {"airflow": "p2c"}},
        {"gpus": 72, "server": "gb300-nvl72", "link_speed": "800G", "site": {"airflow": "p2c"}},
    ],
)
def test_our_own_bill_for_infiniband_passes(audit, keys):
    keys = {"gpus": 64, "transport": "infiniband"} | keys
    assert audit(bom_csv(design(**keys)), **keys).findings == ()


def test_a_quote_in_ordering_numbers_passes():
    assert run("audit", DATA / "cases/quotes/opn-a.yaml", "--bom", DATA / "cases/quotes/opn-a.csv").exit_code == 0


@pytest.mark.parametrize("name", ["ethernet", "infiniband"])
def test_a_released_bundles_own_bill_passes(name):
    assert audit_quote(DATA / "bundles" / name, DATA / "bundles" / name / "bom.csv").findings == ()


H100 = {"gpus": 512, "oversubscription": "1:1", "link_speed": "400G", "server": "dgx-h100"}
B300 = {"gpus": 256, "oversubscription": "1:1", "link_speed": "800G", "server": "dgx-b300"}


def with_keys(intent, keys):
    """Edit an intent as the audit's text tells its reader to."""
    edited = json.loads(json.dumps(intent))
    for key, value in keys.items():
        *sections, name = key.split(".")
        place = edited
        for section in sections:
            place = place.setdefault(section, {})
        if value is None:
            del place[name]
        else:
            place[name] = YAML(typ="base").load(value)
    return edited


@pytest.mark.slow
@pytest.mark.parametrize(
    ("intent", "quoted", "keys"),
    [
        (H100, {"gpus": 1024}, {"gpus"}),
        (H100, {"gpus": 384}, {"gpus"}),
        (H100, {"oversubscription": "3:1"}, {"oversubscription"}),
        (H100, {"switch": "sn5610"}, {"switch"}),
        (H100, {"transport": "infiniband"}, {"transport"}),
        (H100, {"switch": {"leaf": "sn5600", "spine": "sn5610"}}, {"switch"}),
        (H100, {"topology": {"spines": 8}}, {"topology.spines"}),
        (H100, {"topology": {"leaves": 16}}, {"topology.leaves"}),
        (H100, {"gpus": 1024, "switch": "sn5610", "oversubscription": "3:1"}, {"gpus", "switch", "oversubscription"}),
        (H100, {"cabling": {"copper": False}}, {"cabling.copper"}),
        (H100, {"management": True}, {"management"}),
        (H100 | {"frontend": True}, {"frontend": False}, {"frontend"}),
        (H100 | {"topology": {"spines": 8}}, {"topology": {}}, {"topology.spines"}),
        (B300 | {"gpus": 1024}, {"topology": {"planes": 4}}, {"topology.planes"}),
    ],
)
def test_a_quote_for_another_shape_gets_keys_under_which_it_passes(audit, intent, quoted, keys):
    text = bom_csv(load(intent | quoted))
    found = audit(text, **intent)
    assert not found.passed
    assert found.fitting_intent.passed
    assert found.fitting_intent.keys.keys() == keys
    assert audit(text, **with_keys(intent, found.fitting_intent.keys)).passed


@pytest.mark.slow
def test_a_fault_is_not_taken_for_another_shape(audit):
    assert audit(QUOTE.replace("Fiber,64", "Fiber,56"), **POD).fitting_intent is None
    assert audit(QUOTE.replace("Transceiver,64", "Transceiver,32"), **POD).fitting_intent is None


@pytest.mark.slow
def test_the_fitting_intent_comes_with_what_is_still_wrong(audit):
    text = QUOTE.replace("920-9N42F-00RI-7C0", "920-9N42F-00RI-3C1").replace("Fiber,64", "Fiber,60")
    fit = audit(text, **POD).fitting_intent
    assert (fit.keys, fit.passed, kinds(fit.findings)) == ({"switch": "sn5610"}, False, [("short", 4)])


@pytest.mark.slow
@pytest.mark.parametrize(("spines", "twin_ports", "cords_10_m"), [(18, 868, 596), (12, 1060, 788)])
def test_one_wrong_line_does_not_hide_the_quotes_shape(audit, spines, twin_ports, cords_10_m):
    """Some 10 m cords are too short. Fewer GPUs, or a spine taken for a spare, would leave fewer pieces amiss."""
    text = f"Part,Qty\nMQM9700-NS2R,{32 + spines}\nMMA4Z00-NS,{twin_ports}\nMMA4Z00-NS400,580\nMUA9602H-2SRS,2\n"
    text += f"MFP7E10-N003,4\nMFP7E10-N007,268\nMFP7E10-N010,{cords_10_m}\nMFP7E10-N015,288\n"
    keys = {"gpus": 576, "oversubscription": "1:1", "link_speed": "400G", "server": "gb200-nvl72"}
    fit = audit(text, **keys, transport="infiniband").fitting_intent
    assert f"576 GPUs on 32 leaves + {spines} spines" in fit.shape
    assert [finding.part for finding in fit.findings] == ["mpo12-mm"]


@pytest.mark.slow
def test_the_search_is_bounded_and_builds_nothing_huge(audit, monkeypatch):
    sized = []
    size_networks = changed_intent.size_networks
    monkeypatch.setattr(changed_intent, "size_networks", lambda spec: sized.append(spec) or size_networks(spec))
    monkeypatch.setattr(other_intent._FitSearch, "_build", None)
    # 65,536 GPUs on switches of 128 ports take 1,024 leaves, 1,024 spines and 512 cores.
    fit = audit("Part,Qty\nsn5600,2560\nMMA4Z00-NS,163840\nMMA4Z00-NS-FLT,32768\n", **H100).fitting_intent
    assert (fit.keys, fit.passed) == ({"gpus": "65536"}, None)
    sized.clear()
    found = audit("Part,Qty\nsn5600,7\nsn5610,999999\nsn5400,13\nqm9700,5\nMMA4Z00-NS,999999999\n", **H100)
    assert found.fitting_intent is None
    assert "no intent was found" in found.notes[-1]
    assert len(sized) < 450
