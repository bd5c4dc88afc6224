"""Junos Evolved: Juniper's YANG, the text read back, and what is refused."""

import base64
from functools import cache

import pytest
from support import design, reference, reference_module
from support.readers.junos import parse, read
from support.switch_configs import rendered

from fabricdesign.analysis.routes import Routes
from fabricdesign.analysis.scale import route_scale
from fabricdesign.configs import platform_support
from fabricdesign.configs.platform import config_support, gnmi_facts
from fabricdesign.configs.platforms.junos import junos_view
from fabricdesign.configs.switch_files import render_switch
from fabricdesign.configs.view_building import switch_views

_SWITCH = "qfx5240-64od"
_SMALL = {"switch": _SWITCH, "server": {"gpus": 1}, "gpus": 24, "catalog": {"switches": [{"id": _SWITCH, "cages": 8}]}}
_TENANTS = [{"name": "red", "servers": "1-2, 5"}, {"name": "a-long.name", "servers": "3", "vni": 16_777_214}]
_THREE = {"topology": {"tiers": 3}, "gpus": 136}
_COPPER = {
    "switches": [*_SMALL["catalog"]["switches"], *({"id": model, "nos": ["junos"]} for model in ("sn2201", "sn4700"))]
}


def public_key(kind, *fields):
    blob = b"".join(len(field).to_bytes(4) + field for field in (kind.encode(), *fields))
    return f"{kind} {base64.b64encode(blob).decode()}"


_KEYS = {
    "ssh-ed25519": public_key("ssh-ed25519", bytes(32)),
    "ssh-rsa": public_key("ssh-rsa", b"\1\0\1", b"\0" + b"\xff" * 256),
    "ssh-ecdsa": public_key("ecdsa-sha2-nistp256", b"nistp256", b"\4" + bytes(64)),
}
_SITE = {
    "ntp": "192.0.2.1",
    "dns": "192.0.2.2",
    "syslog": "logs.example.com",
    "admins": [{"name": "netops", "ssh_keys": [f'{key} my "laptop"' for key in _KEYS.values()]}],
}
CASES = {
    "no-bfd": {"routing": {"bfd": False}},
    "no-features": {"routing": {"bfd": False, "graceful_restart": False, "link_damping": False}},
    "one-tier": {"gpus": 6},
    "two-tier": {"tenants": [*_TENANTS, {"name": "rest"}]},
    "three-tier": _THREE,
    "unnumbered": {**_THREE, "routing": {"unnumbered": True, "load_balancing": "weighted"}},
    "weighted": {**_THREE, "routing": {"load_balancing": "weighted", "overlay": "none"}},
    "flowlet": {
        "routing": {"load_balancing": "flowlet", "mtu": 9000, "asn_start": 64512, "max_paths": 33},
        "lossless": {"dscp": 10, "priority": 1, "cnp_dscp": 56, "ecn": {"min": "5MB", "max": "9MB", "probability": 20}},
    },
    "spray": {"routing": {"load_balancing": "spray"}, "topology": {"uplink_speed": "800G"}},
    "8x100": {"link_speed": "100G", "gpus": 40, "lossless": {"dscp": 40, "priority": 5, "cnp_dscp": 46}},
    "other-chip": {"switch": "qfx5230-64cd", "gpus": 72},
    "others": {
        "server": "dgx-h100",
        "gpus": 16,
        "catalog": _COPPER,
        "site": _SITE,
        "frontend": {"storage": {"nodes": 2, "links": 4}, "border": {"routers": 2}, "switch": "qfx5230-64cd"},
        "management": {"switch": "sn2201", "nos": "junos"},
    },
}


def build(**keys):
    return design(**_SMALL | keys)


@cache
def case(name):
    return build(**CASES[name])


@cache
def switches(name):
    """The first switch of each network and role, and any with a border router: its view and its text."""
    built = case(name)
    views = {
        (network.name, view.role, bool(view.border_peers)): view
        for network in built.networks.values()
        for view in reversed(list(switch_views(built, network)))
    }.values()
    files = rendered(built, only={view.hostname for view in views})
    return [(view, files[view.hostname]["junos.set"]) for view in views]


def text_of(name, role):
    return next(text for view, text in switches(name) if view.role == role)


def limits(built, kind):
    found = (support for network in built.networks.values() for support in platform_support(built, network))
    return [problem for support in found for problem in getattr(support, kind)]


