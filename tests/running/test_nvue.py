"""The NVUE reader, against NVIDIA's configs and documents, and against our own designs."""

import json
import shlex
from dataclasses import fields, is_dataclass
from functools import cache

import pytest
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st
from support import EFFORT, design, reference
from support.nvue_schema import schema_takes
from support.readers import read as read_back
from support.switch_configs import case, rendered

from fabricdesign.errors import InputError
from fabricdesign.running.model import changes
from fabricdesign.running.model.config_text import ConfigText
from fabricdesign.running.model.qos import Depth, Ecn, TrafficClass
from fabricdesign.running.model.routing import BgpNeighbor, StaticRoute
from fabricdesign.running.model.switch import RunningPort
from fabricdesign.running.model.values import Value
from fabricdesign.running.readers.nvue import fix_lines, read
from fabricdesign.running.readers.nvue.words import ranges
from fabricdesign.running.readers.nvue.yaml_events import event_statements
from fabricdesign.running.readers.nvue.yaml_lines import line_statements

LEAF = """\
nv set system hostname leaf1
nv set interface lo ip address 10.0.0.1/32
nv set interface swp1-4 type swp
nv set interface swp1 ip address 10.1.0.0/31
nv set interface bond1 bond member swp3-4
nv set bridge domain br_default vlan 10 vni 1010
nv set evpn enable on
nv set nve vxlan enable on
nv set router bgp autonomous-system 4200000101
nv set vrf RED evpn vni 5001
nv set vrf default router bgp peer-group up remote-as external
nv set vrf default router bgp neighbor swp2 peer-group up
nv set vrf default router bgp neighbor 10.1.0.1 remote-as 65001
"""
NEW_LEAF = LEAF.replace(" ip ", " ipv4 ").replace("enable on", "state enabled")
BGP = "vrf default router bgp"


def read_text(text):
    return read(ConfigText("f", text, "unnamed"))


def leaf(*settings):
    return read_text(LEAF + "".join(f"nv set {line}\n" for line in settings))


def meaning(item):
    """Strip a model of its lines, and of the order of its entries."""
    if isinstance(item, Value):
        return meaning(item.value), item.is_default
    if is_dataclass(item):
        ignored = ("place", "dialect", "model", "lines_skipped")
        return {field.name: meaning(getattr(item, field.name)) for field in fields(item) if field.name not in ignored}
    if isinstance(item, RunningPort | BgpNeighbor | TrafficClass):
        return {name: meaning(part) for name, part in item._asdict().items() if name != "place"}
    if isinstance(item, dict):
        return {key: meaning(item[key]) for key in sorted(item)}
    if type(item) is tuple:
        return sorted(map(meaning, item), key=repr)
    if isinstance(item, StaticRoute):
        return item._replace(place=None)
    return sorted(item) if isinstance(item, frozenset) else item


@cache
def our_leaf():
    return rendered(case("cumulus-two-tier"), only=["leaf001"])["leaf001"]["startup.yaml"]


@pytest.mark.sweep
@pytest.mark.parametrize("folder", ["2-4-3-200", "2-8-5-200"])
@pytest.mark.parametrize("name", ["core-01", "oob-switch-02"])
def test_nvidias_configs_mean_the_same_in_every_form(folder, name):
    root = reference(f"running-configs/nvidia-era/{folder}")
    text = (root / f"yaml/{name}.yaml").read_text()
    switch = read_text(text)
    assert switch.is_whole and not (switch.unread or switch.undefined or switch.slips)
    assert meaning(read_text((root / f"nv-set/{name}.txt").read_text())) == meaning(switch)
    # Loading it as YAML 1.1 turns each `on` into true, as people's tools do.
    assert meaning(read_text(json.dumps(yaml.load(text, yaml.CSafeLoader), indent=1))) == meaning(switch)
    if name == "core-01":
        facts = yaml.load(reference("running-configs/facts.yaml").read_text(), yaml.CSafeLoader)
        fact = facts[f"nvidia-era/{folder}"]["by_script"]["devices"][name]
        router = switch.routing.bgp[""]
        assert (router.asn.value, router.router_id.value) == (int(fact["asn"]), fact["router_id"])
        assert [peer.remote_as.value for peer in router.neighbors] == ["internal"] * fact["bgp_ports"]
        assert {each.name: [str(each.vni.value)] for each in switch.routing.evpn if each.kind == "vrf"} == fact["l3vni"]
        assert (
            sum(bool(port.qos and port.qos.watchdog.value) for port in switch.ports.values())
            == fact["pfc_watchdog_ports"]
        )


