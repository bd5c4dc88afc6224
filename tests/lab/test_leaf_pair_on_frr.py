"""A front end without spines on real FRR: the peer links carry what a leaf can't deliver itself."""

from dataclasses import replace

import numpy as np
import pytest
from support import design

from fabricdesign.enums import NetworkName
from fabricdesign.errors import InputError
from fabricdesign.lab.ethernet import PROGRAMS
from fabricdesign.lab.frr import load_configs, start_frr
from fabricdesign.lab.kernel_network import Lab, kernel_has_vrfs, set_links, wire
from fabricdesign.lab.nodes import built_frr_configs, hosts_of, routers_of
from fabricdesign.lab.sandbox import poll, require, sandbox
from fabricdesign.model import ip_text


@pytest.mark.slow
def test_a_host_that_lost_one_link_is_reached_over_the_peer_links():
    try:
        require(PROGRAMS)
    except InputError as error:
        pytest.skip(str(error))
    built = design(gpus=16, frontend={"spines": False})
    network = built.networks[NetworkName.FRONTEND]
    fabric = network.fabric
    configs = built_frr_configs(built, [leaf.name for leaf in fabric.leaves])
    # The lab boots a design's GPU network, so the front end takes its place.
    routers = routers_of(replace(built, networks={NetworkName.GPU: network}), network, configs)
    hosts = hosts_of(network)
    lost_port, other_port, sender, _ = hosts
    address = ip_text(int(network.routing.routers.loopback[0]))

    with sandbox() as box:
        lab = Lab(box=box, fabric=fabric, routers=routers, hosts=hosts, has_kernel_vrfs=kernel_has_vrfs(box))
        wire(lab)
        start_frr(lab)
        assert not load_configs(lab, "intact").faults

        def is_reached():
            return (
                box.run_each({"ping": f"ip netns exec {sender.namespace} ping -c1 -W1 {address}"})["ping"].status == 0
            )

        # Each port of a host is a namespace. Only the one on the second leaf answers, and the sender is on the first.
        box.run("ip", "-n", other_port.namespace, "address", "add", f"{address}/32", "dev", "lo")
        box.run("ip", "-n", lost_port.namespace, "link", "set", "eth0", "down")
        assert poll(is_reached, bool, 60)
        set_links(lab, np.flatnonzero(fabric.is_peer_link).tolist(), "down")
        assert not is_reached()
