"""The text, read back, describes one working network."""

from ipaddress import ip_interface, ip_network
from itertools import pairwise

import pytest
from support import design
from support.switch_configs import CABLED, EVERY_SYSTEM, FRR, GROWN, MIXED, SONIC, case, config_db, configs, routers

from fabricdesign.configs.support import refusals
from fabricdesign.nos import load_nos

every_case = pytest.mark.parametrize("name", SONIC | FRR | EVERY_SYSTEM | MIXED | GROWN)


def switch_links(name):
    return [link for link in case(name).fabric.iter_links() if link.a_device in routers(name)]


def server_links(name):
    return [link for link in case(name).fabric.iter_links() if link.a_device not in routers(name)]


def link_mtu(name, link):
    """Give the intent's MTU, or less on a link to a switch whose OS takes less."""
    fabric = case(name).fabric
    systems = [load_nos(fabric.devices[fabric.index(switch)].nos) for switch in (link.a_device, link.b_device)]
    return min(case(name).intent.routing.mtu, *(nos.max_ip_mtu for nos in systems))


def has_overlay(name):
    return case(name).intent.routing.overlay == "evpn"


@every_case
def test_switches_peer_over_every_link_and_no_other(name):
    read = routers(name)
    assert {switch: router.hostname for switch, router in read.items()} == {
        switch.name: switch.name for switch in case(name).fabric.switches
    }
    neighbors, loopbacks = ({switch: {} for switch in read} for _ in range(2))
    for link in switch_links(name):
        a = read[link.a_device].interfaces[link.a_port]
        b = read[link.b_device].interfaces[link.b_port]
        if case(name).intent.routing.unnumbered:
            assert a.address == b.address == ""
            neighbor_of_a = link.a_port
            neighbor_of_b = link.b_port
        else:
            near = ip_interface(a.address)
            far = ip_interface(b.address)
            assert near != far and near.network == far.network and near.network.prefixlen == 31
            neighbor_of_a = str(far.ip)
            neighbor_of_b = str(near.ip)
        assert (a.mtu, a.vrf) == (b.mtu, b.vrf) == (link_mtu(name, link), "")
        assert read[link.a_device].asn != read[link.b_device].asn
        for switch, neighbor, other in (
            (link.a_device, neighbor_of_a, link.b_device),
            (link.b_device, neighbor_of_b, link.a_device),
        ):
            neighbors[switch][neighbor] = loopbacks[switch][read[other].router_id] = read[other].asn
    assert {switch: router.neighbors for switch, router in read.items()} == neighbors
    evpn = {switch: router.evpn_neighbors for switch, router in read.items()}
    assert evpn in (neighbors, loopbacks) if has_overlay(name) else not any(evpn.values())


@every_case
def test_each_switch_announces_its_own_loopback_and_can_use_all_its_uplinks(name):
    read = routers(name)
    uplinks = [link.a_device for link in switch_links(name)]
    assert len({router.loopback for router in read.values()}) == len(read)
    for switch, router in read.items():
        assert router.networks[: None if has_overlay(name) else 1] == [router.loopback] == [f"{router.router_id}/32"]
        assert router.max_paths >= max(1, uplinks.count(switch))
    leaves = [read[leaf.name] for leaf in case(name).fabric.leaves]
    assert len({leaf.asn for leaf in leaves}) == len(leaves)
    assert {leaf.load_balancing for leaf in leaves} == {case(name).intent.routing.load_balancing}


