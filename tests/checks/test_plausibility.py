"""Intents that load, and that no engineer would sign: each gets a finding, whose fix removes it."""

import ipaddress
import json

import pytest
import yaml
from support import BASE, design, run

import fabricdesign

LIQUID_SWITCHES = {"switches": [{"id": "sn5600", "cooling": "liquid"}]}
TRAINING = {"parameters": "8B", "tokens_per_step": "4M", "gpu_tflops": 400}


def found(rule, **keys):
    findings = fabricdesign.review(design(**{"gpus": 64} | keys)).findings
    return [finding for finding in findings if finding.rule == rule]


def ecn(low, high):
    return {"lossless": {"ecn": {"min": low, "max": high}}}


def site(**keys):
    return {"site": keys}


def tenants(first):
    return {"gpus": 144, "server": "gb200-nvl72", "tenants": [{"name": "a", "servers": first}, {"name": "b"}]}


def panels(loss_db):
    return {"cabling": {"structured": "racks", "panel_loss_db": loss_db}}


def storage(nodes, **keys):
    return {"gpus": 1024, "frontend": {"storage": {"nodes": nodes}, **keys}}


def asns(frontend, management):
    others = {"frontend": {"asn_start": frontend}, "management": {"asn_start": management}}
    return {"routing": {"asn_start": 65_000}, **others}


CASES = {
    "ecn-max": ("ecn-thresholds", "error", ecn("1KB", "4KB"), ecn("9KB", "100KB")),
    "ecn-min": ("ecn-thresholds", "warning", ecn("8KB", "1MB"), ecn("9KB", "1MB")),
    "ecn-starves": ("ecn-thresholds", "warning", ecn("20KB", "21KB"), ecn("150KB", "151KB")),
    "liquid-in-air": (
        "cooling",
        "error",
        {"catalog": LIQUID_SWITCHES, **site(cooling="air")},
        {"catalog": LIQUID_SWITCHES, **site(cooling="liquid", rack_kw=45)},
    ),
    "air-in-liquid": (
        "cooling",
        "warning",
        {"server": "dgx-b200", **site(rack_units=60, rack_kw=100)},
        {"server": "dgx-b200", **site(rack_units=60, rack_kw=75)},
    ),
    "tray": ("site-figures", "warning", site(tray_height_m=2), site(tray_height_m=0)),
    "slack": ("site-figures", "warning", site(slack_m=0, slack_percent=0), site(slack_m=0)),
    "width": ("site-figures", "warning", site(rack_width_m=0.48), site(rack_width_m=0.6)),
    "pitch": ("site-figures", "warning", site(row_pitch_m=1.2, racks_per_row=1), site(row_pitch_m=2, racks_per_row=1)),
    "row": (
        "site-figures",
        "warning",
        {"gpus": 512, **site(servers_per_rack=1, racks_per_row=100)},
        {"gpus": 512, **site(servers_per_rack=1, racks_per_row=30)},
    ),
    "cents": ("site-figures", "warning", site(energy_price=12), site(energy_price=0.12)),
    "panels": ("site-figures", "warning", panels(0), panels(0.2)),
    "docker": (
        "address-range",
        "warning",
        {"addressing": {"host_links": "172.17.0.0/16"}},
        {"addressing": {"loopbacks": "172.17.0.0/16"}},
    ),
    "pool": (
        "pool-room",
        "note",
        {"addressing": {"host_links": "10.9.0.0/24"}},
        {"addressing": {"host_links": "10.9.0.0/23"}},
    ),
    "asns": ("asn-overlap", "warning", asns(65_100, 65_101), asns(65_100, 65_200)),
    "vnis": ("vni-overlap", "warning", {"frontend": {"vni": 10_001}}, {"frontend": {"vni": 10_002}}),
    "training": (
        "thin-uplinks",
        "warning",
        {"gpus": 1024, "oversubscription": 7, "workload": TRAINING},
        {"gpus": 1024, "oversubscription": 7},
    ),
    "queue-pairs": (
        "hash-collisions",
        "warning",
        {"gpus": 1024, "routing": {"queue_pairs": 1}},
        {"gpus": 1024, "routing": {"queue_pairs": 1, "load_balancing": "spray"}},
    ),
    "tenants": ("scale-up-domain", "warning", tenants("1-20"), tenants("1-18")),
    "tensor": (
        "scale-up-domain",
        "warning",
        {"workload": TRAINING | {"tensor_parallel": 16}},
        {"workload": TRAINING | {"tensor_parallel": 8}},
    ),
    "border": ("single-border", "warning", {"frontend": {"border": {"routers": 1}}}, {"frontend": {"border": {}}}),
    "storage": ("storage-bandwidth", "warning", storage(1), storage(2)),
    "storage-uplinks": ("storage-bandwidth", "warning", storage(240, oversubscription=15), storage(240)),
}


