"""Made-up switches answer the generated subscriptions; the generated processor names the answers; promtool alerts."""

import json
import re
import subprocess
from dataclasses import dataclass, field
from functools import cache

import pytest
from support import design, parse_yaml, program

from fabricdesign.configs import render_configs
from fabricdesign.configs.platform import gnmi_facts
from fabricdesign.configs.telemetry import SIGNALS, missing_signals, telemetry_files
from fabricdesign.configs.telemetry.signals import LOSSLESS_METRICS
from fabricdesign.intent.schema.configs import CUMULUS_VERSIONS
from fabricdesign.nos import configured_nos_names

SMALL = {"gpus": 8, "server": {"gpus": 1}, "lossless": {"priority": 4, "dscp": 34}}
CASES = {
    "sonic": {"switch": "sn5600", "nos": "sonic"},
    "cumulus": {"switch": "sn5600", "nos": "cumulus"},
    "cumulus-5.14": {"switch": "sn5600", "nos": "cumulus", "configs": {"cumulus_version": "5.14"}},
    "eos": {"switch": "7060x6-64pe", "nos": "eos"},
    "junos": {"switch": "qfx5240-64od", "nos": "junos"},
}
MIXED = {
    **CASES["eos"],
    "frontend": {"switch": "sn4700", "nos": "cumulus"},
    "management": {"switch": "sn2201", "nos": "sonic"},
}

# What a switch holds, spelled from the vendors' documents and not from paths.yaml. Each leaf names its reading.
# `noise` is alarming in every test, and lies where a careless match would find it.
_PORT = "/interfaces/interface[name=p1]"
_QOS = "/qos/interfaces/interface[interface-id=p1]"
_MODULE = "/components/component[name=m1]/transceiver"
_OPENCONFIG = {
    f"{_PORT}/state/counters/in-discards": "drops_in",
    f"{_PORT}/state/counters/out-discards": "drops_out",
    f"{_PORT}/state/counters/in-octets": "noise",
    f"{_PORT}/ethernet/state/counters/in-mac-pause-frames": "noise",
    f"{_MODULE}/physical-channels/channel[index=2]/state/input-power/instant": "rx",
    f"{_MODULE}/physical-channels/channel[index=2]/state/output-power/instant": "tx",
    f"{_MODULE}/physical-channels/channel[index=3]/state/input-power/instant": "dark",
}
_LIMITS = {
    f"{_MODULE}/thresholds/threshold[severity=WARNING]/state/input-power-lower": "limit",
    f"{_MODULE}/thresholds/threshold[severity=CRITICAL]/state/input-power-lower": "last_limit",
}
_CUMULUS = _OPENCONFIG | {
    f"{_QOS}/switch-priority[priority=4]/state/counters/in-pause-pkts": "pauses_in",
    f"{_QOS}/switch-priority[priority=4]/state/counters/out-pause-pkts": "pauses_out",
    f"{_QOS}/switch-priority[priority=3]/state/counters/in-pause-pkts": "noise",
    f"{_QOS}/output/queues/queue[name=4]/state/ecn-marked-pkts": "marks",
}
TREES = {
    "cumulus": _CUMULUS
    | {
        f"{_PORT}/phy/fec/state/rs-fec-uncorrectable-blocks": "uncorrectable",
        f"{_PORT}/phy/fec/state/corrected-bits": "corrected",
    },
    "cumulus-5.14": _CUMULUS
    | {
        f"{_PORT}/ethernet/phy/state/rs-fec-uncorrectable-blocks": "uncorrectable",
        f"{_PORT}/ethernet/phy/state/corrected-bits": "corrected",
    },
    "eos": _OPENCONFIG
    | _LIMITS
    | {
        f"{_PORT}/ethernet/pfc/priorities/priority[index=4]/state/in-frames": "pauses_in",
        f"{_PORT}/ethernet/pfc/priorities/priority[index=4]/state/out-frames": "pauses_out",
        f"{_PORT}/ethernet/pfc/priorities/priority[index=3]/state/in-frames": "noise",
        f"{_PORT}/ethernet/pfc/watchdog/tx-queues/tx-queue[index=4][queue-type=UNICAST]/state/stuck-count": "storms",
        f"{_QOS}/output/queues/queue[name=UC-4]/state/ecn-marked-pkts": "marks",
        f"{_PORT}/ethernet/phys/phy[index=0]/ingress/fec/state/uncorrected-codewords": "uncorrectable",
        f"{_PORT}/ethernet/phys/phy[index=0]/ingress/fec/state/corrected-codewords": "corrected",
    },
    "junos": _OPENCONFIG
    | _LIMITS
    | {
        f"{_PORT}/ethernet/state/counters/jnx-pfc-statistics[priority=4]/in-mac-pause-frames": "pauses_in",
        f"{_PORT}/ethernet/state/counters/jnx-pfc-statistics[priority=4]/out-mac-pause-frames": "pauses_out",
        f"{_PORT}/ethernet/state/counters/jnx-pfc-statistics[priority=3]/in-mac-pause-frames": "noise",
        f"/state{_PORT}/ethernet/counters/fec-uncorrectable-words": "uncorrectable",
        f"/state{_PORT}/ethernet/counters/fec-corrected-words": "corrected",
    },
}
_SONIC_PORT = {
    "SAI_PORT_STAT_PFC_4_RX_PKTS": "pauses_in",
    "SAI_PORT_STAT_PFC_4_TX_PKTS": "pauses_out",
    "SAI_PORT_STAT_PFC_3_RX_PKTS": "noise",
    "SAI_PORT_STAT_IF_IN_DISCARDS": "drops_in",
    "SAI_PORT_STAT_IF_OUT_DISCARDS": "drops_out",
    "SAI_PORT_STAT_IF_IN_FEC_CORRECTABLE_FRAMES": "corrected",
    "SAI_PORT_STAT_IF_IN_FEC_NOT_CORRECTABLE_FRAMES": "uncorrectable",
}
SONIC_TABLES = {
    **{("COUNTERS_DB", f"COUNTERS/Ethernet*/{name}"): {"p1": {name: what}} for name, what in _SONIC_PORT.items()},
    ("COUNTERS_DB", "COUNTERS/Ethernet*/Queues"): {
        "p1:4": {"PFC_WD_QUEUE_STATS_DEADLOCK_DETECTED": "storms", "SAI_QUEUE_STAT_WRED_ECN_MARKED_PACKETS": "marks"},
        "p1:14": {"SAI_QUEUE_STAT_WRED_ECN_MARKED_PACKETS": "noise"},
        "p1:4:periodic": {"SAI_QUEUE_STAT_SHARED_WATERMARK_BYTES": "noise"},
    },
    ("STATE_DB", "TRANSCEIVER_DOM_SENSOR"): {
        "m1": {"rx2power": "rx", "tx2power": "tx", "rx3power": "dark", "rx4power": "no_light", "rx5power": "unknown"}
    },
    ("STATE_DB", "TRANSCEIVER_DOM_THRESHOLD"): {"m1": {"rxpowerlowwarning": "limit", "rxpowerlowalarm": "last_limit"}},
}

