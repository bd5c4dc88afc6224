"""The lines that change a BGP session or router cure their finding, touch no other session, and are the vendor's."""

import json
import shlex
from itertools import product

import pytest
from support import reference, reference_module, sonic_shell
from support.nvue_schema import schema_takes
from support.roce_review import read_text, replaced, serious, with_commands
from support.routing_review import findings_of
from support.small_fabric import FORMS, LEAVES, SECRET, SPINES, config, review, switch
from support.validators import dry_run

from fabricdesign.running.dialects import fix_lines
from fabricdesign.running.model import changes

each_os = pytest.mark.parametrize("nos", FORMS)
WAITING_SPINES = {name: {"options": ["passive"]} for name in SPINES}
# What all switches have, the odd switch, and what it has.
CASES = {
    "lacks-password": (["password"], "leaf3", []),
    "has-password": ([], "spine2", ["password"]),
    "lacks-bfd": (["bfd"], "leaf3", []),
    "has-bfd": ([], "spine2", ["bfd"]),
    "passive": ([], "leaf2", ["passive"]),
    "shut-spine": ([], "spine2", ["shutdown"]),
    "shut-leaf": ([], "leaf2", ["shutdown"]),
    "local-as": ([], "leaf2", ["local-as"]),
    "silent": (["announces"], "leaf3", []),
}


def cure(nos, name, usual, settings, finding):
    """Give the settings of `review` under which a switch has taken a finding's lines."""
    assert tuple(finding.devices) == (name,)
    assert finding.commands
    assert SECRET not in repr(finding)
    text = with_commands("config", config(nos, name, **{"options": usual} | settings[name]), finding.commands)
    fixed = read_text(name, "config", text, nos)
    assert fixed.is_whole
    assert not fixed.unread
    return settings | {name: {"edit": lambda _: text}}


@pytest.mark.parametrize(("nos", "case"), [pair for pair in product(FORMS, CASES) if pair != ("junos", "silent")])
def test_the_lines_cure_the_odd_switch(nos, case):
    usual, name, options = CASES[case]
    settings = (WAITING_SPINES if case == "passive" else {}) | {name: {"options": options}}
    findings = review(nos, usual, **settings)
    assert findings
    for finding in findings:
        assert review(nos, usual, **cure(nos, name, usual, settings, finding)) == [], finding.commands


@each_os
def test_a_missing_password_gets_a_placeholder_once_for_its_group(nos):
    (finding,) = review(nos, ["password"], leaf3={"options": []})
    assert "\n".join(finding.commands).count(changes.PASSWORD_PLACEHOLDER) == 1
    assert changes.PASSWORD_PLACEHOLDER in finding.fix
    assert "may reset the sessions" in finding.fix


@each_os
@pytest.mark.parametrize(("usual", "odd"), [(["bfd"], []), ([], ["bfd"])])
def test_bfd_toward_switches_that_were_not_given_is_set_as_on_the_peers(nos, usual, odd):
    peers = [switch(nos, name, usual) for name in LEAVES[:2]]
    (finding,) = [one for one in findings_of([*peers, switch(nos, "leaf3", odd)]) if one.rule == "setting-differs"]
    fixed = read_text("leaf3", "config", with_commands("config", config(nos, "leaf3", odd), finding.commands), nos)
    assert [one.bfd.value for one in fixed.routing.bgp[""].neighbors] == [bool(usual)] * 2


def without_spine1(nos, usual, options):
    """Review a fabric in which one of leaf3's two sessions leads to a switch that was not given."""
    names = (*LEAVES, "spine2")
    return serious(findings_of([switch(nos, name, options if name == "leaf3" else usual) for name in names]))


@each_os
def test_a_group_is_left_alone_if_another_of_its_sessions_may_need_it(nos):
    (finding,) = without_spine1(nos, [], ["password"])
    assert finding.commands == ()
    (finding,) = without_spine1(nos, ["password"], [])
    fixed = read_text("leaf3", "config", with_commands("config", config(nos, "leaf3"), finding.commands), nos)
    has_password = {one.address: one.has_password.value for one in fixed.routing.bgp[""].neighbors}
    assert has_password == {"10.1.3.0": False, "10.2.3.0": True}


