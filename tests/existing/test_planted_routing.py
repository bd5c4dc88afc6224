"""A mistake in one switch's links, BGP or EVPN is found once, on that switch and line, and its fix's lines cure it."""

import json
import re
from functools import cache
from typing import NamedTuple

import pytest
from support import reference, sonic_shell
from support.nxos_fabric import nxos_configs
from support.roce_review import replaced, serious, with_commands
from support.routing_review import read_switch, routing_findings
from support.switch_configs import configs


class Mistake(NamedTuple):
    switch: str
    pattern: str
    new: str
    found: str
    """The severity and the rule."""
    line: str = ""
    """What the blamed line holds."""
    count: int = 1
    """How many matches are changed, or 0 for all."""


LEAF = "leaf001"
SPINE = "spine001"
ADDRESS = "error address-unique"
NEIGHBOR = "error bgp-neighbor"
ASN = "error bgp-asn"
ECMP = "error ecmp-width"
TARGET = "error route-target"
EVERYWHERE = {
    "address": Mistake(LEAF, r"10\.64\.0\.249/31", "10.64.9.249/31", ADDRESS, "10.64.9.249"),
    "spine-address": Mistake(SPINE, r"10\.64\.0\.248/31", "10.46.0.248/31", ADDRESS, "10.46.0.248"),
    "far-ends-address": Mistake(LEAF, r"10\.64\.0\.249/31", "10.64.0.248/31", ADDRESS, "10.64.0.248"),
    "neighbor": Mistake(LEAF, r"10\.64\.0\.248\b", "10.64.7.248", NEIGHBOR, "10.64.7.248", 0),
    "own-asn": Mistake(LEAF, "4200000001", "4200000077", ASN, "4200000077", 0),
    "another-leafs-asn": Mistake(LEAF, "4200000001", "4200000002", ASN, "4200000002", 0),
    "spine-asn": Mistake(SPINE, "4200000000", "4200000099", ASN, "4200000099", 0),
    "remote-as": Mistake(SPINE, "4200000001", "4200000055", ASN, "4200000055"),
    "router-id": Mistake(
        LEAF, r"(router-id:? )10\.0\.0\.1$", r"\g<1>10.0.0.2", "error router-id-unique", "10.0.0.2", 0
    ),
    "vni": Mistake(LEAF, r"(?<!65000:)(?<!\d)10001(?!\d)", "10009", "error vni-mismatch", "10009", 0),
    "route-target": Mistake(LEAF, "65000:10001", "65000:10009", TARGET, "10009", 0),
    "another-tenants-target": Mistake(LEAF, "65000:10001", "65000:10003", TARGET, "10003", 0),
}
FRR = {
    "ecmp": Mistake(LEAF, "maximum-paths 4", "maximum-paths 2", ECMP, "maximum-paths 2"),
    "wider-ecmp": Mistake(LEAF, "maximum-paths 4", "maximum-paths 32", "warning setting-differs", "paths 32"),
    "no-neighbor": Mistake(SPINE, r"^ +neighbor 10\.64\.0\.249 .*\n", "", NEIGHBOR, "router bgp", 0),
    "leak": Mistake(
        LEAF, r"^( +route-target import.* )65000:10001\n", r"\g<0>\g<1>65000:10003\n", "warning route-target", "import"
    ),
}
UPLINK = r'("Ethernet496": .*"%s": )"\w+"'
MISTAKES = {
    "eos": FRR
    | {
        "mtu": Mistake(LEAF, "mtu 9214", "mtu 1500", "error mtu", "mtu 1500"),
        "spine-mtu": Mistake(SPINE, "mtu 9214", "mtu 9000", "error mtu", "mtu 9000", 0),
        "host-mtu": Mistake(LEAF, "mtu 9000", "mtu 1500", "warning setting-differs", "mtu 1500", 0),
        "speed": Mistake(SPINE, r"speed (auto )?400g-4", "speed 200g-4", "error speed-mismatch", "200g"),
        "shut": Mistake(
            LEAF, r"^ +ip address 10\.64\.0\.249/31\n", r"\g<0>   shutdown\n", "warning link-shut", "shutdown"
        ),
        "default-ecmp": Mistake(LEAF, r"^ +maximum-paths 4\n", "", ECMP, "router bgp"),
        "loopback": Mistake(LEAF, r"ip address 10\.0\.0\.1/32", "ip address 10.0.9.1/32", NEIGHBOR, "10.0.9.1"),
        "another-loopback": Mistake(LEAF, r"ip address 10\.0\.0\.1/32", "ip address 10.0.0.2/32", ADDRESS, "10.0.0.2"),
        "overlay-neighbor": Mistake(LEAF, r"10\.2\.0\.0\b", "10.2.0.9", NEIGHBOR, "10.2.0.9", 0),
        "family": Mistake(LEAF, r"^ +neighbor EVPN activate\n", "", "error bgp-family"),
        "local-as": Mistake(
            LEAF,
            r"^ +neighbor FABRIC bfd\n",
            r"\g<0>   neighbor FABRIC local-as 65009 no-prepend replace-as\n",
            ASN,
            "65009",
        ),
        "no-source": Mistake(LEAF, r"^.*EVPN update-source.*\n", "", "warning bgp-neighbor", "neighbor 10.2.0.0"),
        "bfd": Mistake(LEAF, r"^ +neighbor FABRIC bfd\n", "", "warning bfd-mismatch"),
        "undefined": Mistake(
            LEAF, "FABRIC route-map DRAIN", "FABRIC route-map DRIAN", "warning undefined-reference", "DRIAN"
        ),
        "host-vrf": Mistake(LEAF, r"^   vrf Vrf_red\n(?=   ip)", "", "warning host-vrf", "interface Ethernet"),
        "no-vni": Mistake(LEAF, r"^ +vxlan vrf Vrf_red vni.*\n", "", "warning evpn-export"),
        "next-hop": Mistake(SPINE, r"^.*next-hop-unchanged\n", "", "warning evpn-next-hop", "neighbor"),
        "bad-prefix": Mistake(LEAF, r"network 10\.0\.0\.1/32", "network 10.0.0.0.1/32", "error bad-prefix", "network"),
    },
    "nxos": FRR
    | {
        "no-neighbor": Mistake(SPINE, r"^  neighbor 10\.64\.0\.249\n(    .*\n)+", "", NEIGHBOR, "router bgp"),
        "leak": Mistake(
            LEAF,
            r"^( +route-target import )65000:10001 evpn\n",
            r"\g<0>\g<1>65000:10003 evpn\n",
            "warning route-target",
            "import",
        ),
        "mtu": Mistake(LEAF, "mtu 9216", "mtu 1500", "error mtu", "mtu 1500"),
        "default-mtu": Mistake(SPINE, r"^  mtu 9216\n", "", "error mtu", "interface Ethernet1/2"),
        "host-mtu": Mistake(LEAF, "mtu 9000", "mtu 1500", "warning setting-differs", "mtu 1500", 0),
        "speed": Mistake(SPINE, "speed 400000", "speed 100000", "error speed-mismatch", "100000"),
        "fec": Mistake(SPINE, "fec rs-fec", "fec off", "error fec-mismatch", "fec off"),
        "shut": Mistake(LEAF, r"(249/31\n)  no shutdown", r"\1  shutdown", "warning link-shut", "shutdown"),
        "default-ecmp": Mistake(LEAF, r"^ +maximum-paths 4\n", "", ECMP, "router bgp"),
        "loopback": Mistake(LEAF, r"ip address 10\.0\.0\.1/32", "ip address 10.0.9.1/32", NEIGHBOR, "10.0.9.1"),
        "another-loopback": Mistake(LEAF, r"ip address 10\.0\.0\.1/32", "ip address 10.0.0.2/32", ADDRESS, "10.0.0.2"),
        "overlay-neighbor": Mistake(LEAF, r"10\.2\.0\.0\b", "10.2.0.9", NEIGHBOR, "10.2.0.9"),
        "family": Mistake(LEAF, r"^ +address-family l2vpn evpn\n.*\n", "", "error bgp-family"),
        "local-as": Mistake(LEAF, r"^    bfd\n", r"\g<0>    local-as 65009\n", ASN, "65009"),
        "no-source": Mistake(LEAF, r"^ +update-source.*\n", "", "warning bgp-neighbor", "neighbor 10.2.0.0"),
        "bfd": Mistake(LEAF, r"^    bfd\n", "", "warning bfd-mismatch"),
        "password": Mistake(LEAF, r"^    bfd\n", r"\g<0>    password 3 0a1b2c\n", "error bgp-password", "password"),
        "undefined": Mistake(LEAF, "DRAIN out", "DRIAN out", "warning undefined-reference", "DRIAN"),
        "host-vrf": Mistake(LEAF, r"^  vrf member red\n", "", "warning host-vrf", "interface Ethernet1/1"),
        "uplink-vrf": Mistake(
            LEAF, r"^  ip address 10\.64\.0\.249", r"  vrf member red\n\g<0>", NEIGHBOR, "Ethernet1/61"
        ),
        "no-vni": Mistake(LEAF, r"^  (vni 10001 l3|member vni 10001 .*)\n", "", "warning evpn-export", "", 0),
        "no-hosts": Mistake(LEAF, r"^ +network 10\.128.*\n", "", "warning hosts-not-announced", "vrf red"),
        "bad-prefix": Mistake(LEAF, r"network 10\.0\.0\.1/32", "network 10.0.0.0.1/32", "error bad-prefix", "network"),
    },
    "junos": {
        "mtu": Mistake(LEAF, "mtu 9216", "mtu 1514", "error mtu", "mtu 1514"),
        "host-mtu": Mistake(LEAF, "mtu 9014", "mtu 1514", "warning setting-differs", "mtu 1514"),
        "speed": Mistake(SPINE, "speed 400g", "speed 200g", "error speed-mismatch", "200g"),
        "shut": Mistake(LEAF, r"\Z", "set interfaces et-0/0/62:0 disable\n", "warning link-shut", "disable"),
        "fec": Mistake(LEAF, r"\Z", "set interfaces et-0/0/62:0 ether-options fec none\n", "error fec-mismatch", "fec"),
        "ecmp": Mistake(LEAF, r"^set protocols bgp multipath.*\n", "", ECMP),
        "no-neighbor": Mistake(SPINE, r"^.* neighbor 10\.64\.0\.249 .*\n", "", NEIGHBOR, "bgp", 0),
        "loopback": Mistake(LEAF, r"address 10\.0\.0\.1/32", "address 10.0.9.1/32", NEIGHBOR, "10.0.9.1"),
        "next-hop": Mistake(SPINE, " no-nexthop-change", "", "warning evpn-next-hop", "neighbor"),
        "bfd": Mistake(LEAF, r"^.*UPLINKS bfd.*\n", "", "warning bfd-mismatch", "", 0),
    },
    "cumulus": {
        "vtep": Mistake(LEAF, r"source: \{address: 10\.0\.0\.1", r"\g<0>7", "error vtep-source", "10.0.0.17"),
        "mtu": Mistake(LEAF, "mtu: 9216", "mtu: 1500", "error mtu", "mtu: 1500"),
        "speed": Mistake(SPINE, "speed: 400G", "speed: 200G", "warning speed-mismatch", "200G"),
        "fec": Mistake(SPINE, "fec: rs", "fec: 'off'", "warning fec-mismatch", "fec"),
        "loopback": Mistake(LEAF, r"(address:\s+\{?\"10\.0\.0\.1)/32", r"\g<1>7/32", "error vtep-source", "10.0.0.1"),
        "bfd": Mistake(LEAF, r"^ +bfd: \{profile: FABRIC\}\n", "", "warning bfd-mismatch"),
        "no-export": Mistake(
            LEAF, r"(Vrf_red:\n +evpn:[\s\S]*?)^ {16}route-export: .*\n", r"\1", "warning evpn-export", "bgp"
        ),
        "ecmp": Mistake(LEAF, "ebgp: 4", "ebgp: 2", ECMP, "ebgp: 2"),
    },
    "sonic": FRR
    | {
        "mtu": Mistake(LEAF, UPLINK % "mtu", r'\1"1500"', "error mtu", "Ethernet496"),
        "speed": Mistake(LEAF, UPLINK % "speed", r'\1"200000"', "error speed-mismatch", "Ethernet496"),
        "fec": Mistake(LEAF, UPLINK % "fec", r'\1"none"', "error fec-mismatch", "Ethernet496"),
        "shut": Mistake(LEAF, UPLINK % "admin_status", r'\1"down"', "warning link-shut", "Ethernet496"),
        "no-export": Mistake(LEAF, r"^ +advertise ipv4 unicast\n", "", "warning evpn-export", "router bgp"),
        "family": Mistake(LEAF, r"(l2vpn evpn\n) +neighbor FABRIC activate\n", r"\1", "error bgp-family"),
    },
}
IN_PLAIN_FRR = {kind: EVERYWHERE[kind] for kind in ("own-asn", "remote-as", "router-id", "vni", "route-target")} | {
    "ecmp": FRR["ecmp"],
    "mtu": Mistake(SPINE, "swp1 mtu 9216", "swp1 mtu 1500", "error mtu", "mtu 1500"),
}
J_LEAF = "GPU-R1-L1"
IN_JUNIPERS = {
    "mtu": Mistake("spine1", "mtu 9170", "mtu 1500", "error mtu", "mtu 1500"),
    "every-mtu": Mistake("spine1", "mtu 9170", "mtu 9000", "error mtu", "mtu 9000", 0),
    "speed": Mistake("spine1", "speed 400g", "speed 200g", "error speed-mismatch", "200g"),
    "shut": Mistake("spine1", r"^ +et-0/0/0:0 \{\n", r"\g<0>disable;\n", "warning link-shut", "disable"),
    "address": Mistake(J_LEAF, r"10\.0\.2\.177/31", "10.0.3.177/31", ADDRESS, "10.0.3.177"),
    "spine-address": Mistake("spine1", r"10\.0\.2\.176/31", "10.0.2.76/31", ADDRESS, "10.0.2.76"),
    "address-and-source": Mistake(J_LEAF, r"10\.0\.2\.177\b", "10.0.2.251", ADDRESS, "10.0.2.251", 0),
    "another-links-address": Mistake(J_LEAF, r"10\.0\.2\.177/31", "10.0.2.135/31", ADDRESS, "10.0.2.135"),
    "far-ends-address": Mistake(J_LEAF, r"10\.0\.2\.177/31", "10.0.2.176/31", ADDRESS, "10.0.2.176"),
    "prefix-length": Mistake(J_LEAF, r"10\.0\.2\.177/31", "10.0.2.177/30", "warning address-unique", "/30"),
    "host-prefix": Mistake(J_LEAF, r"10\.0\.2\.177/31", "10.0.2.177/32", ADDRESS, "177/32"),
    "neighbor": Mistake(J_LEAF, r"neighbor 10\.0\.2\.176", "neighbor 10.0.2.76", NEIGHBOR, "10.0.2.76"),
    "overlay-neighbor": Mistake("spine1", r"neighbor 10\.0\.1\.9\b", "neighbor 10.0.1.99", NEIGHBOR, "10.0.1.99"),
    "source": Mistake(J_LEAF, r"local-address 10\.0\.2\.177", "local-address 10.0.2.77", NEIGHBOR, "10.0.2.77"),
    "loopback": Mistake(J_LEAF, r"address 10\.0\.1\.9/32", "address 10.0.1.99/32", NEIGHBOR, "10.0.1.99"),
    "another-loopback": Mistake(J_LEAF, r"address 10\.0\.1\.9/32", "address 10.0.1.10/32", ADDRESS, "10.0.1.10"),
    "peer-as": Mistake(J_LEAF, "peer-as 108", "peer-as 118", ASN, "118"),
    "own-asn": Mistake(J_LEAF, r"(autonomous-system \{?\s*)208", r"\g<1>209", ASN, "209"),
    "router-id": Mistake(
        J_LEAF, r"router-id 10\.0\.1\.9", "router-id 10.0.1.10", "error router-id-unique", "10.0.1.10"
    ),
    "ecmp": Mistake(J_LEAF, r"^ +multipath \{\n.*\n +\}\n", "", ECMP, "", 0),
    "no-multipath-in-one-group": Mistake(J_LEAF, r"^ +multipath \{\n.*\n +\}\n", "", ECMP),
    "no-peer-as": Mistake(J_LEAF, r"^ +peer-as 108;\n", "", "error config-slip", "neighbor"),
    "no-load-balancing": Mistake(J_LEAF, r"^ +export PFE-LB;\n", "", ECMP),
    "one-as": Mistake(J_LEAF, r"^ +multiple-as;\n", "", ECMP, "", 0),
    "vni": Mistake(J_LEAF, "vni 20001", "vni 20009", "error vni-mismatch", "20009"),
    "another-tenants-vni": Mistake("GPU-R2-L1", "vni 20001", "vni 20002", "error vni-mismatch", "20002"),
    "route-target": Mistake(J_LEAF, "target:20001:1", "target:20009:1", TARGET, "20009", 0),
    "another-tenants-target": Mistake("GPU-R2-L1", "target:20001:1", "target:20002:1", TARGET, "20002", 0),
    "undefined": Mistake(J_LEAF, "export PFE-LB", "export PFE-BL", "warning undefined-reference", "PFE-BL"),
}