MINUTES = 90
FAULT_MINUTE = 66


def healthy(minute):
    """Some pauses, marks and corrected errors are normal, and old drops are no news."""
    counters = {"pauses_in": 600, "pauses_out": 600, "marks": 60_000, "corrected": 10**9, "noise": 10**10}
    return {name: per_minute * minute for name, per_minute in counters.items()} | {
        **{"drops_in": 7, "drops_out": 7, "storms": 1, "uncorrectable": 2},
        **{"rx": -5.0, "tx": 1.0, "dark": -35.0 if minute < 30 else -40.0, "limit": -6.0, "last_limit": -9.0},
        **{"no_light": "-inf", "unknown": "N/A"},
    }


def growing(reading, per_minute):
    return lambda minute: {reading: healthy(minute)[reading] + per_minute * max(0, minute - FAULT_MINUTE)}


def becoming(first_minute, **readings):
    return lambda minute: readings if minute >= first_minute else {}


AT_PORT = {"port": "p1"}
AT_LANE = {"module": "m1", "lane": "2"}
# Each alert, the signal that it needs, a fault that sets off it alone, and where it must point.
FAULTS = {
    "FabricPfcPausesReceived": ("PFC", growing("pauses_in", 9_000), AT_PORT),
    "FabricPfcPausesSent": ("PFC", growing("pauses_out", 9_000), AT_PORT),
    "FabricPfcWatchdogTripped": ("PFC watchdog", becoming(88, storms=2), AT_PORT),
    "FabricEcnMarkingHeavy": ("ECN", growing("marks", 9_000_000), AT_PORT),
    "FabricIngressDrops": ("drops", growing("drops_in", 1), AT_PORT),
    "FabricEgressDrops": ("drops", growing("drops_out", 1), AT_PORT),
    "FabricFecUncorrectable": ("FEC", becoming(88, uncorrectable=3), AT_PORT),
    "FabricOpticalPowerFell": ("optical power", lambda minute: {"rx": 0.0 if minute < 80 else -4.0}, AT_LANE),
    "FabricOpticalPowerLow": ("optical power limits", becoming(0, rx=-7.0), AT_LANE),
}