@pytest.mark.sweep
@pytest.mark.parametrize(("rule", "severity", "bad", "good"), CASES.values(), ids=CASES)
def test_the_odd_intent_has_a_finding_and_its_neighbor_has_none(rule, severity, bad, good):
    assert [finding.severity for finding in found(rule, **bad)] == [severity]
    assert found(rule, **good) == []


@pytest.mark.sweep
@pytest.mark.parametrize(
    "block",
    [
        *("10.200.0.0/16", "172.31.0.0/16", "192.168.0.0/16", "100.127.0.0/16"),
        *("11.0.0.0/16", "172.32.0.0/16", "100.128.0.0/16", "192.168.0.0/15"),
    ],
)
def test_a_pool_is_public_where_the_standard_library_says_so(block):
    is_public = any(address.is_global for address in (ipaddress.ip_network(block)[0], ipaddress.ip_network(block)[-1]))
    findings = found("address-range", frontend={"addressing": {"hosts": block}})
    assert [finding.key for finding in findings] == [("frontend", "addressing", "hosts")] * is_public


def test_a_prefix_gets_one_finding_for_all_its_pools():
    (finding,) = found("address-range", addressing={"prefix": "198.18.0.0/15"}, frontend=True, management=True)
    assert finding.key == ("addressing", "prefix")
    assert "benchmarking" in finding.message


@pytest.mark.slow
def test_the_suggested_asn_start_avoids_every_other_network():
    keys = {"routing": {"asn_start": 4_210_000_000}, "management": True}
    (finding,) = found("asn-overlap", **keys, frontend=True)
    assert found("asn-overlap", **keys, frontend={"asn_start": int(finding.fix.split()[-1])}) == []


def test_the_catalog_knows_its_liquid_cooled_switch():
    hardware = {"server": {"gpus": 8}, "switch": {"leaf": "sn6600", "spine": "sn6810-ld"}}
    (finding,) = found("cooling", gpus=256, link_speed="800G", topology={"planes": 1}, **hardware)
    assert "sn6810-ld needs liquid cooling" in finding.message


@pytest.mark.slow
def test_a_stored_bundle_has_the_same_findings_and_a_waiver_turns_them_into_notes(tmp_path):
    odd = {"gpus": 256, "catalog": LIQUID_SWITCHES, "addressing": {"prefix": "11.0.0.0/8"}, **site(pue=1, rack_kw=40)}
    intent = tmp_path / "odd.yaml"
    intent.write_text(yaml.safe_dump(BASE | odd | {"waivers": [{"rule": "address-range", "reason": "ours"}]}))
    assert run("build", intent, "-o", tmp_path / "bundle").exit_code == 0
    planned = fabricdesign.review(fabricdesign.load(intent)).findings
    assert fabricdesign.review(fabricdesign.load(tmp_path / "bundle")).findings == planned
    labels = {finding.rule: finding.label for finding in planned}
    expected = {"cooling": "warning", "site-figures": "warning", "address-range": "waived", "near-miss": "note"}
    assert labels.items() >= expected.items()
    sarif = json.loads(run("review", tmp_path / "bundle", "--format", "sarif").stdout)
    assert {result["ruleId"] for result in sarif["runs"][0]["results"]} >= set(expected)
