"""What cuts a leaf or a tenant off from the overlay is found once, on that switch, and its fix's lines cure it."""

import json
import re
import shlex
from functools import cache

import pytest
from support import reference, reference_module, sonic_shell
from support.nvue_schema import schema_takes
from support.nxos_fabric import nxos_configs
from support.roce_review import main_file, read_text, replaced, serious, with_commands
from support.routing_review import findings_of, read_switch, routing_findings
from support.small_fabric import LEAVES, SPINES, config
from support.switch_configs import configs

from fabricdesign.running.dialects import fix_lines
from fabricdesign.running.model.changes import JoinVrf

LEAF = "leaf001"
SPINE = "spine001"
OFF = "error feature-off"
COMMUNITIES = "error evpn-communities"
MULTIHOP = "error bgp-multihop"
LOOPBACK = "error loopback-unreachable"
UDP = "error vxlan-port"
NEIGHBOR = "error bgp-neighbor"
NO_VNI = "warning evpn-export"
NO_LINES = False


def without(pattern):
    return rf"^.*{pattern}.*\n", ""


def after(pattern, line):
    return rf"{pattern}\n", rf"\g<0>{line}\n"


UNANNOUNCED = (LEAF, without(r"network 10\.0\.0\.1/32"), LOOPBACK)
# The switch, the edit, what is found, and whether the fix has lines.
MISTAKES = {
    "eos-communities": (LEAF, without("EVPN send-community"), COMMUNITIES),
    "eos-standard-only": (SPINE, ("EVPN send-community", r"\g<0> standard"), COMMUNITIES),
    "eos-multihop": (LEAF, without("ebgp-multihop"), MULTIHOP),
    "eos-unannounced": UNANNOUNCED,
    "eos-vrf-routing": (LEAF, without("ip routing vrf Vrf_red"), OFF),
    "eos-tunnel-shut": (LEAF, after("interface Vxlan1", "   shutdown"), OFF),
    "eos-no-source": (LEAF, without("vxlan source-interface"), OFF, NO_LINES),
    "eos-loopback-shut": (LEAF, after("^interface Loopback0", "   shutdown"), LOOPBACK),
    "eos-rd": (LEAF, without(r"rd 10\.0\.0\.1:3002"), OFF),
    "eos-udp": (LEAF, ("udp-port 4789", "udp-port 4790"), UDP),
    "nxos-communities": (SPINE, ("send-community extended", "send-community"), COMMUNITIES),
    "nxos-multihop": (LEAF, without("ebgp-multihop"), MULTIHOP),
    "nxos-unannounced": UNANNOUNCED,
    "nxos-tunnel-shut": (LEAF, (r"(nve1\n)  no shutdown\n", r"\1"), OFF),
    "nxos-reachability": (LEAF, without("host-reachability"), OFF),
    "nxos-feature-bgp": (LEAF, without("feature bgp"), OFF),
    "nxos-feature-overlay": (LEAF, without("feature nv overlay"), OFF),
    "nxos-evpn": (SPINE, without("nv overlay evpn"), OFF),
    "nxos-retain": (SPINE, without("retain route-target"), OFF),
    "nxos-no-overlay-sessions": (SPINE, (r"^  neighbor 10\.0\.0\.\d\n(    .*\n)+", ""), NEIGHBOR),
    "eos-no-overlay-sessions": (LEAF, without(r"neighbor 10\.2\.0\.\d "), NEIGHBOR),
    "junos-no-overlay-sessions": (SPINE, without("group EVPN"), NEIGHBOR),
    "junos-multihop": (LEAF, without("EVPN multihop"), MULTIHOP),
    "junos-unannounced": (LEAF, without("export UNDERLAY"), LOOPBACK, NO_LINES),
    "junos-rd": (LEAF, without("Vrf_red route-distinguisher"), OFF, NO_LINES),
    "junos-type": (LEAF, ("UPLINKS type external", "UPLINKS type internal"), "error bgp-asn"),
    "junos-vni": (LEAF, without("Vrf_red protocols evpn"), NO_VNI),
    "cumulus-unannounced": (LEAF, (r'^ +network:\n +"10\.0\.0\.1/32".*\n', ""), LOOPBACK),
    "cumulus-tunnel-off": (LEAF, (r"\Z", "nv set nve vxlan state disabled\n"), OFF),
    "cumulus-evpn-absent": (LEAF, (r"\Z", "nv unset evpn\n"), OFF),
    "cumulus-evpn-off": (LEAF, (r"\Z", "nv set evpn state disabled\n"), OFF),
    "cumulus-bgp-off": (LEAF, (r"\Z", "nv set router bgp state disabled\n"), OFF),
    "cumulus-udp": (LEAF, (r"\Z", "nv set nve vxlan port 8472\n"), UDP),
    "cumulus-vni": (LEAF, (r"\Z", "nv unset vrf Vrf_red evpn\n"), NO_VNI),
    "sonic-all-vni": (LEAF, without("advertise-all-vni"), OFF),
    "sonic-unannounced": UNANNOUNCED,
    "sonic-communities": (LEAF, after("advertise-all-vni", "  no neighbor FABRIC send-community"), COMMUNITIES),
    "frr-all-vni": (LEAF, without("advertise-all-vni"), OFF),
    "frr-udp": (LEAF, ("dstport 4789", "dstport 8472"), UDP, NO_LINES),
}


