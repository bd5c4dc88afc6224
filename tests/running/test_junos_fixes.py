"""Junos's fix lines give the wanted value when they are read back, and fit Juniper's model."""

import pytest
from support import reference_module
from support.running_junos import COS, GROUP, PORT, leaf, leaf_text, look_up, read

from fabricdesign.running.model import changes as c
from fabricdesign.running.model.qos import Depth, Ecn
from fabricdesign.running.readers.junos import fix_lines

SET = f"set interfaces {PORT}"
VLAN = """set vlans v10 vxlan vni 100
set protocols evpn vni-options vni 100 vrf-target target:1:100"""
PEER = leaf().routing.bgp[""].neighbors[0]
RED = leaf().routing.evpn[0]
V10 = leaf(VLAN).routing.evpn[0]
LOSSLESS = c.MakeLossless(port=PORT, traffic_class="RDMA", priority=3, dscp=26)
IS_LOSSLESS = {
    "QOS sends_pause": {3},
    "QOS obeys_pause": {3},
    "QOS classes RDMA no_drop": True,
    "QOS classes RDMA priority": 3,
}
ECN = c.SetEcn(port=PORT, traffic_class="RDMA", ecn=Ecn(Depth(5, "percent"), Depth(9, "percent"), 7))
ANY_ECN = c.SetEcn(port=PORT, traffic_class="RDMA", ecn=Ecn(Depth(5, "bytes"), None, None))
MARKS = {"QOS classes RDMA ecn": ((5, "percent"), (9, "percent"), 7)}
TWO = frozenset({"1:1", "4200000000:2"})
ONE = frozenset({"1:2"})
NEW_PEER = {"vrf": "", "address": "10.0.0.4", "port": "", "remote_as": 7}

# Lines to add, lines to leave out, the change, and what must then hold.
CASES = [
    ("", None, c.JoinVrf(port=PORT, vrf=RED.name), {f"ports {PORT} vrf": RED.name}),
    (
        f"{SET} unit 7 family inet address 10.7.0.0/31",
        None,
        c.RemoveAddress(port=f"{PORT}.7", address="10.7.0.0/31"),
        {f"ports {PORT}.7 addresses": ()},
    ),
    (f"{SET} disable\n{SET} unit 0 disable", None, c.EnablePort(port=PORT), {f"ports {PORT} enabled": True}),
    (f"{SET} vlan-tagging", None, c.SetMtu(port=PORT, ip_mtu=9000), {f"ports {PORT} ip_mtu": 9000}),
    (
        f"{SET} unit 0 family inet mtu 1400",
        f"{PORT} mtu",
        c.SetMtu(port=PORT, ip_mtu=9000),
        {f"ports {PORT} ip_mtu": 9000},
    ),
    (
        f"{SET} unit 5 vlan-id 5",
        None,
        c.SetMtu(port=f"{PORT}.5", ip_mtu=1500),
        {f"ports {PORT}.5 ip_mtu": 1500, f"ports {PORT} ip_mtu": 9202},
    ),
    (
        f"{SET} ether-options 802.3ad ae0\nset interfaces ae0 mtu 1514",
        None,
        c.SetMtu(port=PORT, ip_mtu=9000),
        {"ports ae0 ip_mtu": 9000},
    ),
    ("", None, c.SetSpeed(port=PORT, gbps=400), {f"ports {PORT} speed_gbps": 400}),
    ("", None, c.MapQueue(port=PORT, traffic_class="RDMA", queue=5), {"QOS classes RDMA queue": 5}),
    ("", None, c.SetFec(port=PORT, fec="rs"), {f"ports {PORT} fec": "rs"}),
    (f"{SET} gigether-options fec none", None, c.SetFec(port=PORT, fec="auto"), {f"ports {PORT} fec": "auto"}),
    (
        "",
        None,
        c.SetAddress(port=PORT, address="10.9.0.1/31", replaces="10.0.0.1/31"),
        {f"ports {PORT} addresses": ("10.9.0.1/31",)},
    ),
    (f"set routing-instances BLUE interface {PORT}.0", None, c.LeaveVrf(port=PORT), {f"ports {PORT} vrf": ""}),
    ("", "unit * classifiers", c.TrustDscp(port=PORT), {"QOS class_by_dscp 26": "RDMA"}),
    ("", None, c.MapDscp(port=PORT, dscp=26, traffic_class="CNP"), {"QOS class_by_dscp 26": "CNP"}),
    (
        "",
        None,
        c.MapDscp(port=PORT, dscp=48, traffic_class="RDMA"),
        {"QOS class_by_dscp 48": "RDMA", "QOS class_by_dscp 56": "CNP"},
    ),
    ("", "et-* congestion", LOSSLESS, IS_LOSSLESS),
    ("", "PAUSE", LOSSLESS, IS_LOSSLESS),
    (f"{COS} forwarding-classes class RDMA queue-num 5 pfc-priority 4", "no-loss", LOSSLESS, IS_LOSSLESS),
    ("deactivate class-of-service congestion-notification-profile PAUSE input", None, LOSSLESS, IS_LOSSLESS),
    (f"{COS} shared-buffer ingress buffer-partition lossless percent 0", None, LOSSLESS, IS_LOSSLESS),
    (
        "",
        COS,
        c.MakeLossless(port=PORT, traffic_class="best-effort", priority=3, dscp=26),
        {"QOS class_by_dscp 26": "NO-LOSS", "QOS sends_pause": {3}, "QOS classes best-effort no_drop": False},
    ),
    ("", None, ECN, MARKS),
    ("", "BULK", ECN, MARKS),
    ("", "OUT", ECN, MARKS),
    ("", "explicit-congestion", ANY_ECN, {"QOS classes RDMA ecn": ((20, "percent"), (60, "percent"), 50)}),
    ("", "pfc-watchdog", c.EnableWatchdog(port=PORT, traffic_class="RDMA"), {"QOS watchdog": True}),
    ("", "multipath", c.WidenEcmp(vrf="", paths=40), {"BGP max_paths": 64, "BGP multipath_across_asns": True}),
    ("", "LB", c.WidenEcmp(vrf="", paths=2), {"BGP max_paths": 16}),
    (f"set {GROUP} multipath disable", None, c.WidenEcmp(vrf="", paths=2), {"BGP max_paths": 16}),
    ("", None, c.SetRemoteAs(vrf="", neighbor=PEER, remote_as=7), {"PEER remote_as": 7}),
    ("", None, c.AddNeighbor(**NEW_PEER, like=None), {"BGP neighbors 2 remote_as": 7}),
    (
        "",
        None,
        c.AddNeighbor(**NEW_PEER, like=None, replaces=PEER),
        {"PEER address": "10.0.0.2", "BGP neighbors 1 remote_as": 7},
    ),
    (
        f"set {GROUP} neighbor 10.0.0.0 local-address 10.0.0.1\nset {GROUP} neighbor 10.0.0.0 local-as 9",
        None,
        c.AddNeighbor(**NEW_PEER, like=PEER),
        {"BGP neighbors 2 local_as": 9, "BGP neighbors 2 update_source": None},
    ),
    ("", None, c.ActivateFamily(vrf="", neighbor=PEER, family="evpn"), {"PEER families": {"ipv4", "evpn"}}),
    ("", None, c.SetVni(instance=RED, vni=9), {"routing evpn 0 vni": 9}),
    (VLAN, None, c.SetVni(instance=V10, vni=9), {"routing evpn 0 vni": 9, "routing evpn 0 imports": {"1:100"}}),
    (
        "",
        None,
        c.SetRouteTargets(instance=RED, imports=TWO, exports=ONE),
        {"routing evpn 0 imports": TWO, "routing evpn 0 exports": ONE},
    ),
    (
        "",
        None,
        c.SetRouteTargets(instance=RED, imports=ONE, exports=TWO),
        {"routing evpn 0 imports": ONE, "routing evpn 0 exports": TWO},
    ),
    (VLAN, None, c.SetRouteTargets(instance=V10, imports=ONE, exports=ONE), {"routing evpn 0 exports": ONE}),
    ("", None, c.SetAsn(vrf="", asn=65009), {"BGP asn": 65009}),
    ("", None, c.SetRouterId(vrf="", router_id="10.1.0.1"), {"BGP router_id": "10.1.0.1"}),
    (
        "",
        None,
        c.SetSessionOption(vrf="", neighbor=PEER, option="bfd"),
        {"PEER bfd": True, "BGP neighbors 1 bfd": False},
    ),
    (
        f"set {GROUP} neighbor 10.0.0.0 authentication-key-chain KEYS",
        None,
        c.RemoveSessionOption(vrf="", neighbor=PEER, option="password"),
        {"PEER has_password": False},
    ),
    (
        "set interfaces ae7 aggregated-ether-options mc-ae mc-ae-id 77",
        None,
        c.SetMlagId(port="ae7", mlag_id=7),
        {"ports ae7 mlag_id": 7},
    ),
]
WITHOUT_LINES = {c.AnnounceNetwork, c.ExportToEvpn, c.SetVtepSource, c.SetUdpPort, c.DisableLinkPause}
WITHOUT_LINES |= {c.SetSharedAddress, c.SetAccessVlan, c.ExportHosts}


