"""`audit --configs`: our own configs are clean in any form, and each planted change is found once, at its line."""

import json
import re

import pytest
import yaml
from jinja2 import DictLoader
from support import BASE
from support.config_audit import CASES, LEAF, READ_FILES, SECRET, audit, audit_leaf, resaved
from support.roce_review import main_file, with_commands
from support.switch_configs import EVERY_SYSTEM, case, configs
from typer.testing import CliRunner

from fabricdesign.audit.configs.command import config_audit_result
from fabricdesign.audit.configs.statements import wording
from fabricdesign.cli import app
from fabricdesign.configs.environment import config_environment
from fabricdesign.running.files import read_switches


@pytest.mark.sweep
@pytest.mark.parametrize(
    "name", [*CASES.values(), "junos-unnumbered-three-tier", "cumulus-5.14-unnumbered-three-tier", "frr-unnumbered"]
)
def test_our_own_configs_are_clean_however_they_are_saved(tmp_path, name):
    files = {
        switch: {file: resaved(file, text) for file, text in files.items() if file in READ_FILES}
        for switch, files in configs(name).items()
        if switch.endswith(("leaf001", "spine001"))
    }
    result = audit(tmp_path, name, files)
    assert (result.drift, result.not_compared) == ((), ())
    assert result.passed
    assert result.compared_switches == len(files) >= 2


EOS = ("eos", "startup-config")
JUNOS = ("junos", "junos.set")
NVUE = ("cumulus", "startup.yaml")
SONIC = ("sonic", "config_db.json")
FRR = ("frr", "frr.conf")
# Each edit's last line is the one to blame.
PLANTED = [
    (*EOS, r"mtu 9\d+", "mtu 1500", "IP MTU"),
    (*EOS, r"speed 400g-4", "speed 200g-4", "speed"),
    (*EOS, r"speed 400g-4", "speed 400g-8", "other setting"),
    (*EOS, r"encoding reed-solomon", "encoding fire-code", "FEC"),
    (*EOS, r"   vrf Vrf_red\n(?=   ip)", "   vrf Vrf_rest\n", "VRF"),
    (*EOS, r"^ip routing$", "ip routing\ninterface Loopback9", "port"),
    (*EOS, r"remote-as \d+", "remote-as 65111", "remote AS"),
    (*EOS, r"maximum-paths \d+", "maximum-paths 2", "ECMP paths"),
    (*EOS, r"dscp 26 to traffic-class 3", "dscp 26 to traffic-class 0", "class of DSCP 26"),
    (*EOS, r"minimum-threshold \d+", "minimum-threshold 1000", "ECN of DSCP 26"),
    (*EOS, r"bandwidth percent 90", "bandwidth percent 50", "scheduler"),
    (*EOS, r"DRAIN permit 10", "DRAIN deny 10", "routing policy"),
    (*EOS, r"DRAIN permit 10", "DRAIN permit 10\n   set as-path prepend 1 1 1", "drain"),
    (*EOS, r"service-profile \S+", "service-profile TYPO", "reference"),
    (*EOS, r"^ip routing$", "ip routing\nip route 10.9.0.0/16 Null0", "static routes"),
    (*EOS, r"^ip routing$", "ip routing\nip hardware fib load-balance distribution dynamic", "load balancing"),
    (*EOS, r"^hostname \S+", "hostname other", "host name"),
    (*JUNOS, r"address 10.128.0.0/31", "address 10.99.0.0/31", "address"),
    (*JUNOS, r"vni 10001", "vni 10009", "VNI of VRF Vrf_red"),
    (*JUNOS, r"prefix-list OWN 10\S+", "prefix-list OWN 10.0.0.0/8", "routing policy"),
    (*JUNOS, r"term LEARNED then accept", "term LEARNED then reject", "routing policy"),
    (*JUNOS, r"headroom percent \d+", "headroom percent 1", "buffers"),
    (*JUNOS, r"drop-probability \[ 0 100", "drop-probability [ 0 10", "ECN of DSCP 26"),
    (*JUNOS, r"hold-time 9", "hold-time 90", "other setting"),
    (*NVUE, r"max-threshold: \d+", "max-threshold: 9000000", "ECN of DSCP 26"),
    (*JUNOS, r"hold-time 9", "hold-time 9\nset protocols bgp hold-time 90", "other setting"),
    (*NVUE, r"trust: l3", "trust: l2", "QoS trust"),
    (*NVUE, r"memory-percent: 90", "memory-percent: 50", "buffers"),
    (*NVUE, r"65000:10001", "65000:10002", "imported route targets of VRF Vrf_red"),
    (*NVUE, r"state: \{up", "state: {down", "port"),
    (*SONIC, r'"pfc_enable": "3"', '"pfc_enable": "4"', "PFC priorities"),
    (*SONIC, r'"weight": "90"', '"weight": "20"', "scheduler"),
    (*SONIC, r'"xoff": "\d+"', '"xoff": "1024"', "buffers"),
    ("sonic", "frr.conf", r"TO_FABRIC_V4 permit 100", "TO_FABRIC_V4 permit 100\n set metric 5", "routing policy"),
    (*FRR, r"network 10.0.0.1/32", "network 10.0.0.9/32", "announced prefixes"),
    (*FRR, r"^router bgp \d+$", r"\g<0>\n neighbor 10.9.9.9 remote-as 7", "BGP neighbor"),
    ("frr", "interfaces.sh", r"hash_policy=1", "hash_policy=0", "other setting"),
]


