"""What BGP lacks at one end, on one link or on one leaf is found in each OS, and working variants are left alone."""

import json

import pytest
from support.roce_review import read_text
from support.small_fabric import FORMS, SECRET, SPINES, review, switch

from fabricdesign.existing.configs.host_ports import host_ports
from fabricdesign.running.dialects import fix_lines
from fabricdesign.running.links import link_switches
from fabricdesign.running.model.changes import AddNeighbor, LeaveVrf, WidenEcmp

OUT_OF_VRF = {
    "eos": ("interface Ethernet2", "   no vrf GPU", "   ip address 10.2.3.1/31"),
    "nxos": ("interface Ethernet1/2", "  no vrf member GPU", "  ip address 10.2.3.1/31"),
    "frr": ("ip link set swp2 nomaster",),
    "junos": ("delete routing-instances GPU interface et-0/0/2.0",),
    "nvue": ("nv unset interface swp2 ip vrf", "nv config apply"),
}
each_os = pytest.mark.parametrize("nos", FORMS)


def blamed(findings):
    return [(f"{finding.severity} {finding.rule}", *finding.devices) for finding in findings]


@each_os
def test_a_password_at_one_end(nos):
    assert review(nos, ["password"]) == []
    assert blamed(review(nos, ["password"], leaf3={"options": []})) == [("error bgp-password", "leaf3")]
    assert blamed(review(nos, spine2={"options": ["password"]})) == [("error bgp-password", "spine2")]
    assert SECRET not in repr(switch(nos, "leaf1", ["password"]))


@each_os
def test_both_ends_passive(nos):
    waiting = {name: {"options": ["passive"]} for name in SPINES}
    assert review(nos, **waiting) == []
    assert blamed(review(nos, **waiting, leaf2={"options": ["passive"]})) == [("error bgp-passive", "leaf2")]


@each_os
def test_a_leaf_that_alone_announces_no_hosts(nos):
    assert review(nos, ["announces"]) == []
    assert blamed(review(nos, ["announces"], leaf3={"options": []})) == [("warning hosts-not-announced", "leaf3")]


def test_a_network_line_announces_hosts_too():
    listed = {"options": [], "edit": lambda text: text.replace("end\n", "   network 10.9.3.0/31\nend\n")}
    assert review("eos", ["announces"], leaf3=listed) == []


@each_os
def test_a_link_with_no_session_at_either_end(nos):
    (finding,) = review(nos, leaf3={"no_session": 2}, spine2={"no_session": 3})
    assert blamed([finding]) == [("warning link-without-bgp", "leaf3")]
    assert any("10.2.3.0" in line for line in finding.commands)


def test_a_link_that_a_static_route_uses_needs_no_session():
    static = {"no_session": 2, "edit": lambda text: text.replace("end\n", "ip route 0.0.0.0/0 10.2.3.0\nend\n")}
    assert review("eos", leaf3=static, spine2={"no_session": 3}) == []


@each_os
def test_an_uplink_in_the_wrong_vrf(nos):
    (finding,) = review(nos, leaf3={"in_vrf": 2})
    assert blamed([finding]) == [("error bgp-neighbor", "leaf3")]
    assert finding.fix == "take it out of VRF GPU"
    assert tuple(finding.commands) == OUT_OF_VRF[nos]


def test_a_port_with_a_secondary_address_gets_no_lines_that_would_lose_it():
    secondary = "10.2.3.1/31\n   ip address 10.7.0.1/31 secondary\n"
    leaf = switch("eos", "leaf3", in_vrf=2, edit=lambda text: text.replace("10.2.3.1/31\n", secondary))
    assert fix_lines(leaf, LeaveVrf(port="Ethernet2")) == []


@pytest.mark.parametrize("nos", ["eos", "nxos", "frr", "nvue"])
def test_narrow_ecmp_is_offered_its_peers_width_and_no_more(nos):
    (finding,) = review(nos, leaf3={"paths": 1})
    assert finding.fix == "allow 64 paths, as its peers do"
    lines = " ".join(finding.commands)
    assert " 64" in lines
    assert "relax" not in lines
    assert "aspath-ignore" not in lines


def test_junos_gets_multiple_as_only_where_it_is_needed():
    leaf = switch("junos", "leaf1", edit=lambda text: text.replace("FAB multipath", "FAB type external"))
    assert fix_lines(leaf, WidenEcmp(vrf="", paths=2, across_asns=False)) == ["set protocols bgp group FAB multipath"]


def test_a_range_of_unnumbered_sessions_may_cover_numbered_links():
    lines = (
        "   bgp listen range 10.1.0.0/16 peer-group FAB remote-as 65103\n"
        "   neighbor interface Et3 peer-group FAB remote-as 65103\nend\n"
    )
    listening = {"no_session": 3, "edit": lambda text: text.replace("end\n", lines)}
    assert review("eos", spine1=listening) == []
    passive = {"options": ["passive"]}
    assert blamed(review("eos", spine1=listening, leaf3=passive)) == [("error bgp-passive", "leaf3")]


