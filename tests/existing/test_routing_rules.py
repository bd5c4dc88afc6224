"""The rules on links, BGP and EVPN leave healthy networks alone, and tell a design's intent from a mistake."""

import pytest
from support import design, reference
from support.roce_review import read_text, serious
from support.routing_review import findings_of, routing_findings
from support.switch_configs import configs, rendered

from fabricdesign.running.files import read_switches

OTHERS = {
    "juniper-jvd/ai-backend": ["note mtu"],
    "juniper-jvd/five-stage": [],
    "arista-avd/single-dc-l3ls": ["warning mtu"],
    "nvidia-era/2-4-3-200": [],
    "nvidia-era/2-8-5-200": [],
    "microsoft-sdn/nexus3132": ["error bad-prefix", "error bad-prefix"],
    "microsoft-azure-local/fully-converged": [],
    "amd-rocm/eos-7388.cfg": ["warning map-direction"],
    "cisco-srv6-ai-fabric/plane0": [],
}
SYSTEMS = ("sonic", "cumulus", "eos", "junos")
OURS = [
    *(f"{nos}-{shape}" for nos in SYSTEMS for shape in ("two-tier", "unnumbered-three-tier")),
    "eos-under-junos-plain",
    "cumulus-under-eos-two-tier",
    "junos-under-sonic-two-tier",
    "frr-junos-cumulus-three-tier",
    "frr-two-tier",
    "eos-mixed",
]
SHAPES = {
    "planes": {"gpus": 16, "link_speed": "800G", "server": "dgx-b300"},
    "rail-only": {"gpus": 16, "topology": {"style": "rail-only"}},
    **{
        f"others-{nos}": {
            "gpus": 16,
            "nos": nos,
            "frontend": {"nos": nos, "storage": {"nodes": 2, "links": 4}, "border": {"routers": 2}, "switch": "sn4700"},
            "management": {"nos": nos},
        }
        for nos in ("sonic", "frr", "cumulus")
    },
}


def kinds(findings):
    return [f"{finding.severity} {finding.rule}" for finding in findings]


@pytest.mark.sweep
@pytest.mark.parametrize("name", OTHERS)
def test_what_others_wrote(name):
    switches = read_switches([reference(f"running-configs/{name}")], allow_other_files=True).switches
    assert kinds(findings_of(switches)) == OTHERS[name]


@pytest.mark.parametrize("name", OURS)
def test_our_configs_are_clean(name):
    assert routing_findings(configs(name)) == []


@pytest.mark.parametrize("shape", SHAPES)
def test_our_other_shapes_and_networks_are_clean(shape):
    assert routing_findings(rendered(design(**SHAPES[shape]))) == []


@pytest.mark.parametrize("left_out", ["leaf", "spine", "leaf001", "spine001"])
def test_a_part_of_a_fabric_is_clean(left_out):
    bundle = configs("eos-two-tier")
    assert routing_findings({name: files for name, files in bundle.items() if left_out not in name}) == []


def eos(number, asn, *bgp, port="", more=""):
    """Read switch `number`, which is 0 or 1, of two that are linked."""
    lines = [
        f"hostname sw{number}",
        "ip routing",
        more,
        "interface Ethernet1\n   no switchport",
        port,
        f"   ip address 10.0.0.{number}/31",
        f"interface Loopback0\n   ip address 10.1.0.{number}/32",
        f"router bgp {asn}\n   router-id 10.1.0.{number}",
        *(f"   {line}" for line in bgp),
        "end\n",
    ]
    return read_text(f"sw{number}", "startup-config", "\n".join(lines))


def pair(*bgp, **more):
    """Review a switch with these BGP lines, beside one that peers with it as AS 65001."""
    return findings_of(
        [eos(0, 65000, "neighbor 10.0.0.1 remote-as 65001"), eos(1, more.pop("asn", 65001), *bgp, **more)]
    )


BACK = "neighbor 10.0.0.0 remote-as 65000"