WORDS_ALONE = {"undefined", "bad-prefix", "host-vrf", "leak", "wider-ecmp"}
"""No config shows what these should be, or else it may be meant."""
KEEP_THEIR_ASN = ("eos", "nxos", "sonic")
"""Their `local-as` would hide that a leaf refuses the routes of the leaf whose AS it has."""


def two_tier(nos):
    return nxos_configs() if nos == "nxos" else configs(f"{nos}-two-tier")


@cache
def junipers():
    texts = [
        path.read_text(encoding="utf-8")
        for path in sorted(reference("running-configs/juniper-jvd/ai-backend").iterdir())
    ]
    return {text.partition("host-name ")[2].partition(";")[0]: {"junos.conf": text} for text in texts}


def planted(bundle, mistake):
    files = {}
    for file, text in bundle[mistake.switch].items():
        files[file] = re.sub(mistake.pattern, mistake.new, text, count=mistake.count, flags=re.MULTILINE)
    assert files != bundle[mistake.switch], mistake.pattern
    return bundle | {mistake.switch: files}


def the_finding(bundle, mistake):
    findings = serious(routing_findings(bundle))
    assert [f"{finding.severity} {finding.rule}" for finding in findings] == [mistake.found], findings
    finding = findings[0]
    assert tuple(finding.devices) == (mistake.switch,), finding
    path, _, line = finding.input_place.rpartition(":")
    folder, _, file = path.partition("/")
    assert folder == mistake.switch
    assert mistake.line in bundle[folder][file].splitlines()[int(line) - 1]
    if finding.rule not in ("undefined-reference", "bad-prefix", "vtep-source", "config-slip"):
        assert any(f"{name}/" in finding.message for name in bundle if name != folder), "it names no other's line"
    return finding