def test_a_session_over_a_port_is_not_activated_without_a_name():
    activated = "   address-family ipv4\n      neighbor FAB activate\nend\n"
    leaf = switch("eos", "leaf1", edit=lambda text: text.replace("end\n", activated))
    change = AddNeighbor(vrf="", address="", port="Ethernet1", remote_as=65000, like=leaf.routing.bgp[""].neighbors[0])
    assert fix_lines(leaf, change)[1:] == ["   neighbor interface Ethernet1 peer-group FAB remote-as 65000"]


EOS_VLAN = (
    "interface Vxlan1\n   vxlan vlan 10 vni 10\n"
    "router bgp 65101\n   address-family evpn\n      neighbor FAB activate\n   vlan 10\n      route-target {}\nend\n"
)
NXOS_VRF = (
    "vrf context GPU\n  vni 10\n  address-family ipv4 unicast\n    route-target both 2:2 evpn\n    route-target {}\n"
)
JUNOS_VLAN = "set vlans V vlan-id 10\nset vlans V vxlan vni 10\nset switch-options vrf-target {}\n"
NVUE_VLAN = (
    "nv set evpn enable on\nnv set bridge domain br_default vlan 10 vni 10\nnv set evpn vni 10 route-target {}\n"
)


@pytest.mark.parametrize(
    ("nos", "lines", "targets"),
    [
        ("eos", EOS_VLAN.format("import export evpn domain all 1:1"), {"1:1"}),
        ("eos", EOS_VLAN.format("both evpn domain all 1:1"), {"1:1"}),
        ("eos", EOS_VLAN.format("import export evpn domain remote 1:1"), set()),
        ("eos", EOS_VLAN.format("import evpn domain nearby 1:1"), None),
        ("eos", EOS_VLAN.format("export evpn rcf TARGETS()"), None),
        ("nxos", NXOS_VRF.format("both 1:1"), {"2:2"}),
        ("nxos", NXOS_VRF.format("both 1:1 evpn nearby"), None),
        ("nxos", NXOS_VRF.format("nearby 1:1 evpn"), None),
        ("junos", JUNOS_VLAN.format("target:1:1"), {"1:1"}),
        ("junos", JUNOS_VLAN.format("auto nearby 1"), None),
        ("nvue", NVUE_VLAN.format("both 1:1"), {"1:1"}),
        ("nvue", NVUE_VLAN.format("nearby 1:1"), None),
    ],
    ids=lambda value: value.rpartition("target ")[2].split("\n")[0] if isinstance(value, str) else None,
)
def test_a_route_target_is_read_or_else_makes_the_targets_unknown(nos, lines, targets):
    (instance,) = switch(nos, "leaf1", edit=lambda text: text.removesuffix("end\n") + lines).routing.evpn
    assert [found and found.value for found in (instance.imports, instance.exports)] == [targets, targets]


def test_a_vlan_between_two_leaves_has_no_hosts():
    def leaf(number):
        vlan = f"interface Vlan4093\n   ip address 192.0.0.{number - 1}/31\nend\n"
        return switch("eos", f"leaf{number}", edit=lambda text: text.replace("end\n", vlan))

    assert "Vlan4093" in {port.name for port in host_ports(link_switches([leaf(1)]))["leaf1"]}
    assert "Vlan4093" not in {port.name for port in host_ports(link_switches([leaf(1), leaf(2)]))["leaf1"]}


def test_sonics_tables_give_the_same_settings():
    tables = {
        "DEVICE_METADATA": {"localhost": {"hostname": "leaf1", "frr_mgmt_framework_config": "true"}},
        "PORT": {"Ethernet0": {"admin_status": "up"}},
        "VRF": {"VrfGPU": {}},
        "INTERFACE": {"Ethernet0": {"vrf_name": "VrfGPU"}, "Ethernet0|10.1.1.1/31": {}},
        "BGP_GLOBALS": {"default": {"local_asn": "65101"}},
        "BGP_NEIGHBOR": {
            "default|10.1.1.0": {"asn": "65000", "auth_password": SECRET, "passive_mode": "true"},
            "default|10.2.1.0": {"asn": "65000"},
        },
        "ROUTE_REDISTRIBUTE": {"default|connected|bgp|ipv4": {}},
    }
    leaf = read_text("leaf1", "config_db.json", json.dumps(tables), "sonic")
    router = leaf.routing.bgp[""]
    assert [(one.has_password.value, one.is_passive.value) for one in router.neighbors] == [
        (True, True),
        (False, False),
    ]
    assert router.redistributes_connected.value
    assert SECRET not in repr(leaf)
    assert fix_lines(leaf, LeaveVrf(port="Ethernet0")) == [
        "sudo config interface vrf unbind Ethernet0",
        "sudo config interface ip add Ethernet0 10.1.1.1/31",
        "sudo config save -y",
    ]
