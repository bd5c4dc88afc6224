"""What MLAG peers, and the switches of one VNI, must have alike; and who is blamed where only two differ."""

import json
from dataclasses import replace

import pytest
from support.nxos_fabric import nxos_configs
from support.roce_review import context_of, read_text, replaced, serious, with_commands
from support.routing_review import ROUTING_RULES, findings_of

from fabricdesign.existing.configs.rule import ConfigContext

EOS = """\
hostname leaf{n}
vlan 10,20
vrf instance red
vrf instance blue
interface Port-Channel1
   switchport access vlan 10
   mlag 1
interface Port-Channel2
   switchport access vlan 20
   mlag 2
interface Ethernet1
   no switchport
   ip address 10.64.{n}.1/31
interface Loopback0
   ip address 10.0.0.{n}/32
interface Loopback1
   ip address 10.1.0.{first}/32
interface Vlan10
   vrf red
   ip address virtual 10.9.10.1/24
interface Vlan20
   vrf blue
   ip address virtual 10.9.20.1/24
interface Vlan30
   vrf red
interface Vlan4094
   ip address 10.2.0.{side}/31
interface Vxlan1
   vxlan source-interface Loopback1
   vxlan vlan 10 vni 110
   vxlan vlan 20 vni 120
ip routing
mlag configuration
   domain-id PAIR
   peer-address 10.2.0.{other_side}
router bgp 6500{first}
   router-id 10.0.0.{n}
   redistribute connected
   vlan 10
      rd 10.0.0.{n}:110
      route-target both 110:110
      redistribute learned
   address-family evpn
end
"""
NXOS = """\
!Command: show running-config
hostname leaf{n}
vlan 10
  vn-segment 110
vlan 20
  vn-segment 120
vlan 99
  vn-segment 999
vrf context red
  vni 999
vrf context blue
vpc domain 1
  peer-keepalive destination 10.2.{first}.{other_side}
interface Vlan10
  no shutdown
  vrf member red
  ip address 10.9.10.1/24
  fabric forwarding mode anycast-gateway
interface Vlan20
  no shutdown
  vrf member blue
  ip address 10.9.20.1/24
  fabric forwarding mode anycast-gateway
interface port-channel1
  switchport access vlan 10
  vpc 1
interface port-channel2
  switchport access vlan 20
  vpc 2
interface nve1
  no shutdown
  advertise virtual-rmac
  source-interface loopback0
  member vni 110
  member vni 120
  member vni 999 associate-vrf
interface Ethernet1/1
  no switchport
  ip address 10.64.{n}.1/31
interface mgmt0
  ip address 10.2.{first}.{side}/31
interface loopback0
  ip address 10.0.0.{n}/32
  ip address 10.1.0.{first}/32 secondary
line vty
router bgp 6500{first}
  router-id 10.0.0.{n}
  address-family l2vpn evpn
    advertise-pip
end
"""
NVUE = """\
nv set system hostname leaf{n}
nv set system global anycast-mac 44:38:39:ff:00:0{first}
nv set interface lo ip address 10.0.0.{n}/32
nv set interface swp51 ip address 10.64.{n}.1/31
nv set interface bond1 bond member swp1
nv set interface bond1 bond mlag id 1
nv set interface bond1 bridge domain br_default access 10
nv set interface bond2 bond member swp2
nv set interface bond2 bond mlag id 2
nv set interface bond2 bridge domain br_default access 20
nv set interface vlan10 ip vrr address 10.9.10.1/24
nv set interface vlan10 ip vrf red
nv set interface vlan20 ip vrr address 10.9.20.1/24
nv set interface vlan20 ip vrf blue
nv set bridge domain br_default vlan 10,20
nv set bridge domain br_default vlan 10 vni 110
nv set bridge domain br_default vlan 20 vni 120
nv set mlag peer-ip linklocal
nv set nve vxlan mlag shared-address 10.1.0.{first}
nv set evpn enable on
nv set vrf red evpn vni 999
nv set vrf blue
nv set router bgp autonomous-system 6500{n}
nv set router bgp router-id 10.0.0.{n}
nv set vrf default router bgp address-family ipv4-unicast redistribute connected enable on
nv set vrf default router bgp neighbor 10.64.{n}.0 remote-as external
"""
JUNOS = """\
set version 23.4R2
set system host-name leaf{n}
set interfaces et-0/0/0 unit 0 family inet address 10.64.{n}.1/31
set interfaces ae1 aggregated-ether-options mc-ae mc-ae-id 1
set interfaces ae1 unit 0 family ethernet-switching vlan members ten
set interfaces ae2 aggregated-ether-options mc-ae mc-ae-id 2
set interfaces ae2 unit 0 family ethernet-switching vlan members twenty
set interfaces irb unit 7 family inet address 10.9.10.1{n}/24 virtual-gateway-address 10.9.10.1
set interfaces lo0 unit 0 family inet address 10.0.0.{n}/32
set routing-options autonomous-system 6500{n}
set protocols iccp local-ip-addr 10.2.{first}.{side}
set protocols iccp peer 10.2.{first}.{other_side}
set switch-options vtep-source-interface lo0.0
set vlans ten vlan-id 10
set vlans ten l3-interface irb.7
set vlans ten vxlan vni 110
set vlans twenty vlan-id 20
"""
SONIC = json.dumps(
    {
        "DEVICE_METADATA": {"localhost": {"hostname": "leaf<n>", "bgp_asn": "6500<first>"}},
        "PORT": {"Ethernet0": {"admin_status": "up"}},
        "INTERFACE": {"Ethernet0": {}, "Ethernet0|10.64.<n>.1/31": {}},
        "LOOPBACK_INTERFACE": {"Loopback0|10.0.0.<n>/32": {}, "Loopback1|10.1.0.<first>/32": {}},
        "PORTCHANNEL": {"PortChannel1": {"admin_status": "up"}, "PortChannel2": {"admin_status": "up"}},
        "VLAN": {"Vlan10": {}, "Vlan20": {}},
        "VLAN_MEMBER": {
            "Vlan10|PortChannel1": {"tagging_mode": "untagged"},
            "Vlan20|PortChannel2": {"tagging_mode": "untagged"},
        },
        "MCLAG_DOMAIN": {"1": {"source_ip": "10.2.<first>.<side>", "peer_ip": "10.2.<first>.<other_side>"}},
        "MCLAG_INTERFACE": {"1|PortChannel1": {}, "1|PortChannel2": {}},
        "VXLAN_TUNNEL": {"vtep": {"src_ip": "10.1.0.<first>"}},
        "VXLAN_EVPN_NVO": {"nvo": {"source_vtep": "vtep"}},
        "VXLAN_TUNNEL_MAP": {"vtep|map_110_Vlan10": {"vlan": "Vlan10", "vni": "110"}},
    }
).translate({ord("{"): "{{", ord("}"): "}}", ord("<"): "{", ord(">"): "}"})
LEAVES = {"eos": EOS, "nxos": NXOS, "nvue": NVUE, "junos": JUNOS, "sonic": SONIC}
SPINE = "hostname spine\n" + "".join(
    f"interface Ethernet{n}\n   no switchport\n   ip address 10.64.{n}.0/31\n" for n in (1, 2, 3, 4)
)
VTEP = "error mlag-vtep"
VNI = "error mlag-vni"
BOND = "error mlag-bond"
GATEWAY = "error gateway-differs"
# The edit of leaf2, what is found, and a line of the fix.
MISTAKES = {
    "eos-vtep": (r"10\.1\.0\.1/", "10.1.0.2/", VTEP, "ip address 10.1.0.1/32"),
    "nxos-vtep": (r"10\.1\.0\.1/", "10.1.0.2/", VTEP, "ip address 10.1.0.1/32 secondary"),
    "nxos-no-secondary": (".*secondary\n", "", VTEP, "ip address 10.1.0.1/32 secondary"),
    "nvue-vtep": (r"10\.1\.0\.1", "10.1.0.2", VTEP, "nv set nve vxlan mlag shared-address 10.1.0.1"),
    "nvue-no-shared": (".*shared-address.*", "nv set nve vxlan enable on", VTEP, "nv config apply"),
    "sonic-vtep": (r"10\.1\.0\.1", "10.1.0.2", "warning mlag-vtep", None),
    "eos-vni": (".*vni 110\n", "", VNI, "vxlan vlan 10 vni 110"),
    "nxos-vni": (".*segment 110\n", "", VNI, None),
    "nvue-vni": (".*vni 110\n", "", VNI, "nv set bridge domain br_default vlan 10 vni 110"),
    "sonic-vni": ('"vtep.map_110[^}]*}', "", VNI, "sudo config vxlan map add vtep 10 110"),
    "eos-access": ("access vlan 20", "access vlan 10", BOND, "switchport access vlan 20"),
    "nxos-access": ("access vlan 20", "access vlan 10", BOND, "switchport access vlan 20"),
    "nvue-access": ("access 20", "access 10", BOND, "nv set interface bond2 bridge domain br_default access 20"),
    "junos-access": ("members twenty", "members ten", BOND, None),
    "sonic-access": ("Vlan20.PortChannel2", "Vlan10|PortChannel2", BOND, None),
    "eos-id": ("mlag 2", "mlag 22", "warning mlag-bond", "mlag 2"),
    "eos-no-id": (".*mlag 2\n", "", "warning mlag-bond", "mlag 2"),
    "nxos-id": ("vpc 2", "vpc 22", "warning mlag-bond", "no vpc 22"),
    "nvue-id": ("id 2$", "id 22", "warning mlag-bond", "nv set interface bond2 bond mlag id 2"),
    "junos-id": ("ae-id 2", "ae-id 22", "warning mlag-bond", JUNOS.splitlines()[5]),
    "sonic-no-id": (', "1.PortChannel2": {}', "", "warning mlag-bond", None),
    "eos-gateway": (r"10\.9\.10\.1/", "10.9.10.254/", GATEWAY, "ip address virtual 10.9.10.1/24"),
    "nxos-gateway": (r"10\.9\.10\.1/", "10.9.11.1/", GATEWAY, "ip address 10.9.10.1/24"),
    "nvue-gateway": (r"10\.9\.10\.1/", "10.9.10.254/", GATEWAY, "nv set interface vlan10 ip vrr address 10.9.10.1/24"),
    "junos-gateway": (r"10\.9\.10\.1$", "10.9.10.254", GATEWAY, None),
    "eos-vrf": ("vrf red(?=\n   ip)", "vrf blue", GATEWAY, "vrf red"),
    "eos-no-vrf": ("^   vrf red\n(?=   ip)", "", GATEWAY, "vrf red"),
    "nxos-vrf": ("member red", "member blue", GATEWAY, "vrf member red"),
    "nvue-vrf": ("ip vrf red", "ip vrf blue", GATEWAY, "nv set interface vlan10 ip vrf red"),
    "eos-learned": (".*redistribute learned\n", "", "warning evpn-export", "redistribute learned"),
    "nxos-own-typo": ("^  vni 999", "  vni 99", "error vni-mismatch", "vni 999"),
    "nvue-silent": (
        ".*redistribute.*\n",
        "",
        "error loopback-unreachable",
        "nv set vrf default router bgp address-family ipv4-unicast network 10.0.0.2/32",
    ),
}


