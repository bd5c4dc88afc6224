"""Cumulus Linux: each release's schema, what the text says when it is read back, and what is refused."""

import math
import re
from functools import cache

import pytest
import yaml
from support import design, reference_module
from support.readers.cumulus import at, read, settings
from support.switch_configs import TENANTS

from fabricdesign.configs import render_configs
from fabricdesign.configs.platform import gnmi_facts
from fabricdesign.configs.support import platform_support
from fabricdesign.configs.view_building import switch_views
from fabricdesign.intent.schema.configs import CUMULUS_VERSIONS

SMALL = {
    "gpus": 24,
    "server": {"gpus": 1},
    "switch": "sn5610",
    "nos": "cumulus",
    "catalog": {"switches": [{"id": model, "cages": 4} for model in ("sn5610", "sn6600")]},
}
ECN = {"min": "200KB", "max": "2MB"}
FRONTEND = {"storage": {"nodes": 2, "links": 4}, "border": {"routers": 2}, "switch": "sn4700", "nos": "cumulus"}
CASES = {
    "two-tier": {"tenants": TENANTS},
    "three-tier": {
        "gpus": 40,
        "routing": {"load_balancing": "weighted", "unnumbered": True},
        "lossless": {"dscp": 10, "priority": 5, "cnp_dscp": 46, "ecn": ECN},
    },
    "spray": {"routing": {"load_balancing": "spray", "overlay": "none", "mtu": 4200}},
    "one-tier": {"gpus": 4},
    "fast-uplinks": {"gpus": 12, "topology": {"uplink_speed": "800G"}},
    "8x100": {"link_speed": "100G"},
    "under-eos": {"switch": {"leaf": "sn5610", "spine": "7060x6-64pe"}, "nos": {"leaf": "cumulus", "spine": "eos"}},
    "over-eos": {
        "gpus": 136,
        "catalog": {},
        "switch": {"leaf": "7060x6-64pe", "spine": "sn5610"},
        "nos": {"leaf": "eos", "spine": "cumulus"},
    },
    "others": {"gpus": 32, "server": {"gpus": 1}, "frontend": FRONTEND, "management": {"nos": "cumulus"}},
}
# The releases after 5.14 share one syntax, so the cases with the most in them stand for the rest.
RENDERED = [
    (name, version)
    for name in CASES
    for version in CUMULUS_VERSIONS
    if version == "5.16" or name in ("three-tier", "others") or (version == "5.14" and name in ("two-tier", "spray"))
]


def small(**keys):
    return design(**SMALL | keys)


@cache
def switches(name, version="5.16"):
    """The view and the files of the first switch of each network and role."""
    built = small(**CASES[name], configs={"cumulus_version": version})
    views = {}
    for network in built.networks.values():
        for view in switch_views(built, network):
            if view.nos == "cumulus":
                views.setdefault(f"{network.name} {view.role}", view)
    texts = {s: {file: text} for s, file, text in render_configs(built, {view.hostname for view in views.values()})}
    return {role: (view, texts[view.hostname]) for role, view in views.items()}


def config(name, role="gpu leaf", version="5.16"):
    view, files = switches(name, version)[role]
    return view, settings(files)


def leaf_text(name="two-tier", version="5.16"):
    return switches(name, version)["gpu leaf"][1]["startup.yaml"]


def limits(kind, **keys):
    built = small(**keys)
    found = (support for network in built.networks.values() for support in platform_support(built, network))
    return {problem.message: problem.key for support in found for problem in getattr(support, kind)}


@pytest.fixture
def nvue():
    return reference_module("nos/nvue/validate.py")


@pytest.mark.slow
def test_the_cases_cover_every_role():
    assert set(switches("three-tier")) == {"gpu leaf", "gpu spine", "gpu core"}
    assert {"frontend leaf", "frontend spine", "management leaf", "management spine"} <= set(switches("others"))


@pytest.mark.sweep
@pytest.mark.parametrize(("name", "version"), RENDERED)
def test_the_releases_schema_accepts_every_role(nvue, name, version):
    for _, files in switches(name, version).values():
        assert f"version: Cumulus Linux {version}.0" in files["startup.yaml"]
        assert nvue.check(files["startup.yaml"]) == []