@cache
def files(name):
    return dict(telemetry_files(design(**SMALL | CASES[name])))


@cache
def gnmic(name):
    return parse_yaml(files(name)["gnmic.yaml"])


def rules(text):
    return [rule for group in parse_yaml(text)["groups"] for rule in group["rules"]]


@dataclass
class Event:
    name: str
    timestamp: int = 0
    tags: dict = field(default_factory=dict)
    values: dict = field(default_factory=dict)


@cache
def processor(name):
    """The Starlark is written so as to be Python too."""
    config = gnmic(name)
    scope = {"Event": Event}
    (used,) = config["outputs"]["prometheus"]["event-processors"]
    exec(config["processors"][used]["event-starlark"]["source"], scope)
    return scope["apply"]


@cache
def elements(path):
    return [(part.partition("[")[0], dict(re.findall(r"\[(.+?)=(.+?)\]", part))) for part in path.split("/")[1:]]


@cache
def covers(wanted, leaf):
    return len(elements(wanted)) <= len(elements(leaf)) and all(
        name == leaf_name and all(value in ("*", leaf_keys[key]) for key, value in keys.items())
        for (name, keys), (leaf_name, leaf_keys) in zip(elements(wanted), elements(leaf), strict=False)
    )


def answers(name, subscription, readings):
    """The path and value of each update. A reading of None is not sent."""
    for wanted in subscription["paths"]:
        if name == "sonic":
            table = SONIC_TABLES[subscription["target"], wanted]
            yield (
                f"/{wanted}",
                {
                    row: {key: str(readings[what]) for key, what in cells.items() if readings[what] is not None}
                    for row, cells in table.items()
                },
            )
        else:
            leaves = [(leaf, readings[what]) for leaf, what in TREES[name].items() if covers(wanted, leaf)]
            yield from ((leaf, value) for leaf, value in leaves if value is not None)


def to_event(name, tags, path, value):
    """As gnmic's ResponseToEventMsgs does it."""
    bare = "".join(f"/{element}" for element, _ in elements(path))
    keys = {
        f"{element.split(':')[-1]}_{key}": text
        for element, element_keys in elements(path)
        for key, text in element_keys.items()
    }
    if not isinstance(value, dict):
        return Event(name, 0, tags | keys, {bare: value})
    return Event(name, 0, tags, {f"{bare}/{row}/{key}": text for row in value for key, text in value[row].items()})


def scrape(name, readings):
    """What gnmic's Prometheus output shows for the design's one switch."""
    (target,) = gnmic(name)["targets"].values()
    found = {}
    for used in target["subscriptions"]:
        subscription = gnmic(name)["subscriptions"][used]
        tags = target["event-tags"] | ({"subscription-target": subscription["target"]} if name == "sonic" else {})
        events = [to_event(used, tags, *answer) for answer in answers(name, subscription, readings)]
        for event in processor(name)(*events):
            ((metric, value),) = event.values.items()
            if value != "N/A":
                found[series(metric, event.tags)] = float(value)
    return found


def series(metric, labels):
    return metric + "{" + ",".join(f'{label}="{value}"' for label, value in sorted(labels.items())) + "}"


def scenario(name, fault, firing, silent_from=None, minutes=MINUTES, step=1):
    """A promtool test in which exactly these alerts fire at the end."""
    scrapes = [
        scrape(name, healthy(minute) | fault(minute)) if silent_from is None or minute < silent_from else {}
        for minute in range(0, minutes + 1, step)
    ]
    inputs = [
        {"series": key, "values": " ".join(str(one.get(key, "stale")).replace("-inf", "-Inf") for one in scrapes)}
        for key in sorted(set().union(*scrapes))
    ]
    check = {
        "expr": 'count by (alertname, switch, port, module, lane, metric) (ALERTS{alertstate="firing"})',
        "eval_time": f"{minutes}m",
        "exp_samples": [{"labels": series("", labels), "value": 1} for labels in firing],
    }
    return {"interval": f"{step}m", "input_series": inputs, "promql_expr_test": [check]}


def promtool(folder, verb, alerts, tests=()):
    (folder / "alerts.yaml").write_text(alerts)
    plan = {"rule_files": ["alerts.yaml"], "evaluation_interval": "5m", "tests": list(tests)}
    (folder / "tests.yaml").write_text(json.dumps(plan))
    arguments = ["tests.yaml"] if verb == "test" else ["--lint-fatal", "alerts.yaml"]
    command = [program("promtool", "prometheus"), verb, "rules", *arguments]
    return subprocess.run(command, cwd=folder, capture_output=True, text=True, check=False)


