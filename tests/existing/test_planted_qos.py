"""A QoS mistake in the text of one switch is found once, on that switch and line, and its fix's lines cure it."""

import json
from typing import NamedTuple

import pytest
from support import reference
from support.roce_review import (
    context_of,
    main_file,
    qos_findings,
    read_bundle,
    read_text,
    replaced,
    serious,
    with_commands,
)
from support.switch_configs import configs

from fabricdesign.existing.configs.link_settings import speed_mismatch


class Mistake(NamedTuple):
    edit: object
    found: str
    """The severity and the rule."""
    line: str
    """What the blamed line holds."""
    has_commands: bool = True


def tables(change):
    def edit(text):
        data = json.loads(text)
        change(data)
        return json.dumps(data, indent=1)

    return edit


def rows(table, **fields):
    return tables(lambda data: [row.update(fields) for key, row in data[table].items() if key != "global"])


def both(*edits):
    def edit(text):
        for one in edits:
            text = one(text)
        return text

    return edit


LOSSY = "error lossless-consistency"
DIFFERS = "warning qos-differs"
QUEUE = "warning roce-queue"
STARVED = "warning roce-bandwidth"
ON_A_SPINE = ("weight", "mru", "priority", "no-qos", "ecn-differs", "pfc-off", "balancing")
SONIC_QOS = ("PORT_QOS_MAP", "QUEUE", "PFC_WD", "BUFFER_PG", "DSCP_TO_TC_MAP", "WRED_PROFILE")
MISTAKES = {
    "eos": {
        "queue": Mistake(replaced("^end", "qos map traffic-class 3 to tx-queue 2\nend"), QUEUE, "to tx-queue 2"),
        "cnp-queue": Mistake(
            replaced("^end", "qos map traffic-class 6 to tx-queue 3\nend"), "warning cnp-priority", "to tx-queue 3"
        ),
        "weight": Mistake(
            replaced("bandwidth percent 90", "bandwidth percent 50"), DIFFERS, "bandwidth percent 50", False
        ),
        "starved": Mistake(
            replaced("bandwidth percent 90", "bandwidth percent 0"), STARVED, "bandwidth percent 0", False
        ),
        "shaper": Mistake(
            replaced("bandwidth percent 90", "bandwidth percent 90\n      shape rate 1000000"), STARVED, "shape", False
        ),
        "link-pause": Mistake(
            replaced("^   mtu 9000", "   mtu 9000\n   flowcontrol receive on", 1),
            "warning link-pause",
            "flowcontrol",
        ),
        "untrusted": Mistake(replaced("qos trust dscp", "qos trust cos"), LOSSY, "qos trust cos"),
        "map": Mistake(replaced("dscp 26 to traffic-class 3", "dscp 26 to traffic-class 1"), LOSSY, "dscp 26"),
        "priority": Mistake(replaced("priority 3 no-drop", "priority 4 no-drop"), LOSSY, "priority 4"),
        "pfc-off": Mistake(replaced(r"^ +priority-flow-control on\n", ""), "error pfc-missing", ""),
        "one-port": Mistake(replaced(r"^ +service-profile .*\n", "", 1), "error pfc-missing", "interface Ethernet"),
        "no-qos": Mistake(replaced(r"^ +service-profile .*\n", ""), "error qos-missing", "hostname", False),
        "no-ecn": Mistake(replaced(r"^ +random-detect ecn min.*\n", ""), "warning ecn-missing", ""),
        "ecn-differs": Mistake(replaced("512000 bytes", "912000 bytes"), "warning qos-differs", "912000"),
        "ecn-inverted": Mistake(replaced("512000 bytes", "12000 bytes"), "error ecn-thresholds", "12000"),
        "cnp": Mistake(
            replaced("dscp 48 to traffic-class 6", "dscp 48 to traffic-class 0"), "warning cnp-priority", "48"
        ),
        "watchdog": Mistake(replaced(r"^.*watchdog default timeout.*\n", ""), "warning pfc-watchdog", ""),
        "other-dscp": Mistake(
            replaced("56 to traffic-class 7", "56 to traffic-class 3"), "warning dscp-map-differs", "56"
        ),
    },
    "junos": {
        "weight": Mistake(
            replaced("transmit-rate percent 90", "transmit-rate percent 50"), DIFFERS, "transmit-rate percent 50", False
        ),
        "starved": Mistake(
            replaced("transmit-rate percent 90", "transmit-rate percent 0"), STARVED, "transmit-rate percent 0", False
        ),
        "shaper": Mistake(
            replaced(
                "transmit-rate percent 90",
                "transmit-rate percent 90\nset class-of-service schedulers ROCE-400G shaping-rate 1g",
            ),
            STARVED,
            "shaping-rate",
            False,
        ),
        "capped": Mistake(replaced("percent 90", "percent 90 exact"), STARVED, "exact", False),
        "mru": Mistake(replaced("011010 pfc", "011010 pfc mru 5000"), DIFFERS, "mru 5000", False),
        "small-mru": Mistake(replaced("011010 pfc", "011010 pfc mru 1500"), "warning class-mtu", "mru 1500", False),
        "cnp-queue": Mistake(replaced(r"(class CNP queue-num) \d", r"\1 3"), "warning cnp-priority", "CNP queue-num"),
        "unbound-port": Mistake(
            replaced(r"^set class-of-service interfaces et-0/0/0\b.*\n", ""), "error pfc-missing", ""
        ),
        "untrusted": Mistake(replaced(r"^.*unit 0 classifiers dscp.*\n", "", 1), LOSSY, ""),
        "map": Mistake(replaced("forwarding-class ROCE loss", "forwarding-class best-effort loss"), LOSSY, "011010"),
        "priority": Mistake(
            both(replaced("pfc-priority 3", "pfc-priority 4"), replaced("point 011 ", "point 100 ")),
            LOSSY,
            "pfc-priority 4",
        ),
        "drops": Mistake(replaced(" no-loss", ""), LOSSY, "class ROCE"),
        "one-port": Mistake(replaced(r"^.*interfaces \S+ congestion-not.*\n", "", 1), "error pfc-missing", "et-0/0/0"),
        "no-qos": Mistake(replaced(r"^set class-of-service.*\n", ""), "error qos-missing", "host-name", False),
        "no-ecn": Mistake(replaced(r"^.*explicit-congestion-notification\n", ""), "warning ecn-missing", "ROCE"),
        "ecn-differs": Mistake(replaced(r"\[ 55 90 \]", "[ 75 95 ]"), "warning qos-differs", "75 95"),
        "cnp": Mistake(
            replaced("forwarding-class CNP loss", "forwarding-class ROCE loss"), "warning cnp-priority", "110000"
        ),
        "watchdog": Mistake(replaced(r"^.*pfc-watchdog.*\n", ""), "warning pfc-watchdog", ""),
    },
    "cumulus": {
        "weight": Mistake(replaced("bw-percent: 90", "bw-percent: 50"), DIFFERS, "bw-percent: 50", False),
        "untrusted": Mistake(replaced("trust: l3", "trust: l2"), LOSSY, "trust: l2"),
        "map": Mistake(replaced('"26": {switch-priority: 3}', '"26": {switch-priority: 0}'), LOSSY, '"26"'),
        "priority": Mistake(replaced(r'switch-priority: \{"3": ', 'switch-priority: {"4": '), LOSSY, '"4"'),
        "deaf": Mistake(replaced("rx: enable", "rx: disable"), LOSSY, "rx: disable"),
        "no-qos": Mistake(replaced(r"^( +)qos:\n(\1 .*\n)+", ""), "error qos-missing", "hostname", False),
        "no-ecn": Mistake(replaced("ecn: enable", "ecn: disable"), "warning ecn-missing", "ecn: disable"),
        "ecn-differs": Mistake(replaced("min-threshold: 150000", "min-threshold: 950000"), "warning qos-differs", ""),
        "cnp": Mistake(
            replaced('"48": {switch-priority: 6}', '"48": {switch-priority: 3}'), "warning cnp-priority", '"48"'
        ),
        "watchdog": Mistake(replaced(r"^ +pfc-watchdog: \{state.*\n", "", 1), "warning pfc-watchdog", ""),
    },
    "sonic": {
        "no-queue-map": Mistake(
            tables(lambda data: data["PORT_QOS_MAP"]["Ethernet0"].pop("tc_to_queue_map")), QUEUE, "Ethernet0"
        ),
        "cnp-queue": Mistake(rows("TC_TO_QUEUE_MAP", **{"6": "3"}), "warning cnp-priority", '"6"'),
        "weight": Mistake(replaced('"weight": "90', '"weight": "50'), DIFFERS, '"weight": "50', False),
        "shaper": Mistake(replaced('"weight": "90"', '"weight": "90", "pir": "125000000"'), STARVED, "pir", False),
        "map": Mistake(rows("DSCP_TO_TC_MAP", **{"26": "0"}), LOSSY, '"26"'),
        "priority": Mistake(rows("PORT_QOS_MAP", pfc_enable="4"), LOSSY, "pfc_enable"),
        "one-port": Mistake(
            tables(lambda data: data["PORT_QOS_MAP"]["Ethernet0"].pop("pfc_enable")), "error pfc-missing", "Ethernet0"
        ),
        "no-qos": Mistake(
            tables(lambda data: [data.pop(table) for table in SONIC_QOS]), "error qos-missing", "hostname", False
        ),
        "no-ecn": Mistake(rows("WRED_PROFILE", ecn="ecn_none"), "warning ecn-missing", "ecn_none"),
        "ecn-late": Mistake(
            rows("WRED_PROFILE", green_min_threshold="200000000", green_max_threshold="900000000"),
            "error ecn-before-pfc",
            "",
        ),
        "never-marks": Mistake(rows("WRED_PROFILE", green_drop_probability="0"), "warning ecn-missing", ""),
        "ecn-tiny": Mistake(
            rows("WRED_PROFILE", green_min_threshold="150", green_max_threshold="1500"), "error ecn-thresholds", ""
        ),
        "cnp": Mistake(rows("DSCP_TO_TC_MAP", **{"48": "0"}), "warning cnp-priority", '"48"'),
        "watchdog": Mistake(tables(lambda data: data.pop("PFC_WD")), "warning pfc-watchdog", ""),
    },
}
IN_JUNIPERS = {
    "map": Mistake(replaced("code-points 011010", "code-points 011000"), LOSSY, ""),
    "priority": Mistake(
        both(replaced("pfc-priority 3", "pfc-priority 4"), replaced("code-point 011 ", "code-point 100 ")),
        LOSSY,
        "pfc-priority 4",
    ),
    "pfc-dscp": Mistake(replaced("code-point 011010", "code-point 011000"), "error pfc-missing", "011000"),
    "drops": Mistake(replaced(" no-loss", ""), LOSSY, "NO-LOSS"),
    "wrong-queue": Mistake(replaced("flow-control-queue 4", "flow-control-queue 3"), LOSSY, ""),
    "untrusted": Mistake(replaced(r"^ +dscp mydscp;\n", ""), LOSSY, ""),
    "pfc-off": Mistake(replaced(r"^ +congestion-notification-profile cnp;\n", ""), "error pfc-missing", ""),
    "no-qos": Mistake(replaced(r"^class-of-service \{\n( .*\n)+\}\n", ""), "error qos-missing", "host-name", False),
    "no-ecn": Mistake(replaced(r"^ +explicit-congestion-notification;\n", ""), "warning ecn-missing", ""),
    "ecn-differs": Mistake(replaced(r"\[ 55 90 \]", "[ 5 10 ]"), "warning qos-differs", "5 10"),
    "cnp": Mistake(replaced("code-points 110000", "code-points 110001"), "warning cnp-priority", ""),
    "cnp-weighted": Mistake(
        replaced("priority strict-high", "priority low"), "warning cnp-priority", "priority low", False
    ),
    "watchdog": Mistake(replaced(r"^ +pfc-watchdog;\n", ""), "warning pfc-watchdog", ""),
    "balancing": Mistake(
        replaced(r"^( +)ecmp-dlb \{\n(\1 .*\n)+\1\}\n", ""), "warning load-balancing-differs", "", False
    ),
}


