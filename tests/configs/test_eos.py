"""EOS configs, checked against Arista's pyavd and read back."""

import base64
from dataclasses import replace
from functools import cache

import pytest
from support import design
from support.avd import structured_config
from support.avd_check import compare_with_pyavd
from support.readers.eos import read, tree

from fabricdesign.configs import render_configs
from fabricdesign.configs.dhcp.clients import circuit_ids
from fabricdesign.configs.platforms.eos import PLATFORM
from fabricdesign.configs.provisioning import dhcp_server
from fabricdesign.configs.support import platform_support, switch_requirements
from fabricdesign.configs.view_building import switch_views

X6 = "7060x6-64pe"
TENANTS = [{"name": "red", "servers": "1"}, {"name": "a-very-long-tenant.name", "vni": 16_777_214}]
COPPER = {
    "id": "copper",
    "description": "A management switch",
    "protocol": "ethernet",
    "asic": "Trident 3",
    "cages": 48,
    "cage": {"form": "RJ45", "lanes": 1, "lane_gbps": 1},
    "modes": ["1x1G"],
    "uplinks": {"cages": 4, "cage": {"form": "QSFP28", "lanes": 4, "lane_gbps": 25}, "modes": ["1x100G"]},
    "rack_units": 1,
    "power_w": 100,
    "price_usd": 3000,
    "nos": ["eos"],
}
EIGHT_CAGES = {key: COPPER[key] for key in ("protocol", "rack_units", "power_w", "price_usd", "nos")} | {
    "id": "eight",
    "description": "An eighth of a 7060X6",
    "asic": "Tomahawk 5",
    "adaptive": ["flowlet", "spray"],
    "cages": 8,
    "cage": {"form": "OSFP", "heatsink": "finned", "lanes": 8, "lane_gbps": 100},
    "modes": ["1x800G", "2x400G"],
}


def ssh_key(number):
    blob = b"\0\0\0\x0bssh-ed25519\0\0\0\x20" + bytes([number]) * 32
    return f"ssh-ed25519 {base64.b64encode(blob).decode()}"


SITE = {
    "ntp": ["192.0.2.10", "ntp.example.com"],
    "dns": ["192.0.2.11", "192.0.2.12"],
    "syslog": ["192.0.2.13", "log.example.com"],
    "admins": [{"name": "netops", "ssh_keys": [ssh_key(1), ssh_key(2)]}, {"name": "noc", "ssh_keys": [ssh_key(3)]}],
}


def small(gpus=24, entry=None, **keys):
    catalog = {"switches": [EIGHT_CAGES | (entry or {})]}
    return {"gpus": gpus, "server": {"gpus": 1}, "switch": "eight", "catalog": catalog} | keys


CASES = {
    "plain": {"switch": X6},
    "one-tier": small(5),
    "three-tier": small(136, tenants=TENANTS),
    "unnumbered": small(136, routing={"unnumbered": True}),
    "no-overlay": small(routing={"overlay": "none", "load_balancing": "flowlet", "mtu": 9000}),
    "priority-1": small(
        lossless={"dscp": 10, "priority": 1, "cnp_dscp": 46, "ecn": {"min": "200KB", "max": "2MB", "probability": 20}}
    ),
    "pfc-alone": small(5, lossless={"congestion_control": "none"}),
    "two-speeds": small(topology={"uplink_speed": "800G"}, lossless={"dscp": 40, "priority": 5}),
    "8x100": small(40, {"double_modes": ["8x100G"]}, link_speed="100G"),
    "50g-lanes": {"gpus": 72, "server": {"gpus": 1}, "switch": "7060dx5-64s"},
    "1.6t": {"gpus": 136, "switch": "7060xe7-64ps", "link_speed": "800G", "server": {"gpus": 1}},
    "jericho": small(entry={"asic": "Jericho 3"}),
    "jericho-2": small(entry={"asic": "Jericho 2C+"}, routing={"hash_queue_pair": True}),
    "queue-pair": small(routing={"overlay": "none", "hash_queue_pair": True}, site=SITE),
    "features-off": small(routing={"bfd": False, "graceful_restart": False, "link_damping": False}),
    "mixed": {"gpus": 256, "switch": {"leaf": "sn5600", "spine": X6}},
    "modular": {"gpus": 520, "switch": {"leaf": X6, "spine": "7804r3"}, "management": True},
    "all-arista": {
        "gpus": 320,
        "switch": X6,
        "site": SITE,
        "frontend": {"switch": "7050dx4-32s"},
        "management": {"switch": {"leaf": "7010tx-48", "spine": "7050sx3-48yc8"}},
    },
    "others": {
        "gpus": 320,
        "switch": X6,
        "catalog": {"switches": [COPPER, {"id": "7060dx5-64s", "modes": ["1x400G", "2x200G", "4x100G", "1x100G"]}]},
        "frontend": {"switch": "7060dx5-64s", "storage": {"nodes": 2, "links": 4}, "border": {"routers": 2}},
        "management": {"switch": {"leaf": "copper", "spine": "7060dx5-64s"}},
    },
}
# What pyavd prints for every switch, or to restate a default.
PYAVD_ONLY = {
    "no enable password",
    "no aaa root",
    "transceiver qsfp default-mode 4x10G",
    "vlan internal order ascending range 1006 1199",
}