@every_case
def test_a_server_port_is_in_its_tenants_vrf_and_under_its_leafs_summary(name):
    read = routers(name)
    tenants = case(name).spec.tenants
    vni_of = {n: tenant.vni for tenant in tenants for first, last in tenant.servers for n in range(first, last + 1)}
    used = {switch: set() for switch in read}
    for link in server_links(name):
        leaf = read[link.b_device]
        port = leaf.interfaces[link.b_port]
        summaries = leaf.networks[1:]
        if has_overlay(name):
            vrf = leaf.vrfs[port.vrf]
            assert vrf.vni == vni_of[int(link.a_device.removeprefix("server"))]
            assert vrf.imports == vrf.exports == [f"65000:{vrf.vni}"]
            summaries = vrf.networks
            used[link.b_device].add(port.vrf)
        assert bool(port.vrf) == has_overlay(name)
        assert any(ip_interface(port.address).network.subnet_of(ip_network(summary)) for summary in summaries)
        assert not any(summary.endswith("/31") for summary in summaries)
        vxlan_bytes = 50 if has_overlay(name) else 0
        assert port.mtu + vxlan_bytes <= case(name).intent.routing.mtu
    assert {switch: set(router.vrfs) for switch, router in read.items()} == used


@pytest.mark.parametrize("name", SONIC | EVERY_SYSTEM | MIXED | GROWN)
def test_both_ends_of_every_link_have_its_speed_and_fec_and_the_one_lossless_policy(name):
    read = routers(name)
    built = case(name)
    stated = built.intent.lossless
    up = set()
    cables = built.gpu_network.cables
    for row, link in enumerate(built.fabric.iter_links()):
        # A transceiver with its own FEC, or an AEC that changes the lane rate, ends its host's.
        transceivers = [cables.transceiver(column[row]) for column in (cables.a_transceiver, cables.b_transceiver)]
        gearbox = getattr(cables.cable_parts[cables.part[row]], "kind", "") == "AEC"
        assert len(set(cables.fec[row])) == 1 or gearbox or any(part and part.own_fec for part in transceivers)
        ends = (link.a_device, link.a_port), (link.b_device, link.b_port)
        for (switch, port), fec in zip(ends, cables.fec[row], strict=True):
            if switch not in read:
                continue
            up.add((switch, port))
            nos = built.fabric.devices[built.fabric.index(switch)].nos
            end = read[switch].interfaces[port]
            if nos == "frr":
                continue
            # Junos has no word for RS(544), without which PAM4 lanes don't run.
            running = "rs544" if nos == "junos" and end.fec is None else end.fec
            assert end.gbps == link.speed_gbps and fec.startswith(running)
            assert (end.qos.lossless_dscps, end.qos.pfc_priorities) == ({stated.dscp}, {stated.priority})
            assert {stated.cnp_dscp, 48} <= end.qos.strict_dscps and end.qos.watchdog
            low, high, probability = end.qos.ecn
            assert 0 < low < high and 0 < probability <= 100
            if stated.ecn.min and nos != "junos":
                assert (low, high) == pytest.approx((stated.ecn.min, stated.ecn.max), abs=1024)
    assert {(switch, port) for switch, router in read.items() for port in router.interfaces} == up


@every_case
def test_no_two_leaves_announce_the_same_address(name):
    owned = {
        (ip_network(n), s)
        for s, router in routers(name).items()
        for v in (router, *router.vrfs.values())
        for n in v.networks
    }
    summaries = sorted(summary for summary, _ in owned)
    assert summaries
    assert not any(a.overlaps(b) for a, b in pairwise(summaries))


