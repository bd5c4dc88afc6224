"""Small seeded fabrics, healthy and damaged, without the cost of cabling them."""

from dataclasses import replace

import numpy as np

from fabricdesign import IntentError
from fabricdesign.compiler import size_gpu_fabric
from fabricdesign.compiler.topology import wire
from fabricdesign.intent import load_spec
from fabricdesign.model import SERVER
from support import BASE


def sized(**keys):
    """Size the GPU fabric of the base intent, with these keys changed."""
    return size_gpu_fabric(load_spec(BASE | keys))


def generic(ports, speed="400G"):
    """Describe a generic switch, as an intent does."""
    return {"ports": ports, "speed": speed}


def small_intent(random, most_gpus, ports):
    """Draw an intent whose switches each have one of these numbers of cages. It may be impossible."""
    planes = random.choice([1, 1, 2])
    rails = random.choice([1, 1, 2, 3, 4])
    uplink, speed = random.choice([("400G", "400G"), ("400G", "400G"), ("400G", "800G"), ("800G", "800G")])
    topology = {
        "style": random.choice(["rail-optimized", "tor", "rail-only"]),
        "planes": planes,
        "uplink_speed": uplink,
    }
    if random.random() < 0.4:
        topology["min_spines"] = random.randint(1, 3)
    return BASE | {
        "gpus": rails * random.randint(2, most_gpus // rails),
        "link_speed": f"{400 * planes}G",
        "oversubscription": {
            "leaf": random.choice(["1:1", "1:1", "3:2", "2:1", "3:1", "0.5"]),
            "spine": random.choice(["1:1", "1:1", "2:1", "3:1"]),
        },
        "server": {"gpus": rails},
        "switch": {tier: generic(random.choice(ports), speed) for tier in ("leaf", "spine", "core")},
        "topology": topology,
    }


def small_sizing(random, most_gpus, ports, tiers=None):
    """Draw intents until one can be sized, with this many tiers if that is given."""
    while True:
        try:
            sizing = sized(**small_intent(random, most_gpus, ports))
        except IntentError:
            continue
        if tiers in (None, sizing.shape.tiers):
            return sizing


def small_fabric(random, most_gpus, ports, tiers=None):
    return wire(small_sizing(random, most_gpus, ports, tiers))


def damaged(fabric, random):
    """Fail up to four links, and now and then a switch."""
    rows = random.sample(range(len(fabric.links)), random.randint(1, min(4, len(fabric.links))))
    dead_switches = []
    if random.random() < 0.3:
        dead_switches.append(random.choice(fabric.switches).name)
    return fabric.without(rows, dead_switches)


def miscabled(fabric, random):
    """Move one link's upper end to any switch of the same tier and plane."""
    between = np.flatnonzero(fabric.link_tier != SERVER).tolist()
    row = random.choice(between or range(len(fabric.links)))
    upper = fabric.links.b.copy()
    peers = (fabric.tier == fabric.tier[upper[row]]) & (fabric.plane == fabric.plane[upper[row]])
    upper[row] = random.choice(np.flatnonzero(peers).tolist())
    return replace(fabric, links=replace(fabric.links, b=upper))