def alert(name, alertname, **labels):
    (switch,) = gnmic(name)["targets"]
    return {"alertname": alertname, "switch": switch, **labels}


@pytest.mark.sweep
@pytest.mark.parametrize("name", CASES)
def test_every_alert_fires_on_its_own_fault_and_on_no_other(name, tmp_path):
    missing = missing_signals(CASES[name]["nos"])
    tests = [scenario(name, becoming(0), [])]
    fired = []
    for alertname, (signal, fault, place) in FAULTS.items():
        if signal not in missing:
            fired.append(alert(name, alertname, **place))
            tests.append(scenario(name, fault, fired[-1:]))
    fired += [alert(name, "FabricSwitchSilent"), {"alertname": "FabricSwitchesMissing"}]
    tests.append(scenario(name, becoming(0), fired[-2:], silent_from=10, minutes=40))
    shipped = rules(files(name)["alerts.yaml"])
    if name != "junos":
        counters = {metric for key in scrape(name, healthy(1)) if (metric := key.split("{")[0]).endswith("_total")}
        absent = dict.fromkeys([*_SONIC_PORT.values(), "storms", "marks"])
        lost = [{"alertname": "FabricMetricMissing", "metric": metric} for metric in sorted(counters)]
        tests.append(scenario(name, becoming(0, **absent), lost, minutes=20))
        fired += lost

    assert sorted(rule["alert"] for rule in shipped) == sorted(labels["alertname"] for labels in fired)
    for verb in ("check", "test"):
        result = promtool(tmp_path, verb, files(name)["alerts.yaml"], tests)
        assert result.returncode == 0, result.stdout + result.stderr


def test_with_pfc_alone_a_pause_is_no_fault_and_a_mark_is(tmp_path):
    lossless = SMALL["lossless"] | {"congestion_control": "none"}
    text = dict(telemetry_files(design(**SMALL | CASES["sonic"] | {"lossless": lossless})))["alerts.yaml"]
    severities = {rule["alert"]: rule["labels"]["severity"] for rule in rules(text)}
    assert severities["FabricPfcPausesSent"] == severities["FabricPfcPausesReceived"] == "info"
    assert severities["FabricPfcWatchdogTripped"] == "critical"
    tests = [
        scenario("sonic", becoming(0, marks=None), [], minutes=20),
        scenario("sonic", becoming(0), [alert("sonic", "FabricEcnMarkingUnplanned", **AT_PORT)], minutes=10),
    ]
    result = promtool(tmp_path, "test", text, tests)
    assert result.returncode == 0, result.stdout + result.stderr


def test_slow_fading_and_a_counter_that_first_appears(tmp_path):
    def fading(minute):
        return {"rx": -minute / 400}

    def first_error(minute):
        return {"uncorrectable": 1 if minute >= 18 else None}

    tests = [
        scenario("junos", fading, [alert("junos", "FabricOpticalPowerFell", **AT_LANE)], minutes=1450, step=5),
        scenario("junos", first_error, [alert("junos", "FabricFecUncorrectable", **AT_PORT)], minutes=20),
        scenario("junos", first_error, [], minutes=25),
        scenario("junos", becoming(0), [], minutes=0),  # Old errors are no news to a collector that has just started.
    ]
    result = promtool(tmp_path, "test", files("junos")["alerts.yaml"], tests)
    assert result.returncode == 0, result.stdout + result.stderr


def test_promtool_notices_a_broken_rule_and_one_that_cannot_fire(tmp_path):
    text = files("sonic")["alerts.yaml"]
    assert promtool(tmp_path, "check", text.replace("[5m]", "[5m")).returncode
    test = scenario("sonic", growing("drops_in", 1), [alert("sonic", "FabricIngressDrops", **AT_PORT)])
    result = promtool(tmp_path, "test", text.replace("rate(fabric_ingress", "rate(fabric_input"), [test])
    assert result.returncode and "FabricIngressDrops" in result.stdout + result.stderr


