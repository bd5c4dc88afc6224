"""Ordinary designs raise no alarm, and the mistakes that look like them still do."""

import json

import pytest
from support import run
from support.routing_review import findings_of

from fabricdesign.existing.configs.review import ConfigOptions, review_running_configs
from fabricdesign.running.files import read_switches


def review(folder, files):
    for name, text in files.items():
        (folder / name).write_text(text)
    return review_running_configs([folder], ConfigOptions())


def serious(result):
    return sorted(f"{one.severity} {one.rule}" for one in result.findings if one.severity != "note")


def blamed(result, rule):
    return sorted((str(one.severity), one.devices[0]) for one in result.findings if one.rule == rule)


def eos(links, more=None, mtu=9214):
    """Write EOS configs with a routed link for each pair of names."""
    blocks = {}
    for number, pair in enumerate(links, 1):
        for end, name in enumerate(pair):
            port = f"interface Ethernet{number}\n   mtu {mtu}\n   no switchport\n   ip address 10.0.{number}.{end}/31\n"
            blocks[name] = blocks.get(name, "") + port
    more = more or {}
    return {
        f"{name}.cfg": f"hostname {name}\nip routing\n{ports}{more.get(name, '')}end\n"
        for name, ports in blocks.items()
    }


def vtep(number, vni, target):
    return f"""vrf instance blue
ip routing vrf blue
interface Loopback0
   ip address 10.1.0.{number}/32
interface Vxlan1
   vxlan source-interface Loopback0
   vxlan vrf blue vni {vni}
router bgp {65000 + number}
   redistribute connected
   vrf blue
      rd 10.1.0.{number}:1
      route-target import evpn {target}:1
      route-target export evpn {target}:1
"""


def pod(site):
    return [(f"{site}-leaf{leaf}", f"{site}-spine{spine}") for leaf in (1, 2, 3) for spine in (1, 2)]


LEAVES = [f"{site}-leaf{leaf}" for site in "ab" for leaf in (1, 2, 3)]
DIRECT = [("a-leaf1", "b-leaf1")]
THROUGH_A_ROUTER = [("a-leaf1", "wan1"), ("b-leaf1", "wan1")]


def two_sites(folder, interconnect, site_b):
    tenants = [(100, 100)] * 3 + site_b
    more = {name: vtep(number, *tenant) for number, (name, tenant) in enumerate(zip(LEAVES, tenants, strict=True), 1)}
    return review(folder, eos(pod("a") + pod("b") + interconnect, more))


@pytest.mark.parametrize("interconnect", [DIRECT, THROUGH_A_ROUTER])
@pytest.mark.parametrize(
    ("site_b", "severities"),
    [
        ([(200, 200)] * 3, set()),
        ([(200, 100)] * 3, {"warning"}),
        ([(100, 200)] * 3, {"warning"}),
        ([(200, 200), (200, 200), (201, 200)], {"error"}),
        ([(100, 100), (100, 100), (200, 200)], {"error"}),
        ([(100, 100), (100, 100), (100, 200)], {"error"}),
    ],
)
def test_only_a_difference_within_a_site_is_an_error(tmp_path, interconnect, site_b, severities):
    result = two_sites(tmp_path, interconnect, site_b)
    found = blamed(result, "vni-mismatch") + blamed(result, "route-target")
    assert {severity for severity, _ in found} == severities
    if "error" in severities:
        assert found == [("error", "b-leaf3")]


def test_a_link_between_sites_is_a_note(tmp_path):
    result = review(tmp_path, eos(pod("a") + pod("b") + DIRECT))
    assert [str(one.severity) for one in result.findings if one.rule == "untiered-link"] == ["note"]