@each_os
def test_a_wrong_asn_is_changed_or_else_hidden(nos):
    settings = {"leaf3": {"edit": replaced("65103", "65177")}}
    (finding,) = review(nos, **settings)
    assert review(nos, **cure(nos, "leaf3", [], settings, finding)) == []
    is_changed = nos in ("junos", "nvue")
    assert ("reset all of its BGP sessions" in finding.fix) == is_changed
    assert ("until then" in finding.fix) != is_changed


@pytest.mark.parametrize(("nos", "line"), [("eos", "   shutdown"), ("nxos", "  shutdown"), ("frr", " bgp shutdown")])
def test_a_shut_router_gets_no_lines_for_its_sessions(nos, line):
    (finding,) = review(nos, spine2={"edit": replaced("^router bgp .*", f"\\g<0>\n{line}")})
    assert (finding.rule, finding.commands) == ("bgp-neighbor", ())


def every_change(leaf):
    neighbor = leaf.routing.bgp[""].neighbors[0]
    yield changes.SetAsn(vrf="", asn=65200)
    yield changes.SetRouterId(vrf="", router_id="10.0.0.9")
    yield changes.AnnounceNetwork(vrf="", prefix="10.9.0.0/24")
    yield changes.AnnounceNetwork(vrf="", prefix="2001:db8::/64")
    yield changes.ExportToEvpn(vrf="GPU", family="ipv4")
    yield changes.SetVtepSource(address="10.0.0.9")
    values = {"bfd": "", "password": "", "local-as": "65200", "update-source": "10.1.1.1", "next-hop-unchanged": ""}
    for on_group in (False, True):
        session = {"vrf": "", "neighbor": neighbor, "on_group": on_group}
        for option, value in values.items():
            yield changes.SetSessionOption(**session, option=option, value=value)
        for option in ("bfd", "password", "passive", "shutdown", "local-as"):
            yield changes.RemoveSessionOption(**session, option=option)


def every_line(leaf):
    return [line for change in every_change(leaf) for line in fix_lines(leaf, change)]


def test_frr_takes_every_line(tmp_path):
    assert dry_run("\n".join(every_line(switch("frr", "leaf1"))) + "\n", tmp_path) == (0, "")


def test_junipers_schema_has_every_statement():
    statements = [line for line in every_line(switch("junos", "leaf1")) if line.startswith("set ")]
    assert len(statements) > 10
    assert reference_module("nos/junos/validate.py").check("\n".join(statements)) == []


@pytest.mark.parametrize(("release", "edit"), [("5.9", str), ("5.18", replaced("enable on", "state enabled"))])
def test_nvidias_schema_has_every_command(release, edit):
    schema = json.loads(reference(f"nos/nvue/data/nvue-{release}.json").read_text())
    header = f"- header:\n    version: Cumulus Linux {release}.0\n"
    for line in every_line(switch("nvue", "leaf1", edit=lambda text: header + edit(text))):
        assert line == "nv config apply" or schema_takes(schema, shlex.split(line)[2:]), line


def test_sonics_tables_take_the_changes():
    shut = {"asn": "65000", "admin_status": "down", "passive_mode": "true"}
    tables = {
        "DEVICE_METADATA": {"localhost": {"hostname": "leaf1", "frr_mgmt_framework_config": "true"}},
        "PORT": {"Ethernet0": {"admin_status": "up"}},
        "BGP_GLOBALS": {"default": {"local_asn": "65101"}},
        "BGP_NEIGHBOR": {"default|10.1.1.0": shut},
    }
    leaf = read_text("leaf1", "config_db.json", json.dumps(tables), "sonic")
    session = {"vrf": "", "neighbor": leaf.routing.bgp[""].neighbors[0]}
    for change in (
        changes.SetRouterId(vrf="", router_id="10.0.0.9"),
        changes.SetSessionOption(**session, option="bfd"),
        changes.SetSessionOption(**session, option="update-source", value="10.1.1.1"),
        changes.RemoveSessionOption(**session, option="passive"),
        changes.RemoveSessionOption(**session, option="shutdown"),
    ):
        sonic_shell.apply(fix_lines(leaf, change), tables)
    router = read_text("leaf1", "config_db.json", json.dumps(tables), "sonic").routing.bgp[""]
    (neighbor,) = router.neighbors
    assert router.router_id.value == "10.0.0.9"
    assert neighbor.update_source.value == "10.1.1.1"
    assert (neighbor.bfd.value, neighbor.is_passive.value, neighbor.enabled.value) == (True, False, True)