@cache
def built(name):
    return design(**CASES[name])


@cache
def switches(name):
    """The view and config of the first and last EOS switch of each role, in each network."""
    chosen = set()
    for network in built(name).networks.values():
        on_eos = [switch for switch in network.fabric.switches if switch.nos == "eos"]
        first_by_role = {switch.role: switch.name for switch in reversed(on_eos)}
        last_by_role = {switch.role: switch.name for switch in on_eos}
        chosen |= {*first_by_role.values(), *last_by_role.values()}
    texts = {switch: text for switch, _, text in render_configs(built(name), chosen)}
    views = [view for network in built(name).networks.values() for view in switch_views(built(name), network, chosen)]
    assert views
    return [(view, texts[view.hostname]) for view in views]


def first(name, wanted=lambda view: view.role == "leaf"):
    return next((view, text) for view, text in switches(name) if wanted(view))


def reading(text):
    return read({"startup-config": text})


def problems(made, kind):
    found = (support for network in made.networks.values() for support in platform_support(made, network))
    return {problem for support in found for problem in getattr(support, kind)}


@pytest.mark.slow
@pytest.mark.parametrize("name", CASES)
def test_pyavd_renders_every_line_and_no_other(name):
    for view, text in switches(name):
        # pyavd can't write a password that nothing matches.
        comparison = compare_with_pyavd(structured_config(view), text.replace(" secret *\n", " nopassword\n"))
        assert not comparison.only_ours
        assert comparison.only_pyavds <= PYAVD_ONLY


@pytest.mark.slow
@pytest.mark.parametrize(
    ("right", "wrong"),
    [
        ("priority-flow-control on", "priority-flow-control mode on"),
        ("speed 400g-4", "speed 400g-8"),
        ("mtu 9214", "mtu 9216"),
        ("      random-detect ecn count", "   random-detect ecn count"),
        ("export evpn 65000:", "export evpn 65001:"),
    ],
)
def test_pyavd_catches_a_wrong_line(right, wrong):
    view, text = first("three-tier")
    assert compare_with_pyavd(structured_config(view), text.replace(right, wrong, 1)).only_ours