@pytest.mark.parametrize(
    ("added", "without", "change", "wanted"), CASES, ids=[type(case[2]).__name__ for case in CASES]
)
def test_the_lines_make_the_change(added, without, change, wanted):
    text = leaf_text(added, without)
    fixed = read(text + "\n".join(fix_lines(read(text), change)))
    assert {path: look_up(fixed, path) for path in wanted} == wanted
    assert (fixed.unread, fixed.undefined) == ((), ())


def test_the_lines_fit_junipers_model():
    lines = {line for added, without, change, _ in CASES for line in fix_lines(leaf(added, without), change)}
    statements = sorted(line for line in lines if line.startswith("set "))
    assert reference_module("nos/junos/validate.py").check("\n".join(statements)) == []


def test_every_change_has_a_case():
    assert {type(case[2]) for case in CASES} == set(c.Change.__args__) - WITHOUT_LINES


def test_an_as_that_a_local_as_repeats_gets_no_lines():
    assert fix_lines(leaf(f"set {GROUP} local-as 65001"), c.SetAsn(vrf="", asn=65009)) == []


@pytest.mark.parametrize("name", ["a; delete system", "two words"])
def test_a_name_that_needs_quotes_gives_no_lines(name):
    switch = leaf(f'set routing-instances "{name}" protocols evpn ip-prefix-routes vni 1')
    assert fix_lines(switch, c.SetVni(instance=switch.routing.evpn[1], vni=2)) == []


def test_what_a_group_says_is_overruled_and_never_deleted():
    text = leaf_text("set groups G interfaces <*> disable\nset apply-groups G").replace(
        COS, "set groups G class-of-service"
    )
    switch = read(text)
    assert fix_lines(switch, c.EnablePort(port=PORT)) == []
    assert fix_lines(switch, c.MapDscp(port=PORT, dscp=26, traffic_class="CNP")) == []
    fixed = read(text + "\n".join(fix_lines(switch, ECN)))
    assert {path: look_up(fixed, path) for path in MARKS} == MARKS


def test_no_policy_is_appended_to_one_that_accepts_everything():
    switch = leaf("set policy-options policy-statement LB then accept", "load-balance")
    assert fix_lines(switch, c.WidenEcmp(vrf="", paths=2)) == []
