"""The EOS reader, against our own designs, Arista's examples and pyavd."""

import pytest
from support import DATA, design, reference

from fabricdesign.configs import render_configs
from fabricdesign.configs.view_building import switch_views
from fabricdesign.running.model import changes
from fabricdesign.running.model.config_text import ConfigText
from fabricdesign.running.model.qos import Depth, Ecn
from fabricdesign.running.readers import eos

LEAF = (DATA / "running/eos-leaf.cfg").read_text(encoding="utf-8")
SMALL = {"gpus": 12, "server": {"gpus": 1}, "switch": "7060x6-64pe"}
TWO_TIERS = SMALL | {"topology": {"servers_per_leaf": 4, "uplinks_per_leaf": 4}}
LOSSLESS = {"dscp": 10, "priority": 1, "cnp_dscp": 46, "ecn": {"min": "200KB", "max": "2MB", "probability": 20}}
INTENTS = {
    "every-network": TWO_TIERS
    | {
        "tenants": [{"name": "red", "servers": "1-5"}, {"name": "blue"}],
        "frontend": {"switch": "7050dx4-32s", "border": {"routers": 2}},
        "management": {"switch": {"leaf": "7010tx-48", "spine": "7050sx3-48yc8"}},
    },
    "unnumbered": TWO_TIERS | {"routing": {"unnumbered": True, "overlay": "none", "load_balancing": "flowlet"}},
}


def read(text):
    return eos.read(ConfigText("leaf.cfg", text, "unnamed"))


def read_reference(path):
    return read(reference(f"running-configs/{path}").read_text(encoding="utf-8"))


@pytest.mark.parametrize("name", INTENTS)
def test_our_configs_read_back_as_designed(name):
    built = design(**INTENTS[name], lossless=LOSSLESS)
    texts = {switch: text for switch, _, text in render_configs(built)}
    for view in (view for network in built.networks.values() for view in switch_views(built, network)):
        switch = read(texts[view.hostname])
        assert (switch.name, switch.is_whole) == (view.hostname, True)
        assert switch.unread == switch.undefined == switch.unused == switch.slips == ()
        for planned in view.ports:
            check_port(switch.ports[planned.name], planned, has_qos=view.qos is not None)
        router = switch.routing.bgp[""]
        assert (router.asn.value, router.max_paths.value) == (view.asn, view.max_paths)
        sessions = {(one.address or one.port, one.remote_as.value, *one.families.value) for one in router.neighbors}
        underlay = {(port.name if view.unnumbered else port.peer_address, port.peer_asn, "ipv4") for port in view.peers}
        assert sessions == underlay | {(peer.loopback, peer.asn, "evpn") for peer in view.overlay_peers}
        vrfs = [(one.name, one.vni.value, *one.imports.value, *one.exports.value) for one in switch.routing.evpn]
        assert vrfs == [(one.vrf, one.vni, one.route_target, one.route_target) for one in view.tenants]
        assert switch.routing.load_balancing.value == view.load_balancing


def check_port(port, planned, has_qos):
    assert (port.enabled.value, port.speed_gbps.value) == (True, planned.gbps)
    assert (port.vrf, port.is_bridged) == (planned.vrf, planned.bridged)
    assert planned.bridged or port.ip_mtu.value == planned.mtu
    assert "".join(address.value for address in port.addresses) == planned.address
    assert planned.fec != "rs" or port.fec.value == "rs"
    assert port.qos.sends_pause.value == ({1} if has_qos else set())
    if has_qos:
        roce = port.qos.classes[port.qos.class_by_dscp[10].value]
        assert (roce.priority.value, roce.no_drop.value, port.qos.watchdog.value) == (1, True, True)
        assert roce.ecn.value == Ecn(Depth(200_000, "bytes"), Depth(2_000_000, "bytes"), 20)
        assert port.qos.classes[port.qos.class_by_dscp[46].value].strict.value


def test_avd_leaf():
    switch = read_reference("arista-avd/single-dc-l3ls/dc1-leaf1a.cfg")
    assert switch.unread == switch.undefined == switch.slips == ()
    assert (switch.routing.bgp[""].asn.value, switch.routing.bgp[""].max_paths.value) == (65101, 4)
    assert switch.routing.bgp["VRF10"].neighbors[0].remote_as.value == 65101
    assert switch.routing.bgp["VRF10"].max_paths.value == 4
    assert switch.ports[switch.peer_link].kind == "lag"
    assert switch.ports["Loopback1"].addresses == ()
    vrfs = {one.name: (one.vni.value, *one.imports.value) for one in switch.routing.evpn if one.kind == "vrf"}
    assert vrfs == {"VRF10": (10, "10:10"), "VRF11": (11, "11:11")}