def fixed(files, commands):
    if "config_db.json" not in files:
        return {file: with_commands(file, text, commands) for file, text in files.items()}
    tables = json.loads(files["config_db.json"])
    sent = sonic_shell.apply(commands, tables)
    return {
        "config_db.json": json.dumps(tables, indent=1),
        "frr.conf": with_commands("frr.conf", files["frr.conf"], [sent]),
    }


@pytest.mark.parametrize(("nos", "kind"), [(nos, kind) for nos in MISTAKES for kind in EVERYWHERE | MISTAKES[nos]])
def test_a_mistake_in_our_configs(nos, kind):
    mistake = (EVERYWHERE | MISTAKES[nos])[kind]
    bundle = planted(two_tier(nos), mistake)
    finding = the_finding(bundle, mistake)
    has_no_lines = kind in WORDS_ALONE or (kind == "another-leafs-asn" and nos in KEEP_THEIR_ASN)
    assert finding.commands or has_no_lines
    if finding.commands:
        cured = bundle | {mistake.switch: fixed(bundle[mistake.switch], finding.commands)}
        assert serious(routing_findings(cured)) == [], finding.commands
        switch = read_switch(mistake.switch, cured[mistake.switch])
        assert switch.is_whole
        assert not switch.unread


@pytest.mark.parametrize("kind", IN_JUNIPERS)
def test_a_mistake_in_junipers_back_end(kind):
    mistake = IN_JUNIPERS[kind]
    bundle = planted(junipers(), mistake)
    finding = the_finding(bundle, mistake)
    if kind in ("own-asn", "router-id", "source"):
        cured = bundle | {mistake.switch: fixed(bundle[mistake.switch], finding.commands)}
        assert serious(routing_findings(cured)) == [], finding.commands


@pytest.mark.parametrize("kind", IN_PLAIN_FRR)
def test_a_mistake_in_plain_frr(kind):
    the_finding(planted(configs("frr-two-tier"), IN_PLAIN_FRR[kind]), IN_PLAIN_FRR[kind])


@pytest.mark.parametrize("nos", MISTAKES)
def test_leaves_that_share_an_asn_with_their_spines_consent(nos):
    edit = replaced("4200000003", "4200000001")
    bundle = {
        name: {file: edit(text) if "4200000003" in text else text for file, text in files.items()}
        for name, files in two_tier(nos).items()
    }
    the_finding(bundle, Mistake("leaf003", "", "", "error asn-plan", "4200000001"))


def test_the_nxos_fabric_is_sound_and_wholly_read():
    assert routing_findings(nxos_configs()) == []