LISTENERS = {
    "eos": """hostname spine1
ip routing
interface Loopback0
   ip address 10.1.0.9/32
router bgp 65000
   bgp listen range 10.1.0.0/24 peer-group RR remote-as 65001
   neighbor RR peer group
   neighbor RR local-as 100 no-prepend replace-as
end
""",
    "frr": """frr version 9.1
hostname spine1
interface lo
 ip address 10.1.0.9/32
exit
router bgp 65000
 neighbor RR peer-group
 neighbor RR remote-as 65001
 neighbor RR local-as 100
 bgp listen range 10.1.0.0/24 peer-group RR
exit
""",
    "nxos": """version 10.3(1)
hostname spine1
feature bgp
interface loopback0
  ip address 10.1.0.9/32
router bgp 65000
  template peer RR
    remote-as 65001
    local-as 100
  neighbor 10.1.0.0/24
    inherit peer RR
""",
    "junos": """set system host-name spine1
set interfaces lo0 unit 0 family inet address 10.1.0.9/32
set routing-options autonomous-system 65000
set protocols bgp group RR peer-as 65001
set protocols bgp group RR local-as 100
set protocols bgp group RR allow 10.1.0.0/24
""",
    "nvue": """nv set system hostname spine1
nv set interface lo ip address 10.1.0.9/32
nv set router bgp enable on
nv set router bgp autonomous-system 65000
nv set vrf default router bgp enable on
nv set vrf default router bgp peer-group RR remote-as 65001
nv set vrf default router bgp peer-group RR local-as enable on
nv set vrf default router bgp peer-group RR local-as asn 100
nv set vrf default router bgp dynamic-neighbor listen-range 10.1.0.0/24 peer-group RR
""",
    "sonic": json.dumps(
        {
            "DEVICE_METADATA": {"localhost": {"hostname": "spine1", "frr_mgmt_framework_config": "true"}},
            "PORT": {"Ethernet0": {"lanes": "0"}},
            "LOOPBACK_INTERFACE": {"Loopback0": {}, "Loopback0|10.1.0.9/32": {}},
            "BGP_GLOBALS": {"default": {"local_asn": "65000"}},
            "BGP_PEER_GROUP": {"default|RR": {"asn": "65001", "local_asn": "100"}},
            "BGP_GLOBALS_LISTEN_PREFIX": {"default|10.1.0.0/24": {"peer_group": "RR"}},
        }
    ),
}
FRR_LEAF = """hostname leaf1
interface lo
 ip address 10.1.0.1/32
exit
router bgp 65001
 neighbor eth1 interface remote-as external
 neighbor 10.1.0.9 remote-as {}
 neighbor 10.1.0.9 update-source lo
exit
"""


@pytest.mark.parametrize("system", LISTENERS)
@pytest.mark.parametrize(("expected_as", "faults"), [(100, 0), (65000, 1)])
def test_a_listen_range_speaks_as_the_local_as_of_its_group(tmp_path, system, expected_as, faults):
    (tmp_path / "spine1.conf").write_text(LISTENERS[system])
    (tmp_path / "leaf1.conf").write_text(FRR_LEAF.format(expected_as))
    switches = read_switches([tmp_path]).switches
    assert len(switches) == 2
    assert [one.rule for one in findings_of(switches)].count("bgp-asn") == faults


def test_the_other_files_of_frr_are_no_failed_backups(tmp_path):
    vtysh = "service integrated-vtysh-config\nhostname leaf1\nusername cumulus nopassword\n"
    files = {"frr.conf": FRR_LEAF.format(100), "vtysh.conf": vtysh, "l2-vtysh.conf": "", "zebra.conf": ""}
    assert not [one for one in review(tmp_path, files).findings if one.rule == "config-input"]
    assert "warning config-input" in serious(review(tmp_path, {"leaf2.conf": ""}))


def test_an_frr_config_whose_links_have_no_addresses_is_not_called_a_part(tmp_path):
    text = "frr version 9.1\nhostname leaf1\nrouter bgp 65001\n neighbor 10.0.0.1 remote-as 65000\nexit\n"
    (finding,) = [one for one in review(tmp_path, {"frr.conf": text}).findings if one.rule == "config-input"]
    assert "no addresses" in finding.message