def test_amd_fragment_has_its_map_backward():
    switch = read_reference("amd-rocm/eos-7388.cfg")
    qos = switch.ports["Ethernet2/5/1"].qos
    assert not switch.is_whole
    assert [slip.place.line for slip in switch.slips] == [3]
    assert (qos.class_by_dscp[26].value, qos.class_by_dscp[48].value, qos.sends_pause.value) == ("3", "6", {3})
    assert qos.classes["3"].ecn.value == Ecn(Depth(2000, "segments"), Depth(10000, "segments"), 20)
    assert qos.watchdog is None


@pytest.mark.parametrize(
    ("entry", "expected"),
    [("permit ip any any dscp af31", "5"), ("permit udp any any eq 4791", "5"), ("permit tcp any any", "3")],
)
def test_policy_map_overrules_the_dscp_map(entry, expected):
    assert with_policy(entry).class_by_dscp[26].value == expected


def test_class_that_depends_on_addresses_is_unknown():
    qos = with_policy("permit ip 10.0.0.0/8 any dscp 26")
    assert 26 not in qos.class_by_dscp
    assert qos.class_by_dscp[24].value == "3"


def with_policy(entry):
    policy = f"""
ip access-list LIST
   10 {entry}
class-map type qos match-any CLASS
   match ip access-group LIST
policy-map type quality-of-service POLICY
   class CLASS
      set traffic-class 5
qos profile ROCE
   service-policy type qos input POLICY
end
"""
    return read(LEAF + policy).ports["Ethernet1/1"].qos


@pytest.mark.parametrize("line", ["priority-flow-control all off", "interface Et1/1\n   no priority-flow-control"])
def test_pfc_turned_off_over_the_profile(line):
    qos = read(f"{LEAF}{line}\nend\n").ports["Ethernet1/1"].qos
    assert (qos.sends_pause.value, qos.classes["3"].no_drop.value) == (frozenset(), False)


@pytest.mark.parametrize(
    ("removed", "fix"), [("ip routing\n", "`ip routing`"), ("   command no switchport\n", "`no switchport`")]
)
def test_line_without_which_nothing_is_routed(removed, fix):
    [slip] = read(LEAF.replace(removed, "")).slips
    assert fix in slip.fix


@pytest.mark.slow
def test_fixes_are_lines_that_pyavd_writes():
    threshold = {"units": "kbytes", "min": 256, "max": 512, "max_probability": 20}
    profile = {
        "name": "ROCE",
        "trust": "dscp",
        "priority_flow_control": {"enabled": True, "priorities": [{"priority": 4, "no_drop": True}]},
        "tx_queues": [{"id": 4, "random_detect": {"ecn": {"threshold": threshold}}}],
    }
    bgp = {"as": "65001", "maximum_paths": {"paths": 32, "ecmp": 32}}
    structured = {"hostname": "leaf1", "qos_profiles": [profile], "router_bgp": bgp}
    pyavd = pytest.importorskip("pyavd")
    written = pyavd.get_device_config(pyavd.validate_structured_config(structured).validated_data).split("\n")
    ecn = Ecn(Depth(256_000, "bytes"), Depth(512_000, "bytes"), 20)
    for change in (
        changes.TrustDscp(port="Ethernet1/1"),
        changes.MakeLossless(port="Ethernet1/1", traffic_class="4", priority=4, dscp=None),
        changes.SetEcn(port="Ethernet1/1", traffic_class="4", ecn=ecn),
        changes.WidenEcmp(vrf="", paths=32),
    ):
        lines = eos.fix_lines(read(LEAF), change)
        assert lines
        assert set(lines) <= set(written)


def test_port_without_its_profile_is_given_it():
    switch = read(LEAF.replace("speed forced 100gfull", "speed 400g-8"))
    change = changes.MakeLossless(port="Ethernet2/1", traffic_class="3", priority=3, dscp=26)
    assert eos.fix_lines(switch, change) == ["interface Ethernet2/1", "   service-profile ROCE"]
