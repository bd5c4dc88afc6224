"""The QoS rules on others' configs, on our own, and on networks where RoCE is partly or wholly absent."""

import pytest
from support import design, reference
from support.roce_review import context_of, qos_findings, read_bundle, read_text, replaced, serious
from support.switch_configs import configs, rendered

from fabricdesign.existing.configs.roce_traffic import roce_traffic
from fabricdesign.importers import ImportOptions, read_discovered_topology
from fabricdesign.running.files import read_switches

SWITCHES = {"sonic": "sn5600", "cumulus": "sn5600", "eos": "7060x6-64pe", "junos": "qfx5240-64od"}


def others(path):
    return read_switches([reference(f"running-configs/{path}")]).switches


def summary(findings):
    return sorted(f"{finding.severity} {finding.rule} {' '.join(finding.devices)}" for finding in findings)


def eos_fabric(edit, names=None, case="eos-two-tier"):
    """Read our EOS configs, with an edit on some switches or on all."""
    texts = {name: files["startup-config"] for name, files in configs(case).items()}
    texts |= {name: edit(texts[name]) for name in names or texts}
    return [read_text(name, "startup-config", text) for name, text in texts.items()]


@pytest.mark.sweep
@pytest.mark.parametrize(
    ("case", "dscp", "priority"),
    [
        *((f"{nos}-two-tier", 26, 3) for nos in SWITCHES),
        ("cumulus-under-eos-unnumbered-three-tier", 24, 4),
        ("junos-under-sonic-plain", 40, 5),
        ("frr-mixed", 26, 3),
    ],
)
def test_our_configs_are_clean_and_show_the_intents_roce(case, dscp, priority):
    switches = read_bundle(configs(case))
    assert qos_findings(switches) == []
    assert qos_findings(switches, roce_dscp=dscp) == []
    taken = {(fabric.mark.dscp, fabric.priority) for fabric in roce_traffic(context_of(switches)).fabrics}
    assert taken == {(dscp, priority)}


def test_a_management_switch_carries_no_roce():
    frontend = {"storage": {"nodes": 2, "links": 4}, "border": {"routers": 2}}
    switches = read_bundle(rendered(design(gpus=16, switch=SWITCHES["eos"], frontend=frontend, management={})))
    assert qos_findings(switches, roce_dscp=26) == []
    carriers = roce_traffic(context_of(switches, roce_dscp=26)).switches
    assert {switch.name for switch in switches} - set(carriers) == {"oob-leaf001"}


@pytest.mark.parametrize(
    "path",
    [
        "juniper-jvd/ai-backend",
        "arista-avd/single-dc-l3ls",
        "cisco-srv6-ai-fabric/plane0",
        "amd-rocm/eos-7388.cfg",
    ],
)
def test_healthy_sets_get_no_finding(path):
    assert qos_findings(others(path)) == []


def test_nvidias_out_of_band_switches_are_not_faulted():
    switches = others("nvidia-era/2-4-3-200/nv-set")
    cabling = read_discovered_topology(
        [reference("running-configs/nvidia-era/2-4-3-200/air-topology.json")], ImportOptions()
    )
    for links in (None, cabling):
        assert summary(qos_findings(switches, links, roce_dscp=26)) == ["note pfc-watchdog core-01 core-02"]


@pytest.mark.slow
def test_junipers_five_stage_fabric_has_its_four_faults():
    findings = qos_findings(others("juniper-jvd/five-stage"))
    devices = {}
    for finding in findings:
        assert finding.severity == "warning"
        devices.setdefault(finding.rule, set()).update(finding.devices)
    leaves = {"leaf001-001-1", "leaf001-001-2", "leaf002-001-1", "leaf002-001-2"}
    assert len(devices.pop("not-lossless")) == 12
    assert devices == {
        "dscp-map-differs": leaves,
        "qos-missing": {"leaf003-001-1", "leaf003-001-2"},
        "unused-profile": leaves - {"leaf002-001-1"},
    }
    assert any("DSCP 16, 24, 32, 40 in class fc1" in finding.message for finding in findings)


