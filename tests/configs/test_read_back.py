"""The text, read back, describes one working network."""

from ipaddress import ip_interface, ip_network
from itertools import pairwise

import pytest
from support.switch_configs import FRR, SONIC, case, config_db, configs, routers

every_case = pytest.mark.parametrize("name", SONIC | FRR)


def switch_links(name):
    return [link for link in case(name).fabric.iter_links() if link.a_device in routers(name)]


def server_links(name):
    return [link for link in case(name).fabric.iter_links() if link.a_device not in routers(name)]


@every_case
def test_switches_peer_over_every_link_and_no_other(name):
    read = routers(name)
    assert set(read) == {switch.name for switch in case(name).fabric.switches}
    neighbors = {switch: {} for switch in read}
    for link in switch_links(name):
        a, b = read[link.a_device].interfaces[link.a_port], read[link.b_device].interfaces[link.b_port]
        near, far = ip_interface(a.address), ip_interface(b.address)
        assert near != far and near.network == far.network and near.network.prefixlen == 31
        assert (a.mtu, a.vrf) == (b.mtu, b.vrf) == (case(name).intent.routing.mtu, "")
        assert read[link.a_device].asn != read[link.b_device].asn
        neighbors[link.a_device][str(far.ip)] = read[link.b_device].asn
        neighbors[link.b_device][str(near.ip)] = read[link.a_device].asn
    assert {switch: router.neighbors for switch, router in read.items()} == neighbors


@every_case
def test_each_switch_announces_its_own_loopback_and_can_use_all_its_uplinks(name):
    read, uplinks = routers(name), [link.a_device for link in switch_links(name)]
    assert len({router.loopback for router in read.values()}) == len(read)
    for switch, router in read.items():
        assert router.networks == [router.loopback] == [f"{router.router_id}/32"]
        assert router.max_paths >= max(1, uplinks.count(switch))


@every_case
def test_a_server_port_is_in_its_tenants_vrf_and_under_its_leafs_summary(name):
    read, tenants = routers(name), case(name).spec.tenants
    vni_of = {n: tenant.vni for tenant in tenants for first, last in tenant.servers for n in range(first, last + 1)}
    used = {switch: set() for switch in read}
    for link in server_links(name):
        leaf = read[link.b_device]
        port = leaf.interfaces[link.b_port]
        vrf = leaf.vrfs[port.vrf]
        assert vrf.vni == vni_of[int(link.a_device.removeprefix("server"))]
        assert vrf.imports == vrf.exports == [f"65000:{vrf.vni}"]
        assert any(ip_interface(port.address).network.subnet_of(ip_network(summary)) for summary in vrf.networks)
        assert port.mtu + 50 <= case(name).intent.routing.mtu
        used[link.b_device].add(port.vrf)
    assert {switch: set(router.vrfs) for switch, router in read.items()} == used


@every_case
def test_no_two_leaves_announce_the_same_address(name):
    owned = {
        (ip_network(n), s) for s, router in routers(name).items() for v in router.vrfs.values() for n in v.networks
    }
    summaries = sorted(summary for summary, _ in owned)
    assert summaries
    assert not any(a.overlaps(b) for a, b in pairwise(summaries))


@pytest.mark.parametrize("name", SONIC)
def test_every_link_end_has_the_links_speed_and_the_intents_lossless_settings(name):
    stated = case(name).intent.lossless
    priority = str(stated.priority)
    ends = [(link.b_device, link.b_port, link.speed_gbps) for link in case(name).fabric.iter_links()]
    ends += [(link.a_device, link.a_port, link.speed_gbps) for link in switch_links(name)]
    for switch, port, gbps in ends:
        db = config_db(name, switch)
        row, maps = db["PORT"][port], db["PORT_QOS_MAP"][port]
        assert (row["speed"], row["fec"], row["admin_status"]) == (f"{gbps}000", "rs", "up")
        classes, queues = db["DSCP_TO_TC_MAP"][maps["dscp_to_tc_map"]], db["TC_TO_QUEUE_MAP"][maps["tc_to_queue_map"]]
        groups = db["TC_TO_PRIORITY_GROUP_MAP"][maps["tc_to_pg_map"]]
        roce, cnp = classes[str(stated.dscp)], classes[str(stated.cnp_dscp)]
        assert len(classes) == 64
        assert db["PORT_QOS_MAP"]["global"] == {"dscp_to_tc_map": maps["dscp_to_tc_map"]}
        assert queues[roce] == groups[roce] == maps["pfc_enable"] == maps["pfcwd_sw_enable"] == priority
        assert db["MAP_PFC_PRIORITY_TO_QUEUE"][maps["pfc_to_queue_map"]][priority] == priority
        assert "xoff" in db["BUFFER_PROFILE"][db["BUFFER_PG"][f"{port}|{priority}"]["profile"]]
        assert "xoff" not in db["BUFFER_PROFILE"][db["BUFFER_PG"][f"{port}|{groups[cnp]}"]["profile"]]
        assert db["SCHEDULER"][db["QUEUE"][f"{port}|{queues[cnp]}"]["scheduler"]]["type"] == "STRICT"
        ecn = db["WRED_PROFILE"][db["QUEUE"][f"{port}|{priority}"]["wred_profile"]]
        assert (ecn["ecn"], ecn["wred_green_enable"]) == ("ecn_all", "true")
        assert (int(ecn["green_min_threshold"]), int(ecn["green_max_threshold"])) == (stated.ecn.min, stated.ecn.max)
        assert db["PFC_WD"][port]["action"] == "drop"
    up = {
        (switch, port)
        for switch in routers(name)
        for port, row in config_db(name, switch)["PORT"].items()
        if row["admin_status"] == "up"
    }
    assert up == {end[:2] for end in ends}


def test_a_linux_leaf_looks_in_its_vrfs_before_its_local_table():
    lines = configs("frr-two-tier")["leaf001"]["interfaces.sh"].splitlines()
    rules = [line for line in lines if line.startswith("ip rule")]
    assert rules == ["ip rule add pref 32765 table local", "ip rule del pref 0"]