@pytest.mark.slow
def test_every_line_fits_junipers_model():
    assert {view.role for view, _ in switches("three-tier")} == {"leaf", "spine", "core"}
    lines = sorted({line for name in CASES for _, text in switches(name) for line in text.splitlines()})
    assert reference_module("nos/junos/validate.py").check("\n".join(lines)) == []


@pytest.mark.parametrize(
    ("right", "wrong"),
    [("maximum-ecmp 16", "maximum-ecmp 48"), ("speed 400g", "speed 400G"), ("vni 16777214", "vni 16777215")],
)
def test_the_model_rejects_a_wrong_line(right, wrong):
    line = next(line for line in text_of("two-tier", "leaf").splitlines() if right in line)
    assert reference_module("nos/junos/validate.py").check(line.replace(right, wrong))


@pytest.mark.parametrize("name", CASES)
def test_the_text_says_what_the_design_does(name):
    for view, text in switches(name):
        got = read({"junos.set": text})
        assert (got.hostname, got.asn, got.router_id) == (view.hostname, view.asn, view.loopback)
        assert got.networks == [f"{view.loopback}/32", *(() if view.overlay else view.summaries)]
        assert view.max_paths <= got.max_paths < view.max_paths + 32
        assert got.neighbors == {peer.peer_address or peer.name: peer.peer_asn for peer in view.peers}
        assert got.evpn_neighbors == {peer.loopback: peer.asn for peer in view.overlay_peers}
        assert bool(got.evpn_neighbors) == (view.overlay and bool(view.peers))
        assert {vrf: (v.vni, v.networks, v.imports) for vrf, v in got.vrfs.items()} == {
            t.vrf: (t.vni, list(view.summaries), [t.route_target]) for t in view.tenants
        }
        assert {port: (i.address, i.mtu, i.vrf, i.gbps) for port, i in got.interfaces.items()} == {
            p.name: (p.address, p.mtu, p.vrf, p.gbps) for p in view.ports
        }
        if (view.role, view.load_balancing) != ("leaf", "weighted"):
            assert got.load_balancing == view.load_balancing


@pytest.mark.parametrize(
    ("name", "dscp", "priority", "strict"),
    [("spray", 26, 3, {48, 56}), ("flowlet", 10, 1, {48, 56}), ("8x100", 40, 5, {46, 48, 56})],
)
def test_every_port_is_lossless(name, dscp, priority, strict):
    for view, text in switches(name):
        ports = read({"junos.set": text}).interfaces.values()
        markings = {m.gbps: m for m in view.qos.markings}
        for port in ports:
            qos = port.qos
            marking = markings[port.gbps]
            assert (qos.lossless_dscps, qos.pfc_priorities, qos.strict_dscps) == ({dscp}, {priority}, strict)
            assert qos.ecn == (*marking.fill_percent, 20 if name == "flowlet" else 100)
            assert qos.watchdog
        classes = parse(text)["class-of-service classifiers dscp DSCP forwarding-class"].values()
        assert sorted(int(bits, 2) for c in classes for bits in c["loss-priority low code-points"]) == list(range(64))


@pytest.mark.parametrize(
    "definition",
    [
        "policy-statement ECMP",
        "policy-statement TENANT",
        "prefix-list OWN 10",
        "drop-profiles ECN",
        "schedulers CNP",
        "class ROCE queue-num",
        "class-of-service congestion-notification-profile",
        "number-of-sub-ports",
    ],
)
def test_the_reader_misses_a_definition(definition):
    lines = text_of("two-tier", "leaf").splitlines()
    with pytest.raises(AssertionError, match="not defined"):
        read({"junos.set": "\n".join(line for line in lines if definition not in line)})


def test_required_lines():
    assert {
        "set interfaces re0:mgmt-0 unit 0 family inet dhcp",
        "set protocols lldp interface all",
        "set protocols bgp hold-time 9",
        "set forwarding-options hash-key family inet layer-4",
        "set forwarding-options enhanced-hash-key hash-seed 11",
        "set interfaces et-0/0/0:0 mtu 9014",
        "set routing-instances Vrf_red routing-options multipath",
        "set class-of-service schedulers ROCE-400G transmit-rate percent 90",
        "set class-of-service schedulers best-effort transmit-rate percent 10",
        "set class-of-service congestion-notification-profile PFC-100M pfc-watchdog poll-interval 100",
        "set class-of-service congestion-notification-profile PFC-100M pfc-watchdog detection 4",
        f"set system services extension-service request-response grpc ssl port {gnmi_facts('junos').port}",
    } <= set(text_of("two-tier", "leaf").splitlines())