def other_networks():
    frontend = {"storage": {"nodes": 2, "links": 4}, "border": {"routers": 2}, "switch": "sn4700", "nos": "cumulus"}
    return design(gpus=8, server={"gpus": 1}, nos="cumulus", frontend=frontend, management={"nos": "cumulus"})


@pytest.mark.parametrize("name", ["cumulus-two-tier", "cumulus-5.14-unnumbered-three-tier", "others"])
def test_our_own_configs_read_as_designed(name):
    built = other_networks() if name == "others" else case(name)
    roles = {(key, each.role): each.name for key, network in built.networks.items() for each in network.fabric.switches}
    links = [link for network in built.networks.values() for link in network.fabric.iter_links()]
    for hostname, files in rendered(built, only=list(roles.values())).items():
        text = files["startup.yaml"]
        switch = read_text(text)
        assert switch.is_whole and not (switch.unread or switch.undefined or switch.unused or switch.slips)
        assert line_statements(text) is not None
        for link in links:
            if link.b_device == hostname and link.b_port.startswith("swp"):
                assert switch.ports[link.b_port].speed_gbps.value == link.speed_gbps
        expected = read_back("cumulus", files)
        router = switch.routing.bgp[""]
        assert (switch.name, router.asn.value, router.max_paths.value) == (hostname, expected.asn, expected.max_paths)
        assert {peer.address or peer.port: peer.remote_as.value for peer in router.neighbors} == expected.neighbors
        assert {each.name: (each.vni.value, sorted(each.exports.value)) for each in switch.routing.evpn} == {
            vrf_name: (vrf.vni, vrf.exports) for vrf_name, vrf in expected.vrfs.items()
        }
        lines = ["", *text.split("\n")]
        for port_name, wanted in expected.interfaces.items():
            port = switch.ports[port_name]
            assert lines[port.place.line].strip() == f"{port_name}:"
            assert lines[port.ip_mtu.line].strip() == f"mtu: {wanted.mtu}"
            assert (port.ip_mtu.value, port.vrf, port.fec.value) == (wanted.mtu, wanted.vrf, wanted.fec or "auto")
            assert "".join(address.value for address in port.addresses) == wanted.address
            if wanted.qos:
                roce = port.qos.classes[port.qos.class_by_dscp[built.intent.lossless.dscp].value]
                assert roce.no_drop.value and port.qos.watchdog.value
                assert port.qos.sends_pause.value == {roce.priority.value} == {built.intent.lossless.priority}
                low, high, probability = roce.ecn.value
                assert (low.amount, high.amount, probability) == wanted.qos.ecn


@pytest.mark.parametrize(
    ("setting", "trust", "priority", "queue", "paused", "ecn_min_bytes"),
    [
        ("qos roce", "dscp", "3", 3, {3}, 150_000),
        ("qos roce mode lossless-single-ipool", "dscp", "3", 3, {3}, 150_000),
        ("qos roce mode lossy", "dscp", "3", 3, set(), 150_000),
        ("qos roce mode lossy-multi-tc", "dscp", "4", 4, set(), None),
        ("qos roce enable off", "cos", "3", 3, set(), None),
    ],
)
def test_a_roce_mode_stands_for_what_nvidia_shows_for_dscp_26(setting, trust, priority, queue, paused, ecn_min_bytes):
    qos = leaf(setting).ports["swp1"].qos
    assert qos.trust == Value(trust, "f", 14, True)
    assert (qos.class_by_dscp[26].value, qos.sends_pause.value) == (priority, paused)
    roce = qos.classes[priority]
    assert (roce.queue.value, roce.no_drop.value) == (queue, bool(paused))
    assert (roce.ecn.value and roce.ecn.value.minimum.amount) == ecn_min_bytes