@pytest.mark.parametrize(
    ("version", "right", "wrong"),
    [
        ("5.14", "Linux 5.14", "Linux 5.15"),
        ("5.16", "Linux 5.16", "Linux 5.14"),
        ("5.16", "mtu: 9216", "mtu: 9217"),
        ("5.16", "cable-length", "cable-size"),
        ("5.16", 'lanes-per-port: "4"', "lanes-per-port: 4"),
    ],
)
def test_the_schema_rejects_mistakes(nvue, version, right, wrong):
    assert nvue.check(leaf_text(version=version).replace(right, wrong))


def test_yaml_1_1_and_1_2_readers_agree(nvue):
    def agree(text):
        return yaml.safe_load(text) == nvue.plain(yaml.compose(text, yaml.SafeLoader))

    text = leaf_text(version="5.14")
    assert agree(text)
    assert not agree(text.replace('"on"', "on"))


@pytest.mark.sweep
@pytest.mark.parametrize(("name", "version"), RENDERED)
def test_the_text_says_what_was_designed(name, version):
    for view, files in switches(name, version).values():
        reading = read(files)
        sessions = {peer.peer_address or peer.name: peer.peer_asn for peer in view.peers}
        overlay = {peer.loopback: peer.asn for peer in view.overlay_peers} or sessions
        assert (reading.hostname, reading.asn, reading.router_id) == (view.hostname, view.asn, view.loopback)
        assert (reading.max_paths, reading.load_balancing) == (view.max_paths, view.load_balancing)
        assert reading.networks == [f"{view.loopback}/32", *(() if view.overlay else view.summaries)]
        assert (reading.neighbors, reading.evpn_neighbors) == (sessions, overlay if view.overlay else {})
        assert {name: (v.vni, v.networks, v.imports, v.exports) for name, v in reading.vrfs.items()} == {
            t.vrf: (t.vni, list(view.summaries), [t.route_target], [t.route_target]) for t in view.tenants
        }
        assert {
            name: (i.address, i.mtu, i.vrf, i.gbps, i.fec or "none", bool(i.qos))
            for name, i in reading.interfaces.items()
        } == {p.name: (p.address, p.mtu, p.vrf, p.gbps, p.fec.rstrip("0123456789"), bool(view.qos)) for p in view.ports}


@pytest.mark.parametrize(
    ("name", "right", "wrong", "complaint"),
    [
        ("two-tier", "profile: roce_400g", "profile: other", "other is not defined"),
        ("two-tier", "peer-group: FABRIC", "peer-group: OTHER", "OTHER is not defined"),
        ("two-tier", "vrf: Vrf_red", "vrf: Vrf_other", "Vrf_other is not defined"),
        ("two-tier", "{2x:", "{1x:", "swp1s1 is not defined"),
        ("two-tier", " static:", " other:", "in no routing table"),
        ("three-tier", "route-map: WEIGHTS", "route-map: OTHER", "OTHER is not defined"),
    ],
)
def test_the_reader_notices_what_is_not_defined(name, right, wrong, complaint):
    with pytest.raises(AssertionError, match=complaint):
        read({"startup.yaml": leaf_text(name).replace(right, wrong)})


@pytest.mark.parametrize(
    ("name", "dscp", "priority", "strict"), [("two-tier", 26, 3, {48, 56}), ("three-tier", 10, 5, {46, 48, 56})]
)
def test_only_the_roce_dscp_is_lossless(name, dscp, priority, strict):
    for _, files in switches(name).values():
        for qos in (port.qos for port in read(files).interfaces.values()):
            assert (qos.lossless_dscps, qos.pfc_priorities, qos.strict_dscps) == ({dscp}, {priority}, strict)
            assert qos.watchdog
    queues = at(config(name)[1], "qos.egress-scheduler.default-global.traffic-class")
    assert (queues["0"]["bw-percent"], queues["3"]["bw-percent"]) == (10, 90)


def test_each_port_has_the_marking_of_its_speed_and_the_length_of_its_cable():
    view, files = switches("fast-uplinks")["gpu leaf"]
    tree = settings(files)
    interfaces = read(files).interfaces
    markings = {m.gbps: (m.min_bytes, m.max_bytes, m.probability_percent) for m in view.qos.markings}
    assert set(markings) == {400, 800}
    for port in view.ports:
        assert interfaces[port.name].qos.ecn == markings[port.gbps]
        profile = at(tree, f"interface.{port.name}.qos.pfc.profile")
        assert tree["qos"]["pfc"][profile]["cable-length"] == math.ceil(port.length_m)
    watchdog = at(tree, "qos.pfc-watchdog")
    assert watchdog["polling-interval"] * watchdog["robustness"] == view.qos.watchdog_detect_ms


