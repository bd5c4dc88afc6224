"""Random chains of changes, each built from the bundle before it and checked from the files alone."""

import json
import random
from dataclasses import dataclass, field

import pytest
from support import EFFORT, run
from support.changes import Built, build, check_what_stands_stays, try_build
from support.work_order import check_steps
from tools import check_bundle

FABRICS = [
    {"switch": "sn4700"},
    {"switch": "sn4700", "oversubscription": "2:1", "management": True},
    {"switch": "sn4700", "frontend": {"storage": {"nodes": 2}}, "management": True},
    {"switch": "sn4700", "topology": {"style": "tor"}, "nos": "cumulus"},
    {"switch": "sn4700", "topology": {"striping": "uneven"}},
    {"switch": {"ports": 16, "speed": "400G"}},
    {"switch": {"ports": 16, "speed": "400G"}, "topology": {"style": "rail-only"}},
    {"switch": {"ports": 16, "speed": "400G"}, "server": {"gpus": 8, "nics": 4}},
    {"transport": "infiniband"},
    {"link_speed": "800G"},
    {"nos": "eos", "oversubscription": "3:1"},
    {"routing": {"unnumbered": True}, "site": {"halls": 2}},
]
CHANGES_IN_A_CHAIN = 3
# A full switch gives up an uplink for a dead port, and the review must then say so.
CAUSED_BY_DEAD_PORTS = {"oversubscription", "even-striping", "bisection"}


@dataclass
class Change:
    keys: dict
    gone: set = field(default_factory=set)
    replugged_switch: str = ""


def random_change(chance, standing, gpus):
    devices = standing.devices()
    kind = chance.choice(["grow", "grow", "grow unevenly", "retire", "dead port"])
    if kind == "retire":
        server = chance.choice([name for name, row in devices.items() if row["role"] == "server"])
        return Change({"gpus": gpus, "devices": {server: {"retired": True}}}, gone={server})
    if kind == "dead port":
        _, _, switch, port = chance.choice(list(standing.links()))
        return Change({"gpus": gpus, "devices": {switch: {"unusable_ports": [port]}}}, replugged_switch=switch)
    keys = {"gpus": gpus + 8 * chance.choice([1, 3, 8, 16])}
    if kind == "grow unevenly":
        keys["topology"] = {"striping": "uneven"}
    return Change(keys)


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(4 * EFFORT))
def test_nothing_that_stands_is_disturbed_and_the_steps_lead_from_old_to_new(seed, tmp_path):
    chance = random.Random(seed)
    fabric = FABRICS[seed % len(FABRICS)]
    required = {key: fabric[key] for key in ("oversubscription", "link_speed") if key in fabric}
    gpus = 8 * chance.randint(5, 20)
    standing = build(tmp_path / "0", gpus=gpus, **fabric)
    allowed_errors = standing.rules("error")
    changes_made = 0
    for number in range(1, CHANGES_IN_A_CHAIN + 1):
        change = random_change(chance, standing, gpus)
        folder = tmp_path / str(number)
        outcome = try_build(folder, standing, **required, **change.keys)
        if outcome.exit_code == 2:
            assert all(error["fix"] for error in json.loads(outcome.stdout)["errors"])
            continue
        assert outcome.exit_code in (0, 1), (change, outcome.output)
        changed = Built(folder, json.loads(outcome.stdout))
        if change.replugged_switch:
            allowed_errors |= CAUSED_BY_DEAD_PORTS
        assert changed.rules("error") <= allowed_errors, change
        check_what_stands_stays(standing, changed, change.gone, change.replugged_switch)
        assert check_bundle.main([str(folder)]) == 0, change
        diff = json.loads(run("diff", standing.folder, folder, "--format", "json").stdout)
        check_steps(standing.folder, folder, diff)
        standing = changed
        gpus = change.keys["gpus"]
        changes_made += 1
    assert changes_made