def test_buffers_are_junipers_and_only_on_its_chip():
    def buffers(text):
        return {line for line in text.splitlines() if "-buffer " in line}

    theirs = buffers(reference("nos/junos/data/configs/leaf1_qfx5240-64od.set").read_text())
    assert buffers(text_of("two-tier", "leaf")) == theirs != set()
    assert buffers(text_of("other-chip", "leaf")) == set()


def test_a_long_cable_gets_a_profile_of_its_own():
    view, _ = next(pair for pair in switches("two-tier") if pair[0].role == "leaf")
    ports = [view.ports[0]._replace(length_m=100.5), *view.ports[1:]]
    cos = parse(render_switch(view._replace(ports=ports))["junos.set"])["class-of-service"]
    profiles = [cos["interfaces"][port.name].one("congestion-notification-profile") for port in ports[:2]]
    assert [cos["congestion-notification-profile"][p].one("input cable-length") for p in profiles] == ["200", "100"]


def test_a_mode_that_takes_two_cages_marks_the_second_unused():
    ports = parse(text_of("8x100", "leaf"))["interfaces"]
    assert (ports.one("et-0/0/0 number-of-sub-ports"), list(ports["et-0/0/1"])) == ("8", ["unused"])


@pytest.mark.parametrize("name", ["weighted", "unnumbered"])
def test_bandwidth_is_sensed_toward_leaves_and_summed_above(name):
    for view, text in switches(name):
        for title, group in parse(text)["protocols bgp group"].items():
            senses = view.role == "spine" and title.startswith("DOWNLINKS")
            assert ("link-bandwidth" in group, "import" in group) == (senses, senses)
            assert ("SUM-BANDWIDTH" in group.at("export")) == (view.role != "leaf" and title != "EVPN")


def test_front_end_and_management():
    view, text = next(pair for pair in switches("others") if pair[0].border_peers)
    root = parse(text)
    vrf = root["routing-instances Vrf_frontend"]
    assert view.host_routes
    for address, port in view.host_routes:
        assert port.peer_address in vrf[f"routing-options static route {address}/32 next-hop"]
    allowed = vrf["protocols bgp group BORDER dynamic-neighbor BORDER allow"]
    assert list(allowed) == [f"{peer.peer_address}/32" for peer in view.border_peers]
    assert "bgp" in root["policy-options policy-statement TENANT term OWN from protocol"]
    assert root.one("interfaces re0:mgmt-0 unit 0 family inet address") == view.management.address
    routes = root["routing-instances mgmt_junos routing-options static route"]
    assert routes.one("0.0.0.0/0 next-hop") == view.management.gateway

    view, text = next(pair for pair in switches("others") if pair[0].gateway)
    assert parse(text).one("interfaces irb unit 10 family inet address") == view.gateway
    assert "class-of-service" not in text


@pytest.mark.parametrize(("fec", "keywords"), [("rs544", []), ("rs528", ["fec91"]), ("none", ["none"])])
def test_fec(fec, keywords):
    view, _ = switches("one-tier")[0]
    text = render_switch(view._replace(ports=[port._replace(fec=fec) for port in view.ports]))["junos.set"]
    assert list(parse(text).at("interfaces et-0/0/0:0 ether-options fec")) == keywords


def test_the_default_mtu_fills_the_port():
    ports = parse(text_of("two-tier", "spine"))["interfaces"]
    assert ports.one("et-0/0/0:0 mtu") == "9216"


@pytest.mark.parametrize(
    ("name", "words"),
    [
        ("three-tier", set()),
        ("weighted", set()),
        ("unnumbered", {"weights"}),
        ("other-chip", {"buffer split", "type-5", "auto-negotiate"}),
        ("others", {"buffer split", "type-5", "border routers", "auto-negotiate"}),
    ],
)
def test_caveats(name, words):
    reasons = {problem.message for problem in limits(case(name), "caveats")}
    assert {word for word in words for reason in reasons if word in reason} == words
    assert all(any(word in reason for word in words) for reason in reasons)


