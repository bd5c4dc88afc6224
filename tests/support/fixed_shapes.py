"""Small seeded intents that fix a part of their shape. They may be impossible."""

from support.fabrics import small_intent


def islands(intent):
    topology = intent["topology"]
    return topology["planes"] * (intent["server"]["gpus"] if topology["style"] == "rail-only" else 1)


def fixed_intent(random):
    intent = small_intent(random, random.choice([12, 30, 60]), range(4, 13))
    topology, rails = intent["topology"], intent["server"]["gpus"]
    options = {
        "tiers": random.randint(1, 3),
        random.choice(["servers_per_leaf", "racks_per_leaf"]): random.randint(1, 4),
        "uplinks_per_leaf": random.randint(2, 6),
        "pod_gpus": rails * random.choice([2, 3, 4, 6, 8, 12]),
        "leaves": islands(intent) * random.choice([1, 2, 3, 4, 6, 8, 12]),
        "spines": islands(intent) * random.choice([1, 2, 3, 4, 6, 8, 12]),
        "cores": islands(intent) * random.randint(1, 6),
    }
    if topology["style"] == "rail-optimized" and rails > 1:
        options["rail_pods"] = True
    topology |= random.sample(list(options.items()), random.choice([1, 1, 2, 3]))
    return intent | {"site": {"servers_per_rack": 2}}
