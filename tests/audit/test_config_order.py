"""`audit --configs`: an entry's number or name is no drift, and its position is."""

import json

import pytest
from support.config_audit import CASES, LEAF, junos_braces
from support.switch_configs import configs

from fabricdesign.audit.configs.grouping import drift_entries
from fabricdesign.audit.configs.switches import compare_switch
from fabricdesign.running.files import read_switches

ACTIONS = {"a": "deny", "b": "permit", "c": "deny", "d": "permit"}
PREFIXES = {"a": "10.1.0.0/16", "b": "10.0.0.0/8", "c": "10.3.0.0/16", "d": "10.4.0.0/16"}
JUNOS_ACTIONS = {"permit": "accept", "deny": "reject"}
EOS_OUT = "router bgp 4200000001\n   neighbor FABRIC route-map IN in\n"
FRR_OUT = "router bgp 4200000001\n address-family ipv4 unicast\n  neighbor FABRIC route-map IN in\n"
LIST_USE = "route-map IN permit 10\n   match ip address prefix-list L\n"
NVUE_IN = "nv set vrf default router bgp peer-group FABRIC address-family ipv4-unicast policy inbound"
# Each has its OS, the lines of one entry, and the lines that put the list to use.
LISTS = {
    "eos-route-map": ("eos", "route-map IN {action} {number}\n   match tag {tag}\n", EOS_OUT),
    "eos-prefix-list": ("eos", "ip prefix-list L\n   seq {number} {action} {prefix}\n", LIST_USE + EOS_OUT),
    "eos-acl": (
        "eos",
        "ip access-list L\n   {number} {action} ip {prefix} any\n",
        "interface Ethernet1/1\n   ip access-group L in\n",
    ),
    "frr-route-map": ("frr", "route-map IN {action} {number}\n match tag {tag}\n", FRR_OUT),
    "frr-no-numbers": ("frr", "ip prefix-list L {action} {prefix}\n", LIST_USE + FRR_OUT),
    "frr-community-list": (
        "frr",
        "bgp community-list standard L seq {number} {action} 1:{tag}\n",
        "route-map IN permit 10\n match community L\n" + FRR_OUT,
    ),
    "sonic-prefix-list": ("sonic", "ip prefix-list L seq {number} {action} {prefix}\n", LIST_USE + FRR_OUT),
    "nvue-prefix-list": (
        "cumulus",
        "nv set router policy prefix-list L rule {number} match {prefix}\n"
        "nv set router policy prefix-list L rule {number} action {action}\n",
        f"{NVUE_IN} prefix-list L\n",
    ),
    "nvue-acl": (
        "cumulus",
        "nv set acl L rule {number} match ip source-ip {prefix}\nnv set acl L rule {number} action {action}\n",
        "nv set interface swp1s0 acl L inbound\n",
    ),
    "junos-terms": (
        "junos",
        "set policy-options policy-statement IN term KEY{number} from route-filter {prefix} orlonger\n"
        "set policy-options policy-statement IN term KEY{number} then {junos_action}\n",
        "set protocols bgp group UPLINKS import IN\n",
    ),
    "junos-chain": (
        "junos",
        "set policy-options policy-statement P{number} from route-filter {prefix} orlonger\n"
        "set policy-options policy-statement P{number} then {junos_action}\n"
        "set protocols bgp group UPLINKS import P{number}\n",
        "",
    ),
}
FILES = {"eos": "startup-config", "junos": "junos.set", "cumulus": "startup.yaml", "frr": "frr.conf"}


def with_lines(nos, lines):
    files = configs(CASES[nos])[LEAF]
    file = FILES.get(nos, "frr.conf")
    ending = "" if nos in ("junos", "cumulus") else "end\n"
    return files | {file: files[file].removesuffix("end\n") + lines + ending}


def with_list(kind, order, step):
    nos, template, use = LISTS[kind]
    lines = ""
    for position, name in enumerate(order, 1):
        action = ACTIONS[name]
        values = {"action": action, "junos_action": JUNOS_ACTIONS[action], "prefix": PREFIXES[name], "tag": ord(name)}
        lines += template.format(number=position * step, **values)
    return with_lines(nos, lines + use)


