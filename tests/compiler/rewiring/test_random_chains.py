"""Random chains of changes, each checked on the link tables alone."""

from random import Random

import pytest
from support.rewired import changed, fresh

from fabricdesign.errors import IntentError


def _random_intent(random):
    gpus_per_server = random.choice([1, 2, 4])
    topology = {
        "style": random.choice(["rail-optimized", "rail-optimized", "tor", "rail-only"]),
        "planes": random.choice([1, 1, 2]),
        "striping": random.choice(["even", "uneven"]),
        "min_spines": random.choice([1, 2, 2, 3]),
    }
    if topology["style"] == "rail-optimized" and gpus_per_server > 1 and random.random() < 0.2:
        topology["rail_pods"] = True
    return {
        "gpus": gpus_per_server * random.randint(2, 30),
        "server": {"gpus": gpus_per_server},
        "link_speed": random.choice(["400G", "400G", "200G"]),
        "oversubscription": random.choice(["1:1", "1:1", "3:2", "3:1"]),
        "switch": {"ports": random.choice([8, 12, 16]), "speed": random.choice(["400G", "400G", "800G"])},
        "topology": topology,
    }


def run_chain(seed):
    """Grow a random fabric four times while servers come and go, and count the changes that were not refused."""
    random = Random(seed)
    intent = _random_intent(random)
    try:
        fabric = fresh(intent)
    except IntentError:
        return 0
    gpus_per_server = intent["server"]["gpus"]
    done = 0
    for _ in range(4):
        wanted = {**intent, "gpus": intent["gpus"] + gpus_per_server * random.choice([1, 2, 5, 12, 30])}
        names = [server.name for server in fabric.servers]
        retired = random.sample(names, random.choice([0, 0, 1, len(names) // 2]))
        try:
            fabric, _ = changed(fabric, wanted, without=retired)
        except IntentError as error:
            assert "the baseline can't be kept" in str(error)
            continue
        intent = wanted
        done += 1
    return done


@pytest.mark.parametrize("first_seed", range(0, 20, 10))
def test_a_chain_of_changes_keeps_every_rule(first_seed):
    assert sum(map(run_chain, range(first_seed, first_seed + 10))) >= 20