def leaves(nos, numbers=(1, 2, 3, 4)):
    return {n: LEAVES[nos].format(n=n, first=n - (n + 1) % 2, side=(n + 1) % 2, other_side=n % 2) for n in numbers}


def with_edit(texts, pattern, new, number=2):
    return texts | {number: replaced(pattern, new)(texts[number])}


def switches(nos, texts):
    found = [read_text(f"leaf{n}", "config", text, nos) for n, text in texts.items()]
    return [*found, read_text("spine", "config", SPINE, "eos")]


def judged(findings):
    """Leave out the MTUs, which these configs don't set."""
    return [one for one in serious(findings) if one.rule != "mtu"]


def review(nos, texts):
    return judged(findings_of(switches(nos, texts)))


def verdicts(findings):
    return [(f"{one.severity} {one.rule}", *sorted(one.devices)) for one in findings]


@pytest.mark.parametrize("nos", LEAVES)
@pytest.mark.parametrize("numbers", [(1, 2, 3, 4), (1, 4)], ids=["two pairs", "half of each"])
def test_sound_pairs_are_no_fault(nos, numbers):
    assert review(nos, leaves(nos, numbers)) == []


@pytest.mark.parametrize("case", MISTAKES)
def test_a_mistake_is_found_and_cured(case):
    nos = case.partition("-")[0]
    pattern, new, found, line = MISTAKES[case]
    texts = with_edit(leaves(nos), pattern, new)
    findings = review(nos, texts)
    assert verdicts(findings) == [(found, "leaf2")]
    commands = findings[0].commands
    assert line in map(str.strip, commands) if line else not commands
    if line and nos != "sonic":
        assert review(nos, texts | {2: with_commands("config", texts[2], commands)}) == []