def test_networks_that_go_by_cos():
    switches = others("microsoft-sdn/nexus3132")
    (fabric,) = roce_traffic(context_of(switches)).fabrics
    assert (fabric.mark.dscp, fabric.mark.cos, fabric.priority) == (None, 3, 3)
    findings = qos_findings(switches)
    assert summary(findings) == [
        "note class-mtu TOR1 TOR2",
        "warning ecn-missing TOR1 TOR2",
        "warning pfc-missing TOR1 TOR2",
    ]
    assert any("leaves PFC to DCBX" in finding.message for finding in findings)


@pytest.mark.parametrize(
    ("old", "new", "warned"),
    [
        ("feature lldp", "feature lldp", []),
        ("  vpc peer-link\n", "", ["lossless-consistency"]),
        ("  priority-flow-control mode on send-tlv\n", "", ["pfc-missing"]),
    ],
)
def test_roce_that_stays_in_a_racks_vlan_gets_only_notes(old, new, warned):
    text = reference("running-configs/microsoft-azure-local/fully-converged/tor1.cfg").read_text(encoding="utf-8")
    findings = qos_findings([read_text("tor1", "tor1.cfg", text.replace(old, new, 1), "nxos")])
    assert {finding.rule for finding in findings} == {"lossless-consistency", "pfc-missing", "pfc-watchdog"}
    assert summary(serious(findings)) == [f"warning {rule} s46-r21-93180hl-24-1a" for rule in warned]


@pytest.mark.parametrize(("stated", "severities"), [(None, ["note"]), (26, ["error"]), (3, [])])
def test_stock_sonic_is_lossy_for_dscp_26(stated, severities):
    findings = qos_findings(others("sonic-buildimage/qos/qos-dell9332.json"), roce_dscp=stated)
    assert [finding.severity for finding in findings if finding.rule == "not-lossless"] == severities
    assert len(serious(findings)) == severities.count("error")


def test_a_stated_dscp_that_no_switch_keeps_is_one_error():
    for switches in (others("arista-avd/single-dc-l3ls"), read_bundle(configs("eos-two-tier"))):
        (finding,) = serious(qos_findings(switches, roce_dscp=24))
        assert (finding.severity, finding.rule, len(finding.devices)) == ("error", "not-lossless", len(switches))


def test_a_stated_cnp_dscp_is_the_one_checked():
    (finding,) = qos_findings(read_bundle(configs("eos-two-tier")), cnp_dscp=46)
    assert finding.rule == "cnp-priority"
    assert "qos map dscp 46 to traffic-class 6" in finding.commands


@pytest.mark.parametrize(
    ("pattern", "new", "rule"),
    [
        ("qos trust dscp", "qos trust cos", "not-lossless"),
        ("dscp 26 to traffic-class 3", "dscp 26 to traffic-class 0", "not-lossless"),
        (r"^ +priority-flow-control on\n", "", "not-lossless"),
        (r"^ +random-detect ecn min.*\n", "", "ecn-missing"),
    ],
)
def test_a_fault_on_every_switch_is_one_finding(pattern, new, rule):
    (finding,) = serious(qos_findings(eos_fabric(replaced(pattern, new))))
    assert (finding.rule, len(finding.devices)) == (rule, 5)


def test_a_switch_that_carries_roce_on_another_priority_is_blamed():
    edit = replaced(r"(to traffic-class|priority|tx-queue) 3\b", r"\1 4")
    assert summary(qos_findings(eos_fabric(edit, ["spine001"]))) == ["error lossless-consistency spine001"]


