"""`congestion_control: none`: no switch marks, RoCE stays lossless, and the audit and the review know it."""

import json
import re
from functools import cache

import pytest
from support import design, reference_module
from support.roce_review import main_file, qos_findings, read_bundle
from support.switch_configs import rendered
from support.validators import yang_errors

import fabricdesign
from fabricdesign.audit.configs.command import config_audit_result
from fabricdesign.configs import refusals
from fabricdesign.configs.platforms.sonic.live_change import tables_patch
from fabricdesign.report.switch_resources import buffers_by_tier, lossless_text
from fabricdesign.running.files import read_switches

SMALL = {"gpus": 6, "server": {"gpus": 1}, "topology": {"servers_per_leaf": 2, "uplinks_per_leaf": 2}}
SYSTEMS = {
    "sonic": {"switch": "sn5400", "nos": "sonic"},
    "cumulus": {"switch": "sn5400", "nos": "cumulus"},
    "eos": {"switch": "7060x6-64pe", "nos": "eos"},
    "junos": {"switch": "qfx5240-64od", "nos": "junos"},
}
NONE = {"congestion_control": "none"}
LEAF = "leaf001"
every_system = pytest.mark.parametrize("nos", SYSTEMS)


@cache
def built(nos, congestion_control="none"):
    return design(**SMALL | SYSTEMS[nos], lossless={"congestion_control": congestion_control})


@cache
def configs(nos, congestion_control="none"):
    return rendered(built(nos, congestion_control))


def leaf_text(nos, congestion_control="none"):
    files = configs(nos, congestion_control)[LEAF]
    return files[main_file(files)]


def drift(folder, made, files):
    (folder / LEAF).mkdir(exist_ok=True)
    for name, text in files.items():
        (folder / LEAF / name).write_text(text)
    result = config_audit_result(made, read_switches([folder]))
    assert result.not_compared == ()
    return "; ".join(entry.setting for entry in result.drift)


@every_system
def test_roce_is_paused_and_never_marked(nos):
    links = list(built(nos).fabric.iter_links())
    cabled = {(link.a_device, link.a_port) for link in links} | {(link.b_device, link.b_port) for link in links}
    for switch in read_bundle(configs(nos)):
        policies = {switch.ports[port].qos for device, port in cabled if device == switch.name}
        assert policies
        for qos in policies:
            roce = qos.classes[qos.class_by_dscp[26].value]
            assert (roce.no_drop.value, qos.sends_pause.value, roce.ecn.value) == (True, {3}, None)


@every_system
def test_only_lines_about_marking_differ(nos):
    changed = set(leaf_text(nos).splitlines()) ^ set(leaf_text(nos, "dcqcn").splitlines())
    about_marking = "ecn|wred_|drop-profile|explicit-congestion-notification"
    assert changed and [line for line in changed if not re.search(about_marking, line)] == []


def test_sonics_models_take_it_and_wred_drops_nothing():
    config = json.loads(leaf_text("sonic"))
    (profile,) = config["WRED_PROFILE"].values()
    assert {profile[f"wred_{color}_enable"] for color in ("green", "yellow", "red")} == {"false"}
    assert yang_errors(config) == []


def test_nvues_schema_takes_it_and_the_roce_modes_own_marking_is_off():
    assert re.search(r'default-global:\s+traffic-class:\s+"3": {ecn: disable}', leaf_text("cumulus"))
    assert reference_module("nos/nvue/validate.py").check(leaf_text("cumulus")) == []


def test_junipers_model_takes_it():
    assert reference_module("nos/junos/validate.py").check(leaf_text("junos")) == []


@pytest.mark.parametrize(("old", "new", "mode"), [("dcqcn", "none", "ecn_none"), ("none", "dcqcn", "ecn_all")])
def test_sonic_changes_either_way_without_a_reload(old, new, mode):
    before = json.loads(leaf_text("sonic", old))
    patch = tables_patch(before, json.loads(leaf_text("sonic", new)), before)
    assert {(step["op"], step["path"].split("/")[1]) for step in patch} == {("replace", "WRED_PROFILE")}
    assert patch[-1]["value"] == mode


@every_system
def test_the_audit_is_clean_and_sees_marking_left_on_or_off(tmp_path, nos):
    assert drift(tmp_path, built(nos), configs(nos)[LEAF]) == ""
    assert "ECN of DSCP 26" in drift(tmp_path, built(nos), configs(nos, "dcqcn")[LEAF])
    assert "ECN of DSCP 26" in drift(tmp_path, built(nos, "dcqcn"), configs(nos)[LEAF])


def test_the_audit_sees_wred_that_would_drop_roce(tmp_path):
    text = leaf_text("sonic").replace('"wred_green_enable": "false"', '"wred_green_enable": "true"')
    assert drift(tmp_path, built("sonic"), configs("sonic")[LEAF] | {"config_db.json": text})


@every_system
def test_the_review_of_configs_says_pfc_alone_once_and_finds_a_switch_that_marks(nos):
    (finding,) = qos_findings(read_bundle(configs(nos)))
    assert (finding.severity, set(finding.devices)) == ("warning", set(configs(nos)))
    assert "PFC alone" in finding.message
    (finding,) = qos_findings(read_bundle(configs(nos) | {LEAF: configs(nos, "dcqcn")[LEAF]}))
    assert f"if PFC alone is meant, turn ECN off on {LEAF};" in finding.fix


@pytest.mark.parametrize("ecn", [{"min": "1KB", "max": "2KB"}, {"min": "4us", "max": "16us"}])
def test_stated_thresholds_get_a_notice_and_no_rule_or_refusal(ecn):
    made = design(**SMALL | SYSTEMS["junos"], lossless=NONE | {"ecn": ecn})
    (notice,) = (notice for notice in made.spec.notices if notice.key == ("lossless", "ecn"))
    assert "congestion_control: none" in notice.message
    assert refusals(made, made.gpu_network) == {}
    assert not {"ecn-thresholds", "buffer-data"} & {finding.rule for finding in fabricdesign.review(made).findings}


@pytest.mark.parametrize(("condition", "severities"), [("", {"note", "warning"}), ("if qos.marks_ecn", {"note"})])
def test_a_users_template_that_marks_regardless_is_a_warning(condition, severities):
    text = f"{{% for marking in qos.markings {condition} %}}\n# {{{{ marking.fill_percent }}}}\n{{% endfor %}}\n"
    made = design(**SMALL | SYSTEMS["junos"], lossless=NONE, configs={"templates": {"junos/ecn.j2": text}})
    findings = fabricdesign.review(made).findings
    assert {finding.severity for finding in findings if finding.rule == "own-templates"} == severities


def test_the_review_gives_no_thresholds():
    tiers = buffers_by_tier(fabricdesign.review(built("sonic")))
    assert {tier.ecn for tier in tiers} == {()}
    assert "PFC alone" in lossless_text(tiers)
