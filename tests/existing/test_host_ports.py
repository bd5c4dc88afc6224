"""Hosts on bridged ports are judged like any others, and tiers don't hang on which leaves show their hosts."""

import pytest
from support.roce_review import replaced

from fabricdesign.existing.configs.review import ConfigOptions, review_running_configs
from fabricdesign.model import CORE, LEAF, SPINE, Severity

QOS = """\
version 10.3(4a)
hostname {name}
feature bgp
feature interface-vlan
class-map type qos match-any ROCE
  match dscp 26
class-map type qos match-any CNP
  match dscp 48
policy-map type qos CLASSES
  class ROCE
    set qos-group 3
  class CNP
    set qos-group 7
policy-map type network-qos LOSSLESS
  class type network-qos c-8q-nq3
    pause pfc-cos 3
    mtu 9216
policy-map type queuing QUEUES
  class type queuing c-out-8q-q3
    bandwidth remaining percent 60
    random-detect minimum-threshold 150 kbytes maximum-threshold 3000 kbytes drop-probability 7 weight 0 ecn
  class type queuing c-out-8q-q7
    priority level 1
system qos
  service-policy type network-qos LOSSLESS
  service-policy type queuing output QUEUES
priority-flow-control watch-dog-interval on
vlan 1,99-100
"""
PORT = """\
interface Ethernet1/{number}
  {use}
  priority-flow-control mode on
  priority-flow-control watch-dog-interval on
  service-policy type qos input CLASSES
  mtu 9216
  no shutdown
"""
ACCESS = "switchport access vlan 100"
LEAVES = ("leaf1", "leaf2", "leaf3")
SPINES = ("spine1", "spine2")
NAMELESS = {"leaves": ("sw1", "sw2", "sw3"), "spines": ("sw4", "sw5")}


def switch_text(name, asn, links, hosts):
    text = QOS.format(name=name) + hosts
    neighbors = ""
    for number, (address, far_address, far_asn) in enumerate(links, 1):
        text += PORT.format(number=number, use=f"ip address {address}/31")
        neighbors += f"  neighbor {far_address}\n    remote-as {far_asn}\n    address-family ipv4 unicast\n"
    family = "  address-family ipv4 unicast\n    redistribute direct\n    maximum-paths 8\n"
    return f"{text}router bgp {asn}\n{family}{neighbors}"


def fabric(host_use=ACCESS, leaves=LEAVES, spines=SPINES):
    """Write an NX-OS fabric whose leaves each have two hosts in VLAN 100."""
    texts = {}
    for leaf, name in enumerate(leaves):
        links = [(f"10.{spine}.{leaf}.1", f"10.{spine}.{leaf}.0", 65000) for spine in range(len(spines))]
        hosts = f"interface Vlan100\n  no shutdown\n  mtu 9216\n  ip address 10.9.{leaf}.1/24\n"
        hosts += "".join(PORT.format(number=number, use=host_use) for number in (11, 12))
        texts[name] = switch_text(name, 65100 + leaf, links, hosts)
    for spine, name in enumerate(spines):
        links = [(f"10.{spine}.{leaf}.0", f"10.{spine}.{leaf}.1", 65100 + leaf) for leaf in range(len(leaves))]
        texts[name] = switch_text(name, 65000, links, "")
    return texts


def review(folder, texts, **options):
    for name, text in texts.items():
        (folder / f"{name}.cfg").write_text(text, encoding="utf-8")
    return review_running_configs([folder], ConfigOptions(roce_dscp=26, cnp_dscp=48, **options))


def faults(result):
    return [finding for finding in result.findings if finding.severity != Severity.NOTE]


def summary(result):
    return [f"{finding.severity} {finding.rule} {' '.join(sorted(finding.devices))}" for finding in faults(result)]


def on_hosts(old, new, count=1):
    return replaced(rf"(^interface Ethernet1/1[12]\n(?: .*\n)*?)  {old}\n", rf"\1{new}", count)