def fabric(nos):
    return nxos_configs() if nos == "nxos" else configs(f"{nos}-two-tier")


def edited(bundle, name, pattern, new):
    """Edit the one file of a switch that has the pattern."""
    (file,) = [file for file, text in bundle[name].items() if re.search(pattern, text, re.MULTILINE)]
    return bundle | {name: bundle[name] | {file: replaced(pattern, new)(bundle[name][file])}}


def cured(files, commands):
    if "config_db.json" not in files:
        file = main_file(files)
        return files | {file: with_commands(file, files[file], commands)}
    tables = json.loads(files["config_db.json"])
    sent = sonic_shell.apply(commands, tables)
    return {"config_db.json": json.dumps(tables), "frr.conf": with_commands("frr.conf", files["frr.conf"], [sent])}


def only_finding(findings, name, found):
    assert [(f"{one.severity} {one.rule}", *one.devices) for one in serious(findings)] == [(found, name)]
    return serious(findings)[0]


@cache
def planted(case):
    name, edit, found, *_ = MISTAKES[case]
    bundle = edited(fabric(case.partition("-")[0]), name, *edit)
    return bundle, only_finding(routing_findings(bundle), name, found)


@pytest.mark.parametrize("case", MISTAKES)
def test_a_mistake_is_found_and_cured(case):
    name, _, _, *has_lines = MISTAKES[case]
    bundle, finding = planted(case)
    assert bool(finding.commands) == all(has_lines)
    if finding.commands:
        left = serious(routing_findings(bundle | {name: cured(bundle[name], finding.commands)}))
        # A session that is modeled on its neighbor's is judged for BFD afterward.
        assert [one for one in left if one.rule != "bfd-mismatch"] == [], finding.commands


def lines_of(nos):
    return [line for case in MISTAKES if case.startswith(nos) for line in planted(case)[1].commands]


def test_the_lines_fit_the_vendors_models():
    schema = json.loads(reference("nos/nvue/data/nvue-5.16.json").read_text())
    for line in (*lines_of("cumulus"), "nv set vrf default router bgp peer-group EV multihop-ttl 3"):
        assert line == "nv config apply" or schema_takes(schema, shlex.split(line)[2:]), line
    assert reference_module("nos/junos/validate.py").check("\n".join(lines_of("junos"))) == []


@pytest.mark.parametrize(
    ("nos", "name", "edit"),
    [
        ("eos", LEAF, ("EVPN send-community", r"\g<0> standard extended")),
        ("eos", LEAF, ("EVPN send-community", "default send-community")),
        ("eos", LEAF, (r"network 10\.0\.0\.1/32", "redistribute connected")),
        ("nxos", LEAF, ("ebgp-multihop 3", "disable-connected-check")),
        ("nxos", LEAF, ("send-community extended", "send-community both")),
        ("nxos", LEAF, without("(feature |nv overlay evpn)")),
    ],
)
def test_another_way_to_say_it_is_no_fault(nos, name, edit):
    assert serious(routing_findings(edited(fabric(nos), name, *edit))) == []


def with_vteps(last_octets, paired=()):
    bundle = dict(nxos_configs())
    for number, octet in enumerate(last_octets, 1):
        name = f"leaf00{number}"
        address = f"10.1.0.{octet}/32"
        loopback = f"interface loopback1\n  ip address {address}\n" + ("vpc domain 7\n" if number in paired else "")
        bundle = edited(bundle, name, "source-interface loopback0", "source-interface loopback1")
        bundle = edited(bundle, name, "^line vty", loopback + "line vty")
        bundle = edited(bundle, name, *after(r"network 10\.0\.0\.\d/32", "    aggregate-address 10.1.0.0/24"))
    return bundle


def test_only_a_pair_may_share_a_vtep_address():
    assert routing_findings(with_vteps([1, 3, 3], paired=(2, 3))) == []
    finding = only_finding(routing_findings(with_vteps([1, 3, 3])), "leaf002", "error vtep-unique")
    assert finding.commands == ("interface loopback1", "  ip address 10.1.0.2/32")


def test_swapped_addresses_are_told_by_the_descriptions():
    swap = {"10.64.0.249/31": "10.64.0.253/31", "10.64.0.253/31": "10.64.0.249/31"}
    bundle = edited(nxos_configs(), LEAF, "|".join(swap), lambda match: swap[match[0]])
    finding = only_finding(routing_findings(bundle), LEAF, "warning address-swapped")
    assert finding.commands[:4] == (
        "interface Ethernet1/61",
        "  no ip address",
        "interface Ethernet1/63",
        "  no ip address",
    )
    assert routing_findings(bundle | {LEAF: cured(bundle[LEAF], finding.commands)}) == []


