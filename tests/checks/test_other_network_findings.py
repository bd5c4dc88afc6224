"""A finding names a key, a file and a fix of the network that it is about."""

from dataclasses import replace

import pytest
from support import design
from support.damage import with_place

import fabricdesign


def finding(built, rule):
    (found,) = (found for found in fabricdesign.review(built).findings if found.rule == rule)
    return found


@pytest.mark.sweep
@pytest.mark.parametrize(
    ("keys", "rule", "key", "fix"),
    [
        (
            {"frontend": {"switch": "n9364e-sg2-o"}},
            "configs",
            "frontend.nos",
            "frontend-devices.csv, or set frontend.nos: frr",
        ),
        (
            {"gpus": 512, "management": {"switch": {"spine": "n9364d-gx2a"}}},
            "configs",
            "management.nos",
            "from management-links.csv",
        ),
        ({"frontend": {"asn_start": 100}}, "asn-plan", "frontend.asn_start", "start at 4210000000"),
        ({"management": {"asn_start": 100}}, "asn-plan", "management.asn_start", "start at 4220000000"),
        (
            {"frontend": {"switch": "sn4700"}, "cabling": {"excluded_parts": ["mpo16-2xmpo12-mm"]}},
            "fiber-shuffle",
            "frontend.uplink_speed",
            "frontend-cables.csv",
        ),
        (
            {"gpus": 2048, "frontend": {"switch": {"ports": 256, "speed": "200G"}}},
            "ecmp-limit",
            "frontend.switch",
            "raise frontend.uplink_speed",
        ),
    ],
)
def test_a_fix_applies_to_its_network(keys, rule, key, fix):
    found = finding(design(**{"gpus": 256} | keys), rule)
    assert ".".join(found.key) == key and fix in found.fix


@pytest.mark.parametrize(
    ("network", "lost", "rule", "fix"),
    [
        (
            "frontend",
            ["fe-spine001"],
            "oversubscription",
            "add 3,200G of uplinks there, or allow more oversubscription",
        ),
        ("frontend", ["fe-spine001"], "single-switch", "restore the missing links"),
        ("management", ["oob-spine001", "oob-spine002"], "oversubscription", "add 48G of uplinks there"),
    ],
)
def test_damage_to_another_network_is_found(network, lost, rule, fix):
    built = design(gpus=256 if network == "frontend" else 512, **{network: True})
    damaged = replace(built, networks={**built.networks, network: built.networks[network].without(devices=lost)})
    found = finding(damaged, rule)
    assert (found.key[0], found.fix) == (network, fix)


def test_a_device_outside_a_listed_racks_free_units_is_found():
    built = design(gpus=8, site={"racks": [{"name": "A", "free_units": "21-40"}]})
    for unit in (19, 40):
        assert finding(with_place(built, "leaf001", 0, unit), "rack-capacity").subject == "leaf001"
