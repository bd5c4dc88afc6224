"""A change that can't keep the baseline is refused, and the fix that is named works."""

import pytest
from support.fabrics import generic
from support.rewired import DEMO

import fabricdesign
from fabricdesign.compiler.networks import wire_data_networks
from fabricdesign.errors import IntentError, key_text
from fabricdesign.intent import load_spec

SMALL = DEMO | {"gpus": 64, "switch": generic(16)}


@pytest.mark.sweep
@pytest.mark.parametrize(
    ("before", "after", "key", "fix", "fixed"),
    [
        (
            SMALL,
            {"topology": {"style": "tor"}},
            "topology.style",
            "set topology.style: rail-optimized",
            {"topology": {}},
        ),
        (SMALL, {"topology": {"planes": 2}}, "topology.planes", "set topology.planes: 1", {"topology": {}}),
        (SMALL, {"gpus": 4096}, "gpus", "set gpus: 1024, the most that fit", {"gpus": 1024}),
        (
            SMALL | {"topology": {"spines": 4}},
            {"gpus": 128},
            "topology.spines",
            "set topology.spines: 8",
            {"topology": {"spines": 8}},
        ),
        # Every port of the one switch has a server.
        (DEMO | {"gpus": 128}, {"gpus": 256}, "gpus", "set gpus: 128, the most that fit", {"gpus": 128}),
        (
            SMALL | {"gpus": 96, "oversubscription": "3:1"},
            {"oversubscription": "1:1"},
            "oversubscription",
            "set oversubscription: 3:1",
            {"oversubscription": "3:1"},
        ),
        (
            DEMO | {"gpus": 256},
            {"topology": {"uplink_speed": "800G"}},
            "topology.uplink_speed",
            "set topology.uplink_speed: 400G",
            {"topology": {"uplink_speed": "400G"}},
        ),
        (
            DEMO | {"gpus": 16},
            {"transport": "infiniband"},
            "transport",
            "set transport: roce",
            {"transport": "roce"},
        ),
        (DEMO | {"gpus": 16}, {"server": "dgx-b200"}, "server", "server_groups", {"server": "dgx-h100"}),
        (DEMO | {"gpus": 16}, {"naming": {"server": "gpu{n}"}}, "naming.server", "baseline's names", {"naming": {}}),
    ],
)
def test_the_fix_works(before, after, key, fix, fixed):
    baseline = fabricdesign.load(before)
    with pytest.raises(IntentError) as raised:
        wire_data_networks(load_spec(before | after), {}, baseline)
    problem = raised.value.problems[0]
    assert key_text(problem.key) == key
    assert fix in problem.fix
    wire_data_networks(load_spec(before | after | fixed), {}, baseline)