def test_profiles_override_the_mode_and_bonds_pass_theirs_on():
    ports = leaf(
        "qos roce",
        "qos pfc default-global cable-length 5 switch-priority 2",
        "qos congestion-control default-global traffic-class 3 min-threshold 1000 probability 20",
        "qos pfc storage switch-priority 4-5",
        "qos pfc storage rx disable",
        "interface bond1 qos pfc profile storage",
        "interface bond1 link mtu 9000",
        "interface swp2 qos mapping profile missing",
    ).ports
    assert ports["swp1"].qos.sends_pause == Value({2}, "f", 15)
    assert ports["swp1"].qos.classes["3"].ecn.value == Ecn(Depth(1000, "bytes"), Depth(1_500_000, "bytes"), 20)
    assert ports["swp3"].qos is ports["swp4"].qos is ports["bond1"].qos
    assert (ports["swp3"].qos.sends_pause.value, ports["swp3"].qos.obeys_pause.value) == ({4, 5}, set())
    assert (ports["swp3"].ip_mtu.value, ports["swp1"].ip_mtu.value) == (9000, 9216)
    assert ports["swp2"].qos.trust is None and not ports["swp2"].qos.class_by_dscp


def test_a_lossy_mode_under_a_lossless_pool_is_pointed_out():
    switch = read_text(our_leaf().replace("mode: lossless", "mode: lossy"))
    assert "roce-lossless" in switch.slips[0].message
    assert switch.ports["swp1s0"].qos.classes["3"].no_drop is None


def test_routing_defaults_and_automatic_values():
    switch = leaf(
        "bridge domain br_default vlan 20-21 vni auto",
        "bridge domain br_default vlan-vni-offset 7000",
        "evpn vni 7021 route-target both 1:1",
        f"{BGP} peer-group up address-family l2vpn-evpn",
        "mlag mac-address 44:38:39:BE:EF:AA",
        "interface vlan10 ip vrr address 10.2.0.1/24",
    )
    router = switch.routing.bgp[""]
    assert (router.max_paths.value, router.multipath_across_asns.value) == (64, False)
    assert [(peer.port, peer.remote_as.value, peer.families.value) for peer in router.neighbors] == [
        ("swp2", "external", {"ipv4", "evpn"}),
        ("", 65001, {"ipv4"}),
    ]
    # 4200000101 is 64086 * 65536 + 60005.
    assert {each.name: (*each.imports.value, *each.exports.value) for each in switch.routing.evpn} == {
        "RED": ("*:5001", "60005:5001"),
        "10": ("*:1010", "60005:1010"),
        "20": ("*:7020", "60005:7020"),
        "21": ("1:1", "1:1"),
    }
    assert (switch.routing.vtep_source.value, switch.mlag.value) == ("10.0.0.1", "44:38:39:be:ef:aa")
    assert switch.ports["vlan10"].shared_addresses[0].value == "10.2.0.1/24"


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("swp1,4-5", "swp1 swp4 swp5"),
        ("swp28s0-1,swp29s0,2", "swp28s0 swp28s1 swp29s0 swp29s2"),
        ("swp1-2s0-1", "swp1s0 swp1s1 swp2s0 swp2s1"),
        ("spine-bond,swp1-swp2,vlan10,20", "spine-bond swp1 swp2 vlan10 vlan20"),
        ("swp1.10-11,bond01-02", "swp1.10 swp1.11 bond01 bond02"),
    ],
)
def test_ranges(text, names):
    assert ranges(text) == tuple(names.split())


def test_later_commands_win_as_people_type_them():
    switch = read_text(
        f"Welcome to NVIDIA's switch\n{LEAF}"
        "nv set system message pre-login 'one\n# two\nnet three'\n"
        "  sudo nv set int swp1-2 link mtu 1500 # for now\n"
        "nv set interface swp1 \\\n link state down && nv unset interface swp2 link\n"
        "nv set interface swp1 qos pfc profile gone; nv unset interface swp1 qos\n"
        f"nv unset {BGP} neighbor swp2\nnv config apply -y\napplied [rev_id: 2]\n"
    )
    assert switch.is_whole and not switch.unread and not switch.undefined
    assert (switch.ports["swp1"].ip_mtu, switch.ports["swp2"].ip_mtu.value) == (Value(1500, "f", 18), 9216)
    assert not switch.ports["swp1"].enabled.value
    assert [peer.address for peer in switch.routing.bgp[""].neighbors] == ["10.1.0.1"]


def test_yaml_with_a_banner_anchors_and_unset():
    ports = read_text(
        "Welcome\n- set:\n    interface:\n      swp1: &port\n        link: {mtu: 9000, speed: 400G}\n"
        "      swp2:\n        <<: *port\n- unset:\n    interface: {swp2: {link: {speed: }}}\n- unset: {}\n"
    ).ports
    assert (ports["swp2"].ip_mtu, ports["swp2"].speed_gbps) == (Value(9000, "f", 5), None)