def test_a_listen_range_answers_only_the_sessions_in_it():
    listen = "bgp listen range {} peer-group UP remote-as 65000"
    assert pair("neighbor UP peer group", listen.format("10.0.0.0/24")) == []
    (finding,) = pair("neighbor UP peer group", listen.format("10.9.0.0/24"))
    assert (finding.rule, finding.devices) == ("bgp-neighbor", ("sw1",))


def test_local_as_is_what_a_neighbor_must_expect():
    assert pair(BACK, "neighbor 10.0.0.0 local-as 65001 no-prepend replace-as", asn=65500) == []
    (finding,) = pair(BACK, asn=65500)
    assert finding.rule == "bgp-asn"
    assert set(finding.devices) == {"sw0", "sw1"}
    assert "nothing shows which" in finding.message


def test_a_session_must_be_in_its_ports_vrf():
    vrf = {"port": "   vrf red", "more": "vrf instance red\nip routing vrf red"}
    assert pair("vrf red", f"   {BACK}", **vrf) == []
    (finding,) = pair(BACK, **vrf)
    assert (finding.rule, finding.devices) == ("bgp-neighbor", ("sw1",))


def test_a_session_that_is_shut_at_one_end():
    assert kinds(pair(BACK, "neighbor 10.0.0.0 shutdown")) == ["warning bgp-neighbor"]


def edited(bundle, names, old, new):
    assert all(any(old in text for text in bundle[name].values()) for name in names), old
    return bundle | {name: {file: text.replace(old, new) for file, text in bundle[name].items()} for name in names}


def test_a_fault_that_all_leaves_share_is_one_finding():
    leaves = ("leaf001", "leaf002", "leaf003")
    (finding,) = routing_findings(edited(configs("eos-two-tier"), leaves, "   maximum-paths 4\n", ""))
    assert (finding.rule, finding.devices) == ("ecmp-width", leaves)
    assert "the platform's default" in finding.message


def test_a_leaf_by_itself_needs_ecmp_too():
    bundle = edited(configs("eos-two-tier"), ["leaf001"], "   maximum-paths 4\n", "")
    assert kinds(routing_findings({"leaf001": bundle["leaf001"]})) == ["warning ecmp-width"]


@pytest.mark.parametrize(("mtu", "found"), [(1500, ["error mtu"]), (9020, ["note mtu"]), (9050, [])])
def test_room_for_vxlan_around_9000_bytes(mtu, found):
    bundle = configs("eos-two-tier")
    assert kinds(routing_findings(edited(bundle, list(bundle), "mtu 9214", f"mtu {mtu}"))) == found


def test_leaves_may_share_an_asn_with_allowas_in():
    bundle = edited(configs("eos-two-tier"), ["leaf003", "spine001", "spine002"], "4200000003", "4200000001")
    bfd = "   neighbor FABRIC bfd\n"
    assert (
        routing_findings(edited(bundle, ["leaf001", "leaf003"], bfd, f"{bfd}   neighbor FABRIC allowas-in 1\n")) == []
    )


def test_two_tenants_with_one_route_target_everywhere():
    bundle = configs("eos-two-tier")
    names = [name for name, files in bundle.items() if "65000:10003" in files["startup-config"]]
    findings = routing_findings(edited(bundle, names, "65000:10003", "65000:10001"))
    assert kinds(findings) == ["warning route-target"]
    assert "Vrf_rest" in findings[0].subject


@pytest.mark.parametrize(
    ("old", "new", "rule"),
    [
        (" neighbor Ethernet496 ", " ! neighbor Ethernet496 ", "bgp-neighbor"),
        ("router bgp 4200000001", "router bgp 4200000999", "bgp-asn"),
    ],
)
def test_unnumbered_sessions(old, new, rule):
    bundle = configs("sonic-unnumbered-three-tier")
    findings = serious(routing_findings(edited(bundle, ["leaf001"], old, new)))
    assert [(finding.rule, finding.devices) for finding in findings] == [(rule, ("leaf001",))]


def test_a_drained_switch_is_a_note():
    bundle = edited(configs("sonic-two-tier"), ["spine001"], " bgp router-id", " bgp graceful-shutdown\n bgp router-id")
    assert kinds(routing_findings(bundle)) == ["note drained"]
