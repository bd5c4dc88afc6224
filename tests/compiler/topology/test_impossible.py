"""An impossible intent is told what binds, and every change that it is offered works."""

import re
from copy import deepcopy
from random import Random

import pytest
from support import BASE, design
from support.fabrics import generic, sized, small_intent

from fabricdesign import IntentError


def refusal(intent):
    with pytest.raises(IntentError) as raised:
        sized(**intent)
    (problem,) = raised.value.problems
    return problem


def changed(intent, fix):
    intent = section = deepcopy(intent)
    verb, key, value = re.match(r"(set|leave out) ([\w.]+)(?:: ([^,]+))?", fix).groups()
    *above, key = key.split(".")
    for name in above:
        section = section.setdefault(name, {})
    if verb == "set":
        section[key] = int(value) if value.isdigit() else value
    else:
        del section[key]
    return intent


@pytest.mark.slow
def test_every_proposed_fix_works():
    random = Random(2)
    keys = set()
    for _ in range(200):
        intent = small_intent(random, random.choice([8, 40, 150]), range(2, 8))
        try:
            sized(**intent)
        except IntentError as error:
            for fix in (fix for fix in error.problems[0].fix.split("; or ") if not fix.startswith("use ")):
                assert sized(**changed(intent, fix)).shape.leaves, fix
                keys.add(re.match(r"(?:set|leave out) ([\w.]+)", fix)[1])
    assert keys >= {"gpus", "switch", "oversubscription", "oversubscription.leaf", "topology.style"}


def test_the_largest_fat_tree_is_named():
    # A fat tree of k-port switches serves k^3 / 4 hosts.
    intent = BASE | {"gpus": 129, "server": {"gpus": 1}, "switch": generic(8)}
    problem = refusal(intent)
    assert "joins at most 8 pods, and a pod holds at most 16 GPUs" in problem.message
    assert "set gpus: 128, the most that fit" in problem.fix


def test_too_many_spines_are_cut_to_the_most_that_work():
    # Seven uplinks leave one port for a server, and three tiers of such leaves serve 32.
    problem = refusal(BASE | {"gpus": 16, "server": {"gpus": 1}, "switch": generic(8), "topology": {"min_spines": 9}})
    assert problem.key == ("topology", "min_spines")
    assert problem.fix.startswith("set topology.min_spines: 7;")


def test_spines_may_be_left_out_where_one_switch_would_do():
    intent = BASE | {"gpus": 8, "switch": generic(8), "topology": {"style": "tor", "min_spines": 1}}
    fixes = refusal(intent).fix.split("; or ")
    assert "leave out topology.min_spines" in fixes
    assert all(sized(**changed(intent, fix)).shape.leaves for fix in fixes)


def test_a_larger_switch_runs_the_stated_system():
    intent = BASE | {"gpus": 100_000, "switch": "qfx5230-64cd", "nos": "junos"}
    fix = refusal(intent).fix.split("; or ")[-1]
    assert fix == "set switch: qfx5240-64od"
    assert sized(**changed(intent, fix)).spec.leaf.nos == "junos"


@pytest.mark.sweep
@pytest.mark.parametrize("gbps", [100, 400, 800])
def test_a_larger_switch_can_be_cabled(gbps):
    intent = BASE | {"gpus": 64, "link_speed": f"{gbps}G", "server": {"gpus": 8}, "switch": generic(4, f"{gbps}G")}
    for fix in refusal(intent).fix.split("; or "):
        assert design(**changed(intent, fix)).media.status == "optimal"


def test_one_server_has_no_rail_networks():
    assert refusal(BASE | {"gpus": 8, "topology": {"style": "rail-only"}}).fix == "use at least 16 GPUs"