@pytest.mark.sweep
@pytest.mark.parametrize("name", CASES)
def test_a_config_reads_back_as_the_design(name):
    for view, text in switches(name):
        found = reading(text)
        loopback = f"{view.loopback}/32"
        assert (found.hostname, found.asn, found.loopback) == (view.hostname, view.asn, loopback)
        assert (found.max_paths, found.load_balancing) == (view.max_paths, view.load_balancing)
        assert found.networks == [loopback, *(() if view.overlay else view.summaries)]
        assert found.neighbors == {port.peer_address or port.name: port.peer_asn for port in view.peers}
        assert found.evpn_neighbors == {peer.loopback: peer.asn for peer in view.overlay_peers}
        assert bool(found.evpn_neighbors) == bool(view.overlay and view.peers)
        assert {vrf: (v.vni, v.networks, v.imports, v.exports) for vrf, v in found.vrfs.items()} == {
            t.vrf: (t.vni, list(view.summaries), [t.route_target], [t.route_target]) for t in view.tenants
        }
        assert {port: (i.address, i.mtu, i.vrf, i.gbps, i.fec) for port, i in found.interfaces.items()} == {
            p.name: (p.address, p.mtu, p.vrf, p.gbps, "none" if p.fec == "none" else "rs") for p in view.ports
        }
        assert {interface.qos is None for interface in found.interfaces.values()} == {view.qos is None}
        assert text.endswith("\nend\n")


@pytest.mark.parametrize(
    ("name", "dscp", "priority", "strict", "ecn_by_gbps"),
    [
        ("plain", 26, 3, {48, 56}, {400: (256_000, 512_000, 100)}),
        ("jericho", 26, 3, {48, 56}, {400: (256_000, 512_000, 100)}),
        ("priority-1", 10, 1, {46, 48, 56}, {400: (200_000, 2_000_000, 20)}),
        ("two-speeds", 40, 5, {48, 56}, {400: (256_000, 512_000, 100), 800: (512_000, 1_024_000, 100)}),
    ],
)
def test_only_roce_is_lossless_on_every_port(name, dscp, priority, strict, ecn_by_gbps):
    ports = [port for _, text in switches(name) for port in reading(text).interfaces.values()]
    assert {port.gbps for port in ports} == ecn_by_gbps.keys()
    for port in ports:
        assert (port.qos.lossless_dscps, port.qos.pfc_priorities, port.qos.strict_dscps) == ({dscp}, {priority}, strict)
        assert port.qos.ecn == ecn_by_gbps[port.gbps]
        assert port.qos.watchdog


def test_priority_1_would_pause_best_effort_without_its_cos_map():
    text = first("priority-1")[1].replace("qos map cos", "! qos map cos")
    assert 0 in next(iter(reading(text).interfaces.values())).qos.lossless_dscps


@pytest.mark.parametrize(
    ("name", "line", "complaint"),
    [
        ("three-tier", "qos profile ROCE-400G", "profile ROCE-400G is not defined"),
        ("three-tier", "vrf instance Vrf_red", "VRF Vrf_red is not defined"),
        ("three-tier", "ip routing vrf Vrf_red", "does not route"),
        ("three-tier", "neighbor EVPN peer group", "group EVPN is not defined"),
        ("three-tier", "ip route vrf Vrf_red", "no route to"),
        ("three-tier", "route-map DRAIN permit", "route map DRAIN is not defined"),
        ("three-tier", "profile FABRIC max-flaps", "flap profile FABRIC is not defined"),
        ("unnumbered", "ipv6 enable", "no link-local address"),
    ],
)
def test_the_reader_misses_what_is_taken_away(name, line, complaint):
    with pytest.raises(AssertionError, match=complaint):
        reading(first(name)[1].replace(line, "banana"))


@pytest.mark.parametrize(
    ("name", "port", "speed"),
    [
        ("plain", "Ethernet1/5", "400g-4"),
        ("50g-lanes", "Ethernet1/1", "400g-8"),
        ("8x100", "Ethernet1/8", "100g-1"),
        ("1.6t", "Ethernet1/5", "800g-4"),
    ],
)
def test_a_speed_counts_its_lanes(name, port, speed):
    assert f"speed {speed}" in tree(first(name)[1])[f"interface {port}"]


def test_idle_ports_are_shut_and_keep_their_cage_split():
    config = tree(first("one-tier")[1])
    assert config["interface Ethernet3/5"].keys() == {"shutdown", "speed 400g-4"}
    assert config["interface defaults"] == {"ethernet": {"shutdown": {}}}