@pytest.mark.parametrize("name", SONIC)
def test_sonic_gives_roce_alone_a_lossless_buffer(name):
    stated = case(name).intent.lossless
    priority = str(stated.priority)
    ends = [(link.b_device, link.b_port, link.speed_gbps) for link in case(name).fabric.iter_links()]
    ends += [(link.a_device, link.a_port, link.speed_gbps) for link in switch_links(name)]
    for switch, port, gbps in ends:
        db = config_db(name, switch)
        row = db["PORT"][port]
        maps = db["PORT_QOS_MAP"][port]
        assert (row["speed"], row["fec"], row["admin_status"]) == (f"{gbps}000", "rs", "up")
        classes = db["DSCP_TO_TC_MAP"][maps["dscp_to_tc_map"]]
        queues = db["TC_TO_QUEUE_MAP"][maps["tc_to_queue_map"]]
        groups = db["TC_TO_PRIORITY_GROUP_MAP"][maps["tc_to_pg_map"]]
        roce = classes[str(stated.dscp)]
        cnp = classes[str(stated.cnp_dscp)]
        assert len(classes) == 64
        assert db["PORT_QOS_MAP"]["global"] == {"dscp_to_tc_map": maps["dscp_to_tc_map"]}
        assert queues[roce] == groups[roce] == maps["pfc_enable"] == maps["pfcwd_sw_enable"] == priority
        assert db["MAP_PFC_PRIORITY_TO_QUEUE"][maps["pfc_to_queue_map"]][priority] == priority
        assert "xoff" in db["BUFFER_PROFILE"][db["BUFFER_PG"][f"{port}|{priority}"]["profile"]]
        assert "xoff" not in db["BUFFER_PROFILE"][db["BUFFER_PG"][f"{port}|{groups[cnp]}"]["profile"]]
        assert db["SCHEDULER"][db["QUEUE"][f"{port}|{queues[cnp]}"]["scheduler"]]["type"] == "STRICT"
        ecn = db["WRED_PROFILE"][db["QUEUE"][f"{port}|{priority}"]["wred_profile"]]
        assert (ecn["ecn"], ecn["wred_green_enable"]) == ("ecn_all", "true")
        assert db["PFC_WD"][port]["action"] == "drop"
    up = {
        (switch, port)
        for switch in routers(name)
        for port, row in config_db(name, switch)["PORT"].items()
        if row["admin_status"] == "up"
    }
    assert up == {end[:2] for end in ends}


@pytest.mark.parametrize("name", MIXED | GROWN)
def test_an_unusable_port_stays_down(name):
    (port,) = case(name).spec.devices["leaf001"].unusable_ports
    assert port not in routers(name)["leaf001"].interfaces
    if name.startswith("junos"):
        assert "set interfaces et-0/0/63 disable" in configs(name)["leaf001"]["junos.set"].splitlines()


def test_weights_are_refused_where_one_spine_would_pass_them_on_differently():
    built = design(gpus=256, routing={"load_balancing": "weighted"}, devices={"spine002": {"switch": "qfx5240-64od"}})
    reasons = refusals(built, built.gpu_network)
    assert "across junos and sonic" in reasons["spine002"] == reasons["leaf001"]


def test_a_linux_leaf_looks_in_its_vrfs_before_its_local_table():
    lines = configs("frr-two-tier")["leaf001"]["interfaces.sh"].splitlines()
    rules = [line for line in lines if line.startswith("ip rule")]
    assert rules == ["ip rule add pref 32765 table local", "ip rule del pref 0"]


@pytest.mark.parametrize("name", SONIC | EVERY_SYSTEM | MIXED | GROWN | CABLED)
def test_both_ends_of_a_link_negotiate_or_neither_does_and_copper_always_does(name):
    read = routers(name)
    built = case(name)
    copper = built.gpu_network.cables.direct_copper()
    for link, is_copper in zip(built.fabric.iter_links(), copper, strict=True):
        ends = (link.a_device, link.a_port), (link.b_device, link.b_port)
        said = {read[switch].interfaces[port].negotiates for switch, port in ends if switch in read} - {None}
        assert said <= {True} if is_copper else len(said) <= 1, link


@pytest.mark.parametrize("name", CABLED)
def test_modules_negotiate_only_for_cumulus_linux(name):
    link = switch_links(name)[-1]
    assert case(name).gpu_network.cables.direct_copper()[-1] == name.endswith("-copper")
    expected = name.endswith("-copper") or name in ("cumulus-optics", "sonic-under-cumulus-optics")
    assert routers(name)[link.b_device].interfaces[link.b_port].negotiates is expected