def test_undefined_and_unused_names():
    switch = leaf(
        "interface swp1-2 qos pfc profile typo",
        "qos pfc spare switch-priority 3",
        "interface swp1 qos remark profile lossy-multi-tc-host-group",
        "interface eth0 ip vrf mgmt",
        f"{BGP} peer-group up address-family ipv4-unicast policy outbound route-map OUT",
        f"{BGP} neighbor swp1 peer-group down",
    )
    assert [(use.name, use.place.line) for use in switch.undefined] == [("typo", 14), ("OUT", 18), ("down", 19)]
    assert [use.name for use in switch.unused] == ["spare"]


def test_what_is_not_understood_is_unknown_and_never_quoted():
    switch = leaf(
        "interface swp1 link mtu hunter2",
        "qos roce hunter2 on",
        f"{BGP} neighbor swp2 password hunter2",
        "system config snippet frr.conf hunter2",
        "interface swp2 ip address 10.1.0.0.2/31",
    )
    assert switch.ports["swp1"].ip_mtu is switch.ports["swp1"].qos.trust is switch.routing.bgp[""].max_paths is None
    assert [line.place.line for line in switch.unread] == [14, 15, 17, 18]
    assert [slip.is_certain for slip in switch.slips] == [False, True]
    assert "hunter2" not in repr(switch)


def test_a_fragment_has_only_what_its_lines_imply():
    switch = read_text("nv set qos roce\n")
    assert not switch.is_whole and switch.name == "unnamed"
    assert (switch.unbound_qos[0].sends_pause.value, switch.unbound_qos[0].watchdog) == ({3}, None)
    port = read_text("nv set interface swp1 link speed 100G\n").ports["swp1"]
    assert port.ip_mtu is port.qos.trust is port.qos.sends_pause is None
    assert not read_text(f"{LEAF}for i in 1 2; do\nnv set interface swp$i link mtu 1500\ndone\n").is_whole


@pytest.mark.parametrize("before", ["      swp2s0:", "    qos:", "    nve:", "\n    vrf:\n", "            neighbor:"])
def test_a_config_that_was_cut_off_is_not_whole(before):
    assert not read_text(our_leaf()[: our_leaf().index(before)]).is_whole


@pytest.mark.parametrize(
    "text",
    [
        "",
        "- set:\n    system: {hostname: 'hunter2\n",
        "- set: " + "[" * 5000,
        "a: &a [x, x]\n"
        + "".join(f"{'a' * (n + 1)}: &{'a' * (n + 1)} [*{'a' * n}, *{'a' * n}]\n" for n in range(1, 30)),
        "- set: \0",
    ],
    ids=["empty", "open quote", "deep", "aliases", "binary"],
)
def test_bad_text_is_refused_with_its_line(text):
    with pytest.raises(InputError, match=r"^f:\d+:1: .*\n  fix: ") as error:
        read_text(text)
    assert "hunter2" not in str(error.value)


def test_a_huge_range_is_not_written_out():
    switch = leaf("interface swp1-99999999 link mtu 9000")
    assert "at most 4096" in switch.slips[0].fix and not switch.is_whole


