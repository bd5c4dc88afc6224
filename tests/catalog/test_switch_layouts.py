"""Switches that are not one air-cooled chip with pluggable cages: modular, twin, co-packaged, or for a DC busbar."""

import re
from collections import Counter

import pytest
from support import design, reference_module, run, table
from support.bundles import build
from support.switch_configs import rendered
from tools import check_bundle

from fabricdesign.analysis.latency import latency_bound
from fabricdesign.errors import InputError

XDR = {"link_speed": "800G", "transport": "infiniband", "server": "dgx-b300"}
INTENTS = {
    "modular": {"gpus": 256, "switch": {"leaf": "7060x6-64pe", "spine": "7804r3"}, "management": True},
    "busbar": {"gpus": 136, "switch": "sn5600d"},
    "twin": {"gpus": 40, "switch": "q3200-ra", **XDR},
    "co-packaged": {"gpus": 152, "switch": "q3450-ld", "site": {"cooling": "liquid"}, **XDR},
}


@pytest.fixture(scope="module")
def bundles(tmp_path_factory):
    return {name: build(tmp_path_factory.mktemp(name), **keys) for name, keys in INTENTS.items()}


def quantities(bundle):
    counts = Counter()
    for line in table(bundle / "bom.csv"):
        if line["network"] == "gpu":
            counts[line["part"]] += int(line["quantity"])
    return counts


def switch_count(bundle, model):
    return sum(device["model"] == model for device in table(bundle / "devices.csv"))


@pytest.mark.slow
@pytest.mark.parametrize("name", INTENTS)
def test_the_bundle_is_sound_and_opens_again(bundles, name):
    assert check_bundle.main([str(bundles[name])]) == 0
    result = run("review", bundles[name])
    assert result.exit_code == 0, result.output


@pytest.mark.slow
def test_a_chassis_names_ports_and_cages_by_slot(bundles):
    cables = [cable for cable in table(bundles["modular"] / "cables.csv") if cable["b_device"] == "spine001"]
    # Four leaves have 32 links each to a spine: slots 3, 4 and 5 are full, and slot 6 has the other 20.
    places = [(slot, cage) for slot in (3, 4, 5, 6) for cage in range(1, 37)][:128]
    expected = {(f"Ethernet{slot}/{cage}/1", f"{slot}{cage:02}") for slot, cage in places}
    assert {(cable["b_port"], cable["b_cage"]) for cable in cables} == expected

    config = (bundles["modular"] / "configs/spine001/startup-config").read_text()
    assert set(re.findall(r"(?m)^interface (Ethernet\S+)", config)) == {port for port, _ in expected}
    assert re.findall(r"(?m)^interface (Management\S+)", config) == ["Management1/1"]
    links = table(bundles["modular"] / "management-links.csv")
    assert [link["a_port"] for link in links if link["a_device"] == "spine001"] == ["Management1/1"]


def test_a_chassis_is_bought_with_its_line_cards(bundles):
    bought = quantities(bundles["modular"])
    assert (bought["7804r3"], bought["7800r3a-36d-lc"]) == (2, 8)


def test_fewer_cages_are_fewer_line_cards():
    made = design(**INTENTS["modular"], catalog={"switches": [{"id": "7804r3", "cages": 72}]})
    cards = sum(line.quantity for line in made.bom if line.part == "7800r3a-36d-lc")
    assert (len(made.fabric.spines), cards) == (4, 8)


def test_a_chassis_adds_its_own_latency():
    assert latency_bound(design(**INTENTS["modular"]).gpu_network).switches_ns == 900 + 4000 + 900


@pytest.mark.parametrize(
    ("entry", "message"),
    [
        ({"cages": 100}, "100 cages are not 1 to 4 line cards of 36"),
        ({"cages": 180}, "180 cages are not 1 to 4 line cards of 36"),
        ({"line_cards": {"part": "absent"}}, "line_cards.part: 'absent' is not in the catalog"),
        ({"nos": ["junos"]}, "port names of junos on a modular switch such as 7804r3 are not known"),
    ],
)
def test_a_chassis_that_can_not_be_is_refused(entry, message):
    with pytest.raises(InputError, match=message):
        design(**INTENTS["modular"], catalog={"switches": [{"id": "7804r3", **entry}]})


def test_the_two_switches_of_a_box_are_never_one(bundles):
    # 40 GPUs would fit a switch of 72 ports.
    bundle = bundles["twin"]
    links = table(bundle / "links.csv")
    assert {link["b_port"] for link in links} <= {f"swA{cage}p{port}" for cage in range(1, 19) for port in (1, 2)}
    assert any(link["b_device"].startswith("spine") for link in links)
    assert quantities(bundle)["q3200-ra"] == switch_count(bundle, "q3200-ra")


def test_co_packaged_ports_take_no_transceivers(bundles):
    bundle = bundles["co-packaged"]
    assert {link["b_port"] for link in table(bundle / "links.csv")} <= {f"sw{port}p1" for port in range(1, 145)}
    modules = [line for line in table(bundle / "bom.csv") if (line["network"], line["kind"]) == ("gpu", "module")]
    assert sum(int(line["quantity"]) for line in modules) == 152


@pytest.mark.slow
def test_the_busbar_switch_gets_configs_that_nvue_accepts():
    configs = rendered(design(**INTENTS["busbar"]), only=["leaf001", "spine001"])
    assert len(configs) == 2
    for files in configs.values():
        assert reference_module("nos/nvue/validate.py").check(files["startup.yaml"]) == []
