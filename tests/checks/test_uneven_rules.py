"""What the rules say of uneven striping and of uplinks that are lost to unusable ports."""

from collections import Counter

import pytest

import fabricdesign
from fabricdesign.checks import review
from fabricdesign.compiler.stages import compile_spec
from fabricdesign.intent import load_spec
from fabricdesign.model import Severity

CAPACITY_RULES = ("even-striping", "bisection", "oversubscription")
SMALL = {"oversubscription": "1:1", "link_speed": "400G", "switch": {"ports": 32, "speed": "400G"}}
UNEVEN = {**SMALL, "gpus": 384, "topology": {"striping": "uneven"}}


def findings(intent):
    found = review(fabricdesign.load(intent)).findings
    return {finding.rule: finding for finding in found if finding.rule in CAPACITY_RULES}


def test_what_uneven_striping_loses_is_a_warning_with_figures():
    found = findings(UNEVEN)
    assert set(found) == {"even-striping", "bisection"}
    assert {finding.severity for finding in found.values()} == {Severity.WARNING}
    assert {finding.key for finding in found.values()} == {("topology", "striping")}
    assert "from 400G to 800G" in found["even-striping"].message
    assert "short of the 76,800 Gb/s" in found["bisection"].message


def test_nothing_is_found_where_nothing_is_lost():
    assert not findings({**UNEVEN, "gpus": 256})


def test_a_grown_fabric_whose_leaves_differ_in_uplinks_is_evenly_striped():
    grown = compile_spec(load_spec({**SMALL, "gpus": 160}), fabricdesign.load({**SMALL, "gpus": 128}))
    uplinks = Counter(link.a_device for link in grown.fabric.iter_links() if link.a_device.startswith("leaf"))
    assert len(set(uplinks.values())) > 1
    assert not [finding for finding in review(grown).findings if finding.rule in CAPACITY_RULES]


@pytest.mark.slow
def test_weighted_ecmp_is_offered_only_where_it_can_be_had():
    assert "load_balancing: weighted" in findings(UNEVEN)["even-striping"].fix
    already_weighted = {**UNEVEN, "routing": {"load_balancing": "weighted"}}
    assert "weighted" not in findings(already_weighted)["even-striping"].fix
    infiniband = {**UNEVEN, "gpus": 760, "switch": "qm9700", "transport": "infiniband"}
    assert "weighted" not in findings(infiniband)["even-striping"].fix


@pytest.mark.parametrize("switch", ["leaf001", "spine002"])
def test_an_uplink_lost_to_an_unusable_port_points_to_that_key(switch):
    intent = {**SMALL, "gpus": 256}
    links = fabricdesign.load(intent).fabric.iter_links()
    link = next(link for link in links if (link.a_device, link.b_device) == ("leaf001", "spine002"))
    port = link.a_port if switch == "leaf001" else link.b_port
    intent["devices"] = {switch: {"unusable_ports": [port]}}
    found = findings(intent)
    assert set(found) == set(CAPACITY_RULES)
    assert {finding.key for finding in found.values()} == {("devices", switch, "unusable_ports")}
    intent["waivers"] = [{"rule": rule, "reason": "A spare is on its way."} for rule in CAPACITY_RULES]
    assert not review(fabricdesign.load(intent)).errors
