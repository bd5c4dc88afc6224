"""`audit --configs` on what switches print back, on the site's own lines, and on damaged configs."""

import re
from collections import defaultdict

import pytest
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st
from support import EFFORT
from support.config_audit import CASES, LEAF, READ_FILES, SECRET, audit, audit_leaf, junos_braces, nv_set_lines
from support.switch_configs import configs

from fabricdesign.audit.configs import switches
from fabricdesign.audit.configs.grouping import drift_entries, not_compared_entries
from fabricdesign.errors import InputError
from fabricdesign.running import batches
from fabricdesign.running.files import read_switches


def replaced(text, *edits):
    for pattern, new in edits:
        text, count = re.subn(pattern, new, text, flags=re.MULTILINE)
        assert count, pattern
    return text


def as_eos_prints(text):
    default_classes = [1, 0, 2, 3, 4, 5, 6, 7]

    def without_defaults(match):
        dscps = [dscp for dscp in match[1].split() if default_classes[int(dscp) // 8] != int(match[2])]
        return f"qos map dscp {' '.join(dscps)} to traffic-class {match[2]}\n" if dscps else ""

    return replaced(
        text,
        (r"^qos map dscp ([\d ]+) to traffic-class (\d)\n", without_defaults),
        (r"^   uc-tx-queue \d\n      priority strict\n", ""),
        (r"^   graceful-restart restart-time 300\n", ""),
        (r"^router bfd\n(   .*\n)+", ""),
        (r"(?<=^interface Management1\n)   no shutdown\n", ""),
        (r"max-flaps 5 time 60$", r"\g<0> violations 1 intervals 1"),
        (r" 0\.40$", " 0.4"),
        (r"^ip routing$", "ip routing\nno ip routing vrf MGMT\n!\nno aaa root\n!\nspanning-tree mode mstp"),
    )


def as_display_set_prints(text):
    return replaced(
        text,
        (r"^(.*) \[ (.*) \]$", lambda match: "\n".join(f"{match[1]} {value}" for value in match[2].split())),
        (r"^(.* hold-time) (up \d+) (down \d+)$", r"\1 \2\n\1 \3"),
        (r"^(.* class \S+) (queue-num \d) no-loss (pfc-priority \d)$", r"\1 \2\n\1 no-loss\n\1 \3"),
        (r'"([^" \n]*)"', r"\1"),
        (r"\A", "set version 23.4R2-S3.11-EVO\n"),
    )


def with_an_interface_range(text):
    in_range = "set interfaces interface-range UP"
    members = replaced(text, (r"^set interfaces (\S+) hold-time .*", rf"{in_range} member \1"))
    return junos_braces(f"{members}{in_range} hold-time up 2000 down 0\n")


def with_nvue_s_ranges(text):
    names_by_setting = defaultdict(list)
    lines = []
    for line in nv_set_lines(yaml.load(text, yaml.CBaseLoader)[-1]["set"]):
        if match := re.fullmatch(r"(nv set (?:interface|qos .* (?:dscp|traffic-class))) (\S+) (.*)", line):
            names_by_setting[match[1], match[3]].append(match[2])
        else:
            lines.append(line)
    lines += [f"{start} {','.join(names)} {end}" for (start, end), names in names_by_setting.items()]
    return replaced("\n".join(sorted(lines)) + "\n", (r"(swp\d+s)0,\1[1]", r"\g<1>0-1"), (",1,2,", ",1-2,"))


def as_vtysh_prints(text):
    """Leave out what `show running-config` does. It names a port's VRF only where VRFs are namespaces."""
    return replaced(
        text,
        (r"\A", "Building configuration...\n\nCurrent configuration:\n!\nfrr version 8.4.4\n"),
        (r"^ no bgp ebgp-requires-policy\n", ""),
        (r"^  (detect-multiplier 3|\S+-interval 300)\n", ""),
        (r"^(interface \S+) vrf \S+$", r"\1"),
    )


@pytest.mark.parametrize(
    ("name", "file", "printed"),
    [
        (CASES["eos"], "startup-config", as_eos_prints),
        (CASES["junos"], "junos.set", as_display_set_prints),
        (CASES["junos"], "junos.set", with_an_interface_range),
        (CASES["cumulus"], "startup.yaml", with_nvue_s_ranges),
        ("frr-unnumbered", "frr.conf", as_vtysh_prints),
    ],
)
def test_what_a_switch_prints_back_is_no_drift(tmp_path, name, file, printed):
    files = configs(name)[LEAF]
    result = audit(tmp_path, name, {LEAF: files | {file: printed(files[file])}})
    assert (result.drift, result.not_compared) == ((), ())


def test_an_frr_conf_alone_says_nothing_of_its_ports_vrfs(tmp_path):
    text = as_vtysh_prints(configs("frr-unnumbered")[LEAF]["frr.conf"])
    assert audit(tmp_path, "frr-unnumbered", {LEAF: {"frr.conf": text}}).drift == ()


@pytest.mark.parametrize(("line", "drift"), [("no ipv6 forwarding", []), ("no ip forwarding", ["no ip forwarding"])])
def test_frr_must_forward_the_family_that_the_design_uses(tmp_path, line, drift):
    text = configs(CASES["frr"])[LEAF]["frr.conf"].replace("\nlog ", f"\n{line}\nlog ", 1)
    result = audit_leaf(tmp_path, "frr", **{"frr.conf": text})
    assert ([entry.found for entry in result.drift], result.not_compared) == (drift, ())


# A line of each file, and what a site adds after it.
SITE_LINES = {
    "startup-config": ("\nip routing\n", f"ntp server 192.0.2.1\n!\nusername ops secret {SECRET}\n"),
    "junos.set": ("host-name leaf001\n", f'set system ntp server 192.0.2.1\nset snmp community "{SECRET}"\n'),
    "startup.yaml": ("    system:\n", f"      ntp:\n        server:\n          192.0.2.1: {{key: {SECRET}}}\n"),
    "config_db.json": ("{\n", f'"NTP_SERVER": {{"192.0.2.1": {{}}}}, "TACPLUS": {{"global": {{"key": "{SECRET}"}}}},'),
    "frr.conf": ("hostname leaf001\n", "log file /var/log/frr.log\n"),
}


def with_site_lines(nos):
    files = {file: text for file, text in configs(CASES[nos])[LEAF].items() if file in READ_FILES}
    for file in files.keys() & SITE_LINES.keys():
        line, added = SITE_LINES[file]
        assert line in files[file]
        files[file] = files[file].replace(line, line + added, 1)
    return files


@pytest.mark.parametrize("nos", CASES)
def test_the_site_s_own_lines_cost_no_reading_of_the_planned_config(tmp_path, monkeypatch, nos):
    monkeypatch.delattr(switches, "reader")
    result = audit_leaf(tmp_path, nos, **with_site_lines(nos))
    assert (result.passed, result.not_compared) == (True, ())


def test_workers_give_the_result_that_one_process_does(tmp_path, monkeypatch):
    planned = configs("frr-plain")
    files = {name: {"frr.conf": planned[name]["frr.conf"].replace(" 3 9", " 3 8")} for name in planned}
    alone = audit(tmp_path, "frr-plain", files)
    monkeypatch.setattr(batches, "FEWEST_FOR_WORKERS", 1)
    monkeypatch.setattr(batches, "BATCH_SWITCHES", 2)
    monkeypatch.setattr(batches, "usable_cores", lambda: 2)
    assert audit(tmp_path, "frr-plain", files) == alone
    assert len(alone.drift) == len(files)


WORDS = ["no", "0", "9" * 5000, "²", "[", "]", "{", "}", '"', "<1|>", "*", "1-9", "term", "route-map", "\n"]
WORDS += [f"{keyword} {SECRET}" for keyword in ("password", "password 7", "authentication-key", "secret", "key")]
EDITS = st.tuples(
    st.sampled_from(["drop", "copy", "swap", "cut", "replace", "insert"]),
    st.randoms(use_true_random=True),
    st.sampled_from(WORDS),
)


def damaged(text, edits):
    lines = text.split("\n")
    for edit, random, word in edits:
        # Ports make most of the lines, so choose among the kinds of line.
        kinds = {re.sub(r"\d", "", line): index for index, line in enumerate(lines)}
        index = random.choice(list(kinds.values()))
        other = random.randrange(len(lines))
        pieces = re.split(r"([\w./-]+)", lines[index])
        position = random.randrange(len(pieces)) | 1
        if edit == "drop":
            lines[index] = ""
        elif edit == "copy":
            lines.insert(other, lines[index])
        elif edit == "swap":
            lines[index], lines[other] = lines[other], lines[index]
        elif edit == "cut":
            del lines[index + 1 :]
        else:
            kept = pieces[position:] if edit == "insert" else pieces[position + 1 :]
            lines[index] = "".join([*pieces[:position], word, " " if edit == "insert" else "", *kept])
    return "\n".join(lines)


@pytest.mark.sweep
@pytest.mark.parametrize("nos", CASES)
@settings(max_examples=8 * EFFORT)
@given(edits=st.lists(EDITS, min_size=1, max_size=4), choice=st.integers(0, 1))
def test_a_damaged_config_gives_a_result_or_an_input_error_and_no_secret(tmp_path_factory, nos, edits, choice):
    folder = tmp_path_factory.mktemp(nos)
    files = with_site_lines(nos)
    file = list(files)[choice % len(files)]
    for name, text in (files | {file: damaged(files[file], edits)}).items():
        (folder / name).write_text(text, encoding="utf-8")
    said = []
    try:
        read = read_switches([folder])
        for switch in read.switches:
            outcome = switches.compare_switch(LEAF, configs(CASES[nos])[LEAF], switch, read.texts[switch.place])
            said += [*drift_entries(outcome.comparison), *not_compared_entries(outcome.comparison)]
        said += read.problems
    except InputError as error:
        said += error.problems
    assert SECRET not in repr(said)