def test_the_sites_servers_are_reached_by_the_right_path():
    assert {view.in_band for view, _ in switches("others")} == {False, True}
    for view, text in switches("others"):
        system = parse(text)["system"]
        if view.in_band:
            for service in ("name-server 192.0.2.2", "ntp", "syslog host logs.example.com"):
                assert system.one(f"{service} source-address") == view.loopback
            assert system["ntp server 192.0.2.1"] == {}
        else:
            for service in ("name-server 192.0.2.2", "ntp server 192.0.2.1", "syslog host logs.example.com"):
                assert system.one(f"{service} routing-instance") == "mgmt_junos"
        assert system.one("login user netops class") == "super-user"
        for keyword, key in _KEYS.items():
            assert f'set system login user netops authentication {keyword} "{key}"' in text.splitlines()


@pytest.mark.parametrize(
    ("keys", "key"),
    [
        ({"site": {"ntp": "time.example.com", "dns": "192.0.2.2"}}, ("site", "ntp")),
        ({"routing": {"hash_queue_pair": True}}, ("routing", "hash_queue_pair")),
    ],
)
def test_refusals(keys, key):
    assert {problem.key for problem in limits(build(**keys), "refusals")} == {key}


def test_only_a_management_leaf_relays_dhcp():
    for view, text in switches("others"):
        root = parse(text)
        assert ("dhcp-relay" in root["forwarding-options"]) == bool(view.gateway)
        if view.gateway:
            relay = root["forwarding-options dhcp-relay"]
            group = relay["group HOSTS"]
            assert list(relay["server-group"][group.one("active-server-group")]) == [view.dhcp_server]
            assert group["relay-option-82 circuit-id"] == {}
            vlan = next(name for name, vlan in root["vlans"].items() if group.one("interface") in vlan["l3-interface"])
            assert config_support("junos").dhcp.circuit_id.format(port="et-0/0/1") == f"et-0/0/1.0:{vlan}"


def junipers_lines(*words):
    lines = reference("nos/junos/data/configs/leaf1_qfx5240-64od.set").read_text().splitlines()
    return {line for line in lines if any(word in line for word in words)}


def test_bfd_and_graceful_restart_are_junipers():
    theirs = {
        line.replace("l3clos-l-evpn", "EVPN").replace("l3clos-l", "UPLINKS")
        for line in junipers_lines("bfd", "set routing-options graceful-restart")
    }
    assert len(theirs) == 6
    assert theirs <= set(text_of("two-tier", "leaf").splitlines())
    for _, text in switches("unnumbered"):
        assert all("bfd-liveness-detection" in group for group in parse(text)["protocols bgp group"].values())


@pytest.mark.parametrize(("name", "mode"), [("no-bfd", "disable-notification-extensions"), ("no-features", "disable")])
def test_without_bfd_a_dead_neighbors_routes_go_with_the_hold_time(name, mode):
    text = text_of(name, "leaf")
    assert "bfd" not in text
    assert parse(text).one("protocols bgp graceful-restart") == mode


def test_a_dead_site_routers_routes_go_with_the_hold_time():
    texts = [text for view, text in switches("others") if view.in_band and view.peers]
    assert texts
    assert all("disable-notification-extensions" in parse(text)["protocols bgp graceful-restart"] for text in texts)


def test_damping_delays_only_the_rise_of_links_between_switches():
    for view, text in switches("two-tier"):
        ports = parse(text)["interfaces"]
        delays = {name: port.one("hold-time up 2000 down") for name, port in ports.items() if "hold-time" in port}
        assert delays == {peer.name: "0" for peer in view.peers}
    assert "hold-time up" not in text_of("no-features", "leaf")


def test_flowlets_are_junipers_and_only_on_its_chip():
    theirs = junipers_lines("ecmp-dlb") - junipers_lines("ipv6")
    assert {line for line in text_of("flowlet", "leaf").splitlines() if "ecmp-dlb" in line} == theirs
    other = build(**CASES["other-chip"], routing={"load_balancing": "flowlet"})
    assert "flowset" not in rendered(other, only={"leaf001"})["leaf001"]["junos.set"]


@pytest.mark.parametrize("topology", [{}, {"striping": "uneven"}])
def test_the_flowset_table_holds_every_ecmp_group(topology):
    catalog = {"switches": [{"id": _SWITCH, "cages": 16}]}
    built = build(gpus=600, catalog=catalog, topology=topology, routing={"load_balancing": "flowlet"})
    (network,) = built.networks.values()
    groups = dict(zip(network.fabric.names, route_scale(network, Routes.of(network)).next_hop_groups, strict=True))
    sizes = {view.hostname: junos_view(view).flowset_entries for view in switch_views(built, network)}
    assert max(size * groups[name] for name, size in sizes.items()) <= 32_768
    assert 256 < min(sizes.values()) < 2048
