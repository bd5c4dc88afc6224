from collections import Counter, defaultdict
from random import Random

import networkx as nx
import pytest
from support.fabrics import sized, small_sizing

from fabricdesign.compiler.topology import wire


@pytest.mark.parametrize("seed", range(30))
def test_the_links_form_an_evenly_striped_fabric_within_its_ceilings(seed):
    sizing = small_sizing(Random(seed), 100, range(3, 11), tiers=1 + seed % 3)
    fabric = wire(sizing)
    spec = sizing.spec
    links = list(fabric.iter_links())
    devices = {device.name: device for device in fabric.devices}
    ends = [end for link in links for end in ((link.a_device, link.a_port), (link.b_device, link.b_port))]
    assert len(set(ends)) == len(ends)

    up_cages, down_cages = (
        set(zip(device.tolist(), fabric.port_cage[port].tolist(), strict=True))
        for device, port in ((fabric.links.a, fabric.links.a_port), (fabric.links.b, fabric.links.b_port))
    )
    assert not up_cages & down_cages
    assert all(1 <= cage <= getattr(fabric.devices[d].model, "cages", cage) for d, cage in up_cages | down_cages)

    above = defaultdict(Counter)
    down_gbps = Counter()
    up_gbps = Counter()
    for link in links:
        above[link.a_device][link.b_device] += 1
        up_gbps[link.a_device] += link.speed_gbps
        down_gbps[link.b_device] += link.speed_gbps
    for name in above.keys() & {switch.name for switch in fabric.switches}:
        switch = devices[name]
        assert len(set(above[name].values())) == 1
        assert down_gbps[name] <= up_gbps[name] * getattr(spec, switch.role).ratio
        if switch.role == "leaf":
            assert set(above[name]) == {s.name for s in fabric.spines if (s.plane, s.pod) == (switch.plane, switch.pod)}
    switches = fabric.to_networkx().subgraph(switch.name for switch in fabric.switches)
    assert nx.number_connected_components(switches) == spec.planes * (spec.rails if spec.style == "rail-only" else 1)


def test_a_rail_optimized_leaf_serves_one_rail_and_a_tor_leaf_whole_servers():
    for style, rails, servers in (("rail-optimized", 1, 64), ("tor", 8, 8)):
        fabric = wire(sized(topology={"style": style}))
        served = [link for link in fabric.iter_links() if link.b_device == "leaf003"]
        assert (len({link.a_port for link in served}), len({link.a_device for link in served})) == (rails, servers)