@pytest.mark.parametrize(("nos", "file", "pattern", "new", "setting"), PLANTED)
def test_a_planted_change_is_one_entry_at_its_line(tmp_path, nos, file, pattern, new, setting):
    text = configs(CASES[nos])[LEAF][file]
    match = re.search(pattern, text, re.MULTILINE)
    start = text[: match.start()] + match.expand(new)
    line = start.rstrip("\n").count("\n") + 1
    rest = text[match.end() :]
    if new.endswith("Loopback9"):
        rest = "\n   ip address 10.9.9.9/32" + rest
    result = audit_leaf(tmp_path, nos, **{file: start + rest})
    assert not result.passed
    [entry] = result.drift
    assert (entry.device, entry.place) == (LEAF, f"{tmp_path / LEAF / file}:{line}")
    assert entry.setting.startswith(setting)
    assert entry.planned != entry.found


@pytest.mark.parametrize("nos", ["eos", "junos", "cumulus"])
def test_one_change_on_every_port_is_one_entry_and_its_fix_ends_it(tmp_path, nos):
    files = configs(CASES[nos])[LEAF]
    file = main_file(files)
    text, count = re.subn(r"(?m)(^   mtu|^ {10}mtu:|et-\S+ mtu) 90[01]\d", r"\1 1500", files[file])
    [entry] = audit_leaf(tmp_path, nos, **{file: text}).drift
    assert len(entry.ports) == count > 1
    assert audit_leaf(tmp_path, nos, **{file: with_commands(file, text, entry.commands)}).passed


@pytest.mark.parametrize(
    ("nos", "file", "pattern", "new"), [row[:4] for row in PLANTED if re.match("ECN|class|ECMP|FEC|remote|VNI", row[4])]
)
def test_a_fix_ends_its_drift(tmp_path, nos, file, pattern, new):
    text = re.sub(pattern, new, configs(CASES[nos])[LEAF][file], count=1)
    [entry] = audit_leaf(tmp_path, nos, **{file: text}).drift
    assert audit_leaf(tmp_path, nos, **{file: with_commands(file, text, entry.commands)}).drift == ()


@pytest.mark.parametrize(
    ("nos", "lines"),
    [
        ("eos", "ip access-list A\n   10 deny udp any any eq 4791\ninterface Ethernet1/1\n   ip access-group A in"),
        ("junos", "set firewall filter A term T then discard\nset interfaces lo0 unit 0 family inet filter input A"),
        ("cumulus", "nv set acl A rule 10 action deny\nnv set interface swp1s0 acl A inbound"),
        ("sonic", "sonic-db-cli CONFIG_DB hset 'ACL_RULE|A|R' PACKET_ACTION DROP"),
    ],
)
def test_an_acl_in_use_is_drift(tmp_path, nos, lines):
    files = configs(CASES[nos])[LEAF]
    file = main_file(files)
    text = with_commands(file, files[file], lines.split("\n"))
    assert [entry.setting for entry in audit_leaf(tmp_path, nos, **{file: text}).drift] == ["ACL"]


def test_a_word_of_a_jinja_comment_is_not_known_to_be_safe(monkeypatch):
    template = "{# Despite the buffer. #}\nhostname {{ name }}\n{% raw %}${#ports} speed #}{% endraw %}\n"
    environment = config_environment().overlay(loader=DictLoader({"system.j2": template}))
    monkeypatch.setattr(wording, "config_environment", lambda: environment)
    monkeypatch.setattr(wording, "_known_words", wording._known_words.__wrapped__)

    assert wording.shown("hostname Despite speed", with_numbers=False) == "hostname ... speed"


def test_unknown_lines_and_values_are_told_without_secrets_and_fail_nothing(tmp_path):
    text = configs(CASES["eos"])[LEAF]["startup-config"].replace("   error-correction encoding reed-solomon\n", "", 1)
    text = text.replace("ip routing\n", f"ip routing\nfrobnicate {SECRET} 31337\n", 1)
    result = audit_leaf(tmp_path, "eos", **{"startup-config": text})
    assert result.passed
    assert len(result.not_compared) == 2
    assert "could not be compared" in result.verdict
    assert SECRET not in repr(result)
    assert "31337" not in repr(result.not_compared).replace(str(tmp_path), "")