def the_finding(switches, switch, text, mistake):
    findings = serious(qos_findings(switches))
    assert [f"{finding.severity} {finding.rule}" for finding in findings] == [mistake.found], findings
    finding = findings[0]
    assert tuple(finding.devices) == (switch.name,)
    file, _, line = finding.input_place.rpartition(":")
    assert file == switch.files[0]
    assert mistake.line in text.splitlines()[int(line) - 1]
    others = {other.files[0] for other in switches}
    assert any(other in finding.message for other in others), "it does not say who has it right"
    assert finding.commands or not mistake.has_commands
    return finding


@pytest.mark.parametrize(("nos", "kind"), [(nos, kind) for nos, mistakes in MISTAKES.items() for kind in mistakes])
def test_a_mistake_in_our_configs(nos, kind):
    name = "spine002" if kind in ON_A_SPINE else "leaf001"
    mistake = MISTAKES[nos][kind]
    bundle = configs(f"{nos}-two-tier")
    file = main_file(bundle[name])
    others = read_bundle({other: files for other, files in bundle.items() if other != name})
    text = mistake.edit(bundle[name][file])
    switch = read_text(name, file, text)
    finding = the_finding([switch, *others], switch, text, mistake)
    if mistake.has_commands:
        fixed = read_text(name, file, with_commands(file, text, finding.commands))
        assert serious(qos_findings([fixed, *others])) == [], finding.commands