PFC_OFF = ("priority-flow-control mode on", "  priority-flow-control mode off\n")
MISTAKES = {
    "pfc-off": (on_hosts(*PFC_OFF), "error pfc-missing"),
    "pfc-off-on-all": (on_hosts(*PFC_OFF, 0), "error pfc-missing"),
    "pfc-off-described": (on_hosts(PFC_OFF[0], f"{PFC_OFF[1]}  description gpu01\n"), "error pfc-missing"),
    "mtu": (on_hosts("mtu 9216", ""), "error host-mtu"),
    "mtu-on-all": (on_hosts("mtu 9216", "", 0), "error host-mtu"),
    "gateway": (replaced("Vlan100\n  no shutdown", "Vlan100"), "error gateway-shut"),
    "port-policy": (
        on_hosts("mtu 9216", "  mtu 9216\n  service-policy type queuing output default-8q-out-policy\n"),
        "warning ecn-missing",
    ),
}


@pytest.mark.parametrize("kind", MISTAKES)
def test_a_mistake_toward_hosts_is_found_once_and_its_lines_cure_it(tmp_path, kind):
    edit, found = MISTAKES[kind]
    texts = fabric()
    texts["leaf2"] = edit(texts["leaf2"])
    result = review(tmp_path, texts)
    assert summary(result) == [f"{found} leaf2"]
    lines = "\n".join(faults(result)[0].commands)
    texts["leaf2"] = texts["leaf2"].replace("router bgp", f"{lines}\nrouter bgp")
    assert summary(review(tmp_path, texts)) == []


def test_a_port_in_an_undefined_vlan(tmp_path):
    texts = fabric()
    texts["leaf2"] = texts["leaf2"].replace(ACCESS, "switchport access vlan 101", 1)
    assert summary(review(tmp_path, texts)) == ["warning undefined-reference leaf2"]


def test_a_lossy_port_in_another_vlan_is_no_error(tmp_path):
    texts = fabric()
    texts["leaf2"] = texts["leaf2"].replace("router", "interface Ethernet1/20\n  switchport access vlan 99\nrouter")
    assert summary(review(tmp_path, texts)) == ["warning pfc-missing leaf2"]


def test_cabling_shows_that_a_port_in_the_default_vlan_has_a_host(tmp_path):
    texts = fabric("switchport")
    texts["leaf2"] = on_hosts(*PFC_OFF)(texts["leaf2"])
    rows = [f"{leaf},Ethernet1/{port},gpu-{leaf}-{port},eth0" for leaf in LEAVES for port in (11, 12)]
    for number, leaf in enumerate(LEAVES, 1):
        rows += [f"{leaf},Ethernet1/{port},spine{port},Ethernet1/{number}" for port in (1, 2)]
    (tmp_path / "cables.csv").write_text("\n".join(["a_device,a_port,b_device,b_port", *rows]), encoding="utf-8")
    assert "error pfc-missing leaf2" in summary(review(tmp_path, texts, cables=True))


def test_a_class_mtu_that_is_too_small_everywhere(tmp_path):
    texts = {name: text.replace("cos 3\n    mtu 9216", "cos 3\n    mtu 1500") for name, text in fabric().items()}
    assert summary(review(tmp_path, texts)) == ["warning class-mtu leaf1 leaf2 leaf3 spine1 spine2"]


def with_one_routed_host(texts, name):
    port = PORT.format(number=20, use="ip address 10.8.0.0/31")
    return texts | {name: texts[name].replace("router bgp", f"{port}router bgp")}


@pytest.mark.parametrize("name", ["leaf2", "spine1"])
def test_one_switchs_host_port_does_not_move_the_tiers(tmp_path, name):
    result = review(tmp_path, with_one_routed_host(fabric("switchport"), name))
    assert result.context.network.tiers == dict.fromkeys(LEAVES, LEAF) | dict.fromkeys(SPINES, SPINE)
    assert summary(result) == []


def test_doubtful_tiers_give_no_error_until_roles_are_stated(tmp_path):
    texts = with_one_routed_host(fabric("switchport", **NAMELESS), "sw2")
    texts["sw1"] = texts["sw1"].replace("maximum-paths 8", "maximum-paths 1")
    assert summary(review(tmp_path, texts)) == ["warning ecmp-width sw1"]
    assert summary(review(tmp_path, texts, roles=["sw*=leaf", "sw[45]=spine"])) == ["error ecmp-width sw1"]


def test_stated_roles_overrule_the_configs(tmp_path):
    texts = with_one_routed_host(fabric("switchport", **NAMELESS), "sw4")
    tiers = review(tmp_path, texts, roles=["sw[45]=spine", "sw3=core"]).context.network.tiers
    assert tiers == {"sw1": LEAF, "sw2": LEAF, "sw3": CORE, "sw4": SPINE, "sw5": SPINE}
