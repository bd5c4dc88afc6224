import pytest
from support.cabling_samples import cables, notes

from fabricdesign.importers import device_key, is_management_port, port_key

DEVICES = [
    [
        "leaf001",
        "LEAF001",
        "leaf001.example.com",
        "leaf001.dc1.example.com.",
        "MF0;leaf001:MQM9700/U1",
        "leaf001.local",
    ],
    ["MF0;core:MCS8500/L01/U1"],
    ["MF0;core:MCS8500/L02/U1"],
    ["0200.0000.000a", "02:00:00:00:00:0A"],
    ["b\u00fcro", "bu\u0308ro"],
    *([name] for name in ("leaf01", "10.0.0.1", "10.0.0.2", "leaf.a", "leaf.b", "leaf1.pod1", "leaf1.pod2", "gpu.1")),
]
PORTS = [
    ["Ethernet1/1", "Et1/1", "Eth 1/1", "ETH1/1", "E1/1", "ethernet01/01"],
    ["et-0/0/1", "et-0/0/1.0", "ET-0/0/1"],
    ["et-0/0/1:0", "et-0/0/1:0.0"],
    ["Management1", "Ma1"],
    ["1", "01", "Port 1"],
    *([name] for name in ("Ethernet11", "Ethernet1/1/1", "eth0", "Ethernet0", "xe-0/0/1", "swp1", "swp1s0", "swp10")),
    *([name] for name in ("Ethernet1.1", "et-0/0/1.10", "1 1", "11", "mlx5_1", "mlx5_10")),
]


@pytest.mark.parametrize(("key", "groups"), [(device_key, DEVICES), (port_key, PORTS)])
def test_keys_are_equal_only_for_spellings_of_one_name(key, groups):
    keys = [{key(name) for name in group} for group in groups]
    assert [len(found) for found in keys] == [1] * len(groups)
    assert len(set.union(*keys)) == len(groups)


@pytest.mark.parametrize(
    ("names", "count"),
    [
        (["leaf1.east.example.com", "leaf1.west.example.com"], 2),
        (["rack1.leaf1", "rack1.leaf2", "rack2.leaf1"], 3),
        (["leaf1.dc1", "leaf1.dc10"], 2),
        (["leaf1.dc1", "LEAF1", "leaf1.dc1.example.com"], 1),
    ],
)
def test_a_suffix_stays_where_it_tells_devices_apart(discover, names, count):
    found = discover("from,to\n" + "".join(f"{name}:swp{n},s:swp{n}\n" for n, name in enumerate(names)))
    assert len({device_key(link.a.device) for link in found.links}) == count


def test_one_name_in_two_domains_is_noted(discover):
    found = discover("from,to\nl.a.example.com:swp1,l.b.example.com:swp1\n")
    assert cables(found) == ["l@a.example.com:swp1 l@b.example.com:swp1"]
    assert "different devices" in notes(found)


@pytest.mark.parametrize(
    "port",
    [
        *("eth0", "Management1", "Management1/1", "Ma1", "Ma 1", "mgmt0", "MgmtEth0/RP0/CPU0/0"),
        *("em0", "em0.0", "me0", "fxp0", "vme", "re0:mgmt-0", "oob0", "oob_net0", "bmc", "BMC", "ipmi"),
    ],
)
def test_a_management_port_is_known_however_it_is_spelled(port):
    assert is_management_port(port)
    assert is_management_port(port_key(port))


@pytest.mark.parametrize(
    "port", ["", "1", "eth1", "eth0/1", "Ethernet0", "swp1", "et-0/0/0", "mlx5_0", "mezz1", "mac0"]
)
def test_other_ports_are_not_management_ports(port):
    assert not is_management_port(port)