@pytest.mark.parametrize("kind", IN_JUNIPERS)
def test_a_mistake_in_junipers_back_end(kind):
    name = "spine3" if kind in ON_A_SPINE else "leaf1"
    paths = sorted(reference("running-configs/juniper-jvd/ai-backend").iterdir())
    texts = {path.name.partition("_")[0]: path.read_text(encoding="utf-8") for path in paths}
    texts[name] = IN_JUNIPERS[kind].edit(texts[name])
    switches = {key: read_text(key, "junos.conf", text, "junos") for key, text in texts.items()}
    the_finding(list(switches.values()), switches[name], texts[name], IN_JUNIPERS[kind])


def with_edited_leaf(nos, edit):
    bundle = configs(f"{nos}-two-tier")
    file = main_file(bundle["leaf001"])
    others = read_bundle({name: files for name, files in bundle.items() if name != "leaf001"})
    return [read_text("leaf001", file, edit(bundle["leaf001"][file])), *others]


def test_one_activate_cures_a_deactivated_binding():
    path = "class-of-service interfaces et-0/0/0:0 congestion-notification-profile"
    switches = with_edited_leaf("junos", lambda text: f"{text}deactivate {path}\n")
    [finding] = serious(qos_findings(switches))
    assert finding.commands == (f"activate {path}",)


