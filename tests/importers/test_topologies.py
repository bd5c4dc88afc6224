import pytest
from support import reference
from support.cabling_samples import BOTH, DOT, SUBNET, cables, notes

from fabricdesign.errors import InputError
from fabricdesign.importers import read_discovered_topology


def test_a_subnet_has_speeds_and_roles_but_no_aggregation_nodes(discover):
    found = discover(SUBNET)
    assert [(*link.b, link.speed_gbps) for link in found.links] == [
        ("gpu1", "mlx5_0", 400),
        ("gpu2", "mlx5_0/2", 100),
        ("router1", "1", 100),
    ]
    assert found.roles == {"leaf1": "switch", "router1": "switch", "gpu1": "host", "gpu2": "host"}
    assert (found.collected, found.protocol, len(found.notes)) == ({"leaf1"}, "infiniband", 1)


def test_adapters_with_one_description_go_by_their_guids(discover):
    assert discover(SUBNET.replace("gpu2", "gpu1")).unnamed == {"H-02", "H-03"}


def test_a_switch_whose_entry_is_cut_is_not_collected(discover):
    found = discover(SUBNET.partition("[2]")[0])
    assert (len(found.links), found.collected) == (1, set())
    assert "cut short" in notes(found)


def test_a_list_of_ports(discover):
    found = discover(
        "SW     2  1 0x0000000000000001 4x NDR - CA     5  1 0x0000000000000002 ( 'leaf1' - 'gpu1 mlx5_0' )\n"
        "SW     2  2 0x0000000000000001 4x SDR                                    'leaf1'\n"
        "CA     5  1 0x0000000000000002 4x NDR - SW     2  1 0x0000000000000001 ( 'gpu1 mlx5_0' - 'leaf1' )\n"
    )
    assert (cables(found), found.links[0].speed_gbps, found.notes) == (["gpu1:mlx5_0 leaf1:1"], 400, ())


def test_a_real_cluster():
    found = read_discovered_topology([reference("field-files/topograph/ibnetdiscover.out")])
    assert len(found.collected) == 31 + 9
    assert sum({link.a.device, link.b.device} <= found.collected for link in found.links) == 532
    assert len(found.unnamed) == 69 + 3 + 2  # Factory descriptions, localhost and ubuntu.


def test_a_graph(discover):
    assert cables(discover(DOT)) == BOTH
    assert len(read_discovered_topology([reference("field-files/ptm/topology.dot.sample")]).links) == 4


def test_a_graph_in_other_styles(discover):
    found = discover(
        'strict graph {\n/* "x":"1" -- "y":"1" */\nh [function="host"]\nsubgraph s { h:eth1--l:swp1:n }\n'
        '"l:swp2" -- "s":"et-0/0/1:2" // "x":"2" -- "y":"2"\n}'
    )
    assert (cables(found), found.roles) == (["h:ethernet1 l:swp1", "l:swp2 s:et-0/0/1:2"], {"h": "host"})


def test_a_graph_that_is_cut_is_refused(discover):
    with pytest.raises(InputError, match=r"leaf1.txt:5:1: the graph's braces"):
        discover(DOT.replace("}", ""))