@pytest.mark.parametrize(
    ("nos", "file", "lines", "setting"),
    [
        (*EOS, f"router bgp 4200000001\n   neighbor FABRIC password 7 {SECRET}", "BGP session"),
        (*EOS, "router bgp 4200000001\n   neighbor FABRIC passive", "BGP session"),
        (*EOS, "interface Ethernet1/1\n   traffic-loopback source system device mac", "other setting"),
        (*EOS, f"interface Ethernet1/1\n   frobnicate 31337 {SECRET}", "other setting"),
        (*JUNOS, f"set protocols bgp group UPLINKS authentication-key {SECRET}", "BGP session"),
        (*JUNOS, "set protocols bgp passive", "BGP session"),
        (*JUNOS, "set interfaces et-0/0/62:0 ether-options loopback", "other setting"),
        (*NVUE, f"nv set vrf default router bgp peer-group FABRIC password {SECRET}", "BGP session"),
        (*FRR, f"router bgp 4200000001\n neighbor FABRIC password {SECRET}", "BGP session"),
    ],
)
def test_an_added_line_that_can_stop_a_session_or_a_port_is_drift(tmp_path, nos, file, lines, setting):
    text = with_commands(file, configs(CASES[nos])[LEAF][file], lines.split("\n"))
    result = audit_leaf(tmp_path, nos, **{file: text})
    assert [entry.setting for entry in result.drift] == [setting]
    assert SECRET not in repr(result)
    assert "31337" not in result.drift[0].found


@pytest.mark.parametrize(
    ("verb", "path"), [("deactivate", "UPLINKS"), ("deactivate", "UPLINKS neighbor 10.64.0.248"), ("delete", "UPLINKS")]
)
def test_inactive_junos_sessions_are_activated_and_no_bare_group_is_built(tmp_path, verb, path):
    text = configs(CASES["junos"])[LEAF]["junos.set"] + f"{verb} protocols bgp group {path}\n"
    [entry] = audit_leaf(tmp_path, "junos", **{"junos.set": text}).drift
    assert entry.commands == ((f"activate protocols bgp group {path}",) if verb == "deactivate" else ())


def test_junos_s_per_flow_is_its_per_packet(tmp_path):
    text = configs(CASES["junos"])[LEAF]["junos.set"]
    assert "load-balance per-packet" in text
    result = audit_leaf(tmp_path, "junos", **{"junos.set": text.replace("per-packet", "per-flow")})
    assert (result.drift, result.not_compared) == ((), ())


def test_a_part_of_a_config_lacks_nothing(tmp_path):
    text = configs(CASES["eos"])[LEAF]["startup-config"]
    result = audit_leaf(tmp_path, "eos", **{"startup-config": text[: text.index("interface Ethernet1/5")]})
    assert result.drift == ()
    assert "only a part" in result.not_compared[0].what


def test_missing_unplanned_and_other_os_switches(tmp_path):
    ours = configs(CASES["eos"])
    stranger = {"startup-config": ours["leaf002"]["startup-config"].replace("hostname leaf002", "hostname core9")}
    result = audit(tmp_path, CASES["eos"], {LEAF: configs(CASES["junos"])[LEAF], "core9": stranger})
    assert [(entry.device, entry.planned, entry.found) for entry in result.drift] == [(LEAF, "EOS", "Junos")]
    assert [switch.device for switch in result.unplanned] == ["core9"]
    assert set(result.uncollected) == set(ours) - {LEAF}
    assert not config_audit_result(case(CASES["eos"]), read_switches([tmp_path / "core9"])).passed


@pytest.mark.slow
def test_the_command_on_a_bundle_with_the_users_templates(tmp_path):
    (tmp_path / "templates/eos").mkdir(parents=True)
    (tmp_path / "templates/eos/link_flap.j2").write_text("ip route 10.77.0.0/16 Null0\n")
    intent = tmp_path / "intent.yaml"
    keys = BASE | EVERY_SYSTEM["eos-plain"] | {"configs": {"templates": "templates"}}
    intent.write_text(yaml.safe_dump(keys))
    bundle = tmp_path / "bundle"

    def run(*arguments):
        return CliRunner().invoke(app, list(map(str, arguments)))

    built = run("build", intent, "-o", bundle, "--force")
    clean = run("audit", bundle, "--configs", bundle, "--format", "json")
    assert clean.exit_code == 0, built.output
    assert json.loads(clean.stdout)["complete"]

    config = tmp_path / "leaf.cfg"
    config.write_text((bundle / "configs" / LEAF / "startup-config").read_text().replace("10.77.", "10.78."))
    drifted = run("audit", bundle, "--configs", config)
    assert drifted.exit_code == 1
    assert "10.77.0.0/16 via discard" in drifted.stdout
    assert run("audit", intent, "--configs", config, "--adapter", "a=b").exit_code == 2
    assert run("audit", intent, "--configs").exit_code == 2