def test_eight_ports_in_a_cage_disable_the_next():
    interfaces = config("8x100")[1]["interface"]
    assert at(interfaces, "swp1.link.breakout") == {"8x": {"lanes-per-port": "1"}}
    assert at(interfaces, "swp2.link.breakout") == {"disabled": {}}


def test_vxlan_carries_the_hosts_packets_with_their_dscp():
    vxlan = at(config("two-tier")[1], "nve.vxlan")
    assert (at(vxlan, "encapsulation.dscp.action"), at(vxlan, "decapsulation.dscp.action")) == ("copy", "preserve")
    assert vxlan["mtu"] == 9000
    assert not {"evpn", "nve"} & set(config("two-tier", "gpu spine")[1])


@pytest.mark.sweep
@pytest.mark.parametrize(("name", "group"), [("two-tier", "FABRIC"), ("over-eos", "OVERLAY")])
def test_spines_keep_the_evpn_next_hop(name, group):
    peers = at(config(name, "gpu spine")[1], f"vrf.default.router.bgp.peer-group.{group}")
    assert at(peers, "address-family.l2vpn-evpn.attribute-mod.nexthop") == "disabled"
    assert peers.get("update-source") == {"FABRIC": None, "OVERLAY": "lo"}[group]


def test_tiers_hash_on_ports_with_different_seeds():
    tiers = [at(config("three-tier", role)[1], "system.forwarding") for role in switches("three-tier")]
    assert len({tier["hash-seed"] for tier in tiers}) == 3
    assert {at(tier, "ecmp-hash.source-port") for tier in tiers} == {"enabled"}


def test_leaves_set_weights_and_the_tiers_above_do_not_overwrite_them():
    rule = at(config("three-tier")[1], "router.policy.route-map.WEIGHTS.rule.10")
    assert rule == {"action": {"permit": {}}, "set": {"ext-community-bw": "multipaths"}}
    assert "route-map: WEIGHTS" in leaf_text("three-tier")
    assert "policy" not in config("three-tier", "gpu spine")[1]["router"]


def test_spraying_is_on_for_every_link_between_switches():
    for role in switches("spray"):
        view, tree = config("spray", role)
        adaptive = {name for name, port in tree["interface"].items() if at(port, "router.adaptive-routing")}
        assert adaptive == {peer.name for peer in view.peers}


@pytest.mark.parametrize(("version", "ip", "lldp"), [("5.14", "ip", "service"), ("5.16", "ipv4", "system")])
def test_management_address_gnmi_and_lldp(version, ip, lldp):
    view, tree = config("others", version=version)
    eth0 = tree["interface"]["eth0"][ip]
    server = at(tree, "system.gnmi-server")
    assert ([*eth0["address"]], [*eth0["gateway"]]) == ([view.management.address], [view.management.gateway])
    assert (server["state"], server["port"]) == ("enabled", gnmi_facts("cumulus").port)
    assert list(server["listening-address"]) == [view.management.address.partition("/")[0]]
    assert tree[lldp]["lldp"] == {"state": "enabled"}


def test_without_a_management_network_eth0_asks_dhcp_and_the_file_says_that_gnmi_is_off():
    assert at(config("two-tier", version="5.14")[1], "interface.eth0.ip.address") == {"dhcp": {}}
    assert at(config("two-tier")[1], "interface.eth0.ipv4.dhcp-client.state") == "enabled"
    assert "# gNMI is off" in leaf_text()


def test_a_management_leaf_is_its_hosts_gateway():
    view, tree = config("others", "management leaf")
    bridged = {name for name, port in tree["interface"].items() if at(port, "bridge.domain.br_default.access") == 10}
    assert bridged and bridged == {port.name for port in view.ports if port.bridged}
    assert list(at(tree, "interface.vlan10.ipv4.address")) == [view.gateway]
    assert "gnmi-server" not in tree["system"]