@pytest.mark.parametrize(
    "lines",
    [
        "set class-of-service interfaces et-0/0/0:0 shaping-rate 10g",
        "set firewall policer SLOW then discard\nset interfaces et-0/0/0:0 unit 0 family inet policer input SLOW",
        "set firewall family inet filter F term all then policer SLOW\n"
        "set interfaces et-0/0/0:0 unit 0 family inet filter input F",
    ],
)
def test_a_junos_rate_limit_that_one_switch_has(lines):
    [finding] = serious(qos_findings(with_edited_leaf("junos", lambda text: f"{text}{lines}\n")))
    assert (finding.rule, *finding.devices) == ("unread-differs", "leaf001")


def test_a_junos_policer_of_the_control_plane_is_no_fault():
    lines = "set firewall filter F term all then policer SLOW\nset interfaces lo0 unit 0 family inet filter input F\n"
    assert qos_findings(with_edited_leaf("junos", lambda text: text + lines)) == []


def test_a_sonic_port_with_pfc_needs_a_map_to_priority_groups():
    edit = tables(lambda data: data["PORT_QOS_MAP"]["Ethernet0"].pop("tc_to_pg_map"))
    [slip] = with_edited_leaf("sonic", edit)[0].slips
    assert "tc_to_pg_map" in slip.message


def test_an_eos_link_whose_ends_differ_in_lanes():
    switches = with_edited_leaf("eos", replaced(r"(spine001.*\n(?: .*\n)*?   speed \d+g)-\d", r"\1-2", 1))
    [finding] = speed_mismatch.findings(context_of(switches))
    assert (finding.severity, *finding.devices) == ("warning", "leaf001")
    assert "on 2 lanes" in finding.message