def wanted_changes(switch):
    """Pair each kind of change with a look-up of its value, and with what that must give."""
    peer = switch.routing.bgp[""].neighbors[0]
    vrf, vlan = switch.routing.evpn
    ecn = Ecn(Depth(2000, "bytes"), Depth(9000, "bytes"), 20)
    targets = {"imports": frozenset({"1:1", "1:2"}), "exports": frozenset({"1:1"})}
    port = {"port": "swp3"}
    roce = port | {"traffic_class": "3"}

    def qos(fixed):
        return fixed.ports["swp3"].qos

    def peers(fixed):
        return fixed.routing.bgp[""].neighbors

    return [
        (changes.EnablePort(**port), lambda s: s.ports["swp3"].enabled, True),
        (changes.SetMtu(**port, ip_mtu=9000), lambda s: s.ports["swp3"].ip_mtu, 9000),
        (changes.SetSpeed(**port, gbps=400.0), lambda s: s.ports["swp3"].speed_gbps, 400),
        (changes.SetFec(**port, fec="fc"), lambda s: s.ports["swp3"].fec, "fc"),
        (
            changes.SetAddress(port="swp1", address="10.9.0.0/31", replaces="10.1.0.0/31"),
            lambda s: s.ports["swp1"].addresses[0],
            "10.9.0.0/31",
        ),
        (changes.TrustDscp(**port), lambda s: qos(s).trust, "dscp"),
        (changes.MapDscp(**roce, dscp=10), lambda s: qos(s).class_by_dscp[10], "3"),
        (changes.MakeLossless(**roce, priority=3, dscp=26), lambda s: qos(s).classes["3"].no_drop, True),
        (changes.MakeLossless(**roce, priority=4, dscp=26), lambda s: qos(s).obeys_pause, {4}),
        (changes.SetEcn(**roce, ecn=ecn), lambda s: qos(s).classes["3"].ecn, ecn),
        (changes.EnableWatchdog(port="bond1", traffic_class="3"), lambda s: qos(s).watchdog, True),
        (changes.WidenEcmp(vrf="", paths=128), lambda s: s.routing.bgp[""].max_paths, 128),
        (changes.SetRemoteAs(vrf="", neighbor=peer, remote_as=7), lambda s: peers(s)[0].remote_as, 7),
        (
            changes.AddNeighbor(vrf="", address="10.3.0.1", port="", remote_as=8, like=peer, replaces=peer),
            lambda s: peers(s)[1].remote_as,
            8,
        ),
        (
            changes.ActivateFamily(vrf="", neighbor=peer, family="evpn"),
            lambda s: peers(s)[0].families,
            {"ipv4", "evpn"},
        ),
        (changes.SetVni(instance=vrf, vni=9), lambda s: s.routing.evpn[0].vni, 9),
        (changes.SetVni(instance=vlan, vni=9), lambda s: s.routing.evpn[1].vni, 9),
        (changes.SetRouteTargets(instance=vrf, **targets), lambda s: s.routing.evpn[0].imports, {"1:1", "1:2"}),
        (changes.SetRouteTargets(instance=vlan, **targets), lambda s: s.routing.evpn[1].exports, {"1:1"}),
    ]


@pytest.mark.parametrize("text", [LEAF, NEW_LEAF], ids=["5.14", "5.16"])
def test_each_fix_gives_the_wanted_value(text):
    text += "nv set interface swp3 link state down\n"
    switch = read_text(text)
    for change, look_up, wanted in wanted_changes(switch):
        fixed = read_text(text + "\n".join(fix_lines(switch, change)))
        assert look_up(fixed).value == wanted, change
        assert not fixed.unread


def test_only_the_watchdog_is_set_on_a_bonds_member():
    """NVIDIA rejects QoS on a member, but takes the watchdog on nothing else."""
    switch = read_text(LEAF)
    lines = [line for change, _, _ in wanted_changes(switch) for line in fix_lines(switch, change)]
    assert [line for line in lines if line.startswith("nv set interface") and " qos " in line] == [
        "nv set interface swp3 qos pfc-watchdog state enable",
        "nv set interface swp4 qos pfc-watchdog state enable",
    ]


@pytest.mark.parametrize(
    ("text", "release"), [(LEAF, "5.9"), (LEAF, "5.14"), (NEW_LEAF, "5.15"), (NEW_LEAF, "5.18")], ids="abcd"
)
def test_each_fix_is_in_the_releases_schema(text, release):
    schema = json.loads(reference(f"nos/nvue/data/nvue-{release}.json").read_text())
    assert not schema_takes(schema, ["interface", "swp1", "link", "fec", "fc"])
    switch = read_text(text)
    for change, _, _ in wanted_changes(switch):
        for line in fix_lines(switch, change)[:-1]:
            assert schema_takes(schema, shlex.split(line)[2:]), line


PIECES = [
    *" \n\t:,-'\"{}[]#&*!|>\\$;?²\u2028",
    "  ",
    ": ",
    " #",
    "null",
    "auto",
    "0",
    "99999999999",
    "-9",
    "unset",
    "- set:",
]


@settings(max_examples=50 * EFFORT, deadline=None)
@given(
    st.booleans(), st.lists(st.tuples(st.integers(0, 10**6), st.integers(0, 12), st.sampled_from(PIECES)), max_size=3)
)
def test_mutated_configs_are_read_or_refused_and_both_yaml_readers_agree(is_yaml, edits):
    text = our_leaf() if is_yaml else LEAF
    for seed, length, piece in edits:
        start = seed * 7919 % len(text)
        text = text[:start] + piece + text[start + length :]
    if quick := line_statements(text):
        assert [each[:2] for each in quick] == [each[:2] for each in event_statements(text, "f")]
    try:
        assert read_text(text).name
    except InputError as error:
        assert error.problems[0].position.line >= 1