def compared(folder, planned, found):
    for file, text in found.items():
        (folder / file).write_text(text)
    read = read_switches([folder])
    [switch] = read.switches
    return compare_switch(LEAF, planned, switch, read.texts[switch.place]).comparison


def drift(folder, planned, found):
    comparison = compared(folder, planned, found)
    assert not comparison.unknown_places
    return drift_entries(comparison)


@pytest.mark.parametrize("kind", LISTS)
def test_other_numbers_are_no_drift_and_another_order_is(tmp_path, kind):
    planned = with_list(kind, "abc", 10)
    assert drift(tmp_path, planned, with_list(kind, "abc", 4)) == []
    [entry] = drift(tmp_path, planned, with_list(kind, "bac", 10))
    assert entry.setting.startswith("order of")
    assert (entry.planned[-13:], entry.found) == ("in position 2", "in position 1")


@pytest.mark.parametrize("kind", ["eos-prefix-list", "nvue-acl", "junos-terms"])
def test_an_entry_added_at_the_top_is_the_only_one_blamed(tmp_path, kind):
    entries = drift(tmp_path, with_list(kind, "abc", 10), with_list(kind, "dabc", 10))
    assert {entry.planned for entry in entries} == {"none"}
    assert "10.4.0.0/16" in repr(entries)
    assert not any(PREFIXES[name] in repr(entries) for name in "abc")


def test_a_jump_must_be_renumbered_with_its_target(tmp_path):
    def jumping(target, second, third):
        lines = f"route-map IN permit 1\n on-match goto {target}\nroute-map IN deny {second}\n"
        return with_lines("frr", f"{lines}route-map IN permit {third}\n{FRR_OUT}")

    assert drift(tmp_path, jumping(30, 20, 30), jumping(3, 2, 3)) == []
    [entry] = drift(tmp_path, jumping(30, 20, 30), jumping(30, 30, 40))
    assert entry.setting == "routing policy"


def test_sonic_s_rules_go_by_priority(tmp_path):
    def with_rules(**rules):
        files = configs(CASES["sonic"])[LEAF]
        rows = {f"A|{name}": {"PRIORITY": rule[0], "PACKET_ACTION": rule[1]} for name, rule in rules.items()}
        return files | {"config_db.json": json.dumps(json.loads(files["config_db.json"]) | {"ACL_RULE": rows})}

    planned = with_rules(R1=("100", "DROP"), R2=("90", "FORWARD"))
    assert drift(tmp_path, planned, with_rules(Z=("10", "DROP"), Y=("9", "FORWARD"))) == []
    [entry] = drift(tmp_path, planned, with_rules(R1=("80", "DROP"), R2=("90", "FORWARD")))
    assert entry.setting == "order of entries"


def test_a_junos_chain_in_braces_has_its_order(tmp_path):
    def chained(names):
        text = with_lines("junos", f"set protocols bgp group UPLINKS import [ {names} ]\n")["junos.set"]
        return {"junos.set": text}

    planned = chained("UNDERLAY TENANT")
    assert drift(tmp_path, planned, {"junos.set": junos_braces(planned["junos.set"])}) == []
    [entry] = drift(tmp_path, planned, {"junos.set": junos_braces(chained("TENANT UNDERLAY")["junos.set"])})
    assert entry.setting == "order of a chain of policies"


def test_sorted_set_lines_have_lost_their_order(tmp_path):
    planned = with_lines("junos", "")
    found = {"junos.set": "".join(sorted(planned["junos.set"].splitlines(keepends=True)))}
    comparison = compared(tmp_path, planned, found)
    assert comparison.differences == []
    assert ["were sorted" in what for what in comparison.unknown_places] == [True]


def test_a_neighbor_s_own_policy_replaces_its_group_s(tmp_path):
    group = "route-map IN deny 10\n   match tag 1\nroute-map IN permit 20\n" + EOS_OUT
    override = "   neighbor 10.64.0.248 route-map LESS in\nroute-map LESS deny 10\n   match tag 1\n"
    [entry] = drift(tmp_path, with_lines("eos", group), with_lines("eos", group + override))
    assert (entry.neighbors, entry.found) == (("10.64.0.248",), "missing")