def campus(has_mlag=True, unplugged=""):
    """Write a bridged network in which leaf1a and leaf1b have one uplink each, and leaf4 hangs below them."""
    links = [("leaf1a", "spine1"), ("leaf1b", "spine2"), ("leaf4", "leaf1a")]
    links += [(leaf, spine) for leaf in ("leaf2", "leaf3") for spine in ("spine1", "spine2")]
    blocks = {"leaf1a": unplugged}
    if has_mlag:
        links += [("leaf4", "leaf1b"), ("leaf1a", "leaf1b")]
        mlag = "mlag configuration\n   domain-id pair\n   peer-link Port-Channel9\n"
        blocks = {"leaf1a": unplugged + mlag, "leaf1b": mlag}
    for number, pair in enumerate(links, 1):
        for name, far in (pair, pair[::-1]):
            lag = 1 if "spine" in far else number
            block = f"interface Port-Channel{lag}\n   switchport mode trunk\n"
            block += f"interface Ethernet{number}\n   description {far}_Ethernet{number}\n"
            blocks[name] = blocks.get(name, "") + f"{block}   channel-group {lag} mode active\n"
    return {f"{name}.cfg": f"hostname {name}\n{text}end\n" for name, text in blocks.items()}


def test_an_mlag_pair_may_divide_the_spines_and_have_switches_below_it(tmp_path):
    result = review(tmp_path, campus())
    assert serious(result) == []
    assert blamed(result, "missing-uplinks") == [("note", "leaf1a"), ("note", "leaf1b")]
    assert blamed(result, "role-in-doubt") == []


@pytest.mark.parametrize(
    "change", [{"has_mlag": False}, {"unplugged": "interface Ethernet40\n   channel-group 1 mode active\n"}]
)
def test_without_a_peer_or_with_a_port_left_over_the_uplinks_are_missing(tmp_path, change):
    assert ("warning", "leaf1a") in blamed(review(tmp_path, campus(**change)), "missing-uplinks")


@pytest.mark.parametrize(
    ("peers", "severity"),
    [(["leaf2", "leaf2"], "note"), (["leaf2"], "warning"), (["leaf3", "leaf3"], "warning")],
)
def test_in_cabling_a_peer_link_joins_the_leaves_of_dual_homed_servers(tmp_path, peers, severity):
    rows = ["a_device,a_port,b_device,b_port"]
    for leaf in range(4):
        rows += [f"server{leaf // 2}{port},eth{leaf % 2},leaf{leaf + 1},swp{port}" for port in (1, 2, 3)]
        rows += [f"leaf{leaf + 1},swp5{spine},spine{spine},swp{leaf + 1}" for spine in (1, 2)]
    rows += [f"leaf1,swp4{port},{peer},swp4{port}" for port, peer in enumerate(peers)]
    file = tmp_path / "cables.csv"
    file.write_text("\n".join(rows))
    findings = json.loads(run("review", "--cables", file, "--format", "json").stdout)["findings"]
    assert [(one["severity"], one["rule"]) for one in findings if one["rule"] != "survey-input"] == [
        (severity, "untiered-link")
    ]


def test_without_roce_a_role_in_doubt_is_a_note_that_names_no_gpu(tmp_path):
    result = review(tmp_path, eos([*pod("a"), ("borderleaf1", "a-spine1"), ("borderleaf1", "a-spine2")]))
    (doubt,) = [one for one in result.findings if one.rule == "role-in-doubt"]
    assert (serious(result), "GPU" in doubt.message) == ([], False)


def test_access_switches_are_not_taken_for_the_fabric(tmp_path):
    result = review(tmp_path, eos([("access1", "access2")] * 3 + [("leaf1", "leaf2")] * 2))
    assert [leaf.name for leaf in result.fabric_review.inferred.fabric.leaves] == ["leaf1", "leaf2"]
    assert blamed(result, "role-in-doubt") == []


@pytest.mark.parametrize(
    ("vrf", "vni", "is_faulted"),
    [
        ("", "", False),
        ("   vrf local\n", "", False),
        ("   vrf blue\n", "", True),
        ("", "   vxlan vlan 85 vni 85\n", True),
    ],
)
def test_only_a_vlan_that_vxlan_carries_needs_room_for_it(tmp_path, vrf, vni, is_faulted):
    more = {}
    for number in (1, 2, 3):
        vlan = f"vrf instance local\nvlan 85\ninterface Vlan85\n{vrf}   ip address 10.85.{number}.1/24\n"
        more[f"a-leaf{number}"] = vlan + vtep(number, 100, 100).replace("router bgp", f"{vni}router bgp")
    assert ("warning mtu" in serious(review(tmp_path, eos(pod("a"), more, mtu=1500)))) == is_faulted