@pytest.mark.parametrize("case", ["eos-vtep", "nvue-vtep", "nvue-access", "nxos-gateway", "nvue-vrf"])
def test_a_tie_names_both_and_has_no_lines(case):
    nos = case.partition("-")[0]
    pattern, new, found, _ = MISTAKES[case]
    findings = review(nos, with_edit(leaves(nos, (1, 2)), pattern, new))
    assert verdicts(findings) == [(found, "leaf1", "leaf2")]
    assert "nothing shows which" in findings[0].message
    assert findings[0].commands == ()


@pytest.mark.parametrize("number", [1, 2])
def test_of_two_switches_the_one_that_contradicts_itself_is_wrong(number):
    texts = with_edit(leaves("nxos", (1, 2)), "^  vni 999", "  vni 99", number)
    (finding,) = review("nxos", texts)
    assert finding.devices == (f"leaf{number}",)
    assert finding.commands == ("vrf context red", "  no vni 99", "  vni 999")


def test_of_two_consistent_switches_neither_gets_the_others_vni():
    (finding,) = review("nxos", with_edit(leaves("nxos", (1, 2)), "999", "998"))
    assert (finding.rule, sorted(finding.devices), finding.commands) == ("vni-mismatch", ["leaf1", "leaf2"], ())


def test_eos_peers_may_have_their_own_vteps_beside_the_shared_one():
    both = "source-interface Loopback0\n   vxlan mlag source-interface Loopback1"
    texts = {n: text.replace("source-interface Loopback1", both) for n, text in leaves("eos").items()}
    assert review("eos", texts) == []
    assert verdicts(review("eos", with_edit(texts, r"10\.1\.0\.1/", "10.1.0.2/"))) == [(VTEP, "leaf2")]
    (finding,) = review("eos", with_edit(texts, ".*vxlan mlag source.*\n", ""))
    assert (finding.devices, finding.commands) == (("leaf2",), ())