def test_a_front_end_leaf_routes_to_its_hosts_and_peers_with_the_border():
    view, tree = config("others", "frontend leaf")
    router = tree["vrf"][view.tenants[0].vrf]["router"]
    assert view.host_routes and view.border_peers
    for address, port in view.host_routes:
        assert list(router["static"][f"{address}/32"]["via"][port.peer_address]["interface"]) == [port.name]
    assert at(router, "bgp.address-family.ipv4-unicast.redistribute.static.state") == "enabled"
    assert list(router["bgp"]["neighbor"]) == [peer.peer_address for peer in view.border_peers]


@pytest.mark.parametrize(
    ("switch", "copper", "expected"),
    [("sn4700", False, {"disabled"}), ("sn4700", True, {"enabled"}), ("sn5600", False, {"enabled"})],
)
def test_only_optics_on_spectrum_3_force_400g(switch, copper, expected):
    built = design(
        gpus=2,
        server={"gpus": 1},
        switch=switch,
        nos="cumulus",
        topology={"min_spines": 2},
        cabling={"copper": copper},
        site={"placement": "cheapest"},
    )
    assert built.gpu_network.cables.direct_copper()[-1] == copper
    (*_, text), *_ = render_configs(built, only=["spine001"])
    assert set(re.findall(r"auto-negotiate: (\w+)", text)) == expected


def test_a_hostname_loses_its_dots():
    built = small(gpus=4, naming={"leaf": "leaf{n}.example"})
    assert 'hostname: "leaf1-example"' in next(render_configs(built))[2]


VERSION = ("configs", "cumulus_version")
BALANCING = ("routing", "load_balancing")
OLD = {"cumulus_version": "5.14"}
NEW = {"cumulus_version": "5.18"}
SPRAY = {"load_balancing": "spray"}


@pytest.mark.parametrize(
    ("keys", "words", "key"),
    [
        ({"routing": {"max_paths": 129}, "configs": OLD}, "5.14 allows 128 on sn5610", VERSION),
        ({"routing": {"max_paths": 129}, "switch": "sn4700"}, "5.16 allows 128 on sn4700", ("routing", "max_paths")),
        ({"routing": SPRAY, "gpus": 12, "topology": {"uplink_speed": "800G"}}, "routing on 800G links", BALANCING),
        ({"routing": SPRAY, "switch": "sn6600", "configs": NEW}, "for Spectrum-4 only", BALANCING),
        ({"routing": {"load_balancing": "flowlet"}}, "flowlet is not supported", BALANCING),
        ({"switch": "sn6600"}, "needs Cumulus Linux 5.18, not 5.16", ()),
        ({"switch": "sn6600", "configs": OLD}, "needs Cumulus Linux 5.18, not 5.14", VERSION),
        ({"switch": "sn6810-ld", "configs": NEW}, "no port names or breakouts", ()),
        (
            {"catalog": {"switches": [{"id": "7060x6-64pe", "nos": ["cumulus"]}]}, "switch": "7060x6-64pe"},
            "Spectrum",
            (),
        ),
        (
            {"catalog": {"switches": [{"id": "sn5610", "spectrum_generation": 1}]}, "routing": {"max_paths": 65}},
            "allows 64",
            ("routing", "max_paths"),
        ),
        (
            {"switch": "sn6600", "link_speed": "800G", "configs": NEW}
            | {"catalog": {"switches": [{"id": "sn6600", "modes": ["1x800G"]}]}},
            "no 1x800G mode",
            (),
        ),
    ],
)
def test_refusals_are_named(keys, words, key):
    ((reason, found_key),) = limits("refusals", **keys).items()
    assert words in reason
    assert found_key == key


@pytest.mark.parametrize(
    "keys",
    [
        {"routing": {"max_paths": 128}, "configs": OLD},
        {"routing": {"max_paths": 256}, "configs": {"cumulus_version": "5.15"}},
        {"switch": "sn6600", "configs": NEW},
    ],
)
def test_what_is_just_within_the_limits_is_valid(nvue, keys):
    assert nvue.check(next(render_configs(small(**keys)))[2]) == []


@pytest.mark.parametrize(("name", "words"), [("spray", "Spectrum-X"), ("others", "no gNMI server")])
def test_caveats_are_named(name, words):
    assert any(words in reason for reason in limits("caveats", **CASES[name]))


def test_a_design_with_a_management_network_has_no_caveat():
    assert limits("caveats", management=True) == {}
    assert "gNMI is off" in str(limits("caveats"))
