"""FEC, port caps and co-packaged optics, from the intent to the files."""

from collections import Counter

import pytest
from support import design
from support.switch_configs import rendered, strict_json

import fabricdesign


def fec_by_end(network):
    fabric = network.fabric
    found = {}
    for device, port, fec in zip(fabric.end_device, fabric.end_port, network.fec(), strict=True):
        found[fabric.names[device], fabric.ports[port].name] = fec
    return found


@pytest.mark.parametrize(
    ("keys", "fec"),
    [
        ({"switch": "sn5600"}, "rs544"),
        ({"switch": "sn4700", "server": "mi300x-8gpu-generic"}, "rs544"),
        ({"switch": {"ports": 32, "speed": "100G"}, "link_speed": "100G", "server": {"gpus": 8}}, "rs528"),
        ({"transport": "infiniband"}, "auto"),
    ],
    ids=["100G-lanes", "50G-lanes", "25G-lanes", "infiniband"],
)
def test_fec_between_switches_follows_the_lane_rate(keys, fec):
    ends = fec_by_end(design(gpus=256, **keys).gpu_network)
    assert {end_fec for (device, _), end_fec in ends.items() if device.startswith("spine")} == {fec}


@pytest.mark.parametrize("fiber", ["any", "single-mode"])
def test_each_sonic_port_runs_the_fec_of_its_link_end(fiber):
    built = design(gpus=512, management=True, cabling={"fiber": fiber, "copper": fiber == "any"})
    network = built.networks["management"]
    files = rendered(built, only={switch.name for switch in network.fabric.switches})
    ports = {switch: strict_json(texts["config_db.json"])["PORT"] for switch, texts in files.items()}
    seen = {
        (ports[device][port]["speed"], fec, ports[device][port]["fec"])
        for (device, port), fec in fec_by_end(network).items()
        if device in ports
    }
    # A single-lambda 100G transceiver does its own FEC.
    uplink = ("100000", "rs528", "rs") if fiber == "any" else ("100000", "none", "none")
    assert seen == {("1000", "none", "none"), uplink}


def test_sn5600_at_8x100g_leaves_every_next_cage_empty_and_stops_at_256_ports():
    keys = {"link_speed": "100G", "switch": "sn5600", "server": {"gpus": 1}}
    fabric = design(gpus=256, **keys).fabric
    assert len(fabric.switches) == 1
    assert Counter(fabric.port_cage[fabric.links.b_port].tolist()) == dict.fromkeys(range(1, 64, 2), 8)
    assert design(gpus=257, **keys).fabric.spines


def test_sn5600_stays_under_its_cap_with_two_modes():
    built = design(
        gpus=1024,
        link_speed="100G",
        oversubscription=7,
        switch="sn5600",
        server={"gpus": 1},
        topology={"uplink_speed": "200G"},
    )
    fabric = built.fabric
    assert 200 < max(Counter(fabric.end_device.tolist()).values()) <= 256
    assert "port-exists" not in {finding.rule for finding in fabricdesign.review(built).findings}


def test_no_module_is_bought_for_a_co_packaged_end():
    switch = {"leaf": "sn5600", "spine": "micas-m2-w6940-128x1-fr4"}
    built = design(gpus=512, server="hgx-8gpu-hopper-generic", nic="bf3-b3140h-supernic", switch=switch)
    modules = {line.part: line.quantity for line in built.bom if line.kind == "module"}
    # 512 uplinks, two to a transceiver, at the leaves alone.
    assert [count for part, count in modules.items() if "fr4" in part] == [256]
    spines = built.fabric.tier == 2
    assert set(built.gpu_network.power_w()[spines]) == {built.fabric.spines[0].model.power_w}