@pytest.mark.parametrize("name", CASES)
def test_every_metric_and_label_in_a_rule_comes_from_a_subscription(name):
    scraped = " ".join(scrape(name, healthy(1)))
    text = files(name)["alerts.yaml"]
    metrics = set(re.findall(r"fabric_\w+", scraped))
    assert set(re.findall(r"fabric_\w+", text)) <= metrics
    assert set(re.findall(r"\$labels\.(\w+)", text)) <= set(re.findall(r"(\w+)=", scraped))
    assert metrics - {"fabric_switch_reporting"} == {
        leaf.metric for group in gnmi_facts(CASES[name]["nos"]).groups for leaf in group.metrics
    }
    absent = tuple(signal for signal, signal_metrics in SIGNALS.items() if metrics.isdisjoint(signal_metrics))
    assert absent == missing_signals(CASES[name]["nos"])
    for generated in files(name).values():
        expected = [", ".join(absent)] if absent else []
        assert re.findall(r"^# Missing on .*: (.*)\.$", generated, re.M) == expected


def test_origins_and_module_names_do_not_hide_a_leaf():
    tags = {"switch": "a", "nos": "eos", "network": "compute", "interface_name": "p1"}
    path = "openconfig:/interfaces/interface/state/counters/openconfig-interfaces:in-discards"
    _, found = processor("eos")(Event("eos-drops", 0, tags, {path: "3"}))
    assert (found.values, found.tags["port"]) == ({"fabric_ingress_drops_total": "3"}, "p1")


def test_a_mixed_fleet(tmp_path):
    built = design(**SMALL | MIXED)
    generated = dict(telemetry_files(built))
    config = parse_yaml(generated["gnmic.yaml"])
    configured = {}
    for switch, _, text in render_configs(built):
        configured[switch] = configured.get(switch, "") + text
    assert set(config["targets"]) == set(configured)
    assert {target["event-tags"]["nos"] for target in config["targets"].values()} == {"eos", "cumulus", "sonic"}
    for switch, target in config["targets"].items():
        nos = target["event-tags"]["nos"]
        (host, port) = target["address"].split(":")
        managed = target["event-tags"]["network"] != "management"
        assert f"{host}/" in configured[switch] if managed else host == switch
        assert int(port) == gnmi_facts(nos).port
        assert {used.split("-")[0] for used in target["subscriptions"]} == {nos}
        assert (f"{nos}-pfc" in target["subscriptions"]) == managed
    assert set(config["subscriptions"]) == {
        used for each in config["targets"].values() for used in each["subscriptions"]
    }
    assert not re.search(r"password|username|skip-verify", generated["gnmic.yaml"])
    assert promtool(tmp_path, "check", generated["alerts.yaml"]).returncode == 0


@pytest.mark.parametrize("name", CASES)
def test_without_a_management_network_a_switch_is_dialed_by_name(name):
    ((switch, target),) = gnmic(name)["targets"].items()
    assert target["address"] == f"{switch}:{gnmi_facts(CASES[name]['nos']).port}"
    assert target.get("insecure", False) == (name == "eos")


@pytest.mark.parametrize("keys", [{"switch": "sn5600", "nos": "frr"}, {"switch": "n9364e-sg2-o"}])
def test_no_files_where_no_switch_can_be_watched(keys):
    assert not list(telemetry_files(design(**SMALL | keys)))


def test_switches_that_cannot_be_watched_are_counted_and_not_dialed():
    keys = {
        "switch": "n9364e-sg2-o",
        "frontend": MIXED["frontend"],
        "management": {"switch": "sn2201", "nos": "cumulus"},
    }
    text = dict(telemetry_files(design(**SMALL | keys)))["gnmic.yaml"]
    assert "because no config is written: 1 of the switches" in text
    assert "because Cumulus Linux has no gNMI server on sn2201: " in text
    assert {target["event-tags"]["network"] for target in parse_yaml(text)["targets"].values()} == {"frontend"}


def test_no_lossless_alerts_where_only_lossy_switches_are_watched():
    generated = dict(telemetry_files(design(**SMALL | {"switch": "n9364e-sg2-o", "management": MIXED["management"]})))
    assert "FabricIngressDrops" in generated["alerts.yaml"]
    assert not any(metric in text for metric in LOSSLESS_METRICS for text in generated.values())


def test_the_paths_cover_every_platform_and_release():
    assert missing_signals("frr") == tuple(SIGNALS)
    fec_groups = [group for group in gnmi_facts("cumulus").groups if group.name == "fec"]
    assert sorted(release for group in fec_groups for release in group.releases) == sorted(CUMULUS_VERSIONS)
    for nos in set(configured_nos_names()) - {"frr"}:
        # A subscription has one name, so it must be the same on lossless and on lossy switches.
        for group in gnmi_facts(nos).groups:
            assert len({source.metric in LOSSLESS_METRICS for source in group.metrics}) == 1