@pytest.mark.parametrize(
    ("address", "is_wrong"), [("10.9.2.1/24", False), ("10.9.3.254/24", True), ("10.9.2.1/16", True)]
)
def test_a_subnet_of_hosts_is_on_one_leaf(address, is_wrong):
    texts = {name: config("eos", name) for name in LEAVES + SPINES}
    for name in LEAVES:
        vlan = f"interface Vlan9\n   ip address {address if name == 'leaf2' else f'10.9.{name[-1]}.1/24'}\n"
        texts[name] = replaced(r"^interface Ethernet9\n.*\n.*\n", vlan)(texts[name])
    findings = serious(findings_of([read_text(name, "config", text, "eos") for name, text in texts.items()]))
    assert [(one.rule, *one.devices) for one in findings] == ([("subnet-unique", "leaf2")] if is_wrong else [])


def with_hosts(vrfs_by_leaf, description, address):
    """Give each NX-OS leaf six host ports, in the VRFs that the letters stand for."""
    bundle = dict(nxos_configs())
    for leaf, letters in enumerate(vrfs_by_leaf, 1):
        ports = ""
        for port, letter in enumerate(letters, 1):
            words = {"leaf": leaf, "port": port, "host": 2 * port, "block": 2 * leaf + (port > 3)}
            ports += f"interface Ethernet1/{port}\n  description {description.format(**words)}\n  no switchport\n"
            ports += f"  vrf member {'red' if letter == 'A' else 'rest'}\n  ip address {address.format(**words)}/31\n"
        pattern = r"^interface Ethernet1/1\n[\s\S]*?(?=interface loopback0)"
        bundle = edited(bundle, f"leaf00{leaf}", pattern, ports)
        bundle = edited(bundle, f"leaf00{leaf}", r"network 10\.128.*", "redistribute direct")
    return [one for one in serious(routing_findings(bundle)) if one.rule == "host-vrf"], bundle


MIXED_BLOCK = "10.128.{leaf}.{host}"


@pytest.mark.parametrize(
    ("vrfs", "description", "address"),
    [
        (("AAABBB", "ABABBB", "AAABBB"), "server", MIXED_BLOCK),
        (("AAABBB", "ABABBB", "AAABB"), "gpu{port}:eth{leaf}", MIXED_BLOCK),
        (("AAABBB", "ABABBB", "AAABB"), "server", "10.128.{block}.{host}"),
    ],
    ids=["position", "server", "block"],
)
def test_a_host_port_in_another_tenant(vrfs, description, address):
    (finding,), bundle = with_hosts(vrfs, description, address)
    assert finding.subject == "leaf002 Ethernet1/2"
    assert "  vrf member red" in finding.commands
    assert serious(routing_findings(bundle | {"leaf002": cured(bundle["leaf002"], finding.commands)})) == []


@pytest.mark.parametrize("vrfs", [("ABAAAA",) * 3, ("AAABBB", "AABBBB", "ABBBBB")])
def test_tenants_may_be_laid_out_in_any_way(vrfs):
    assert with_hosts(vrfs, "gpu{leaf}-{port}", MIXED_BLOCK)[0] == []


@pytest.mark.parametrize("nos", ["eos", "cumulus", "sonic"])
def test_a_port_joins_a_vrf_with_its_address(nos):
    files = fabric(nos)[LEAF]
    switch = read_switch(LEAF, files)
    port = next(one for one in switch.ports.values() if one.vrf == "Vrf_red" and one.kind == "physical")
    lines = fix_lines(switch, JoinVrf(port=port.name, vrf="Vrf_rest"))
    moved = read_switch(LEAF, cured(files, lines)).ports[port.name]
    assert moved.vrf == "Vrf_rest"
    assert [one.value for one in moved.addresses] == [one.value for one in port.addresses]


LOOPBACK_SESSION = {
    "frr": "interface lo\n ip address {own}/32\nexit\nrouter bgp {asn}\n neighbor {far} remote-as external\n"
    " neighbor {far} update-source lo\nexit\n",
    "nvue": "nv set interface lo ip address {own}/32\nnv set vrf default router bgp neighbor {far} remote-as external\n"
    "nv set vrf default router bgp neighbor {far} update-source lo\n",
}


@pytest.mark.parametrize("nos", LOOPBACK_SESSION)
def test_ebgp_between_loopbacks_is_multihop(nos):
    texts = {name: config(nos, name, ["announces"]) for name in LEAVES + SPINES}
    for name, asn, own, far in (("leaf1", 65101, "10.0.0.1", "10.0.0.9"), ("spine1", 65000, "10.0.0.9", "10.0.0.1")):
        session = LOOPBACK_SESSION[nos].format(asn=asn, own=own, far=far)
        texts[name] = with_commands("config", texts[name], session.splitlines())

    def review():
        return serious(findings_of([read_text(name, "config", text, nos) for name, text in texts.items()]))

    findings = review()
    assert [(one.rule, *one.devices) for one in findings] == [("bgp-multihop", "leaf1"), ("bgp-multihop", "spine1")]
    for finding in findings:
        (name,) = finding.devices
        texts[name] = with_commands("config", texts[name], finding.commands)
    assert review() == []
