"""A refusal names values that work, and no part that the user did not ask for."""

import re

import pytest
from support import BASE, EFFORT, intent_file, run
from support.refused_intents import applied, faults_of, plausible_intents, refusal, steps_of

from fabricdesign import IntentError
from fabricdesign.compiler import compile_intent, size_networks
from fabricdesign.intent import load_spec

SMALL = BASE | {"gpus": 32}


def one_of_each_kind():
    """Pick refused intents from the sweep, `EFFORT` for each key and wording. Building all of it takes minutes."""
    by_kind = {}
    for intent in plausible_intents():
        try:
            size_networks(load_spec(intent))
        except IntentError as error:
            problem = error.problems[0]
            wording = re.sub(r"\S*\d\S*|ethernet|infiniband|eos|junos|planes?", "", problem.message)
            by_kind.setdefault((problem.key, wording[:24]), []).append(intent)
    return [intent for intents in by_kind.values() for intent in intents[:: -max(1, len(intents) // EFFORT)][:EFFORT]]


@pytest.mark.slow
def test_every_kind_of_refusal_in_the_sweep_has_fixes_that_build():
    intents = one_of_each_kind()
    assert len(intents) >= 15
    assert [(intent, fault) for intent in intents for fault in faults_of(intent, refusal(intent))] == []


@pytest.mark.sweep
@pytest.mark.parametrize(
    "keys",
    [
        {"link_speed": "100G", "transport": "infiniband"},
        {"server": "dgx-h100", "switch": "sn6810-ld"},
        {"vendor": "arista", "transport": "infiniband"},
        {"site": {"rack_kw": 8}},
        {"gpus": 72, "server": "gb200-nvl72", "site": {"cooling": "air", "rack_kw": 40}},
        {"devices": {"leaf001": {"nos": "junos"}}},
        {"server_groups": [{"server": "dgx-h100", "gpus": 32, "link_speed": "800G"}]},
    ],
    ids=str,
)
def test_refusals_for_media_vendors_racks_and_devices_have_fixes_that_build(keys):
    problems = refusal(SMALL | keys)
    assert problems
    assert list(faults_of(SMALL | keys, problems)) == []


@pytest.mark.slow
def test_a_rack_that_is_too_much_for_a_leaf_is_halved():
    # 18 trays of 4 NICs need 72 ports down and 72 up, and a leaf has 128.
    intent = BASE | {"gpus": 144, "server": "gb200-nvl72", "topology": {"style": "tor"}}
    choice = refusal(intent)[0].fix.split("; or ")[0]
    assert choice == "set topology.servers_per_leaf: 9"
    assert compile_intent(applied(intent, choice)).gpu_network.sizing.shape.leaves == 4


def test_a_fix_keeps_to_the_vendor_of_the_stated_switch():
    (problem,) = refusal(SMALL | {"switch": "qfx5240-64od", "nos": "eos"})
    assert problem.fix == "set nos: junos; or set switch: 7060x6-64pe"
    (problem,) = refusal(SMALL | {"frontend": {"switch": "7010tx-48"}})
    assert "set frontend.switch: 7060x6-64pe" in problem.fix


def test_a_value_that_is_refused_in_turn_is_not_offered():
    # 400G suits the server, but the stated uplinks don't suit the switch at any link speed.
    intent = SMALL | {
        "server": "dgx-h100",
        "link_speed": "800G",
        "switch": "sn4700",
        "topology": {"uplink_speed": "800G"},
    }
    (problem,) = refusal(intent)
    assert steps_of(problem.fix.split("; or ")[0]) == [("link_speed", "400G"), ("topology.uplink_speed", "400G")]


def test_a_key_that_must_go_is_named_beside_other_errors():
    problems = refusal(SMALL | {"transport": "infiniband", "nos": "eos", "site": {"rack_kw": "much"}})
    assert [problem.fix for problem in problems if problem.key == ("nos",)] == ["leave out nos"]


@pytest.mark.parametrize("command", ["review", "size", "explore"])
def test_commands_give_the_tried_fix_at_its_place(tmp_path, command):
    path = intent_file(tmp_path, gpus=32, **{"Switch": "QM9700", "Server": "dgx-h100"})
    result = run(command, path)
    assert result.exit_code == 2
    assert "intent.yaml:4:9: switch:" in result.output
    assert "fix: set transport: infiniband; or set switch: sn5600" in result.output
