"""The limits of `site.placement: resilient`, recounted from the tables of random intents' bundles."""

import json
from collections import defaultdict
from random import Random

import pytest
from support import EFFORT, intent_file, run
from support.fabrics import generic
from support.rack_limits import RackRecount, most

CABLES_PER_RACK = 800
PHRASE_BY_LIMIT = {
    "too_many_servers": "link from",
    "most_of_a_tier": "of its",
    "planes_together": "planes:",
    "leaf_pairs_together": "both leaves",
    "border_routers_together": "border routers",
    "scattered_rail_groups": "in rail order",
    "holes": "left empty",
}
SERVERS = [
    ({"server": "dgx-h100", "link_speed": "400G"}, 8),
    ({"server": "dgx-h100", "link_speed": "400G", "transport": "infiniband"}, 8),
    ({"server": "dgx-h100", "link_speed": "400G", "switch": generic(16)}, 8),
    ({"server": "dgx-b200", "link_speed": "400G", "switch": "sn4700"}, 8),
    ({"server": "dgx-b300", "link_speed": "800G"}, 8),
    ({"server": "gb200-nvl72", "link_speed": "400G", "transport": "infiniband"}, 72),
    ({"server": {"gpus": 4}, "link_speed": "800G", "switch": generic(32), "topology": {"planes": 2}}, 4),
    ({"server": {"gpus": 2}, "link_speed": "400G", "switch": generic(8)}, 2),
]
"""Hardware, each with the GPUs that are bought at a time. The small switches take three tiers."""


def random_intent(seed):
    random = Random(seed)
    hardware, step = SERVERS[seed % len(SERVERS)]
    is_rack_scale = step == 72
    gpus = step * (random.randint(1, 8) if is_rack_scale else random.randint(3, 16 * min(step, 5)))
    topology = {"style": random.choice(["rail-optimized"] * 3 + ["tor", "rail-only"]), **hardware.get("topology", {})}
    intent = {**hardware, "gpus": gpus, "oversubscription": random.choice(["1:1", "1:1", "2:1", "3:1"])}
    if is_rack_scale and topology["style"] == "tor":
        topology["servers_per_leaf"] = 9  # A whole rack has more links than a leaf has ports.
    site = {}
    if random.random() < 0.25:
        topology["grow_to"] = gpus * 2
    if random.random() < 0.5 and isinstance(hardware["server"], str):
        intent["frontend"] = {
            "storage": {"nodes": random.randint(1, 12)},
            "border": {"routers": random.randint(2, 3)},
            "oversubscription": random.choice(["1:1", "3:1"]),
        }
    if random.random() < 0.5:
        intent["management"] = True
    if random.random() < 0.3 and gpus >= 16 * step:
        site |= {"halls": 2, "hall_distance_m": random.choice([20, 120])}
    if random.random() < 0.3:
        intent["cabling"] = {"structured": random.choice(["racks", "rows"])}
    if not is_rack_scale:
        site |= {"rack_kw": random.choice([20, 30, 45, 60]), "rack_units": random.choice([42, 48, 52])}
    return intent | {"topology": topology, "site": site}


def built(folder, intent):
    """Build a bundle, and give its recount and its review."""
    folder.mkdir()
    result = run("build", intent_file(folder, **intent), "-o", folder / "bundle")
    assert result.exit_code == 0, result.output
    return RackRecount(folder / "bundle"), json.loads((folder / "bundle/review.json").read_text(encoding="utf-8"))


def limits_found(review):
    messages = [finding["message"] for finding in review["findings"] if finding["rule"] == "rack-resilience"]
    return {limit for limit, phrase in PHRASE_BY_LIMIT.items() if any(phrase in message for message in messages)}


def assert_servers_affected_are_as_recounted(recount, review):
    by_rack = defaultdict(set)
    for name, network in recount.networks.items():
        rows = review["failures"] if name == "gpu" else review["network_failures"]
        claimed = {row["kind"]: row["servers_affected"] for row in rows if row.get("network", "gpu") == name}
        expected = dict.fromkeys(claimed, 0) | {"server-leaf link": 1, "leaf": most(network.servers_by_leaf())}
        if name != "management":
            expected["server-leaf module"] = most(network.servers_by_transceiver())
        if name == "gpu":
            expected["rack"] = most(network.servers_by_rack())
        assert claimed == expected
        for rack, servers in network.servers_by_rack().items():
            by_rack[rack] |= servers
    if len(recount.networks) > 1:
        assert review["network_failures"][-1]["servers_affected"] == most(by_rack)


def at_full_size(intent):
    return intent | {"gpus": intent["topology"].get("grow_to", intent["gpus"])}


@pytest.mark.sweep
@pytest.mark.parametrize("seed", range(8 * EFFORT))
def test_a_resilient_layout_keeps_every_limit(tmp_path, seed):
    intent = random_intent(seed)
    recount, review = built(tmp_path / "now", intent)
    assert_servers_affected_are_as_recounted(recount, review)
    assert not limits_found(review), intent
    if at_full_size(intent) != intent:
        # The limits are those of the whole cluster, of whose racks a first phase is a part.
        first_phase = recount
        recount, _ = built(tmp_path / "full", at_full_size(intent))
        assert all(first_phase.gpu.rack(name) == recount.gpu.rack(name) for name in first_phase.gpu.devices)
    assert recount.broken(*PHRASE_BY_LIMIT, "unlike_rail_groups", "panels_without_room") == {}, intent
    assert max(recount.cables_by_rack().values()) <= CABLES_PER_RACK, intent


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(100, 100 + 4 * EFFORT))
def test_the_rule_finds_in_the_cheapest_layout_what_the_recount_does(tmp_path, seed):
    intent = at_full_size(random_intent(seed))
    intent["site"]["placement"] = "cheapest"
    recount, review = built(tmp_path / "cheapest", intent)
    assert_servers_affected_are_as_recounted(recount, review)
    assert limits_found(review) == set(recount.broken(*PHRASE_BY_LIMIT)), intent


@pytest.mark.slow
def test_the_cheapest_layout_breaks_every_limit(tmp_path):
    intent = {
        "gpus": 1024,
        "link_speed": "800G",
        "server": "dgx-b300",
        "frontend": {"border": {"routers": 2}},
        "site": {"placement": "cheapest"},
    }
    recount, review = built(tmp_path / "cheapest", intent)
    assert set(recount.broken(*PHRASE_BY_LIMIT)) == limits_found(review) == set(PHRASE_BY_LIMIT)
    assert max(recount.cables_by_rack().values()) > CABLES_PER_RACK