def test_of_two_switches_both_are_named():
    edit = replaced(r"(to traffic-class|priority|tx-queue) 3\b", r"\1 4")
    pair = [switch for switch in eos_fabric(edit, ["spine001"]) if switch.name in ("leaf001", "spine001")]
    (finding,) = qos_findings(pair)
    assert finding.subject.startswith("spine001")
    assert "leaf001" in finding.message
    assert "only the NICs' settings can tell" in finding.message


def test_a_switch_with_no_links_that_lost_its_qos_is_found_among_its_namesakes():
    switches = eos_fabric(replaced(r"^ +service-profile .*\n", ""), ["leaf002"])
    leaves = [switch for switch in switches if switch.name.startswith("leaf")]
    assert summary(qos_findings(leaves)) == ["error qos-missing leaf002"]


@pytest.mark.parametrize(("code_point", "found"), [("001010", ["error lossless-consistency leaf001"]), ("011010", [])])
def test_a_rewrite_into_a_lossy_dscp_is_blamed_on_the_writer(code_point, found):
    bundle = dict(configs("junos-two-tier"))
    rewrite = (
        f"set class-of-service rewrite-rules dscp RW forwarding-class ROCE loss-priority low code-point {code_point}\n"
        "set class-of-service interfaces et-0/0/62:0 unit 0 rewrite-rules dscp RW\n"
    )
    bundle["leaf001"] = {"junos.set": bundle["leaf001"]["junos.set"] + rewrite}
    assert summary(qos_findings(read_bundle(bundle))) == found


@pytest.mark.parametrize(("pause_bytes", "severities"), [(200_000, ["error"]), (400_000, ["warning"]), (900_000, [])])
def test_ecn_must_mark_before_pfc_pauses(pause_bytes, severities):
    text = reference("running-configs/microsoft-azure-local/fully-converged/tor1.cfg").read_text(encoding="utf-8")
    text = replaced("maximum-threshold 300", "maximum-threshold 600")(text)
    pause = f"pause buffer-size 1000000 pause-threshold {pause_bytes} resume-threshold 100000 pfc-cos 3"
    switch = read_text("tor1", "tor1.cfg", replaced("pause pfc-cos 3", pause)(text), "nxos")
    assert [finding.severity for finding in qos_findings([switch]) if finding.rule == "ecn-before-pfc"] == severities


def test_cumulus_in_lossy_mode_carries_roce_by_ecn_alone():
    text = reference("running-configs/nvidia-era/2-4-3-200/nv-set/core-01.txt").read_text(encoding="utf-8")
    switch = read_text("core-01", "core-01.txt", replaced("mode lossless", "mode lossy")(text), "nvue")
    assert summary(serious(qos_findings([switch]))) == ["warning not-lossless core-01"]


def test_ecn_on_every_queue_is_no_sign_of_roce():
    marking = "random-detect ecn minimum-threshold 100 kbytes maximum-threshold 900 kbytes max-mark-probability 100"
    queues = "".join(f"   tx-queue {queue}\n      {marking}\n" for queue in range(7))
    port = "interface Ethernet1\n   no switchport\n   ip address 10.0.0.0/31\n   qos trust dscp\n"
    text = f"hostname web1\n{port}{queues}end\n"
    assert roce_traffic(context_of([read_text("web1", "startup-config", text)])).fabrics == ()


def test_a_port_without_its_peers_watchdog_stands_out_from_those_that_never_had_one():
    folder = reference("running-configs/nvidia-era/2-4-3-200/nv-set")
    texts = {name: (folder / f"{name}.txt").read_text(encoding="utf-8") for name in ("core-01", "core-02")}
    texts["core-02"] = replaced(r"swp9s0-1,(\S+ qos pfc-watchdog)", r"swp9s1,\1")(texts["core-02"])
    (finding,) = serious(qos_findings([read_text(name, "nv.txt", text, "nvue") for name, text in texts.items()]))
    assert (finding.rule, finding.subject) == ("pfc-watchdog", "core-02 swp9s0")