def test_upper_tiers_pass_evpn_routes_on_unchanged():
    assert {view.role for view, _ in switches("three-tier")} == {"leaf", "spine", "core"}
    for view, text in switches("three-tier"):
        assert ("neighbor EVPN next-hop-unchanged" in text) == (view.role != "leaf")
        assert ("vxlan qos ecn propagation" in text) == (view.role == "leaf")
        assert "redistribute" not in text


def test_the_front_end_routes_to_hosts_and_listens_for_border_routers():
    view, text = first("others", lambda view: view.border_peers)
    address, port = view.host_routes[0]
    assert f"ip route vrf Vrf_frontend {address}/32 {port.name} {port.peer_address}\n" in text
    assert "      redistribute static\n" in text
    assert text.count("bgp listen range") == len(view.border_peers)


def test_a_management_leaf_bridges_its_hosts():
    view, text = first("others", lambda view: view.gateway)
    config = tree(text)
    assert f"ip address {view.gateway}" in config["interface Vlan10"]
    assert {"speed auto 1gfull", "switchport access vlan 10"} <= config["interface Ethernet1"].keys()
    assert {"speed 100g-4", "speed auto 100g-4"} & config["interface Ethernet52/1"].keys()


def test_the_management_port_is_static_only_with_a_management_network():
    view, text = first("others")
    assert f"ip address {view.management.address}" in tree(text)["interface Management1"]
    assert "ip address dhcp" in tree(first("plain")[1])["interface Management1"]


@pytest.mark.slow
def test_we_take_what_avds_own_design_sets_in_bgp_and_bfd():
    """AVD designs a spine from its defaults alone, so a default that we lack fails here."""
    pyavd = pytest.importorskip("pyavd")
    spine = {"name": "spine001", "id": 1, "loopback_ipv4_pool": "10.0.0.0/24", "bgp_as": "65100"}
    inputs = {"fabric_name": "FABRIC", "type": "spine", "spine": {"nodes": [spine]}}
    facts = pyavd.get_avd_facts({"spine001": inputs})
    theirs = tree(pyavd.get_device_config(pyavd.get_device_structured_config("spine001", inputs, facts)))
    view, text = first("three-tier", lambda view: view.role == "spine")
    ours = tree(text)
    assert theirs["router bfd"].keys() <= ours["router bfd"].keys()
    same_but_for_names = ("router-id", "maximum-paths", "neighbor", "redistribute")
    settings = {line for line in theirs["router bgp 65100"] if not line.startswith(same_but_for_names)}
    assert "update wait-install" in settings
    assert settings <= ours[f"router bgp {view.asn}"].keys()


def test_bfd_graceful_restart_and_damping_are_on_unless_turned_off():
    lines = ("neighbor FABRIC bfd", "neighbor EVPN bfd", "   graceful-restart\n", "monitor link-flap")
    for line in lines:
        assert line in first("three-tier")[1]
        assert line not in first("features-off")[1]


def test_only_links_between_switches_are_damped():
    view, text = first("three-tier")
    damped = {line for line, below in tree(text).items() if "monitor link-flap profiles FABRIC" in below}
    assert damped == {f"interface {port.name}" for port in view.ports if port.uplink}


def test_the_sites_servers_are_reached_where_the_switch_has_a_route():
    gpu_leaf = tree(first("all-arista")[1])
    assert {"ntp server vrf MGMT 192.0.2.10 iburst", "logging vrf MGMT host log.example.com"} <= gpu_leaf.keys()
    management_leaf = tree(first("all-arista", lambda view: view.gateway)[1])
    assert {"ntp server 192.0.2.10 iburst", "ntp local-interface Loopback0"} <= management_leaf.keys()
    assert management_leaf["management api gnmi"]["transport grpc in-band"] == {"port 6030": {}}


def test_no_admin_can_log_in_by_password_or_without_one():
    assert [line for line in tree(first("queue-pair")[1]) if line.startswith("username noc ")] == [
        "username noc privilege 15 role network-admin secret *",
        f"username noc ssh-key {ssh_key(3)}",
    ]


