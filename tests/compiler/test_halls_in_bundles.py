"""Halls over random intents, recounted from the tables of their bundles."""

from random import Random

import pytest
from support import BASE, EFFORT
from support.hall_intents import GPUS_PER_SERVER, built_tables, random_hall_intent

from fabricdesign.compiler import size_networks
from fabricdesign.intent import load_spec

_ROLE_PREFIXES = {"gpu": "", "frontend": "fe-", "management": "oob-"}


def check_stated_halls(intent, server_halls, tables):
    if server_halls:
        assert tables.halls_of("server") == server_halls[: intent["gpus"] // GPUS_PER_SERVER]
    for role in ("storage", "border"):
        if intent.get("frontend"):
            stated = intent["frontend"][role].get("hall") or tables.halls_of("server")[:1]
            assert all(hall == stated[n % len(stated)] for n, hall in enumerate(tables.halls_of(role)))
    for rack in intent["site"].get("racks", ()):
        assert all(int(row["hall"]) == rack["hall"] for row in tables.racks if row["rack"] == rack["name"])


def check_size_agrees(intent, tables):
    for network, sizing in size_networks(load_spec(intent)).items():
        if network == "gpu" or "grow_to" not in intent["topology"]:
            built = [len(tables.halls_of(_ROLE_PREFIXES[network] + role)) for role in ("leaf", "spine", "core")]
            assert built == list(sizing.switches_by_tier), network


@pytest.mark.sweep
@pytest.mark.parametrize("seed", range(8 * EFFORT))
def test_halls_hold_when_built_and_when_grown(seed, tmp_path):
    intent, server_halls = random_hall_intent(Random(seed))
    today = built_tables(tmp_path, "today", intent)
    today.check_halls_hold()
    check_stated_halls(intent, server_halls, today)
    check_size_agrees(intent, today)
    if "spine_halls" not in intent["site"]:
        hosts = today.halls_of("server") + today.halls_of("storage") + today.halls_of("border")
        assert set(today.hall.values()) == set(hosts)
    if not (full_gpus := intent["topology"].get("grow_to")):
        return

    full = built_tables(tmp_path, "full", intent | {"gpus": full_gpus})
    full.check_halls_hold()
    today.check_is_part_of(full)
    changed = built_tables(tmp_path, "changed", BASE | {"gpus": full_gpus, "baseline": "today"})
    changed.check_halls_hold()
    today.check_is_part_of(changed, may_move_uplinks=True)
    assert changed.halls_of("server") == full.halls_of("server")