def test_multihomed_leaves_have_their_own_vteps():
    without_mlag = replaced(r".*(mlag|domain-id|peer-address|10\.2\.0\.).*\n", "")
    own_source = replaced("source-interface Loopback1", "source-interface Loopback0")
    assert review("eos", {n: own_source(without_mlag(text)) for n, text in leaves("eos", (1, 3)).items()}) == []


def test_another_site_may_use_a_vni_for_another_subnet():
    texts = {n: text.replace("10.9.10.", "10.8.10.") if n > 2 else text for n, text in leaves("eos").items()}
    assert review("eos", texts) == []


def test_the_cabling_shows_swapped_ids():
    texts = with_edit(leaves("nvue"), "id ([12])$", lambda match: f"id {3 - int(match[1])}")
    cabled = {(f"leaf{n}", f"swp{port}"): f"server{port}" for n in (1, 2) for port in (1, 2)}
    context = ConfigContext(network=replace(context_of(switches("nvue", texts)).network, cabled_devices=cabled))
    findings = judged([finding for rule in ROUTING_RULES for finding in rule.findings(context)])
    assert [(one.severity, one.subject) for one in findings] == [("error", "leaf2 bond1"), ("error", "leaf2 bond2")]


@pytest.mark.parametrize(("name", "severity"), [("leaf002", "error"), ("spine001", "warning")])
def test_a_missing_rewrite_is_named(name, severity):
    texts = {}
    for switch, files in nxos_configs().items():
        text = files["nxos.cfg"].replace("420000000", "6500").replace("65000:10001", "auto")
        rewrite = "" if switch == name else "      rewrite-evpn-rt-asn\n"
        texts[switch] = text.replace("extended\n", f"extended\n{rewrite}")

    def findings():
        return serious(findings_of([read_text(switch, "nxos.cfg", text) for switch, text in texts.items()]))

    (finding,) = findings()
    assert verdicts([finding]) == [(f"{severity} route-target", name)]
    assert "lacks `rewrite-evpn-rt-asn`" in finding.message
    texts[name] = with_commands("nxos.cfg", texts[name], finding.commands)
    assert findings() == []