def test_a_management_leaf_relays_dhcp_with_the_circuit_id_that_the_server_expects():
    view, text = first("all-arista", lambda view: view.gateway)
    config = tree(text)
    assert f"ip helper-address {dhcp_server(built('all-arista'))}" in config["interface Vlan10"]
    (line,) = (line for line in config if " circuit-id type none format " in line)
    sent = line.split()[-1].replace("%h", view.hostname).replace("%p", "Ethernet1")
    assert circuit_ids(built("all-arista"))[view.hostname, "Ethernet1"] == sent


def test_the_7010tx_gets_no_mtu_command():
    view, text = first("all-arista", lambda view: view.gateway)
    assert view.model.id == "7010tx-48"
    assert "mtu" not in text


@pytest.mark.sweep
@pytest.mark.parametrize(
    ("gpus", "role", "size"),
    [
        (256, "leaf", 4),  # 2 spines: 2 groups of parallel links, 1 of all uplinks, 2 for failures
        (2048, "leaf", 2),  # 16 spines, 4 links to each: 16 + 1 + 16, and 1 as they share an AS
        (2048, "spine", 2),  # 32 leaves, 4 links to each, and 1
        (4096, "spine", 1),  # 64 leaves, 2 links to each, and 1
    ],
)
def test_flow_tables_are_as_large_as_the_ecmp_groups_allow(gpus, role, size):
    made = design(gpus=gpus, switch=X6, routing={"load_balancing": "flowlet"})
    ((_, _, text),) = render_configs(made, [f"{role}001"])
    assert f"ip hardware fib load-balance distribution dynamic flow-set-size {size}" in tree(text)


def test_the_plain_intent_has_no_refusal_or_caveat():
    assert not problems(built("plain"), "refusals") | problems(built("plain"), "caveats")


@pytest.mark.parametrize(
    ("keys", "reason", "key"),
    [
        (small(routing={"load_balancing": "weighted"}), "weighted ECMP", ("routing", "load_balancing")),
        (small(routing={"load_balancing": "spray"}), "packet spraying", ("routing", "load_balancing")),
        (
            small(entry={"asic": "Trident 4"}, routing={"hash_queue_pair": True}),
            "queue pair is not supported by eos on eight",
            ("routing", "hash_queue_pair"),
        ),
        (
            small(site={"admins": [{"name": "netops", "ssh_keys": [ssh_key(1), ssh_key(2), ssh_key(3)]}]}),
            "netops has 3",
            ("site", "admins", 0, "ssh_keys"),
        ),
    ],
)
def test_what_eos_cannot_do_is_refused(keys, reason, key):
    made = design(**keys)
    (problem,) = problems(made, "refusals")
    assert reason in problem.message
    assert problem.key == key
    assert not list(render_configs(made))


def test_a_speed_that_eos_lacks_is_refused():
    made = design(**small(5, {"modes": ["2x400G", "1x500G"]}))
    ((_, requirements),) = switch_requirements(made, made.gpu_network)
    odd = replace(requirements.ports[0], mode=requirements.model.port_modes(500)[0])
    (problem,) = PLATFORM.refusals(replace(requirements, ports=(odd,)))
    assert "no speed setting for 1x500G" in problem.message


@pytest.mark.parametrize(
    ("keys", "reason"),
    [
        (small(routing={"load_balancing": "adaptive"}), "puts into VXLAN"),
        (CASES["8x100"], "cage after each 8x100G"),
        (small(entry={"asic": "Other"}), "assume a Tomahawk"),
        (small(routing={"max_paths": 256}), "over 256 paths"),
        (small(routing={"hash_queue_pair": True}), "only the first leaf"),
        (small(entry={"asic": "Jericho 3"}, routing={"hash_queue_pair": True, "overlay": "none"}), "4.33.1F"),
        (small(site={"admins": [{"name": "admin", "ssh_keys": [ssh_key(1)]}]}), "at the console"),
    ],
)
def test_what_is_unconfirmed_is_a_caveat(keys, reason):
    (problem,) = problems(design(**keys), "caveats")
    assert reason in problem.message
